//! Keeps IEEE results from the drivers' algebra, by hiding values behind a zero that only the launch supplies.
//!
//! Drivers cancel and regroup terms, fold products with zero and assume that no NaN exists. Hiding costs an integer
//! operation, so it is done only where such a rewrite could apply. With contraction off the front end has isolated
//! every operand and result, so that a driver sees no two operations together.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::firm_doubles;
use crate::abi::Variant;
use crate::ir::*;
use crate::target::Target;
use Op::*;

/// How far terms are followed through a sum or a product.
const DEPTH: u32 = 3;

pub(crate) fn applies(function: &Function) -> bool {
    function.has_op(|op| matches!(op, Opaque | Isolate(_))) || function.uses(Ty::is_float)
}

pub(crate) fn run(function: &Function, arrays: &[Array], variant: &Variant, target: &Target) -> Function {
    let (mut written, mut read_after_write) = (FxHashSet::default(), FxHashSet::default());
    function.body.effects(&mut |effect| match effect.action {
        Action::Cell(CellAccess { array, op: CellOp::Store }) => drop(written.insert(array)),
        Action::Cell(CellAccess { array, .. }) if written.contains(&array) => drop(read_after_write.insert(array)),
        // Another work-item may have written meanwhile, so the driver must load again.
        Action::Barrier(_) => {
            written.retain(|&array| matches!(arrays[array as usize].space, ArraySpace::Function | ArraySpace::Scratch))
        }
        _ => {}
    });
    let (hidden, firm) = Default::default();
    let mut pass = FloatBarriers { read_after_write, sorts_sums: !target.features.firm_fma, hidden, firm };
    let with_xors = rewrite(function, &mut pass);
    // Whoever runs a typical variant knows of no such parameters.
    if target.features.firm_fma
        && target.features.fused_fma64
        && variant.has_addresses
        && function.uses(|ty| ty == Ty::F64)
    {
        pass.firm = firm_doubles::choose(function, arrays, &pass.hidden);
    }
    if pass.firm.is_empty() { with_xors } else { rewrite(function, &mut pass) }
}

struct FloatBarriers {
    /// The arrays from which a driver may forward a stored value to a load.
    read_after_write: FxHashSet<u32>,
    /// The driver may add the terms of any sum in an order of its own.
    sorts_sums: bool,
    /// The old values that have been hidden from the operations around them.
    hidden: FxHashSet<Value>,
    /// Those that are hidden where they are made.
    firm: FxHashSet<Value>,
}

fn bits_type(ty: Ty) -> Ty {
    Ty::int(ty.bytes().max(4))
}

fn hide(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    if ty == Ty::Bool {
        return value;
    }
    let zero = b.param(Param::Zero);
    let (zero, bits) = (b.cast(ZExt, bits_type(ty), zero), b.cast(Bitcast, bits_type(ty), value));
    // A second xor would undo the first.
    let is_hidden = bits == zero || matches!(b.def(bits), Def::Op(Xor, [x, y, _]) if x == zero || y == zero);
    let hidden = b.binary(if is_hidden { Add } else { Xor }, bits, zero);
    b.cast(Bitcast, ty, hidden)
}

/// Adds a zero that differs, as far as a driver knows, for each `number`. Unlike an xor, a second sum undoes nothing.
fn isolate(b: &mut Builder, value: Value, number: u8) -> Value {
    let (ty, zero) = (b.ty(value), b.param(Param::Zero));
    let zero = b.binary_with(LShr, zero, number.into());
    let (zero, bits) = (b.cast(ZExt, bits_type(ty), zero), b.cast(Bitcast, bits_type(ty), value));
    let sum = b.binary(Add, bits, zero);
    b.cast(Bitcast, ty, sum)
}

