//! The interpreter's memory: blocks of bytes, reached through pointers or as WGSL arrays, and watched for races.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Bits, Choices, Trap};
use crate::ir::{Array, ArraySpace, Constants, Fences, Function, MemoryAccess, ObjectId, Storage, Symbol, Ty};

/// Variables of more bytes than this, over all lanes, are not interpreted.
const MAX_BLOCK_BYTES: usize = 1 << 20;

/// The part of a binding that a kernel's argument covers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Window {
    pub slot: u16,
    pub bytes: Range<usize>,
}

/// Who can see a block.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    /// Each lane has its own copy, one after another.
    Private,
    ReadOnly,
    Group,
    Launch,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Plain,
    /// Atomic and volatile accesses do not race with one another.
    Atomic,
}

impl Use {
    pub fn of(access: MemoryAccess) -> Use {
        if access.volatile { Use::Atomic } else { Use::Plain }
    }
}

/// The accesses of one kind to a byte that no barrier has yet ordered.
#[derive(Clone, Copy, Default)]
struct Accessors {
    /// From 1; 0 for no access. [`SEVERAL`] once they differ.
    group: u32,
    lane: u32,
    epoch: u32,
}

const SEVERAL: u32 = u32::MAX;

impl Accessors {
    fn conflicts_with(self, now: Accessors) -> bool {
        self.group != 0 && (self.group != now.group || (self.epoch == now.epoch && self.lane != now.lane))
    }

    fn add(&mut self, now: Accessors) {
        if !self.conflicts_with(now) {
            *self = now;
        } else if self.group == now.group {
            self.lane = SEVERAL;
        } else {
            self.group = SEVERAL;
        }
    }
}

struct Block {
    name: Symbol,
    sharing: Sharing,
    bytes: Vec<u8>,
    /// For each shared byte: its plain reads, plain writes, atomic reads and atomic writes.
    history: Vec<[Accessors; 4]>,
}

/// What a pointer can point into.
struct Object {
    block: usize,
    bytes: Range<usize>,
}

/// The bytes of one access.
#[derive(Clone, Copy)]
pub(super) struct Place {
    block: usize,
    start: usize,
    end: usize,
    lane: usize,
}

pub(crate) struct Memory {
    /// The bindings come first, by slot.
    blocks: Vec<Block>,
    slots: usize,
    objects: Vec<Object>,
    /// The numbers of blocks and objects that outlive a group.
    lasting: (usize, usize),
    arguments: Vec<Option<u64>>,
    constants: FxHashMap<Symbol, u64>,
    variables: FxHashMap<(Symbol, ObjectId), u64>,
    arrays: FxHashMap<u32, usize>,
    choices: Choices,
    /// Whether the back end makes loads, and stores, outside a binding harmless.
    robust: [bool; 2],
    group: u32,
    lanes: usize,
    /// The barriers so far that ordered local memory, and global memory.
    epochs: [u32; 2],
}

impl Memory {
    pub const REPORT_WORDS: u32 = 4096;

    /// `arguments` has the window of each argument that is memory. `constants` is the binding of that name.
    pub fn new(
        bindings: &[Vec<u8>],
        arguments: &[Option<Window>],
        constants: &[u8],
        robust: [bool; 2],
        choices: Choices,
    ) -> Memory {
        let mut memory = Memory {
            blocks: Vec::new(),
            slots: bindings.len(),
            objects: Vec::new(),
            lasting: (0, 0),
            arguments: Vec::new(),
            constants: FxHashMap::default(),
            variables: FxHashMap::default(),
            arrays: FxHashMap::default(),
            choices,
            robust,
            group: 0,
            lanes: 0,
            epochs: [0; 2],
        };
        for (slot, bytes) in bindings.iter().enumerate() {
            memory.add_block(format!("buffer {slot}").into(), Sharing::Launch, bytes.clone());
        }
        memory.add_block("the constants".into(), Sharing::ReadOnly, constants.to_vec());
        memory.add_block("the report".into(), Sharing::Launch, Vec::new());
        for (index, window) in arguments.iter().enumerate() {
            let address = match arguments[..index].iter().position(|earlier| earlier == window) {
                Some(earlier) => memory.arguments[earlier],
                None => window.as_ref().map(|window| memory.add_object(window.slot.into(), window.bytes.clone())),
            };
            memory.arguments.push(address);
        }
        memory
    }

