//! Keeps IEEE results from the drivers' algebra, by hiding values behind a zero that only the launch supplies.
//!
//! Drivers cancel and regroup terms, fold products with zero and assume that no NaN exists. Hiding costs an integer
//! operation, so it is done only where such a rewrite could apply.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::entry::param;
use super::layout::{Array, Home};
use crate::Param;
use crate::ir::*;
use Op::*;

/// How far terms are followed through a sum or a product.
const DEPTH: u32 = 3;

pub(super) fn defend(function: Function, arrays: &[Array]) -> Function {
    let hides = function.all_values().any(|value| matches!(function.def(value), Def::Op(Opaque, _)));
    if !hides && !function.uses(Ty::is_float) {
        return function;
    }
    let (mut written, mut read_after_write) = (FxHashSet::default(), FxHashSet::default());
    function.body.effects(&mut |effect| match effect.action {
        Action::Cell(CellAccess { array, op: CellOp::Store }) => drop(written.insert(array)),
        Action::Cell(CellAccess { array, .. }) if written.contains(&array) => drop(read_after_write.insert(array)),
        // Another work-item may have written meanwhile, so the driver must load again.
        Action::Barrier(_) => written.retain(|&array| arrays[array as usize].home == Home::Function),
        _ => {}
    });
    transform(&function, &mut Defend { read_after_write })
}

struct Defend {
    /// The arrays from which a driver may forward a stored value to a load.
    read_after_write: FxHashSet<u32>,
}

fn bits_type(ty: Ty) -> Ty {
    Ty::int(ty.bytes().max(4))
}

fn hide(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    if ty == Ty::Bool {
        return value;
    }
    let zero = param(b, Param::Zero);
    let (zero, bits) = (b.cast(ZExt, bits_type(ty), zero), b.cast(Bitcast, bits_type(ty), value));
    let hidden = b.binary(Xor, bits, zero);
    b.cast(Bitcast, ty, hidden)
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
        Def::Op(Fma | Mad, [_, _, addend]) if sum => terms(b, addend, sum, inverted, depth - 1, found),
        Def::Op(FNeg, [x, ..]) => terms(b, x, sum, inverted != sum, depth, found),
        _ => {}
    }
}

type Terms = SmallVec<[(Option<Value>, bool); 16]>;

/// Whether terms of the two operands would cancel, or their constants merge.
fn may_regroup(b: &Builder, op: Op, x: Value, y: Value) -> bool {
    let (sum, mut left, mut right) = (matches!(op, FAdd | FSub), Terms::new(), Terms::new());
    terms(b, x, sum, false, DEPTH, &mut left);
    terms(b, y, sum, matches!(op, FSub | FDiv), DEPTH, &mut right);
    left.iter().any(|one| right.iter().any(|other| one.0 == other.0 && (one.0.is_none() || one.1 != other.1)))
}

fn is_sum(b: &Builder, value: Value) -> bool {
    matches!(b.def(value), Def::Op(FAdd | FSub, _))
}

/// Whether a selection chooses between the two values that it compares, and the one for false may be NaN.
fn is_extremum(function: &Function, operands: &[Value]) -> bool {
    let compares = |x, y| [x, y] == operands[1..] || [y, x] == operands[1..];
    matches!(function.def(operands[0]), Def::Op(FLt | FLe, [x, y, _]) if compares(x, y))
        && function.constant(operands[2]).is_none()
}

impl Defend {
    /// Hides sums that go where we cannot follow them but a driver may: into memory, or across a call.
    fn leaving(cx: &mut Copier, values: &[Value]) -> Values {
        let hides = |cx: &mut Copier, value: Value| !cx.from.relaxed_math && is_sum(cx.b, value);
        cx.all(values).into_iter().map(|value| if hides(cx, value) { hide(cx.b, value) } else { value }).collect()
    }

    /// Hides a constant zero, which a driver would fold without regard to signs, infinities and NaN.
    fn without_zeros(cx: &mut Copier, mut args: Values) -> Values {
        for arg in args.iter_mut().filter(|_| !cx.from.relaxed_math) {
            if cx.b.ty(*arg).is_float() && cx.b.as_constant(*arg) == Some(0) {
                *arg = hide(cx.b, *arg);
            }
        }
        args
    }
}

impl Pass for Defend {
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

    fn op(&mut self, cx: &mut Copier, value: Value, op: Op) -> Values {
        let (operands, ty) = (cx.from.operands(value), cx.from.ty(value));
        one(match op {
            Opaque => hide(cx.b, cx.get(operands[0])),
            FEq | FNe | FLe if operands[0] == operands[1] => {
                let nan = is_nan(cx.b, cx.get(operands[0]));
                if op == FNe { nan } else { cx.b.not(nan) }
            }
            // A driver drops a conversion to a narrower float and back.
            FConvert if matches!(cx.from.def(operands[0]), Def::Op(FConvert, _)) => {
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
                let operand = Self::leaving(cx, operands)[0];
                cx.b.unary(FNeg, operand)
            }
            FAdd | FSub | FMul | FDiv | Fma | Mad => {
                let (mut args, b) = (Self::without_zeros(cx, cx.all(operands)), &mut *cx.b);
                if !cx.from.relaxed_math && args.len() == 2 {
                    // The driver may know two values to be equal when we do not, so no sum is subtracted from in view.
                    let regroups = may_regroup(b, op, args[0], args[1]);
                    for side in 0..2 {
                        let computed =
                            matches!(b.def(args[side]), Def::Op(FAdd | FSub | FMul | FDiv | FNeg | Fma | Mad, _));
                        let cancels = regroups && (computed || (side == 0 && args[0] == args[1]));
                        if cancels || (op == FSub && side == 0 && is_sum(b, args[0])) {
                            args[side] = hide(b, args[side]);
                        }
                    }
                }
                b.op(op, ty, &args)
            }
            _ => cx.copy_op(value, op),
        })
    }

    fn effect(&mut self, cx: &mut Copier, effect: &Effect) -> Values {
        let args = match effect.action {
            Action::Call(_) => {
                let args = Self::leaving(cx, &effect.args);
                Self::without_zeros(cx, args)
            }
            Action::Cell(cell) if self.read_after_write.contains(&cell.array) => Self::leaving(cx, &effect.args),
            _ => cx.all(&effect.args),
        };
        cx.b.act(effect.action.clone(), &args, &cx.from.types(&effect.results))
    }

    fn exit(&mut self, cx: &mut Copier, exit: &Exit) {
        let Exit::Break(Function::RETURN, values) = exit else { return cx.copy_exit(self, exit) };
        let results = Self::leaving(cx, values);
        cx.b.break_to(Function::RETURN, &results);
    }
}
