//! The memories of a kernel, and ways to spell an address in them: indices that wrap, and pointers that take detours.

use super::{Generator, Int, TABLE_BYTES};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A buffer that is only read, as a whole or as a sub-buffer.
    Input {
        is_slice: bool,
    },
    /// The program's constant.
    Table,
    Private,
    Local {
        is_argument: bool,
    },
    /// A buffer with a slice for each work-item.
    Output(Aliasing),
    /// A program-scope variable with a slice for each work-item.
    Variable,
}

/// How an output's bytes are reached.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aliasing {
    Whole,
    SubBuffer,
    /// Through two arguments that are one buffer.
    Twice,
    /// Through a buffer and through a sub-buffer of it.
    Overlapping,
    /// Through a buffer and through a pointer into it.
    Interior,
}

#[derive(Clone)]
pub(super) struct Memory {
    pub name: String,
    pub kind: Kind,
    /// What one work-item may reach.
    pub bytes: u64,
    /// Its buffer lies in several bindings.
    pub is_paged: bool,
}

impl Memory {
    pub fn space(&self) -> &'static str {
        match self.kind {
            Kind::Input { .. } => "global const",
            Kind::Table => "constant",
            Kind::Private => "private",
            Kind::Local { .. } => "local",
            Kind::Output(_) | Kind::Variable => "global",
        }
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.kind, Kind::Local { .. } | Kind::Output(_) | Kind::Variable)
    }

    /// The alignment of every work-item's part.
    pub fn align(&self) -> u64 {
        1 << self.bytes.trailing_zeros().min(4)
    }

    /// Where an interior pointer points: no more aligned than it must be.
    fn interior_offset(&self) -> u64 {
        2 * self.bytes.max(16) + self.align()
    }

    /// Adds its parameters, each with its line of the case.
    pub fn add_arguments(&self, items: u64, group_size: u64, args: &mut Vec<(String, String)>) {
        let (size, marker) = if self.is_shared() { (items * self.bytes, " -> ?") } else { (self.bytes, "") };
        let buffer = |size: u64| {
            // Three or four pages, which leaves a browser room for the other buffers.
            let pages = self.is_paged.then(|| format!("pages {} ", size.div_ceil(4).next_power_of_two().max(16)));
            format!("{}uchar[{size}] 7..{}{marker}", pages.unwrap_or_default(), size + 7)
        };
        let (parent, slice) = (buffer(TABLE_BYTES + size + 16), format!("slice {} {TABLE_BYTES} {size}", args.len()));
        let lines = match self.kind {
            Kind::Input { is_slice: false } | Kind::Output(Aliasing::Whole) => vec![buffer(size)],
            Kind::Output(Aliasing::Twice) => vec![buffer(size), format!("same {}", args.len())],
            Kind::Output(Aliasing::Interior) => {
                vec![
                    buffer(self.interior_offset() + size),
                    format!("pointer {} {}", args.len(), self.interior_offset()),
                ]
            }
            Kind::Input { .. } | Kind::Output(_) => vec![parent, slice],
            Kind::Local { is_argument: true } => vec![format!("local {}", group_size * self.bytes)],
            _ => Vec::new(),
        };
        let suffixes = &["_alias", ""][2 - lines.len()..];
        args.extend(suffixes.iter().map(|suffix| format!("{} uchar *{}{suffix}", self.space(), self.name)).zip(lines));
    }
}

