//! What keeps work moving when no caller does: a thread natively, a task in a browser.

#[cfg(not(target_family = "wasm"))]
mod exit;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub use exit::is_exiting;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::{Wakeup, start};
#[cfg(target_family = "wasm")]
pub(crate) use web::{Wakeup, start};
