//! The one platform, and the calls by which loaders find it.

use std::ffi::c_void;
use std::sync::{LazyLock, Once, OnceLock};

use opencl_sys::*;
use wgcl::internal::warn;
use wgcl::{Code, DeviceKind, Error, Result, ensure};

use crate::call::{Answer, Reply, query, status, unknown_query};
use crate::device::Device;
use crate::enqueue::pointers;
use crate::handle::{Handle, Id, Object, kind};
use crate::pointer::{Out, Text};
use crate::{fork, kernel, queue, svm, system, usm};

pub const VERSION: &str = concat!("OpenCL 3.1 wgcl ", env!("CARGO_PKG_VERSION"));
pub const PROFILE: &str = "FULL_PROFILE";
/// The extensions of the host API, which every device has.
pub const EXTENSIONS: [&str; 11] = [
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_suggested_local_work_size",
    "cl_ext_buffer_device_address",
    "cl_intel_unified_shared_memory",
    "cl_khr_device_uuid",
    "cl_khr_il_program",
    "cl_khr_spirv_queries",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
];

pub struct Platform;
kind!(Platform, "cl_platform_id", INVALID_PLATFORM);

static PLATFORM: LazyLock<Handle<Platform>> = LazyLock::new(|| Object::create(Platform));
/// Adapters are looked for only when somebody asks for devices.
static FOUND: OnceLock<Result<Found>> = OnceLock::new();
/// Set if calls are checked or traced.
static OBSERVER: OnceLock<wgcl::Platform> = OnceLock::new();

struct Found {
    platform: wgcl::Platform,
    devices: Vec<Handle<Device>>,
}

pub fn id() -> Id<Platform> {
    PLATFORM.id()
}

/// A null platform means this one.
pub fn check(platform: Id<Platform>) -> Result<()> {
    if platform.is_null() { Ok(()) } else { platform.get().map(drop) }
}

pub fn observer() -> Option<&'static wgcl::Platform> {
    OBSERVER.get().filter(|_| !fork::is_child())
}

pub fn log(message: &str) {
    if let Some(Ok(found)) = FOUND.get() {
        found.platform.log(message);
    }
}

pub const fn version(major: u32, minor: u32) -> cl_version {
    major << 22 | minor << 12
}

pub fn extension_version(name: &str) -> cl_version {
    // Its first version had no queries of acceleration.
    version(if name == "cl_khr_integer_dot_product" { 2 } else { 1 }, 0)
}

/// Each release is another driver.
pub fn driver_uuid() -> [u8; 16] {
    let name = concat!("wgcl ", env!("CARGO_PKG_VERSION")).as_bytes();
    std::array::from_fn(|at| name.get(at).copied().unwrap_or(0))
}

fn find() -> Result<Found> {
    system::start();
    let (start, platform) = (wgcl::internal::now(), wgcl::Platform::new()?);
    // The call began before there was a trace.
    platform.trace().inspect(|trace| trace.call("clGetDeviceIDs", start));
    if platform.checks() || platform.trace().is_some() {
        OBSERVER.get_or_init(|| platform.clone());
        system::finalize_at_exit();
    }
    let devices = platform.devices().iter().map(|device| Object::create(Device(device.clone()))).collect();
    Ok(Found { platform, devices })
}

fn found() -> Result<&'static Found> {
    let found = system::once(&FOUND, find).and_then(|found| found.as_ref().map_err(Clone::clone));
    found.map_err(|error| {
        // There is no context to call back yet, and the code alone would not say what to do.
        static REPORTED: Once = Once::new();
        REPORTED.call_once(|| warn(error.message()));
        Error::new(Code::DEVICE_NOT_FOUND, error.message())
    })
}

/// The devices of the given types.
pub fn devices(types: cl_device_type) -> Result<Vec<Handle<Device>>> {
    let known = CL_DEVICE_TYPE_DEFAULT
        | CL_DEVICE_TYPE_CPU
        | CL_DEVICE_TYPE_GPU
        | CL_DEVICE_TYPE_ACCELERATOR
        | CL_DEVICE_TYPE_CUSTOM;
    let valid = types & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL || (types != 0 && types & !known == 0);
    ensure!(valid, INVALID_DEVICE_TYPE, "{types:#x} is not a set of device types");
    let found = found()?;
    let wanted = |&(index, device): &(usize, &Handle<Device>)| {
        types & device.cl_type() != 0 || (index == 0 && types & CL_DEVICE_TYPE_DEFAULT != 0)
    };
    let devices: Vec<_> = found.devices.iter().enumerate().filter(wanted).map(|(_, device)| device.clone()).collect();
    let is_software = found.platform.devices()[0].info().kind == DeviceKind::Cpu;
    let hint = if is_software && types & CL_DEVICE_TYPE_GPU != 0 {
        "; WGCL_DEVICE_TYPE=gpu offers the software one"
    } else {
        ""
    };
    ensure!(!devices.is_empty(), DEVICE_NOT_FOUND, "there is no device of type {types:#x}{hint}");
    Ok(devices)
}

