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

    /// Turns one batch's `ticks`, in the order written, into host times.
    pub fn place(&mut self, ticks: &mut [u64], submitted: u64, retired: u64) {
        // A driver may skip a stamp and leave zero; it then takes its neighbour's value.
        let mut floor = ticks.iter().copied().find(|&tick| tick != 0).unwrap_or(0);
        let origin = *self.origin.get_or_insert(floor);
        for tick in ticks.iter_mut() {
            floor = floor.max(*tick);
            *tick = (floor.saturating_sub(origin) as f64 * self.nanos_per_tick) as u64;
        }
        let (Some(&first), Some(&last)) = (ticks.first(), ticks.last()) else { return };
        let earliest = submitted.max(self.latest);
        self.offset = self.offset.min(retired as i64 - last as i64).max(earliest as i64 - first as i64);
        for tick in ticks {
            *tick = tick.saturating_add_signed(self.offset).min(retired.max(earliest));
            self.latest = *tick;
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
        timeline.place(&mut first, 500, 900);
        assert_eq!(first, [500, 600]);
        let mut drifted = [1_009_000, 0, 1_009_010];
        timeline.place(&mut drifted, 1000, 2000);
        assert_eq!(drifted, [1980, 1980, 2000]);
    }
}