impl Generator {
    pub(super) fn choose_memories(&mut self) -> Vec<Memory> {
        let aliasing = |generator: &mut Generator| {
            use Aliasing::*;
            Kind::Output(generator.pick(&[Whole, Whole, Whole, SubBuffer, Twice, Overlapping, Interior]))
        };
        let mut kinds = vec![Kind::Input { is_slice: self.percent(25) }];
        for _ in 0..self.rng.u8(1..=3) {
            let choices = [aliasing(self), aliasing(self), Kind::Private, Kind::Local { is_argument: self.rng.bool() }];
            kinds.push(self.pick(&choices));
        }
        kinds.extend(self.percent(30).then_some(Kind::Table));
        kinds.extend((self.has_generic_space && self.rng.bool()).then_some(Kind::Variable));
        let paged = self.percent(30).then(|| self.rng.usize(..kinds.len()));
        let memory = |(position, kind)| {
            let (name, bytes) = match kind {
                Kind::Input { .. } => (self.name("in"), TABLE_BYTES),
                Kind::Table => ("table".into(), TABLE_BYTES),
                Kind::Private => (self.name("own"), self.pick(&[8, 16, 32])),
                Kind::Local { .. } => (self.name("shared"), self.pick(&[1, 2, 4, 16, 32])),
                Kind::Output(_) => (self.name("out"), self.pick(&[1, 2, 3, 4, 6, 8, 16, 32, 32])),
                Kind::Variable => (self.name("kept"), self.pick(&[1, 2, 4, 16, 32])),
            };
            Memory { name, kind, bytes, is_paged: paged == Some(position) }
        };
        kinds.into_iter().enumerate().map(memory).collect()
    }

    /// Makes the kernel one that writes a few bytes a work-item and shares nothing, which may be coarsened.
    pub(super) fn keep_to_pixels(&mut self) {
        (self.widths, self.write_only, self.detours) = (vec![self.pick(&[1, 1, 2])], true, self.detours / 4);
        self.memories.retain(|memory| !matches!(memory.kind, Kind::Local { .. }));
        for memory in self.memories.iter_mut().filter(|memory| memory.is_shared()) {
            memory.bytes = self.widths[0] * self.rng.u64(1..=3);
        }
    }

    /// A statement for each element of a work-item's part of a variable, in the kernel's favourite width.
    fn for_each_element(&mut self, memory: &Memory, statement: impl Fn(&str) -> String) {
        let bytes = self.widths[0].min(memory.align());
        let (ty, count) = (Int { bytes, signed: false }.name(), memory.bytes / bytes);
        let owner = if memory.kind == Kind::Variable { "item" } else { "lane" };
        let first = if memory.is_shared() { format!("{owner} * {count} + ") } else { String::new() };
        let element = format!("(({} {ty} *){})[{first}i]", memory.space(), memory.name);
        self.line(format!("for (int i = 0; i < {count}; i++) {};", statement(&element)));
    }

    fn variables_in_memory(&self) -> Vec<Memory> {
        self.memories
            .iter()
            .filter(|memory| matches!(memory.kind, Kind::Private | Kind::Local { .. } | Kind::Variable))
            .cloned()
            .collect()
    }

    pub(super) fn declare_memories(&mut self) {
        for memory in self.variables_in_memory().into_iter().filter(|memory| memory.kind != Kind::Variable) {
            let size = memory.bytes * if memory.is_shared() { self.group_size } else { 1 };
            if memory.kind != (Kind::Local { is_argument: true }) {
                self.line(format!("{} uchar {}[{size}] __attribute__((aligned(16)));", memory.space(), memory.name));
            }
            self.for_each_element(&memory, |element| format!("{element} = (i + item) * 0x01030507"));
        }
    }

    /// The program-scope variables, each with another that holds its address.
    pub(super) fn program_variables(&self, items: u64) -> String {
        let declare = |Memory { name, bytes, .. }: &Memory| {
            let size = items * bytes;
            format!(
                "global uchar {name}[{size}] __attribute__((aligned(16))) = {{9}};\nglobal uchar *{name}_end = {name} + {size};\n"
            )
        };
        self.memories.iter().filter(|memory| memory.kind == Kind::Variable).map(declare).collect()
    }

    pub(super) fn sum_up_memories(&mut self) {
        for memory in self.variables_in_memory() {
            self.for_each_element(&memory, |element| format!("sum = sum * 5 + {element}"));
        }
    }

