//! Compiles a kernel that can block on a channel into a stepper: a shader of one invocation, which takes the kernel up
//! where it left off, runs it until it blocks or has used its slice, and saves it again.
//!
//! Steppers run one after another, so they share the channels' buffer without atomics, and nothing ever spins. The
//! first word of that buffer changes whenever any of them gets anywhere.

mod drive;
mod resume;
mod transfer;

use std::sync::Arc;

use crate::ir::{Channel, Function, Line, Module, Transfer};
use crate::optimize::{Constants, optimize};
use crate::{KernelInfo, SpecializeError, Variant};

/// The room at the start of the channels' buffer, for the word that counts activity.
const CHANNELS_HEADER_BYTES: u64 = 16;

/// The words at the start of a frame buffer.
const FINISHED: u32 = 0;
const POLLING: u32 = 1;
/// The count of activity when the last slice ended.
const SEEN: u32 = 2;
/// The work-item whose turn it is, within its group; then that group's three coordinates.
const ITEM: u32 = 3;
const GROUP: u32 = 4;
/// Some work-item of the group stands at a barrier; the group has passed one.
const AT_BARRIER: u32 = 7;
const PAST_BARRIER: u32 = 8;
/// For each unit two words: the number of the transfer that last found no room or item, from 1, and its channel's index.
const WAITS: u32 = 9;

/// A program's channels, each with its offset in their buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChannelMap {
    pub channels: Vec<(Channel, u64)>,
    pub bytes: u64,
}

impl ChannelMap {
    /// Units that declare the same channel share it.
    pub fn of(modules: &[Arc<Module>]) -> ChannelMap {
        let mut map = ChannelMap { channels: Vec::new(), bytes: CHANNELS_HEADER_BYTES };
        for channel in modules.iter().flat_map(|module| &module.channels) {
            if map.channels.iter().all(|(known, _)| known != channel) {
                map.channels.push((channel.clone(), map.bytes));
                map.bytes += channel.bytes();
            }
        }
        map
    }
}

/// A transfer in the source.
#[derive(Clone, Debug)]
struct Site {
    channel: Arc<Channel>,
    transfer: Transfer,
    line: Option<Line>,
}

/// What the host needs to step a kernel. Each launch, and each autorun kernel, has a frame buffer that starts as zeros.
#[derive(Clone, Debug)]
pub struct Stepper {
    /// The size of the frame buffer.
    pub frame_bytes: u64,
    /// The length of the frame buffer's start that [`Stepper::progress`] reads.
    pub status_bytes: u64,
    kernel: String,
    units: Option<[u32; 3]>,
    sites: Vec<Site>,
}

/// How far a stepped kernel has got.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Every work-item has returned.
    pub finished: bool,
    /// It is not blocked, but its last slice achieved nothing.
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
            let Site { channel, transfer, line } = self.sites.get((site as usize).checked_sub(1)?)?;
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

/// Turns an optimised entry point into a stepper.
pub(super) fn compile(
    entry: &Function,
    kernel: &KernelInfo,
    variant: &Variant,
    channels: &ChannelMap,
    constants: &Constants,
) -> Result<(Function, Stepper), SpecializeError> {
    let (expanded, sites) = transfer::expand(entry, channels, kernel.autorun.is_some());
    let (function, frame) = drive::drive(&optimize(expanded, constants), kernel.autorun, variant, channels)?;
    let stepper = Stepper {
        frame_bytes: frame.bytes,
        status_bytes: frame.status_bytes.into(),
        kernel: kernel.name.clone(),
        units: kernel.autorun,
        sites,
    };
    Ok((optimize(function, constants), stepper))
}
