//! The environment, included files and standard error: the process's own, or in a browser the embedder's.

pub(crate) use self::host::{read_file, variable};

/// Writes a line to standard error.
pub fn warn(message: &str) {
    host::write_error(&format!("wgcl: {message}\n"));
}

#[cfg(not(target_family = "wasm"))]
mod host {
    use std::ffi::OsString;
    use std::fs;
    use std::io::Write;

    pub fn variable(name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    pub fn read_file(path: &str) -> Option<Vec<u8>> {
        // A device or a pipe might never end.
        fs::metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
    }

    pub fn write_error(text: &str) {
        // A closed standard error is no reason to fail the caller.
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}

#[cfg(target_family = "wasm")]
mod host {
    use std::ffi::OsString;

    use crate::embedder::embedder;

    pub fn variable(name: &str) -> Option<OsString> {
        embedder()?.variable(name).map(Into::into)
    }

    pub fn read_file(path: &str) -> Option<Vec<u8>> {
        embedder()?.read_file(path)
    }

    pub fn write_error(text: &str) {
        embedder().inspect(|embedder| embedder.write_error(text));
    }
}
