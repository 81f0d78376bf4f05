//! What keeps work moving when no caller does: a thread natively, a task in a browser.

#[cfg(not(target_family = "wasm"))]
mod clocks;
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

use crate::{Gpu, Ticket};

/// Enqueueing waits when this many jobs are unfinished, until half of them are.
const MAX_UNFINISHED: u64 = 4096;

impl Gpu {
    /// The job to wait for before more are enqueued, if the device is far behind.
    pub fn backlog(&self) -> Option<Ticket> {
        let Ticket(issued) = self.last_ticket();
        (!self.is_retired(Ticket(issued.saturating_sub(MAX_UNFINISHED)))).then(|| Ticket(issued - MAX_UNFINISHED / 2))
    }
}
