//! Device queries.

use opencl_sys::*;
use wgcl::internal::shaders::MAX_VARIABLE_BYTES;
use wgcl::internal::{MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT_3D, MAX_PARAMETER_BYTES, PRINTF_BYTES};
use wgcl::{DeviceKind, Result, error};

use crate::call::{Answer, Reply, query, status, unknown_query};
use crate::handle::{Id, kind};
use crate::platform::{self, version};
use crate::pointer::{In, Out};
use crate::{language, vendor};

/// The size of `long16`. Sub-buffers start at a multiple of it.
pub const BASE_ALIGNMENT: usize = 128;
pub const QUEUE_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// Arguments beyond the adapter's bindings share one, so only the size of the parameters limits them.
const MAX_MEMORY_ARGUMENTS: u32 = 128;

pub struct Device(pub wgcl::Device);
kind!(Device, "cl_device_id", INVALID_DEVICE);

impl Device {
    pub fn cl_type(&self) -> cl_device_type {
        if self.0.info().kind == DeviceKind::Cpu { CL_DEVICE_TYPE_CPU } else { CL_DEVICE_TYPE_GPU }
    }

    fn extensions(&self) -> Vec<&'static str> {
        [&platform::EXTENSIONS[..], &self.0.info().extensions].concat()
    }

    fn identity(&self, name: cl_device_info) -> Option<Answer> {
        let info = self.0.info();
        Some(match name {
            CL_DEVICE_TYPE => self.cl_type().into(),
            CL_DEVICE_NAME => info.name.as_str().into(),
            CL_DEVICE_VENDOR => self.0.reported_vendor().0.into(),
            CL_DEVICE_VENDOR_ID => self.0.reported_vendor().1.into(),
            CL_DEVICE_PLATFORM => platform::id().into(),
            CL_DEVICE_PROFILE => platform::PROFILE.into(),
            CL_DEVICE_VERSION => format!("OpenCL 3.1 wgcl on {}", info.backend).into(),
            CL_DEVICE_NUMERIC_VERSION => version(3, 1).into(),
            CL_DRIVER_VERSION => env!("CARGO_PKG_VERSION").into(),
            CL_DEVICE_EXTENSIONS => self.extensions().join(" ").into(),
            CL_DEVICE_EXTENSIONS_WITH_VERSION => {
                Answer::versioned(self.extensions().into_iter().map(|name| (name, platform::extension_version(name))))
            }
            CL_DEVICE_UUID_KHR => Answer::list(&self.0.uuid()),
            CL_DRIVER_UUID_KHR => Answer::list(&platform::driver_uuid()),
            CL_DEVICE_LUID_VALID_KHR => self.0.luid().is_some().into(),
            CL_DEVICE_LUID_KHR => Answer::list(&self.0.luid().unwrap_or_default().0),
            CL_DEVICE_NODE_MASK_KHR => self.0.luid().unwrap_or_default().1.into(),
            // The specification's form for a device that has not been through the conformance process.
            CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => "v0000-01-01-00".into(),
            CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => true.into(),
            CL_DEVICE_REFERENCE_COUNT => 1u32.into(),
            _ => return None,
        })
    }

    fn execution(&self, name: cl_device_info) -> Option<Answer> {
        let info = self.0.info();
        let has = |extension| info.extensions.contains(&extension);
        let ieee = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
        Some(match name {
            CL_DEVICE_MAX_COMPUTE_UNITS => info.compute_units.into(),
            // No back end gives it, and programs rank devices by it or divide by it.
            CL_DEVICE_MAX_CLOCK_FREQUENCY => 1000u32.into(),
            CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3u32.into(),
            CL_DEVICE_MAX_WORK_ITEM_SIZES => Answer::list(&info.max_work_item_sizes.map(|size| size as usize)),
            CL_DEVICE_MAX_WORK_GROUP_SIZE => (info.max_work_group_size as usize).into(),
            CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (info.preferred_work_group_multiple as usize).into(),
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR => 4u32.into(),
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT => 2u32.into(),
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
            | CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
            | CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => 1u32.into(),
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
                u32::from(has("cl_khr_fp64")).into()
            }
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
                u32::from(has("cl_khr_fp16")).into()
            }
            CL_DEVICE_SINGLE_FP_CONFIG => (ieee | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).into(),
            CL_DEVICE_DOUBLE_FP_CONFIG if has("cl_khr_fp64") => {
                (ieee | CL_FP_FMA | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF).into()
            }
            CL_DEVICE_HALF_FP_CONFIG if has("cl_khr_fp16") => ieee.into(),
            CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => 0u64.into(),
            CL_DEVICE_EXECUTION_CAPABILITIES => CL_EXEC_KERNEL.into(),
            CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => QUEUE_PROPERTIES.into(),
            CL_DEVICE_PROFILING_TIMER_RESOLUTION => if info.gpu_timestamps { 1usize } else { 1000 }.into(),
            CL_DEVICE_MAX_PARAMETER_SIZE => MAX_PARAMETER_BYTES.into(),
            CL_DEVICE_PRINTF_BUFFER_SIZE => (PRINTF_BYTES as usize).into(),
            CL_DEVICE_MAX_NUM_SUB_GROUPS => (info.max_work_group_size / self.sub_group_size() as u32).into(),
            CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => self.0.target().features.independent_subgroups.into(),
            CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => true.into(),
            _ => return None,
        })
    }

    fn memory(&self, name: cl_device_info) -> Option<Answer> {
        let info = self.0.info();
        Some(match name {
            CL_DEVICE_ADDRESS_BITS => 64u32.into(),
            CL_DEVICE_ENDIAN_LITTLE | CL_DEVICE_IMAGE_SUPPORT | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => true.into(),
            CL_DEVICE_SVM_CAPABILITIES => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER.into(),
            // Nothing is concurrent: one device at a time has the bytes, and the host sees them between commands.
            CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
            | CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
            | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
            | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => {
                (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL).into()
            }
            // Programs make several variables of the largest size.
            CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE => (MAX_VARIABLE_BYTES.min(info.memory_bytes) as usize / 8).into(),
            CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
                (MAX_VARIABLE_BYTES.min(info.memory_bytes) as usize).into()
            }
            // Programs take this to mean that CL_MEM_USE_HOST_PTR shares their memory, which here is always copied.
            CL_DEVICE_HOST_UNIFIED_MEMORY => false.into(),
            CL_DEVICE_GLOBAL_MEM_SIZE => info.memory_bytes.into(),
            // On a 32-bit host, programs put this in a `size_t` and allocate as much themselves.
            CL_DEVICE_MAX_MEM_ALLOC_SIZE => info.max_buffer_bytes.min(isize::MAX as u64).into(),
            // Constant memory is global memory here. Programs fill it to the brim, so claim no more than is useful.
            CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => info.max_buffer_bytes.min(16 << 20).into(),
            CL_DEVICE_MEM_BASE_ADDR_ALIGN => (8 * BASE_ALIGNMENT as u32).into(),
            CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => (BASE_ALIGNMENT as u32).into(),
            // No back end describes its caches. These are typical, and programs only tune by them.
            CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_READ_WRITE_CACHE.into(),
            CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => 128u32.into(),
            CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => (u64::from(info.compute_units) * 32 * 1024).into(),
            CL_DEVICE_LOCAL_MEM_TYPE => if info.kind == DeviceKind::Cpu { CL_GLOBAL } else { CL_LOCAL }.into(),
            CL_DEVICE_LOCAL_MEM_SIZE => u64::from(info.local_memory_bytes).into(),
            CL_DEVICE_MAX_READ_IMAGE_ARGS => MAX_MEMORY_ARGUMENTS.into(),
            CL_DEVICE_MAX_CONSTANT_ARGS | CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_SAMPLERS => {
                (MAX_MEMORY_ARGUMENTS / 2).into()
            }
            CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
                if self.has_read_write_images() { MAX_MEMORY_ARGUMENTS / 2 } else { 0 }.into()
            }
            CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => MAX_IMAGE_EXTENT.into(),
            CL_DEVICE_IMAGE3D_MAX_WIDTH
            | CL_DEVICE_IMAGE3D_MAX_HEIGHT
            | CL_DEVICE_IMAGE3D_MAX_DEPTH
            | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => MAX_IMAGE_EXTENT_3D.into(),
            CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => ((info.max_buffer_bytes / 16).min(i32::MAX as u64) as usize).into(),
            _ => return None,
        })
    }

    pub fn sub_group_size(&self) -> usize {
        self.0.target().limits.subgroup_size as usize
    }

    pub fn has_read_write_images(&self) -> bool {
        self.0.target().language_features().contains(&"__opencl_c_read_write_images")
    }
}

