//! Keeps NVIDIA's GPU at full speed through a program's pauses.
//!
//! Its OpenCL driver holds the clocks up for as long as a context exists. Its Vulkan driver does so for three seconds
//! after a device is made, and then lets an idle GPU fall to a sixth of its speed. So we make an empty device now and
//! then. That blocks the process's submissions for a tenth of a second, and is therefore done only in a pause.
//! Short bursts of work do not hold the clocks. A CUDA context does, but breaks CUDA in a forked child.

use std::ops::Range;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(2500);
/// A shorter pause may lie between two frames. In a longer one, the GPU should save power.
const PAUSES: Range<Duration> = Duration::from_millis(250)..Duration::from_secs(30);

pub(super) struct Clocks {
    boosted_at: Instant,
}

impl Clocks {
    /// `None` for a device that needs no help, as far as is known.
    pub fn of(device: &wgpu::Device) -> Option<Self> {
        let info = device.adapter_info();
        let is_affected = (info.backend, info.vendor) == (wgpu::Backend::Vulkan, crate::NVIDIA);
        (cfg!(target_os = "linux") && is_affected).then(|| Self { boosted_at: Instant::now() })
    }

    /// Boosts the GPU if that is due. Gives the time at which to call again, should the pause last.
    pub fn hold(&mut self, idle_since: Instant, now: Instant, boost: impl FnOnce()) -> Option<Instant> {
        let due = |boosted_at: Instant| {
            Some((boosted_at + PERIOD).max(idle_since + PAUSES.start))
                .filter(|&due| due.max(now) < idle_since + PAUSES.end)
        };
        if due(self.boosted_at)? <= now {
            boost();
            self.boosted_at = now;
        }
        due(self.boosted_at)
    }
}

#[test]
fn boosts_come_only_in_a_pause_and_end_in_a_long_one() {
    let start = Instant::now();
    let at = |millis| start + Duration::from_millis(millis);
    let mut clocks = Clocks { boosted_at: start };
    let mut boosts_in = |pause: Range<u64>| {
        let (mut boosts, mut next) = (Vec::new(), Some(at(pause.start)));
        while let Some(now) = next.filter(|&now| now < at(pause.end)) {
            next = clocks.hold(at(pause.start), now, || boosts.push((now - start).as_millis()));
        }
        boosts
    };
    assert_eq!(boosts_in(1000..2000), []);
    assert_eq!(boosts_in(4000..4200), []);
    assert_eq!(boosts_in(5000..8000), [5250, 7750]);
    assert_eq!(boosts_in(9000..1_000_000), Vec::from_iter((10_250..39_000).step_by(2500)));
}
