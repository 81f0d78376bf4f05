//! The C driver: OpenCL 3.1's entry points over the [`wgcl`] crate.
//!
//! This crate owns handles, pointers and flags. OpenCL's rules live in `wgcl`. The entry points are safe functions,
//! because every pointer arrives in a wrapper from the `pointer` module that only a C caller can make.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the entry points are OpenCL's")]

#[cfg(target_family = "wasm")]
extern crate wgcl_opencl_sys as opencl_sys;

mod allocations;
mod call;
mod context;
mod device;
mod dispatch;
mod enqueue;
mod event;
mod exit;
mod fork;
mod handle;
mod image;
mod kernel;
mod language;
mod memory;
mod platform;
mod pointer;
mod program;
mod queue;
mod sampler;
mod signature;
mod svm;
mod system;
mod unsupported;
mod usm;
mod vendor;
mod widths;
