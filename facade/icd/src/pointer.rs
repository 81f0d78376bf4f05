//! The caller's pointers.
//!
//! These types have no constructors: a value exists only because a C caller passed it, and with it promised what the
//! specification demands, that it is null or points to as many items as the call says. That makes their methods safe.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::slice;

use wgcl::internal::{HostSpan, Memory};
use wgcl::{Result, ensure, error};

/// A pointer to items that we read.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A pointer to items that we write.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// A pointer to a string that ends in a zero.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

/// A pointer to the bytes of a transfer or a memory object.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct HostPointer(*mut c_void);

/// A pointer that we only hand back.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: the specification lets callbacks run on any thread, so their data is the caller's to protect.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

macro_rules! copy_with_any_item {
    ($($pointer:ident),*) => {$(
        impl<T> Clone for $pointer<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $pointer<T> {}

        impl<T> $pointer<T> {
            pub const NULL: Self = Self(std::ptr::null_mut());

            pub fn is_null(self) -> bool {
                self.0.is_null()
            }
        }
    )*};
}

copy_with_any_item!(In, Out);

impl<T: Copy> In<T> {
    /// The one item, unless the pointer is null.
    pub fn get(self) -> Option<T> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }

    pub fn required(self, name: &str) -> Result<T> {
        self.get().ok_or_else(|| error!(INVALID_VALUE, "{name} is null"))
    }

    /// The `count` items, unless the pointer is null.
    pub fn items<'a>(self, count: usize) -> Option<&'a [T]> {
        // SAFETY: the caller's promise, which lasts for the call.
        (!self.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, count) })
    }

    /// A list that is either null with no items or has some.
    pub fn optional_list<'a>(self, count: u32, name: &str) -> Result<&'a [T]> {
        let state = if self.is_null() { "null" } else { "not null" };
        ensure!(self.is_null() == (count == 0), INVALID_VALUE, "{name} is {state}, but its count is {count}");
        Ok(self.items(count as usize).unwrap_or_default())
    }

    /// A list with at least one item.
    pub fn list<'a>(self, count: u32, name: &str) -> Result<&'a [T]> {
        ensure!(count > 0, INVALID_VALUE, "{name} is empty");
        self.optional_list(count, name)
    }

    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }
}

impl<T: Copy + Default + PartialEq> In<T> {
    /// A list of names and values with the zero that ends it, or nothing for a null pointer.
    pub fn properties(self) -> Vec<T> {
        let mut list = Vec::new();
        while let Some(item) = In(if self.is_null() { self.0 } else { self.0.wrapping_add(list.len()) }).get() {
            list.push(item);
            if list.len() % 2 == 1 && item == T::default() {
                break;
            }
        }
        list
    }
}

impl<T: Copy> Out<T> {
    /// Writes the one item, unless the pointer is null.
    pub fn set(self, item: T) {
        self.set_all(&[item]);
    }

    /// Writes items, unless the pointer is null. The caller has said that there is room.
    pub fn set_all(self, items: &[T]) {
        if !self.is_null() {
            // SAFETY: the caller's promise. Bytes need no alignment.
            unsafe { self.0.cast::<u8>().copy_from_nonoverlapping(items.as_ptr().cast(), size_of_val(items)) }
        }
    }

    /// The same pointer, for a call that reads what it points to as well.
    pub fn as_input<U>(self) -> In<U> {
        In(self.0.cast())
    }
}

impl Text {
    /// The bytes before the zero or, if `len` is not zero, that many.
    pub fn bytes<'a>(self, len: usize) -> Option<&'a [u8]> {
        match len {
            // SAFETY: the caller's promise, which lasts for the call.
            0 => (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes()),
            _ => In(self.0.cast()).items(len),
        }
    }

    pub fn get<'a>(self) -> Option<Cow<'a, str>> {
        self.bytes(0).map(String::from_utf8_lossy)
    }
}

impl HostPointer {
    pub fn address(self) -> usize {
        self.0.addr()
    }

    pub fn raw(self) -> *mut u8 {
        self.0.cast()
    }

    /// The first `len` bytes.
    pub fn span(self, len: u64) -> Result<HostSpan> {
        ensure!(!self.0.is_null() || len == 0, INVALID_VALUE, "the host pointer is null");
        let address = self.address() as u64;
        ensure!(
            len == 0 || !Memory::is_device_address(address),
            INVALID_VALUE,
            "{address:#x} is a device's address, not the host's"
        );
        let fits = address.checked_add(len).is_some_and(|end| usize::try_from(end).is_ok());
        ensure!(fits, INVALID_VALUE, "{len} bytes at {address:#x} reach beyond the host's address space");
        // SAFETY: the specification has the caller keep this memory valid, and leave it alone, until the command or
        // the memory object that it was given to is done with it.
        Ok(unsafe { HostSpan::from_raw(self.0.cast(), len as usize) })
    }

    /// The first `len` bytes, for the length of the call.
    pub fn bytes<'a>(self, len: u64) -> &'a [u8] {
        In(self.0.cast()).items(len as usize).unwrap_or_default()
    }
}

impl UserData {
    pub fn raw(self) -> *const c_void {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}
