//! Maps. No device's memory is mapped itself: a map reads into a shadow on the host, and an unmap writes back.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use wgcl_bridge::{Extent, HostSpan, Layout, Transfer};

use super::{Memory, Region, Root, intersect};
use crate::Result;

/// What the host will do with a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapMode {
    /// Only read it.
    Read,
    /// Change it, and perhaps read it.
    Write,
    /// Replace all of it.
    Overwrite,
}

/// The live maps of one allocation.
#[derive(Default)]
pub(super) struct Mappings {
    /// By the offset and size of the memory object that was mapped, since sub-buffers share the allocation. Then by
    /// their offset in the shadow and their number.
    live: FxHashMap<(u64, u64), BTreeMap<(u64, u64), Mapping>>,
    count: u64,
}

impl Mappings {
    fn insert(&mut self, memory: &Memory, mapping: Mapping) {
        self.count += 1;
        let maps = self.live.entry((memory.offset, memory.size)).or_default();
        maps.insert((mapping.host_layout.offset, self.count), mapping);
    }

    fn remove_latest(&mut self, memory: &Memory, offset: u64) -> Option<Mapping> {
        let owner = (memory.offset, memory.size);
        let maps = self.live.get_mut(&owner)?;
        let (&key, _) = maps.range((offset, 0)..=(offset, u64::MAX)).next_back()?;
        let mapping = maps.remove(&key);
        if maps.is_empty() {
            self.live.remove(&owner);
        }
        mapping
    }
}

struct Mapping {
    layout: Layout,
    host_layout: Layout,
    extent: Extent,
    mode: MapMode,
}

impl Memory {
    fn shadow(&self) -> Result<&HostSpan> {
        if let Some(shadow) = self.root.shadow.get() {
            return Ok(shadow);
        }
        let shadow = HostSpan::zeroed(self.root.pages.size())?;
        Ok(self.root.shadow.get_or_init(|| shadow))
    }

    fn transfers(&self, mapping: &Mapping) -> Result<Vec<Transfer>> {
        let &Mapping { layout, host_layout, extent, .. } = mapping;
        Ok(self.root.pages.transfers(layout, self.shadow()?.clone(), host_layout, extent).collect())
    }

    /// The number of its maps that have not been unmapped.
    pub fn map_count(&self) -> usize {
        self.root.mappings.lock().live.get(&(self.offset, self.size)).map_or(0, BTreeMap::len)
    }

    /// Forgets the latest map at `address`, and returns what must be written back.
    pub(crate) fn end_map(&self, address: usize) -> Result<Vec<Transfer>> {
        let base = self.root.shadow.get().map_or(0, |shadow| shadow.as_ptr().addr());
        let found = self.root.mappings.lock().remove_latest(self, address.wrapping_sub(base) as u64);
        let mapping = found.ok_or_else(|| error!(INVALID_VALUE, "{address:#x} is not a map of this object"))?;
        if mapping.mode == MapMode::Read { Ok(Vec::new()) } else { self.transfers(&mapping) }
    }

    /// Takes back a map whose command failed.
    pub fn cancel_map(&self, pointer: *mut u8) {
        drop(self.end_map(pointer.addr()));
    }
}

impl Region<'_> {
    /// Notes a map, which appears in the shadow at `host_layout`. Returns its address and what must be read.
    pub(crate) fn begin_map(&self, host_layout: Layout, mode: MapMode) -> Result<(*mut u8, Vec<Transfer>)> {
        let memory = self.memory;
        ensure!(self.size() > 0, INVALID_VALUE, "a map cannot be empty");
        memory.check_host_access(mode == MapMode::Read, mode != MapMode::Read)?;
        if mode != MapMode::Read {
            self.note_write(None);
        }
        let mapping = Mapping { layout: self.layout, host_layout, extent: self.extent, mode };
        let pointer = memory.shadow()?.as_ptr().wrapping_add(host_layout.offset as usize);
        let transfers = if mode == MapMode::Overwrite { Vec::new() } else { memory.transfers(&mapping)? };
        memory.root.mappings.lock().insert(memory, mapping);
        Ok((pointer, transfers))
    }
}

impl Root {
    /// Whether a map conflicts with a kernel that reads, or also writes, these bytes.
    pub fn is_mapped_against(&self, bytes: &Range<u64>, written: bool) -> bool {
        self.mappings.lock().live.values().flat_map(BTreeMap::values).any(|Mapping { layout, extent, mode, .. }| {
            (written || *mode != MapMode::Read) && intersect(bytes, &(layout.offset..layout.end(*extent).unwrap_or(0)))
        })
    }
}
