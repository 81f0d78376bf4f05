//! Opening a library, and finding its devices.

use std::ffi::{OsStr, c_char, c_void};
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use opencl_sys::*;

const LOADER: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// Platforms whose own names mislead or are long, with what reports call them.
const LABELS: [(&str, &str); 4] = [
    ("NVIDIA CUDA", "NVIDIA OpenCL"),
    ("AMD Accelerated Parallel Processing", "AMD OpenCL"),
    ("Apple", "Apple OpenCL"),
    ("Portable Computing Language", "PoCL"),
];

pub(crate) type Handle = *mut c_void;
/// A callback or its data, which is always null here.
type Unused = *const c_void;
type Point = [usize; 3];
type Sizes = *const usize;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        /// An OpenCL loader, or a driver that exports the API itself. It is never unloaded.
        #[allow(non_snake_case)]
        pub struct Library {
            library: libloading::Library,
            $(pub(crate) $name: unsafe extern "system" fn($($parameter),*) -> $result,)*
        }

        impl Library {
            /// Loads it.
            pub fn open(path: impl AsRef<OsStr>) -> Result<&'static Self> {
                // SAFETY: the caller names an OpenCL library, whose functions have these types.
                unsafe {
                    let library = libloading::Library::new(path)?;
                    Ok(Box::leak(Box::new(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* library })))
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetPlatformInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clCreateContext(Unused, u32, *const Handle, Unused, Unused, *mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, *mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, Unused, *const c_char, Unused, Unused) -> i32;
    clCompileProgram(Handle, u32, Unused, *const c_char, u32, Unused, Unused, Unused, Unused) -> i32;
    clLinkProgram(Handle, u32, Unused, *const c_char, u32, *const Handle, Unused, Unused, *mut i32) -> Handle;
    clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    clSetKernelArg(Handle, u32, usize, *const c_void) -> i32;
    clCreateBuffer(Handle, u64, usize, Unused, *mut i32) -> Handle;
    clCreateSubBuffer(Handle, u64, u32, *const cl_buffer_region, *mut i32) -> Handle;
    clCreateImage(Handle, u64, *const cl_image_format, *const cl_image_desc, Unused, *mut i32) -> Handle;
    clGetImageInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clCreateSampler(Handle, u32, u32, u32, *mut i32) -> Handle;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const u8, u32, Unused, Unused) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut u8, u32, Unused, Unused) -> i32;
    clEnqueueWriteImage(Handle, Handle, u32, &Point, &Point, usize, usize, *const u8, u32, Unused, Unused) -> i32;
    clEnqueueReadImage(Handle, Handle, u32, &Point, &Point, usize, usize, *mut u8, u32, Unused, Unused) -> i32;
    clEnqueueNDRangeKernel(Handle, Handle, u32, Sizes, Sizes, Sizes, u32, Unused, *mut Handle) -> i32;
    clFinish(Handle) -> i32;
    clWaitForEvents(u32, *const Handle) -> i32;
    clGetEventProfilingInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clReleaseContext(Handle) -> i32;
    clReleaseCommandQueue(Handle) -> i32;
    clReleaseProgram(Handle) -> i32;
    clReleaseKernel(Handle) -> i32;
    clReleaseMemObject(Handle) -> i32;
    clReleaseSampler(Handle) -> i32;
    clReleaseEvent(Handle) -> i32;
}

/// One device of a library.
#[derive(Clone)]
pub struct Device {
    /// Where it was found.
    pub library: &'static Library,
    pub(crate) id: Handle,
    /// The platform's own name.
    platform: String,
    /// Its name.
    pub name: String,
    /// The driver's version.
    pub driver: String,
    /// Whether it is a CPU.
    pub is_cpu: bool,
}

