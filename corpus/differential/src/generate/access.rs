//! Loads and stores: alone, in overlapping runs, and under conditions.

use super::address::{Kind, Memory};
use super::{Generator, Int, MAX_INPUTS, TABLE_BYTES};

/// How the bytes of an access are spelled.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Volatile,
    Float,
    Packed,
    /// `vload` and `vstore`, which need only a lane's alignment.
    Unaligned,
}

#[derive(Clone, Copy)]
struct Access {
    form: Form,
    lane: Int,
    lanes: u64,
}

impl Access {
    fn bytes(self) -> u64 {
        self.lane.bytes * self.lanes
    }

    fn align(self) -> u64 {
        match self.form {
            Form::Packed => 1,
            Form::Unaligned => self.lane.bytes,
            _ => self.bytes(),
        }
    }

    fn type_name(self) -> String {
        if self.lanes > 1 { format!("{}{}", self.lane.name(), self.lanes) } else { self.lane.name() }
    }

    fn place(self, space: &str, pointer: &str) -> String {
        match self.form {
            Form::Packed => format!("(({space} packed_{} *){pointer})->v", Int { signed: false, ..self.lane }.name()),
            Form::Volatile => format!("*(volatile {space} {} *){pointer}", self.type_name()),
            Form::Float => format!("*({space} float *){pointer}"),
            Form::Unaligned => format!("0, ({space} {} *){pointer}", self.lane.name()),
            Form::Plain => format!("*({space} {} *){pointer}", self.type_name()),
        }
    }

    /// An integer in which all the loaded bytes count.
    fn load(self, space: &str, pointer: &str) -> String {
        let (place, lanes) = (self.place(space, pointer), self.lanes);
        let loaded = match self.form {
            Form::Unaligned => format!("vload{lanes}({place})"),
            Form::Float => format!("as_uint({place})"),
            _ => format!("({place})"),
        };
        (0..lanes)
            .filter(|_| lanes > 1)
            .map(|lane| format!("{loaded}.s{lane}"))
            .reduce(|all, lane| format!("({all} * 7 + {lane})"))
            .unwrap_or(loaded)
    }

    fn store(self, space: &str, pointer: &str, value: &str) -> String {
        let (place, lanes, name) = (self.place(space, pointer), self.lanes, self.type_name());
        let steps = (0..lanes).map(|lane| lane.to_string()).collect::<Vec<_>>().join(", ");
        let value = if lanes > 1 { format!("({name})({value}) + ({name})({steps})") } else { value.into() };
        match self.form {
            Form::Unaligned => format!("vstore{lanes}({value}, {place});"),
            Form::Float => format!("{place} = (short){value};"),
            _ => format!("{place} = {value};"),
        }
    }
}

impl Generator {
    /// An access of at most `room` bytes, which needs no more than `align`.
    fn access(&mut self, room: u64, align: u64) -> Access {
        for _ in 0..20 {
            let lane = Int { bytes: self.widths[self.rng.usize(..self.widths.len())], signed: self.rng.bool() };
            let (form, lanes) = match self.rng.u8(..40) {
                0 => (Form::Volatile, 1),
                1..4 if lane.bytes == 4 => (Form::Float, 1),
                4..12 if lane.bytes > 1 => (Form::Packed, 1),
                12..16 => (Form::Unaligned, self.rng.u64(2..=4)),
                16..21 => (Form::Plain, self.pick(&[2, 4, 8])),
                _ => (Form::Plain, 1),
            };
            let access = Access { form, lane, lanes };
            if access.bytes() <= room && access.align() <= align {
                return access;
            }
        }
        Access { form: Form::Plain, lane: Int { bytes: 1, signed: false }, lanes: 1 }
    }

    /// A pointer to `bytes` bytes of a memory, with an alignment.
    fn pointer(&mut self, memory: &Memory, bytes: u64, align: u64) -> String {
        let base = self.base(memory);
        self.element(memory, &base, align, (memory.bytes - bytes) / align + 1)
    }

    fn emit_access(&mut self, access: Access, memory: &Memory, pointer: &str, writes: bool) {
        if writes {
            let value = self.value(access.lane, 1);
            self.line(access.store(memory.space(), pointer, &value));
        } else {
            self.observe(&access.load(memory.space(), pointer));
        }
    }

