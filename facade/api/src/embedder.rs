//! What a C program's runtime lends to wgcl in a browser, where Rust's standard library has none of it.

use std::sync::OnceLock;
use std::task::{Context, Poll};

use crate::Result;

/// A runtime that can suspend its program, and has variables, files and a standard error.
pub trait Embedder: Sync {
    /// An error if the caller cannot be suspended.
    fn ensure_can_block(&self) -> Result<()>;

    /// Suspends the caller until `poll` is ready.
    fn block_on(&self, poll: &mut dyn FnMut(&mut Context) -> Poll<()>) -> Result<()>;

    /// Runs a user's callback later, where it can take its time and call anything.
    fn defer(&self, callback: Box<dyn FnOnce() + Send>);

    /// An environment variable.
    fn variable(&self, name: &str) -> Option<String>;

    /// The contents of an ordinary file.
    fn read_file(&self, path: &str) -> Option<Vec<u8>>;

    /// Writes to standard error.
    fn write_error(&self, text: &str);
}

static EMBEDDER: OnceLock<&'static dyn Embedder> = OnceLock::new();

/// Sets the runtime, once.
pub fn embed(embedder: &'static dyn Embedder) {
    EMBEDDER.get_or_init(|| embedder);
}

pub(crate) fn embedder() -> Option<&'static dyn Embedder> {
    EMBEDDER.get().copied()
}
