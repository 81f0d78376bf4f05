//! What is known of an integer: an interval, and how many of its low bits are zero.

use super::builder::Undo;
use super::*;

/// Some integer in `low..=high` has the value's bits. The interval may straddle zero or the sign bit, so it serves
/// signed and unsigned readings alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Range {
        Range { low: low.into(), high: high.into() }
    }

    pub fn full(ty: Ty) -> Range {
        Range::new(0, ty.mask())
    }

    pub fn exactly(bits: u64) -> Range {
        Range::new(bits, bits)
    }

    pub fn single(self) -> Option<u64> {
        (self.low == self.high).then_some(self.low as u64)
    }

    pub fn unsigned(self, ty: Ty) -> Range {
        self.starting_from(0, ty)
    }

    pub fn signed(self, ty: Ty) -> Range {
        self.starting_from(-(1 << (ty.bits() - 1)), ty)
    }

    pub fn read(self, ty: Ty, signed: bool) -> Range {
        if signed { self.signed(ty) } else { self.unsigned(ty) }
    }

    pub fn within(self, outer: Range) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn union(self, other: Range, ty: Ty) -> Range {
        let hull = |a: Range, b: Range| Range::new(a.low.min(b.low), a.high.max(b.high));
        hull(self.unsigned(ty), other.unsigned(ty)).narrower(hull(self.signed(ty), other.signed(ty)))
    }

    /// Disjoint ranges only meet in code that never runs, where either will do.
    fn intersect(self, other: Range, ty: Ty) -> Range {
        let overlap = |a: Range, b: Range| Range::new(a.low.max(b.low), a.high.min(b.high));
        let readings = [overlap(self.unsigned(ty), other.unsigned(ty)), overlap(self.signed(ty), other.signed(ty))];
        readings.into_iter().filter(|range| range.low <= range.high).fold(self.narrower(other), Range::narrower)
    }

    /// The bounds, moved inward to numbers with so many low zeros.
    fn in_steps(self, zeros: u32) -> Range {
        let mask = (1i128 << zeros) - 1;
        let tight = Range::new((self.low + mask) & !mask, self.high & !mask);
        if tight.low <= tight.high { tight } else { self }
    }

    fn narrower(self, other: Range) -> Range {
        if other.high - other.low < self.high - self.low { other } else { self }
    }

    /// The same values among the `2^bits` integers from `start`.
    fn starting_from(self, start: i128, ty: Ty) -> Range {
        let mask = i128::from(ty.mask());
        let low = start + ((self.low - start) & mask);
        let high = low + (self.high - self.low);
        if high > start + mask { Range::new(start, start + mask) } else { Range::new(low, high) }
    }

    /// Keeps the bounds small after arithmetic.
    fn wrapped(self, ty: Ty) -> Range {
        let mask = i128::from(ty.mask());
        match self.high.checked_sub(self.low) {
            Some(span) if span < mask => Range::new(self.low & mask, (self.low & mask) + span),
            _ => Range::full(ty),
        }
    }

    fn times(self, other: Range, ty: Ty) -> Range {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let mut product = Range::new(i128::MAX, i128::MIN);
        for (a, b) in corners {
            let Some(corner) = a.checked_mul(b) else { return Range::full(ty) };
            product = Range::new(product.low.min(corner), product.high.max(corner));
        }
        product.wrapped(ty)
    }
}

/// All ones up to the highest bit of `value`.
pub(super) fn smear(value: i128) -> i128 {
    (1 << (128 - value.leading_zeros())) - 1
}

impl Builder {
    /// The range of a value at this point.
    pub(crate) fn range(&self, value: Value) -> Range {
        self.facts.get(&value).copied().unwrap_or(self.function.values[value.index()].range)
    }

    pub(crate) fn unsigned(&self, value: Value) -> Range {
        self.range(value).unsigned(self.ty(value))
    }

    pub(crate) fn signed(&self, value: Value) -> Range {
        self.range(value).signed(self.ty(value))
    }

    /// The number of low bits that are known to be zero.
    pub(crate) fn zeros(&self, value: Value) -> u32 {
        self.function.values[value.index()].zeros.into()
    }

