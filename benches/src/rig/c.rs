//! A device that is reached through the C API, as any program would.

use std::future::ready;

use anyhow::Result;
use wgcl_opencl::{self as cl, Device, ImageShape, Object, Queue, Range, sys};

use super::{Arg, Launch, Pending, Rig, Session, Texel};
use crate::Platform;

/// A native driver, or wgcl's own C driver.
pub struct CRig {
    platform: Platform,
    queue: Queue,
}

struct CSession<'a> {
    queue: &'a Queue,
    launches: Vec<(Object, Launch)>,
    buffers: Vec<Object>,
    images: Vec<Object>,
}

impl CRig {
    /// Opens the device.
    pub fn new(platform: Platform, device: Device) -> Result<Self> {
        Ok(Self { platform, queue: Queue::new(device, false)? })
    }
}

impl Rig for CRig {
    fn platform(&self) -> Platform {
        self.platform.clone()
    }

    fn session(&self, buffers: &[Vec<u8>]) -> Result<Box<dyn Session + '_>> {
        let create = |bytes: &Vec<u8>| {
            let buffer = self.queue.buffer(bytes.len())?;
            self.queue.write(&buffer, 0, bytes).map(|()| buffer)
        };
        let buffers = buffers.iter().map(create).collect::<Result<_>>()?;
        Ok(Box::new(CSession { queue: &self.queue, launches: Vec::new(), buffers, images: Vec::new() }))
    }

    fn c_api(&self) -> Result<&Queue> {
        Ok(&self.queue)
    }
}

fn image_of(queue: &Queue, buffer: &Object, texel: Texel, extent: [usize; 3]) -> Result<Object> {
    let (image_channel_order, image_channel_data_type) = match texel {
        Texel::Rgba8 => (sys::CL_RGBA, sys::CL_UNORM_INT8),
        Texel::Float => (sys::CL_R, sys::CL_FLOAT),
    };
    let kind = if extent[2] == 1 { sys::CL_MEM_OBJECT_IMAGE2D } else { sys::CL_MEM_OBJECT_IMAGE3D };
    let shape =
        ImageShape { kind, format: sys::cl_image_format { image_channel_order, image_channel_data_type }, extent };
    let (image, mut bytes) =
        (queue.image(&shape, sys::CL_MEM_READ_ONLY, None)?, vec![0; 4 * extent.iter().product::<usize>()]);
    queue.read(buffer, 0, &mut bytes)?;
    queue.write_image(&image, &extent, &bytes).map(|()| image)
}

impl Session for CSession<'_> {
    fn build(&mut self, source: &str, launches: &[Launch]) -> Result<()> {
        let program = self.queue.build(source.as_bytes(), "")?;
        let prepare = |launch: &Launch| {
            let kernel = self.queue.kernel(&program, launch.kernel)?;
            for (index, arg) in launch.args.iter().enumerate() {
                let set = |arg: cl::Arg| self.queue.set_arg(&kernel, index, arg);
                match *arg {
                    Arg::Buffer(buffer) => set(cl::Arg::Object(&self.buffers[buffer]))?,
                    Arg::Word(word) => set(cl::Arg::Bytes(&(word as u32).to_ne_bytes()))?,
                    Arg::Local(bytes) => set(cl::Arg::Local(bytes))?,
                    Arg::Image { buffer, texel, extent } => {
                        let image = image_of(self.queue, &self.buffers[buffer], texel, extent)?;
                        set(cl::Arg::Object(&image))?;
                        self.images.push(image);
                    }
                }
            }
            Ok((kernel, launch.clone()))
        };
        self.launches = launches.iter().map(prepare).collect::<Result<_>>()?;
        Ok(())
    }

    fn launch(&self) -> Result<()> {
        self.launches.iter().try_for_each(|(kernel, Launch { global, local, .. })| {
            self.queue.launch(kernel, &Range { global, local: Some(local), offset: None })
        })
    }

    fn write<'a>(&'a self, buffer: usize, bytes: &'a [u8]) -> Pending<'a> {
        Box::pin(ready(self.queue.write(&self.buffers[buffer], 0, bytes)))
    }

    fn read<'a>(&'a self, buffer: usize, bytes: &'a mut Vec<u8>) -> Pending<'a> {
        Box::pin(ready(self.queue.read(&self.buffers[buffer], 0, bytes)))
    }

    fn finish(&self) -> Pending<'_> {
        Box::pin(ready(self.queue.finish()))
    }
}