impl Library {
    /// Looks up a function that a [`Queue`](crate::Queue) does not wrap.
    ///
    /// # Safety
    /// `F` must be the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        Ok(*unsafe { self.library.get(name.as_bytes()) }?)
    }

    /// The devices of the platforms whose names are `wanted`.
    pub fn devices(&'static self, wanted: impl Fn(&str) -> bool) -> Vec<Device> {
        let mut devices = Vec::new();
        // SAFETY: the list has the room that is stated.
        for platform in handles(|room, list, count| unsafe { (self.clGetPlatformIDs)(room, list, count) }) {
            let name = text(&info(self.clGetPlatformInfo, platform, CL_PLATFORM_NAME));
            if wanted(&name) {
                // SAFETY: as above.
                let ids = handles(|room, list, count| unsafe {
                    (self.clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, list, count)
                });
                devices.extend(ids.into_iter().map(|id| Device::new(self, id, name.clone())));
            }
        }
        devices
    }
}

impl Device {
    fn new(library: &'static Library, id: Handle, platform: String) -> Self {
        let ask = |name| info(library.clGetDeviceInfo, id, name);
        let (name, driver) = (text(&ask(CL_DEVICE_NAME)), text(&ask(CL_DRIVER_VERSION)));
        Self { library, id, platform, name, driver, is_cpu: number(&ask(CL_DEVICE_TYPE)) & CL_DEVICE_TYPE_CPU != 0 }
    }

    /// What reports call its platform.
    pub fn label(&self) -> &str {
        LABELS.iter().find(|(name, _)| *name == self.platform).map_or(&self.platform, |(_, label)| label)
    }

    /// The answer to a query for a number; 0 if the driver refuses it.
    pub fn number(&self, name: cl_device_info) -> u64 {
        number(&info(self.library.clGetDeviceInfo, self.id, name))
    }
}

/// The system's devices other than wgcl's, first those most like a device of this name and vendor. With `against`,
/// only those with that text in their name or their platform's, of which there must be one.
pub fn native_devices(against: Option<&str>, name: &str, vendor_id: u32) -> Result<Vec<Device>> {
    let loader = Library::open(LOADER);
    let mut devices = loader.as_ref().map_or(Vec::new(), |loader| loader.devices(|platform| platform != "wgcl"));
    if let Some(against) = against {
        loader.context("there is no OpenCL loader, and so no native driver")?;
        let names = |device: &Device| format!("{} ({})", device.label(), device.name);
        let known: Vec<String> = devices.iter().map(names).collect();
        devices.retain(|device| (names(device) + &device.platform).to_lowercase().contains(&against.to_lowercase()));
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        ensure!(!devices.is_empty(), "no native platform or device is called {against:?}; this machine has {known}");
    }
    let other_vendor = |device: &Device| device.number(CL_DEVICE_VENDOR_ID) != u64::from(vendor_id);
    devices.sort_by_cached_key(|device| (device.name != name, device.is_cpu, other_vendor(device)));
    Ok(devices)
}

/// The handles that a call lists; none if it fails.
fn handles(list: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Vec<Handle> {
    let mut count = 0;
    list(0, null_mut(), &mut count);
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 && list(count, handles.as_mut_ptr(), null_mut()) == CL_SUCCESS { handles } else { Vec::new() }
}

type GetInfo = unsafe extern "system" fn(Handle, u32, usize, *mut c_void, *mut usize) -> i32;

pub(crate) fn info(get: GetInfo, object: Handle, name: u32) -> Vec<u8> {
    // SAFETY: the object is live, and `answer` states the room that there is.
    answer(|room, value, size| unsafe { get(object, name, room, value, size) })
}

/// The bytes that a query gives; none if it fails.
pub(crate) fn answer(query: impl Fn(usize, *mut c_void, *mut usize) -> i32) -> Vec<u8> {
    let mut size = 0;
    query(0, null_mut(), &mut size);
    let mut bytes = vec![0; size];
    if query(size, bytes.as_mut_ptr().cast(), null_mut()) == CL_SUCCESS { bytes } else { Vec::new() }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').trim().into()
}

pub(crate) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
