//! Moves large private variables into a buffer. Drivers compile such variables slowly, or refuse them, or lose the
//! device over them.
//!
//! The buffer has a part for each workgroup of a dispatch, so a launch takes as many dispatches as its size demands.
//! Within a part, the work-items' words alternate, which lets their accesses coalesce.

use std::cmp::Reverse;

use crate::abi::{Scratch, SpecializeError};
use crate::ir::*;
use crate::target::Limits;

/// Gives `None` if the variables fit as they are.
pub(crate) fn run(
    function: &Function,
    local_size: [u32; 3],
    limits: &Limits,
) -> Result<Option<(Function, Scratch)>, SpecializeError> {
    let mut remaining = function.private_bytes();
    if remaining <= limits.private_bytes.into() {
        return Ok(None);
    }
    let (mut moved, mut item_bytes) = (function.clone(), 0);
    let mut largest_first: Vec<ObjectId> = function.live_objects().collect();
    largest_first.sort_by_key(|id| Reverse(function.objects[id.index()].size));
    for id in largest_first {
        let object = &mut moved.objects[id.index()];
        if object.storage == Storage::Private && remaining > limits.private_bytes.into() {
            object.storage = Storage::Scratch;
            remaining -= u64::from(object.size);
            item_bytes += u64::from(object.size).next_multiple_of(4);
        }
    }
    let items: u32 = local_size.iter().product();
    let group_bytes = item_bytes * u64::from(items);
    match u64::from(limits.scratch_bytes) / group_bytes {
        0 => Err(SpecializeError::Unsupported(format!(
            "its private arrays take {item_bytes} bytes in each of a group's {items} work-items, and the device has {} \
             for them; use a smaller work-group",
            limits.scratch_bytes
        ))),
        groups => Ok(Some((moved, Scratch { group_bytes: group_bytes as u32, groups: groups as u32 }))),
    }
}

/// Where a work-item's words lie in the buffer.
#[derive(Clone, Copy)]
pub(super) struct Interleaving {
    pub group_bytes: u32,
    pub local_size: [u32; 3],
}

impl Interleaving {
    /// The index in the buffer of one of this work-item's words.
    pub fn index(self, b: &mut Builder, word: Value) -> Value {
        let mut group = b.word(0);
        for dimension in (0..3).rev() {
            let (id, size) =
                (b.input(Input::WorkgroupId(dimension), u32::MAX), b.param(Param::DispatchSize { dimension }));
            let outer = b.binary(Op::Mul, group, size);
            group = b.binary(Op::Add, outer, id);
        }
        let item = b.local_index(self.local_size);
        let part = b.binary_with(Op::Mul, group, (self.group_bytes / 4).into());
        let first = b.binary(Op::Add, part, item);
        let step = b.binary_with(Op::Mul, word, self.local_size.iter().product::<u32>().into());
        b.binary(Op::Add, first, step)
    }
}