    /// `None` if nothing may be written here.
    pub(super) fn memory(&mut self, writes: bool) -> Option<Memory> {
        let is_writable =
            |memory: &Memory| memory.kind == Kind::Private || (memory.is_shared() && !self.reading_neighbours);
        let choices: Vec<Memory> = self
            .memories
            .iter()
            .filter(|memory| if writes { is_writable(memory) } else { !self.write_only || !memory.is_shared() })
            .cloned()
            .collect();
        self.rng.choice(choices)
    }

    /// A pointer to the first byte that the work-item may reach.
    pub(super) fn base(&mut self, memory: &Memory) -> String {
        let (name, space, bytes) = (&memory.name, memory.space(), memory.bytes);
        let mut start = match memory.kind {
            Kind::Output(Aliasing::Twice) if self.rng.bool() => format!("{name}_alias"),
            Kind::Output(Aliasing::Overlapping) if self.rng.bool() => format!("({name}_alias + {TABLE_BYTES})"),
            Kind::Output(Aliasing::Interior) if self.rng.bool() => {
                format!("({name}_alias + {})", memory.interior_offset())
            }
            Kind::Variable if self.percent(30) => format!("({name}_end - sizeof {name})"),
            _ => format!("(({space} uchar *){name})"),
        };
        if self.percent(self.detours) {
            start = self.detour(&start, memory);
        }
        let owner = match (memory.kind, self.reading_neighbours) {
            (Kind::Local { .. }, false) => "lane".into(),
            (Kind::Local { .. }, true) => format!("(lane + {}) % {}", self.rng.u8(1..9), self.group_size),
            (Kind::Output(_) | Kind::Variable, false) => "item".into(),
            (Kind::Output(_) | Kind::Variable, true) => {
                "(item - get_local_id(0) + (get_local_id(0) + 1) % get_local_size(0))".into()
            }
            _ => return start,
        };
        format!("({start} + {owner} * {bytes})")
    }

    /// The same pointer, after a trip that hides where it points.
    fn detour(&mut self, pointer: &str, memory: &Memory) -> String {
        let (ty, address) = (format!("{} uchar *", memory.space()), format!("((ulong){pointer})"));
        let same_space: Vec<_> = self.memories.iter().filter(|other| other.space() == memory.space()).collect();
        let other = format!("(({ty}){})", same_space[self.rng.usize(..same_space.len())].name);
        let (zero, name, any) = (self.hide(Int::UINT, 0), self.name("p"), self.number());
        if self.has_generic_space && memory.kind != Kind::Table && self.rng.bool() {
            let others: Vec<_> = self.memories.iter().filter(|other| other.kind != Kind::Table).collect();
            let (other, space) =
                (&others[self.rng.usize(..others.len())].name, memory.space().trim_end_matches(" const"));
            return format!("to_{space}({zero} ? (uchar *){other} : (uchar *){pointer})");
        }
        let number = self.known(Int::ULONG, any);
        let address = match self.rng.u8(..14) {
            0..4 if memory.kind == Kind::Table => format!("table_address({zero})"),
            0 => format!("{address} + {number} - {}", Int::ULONG.literal(any)),
            1 => format!("upsample((uint)({address} >> 32), (uint){address} + {zero})"),
            2 => format!("as_ulong(as_uint2({address}) + {zero})"),
            3 => format!("as_ulong(as_uchar8({address}) | (uchar){zero})"),
            4 => format!("shuffle((ulong2)({address}, (ulong){other}), (ulong2)({zero})).x"),
            5 => format!("(ulong){other} + ({address} - (ulong){other} + {zero})"),
            // The difference loses all trace of `pointer` on its way, and the sum seems to point into `other`.
            6 => format!("(ulong){other} + as_ulong(as_uint2({address} - (ulong){other}) + {zero})"),
            7 => format!("as_ulong({zero} ? 0.0 : as_double({address}))"),
            8 => return format!("({zero} ? {other} : {pointer})"),
            9 => {
                self.line(format!("{ty}{name}[2] = {{{pointer}, {other}}};"));
                return format!("{name}[{zero}]");
            }
            10 => {
                self.line(format!("ulong {name}[2] = {{{address} ^ (ulong){other}, 0}};"));
                format!("{name}[{zero}] ^ (ulong){other}")
            }
            11 => {
                self.line(format!("{ty}{name}[2] = {{{pointer}, {other}}};"));
                self.line(format!(
                    "for (int i = 0; i < 8 + {zero}; i++) ((uchar *){name})[8 + i] = ((uchar *){name})[i];"
                ));
                return format!("{name}[1]");
            }
            12 => {
                self.line(format!("result[item] = {address};"));
                self.line(format!("{ty}{name} = ({ty})result[item + {zero}];"));
                self.line("result[item] = 0;");
                return name;
            }
            _ => {
                self.line(format!("{ty}{name} = {other};"));
                self.line(format!("for (uint i = 0; i <= {zero}; i++) {name} = {pointer};"));
                return name;
            }
        };
        format!("(({ty})({address}))")
    }

