//! A program that Emscripten has built. The driver is a module of its own, which shares the program's memory and its
//! table of functions, so pointers of both kinds mean the same on both sides. `facade/emscripten` joins the two.

mod callbacks;
mod libc;
mod waiting;
mod wrapped;

use std::ffi::c_void;
use std::sync::OnceLock;
use std::task::{Context, Poll};

use wgcl::Result;
use wgcl::internal::{Embedder, embed, warn};

struct Emscripten;

impl Embedder for Emscripten {
    fn ensure_can_block(&self) -> Result<()> {
        waiting::ensure_can_block()
    }

    fn block_on(&self, poll: &mut dyn FnMut(&mut Context) -> Poll<()>) -> Result<()> {
        waiting::block_on(poll)
    }

    fn defer(&self, callback: Box<dyn FnOnce() + Send>) {
        callbacks::defer(callback);
    }

    fn variable(&self, name: &str) -> Option<String> {
        // The cache is for native drivers' pipelines.
        if name == "WGCL_CACHE" { Some("off".into()) } else { libc::variable(name) }
    }

    fn read_file(&self, path: &str) -> Option<Vec<u8>> {
        libc::read_file(path)
    }

    fn write_error(&self, text: &str) {
        libc::write_all(libc::STDERR, text.as_bytes());
    }
}

/// Runs before any of the program's code.
#[unsafe(no_mangle)]
extern "C" fn wgcl_load() {
    embed(&Emscripten);
    // Nothing unwinds here, and a trap in a task would leave the program waiting for ever.
    std::panic::set_hook(Box::new(|panic| {
        warn(&format!("an internal error; please report it: {panic}"));
        libc::abort();
    }));
}

/// `wgcl compare` records no page.
pub fn start() {}

/// [`wrapped`] runs the finalizer anyway.
pub fn finalize_at_exit() {}

/// WebGPU outlives the program, so exit handlers may do anything.
pub fn is_exiting() -> bool {
    false
}

/// The value in a cell, which `make` may block for. Another call can begin meanwhile, so the cell is not held.
pub fn once<T>(cell: &OnceLock<T>, make: fn() -> T) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    waiting::ensure_can_block()?;
    let value = make();
    Ok(cell.get_or_init(|| value))
}

/// Lets the browser deliver the GPU's answers. A caller that cannot be suspended will return to it soon enough.
pub fn yield_now() {
    waiting::sleep(0.0);
}

/// Keeps a kernel's output in order with what the program has printed through C's buffers.
pub fn print(text: &[u8]) {
    libc::flush_all();
    libc::write_all(libc::STDOUT, text);
}

/// Whether an address is a function's or lies in static data, which the stack and the heap follow.
pub fn is_static(address: *const c_void) -> bool {
    address.addr() < libc::emscripten_stack_get_end()
}
