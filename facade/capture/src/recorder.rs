//! Adds up a process's times, and keeps its profile on disk.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::{env, fs, process};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use wgcl::internal::shaders::KernelInfo;
use wgcl::internal::{WatchedLaunch, Watcher, now};

use crate::sampler::Sampler;
use crate::{KernelProfile, Profile, Settings, read_json, write_json};

/// The profile is saved as the program runs, since it may be killed: after at least this long, and after
/// `PAUSE_FACTOR` times as long as saving takes.
const MIN_PAUSE_NANOS: u64 = 20_000_000;
const PAUSE_FACTOR: u64 = 100;
/// A launch that takes longer to enqueue may have waited for the device to catch up.
const SLOW_LAUNCH_NANOS: u64 = 200_000;

/// The nanoseconds of the call that this thread is in which have been counted already.
fn counted(change: impl FnOnce(u64) -> u64) -> u64 {
    thread_local!(static COUNTED: Cell<u64> = const { Cell::new(0) });
    COUNTED.try_with(|counted| counted.replace(change(counted.get()))).unwrap_or(0)
}

pub struct Recorder {
    /// Taken under a device's lock, and so never held while wgcl is called.
    totals: Mutex<Totals>,
    sampler: Mutex<Sampler>,
    /// The profile's file, and when to write it next.
    file: Mutex<(PathBuf, u64)>,
}

#[derive(Default)]
struct Totals {
    profile: Profile,
    /// Each build of a kernel, by an address that the `Weak` keeps from being reused, with its index in the profile.
    builds: HashMap<usize, (Weak<KernelInfo>, usize)>,
    /// By program and name, since some programs build the same source again and again.
    indices: HashMap<(String, String), usize>,
    last_kernel_end: u64,
}

fn seconds(nanos: u64) -> f64 {
    nanos as f64 / 1e9
}

impl Totals {
    fn index_of(&self, kernel: &Arc<KernelInfo>) -> Option<usize> {
        self.builds.get(&Arc::as_ptr(kernel).addr()).map(|&(_, index)| index)
    }

    fn add_build(&mut self, kernel: &Arc<KernelInfo>, new: KernelProfile) -> usize {
        let index = *self.indices.entry((new.program.clone(), new.name.clone())).or_insert_with(|| {
            self.profile.kernels.push(new);
            self.profile.kernels.len() - 1
        });
        self.builds.insert(Arc::as_ptr(kernel).addr(), (Arc::downgrade(kernel), index));
        index
    }

    /// Counts as waiting the part of a call during which kernels still ran, and gives the seconds that are left.
    fn beyond_waiting(&mut self, time: Range<u64>) -> f64 {
        let free = self.last_kernel_end.clamp(time.start, time.end);
        self.profile.host.waiting += seconds(free - time.start);
        seconds(time.end - free)
    }

    fn add_call(&mut self, name: &str, time: Range<u64>) {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let (whole, host) = (seconds(time.end - time.start), &mut self.profile.host);
        if has(&["NDRange", "EnqueueTask"]) && time.end - time.start > SLOW_LAUNCH_NANOS {
            let launching = self.beyond_waiting(time);
            self.profile.host.launching += launching;
        } else if has(&["NDRange", "EnqueueTask", "SetKernel", "Flush"]) {
            host.launching += whole;
        } else if has(&["Finish", "clWaitForEvents", "GetEventInfo"]) {
            host.waiting += whole;
        } else if has(&["BuildProgram", "CompileProgram", "LinkProgram", "CreateProgram", "CreateKernel"]) {
            host.compiling += whole;
        } else if has(&["Read", "Write", "Copy", "Fill", "Map", "Unmap", "Migrate", "Memcpy", "Memset"]) {
            let moving = self.beyond_waiting(time);
            self.profile.host.transferring += moving;
        } else {
            host.other += whole;
        }
    }
}

impl Recorder {
    pub fn new(root: &Path) -> Result<Self> {
        let settings: Settings = read_json(&root.join(Settings::FILE))?;
        // A process may load two copies of the driver, and its number may have been another's.
        let mut names = (0..100).map(|copy| root.join(format!("{}-{copy}", process::id())));
        let folder = names.find(|folder| fs::create_dir(folder).is_ok()).context("its folder cannot be made")?;
        let file = Mutex::new((folder.join(Profile::FILE), 0));
        Ok(Self { totals: Mutex::default(), sampler: Mutex::new(Sampler::new(settings, folder)), file })
    }

