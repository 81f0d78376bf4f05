//! One timeline for the host and the GPUs.

use std::sync::LazyLock;

use web_time::Instant;

/// Nanoseconds on the host's monotonic clock. Never zero.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// Places a GPU's timestamps on the host's clock.
///
/// WebGPU does not relate the two clocks, but a batch runs after it is submitted and before it is seen to end. The
/// offset between them moves only as far as those bounds demand, and durations inside a batch stay as measured.
#[derive(Debug)]
pub(crate) struct Timeline {
    nanos_per_tick: f64,
    origin: Option<u64>,
    offset: i64,
    latest: u64,
}

impl Timeline {
    pub fn new(nanos_per_tick: f32) -> Self {
        Self { nanos_per_tick: nanos_per_tick.into(), origin: None, offset: i64::MIN / 2, latest: 0 }
    }

    /// Turns one batch's `ticks`, in the order written, into host times. `is_end` says which of them end a job.
    pub fn place(&mut self, ticks: &mut [u64], is_end: impl Fn(usize) -> bool, submitted: u64, retired: u64) {
        let earliest = submitted.max(self.latest);
        let latest = retired.max(earliest);
        let written = || ticks.iter().copied().filter(|&tick| tick != 0);
        if let (Some(first), Some(last)) = (written().next(), written().max()) {
            let origin = *self.origin.get_or_insert(first);
            let nanos = |tick: u64| (tick.saturating_sub(origin) as f64 * self.nanos_per_tick) as i64;
            self.offset = self.offset.min(retired as i64 - nanos(last)).max(earliest as i64 - nanos(first));
            for tick in ticks.iter_mut().filter(|tick| **tick != 0) {
                *tick = nanos(*tick).saturating_add(self.offset).clamp(earliest as i64, latest as i64) as u64;
                // Only measured times bind the next batch, whose durations a late guess would squeeze.
                self.latest = self.latest.max(*tick);
            }
        }
        // A driver may skip a stamp and leave zero. The job then starts at the stamp before, or ends at the next.
        let mut next = latest;
        for (index, tick) in ticks.iter_mut().enumerate().rev() {
            if *tick != 0 {
                next = *tick;
            } else if is_end(index) {
                *tick = next;
            }
        }
        let mut floor = earliest;
        for tick in ticks {
            floor = floor.max(*tick);
            *tick = floor;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Timeline;

    #[test]
    fn durations_survive_and_stay_inside_the_batch() {
        let mut timeline = Timeline::new(2.0);
        let mut first = [1_000_000, 1_000_050];
        timeline.place(&mut first, |index| index == 1, 500, 900);
        assert_eq!(first, [500, 600]);
        let mut drifted = [1_009_000, 0, 1_009_010];
        timeline.place(&mut drifted, |index| index == 2, 1000, 2000);
        assert_eq!(drifted, [1980, 1980, 2000]);
    }

    #[test]
    fn a_job_with_skipped_stamps_spans_the_gap() {
        let mut timeline = Timeline::new(1.0);
        let mut ticks = [5000, 5010, 0, 0, 5050, 5060, 0, 0];
        timeline.place(&mut ticks, |index| index % 2 == 1, 100, 200);
        assert_eq!(ticks, [100, 110, 110, 150, 150, 160, 160, 200]);
        let mut next = [5070, 5100];
        timeline.place(&mut next, |index| index == 1, 110, 201);
        assert_eq!(next, [170, 200]);
    }
}
