//! How the host runs a kernel with channels, a slice at a time.

use std::sync::Arc;

use crate::ir::{Channel, Line, Transfer};

/// The words at the start of a frame buffer.
pub(crate) const FINISHED: u32 = 0;
pub(crate) const POLLING: u32 = 1;
/// The count of activity when the last slice ended.
pub(crate) const SEEN: u32 = 2;
/// The work-item whose turn it is, within its group; then that group's three coordinates.
pub(crate) const ITEM: u32 = 3;
pub(crate) const GROUP: u32 = 4;
/// Some work-item of the group stands at a barrier; the group has passed one.
pub(crate) const AT_BARRIER: u32 = 7;
pub(crate) const PAST_BARRIER: u32 = 8;
/// For each unit two words: the number of the transfer that last found no room or item, from 1, and its channel's
/// index.
pub(crate) const WAITS: u32 = 9;

/// A transfer in the source.
#[derive(Clone, Debug)]
pub(crate) struct TransferSite {
    pub channel: Arc<Channel>,
    pub transfer: Transfer,
    pub line: Option<Line>,
}

/// What the host needs to step a kernel. Each launch, and each autorun kernel, has a frame buffer that starts as zeros.
#[derive(Clone, Debug)]
pub struct Stepper {
    /// The size of the frame buffer.
    pub frame_bytes: u64,
    /// The length of the frame buffer's start that [`Stepper::progress`] reads.
    pub status_bytes: u64,
    pub(crate) kernel: String,
    pub(crate) units: Option<[u32; 3]>,
    pub(crate) sites: Vec<TransferSite>,
}

/// How far a stepped kernel has got.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Every work-item has returned.
    pub finished: bool,
    /// It is not blocked, but its last slice made no progress.
    pub polling: bool,
    waits: Vec<[u32; 2]>,
}

impl Stepper {
    /// Decodes the start of a frame buffer.
    pub fn progress(&self, status: &[u32]) -> Progress {
        let waits = status[WAITS as usize..].as_chunks().0.to_vec();
        Progress { finished: status[FINISHED as usize] != 0, polling: status[POLLING as usize] != 0, waits }
    }

    /// A sentence for each unit that waits for a channel.
    pub fn waits(&self, progress: &Progress) -> Vec<String> {
        let describe = |(unit, &[site, index]): (u32, &[u32; 2])| {
            let TransferSite { channel, transfer, line } = self.sites.get((site as usize).checked_sub(1)?)?;
            let unit = match self.units {
                Some([1, 1, 1]) => " (autorun)".into(),
                Some([_, 1, 1]) => format!(" (autorun, unit {unit})"),
                Some([x, y, _]) => format!(" (autorun, unit {}, {}, {})", unit % x, unit / x % y, unit / x / y),
                None => String::new(),
            };
            let verb = match (transfer.blocking, transfer.write) {
                (true, true) => "waits to write to",
                (true, false) => "waits to read from",
                (false, _) => "polls",
            };
            let mut inner = channel.count();
            let mut subscript = |&length: &u32| {
                inner /= length.max(1);
                format!("[{}]", index / inner.max(1) % length.max(1))
            };
            let state = match (index < channel.count(), transfer.write) {
                (false, _) => " with a subscript out of range".into(),
                (true, true) => format!(", which is full (depth {})", channel.depth),
                (true, false) => ", which is empty".into(),
            };
            let subscripts: String =
                channel.dimensions.iter().filter(|_| index < channel.count()).map(&mut subscript).collect();
            let place = line.as_ref().map_or(String::new(), |line| format!(", at {}:{}", line.file, line.number));
            Some(format!("kernel {}{unit} {verb} channel {}{subscripts}{state}{place}", self.kernel, channel.name))
        };
        (0..).zip(&progress.waits).filter_map(describe).collect()
    }
}
