//! The progress task. It runs when the script that enqueued work yields, and whenever the GPU answers.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::{Error, Gpu, Ticket};

/// Wakes the progress task.
#[derive(Default)]
pub(crate) struct Alarm(Mutex<Option<Waker>>);

impl Alarm {
    pub fn ring(&self) {
        if let Some(waker) = &*self.0.lock() {
            waker.wake_by_ref();
        }
    }

    pub fn on_work(&self) {
        self.ring();
    }

    pub fn on_news(&self) {
        self.ring();
    }
}

pub(crate) fn start(gpu: &Arc<Gpu>) -> Result<(), Error> {
    let gpu = Arc::downgrade(gpu);
    wasm_bindgen_futures::spawn_local(poll_fn(move |context| {
        let Some(gpu) = gpu.upgrade() else { return Poll::Ready(()) };
        *gpu.signals.alarm.0.lock() = Some(context.waker().clone());
        gpu.flush(Ticket(gpu.view.issued.load(Ordering::Acquire)));
        gpu.advance();
        Poll::Pending
    }));
    Ok(())
}
