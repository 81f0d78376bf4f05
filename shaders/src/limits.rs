//! The limits on source programs. `docs/language.md` states them.

/// The bytes in a source file and all its headers, or in a SPIR-V module.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// The tokens after preprocessing, and the items that initialisers expand to.
pub const MAX_TOKENS: usize = 10_000_000;
/// The tokens that macros and includes produce on the way there.
pub const MAX_EXPANSION_WORK: usize = 60_000_000;
/// The `#include` directives carried out.
pub const MAX_INCLUDES: usize = 100_000;
/// Headers inside headers.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// Brackets, operators, statements, types, macro arguments or calls inside one another.
pub const MAX_NESTING: usize = 512;
/// The parameters of a function or a macro.
pub const MAX_PARAMETERS: usize = 1024;
/// The functions of one name.
pub const MAX_OVERLOADS: usize = 1024;
/// The size of one type.
pub const MAX_OBJECT_BYTES: usize = 1 << 30;
/// The size of the private variables of a kernel and all that it calls.
pub const MAX_PRIVATE_BYTES: usize = 64 << 20;
/// The size of all the constants and program-scope variables in one unit.
pub const MAX_CONSTANT_BYTES: usize = 128 << 20;
/// The size of all the variables of a program that lie in global memory. Every adapter can bind so much.
pub const MAX_VARIABLE_BYTES: u64 = 128 << 20;
/// The size of all the channels in one unit.
pub const MAX_CHANNEL_BYTES: usize = 64 << 20;
/// The compute units of one autorun kernel.
pub const MAX_COMPUTE_UNITS: usize = 4096;
/// The operations in a kernel once every call is replaced by its function.
pub const MAX_INLINED_OPERATIONS: usize = 4_000_000;
/// The blocks of one SPIR-V function.
pub const MAX_BLOCKS: usize = 65_536;
/// Loops inside one another in SPIR-V.
pub const MAX_LOOP_NESTING: usize = 128;
/// The instructions and operands that translating a SPIR-V module visits.
pub const MAX_SPIRV_WORK: usize = 40_000_000;
/// The errors, and the warnings, in one build log.
pub const MAX_MESSAGES: usize = 50;

/// Room for every stage to recurse to the limits above. Only the part in use takes memory.
#[cfg(not(target_family = "wasm"))]
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack that is deep enough for any program within the limits, whatever the caller's is.
#[cfg(not(target_family = "wasm"))]
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread_local!(static IS_DEEP: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    let work = std::sync::Mutex::new(Some(work));
    let run = || work.lock().ok().and_then(|mut work| work.take()).expect("the work runs once")();
    if IS_DEEP.get() {
        return run();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("wgcl-compile".into()).stack_size(STACK_BYTES);
        let deep = || {
            IS_DEEP.set(true);
            run()
        };
        match thread.spawn_scoped(scope, deep) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            // The process can have no more threads; all but the deepest programs fit an ordinary stack.
            Err(_) => run(),
        }
    })
}

/// Runs `work`. WebAssembly has no threads, and its stack is sized when the module is linked.
#[cfg(target_family = "wasm")]
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}
