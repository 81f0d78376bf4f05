//! The progress task. It runs when the script that enqueued work yields, and whenever the GPU answers.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use crate::{Error, Gpu, Ticket};

/// Wakes the progress task.
#[derive(Default)]
pub(crate) struct Wakeup {
    task: Mutex<Option<Waker>>,
    /// Callers that wait, each for a job.
    waiters: Mutex<Vec<(Ticket, Waker)>>,
}

impl Wakeup {
    pub fn wake(&self) {
        if let Some(waker) = &*self.task.lock() {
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

pub(crate) fn start(gpu: &Arc<Gpu>, _: &crate::Settings) -> Result<(), Error> {
    let gpu = Arc::downgrade(gpu);
    wasm_bindgen_futures::spawn_local(poll_fn(move |context| {
        let Some(gpu) = gpu.upgrade() else { return Poll::Ready(()) };
        *gpu.signals.wakeup.task.lock() = Some(context.waker().clone());
        gpu.flush(Ticket(gpu.snapshot.issued.load(Ordering::Acquire)));
        gpu.advance();
        gpu.wake_waiters();
        Poll::Pending
    }));
    Ok(())
}

impl Gpu {
    /// Whether the job is over. If not, the context is woken when it is.
    pub fn poll_retired(&self, ticket: Ticket, context: &mut Context) -> Poll<()> {
        if self.is_retired(ticket) {
            return Poll::Ready(());
        }
        let mut waiters = self.signals.wakeup.waiters.lock();
        if !waiters.iter().any(|(known, waker)| *known == ticket && waker.will_wake(context.waker())) {
            waiters.push((ticket, context.waker().clone()));
        }
        Poll::Pending
    }

    fn wake_waiters(&self) {
        self.signals.wakeup.waiters.lock().retain(|(ticket, waker)| {
            let is_over = self.is_retired(*ticket);
            if is_over {
                waker.wake_by_ref();
            }
            !is_over
        });
    }
}
