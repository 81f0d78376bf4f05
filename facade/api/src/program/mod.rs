//! Building programs.

mod binary;
mod source;
mod text;
mod translate;

use std::fmt;
use std::sync::Arc;

use wgcl_shaders::{BuildError, Unit};

pub use self::binary::Binary;
pub use self::source::Source;
pub use self::text::UnitText;
pub use self::translate::{BindingInfo, Translation};
use crate::kernel::Variants;
use crate::memory::Memory;
use crate::network::Network;
use crate::{Code, Context, Device, Error, Kernel, Result, cache};

/// OpenCL C or SPIR-V, compiled for the devices of a context.
#[derive(Clone)]
pub struct Program {
    context: Context,
    /// Never empty.
    builds: Vec<Arc<Build>>,
}

/// How far a program has been taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    /// Compiled, and ready to be linked.
    Object,
    /// Several objects, ready to be linked.
    Library,
    /// Linked: its kernels can run.
    Executable,
}

/// A program on one device.
struct Build {
    device: Device,
    binary: Binary,
    units: Vec<Unit>,
    kernels: Vec<Arc<Variants>>,
    /// Its autorun kernels run for as long as this lives.
    _network: Option<Arc<Network>>,
}

impl Program {
    /// Compiles and links. If that fails, the error's message is the build log.
    pub fn build(context: &Context, source: impl Into<Source>) -> Result<Self> {
        Self::load(context, context.devices(), &Binary::of(source.into(), ProgramKind::Executable))
    }

    /// Compiles an object for [`link`](Self::link).
    pub fn compile(context: &Context, source: impl Into<Source>) -> Result<Self> {
        Self::load(context, context.devices(), &Binary::of(source.into(), ProgramKind::Object))
    }

    /// Links objects and libraries into an executable or, with `-create-library` among the options, a library.
    pub fn link(context: &Context, inputs: &[&Program], options: &str) -> Result<Self> {
        Self::link_for(context, context.devices(), inputs, options)
    }

    /// Builds a program from what [`binary`](Self::binary) gave, on any device and in this or any earlier release.
    pub fn from_binary(context: &Context, bytes: &[u8]) -> Result<Self> {
        Self::load(context, context.devices(), &Binary::decode(bytes)?)
    }

    /// The program as bytes to save. They hold its source, options and included files.
    pub fn binary(&self) -> Vec<u8> {
        self.builds[0].binary.encode()
    }

    /// Object, library or executable.
    pub fn kind(&self) -> ProgramKind {
        self.builds[0].binary.kind
    }

    /// The compiler's warnings and notes.
    pub fn log(&self) -> String {
        self.builds[0].units.iter().map(Unit::log).collect()
    }

    /// The names of its kernels, in source order.
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.builds[0].kernels.iter().map(|variants| variants.kernel.name.as_str())
    }

    /// A new kernel object, with no arguments set.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        ensure!(self.kind() == ProgramKind::Executable, INVALID_PROGRAM_EXECUTABLE, "the program is not linked");
        let find = |build: &Arc<Build>| build.kernels.iter().find(|variants| variants.kernel.name == name).cloned();
        let variants: Vec<_> = self.builds.iter().filter_map(find).collect();
        let known = || self.kernel_names().take(20).collect::<Vec<_>>().join(", ");
        ensure!(!variants.is_empty(), INVALID_KERNEL_NAME, "the program has no kernel {name:?}; it has [{}]", known());
        ensure!(variants.len() == self.builds.len(), INVALID_KERNEL_DEFINITION, "only some devices have kernel {name}");
        variants.iter().zip(&self.builds).for_each(|(variants, build)| variants.compile_remembered(&build.kernels));
        Kernel::new(self.clone(), variants)
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.context
    }
}

