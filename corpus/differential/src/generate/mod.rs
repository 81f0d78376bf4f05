//! Makes kernels that aim at what the passes assume, as cases of the corpus with one statement a line.
//!
//! A work-item writes only to its own slice of each shared buffer, and reads its neighbours' only between barriers.
//! Each kernel draws a few topics and a few memories, since many passes fire only when nothing else is going on.

mod access;
mod address;
mod control;
mod image;
mod value;

use std::fmt::Write;

use fastrand::Rng;

use self::address::Memory;

/// The size of the tables that are only read, and the offset of every sub-buffer.
const TABLE_BYTES: u64 = 256;
const MAX_INPUTS: usize = 3;
/// The scalar arguments through which values can be hidden.
const ARGUMENTS: [Int; 4] = [Int::INT, Int::UINT, Int::LONG, Int::ULONG];

/// An integer type.
#[derive(Clone, Copy, PartialEq)]
struct Int {
    bytes: u64,
    signed: bool,
}

impl Int {
    const INT: Int = Int { bytes: 4, signed: true };
    const UINT: Int = Int { bytes: 4, signed: false };
    const LONG: Int = Int { bytes: 8, signed: true };
    const ULONG: Int = Int { bytes: 8, signed: false };

    fn name(self) -> String {
        let base = ["char", "short", "int", "long"][self.bytes.ilog2() as usize];
        format!("{}{base}", if self.signed { "" } else { "u" })
    }

    /// The number that the type makes of any other.
    fn wrap(self, number: i128) -> i128 {
        let unused = 128 - 8 * self.bytes;
        if self.signed { number << unused >> unused } else { ((number << unused) as u128 >> unused) as i128 }
    }

    fn literal(self, number: i128) -> String {
        let (bits, suffix) = (Int { signed: false, ..self }.wrap(number), if self.bytes == 8 { "ul" } else { "u" });
        if self == Int::UINT { format!("{bits}u") } else { format!("(({}){bits:#x}{suffix})", self.name()) }
    }
}

/// A kind of statement.
type Topic = fn(&mut Generator);

struct Generator {
    rng: Rng,
    topics: Vec<Topic>,
    memories: Vec<Memory>,
    /// The integer types that loads and stores favour.
    widths: Vec<u64>,
    /// How often an index wraps, and how often a pointer takes a detour, out of 100.
    wrapping: u32,
    detours: u32,
    lines: Vec<String>,
    depth: usize,
    /// The names and types of the variables in scope. The first few can be assigned.
    variables: Vec<(String, Int)>,
    names: usize,
    /// Values that the compiler cannot see: those in the buffer `hidden`, and those of [`ARGUMENTS`].
    hidden: Vec<u64>,
    arguments: [Option<i128>; 4],
    /// The parameter and the line of each argument that only one statement reads.
    inputs: Vec<(String, String)>,
    /// All work-items of the group that have not returned are here together.
    uniform: bool,
    /// Shared memory is only read, and from any slice of the group.
    reading_neighbours: bool,
    /// Outputs are not read.
    write_only: bool,
    group_size: u64,
    /// The language is OpenCL C 2.0.
    has_generic_space: bool,
}

/// The text of the case with this seed. Its results are still to be recorded.
pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let local =
        *rng.choice(&[[1, 1], [3, 1], [4, 1], [4, 1], [8, 1], [8, 1], [12, 1], [4, 2], [2, 3]]).unwrap_or(&[1, 1]);
    let global = [local[0] * rng.u64(1..=3), local[1] * rng.u64(1..=local[1].min(2))];
    let offset = if rng.u8(..8) == 0 { 1 << rng.u32(..34) } else { 0u64 };
    let mut generator = Generator::new(rng, local[0] * local[1]);
    let body = generator.body();
    let sizes = |[x, y]: [u64; 2]| if global[1] > 1 { format!("{x}x{y}") } else { x.to_string() };
    let mut text = format!("//! run k global {} local {} offset {}\n", sizes(global), sizes(local), sizes([offset, 0]));
    let params = generator.arguments(global[0] * global[1], &mut text);
    text += if generator.has_generic_space { "//! options -cl-std=CL2.0\n" } else { "" };
    let variables = generator.program_variables(global[0] * global[1]);
    let _ = write!(text, "{}{variables}kernel void k({params}) {{\n{body}}}\n", generator.prelude());
    text
}

