//! A process.

use std::ffi::c_void;
use std::io::Write;
use std::sync::OnceLock;

use wgcl::Result;
pub use wgcl::internal::is_exiting;
pub use wgcl_capture::start;

use crate::exit::finalize;

/// On ELF systems this runs after the program's own static destructors.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FINALIZER: extern "C" fn() = finalize;

/// Makes sure that [`finalize`] will run.
pub fn finalize_at_exit() {
    #[cfg(not(target_os = "linux"))]
    // SAFETY: `finalize` takes no arguments and does not unwind.
    unsafe {
        libc::atexit(finalize)
    };
}

/// The value in a cell, which `make` may block for.
pub fn once<T>(cell: &OnceLock<T>, make: fn() -> T) -> Result<&T> {
    Ok(cell.get_or_init(make))
}

/// Lets work go on elsewhere.
pub fn yield_now() {
    std::thread::yield_now();
}

/// Keeps a kernel's output in order with what the program has printed through C's buffers.
pub fn print(text: &[u8]) {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(text).and_then(|()| stdout.flush());
}

/// Whether an address lies in the code or the static data of the program or a loaded library.
#[cfg(unix)]
pub fn is_static(address: *const c_void) -> bool {
    let mut found = std::mem::MaybeUninit::uninit();
    // SAFETY: any address may be looked up, and there is room for the answer.
    unsafe { libc::dladdr(address, found.as_mut_ptr()) != 0 }
}

#[cfg(not(unix))]
pub fn is_static(_: *const c_void) -> bool {
    false
}
