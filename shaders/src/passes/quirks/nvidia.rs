//! Hides from NVIDIA's shader compiler what it would compute wrongly on integers.
//!
//! - It lets the high word in when it cuts a long down to its lowest bit, so that `(x & 1) * y` is wrong. It makes such
//!   a cut when it finds that a factor is one bit, or that one bit meets a condition.
//! - It multiplies a widened `int` by -2^31 when it is asked for 2^31.
//! - It drops the `abs` from a signed `max(abs(x), y)`.
//! - It takes the low word of a float converted to a long by converting the float to a word, which saturates.
//! - It miscounts the iterations of a loop whose step is so large that a few of them would wrap.
//! - It can make an endless loop of one that ends when its counter wraps, as `for (uint i = 2; i < n; i -= 2)` does.
//! - It assumes that a product in the index of a private array does not wrap, and turns `2 * x + 1 == 5` into `x == 2`.
//! - It does the arithmetic before a 16-bit store in 16 bits, where it gets a swap of two bytes wrong.

use rustc_hash::FxHashSet;

use crate::analysis::{Flow, Origin, exit_tests, spread};
use crate::ir::*;
use crate::passes::opt::idioms::rotation;
use Op::*;

/// How deep indices and exit tests are followed.
const MAX_DEPTH: u32 = 6;

pub(crate) fn run(function: &Function, arrays: &[Array]) -> Function {
    let flow = Flow::of(function);
    let (from_long, wrapping) = (from_longs(&flow, arrays), wrapping_counters(&flow));
    rewrite(function, &mut Hide { flow: &flow, arrays, from_long, wrapping })
}

/// By value: whether the driver, which inlines calls and sees through memory, may trace it to a 64-bit integer.
fn from_longs(flow: &Flow, arrays: &[Array]) -> Vec<bool> {
    let function = flow.function;
    let has_longs = function.uses(|ty| ty == Ty::I64);
    spread(function, |value, is_traced| match flow.origin(value) {
        _ if !function.ty(value).is_int() => false,
        Origin::Outside => function.params.contains(&value),
        _ if function.ty(value) == Ty::I64 => true,
        Origin::Effect(Effect { action: Action::Cell(cell), .. }, _) => {
            has_longs && arrays[cell.array as usize].written
        }
        Origin::Effect(effect, _) => matches!(effect.action, Action::Call(_)),
        _ => flow.sources(value).iter().any(is_traced),
    })
}

/// Whether a value is a sum that wraps in fewer bits than its type has, as the counter of a byte or a short does.
fn is_narrowed_sum(function: &Function, value: Value) -> bool {
    let sum = match function.def(value) {
        Def::Op(And, [sum, mask, _]) if function.constant(mask).is_some() => sum,
        Def::Op(AShr, [raised, ..]) if matches!(function.def(raised), Def::Op(Shl, _)) => function.operands(raised)[0],
        _ => return false,
    };
    matches!(function.def(sum), Def::Op(Add | Sub, _))
}

/// Whether a few operations make one value of another.
fn reads(function: &Function, value: Value, source: Value, depth: u32) -> bool {
    value == source
        || (depth < MAX_DEPTH && function.operands(value).iter().any(|&it| reads(function, it, source, depth + 1)))
}

/// The next values of the counters that step away from their loop's bound, or that could soon wrap.
fn wrapping_counters(flow: &Flow) -> FxHashSet<Value> {
    let (function, mut found) = (flow.function, FxHashSet::default());
    for control in &flow.controls {
        for (param, next) in
            control.params().iter().flat_map(|&param| flow.incoming(param).into_iter().map(move |next| (param, next)))
        {
            if is_narrowed_sum(function, next) && exit_tests(control).any(|(test, _)| reads(function, test, param, 0)) {
                found.insert(next);
            }
            let Def::Op(Add, [counter, step, _]) = function.def(next) else { continue };
            let Some(step) = function.constant(step).filter(|_| counter == param) else { continue };
            let (step, bits) = (function.ty(param).signed(step), function.ty(param).bits());
            let (descends, is_huge) = (step < 0, step.unsigned_abs() >> (bits - 8) != 0);
            let recedes = |(test, ends): (Value, bool)| match function.def(test) {
                Def::Op(ULt | ULe | SLt | SLe, [less, more, _]) => {
                    [param, next].contains(if descends == ends { &more } else { &less })
                }
                _ => false,
            };
            let is_tested =
                |(test, _): (Value, bool)| function.operands(test).iter().any(|side| [param, next].contains(side));
            found.extend(exit_tests(control).any(|test| recedes(test) || (is_huge && is_tested(test))).then_some(next));
        }
    }
    found
}