    /// States that a value lies in a range, from here to the end of the arm.
    pub(crate) fn restrict(&mut self, value: Value, range: Range) {
        let (ty, before) = (self.ty(value), self.range(value));
        if ty.is_float() || ty == Ty::Ptr || range.low > range.high || !self.reachable() {
            return;
        }
        let after = before.intersect(range, ty).in_steps(self.zeros(value));
        if after != before && before.single().is_none() {
            self.undo.push(Undo::Fact(value, self.facts.insert(value, after)));
            // Extension keeps the number, so the operand lies there too.
            if let Def::Op(op @ (Op::ZExt | Op::SExt), [narrow, ..]) = self.def(value) {
                self.restrict(narrow, after.read(ty, op == Op::SExt).wrapped(self.ty(narrow)));
            }
        }
    }

    /// States what holds of a value wherever it is visible.
    pub(crate) fn declare(&mut self, value: Value, range: Range, zeros: u32) {
        let data = &mut self.function.values[value.index()];
        data.range = data.range.intersect(range.wrapped(data.ty), data.ty);
        data.zeros = data.zeros.max(zeros as u8);
        data.range = data.range.in_steps(data.zeros.into());
    }

    /// Draws what follows from a condition, from here to the end of the arm.
    pub(super) fn assume(&mut self, condition: Value, holds: bool) {
        self.restrict(condition, Range::exactly(holds.into()));
        let Def::Op(op, [a, b, _]) = self.def(condition) else { return };
        let ty = self.ty(a);
        match (op, holds) {
            (Op::And, true) | (Op::Or, false) if self.depth < 8 => {
                self.depth += 1;
                self.assume(a, holds);
                self.assume(b, holds);
                self.depth -= 1;
            }
            (Op::Xor, _) if self.as_constant(b) == Some(1) => self.assume(a, !holds),
            (Op::Eq, true) | (Op::Ne, false) => self.restrict(a, self.range(b)),
            (Op::Ne, true) | (Op::Eq, false) if self.as_constant(b) == Some(0) => {
                self.restrict(a, Range::new(1, ty.mask()));
            }
            (Op::ULt | Op::ULe | Op::SLt | Op::SLe, _) => {
                let signed = matches!(op, Op::SLt | Op::SLe);
                let gap = i128::from(matches!(op, Op::ULt | Op::SLt) == holds);
                let (less, more) = if holds { (a, b) } else { (b, a) };
                let (below, above) = (self.range(less).read(ty, signed), self.range(more).read(ty, signed));
                self.restrict(less, Range::new(below.low, below.high.min(above.high - gap)));
                self.restrict(more, Range::new(above.low.max(below.low + gap), above.high));
            }
            _ => {}
        }
    }

    /// Bounds a loop's parameter by its first value and its later ones.
    pub(super) fn bound_induction(&mut self, param: Value, init: Value, nexts: &[(Value, Range)]) {
        let ty = self.ty(param);
        if !ty.is_int() {
            return;
        }
        let first = self.range(init);
        let mut range = nexts.iter().fold(first, |all, &(_, range)| all.union(range, ty));
        let mut zeros = nexts.iter().map(|&(next, _)| self.zeros(next)).fold(self.zeros(init), u32::min);
        if let &[(next, later)] = nexts
            && let Def::Op(op, [a, b, _]) = self.def(next)
            && (a == param || (b == param && op == Op::Add))
        {
            let other = if a == param { b } else { a };
            let step = self.signed(other);
            let step = if op == Op::Sub { Range::new(-step.high, -step.low) } else { step };
            for signed in [false, true] {
                let [all, first, later] = [Range::full(ty), first, later].map(|range| range.read(ty, signed));
                // A step that wrapped would land within its own length of the far end. If no later value lies there,
                // the parameter only ever moves one way.
                let bound = match op {
                    Op::Add | Op::Sub if step.low >= 0 && later.low >= all.low + step.high => {
                        Range::new(first.low, first.high.max(later.high))
                    }
                    Op::Add | Op::Sub if step.high <= 0 && later.high <= all.high + step.low => {
                        Range::new(first.low.min(later.low), first.high)
                    }
                    Op::LShr | Op::UDiv if !signed => Range::new(0, first.high),
                    Op::AShr if signed && first.low >= 0 => Range::new(0, first.high),
                    Op::SDiv if signed && first.low >= 0 && step.low > 0 => Range::new(0, first.high),
                    _ => continue,
                };
                range = range.intersect(bound, ty);
            }
            if matches!(op, Op::Add | Op::Sub) {
                zeros = zeros.max(self.zeros(init).min(self.zeros(other)));
            }
        }
        self.declare(param, range, zeros);
    }

