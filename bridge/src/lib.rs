//! The part of wgcl that talks to wgpu: adapters, batches, fences, staging and the buffer pool.
//!
//! A [`Gpu`] runs [`Job`]s strictly in the order given. A job never blocks its caller: one that lacks memory or
//! staging space stays at the head of the queue until earlier work retires. Nothing here knows OpenCL.

// wgpu's objects are not `Send` in a browser, where there is one thread.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

mod adapter;
mod clock;
mod engine;
mod error;
mod fences;
mod gpu;
mod hardware;
mod host;
mod job;
mod layout;
mod pacing;
mod pages;
mod pipeline;
mod pool;
mod progress;
mod signals;
mod storage;
mod texture;
#[cfg_attr(not(any(windows, target_os = "linux", target_os = "android")), path = "vulkan/absent.rs")]
mod vulkan;

pub use adapter::{Adapter, AdapterKind, BatchRecord, BatchWatcher, Capabilities, Hardware, NVIDIA, Settings};
pub use clock::now;
pub use error::Error;
pub use fences::Fences;
pub use gpu::{Gpu, Ticket, contain_panic};
pub use host::HostSpan;
pub use job::{Dispatch, Job, Observer, Op, Split, Stage, Transfer};
pub use layout::{Extent, Layout};
pub use pages::Pages;
pub use pipeline::{Pipeline, PipelineSource, Slot, SlotKind};
pub use pool::Accounts;
#[cfg(not(target_family = "wasm"))]
pub use progress::is_exiting;
pub use storage::Storage;
pub use texture::{Texels, TextureFormat, TextureViewDimension};
/// `Send + Sync`, except in a browser.
pub use wgpu::WasmNotSendSync as Shareable;
