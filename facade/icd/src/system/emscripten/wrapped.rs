//! Functions of the C library that the program's linker diverts here, with `--wrap`.

use std::ffi::c_int;

use super::waiting;
use crate::exit::finalize;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn __real_emscripten_thread_sleep(milliseconds: f64);
    safe fn __real_exit(status: c_int) -> !;
    safe fn __funcs_on_exit();
}

#[link(wasm_import_module = "wgcl")]
unsafe extern "C" {
    /// Gives up every wait and callback. Says whether Emscripten will now shut its runtime down.
    safe fn begin_exit() -> bool;
}

/// Under all of C's and C++'s ways to sleep. Emscripten's own spins, so nothing that a program sleeps for would happen.
#[unsafe(no_mangle)]
extern "C" fn __wrap_emscripten_thread_sleep(milliseconds: f64) {
    if !waiting::sleep(milliseconds) {
        __real_emscripten_thread_sleep(milliseconds);
    }
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_sched_yield() -> c_int {
    super::yield_now();
    0
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_exit(status: c_int) -> ! {
    if begin_exit() {
        wgcl_run_exit_handlers();
    }
    __real_exit(status)
}

/// Emscripten would call the handlers from JavaScript, where they could not wait. It then finds none left.
#[unsafe(no_mangle)]
extern "C" fn wgcl_run_exit_handlers() {
    __funcs_on_exit();
    finalize();
}
