//! Has the compiler check an entry point against Khronos's signature for it.
//!
//! Our parameters are wrappers, so the types differ, but each must be passed alike on every host. A `size_t` that is
//! taken for a `cl_ulong` would work on 64 bits, and in WebAssembly no call would even reach it.

use std::marker::PhantomData;

use opencl_sys::cl_icd::cl_icd_dispatch;

use crate::handle::Id;
use crate::pointer::{HostPointer, In, Out, Text, UserData};

/// A type that crosses the C boundary.
pub trait Passed {
    /// The number that it is passed as.
    type As;
}

macro_rules! passed_as {
    ($number:ty: $($type:ty $(where $item:ident)?),*) => {
        $(impl$(<$item>)? Passed for $type {
            type As = $number;
        })*
    };
}

passed_as!((): ());
passed_as!(u32: u32, i32);
passed_as!(u64: u64);
passed_as!(usize: usize, isize, Text, HostPointer, UserData, Id<T> where T, In<T> where T, Out<T> where T);
// An option is always of a function.
passed_as!(usize: *const T where T, *mut T where T, Option<T> where T);

/// A field of the dispatch table, by its type.
pub struct Slot<T>(PhantomData<T>);

impl<T> Slot<T> {
    pub const fn of(_field: fn(&cl_icd_dispatch) -> T) -> Self {
        Self(PhantomData)
    }
}

macro_rules! slots {
    (@one $(($theirs:ident $ours:ident))*) => {
        impl<R: Passed, $($theirs: Passed),*> Slot<Option<unsafe extern "C" fn($($theirs),*) -> R>> {
            pub const fn fill<S: Passed<As = R::As>, $($ours: Passed<As = $theirs::As>),*>(
                self,
                function: extern "system" fn($($ours),*) -> S,
            ) -> Option<unsafe extern "C" fn($($theirs),*) -> R> {
                // SAFETY: the bounds show that the function takes and gives what the slot's callers do.
                unsafe { std::mem::transmute(function as *const ()) }
            }
        }
    };
    () => {
        slots!(@one);
    };
    ($first:tt $($rest:tt)*) => {
        slots!(@one $first $($rest)*);
        slots!($($rest)*);
    };
}

slots! {
    (A A2) (B B2) (C C2) (D D2) (E E2) (F F2) (G G2) (H H2) (I I2) (J J2) (K K2) (L L2) (M M2) (N N2)
}
