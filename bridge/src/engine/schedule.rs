//! Orders the dispatches of a pass so that those which share no written buffer run together.
//!
//! Each gets the first *level* after those of all earlier dispatches that it conflicts with. A barrier comes only
//! between levels, so two chains of short kernels take hardly longer than one.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Pipeline;

/// A dispatch that wgpu has yet to be given.
pub(super) struct Planned {
    pub pipeline: Arc<Pipeline>,
    pub group: wgpu::BindGroup,
    pub parameters: Parameters,
    pub groups: [u32; 3],
    pub level: u32,
}

#[derive(PartialEq)]
pub(super) enum Parameters {
    Immediates(SmallVec<[u32; 32]>),
    /// At this offset in the uniform ring.
    Uniform(u32),
}

impl PartialEq for Planned {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipeline, &other.pipeline)
            && (&self.group, self.groups, self.level) == (&other.group, other.groups, other.level)
            && self.parameters == other.parameters
    }
}

/// A buffer's id, and whether a dispatch writes it.
pub(super) type Access = (u64, bool);

#[derive(Default)]
pub(super) struct Levels {
    /// By buffer: the first level at which it may be read, and the first at which it may be written.
    free_from: FxHashMap<u64, [u32; 2]>,
}

impl Levels {
    /// The level of the next dispatch.
    pub fn place(&mut self, accesses: &[Access]) -> u32 {
        let earliest = |&(buffer, writes): &Access| self.free_from.get(&buffer).map(|from| from[usize::from(writes)]);
        let level = accesses.iter().filter_map(earliest).max().unwrap_or(0);
        for &(buffer, writes) in accesses {
            let [read, write] = self.free_from.entry(buffer).or_default();
            *write = (*write).max(level + 1);
            if writes {
                *read = level + 1;
            }
        }
        level
    }

    pub fn clear(&mut self) {
        self.free_from.clear();
    }
}

#[test]
fn conflicting_dispatches_keep_their_order_and_others_share_levels() {
    let mut levels = Levels::default();
    let (read, write) = (|buffer| (buffer, false), |buffer| (buffer, true));
    let dispatches: [(&[Access], u32); 7] = [
        (&[write(1)], 0),
        (&[read(1), write(2)], 1),
        (&[write(3)], 0),
        (&[read(1), read(3), write(4)], 1),
        (&[read(2), read(3)], 2),
        (&[write(3)], 3),
        (&[write(1)], 2),
    ];
    for (accesses, level) in dispatches {
        assert_eq!(levels.place(accesses), level, "{accesses:?}");
    }
}
