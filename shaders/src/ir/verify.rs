//! Checks a function's scopes and types, and that it holds only what its stage allows.

use super::*;

type Verified = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// Gives the first broken rule. `missing` are the types that the target lacks, once they should be gone.
pub(crate) fn verify(function: &Function, stage: Stage, arrays: &[Array], missing: &[Ty]) -> Verified {
    let mut verifier = Verifier {
        function,
        stage,
        arrays,
        missing,
        states: vec![State::Undefined; function.values.len()],
        labels: vec![false; function.labels as usize],
        open: vec![Open { label: Function::RETURN, results: function.results[..].into(), params: None }],
    };
    function.results.iter().try_for_each(|&ty| verifier.allow_type(ty))?;
    verifier.define(&function.params)?;
    verifier.region(&function.body)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Visible,
    OutOfScope,
}

/// A construct around the code at hand, with the types that exits must give it.
struct Open {
    label: Label,
    results: Types,
    params: Option<Types>,
}

struct Verifier<'a> {
    function: &'a Function,
    stage: Stage,
    arrays: &'a [Array],
    missing: &'a [Ty],
    states: Vec<State>,
    /// By label: a construct has it.
    labels: Vec<bool>,
    open: Vec<Open>,
}

impl Verifier<'_> {
    fn allow_type(&self, ty: Ty) -> Verified {
        require!(self.stage.allows_type(ty), "the {:?} stage has no {ty}", self.stage);
        require!(!self.missing.contains(&ty), "the target has no {ty}");
        Ok(())
    }

    fn define(&mut self, values: &[Value]) -> Verified {
        for &value in values {
            let state = std::mem::replace(&mut self.states[value.index()], State::Visible);
            require!(state == State::Undefined, "{value:?} is defined twice");
            self.allow_type(self.function.ty(value))?;
        }
        Ok(())
    }

    fn end_scope(&mut self, values: &[Value]) {
        values.iter().for_each(|value| self.states[value.index()] = State::OutOfScope);
    }

    /// The types of operands, which must be visible.
    fn operands(&self, values: &[Value]) -> Result<Types, String> {
        for &value in values {
            require!(value.index() < self.states.len(), "{value:?} belongs to another function");
            let is_global = matches!(self.function.def(value), Def::Const(_) | Def::Address(_));
            require!(is_global || self.states[value.index()] == State::Visible, "{value:?} is used out of its scope");
            self.allow_type(self.function.ty(value))?;
        }
        Ok(self.function.types(values))
    }

    fn region(&mut self, region: &Region) -> Verified {
        for node in &region.nodes {
            match node {
                &Node::Let(value) => self.operation(value)?,
                Node::Effect(effect) => self.effect(effect)?,
                Node::Control(control) => self.control(control)?,
            }
            self.define(node.results())?;
        }
        self.exit(&region.exit)?;
        region.nodes.iter().for_each(|node| self.end_scope(node.results()));
        Ok(())
    }

    fn operation(&self, value: Value) -> Verified {
        let Def::Op(op, _) = self.function.def(value) else { return Err(format!("{value:?} has no operation")) };
        let (operands, ty) = (self.operands(self.function.operands(value))?, self.function.ty(value));
        require!(self.stage.allows_op(op), "the {:?} stage has no {op:?}", self.stage);
        require!(op_fits(op, &operands, ty), "{op:?} cannot take {operands:?} and give {ty:?}");
        Ok(())
    }

    fn effect(&self, Effect { action, args, results, .. }: &Effect) -> Verified {
        let (args, results) = (self.operands(args)?, self.function.types(results));
        require!(self.stage.allows_action(action), "the {:?} stage has no {action:?}", self.stage);
        let fits = match *action {
            Action::Cell(CellAccess { array, op }) => {
                self.arrays.get(array as usize).is_some_and(|array| self.cell_fits(array, op, &args, &results))
            }
            _ => action_fits(action, &args, &results),
        };
        require!(fits, "{action:?} cannot take {args:?} and give {results:?}");
        Ok(())
    }

    fn cell_fits(&self, array: &Array, op: CellOp, args: &[Ty], results: &[Ty]) -> bool {
        let lane = if self.stage.allows_type(array.ty) { array.ty } else { Ty::I32 };
        let is_cell = |lanes: &[Ty]| lanes.len() == array.lanes as usize && lanes.iter().all(|&ty| ty == lane);
        let operands = match (array.space, args) {
            (ArraySpace::Slots, [Ty::I32, operands @ .., Ty::I32]) if array.written == (op == CellOp::Store) => {
                operands
            }
            (ArraySpace::Slots, _) => return false,
            (_, [Ty::I32, operands @ ..]) => operands,
            _ => return false,
        };
        match op {
            CellOp::Load => operands.is_empty() && is_cell(results),
            CellOp::Store => is_cell(operands) && results.is_empty(),
            CellOp::LoadLane => operands == [Ty::I32] && results == [lane],
            CellOp::LoadPart => operands.is_empty() && matches!(results, [Ty::I8 | Ty::I16]),
            CellOp::Atomic(Atomic::CompareExchange) => {
                array.atomic && operands == [lane, lane] && results == [lane, Ty::Bool]
            }
            CellOp::Atomic(_) => array.atomic && operands == [lane] && results == [lane],
        }
    }

    fn control(&mut self, control: &Control) -> Verified {
        let Control { label, kind, arms, results } = control;
        require!(!std::mem::replace(&mut self.labels[label.index()], true), "{label:?} names two constructs");
        let (operands, wanted, arm_count): (_, Types, _) = match kind {
            ControlKind::Block => (&[][..], Types::new(), 1),
            ControlKind::If(condition) => (std::slice::from_ref(condition), [Ty::Bool][..].into(), 2),
            ControlKind::Switch { selector, cases } => {
                (std::slice::from_ref(selector), [Ty::I32][..].into(), cases.len() + 1)
            }
            ControlKind::Loop { params, inits, .. } => (&inits[..], self.function.types(params), 1),
        };
        let given = self.operands(operands)?;
        require!(given == wanted, "{label:?} takes {wanted:?}, not {given:?}");
        require!(arms.len() == arm_count, "{label:?} has {} arms, not {arm_count}", arms.len());
        let params = control.is_loop().then_some(wanted);
        self.open.push(Open { label: *label, results: self.function.types(results), params });
        self.define(control.params())?;
        arms.iter().try_for_each(|arm| self.region(arm))?;
        self.end_scope(control.params());
        self.open.pop();
        Ok(())
    }

    fn exit(&self, exit: &Exit) -> Verified {
        let (Exit::Break(label, values) | Exit::Continue(label, values)) = exit else { return Ok(()) };
        let Some(open) = self.open.iter().rev().find(|open| open.label == *label) else {
            return Err(format!("{exit:?} stands outside its construct"));
        };
        let wanted = if let Exit::Break(..) = exit { Some(&open.results) } else { open.params.as_ref() };
        let given = self.operands(values)?;
        require!(wanted == Some(&given), "{exit:?} gives {given:?}, but its construct takes {wanted:?}");
        Ok(())
    }
}