    fn single_access(&mut self, writes: bool) {
        let Some(memory) = self.memory(writes) else { return };
        let access = self.access(memory.bytes, memory.align());
        let pointer = self.pointer(&memory, access.bytes(), access.align());
        self.emit_access(access, &memory, &pointer, writes);
    }

    pub(super) fn load(&mut self) {
        self.single_access(false);
    }

    pub(super) fn store(&mut self) {
        self.single_access(true);
    }

    /// Accesses a few bytes apart, mostly of one type, with now and then one through another pointer between them.
    fn run(&mut self, stores: u32) {
        let Some(memory) = self.memory(stores > 0) else { return };
        let (span, align) =
            (memory.bytes.min(self.pick(&[4, 6, 8, 16])), memory.align().min(self.pick(&[1, 2, 4, 16])));
        let pointer = self.pointer(&memory, span, align);
        let start = self.declare(&format!("{} uchar *", memory.space()), "at", &pointer);
        let (mut access, mut offset, in_order) = (self.access(span, align), 0, self.percent(30));
        for _ in 0..self.rng.u8(2..9) {
            if self.percent(12) {
                access = self.access(span, align);
            }
            if !in_order || offset + access.bytes() > span || offset % access.align() != 0 {
                offset = self.rng.u64(..=(span - access.bytes()) / access.align()) * access.align();
            }
            let pointer = match self.percent(8) {
                true => self.pointer(&memory, access.bytes(), access.align()),
                false => format!("({start} + {offset})"),
            };
            let writes = self.percent(stores);
            self.emit_access(access, &memory, &pointer, writes);
            offset += access.bytes();
        }
    }

    pub(super) fn run_of_accesses(&mut self) {
        let stores = self.pick(&[0, 50]);
        self.run(stores);
    }

    pub(super) fn run_of_stores(&mut self) {
        self.run(100);
    }

    /// Stores to each element of a work-item's slice, in any order, with now and then one left out or done twice.
    pub(super) fn pixel(&mut self) {
        let Some(memory) = self.memory(true) else { return };
        let lane = Int { bytes: self.widths[0].min(memory.align()), signed: false };
        let mut elements: Vec<u64> = (0..(memory.bytes / lane.bytes).min(4)).collect();
        self.rng.shuffle(&mut elements);
        let base = self.base(&memory);
        for element in elements {
            for _ in 0..self.pick(&[0, 1, 1, 1, 1, 1, 1, 1, 1, 2]) {
                let pointer = format!("({base} + {})", element * lane.bytes);
                self.emit_access(Access { form: Form::Plain, lane, lanes: 1 }, &memory, &pointer, true);
            }
        }
    }

    /// Loads that are aligned only because of the arm in which they stand.
    pub(super) fn loads_by_parity(&mut self) {
        let (memory, bytes) = (self.memories[0].clone(), self.pick(&[2, 2, 2, 4]));
        let access = Access { form: Form::Plain, lane: Int { bytes, signed: self.rng.bool() }, lanes: 1 };
        let (base, index) = (self.base(&memory), self.index(memory.bytes - 24));
        let offset = self.declare("int", "offset", &format!("{index} + (item & 1)"));
        let arm = |generator: &mut Generator, remainder: u64| {
            let mut load = || {
                let skip = (bytes - remainder) % bytes + bytes * generator.rng.u64(..3);
                access.load(memory.space(), &format!("({base} + {offset} + {skip})"))
            };
            format!("{} + 3 * {}", load(), load())
        };
        let mut choice = arm(self, 0);
        for remainder in 1..bytes {
            choice = format!("({offset} % {bytes} >= {remainder} ? {} : {choice})", arm(self, remainder));
        }
        self.observe(&choice);
    }

    /// A condition picks one of two loads that lie a constant distance apart.
    pub(super) fn choice_of_fields(&mut self) {
        let Some(memory) = self.memory(false).filter(|memory| memory.align() >= 4) else { return };
        let lane = Int { bytes: self.pick(&[4, 8]).min(memory.align()), signed: false };
        let (ty, base, count) =
            (format!("{} {} *", memory.space(), lane.name()), self.base(&memory), memory.bytes / lane.bytes);
        let (fields, condition) = (self.declare(&ty, "fields", &format!("({ty}){base}")), self.condition(1));
        let [first, second] = [self.rng.u64(..count), self.rng.u64(..count)];
        self.observe(&format!("({condition} ? {fields}[{first}] : {fields}[{second}])"));
    }