    /// A `uint` below `count`.
    pub(super) fn index(&mut self, count: u64) -> String {
        let (ty, constant) = (self.any_type(), self.rng.u64(..count));
        let (value, mask) = (self.value(ty, 1), (1 << (count - constant).ilog2()) - 1);
        match self.rng.u8(..8) {
            0..3 => format!("{constant}u"),
            3 => self.hide(Int::UINT, constant.into()),
            4 => format!("((uint){value} % {count}u)"),
            5 => format!("((uint)clamp((int){value}, 0, {}))", count - 1),
            _ => format!("(((uint){value} & {mask}u) + {constant}u)"),
        }
    }

    /// A pointer to one of the first `count` elements of `size` bytes at `base`, as a pointer to bytes.
    pub(super) fn element(&mut self, memory: &Memory, base: &str, size: u64, count: u64) -> String {
        let (space, shift) = (memory.space(), size.ilog2());
        let typed = format!("(({space} {} *){base})", ["uchar", "ushort", "uint", "ulong", "uint4"][shift as usize]);
        let by_element = |index: String| format!("(({space} uchar *)({typed} + {index}))");
        let (index, any) = (self.index(count), self.number());
        if !self.percent(self.wrapping) {
            let widened = format!("({}){index}", self.pick(&["int", "uint", "long", "size_t"]));
            return if self.rng.bool() { by_element(widened) } else { format!("({base} + {widened} * {size})") };
        }
        let ty = self.any_type();
        let (name, hidden, literal) = (ty.name(), self.hide(ty, any), ty.literal(any));
        match self.rng.u8(..8) {
            // Flags in the top bits, which a shift or a product drops.
            0 | 1 if shift > 0 => {
                let (flags, word) = (self.hide(Int::UINT, (any | 1) << (32 - shift)), self.pick(&["uint", "int"]));
                let scaled = if self.rng.bool() { format!("<< {shift}") } else { format!("* {size}u") };
                format!("({base} + ({word})(({index} + {flags}) {scaled}))")
            }
            2 if count >= 2 => {
                let (flag, pair) = (self.hide(Int::UINT, 1 << 31), self.index(count / 2));
                by_element(format!("((({pair} ^ {flag}) << 1) + {})", self.rng.u8(..2)))
            }
            // An exact division, by the inverse of the divisor.
            3 => {
                let (factor, inverse) = self.pick(&[(3, 0xaaaa_aaabu32), (5, 0xcccc_cccd), (-1, u32::MAX)]);
                by_element(format!("{index} * {} * {inverse}u", self.hide(Int::UINT, factor)))
            }
            4 => by_element(format!("(u{0})(({name})({index} + {hidden}) - {literal})", name.trim_start_matches('u'))),
            5 => {
                let (hidden, undone) = (self.hide(Int::UINT, any), Int::UINT.literal(-any * i128::from(size)));
                format!("({base} + (({index} + {hidden}) * {size}u + {undone}))")
            }
            // The pointer leaves its object, and comes back.
            _ => by_element(format!("{hidden} + ((long){index} - (long){literal})")),
        }
    }
}