/// The operations that a driver may get wrong even on their own: it negates by subtracting from zero, and turns
/// `!(a < b)` into `a >= b`.
fn on_isolated(b: &mut Builder, op: Op, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    if let FNeg | FAbs = op {
        let (bits, sign) = (b.cast(Bitcast, bits_type(ty), args[0]), 1i64 << (ty.bits() - 1));
        let changed = if op == FNeg { b.binary_with(Xor, bits, sign) } else { b.binary_with(And, bits, !sign) };
        return b.cast(Bitcast, ty, changed);
    }
    let [left, right] = [args[0], args[1]].map(|side| is_nan(b, side));
    let (unordered, related) =
        (b.binary(Or, left, right), b.binary(if op == FNe { FEq } else { op }, args[0], args[1]));
    let ordered = b.not(unordered);
    let holds = b.binary(And, ordered, related);
    if op == FNe { b.not(holds) } else { holds }
}

fn is_nan(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let infinity = b.float(ty, f64::INFINITY);
    let [bits, infinity] = [value, infinity].map(|float| b.cast(Bitcast, bits_type(ty), float));
    let magnitude = b.binary_with(And, bits, (ty.mask() >> 1) as i64);
    b.binary(ULt, infinity, magnitude)
}

/// Collects what a driver may see as the terms of a sum, or the factors of a product, each with whether it is
/// inverted. A constant is `None`.
fn terms(b: &Builder, value: Value, sum: bool, inverted: bool, depth: u32, found: &mut Terms) {
    let (plain, inverse) = if sum { (FAdd, FSub) } else { (FMul, FDiv) };
    match b.as_constant(value) {
        Some(bits) if !sum && float_of(b.ty(value), bits) == 1.0 => {}
        constant => found.push((constant.is_none().then_some(value), inverted)),
    }
    match b.def(value) {
        _ if depth == 0 => {}
        Def::Op(op, [x, y, _]) if op == plain || op == inverse => {
            terms(b, x, sum, inverted, depth - 1, found);
            terms(b, y, sum, inverted != (op == inverse), depth - 1, found);
        }
        Def::Op(Fma | Mad, [_, _, addend]) if sum && !firm_doubles::is_constant(b, addend) => {
            terms(b, addend, sum, inverted, depth - 1, found)
        }
        Def::Op(FNeg, [x, ..]) => terms(b, x, sum, inverted != sum, depth, found),
        _ => {}
    }
}

type Terms = SmallVec<[(Option<Value>, bool); 16]>;

/// Whether terms of the two operands would cancel or gather, or their constants merge.
fn may_regroup(b: &Builder, op: Op, x: Value, y: Value) -> bool {
    let (sum, mut left, mut right) = (matches!(op, FAdd | FSub), Terms::new(), Terms::new());
    terms(b, x, sum, false, DEPTH, &mut left);
    terms(b, y, sum, matches!(op, FSub | FDiv), DEPTH, &mut right);
    left.iter().any(|one| right.iter().any(|other| one.0 == other.0 && (sum || one.0.is_none() || one.1 != other.1)))
}

/// Whether a driver would multiply a sum out, as it does `(x + 1) * 3` and `(x + 1) * x`.
fn distributes(b: &Builder, sum: Value, factor: Value) -> bool {
    let Def::Op(FAdd | FSub, [x, y, _]) = b.def(sum) else { return false };
    let is_fixed = |value: Value| b.as_constant(value).is_some();
    let is_unit = |value: Value| b.as_constant(value).is_some_and(|bits| float_of(b.ty(value), bits).abs() == 1.0);
    [x, y].into_iter().any(|term| is_unit(term) || (is_fixed(term) && is_fixed(factor)))
}

fn is_sum(b: &Builder, value: Value) -> bool {
    matches!(b.def(value), Def::Op(FAdd | FSub, _))
}

/// Whether a float is made from a condition. A driver takes each case apart, and folds the one with zero.
fn is_zero_or_one(b: &Builder, mut value: Value) -> bool {
    while let Def::Op(Floor | Ceil | FTrunc | Rint | FAbs | FNeg | FConvert | Sqrt, [operand, ..]) = b.def(value) {
        value = operand;
    }
    match b.def(value) {
        Def::Op(SToF | UToF, [flag, ..]) => b.signed(flag).within(Range::new(-1, 1)),

        Def::Op(Select, [_, x, y]) => [x, y].iter().any(|&arm| b.as_constant(arm) == Some(0)),
        _ => false,
    }
}

