//! The blocking layer: waits, back-pressure and the progress thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::clocks::Clocks;
use super::exit;
use crate::engine::Engine;
use crate::{Error, Gpu, Settings, Ticket, vulkan};

/// Waking from a sleep costs tens of microseconds, which matters little once a wait has lasted this long.
const SPIN: Duration = Duration::from_millis(2);
/// The longest sleep inside the driver, which a lost device might never end.
const MAX_DRIVER_WAIT: Duration = Duration::from_millis(50);
/// While there is work the progress thread looks this often, so that enqueueing never has to wake it.
const TICK: Duration = Duration::from_millis(1);
const TICKS_BEFORE_SLEEP: u32 = 100;
/// Pooled memory goes back to the driver after this long without work.
const IDLE_BEFORE_TRIM: Duration = Duration::from_secs(5);

/// Wakes the progress thread.
#[derive(Default)]
pub(crate) struct Wakeup {
    thread: OnceLock<Thread>,
    asleep: AtomicBool,
    /// Whether a waiting thread is spinning. One is enough to notice the GPU's answer.
    spinning: AtomicBool,
}

impl Wakeup {
    pub fn wake(&self) {
        if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }

    pub fn on_work(&self) {
        exit::watch_this_thread();
        if self.asleep.load(Ordering::SeqCst) {
            self.wake();
        }
    }

    /// Natively, callbacks run only on a thread that is polling already.
    pub fn on_callback(&self) {}
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.signals.wakeup.wake();
    }
}

pub(crate) fn start(gpu: &Arc<Gpu>, settings: &Settings) -> Result<(), Error> {
    let (weak, clocks) = (Arc::downgrade(gpu), Clocks::of(&gpu.device).filter(|_| settings.holds_clocks));
    let spawned = thread::Builder::new().name("wgcl-progress".into()).spawn(move || run_progress_thread(&weak, clocks));
    let handle = spawned.map_err(|error| Error::Unavailable(error.to_string()))?;
    gpu.signals.wakeup.thread.get_or_init(|| handle.thread().clone());
    exit::watch(gpu);
    Ok(())
}

/// The progress thread. It holds the device only while it works, so that the device can be dropped.
fn run_progress_thread(gpu: &Weak<Gpu>, mut clocks: Option<Clocks>) {
    let (mut seen, mut quiet_ticks) = (0, 0);
    let (mut sleep, mut worked_at) = (Some(TICK), Instant::now());
    loop {
        sleep.map_or_else(thread::park, thread::park_timeout);
        let Some(_working) = exit::enter_driver() else { return };
        let Some(gpu) = gpu.upgrade() else { return };
        let wakeup = &gpu.signals.wakeup;
        wakeup.asleep.store(false, Ordering::SeqCst);

        let issued = gpu.snapshot.issued.load(Ordering::SeqCst);
        let is_quiet = || {
            gpu.is_retired(Ticket(seen))
                && gpu.snapshot.issued.load(Ordering::SeqCst) == seen
                && !gpu.snapshot.has_released.load(Ordering::SeqCst)
        };
        if !is_quiet() {
            // Jobs that were here a tick ago have waited long enough for others to share their batch.
            let urgent = gpu.tick(seen.max(gpu.awaited.load(Ordering::SeqCst)));
            (seen, quiet_ticks, sleep) = (issued, 0, Some(if urgent { Duration::ZERO } else { TICK }));
            worked_at = Instant::now();
            continue;
        }
        gpu.run_deferred();
        quiet_ticks += 1;
        if quiet_ticks < TICKS_BEFORE_SLEEP {
            sleep = Some(TICK);
            continue;
        }
        let now = Instant::now();
        let next_trim = Some(worked_at + IDLE_BEFORE_TRIM).filter(|&due| due > now);
        if next_trim.is_none() {
            gpu.trim();
        }
        let boost = || vulkan::open_and_close_device(&gpu.device);
        let next_boost = clocks.as_mut().and_then(|clocks| clocks.hold(worked_at, now, boost));
        let next = next_trim.into_iter().chain(next_boost).min();
        wakeup.asleep.store(true, Ordering::SeqCst);
        sleep = if is_quiet() { next.map(|next| next.saturating_duration_since(Instant::now())) } else { Some(TICK) };
    }
}

