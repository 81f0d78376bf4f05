//! Small files in the cache's folder. Each ends with a checksum, so a damaged one counts as missing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io, process};

pub(crate) fn key(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn load(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let checksum = bytes.split_off(bytes.len().checked_sub(4)?);
    (checksum == crc32fast::hash(&bytes).to_le_bytes()).then_some(bytes)
}

pub(crate) fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Other processes may be reading.
    let draft = path.with_extension(process::id().to_string());
    fs::write(&draft, [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat())?;
    fs::rename(draft, path)
}
