//! Buffers and images, and the untyped memory under both.

mod address;
mod arena;
mod buffer;
mod format;
mod image;
mod mapping;
mod region;
mod sampler;
mod shared;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use wgcl_bridge::{HostSpan, Pages, Shareable};

pub(crate) use self::address::AddressSpace;
pub use self::arena::Residence;
use self::arena::{Arena, Lease};
pub use self::buffer::Buffer;
pub use self::format::{ChannelOrder, ChannelType, Format};
pub use self::image::{Image, Shape};
pub use self::mapping::MapMode;
use self::mapping::Mappings;
pub use self::region::Region;
pub use self::sampler::{Addressing, Filter, Sampler};
pub use self::shared::{Pointer, SharedBuffer, SharedMap};
use crate::{Context, Result};

/// What kernels are meant to do with a buffer or image.
///
/// For buffers this is a declaration: a kernel that writes to a read-only one works, as on native drivers, and
/// [`Options::check`](crate::Options::check) reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// Read and write it.
    #[default]
    ReadWrite,
    /// Only read it.
    ReadOnly,
    /// Only write it.
    WriteOnly,
}

/// What the host may do with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct HostAccess {
    pub read: bool,
    pub write: bool,
}

/// Who may do what with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Permissions {
    pub kernel: Access,
    pub host: HostAccess,
}

impl Default for Permissions {
    fn default() -> Self {
        Self { kernel: Access::ReadWrite, host: HostAccess { read: true, write: true } }
    }
}

/// What new memory starts with.
#[derive(Default)]
pub struct Contents<'a> {
    /// The first bytes, copied now.
    pub copied: Option<&'a [u8]>,
    /// The first bytes, read at first use. With neither, it starts as zeros.
    pub initial: Option<HostSpan>,
    /// Where maps appear, if the user provides the place.
    pub map_into: Option<HostSpan>,
    /// Dropped once neither span is needed.
    pub keep_alive: Option<Arc<dyn Shareable>>,
    /// For tests: the largest binding, if it is to be smaller than the devices allow.
    pub max_page_bytes: Option<u64>,
}

/// A range of one allocation.
#[derive(Clone)]
pub struct Memory {
    pub(crate) root: Arc<Root>,
    pub(crate) offset: u64,
    size: u64,
    permissions: Permissions,
    _lease: Option<Arc<Lease>>,
}

/// The memory that a buffer shares with its sub-buffers, or that the allocations of an arena share.
pub(crate) struct Root {
    pub context: Context,
    pub pages: Pages,
    address: OnceLock<u64>,
    /// The host or a kernel has learnt its address.
    is_exposed: AtomicBool,
    /// Set if it holds allocations that are named by pointers.
    pub arena: Option<Arena>,
    /// The host memory in which all of its maps appear.
    shadow: OnceLock<HostSpan>,
    mappings: Mutex<Mappings>,
    /// For diagnosis: the bytes that were last filled with a pattern, and its size.
    fill: Mutex<Option<(Range<u64>, u32)>>,
}

/// Memory as a kernel's argument, which does not keep it alive.
#[derive(Clone)]
pub struct Bound {
    pub(crate) root: Weak<Root>,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) access: Access,
}

impl Memory {
    /// Refuses a size that no device of the context can hold.
    pub fn check_size(context: &Context, size: u64) -> Result<()> {
        let max = context.devices().iter().map(|device| device.info().max_buffer_bytes).max().unwrap_or(0);
        ensure!(
            (1..=max).contains(&size),
            INVALID_BUFFER_SIZE,
            "the size is {size} bytes, but must be from 1 to {max}"
        );
        Ok(())
    }

    /// New memory.
    pub fn new(context: &Context, size: u64, permissions: Permissions, contents: Contents) -> Result<Self> {
        Self::check_size(context, size)?;
        Ok(Self::of(Root::new(context, size, contents, None)?, &(0..size)).with_permissions(permissions))
    }