/// Whether a selection chooses between the two values that it compares, and the one for false may be NaN.
fn is_extremum(function: &Function, operands: &[Value]) -> bool {
    let compares = |x, y| [x, y] == operands[1..] || [y, x] == operands[1..];
    matches!(function.def(operands[0]), Def::Op(FLt | FLe, [x, y, _]) if compares(x, y))
        && function.constant(operands[2]).is_none()
}

impl FloatBarriers {
    /// The copy of an old value, hidden from the operations that use it.
    fn hidden(&mut self, cx: &mut Rewriter, old: Value) -> Value {
        self.hidden.insert(old);
        if self.firm.contains(&old) { cx.get(old) } else { hide(cx.b, cx.get(old)) }
    }

    /// Hides sums that go where we cannot follow them but a driver may: into memory, or across a call.
    fn leaving(&mut self, cx: &mut Rewriter, values: &[Value]) -> Values {
        let hides = |cx: &Rewriter, old: Value| !cx.from.relaxed_math && is_sum(cx.b, cx.get(old));
        values.iter().map(|&old| if hides(cx, old) { self.hidden(cx, old) } else { cx.get(old) }).collect()
    }

    fn operands_to_hide(&self, b: &Builder, op: Op, [x, y]: [Value; 2]) -> [bool; 2] {
        if x == y {
            // Hidden alike, they would be equal again.
            return [matches!(op, FSub | FDiv), false];
        }
        let regroups = may_regroup(b, op, x, y);
        let is_product = |value: Value| matches!(b.def(value), Def::Op(FMul, _));
        let is_computed =
            |value: Value| matches!(b.def(value), Def::Op(FAdd | FSub | FMul | FDiv | FNeg | Fma | Mad, _));
        [(x, y), (y, x)].map(|(own, other)| {
            let is_exposed = match op {
                // The driver may know two values to be equal when we do not, so no sum meets a subtraction in view.
                FSub => is_sum(b, own),
                FAdd if matches!(b.def(own), Def::Op(FSub, _)) => true,
                // A sum with a product is fused, and stays as it is.
                FAdd => self.sorts_sums && is_sum(b, own) && !is_product(other),
                FMul => distributes(b, own, other),
                // Only `double` must divide exactly, which a product with the reciprocal does not.
                FDiv if b.ty(own) == Ty::F64 => own == y || is_computed(own),
                FDiv => matches!(b.def(own), Def::Op(FDiv, _)) || distributes(b, own, other),
                _ => false,
            };
            is_exposed || (regroups && is_computed(own)) || is_zero_or_one(b, own)
        })
    }

    /// Hides a constant zero, which a driver would fold without regard to signs, infinities and NaN.
    fn without_zeros(cx: &mut Rewriter, mut args: Values) -> Values {
        for arg in args.iter_mut().filter(|_| !cx.from.relaxed_math) {
            if cx.b.ty(*arg).is_float() && cx.b.as_constant(*arg) == Some(0) {
                *arg = hide(cx.b, *arg);
            }
        }
        args
    }
}

