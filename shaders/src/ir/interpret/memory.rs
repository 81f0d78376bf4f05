//! The interpreter's memory: blocks of bytes, reached through pointers or as WGSL arrays, and watched for races.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Bits, Choices, Trap};
use crate::ir::{Array, ArraySpace, Constants, Fences, Function, MemoryAccess, ObjectId, Storage, Symbol, Ty};
use crate::ir::{FIRST_CONSTANT_TAG, FIRST_LOCAL_TAG, FIRST_PRIVATE_TAG, little_endian};

/// Variables of more bytes than this, over all lanes, are not interpreted.
const MAX_BLOCK_BYTES: usize = 1 << 20;

/// A part of a buffer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Window {
    pub buffer: usize,
    pub bytes: Range<usize>,
}

/// The buffers of a launch.
pub(crate) struct Buffers<'a> {
    pub contents: &'a [Vec<u8>],
    /// What each slot binds.
    pub slots: Vec<Window>,
    /// What pointers may point into, each with its address.
    pub objects: Vec<(u64, Window)>,
    /// The address of each argument, and of the program's variables.
    pub arguments: Vec<u64>,
    pub variables: u64,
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

/// The bytes of one access.
#[derive(Clone, Copy)]
pub(super) struct Place {
    block: usize,
    start: usize,
    end: usize,
    lane: usize,
}

pub(crate) struct Memory<'a> {
    /// The buffers come first.
    blocks: Vec<Block>,
    buffers: Buffers<'a>,
    /// The group's private and local objects.
    objects: Vec<Window>,
    /// The number of blocks that outlive a group.
    lasting: usize,
    constants: FxHashMap<Symbol, u64>,
    /// By tag.
    constant_objects: FxHashMap<u32, Window>,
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

impl<'a> Memory<'a> {
    pub const REPORT_WORDS: u32 = 4096;

    /// What traps call a buffer.
    pub fn buffer_name(number: usize) -> Symbol {
        format!("buffer {number}").into()
    }

