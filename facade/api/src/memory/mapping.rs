//! Maps. No device's memory is mapped itself: a map reads into a shadow on the host, and an unmap writes back.

use std::ops::Range;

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

pub(super) struct Mapping {
    /// The range of the memory object that was mapped, since sub-buffers share the list.
    owner: (u64, u64),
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
        let shadow = HostSpan::zeroed(self.root.storage.size())?;
        Ok(self.root.shadow.get_or_init(|| shadow))
    }

    fn transfer(&self, mapping: &Mapping) -> Result<Transfer> {
        let &Mapping { layout, host_layout, extent, .. } = mapping;
        Ok(Transfer { storage: self.root.storage.clone(), layout, host: self.shadow()?.clone(), host_layout, extent })
    }

    /// The number of its maps that have not been unmapped.
    pub fn map_count(&self) -> usize {
        self.root.mappings.lock().iter().filter(|mapping| mapping.owner == (self.offset, self.size)).count()
    }

    /// Forgets the latest map at `address`, and returns what must be written back.
    pub(crate) fn end_map(&self, address: usize) -> Result<Option<Transfer>> {
        let base = self.root.shadow.get().map_or(0, |shadow| shadow.as_ptr().addr());
        let mut mappings = self.root.mappings.lock();
        let is_it = |mapping: &Mapping| {
            mapping.owner == (self.offset, self.size) && base + mapping.host_layout.offset as usize == address
        };
        let found = mappings.iter().rposition(is_it);
        let mapping =
            mappings.remove(found.ok_or_else(|| error!(INVALID_VALUE, "{address:#x} is not a map of this object"))?);
        (mapping.mode != MapMode::Read).then(|| self.transfer(&mapping)).transpose()
    }

    /// Takes back a map whose command failed.
    pub fn cancel_map(&self, pointer: *mut u8) {
        drop(self.end_map(pointer.addr()));
    }
}

impl Region<'_> {
    /// Notes a map, which appears in the shadow at `host_layout`. Returns its address and what must be read.
    pub(crate) fn begin_map(&self, host_layout: Layout, mode: MapMode) -> Result<(*mut u8, Option<Transfer>)> {
        let memory = self.memory;
        ensure!(self.size() > 0, INVALID_VALUE, "a map cannot be empty");
        memory.check_host_access(mode == MapMode::Read, mode != MapMode::Read)?;
        if mode != MapMode::Read {
            self.note_write(None);
        }
        let owner = (memory.offset, memory.size);
        let mapping = Mapping { owner, layout: self.layout, host_layout, extent: self.extent, mode };
        let transfer = memory.transfer(&mapping)?;
        memory.root.mappings.lock().push(mapping);
        let pointer = transfer.host.as_ptr().wrapping_add(host_layout.offset as usize);
        Ok((pointer, (mode != MapMode::Overwrite).then_some(transfer)))
    }
}

impl Root {
    /// Whether a map conflicts with a kernel that reads, or also writes, these bytes.
    pub fn is_mapped_against(&self, bytes: &Range<u64>, written: bool) -> bool {
        self.mappings.lock().iter().any(|Mapping { layout, extent, mode, .. }| {
            (written || *mode != MapMode::Read) && intersect(bytes, &(layout.offset..layout.end(*extent).unwrap_or(0)))
        })
    }
}
