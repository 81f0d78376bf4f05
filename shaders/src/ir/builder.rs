//! Makes functions, folding and sharing values as it goes.

use rustc_hash::FxHashMap;

use super::control::Frame;
use super::*;

/// Builds one function, in the order of execution.
///
/// After an exit, code is unreachable until the arm ends; whatever is built there is dropped.
pub struct Builder {
    pub(super) function: Function,
    pub(super) frames: Vec<Frame>,
    /// The value of each definition that is in scope.
    pub(super) known: FxHashMap<(Ty, Def), Value>,
    /// What the enclosing conditions add to the ranges of values.
    pub(super) facts: FxHashMap<Value, Range>,
    /// What to forget when an arm ends.
    pub(super) undo: Vec<Undo>,
    globals: FxHashMap<Symbol, ObjectId>,
    line: Option<Line>,
    effects: u32,
    /// How deep simplification has recursed.
    pub(super) depth: u32,
}

pub(super) enum Undo {
    Known(Ty, Def),
    Fact(Value, Option<Range>),
}

impl Builder {
    /// Starts a function. Falling off its end returns, with zeros for any results.
    pub fn new(name: Symbol, params: &[Ty], results: &[Ty]) -> Builder {
        let function = Function {
            name,
            exported: false,
            relaxed_math: false,
            params: Vec::new(),
            results: results.to_vec(),
            body: Region::default(),
            objects: Vec::new(),
            values: Vec::new(),
            labels: 0,
        };
        let mut builder = Builder {
            function,
            frames: Vec::new(),
            known: FxHashMap::default(),
            facts: FxHashMap::default(),
            undo: Vec::new(),
            globals: FxHashMap::default(),
            line: None,
            effects: 0,
            depth: 0,
        };
        // Value 0 fills the operands that an operation does not take.
        builder.bool(false);
        builder.function.params = params.iter().map(|&ty| builder.bind(ty)).collect();
        builder.open_block(results);
        builder
    }

    /// Starts an entry point that takes the place of `function`.
    pub(crate) fn replacing(function: &Function) -> Builder {
        let mut builder = Builder::new(function.name.clone(), &[], &[]);
        builder.function.relaxed_math = function.relaxed_math;
        builder
    }

    /// Ends the function. Every construct must have been closed.
    pub fn finish(mut self) -> Function {
        debug_assert_eq!(self.frames.len(), 1);
        self.function.body = self.end_arm();
        self.function
    }

    /// The function so far, without its body.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The function's parameters.
    pub fn params(&self) -> &[Value] {
        &self.function.params
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Ty {
        self.function.ty(value)
    }

    /// The definition of a value.
    pub fn def(&self, value: Value) -> Def {
        self.function.def(value)
    }

    /// The bits of a value, if it is a constant.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    /// Sets the source line of the actions that follow.
    pub fn set_line(&mut self, line: Option<Line>) {
        self.line = line;
    }

    pub(crate) fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    /// Gives a value a name for the WGSL, unless it has one.
    pub fn name(&mut self, value: Value, name: &Symbol) {
        // A `size_t` mostly ends up as the word that it extends.
        if let (Ty::I64, Def::Op(Op::ZExt, [word, ..])) = (self.ty(value), self.def(value))
            && self.ty(word) == Ty::I32
        {
            return self.name(word, name);
        }
        let data = &mut self.function.values[value.index()];
        if data.name.is_none() && matches!(data.def, Def::Op(..) | Def::Bound) {
            data.name = Some(name.clone());
        }
    }

    /// A constant with these bits; the excess is cut off.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        self.everywhere(ty, Def::Const(bits & ty.mask()))
    }

