//! Handles.
//!
//! The loader reads a handle's first word before we see it, so handles point into slots that are never freed and are
//! reused late. Each kind of object has its own table, and a handle is found by its address alone: one that is null,
//! released, of another kind or plain wrong gets an error code.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, OnceLock, Weak};

use opencl_sys::cl_icd::cl_icd_dispatch;
use parking_lot::{Mutex, MutexGuard};
use wgcl::{Code, Error, Result};

use crate::dispatch::DISPATCH;
use crate::system::is_exiting;
use crate::{call, fork};

/// The slots in the first chunk. Each chunk doubles the one before.
const FIRST_CHUNK: usize = 64;
/// A slot is reused only when this many others have been freed after it.
const QUARANTINE: usize = 16384;

/// A kind of OpenCL object.
pub trait Kind: Sized + Send + Sync + 'static {
    /// Its type in C.
    const NAME: &str;
    const INVALID: Code;

    fn table() -> &'static Table<Self>;
}

/// Implements [`Kind`].
macro_rules! kind {
    ($type:ty, $name:literal, $invalid:ident) => {
        impl $crate::handle::Kind for $type {
            const NAME: &str = $name;
            const INVALID: wgcl::Code = wgcl::Code::$invalid;

            fn table() -> &'static $crate::handle::Table<Self> {
                static TABLE: $crate::handle::Table<$type> = $crate::handle::Table::new();
                &TABLE
            }
        }
    };
}
pub(crate) use kind;

/// A handle as C sees it.
#[repr(transparent)]
pub struct Id<T>(usize, PhantomData<fn() -> T>);

/// A live object. Holding one keeps its handle valid, whatever the caller's count of references.
pub type Handle<T> = Arc<Object<T>>;

pub struct Object<T: Kind> {
    value: T,
    slot: &'static Slot<T>,
}

pub struct Table<T: Kind> {
    chunks: [OnceLock<Box<[Slot<T>]>>; 32],
    free_list: Mutex<FreeList<T>>,
}

struct FreeList<T: Kind> {
    /// The chunk and index of the first slot that has never been used.
    next: (usize, usize),
    freed: VecDeque<&'static Slot<T>>,
}

#[repr(C)]
struct Slot<T: Kind> {
    dispatch: &'static cl_icd_dispatch,
    state: Mutex<State<T>>,
}

struct State<T: Kind> {
    object: Weak<Object<T>>,
    /// The caller's references, which together hold `kept`.
    references: u32,
    kept: Option<Handle<T>>,
    /// The call that made it, if calls are being observed.
    origin: &'static str,
}

impl<T: Kind> Table<T> {
    pub const fn new() -> Self {
        let free_list = Mutex::new(FreeList { next: (0, 0), freed: VecDeque::new() });
        Self { chunks: [const { OnceLock::new() }; 32], free_list }
    }

