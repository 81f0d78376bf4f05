//! Event callbacks. They run one at a time while the program is suspended or idle, on stacks of their own.

use std::collections::VecDeque;

use parking_lot::Mutex;

type Callback = Box<dyn FnOnce() + Send>;

#[repr(align(16))]
struct Aligned(#[expect(dead_code, reason = "it only takes room")] [u8; 16]);

/// As much as `build.rs` gives the usual stack.
const STACK_BYTES: usize = 16 << 20;

static PENDING: Mutex<VecDeque<Callback>> = Mutex::new(VecDeque::new());

#[link(wasm_import_module = "wgcl")]
unsafe extern "C" {
    /// Has [`wgcl_run_callbacks`] called soon.
    safe fn schedule_callbacks();
    /// Returns to the stacks that were in use before.
    safe fn leave_callback_stacks();
}

pub fn defer(callback: Callback) {
    PENDING.lock().push_back(callback);
    schedule_callbacks();
}

/// Allocates the driver's stack and the program's above it, and returns where they meet.
#[unsafe(no_mangle)]
extern "C" fn wgcl_allocate_stacks(program_bytes: usize) -> *mut u8 {
    let stacks = Vec::<Aligned>::with_capacity((STACK_BYTES + program_bytes).div_ceil(size_of::<Aligned>())).leak();
    stacks.as_mut_ptr().cast::<u8>().wrapping_add(STACK_BYTES)
}

/// It has no frame on the stack that it leaves, since it only calls.
#[unsafe(no_mangle)]
extern "C" fn wgcl_run_callbacks() {
    run_pending();
    leave_callback_stacks();
}

#[inline(never)]
fn run_pending() {
    std::iter::from_fn(|| PENDING.lock().pop_front()).for_each(|callback| callback());
}
