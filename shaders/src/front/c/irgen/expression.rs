//! Expressions.

use super::{Generator, int128, lane_types, result_types};
use crate::front::builtins::{self, Overload};
use crate::front::c::check::fold::{conversion, operation};
use crate::front::c::check::tree::{Expr, ExprKind, UnaryOp};
use crate::front::c::operator::BinaryOp;
use crate::front::c::types::Type;
use crate::ir::{Op, Ty, Value, Values};

fn one(value: Value) -> Values {
    Values::from_elem(value, 1)
}

impl Generator<'_> {
    pub(super) fn scalar(&mut self, expr: &Expr) -> Value {
        self.value(expr)[0]
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(sides) if expr.ty.is_aggregate() => {
                let (from, to) = (self.place(&sides[1]), self.place(&sides[0]));
                self.copy(to, from, expr.ty);
            }
            _ => drop(self.value(expr)),
        }
    }

    /// The lanes of an expression's value.
    pub(super) fn value(&mut self, expr: &Expr) -> Values {
        let ty = expr.ty.lane_type();
        match &expr.kind {
            ExprKind::Literal(bits) => bits.iter().map(|&bits| self.b.constant(ty, bits)).collect(),
            &ExprKind::Variable(index) => one(self.variables[index]),
            ExprKind::ToSpace(pointer, space) => {
                let pointer = self.scalar(pointer);
                one(self.b.to_space(pointer, *space))
            }
            &ExprKind::Constant(index) => one(self.b.global(&self.program.constants[index].global.name)),
            ExprKind::Temporary(value) => one(self.spill(value).address),
            ExprKind::Offset(parts) => {
                let (pointer, bytes) = (self.scalar(&parts[0]), self.scalar(&parts[1]));
                one(self.b.binary(Op::PtrAdd, pointer, bytes))
            }
            ExprKind::Deref(pointer, _) => {
                let place = self.place(expr);
                if !matches!(pointer.kind, ExprKind::Variable(_)) {
                    self.at(expr.span);
                }
                self.load(place, expr.ty)
            }
            ExprKind::Swizzle(vector, picks) => {
                let lanes = self.value(vector);
                self.pick(&lanes, picks)
            }
            ExprKind::Convert(operand) => self.convert(operand, expr.ty),
            ExprKind::Compose(parts) => parts.iter().flat_map(|part| self.value(part)).collect(),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, operands) => self.binary(*op, operands, ty),
            ExprKind::Conditional(_) => self.conditional(expr),
            ExprKind::Select(parts) => self.select(parts),
            ExprKind::Assign(sides) => {
                let (lanes, place) = (self.value(&sides[1]), self.place(&sides[0]));
                self.write(place, &sides[0], &lanes);
                lanes
            }
            ExprKind::Update { parts, gives_old } => self.update(parts, *gives_old),
            ExprKind::Sequence(parts) => {
                let outer = std::mem::take(&mut self.previous);
                for part in parts {
                    self.previous = self.value(part);
                }
                std::mem::replace(&mut self.previous, outer)
            }
            ExprKind::Previous => self.previous.clone(),
            ExprKind::Operand => self.operand.clone(),
            ExprKind::Initialize { variable, clear, items } => {
                self.initialize(*variable, *clear, items);
                Values::new()
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments, expr),
            ExprKind::Builtin(overload, arguments) => self.builtin(overload, arguments, expr),
            ExprKind::Transfer { channel, transfer, indices, variable } => {
                let mut args = vec![self.variables[*variable]];
                args.extend(indices.iter().map(|index| self.scalar(index)));
                self.at(expr.span);
                let channel = self.program.channels[*channel].clone().into();
                self.b.act(crate::ir::Action::Transfer(channel, *transfer), &args, &[Ty::Bool])
            }
            ExprKind::ComputeId(dimension) => {
                let dimension = self.scalar(dimension);
                one(self.b.work_item(crate::ir::Query::ComputeId, dimension))
            }
            ExprKind::Statements(block, value) => {
                self.block(block);
                value.as_ref().map(|value| self.value(value)).unwrap_or_default()
            }
        }
    }

    fn builtin(&mut self, overload: &Overload, arguments: &[Expr], call: &Expr) -> Values {
        let mut lanes: Vec<Values> = arguments.iter().map(|argument| self.value(argument)).collect();
        self.at(call.span);
        if !overload.computes_with_floats() {
            return builtins::emit(&mut self.b, overload, &lanes, self.flags);
        }
        for (position, lanes) in (0..).zip(&mut lanes) {
            // A constant exponent stays in view, since a small one makes a power a product.
            if !(overload.name.starts_with("pow") && position == 1 && arguments[1].bits().is_some()) {
                lanes.iter_mut().for_each(|lane| *lane = self.isolated_number(*lane, position));
            }
        }
        let results = builtins::emit(&mut self.b, overload, &lanes, self.flags);
        results.into_iter().map(|lane| self.isolated(lane, 0)).collect()
    }

    fn convert(&mut self, operand: &Expr, to: Type) -> Values {
        if to == Type::Void {
            self.effect(operand);
            return Values::new();
        }
        let mut lanes = self.value(operand);
        if to.is_int128() {
            return int128::widen(&mut self.b, &lanes, operand.ty);
        }
        if operand.ty.is_int128() {
            return int128::narrow(&mut self.b, &lanes, operand.ty.is_signed(), to);
        }
        let (op, target) = (conversion(operand.ty.element(), to.element()), Ty::from(to.element()));
        for lane in &mut lanes {
            if to == Type::BOOL {
                let zero = self.b.constant(self.b.ty(*lane), 0);
                let (value, zero) = (self.isolated(*lane, 0), self.isolated(zero, 1));
                *lane = self.b.binary(op, value, zero);
                continue;
            }
            let mut number = self.b.cast(Op::PtrToInt, operand.ty.element().into(), *lane);
            if operand.ty == Type::BOOL && target.is_float() {
                number = self.b.cast(Op::ZExt, Ty::I32, number);
            }
            // Repeating a float across a vector computes nothing.
            let converted = if self.b.ty(number) != target && (target.is_float() || self.b.ty(number).is_float()) {
                let number = self.isolated_number(number, 0);
                let converted = self.b.cast(op, target, number);
                self.isolated(converted, 0)
            } else {
                self.b.cast(op, target, number)
            };
            *lane = self.b.cast(Op::IntToPtr, to.lane_type(), converted);
        }
        lanes.iter().copied().cycle().take(to.lanes().into()).collect()
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Values {
        let lanes = self.value(operand);
        if op == UnaryOp::Negate && operand.ty.is_int128() {
            return int128::negate(&mut self.b, &lanes);
        }
        let apply = |lane| match op {
            UnaryOp::Negate if operand.ty.element().is_float() => {
                let operand = self.isolated(lane, 0);
                let negated = self.b.unary(Op::FNeg, operand);
                self.isolated(negated, 0)
            }
            UnaryOp::Negate => self.b.negate(lane),
            UnaryOp::Complement => self.b.not(lane),
        };
        lanes.into_iter().map(apply).collect()
    }

    fn binary(&mut self, op: BinaryOp, operands: &[Expr; 2], result: Ty) -> Values {
        let (left, right) = (self.value(&operands[0]), self.value(&operands[1]));
        if let Type::Int128 { signed } = operands[0].ty {
            return int128::binary(&mut self.b, op, &left, &right, signed);
        }
        let (op, swapped) = operation(op, operands[0].ty.element());
        let apply = |(left, right)| {
            // Nothing unsafe follows from seeing that two terms or factors are equal.
            let (left, right) =
                (self.isolated(left, 0), self.isolated(right, u8::from(!matches!(op, Op::FAdd | Op::FMul))));
            let value = match op {
                Op::FDiv => builtins::divide(&mut self.b, left, right, self.flags),
                _ if swapped => self.b.binary(op, right, left),
                _ => self.b.binary(op, left, right),
            };
            match op {
                _ if self.isolates_floats && result.is_float() => self.isolated(value, 0),
                Op::FMul if self.body.forbids_contraction => self.b.unary(Op::Opaque, value),
                _ => self.b.cast(Op::SExt, result, value),
            }
        };
        left.into_iter().zip(right).map(apply).collect()
    }

    fn select(&mut self, parts: &[Expr; 3]) -> Values {
        let [mask, set, clear] = parts.each_ref().map(|part| self.value(part));
        let choose = |lane: usize| {
            let is_set = self.b.binary_with(Op::SLt, mask[lane], 0);
            self.b.select(is_set, set[lane], clear[lane])
        };
        (0..mask.len()).map(choose).collect()
    }

    /// A chain of `?:`.
    fn conditional(&mut self, expr: &Expr) -> Values {
        let (mut branches, mut last) = (Vec::new(), expr);
        while let ExprKind::Conditional(parts) = &last.kind {
            branches.push((&parts[0], &parts[1]));
            last = &parts[2];
        }
        // Aggregates meet in one temporary, so that no pointer has to be chosen at run time.
        let shared = expr.ty.is_aggregate().then(|| self.temporary(expr.ty));
        let types = if shared.is_some() { Vec::new() } else { lane_types(expr.ty) };
        let test = |this: &mut Self, index: usize| this.scalar(branches[index].0);
        let lanes = self.chain(branches.len(), &types, test, |this, index| {
            let value = branches.get(index).map_or(last, |branch| branch.1);
            let Some(place) = shared else { return this.value(value) };
            this.evaluate_into(place, value);
            Values::new()
        });
        shared.map_or(lanes, |place| one(place.address))
    }

    /// As in Clang, the operand is evaluated before the target is read.
    fn update(&mut self, [target, operand, result]: &[Expr; 3], gives_old: bool) -> Values {
        let (operand, place) = (self.value(operand), self.place(target));
        self.at(target.span);
        let old = self.read(place, target);
        let outer = std::mem::replace(&mut self.previous, old);
        self.operand = operand;
        let new = self.value(result);
        let old = std::mem::replace(&mut self.previous, outer);
        self.write(place, target, &new);
        if gives_old { old } else { new }
    }

    fn call(&mut self, function: usize, arguments: &[Expr], call: &Expr) -> Values {
        let result = call.ty.is_aggregate().then(|| self.temporary(call.ty).address);
        let lanes: Values =
            result.into_iter().chain(arguments.iter().flat_map(|argument| self.value(argument))).collect();
        self.at(call.span);
        self.callees.push(function);
        let results = self.b.call(self.program.functions[function].symbol.clone(), &lanes, &result_types(call.ty));
        result.map_or(results, one)
    }
}
