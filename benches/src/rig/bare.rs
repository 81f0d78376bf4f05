//! Hand-written WGSL on wgpu alone. It shows how much of a gap to a native driver is wgcl's, and how much lies below.

use std::cell::RefCell;
use std::future::ready;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages, Features};

use super::{Arg, Launch, Pending, Rig, Session};
use crate::{Platform, Skip};

const BINDING_ARRAYS: Features = Features::BUFFER_BINDING_ARRAY
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY)
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

/// A kernel's counterpart. Its buffers are bound in order, and its other arguments are immediates.
struct Shader {
    kernel: &'static str,
    wgsl: &'static str,
    needs: Features,
    /// So many of the first buffers make one array of bindings.
    arrayed: usize,
    /// So many of the first bindings are only read.
    inputs: u32,
}

macro_rules! shader {
    ($kernel:literal, $needs:expr, arrayed $arrayed:expr, inputs $inputs:expr $(, with $part:literal)?) => {{
        let wgsl = concat!(include_str!(concat!("../../bare/", $kernel, ".wgsl")) $(, include_str!(concat!("../../bare/", $part, ".wgsl")))?);
        Shader { kernel: $kernel, wgsl, needs: $needs, arrayed: $arrayed, inputs: $inputs }
    }};
}

const SHADERS: [Shader; 8] = [
    shader!("tick", Features::empty(), arrayed 0, inputs 0),
    shader!("doubles", Features::SHADER_F64, arrayed 0, inputs 1),
    shader!("blend", Features::empty(), arrayed 0, inputs 2),
    shader!("tiles", Features::empty(), arrayed 0, inputs 1),
    shader!("product", Features::empty(), arrayed 0, inputs 2),
    shader!("blowfish", Features::empty(), arrayed 0, inputs 0),
    shader!("scrypt", BINDING_ARRAYS, arrayed 16, inputs 1, with "salsa"),
    shader!("fill", BINDING_ARRAYS, arrayed 16, inputs 0, with "salsa"),
];

/// A device of wgpu's, with none of wgcl's changes.
pub struct BareRig {
    platform: Platform,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    words: Vec<u32>,
    groups: u32,
}

struct BareSession<'a> {
    rig: &'a BareRig,
    /// Each with one that the host can read.
    buffers: Vec<[wgpu::Buffer; 2]>,
    dispatches: Vec<Dispatch>,
    /// The launches since the last submission.
    waiting: RefCell<usize>,
}

impl BareRig {
    /// Opens the adapter that one of wgcl's devices stands for.
    pub async fn new(like: &wgcl::DeviceInfo) -> Result<Self> {
        let flags = wgpu::InstanceFlags::empty();
        let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let adapters = wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::all()).await;
        let is_same = |info: wgpu::AdapterInfo| info.name == like.name && info.backend.to_str() == like.backend;
        let adapter = adapters.iter().find(|adapter| is_same(adapter.get_info())).context("wgpu lacks the device")?;
        let required_features = Features::IMMEDIATES | (adapter.features() & (BINDING_ARRAYS | Features::SHADER_F64));
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        Ok(Self { platform: Platform { name: "Bare wgpu".into(), ..Platform::of_wgcl(like) }, device, queue })
    }

    fn compile(&self, shader: &Shader, entries: &[wgpu::BindGroupEntry], words: u32) -> wgpu::ComputePipeline {
        let describe = |&wgpu::BindGroupEntry { binding, .. }| {
            let ty = wgpu::BufferBindingType::Storage { read_only: binding < shader.inputs };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            let count = NonZeroU32::new(shader.arrayed as u32).filter(|_| binding == 0);
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count }
        };
        let (device, entries) = (&self.device, &entries.iter().map(describe).collect::<Vec<_>>());
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group)],
            immediate_size: 4 * words,
        });
        let source = wgpu::ShaderSource::Wgsl(shader.wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        // SAFETY: the shaders keep within their arrays, and their loops end.
        let module = unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) };
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options,
            cache: None,
        })
    }

    /// Spinning sees the end of the work soonest.
    fn spin_until(&self, is_done: &AtomicBool) -> Result<()> {
        while !is_done.load(Ordering::Acquire) {
            self.device.poll(wgpu::PollType::Poll)?;
        }
        Ok(())
    }
}

impl Rig for BareRig {
    fn platform(&self) -> Platform {
        self.platform.clone()
    }

