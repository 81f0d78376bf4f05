//! Makes random kernels whose results the OpenCL C specification fixes, as cases of the corpus.
//!
//! Expressions have no side effects, and wrap only in unsigned types. Indices are masked. Every variable is declared
//! and set at the top of its function, so a `goto` may land anywhere; counters and a store of fuel end all loops. Work-items
//! share memory only between barriers, which stand outside all divergent control flow.

mod expression;
mod statement;

use std::fmt::{self, Write};
use std::ops::Range;

use fastrand::Rng;

const GROUP: usize = 8;
const ITEMS: usize = 2 * GROUP;

/// The types that pointers are cast to, which `may_alias` frees from C's aliasing rules.
const ALIASED: [Ty; 9] = [
    Ty::of(1, false, 1),
    Ty::of(1, true, 1),
    Ty::of(2, false, 1),
    Ty::of(2, true, 1),
    Ty::of(4, true, 1),
    Ty::of(8, false, 1),
    Ty::of(1, false, 4),
    Ty::of(2, true, 2),
    Ty::of(4, false, 4),
];
const UINT: Ty = Ty::of(4, false, 1);

/// An integer scalar or vector type.
#[derive(Clone, Copy, PartialEq)]
struct Ty {
    bytes: usize,
    signed: bool,
    lanes: usize,
}

impl Ty {
    const fn of(bytes: usize, signed: bool, lanes: usize) -> Ty {
        Ty { bytes, signed, lanes }
    }

    fn scalar(self) -> Ty {
        Ty { lanes: 1, ..self }
    }

    fn unsigned(self) -> Ty {
        Ty { signed: false, ..self }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = ["char", "short", "int", "long"][self.bytes.ilog2() as usize];
        write!(f, "{}{name}", if self.signed { "" } else { "u" })?;
        if self.lanes > 1 { write!(f, "{}", self.lanes) } else { Ok(()) }
    }
}

/// Something that can be read: its text, in which `@` stands for an index below `length`.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Ty,
    length: usize,
    writable: bool,
}

/// Writes one program. Its names end in its seed, so that many fit one file.
struct Generator {
    rng: Rng,
    seed: u64,
    places: Vec<Place>,
    /// The statements that the function at hand can use besides assignments, with `@` for an index and `$` for a value.
    actions: Vec<String>,
    labels: usize,
    /// The labels that a `goto` has named and that are still to be placed, and those placed within reach.
    promised: Vec<usize>,
    placed: Vec<usize>,
    /// How many more statements the function may have.
    budget: usize,
}

