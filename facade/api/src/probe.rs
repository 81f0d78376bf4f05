//! Finding out what a driver does that it does not declare.

use std::future::poll_fn;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use wgcl_bridge::{
    AdapterKind, Capabilities, Dispatch, Gpu, HostSpan, Job, Observer, Op, PipelineSource, Slot, SlotKind, Storage,
    Transfer,
};
use wgcl_shaders::Target;

use crate::Result;

/// More turns than old lavapipe allows.
const TURNS: u32 = 70_000;

/// The answers overwrite the questions, which come from memory so that nothing is folded.
const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> words: array<u32, 5>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // a * a has a last bit that only a fused operation keeps.
    let a = bitcast<f32>(words[0]);
    words[0] = u32(fma(a, a, bitcast<f32>(words[1])) != 0.0);
    // DOUBLE
    var state = 1u;
    var turns = 0u;
    for (; turns < words[2] && state != 0u; turns++) {
        state ^= state << 13u;
        state ^= state >> 17u;
    }
    words[2] = turns;
    let bits = words[4u + id.x];
    words[4u + id.x] = select((id.x & ~61u) | (bits & 61u), bits, id.x > 5u);
}";

const DOUBLE: &str = "
    let tiny = f64(bitcast<f32>(words[3]));
    let b = bitcast<f64>(0x3ff0000000000000lu | (u64(words[3] >> 29u) << 24u));
    let c = bitcast<f64>(0xbff0000000000000lu | (u64(words[3] >> 29u) << 25u));
    words[3] = u32(fma(b, b, c) == tiny * tiny);";

/// What takes a launch to learn.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Findings {
    pub fused_fma: bool,
    pub fused_fma64: bool,
    pub caps_loops: bool,
    pub wrong_bit_select: bool,
}

pub(crate) async fn run(gpu: &Arc<Gpu>, target: &Target, capabilities: &Capabilities) -> Result<Findings> {
    let turns = if capabilities.kind == AdapterKind::Software { TURNS } else { 0 };
    let (a, tiny) = (1.0 + 2f32.powi(-13), 2f32.powi(-28));
    let questions = [a.to_bits(), (-1.0 - 2f32.powi(-12)).to_bits(), turns, tiny.to_bits(), u32::MAX];
    let wgsl = if target.native_double() {
        "enable wgpu_f64;".to_owned() + &SHADER.replace("// DOUBLE", DOUBLE)
    } else {
        SHADER.into()
    };
    let slots = [Slot { binding: 0, kind: SlotKind::ReadWrite }];
    let source = PipelineSource { label: "probe", wgsl: &wgsl, slots: &slots, parameter_bytes: 0, invocations: 1 };
    // SAFETY: its one invocation keeps in bounds, and its loop ends. wgpu's checks would change the loop under test.
    let pipeline = unsafe { gpu.trusted_pipeline(&source) }?;

    let words = HostSpan::copy_of(bytemuck::bytes_of(&questions))?;
    let storage = Storage::new(words.size(), Some(words.clone()), None);
    let storages = [storage.clone()].into_iter().collect();
    let dispatch = Dispatch { pipeline, storages, parameters: Default::default(), groups: [1; 3] };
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
    let [fused, _, turned, fused64, chosen]: [u32; 5] = bytemuck::pod_read_unaligned(unsafe { words.bytes() });
    Ok(Findings {
        fused_fma: fused == 1,
        fused_fma64: fused64 == 1,
        caps_loops: turned < turns,
        wrong_bit_select: chosen != 61,
    })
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
