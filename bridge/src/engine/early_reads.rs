//! Ends a batch after a read, for a program that waits for the read while later launches run.
//!
//! A job is over only when its whole batch is. So a simulation that checks a flag in each step would wait for the rest
//! of the step too, and the GPU would then idle while the next is enqueued.

use super::stream::Tickets;
use crate::{Job, Op};

/// After so many reads that nobody waited for in that way, batches run on past reads again.
const MAX_NEEDLESS_SPLITS: u32 = 4;

#[derive(Default)]
pub(super) struct EarlyReads {
    /// The tickets of the last read with an event, and of the last launch.
    read: u64,
    launch: u64,
    splits_left: u32,
    /// The jobs between the last read that was awaited early and the last launch before that wait.
    followers: u64,
}

impl EarlyReads {
    pub fn recorded(&mut self, job: &Job, ticket: u64) {
        match job.ops.last() {
            Some(Op::Download(_)) if job.observer.is_some() => self.read = ticket,
            Some(op) if op.dispatch().is_some() => self.launch = ticket,
            _ => {}
        }
    }

    /// The last read, if launches follow it.
    pub fn latest(&self) -> Option<u64> {
        (1..self.launch).contains(&self.read).then_some(self.read)
    }

    /// Notes that someone asks for a job. Says whether launches follow it, which should run meanwhile.
    pub fn asked_for(&mut self, ticket: u64) -> bool {
        let is_early = self.latest() == Some(ticket);
        if is_early {
            (self.splits_left, self.followers) = (MAX_NEEDLESS_SPLITS, self.launch - self.read);
        }
        is_early
    }

    /// How many of the launches after a read may run before it. The rest must keep the GPU busy once the wait is over.
    pub fn spare_launches(&self) -> u64 {
        self.followers / 2
    }

    /// Whether the open batch should be submitted before a launch is recorded.
    pub fn splits_before_launch(&mut self, tickets: &Tickets) -> bool {
        let splits = self.splits_left > 0 && self.read > tickets.submitted;
        self.splits_left -= u32::from(splits);
        splits
    }
}
