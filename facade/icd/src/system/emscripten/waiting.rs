//! Waiting, by suspending the program's whole stack through JSPI. `facade/emscripten/js/waits.ts` is the other half.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use wgcl::{Result, ensure, error};

/// A pause that only finds out whether there can be one.
const INSTANT: f64 = -1.0;
const UNTIL_WOKEN: f64 = f64::INFINITY;

#[link(wasm_import_module = "wgcl")]
unsafe extern "C" {
    safe fn has_jspi() -> bool;
    safe fn begin_wait() -> u32;
    /// False if the stack cannot be suspended.
    safe fn suspend(milliseconds: f64) -> bool;
    /// False if the caller may not go on yet.
    safe fn end_wait(wait: u32) -> bool;
    /// Ends every pause that lasts until woken.
    safe fn wake();
}

/// Lets the browser run for so long, or with zero for one turn. Says whether it could.
pub fn sleep(milliseconds: f64) -> bool {
    let wait = begin_wait();
    let slept = suspend(milliseconds);
    while !end_wait(wait) && suspend(UNTIL_WOKEN) {}
    slept
}

fn pause(milliseconds: f64) -> Result<()> {
    ensure!(
        has_jspi(),
        INVALID_OPERATION,
        "this browser has no JavaScript Promise Integration (JSPI), which a C program needs to wait for the GPU"
    );
    sleep(milliseconds).then_some(()).ok_or_else(|| {
        error!(
            INVALID_OPERATION,
            "this call must wait, but its caller cannot be suspended. Make it from `main` or a function in \
             JSPI_EXPORTS, not from a static constructor or a function that JavaScript calls directly"
        )
    })
}

pub fn ensure_can_block() -> Result<()> {
    pause(INSTANT)
}

#[derive(Default)]
struct Signal(AtomicBool);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
        wake();
    }
}

pub fn block_on(poll: &mut dyn FnMut(&mut Context) -> Poll<()>) -> Result<()> {
    let signal = Arc::new(Signal::default());
    let waker = Waker::from(signal.clone());
    while poll(&mut Context::from_waker(&waker)).is_pending() {
        while !signal.0.swap(false, Ordering::Relaxed) {
            pause(UNTIL_WOKEN)?;
        }
    }
    Ok(())
}
