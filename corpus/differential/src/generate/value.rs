//! Integer expressions, and values that the compiler cannot see.

use super::{ARGUMENTS, Generator, Int};

/// The variables that statements assign to come first in scope.
const ASSIGNABLE: usize = 3;

/// Only `twice` is short enough to be inlined for its size.
pub(super) const FUNCTIONS: &str = "\
ulong table_address(ulong x) {
  for (int i = 0; i < (x & 3); i++) x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ul + (x << 7) / 3 + clz(x) * (x >> 9 | x << 3) % 11;
  return (ulong)table + x;
}
uint twice(uint x) { return x + x; }
bool stir(ulong *x, uint n) {
  while (n--) if ((*x = *x * 5 + twice(*x >> 40)) % 7 == 0) return twice(n) > 1;
  return *x & 2;
}
ulong scramble(ulong x, short y) {
  for (int i = 0; i < (y & 3); i++) x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ul + y;
  return x < 1000 ? x * y - (x & 7) : rotate(x, 23ul) + table[x & 63];
}
";

impl Generator {
    pub(super) fn any_type(&mut self) -> Int {
        Int { bytes: self.pick(&[1, 2, 4, 4, 4, 8, 8]), signed: self.rng.bool() }
    }

    /// A number that is small, or near a power of two, or anything.
    pub(super) fn number(&mut self) -> i128 {
        let edge = 1i128 << self.pick(&[7, 8, 15, 16, 28, 29, 30, 31, 31, 32, 32, 63]);
        match self.rng.u8(..8) {
            0..3 => self.rng.i128(0..20),
            3 => self.rng.i128(-20..0),
            4 | 5 => edge + self.rng.i128(-4..4),
            6 => self.rng.i128(-4..4) - edge,
            _ => self.rng.u64(..).into(),
        }
    }

    /// A number that only the launch supplies, the same to all work-items.
    pub(super) fn hide(&mut self, ty: Int, number: i128) -> String {
        let number = ty.wrap(number);
        let argument = ARGUMENTS.iter().position(|&own| own == ty);
        if let Some(position) = argument.filter(|&position| *self.arguments[position].get_or_insert(number) == number) {
            return format!("arg{position}");
        }
        self.hidden.push(number as u64);
        let loaded = format!("(({})hidden[{}])", ty.name(), self.hidden.len() - 1);
        // A bound that holds lets the compiler reason about the value.
        let bound = ty.wrap(number + self.rng.i128(-40..40));
        let limit = if bound < number { "max" } else { "min" };
        if self.percent(25) { format!("{limit}({loaded}, {})", ty.literal(bound)) } else { loaded }
    }

    /// A number, hidden or not.
    pub(super) fn known(&mut self, ty: Int, number: i128) -> String {
        if self.rng.bool() { self.hide(ty, number) } else { ty.literal(number) }
    }

    pub(super) fn declare_variables(&mut self) {
        self.line("ulong sum = 0;");
        for _ in 0..ASSIGNABLE {
            let (ty, number, factor) = (self.any_type(), self.number(), self.pick(&[0, 1, 3, 0x9e37_79b9u32]));
            let start = self.known(ty, number);
            let name = self.declare(&ty.name(), "v", &format!("{start} + item * {factor}u"));
            self.variables.push((name, ty));
        }
    }

    pub(super) fn assignment(&mut self) {
        let (variable, op) = (self.rng.usize(..ASSIGNABLE), self.pick(&["=", "+=", "^=", "-="]));
        let (name, ty) = self.variables[variable].clone();
        let value = self.value(ty, 4);
        self.line(format!("{name} {op} {value};"));
    }

    /// A loop of sums, rotations and functions of three words. The last two only resemble a majority.
    pub(super) fn hash_rounds(&mut self) {
        const FUNCTIONS: [&str; 7] = [
            "(X & Y | Z & (X ^ Y))",
            "(X & Y ^ X & Z ^ Y & Z)",
            "bitselect(X, Y, X ^ Z)",
            "((X | Y) & (Z | X & Y))",
            "(Z ^ X & (Y ^ Z))",
            "(X & Y | Z & (X ^ ~Y))",
            "(X & Y | Z & (X ^ Y) & 0xff00ff)",
        ];
        let ty = self.pick(&[Int::UINT, Int::UINT, Int::ULONG]);
        let [x, y, z] = [1, 3, 5].map(|factor| {
            let start = format!("{} + item * {factor}", self.value(ty, 1));
            self.declare(&ty.name(), "h", &start)
        });
        let mixed = self.pick(&FUNCTIONS).replace('X', &x).replace('Y', &y).replace('Z', &z);
        let rotated = format!("rotate({x}, {})", ty.literal(self.pick(&[1, 7, 31, 63])));
        let mut terms = [format!("({rotated} ^ {y})"), z.clone(), rotated, ty.literal(self.number())];
        self.rng.shuffle(&mut terms);
        let (sum, rounds) = (terms[..self.rng.usize(2..=4)].join(" + "), self.hide(Int::UINT, 3));
        let step = format!("{} next = {mixed} + {sum}; {z} = {y}; {y} = {x}; {x} = next;", ty.name());
        self.line(format!("for (uint turn = 0; turn < {rounds}; turn++) {{ {step} }}"));
        self.observe(&x);
    }

