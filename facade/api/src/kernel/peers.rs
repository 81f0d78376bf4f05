//! Compiling kernels ahead of their first launch.
//!
//! A shader depends on a launch's arguments, so none can be made when the program is built. But kernels with the very
//! same parameters mostly get the same arguments, so the first launch of a large one compiles its *peers* too, on other cores.
//! The program starts sooner, and does not take a compile for the speed of a later kernel.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgcl_shaders::KernelInfo;

use super::Variants;
use crate::threads;

/// A launch of a kernel with fewer operations should not wait for others.
const MIN_OPERATIONS: usize = 2000;
/// Each compile may take much memory.
const MAX_AT_ONCE: usize = 8;

/// The kernels of one build that the host has asked for, and that have no shader yet.
#[derive(Default)]
pub(crate) struct Uncompiled(Mutex<Vec<Weak<Variants>>>);

impl Uncompiled {
    pub(super) fn add(&self, variants: &Arc<Variants>) {
        let (mut all, new) = (self.0.lock(), Arc::downgrade(variants));
        if !variants.kernel.is_stepped && !all.iter().any(|known| known.ptr_eq(&new)) {
            all.push(new);
        }
    }

    /// Removes a kernel, and gives those that should be compiled with it.
    pub(super) fn take_peers(&self, kernel: &KernelInfo) -> Vec<Arc<Variants>> {
        let room = if is_large(kernel) { max_at_once() } else { 0 };
        let (mut all, mut peers) = (self.0.lock(), Vec::new());
        all.retain(|other| match other.upgrade().filter(|other| other.kernel.name != kernel.name) {
            Some(other) if peers.len() < room && takes_same_launches(kernel, &other.kernel) => {
                peers.push(other);
                false
            }
            other => other.is_some(),
        });
        peers
    }
}

pub(super) fn is_large(kernel: &KernelInfo) -> bool {
    kernel.operations >= MIN_OPERATIONS && !kernel.is_stepped
}

/// How many compiles may run beside one.
pub(super) fn max_at_once() -> usize {
    threads::cores().min(MAX_AT_ONCE)
}

fn takes_same_launches(one: &KernelInfo, other: &KernelInfo) -> bool {
    let rules = |kernel: &KernelInfo| (kernel.required_local_size, kernel.single_item, kernel.uneven_groups);
    one.args == other.args && rules(one) == rules(other)
}
