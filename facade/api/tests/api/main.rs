//! The Rust API, on a real adapter.

mod channels;
mod diagnosis;
mod events;
mod faults;
mod images;
mod launches;
mod memory;
mod model;
mod overlap;
mod pointers;
mod programs;
mod released;
mod spirv;
mod watchdog;

use std::sync::{Arc, LazyLock, Mutex};

use wgcl::{Code, Context, Device, Kernel, Options, Platform, Program, Result};

/// A device of its own, with its own pool.
fn open(configure: impl FnOnce(Options) -> Options) -> Device {
    Platform::with_options(configure(Options::from_env().unwrap().cache(None))).unwrap().devices()[0].clone()
}

fn context_with(configure: impl FnOnce(Options) -> Options) -> Context {
    Context::new(&[open(configure)]).unwrap()
}

/// A new context on a device that the tests share.
fn context() -> Context {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| open(|options| options));
    Context::new(std::slice::from_ref(&DEVICE)).unwrap()
}

/// The first kernel of a source.
fn kernel(context: &Context, source: &str) -> Kernel {
    let program = Program::build(context, source).unwrap();
    program.kernel(program.kernel_names().next().unwrap()).unwrap()
}

/// Everything that a context says from now on.
fn listen(context: &Context) -> Arc<Mutex<String>> {
    let heard = Arc::new(Mutex::new(String::new()));
    let writer = heard.clone();
    context.on_message(move |message| *writer.lock().unwrap() += &format!("{message}\n"));
    heard
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, code: Code, words: &str) {
    let error = result.err().expect("the call should fail");
    assert!(error.code() == code && error.message().contains(words), "{error}");
}

const ADD_ONE: &str = "kernel void add_one(global uint *x) { x[get_global_id(0)] += 1; }";