struct Hide<'f> {
    flow: &'f Flow<'f>,
    arrays: &'f [Array],
    from_long: Vec<bool>,
    wrapping: FxHashSet<Value>,
}

/// Whether a value has only two states, as one that is made from a condition has.
fn is_flag(b: &Builder, value: Value) -> bool {
    let range = b.signed(value);
    let chooses_constants =
        matches!(b.def(value), Def::Op(Select, [_, x, y]) if b.as_constant(x).and(b.as_constant(y)).is_some());
    chooses_constants || range.high - range.low == 1
}

/// Whether a word is an absolute value, in one of the usual spellings.
fn is_absolute(b: &Builder, value: Value) -> bool {
    let opposite = |x: Value, y: Value| match (b.def(x), b.def(y)) {
        (Def::Op(Sub, [zero, negated, _]), _) if negated == y => b.as_constant(zero) == Some(0),
        (Def::Op(Sub, [p, q, _]), Def::Op(Sub, [r, s, _])) => (p, q) == (s, r),
        _ => false,
    };
    let is_sign = |operand: Value| b.with_constant(operand, AShr).is_some_and(|(_, count)| count == 31);
    match b.def(value) {
        _ if b.ty(value) != Ty::I32 => false,
        Def::Op(SMax | SMin, [x, y, _]) | Def::Op(Select, [_, x, y]) => opposite(x, y) || opposite(y, x),
        Def::Op(Sub | Xor, [x, y, _]) => is_sign(x) || is_sign(y),
        _ => false,
    }
}

/// Whether a word is a float's conversion to a half, with no arithmetic after it.
fn is_packed_half(b: &Builder, value: Value) -> bool {
    let unmasked = b.with_constant(value, And).filter(|&(_, mask)| mask == 0xffff).map_or(value, |(word, _)| word);
    matches!(b.def(unmasked), Def::Op(Opaque, [word, ..]) if matches!(b.def(word), Def::Op(PackHalf, _)))
}

/// Whether a sum has a term that is a product which may wrap.
fn has_wrapping_product(b: &Builder, value: Value, depth: u32) -> bool {
    let factor = b.with_constant(value, Mul).or(b.with_constant(value, Shl).map(|(x, count)| (x, 1 << (count & 31))));
    match (factor, b.def(value)) {
        (Some((x, factor)), _) => {
            let (range, factor) = (b.signed(x), i128::from(Ty::I32.signed(factor)));
            [range.low, range.high].iter().any(|end| i32::try_from(end * factor).is_err())
                || (depth < MAX_DEPTH && has_wrapping_product(b, x, depth + 1))
        }
        (_, Def::Op(Add | Sub | Or, [x, y, _])) if depth < MAX_DEPTH => {
            [x, y].into_iter().any(|term| has_wrapping_product(b, term, depth + 1))
        }
        _ => false,
    }
}

