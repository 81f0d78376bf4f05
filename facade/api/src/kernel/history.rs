//! Remembers, from run to run, the variant with which each large kernel was first launched.
//!
//! The next run compiles it as the kernel is created, beside the program's other remembered kernels. So the program
//! starts sooner, and one that times its first launch does not time a compile. A wrong guess only costs time.

use std::fs;
use std::path::PathBuf;

use wgcl_shaders::{KernelInfo, Variant};

use super::peers::is_large;
use crate::{Device, cache};

/// Kernels share so many files, which bounds the folder.
const FILES: u64 = 4096;

/// One kernel's file.
pub(super) struct History {
    path: PathBuf,
    key: u64,
}

impl History {
    /// `program` gives a hash of the sources and options.
    pub fn of(device: &Device, kernel: &KernelInfo, program: impl FnOnce() -> u64) -> Option<Self> {
        let folder = device.config().options.cache.as_ref().filter(|_| is_large(kernel))?;
        let key = cache::key((env!("CARGO_PKG_VERSION"), program(), &kernel.name, &device.opened().target));
        Some(Self { path: folder.join("launches").join(format!("{:03x}", key % FILES)), key })
    }

    /// Tells this kernel's variant from another's, and from bytes that another build of wgcl laid out differently.
    fn seal(&self, variant: &Variant) -> u64 {
        cache::key((self.key, variant))
    }

    /// The variant is forgotten, so a kernel that is no longer launched is compiled in vain only once.
    pub fn take(&self) -> Option<Variant> {
        let (seal, variant): (u64, Variant) = postcard::from_bytes(&cache::load(&self.path)?).ok()?;
        (seal == self.seal(&variant) && fs::remove_file(&self.path).is_ok()).then_some(variant)
    }

    pub fn save(&self, variant: &Variant) {
        // A folder that cannot be written costs the next run some time, and no more.
        let _ = postcard::to_allocvec(&(self.seal(variant), variant)).map(|bytes| cache::save(&self.path, &bytes));
    }
}
