//! Runs the user's program on wgcl, and gathers what its processes recorded.

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use anyhow::{Context, Result};
use wgcl_capture::{HostTimes, Profile, Settings, read_json, write_json};

use crate::interrupt;

/// A folder that only this user can read, since it holds the program's data. It goes when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let stamp = std::time::UNIX_EPOCH.elapsed()?.subsec_nanos();
        let folder = path::absolute(env::temp_dir().join(format!("wgcl-compare-{}-{stamp}", process::id())))?;
        builder.create(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// A run of the program.
pub struct Recording {
    /// How it ended, if it failed. Being stopped with Ctrl-C is no failure.
    pub failure: Option<String>,
    pub seconds: f64,
    pub processes: usize,
    /// The sum over its processes.
    pub profile: Profile,
}

pub fn record(mut command: Command, settings: &Settings, folder: &Path) -> Result<Recording> {
    write_json(&folder.join(Settings::FILE), settings)?;
    let start = Instant::now();
    let child = command.env(wgcl_capture::VARIABLE, folder).spawn();
    let mut child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if interrupt::is_insistent() {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(2));
    };
    let (seconds, was_stopped) = (start.elapsed().as_secs_f64(), interrupt::take());

    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path().join(Profile::FILE)).collect();
    files.retain(|file| file.is_file());
    files.sort();
    let profiles: Vec<Profile> = files.iter().map(|file| read_json(file)).collect::<Result<_>>()?;
    let failure = (!status.success() && !was_stopped).then(|| status.to_string());
    Ok(Recording { failure, seconds, processes: profiles.len(), profile: sum(profiles, settings.samples) })
}

fn sum(profiles: Vec<Profile>, most_samples: usize) -> Profile {
    let (mut sum, mut indices) = (Profile::default(), HashMap::new());
    for Profile { host, transfers, transfer_seconds, kernels } in profiles {
        sum.host = HostTimes {
            compiling: sum.host.compiling + host.compiling,
            launching: sum.host.launching + host.launching,
            waiting: sum.host.waiting + host.waiting,
            transferring: sum.host.transferring + host.transferring,
            other: sum.host.other + host.other,
            sampling: sum.host.sampling + host.sampling,
        };
        sum.transfers += transfers;
        sum.transfer_seconds += transfer_seconds;
        for kernel in kernels {
            let index = *indices.entry((kernel.program.clone(), kernel.name.clone())).or_insert(sum.kernels.len());
            let Some(known) = sum.kernels.get_mut(index) else {
                sum.kernels.push(kernel);
                continue;
            };
            known.launches += kernel.launches;
            known.seconds += kernel.seconds;
            known.samples.extend(kernel.samples);
            known.samples.sort_by_key(|sample| std::cmp::Reverse(sample.items));
            known.samples.truncate(most_samples);
        }
    }
    for kernel in &mut sum.kernels {
        // A process that was killed may have removed a sample since it wrote its profile.
        kernel.samples.retain(|sample| sample.folder.is_dir());
    }
    sum.kernels.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    sum
}
