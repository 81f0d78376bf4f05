//! Programs: each device's state of build, over `wgcl`'s immutable programs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use wgcl::internal::{Binary, shaders};
use wgcl::{Code, ProgramKind, Result, Source, ensure, error};

use crate::call::{Answer, Reply, counted, create, query, status, unknown_query, without_panic};
use crate::context::Context;
use crate::device::Device;
use crate::handle::{Handle, Id, Notify, Object, kind};
use crate::pointer::{In, Out, Text, UserData};

pub struct Program {
    pub context: Handle<Context>,
    pub devices: Vec<Handle<Device>>,
    /// Each kernel object holds a clone.
    pub attachments: Arc<()>,
    /// The kernels whose arguments a 32-bit host has been warned of since the last build, if need be.
    pub vetted: Mutex<BTreeSet<String>>,
    origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
}
kind!(Program, "cl_program", INVALID_PROGRAM);
counted!(Program, clRetainProgram, clReleaseProgram);

enum Origin {
    Source(Vec<u8>),
    Spirv(Spirv),
    /// One for each device.
    Binaries(Vec<Binary>),
    Link,
}

struct Spirv {
    module: Vec<u8>,
    /// The size of each specialisation constant.
    sizes: BTreeMap<u32, usize>,
    /// Those that have been set. They apply from the next build on.
    values: Mutex<shaders::Specializations>,
}

#[derive(Clone, Default)]
struct Build {
    options: String,
    state: State,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Unbuilt,
    InProgress,
    Built(wgcl::Program),
    Failed(wgcl::Error),
}

impl From<Result<wgcl::Program>> for State {
    fn from(result: Result<wgcl::Program>) -> Self {
        result.map_or_else(Self::Failed, Self::Built)
    }
}

impl Program {
    fn create(context: Handle<Context>, devices: Vec<Handle<Device>>, origin: Origin) -> Handle<Self> {
        let builds = Mutex::new(vec![Build::default(); devices.len()]);
        Object::create(Self { context, devices, attachments: Arc::default(), vetted: Mutex::default(), origin, builds })
    }

    fn index_of(&self, id: Id<Device>) -> Result<usize> {
        let device = id.get()?;
        let index = self.devices.iter().position(|known| known.id() == id);
        index.ok_or_else(|| error!(INVALID_DEVICE, "the program is not for {}", device.0.info().name))
    }

    fn source(&self, role: &str) -> Result<&[u8]> {
        match &self.origin {
            Origin::Source(text) => Ok(text),
            _ => Err(error!(INVALID_OPERATION, "{role} must be made from source")),
        }
    }

    /// What a build or a compilation starts from.
    fn input(&self, role: &str) -> Result<Source> {
        let Origin::Spirv(Spirv { module, values, .. }) = &self.origin else {
            return self.source(role).map(Source::new);
        };
        Ok(values.lock().iter().fold(Source::spirv(module), |source, (&id, value)| source.specialize_bytes(id, value)))
    }