    /// The index of a launch's kernel in the profile.
    fn index_of(&self, launch: &WatchedLaunch) -> usize {
        if let Some(index) = self.totals.lock().index_of(launch.kernel()) {
            return index;
        }
        let mut hasher = DefaultHasher::new();
        launch.program().hash(&mut hasher);
        let new = KernelProfile {
            name: launch.kernel().name.clone(),
            program: format!("{:016x}", hasher.finish()),
            device: launch.device().index(),
            // JSON holds only text.
            directory: env::current_dir().ok().filter(|path| path.to_str().is_some()).unwrap_or_default(),
            ..KernelProfile::default()
        };
        self.totals.lock().add_build(launch.kernel(), new)
    }

    /// Completes what samples it can, and brings their kernels and `also` up to date in the profile.
    fn collect(&self, sampler: &mut Sampler, also: Option<usize>) -> bool {
        let changed: Vec<usize> = sampler.collect().into_iter().chain(also).collect();
        for &index in &changed {
            let (kernel, sampled) = (&mut self.totals.lock().profile.kernels[index], &sampler.kernels[&index]);
            (kernel.samples, kernel.obstacle) = (sampled.samples.clone(), sampled.obstacle.clone());
        }
        changed.iter().any(|index| !sampler.kernels[index].samples.is_empty())
    }

    fn save(&self, at_once: bool) {
        let (start, (path, due)) = (now(), &mut *self.file.lock());
        if at_once || start >= *due {
            let (profile, draft) = (self.totals.lock().profile.clone(), path.with_extension("draft"));
            // With a full disk, the last profile that was whole remains.
            let _ = write_json(&draft, &profile).and_then(|()| Ok(fs::rename(&draft, &path)?));
            let end = now();
            *due = end + MIN_PAUSE_NANOS.max(PAUSE_FACTOR * (end - start)).min(1_000_000_000);
        }
    }
}

impl Watcher for Recorder {
    fn call(&self, name: &str, time: Range<u64>) {
        let nanos = time.end - time.start;
        if name.starts_with("compile ") {
            self.totals.lock().profile.host.compiling += seconds(nanos);
            counted(|counted| counted + nanos);
        } else if name.starts_with("cl") {
            self.totals.lock().add_call(name, time.start + counted(|_| 0).min(nanos)..time.end);
            let has_new_sample = self.sampler.try_lock().is_some_and(|mut sampler| self.collect(&mut sampler, None));
            self.save(has_new_sample);
        }
    }

    fn command(&self, label: &str, kernel: Option<&Arc<KernelInfo>>, time: Range<u64>) {
        // A command that failed may have no times.
        let spent = if time.start == 0 { 0.0 } else { seconds(time.end.saturating_sub(time.start)) };
        let totals = &mut *self.totals.lock();
        if let Some(index) = kernel.and_then(|kernel| totals.index_of(kernel)) {
            totals.profile.kernels[index].seconds += spent;
            totals.profile.kernels[index].first_seconds.get_or_insert(spent);
            totals.last_kernel_end = totals.last_kernel_end.max(time.end);
        } else if ["read", "write", "copy", "fill", "map", "unmap", "migrate"].contains(&label) {
            totals.profile.transfers += 1;
            totals.profile.transfer_seconds += spent;
        }
    }

    fn launch(&self, launch: &WatchedLaunch) {
        let (start, index) = (now(), self.index_of(launch));
        let mut sampler = self.sampler.lock();
        let (number, program) = {
            let kernel = &mut self.totals.lock().profile.kernels[index];
            kernel.launches += 1;
            (kernel.launches, kernel.program.clone())
        };
        if sampler.offer(launch, index, number, &program) {
            // The launch may be the one that ends the process.
            let has_sample = self.collect(&mut sampler, Some(index));
            self.save(has_sample);
        }
        let (end, totals) = (now(), &mut *self.totals.lock());
        let sampling = totals.beyond_waiting(start..end);
        totals.profile.host.sampling += sampling;
        sampler.spent_seconds += sampling;
        counted(|counted| counted + (end - start));
    }

    fn flush(&self) {
        if let Some(mut sampler) = self.sampler.try_lock() {
            self.collect(&mut sampler, None);
        }
        self.save(true);
    }
}
