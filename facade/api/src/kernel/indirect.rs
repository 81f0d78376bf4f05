//! The memory that a kernel may reach through pointers that it finds, rather than through its arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgcl_bridge::HostSpan;
use wgcl_shaders::Arg;

use super::bindings::Bindings;
use crate::memory::{Contents, Root};
use crate::{Context, Device, Result};

/// A shader may need so many bindings for its constants, its report and its private arrays.
const OWN_BINDINGS: usize = 3;
/// Memory that the program has not asked for is added only up to this many slots, since each lengthens the code.
const MAX_OPTIONAL_SLOTS: usize = 32;

/// Each takes a few words of the parameter block.
const MAX_ROOTS: usize = 512;

/// What a program has said of a kernel's indirect memory.
#[derive(Clone, Default)]
pub(super) struct Indirect {
    /// By the kind of pointer, since each has a call of its own in C.
    pub listed: BTreeMap<u32, Vec<u64>>,
    /// By the kind of memory: whether it may reach all of that.
    pub unlisted: BTreeMap<u32, bool>,
}

impl Indirect {
    /// Adds what has been listed or, with no list, all whose address the host has. Native drivers need no list, so the
    /// rest follows as far as it fits, and so do the buffers whose address a kernel has stored.
    pub fn add_to(&self, bindings: &mut Bindings, context: &Context, device: &Device) -> Result<()> {
        let space = &context.0.addresses;
        let (published, mut listed) = (space.indirect(), self.listed.values().flatten().peekable());
        let mut roots: Vec<Arc<Root>> = match listed.peek() {
            Some(_) if !self.unlisted.values().any(|&all| all) => {
                listed.filter_map(|&address| space.root_at(address)).collect()
            }
            _ => published.clone(),
        };
        roots.sort_by_key(Root::address);
        roots.dedup_by_key(|root| root.address());

        ensure!(
            roots.len() <= MAX_ROOTS,
            OUT_OF_RESOURCES,
            "the kernel may follow pointers into {} buffers, and {MAX_ROOTS} are the most; list those that it needs",
            roots.len()
        );

        let room = (device.opened().target.limits.storage_buffers as usize).saturating_sub(OWN_BINDINGS);
        for root in published.into_iter().chain(space.exposed()) {
            let is_new = |known: &[Arc<Root>], root: &Arc<Root>| known.iter().all(|other| !Arc::ptr_eq(other, root));
            if is_new(&roots, &root) {
                roots.push(root);
                let all = || roots.iter().chain(bindings.roots().filter(|own| is_new(&roots, own)));
                let fits = all().map(|root| root.pages.storages().len()).sum::<usize>() <= room.min(MAX_OPTIONAL_SLOTS)
                    && all().map(|root| root.pages.size()).sum::<u64>() <= device.info().memory_bytes / 2;
                roots.truncate(roots.len() - usize::from(!fits));
            }
        }
        roots.sort_by_key(Root::address);
        let gaps = if context.checks() { gaps(&roots) } else { Vec::new() };
        roots.into_iter().for_each(|root| bindings.push_root(root, Arg::Buffer));
        bindings.mark_unexposed();
        if !gaps.is_empty() {
            let list = HostSpan::copy_of(bytemuck::cast_slice(&gaps))?;
            let (size, contents) = (list.size(), Contents { initial: Some(list), ..Contents::default() });
            bindings.push_root(Root::new(context, size, contents, None)?, Arg::Gaps);
        }
        Ok(())
    }
}

/// The addresses at which the unallocated parts of the arenas among these begin and end.
fn gaps(roots: &[Arc<Root>]) -> Vec<u64> {
    let mut addresses = Vec::new();
    for (root, arena) in roots.iter().filter_map(|root| Some((root, root.arena.as_ref()?))) {
        let offsets = [0].into_iter().chain(arena.bounds()).chain([root.pages.size()]);
        addresses.extend(offsets.map(|offset| root.address() + offset));
    }
    addresses
}
