//! The device and its context.

use std::time::Duration;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use crate::{Result, array, callback, object};

/// Bounds a software adapter's submissions too. A browser's watchdog does not spare them, and ending a worker stops only
/// the work that has not been submitted.
const BATCH_TIME: Duration = Duration::from_millis(500);

/// A context on the browser's adapter.
#[wasm_bindgen]
pub struct Context(pub(crate) wgcl::Context);

#[wasm_bindgen]
impl Context {
    /// Opens the adapter.
    pub async fn open(
        memory_budget: Option<f64>,
        check: bool,
        on_print: Function,
        on_message: Function,
    ) -> Result<Context> {
        let mut options = wgcl::Options::new().check(check).batch_time(BATCH_TIME);
        if let Some(bytes) = memory_budget {
            options = options.memory_budget(bytes as u64);
        }
        let platform = wgcl::Platform::request(options).await?;
        let context = wgcl::Context::request(&platform.devices()[..1]).await?;
        let on_print = callback(on_print);
        context.on_print(move |bytes| on_print(&String::from_utf8_lossy(bytes)));
        context.on_message(callback(on_message));
        Ok(Context(context))
    }

    /// The device's name and limits.
    pub fn device(&self) -> JsValue {
        let info = self.0.devices()[0].info();
        object([
            ("name", info.name.as_str().into()),
            ("maxBufferBytes", (info.max_buffer_bytes as f64).into()),
            ("localMemoryBytes", info.local_memory_bytes.into()),
            ("maxWorkGroupSize", info.max_work_group_size.into()),
            ("extensions", array(info.extensions.iter().copied())),
        ])
    }

    /// The pool's accounts.
    pub fn accounts(&self) -> JsValue {
        let wgcl::Accounts { live, pooled, in_flight, peak, hits, misses, spills, .. } = self.0.devices()[0].accounts();
        let counts = [
            ("live", live),
            ("pooled", pooled),
            ("inFlight", in_flight),
            ("peak", peak),
            ("hits", hits),
            ("misses", misses),
            ("spills", spills),
        ];
        object(counts.map(|(name, count)| (name, (count as f64).into())))
    }
}