/// A case with a kernel for each seed. Its outputs are left as `?`.
pub fn case(seeds: Range<u64>) -> String {
    let mut text = String::from("constant uint table[8] = {7, 0xffffffff, 0x80000000, 65536, 255, 0, 12345678, 1};\n");
    text += "#define FOLD(x) ((uint)(x) + (sizeof(x) == 8 ? 77 * (uint)((ulong)(x) >> 32) : 0))\n";
    for ty in ALIASED {
        writeln!(text, "typedef {ty} __attribute__((may_alias)) any_{ty};").ok();
    }
    for seed in seeds {
        let (rng, places, actions) = (Rng::with_seed(seed), Vec::new(), Vec::new());
        text +=
            &Generator { rng, seed, places, actions, labels: 0, promised: Vec::new(), placed: Vec::new(), budget: 0 }
                .program();
    }
    text
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn scalar_type(&mut self) -> Ty {
        Ty::of(self.pick(&[1, 2, 4, 4, 4, 8]), self.rng.bool(), 1)
    }

    fn vector_type(&mut self) -> Ty {
        let ty = self.scalar_type();
        Ty { lanes: self.pick(&[2, 2, 2, 3, 3, 4, 4, 4, 8, 16]).min(32 / ty.bytes), ..ty }
    }

    fn add(&mut self, text: impl Into<String>, ty: Ty, length: usize, writable: bool) {
        self.places.push(Place { text: text.into(), ty, length, writable });
    }

    /// Lets `bytes` bytes at `pointer` be reached as two other types.
    fn add_casts(&mut self, space: &str, pointer: &str, bytes: usize) {
        for _ in 0..2 {
            let ty = self.pick(&ALIASED);
            self.add(format!("(({space}any_{ty} *){pointer})[@]"), ty, bytes / (ty.bytes * ty.lanes), true);
        }
    }

    /// Declares a variable with a random value.
    fn declare(&mut self, name: &str, ty: Ty) -> String {
        let value = self.expression(ty, 1);
        self.add(name, ty, 0, true);
        format!("  {ty} {name} = {value};\n")
    }

    /// Declares the loop counters and the fuel.
    fn counters(&mut self) -> String {
        let types = [UINT, Ty::of(4, true, 1), self.scalar_type()];
        let declare = |(level, ty)| {
            self.add(format!("i{level}"), ty, 0, false);
            format!("{ty} i{level} = 0; ")
        };
        format!("  {}int fuel = 4;\n", types.into_iter().enumerate().map(declare).collect::<String>())
    }

    fn program(&mut self) -> String {
        let seed = self.seed;
        let members = [("a", self.scalar_type(), 0), ("v", self.vector_type(), 0), ("b[@]", self.scalar_type(), 4)];
        let [a, v, b] = members.map(|member| member.1);
        let packing = if self.one_in(5) { "__attribute__((packed)) " } else { "" };
        let mut text = format!(
            "\ntypedef struct {packing}{{ {a} a; {v} v; {b} b[4]; union {{ uint w; ushort h[2]; uchar c[4]; }} u; }} S{seed};\n"
        );
        let add_struct = |this: &mut Self, prefix: &str| {
            let halves = [("u.w", UINT, 0), ("u.h[@]", Ty::of(2, false, 1), 2), ("u.c[@]", Ty::of(1, false, 1), 4)];
            for (name, ty, length) in members.into_iter().chain([this.pick(&halves)]) {
                this.add(format!("{prefix}{name}"), ty, length, true);
            }
        };

        self.add("x", UINT, 0, true);
        self.add("p[@]", UINT, 4, true);
        self.add("table[@]", UINT, 8, false);
        add_struct(self, "s.");
        self.actions = vec!["if ($ & 1) return s;".into()];
        let counters = self.counters();
        text +=
            &format!("S{seed} f{seed}(S{seed} s, uint *p, uint x) {{\n{counters}{}  return s;\n}}\n", self.region(3));

        self.places.clear();
        self.add("in[@]", UINT, 16, false);
        self.add("in[id]", UINT, 0, false);
        self.add("id", UINT, 0, false);
        self.add("get_global_id(0)", Ty::of(8, false, 1), 0, false);
        self.add("n", Ty::of(4, true, 1), 0, false);
        text += &self.header();
        for name in ["a", "b", "c"] {
            let ty = self.scalar_type();
            text += &self.declare(name, ty);
        }
        let ty = self.vector_type();
        text += &self.declare("v", ty);
        let values = [UINT, UINT, a, b].map(|ty| self.expression(ty, 1));
        let [first, second, member, element] = &values;
        text += &format!(
            "  uint x[8] __attribute__((aligned(16))) = {{{first}, 2, [5] = {second}}}, y[4] = {{id}}, *p = y;\n"
        );
        text += &format!(
            "  S{seed} s = {{.a = {member}, .b = {{1, {element}}}}}, t = {{3}}, *q = &s;\n{}",
            self.counters()
        );
        for (name, length) in [("x[@]", 8), ("p[@]", 4), ("own[@]", 8)] {
            self.add(name, UINT, length, true);
        }
        self.add(format!("bytes[@ * {ITEMS} + id]"), Ty::of(1, false, 1), 2, true);
        self.add_casts("", "x", 32);
        self.add_casts("global ", "own", 32);
        let prefix = self.pick(&["s.", "q->"]);
        add_struct(self, prefix);
        self.actions = vec![
            format!("t = f{seed}(*q, p, $);"),
            format!("s = f{seed}(s, x + @, $);"),
            "p = $ & 1 ? y : &x[@];".into(),
            "p = (uint *)((size_t)x + 4 * @);".into(),
            "q = $ & 2 ? &s : &t;".into(),
            "t = s;".into(),
            "y[1] += p == y;".into(),
            "vstore2(vload2(0, own + @), 0, x + @);".into(),
        ];
        text += &self.kernel_body();
        let lanes = |name: &str, ty: Ty| (0..ty.lanes).map(|lane| format!("{name}.s{lane:x}")).collect::<Vec<_>>();
        let scalars = "a b c s.a t.a s.u.w t.u.w s.b[0] s.b[1] s.b[2] s.b[3] t.b[1] y[0] y[1] y[2] y[3]".split(' ');
        let all = scalars
            .map(String::from)
            .chain(lanes("v", ty))
            .chain(lanes("s.v", v))
            .chain((0..8).map(|i| format!("x[{i}]")));
        let terms: Vec<String> =
            all.enumerate().map(|(index, name)| format!("{} * FOLD({name})", 2 * index + 1)).collect();
        text + &format!("  out[id] = {};\n}}\n", terms.join(" + "))
    }

    fn header(&mut self) -> String {
        let (n, shared) = (self.rng.i32(1..4), self.scalar_type());
        let input: Vec<String> = (0..16).map(|_| (self.interesting() as u32).to_string()).collect();
        format!(
            "//! run k{seed} global {ITEMS} local {GROUP}\n//!   uint[{ITEMS}] -> ?\n//!   uint[{own}] 0..{own} -> ?\n\
             //!   uchar[{bytes}] 0..{bytes} -> ?\n//!   uint[16] {input}\n//!   int {n}\n\
             kernel void k{seed}(global uint *out, global uint *slices, global uchar *bytes, global const uint *in, int n) {{\n  \
             local {shared} tile[{GROUP}];\n  uint id = get_global_id(0);\n  global uint *own = slices + 8 * id;\n",
            seed = self.seed,
            own = 8 * ITEMS,
            bytes = 2 * ITEMS,
            input = input.join(" "),
        )
    }
}