impl Generator {
    fn new(rng: Rng, group_size: u64) -> Generator {
        let mut generator = Generator {
            rng,
            topics: Vec::new(),
            memories: Vec::new(),
            widths: Vec::new(),
            wrapping: 0,
            detours: 0,
            lines: Vec::new(),
            depth: 1,
            variables: Vec::new(),
            names: 0,
            hidden: vec![0],
            arguments: [None; 4],
            inputs: Vec::new(),
            uniform: true,
            reading_neighbours: false,
            write_only: false,
            group_size,
            has_generic_space: false,
        };
        let topics: [Topic; 23] = [
            Generator::assignment,
            Generator::load,
            Generator::store,
            Generator::store,
            Generator::run_of_accesses,
            Generator::run_of_stores,
            Generator::loads_by_parity,
            Generator::guarded_loads,
            Generator::choice_of_fields,
            Generator::copy,
            Generator::pointer_calls,
            Generator::hash_rounds,
            Generator::weighted_sum,
            Generator::staged_words,
            Generator::triples,
            Generator::scattered_store,
            Generator::shuffled_table,
            Generator::filtered_read,
            Generator::atomic,
            Generator::branch,
            Generator::counted_loop,
            Generator::counted_loop,
            Generator::barrier,
        ];
        generator.topics = (0..generator.rng.usize(1..=5)).map(|_| generator.pick(&topics)).collect();
        generator.widths = (0..generator.rng.usize(1..=3)).map(|_| generator.pick(&[1, 1, 2, 2, 4, 4, 8])).collect();
        (generator.wrapping, generator.detours) = (generator.pick(&[0, 20, 70]), generator.pick(&[0, 0, 15, 60]));
        generator.has_generic_space = generator.percent(25);
        generator.memories = generator.choose_memories();
        if generator.percent(12) {
            generator.topics.truncate(1);
            generator.topics.extend([Generator::pixel, Generator::branch] as [Topic; 2]);
            generator.keep_to_pixels();
        }
        generator
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("{}{}\n", "  ".repeat(self.depth), text.as_ref()));
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Declares a variable, and gives its name.
    fn declare(&mut self, ty: &str, stem: &str, value: &str) -> String {
        let name = self.name(stem);
        self.line(format!("{ty} {name} = {value};"));
        name
    }

    fn statements(&mut self, max: usize) {
        for _ in 0..self.rng.usize(1..=max) {
            let topic = self.rng.usize(..self.topics.len());
            self.topics[topic](self);
        }
    }

    fn body(&mut self) -> String {
        let index = self.pick(&["uint", "int", "size_t"]);
        let item = "get_global_id(1) * get_global_size(0) + get_global_id(0) - get_global_offset(0)";
        let lane = "get_local_id(1) * get_local_size(0) + get_local_id(0)";
        self.line(format!("{index} item = {item};"));
        self.line(format!("{index} lane = {lane};"));
        self.declare_variables();
        self.declare_memories();
        self.statements(6);
        if self.percent(2) {
            self.stray_access();
        }
        self.sum_up_memories();
        let mixed = self.variables.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" * 31 + ");
        self.line(format!("result[item] = sum + {mixed};"));
        self.lines.concat()
    }

    fn prelude(&mut self) -> String {
        let table: Vec<String> = (0..TABLE_BYTES / 4).map(|_| self.rng.u16(..).wrapping_mul(257).to_string()).collect();
        let mut text = format!("constant uint table[] __attribute__((aligned(16))) = {{{}}};\n", table.join(", "));
        for ty in ["ushort", "uint", "ulong"] {
            let _ = writeln!(text, "typedef struct __attribute__((packed)) {{ {ty} v; }} packed_{ty};");
        }
        text + value::FUNCTIONS
    }

    /// Adds the lines of the arguments to a case, and gives the kernel's parameters.
    fn arguments(&mut self, items: u64, text: &mut String) -> String {
        let hidden: Vec<String> = self.hidden.iter().map(|bits| format!("{bits:#x}")).collect();
        let mut args = vec![
            ("global ulong *result".to_owned(), format!("ulong[{items}] -> ?")),
            ("global const ulong *hidden".to_owned(), format!("ulong[{}] {}", hidden.len(), hidden.join(" "))),
        ];
        for (position, (ty, value)) in ARGUMENTS.into_iter().zip(self.arguments).enumerate() {
            args.extend(value.map(|value| (format!("{} arg{position}", ty.name()), format!("{} {value}", ty.name()))));
        }
        for memory in &self.memories {
            memory.add_arguments(items, self.group_size, &mut args);
        }
        args.append(&mut self.inputs);
        args.iter().for_each(|(_, line)| text.extend(["//!   ", line, "\n"]));
        args.into_iter().map(|(param, _)| param).collect::<Vec<_>>().join(", ")
    }
}