/// For the C driver, which builds for each device separately.
impl Program {
    /// Compiles a binary's sources, and links them if it is an executable.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn load(context: &Context, devices: &[Device], binary: &Binary) -> Result<Self> {
        let codes = match binary.kind {
            ProgramKind::Executable => (Code::INVALID_BUILD_OPTIONS, Code::BUILD_PROGRAM_FAILURE),
            _ => (Code::INVALID_COMPILER_OPTIONS, Code::COMPILE_PROGRAM_FAILURE),
        };
        let extra_options = &context.config().options.build_options;
        let build = |device: &Device| {
            let mut binary = binary.clone();
            let compile = |source: &mut Source| source.compile_with(extra_options, &device.opened().target);
            let units = binary.sources.iter_mut().map(compile).collect::<Result<_, _>>()?;
            Build::new(context, device, binary, units)
        };
        let devices: Vec<&Device> = devices.iter().map(|device| context.own_device(device)).collect::<Result<_>>()?;
        let builds = devices.into_iter().map(build).collect::<Result<_, _>>().map_err(|error| failure(error, codes))?;
        Ok(Self { context: context.clone(), builds })
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn link_for(context: &Context, devices: &[Device], inputs: &[&Program], options: &str) -> Result<Self> {
        ensure!(!inputs.is_empty(), INVALID_VALUE, "there is nothing to link");
        let kind = link_kind(options)?;
        let link = |device: &Device| {
            let device = context.own_device(device)?;
            let mut binary = Binary { kind, link_options: options.into(), sources: Vec::new() };
            let mut units = Vec::new();
            for input in inputs {
                context.ensure_is(&input.context, "program")?;
                let build = input.builds.iter().find(|build| build.device == *device);
                let build = build.filter(|build| build.binary.kind != ProgramKind::Executable);
                let build =
                    build.ok_or_else(|| error!(INVALID_OPERATION, "only objects and libraries can be linked"))?;
                binary.sources.extend_from_slice(&build.binary.sources);
                units.extend_from_slice(&build.units);
            }
            let codes = (Code::INVALID_LINKER_OPTIONS, Code::LINK_PROGRAM_FAILURE);
            Build::new(context, device, binary, units).map_err(|error| failure(error, codes))
        };
        Ok(Self { context: context.clone(), builds: devices.iter().map(link).collect::<Result<_>>()? })
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn was_built_with(&self, option: &str) -> bool {
        let Binary { link_options, sources, .. } = &self.builds[0].binary;
        let mut all = sources
            .iter()
            .map(|source| &source.options)
            .chain([link_options, &self.context.config().options.build_options]);
        all.any(|options| options.split_whitespace().any(|given| given == option))
    }

    /// The size of its variables in global memory.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn variable_bytes(&self) -> u64 {
        self.builds[0].kernels.first().and_then(|kernel| kernel.variables.as_ref()).map_or(0, Memory::size)
    }

    /// One program with the builds of all of these.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn union<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Option<Self> {
        let mut programs = programs.into_iter();
        let mut union = programs.next()?.clone();
        union.builds.extend(programs.flat_map(|program| program.builds.iter().cloned()));
        Some(union)
    }
}

impl Build {
    fn new(context: &Context, device: &Device, binary: Binary, units: Vec<Unit>) -> Result<Arc<Self>, BuildError> {
        let (mut kernels, mut _network) = (Vec::new(), None);
        if binary.kind == ProgramKind::Executable {
            let linked = Arc::new(wgcl_shaders::link(&units, &binary.link_options)?);
            let size = Some(linked.variable_bytes()).filter(|&size| size > 0);
            let variables = size.map(|size| Memory::relocated(context, size, |address| linked.variables(address)));
            let variables = variables.transpose().map_err(|error| BuildError::Source(error.to_string()))?;
            let key = || cache::key((binary.encode(), &device.config().options.build_options));
            let all = Variants::all(device, &linked, variables, key).into_iter();
            let (autorun, launched): (Vec<_>, Vec<_>) = all.partition(|variants| variants.kernel.autorun.is_some());
            if linked.kernels().iter().any(|kernel| kernel.is_stepped) {
                let network = Network::start(context, device, linked.channel_bytes(), &autorun);
                let network = _network.insert(network.map_err(|error| BuildError::Source(error.to_string()))?);
                launched.iter().for_each(|variants| drop(variants.network.set(network.clone())));
            }
            kernels.extend(launched.into_iter().map(Arc::new));
        }
        Ok(Arc::new(Self { device: device.clone(), binary, units, kernels, _network }))
    }
}

fn link_kind(options: &str) -> Result<ProgramKind> {
    let has = |wanted| options.split_whitespace().any(|option| option == wanted);
    let is_known = |option: &&str| {
        ["-create-library", "-enable-link-options", "-g"].contains(option) || option.starts_with("-cl-")
    };
    if let Some(option) = options.split_whitespace().find(|option| !is_known(option)) {
        return Err(error!(INVALID_LINKER_OPTIONS, "{option} is not a linker option"));
    }
    let library = has("-create-library");
    ensure!(
        library || !has("-enable-link-options"),
        INVALID_LINKER_OPTIONS,
        "-enable-link-options needs -create-library"
    );
    Ok(if library { ProgramKind::Library } else { ProgramKind::Executable })
}

fn failure(error: BuildError, (bad_options, bad_source): (Code, Code)) -> Error {
    match error {
        BuildError::Options(log) => Error::new(bad_options, log),
        BuildError::Source(log) => Error::new(bad_source, log),
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("kind", &self.kind())
            .field("kernels", &self.kernel_names().collect::<Vec<_>>())
            .finish()
    }
}