    pub(super) fn add_constants(&mut self, constants: &Constants) {
        let first = self.blocks.len();
        for (name, global) in constants {
            let block = self.add_block(name.clone(), Sharing::ReadOnly, global.bytes.clone());
            let address = self.add_object(block, 0..global.bytes.len());
            self.constants.insert(name.clone(), address);
        }
        for (global, block) in constants.values().zip(&mut self.blocks[first..]) {
            for (offset, target) in &global.pointers {
                let Some(pointer) = block.bytes[*offset as usize..].first_chunk_mut() else { continue };
                *pointer = self.constants[target].wrapping_add(u64::from_le_bytes(*pointer)).to_le_bytes();
            }
        }
        self.lasting = (self.blocks.len(), self.objects.len());
    }

    /// Drops the variables of the group before.
    pub fn start_group(&mut self, lanes: usize) {
        self.blocks.truncate(self.lasting.0);
        self.objects.truncate(self.lasting.1);
        self.variables.clear();
        self.arrays.clear();
        (self.group, self.lanes) = (self.group + 1, lanes);
    }

    /// The contents of the bindings.
    pub fn into_bindings(self) -> Vec<Vec<u8>> {
        self.blocks.into_iter().take(self.slots).map(|block| block.bytes).collect()
    }

    /// The address of an argument that is a buffer or an image.
    pub fn argument(&self, index: usize) -> u64 {
        self.arguments[index].unwrap_or(0)
    }

    /// The address of new memory that a group shares.
    pub fn local(&mut self, name: &Symbol, size: u32) -> Result<u64, Trap> {
        let block = self.add_unset(name, Sharing::Group, size as usize)?;
        Ok(self.add_object(block, 0..size as usize))
    }

    /// The address of each lane's own copy of some bytes.
    pub fn private_copy(&mut self, name: &Symbol, bytes: &[u8]) -> u64 {
        let block = self.add_block(name.clone(), Sharing::Private, bytes.repeat(self.lanes));
        self.add_object(block, 0..bytes.len())
    }

    pub(super) fn address_of(&mut self, function: &Function, id: ObjectId) -> Result<u64, Trap> {
        let (object, key) = (&function.objects[id.index()], (function.name.clone(), id));
        let sharing = match object.storage {
            Storage::Argument(index) => return Ok(self.argument(index.into())),
            // One that is missing lies in code that never runs.
            Storage::Constant => return Ok(self.constants.get(&object.name).copied().unwrap_or(0)),
            Storage::Channels | Storage::Frames => return Err(Trap::Unsupported("it uses channels".into())),
            _ if self.variables.contains_key(&key) => return Ok(self.variables[&key]),
            Storage::Private | Storage::Scratch => Sharing::Private,
            Storage::Local => Sharing::Group,
        };
        let block = self.add_unset(&object.name, sharing, object.size as usize)?;
        let address = self.add_object(block, 0..object.size as usize);
        self.variables.insert(key, address);
        Ok(address)
    }

    fn add_unset(&mut self, name: &Symbol, sharing: Sharing, size: usize) -> Result<usize, Trap> {
        let total = size.saturating_mul(if sharing == Sharing::Private { self.lanes } else { 1 });
        if total > MAX_BLOCK_BYTES {
            return Err(Trap::Unsupported(format!("{name} is too large")));
        }
        let garbage = self.choices.garbage.to_le_bytes().into_iter().cycle().take(total).collect();
        Ok(self.add_block(name.clone(), sharing, garbage))
    }

    fn add_block(&mut self, name: Symbol, sharing: Sharing, bytes: Vec<u8>) -> usize {
        self.blocks.push(Block { name, sharing, bytes, history: Vec::new() });
        self.blocks.len() - 1
    }

    /// The high word of the first object's address, and the distance to the next one's.
    fn tags(&self) -> (i64, i64) {
        if self.choices.reversed { (0x3000_0000, -11) } else { (0x100, 7) }
    }

    fn add_object(&mut self, block: usize, bytes: Range<usize>) -> u64 {
        let (first, step) = self.tags();
        let tag = first + step * self.objects.len() as i64;
        self.objects.push(Object { block, bytes });
        (tag as u64) << 32
    }

    pub(super) fn synchronize(&mut self, fences: Fences) {
        self.epochs[0] += 1;
        self.epochs[1] += u32::from(fences.global);
    }

    /// The bytes at some offsets from the start of a lane's view of a block.
    fn place(&self, block: usize, bytes: Range<usize>, lane: usize) -> Place {
        let Block { sharing, bytes: all, .. } = &self.blocks[block];
        let first = if *sharing == Sharing::Private { lane * (all.len() / self.lanes) } else { 0 };
        Place { block, start: first + bytes.start, end: first + bytes.end, lane }
    }

