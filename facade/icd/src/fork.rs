//! A process forked from one that has opened a device.
//!
//! It has none of the threads of wgcl or of the GPU's driver, so its first wait would never end. Calls fail there
//! instead, and say why.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use wgcl::internal::warn;
use wgcl::{Code, Error, Result};

const CAUSE: &str = "this process was forked after its parent made an OpenCL context, so it cannot use the device. \
    Fork before the first context, or start a new process (in Python's multiprocessing, with the `spawn` method)";

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Marks the children of all later forks.
pub fn watch() {
    #[cfg(unix)]
    {
        extern "C" fn mark() {
            IS_CHILD.store(true, Ordering::Relaxed);
        }
        static WATCHING: Once = Once::new();
        // SAFETY: `mark` only stores a flag, which a child may do at once.
        WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(mark)) });
    }
}

pub fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

/// Refuses a call in a child, unless it only counts references or describes an object. Asking after an event polls.
#[inline]
pub fn check_call(call: &str) -> Result<()> {
    if is_child() { check_call_in_child(call) } else { Ok(()) }
}

#[cold]
fn check_call_in_child(call: &str) -> Result<()> {
    let is_harmless = ["clRetain", "clRelease", "clGet"].iter().any(|start| call.starts_with(start));
    if is_harmless && !call.starts_with("clGetEvent") {
        return Ok(());
    }
    // The code alone would not say what to do, and few programs have a callback.
    static REPORTED: Once = Once::new();
    REPORTED.call_once(|| warn(CAUSE));
    Err(Error::new(Code::OUT_OF_RESOURCES, CAUSE))
}
