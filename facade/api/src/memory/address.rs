//! A context's address space: which allocation lies where, and which of them kernels may reach without being given them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Memory, Root};
use crate::Context;

/// The addresses of memory that has none on the host. No x86-64 process uses them, and on ARM they lie far below the
/// heap. They fit 48 bits, as kernels that pack a pointer assume.
const DEVICE_ADDRESSES: Range<u64> = 0x8000_0000_0000..0xa000_0000_0000;
/// Such addresses are multiples of this, and have at least so many unused bytes between them.
const SPACING: u64 = 64 << 10;
/// The buffers whose address a kernel has stored are remembered up to this number.
const MAX_EXPOSED: usize = 16;

/// Where the search for a free address goes on, for all contexts. So a stale or foreign pointer rarely hits anything.
static CURSOR: AtomicU64 = AtomicU64::new(0);

/// No root may be dropped under its lock, which a root's destructor takes.
#[derive(Default)]
pub(crate) struct AddressSpace {
    state: Mutex<State>,
    /// Some root has been indirect or exposed.
    has_indirect: AtomicBool,
    /// The context has had a user event, behind which a launch may wait while later commands expose its buffers.
    pub may_reorder: AtomicBool,
}

#[derive(Default)]
struct State {
    /// The roots that have an address, with their sizes.
    roots: BTreeMap<u64, (u64, Weak<Root>)>,
    /// Those whose address the host has been given.
    indirect: BTreeMap<u64, Weak<Root>>,
    /// Those whose address a kernel may have left in a buffer, the latest first.
    exposed: VecDeque<u64>,
}

impl AddressSpace {
    fn assign(&self, root: &Arc<Root>) -> u64 {
        let (size, mut state) = (root.pages.size(), self.state.lock());
        let span = size.next_multiple_of(SPACING) + SPACING;
        let is_free = |&start: &u64| {
            let before = state.roots.range(..start + span).next_back();
            start + span <= DEVICE_ADDRESSES.end && before.is_none_or(|(other, (size, _))| other + size < start)
        };
        let length = DEVICE_ADDRESSES.end - DEVICE_ADDRESSES.start;
        let next = || DEVICE_ADDRESSES.start + CURSOR.fetch_add(span, Ordering::Relaxed) % length;
        let address = root.host_address().or_else(|| std::iter::repeat_with(next).find(is_free)).unwrap_or_default();
        state.roots.insert(address, (size, Arc::downgrade(root)));
        address
    }

    pub(super) fn remove(&self, address: u64) {
        let mut state = self.state.lock();
        state.roots.remove(&address);
        state.indirect.remove(&address);
        state.exposed.retain(|&exposed| exposed != address);
    }

    /// The root that an address lies in, or just past.
    pub fn root_at(&self, address: u64) -> Option<Arc<Root>> {
        let state = self.state.lock();
        let (start, (size, root)) = state.roots.range(..=address).next_back()?;
        (address - start <= *size).then(|| root.upgrade())?
    }

    pub fn has_indirect(&self) -> bool {
        self.has_indirect.load(Ordering::Acquire)
    }

    /// The roots whose address the host has been given, in the order of their addresses.
    pub fn indirect(&self) -> Vec<Arc<Root>> {
        self.state.lock().indirect.values().filter_map(Weak::upgrade).collect()
    }

    /// The roots whose address a kernel may have stored, the latest first.
    pub fn exposed(&self) -> Vec<Arc<Root>> {
        let state = self.state.lock();
        state.exposed.iter().filter_map(|address| state.roots.get(address)?.1.upgrade()).collect()
    }
}

impl Root {
    /// The address of its first byte. Most buffers never need one, so it is chosen when first asked for.
    pub fn address(self: &Arc<Self>) -> u64 {
        *self.address.get_or_init(|| self.context.0.addresses.assign(self))
    }

    /// Gives its address, and lets every kernel that follows a pointer reach it.
    pub(super) fn publish(self: &Arc<Self>) -> u64 {
        let (address, space) = (self.address(), &self.context.0.addresses);
        space.state.lock().indirect.insert(address, Arc::downgrade(self));
        self.is_exposed.store(true, Ordering::Release);
        space.has_indirect.store(true, Ordering::Release);
        address
    }

    /// Whether a launch that is enqueued now could find a pointer to it in memory.
    pub fn may_be_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Acquire) || self.context.0.addresses.may_reorder.load(Ordering::Acquire)
    }

    /// Notes that a launch may leave its address in a buffer.
    pub fn expose(self: &Arc<Self>) {
        let (address, space) = (self.address(), &self.context.0.addresses);
        let exposed = &mut space.state.lock().exposed;
        exposed.retain(|&other| other != address);
        exposed.push_front(address);
        exposed.truncate(MAX_EXPOSED);
        self.is_exposed.store(true, Ordering::Release);
        space.has_indirect.store(true, Ordering::Release);
    }
}

impl Memory {
    /// The address of its first byte in kernels, which never changes. From now on they can reach it through pointers
    /// that they find in memory.
    pub fn address(&self) -> u64 {
        let published = self.root.address.get().copied().filter(|_| self.root.arena.is_some());
        published.unwrap_or_else(|| self.root.publish()) + self.offset
    }

    /// Whether an address is one that only devices have, so that the host must not follow it.
    pub fn is_device_address(address: u64) -> bool {
        cfg!(target_arch = "x86_64") && DEVICE_ADDRESSES.contains(&address)
    }

    /// The allocation that an address lies in or just past, and the address's offset there.
    pub fn at(context: &Context, address: u64) -> Option<(Memory, u64)> {
        let root = context.0.addresses.root_at(address)?;
        let offset = address - root.address();
        let bytes = match &root.arena {
            Some(arena) => arena.allocation_at(offset)?,
            None => 0..root.pages.size(),
        };
        Some((Memory::of(root, &bytes), offset - bytes.start))
    }
}
