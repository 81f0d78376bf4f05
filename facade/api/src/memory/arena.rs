//! Allocations that are named by pointers. They share arenas, so that few bindings reach any number of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use wgcl_bridge::{HostSpan, Ticket};

use super::{Contents, Memory, Root};
use crate::{Context, Result};

/// The size of OpenCL's widest type. Every block starts at a multiple of it.
const GRAIN: u64 = 128;
const MIN_ARENA_BYTES: u64 = 256 << 10;

/// Where the bytes of an allocation are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residence {
    /// On a device, out of the host's reach.
    Device,
    /// On a device. A map puts them in host memory at their own address.
    Mapped,
    /// In host memory at their own address. Each launch that reaches them copies them in, and its changes back.
    Host,
}

/// How a root is divided among allocations.
pub(crate) struct Arena {
    pub residence: Residence,
    /// The size of the block for which it was made.
    first_block: u64,
    blocks: Mutex<Blocks>,
}

/// All ranges are offsets in the root.
#[derive(Default)]
struct Blocks {
    /// The size of each allocation, by its start.
    live: BTreeMap<u64, u64>,
    /// The end of each free block by its start, and the same blocks as (size, start).
    free: BTreeMap<u64, u64>,
    by_size: BTreeSet<(u64, u64)>,
    /// Released blocks, which commands that are held back may still use.
    released: Vec<Range<u64>>,
    /// Those that only jobs up to these tickets, one for each device, may still use.
    draining: (Vec<Range<u64>>, Vec<Ticket>),
}

/// Keeps an allocation's block taken.
pub(super) struct Lease {
    root: Arc<Root>,
    start: u64,
    block: Range<u64>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(arena) = &self.root.arena {
            let mut blocks = arena.blocks.lock();
            blocks.live.remove(&self.start);
            // Check mode reuses nothing, so that a stale pointer is seen to be one.
            if self.block.end <= self.root.pages.size() && !self.root.context.checks() {
                blocks.released.push(self.block.clone());
            }
        }
    }
}

impl Blocks {
    fn add_free(&mut self, Range { mut start, mut end }: Range<u64>) {
        if let Some((&before, _)) = self.free.range(..start).next_back().filter(|(_, before_end)| **before_end == start)
        {
            start = self.remove_free(before).start;
        }
        if self.free.contains_key(&end) {
            end = self.remove_free(end).end;
        }
        self.free.insert(start, end);
        self.by_size.insert((end - start, start));
    }

    fn remove_free(&mut self, start: u64) -> Range<u64> {
        let end = self.free.remove(&start).expect("a free block starts there");
        self.by_size.remove(&(end - start, start));
        start..end
    }

    /// Takes the start of the smallest free block that is large enough.
    fn take(&mut self, size: u64) -> Option<Range<u64>> {
        let &(_, start) = self.by_size.range((size, 0)..).next()?;
        let rest = start + size..self.remove_free(start).end;
        if !rest.is_empty() {
            self.add_free(rest);
        }
        Some(start..start + size)
    }

    /// Frees the released blocks that no command can use any longer.
    fn reclaim(&mut self, context: &Context) {
        let gpus = || context.devices().iter().map(|device| &device.opened().gpu);
        if self.draining.0.is_empty() && !self.released.is_empty() && context.0.scheduler.lock().is_empty() {
            self.draining = (std::mem::take(&mut self.released), gpus().map(|gpu| gpu.last_ticket()).collect());
        }
        if gpus().zip(&self.draining.1).all(|(gpu, &ticket)| gpu.is_retired(ticket)) {
            std::mem::take(&mut self.draining.0).into_iter().for_each(|block| self.add_free(block));
        }
    }
}

impl Arena {
    /// The allocation that an offset lies in, or just past.
    pub fn allocation_at(&self, offset: u64) -> Option<Range<u64>> {
        let blocks = self.blocks.lock();
        let (&start, &size) = blocks.live.range(..=offset).next_back()?;
        (offset <= start + size).then_some(start..start + size)
    }

    /// The offsets at which each allocation starts and ends, rising.
    pub fn bounds(&self) -> Vec<u64> {
        self.blocks.lock().live.iter().flat_map(|(&start, &size)| [start, start + size]).collect()
    }
}

impl Memory {
    /// New memory with any contents, at an address that is a multiple of `align`, a power of two.
    pub fn allocate(context: &Context, size: u64, align: u64, residence: Residence) -> Result<Self> {
        Self::check_size(context, size)?;
        // A spare byte keeps a pointer just past one allocation out of the next.
        let padding = align.saturating_sub(GRAIN);
        let block_size = (size + 1).next_multiple_of(GRAIN) + padding;
        let lease = |root: &Arc<Root>| {
            let (address, arena) = (root.address(), root.arena.as_ref()?);
            let mut blocks = arena.blocks.lock();
            blocks.reclaim(context);
            let block = blocks.take(block_size)?;
            let start = (address + block.start).next_multiple_of(align) - address;
            blocks.live.insert(start, size);
            Some(Lease { root: root.clone(), start, block })
        };
        let mut arenas = context.0.addresses.indirect();
        arenas.retain(|root| root.arena.as_ref().is_some_and(|arena| arena.residence == residence));
        let lease = match arenas.iter().find_map(lease) {
            Some(lease) => lease,
            None => {
                let capacity = next_capacity(context, &arenas, block_size);
                // An arena for one allocation has just its size, so that kernels need no guards of their own on it.
                let root_size = if capacity == block_size { size + padding } else { capacity };
                let root = new_arena(context, root_size, capacity, block_size, residence)?;
                let first = lease(&root).expect("a new arena has room for its first block");
                root.publish();
                first
            }
        };
        let memory = Self::of(lease.root.clone(), &(lease.start..lease.start + size));
        Ok(Self { _lease: Some(Arc::new(lease)), ..memory })
    }

    /// How it is kept, if it is all or a part of what [`allocate`](Self::allocate) made.
    pub fn residence(&self) -> Option<Residence> {
        self.root.residence()
    }

    /// Its bytes, if the host has them at their own address.
    pub fn host_span(&self) -> Option<HostSpan> {
        Some(self.root.host()?.slice(self.offset, self.size))
    }
}

/// The first few large blocks get an arena each. After that an arena is half as large as all those together that were
/// made for blocks of a similar or smaller size, so their number grows only with the logarithm of their bytes.
fn next_capacity(context: &Context, arenas: &[Arc<Root>], block_size: u64) -> u64 {
    let is_similar = |root: &&Arc<Root>| root.arena.as_ref().is_some_and(|arena| arena.first_block <= 4 * block_size);
    let similar: u64 = arenas.iter().filter(is_similar).map(|root| root.pages.size()).sum();
    let memory = context.devices().iter().map(|device| device.info().memory_bytes).min().unwrap_or(0);
    let wanted = (similar / 2).max(MIN_ARENA_BYTES).min(memory / 8).min(context.max_binding_bytes());
    block_size * (wanted / block_size).max(1)
}

fn new_arena(context: &Context, size: u64, capacity: u64, first_block: u64, residence: Residence) -> Result<Arc<Root>> {
    // A device address does not fit the pointers of a 32-bit host.
    let needs_host = residence != Residence::Device || size_of::<usize>() < 8;
    let contents =
        Contents { map_into: needs_host.then(|| HostSpan::zeroed(size)).transpose()?, ..Contents::default() };
    let mut blocks = Blocks::default();
    blocks.add_free(0..capacity);
    Root::new(context, size, contents, Some(Arena { residence, first_block, blocks: Mutex::new(blocks) }))
}
