//! All that differs between a process and a program that Emscripten has built for a page.

#[cfg(target_family = "wasm")]
mod emscripten;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub use emscripten::*;
#[cfg(not(target_family = "wasm"))]
pub use native::*;
