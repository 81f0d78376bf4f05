//! The scope within which queues, buffers and programs work together.

use std::fmt;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, ReentrantMutex};
use rustc_hash::FxHashSet;
use wgcl_bridge::contain_panic;

use crate::memory::AddressSpace;
use crate::platform::Config;
use crate::queue::Scheduler;
use crate::{Device, Platform, Queue, QueueOptions, Result, threads};

/// A diagnosis is given once, for up to this many different ones.
const MAX_DIAGNOSES: usize = 1000;

type Handler<T> = Mutex<Option<Arc<dyn Fn(&T) + Send + Sync>>>;

/// One or more open devices. Buffers move between them as commands require.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    this: Weak<Inner>,
    devices: Vec<Device>,
    pub scheduler: Mutex<Scheduler>,
    pub addresses: AddressSpace,
    pub networks: Mutex<Vec<Weak<crate::network::Network>>>,
    on_message: Handler<str>,
    on_print: Handler<[u8]>,
    diagnosed: Mutex<FxHashSet<String>>,
    /// Output is queued under a device's lock, where no handler may run, and flushed later.
    pending_output: Mutex<Vec<Output>>,
    pending_output_count: AtomicUsize,
    flushing: ReentrantMutex<()>,
}

pub(crate) enum Output {
    Printed(Vec<u8>),
    Message(String),
}

impl Context {
    /// A context on the best device, as the environment configures it. Blocks.
    pub fn on_best_device() -> Result<Self> {
        Self::new(&Platform::new()?.devices()[..1])
    }

    /// A context on these devices. Blocks.
    pub fn new(devices: &[Device]) -> Result<Self> {
        // Threads that race to open a device would each pay for it. A browser's tasks cannot wait for a lock.
        static OPENING: Mutex<()> = Mutex::new(());
        let _opening = (!cfg!(target_family = "wasm")).then(|| OPENING.lock());
        threads::block_on(Self::request(devices))
    }

    /// Opens the devices and makes a context on them. A device that has been lost is opened anew.
    pub async fn request(devices: &[Device]) -> Result<Self> {
        ensure!(!devices.is_empty(), INVALID_VALUE, "a context needs at least one device");
        let mut distinct = Vec::new();
        for device in devices {
            if !distinct.contains(device) {
                distinct.push(device.open().await?);
            }
        }
        let inner = Arc::new_cyclic(|this| Inner {
            this: this.clone(),
            devices: distinct,
            scheduler: Mutex::default(),
            addresses: AddressSpace::default(),
            networks: Mutex::default(),
            on_message: Mutex::default(),
            on_print: Mutex::default(),
            diagnosed: Mutex::default(),
            pending_output: Mutex::default(),
            pending_output_count: AtomicUsize::new(0),
            flushing: ReentrantMutex::new(()),
        });
        inner.devices.iter().for_each(|device| device.opened().gpu.on_loss(inner.this.clone()));
        Ok(Self(inner))
    }

    /// Its devices.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// A new in-order queue on the first device. [`Queue::new`] makes any other kind.
    pub fn queue(&self) -> Queue {
        Queue::on(self, &self.devices()[0], QueueOptions::new())
    }

    /// Sets the function that hears of failed commands and, with [`Options::check`](crate::Options::check), of
    /// diagnoses. It may run on any thread, and a panic in it goes no further.
    pub fn on_message(&self, handler: impl Fn(&str) + Send + Sync + 'static) {
        *self.0.on_message.lock() = Some(Arc::new(handler));
    }

    /// Sends what kernels `printf` to this function instead of standard output. It may run on any thread, and a panic
    /// in it goes no further.
    pub fn on_print(&self, handler: impl Fn(&[u8]) + Send + Sync + 'static) {
        *self.0.on_print.lock() = Some(Arc::new(handler));
    }

    /// Gives a message to the log and the handler.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn report(&self, message: &str) {
        contain_panic(|| self.config().log(message));
        let handler = self.0.on_message.lock().clone();
        contain_panic(|| handler.into_iter().for_each(|handler| handler(message)));
    }

    /// Its own handle of a device, which stays with the GPU that it opened.
    pub(crate) fn own_device(&self, device: &Device) -> Result<&Device> {
        let own = self.devices().iter().find(|own| *own == device);
        own.ok_or_else(|| error!(INVALID_DEVICE, "{} is not in the context", device.info().name))
    }

    /// The largest binding that all of its devices allow.
    pub(crate) fn max_binding_bytes(&self) -> u64 {
        self.devices().iter().map(|device| device.capabilities().max_storage_bytes).fold(u64::MAX, u64::min)
    }

    pub(crate) fn config(&self) -> &Config {
        self.devices()[0].config()
    }

    pub(crate) fn checks(&self) -> bool {
        self.config().options.check
    }

    /// Queues a diagnosis, unless one with this `key` has been given.
    pub(crate) fn diagnose(&self, key: String, message: impl FnOnce() -> String) {
        let mut diagnosed = self.0.diagnosed.lock();
        if diagnosed.len() < MAX_DIAGNOSES && diagnosed.insert(key) {
            self.push_output(Output::Message(message()));
        }
    }

    pub(crate) fn push_output(&self, output: Output) {
        let mut pending_output = self.0.pending_output.lock();
        pending_output.push(output);
        self.0.pending_output_count.fetch_add(1, Ordering::Release);
    }

    /// Hands queued output to the handlers. On return it has all been handled, by this thread or another.
    pub(crate) fn flush_output(&self) {
        if self.0.pending_output_count.load(Ordering::Acquire) == 0 {
            return;
        }
        let _in_order = self.0.flushing.lock();
        let outputs = std::mem::take(&mut *self.0.pending_output.lock());
        for output in &outputs {
            match output {
                Output::Message(message) => self.report(message),
                Output::Printed(text) => contain_panic(|| self.print(text)),
            }
        }
        self.0.pending_output_count.fetch_sub(outputs.len(), Ordering::Release);
    }

    fn print(&self, text: &[u8]) {
        let handler = self.0.on_print.lock().clone();
        if let Some(handler) = handler {
            return handler(text);
        }
        let mut stdout = std::io::stdout().lock();
        // As with C's printf, a closed pipe loses the text and fails nothing.
        let _ = stdout.write_all(text).and_then(|()| stdout.flush());
    }

    pub(crate) fn ensure_is(&self, other: &Context, what: &str) -> Result<()> {
        ensure!(self == other, INVALID_CONTEXT, "the {what} belongs to another context");
        Ok(())
    }
}

/// When a device is lost, the commands that are held back for it fail too.
impl wgcl_bridge::Observer for Inner {
    fn finished(&self, _: Result<(), wgcl_bridge::Error>) {}

    fn notify(&self) {
        if let Some(this) = self.this.upgrade() {
            Context(this).fail_lost_commands();
        }
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(&self.devices()).finish()
    }
}
