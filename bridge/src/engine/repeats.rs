//! Encodes a batch ahead of time, for a program that keeps repeating the same few and waits for each.
//!
//! wgpu cannot submit commands twice, and encoding them is a large part of a short round trip. So a thread that has to
//! wait anyway encodes the batch that should come next. If another comes, those commands are dropped.

use std::collections::VecDeque;

use super::commands::Commands;
use super::schedule::Planned;

/// The most batches in a cycle.
const MAX_PERIOD: usize = 4;
/// A longer batch takes so long to encode that the end of the wait might be missed.
const MAX_DISPATCHES: usize = 64;

#[derive(Default)]
pub(super) struct Repeats {
    /// The last batches, the latest first. They hold nothing but dispatches.
    recent: VecDeque<Vec<Planned>>,
    /// The commands of one of them, by its place.
    ready: Option<(usize, wgpu::CommandBuffer)>,
}

impl Repeats {
    /// The commands for these dispatches, if they are ready.
    pub fn take(&mut self, dispatches: &[Planned]) -> Option<wgpu::CommandBuffer> {
        self.ready.take().filter(|(place, _)| self.recent[*place] == dispatches).map(|(_, commands)| commands)
    }

    /// Notes the dispatches of a batch that was submitted, and gives an empty list in return.
    pub fn note(&mut self, dispatches: Vec<Planned>, had_nothing_else: bool) -> Vec<Planned> {
        self.ready = None;
        let mut spare = if !had_nothing_else || dispatches.len() > MAX_DISPATCHES {
            self.recent.clear();
            dispatches
        } else {
            self.recent.push_front(dispatches);
            (self.recent.len() > 2 * MAX_PERIOD).then(|| self.recent.pop_back()).flatten().unwrap_or_default()
        };
        spare.clear();
        spare
    }

    /// Encodes the next batch, if the last ones are the same cycle twice.
    #[cfg(not(target_family = "wasm"))]
    pub fn encode_next(&mut self, device: &wgpu::Device) {
        if self.ready.is_some() {
            return;
        }
        let is_period = |&period: &usize| (0..period).all(|place| self.recent[place] == self.recent[place + period]);
        if let Some(period) = (1..=self.recent.len() / 2).find(is_period) {
            let mut commands = Commands::default();
            commands.dispatch(device, &self.recent[period - 1]);
            self.ready = commands.finish().map(|commands| (period - 1, commands));
        }
    }

    /// Lets go of every buffer and pipeline.
    pub fn clear(&mut self) {
        self.ready = None;
        self.recent.clear();
    }
}
