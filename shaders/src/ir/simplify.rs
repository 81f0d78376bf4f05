//! Algebra that the builder applies to every operation. No rule changes a floating-point result.

use super::range::smear;
use super::*;
use Op::*;

/// Rules build other operations; this bounds the work that one operation can set off.
const MAX_DEPTH: u32 = 10;

impl Builder {
    pub(super) fn simplify(&mut self, op: Op, ty: Ty, args: [Value; 3]) -> Option<Value> {
        if op.arity() == 0 {
            return None;
        }
        if let [Some(a), Some(b), Some(c)] = args.map(|arg| self.as_constant(arg))
            && let Some(bits) = evaluate(op, ty, self.ty(args[0]), [a, b, c])
        {
            return Some(self.constant(ty, bits));
        }
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let [a, b, c] = args;
        let simpler = match op {
            Select => self.simplify_select(a, b, c),
            Isolate(_) => matches!(self.def(a), Def::Op(inner, _) if inner == op).then_some(a),
            PtrAdd => self.simplify_pointer(a, b),
            _ if op.is_cast() => self.simplify_cast(op, ty, a),
            _ if self.ty(a).is_float() => self.simplify_float(op, a, b),
            _ if op.is_comparison() => self.simplify_comparison(op, a, b),
            _ if op.arity() == 2 => self.simplify_integer(op, ty, a, b),
            _ => None,
        };
        self.depth -= 1;
        simpler
    }