fn op_fits(op: Op, operands: &[Ty], ty: Ty) -> bool {
    use Op::*;
    let from = operands.first().copied().unwrap_or(ty);
    let alike = operands.iter().all(|&operand| operand == from);
    let (uniform, compares) = (alike && from == ty, alike && ty == Ty::Bool);
    match op {
        And | Or | Xor => uniform && (ty.is_int() || ty == Ty::Bool),
        Add | Sub | Mul | UMulHi | SMulHi | UDiv | SDiv | URem | SRem | UMin | UMax | SMin | SMax | Shl | LShr
        | AShr | Clz | Ctz | Popcount => uniform && ty.is_int(),
        UDot4 | SDot4 => uniform && ty == Ty::I32,
        Eq | Ne | ULt | ULe | SLt | SLe => compares && !from.is_float(),
        FAdd | FSub | FMul | FDiv | FNeg | FAbs | Fma | Mad | Floor | Ceil | FTrunc | Rint | Sqrt | FMin | FMax => {
            uniform && ty.is_float()
        }
        Rsqrt | Exp2 | Log2 | Sin | Cos => uniform && ty == Ty::F32,
        FEq | FNe | FLt | FLe => compares && from.is_float(),
        Trunc => from.is_int() && ty.is_int() && ty.bits() < from.bits(),
        ZExt | SExt => (from.is_int() || from == Ty::Bool) && ty.is_int() && from.bits() < ty.bits(),
        // Once shorts are words, a `half` has its bits in a word.
        Bitcast => {
            let (float, int) = if ty.is_float() { (ty, from) } else { (from, ty) };
            float.is_float() && (int == Ty::int(float.bytes()) || (float, int) == (Ty::F16, Ty::I32))
        }
        PackHalf => (from, ty) == (Ty::F32, Ty::I32),
        UnpackHalf => (from, ty) == (Ty::I32, Ty::F32),
        FToS | FToU => from.is_float() && ty.is_int(),
        SToF | UToF => from.is_int() && ty.is_float(),
        FConvert => from.is_float() && ty.is_float(),
        PtrToInt => (from, ty) == (Ty::Ptr, Ty::I64),
        IntToPtr => (from, ty) == (Ty::I64, Ty::Ptr),
        Select => operands == [Ty::Bool, ty, ty],
        PtrAdd => operands == [Ty::Ptr, Ty::I64] && ty == Ty::Ptr,
        Opaque | Isolate(_) => uniform,
        WorkItem(_) => (from, ty) == (Ty::I32, Ty::I64),
        Has(_) => ty == Ty::Bool,
        Input(_) => ty == Ty::I32,
    }
}