    /// New memory whose first bytes depend on its address.
    pub(crate) fn relocated(context: &Context, size: u64, contents: impl FnOnce(u64) -> Vec<u8>) -> Result<Self> {
        let root = Root::new(context, size, Contents::default(), None)?;
        root.pages.storages()[0].hold(&contents(root.address()))?;
        root.is_exposed.store(true, Ordering::Release);
        Ok(Self::of(root, &(0..size)))
    }

    fn of(root: Arc<Root>, bytes: &Range<u64>) -> Self {
        Self {
            root,
            offset: bytes.start,
            size: bytes.end - bytes.start,
            permissions: Permissions::default(),
            _lease: None,
        }
    }

    /// A range of this memory, in bytes.
    pub fn slice(&self, offset: u64, size: u64) -> Result<Self> {
        self.check_range(offset, size)?;
        Ok(Self { offset: self.offset + offset, size, ..self.clone() })
    }

    /// The same bytes under other permissions.
    pub fn with_permissions(self, permissions: Permissions) -> Self {
        Self { permissions, ..self }
    }

    /// Who may do what with it.
    pub fn permissions(&self) -> Permissions {
        self.permissions
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.root.context
    }

    fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        let inside = offset.checked_add(size).is_some_and(|end| end <= self.size);
        ensure!(inside, INVALID_VALUE, "{size} bytes at offset {offset} do not fit in a buffer of {} bytes", self.size);
        Ok(())
    }

    /// Refuses what its flags forbid the host.
    pub fn check_host_access(&self, read: bool, write: bool) -> Result<()> {
        let allowed = self.permissions.host;
        ensure!(allowed.read || !read, INVALID_OPERATION, "the memory object's flags forbid the host to read it");
        ensure!(allowed.write || !write, INVALID_OPERATION, "the memory object's flags forbid the host to write it");
        Ok(())
    }

    pub(crate) fn bind(&self) -> Bound {
        Bound {
            root: Arc::downgrade(&self.root),
            offset: self.offset,
            size: self.size,
            access: self.permissions.kernel,
        }
    }
}

impl Root {
    pub fn new(context: &Context, size: u64, contents: Contents, arena: Option<Arena>) -> Result<Arc<Self>> {
        let max_page_bytes = contents.max_page_bytes.unwrap_or_else(|| context.max_binding_bytes());
        let pages = Pages::new(size, max_page_bytes, contents.initial, contents.keep_alive);
        let copied = contents.copied.unwrap_or_default().chunks(pages.page_bytes() as usize);
        for (storage, bytes) in pages.storages().iter().zip(copied) {
            match context.devices() {
                [only] => only.gpu().preload(storage, bytes)?,
                _ => storage.hold(bytes)?,
            }
        }
        Ok(Arc::new(Self {
            context: context.clone(),
            pages,
            address: OnceLock::new(),
            is_exposed: AtomicBool::new(false),
            arena,
            shadow: contents.map_into.map(OnceLock::from).unwrap_or_default(),
            mappings: Mutex::default(),
            fill: Mutex::default(),
        }))
    }

    pub fn residence(&self) -> Option<Residence> {
        self.arena.as_ref().map(|arena| arena.residence)
    }

    /// The host memory at an arena's own address.
    pub fn host(&self) -> Option<&HostSpan> {
        self.shadow.get().filter(|_| self.arena.is_some())
    }

    fn host_address(&self) -> Option<u64> {
        self.host().map(|host| host.as_ptr().addr() as u64)
    }

    /// Forgets the last fill if it touched these bytes, and returns the size of its pattern.
    pub fn take_fill(&self, bytes: &Range<u64>) -> Option<u32> {
        self.fill.lock().take_if(|(filled, _)| intersect(filled, bytes)).map(|(_, pattern_size)| pattern_size)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        if let Some(&address) = self.address.get() {
            self.context.0.addresses.remove(address);
        }
    }
}

fn intersect(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}