    fn session(&self, buffers: &[Vec<u8>]) -> Result<Box<dyn Session + '_>> {
        let on_device = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let create = |contents: &Vec<u8>| {
            [on_device, BufferUsages::MAP_READ | BufferUsages::COPY_DST].map(|usage| {
                self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
            })
        };
        let buffers = buffers.iter().map(create).collect();
        Ok(Box::new(BareSession { rig: self, buffers, dispatches: Vec::new(), waiting: RefCell::new(0) }))
    }
}

impl BareSession<'_> {
    fn prepare(&self, launch: &Launch) -> Result<Dispatch> {
        let device = &self.rig.device;
        let shader =
            SHADERS.iter().find(|shader| shader.kernel == launch.kernel && device.features().contains(shader.needs));
        let shader = shader.ok_or_else(|| Skip("it has no WGSL for this device".into()))?;
        let (mut buffers, mut words) = (Vec::new(), Vec::new());
        for arg in &launch.args {
            match *arg {
                Arg::Buffer(index) => buffers.push(self.buffers[index][0].as_entire_buffer_binding()),
                Arg::Word(word) => words.push(word as u32),
                Arg::Local(_) | Arg::Image { .. } => return Err(Skip("it takes only buffers and words".into()).into()),
            }
        }
        let (arrayed, single) = buffers.split_at(shader.arrayed);
        let array = (!arrayed.is_empty()).then_some(BindingResource::BufferArray(arrayed));
        let resources = array.into_iter().chain(single.iter().cloned().map(BindingResource::Buffer));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let pipeline = self.rig.compile(shader, &entries, words.len() as u32);
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Ok(Dispatch { pipeline, group, words, groups: (launch.global[0] / launch.local[0]) as u32 })
    }

    /// An encoder with the waiting launches, in one pass.
    fn encode(&self) -> wgpu::CommandEncoder {
        let mut encoder = self.rig.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for dispatch in std::iter::repeat_n(&self.dispatches, self.waiting.take()).flatten() {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &dispatch.group, &[]);
            if !dispatch.words.is_empty() {
                pass.set_immediates(0, bytemuck::cast_slice(&dispatch.words));
            }
            pass.dispatch_workgroups(dispatch.groups, 1, 1);
        }
        drop(pass);
        encoder
    }

    fn download(&self, [buffer, readable]: &[wgpu::Buffer; 2], bytes: &mut [u8]) -> Result<()> {
        let (mut encoder, is_mapped) = (self.encode(), Arc::new(AtomicBool::new(false)));
        encoder.copy_buffer_to_buffer(buffer, 0, readable, 0, None);
        self.rig.queue.submit([encoder.finish()]);
        let flag = is_mapped.clone();
        readable.map_async(wgpu::MapMode::Read, .., move |_| flag.store(true, Ordering::Release));
        self.rig.spin_until(&is_mapped)?;
        bytes.copy_from_slice(&readable.get_mapped_range(..)?);
        readable.unmap();
        Ok(())
    }
}

impl Session for BareSession<'_> {
    fn build(&mut self, _: &str, launches: &[Launch]) -> Result<()> {
        self.dispatches = launches.iter().map(|launch| self.prepare(launch)).collect::<Result<_>>()?;
        Ok(())
    }

    fn launch(&self) -> Result<()> {
        // The GPU can start on a long chain before all of it is encoded.
        if self.waiting.replace_with(|count| *count + 1) == 255 {
            self.rig.queue.submit([self.encode().finish()]);
        }
        Ok(())
    }

    fn write<'a>(&'a self, buffer: usize, bytes: &'a [u8]) -> Pending<'a> {
        self.rig.queue.submit([self.encode().finish()]);
        self.rig.queue.write_buffer(&self.buffers[buffer][0], 0, bytes);
        self.finish()
    }

    fn read<'a>(&'a self, buffer: usize, bytes: &'a mut Vec<u8>) -> Pending<'a> {
        Box::pin(ready(self.download(&self.buffers[buffer], bytes)))
    }

    fn finish(&self) -> Pending<'_> {
        let is_done = Arc::new(AtomicBool::new(false));
        let flag = is_done.clone();
        self.rig.queue.submit([self.encode().finish()]);
        self.rig.queue.on_submitted_work_done(move || flag.store(true, Ordering::Release));
        Box::pin(ready(self.rig.spin_until(&is_done)))
    }
}
