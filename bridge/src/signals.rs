//! What wgpu's callbacks may touch.
//!
//! wgpu runs callbacks on whichever thread polls or submits, perhaps one that holds a device's lock. So they take no
//! lock of ours: they store a fact here and leave the rest to the next call that looks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use crate::Error;
use crate::progress::Wakeup;

pub(crate) const STORAGE_USAGE: wgpu::BufferUsages = wgpu::BufferUsages::STORAGE
    .union(wgpu::BufferUsages::UNIFORM)
    .union(wgpu::BufferUsages::COPY_SRC)
    .union(wgpu::BufferUsages::COPY_DST);

#[derive(Default)]
pub(crate) struct Signals {
    /// The last batch that the GPU has finished.
    pub fence: AtomicU64,
    /// Grows with every callback.
    pub epoch: AtomicU64,
    pub wakeup: Wakeup,
    lost: OnceLock<String>,
}

impl Signals {
    pub fn bump_epoch(&self) {
        self.epoch.fetch_add(1, Ordering::Release);
        self.wakeup.on_callback();
    }

    pub fn set_lost(&self, cause: String) {
        self.lost.get_or_init(|| cause);
        self.bump_epoch();
    }

    pub fn check(&self) -> Result<(), Error> {
        self.lost.get().map_or(Ok(()), |cause| Err(Error::Lost(cause.clone())))
    }
}

/// Runs wgpu's callbacks. wgpu panics here if the device is lost.
pub(crate) fn poll_device(device: &wgpu::Device, signals: &Signals, how: wgpu::PollType) {
    if signals.check().is_ok() && catch_unwind(AssertUnwindSafe(|| device.poll(how))).is_err() {
        signals.set_lost("the driver failed while it was polled".into());
    }
}

/// Whether a browser accepted some calls. Natively errors come at once, so this is always a success.
#[derive(Debug, Default)]
pub(crate) struct Validation(Option<Arc<OnceLock<Result<(), String>>>>);

impl Validation {
    /// `None` until the browser has answered.
    pub fn get(&self) -> Option<Result<(), String>> {
        self.0.as_ref().map_or(Some(Ok(())), |answer| answer.get().cloned())
    }
}

/// A browser's open error scopes.
pub(crate) struct Scopes<'a>(Vec<wgpu::ErrorScopeGuard>, &'a Arc<Signals>);

/// In a browser, catches errors of these kinds until [`Scopes::finish`].
pub(crate) fn validate_later<'a>(
    device: &wgpu::Device,
    signals: &'a Arc<Signals>,
    filters: &[wgpu::ErrorFilter],
) -> Scopes<'a> {
    let filters = if cfg!(target_family = "wasm") { filters } else { &[] };
    Scopes(filters.iter().map(|&filter| device.push_error_scope(filter)).collect(), signals)
}

impl Scopes<'_> {
    pub fn finish(self) -> Validation {
        if self.0.is_empty() {
            return Validation::default();
        }
        let errors: Vec<_> = self.0.into_iter().rev().map(wgpu::ErrorScopeGuard::pop).collect();
        let (answer, signals) = (Arc::new(OnceLock::new()), self.1.clone());
        let validation = Validation(Some(answer.clone()));
        let receive = async move {
            let mut first = None;
            for error in errors {
                first = first.or(error.await);
            }
            answer.get_or_init(|| first.map_or(Ok(()), |error| Err(error.to_string())));
            signals.bump_epoch();
        };
        #[cfg(target_family = "wasm")]
        wasm_bindgen_futures::spawn_local(receive);
        #[cfg(not(target_family = "wasm"))]
        now_or_never(receive);
        validation
    }
}

/// Runs `create` and returns the error of the kinds in `filters` that it caused.
///
/// A browser answers only later, so there the error is left to [`validate_later`], or else loses the device.
pub(crate) fn catch<T>(
    device: &wgpu::Device,
    filters: &[wgpu::ErrorFilter],
    create: impl FnOnce() -> T,
) -> Result<T, wgpu::Error> {
    let Some((&filter, rest)) = filters.split_first().filter(|_| !cfg!(target_family = "wasm")) else {
        return Ok(create());
    };
    let scope = device.push_error_scope(filter);
    let created = catch(device, rest, create);
    now_or_never(scope.pop()).flatten().map_or(created, Err)
}

/// The output of a future that is ready from the start, as wgpu's native ones are.
pub(crate) fn now_or_never<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

/// A new buffer, or `None` if the device is out of memory.
pub(crate) fn try_create_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> Option<wgpu::Buffer> {
    let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
    // Dropping a buffer scans a list of all that its device handle made, which serves only to unmap them.
    #[cfg(not(target_family = "wasm"))]
    let own_handle = device.as_core().filter(|_| usage == STORAGE_USAGE).map(wgpu::Device::from_core);
    #[cfg(not(target_family = "wasm"))]
    let device = own_handle.as_ref().unwrap_or(device);
    catch(device, &[wgpu::ErrorFilter::OutOfMemory], || device.create_buffer(&descriptor)).ok()
}

/// Gives a buffer's memory back. Natively `destroy` would stall behind other threads' waits, and in a browser
/// dropping alone frees nothing.
pub(crate) fn free_buffer(buffer: wgpu::Buffer) {
    if cfg!(target_family = "wasm") {
        buffer.destroy();
    }
}
