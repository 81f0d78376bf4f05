//! Chooses the launches to keep, within bounds of time and space.
//!
//! A kernel's first launch is always taken. Then come its launches 2, 5, 14, 41 and so on, which are odd and even in
//! turn, and any that is far larger than all before. The first stays, and the others give way to larger and later ones.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use wgcl::internal::WatchedLaunch;

use crate::sample::Draft;
use crate::{Program, Sample, Settings, describe};

/// No more of a process's kernels than this are sampled.
const MAX_KERNELS: usize = 1000;
/// Later launches are taken only while sampling has had less than this, and a quarter of the time since the start.
const FREE_SECONDS: f64 = 2.0;

pub struct Sampler {
    settings: Settings,
    folder: PathBuf,
    started: Instant,
    /// The time that sampling has cost the program.
    pub spent_seconds: f64,
    /// Of the samples on disk.
    bytes: u64,
    /// By the kernels' indices in the profile.
    pub kernels: HashMap<usize, Sampled>,
    programs: HashMap<String, Program>,
    drafts: Vec<(usize, Draft)>,
}

/// What has become of one kernel's launches.
#[derive(Default)]
pub struct Sampled {
    pub samples: Vec<Sample>,
    pub obstacle: Option<String>,
    next_launch: u64,
    most_items: u64,
}

impl Sampled {
    /// The sample that must go if there is one more than `room`.
    fn weakest(&self, room: usize) -> Option<usize> {
        let candidates = usize::from(room > 1)..self.samples.len();
        candidates.min_by_key(|&index| self.samples[index].items).filter(|_| self.samples.len() >= room)
    }
}

impl Sampler {
    pub fn new(settings: Settings, folder: PathBuf) -> Self {
        let (kernels, programs, drafts) = Default::default();
        Self { settings, folder, started: Instant::now(), spent_seconds: 0.0, bytes: 0, kernels, programs, drafts }
    }

    /// Considers launch `number` of the profile's kernel `index`, and says whether it tried to take it.
    pub fn offer(&mut self, launch: &WatchedLaunch, index: usize, number: u64, program: &str) -> bool {
        let items = launch.global.into_iter().fold(1, u64::saturating_mul);
        let kernel = self.kernels.entry(index).or_default();
        let is_due = number >= kernel.next_launch || items / 4 >= kernel.most_items;
        let allowance = FREE_SECONDS + self.started.elapsed().as_secs_f64() / 4.0;
        let has_time = kernel.samples.is_empty() || self.spent_seconds < allowance;
        let weakest = kernel.weakest(self.settings.samples).map(|weakest| &kernel.samples[weakest]);
        if !is_due || !has_time || weakest.is_some_and(|weakest| weakest.items > items) {
            return false;
        }
        let freed = weakest.map_or(0, |weakest| weakest.bytes);
        kernel.most_items = kernel.most_items.max(items);
        kernel.next_launch = if number >= kernel.next_launch { 3 * number - 1 } else { kernel.next_launch };

        let folder = self.folder.join(format!("kernel-{index}-launch-{number}"));
        match self.take(
            launch,
            index,
            program,
            Sample { launch: number, items, bytes: 0, folder: folder.clone() },
            freed,
        ) {
            Ok(draft) => {
                self.drafts.push((index, draft));
                self.note(index, items, "it was still waiting for an event when the program ended");
            }
            Err(error) => {
                let _ = fs::remove_dir_all(folder);
                self.note(index, items, &format!("{error:#}"));
            }
        }
        true
    }

    fn take(&mut self, launch: &WatchedLaunch, index: usize, hash: &str, sample: Sample, freed: u64) -> Result<Draft> {
        let Settings { max_bytes, ref kernels, .. } = self.settings;
        let is_chosen = kernels.is_empty() || kernels.iter().any(|part| launch.kernel().name.contains(part));
        ensure!(is_chosen, "--kernel does not name it");
        let is_allowed = index < MAX_KERNELS || !kernels.is_empty();
        ensure!(is_allowed, "only the first {MAX_KERNELS} kernels are sampled; name it with --kernel");
        let args = launch.args().map_err(|obstacle| anyhow!(obstacle))?;
        let (units, link_options) = launch.program().context("its program is not OpenCL C")?;

        let spans = describe::spans(&args);
        let (size, mebibytes) = (spans.iter().map(describe::size).sum::<u64>(), |bytes: u64| bytes.div_ceil(1 << 20));
        let (needed, enough) = (mebibytes(size), mebibytes(4 * size));
        ensure!(size <= max_bytes / 4, "its buffers have {needed} MiB, which takes --max-data {enough}");
        // Half of the room is kept for kernels that have not been seen yet.
        let room = if self.kernels[&index].samples.is_empty() { max_bytes } else { max_bytes / 2 };
        let in_memory: u64 = self.drafts.iter().map(|(_, draft)| draft.size()).sum();
        ensure!(
            in_memory + size <= max_bytes / 4 && self.bytes - freed + in_memory + size <= room,
            "other kernels' samples took all the room; raise --max-data, or name it with --kernel"
        );

        if !self.programs.contains_key(hash) {
            let saved = describe::save_program(&self.folder.join(format!("program-{hash}")), &units, link_options);
            self.programs.insert(hash.into(), saved.context("its source could not be saved")?);
        }
        let case = describe::case(launch, &args, &spans, self.programs[hash].clone(), &sample.folder);
        Draft::start(launch, &spans, case, sample).context("its data could not be saved")
    }

    /// Completes the drafts whose data has arrived, and gives the indices of their kernels.
    pub fn collect(&mut self) -> Vec<usize> {
        let mut changed = Vec::new();
        for (index, mut draft) in std::mem::take(&mut self.drafts) {
            match draft.finish() {
                Ok(false) => {
                    self.drafts.push((index, draft));
                    continue;
                }
                Ok(true) => self.keep(index, draft.sample),
                Err(error) => self.note(index, draft.sample.items, &format!("its data could not be saved: {error:#}")),
            }
            changed.push(index);
        }
        changed
    }

    fn keep(&mut self, index: usize, sample: Sample) {
        let kernel = self.kernels.entry(index).or_default();
        if let Some(weakest) = kernel.weakest(self.settings.samples) {
            let Sample { bytes, folder, .. } = kernel.samples.remove(weakest);
            self.bytes -= bytes;
            // The command removes all that is left.
            let _ = fs::remove_dir_all(folder);
        }
        self.bytes += sample.bytes;
        kernel.obstacle.take_if(|_| sample.items >= kernel.most_items);
        kernel.samples.push(sample);
    }

    /// Says why a launch is missing, unless one as large was kept.
    fn note(&mut self, index: usize, items: u64, obstacle: &str) {
        let kernel = self.kernels.entry(index).or_default();
        match kernel.samples.iter().map(|sample| sample.items).max() {
            None => kernel.obstacle = Some(obstacle.into()),
            Some(kept) if kept < items => kernel.obstacle = Some(format!("a larger launch is missing: {obstacle}")),
            Some(_) => {}
        }
    }
}