/// The answers that say an optional feature is not there.
fn absent(name: cl_device_info) -> Option<Answer> {
    Some(match name {
        CL_DEVICE_ERROR_CORRECTION_SUPPORT | CL_DEVICE_PIPE_SUPPORT => false.into(),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => 0u32.into(),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => 0u64.into(),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => 0usize.into(),
        CL_DEVICE_BUILT_IN_KERNELS => "".into(),
        CL_DEVICE_PARTITION_TYPE | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Answer::default(),
        _ => return None,
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetDeviceInfo(
    id: Id<Device>,
    name: cl_device_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    let answer = |device: &Device| {
        let known = device.identity(name).or_else(|| device.execution(name)).or_else(|| device.memory(name));
        known.or_else(|| language::answer(name, || device.0.target())).or_else(|| absent(name))
    };
    let is_vendors = vendor::is_vendor_query(name);
    if is_vendors && id.find().is_some_and(|device| answer(&device).is_none()) && !vendor::is_first_use(name) {
        return CL_INVALID_VALUE;
    }
    query("clGetDeviceInfo", id, Reply(room, value, size), || {
        let device = id.get()?;
        answer(&device).ok_or_else(|| if is_vendors { vendor::refusal(name) } else { unknown_query(name) })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clRetainDevice(id: Id<Device>) -> cl_int {
    status("clRetainDevice", id, || id.get().map(drop))
}

#[unsafe(no_mangle)]
pub extern "system" fn clReleaseDevice(id: Id<Device>) -> cl_int {
    status("clReleaseDevice", id, || id.get().map(drop))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateSubDevices(
    id: Id<Device>,
    _properties: In<cl_device_partition_property>,
    _room: cl_uint,
    _list: Out<Id<Device>>,
    _count: Out<cl_uint>,
) -> cl_int {
    status("clCreateSubDevices", id, || -> Result<()> {
        id.get()?;
        Err(error!(INVALID_VALUE, "the device supports no partitions"))
    })
}