    /// Neighbouring loads under tests of bounds that some of them fail.
    pub(super) fn guarded_loads(&mut self) {
        let Some(memory) = self.memory(false) else { return };
        let lane = self.access(memory.bytes, memory.align()).lane;
        let lane = Int { bytes: lane.bytes.min(memory.align()), ..lane };
        let (count, base, ty) =
            (i128::from(memory.bytes / lane.bytes), self.base(&memory), self.pick(&[Int::INT, Int::LONG, Int::UINT]));
        let choices = [-3, -1, count - 4, count / 2, self.number()];
        let first = self.pick(&choices);
        let (first, end) = (self.known(ty, first), self.known(ty, count));
        let index = self.declare(&ty.name(), "i", &format!("{first} + item"));
        for _ in 0..self.rng.u8(1..6) {
            let at = format!("({index} + {})", self.rng.i8(-2..4));
            let load = format!("(({} {} *){base})[{at}]", memory.space(), lane.name());
            match self.rng.u8(..3) {
                0 => self.observe(&format!("({at} < 0 || {at} >= {end} ? 1 : {load})")),
                _ => self.line(format!("if ({at} >= 0 && {at} < {end}) sum += {load};")),
            }
        }
    }

    /// Copies a struct, or sets one to zeros.
    pub(super) fn copy(&mut self) {
        let (Some(to), Some(from)) = (self.memory(true), self.memory(false)) else { return };
        let align = to.align().min(from.align()).min(self.pick(&[1, 2, 4, 8]));
        let (count, ty) = (self.rng.u64(1..=to.bytes.min(from.bytes) / align), self.name("block"));
        self.line(format!("typedef struct {{ {} v[{count}]; }} {ty};", Int { bytes: align, signed: false }.name()));
        let [source, destination] = [&from, &to].map(|memory| self.pointer(memory, count * align, align));
        let value = if self.percent(20) { "{0}".into() } else { format!("*({} {ty} *){source}", from.space()) };
        let (copy, index) = (self.declare(&ty, "copy", &value), self.index(count));
        self.line(format!("{copy}.v[{index}] += item;"));
        self.line(format!("*({} {ty} *){destination} = {copy};", to.space()));
    }

    /// Copies words between a memory and a private array that stays one, through a pointer that has two origins.
    pub(super) fn staged_words(&mut self) {
        let writes = self.rng.bool();
        let Some(memory) = self.memory(writes).filter(|memory| memory.align() >= 8) else { return };
        let (ty, count) = (format!("{} uint *", memory.space()), self.rng.u64(2..=(memory.bytes / 4).min(6)));
        let (base, zero) = (self.base(&memory), self.hide(Int::UINT, 0));
        let other = if memory.space().starts_with("global") { "result" } else { &memory.name };
        let words = self.declare(&ty, "words", &format!("{zero} ? ({ty}){other} : ({ty}){base}"));
        let (stage, index) = (self.name("stage"), self.index(count));
        self.line(format!("uint {stage}[{count}] = {{item, 5}};"));
        self.line(format!("{stage}[{index}] += 3;"));
        let [to, from] = if writes { [&words, &stage] } else { [&stage, &words] };
        self.line(format!("for (int i = 0; i < {count}; i++) {to}[i] = {from}[i];"));
        self.observe(&format!("{stage}[{index}]"));
    }

    /// Gives the kernel a buffer with eight words for each work-item, which one kind of statement has to itself. Says
    /// whether there was room for it.
    fn own_buffer(&mut self, parameter: &str, percent_paged: u32) -> bool {
        let is_known = self.inputs.iter().any(|(known, _)| known == parameter);
        if !is_known && self.inputs.len() < MAX_INPUTS {
            let pages = if self.percent(percent_paged) { "pages 1024 " } else { "" };
            self.inputs.push((parameter.into(), format!("{pages}uint[384] 7..391 -> ?")));
            return true;
        }
        is_known
    }

    /// Stores to a buffer of two pages that is never read. Neighbours use different pages.
    pub(super) fn scattered_store(&mut self) {
        if self.own_buffer("global uchar *scattered", 100) {
            let (access, half) = (self.access(16, 16), self.index(2));
            let value = self.value(access.lane, 1);
            let pointer = format!("(scattered + item * 29 % 48 * 32 + {half} * 16)");
            self.line(access.store("global", &pointer, &value));
        }
    }