    /// `constants` is the binding of that name.
    pub fn new(buffers: Buffers<'a>, constants: &[u8], robust: [bool; 2], choices: Choices) -> Memory<'a> {
        let contents = buffers.contents;
        let mut memory = Memory {
            blocks: Vec::new(),
            buffers,
            objects: Vec::new(),
            lasting: 0,
            constants: FxHashMap::default(),
            constant_objects: FxHashMap::default(),
            variables: FxHashMap::default(),
            arrays: FxHashMap::default(),
            choices,
            robust,
            group: 0,
            lanes: 0,
            epochs: [0; 2],
        };
        for (number, bytes) in contents.iter().enumerate() {
            memory.add_block(Memory::buffer_name(number), Sharing::Launch, bytes.clone());
        }
        memory.add_block("the constants".into(), Sharing::ReadOnly, constants.to_vec());
        memory.add_block("the report".into(), Sharing::Launch, Vec::new());
        memory
    }

    pub(super) fn add_constants(&mut self, constants: &Constants) {
        for (name, constant) in constants {
            let bytes = constant.global.relocated(|target| constants[target].address());
            let window =
                Window { bytes: 0..bytes.len(), buffer: self.add_block(name.clone(), Sharing::ReadOnly, bytes) };
            self.constant_objects.insert(constant.tag, window);
            self.constants.insert(name.clone(), constant.address());
        }
        self.lasting = self.blocks.len();
    }

    /// Drops the variables of the group before.
    pub fn start_group(&mut self, lanes: usize) {
        self.blocks.truncate(self.lasting);
        self.objects.clear();
        self.variables.clear();
        self.arrays.clear();
        (self.group, self.lanes) = (self.group + 1, lanes);
    }

    /// The contents of the buffers.
    pub fn into_buffers(self) -> Vec<Vec<u8>> {
        self.blocks.into_iter().take(self.buffers.contents.len()).map(|block| block.bytes).collect()
    }

    /// The address of an argument's memory, or 0.
    pub fn argument(&self, index: usize) -> u64 {
        self.buffers.arguments[index]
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
            Storage::Variable(offset) => return Ok(self.buffers.variables + u64::from(offset)),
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

    /// The first object's place within the tags of its kind, and the distance to the next one's.
    fn tags(&self) -> (i64, i64) {
        if self.choices.reversed { (0x1000_0000, -11) } else { (0x100, 7) }
    }

    fn add_object(&mut self, block: usize, bytes: Range<usize>) -> u64 {
        let (first, step) = self.tags();
        let kind = if self.blocks[block].sharing == Sharing::Group { FIRST_LOCAL_TAG } else { FIRST_PRIVATE_TAG };
        let tag = i64::from(kind) + first + step * self.objects.len() as i64;
        self.objects.push(Window { buffer: block, bytes });
        (tag as u64) << 32
    }

    /// The object in which `size` bytes at an address may lie, and their offset there.
    fn object_at(&self, address: u64, size: u32) -> Option<(&Window, usize)> {
        let (tag, offset) = ((address >> 32) as u32, address as u32 as usize);
        let kind = match tag {
            FIRST_CONSTANT_TAG.. => return Some((self.constant_objects.get(&tag)?, offset)),
            FIRST_LOCAL_TAG.. => FIRST_LOCAL_TAG,
            FIRST_PRIVATE_TAG.. => FIRST_PRIVATE_TAG,
            _ => {
                return self.buffers.objects.iter().find_map(|(start, window)| {
                    let offset = address.checked_sub(*start)?;
                    (offset + u64::from(size) <= window.bytes.len() as u64).then_some((window, offset as usize))
                });
            }
        };
        let (first, step) = self.tags();
        let distance = i64::from(tag - kind) - first;
        Some((self.objects.get((distance / step) as usize).filter(|_| distance % step == 0)?, offset))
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
        let (Window { buffer: block, bytes }, offset) =
            self.object_at(address, size).ok_or_else(|| Trap::OutOfBounds("every object".into()))?;
        let (name, start) = (&self.blocks[*block].name, bytes.start + offset);
        if start + size as usize > bytes.end {
            return Err(Trap::OutOfBounds(name.clone()));
        }
        if !offset.is_multiple_of(align as usize) {
            return Err(Trap::Misaligned(name.clone()));
        }
        Ok(self.place(*block, start..start + size as usize, lane))
    }

    pub(super) fn loads_zero_outside(&self) -> bool {
        self.robust[1]
    }

    /// Gives `None` for an access outside a binding that the back end makes harmless.
    pub(super) fn locate_cell(
        &mut self,
        (index, array): (u32, &Array),
        space: ArraySpace,
        bytes: Range<u64>,
        writes: bool,
        lane: usize,
    ) -> Result<Option<Place>, Trap> {
        let own_size = (array.cells() * array.cell_bytes()) as usize;
        let buffers = self.buffers.contents.len();
        let block = match (space, self.arrays.get(&index)) {
            (ArraySpace::Slot(slot), _) => self.buffers.slots[usize::from(slot)].buffer,
            (ArraySpace::Constants, _) => buffers,
            (ArraySpace::Report, _) => {
                self.blocks[buffers + 1].bytes.resize(4 * Memory::REPORT_WORDS as usize, 0);
                buffers + 1
            }
            (_, Some(&known)) => known,
            (_, None) => {
                let sharing = if space == ArraySpace::Function { Sharing::Private } else { Sharing::Group };
                // The scratch buffer is large, so it grows as it is touched.
                let block =
                    self.add_unset(&array.name, sharing, if space == ArraySpace::Scratch { 0 } else { own_size })?;
                *self.arrays.entry(index).or_insert(block)
            }
        };
        if space == ArraySpace::Scratch && bytes.end <= own_size as u64 {
            let touched = &mut self.blocks[block].bytes;
            touched.resize(touched.len().max(bytes.end as usize), self.choices.garbage as u8);
        }
        let is_binding = block < buffers + 2;
        let Range { start, end } = match space {
            ArraySpace::Slot(slot) => self.buffers.slots[usize::from(slot)].bytes.clone(),
            _ => 0..if is_binding { self.blocks[block].bytes.len() } else { own_size },
        };
        match bytes.end <= (end - start) as u64 {
            true => Ok(Some(self.place(block, start + bytes.start as usize..start + bytes.end as usize, lane))),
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
        Ok(lanes.map(little_endian).collect())
    }

    /// Gives the results of a store, which are none.
    pub(super) fn store(&mut self, place: Place, ty: Ty, lanes: &[u64], using: Use) -> Result<Bits, Trap> {
        for (bytes, lane) in self.touch(place, using, true)?.chunks_mut(ty.bytes() as usize).zip(lanes) {
            bytes.copy_from_slice(&lane.to_le_bytes()[..bytes.len()]);
        }
        Ok(Bits::new())
    }
}
