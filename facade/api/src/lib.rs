//! OpenCL on WebGPU, as a safe Rust API.
//!
//! ```
//! use wgcl::{Buffer, Context, Program};
//!
//! # fn main() -> wgcl::Result<()> {
//! let context = Context::on_best_device()?;
//! let queue = context.queue();
//! let source = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";
//! let scale = Program::build(&context, source)?.kernel("scale")?;
//!
//! let x = Buffer::from_slice(&context, &[1.0f32, 2.0, 3.0])?;
//! scale.set_args((&x, 10.0f32))?;
//! queue.launch(&scale, x.len())?;
//! assert_eq!(queue.read(&x)?, [10.0, 20.0, 30.0]);
//! # Ok(())
//! # }
//! ```
//!
//! Every handle is cheap to clone and may be dropped while commands still use it. Calls that block say so, and each
//! has a form that can be awaited; in a browser the blocking ones return an error.
//!
//! # Untrusted kernels
//! The compiler guards every access and division, so a kernel cannot reach another buffer. But as on native drivers,
//! a loop that never ends is undefined behaviour, and local memory starts with whatever was there. For kernels that
//! you do not trust, set [`Options::untrusted_kernels`].

#![warn(missing_docs)]
// Some of the crate serves only the C driver and the bindings.
#![cfg_attr(not(feature = "internal"), allow(dead_code, unused_imports))]
// wgpu's objects are not `Send` in a browser, where there is one thread.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

#[macro_use]
mod error;

mod cache;
mod context;
mod device;
mod diagnosis;
#[cfg(target_family = "wasm")]
mod embedder;
mod event;
mod kernel;
mod memory;
mod network;
mod options;
mod platform;
mod probe;
mod program;
mod queue;
mod system;
mod target;
mod threads;
mod trace;
mod vendor;
mod watch;

pub use bytemuck::{Pod, Zeroable};
pub use context::Context;
pub use device::{Device, DeviceInfo, DeviceKind, Support};
pub use error::{Code, Error, Result};
pub use event::{Event, EventFuture, Profile, Status, UserEvent};
pub use kernel::{Argument, Arguments, ByValue, Kernel, Local, NdRange, Null, Parameter};
pub use memory::{
    Access, Addressing, Buffer, ChannelOrder, ChannelType, Filter, Format, Image, Pointer, Region, Sampler, Shape,
    SharedBuffer, SharedMap,
};
pub use options::Options;
pub use platform::Platform;
pub use program::{BindingInfo, Program, ProgramKind, Source, Translation};
pub use queue::{Command, Mapped, Queue, QueueOptions, Reading};
pub use wgcl_bridge::Accounts;

/// What wgcl's own driver and bindings need beyond the public API. It may change in any release.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal {
    #[cfg(not(target_family = "wasm"))]
    pub use wgcl_bridge::is_exiting;
    pub use wgcl_bridge::{Extent, HostSpan, Layout, now};
    pub use wgcl_shaders as shaders;

    pub use crate::device::{MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT_3D, MAX_PARAMETER_BYTES, PRINTF_BYTES};
    #[cfg(target_family = "wasm")]
    pub use crate::embedder::{Embedder, embed};
    pub use crate::kernel::Value;
    pub use crate::memory::{Contents, HostAccess, MapMode, Memory, Permissions, Residence};
    pub use crate::program::Binary;
    pub use crate::system::warn;
    pub use crate::threads::defer;
    pub use crate::trace::Trace;
    pub use crate::watch::{Snapshot, Span, UnitText, WatchedArg, WatchedLaunch, Watcher, watch};
}

/// Runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/pointers.md")]
struct Manual;