/// Answers a call that lists things into an array, counts them, or both.
pub fn give_list<T: Copy>(room: cl_uint, list: Out<T>, count: Out<cl_uint>, items: &[T]) -> Result<()> {
    ensure!(room > 0 || list.is_null(), INVALID_VALUE, "there is a list, but no room in it");
    list.set_all(&items[..items.len().min(room as usize)]);
    count.set(items.len() as cl_uint);
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetPlatformIDs(room: cl_uint, platforms: Out<Id<Platform>>, count: Out<cl_uint>) -> cl_int {
    status("clGetPlatformIDs", id(), || {
        ensure!(!platforms.is_null() || !count.is_null(), INVALID_VALUE, "both results are null");
        // A page has no loader, whose answer this is where there is no driver.
        if cfg!(target_family = "wasm") {
            give_list(room, platforms, count, &[])?;
            found().map_err(|error| Error::new(Code(CL_PLATFORM_NOT_FOUND_KHR), error.message()))?;
        }
        give_list(room, platforms, count, &[id()])
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clIcdGetPlatformIDsKHR(
    room: cl_uint,
    platforms: Out<Id<Platform>>,
    count: Out<cl_uint>,
) -> cl_int {
    clGetPlatformIDs(room, platforms, count)
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetPlatformInfo(
    platform: Id<Platform>,
    name: cl_platform_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetPlatformInfo", platform, Reply(room, value, size), || {
        check(platform)?;
        Ok(match name {
            CL_PLATFORM_PROFILE => PROFILE.into(),
            CL_PLATFORM_VERSION => VERSION.into(),
            CL_PLATFORM_NUMERIC_VERSION => version(3, 1).into(),
            CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => "wgcl".into(),
            CL_PLATFORM_EXTENSIONS => EXTENSIONS.join(" ").into(),
            CL_PLATFORM_EXTENSIONS_WITH_VERSION => Answer::versioned(EXTENSIONS.map(|name| (name, version(1, 0)))),
            CL_PLATFORM_HOST_TIMER_RESOLUTION => 0u64.into(),
            CL_PLATFORM_ICD_SUFFIX_KHR => "WGCL".into(),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetDeviceIDs(
    platform: Id<Platform>,
    types: cl_device_type,
    room: cl_uint,
    list: Out<Id<Device>>,
    count: Out<cl_uint>,
) -> cl_int {
    status("clGetDeviceIDs", platform, || {
        check(platform)?;
        ensure!(!list.is_null() || !count.is_null(), INVALID_VALUE, "both results are null");
        give_list(room, list, count, &[])?;
        give_list(room, list, count, &devices(types)?.iter().map(|device| device.id()).collect::<Vec<_>>())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetExtensionFunctionAddress(name: Text) -> *const c_void {
    match name.get().as_deref() {
        Some("clIcdGetPlatformIDsKHR") => clIcdGetPlatformIDsKHR as _,
        Some("clGetPlatformInfo") => clGetPlatformInfo as _,
        Some("clCreateCommandQueueWithPropertiesKHR") => queue::clCreateCommandQueueWithProperties as _,
        Some("clCreateProgramWithILKHR") => crate::program::clCreateProgramWithIL as _,
        Some("clGetKernelSubGroupInfoKHR") => kernel::clGetKernelSubGroupInfo as _,
        Some("clGetKernelSuggestedLocalWorkSizeKHR") => kernel::clGetKernelSuggestedLocalWorkSize as _,
        Some("clSetKernelArgDevicePointerEXT") => svm::clSetKernelArgDevicePointerEXT as _,
        Some("clHostMemAllocINTEL") => usm::clHostMemAllocINTEL as _,
        Some("clDeviceMemAllocINTEL") => usm::clDeviceMemAllocINTEL as _,
        Some("clSharedMemAllocINTEL") => usm::clSharedMemAllocINTEL as _,
        Some("clMemFreeINTEL") => usm::clMemFreeINTEL as _,
        Some("clMemBlockingFreeINTEL") => usm::clMemBlockingFreeINTEL as _,
        Some("clGetMemAllocInfoINTEL") => usm::clGetMemAllocInfoINTEL as _,
        Some("clSetKernelArgMemPointerINTEL") => usm::clSetKernelArgMemPointerINTEL as _,
        Some("clEnqueueMemcpyINTEL") => pointers::clEnqueueMemcpyINTEL as _,
        Some("clEnqueueMemFillINTEL") => pointers::clEnqueueMemFillINTEL as _,
        Some("clEnqueueMemsetINTEL") => pointers::clEnqueueMemsetINTEL as _,
        Some("clEnqueueMigrateMemINTEL") => pointers::clEnqueueMigrateMemINTEL as _,
        Some("clEnqueueMemAdviseINTEL") => pointers::clEnqueueMemAdviseINTEL as _,
        _ => std::ptr::null(),
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetExtensionFunctionAddressForPlatform(platform: Id<Platform>, name: Text) -> *const c_void {
    if platform.find().is_some() { clGetExtensionFunctionAddress(name) } else { std::ptr::null() }
}

#[unsafe(no_mangle)]
pub extern "system" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

#[unsafe(no_mangle)]
pub extern "system" fn clUnloadPlatformCompiler(platform: Id<Platform>) -> cl_int {
    status("clUnloadPlatformCompiler", platform, || platform.get().map(drop))
}
