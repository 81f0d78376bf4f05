//! Finds out what a driver does that it does not declare.

mod arithmetic;
mod cache;
mod lavapipe;
#[cfg(test)]
mod tests;

use std::future::poll_fn;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use wgcl_bridge::{
    AdapterKind, Capabilities, Dispatch, Gpu, HostSpan, Job, Observer, Op, PipelineSource, Slot, SlotKind, Storage,
    Transfer,
};
use wgcl_shaders::{FloatOps, Target};

use crate::Result;

/// What takes a launch to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Findings {
    pub fused_fma: bool,
    pub fused_fma64: bool,
    /// Even sums, products or conversions of the type are wrong.
    pub unusable_half: bool,
    pub unusable_double: bool,
    pub wrong_float: FloatOps,
    pub wrong_double: FloatOps,
    pub caps_loops: bool,
    pub wrong_bit_select: bool,
}

impl Findings {
    /// The same, had every instruction that can be replaced on its own been wrong.
    pub fn with_every_fallback(self) -> Findings {
        let (wrong_float, wrong_double) =
            (FloatOps::all(), FloatOps::all().difference(FloatOps::ADD | FloatOps::MULTIPLY));
        Findings { fused_fma: false, fused_fma64: false, wrong_float, wrong_double, ..self }
    }
}

/// A shader that writes its answers over its one buffer. Its operands come from there, so that nothing is folded.
#[derive(Hash)]
struct Probe {
    wgsl: String,
    input: Vec<u8>,
    groups: u32,
}

/// Probes the types that `target` has natively, unless the folder `cache` holds the answers.
pub(crate) async fn run(
    gpu: &Arc<Gpu>,
    target: &Target,
    adapter: &Capabilities,
    cache: Option<&Path>,
) -> Result<Findings> {
    let probe = arithmetic::probe(target);
    let entry = cache.and_then(|folder| cache::Entry::new(folder, adapter, &probe));
    let output = match entry.as_ref().and_then(cache::Entry::load) {
        Some(output) => output,
        None => {
            let output = launch(gpu, &probe).await?;
            if let Some(Err(error)) = entry.map(|entry| entry.save(&output)) {
                tracing::debug!("the probe of {} was not cached: {error}", adapter.name);
            }
            output
        }
    };
    let findings = arithmetic::read(&output, target);
    if adapter.kind != AdapterKind::Software {
        return Ok(findings);
    }
    Ok(lavapipe::read(&launch(gpu, &lavapipe::probe()).await?, findings))
}

async fn launch(gpu: &Arc<Gpu>, probe: &Probe) -> Result<Vec<u8>> {
    let slots = [Slot { binding: 0, kind: SlotKind::ReadWrite }];
    let source = PipelineSource {
        label: "probe",
        wgsl: &probe.wgsl,
        fences: None,
        slots: &slots,
        parameter_bytes: 0,
        invocations: 1,
    };
    // SAFETY: a probe keeps in bounds, and its loops end. wgpu's checks would change the loop under test.
    let pipeline = unsafe { gpu.trusted_pipeline(&source) }?;

    let words = HostSpan::copy_of(&probe.input)?;
    let storage = Storage::new(words.size(), Some(words.clone()), None);
    let storages = [storage.clone()].into_iter().collect();
    let dispatch = Dispatch {
        pipeline,
        storages,
        textures: Vec::new(),
        parameters: Default::default(),
        groups: [probe.groups, 1, 1],
    };
    let ops = [Op::Dispatch(dispatch), Op::Download(Transfer::linear(storage, 0, words.clone()))];
    let answer = Arc::new(Answer::default());
    gpu.expedite(gpu.enqueue(&mut Job {
        ops: ops.into_iter().collect(),
        observer: Some(answer.clone()),
        ..Job::default()
    }));
    poll_fn(|context| {
        *answer.waker.lock() = Some(context.waker().clone());
        answer.result.get().cloned().map_or(Poll::Pending, Poll::Ready)
    })
    .await?;
    gpu.trim();

    // SAFETY: the job is over.
    Ok(unsafe { words.bytes() }.to_vec())
}

#[derive(Default)]
struct Answer {
    result: OnceLock<Result<(), wgcl_bridge::Error>>,
    waker: Mutex<Option<Waker>>,
}

impl Observer for Answer {
    fn finished(&self, result: Result<(), wgcl_bridge::Error>) {
        self.result.get_or_init(|| result);
    }

    fn notify(&self) {
        let waker = self.waker.lock().take();
        waker.into_iter().for_each(Waker::wake);
    }
}
