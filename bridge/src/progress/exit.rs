//! Leaving the process with work in flight.
//!
//! Drivers tear themselves down in exit handlers, and crash if a thread is still inside them or, for a software
//! driver, still compiling. Our handler runs first: it stops the progress threads and lets recorded work drain.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use crate::engine::Engine;
use crate::{Gpu, Ticket};

/// A kernel that never ends must not keep the process alive.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

static DEVICES: Mutex<Vec<Weak<Gpu>>> = Mutex::new(Vec::new());
static DRAINED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);
static WORKING: RwLock<()> = RwLock::new(());

/// Handlers run in reverse order of registration, so this is done anew for each device, after its driver's.
pub(super) fn watch(gpu: &Arc<Gpu>) {
    let mut devices = DEVICES.lock();
    devices.retain(|device| device.strong_count() > 0);
    devices.push(Arc::downgrade(gpu));
    // Windows has killed all other threads by the time a library's handlers run.
    if cfg!(unix) {
        // SAFETY: `on_exit` takes no arguments and does not unwind.
        unsafe { libc::atexit(on_exit) };
    }
}

/// Whether the process has begun to end. The driver may be gone, so what is left should be leaked, not dropped.
pub fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// A guard under which a progress thread may call the driver, or `None` once the process is exiting.
pub(super) fn enter_driver() -> Option<RwLockReadGuard<'static, ()>> {
    let guard = WORKING.read_recursive();
    (!DRAINED.load(Ordering::SeqCst)).then_some(guard)
}

/// LLVM, under lavapipe, registers more handlers as it compiles, and those run before ours. But glibc's `exit` drops
/// its thread's locals before any handler, so a thread that has enqueued work drains from there.
pub(super) fn watch_this_thread() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        struct Sentinel;
        impl Drop for Sentinel {
            fn drop(&mut self) {
                // SAFETY: neither call has preconditions.
                if unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() } || is_inside_exit() {
                    drain();
                }
            }
        }
        thread_local!(static SENTINEL: Sentinel = const { Sentinel });
        let _ = SENTINEL.try_with(|_| ());
    }
}

/// Whether `exit` is among this thread's callers. Nothing else tells the end of the process from the thread's own.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn is_inside_exit() -> bool {
    let mut frames = [std::ptr::null_mut(); 32];
    // SAFETY: the array has room for as many frames as are asked for.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as libc::c_int) };
    frames.iter().take(depth.max(0) as usize).any(|frame| {
        // SAFETY: all zeros is a valid answer, any address may be looked up, and a name is null or a C string. The
        // call in `exit` never returns, so its return address may lie just past the function.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(frame.wrapping_byte_sub(1), &mut found);
            !found.dli_sname.is_null() && std::ffi::CStr::from_ptr(found.dli_sname) == c"exit"
        }
    })
}

extern "C" fn on_exit() {
    EXITING.store(true, Ordering::Relaxed);
    drain();
}

fn drain() {
    if DRAINED.swap(true, Ordering::SeqCst) {
        return;
    }
    let deadline = Instant::now() + DRAIN_TIMEOUT;
    drop(WORKING.try_write_until(deadline));
    let devices: Vec<_> =
        DEVICES.try_lock_until(deadline).iter().flat_map(|all| all.iter().map(Weak::upgrade)).collect();
    for gpu in devices.into_iter().flatten() {
        // The program's memory may be gone, so nothing is delivered: only the driver is waited for.
        let timeout = Some(deadline.saturating_duration_since(Instant::now()));
        if !gpu.is_retired(Ticket(gpu.snapshot.issued.load(Ordering::SeqCst))) {
            if let Some(engine) = gpu.engine.try_lock_until(deadline) {
                gpu.with_engine(engine, Engine::submit);
            }
            gpu.poll_driver(wgpu::PollType::Wait { submission_index: None, timeout });
        }
        std::mem::forget(gpu);
    }
}