impl Hide<'_> {
    /// Whether the driver could find a value to be one bit of a long. It cannot in a sum or xor of two unknowns.
    fn may_be_a_bit(&self, value: Value, depth: u32) -> bool {
        let function = self.flow.function;
        match (self.flow.origin(value), function.def(value)) {
            _ if !self.from_long[value.index()] => false,
            (_, Def::Op(Xor | Add, [_, y, _])) => function.constant(y).is_some(),
            (Origin::Param(..), _) if depth < 2 => {
                self.flow.incoming(value).iter().any(|&incoming| self.may_be_a_bit(incoming, depth + 1))
            }
            _ => true,
        }
    }
    /// A factor that the driver cannot take apart. A word stays a word, which multiplies faster.
    fn factor(&self, cx: &mut Rewriter, factor: Value) -> Value {
        match cx.from.def(factor) {
            Def::Op(op @ (ZExt | SExt), [word, ..]) if cx.from.ty(word) == Ty::I32 => {
                let word = self.factor(cx, word);
                cx.b.cast(op, Ty::I64, word)
            }
            Def::Const(0x8000_0000) if cx.from.ty(factor) == Ty::I64 => cx.b.unary(Opaque, cx.get(factor)),
            _ if self.may_be_a_bit(factor, 0) => cx.b.unary(Opaque, cx.get(factor)),
            _ => cx.get(factor),
        }
    }

    fn binary(&self, cx: &mut Rewriter, op: Op, ty: Ty, [x, y]: [Value; 2]) -> Value {
        let traced = [x, y].map(|operand| self.from_long[operand.index()]);
        if op == Mul {
            let factors = [x, y].map(|factor| self.factor(cx, factor));
            return cx.b.op(Mul, ty, &factors);
        }
        let mut args = [cx.get(x), cx.get(y)];
        for side in [0, 1] {
            if traced[1 - side] && cx.b.as_constant(args[side]).is_none() && is_flag(cx.b, args[side]) {
                args[side] = cx.b.unary(Opaque, args[side]);
            }
        }
        if op == Shl && ty == Ty::I64 {
            let (shifted, count) = (cx.b.signed(args[0]), cx.b.unsigned(args[1]));
            if (i32::MIN.into()..0).contains(&shifted.low) && (count.low..=count.high).contains(&31) {
                args[1] = cx.b.unary(Opaque, args[1]);
            }
        }
        // A constant that singles out one bit, or all but the lowest, would tell the driver that only one matters.
        if let (true, And | Shl, Some(constant)) = (traced[0], op, cx.b.as_constant(args[1])) {
            let possible = cx.b.possible_bits(args[0]);
            let kept = if op == And { possible & constant } else { possible << constant & ty.mask() };
            if kept.is_power_of_two() || (op == And && constant & 3 == 2) {
                args[1] = cx.b.unary(Opaque, args[1]);
            }
        }
        cx.b.op(op, ty, &args)
    }
}

impl Rewrite for Hide<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        let mut args = cx.all(&effect.args);
        if let Action::Cell(cell) = effect.action
            && self.arrays[cell.array as usize].space == ArraySpace::Function
            && has_wrapping_product(cx.b, args[0], 0)
        {
            args[0] = cx.b.unary(Opaque, args[0]);
        }
        if let Action::Cell(CellAccess { array, op: CellOp::Store }) = effect.action
            && self.arrays[array as usize].holds_shorts()
            && cx.b.as_constant(args[1]).is_none()
            && !is_packed_half(cx.b, args[1])
        {
            // The driver would narrow an xor as well.
            let zero = cx.b.param(Param::Zero);
            args[1] = cx.b.binary(LShr, args[1], zero);
        }
        cx.b.act(effect.action.clone(), &args, &cx.from.types(&effect.results))
    }

    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        // `idioms` makes shifts of words from this, in which no bit stands alone.
        if let (Ty::I64, Some((operand, count))) = (cx.from.ty(value), rotation(cx.from, value)) {
            let halves = [(Shl, count), (LShr, 64 - count)];
            let [high, low] = halves.map(|(op, count)| cx.b.binary_with(op, cx.get(operand), count as i64));
            return one(cx.b.binary(Or, high, low));
        }
        let copy = match *cx.from.operands(value) {
            [x, y] => self.binary(cx, op, cx.from.ty(value), [x, y]),
            // The driver would cut an xor down to its low word too, but cannot do that to a shift.
            [_] if matches!(op, FToS | FToU) && cx.from.ty(value) == Ty::I64 => {
                let (long, zero) = (cx.copy_op(value, op), cx.b.param(Param::Zero));
                let count = cx.b.cast(ZExt, Ty::I64, zero);
                cx.b.binary(LShr, long, count)
            }
            _ => cx.copy_op(value, op),
        };
        one(if is_absolute(cx.b, copy) || self.wrapping.contains(&value) { cx.b.unary(Opaque, copy) } else { copy })
    }
}
