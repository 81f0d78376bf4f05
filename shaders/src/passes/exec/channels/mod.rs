//! Compiles a kernel that can block on a channel into a stepper: a shader of one invocation, which takes the kernel up
//! where it left off, runs it until it blocks or has used its slice, and saves it again.
//!
//! Steppers run one after another, so they share the channels' buffer without atomics, and nothing ever spins. The
//! first word of that buffer changes whenever any of them gets anywhere.

pub(crate) mod rings;
pub(crate) mod stepper;
mod suspend;

use std::sync::Arc;

use crate::ir::{Channel, Module};

/// The room at the start of the channels' buffer, for the word that counts activity.
const CHANNELS_HEADER_BYTES: u64 = 16;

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
