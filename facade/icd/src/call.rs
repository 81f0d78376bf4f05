//! The frame around every entry point: no panic gets out, and every failure is explained.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::NoUninit;
use opencl_sys::{CL_SUCCESS, cl_bool, cl_int};
use smallvec::SmallVec;
use wgcl::internal::now;
use wgcl::{Error, Result, ensure, error};

use crate::context::Context;
use crate::event::Event;
use crate::handle::{Handle, Id, Kind};
use crate::kernel::Kernel;
use crate::memory::Mem;
use crate::pointer::Out;
use crate::program::Program;
use crate::queue::Queue;
use crate::sampler::Sampler;
use crate::{fork, platform};

thread_local!(static CURRENT: Cell<&'static str> = const { Cell::new("") });

/// The call that this thread is in, if calls are being observed.
pub fn current() -> &'static str {
    if platform::observer().is_some() { CURRENT.try_with(Cell::get).unwrap_or_default() } else { "" }
}

/// Runs a call. `subject` is the handle whose context hears of a failure.
fn run<S, T>(name: &'static str, subject: Id<S>, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let observed = platform::observer().map(|platform| {
        let _ = CURRENT.try_with(|current| current.set(name));
        (platform, now())
    });
    let result = fork::check_call(name).and_then(|()| without_panic(body));
    if let Some((platform, start)) = observed
        && let Some(trace) = platform.trace()
    {
        trace.call(name, start);
    }
    result.inspect_err(|error| report_failure(name, subject.address(), error))
}

/// Turns a panic into an error.
pub fn without_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(error!(OUT_OF_RESOURCES, "wgcl met an internal error; please report it")))
}

#[cold]
fn report_failure(name: &str, subject: usize, error: &Error) {
    let message = format!("{name}: {}: {}", error.code(), error.message());
    match context_of(subject) {
        Some(context) => context.context.report(&message),
        None => platform::log(&message),
    }
}

/// The context of an object of any kind.
pub fn context_of(address: usize) -> Option<Handle<Context>> {
    fn find<T: Kind>(address: usize) -> Option<Handle<T>> {
        Id::from_address(address).find()
    }
    find::<Context>(address)
        .or_else(|| Some(find::<Queue>(address)?.context.clone()))
        .or_else(|| Some(find::<Mem>(address)?.context.clone()))
        .or_else(|| Some(find::<Event>(address)?.context.clone()))
        .or_else(|| Some(find::<Sampler>(address)?.context.clone()))
        .or_else(|| Some(find::<Program>(address)?.context.clone()))
        .or_else(|| Some(find::<Kernel>(address)?.program.context.clone()))
}

pub fn code_of<T>(result: &Result<T>) -> cl_int {
    result.as_ref().map_or_else(|error| error.code().0, |_| CL_SUCCESS)
}

/// A call that returns a status.
pub fn status<S>(name: &'static str, subject: Id<S>, body: impl FnOnce() -> Result<()>) -> cl_int {
    code_of(&run(name, subject, body))
}

/// A call that returns a new handle, and its status through a pointer.
pub fn create<S, T: Kind>(
    name: &'static str,
    subject: Id<S>,
    code: Out<cl_int>,
    body: impl FnOnce() -> Result<Handle<T>>,
) -> Id<T> {
    let result = run(name, subject, body);
    code.set(code_of(&result));
    result.map_or(Id::NULL, |object| object.id())
}

/// A call that returns new memory, and its status through a pointer.
pub fn allocation<S>(
    name: &'static str,
    subject: Id<S>,
    code: Out<cl_int>,
    body: impl FnOnce() -> Result<*mut c_void>,
) -> *mut c_void {
    let result = run(name, subject, body);
    code.set(code_of(&result));
    result.unwrap_or(std::ptr::null_mut())
}

/// The place for a query's answer: its size, the memory, and where the size needed goes.
pub struct Reply(pub usize, pub Out<u8>, pub Out<usize>);

impl Reply {
    pub fn check_room(&self, needed: usize) -> Result<()> {
        let &Self(room, value, _) = self;
        ensure!(
            value.is_null() || room >= needed,
            INVALID_VALUE,
            "the answer has {needed} bytes, but there is room for {room}"
        );
        Ok(())
    }

    pub fn give(&self, Answer(bytes): &Answer) -> Result<()> {
        self.check_room(bytes.len())?;
        self.1.set_all(bytes);
        self.2.set(bytes.len());
        Ok(())
    }
}

/// A `clGet...Info` call.
pub fn query<S>(name: &'static str, subject: Id<S>, reply: Reply, body: impl FnOnce() -> Result<Answer>) -> cl_int {
    status(name, subject, || reply.give(&body()?))
}

pub fn unknown_query(name: u32) -> Error {
    error!(INVALID_VALUE, "{name:#x} is not a query of this kind of object")
}

/// The bytes that answer a query.
#[derive(Default)]
pub struct Answer(SmallVec<[u8; 32]>);

impl Answer {
    pub fn list<T: NoUninit>(items: &[T]) -> Self {
        Self(bytemuck::cast_slice(items).into())
    }

    pub fn handles<'a, T: Kind>(objects: impl IntoIterator<Item = &'a Handle<T>>) -> Self {
        Self::list(&objects.into_iter().map(|object| object.id().address()).collect::<Vec<_>>())
    }

    /// An array of `cl_name_version`.
    pub fn versioned<'a>(items: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let entry = |(name, version): (&'a str, u32)| {
            version.to_ne_bytes().into_iter().chain(name.bytes().take(63).chain(std::iter::repeat(0)).take(64))
        };
        Self(items.into_iter().flat_map(entry).collect())
    }
}

macro_rules! answers_as_it_is {
    ($($number:ty),*) => {$(
        impl From<$number> for Answer {
            fn from(number: $number) -> Self {
                Self::list(&[number])
            }
        }
    )*};
}

answers_as_it_is!(i32, u32, u64, usize);

impl From<bool> for Answer {
    fn from(truth: bool) -> Self {
        cl_bool::from(truth).into()
    }
}

impl From<&str> for Answer {
    fn from(text: &str) -> Self {
        Self(text.bytes().filter(|&byte| byte != 0).chain([0]).collect())
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl<T> From<Id<T>> for Answer {
    fn from(id: Id<T>) -> Self {
        id.address().into()
    }
}

/// Defines the retain and release calls of a kind of object.
macro_rules! counted {
    ($kind:ty, $retain:ident, $release:ident) => {
        #[unsafe(no_mangle)]
        pub extern "system" fn $retain(id: $crate::handle::Id<$kind>) -> opencl_sys::cl_int {
            $crate::call::status(stringify!($retain), id, || id.retain())
        }

        #[unsafe(no_mangle)]
        pub extern "system" fn $release(id: $crate::handle::Id<$kind>) -> opencl_sys::cl_int {
            $crate::call::status(stringify!($release), id, || id.release())
        }
    };
}
pub(crate) use counted;
