//! The progress task. It runs when the script that enqueued work yields, and whenever the GPU answers.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::{Error, Gpu, Ticket};

/// Wakes the progress task.
#[derive(Default)]
pub(crate) struct Wakeup(Mutex<Option<Waker>>);

impl Wakeup {
    pub fn wake(&self) {
        if let Some(waker) = &*self.0.lock() {
            waker.wake_by_ref();
        }
    }

    pub fn on_work(&self) {
        self.wake();
    }

    pub fn on_callback(&self) {
        self.wake();
    }
}

pub(crate) fn start(gpu: &Arc<Gpu>) -> Result<(), Error> {
    let gpu = Arc::downgrade(gpu);
    wasm_bindgen_futures::spawn_local(poll_fn(move |context| {
        let Some(gpu) = gpu.upgrade() else { return Poll::Ready(()) };
        *gpu.signals.wakeup.0.lock() = Some(context.waker().clone());
        gpu.flush(Ticket(gpu.snapshot.issued.load(Ordering::Acquire)));
        gpu.advance();
        Poll::Pending
    }));
    Ok(())
}
