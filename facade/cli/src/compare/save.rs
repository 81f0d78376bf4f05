//! Copies a case out of the scratch folder, for the user to keep.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wgcl_capture::{Case, Expected};

/// Saves it in a new folder under `parent` that is named for its kernel, and gives that folder.
pub fn save(case: &Case, parent: &Path) -> Result<PathBuf> {
    let stem = format!("{:.100}", case.kernel.replace(|c: char| !c.is_alphanumeric(), "_"));
    let mut folders = (1..).map(|copy| parent.join(if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") }));
    let folder = folders.find(|folder| fs::symlink_metadata(folder).is_err()).unwrap_or_default();
    copy(case, &folder).with_context(|| format!("cannot save {}", folder.display()))?;
    Ok(folder)
}

fn copy(case: &Case, folder: &Path) -> Result<()> {
    let texts = case.program.units.iter().flat_map(|unit| unit.includes.values().chain([&unit.file]));
    let expected = case.outputs().filter_map(|(.., output)| match &output.expected {
        Some(Expected::File(file)) => Some(file),
        _ => None,
    });
    let data = case.buffers.iter().filter_map(|buffer| buffer.file.as_ref()).chain(expected);
    let texts = texts.map(|file| (case.program_path(file), folder.join(file)));
    for (from, to) in texts.chain(data.map(|file| (case.folder.join(file), folder.join(file)))) {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from, to)?;
    }
    let mut saved = case.clone();
    (saved.folder, saved.program.folder) = (folder.into(), ".".into());
    saved.save()
}
