//! The timeline, in the JSON trace format that Perfetto opens.

use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use wgcl_bridge::BatchRecord;
use wgcl_shaders::KernelInfo;

use crate::watch::watcher;
use crate::{Accounts, Result};

const ENDING: &str = "\n]\n";
const FLUSH_BYTES: usize = 64 << 10;

/// Passes what happens to a trace file, to the process's watcher, or to both. The file is complete JSON after every
/// flush. Names are identifiers, so they need no escaping.
pub struct Trace(Option<Mutex<Writer>>);

struct Writer {
    file: File,
    pending: String,
}

impl Trace {
    pub(crate) fn create(path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(watcher().map(|_| Self(None))) };
        let create = || {
            let mut file = File::create(path)?;
            write!(file, r#"[{{"ph":"M","name":"process_name","pid":1,"args":{{"name":"Calls"}}}}{ENDING}"#)?;
            io::Result::Ok(Self(Some(Mutex::new(Writer { file, pending: String::new() }))))
        };
        create()
            .map_err(|cause| error!(INVALID_VALUE, "the trace {} cannot be written: {cause}", path.display()))
            .inspect(|trace| {
                trace.add(format_args!(r#""ph":"M","name":"process_name","pid":2,"args":{{"name":"GPU"}}"#))
            })
            .map(Some)
    }

    /// A call that this thread began at `start` and has just ended.
    pub fn call(&self, name: &str, start: u64) {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed));
        let end = wgcl_bridge::now();
        self.span("call", name, (1, THREAD.with(|&id| id as usize)), start, end);
        watcher().inspect(|watcher| watcher.call(name, start..end));
    }

    /// A command, from its start on the GPU to its end.
    pub(crate) fn command(&self, label: &str, kernel: Option<&Arc<KernelInfo>>, device: usize, start: u64, end: u64) {
        self.span("command", kernel.map_or(label, |kernel| &kernel.name), (2, device + 1), start, end);
        watcher().inspect(|watcher| watcher.command(label, kernel, start..end));
    }

    fn span(&self, category: &str, name: &str, (process, track): (u32, usize), start: u64, end: u64) {
        let (ts, dur) = (micros(start), micros(end.saturating_sub(start)));
        self.add(format_args!(
            r#""ph":"X","cat":"{category}","name":"{name}","pid":{process},"tid":{track},"ts":{ts},"dur":{dur}"#
        ));
    }

    /// Batches overlap, so they are asynchronous spans.
    pub(crate) fn batch(&self, &BatchRecord { submitted, retired, steps, accounts }: &BatchRecord) {
        for (phase, ts) in [('b', micros(submitted)), ('e', micros(retired))] {
            self.add(format_args!(
                r#""ph":"{phase}","cat":"batch","name":"batch","id":{submitted},"pid":2,"ts":{ts},"args":{{"steps":{steps}}}"#
            ));
        }
        let (Accounts { live, pooled, in_flight, .. }, ts) = (accounts, micros(retired));
        self.add(format_args!(
            r#""ph":"C","name":"pool bytes","pid":2,"ts":{ts},"args":{{"live":{live},"pooled":{pooled},"in flight":{in_flight}}}"#
        ));
    }

    fn add(&self, fields: fmt::Arguments) {
        let Some(mut writer) = self.0.as_ref().map(Mutex::lock) else { return };
        write!(writer.pending, ",\n{{{fields}}}").expect("a string takes any text");
        if writer.pending.len() > FLUSH_BYTES {
            writer.flush();
        }
    }

    /// Writes out all that has been recorded.
    pub fn flush(&self) {
        self.0.iter().for_each(|writer| writer.lock().flush());
        watcher().inspect(|watcher| watcher.flush());
    }
}

impl Writer {
    fn flush(&mut self) {
        self.pending += ENDING;
        let rewound = self.file.seek(SeekFrom::End(-(ENDING.len() as i64)));
        if let Err(error) = rewound.and_then(|_| self.file.write_all(self.pending.as_bytes())) {
            tracing::warn!("the trace is incomplete: {error}");
        }
        self.pending.clear();
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.flush();
    }
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1e3
}
