//! Queues and events. A command is enqueued during the call, even where a promise comes back.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use wgcl::{Command, NdRange, QueueOptions, Status};

use crate::context::Context;
use crate::memory::Memory;
use crate::program::Kernel;
use crate::{Failure, Result, object};

/// An in-order queue.
#[wasm_bindgen]
pub struct Queue(wgcl::Queue);

#[wasm_bindgen]
impl Queue {
    /// A queue on the context's device.
    #[wasm_bindgen(constructor)]
    pub fn new(context: &Context, profiling: bool) -> Result<Queue> {
        Ok(Queue(wgcl::Queue::new(&context.0, &context.0.devices()[0], QueueOptions::new().profiling(profiling))?))
    }

    /// Enqueues a launch, with an event only if one is wanted.
    pub fn launch(
        &self,
        kernel: &Kernel,
        global: &[usize],
        local: Option<Vec<usize>>,
        offset: Option<Vec<usize>>,
        wants_event: bool,
    ) -> Result<Option<Event>> {
        let range = local.iter().fold(NdRange::new(global), NdRange::local);
        let command = Command::launch(&kernel.0, offset.iter().fold(range, NdRange::offset));
        Ok(if wants_event { Some(Event(self.0.submit(command)?)) } else { self.0.enqueue(command).map(|()| None)? })
    }

    /// Enqueues a write of a copy of `bytes`.
    pub fn write(&self, to: &Memory, bytes: &[u8]) -> Result<()> {
        Ok(self.0.enqueue(Command::write(to.region(), bytes))?)
    }

    /// Enqueues a copy.
    pub fn copy(&self, from: &Memory, to: &Memory) -> Result<()> {
        Ok(self.0.enqueue(Command::copy(from.region(), to.region()))?)
    }

    /// Enqueues a fill.
    pub fn fill(&self, to: &Memory, pattern: &[u8]) -> Result<()> {
        Ok(self.0.enqueue(Command::fill_bytes(to.region(), pattern))?)
    }

    /// Enqueues a read.
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array<ArrayBuffer>>")]
    pub fn read(&self, from: &Memory) -> Result<Promise> {
        let reading = self.0.read_async::<u8>(from.region(), &[])?;
        Ok(future_to_promise(async move { Ok(Uint8Array::from(&reading.await.map_err(Failure)?[..]).into()) }))
    }

    /// An event for all that has been enqueued.
    pub fn marker(&self) -> Result<Event> {
        Ok(Event(self.0.submit(Command::marker())?))
    }

    /// Holds later commands back until `event` is complete.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        Ok(self.0.enqueue(Command::barrier().after(std::slice::from_ref(&event.0)))?)
    }

    /// Hands what is enqueued to the GPU.
    pub fn flush(&self) {
        self.0.flush();
    }
}

/// The event of a command.
#[wasm_bindgen]
pub struct Event(wgcl::Event);

#[wasm_bindgen]
impl Event {
    /// How far the command has got.
    #[wasm_bindgen(unchecked_return_type = "'queued' | 'submitted' | 'complete' | 'failed'")]
    pub fn status(&self) -> String {
        let name = match self.0.status() {
            Status::Queued => "queued",
            Status::Complete => "complete",
            Status::Failed(_) => "failed",
            _ => "submitted",
        };
        name.into()
    }

    /// Settles when the command is over.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn done(&self) -> Promise {
        let event = self.0.clone();
        future_to_promise(async move { Ok(event.await.map(|()| JsValue::UNDEFINED).map_err(Failure)?) })
    }

    /// Its times, in milliseconds.
    pub fn profile(&self) -> Result<JsValue> {
        let wgcl::Profile { queued, submitted, started, ended, .. } = self.0.profile()?;
        let times = [("queued", queued), ("submitted", submitted), ("started", started), ("ended", ended)];
        Ok(object(times.map(|(name, nanoseconds)| (name, (nanoseconds as f64 / 1e6).into()))))
    }
}
