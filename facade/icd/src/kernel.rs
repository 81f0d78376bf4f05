//! Kernels and their arguments.

use std::sync::Arc;

use opencl_sys::*;
use wgcl::internal::shaders::ir::Space;
use wgcl::internal::shaders::{Access, ArgInfo, ArgKind};
use wgcl::internal::{MAX_PARAMETER_BYTES, Value, warn};
use wgcl::{Code, NdRange, Result, ensure, error};

use crate::call::{Answer, Reply, counted, create, query, status, unknown_query};
use crate::device::Device;
use crate::handle::{Handle, Id, Kind, Object, kind};
use crate::memory::Mem;
use crate::pointer::{In, Out, Text};
use crate::program::Program;
use crate::queue::Queue;
use crate::sampler::Sampler;
use crate::widths::{self, ADVICE, IS_HOST_NARROW};

pub struct Kernel {
    pub kernel: wgcl::Kernel,
    _attachment: Arc<()>,
    pub program: Handle<Program>,
}
kind!(Kernel, "cl_kernel", INVALID_KERNEL);
counted!(Kernel, clRetainKernel, clReleaseKernel);

impl Kernel {
    fn create(program: &Handle<Program>, kernel: wgcl::Kernel) -> Handle<Self> {
        if IS_HOST_NARROW && program.vetted.lock().insert(kernel.info().name.clone()) {
            // Few programs have a callback, and the results would be silently wrong.
            widths::warnings(&kernel, &program.devices[0].0).iter().for_each(|warning| warn(warning));
        }
        Object::create(Self { kernel, _attachment: program.attachments.clone(), program: program.clone() })
    }

    /// The device that a query is about. Null stands for the only one.
    fn device(&self, id: Id<Device>) -> Result<Handle<Device>> {
        match &self.program.devices[..] {
            [only] if id.is_null() => Ok(only.clone()),
            _ => self.program.context.device(id),
        }
    }

    fn set_arg(&self, index: usize, size: usize, value: In<u8>) -> Result<()> {
        let set = |value: Value| self.kernel.set_value(index, value);
        let info = self.kernel.arg_info(index)?;
        let missing = || error!(INVALID_ARG_VALUE, "the value of argument {index} (`{}`) is null", info.name);
        match info.kind {
            ArgKind::Pointer { space: Space::Local, .. } if value.is_null() => set(Value::Local(size as u64)),
            ArgKind::Pointer { space: Space::Local, .. } => set(Value::Null),
            ArgKind::Pointer { .. } | ArgKind::Image { .. } => match handle::<Mem>(info, size, value)? {
                None if matches!(info.kind, ArgKind::Image { .. }) => Err(missing()),
                None => set(Value::Null),
                Some(id) if id.is_null() => set(Value::Null),
                Some(id) => {
                    let mem = id.get()?;
                    set(mem.image.as_ref().map_or(Value::Buffer(&mem.memory), |image| Value::Image(&image.image)))
                }
            },
            ArgKind::Sampler => {
                let null = || error!(INVALID_SAMPLER, "the sampler of argument {index} (`{}`) is null", info.name);
                set(Value::Sampler(handle::<Sampler>(info, size, value)?.ok_or_else(null)?.get()?.sampler))
            }
            ArgKind::Value { .. } | ArgKind::Struct { .. } => {
                let max = MAX_PARAMETER_BYTES;
                ensure!(
                    size <= max,
                    INVALID_ARG_SIZE,
                    "argument {index} has {size} bytes; all together may have {max}"
                );
                set(Value::Bytes(value.items(size).ok_or_else(missing)?)).map_err(|error| match error.code() {
                    Code::INVALID_ARG_SIZE if IS_HOST_NARROW => {
                        error!(INVALID_ARG_SIZE, "{}; {ADVICE}", error.message())
                    }
                    _ => error,
                })
            }
        }
    }
}