    pub(super) fn range_of_op(&self, op: Op, ty: Ty, [a, b, c]: [Value; 3]) -> Range {
        use Op::*;
        let full = Range::full(ty);
        if !ty.is_int() || op.arity() == 0 || (self.ty(a).is_float() || self.ty(a) == Ty::Ptr) {
            return full;
        }
        let (ua, ub, sa, sb) = (self.unsigned(a), self.unsigned(b), self.signed(a), self.signed(b));
        let width = i128::from(ty.bits());
        let counts = if ub.high < width { ub } else { Range::new(0, width - 1) };
        let (ra, rb) = (self.range(a), self.range(b));
        let range = match op {
            Add => Range::new(ra.low + rb.low, ra.high + rb.high),
            Sub => Range::new(ra.low - rb.high, ra.high - rb.low),
            Mul => ua.times(ub, ty).narrower(sa.times(sb, ty)),
            Shl => {
                let factors = Range::new(1i128 << counts.low, 1i128 << counts.high);
                ua.times(factors, ty).narrower(sa.times(factors, ty))
            }
            LShr => Range::new(ua.low >> counts.high, ua.high >> counts.low),
            AShr => Range::new(
                (sa.low >> counts.low).min(sa.low >> counts.high),
                (sa.high >> counts.low).max(sa.high >> counts.high),
            ),
            // Lowering divides by one in place of zero.
            UDiv => Range::new(ua.low / ub.high.max(1), ua.high / ub.low.max(1)),
            URem => Range::new(0, ua.high.min(ub.high.max(1) - 1)),
            SDiv if sb.low >= 0 => Range::new(sa.low.min(0) / sb.low.max(1), sa.high.max(0) / sb.low.max(1)),
            SRem => {
                let max = sb.low.abs().max(sb.high.abs()).max(1) - 1;
                Range::new(sa.low.clamp(-max, 0), sa.high.clamp(0, max))
            }
            UMin => Range::new(ua.low.min(ub.low), ua.high.min(ub.high)),
            UMax => Range::new(ua.low.max(ub.low), ua.high.max(ub.high)),
            SMin => Range::new(sa.low.min(sb.low), sa.high.min(sb.high)),
            SMax => Range::new(sa.low.max(sb.low), sa.high.max(sb.high)),
            And => Range::new(0, ua.high.min(ub.high)),
            Or => Range::new(ua.low.max(ub.low), smear(ua.high | ub.high).min(ua.high + ub.high)),
            Xor => Range::new(0, smear(ua.high | ub.high).min(ua.high + ub.high)),
            Clz | Ctz | Popcount => Range::new(0, width),
            Trunc => ra,
            ZExt => ua,
            SExt => sa,
            Select => rb.union(self.range(c), ty),
            _ => full,
        };
        range.wrapped(ty)
    }

    pub(super) fn zeros_of_op(&self, op: Op, ty: Ty, [a, b, c]: [Value; 3]) -> u8 {
        use Op::*;
        let (za, zb) = (self.zeros(a), self.zeros(b));
        let count = self.as_constant(b).map(|count| count as u32 % ty.bits());
        let zeros = match op {
            Add | Sub | Or | Xor | UMin | UMax | SMin | SMax | PtrAdd => za.min(zb),
            Mul => za + zb,
            And => za.max(zb),
            Shl => za + count.unwrap_or(0),
            LShr | AShr => count.map_or(0, |count| za.saturating_sub(count)),
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => za,
            Select => zb.min(self.zeros(c)),
            _ => 0,
        };
        zeros.min(ty.bits()) as u8
    }
}
