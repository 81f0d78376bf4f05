//! Lets a long command outlive Ctrl-C, to report what it has and remove its files. Elsewhere than on Unix it ends.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use anyhow::{Result, ensure};

static INTERRUPTS: AtomicU32 = AtomicU32::new(0);
static TERMINATED: AtomicBool = AtomicBool::new(false);

/// Notes the signals that would end the process, from now on. Its children still get them.
pub fn catch() {
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        extern "C" fn note(signal: libc::c_int) {
            INTERRUPTS.fetch_add(1, Ordering::Relaxed);
            TERMINATED.fetch_or(signal != libc::SIGINT, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to atomics.
        unsafe {
            // A signal that `nohup` or a shell has turned off stays off.
            if libc::signal(signal, note as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Whether Ctrl-C came more than once, or another signal at all.
pub fn is_insistent() -> bool {
    INTERRUPTS.load(Ordering::Relaxed) > 1 || TERMINATED.load(Ordering::Relaxed)
}

/// Forgets each Ctrl-C so far, and says whether there was one.
pub fn take() -> bool {
    INTERRUPTS.swap(0, Ordering::Relaxed) > 0
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    ensure!(INTERRUPTS.load(Ordering::Relaxed) == 0 && !TERMINATED.load(Ordering::Relaxed), "it was interrupted");
    Ok(())
}
