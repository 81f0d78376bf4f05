//! What a workload needs of a device, whichever API reaches it.

#[cfg(not(target_family = "wasm"))]
mod bare;
#[cfg(not(target_family = "wasm"))]
mod c;
mod rust;

use std::pin::Pin;

use anyhow::Result;

pub use self::rust::RustRig;
#[cfg(not(target_family = "wasm"))]
pub use self::{bare::BareRig, c::CRig};
use crate::Platform;

/// Work that a browser must await.
pub type Pending<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// A device with a context and an in-order queue.
pub trait Rig {
    /// Its column in the results.
    fn platform(&self) -> Platform;

    /// Makes buffers with these contents.
    fn session(&self, buffers: &[Vec<u8>]) -> Result<Box<dyn Session + '_>>;

    /// Its queue, for a workload that only the C API can express. Any other rig gives a [`Skip`](crate::Skip).
    #[cfg(not(target_family = "wasm"))]
    fn c_api(&self) -> Result<&wgcl_opencl::Queue> {
        Err(crate::Skip("it needs the C API".into()).into())
    }
}

/// Buffers, and launches on them.
pub trait Session {
    /// Builds a program, and sets up the launches of its kernels.
    fn build(&mut self, source: &str, launches: &[Launch]) -> Result<()>;

    /// Enqueues each launch once.
    fn launch(&self) -> Result<()>;

    fn write<'a>(&'a self, buffer: usize, bytes: &'a [u8]) -> Pending<'a>;

    fn read<'a>(&'a self, buffer: usize, bytes: &'a mut Vec<u8>) -> Pending<'a>;

    fn finish(&self) -> Pending<'_>;
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: &'static str,
    pub args: Vec<Arg>,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
}

/// A kernel's argument. Buffers are named by their index in the session.
#[derive(Clone, Copy)]
pub enum Arg {
    Buffer(usize),
    Word(usize),
    Local(usize),
    /// An image with the contents of a buffer that never changes. It has two dimensions if its depth is 1.
    Image {
        buffer: usize,
        texel: Texel,
        extent: [usize; 3],
    },
}

#[derive(Clone, Copy)]
pub enum Texel {
    Rgba8,
    Float,
}
