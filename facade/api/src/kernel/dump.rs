//! Saves a shader, and its IR after each pass, for `WGCL_DUMP`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

use wgcl_shaders::Step;

/// The IR of one translation, with a file name for each step.
#[derive(Default)]
pub(super) struct Dump {
    steps: Vec<(String, String)>,
}

impl Dump {
    pub fn record(&mut self, step: &Step) {
        let name = format!("{:03}-{}-{:.100}.ir", self.steps.len(), step.pass, step.function.name);
        self.steps.push((name, step.listing().to_string()));
    }

    /// Writes `KERNEL-HASH.wgsl`, and the steps into the folder `KERNEL-HASH`. A translation that failed has no WGSL.
    pub fn save(&self, folder: &Path, kernel: &str, wgsl: Option<&str>) -> io::Result<()> {
        let mut hasher = DefaultHasher::new();
        wgsl.hash(&mut hasher);
        let stem = format!("{kernel:.100}-{:08x}", hasher.finish() as u32);
        fs::create_dir_all(folder.join(&stem))?;
        self.steps.iter().try_for_each(|(name, text)| fs::write(folder.join(&stem).join(name), text))?;
        wgsl.map_or(Ok(()), |wgsl| fs::write(folder.join(format!("{stem}.wgsl")), wgsl))
    }
}
