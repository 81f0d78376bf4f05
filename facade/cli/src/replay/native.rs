//! A case on a native driver.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wgcl_capture::{Case, Memory, Unit, Value};
use wgcl_opencl::sys::*;
use wgcl_opencl::{Arg, ImageShape, Object, Queue, Range};

use super::Loaded;

pub struct Native(pub Queue);

struct OnNative<'a> {
    queue: &'a Queue,
    case: &'a Case,
    free_local: bool,
    kernel: Object,
    /// By argument: its place in a buffer, or its image.
    memories: BTreeMap<usize, (&'a Memory, Option<Object>)>,
    /// The samplers and sub-buffers, and the images over buffers.
    views: Vec<Object>,
    buffers: Vec<Object>,
}

/// A unit's options. If a file that it included has since changed or gone, they lead to the copies first.
fn options(case: &Case, unit: &Unit) -> String {
    let is_intact = |(path, copy): (&String, &String)| fs::read(path).ok() == case.text(copy).ok();
    if unit.includes.iter().all(is_intact) {
        // wgcl looks in the working folder unasked, and not every driver does.
        return if unit.includes.is_empty() { unit.options.clone() } else { format!("{} -I .", unit.options) };
    }
    let folders = unit.includes.values().flat_map(|copy| Path::new(copy).ancestors().skip(1));
    let folders: BTreeSet<_> = folders.filter_map(Path::to_str).filter(|folder| !folder.is_empty()).collect();
    let flag = |folder: &str| {
        let path = case.program_path(folder).display().to_string();
        if path.contains(' ') { format!("-I \"{path}\" ") } else { format!("-I {path} ") }
    };
    folders.into_iter().map(flag).collect::<String>() + &unit.options
}

impl Native {
    pub fn build(&self, case: &Case) -> Result<Object> {
        if let ([only], "") = (&case.program.units[..], case.program.link_options.as_str()) {
            return self.0.build(&case.text(&only.file)?, &options(case, only));
        }
        let objects =
            case.program.units.iter().map(|unit| self.0.compile(&case.text(&unit.file)?, &options(case, unit)));
        self.0.link(&objects.collect::<Result<Vec<_>>>()?, &case.program.link_options)
    }

    /// With `free_local`, the driver chooses the size of a work-group.
    pub fn load<'a>(
        &'a self,
        program: &Object,
        case: &'a Case,
        contents: &[Vec<u8>],
        free_local: bool,
    ) -> Result<impl Loaded + use<'a>> {
        let queue = &self.0;
        let fill = |bytes: &Vec<u8>| {
            let buffer = queue.buffer(bytes.len())?;
            queue.write(&buffer, 0, bytes).map(|()| buffer)
        };
        let (kernel, buffers) =
            (queue.kernel(program, &case.kernel)?, contents.iter().map(fill).collect::<Result<_>>()?);
        let (memories, views) = Default::default();
        let mut loaded = OnNative { queue, case, free_local, kernel, memories, views, buffers };
        for (index, argument) in case.arguments.iter().enumerate() {
            loaded.set(index, &argument.value, contents).with_context(|| format!("argument `{}`", argument.name))?;
        }
        queue.finish()?;
        Ok(loaded)
    }
}

impl<'a> OnNative<'a> {
    fn set(&mut self, index: usize, value: &'a Value, contents: &[Vec<u8>]) -> Result<()> {
        let queue = self.queue;
        let set = |arg: Arg| queue.set_arg(&self.kernel, index, arg);
        let memory = match value {
            Value::Bytes { hex } => return set(Arg::Bytes(hex)),
            Value::Null => return set(Arg::Null),
            Value::Local { size } => return set(Arg::Local(*size)),
            Value::Sampler { bits } => return set(Arg::Object(self.views.push_mut(queue.sampler(*bits)?))),
            Value::Memory(memory) => memory,
        };
        let (whole, before) = (&self.buffers[memory.buffer], &contents[memory.buffer]);
        let shape = memory.image.map(|image| ImageShape {
            kind: image.image_type,
            format: cl_image_format {
                image_channel_order: image.channel_order,
                image_channel_data_type: image.channel_type,
            },
            extent: image.extent,
        });
        if let Some(shape) = shape.as_ref().filter(|shape| shape.kind != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
            let flags = if memory.output.is_some() { CL_MEM_READ_WRITE } else { CL_MEM_READ_ONLY };
            let image = queue.image(shape, flags, None)?;
            queue.write_image(&image, &shape.extent, &before[memory.range()])?;
            set(Arg::Object(&image))?;
            self.memories.insert(index, (memory, Some(image)));
            return Ok(());
        }
        let part = (memory.offset > 0).then(|| queue.sub_buffer(whole, memory.offset, memory.size)).transpose()?;
        let buffer = part.as_ref().unwrap_or(whole);
        let image = shape.map(|shape| queue.image(&shape, CL_MEM_READ_WRITE, Some(buffer))).transpose()?;
        set(Arg::Object(image.as_ref().unwrap_or(buffer)))?;
        self.views.extend(image.into_iter().chain(part));
        self.memories.insert(index, (memory, None));
        Ok(())
    }
}

impl Loaded for OnNative<'_> {
    fn launch(&self) -> Result<f64> {
        let Case { global, local, offset, .. } = self.case;
        let offset = offset.iter().any(|&first| first > 0).then_some(&offset[..]);
        self.queue.time(&self.kernel, &Range { global, local: (!self.free_local).then_some(local), offset })
    }

    fn read(&self, argument: usize, bytes: &mut [u8]) -> Result<()> {
        match &self.memories[&argument] {
            (Memory { image: Some(shape), .. }, Some(image)) => self.queue.read_image(image, &shape.extent, bytes),
            (memory, _) => self.queue.read(&self.buffers[memory.buffer], memory.offset, bytes),
        }
    }

    fn write(&self, argument: usize, bytes: &[u8]) -> Result<()> {
        match &self.memories[&argument] {
            (Memory { image: Some(shape), .. }, Some(image)) => self.queue.write_image(image, &shape.extent, bytes)?,
            (memory, _) => self.queue.write(&self.buffers[memory.buffer], memory.offset, bytes)?,
        }
        self.queue.finish()
    }
}
