//! Keeps a probe's output on disk, so that each adapter and driver runs it once.

use std::io;
use std::path::{Path, PathBuf};

use wgcl_bridge::{AdapterKind, Capabilities};

use super::Probe;
use crate::cache;

/// The file for one probe on one adapter.
pub(super) struct Entry {
    path: PathBuf,
    output_bytes: usize,
}

impl Entry {
    /// `None` where the answers could change under the same name: a software adapter's depend on the CPU, and a driver
    /// that gives no version may have been updated.
    pub fn new(folder: &Path, adapter: &Capabilities, probe: &Probe) -> Option<Entry> {
        if adapter.kind == AdapterKind::Software || adapter.driver.is_empty() {
            return None;
        }
        let driver = (&adapter.name, adapter.vendor_id, adapter.device_id, adapter.backend, &adapter.driver);
        let path =
            folder.join("probes").join(format!("{:016x}", cache::key((driver, env!("CARGO_PKG_VERSION"), probe))));
        Some(Entry { path, output_bytes: probe.input.len() })
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        cache::load(&self.path).filter(|output| output.len() == self.output_bytes)
    }

    pub fn save(&self, output: &[u8]) -> io::Result<()> {
        cache::save(&self.path, output)
    }
}
