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
    /// A `strict` build fuses no operations, and takes no other liberty with floats that it can be denied.
    pub fn build(&self, case: &Case, strict: bool) -> Result<Object> {
        let prepare = |unit: &Unit| {
            let (text, options) = (case.text(&unit.file)?, options(case, unit));
            anyhow::Ok(if strict { self.strict(&text, &options) } else { (text, options) })
        };
        let units: Vec<_> = case.program.units.iter().map(prepare).collect::<Result<_>>()?;
        if let ([(text, options)], "") = (&units[..], case.program.link_options.as_str()) {
            return self.0.build(text, options);
        }
        let objects = units.iter().map(|(text, options)| self.0.compile(text, options));
        self.0.link(&objects.collect::<Result<Vec<_>>>()?, &case.program.link_options)
    }

    fn strict(&self, text: &[u8], options: &str) -> (Vec<u8>, String) {
        let liberties = ["-cl-mad-enable", "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"];
        let mut options = liberties.iter().fold(options.to_owned(), |options, liberty| options.replace(liberty, ""));
        if self.0.device.number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        ([b"#pragma OPENCL FP_CONTRACT OFF\n#line 1\n", text].concat(), options)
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