impl Rewrite for FloatBarriers {
    /// WGSL cannot write infinity or NaN, and compilers lose denormals and the sign of zero.
    fn constant(&mut self, b: &mut Builder, ty: Ty, bits: u64) -> Values {
        let value = b.constant(ty, bits);
        let smallest_normal = match ty {
            Ty::F16 => half::f16::MIN_POSITIVE.to_f64(),
            Ty::F32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        let plain = !ty.is_float() || bits == 0 || (smallest_normal..f64::INFINITY).contains(&float_of(ty, bits).abs());
        one(if plain { value } else { hide(b, value) })
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        let (operands, ty) = (cx.from.operands(value), cx.from.ty(value));
        one(match op {
            Opaque if matches!(cx.from.def(operands[0]), Def::Op(FMul, _)) => self.hidden(cx, operands[0]),
            Opaque => hide(cx.b, cx.get(operands[0])),
            Isolate(number) => isolate(cx.b, cx.get(operands[0]), number),
            FEq | FNe | FLe if operands[0] == operands[1] => {
                let nan = is_nan(cx.b, cx.get(operands[0]));
                if op == FNe { nan } else { cx.b.not(nan) }
            }
            FNeg | FAbs | FEq | FNe | FLt | FLe
                if operands.iter().any(|&operand| matches!(cx.from.def(operand), Def::Op(Isolate(_), _))) =>
            {
                let args = cx.all(operands);
                on_isolated(cx.b, op, &args)
            }
            // A driver turns `1 + x > 1` into `x > 0`, and takes `fabs(x) >= 0` for granted.
            FEq | FNe | FLt | FLe if !cx.from.relaxed_math => {
                let mut args = cx.all(operands);
                if args.iter().any(|&side| matches!(cx.b.def(side), Def::Op(FAbs, _))) {
                    args = Self::without_zeros(cx, args);
                }
                let [x, y] = [args[0], args[1]];
                let regroups = may_regroup(cx.b, FSub, x, y);
                let [x, y] = [x, y].map(|side| if regroups && is_sum(cx.b, side) { hide(cx.b, side) } else { side });
                cx.b.binary(op, x, y)
            }
            // A driver makes one conversion of two, and drops a rounding with it.
            FConvert if matches!(cx.from.def(operands[0]), Def::Op(FConvert | SToF | UToF, _)) => {
                let hidden = hide(cx.b, cx.get(operands[0]));
                cx.b.cast(FConvert, ty, hidden)
            }
            // A driver turns a trip through an integer into `trunc`, which keeps the sign of zero.
            SToF | UToF if !cx.from.relaxed_math && matches!(cx.from.def(operands[0]), Def::Op(FToS | FToU, _)) => {
                let hidden = hide(cx.b, cx.get(operands[0]));
                cx.b.cast(op, ty, hidden)
            }
            // A driver turns `a < b ? a : b` into a minimum, which loses a NaN in `b`.
            Select if !cx.from.relaxed_math && is_extremum(cx.from, operands) => {
                let hidden = hide(cx.b, cx.get(operands[1]));
                cx.b.select(cx.get(operands[0]), hidden, cx.get(operands[2]))
            }
            // A driver turns `-(a - b)` into `b - a`, whose zero has the other sign.
            FNeg => {
                let mut operand = cx.get(operands[0]);
                if !cx.from.relaxed_math && (is_sum(cx.b, operand) || self.firm.contains(&operands[0])) {
                    operand = hide(cx.b, operand);
                }
                cx.b.unary(FNeg, operand)
            }
            FAdd | FSub | FMul | FDiv | Fma | Mad => {
                let mut args = Self::without_zeros(cx, cx.all(operands));
                if self.firm.contains(&value) {
                    let args =
                        [0, 1].map(|i| if is_zero_or_one(cx.b, args[i]) { hide(cx.b, args[i]) } else { args[i] });
                    return one(firm_doubles::build(cx.b, op, args));
                }
                if let (false, &[x, y]) = (cx.from.relaxed_math, &args[..]) {
                    let hides = self.operands_to_hide(cx.b, op, [x, y]);
                    for side in (0..2).filter(|&side| hides[side]) {
                        let (arg, old) = (args[side], operands[side]);
                        args[side] = if x != y && arg == cx.get(old) { self.hidden(cx, old) } else { hide(cx.b, arg) };
                    }
                }
                let result = cx.b.op(op, ty, &args);
                // A driver would join quotients that share a divisor.
                if op == FDiv && ty == Ty::F64 && !cx.from.relaxed_math { hide(cx.b, result) } else { result }
            }
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let args = match effect.action {
            Action::Call(_) => {
                let args = self.leaving(cx, &effect.args);
                Self::without_zeros(cx, args)
            }
            Action::Cell(cell) if self.read_after_write.contains(&cell.array) => self.leaving(cx, &effect.args),
            _ => cx.all(&effect.args),
        };
        cx.b.act(effect.action.clone(), &args, &cx.from.types(&effect.results))
    }

    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        let Exit::Break(Function::RETURN, values) = exit else { return cx.copy_exit(self, exit) };
        let results = self.leaving(cx, values);
        cx.b.break_to(Function::RETURN, &results);
    }
}
