//! The blocking layer: waits, back-pressure and the progress thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::exit;
use crate::{Error, Gpu, Ticket};

/// Waking from a sleep costs tens of microseconds, which matters little once a wait has lasted this long.
const SPIN: Duration = Duration::from_millis(2);
/// The longest sleep inside the driver, which a lost device might never end.
const NAP: Duration = Duration::from_millis(50);
/// While there is work the progress thread looks this often, so that enqueueing never has to wake it.
const TICK: Duration = Duration::from_millis(1);
const TICKS_BEFORE_SLEEP: u32 = 100;
/// Pooled memory goes back to the driver after this long without work.
const IDLE_BEFORE_TRIM: Duration = Duration::from_secs(5);
/// Enqueueing waits when this many jobs are unfinished, until half of them are.
const MOST_UNFINISHED: u64 = 4096;

/// Wakes the progress thread.
#[derive(Default)]
pub(crate) struct Alarm {
    thread: OnceLock<Thread>,
    asleep: AtomicBool,
    /// Whether a waiting thread is spinning. One is enough to notice the GPU's answer.
    spinning: AtomicBool,
}

impl Alarm {
    pub fn ring(&self) {
        if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }

    pub fn on_work(&self) {
        exit::watch_this_thread();
        if self.asleep.load(Ordering::SeqCst) {
            self.ring();
        }
    }

    /// Natively, news only comes to a thread that is polling already.
    pub fn on_news(&self) {}
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.signals.alarm.ring();
    }
}

pub(crate) fn start(gpu: &Arc<Gpu>) -> Result<(), Error> {
    let weak = Arc::downgrade(gpu);
    let spawned = thread::Builder::new().name("wgcl-progress".into()).spawn(move || attend(&weak));
    let handle = spawned.map_err(|error| Error::Unavailable(error.to_string()))?;
    gpu.signals.alarm.thread.get_or_init(|| handle.thread().clone());
    exit::watch(gpu);
    Ok(())
}

/// The progress thread. It holds the device only while it works, so that the device can be dropped.
fn attend(gpu: &Weak<Gpu>) {
    let (mut seen, mut quiet_ticks) = (0, 0);
    let mut sleep = Some(TICK);
    loop {
        let slept_from = Instant::now();
        sleep.map_or_else(thread::park, thread::park_timeout);
        let Some(_working) = exit::permit() else { return };
        let Some(gpu) = gpu.upgrade() else { return };
        let alarm = &gpu.signals.alarm;
        alarm.asleep.store(false, Ordering::SeqCst);

        let issued = gpu.view.issued.load(Ordering::SeqCst);
        let is_quiet = || {
            gpu.is_retired(Ticket(seen))
                && gpu.view.issued.load(Ordering::SeqCst) == seen
                && !gpu.view.has_forgotten.load(Ordering::SeqCst)
        };
        if !is_quiet() {
            // Jobs that were here a tick ago have waited long enough for company.
            let urgent = gpu.tick(seen.max(gpu.awaited.load(Ordering::SeqCst)));
            (seen, quiet_ticks, sleep) = (issued, 0, Some(if urgent { Duration::ZERO } else { TICK }));
            continue;
        }
        gpu.deliver();
        quiet_ticks += 1;
        if quiet_ticks < TICKS_BEFORE_SLEEP {
            sleep = Some(TICK);
            continue;
        }
        let long_idle = slept_from.elapsed() >= IDLE_BEFORE_TRIM;
        if long_idle {
            gpu.trim();
        }
        alarm.asleep.store(true, Ordering::SeqCst);
        sleep = if is_quiet() { (!long_idle).then_some(IDLE_BEFORE_TRIM) } else { Some(TICK) };
    }
}

impl Gpu {
    /// One round of the progress thread. Says whether the next should follow at once.
    fn tick(&self, due: u64) -> bool {
        let awaited = || !self.is_retired(Ticket(self.awaited.load(Ordering::SeqCst)));
        // A thread that holds the lock, or spins, is making progress already.
        let engine = if awaited() { Some(self.engine.lock()) } else { self.engine.try_lock() };
        let Some(engine) = engine else { return false };
        let (held_up, oldest) = self.with_engine(engine, |engine| {
            engine.flush(due);
            (engine.is_held_up(), engine.oldest_submission())
        });
        self.deliver();
        let spinning = self.signals.alarm.spinning.load(Ordering::Relaxed);
        let urgent = oldest.is_some() && (awaited() || (held_up && !spinning));
        if urgent {
            self.ask_driver(wgpu::PollType::Wait { submission_index: oldest, timeout: Some(TICK) });
            self.absorb_news();
        } else if !spinning {
            self.poll();
        }
        urgent
    }

    /// Retires what the GPU has finished, and leaves wgpu alone where it can.
    fn listen(&self) {
        let Some(rung) = self.bell.as_ref().and_then(|bell| bell.last_rung()) else { return self.poll() };
        if self.signals.fence.fetch_max(rung, Ordering::Release) < rung {
            self.signals.announce();
        }
        self.absorb_news();
        if self.view.retired_serial.load(Ordering::Acquire) < rung {
            // Staging memory that is not pinned waits for wgpu to map it.
            self.poll();
        }
    }

    /// Blocks until the job is over: spins briefly, then sleeps.
    pub fn wait(&self, ticket: Ticket) -> Result<(), Error> {
        self.flush(ticket);
        if !self.is_retired(ticket) {
            self.listen();
        }
        let spinning = &self.signals.alarm.spinning;
        // A software device needs the cores more than we do.
        let may_spin = !self.is_software && !self.is_retired(ticket);
        if may_spin && !spinning.swap(true, Ordering::Relaxed) {
            let (mut since, mut news) = (Instant::now(), self.view.news.load(Ordering::Relaxed));
            while !self.is_retired(ticket) && since.elapsed() < SPIN {
                self.listen();
                // A long transfer keeps retiring pieces, and deserves the attention.
                let latest = self.view.news.load(Ordering::Relaxed);
                if latest != news {
                    (since, news) = (Instant::now(), latest);
                }
            }
            spinning.store(false, Ordering::Relaxed);
        }
        while !self.is_retired(ticket) {
            let oldest = self.engine.lock().oldest_submission();
            match oldest {
                _ if self.is_retired(ticket) => break,
                Some(_) => self.ask_driver(wgpu::PollType::Wait { submission_index: oldest, timeout: Some(NAP) }),
                // The job waits for another device to hand a storage over.
                None => thread::sleep(Duration::from_micros(50)),
            }
            self.advance();
        }
        self.deliver();
        self.signals.check()
    }

    /// Back-pressure: blocks while the device is far behind, which keeps memory flat however much is enqueued.
    pub fn throttle(&self) -> Result<(), Error> {
        let issued = self.view.issued.load(Ordering::Relaxed);
        if !self.is_retired(Ticket(issued.saturating_sub(MOST_UNFINISHED))) {
            self.wait(Ticket(issued - MOST_UNFINISHED / 2))?;
        }
        Ok(())
    }
}