/// The handle that an argument's value points to, unless that pointer is null.
fn handle<T: Kind>(info: &ArgInfo, size: usize, value: In<u8>) -> Result<Option<Id<T>>> {
    let (name, wanted) = (&info.name, size_of::<Id<T>>());
    ensure!(size == wanted, INVALID_ARG_SIZE, "argument `{name}` takes a {} of {wanted} bytes, not {size}", T::NAME);
    Ok(value.cast().get())
}

/// A range from a call's arrays. Since OpenCL 2.1 a null global size is an empty one.
pub fn range(dimensions: cl_uint, offset: In<usize>, global: In<usize>, local: In<usize>) -> Result<NdRange> {
    ensure!((1..=3).contains(&dimensions), INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not {dimensions}");
    let sizes = |sizes: In<usize>| sizes.items(dimensions as usize);
    let range = NdRange::new(sizes(global).unwrap_or(&[0; 3][..dimensions as usize]));
    let range = sizes(offset).map_or(range, |offset| range.offset(offset));
    Ok(sizes(local).map_or(range, |local| range.local(local)))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateKernel(id: Id<Program>, name: Text, code: Out<cl_int>) -> Id<Kernel> {
    create("clCreateKernel", id, code, || {
        let program = id.get()?;
        let executable = program.executable()?;
        let name = name.get().ok_or_else(|| error!(INVALID_VALUE, "the kernel's name is null"))?;
        Ok(Kernel::create(&program, executable.kernel(&name)?))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateKernelsInProgram(
    id: Id<Program>,
    room: cl_uint,
    list: Out<Id<Kernel>>,
    count: Out<cl_uint>,
) -> cl_int {
    status("clCreateKernelsInProgram", id, || {
        let program = id.get()?;
        let executable = program.executable()?;
        let kernels: Vec<_> = executable.kernel_names().filter_map(|name| executable.kernel(name).ok()).collect();
        let found = kernels.len() as cl_uint;
        if !list.is_null() {
            ensure!(room >= found, INVALID_VALUE, "the program has {found} kernels, but there is room for {room}");
            list.set_all(&kernels.into_iter().map(|kernel| Kernel::create(&program, kernel).id()).collect::<Vec<_>>());
        }
        count.set(found);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCloneKernel(id: Id<Kernel>, code: Out<cl_int>) -> Id<Kernel> {
    create("clCloneKernel", id, code, || {
        id.get().map(|source| Kernel::create(&source.program, source.kernel.duplicate()))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetKernelArg(id: Id<Kernel>, index: cl_uint, size: usize, value: In<u8>) -> cl_int {
    status("clSetKernelArg", id, || id.get()?.set_arg(index as usize, size, value))
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetKernelInfo(
    id: Id<Kernel>,
    name: cl_kernel_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetKernelInfo", id, Reply(room, value, size), || {
        let kernel = id.get()?;
        let info = kernel.kernel.info();
        Ok(match name {
            CL_KERNEL_FUNCTION_NAME => info.name.as_str().into(),
            CL_KERNEL_NUM_ARGS => (info.args.len() as cl_uint).into(),
            CL_KERNEL_REFERENCE_COUNT => kernel.references().into(),
            CL_KERNEL_CONTEXT => kernel.program.context.id().into(),
            CL_KERNEL_PROGRAM => kernel.program.id().into(),
            CL_KERNEL_ATTRIBUTES => info.attributes.as_str().into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetKernelArgInfo(
    id: Id<Kernel>,
    index: cl_uint,
    name: cl_kernel_arg_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetKernelArgInfo", id, Reply(room, value, size), || {
        let kernel = id.get()?;
        let info = kernel.kernel.arg_info(index as usize)?;
        let asked = kernel.kernel.program().was_built_with("-cl-kernel-arg-info");
        ensure!(asked, KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was not built with -cl-kernel-arg-info");
        let flag = |is_set: bool, flag: cl_kernel_arg_type_qualifier| if is_set { flag } else { 0 };
        Ok(match name {
            CL_KERNEL_ARG_NAME => info.name.as_str().into(),
            CL_KERNEL_ARG_TYPE_NAME => info.type_name.as_str().into(),
            CL_KERNEL_ARG_TYPE_QUALIFIER => cl_bitfield::from(
                flag(info.is_const, CL_KERNEL_ARG_TYPE_CONST)
                    | flag(info.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT)
                    | flag(info.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
            )
            .into(),
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => match info.kind {
                ArgKind::Pointer { space: Space::Local, .. } => CL_KERNEL_ARG_ADDRESS_LOCAL,
                ArgKind::Pointer { space: Space::Constant, .. } => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ArgKind::Pointer { .. } | ArgKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
                _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
            }
            .into(),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => match info.kind {
                ArgKind::Image { access: Access::ReadOnly, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ArgKind::Image { access: Access::WriteOnly, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ArgKind::Image { access: Access::ReadWrite, .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            }
            .into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetKernelWorkGroupInfo(
    id: Id<Kernel>,
    device: Id<Device>,
    name: cl_kernel_work_group_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetKernelWorkGroupInfo", id, Reply(room, value, size), || {
        let kernel = id.get()?;
        let device = kernel.device(device)?;
        let (limits, required) = (device.0.info(), kernel.kernel.info().required_local_size);
        Ok(match name {
            CL_KERNEL_WORK_GROUP_SIZE => (limits.max_work_group_size as usize).into(),
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Answer::list(&required.unwrap_or_default().map(|size| size as usize)),
            CL_KERNEL_LOCAL_MEM_SIZE => kernel.kernel.local_bytes().into(),
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (limits.preferred_work_group_multiple as usize).into(),
            // The driver under wgpu allocates registers, and does not say how many.
            CL_KERNEL_PRIVATE_MEM_SIZE => 0u64.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

pub use self::clGetKernelSubGroupInfo as clGetKernelSubGroupInfoKHR;

#[unsafe(no_mangle)]
pub extern "system" fn clGetKernelSubGroupInfo(
    id: Id<Kernel>,
    device: Id<Device>,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: In<usize>,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetKernelSubGroupInfo", id, Reply(room, value, size), || {
        let device = id.get()?.device(device)?;
        let width = device.sub_group_size();
        let (max, word) = (device.0.info().max_work_group_size as usize, size_of::<usize>());
        let product = || {
            let sizes = input.items(input_size / word).filter(|sizes| (1..=3).contains(&sizes.len()));
            let sizes = sizes.ok_or_else(|| error!(INVALID_VALUE, "the input is not from one to three sizes"))?;
            Result::<_>::Ok(sizes.iter().copied().fold(1, usize::saturating_mul))
        };
        Ok(match name {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product()?.min(width).into(),
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => product()?.div_ceil(width).into(),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                let items = product()?.saturating_mul(width);
                let local = if items <= max { [items, 1, 1] } else { [0; 3] };
                Answer::list(&local[..(room / word).clamp(1, 3)])
            }
            CL_KERNEL_MAX_NUM_SUB_GROUPS => (max / width).into(),
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0usize.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetKernelSuggestedLocalWorkSize(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    suggested: Out<usize>,
) -> cl_int {
    status("clGetKernelSuggestedLocalWorkSize", queue, || {
        let (queue, kernel) = (queue.get()?, kernel.get()?);
        ensure!(
            queue.context.id() == kernel.program.context.id(),
            INVALID_CONTEXT,
            "the kernel belongs to another context"
        );
        let range = range(dimensions, offset, global, In::NULL)?;
        let has_items = global.items(dimensions as usize).is_some_and(|sizes| !sizes.contains(&0));
        ensure!(has_items, INVALID_GLOBAL_WORK_SIZE, "the global size is null or has a zero");
        ensure!(!suggested.is_null(), INVALID_VALUE, "the result is null");
        let local = kernel.kernel.local_size(queue.queue.device(), range)?;
        suggested.set_all(&local.map(|size| size as usize)[..dimensions as usize]);
        Ok(())
    })
}