    /// Changes three words of a vector of four, in a buffer that is now and then also reached in other ways.
    pub(super) fn triples(&mut self) {
        if !self.own_buffer("global uint3 *triples", 20) {
            return;
        }
        let [to, from] = [(); 2].map(|()| format!("(triples + 2 * item + {})", self.index(2)));
        let (value, word) = (self.value(Int::UINT, 1), self.rng.u8(..4));
        self.line(format!("*{to} = {from}->zxy * 3 + (uint3)({value});"));
        match self.rng.u8(..10) {
            0 => self.line(format!("((global uint *){to})[{word}] += 5;")),
            1 => self.line(format!("*(global uint4 *){to} += ((global uint4 *){from})->wzyx;")),
            2 => self.line(format!("vstore3(*{from} + 1, 0, (global uint *){to} + {});", word % 2)),
            3 => self.observe(&format!("((global uint4 *){from})->w")),
            _ => self.observe(&format!("{from}->y")),
        }
    }

    /// A private array whose own contents say where it is read and written next.
    pub(super) fn shuffled_table(&mut self) {
        let choices = [("uchar", 64, ""), ("ushort", 32, ""), ("uint", 16, ""), ("ulong", 16, ""), ("uint2", 16, ".y")];
        let (ty, count, lane) = self.pick(&choices);
        let (table, first, turns) = (self.name("deck"), self.index(count), self.rng.u8(..6));
        let (at, turns) = (self.declare("uint", "at", &first), self.hide(Int::UINT, turns.into()));
        self.line(format!("{ty} {table}[{count}];"));
        self.line(format!("for (uint i = 0; i < {count}; i++) {table}[i] = i * 7 + item;"));
        self.line(format!(
            "for (uint i = 0; i < {turns}; i++) {table}[{at} = ({at} + {table}[i]{lane}) % {count}] += 3;"
        ));
        let last = self.index(count);
        self.observe(&format!("{table}[{at}]{lane} + {table}[{last}]{lane}"));
    }

    /// A loop in which all work-items read the same places of a `constant` argument, or of the program's table.
    pub(super) fn weighted_sum(&mut self) {
        let (mut name, mut bytes) = ("table".to_owned(), TABLE_BYTES);
        if self.inputs.len() < MAX_INPUTS && self.percent(70) {
            (name, bytes) = (self.name("weights"), self.pick(&[24, 48, 100]));
            self.inputs.push((format!("constant uchar *{name}"), format!("uchar[{bytes}] 9..{}", bytes + 9)));
        }
        for _ in 0..self.rng.u8(1..=2) {
            let access = self.access(bytes, 16);
            let (stride, count) = (access.bytes().next_multiple_of(access.align()), self.rng.u64(..16));
            let count = self.hide(Int::UINT, count.min(bytes / stride).into());
            let weight = access.load("constant", &format!("((constant uchar *){name} + tap * {stride})"));
            self.line(format!("for (uint tap = 0; tap < {count}; tap++) sum = sum * 3 + {weight};"));
        }
    }

    pub(super) fn atomic(&mut self) {
        let Some(memory) = self.memory(true).filter(|memory| memory.is_shared() && memory.align() >= 4) else { return };
        let ty = self.pick(&[Int::INT, Int::UINT]);
        let pointer = format!("(volatile {} {} *){}", memory.space(), ty.name(), self.pointer(&memory, 4, 4));
        let (op, value) = (self.pick(&["add", "sub", "min", "max", "xor", "xchg", "cmpxchg"]), self.value(ty, 1));
        let expected = if op == "cmpxchg" { format!("*{pointer} + (item & 1), ") } else { String::new() };
        self.observe(&format!("atomic_{op}({pointer}, {expected}{value})"));
        if self.percent(20) {
            self.line("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        }
    }

    /// An access that may lie anywhere, which the guards must keep from doing harm.
    pub(super) fn stray_access(&mut self) {
        let Some(memory) = self.memory(false) else { return };
        let (access, ty) = (self.access(16, memory.align()), self.any_type());
        let pointer = format!("({} + {} * {})", self.base(&memory), self.value(ty, 2), access.align());
        let writes = !matches!(memory.kind, Kind::Input { .. } | Kind::Table) && self.rng.bool();
        self.emit_access(access, &memory, &pointer, writes);
    }
}