    /// The operands of `value`, if it is `op` with a constant on the right.
    pub(crate) fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        match self.def(value) {
            Def::Op(found, [a, b, _]) if found == op => Some((a, self.as_constant(b)?)),
            _ => None,
        }
    }

    /// The bits that may be set in a value.
    pub(crate) fn possible_bits(&self, value: Value) -> u64 {
        let masked = self.with_constant(value, And).map_or(u64::MAX, |(_, mask)| mask);
        smear(self.unsigned(value).high) as u64 & u64::MAX.checked_shl(self.zeros(value)).unwrap_or(0) & masked
    }

    fn simplify_integer(&mut self, op: Op, ty: Ty, a: Value, b: Value) -> Option<Value> {
        if let Some(constant) = self.as_constant(b)
            && let Some(simpler) = self.simplify_with_constant(op, ty, a, constant)
        {
            return Some(simpler);
        }
        let (ua, ub, sa, sb) = (self.unsigned(a), self.unsigned(b), self.signed(a), self.signed(b));
        let natural = sa.low >= 0 && sb.low >= 0;
        let fits_word = ty == Ty::I64 && ua.high.max(ub.high) <= u32::MAX.into();
        Some(match op {
            Sub | Xor if a == b => self.int(ty, 0),
            And | Or | UMin | UMax | SMin | SMax if a == b => a,
            And | Or if ty == Ty::Bool && ua.single().is_some() => self.binary_with(op, b, ua.low as i64),
            And | Or if ty == Ty::Bool => return self.join_tests(op, a, b, 0),
            Sub => match self.def(a) {
                Def::Op(Add, [x, y, _]) if x == b => y,
                Def::Op(Add, [x, y, _]) if y == b => x,
                // The distance between two addresses in one buffer.
                Def::Op(Add, [x, y, _]) if ty == Ty::I64 => match self.def(b) {
                    Def::Op(Add, [base, offset, _]) if base == x => self.binary(Sub, y, offset),
                    _ => return None,
                },
                _ => return None,
            },
            // Constants move outward, where they merge and become the offsets of loads.
            Add if self.as_constant(b).is_none() => {
                let (x, y, constant) = match (self.with_constant(a, Add), self.with_constant(b, Add)) {
                    (Some((x, constant)), _) if self.is_anonymous(a) => (x, b, constant),
                    (_, Some((y, constant))) if self.is_anonymous(b) => (a, y, constant),
                    _ => return None,
                };
                let sum = self.binary(Add, x, y);
                self.binary_with(Add, sum, constant as i64)
            }
            UMin if ua.high <= ub.low => a,
            UMin if ub.high <= ua.low => b,
            UMax if ua.low >= ub.high => a,
            UMax if ub.low >= ua.high => b,
            SMin if sa.high <= sb.low => a,
            SMin if sb.high <= sa.low => b,
            SMax if sa.low >= sb.high => a,
            SMax if sb.low >= sa.high => b,
            URem if ua.high < ub.low => a,
            SDiv if natural => self.binary(UDiv, a, b),
            SRem if natural => self.binary(URem, a, b),
            AShr if sa.low >= 0 => self.binary(LShr, a, b),
            SMin if natural && fits_word => self.binary(UMin, a, b),
            SMax if natural && fits_word => self.binary(UMax, a, b),
            UDiv | URem | UMin | UMax if fits_word => self.in_words(op, a, b, false),
            LShr if fits_word && ub.high < 32 => self.in_words(op, a, b, false),
            SDiv | SRem | SMin | SMax if ty == Ty::I64 && self.fit_signed_words(a, b) && sa.low > i32::MIN.into() => {
                self.in_words(op, a, b, true)
            }
            _ => return None,
        })
    }

    /// Makes one unsigned test of `0 <= x` and `x < n`, or of their opposites, when one is `last` and the other is
    /// among the tests that `op` joins in `chain`.
    fn join_tests(&mut self, op: Op, chain: Value, last: Value, depth: u32) -> Option<Value> {
        if let Def::Op(inner, [x, y, _]) = self.def(chain)
            && inner == op
            && depth < 4
        {
            return [(y, x), (x, y)].into_iter().find_map(|(searched, other)| {
                let joined = self.join_tests(op, searched, last, depth + 1)?;
                Some(self.binary(op, other, joined))
            });
        }
        // Each test as it reads when `x` is inside: the lesser, the greater, and whether they may be equal.
        let [one, other] = [chain, last].map(|test| match self.def(test) {
            Def::Op(kind @ (SLt | SLe), [less, more, _]) if op == And => Some((less, more, kind == SLe)),
            Def::Op(kind @ (SLt | SLe), [more, less, _]) => Some((less, more, kind == SLt)),
            _ => None,
        });
        let is_pair = |&((floor, x, closed), (y, end, _)): &((Value, Value, bool), (Value, Value, bool))| {
            x == y && closed && self.as_constant(floor) == Some(0) && self.signed(end).low >= 0
        };
        let (_, (x, end, closed)) = [(one?, other?), (other?, one?)].into_iter().find(is_pair)?;
        let inside = self.binary(if closed { ULe } else { ULt }, x, end);
        Some(if op == And { inside } else { self.not(inside) })
    }

    fn is_anonymous(&self, value: Value) -> bool {
        self.function.name_of(value).is_none()
    }

    fn simplify_with_constant(&mut self, op: Op, ty: Ty, a: Value, k: u64) -> Option<Value> {
        let width = u64::from(ty.bits());
        let power = k.is_power_of_two().then(|| i64::from(k.trailing_zeros()));
        if let (Add | Mul | And | Or | Xor, Some((x, inner))) = (op, self.with_constant(a, op)) {
            let merged = evaluate(op, ty, ty, [inner, k, 0])?;
            return Some(self.binary_with(op, x, merged as i64));
        }
        Some(match op {
            Shl | LShr | AShr if k >= width => self.binary_with(op, a, (k % width) as i64),
            Add | Sub | Or | Xor | Shl | LShr | AShr if k == 0 => a,
            Mul | UDiv | SDiv if k == 1 => a,
            UDiv | SDiv if k == 0 => a,
            Mul | URem | SRem if k == 0 => self.int(ty, 0),
            SDiv if k == ty.mask() => self.negate(a),
            SRem if k == ty.mask() || k == 1 => self.int(ty, 0),
            Sub => self.binary_with(Add, a, k.wrapping_neg() as i64),
            UDiv if power.is_some() => self.binary_with(LShr, a, power?),
            URem if power.is_some() => self.binary_with(And, a, k as i64 - 1),
            Or if k == ty.mask() => self.constant(ty, k),
            Xor if ty == Ty::Bool => return self.negated(a),
            Xor => return self.simplify_swizzle(a, k),
            And => return self.simplify_mask(ty, a, k),
            Shl | LShr => return self.simplify_shift(op, ty, a, k),
            _ => return None,
        })
    }

    /// In `(x + 9) ^ 3`, as big-endian code numbers its bytes, the 8 moves outward, so that neighbours share the rest.
    fn simplify_swizzle(&mut self, a: Value, flipped: u64) -> Option<Value> {
        let (x, term) = self.with_constant(a, Add).filter(|_| flipped < 16)?;
        let low = term & smear(flipped.into()) as u64;
        (low != term).then(|| {
            let near = self.binary_with(Add, x, low as i64);
            let swizzled = self.binary_with(Xor, near, flipped as i64);
            self.binary_with(Add, swizzled, (term - low) as i64)
        })
    }

    fn simplify_mask(&mut self, ty: Ty, a: Value, mask: u64) -> Option<Value> {
        let possible = self.possible_bits(a);
        if possible & mask == 0 {
            return Some(self.int(ty, 0));
        }
        if possible & !mask == 0 {
            return Some(a);
        }
        if let Some((x, count)) = self.with_constant(a, AShr)
            && mask <= ty.mask() >> count
        {
            let shifted = self.binary_with(LShr, x, count as i64);
            return Some(self.binary_with(And, shifted, mask as i64));
        }
        // A term that cannot touch the kept bits drops out.
        let Def::Op(op @ (Or | Xor | Add), [x, y, _]) = self.def(a) else { return None };
        let affected = if op == Add { smear(mask.into()) as u64 } else { mask };
        let kept = [(x, y), (y, x)].into_iter().find(|&(_, dropped)| self.possible_bits(dropped) & affected == 0)?.0;
        Some(self.binary_with(And, kept, mask as i64))
    }

    fn simplify_shift(&mut self, op: Op, ty: Ty, a: Value, count: u64) -> Option<Value> {
        if let Some((x, inner)) = self.with_constant(a, op) {
            let total = inner + count;
            return Some(if total < ty.bits().into() {
                self.binary_with(op, x, total as i64)
            } else {
                self.int(ty, 0)
            });
        }
        if let Some((x, inner)) = self.with_constant(a, if op == Shl { LShr } else { Shl })
            && inner == count
        {
            let mask = if op == Shl { ty.mask() << count } else { ty.mask() >> count };
            return Some(self.binary_with(And, x, mask as i64));
        }
        // Unpacking what was just packed.
        let (LShr, Def::Op(Or, [x, y, _])) = (op, self.def(a)) else { return None };
        let kept = [(x, y), (y, x)].into_iter().find(|&(_, dropped)| self.possible_bits(dropped) >> count == 0)?.0;
        Some(self.binary_with(LShr, kept, count as i64))
    }

    fn negated(&mut self, condition: Value) -> Option<Value> {
        let Def::Op(op, [a, b, _]) = self.def(condition) else { return None };
        let (op, a, b) = match op {
            Eq => (Ne, a, b),
            Ne => (Eq, a, b),
            ULt => (ULe, b, a),
            ULe => (ULt, b, a),
            SLt => (SLe, b, a),
            SLe => (SLt, b, a),
            _ => return None,
        };
        Some(self.binary(op, a, b))
    }

    fn fit_signed_words(&self, a: Value, b: Value) -> bool {
        [a, b].iter().all(|&value| self.signed(value).within(Range::new(i32::MIN, i32::MAX)))
    }

    /// Does a 64-bit operation in 32 bits.
    fn in_words(&mut self, op: Op, a: Value, b: Value, signed: bool) -> Value {
        let [a, b] = [a, b].map(|wide| {
            let (range, word) = (self.range(wide).read(Ty::I64, signed), self.cast(Trunc, Ty::I32, wide));
            self.restrict(word, range);
            word
        });
        let result = self.binary(op, a, b);
        if op.is_comparison() { result } else { self.resize(result, Ty::I64, signed) }
    }

    fn simplify_comparison(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        if a == b {
            return Some(self.bool(matches!(op, Eq | ULe | SLe)));
        }
        if ty == Ty::Ptr {
            return None;
        }
        let signed = matches!(op, SLt | SLe);
        let (ra, rb) = (self.range(a).read(ty, signed), self.range(b).read(ty, signed));
        let decided = match op {
            Eq | Ne if ra.high < rb.low || rb.high < ra.low => Some(op == Ne),
            ULt | SLt if ra.high < rb.low || ra.low >= rb.high => Some(ra.high < rb.low),
            ULe | SLe if ra.high <= rb.low || ra.low > rb.high => Some(ra.high <= rb.low),
            _ => None,
        };
        if let Some(holds) = decided {
            return Some(self.bool(holds));
        }
        if ty == Ty::Bool && matches!(op, Eq | Ne) {
            let differ = self.binary(Xor, a, b);
            return Some(if op == Ne { differ } else { self.not(differ) });
        }
        // Comparing a number that was made from a condition gives the condition back.
        if let (Some((condition, if_true, if_false)), Some(k)) = (self.as_choice(a), self.as_constant(b)) {
            let [if_true, if_false] = [if_true, if_false].map(|bits| evaluate(op, Ty::Bool, ty, [bits, k, 0]));
            let [if_true, if_false] = [self.constant(Ty::Bool, if_true?), self.constant(Ty::Bool, if_false?)];
            return Some(self.select(condition, if_true, if_false));
        }
        if ty != Ty::I64 {
            return None;
        }
        if self.unsigned(a).high.max(self.unsigned(b).high) <= u32::MAX.into() {
            let op = match op {
                SLt => ULt,
                SLe => ULe,
                _ => op,
            };
            return Some(self.in_words(op, a, b, false));
        }
        self.fit_signed_words(a, b).then(|| self.in_words(op, a, b, true))
    }

    /// A condition and two constants, if the value is one or the other by that condition.
    fn as_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        match self.def(value) {
            Def::Op(ZExt, [a, ..]) if self.ty(a) == Ty::Bool => Some((a, 1, 0)),
            Def::Op(SExt, [a, ..]) if self.ty(a) == Ty::Bool => Some((a, self.ty(value).mask(), 0)),
            Def::Op(Select, [a, b, c]) => Some((a, self.as_constant(b)?, self.as_constant(c)?)),
            _ => None,
        }
    }

    fn simplify_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(bits) = self.range(condition).single() {
            return Some(if bits & 1 == 1 { a } else { b });
        }
        if let Some((inner, _)) = self.with_constant(condition, Xor) {
            return Some(self.select(inner, b, a));
        }
        if a == b {
            return Some(a);
        }
        if self.ty(a) != Ty::Bool {
            return None;
        }
        let (op, negate, other) = match (self.as_constant(a), self.as_constant(b)) {
            (_, Some(0)) => (And, false, a),
            (Some(1), _) => (Or, false, b),
            (Some(_), _) => (And, true, b),
            (_, Some(_)) => (Or, true, a),
            _ => return None,
        };
        let condition = if negate { self.not(condition) } else { condition };
        Some(self.binary(op, condition, other))
    }

    fn simplify_pointer(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        if self.as_constant(bytes) == Some(0) {
            return Some(pointer);
        }
        let Def::Op(PtrAdd, [base, earlier, _]) = self.def(pointer) else { return None };
        let total = self.binary(Add, earlier, bytes);
        Some(self.binary(PtrAdd, base, total))
    }

    fn simplify_float(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let right = self.as_constant(b).filter(|_| op.arity() == 2).map(|bits| float_of(ty, bits));
        if let (FAdd | FSub, Def::Op(FNeg, [negated, ..])) = (op, self.def(b)) {
            return Some(self.binary(if op == FAdd { FSub } else { FAdd }, a, negated));
        }
        match (op, self.def(a)) {
            (FAdd, Def::Op(FNeg, [x, ..])) => Some(self.binary(FSub, b, x)),
            (FNeg, Def::Op(FNeg, [x, ..])) => Some(x),
            (FAbs, Def::Op(FNeg | FAbs, [x, ..])) => Some(self.unary(FAbs, x)),
            (FMul | FDiv, _) if right == Some(1.0) => Some(a),
            // The reciprocal of a power of two is exact.
            (FDiv, _) if right.is_some_and(|k| k.to_bits() << 12 == 0 && (1e-4..1e4).contains(&k.abs())) => {
                let reciprocal = self.float(ty, right?.recip());
                Some(self.binary(FMul, a, reciprocal))
            }
            _ => None,
        }
    }

    fn simplify_cast(&mut self, op: Op, ty: Ty, a: Value) -> Option<Value> {
        let from = self.ty(a);
        if op == SExt && from != Ty::Bool && self.signed(a).low >= 0 {
            return Some(self.cast(ZExt, ty, a));
        }
        if matches!(op, SToF | UToF) && from == Ty::I64 {
            let signed = op == SToF && self.signed(a).low < 0;
            let words = if signed { Range::new(i32::MIN, i32::MAX) } else { Range::full(Ty::I32) };
            let fits = self.range(a).read(from, op == SToF).within(words);
            let word = fits.then(|| self.cast(Trunc, Ty::I32, a))?;
            return Some(self.cast(if signed { SToF } else { UToF }, ty, word));
        }
        let Def::Op(inner, [x, y, _]) = self.def(a) else { return None };
        Some(match (op, inner) {
            (Bitcast, Bitcast) | (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt) => x,
            (ZExt | SExt, ZExt) | (SExt, SExt) | (Trunc, Trunc) => self.cast(inner, ty, x),
            (FConvert, FConvert) if self.ty(x) < from && self.ty(x) == ty => x,
            (Trunc, ZExt | SExt) => self.resize(x, ty, inner == SExt),
            (Trunc, _) if from == Ty::I64 && ty != Ty::I32 => {
                let word = self.cast(Trunc, Ty::I32, a);
                if self.def(word) == Def::Op(Trunc, [a, Value::default(), Value::default()]) {
                    return None;
                }
                self.cast(Trunc, ty, word)
            }
            // Only chains are followed here; the narrowing pass sees to trees.
            (Trunc, Add | Sub | Mul | And | Or | Xor) if from == Ty::I64 && (self.is_word(x) || self.is_word(y)) => {
                self.narrowed(inner, x, y)
            }
            (Trunc, Shl) if from == Ty::I64 && self.unsigned(y).high < 32 => self.narrowed(inner, x, y),
            (Trunc, Shl) if self.zeros(a) >= ty.bits() => self.int(ty, 0),
            (Trunc, Or) if self.zeros(y) >= ty.bits() => self.cast(Trunc, ty, x),
            _ => return None,
        })
    }

    /// Whether the low word of a value costs nothing.
    fn is_word(&self, value: Value) -> bool {
        matches!(self.def(value), Def::Const(_) | Def::Op(ZExt | SExt, _))
    }

    /// The low word of a 64-bit operation whose low bits depend on its operands' low bits alone.
    pub(crate) fn narrowed(&mut self, op: Op, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|operand| self.cast(Trunc, Ty::I32, operand));
        self.binary(op, a, b)
    }
}