    /// Calls that change a variable through a pointer, with the result of one held across the other.
    pub(super) fn pointer_calls(&mut self) {
        let (start, turns) = (self.value(Int::ULONG, 1), self.value(Int::UINT, 1));
        let (own, condition) = (self.declare("ulong", "stirred", &start), self.condition(1));
        let second = self.pick(&["sum", &own]);
        let flags = self.declare(
            "int",
            "flags",
            &format!("stir(&{own}, {turns} & 3) + 2 * ({condition} && stir(&{second}, 2))"),
        );
        self.observe(&format!("{own} + {flags}"));
    }

    /// Makes a value a part of the result.
    pub(super) fn observe(&mut self, value: &str) {
        let factor = if self.rng.bool() { "3" } else { "0x10001" };
        self.line(format!("sum = sum * {factor} + {value};"));
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        if depth > 1 && self.percent(30) {
            let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
            return format!("({left} {} {right})", self.pick(&["&&", "||", "&", "!="]));
        }
        let ty = self.any_type();
        let (left, right) = (self.value(ty, depth), self.value(ty, depth / 2));
        format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "<", ">=", "==", "!="]))
    }

    fn leaf(&mut self, ty: Int) -> String {
        let number = self.number();
        match self.rng.u8(..8) {
            0 | 1 => ty.literal(number),
            2 => self.hide(ty, number),
            3 if self.percent(25) => {
                format!("(get_global_id({}) / {})", self.rng.u8(..2), self.pick(&[2, 4, 6, 8, 24]))
            }
            3 => self.pick(&["item", "lane", "get_group_id(0)", "get_global_id(0)", "get_num_groups(0)"]).into(),
            // The latest are the counters of the loops around.
            4 | 5 => self.variables[self.variables.len() - 1].0.clone(),
            _ => self.variables[self.rng.usize(..self.variables.len())].0.clone(),
        }
    }

    /// An expression of a type. Signed arithmetic may overflow, which wraps in wgcl.
    pub(super) fn value(&mut self, ty: Int, depth: u32) -> String {
        let name = ty.name();
        if depth == 0 || self.percent(15) {
            return format!("(({name}){})", self.leaf(ty));
        }
        let (x, y, other) = (self.value(ty, depth - 1), self.value(ty, depth / 2), self.any_type());
        let (count, number) = (self.rng.u64(..8 * ty.bytes), self.number());
        let constant = ty.literal(number);
        let text = match self.rng.u8(..20) {
            0..4 => format!("{x} {} {y}", self.pick(&["+", "-", "*", "+", "&", "|", "^", "<<", ">>"])),
            4..7 => format!("{x} {} {constant}", self.pick(&["+", "-", "*", "&", "&", "|", "^"])),
            7 if self.percent(30) => format!("({x} + {constant}) ^ {}", self.rng.u8(1..16)),
            7 | 8 => format!("{x} {} {count}", self.pick(&["<<", ">>", ">>"])),
            9 => format!("{x} {} ({y} | 1)", self.pick(&["/", "%"])),
            10 => {
                format!("{x} {} {}", self.pick(&["/", "%"]), ty.literal(if ty.wrap(number) == 0 { 3 } else { number }))
            }
            11 | 12 => format!("{}({x}, {y})", self.pick(&["min", "max"])),
            13 => format!("{}({x}, {y})", self.pick(&["mul_hi", "rotate", "add_sat", "sub_sat", "hadd", "abs_diff"])),
            14 => format!("{}({x})", self.pick(&["clz", "popcount", "abs", "-", "~", "!", "twice"])),
            15 => format!("{} ? {x} : {y}", self.condition(depth - 1)),
            // Lanes of a vector are not promoted to `int`.
            16 => format!("(({name}2)({x}, {y}) {} ({name}2)({constant})).x", self.pick(&["+", "*", "-", ">>", "<"])),
            17 if self.percent(20) => format!("scramble({x}, {y})"),
            17 if self.percent(30) => {
                let call = format!("scramble({}, 2)", self.variables[self.rng.usize(..self.variables.len())].0);
                let condition = self.condition(depth - 1);
                format!("({condition} ? {call} : {x}) + {call} / 3 + ({condition} ? {y} : {call})")
            }
            17 if self.percent(20) => {
                let float = self.pick(&["float", "double", "half"]);
                format!("(int)(({float})({x} & 31) * 3 - ({float})({y} & 15))")
            }
            18 if self.percent(25) => {
                let [x, y] = [x, y].map(|value| format!("(double)({value} & 31)"));
                format!("(int)(({x} + 1) * ({y} + {x}) / ({x} * 0.5 + 0.5) - ({y} + 3) * 3)")
            }
            _ => self.value(other, depth - 1),
        };
        format!("(({name})({text}))")
    }
}
