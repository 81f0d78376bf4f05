//! Which blocks of device memory exist, and which may be reused or freed. Knows nothing of wgpu.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Bounds on what is kept for reuse when nothing presses.
const MAX_IDLE_BYTES: u64 = 1 << 30;
const MAX_IDLE_BLOCKS: usize = 4096;

/// Where a device's memory is, in bytes, and how the pool has fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accounts {
    /// Held by buffers and images.
    pub live: u64,
    /// Idle, and kept for reuse.
    pub pooled: u64,
    /// Released, but still used by work that has not finished.
    pub in_flight: u64,
    /// The highest sum of `live`, `pooled` and `in_flight` so far. A budget caps it.
    pub peak: u64,
    /// Taken by transfers, the textures of filtered images and the runtime's own small buffers, outside the budget.
    pub staging: u64,
    /// Allocations served from the pool.
    pub hits: u64,
    /// Allocations that went to the driver.
    pub misses: u64,
    /// Buffers moved to host memory.
    pub spills: u64,
}

impl fmt::Display for Accounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { live, pooled, in_flight, peak, staging, hits, misses, spills } = self;
        write!(f, "bytes: {live} live, {pooled} pooled, {in_flight} in flight, {peak} peak, {staging} staging; ")?;
        write!(f, "{hits} hits, {misses} misses, {spills} spills")
    }
}

/// One allocation.
#[derive(Debug)]
pub(crate) struct Block<B> {
    /// Never reused, so it can key caches.
    pub id: u64,
    pub size: u64,
    pub buffer: B,
    /// The last batch that uses it.
    pub last_use: u64,
}

/// A released block can be reused at once, since a device runs its batches in order, but its memory only goes back
/// to the driver when its last batch has retired.
#[derive(Debug)]
pub(crate) struct Pool<B> {
    budget: Option<u64>,
    idle: BTreeMap<(u64, u64), Block<B>>,
    /// The idle blocks as (last use, size, id).
    by_age: BTreeSet<(u64, u64, u64)>,
    idle_bytes: u64,
    last_id: u64,
    accounts: Accounts,
}

impl<B> Pool<B> {
    pub fn new() -> Self {
        let (budget, idle, by_age, accounts) = Default::default();
        Self { budget, idle, by_age, idle_bytes: 0, last_id: 0, accounts }
    }

    /// Applies a budget from now on, and counts afresh.
    pub fn start_accounts(&mut self, budget: Option<u64>) {
        let live = self.accounts.live;
        (self.budget, self.accounts) = (budget, Accounts { live, peak: live + self.idle_bytes, ..Accounts::default() });
    }

    /// An idle block that fits. Under a budget the fit is exact, so that slack never crowds out a launch.
    pub fn reuse(&mut self, size: u64) -> Option<Block<B>> {
        let slack = if self.budget.is_some() { 0 } else { size / 8 };
        let (&key, _) = self.idle.range((size, 0)..=(size + slack, u64::MAX)).next()?;
        let block = self.remove(key);
        self.accounts.hits += 1;
        self.accounts.live += block.size;
        Some(block)
    }

    pub fn has_room_for(&self, size: u64) -> bool {
        self.budget.is_none_or(|budget| self.accounts.live + self.idle_bytes + size <= budget)
    }

    /// Whether freeing every idle block would make room.
    pub fn idle_suffices_for(&self, size: u64) -> bool {
        !self.idle.is_empty() && self.budget.is_none_or(|budget| self.accounts.live + size <= budget)
    }

    /// Takes a new allocation into the accounts.
    pub fn adopt(&mut self, buffer: B, size: u64) -> Block<B> {
        self.accounts.misses += 1;
        self.accounts.live += size;
        self.accounts.peak = self.accounts.peak.max(self.accounts.live + self.idle_bytes);
        Block { id: self.new_id(), size, buffer, last_use: 0 }
    }

    /// A number that no block has.
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn release(&mut self, block: Block<B>) {
        self.accounts.live -= block.size;
        self.idle_bytes += block.size;
        self.by_age.insert((block.last_use, block.size, block.id));
        self.idle.insert((block.size, block.id), block);
    }

    pub fn count_spill(&mut self) {
        self.accounts.spills += 1;
    }

    pub fn is_overfull(&self) -> bool {
        self.idle_bytes > MAX_IDLE_BYTES || self.idle.len() > MAX_IDLE_BLOCKS
    }

    /// An overfull pool is emptied until this is false, since freeing blocks one at a time costs far more.
    pub fn is_nearly_full(&self) -> bool {
        self.idle_bytes > MAX_IDLE_BYTES || self.idle.len() > MAX_IDLE_BLOCKS / 8 * 7
    }

    /// Gives up the longest-idle block, if no batch after `retired` uses it.
    pub fn take_oldest(&mut self, retired: u64) -> Option<Block<B>> {
        let &(_, size, id) = self.by_age.first().filter(|&&(last_use, ..)| last_use <= retired)?;
        Some(self.remove((size, id)))
    }

    fn remove(&mut self, key: (u64, u64)) -> Block<B> {
        let block = self.idle.remove(&key).expect("both indexes hold the same blocks");
        self.by_age.remove(&(block.last_use, block.size, block.id));
        self.idle_bytes -= block.size;
        block
    }

    pub fn accounts(&self, retired: u64) -> Accounts {
        let in_flight = self.by_age.range((retired.saturating_add(1), 0, 0)..).map(|&(_, size, _)| size).sum();
        Accounts { in_flight, pooled: self.idle_bytes - in_flight, ..self.accounts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_in_flight_is_reused_but_not_freed() {
        let mut pool = Pool::new();
        let block = Block { last_use: 3, ..pool.adopt((), 1024) };
        pool.release(block);
        assert_eq!((pool.accounts(2).in_flight, pool.accounts(3).pooled), (1024, 1024));
        assert!(pool.take_oldest(2).is_none());
        assert!(pool.reuse(512).is_none(), "half of the block would be wasted");
        assert_eq!(pool.reuse(1000).unwrap().size, 1024);
        assert_eq!(pool.accounts(2), Accounts { live: 1024, peak: 1024, hits: 1, misses: 1, ..Default::default() });
    }

    #[test]
    fn idle_blocks_count_against_the_budget() {
        let mut pool = Pool::new();
        pool.start_accounts(Some(2048));
        let (_kept, released) = (pool.adopt((), 1024), pool.adopt((), 1024));
        pool.release(released);
        assert!(pool.reuse(1008).is_none() && !pool.has_room_for(1008));
        assert!(pool.idle_suffices_for(1008) && !pool.idle_suffices_for(1040));
        pool.take_oldest(0).unwrap();
        assert!(pool.has_room_for(1024));
    }
}
