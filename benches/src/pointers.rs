//! Workloads on a buffer that is larger than any binding, and on a tree in shared virtual memory.

use std::future::ready;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use wgcl_opencl::{Arg, Object, Queue, Range, Shared};

use crate::rig::{Pending, Rig};
use crate::trial::{Trial, Workload};
use crate::{Scale, Skip};

const SOURCE: &[u8] = include_bytes!("../kernels/pointers.cl");
const MULTIPLIER: u32 = 2_654_435_761;
/// The words that are checked in each place.
const SAMPLE: usize = 1024;

/// Adds one to every word of a large buffer.
pub struct Stream(pub Scale);
/// Sums words from all over a large buffer.
pub struct Gather(pub Scale);
/// Looks keys up in a balanced tree, whose nodes lie at random in so many allocations.
pub struct Tree(pub Scale, pub usize);

/// A kernel that is ready, and how to check what its launches leave.
struct Launches<'a> {
    queue: &'a Queue,
    kernel: Object,
    items: usize,
    count: u32,
    results: Object,
    /// The result at an index, after so many launches.
    expected: Box<dyn Fn(usize, u32) -> u32 + 'a>,
    _inputs: (Option<Object>, Vec<Shared<'a>>),
}

fn launch(queue: &Queue, kernel: &Object, items: usize) -> Result<()> {
    queue.launch(kernel, &Range { global: &[items], local: Some(&[256]), offset: None })
}

fn first_value(index: usize) -> u32 {
    (index as u32).wrapping_mul(MULTIPLIER).wrapping_add((index >> 20) as u32)
}

/// A buffer of [`first_value`]s, and its length.
fn large_buffer(queue: &Queue, program: &Object, scale: Scale) -> Result<(Object, usize)> {
    let bytes: u64 = scale.pick(144 << 20, 16 << 30);
    // Two drivers may each hold one.
    if queue.device.max_buffer_bytes() < bytes || queue.device.memory_bytes() < bytes / 4 * 9 {
        return Err(Skip(format!("the device has no room for two buffers of {} MiB", bytes >> 20)).into());
    }
    let (buffer, number) = (queue.buffer(bytes.try_into()?)?, queue.kernel(program, "number")?);
    queue.set_arg(&number, 0, Arg::Object(&buffer))?;
    launch(queue, &number, bytes as usize / 4)?;
    Ok((buffer, bytes as usize / 4))
}

impl Workload for Stream {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>> {
        let queue = rig.c_api()?;
        let program = queue.build(SOURCE, "")?;
        let ((results, items), kernel) = (large_buffer(queue, &program, self.0)?, queue.kernel(&program, "stream")?);
        queue.set_arg(&kernel, 0, Arg::Object(&results))?;
        let expected = Box::new(|index, launches| first_value(index).wrapping_add(launches));
        Ok(Box::new(Launches { queue, kernel, items, count: 0, results, expected, _inputs: Default::default() }))
    }
}

impl Workload for Gather {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>> {
        let (queue, items) = (rig.c_api()?, self.0.pick(1 << 17, 1 << 24));
        let program = queue.build(SOURCE, "")?;
        let ((words, len), kernel) = (large_buffer(queue, &program, self.0)?, queue.kernel(&program, "gather")?);
        let results = queue.buffer(4 * items)?;
        queue.set_arg(&kernel, 0, Arg::Object(&words))?;
        queue.set_arg(&kernel, 1, Arg::Object(&results))?;
        queue.set_arg(&kernel, 2, Arg::Bytes(&(len as u64).to_ne_bytes()))?;
        let expected = Box::new(move |index, _| {
            let next = |state: &u64| {
                Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
            };
            let states = std::iter::successors(Some(index as u64), next).skip(1).take(4);
            states
                .map(|state| first_value((((state >> 32) * (len as u64 >> 16)) >> 16) as usize))
                .fold(0, u32::wrapping_add)
        });
        Ok(Box::new(Launches { queue, kernel, items, count: 0, results, expected, _inputs: (Some(words), Vec::new()) }))
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Node {
    left: u64,
    right: u64,
    key: u32,
    value: u32,
}

impl Workload for Tree {
    fn set_up<'a>(&'a self, rig: &'a dyn Rig) -> Result<Box<dyn Trial + 'a>> {
        let (queue, keys) = (rig.c_api()?, self.0.pick(1 << 16, 1 << 22));
        if !queue.device.has_shared_memory() {
            return Err(Skip("the device has no shared virtual memory".into()).into());
        }
        let share = keys / self.1;
        let parts: Vec<Shared> = (0..self.1).map(|_| queue.shared(share * size_of::<Node>())).collect::<Result<_>>()?;
        let (mut places, mut nodes) = (Vec::from_iter(0..keys), vec![Node::default(); keys]);
        fastrand::Rng::with_seed(1).shuffle(&mut places);
        let address = |place: usize| parts[place / share].address() + (place % share * size_of::<Node>()) as u64;
        let root = link(0..keys, &mut nodes, &places, &address);
        parts.iter().zip(nodes.chunks(share)).try_for_each(|(part, nodes)| part.write(bytemuck::cast_slice(nodes)))?;

        let (kernel, results) = (queue.kernel(&queue.build(SOURCE, "")?, "search")?, queue.buffer(4 * keys)?);
        queue.set_pointer(&kernel, 0, root, &parts)?;
        queue.set_arg(&kernel, 1, Arg::Object(&results))?;
        queue.set_arg(&kernel, 2, Arg::Bytes(&(keys as u32).to_ne_bytes()))?;
        let expected = Box::new(move |index, _| first_value((index as u32).wrapping_mul(MULTIPLIER) as usize % keys));
        Ok(Box::new(Launches { queue, kernel, items: keys, count: 0, results, expected, _inputs: (None, parts) }))
    }
}

/// Makes the subtree of some keys, and gives its address.
fn link(keys: std::ops::Range<usize>, nodes: &mut [Node], places: &[usize], address: &impl Fn(usize) -> u64) -> u64 {
    if keys.is_empty() {
        return 0;
    }
    let key = keys.start.midpoint(keys.end);
    let [left, right] = [keys.start..key, key + 1..keys.end].map(|half| link(half, nodes, places, address));
    nodes[places[key]] = Node { left, right, key: key as u32, value: first_value(key) };
    address(places[key])
}

impl Launches<'_> {
    /// Looks at both ends, and around every sixteenth of the way, where a large buffer's bindings meet.
    fn compare(&self) -> Result<()> {
        let mut words = [0u32; SAMPLE];
        for part in 0..=16 {
            let first = (self.items / 16 * part).saturating_sub(SAMPLE / 2).min(self.items - SAMPLE);
            self.queue.read(&self.results, 4 * first, bytemuck::cast_slice_mut(&mut words))?;
            for (index, word) in (first..).zip(words) {
                let expected = (self.expected)(index, self.count);
                ensure!(word == expected, "element {index} is {word}, not {expected}");
            }
        }
        Ok(())
    }
}

impl Trial for Launches<'_> {
    fn run(&mut self, times: u32) -> Pending<'_> {
        self.count += times;
        let launched = (0..times).try_for_each(|_| launch(self.queue, &self.kernel, self.items));
        Box::pin(ready(launched.and_then(|()| self.queue.finish())))
    }

    fn check(&mut self) -> Pending<'_> {
        Box::pin(ready(self.compare()))
    }
}
