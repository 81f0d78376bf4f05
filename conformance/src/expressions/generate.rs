//! Random expressions and inputs, rich in what invites a driver's algebra: repeats, small constants and conditions.

use std::rc::Rc;

use fastrand::Rng;

use super::tree::Op::{Function, Operator};
use super::tree::{Expression, Op, Type, Variable};

/// Operations on values of one type, each with its number of operands and its weight.
type Operations = &'static [(Op, usize, usize)];

const ON_FLOATS: Operations = &[
    (Operator("+"), 2, 10),
    (Operator("-"), 2, 10),
    (Operator("*"), 2, 10),
    (Operator("/"), 2, 4),
    (Operator("-"), 1, 4),
    (Function("fma"), 3, 2),
    (Function("fabs"), 1, 2),
    (Function("fmin"), 2, 2),
    (Function("fmax"), 2, 2),
    (Function("sqrt"), 1, 1),
    (Function("floor"), 1, 1),
    (Function("ceil"), 1, 1),
    (Function("trunc"), 1, 1),
    (Function("rint"), 1, 1),
    (Function("round"), 1, 1),
    (Function("fdim"), 2, 1),
    (Function("copysign"), 2, 1),
];

const ON_INTEGERS: Operations = &[
    (Operator("+"), 2, 4),
    (Operator("-"), 2, 4),
    (Operator("*"), 2, 4),
    (Operator("/"), 2, 1),
    (Operator("%"), 2, 1),
    (Operator("&"), 2, 4),
    (Operator("|"), 2, 2),
    (Operator("^"), 2, 2),
    (Operator("<<"), 2, 2),
    (Operator(">>"), 2, 2),
    (Operator("-"), 1, 1),
    (Operator("~"), 1, 1),
    (Function("min"), 2, 1),
    (Function("max"), 2, 1),
    (Function("abs"), 1, 1),
    (Function("clz"), 1, 1),
    (Function("popcount"), 1, 1),
    (Function("mul_hi"), 2, 1),
    (Function("hadd"), 2, 1),
    (Function("add_sat"), 2, 1),
    (Function("sub_sat"), 2, 1),
    (Function("rotate"), 2, 1),
    (Function("bitselect"), 3, 1),
];

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const CLASSIFIERS: [&str; 3] = ["isnan", "isinf", "signbit"];
const PLAIN_FLOATS: [f64; 10] = [0.0, 0.0, 1.0, 1.0, 0.5, 2.0, 3.0, 0.1, 1.5, 49.0];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn float_value(rng: &mut Rng, ty: Type) -> u64 {
    let (least, greatest) = match ty {
        Type::Float => (2.0 * f64::from(f32::MIN_POSITIVE), f32::MAX.into()),
        _ => (f64::MIN_POSITIVE, f64::MAX),
    };
    let magnitude = match rng.u32(..10) {
        0..=3 => pick(rng, &PLAIN_FLOATS),
        4 => pick(rng, &[f64::INFINITY, f64::INFINITY, f64::NAN]),
        5 => pick(rng, &[least, least / 3.0, greatest, greatest / 3.0]),
        // Halves and whole numbers, up to where the type has no fraction.
        6 => (rng.u64(..) >> rng.u32(8..64)) as f64 / 4.0,
        7 => ty.float(rng.u64(..) & ty.mask()).min(greatest),
        _ => libm::ldexp(rng.f64(), rng.i32(-8..8)),
    };
    ty.round(if rng.bool() { magnitude } else { -magnitude })
}

fn value(rng: &mut Rng, ty: Type) -> u64 {
    if ty.is_float() {
        return float_value(rng, ty);
    }
    let bits = match rng.u32(..4) {
        0 => rng.i64(-2..=8),
        1 => (1i64 << rng.u32(..ty.bits())).wrapping_mul(pick(rng, &[1, -1])).wrapping_add(rng.i64(-1..=1)),
        2 => rng.i64(..) >> rng.u32(..64),
        _ => rng.i64(..),
    };
    bits as u64 & ty.mask()
}

