//! What happens as the process ends: the trace is completed, and leaks are counted.

use std::collections::BTreeMap;

use crate::handle::Kind;
use crate::{context, event, kernel, memory, platform, program, queue, sampler};

/// On ELF systems this runs after the program's own static destructors, which may release objects.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FINALIZER: extern "C" fn() = finalize;

/// Makes sure that [`finalize`] will run.
pub fn arrange() {
    #[cfg(not(target_os = "linux"))]
    // SAFETY: `finalize` takes no arguments and does not unwind.
    unsafe {
        libc::atexit(finalize)
    };
}

extern "C" fn finalize() {
    let Some(platform) = platform::observer() else { return };
    if let Some(trace) = platform.trace() {
        trace.flush();
    }
    if platform.checks() {
        report_leaks::<context::Context>();
        report_leaks::<queue::Queue>();
        report_leaks::<memory::Mem>();
        report_leaks::<sampler::Sampler>();
        report_leaks::<program::Program>();
        report_leaks::<kernel::Kernel>();
        report_leaks::<event::Event>();
    }
}

/// Reports to the log alone: by now the data of a context's callback may be gone.
fn report_leaks<T: Kind>() {
    let mut counts = BTreeMap::<_, u64>::new();
    for origin in T::table().unreleased() {
        *counts.entry(origin).or_default() += 1;
    }
    for (origin, count) in counts {
        platform::log(&format!("leak: {count} {} never released, made by {origin}", T::NAME));
    }
}
