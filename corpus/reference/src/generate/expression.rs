//! Random expressions without side effects.

use super::{Generator, Place, Ty, UINT};

impl Generator {
    /// Bits that are often near the edge of some type.
    pub(super) fn interesting(&mut self) -> u64 {
        match self.rng.usize(..4) {
            0 => self.rng.u64(..),
            1 => self.rng.u64(..40),
            _ => {
                let edge = 1u64 << self.pick(&[0, 7, 8, 15, 16, 31, 32, 63]);
                let near = edge.wrapping_add(self.rng.u64(..3)).wrapping_sub(1);
                if self.one_in(3) { near.wrapping_neg() } else { near }
            }
        }
    }

    /// An index below `length`, a power of two.
    pub(super) fn index(&mut self, length: usize, depth: usize) -> String {
        match depth == 0 || self.one_in(2) {
            true => self.rng.usize(..length).to_string(),
            false if self.one_in(4) => format!("({} % {length})", self.expression(UINT, depth - 1)),
            false => format!("({} & {})", self.any_scalar(depth - 1), length - 1),
        }
    }

    pub(super) fn spell(&mut self, place: &Place, depth: usize) -> String {
        if place.length == 0 { place.text.clone() } else { place.text.replace('@', &self.index(place.length, depth)) }
    }

    /// `count` components of a vector; with `distinct`, none twice.
    pub(super) fn swizzle(&mut self, lanes: usize, count: usize, distinct: bool) -> String {
        if count * 2 == lanes && self.one_in(2) {
            return self.pick(&[".lo", ".hi", ".even", ".odd"]).into();
        }
        let mut picks: Vec<usize> =
            if distinct { (0..lanes).collect() } else { (0..count).map(|_| self.rng.usize(..lanes)).collect() };
        self.rng.shuffle(&mut picks);
        picks.iter().take(count).fold(".s".into(), |text, pick| format!("{text}{pick:x}"))
    }

    pub(super) fn any_scalar(&mut self, depth: usize) -> String {
        let ty = self.scalar_type();
        self.expression(ty, depth)
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.usize(..8) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(inner), self.pick(&["&&", "||"]), self.condition(inner))
            }
            1 | 2 => format!("({} & {})", self.any_scalar(depth), 1 << self.rng.usize(..4)),
            3 => format!("(!({} % 3))", self.any_scalar(inner)),
            4 if depth > 0 => {
                let ty = Ty { signed: true, ..self.vector_type() };
                format!("{}({})", self.pick(&["any", "all"]), self.expression(ty, inner))
            }
            _ => format!("({} {} {})", self.any_scalar(inner), self.comparison(), self.any_scalar(inner)),
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["<", "<=", ">", ">=", "==", "!="])
    }

    fn leaf(&mut self, ty: Ty, depth: usize) -> String {
        if self.one_in(5) {
            return format!("(({ty})({}){:#x}ul)", ty.scalar(), self.interesting());
        }
        let place = self.rng.usize(..self.places.len());
        let place = self.places[place].clone();
        let text = self.spell(&place, depth);
        match (place.ty.lanes, ty.lanes) {
            _ if place.ty == ty => text,
            (1, 1) => format!("(({ty}){text})"),
            (1, _) => format!("(({ty})(({}){text}))", ty.scalar()),
            (lanes, count) => format!("convert_{ty}({text}{})", self.swizzle(lanes, count, false)),
        }
    }

    /// An expression of exactly the type `ty`.
    pub(super) fn expression(&mut self, ty: Ty, depth: usize) -> String {
        if depth == 0 || self.one_in(5) {
            return self.leaf(ty, depth);
        }
        let (a, b, unsigned) = (self.expression(ty, depth - 1), self.expression(ty, depth - 1), ty.unsigned());
        let other = Ty { lanes: ty.lanes, ..self.scalar_type() };
        let (is_vector, of) = (ty.lanes > 1, |value: i32| format!("({ty})({value})"));
        let text = match self.rng.usize(..19) {
            0..=3 if is_vector => {
                format!("as_{ty}(as_{unsigned}({a}) {} as_{unsigned}({b}))", self.pick(&["+", "-", "*"]))
            }
            0..=3 => {
                let wide = Ty { bytes: self.pick(&[ty.bytes.max(4), ty.bytes.max(4), 8]), ..unsigned };
                format!("({wide}){a} {} ({wide}){b}", self.pick(&["+", "-", "*"]))
            }
            4 | 5 => format!("{a} {} {b}", self.pick(&["&", "|", "^"])),
            6 if self.one_in(2) => format!("{a} {} {}", self.pick(&["<<", ">>"]), self.rng.usize(..ty.bytes * 8)),
            6 => format!("{a} {} {b}", self.pick(&["<<", ">>"])),
            // The divisor is neither 0 nor -1.
            7 if self.one_in(2) => format!("{a} {} (({b} | {}) & {})", self.pick(&["/", "%"]), of(1), of(-3)),
            7 => format!("{a} {} {}", self.pick(&["/", "%"]), of(self.pick(&[2, 3, 7, 8, 64, 100, -4, -7]))),
            8 if is_vector => format!("as_{ty}({a} {} {b})", self.comparison()),
            8 => self.condition(depth - 1),
            9 if is_vector && self.one_in(2) => format!("{} ? {a} : {b}", self.expression(ty, depth - 1)),
            9 => format!("{} ? {a} : {b}", self.condition(depth - 1)),
            10 | 11 => {
                let function =
                    self.pick(&["min", "max", "min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd"]);
                format!("{function}({a}, {b})")
            }
            12 => format!("{}({a})", self.pick(&["~", "clz", "popcount"])),
            13 => format!("convert_{ty}{}({})", self.pick(&["", "_sat"]), self.expression(other, depth - 1)),
            14 if !is_vector => {
                format!("({a} & {}) {} ({b} & 63)", self.pick(&[7, 255, 65535]), self.pick(&["+", "-", "*"]))
            }
            14 if ty.lanes <= 4 => {
                let parts: Vec<String> = (0..ty.lanes).map(|_| self.expression(ty.scalar(), depth - 1)).collect();
                format!("({ty})({})", parts.join(", "))
            }
            15 if ty.lanes != 3
                && (ty.bytes * ty.lanes / other.bytes).count_ones() == 1
                && ty.bytes * ty.lanes / other.bytes <= 16 =>
            {
                format!(
                    "as_{ty}({})",
                    self.expression(Ty { lanes: ty.bytes * ty.lanes / other.bytes, ..other }, depth - 1)
                )
            }
            // Drivers have rules of their own for single bits.
            16 | 17 if !is_vector => {
                let top = ty.bytes * 8 - 1;
                let bit = match self.rng.usize(..4) {
                    0 => format!("({a} % 2)"),
                    1 => format!("(({ty})(({unsigned}){a} << {top}) >> {top})"),
                    _ => format!("({a} & 1)"),
                };
                format!("(ulong){bit} {} (ulong){b}", self.pick(&["*", "*", "&", "+", "=="]))
            }
            _ => format!("{}({a}, {b}, {})", self.pick(&["select", "bitselect"]), self.expression(ty, depth - 1)),
        };
        if is_vector { format!("({text})") } else { format!("(({ty})({text}))") }
    }
}
