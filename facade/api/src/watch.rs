//! Lets a tool in the process see every call, command and launch. `wgcl compare` takes its samples this way.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use wgcl_shaders::KernelInfo;

pub use crate::kernel::{Span, WatchedArg, WatchedLaunch};
pub use crate::program::UnitText;
pub use crate::queue::Snapshot;

static WATCHER: OnceLock<Box<dyn Watcher>> = OnceLock::new();

/// Hears what the process does. Times are nanoseconds on the clock of `now`.
pub trait Watcher: Send + Sync {
    /// This thread has ended a call of the C API, or a part of one, such as `compile KERNEL`.
    fn call(&self, name: &str, time: Range<u64>);

    /// The device has run a command. Its lock is held, so this must not call wgcl.
    fn command(&self, label: &str, kernel: Option<&Arc<KernelInfo>>, time: Range<u64>);

    /// A valid launch is about to join its queue.
    fn launch(&self, launch: &WatchedLaunch);

    /// The process is ending.
    fn flush(&self);
}

/// Sets the process's one watcher, which sees the platforms that are made afterwards.
pub fn watch(watcher: Box<dyn Watcher>) {
    WATCHER.get_or_init(|| watcher);
}

pub(crate) fn watcher() -> Option<&'static dyn Watcher> {
    WATCHER.get().map(Box::as_ref)
}
