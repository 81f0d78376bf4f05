//! WGSL for people to read, or for use without this runtime. Needs no device.

use wgcl_shaders::{Binding, KernelInfo, Param, Shader, TYPICAL_VARIABLES_ADDRESS, Target, Variant};

use super::failure;
use crate::{Code, Device, Result, Source};

/// The size given to each `local` pointer argument.
const LOCAL_ARG_BYTES: u32 = 1024;

/// One kernel as a WGSL module.
///
/// It assumes distinct, whole buffers, no global offset, 1024 bytes for each `local` argument, RGBA float images,
/// and a range that one dispatch covers. The address of argument `i` is `(i + 1) << 32`, and that of the program's
/// variables is 2^47.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The kernel's name.
    pub kernel: String,
    /// The module.
    pub wgsl: String,
    /// The name of its entry point.
    pub entry_point: String,
    /// The size of its work-groups.
    pub local_size: [u32; 3],
    /// The bindings of group 0, in order from 0.
    pub bindings: Vec<BindingInfo>,
    /// What each 32-bit word of the parameter block holds, such as `n` or `size(a)`. The block is the `parameters`
    /// binding, or immediates if there is none.
    pub parameters: Vec<String>,
    /// The contents of the `constants` binding.
    pub constants: Vec<u8>,
    /// The first contents of the `variables` binding, which all kernels of the source share.
    pub variables: Vec<u8>,
    /// The compiler's warnings and notes on the whole source.
    pub log: String,
}

/// One binding of a [`Translation`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingInfo {
    /// What it holds: `argument`, `constants`, `variables`, `report`, `parameters` or,
    /// with channels, `channels` and `frames`.
    pub role: &'static str,
    /// WebGPU's name for its type: `storage`, `read-only-storage` or `uniform`.
    pub buffer_type: &'static str,
    /// The index and name of the kernel's argument that it holds.
    pub argument: Option<(usize, String)>,
}

impl Source {
    /// Translates each kernel for `device` or, with none, for any browser. `local_size` applies to kernels that do
    /// not require their own.
    pub fn translate(&self, device: Option<&Device>, local_size: [u32; 3]) -> Result<Vec<Translation>> {
        let target = device.map_or(Target::WEB, Device::target);
        let built = self
            .clone()
            .compile(&target)
            .and_then(|unit| Ok((unit.log().to_owned(), wgcl_shaders::link(&[unit], "")?)));
        let (log, program) =
            built.map_err(|error| failure(error, (Code::INVALID_BUILD_OPTIONS, Code::BUILD_PROGRAM_FAILURE)))?;
        // Without a launch there is nothing to pack, so every buffer gets a binding.
        let mut target = target.with_unlimited_buffers();
        // Fences are put in after the WGSL has been read.
        target.features.memory_fences = false;
        // Each argument has a binding of its own.
        target.features.binding_arrays = false;
        // The caller would have to size a buffer for them, and split its dispatches.
        target.limits.private_bytes = u32::MAX;
        let translate = |(index, kernel): (usize, &KernelInfo)| {
            let local_size = kernel.required_local_size.unwrap_or(local_size);
            let items = local_size.into_iter().fold(1, u32::saturating_mul);
            ensure!(
                (1..=1024).contains(&items),
                INVALID_WORK_GROUP_SIZE,
                "a work-group has 1 to 1024 items, not {items}"
            );
            let shader = program.specialize(index, &Variant::typical(kernel, local_size, LOCAL_ARG_BYTES), &target);
            let shader = shader.map_err(|error| error!(OUT_OF_RESOURCES, "kernel {}: {error}", kernel.name))?;
            Ok(describe(kernel, shader, local_size, program.variables(TYPICAL_VARIABLES_ADDRESS), log.clone()))
        };
        program.kernels().iter().enumerate().map(translate).collect()
    }
}

fn describe(kernel: &KernelInfo, shader: Shader, local_size: [u32; 3], variables: Vec<u8>, log: String) -> Translation {
    let name = |index: u16| kernel.args.get(usize::from(index)).map_or("variables", |arg| &arg.name);
    let binding = |binding: &Binding| {
        let (role, buffer_type, argument) = match *binding {
            Binding::Slot { slot, writable } => {
                let buffer_type = if writable { "storage" } else { "read-only-storage" };
                let argument = kernel.args.get(usize::from(slot)).map(|arg| (slot.into(), arg.name.clone()));
                (if argument.is_some() { "argument" } else { "variables" }, buffer_type, argument)
            }
            Binding::Constants => ("constants", "read-only-storage", None),
            Binding::Channels => ("channels", "storage", None),
            Binding::Frames => ("frames", "storage", None),
            Binding::Scratch => ("scratch", "storage", None),
            Binding::Report => ("report", "storage", None),
            Binding::Element { .. } | Binding::Uniform { .. } | Binding::Texture { .. } | Binding::Sampler { .. } => {
                unreachable!("only a real launch has {binding:?}")
            }
            Binding::Params => ("parameters", "uniform", None),
        };
        BindingInfo { role, buffer_type, argument }
    };
    let half = |high: bool| if high { ".high" } else { "" };
    let parameter = |param: &Param| match *param {
        Param::Arg { index, word: 0 } => name(index).into(),
        Param::Arg { index, word } => format!("{}.word{word}", name(index)),
        Param::Offset(index) => format!("offset({})", name(index)),
        Param::Size(index) => format!("size({})", name(index)),
        Param::SizeHigh(_) | Param::Address { .. } | Param::Position { .. } => {
            unreachable!("buffers are whole and small")
        }
        Param::ImageExtent { index, dimension } => format!("extent({}, {dimension})", name(index)),
        Param::Dimensions => "work_dim()".into(),
        Param::GlobalOffset { dimension, high } => format!("global_offset({dimension}){}", half(high)),
        Param::Groups { dimension, high } => format!("num_groups({dimension}){}", half(high)),
        Param::GlobalSize { dimension, high } => format!("global_size({dimension}){}", half(high)),
        Param::FirstGroup { dimension, high } => format!("first_group({dimension}){}", half(high)),
        Param::DispatchSize { dimension } => format!("dispatch_size({dimension})"),
        Param::Double { .. } => unreachable!("only a real launch has {param:?}"),
        Param::Zero => "0".into(),
    };
    Translation {
        kernel: kernel.name.clone(),
        bindings: shader.bindings.iter().map(binding).collect(),
        parameters: shader.params.iter().map(parameter).collect(),
        wgsl: shader.wgsl,
        entry_point: shader.entry_point,
        local_size,
        constants: shader.constants,
        variables,
        log,
    }
}