fn action_fits(action: &Action, args: &[Ty], results: &[Ty]) -> bool {
    let are_lanes = |lanes: &[Ty]| !lanes.is_empty() && lanes.iter().all(|&ty| ty == lanes[0] && ty != Ty::Bool);
    match (action, args, results) {
        (Action::Load(_), [Ty::Ptr], lanes) | (Action::Store(_), [Ty::Ptr, lanes @ ..], []) => are_lanes(lanes),
        (Action::Atomic(op, _), [Ty::Ptr, operands @ ..], [ty @ (Ty::I32 | Ty::I64)]) => {
            operands == &[*ty; 2][..1 + usize::from(*op == Atomic::CompareExchange)]
        }
        (Action::Subgroup(Subgroup::Shuffle), [ty, Ty::I32], [result])
        | (Action::Subgroup(Subgroup::Reduce(_) | Subgroup::InclusiveAdd | Subgroup::ExclusiveAdd), [ty], [result]) => {
            ty == result && matches!(ty, Ty::I32 | Ty::F32)
        }
        (Action::Collective(kind, _), [ty, source @ ..], [result]) => {
            let takes: &[Ty] = if *kind == Collective::Read { &[Ty::I32] } else { &[] };
            ty == result && (ty.is_int() || ty.is_float()) && source == takes
        }
        (Action::Printf(lanes), [Ty::Ptr, rest @ ..], [Ty::I32]) => {
            rest.len() == lanes.iter().map(|&count| usize::from(count)).sum()
        }
        (Action::Transfer(channel, _), [Ty::Ptr, subscripts @ ..], [Ty::Bool]) => {
            subscripts.len() == channel.dimensions.len() && subscripts.iter().all(|&ty| ty == Ty::I64)
        }
        (Action::Sample(Some(sampling)), at, [Ty::F32, Ty::F32, Ty::F32, Ty::F32]) => {
            at == &[Ty::F32; 3][..sampling.kind.coordinates()]
        }
        (Action::Sample(None), [Ty::I32, Ty::I32, Ty::F32, Ty::F32, Ty::F32], [Ty::F32, Ty::F32, Ty::F32, Ty::F32])
        | (Action::Copy { .. }, [Ty::Ptr, Ty::Ptr], [])
        | (Action::Zero { .. }, [Ty::Ptr], [])
        | (Action::Barrier(_) | Action::Fence(_) | Action::Subgroup(Subgroup::Barrier), [], [])
        | (Action::Subgroup(Subgroup::Ballot), [Ty::Bool], [Ty::I32, Ty::I32, Ty::I32, Ty::I32])
        | (Action::GroupOr, [Ty::I32], [Ty::I32])
        | (Action::Step(_), _, [])
        // The linker compares a call with its callee.
        | (Action::Call(_), _, _) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `fn(c: bool, x: i32) -> i32 { if c { g(x) } else { x } + 1 }`
    fn sample() -> Function {
        let mut b = Builder::new("f".into(), &[Ty::Bool, Ty::I32], &[Ty::I32]);
        let (condition, x) = (b.params()[0], b.params()[1]);
        let chosen = b.if_else(condition, &[Ty::I32], |b, holds| match holds {
            true => b.call("g".into(), &[x], &[Ty::I32]),
            false => one(x),
        });
        let sum = b.binary_with(Op::Add, chosen[0], 1);
        b.break_to(Function::RETURN, &[sum]);
        b.finish()
    }

    fn complaint(stage: Stage, damage: impl FnOnce(&mut Function)) -> String {
        let mut function = sample();
        assert_eq!(verify(&function, stage, &[], &[]), Ok(()));
        damage(&mut function);
        verify(&function, stage, &[], &[]).unwrap_err()
    }

    fn the_if(function: &mut Function) -> &mut Control {
        let Node::Control(control) = &mut function.body.nodes[0] else { panic!("the `if` comes first") };
        control
    }

    fn set_sum(function: &mut Function, ty: Ty, op: Op) {
        let sum = function.body.exit.values()[0];
        let Def::Op(_, operands) = function.def(sum) else { panic!("the sum is returned") };
        (function.values[sum.index()].ty, function.values[sum.index()].def) = (ty, Def::Op(op, operands));
    }

    #[test]
    fn a_value_may_not_leave_its_arm() {
        let found = complaint(Stage::Source, |function| {
            let inner = the_if(function).arms[0].exit.values().into();
            function.body.exit = Exit::Break(Function::RETURN, inner);
        });
        assert!(found.contains("out of its scope"), "{found}");
    }

    #[test]
    fn a_value_is_defined_once_and_before_its_use() {
        let twice = complaint(Stage::Source, |function| function.body.nodes.push(function.body.nodes[1].clone()));
        assert!(twice.contains("defined twice"), "{twice}");
        let early = complaint(Stage::Source, |function| function.body.nodes.swap(0, 1));
        assert!(early.contains("out of its scope"), "{early}");
    }

    #[test]
    fn exits_must_fit_their_construct() {
        let short = complaint(Stage::Source, |function| {
            let control = the_if(function);
            control.arms[1].exit = Exit::Break(control.label, Values::new());
        });
        assert!(short.contains("its construct takes"), "{short}");
        let outside = complaint(Stage::Source, |function| function.body.exit = the_if(function).arms[1].exit.clone());
        assert!(outside.contains("outside its construct"), "{outside}");
    }

    #[test]
    fn operations_must_fit_their_types() {
        let found = complaint(Stage::Source, |function| set_sum(function, Ty::I32, Op::FAdd));
        assert!(found.contains("FAdd cannot take"), "{found}");
    }

    #[test]
    fn a_stage_refuses_what_was_lowered_before_it() {
        let op = complaint(Stage::Legal, |function| set_sum(function, Ty::I32, Op::SRem));
        assert_eq!(op, "the Legal stage has no SRem");
        let ty = complaint(Stage::Cells, |function| function.results[0] = Ty::Ptr);
        assert_eq!(ty, "the Cells stage has no ptr");
    }
}