    /// An integer constant.
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        self.constant(ty, value as u64)
    }

    /// An `I32` constant.
    pub fn word(&mut self, value: u32) -> Value {
        self.constant(Ty::I32, value.into())
    }

    /// A floating-point constant, rounded to the type.
    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        self.constant(ty, evaluate::bits_of(ty, value))
    }

    /// A `Bool` constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Ty::Bool, value.into())
    }

    /// The address of a new private or local variable.
    pub fn variable(&mut self, name: Symbol, storage: Storage, size: u32) -> Value {
        let object = ObjectId(self.function.objects.len() as u32);
        self.function.objects.push(Object { name, storage, size });
        self.address(object)
    }

    /// The address of a [`Global`].
    pub fn global(&mut self, name: &Symbol) -> Value {
        self.shared_object(Object { name: name.clone(), storage: Storage::Constant, size: 0 })
    }

    /// The address of an object that is the same wherever its name occurs.
    pub(crate) fn shared_object(&mut self, Object { name, storage, size }: Object) -> Value {
        if let Some(&object) = self.globals.get(&name) {
            return self.address(object);
        }
        self.globals.insert(name.clone(), ObjectId(self.function.objects.len() as u32));
        self.variable(name, storage, size)
    }

    pub(crate) fn address(&mut self, object: ObjectId) -> Value {
        self.everywhere(Ty::Ptr, Def::Address(object))
    }

    /// An operation on one operand.
    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.op(op, self.ty(a), &[a])
    }

    /// An operation on two operands.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        debug_assert_eq!(self.ty(b), if op == Op::PtrAdd { Ty::I64 } else { self.ty(a) }, "operands of {op:?}");
        self.op(op, if op.is_comparison() { Ty::Bool } else { self.ty(a) }, &[a, b])
    }

    /// An operation on a value and an integer constant.
    pub fn binary_with(&mut self, op: Op, a: Value, b: i64) -> Value {
        let b = self.int(if op == Op::PtrAdd { Ty::I64 } else { self.ty(a) }, b);
        self.binary(op, a, b)
    }

    /// `Fma` or `Mad`.
    pub fn ternary(&mut self, op: Op, a: Value, b: Value, c: Value) -> Value {
        self.op(op, self.ty(a), &[a, b, c])
    }

    /// Chooses between two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        debug_assert_eq!((self.ty(condition), self.ty(if_true)), (Ty::Bool, self.ty(if_false)));
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// Flips every bit of an integer or `Bool`.
    pub fn not(&mut self, a: Value) -> Value {
        self.binary_with(Op::Xor, a, -1)
    }

    /// Negates an integer.
    pub fn negate(&mut self, a: Value) -> Value {
        let zero = self.int(self.ty(a), 0);
        self.binary(Op::Sub, zero, a)
    }

    /// A conversion. To the operand's own type it does nothing.
    pub fn cast(&mut self, op: Op, to: Ty, a: Value) -> Value {
        if self.ty(a) == to { a } else { self.op(op, to, &[a]) }
    }

    /// Truncates or extends an integer or `Bool`.
    pub fn resize(&mut self, a: Value, to: Ty, signed: bool) -> Value {
        let extend = if signed { Op::SExt } else { Op::ZExt };
        self.cast(if to.bits() < self.ty(a).bits() { Op::Trunc } else { extend }, to, a)
    }

    /// Reads the bits of a value as another type of the same width.
    pub fn reinterpret(&mut self, a: Value, to: Ty) -> Value {
        if self.ty(a) == to {
            return a;
        }
        let bits = self.cast(if self.ty(a) == Ty::Ptr { Op::PtrToInt } else { Op::Bitcast }, Ty::int(to.bytes()), a);
        self.cast(if to == Ty::Ptr { Op::IntToPtr } else { Op::Bitcast }, to, bits)
    }

    /// Reads the bytes of adjacent values as values of another type, which must fill them exactly.
    pub fn repack(&mut self, lanes: &[Value], to: Ty) -> Values {
        let from = self.ty(lanes[0]);
        let (narrow, wide) = (from.bits().min(to.bits()), from.bits().max(to.bits()));
        let (from_int, to_int) = (Ty::int(from.bytes()), Ty::int(to.bytes()));
        let bits: Values = lanes.iter().map(|&lane| self.reinterpret(lane, from_int)).collect();
        let mut packed = Values::new();
        if from.bits() > to.bits() {
            for (&lane, part) in bits.iter().flat_map(|lane| (0..wide / narrow).map(move |part| (lane, part))) {
                let shifted = self.binary_with(Op::LShr, lane, (part * narrow).into());
                packed.push(self.cast(Op::Trunc, to_int, shifted));
            }
        } else {
            for parts in bits.chunks((wide / narrow) as usize) {
                let mut whole = self.int(to_int, 0);
                for (position, &part) in (0..).zip(parts) {
                    let extended = self.cast(Op::ZExt, to_int, part);
                    let shifted = self.binary_with(Op::Shl, extended, (position * narrow).into());
                    whole = self.binary(Op::Or, whole, shifted);
                }
                packed.push(whole);
            }
        }
        packed.into_iter().map(|lane| self.reinterpret(lane, to)).collect()
    }

    /// The low half of `high` and `low` together, shifted right by less than the width of one.
    pub(crate) fn funnel_right(&mut self, low: Value, high: Value, count: Value) -> Value {
        // Two shifts, since one by the whole width would do nothing.
        let rest = self.binary_with(Op::Xor, count, (self.ty(low).bits() - 1).into());
        let doubled = self.binary_with(Op::Shl, high, 1);
        let (lowered, raised) = (self.binary(Op::LShr, low, count), self.binary(Op::Shl, doubled, rest));
        self.binary(Op::Or, lowered, raised)
    }

    /// Asks about the NDRange.
    pub fn work_item(&mut self, query: Query, dimension: Value) -> Value {
        self.op(Op::WorkItem(query), Ty::I64, &[dimension])
    }

    /// Asks about the target.
    pub fn has(&mut self, feature: Feature) -> Value {
        self.op(Op::Has(feature), Ty::Bool, &[])
    }

    /// Any operation, with the type of its result.
    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        debug_assert_eq!(operands.len(), op.arity(), "operands of {op:?}");
        let mut args = padded(operands);
        if op.commutes() && self.as_constant(args[0]).is_some() {
            args.swap(0, 1);
        }
        let value = self.simplify(op, ty, args).unwrap_or_else(|| self.literally(op, ty, &args));
        debug_assert_eq!(self.ty(value), ty, "simplifying {op:?}");
        value
    }

    /// The value of an operation, if it is in scope already.
    pub(crate) fn find(&self, op: Op, ty: Ty, operands: &[Value]) -> Option<Value> {
        let args @ [x, y, z] = padded(operands);
        let mirrored = op.commutes().then_some([y, x, z]);
        [Some(args), mirrored].into_iter().flatten().find_map(|args| self.known.get(&(ty, Def::Op(op, args))).copied())
    }

    /// An operation as it is written, without algebra.
    pub(crate) fn literally(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        if let Some(value) = self.find(op, ty, operands) {
            return value;
        }
        let args = padded(operands);
        let def = Def::Op(op, args);
        let range = self.range_of_op(op, ty, args);
        if let Some(bits) = range.single().filter(|_| ty.is_int()) {
            return self.constant(ty, bits);
        }
        let zeros = self.zeros_of_op(op, ty, args);
        let value = self.push_value(ValueData { ty, def, range, zeros, name: None });
        if self.reachable() {
            self.known.insert((ty, def), value);
            self.undo.push(Undo::Known(ty, def));
            self.push_node(Node::Let(value));
        }
        value
    }

    /// An action, with the types of its results.
    pub fn act(&mut self, action: Action, args: &[Value], results: &[Ty]) -> Values {
        let results: Values = results.iter().map(|&ty| self.bind(ty)).collect();
        let id = EffectId(self.effects);
        self.effects += 1;
        let effect = Effect { id, action, args: args.into(), results: results.clone(), line: self.line.clone() };
        self.push_node(Node::Effect(Box::new(effect)));
        results
    }

    /// Loads adjacent values.
    pub fn load(&mut self, pointer: Value, access: MemoryAccess, ty: Ty, lanes: usize) -> Values {
        debug_assert_ne!(ty, Ty::Bool);
        self.act(Action::Load(access), &[pointer], &SmallVec::<[Ty; 16]>::from_elem(ty, lanes))
    }

    /// Stores adjacent values.
    pub fn store(&mut self, pointer: Value, access: MemoryAccess, lanes: &[Value]) {
        debug_assert!(lanes.iter().all(|&lane| self.ty(lane) == self.ty(lanes[0]) && self.ty(lane) != Ty::Bool));
        let args: Values = std::iter::once(pointer).chain(lanes.iter().copied()).collect();
        self.act(Action::Store(access), &args, &[]);
    }

    /// Calls a function.
    pub fn call(&mut self, callee: Symbol, args: &[Value], results: &[Ty]) -> Values {
        self.act(Action::Call(callee), args, results)
    }

    /// A value of which nothing is known.
    pub(super) fn bind(&mut self, ty: Ty) -> Value {
        self.push_value(ValueData { ty, def: Def::Bound, range: Range::full(ty), zeros: 0, name: None })
    }

    fn everywhere(&mut self, ty: Ty, def: Def) -> Value {
        if let Some(&value) = self.known.get(&(ty, def)) {
            return value;
        }
        let (range, zeros) = match def {
            Def::Const(bits) if !ty.is_float() => (Range::exactly(bits), bits.trailing_zeros().min(ty.bits())),
            Def::Address(object) => match self.function.objects[object.index()].storage {
                // Until it is linked, a constant may be a variable.
                Storage::Argument(_) | Storage::Variable(_) | Storage::Constant => (Range::full(ty), BUFFER_ZEROS),
                _ => (Range::full(ty), 32),
            },
            _ => (Range::full(ty), 0),
        };
        let value = self.push_value(ValueData { ty, def, range, zeros: zeros as u8, name: None });
        self.known.insert((ty, def), value);
        value
    }

    fn push_value(&mut self, data: ValueData) -> Value {
        self.function.values.push(data);
        Value(self.function.values.len() as u32 - 1)
    }
}

fn padded(operands: &[Value]) -> [Value; 3] {
    std::array::from_fn(|position| operands.get(position).copied().unwrap_or_default())
}
