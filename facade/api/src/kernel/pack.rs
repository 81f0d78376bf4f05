//! Launches with more buffers than the device has bindings. The smallest share one for the length of the launch.

use std::ops::Range;
use std::sync::Arc;

use wgcl_bridge::{Layout, Op, Storage};
use wgcl_shaders::{Memory, Shader};

use super::bindings::Bindings;
use crate::Result;

/// Bytes of a storage that lie in the scratch buffer.
pub(super) struct Packed {
    storage: Arc<Storage>,
    bytes: Range<u64>,
    scratch: Arc<Storage>,
    scratch_offset: u64,
    /// The arguments that lie in it.
    args: Vec<u32>,
}

/// Moves the smallest of the `used` slots into one scratch buffer, so that `room` bindings suffice. The argument with
/// the index `fixed` stays where it is.
pub(super) fn pack(
    bindings: &mut Bindings,
    used: &[u16],
    room: usize,
    fixed: Option<usize>,
    max_bytes: u64,
) -> Result<Vec<Packed>> {
    let memories: Vec<(usize, Memory)> =
        bindings.args.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.memory()?))).collect();
    let in_slot = |slot: u16| memories.iter().filter(move |(_, memory)| memory.slots().contains(&slot));
    let can_move = |&slot: &u16| in_slot(slot).all(|&(index, memory)| memory.pages == 1 && Some(index) != fixed);
    let hull = |slot: u16| {
        let bytes = in_slot(slot).map(|(_, memory)| u64::from(memory.offset)..u64::from(memory.offset) + memory.size);
        bytes.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    };
    let mut parts: Vec<(u16, Range<u64>)> =
        used.iter().copied().filter(can_move).map(|slot| (slot, hull(slot))).collect();
    let (needed, excess) = (used.len(), used.len() + 1 - room);
    ensure!(
        parts.len() >= excess,
        OUT_OF_RESOURCES,
        "its buffers need {needed} bindings of up to {max_bytes} bytes, and the device has {room}; pass sub-buffers"
    );
    parts.sort_by_key(|(_, bytes)| bytes.end - bytes.start);
    parts.truncate(excess);

    let padded = |bytes: &Range<u64>| (bytes.end - bytes.start).next_multiple_of(16);
    let size = parts.iter().map(|(_, bytes)| padded(bytes)).sum();
    ensure!(
        size <= max_bytes,
        MEM_OBJECT_ALLOCATION_FAILURE,
        "it has more buffers than the {room} that the device binds, and the rest exceed {max_bytes} bytes"
    );
    let (scratch, mut scratch_offset, mut packed) = (Storage::new(size, None, None), 0, Vec::new());
    for (slot, bytes) in parts {
        for &(index, memory) in in_slot(slot) {
            let offset = (scratch_offset + u64::from(memory.offset) - bytes.start) as u32;
            let moved = Memory { slot: bindings.free_slot, offset, whole: false, ..memory };
            bindings.args[index].memory_mut().into_iter().for_each(|memory| *memory = moved);
        }
        let (storage, args) = (bindings.storage(slot).clone(), in_slot(slot).map(|&(index, _)| index as u32).collect());
        packed.push(Packed { storage, bytes: bytes.clone(), scratch: scratch.clone(), scratch_offset, args });
        scratch_offset += padded(&bytes);
    }
    bindings.scratch = Some(scratch);
    Ok(packed)
}

impl Packed {
    pub fn is_written_by(&self, shader: &Shader) -> bool {
        self.args.iter().any(|arg| shader.written_args.contains(arg))
    }

    pub fn copy(&self, into_scratch: bool) -> Op {
        let own = (self.storage.clone(), Layout::linear(self.bytes.start));
        let scratch = (self.scratch.clone(), Layout::linear(self.scratch_offset));
        let ((from, source), (to, target)) = if into_scratch { (own, scratch) } else { (scratch, own) };
        Op::Copy { from, source, to, target, extent: [self.bytes.end - self.bytes.start, 1, 1] }
    }
}