    pub(super) fn locate(&self, address: u64, size: u32, align: u32, lane: usize) -> Result<Place, Trap> {
        let ((first, step), offset) = (self.tags(), address as u32 as usize);
        let distance = (address >> 32) as i64 - first;
        let object = self.objects.get((distance / step) as usize).filter(|_| distance % step == 0);
        let Object { block, bytes } = object.ok_or_else(|| Trap::OutOfBounds("every object".into()))?;
        let (name, start) = (&self.blocks[*block].name, bytes.start + offset);
        if start + size as usize > bytes.end {
            return Err(Trap::OutOfBounds(name.clone()));
        }
        if !offset.is_multiple_of(align as usize) {
            return Err(Trap::Misaligned(name.clone()));
        }
        Ok(self.place(*block, start..start + size as usize, lane))
    }

    /// Gives `None` for an access outside a binding that the back end makes harmless.
    pub(super) fn locate_cell(
        &mut self,
        index: u32,
        array: &Array,
        bytes: Range<u64>,
        writes: bool,
        lane: usize,
    ) -> Result<Option<Place>, Trap> {
        let own_size = (array.cells() * array.cell_bytes()) as usize;
        let block = match (array.space, self.arrays.get(&index)) {
            (ArraySpace::Slot(slot), _) => slot.into(),
            (ArraySpace::Constants, _) => self.slots,
            (ArraySpace::Report, _) => {
                self.blocks[self.slots + 1].bytes.resize(4 * Memory::REPORT_WORDS as usize, 0);
                self.slots + 1
            }
            (_, Some(&known)) => known,
            (space, None) => {
                let sharing = if space == ArraySpace::Function { Sharing::Private } else { Sharing::Group };
                // The scratch buffer is large, so it grows as it is touched.
                let block =
                    self.add_unset(&array.name, sharing, if space == ArraySpace::Scratch { 0 } else { own_size })?;
                *self.arrays.entry(index).or_insert(block)
            }
        };
        if array.space == ArraySpace::Scratch && bytes.end <= own_size as u64 {
            let touched = &mut self.blocks[block].bytes;
            touched.resize(touched.len().max(bytes.end as usize), self.choices.garbage as u8);
        }
        let is_binding = block < self.slots + 2;
        let size = if is_binding { self.blocks[block].bytes.len() } else { own_size };
        match bytes.end <= size as u64 {
            true => Ok(Some(self.place(block, bytes.start as usize..bytes.end as usize, lane))),
            false if is_binding && self.robust[usize::from(writes)] => Ok(None),
            false => Err(Trap::OutOfBounds(array.name.clone())),
        }
    }

    /// Notes an access, and gives its bytes.
    fn touch(&mut self, place: Place, using: Use, writes: bool) -> Result<&mut [u8], Trap> {
        let Block { name, sharing, bytes, history } = &mut self.blocks[place.block];
        let epoch = match sharing {
            Sharing::ReadOnly if writes => {
                return Err(Trap::OutOfBounds(format!("what is writable, in {name}").into()));
            }
            Sharing::Private | Sharing::ReadOnly => return Ok(&mut bytes[place.start..place.end]),
            Sharing::Group => self.epochs[0],
            Sharing::Launch => self.epochs[1],
        };
        let now = Accessors { group: self.group, lane: place.lane as u32, epoch };
        let (own, rivals): (usize, &[usize]) = match (using, writes) {
            (Use::Plain, false) => (0, &[1, 3]),
            (Use::Plain, true) => (1, &[0, 1, 2, 3]),
            (Use::Atomic, false) => (2, &[1]),
            (Use::Atomic, true) => (3, &[0, 1]),
        };
        history.resize(history.len().max(place.end), Default::default());
        for earlier in &mut history[place.start..place.end] {
            if rivals.iter().any(|&kind| earlier[kind].conflicts_with(now)) {
                return Err(Trap::Race(name.clone()));
            }
            earlier[own].add(now);
        }
        Ok(&mut bytes[place.start..place.end])
    }

    pub(super) fn load(&mut self, place: Place, ty: Ty, using: Use) -> Result<Bits, Trap> {
        let lanes = self.touch(place, using, false)?.chunks(ty.bytes() as usize);
        Ok(lanes.map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect())
    }

    /// Gives the results of a store, which are none.
    pub(super) fn store(&mut self, place: Place, ty: Ty, lanes: &[u64], using: Use) -> Result<Bits, Trap> {
        for (bytes, lane) in self.touch(place, using, true)?.chunks_mut(ty.bytes() as usize).zip(lanes) {
            bytes.copy_from_slice(&lane.to_le_bytes()[..bytes.len()]);
        }
        Ok(Bits::new())
    }
}
