//! Keeps a probe's output on disk, so that each adapter and driver runs it once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io, process};

use wgcl_bridge::{AdapterKind, Capabilities};

use super::Probe;

/// The file for one probe on one adapter. It ends with a checksum.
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
        let mut hasher = DefaultHasher::new();
        (&adapter.name, adapter.vendor_id, adapter.device_id, adapter.backend, &adapter.driver).hash(&mut hasher);
        (env!("CARGO_PKG_VERSION"), probe).hash(&mut hasher);
        let path = folder.join("probes").join(format!("{:016x}", hasher.finish()));
        Some(Entry { path, output_bytes: probe.input.len() })
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let bytes = fs::read(&self.path).ok()?;
        let (output, checksum) = bytes.split_at_checked(self.output_bytes)?;
        (checksum == crc32fast::hash(output).to_le_bytes()).then(|| output.to_vec())
    }

    pub fn save(&self, output: &[u8]) -> io::Result<()> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Other processes may be reading.
        let draft = self.path.with_extension(process::id().to_string());
        fs::write(&draft, [output, &crc32fast::hash(output).to_le_bytes()].concat())?;
        fs::rename(draft, &self.path)
    }
}