impl Gpu {
    /// One round of the progress thread. Says whether the next should follow at once.
    fn tick(&self, due: u64) -> bool {
        let awaited = || !self.is_retired(Ticket(self.awaited.load(Ordering::SeqCst)));
        // A thread that holds the lock, or spins, is making progress already.
        let engine = if awaited() { Some(self.engine.lock()) } else { self.engine.try_lock() };
        let Some(engine) = engine else { return false };
        let (stalled, oldest) = self.with_engine(engine, |engine| {
            engine.flush(due);
            (engine.is_stalled(), engine.oldest_submission())
        });
        self.run_deferred();
        let spinning = self.signals.wakeup.spinning.load(Ordering::Relaxed);
        let urgent = oldest.is_some() && (awaited() || (stalled && !spinning));
        if urgent {
            self.poll_driver(wgpu::PollType::Wait { submission_index: oldest, timeout: Some(TICK) });
            self.advance_if_signalled();
        } else if !spinning {
            self.poll();
        }
        urgent
    }

    /// Retires what the GPU has finished, and leaves wgpu alone where it can.
    fn poll_semaphore(&self) {
        let Some(signalled) = self.semaphore.as_ref().and_then(|semaphore| semaphore.last_signalled()) else {
            return self.poll();
        };
        if self.signals.fence.fetch_max(signalled, Ordering::Release) < signalled {
            self.signals.bump_epoch();
        }
        self.advance_if_signalled();
        if self.snapshot.retired_serial.load(Ordering::Acquire) < signalled {
            // Staging memory that is not pinned waits for wgpu to map it.
            self.poll();
        }
    }

    /// Blocks until the job is over: spins briefly, then sleeps.
    pub fn wait(&self, ticket: Ticket) -> Result<(), Error> {
        self.flush(ticket);
        if !self.is_retired(ticket) {
            self.poll_semaphore();
        }
        if !self.is_retired(ticket)
            && let Some(engine) = self.engine.try_lock()
        {
            self.with_engine(engine, Engine::encode_ahead);
        }
        let spinning = &self.signals.wakeup.spinning;
        // A software device needs the cores more than we do.
        let may_spin = !self.is_software && !self.is_retired(ticket);
        if may_spin && !spinning.swap(true, Ordering::Relaxed) {
            let (mut since, mut epoch) = (Instant::now(), self.snapshot.epoch.load(Ordering::Relaxed));
            while !self.is_retired(ticket) && since.elapsed() < SPIN {
                self.poll_semaphore();
                // A long transfer keeps retiring pieces, so the spin goes on.
                let latest = self.snapshot.epoch.load(Ordering::Relaxed);
                if latest != epoch {
                    (since, epoch) = (Instant::now(), latest);
                }
            }
            spinning.store(false, Ordering::Relaxed);
        }
        while !self.is_retired(ticket) {
            let oldest = self.engine.lock().oldest_submission();
            match oldest {
                _ if self.is_retired(ticket) => break,
                Some(_) => {
                    self.poll_driver(wgpu::PollType::Wait { submission_index: oldest, timeout: Some(MAX_DRIVER_WAIT) })
                }
                // The job waits for another device to evict a storage.
                None => thread::sleep(Duration::from_micros(50)),
            }
            self.advance();
        }
        self.run_deferred();
        self.signals.check()
    }

    /// Back-pressure: blocks while the device is far behind, which keeps memory flat however much is enqueued.
    pub fn throttle(&self) -> Result<(), Error> {
        self.backlog().map_or(Ok(()), |ticket| self.wait(ticket))
    }
}