    fn allocate_slot(&'static self) -> &'static Slot<T> {
        let mut free_list = self.free_list.lock();
        if free_list.freed.len() > QUARANTINE
            && let Some(slot) = free_list.freed.pop_front()
        {
            return slot;
        }
        let (chunk, index) = free_list.next;
        let vacant = |_| Slot {
            dispatch: &DISPATCH,
            state: Mutex::new(State { object: Weak::new(), references: 0, kept: None, origin: "" }),
        };
        let slots = self.chunks[chunk].get_or_init(|| (0..FIRST_CHUNK << chunk).map(vacant).collect());
        free_list.next = if index + 1 == slots.len() { (chunk + 1, 0) } else { (chunk, index + 1) };
        &slots[index]
    }

    fn find(&'static self, address: usize) -> Option<&'static Slot<T>> {
        self.chunks.iter().map_while(OnceLock::get).find_map(|slots| {
            let offset = address.wrapping_sub(slots.as_ptr().addr());
            slots.get(offset / size_of::<Slot<T>>()).filter(|_| offset.is_multiple_of(size_of::<Slot<T>>()))
        })
    }

    /// The state of each slot. At exit a thread may have been ended with one locked, so those are left out.
    fn states(&'static self) -> impl Iterator<Item = (usize, MutexGuard<'static, State<T>>)> {
        let slots = self.chunks.iter().map_while(OnceLock::get).flatten();
        slots.filter_map(|slot| Some((std::ptr::from_ref(slot).addr(), slot.state.try_lock()?)))
    }

    /// The objects that the caller or other objects hold.
    pub fn alive(&'static self) -> impl Iterator<Item = Handle<T>> {
        self.states().filter_map(|(_, state)| state.object.upgrade())
    }

    /// The address of each object that the caller still holds, and the call that made it.
    pub fn unreleased(&'static self) -> impl Iterator<Item = (usize, &'static str)> {
        self.states().filter(|(_, state)| state.references > 0).map(|(address, state)| (address, state.origin))
    }
}

impl<T: Kind> Object<T> {
    /// A new object, with one reference for the caller.
    pub fn create(value: T) -> Handle<T> {
        let slot = T::table().allocate_slot();
        let object = Arc::new(Self { value, slot });
        let (weak, kept) = (Arc::downgrade(&object), Some(object.clone()));
        *slot.state.lock() = State { object: weak, references: 1, kept, origin: call::current() };
        object
    }

    pub fn id(&self) -> Id<T> {
        Id(std::ptr::from_ref(self.slot).expose_provenance(), PhantomData)
    }

    pub fn references(&self) -> u32 {
        self.slot.state.lock().references
    }
}

impl<T: Kind> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Kind> Drop for Object<T> {
    fn drop(&mut self) {
        self.slot.state.lock().object = Weak::new();
        T::table().free_list.lock().freed.push_back(self.slot);
    }
}

impl<T> Id<T> {
    pub const NULL: Self = Self(0, PhantomData);

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn address(self) -> usize {
        self.0
    }

    pub fn from_address(address: usize) -> Self {
        Self(address, PhantomData)
    }
}

impl<T: Kind> Id<T> {
    pub fn find(self) -> Option<Handle<T>> {
        T::table().find(self.0)?.state.lock().object.upgrade()
    }

    pub fn get(self) -> Result<Handle<T>> {
        self.find().ok_or_else(|| self.invalid())
    }

    fn invalid(self) -> Error {
        let cause = match T::table().find(self.0) {
            _ if self.is_null() => format!("the {} is null", T::NAME),
            Some(_) => format!("the {} {:#x} has been released", T::NAME, self.0),
            None => format!("{:#x} is not a {}", self.0, T::NAME),
        };
        Error::new(T::INVALID, cause)
    }

    pub fn retain(self) -> Result<()> {
        let object = self.get()?;
        let mut state = object.slot.state.lock();
        state.references += 1;
        state.kept.get_or_insert_with(|| object.clone());
        Ok(())
    }

    pub fn release(self) -> Result<()> {
        // `object` outlives the lock, so the destructors run without it.
        let object = self.get()?;
        let mut state = object.slot.state.lock();
        state.references = state.references.checked_sub(1).ok_or_else(|| self.invalid())?;
        // Static destructors release objects after the driver has torn itself down, and a forked child has no driver.
        if state.references == 0 && !is_exiting() && !fork::is_child() {
            state.kept = None;
        }
        Ok(())
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// Callbacks to run, last first, when their object is gone.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn add<T: 'static>(
        &self,
        id: Id<T>,
        callback: Option<Notify<T>>,
        data: crate::pointer::UserData,
    ) -> Result<()> {
        let callback = callback.ok_or_else(|| wgcl::error!(INVALID_VALUE, "the callback is null"))?;
        self.0.lock().push(Box::new(move || callback(id, data)));
        Ok(())
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(|callback| callback());
    }
}

/// A callback that is given an object and its own data.
pub type Notify<T> = extern "system" fn(Id<T>, crate::pointer::UserData);