    /// The program on all the devices where it is linked.
    pub fn executable(&self) -> Result<wgcl::Program> {
        let mut builds = self.builds.lock();
        // The binary of an executable is one, whether or not it is built again.
        for (index, build) in builds.iter_mut().enumerate() {
            if let Some(binary) = self.given_binary(index, &build.state).filter(|it| it.kind == ProgramKind::Executable)
            {
                build.state = self.load(index, binary).into();
            }
        }
        let linked = builds.iter().filter_map(|build| match &build.state {
            State::Built(program) if program.kind() == ProgramKind::Executable => Some(program),
            _ => None,
        });
        wgcl::Program::union(linked).ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "the program has not been built"))
    }

    /// What was given as the binary for a device, unless something has been built from it since.
    fn given_binary(&self, index: usize, state: &State) -> Option<&Binary> {
        match (&self.origin, state) {
            (Origin::Binaries(binaries), State::Unbuilt) => Some(&binaries[index]),
            _ => None,
        }
    }

    fn binaries(&self) -> Vec<Vec<u8>> {
        let binary = |(index, build): (usize, &Build)| match &build.state {
            State::Built(program) => program.binary(),
            state => self.given_binary(index, state).map(Binary::encode).unwrap_or_default(),
        };
        self.builds.lock().iter().enumerate().map(binary).collect()
    }

    /// Its object or library for a device, if it has one.
    fn linkable(&self, device: &Handle<Device>) -> Result<Option<wgcl::Program>> {
        let Ok(index) = self.index_of(device.id()) else { return Ok(None) };
        let state = self.builds.lock()[index].state.clone();
        let program = match (self.given_binary(index, &state), state) {
            (Some(binary), _) => Some(self.load(index, binary)?),
            (_, State::Built(program)) => Some(program),
            (_, State::InProgress) => return Err(error!(INVALID_OPERATION, "an input is still being compiled")),
            _ => None,
        };
        Ok(program.filter(|program| program.kind() != ProgramKind::Executable))
    }

    fn load(&self, index: usize, binary: &Binary) -> Result<wgcl::Program> {
        // A build that panicked must end too, or it would stay in progress for ever.
        without_panic(|| {
            wgcl::Program::load(&self.context.context, std::slice::from_ref(&self.devices[index].0), binary)
        })
    }

    /// Builds, for each chosen device, what `recipe` gives for its index. Nothing is locked meanwhile.
    fn rebuild(&self, devices: &[Id<Device>], options: &str, recipe: impl Fn(usize) -> Binary) -> Result<Result<()>> {
        let chosen: Vec<usize> = match devices {
            [] => (0..self.devices.len()).collect(),
            _ => devices.iter().map(|&id| self.index_of(id)).collect::<Result<_>>()?,
        };
        let mut builds = self.builds.lock();
        let kernels = Arc::strong_count(&self.attachments) - 1;
        ensure!(kernels == 0, INVALID_OPERATION, "the program still has {kernels} kernel objects");
        let busy = chosen.iter().any(|&index| matches!(builds[index].state, State::InProgress));
        ensure!(!busy, INVALID_OPERATION, "the program is being built already");
        for &index in &chosen {
            builds[index] = Build { options: options.into(), state: State::InProgress };
        }
        drop(builds);
        self.vetted.lock().clear();
        let mut outcome = Ok(());
        for index in chosen {
            let built = self.load(index, &recipe(index));
            outcome = outcome.and(built.as_ref().map(drop).map_err(Clone::clone));
            self.builds.lock()[index].state = built.into();
        }
        Ok(outcome)
    }
}

/// The end of a build, to be announced whether it succeeded or not.
struct Completion(Option<Notify<Program>>, UserData);

impl Completion {
    fn new(callback: Option<Notify<Program>>, data: UserData) -> Result<Self> {
        ensure!(callback.is_some() || data.is_null(), INVALID_VALUE, "there is user data, but no callback");
        Ok(Self(callback, data))
    }

