//! Drives OpenCL drivers through the C API, as any program would.
//!
//! The usual bindings serve one library for each process. Here wgcl's driver is opened by its path, beside the system's
//! loader, so that neither needs to be registered, and a machine with no loader will do.
//!
//! Kernels are trusted: on a CPU driver, one that leaves its buffers can damage the process.

#![warn(missing_docs)]

mod library;
mod queue;
mod shared;

pub use library::{Device, Library, native_devices};
pub use opencl_sys as sys;
pub use queue::{Arg, ImageShape, Object, Queue, Range};
pub use shared::Shared;
