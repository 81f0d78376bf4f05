//! `opencl-sys` takes six types from `libc`, which is empty on `wasm32-unknown-unknown`. This crate compiles that
//! crate's own source, and stands in for `libc` itself.

#![cfg(target_family = "wasm")]
#![no_std]
#![allow(warnings, clippy::all, reason = "Cargo would hide a dependency's")]

extern crate self as libc;

use core::ffi::{c_char, c_int, c_uchar, c_void};

type intptr_t = isize;
type size_t = usize;

include!(concat!(env!("OUT_DIR"), "/modules.rs"));