/// A value for every variable.
pub(super) fn inputs(rng: &mut Rng) -> [u64; Variable::COUNT] {
    let mut values = [0; Variable::COUNT];
    for (ty, own) in Type::ALL.into_iter().zip(values.chunks_mut(Variable::PER_TYPE)) {
        for number in 0..own.len() {
            own[number] = if number > 0 && rng.u32(..8) == 0 { pick(rng, &own[..number]) } else { value(rng, ty) };
        }
    }
    values
}

/// An expression: of `float`, `double` or an integer type with equal chances.
pub(super) fn expression(rng: &mut Rng) -> Rc<Expression> {
    let integer = integer_type(rng);
    let (ty, depth) = (pick(rng, &[Type::Float, Type::Double, integer]), rng.u32(2..=4));
    let first_variable = rng.usize(..Variable::PER_TYPE);
    Generator { rng, first_variable, made: Vec::new() }.compound(ty, depth)
}

fn integer_type(rng: &mut Rng) -> Type {
    let types = if rng.u32(..4) == 0 { 0..4 } else { 4..8 };
    pick(rng, &Type::ALL[types])
}

struct Generator<'a> {
    rng: &'a mut Rng,
    /// An expression reads three variables of each type. Its neighbours in a kernel read others, and so share little.
    first_variable: usize,
    made: Vec<Rc<Expression>>,
}

impl Generator<'_> {
    fn node(&mut self, ty: Type, op: Op, operands: Vec<Rc<Expression>>) -> Rc<Expression> {
        let node = Rc::new(Expression { ty, op, operands });
        self.made.push(node.clone());
        node
    }

    fn operands(&mut self, ty: Type, count: usize, depth: u32) -> Vec<Rc<Expression>> {
        (0..count).map(|_| self.any(ty, depth - 1)).collect()
    }

    fn any(&mut self, ty: Type, depth: u32) -> Rc<Expression> {
        let earlier: Vec<_> = self.made.iter().filter(|made| made.ty == ty).collect();
        if !earlier.is_empty() && self.rng.u32(..5) == 0 {
            return pick(self.rng, &earlier).clone();
        }
        if depth > 0 && self.rng.u32(..4) > 0 {
            return self.compound(ty, depth);
        }
        let number = (self.first_variable + self.rng.usize(..3)) % Variable::PER_TYPE;
        let op = match self.rng.u32(..3) {
            0 => Op::Constant(value(self.rng, ty)),
            _ => Op::Variable(Variable { ty, number }),
        };
        self.node(ty, op, Vec::new())
    }

    fn compound(&mut self, ty: Type, depth: u32) -> Rc<Expression> {
        let (op, operands) = match self.rng.u32(..12) {
            0 => (Op::Cast, vec![self.condition(ty, depth)]),
            1 => (Op::Conditional, [vec![self.condition(ty, depth)], self.operands(ty, 2, depth)].concat()),
            2 | 3 => {
                let integer = integer_type(self.rng);
                let from = pick(self.rng, &[Type::Float, Type::Double, integer, integer]);
                let op = match self.rng.u32(..3) {
                    0 if from.bits() == ty.bits() => Op::Reinterpret,
                    1 if !ty.is_float() => Op::Saturate,
                    _ => Op::Cast,
                };
                (op, self.operands(from, 1, depth))
            }
            _ => {
                let table = if ty.is_float() { ON_FLOATS } else { ON_INTEGERS };
                let weighted: Vec<_> = table.iter().flat_map(|entry| std::iter::repeat_n(entry, entry.2)).collect();
                let &(op, count, _) = pick(self.rng, &weighted);
                (op, self.operands(ty, count, depth))
            }
        };
        self.node(ty, op, operands)
    }

    /// An `int` that is 0 or 1, from a test of values of type `ty`.
    fn condition(&mut self, ty: Type, depth: u32) -> Rc<Expression> {
        let (op, operands) = match self.rng.u32(..10) {
            0 => (Operator("!"), vec![self.condition(ty, depth)]),
            1 => (Operator(pick(self.rng, &["&&", "||", "&", "|"])), (0..2).map(|_| self.condition(ty, 1)).collect()),
            2 if ty.is_float() => (Function(pick(self.rng, &CLASSIFIERS)), self.operands(ty, 1, depth)),
            _ => (Operator(pick(self.rng, &COMPARISONS)), self.operands(ty, 2, depth)),
        };
        self.node(Type::Int, op, operands)
    }
}
