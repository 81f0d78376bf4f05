//! Bytes that live on a device while they are in use and on the host otherwise.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::{Error, Gpu, HostSpan, Shareable};

/// The contents of a storage that no device holds. `None` stands for all zeros, or for "see the device".
pub(crate) type Backing = Arc<Mutex<Option<HostSpan>>>;

/// The memory behind one buffer. It takes no device memory until a job uses it, and moves between the host and any
/// device as jobs and budgets require.
pub struct Storage {
    pub(crate) id: u64,
    size: u64,
    pub(crate) backing: Backing,
    /// The device that was last given a job on it.
    pub(crate) owner: Mutex<Option<Arc<Gpu>>>,
    _keep_alive: Option<Arc<dyn Shareable>>,
}

impl Storage {
    /// A storage of `size` bytes that starts as `contents`, or as zeros. The contents are read at first use.
    ///
    /// `keep_alive` is dropped with the storage, once no job is left to read `contents`, and under no lock.
    pub fn new(size: u64, contents: Option<HostSpan>, keep_alive: Option<Arc<dyn Shareable>>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            size,
            backing: Arc::new(Mutex::new(contents)),
            owner: Mutex::new(None),
            _keep_alive: keep_alive,
        })
    }

    /// Gives a new storage a copy of `contents`, on the host.
    pub fn hold(&self, contents: &[u8]) -> Result<(), Error> {
        *self.backing.lock() = Some(HostSpan::copy_of(contents)?);
        Ok(())
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes that it takes on a device and that a shader sees: whole 16-byte vectors.
    pub fn padded_size(&self) -> u64 {
        self.size.max(1).next_multiple_of(16)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some(owner) = self.owner.get_mut() {
            owner.release(self.id);
        }
    }
}