    fn notify(self, id: Id<Program>, outcome: Result<()>) -> Result<()> {
        if let Self(Some(callback), data) = self {
            callback(id, data);
        }
        outcome
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateProgramWithSource(
    context: Id<Context>,
    count: cl_uint,
    strings: In<Text>,
    lengths: In<usize>,
    code: Out<cl_int>,
) -> Id<Program> {
    create("clCreateProgramWithSource", context, code, || {
        let (context, mut text) = (context.get()?, Vec::new());
        for (at, string) in strings.list(count, "the list of strings")?.iter().enumerate() {
            let bytes = string.bytes(lengths.items(count as usize).map_or(0, |lengths| lengths[at]));
            let bytes = bytes.ok_or_else(|| error!(INVALID_VALUE, "string {at} is null"))?;
            // Many programs count the terminator in the length, or give the size of a buffer that is partly filled.
            text.extend(bytes.iter().take_while(|&&byte| byte != 0));
        }
        let devices = context.devices.clone();
        Ok(Program::create(context, devices, Origin::Source(text)))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateProgramWithIL(
    context: Id<Context>,
    il: In<u8>,
    length: usize,
    code: Out<cl_int>,
) -> Id<Program> {
    create("clCreateProgramWithIL", context, code, || {
        let (context, module) =
            (context.get()?, il.items(length).ok_or_else(|| error!(INVALID_VALUE, "the module is null"))?);
        let sizes = shaders::specialization_sizes(module).map_err(|message| error!(INVALID_VALUE, "{message}"))?;
        let (devices, spirv) =
            (context.devices.clone(), Spirv { module: module.into(), sizes, values: Mutex::default() });
        Ok(Program::create(context, devices, Origin::Spirv(spirv)))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetProgramSpecializationConstant(
    id: Id<Program>,
    spec_id: cl_uint,
    size: usize,
    value: In<u8>,
) -> cl_int {
    status("clSetProgramSpecializationConstant", id, || {
        let program = id.get()?;
        let Origin::Spirv(spirv) = &program.origin else {
            return Err(error!(INVALID_PROGRAM, "the program is not made from SPIR-V"));
        };
        let wanted = spirv
            .sizes
            .get(&spec_id)
            .ok_or_else(|| error!(INVALID_SPEC_ID, "the module has no specialisation constant {spec_id}"))?;
        ensure!(size == *wanted, INVALID_VALUE, "specialisation constant {spec_id} has {wanted} bytes, not {size}");
        let bytes = value.items(size).ok_or_else(|| error!(INVALID_VALUE, "the value is null"))?;
        spirv.values.lock().insert(spec_id, bytes.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateProgramWithBinary(
    context: Id<Context>,
    count: cl_uint,
    devices: In<Id<Device>>,
    lengths: In<usize>,
    binaries: In<In<u8>>,
    statuses: Out<cl_int>,
    code: Out<cl_int>,
) -> Id<Program> {
    create("clCreateProgramWithBinary", context, code, || {
        let context = context.get()?;
        let devices =
            devices.list(count, "the list of devices")?.iter().map(|&id| context.device(id)).collect::<Result<_>>()?;
        let decode = |(binary, &length): (&In<u8>, &usize)| match binary.items(length) {
            Some(bytes) if length > 0 => Binary::decode(bytes),
            _ => Err(error!(INVALID_VALUE, "a binary is null or empty")),
        };
        let (binaries, lengths) =
            (binaries.list(count, "the list of binaries")?, lengths.list(count, "the list of lengths")?);
        let decoded: Vec<_> = binaries.iter().zip(lengths).map(decode).collect();
        statuses.set_all(&decoded.iter().map(crate::call::code_of).collect::<Vec<_>>());
        Ok(Program::create(context, devices, Origin::Binaries(decoded.into_iter().collect::<Result<_>>()?)))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateProgramWithBuiltInKernels(
    context: Id<Context>,
    count: cl_uint,
    devices: In<Id<Device>>,
    _names: Text,
    code: Out<cl_int>,
) -> Id<Program> {
    create("clCreateProgramWithBuiltInKernels", context, code, || {
        let context = context.get()?;
        devices.list(count, "the list of devices")?.iter().try_for_each(|&id| context.device(id).map(drop))?;
        Err(error!(INVALID_VALUE, "the device has no built-in kernels"))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clBuildProgram(
    id: Id<Program>,
    count: cl_uint,
    devices: In<Id<Device>>,
    options: Text,
    callback: Option<Notify<Program>>,
    data: UserData,
) -> cl_int {
    status("clBuildProgram", id, || {
        let (program, devices) = (id.get()?, devices.optional_list(count, "the list of devices")?);
        let (completion, options) = (Completion::new(callback, data)?, options.get().unwrap_or_default());
        let outcome = match &program.origin {
            Origin::Binaries(binaries) => {
                program.rebuild(devices, &options, |index| binaries[index].to_executable())?
            }
            _ => {
                let source = program.input("a program to build")?.options(&*options);
                program.rebuild(devices, &options, |_| Binary::of(source.clone(), ProgramKind::Executable))?
            }
        };
        completion.notify(id, outcome)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCompileProgram(
    id: Id<Program>,
    count: cl_uint,
    devices: In<Id<Device>>,
    options: Text,
    header_count: cl_uint,
    headers: In<Id<Program>>,
    header_names: In<Text>,
    callback: Option<Notify<Program>>,
    data: UserData,
) -> cl_int {
    status("clCompileProgram", id, || {
        let (program, devices) = (id.get()?, devices.optional_list(count, "the list of devices")?);
        let headers = headers.optional_list(header_count, "the list of headers")?;
        let names = header_names.optional_list(header_count, "the list of header names")?;
        let (completion, options) = (Completion::new(callback, data)?, options.get().unwrap_or_default());
        let mut source = program.input("a program to compile")?.options(&*options);
        for (header, name) in headers.iter().zip(names).filter(|_| matches!(program.origin, Origin::Source(_))) {
            let name = name.get().ok_or_else(|| error!(INVALID_VALUE, "a header's name is null"))?;
            source = source.header(&name, header.get()?.source("a header")?);
        }
        completion.notify(id, program.rebuild(devices, &options, |_| Binary::of(source.clone(), ProgramKind::Object))?)
    })
}

/// Links for each device. Errors in the call itself are returned; a link that fails is a state, with its log.
fn link(context: &Context, devices: &[Handle<Device>], inputs: &[Id<Program>], options: &str) -> Result<Vec<Build>> {
    let inputs: Vec<_> = inputs.iter().map(|id| id.get()).collect::<Result<_>>()?;
    let build = |device: &Handle<Device>| {
        let objects: Vec<_> =
            inputs.iter().filter_map(|input| input.linkable(device).transpose()).collect::<Result<_>>()?;
        if objects.is_empty() {
            return Ok(Build::default());
        }
        let (found, all) = (objects.len(), inputs.len());
        ensure!(found == all, INVALID_OPERATION, "only {found} of the {all} inputs are compiled objects or libraries");
        let device = std::slice::from_ref(&device.0);
        match wgcl::Program::link_for(&context.context, device, &objects.iter().collect::<Vec<_>>(), options) {
            Err(error) if error.code() != Code::LINK_PROGRAM_FAILURE => Err(error),
            linked => Ok(Build { options: options.into(), state: linked.into() }),
        }
    };
    let builds: Vec<Build> = devices.iter().map(build).collect::<Result<_>>()?;
    let any = builds.iter().any(|build| !matches!(build.state, State::Unbuilt));
    ensure!(any, INVALID_OPERATION, "none of the inputs is a compiled object or library");
    Ok(builds)
}

#[unsafe(no_mangle)]
pub extern "system" fn clLinkProgram(
    context: Id<Context>,
    count: cl_uint,
    devices: In<Id<Device>>,
    options: Text,
    input_count: cl_uint,
    inputs: In<Id<Program>>,
    callback: Option<Notify<Program>>,
    data: UserData,
    code: Out<cl_int>,
) -> Id<Program> {
    // A link that fails still gives a program, to hold the log.
    let mut linked = Id::NULL;
    code.set(status("clLinkProgram", context, || {
        let (context, devices) = (context.get()?, devices.optional_list(count, "the list of devices")?);
        let (inputs, completion) = (inputs.list(input_count, "the list of inputs")?, Completion::new(callback, data)?);
        let devices = match devices {
            [] => context.devices.clone(),
            _ => devices.iter().map(|&id| context.device(id)).collect::<Result<_>>()?,
        };
        let builds = link(&context, &devices, inputs, &options.get().unwrap_or_default())?;
        let outcome = builds.iter().try_for_each(|build| match &build.state {
            State::Failed(error) => Err(error.clone()),
            _ => Ok(()),
        });
        let program = Program::create(context, devices, Origin::Link);
        *program.builds.lock() = builds;
        linked = program.id();
        completion.notify(linked, outcome)
    }));
    linked
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetProgramInfo(
    id: Id<Program>,
    name: cl_program_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    let reply = Reply(room, value, size);
    status("clGetProgramInfo", id, || {
        let program = id.get()?;
        reply.give(&match name {
            CL_PROGRAM_REFERENCE_COUNT => program.references().into(),
            CL_PROGRAM_CONTEXT => program.context.id().into(),
            CL_PROGRAM_NUM_DEVICES => (program.devices.len() as cl_uint).into(),
            CL_PROGRAM_DEVICES => Answer::handles(&program.devices),
            CL_PROGRAM_SOURCE => Answer::list(&[program.source("").unwrap_or_default(), &[0]].concat()),
            CL_PROGRAM_IL => match &program.origin {
                Origin::Spirv(spirv) => Answer::list(&spirv.module),
                _ => Answer::default(),
            },
            CL_PROGRAM_BINARY_SIZES => Answer::list(&program.binaries().iter().map(Vec::len).collect::<Vec<_>>()),
            CL_PROGRAM_BINARIES => return give_binaries(&program.binaries(), &reply),
            CL_PROGRAM_NUM_KERNELS => program.executable()?.kernel_names().len().into(),
            CL_PROGRAM_KERNEL_NAMES => program.executable()?.kernel_names().collect::<Vec<_>>().join(";").into(),
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => false.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

/// The one query whose memory holds pointers to where the answers go.
fn give_binaries(binaries: &[Vec<u8>], reply: &Reply) -> Result<()> {
    let needed = binaries.len() * size_of::<Out<u8>>();
    reply.check_room(needed)?;
    let targets = reply.1.as_input::<Out<u8>>().items(binaries.len()).unwrap_or_default();
    targets.iter().zip(binaries).for_each(|(target, binary)| target.set_all(binary));
    reply.2.set(needed);
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetProgramBuildInfo(
    id: Id<Program>,
    device: Id<Device>,
    name: cl_program_build_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetProgramBuildInfo", id, Reply(room, value, size), || {
        let program = id.get()?;
        let index = program.index_of(device)?;
        let Build { options, state } = program.builds.lock()[index].clone();
        Ok(match (name, &state) {
            (CL_PROGRAM_BUILD_STATUS, State::Unbuilt) => CL_BUILD_NONE.into(),
            (CL_PROGRAM_BUILD_STATUS, State::InProgress) => CL_BUILD_IN_PROGRESS.into(),
            (CL_PROGRAM_BUILD_STATUS, State::Built(_)) => CL_BUILD_SUCCESS.into(),
            (CL_PROGRAM_BUILD_STATUS, State::Failed(_)) => CL_BUILD_ERROR.into(),
            (CL_PROGRAM_BUILD_OPTIONS, _) => options.into(),
            (CL_PROGRAM_BUILD_LOG, State::Built(built)) => built.log().into(),
            (CL_PROGRAM_BUILD_LOG, State::Failed(error)) => error.message().into(),
            (CL_PROGRAM_BUILD_LOG, _) => "".into(),
            (CL_PROGRAM_BINARY_TYPE, State::Built(built)) => binary_type(Some(built.kind())).into(),
            (CL_PROGRAM_BINARY_TYPE, _) => {
                binary_type(program.given_binary(index, &state).map(|binary| binary.kind)).into()
            }
            (CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, State::Built(built)) => {
                (built.variable_bytes() as usize).into()
            }
            (CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, _) => 0usize.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

fn binary_type(kind: Option<ProgramKind>) -> cl_program_binary_type {
    match kind {
        None => CL_PROGRAM_BINARY_TYPE_NONE,
        Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
        Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    }
}
