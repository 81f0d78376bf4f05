//! An open device, and the objects that it makes.

use std::ffi::CString;
use std::ptr::{self, null, null_mut};

use anyhow::{Context, Result, anyhow, ensure};
use opencl_sys::*;

use crate::Device;
use crate::library::{Handle, answer, info, number, text};

/// An OpenCL object, which is released when it is dropped.
pub struct Object {
    handle: Handle,
    release: unsafe extern "system" fn(Handle) -> i32,
}

/// An in-order queue with a context of its own.
pub struct Queue {
    /// Its device.
    pub device: Device,
    /// The `cl_command_queue`.
    pub queue: Object,
    /// The `cl_context`.
    pub context: Object,
}

/// A kernel's argument.
pub enum Arg<'a> {
    /// A number, a vector or a struct.
    Bytes(&'a [u8]),
    /// A buffer, an image or a sampler.
    Object(&'a Object),
    /// A null pointer.
    Null,
    /// So many bytes of local memory.
    Local(usize),
}

/// The work-items of a launch.
pub struct Range<'a> {
    /// The global size.
    pub global: &'a [usize],
    /// The local size, unless the driver is to choose.
    pub local: Option<&'a [usize]>,
    /// The global offset.
    pub offset: Option<&'a [usize]>,
}

/// An image's type, format and size.
pub struct ImageShape {
    /// Its `CL_MEM_OBJECT_` constant.
    pub kind: cl_mem_object_type,
    /// Its format.
    pub format: cl_image_format,
    /// The region that covers it: an array's layers take the axis after the image's last.
    pub extent: [usize; 3],
}

/// Makes a call that returns a status.
macro_rules! call {
    ($queue:expr, $name:ident($($arg:expr),*)) => {
        // SAFETY: the handles are live, each pointer has the size that is stated beside it, and transfers block.
        check(stringify!($name), unsafe { ($queue.device.library.$name)($($arg),*) })
    };
}

/// Makes a call that returns an object, and its status through a last argument.
macro_rules! create {
    ($device:expr, $name:ident($($arg:expr),*), $release:ident) => {{
        let mut code = CL_SUCCESS;
        // SAFETY: the handles are live, and each pointer has the size that is stated beside it.
        let handle = unsafe { ($device.library.$name)($($arg,)* &mut code) };
        check(stringify!($name), code).map(|()| Object { handle, release: $device.library.$release })
    }};
}

pub(crate) fn check(call: &str, code: cl_int) -> Result<()> {
    ensure!(code == CL_SUCCESS, "{call} gave {}", wgcl::Code(code));
    Ok(())
}

impl Object {
    /// Its handle, for calls that a [`Queue`] does not wrap.
    pub fn raw(&self) -> *mut std::ffi::c_void {
        self.handle
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this is the one reference that making the object gave.
        unsafe { (self.release)(self.handle) };
    }
}

impl Queue {
    /// Opens a device. Only a queue with `profiling` can [time](Self::time) a launch.
    pub fn new(device: Device, profiling: bool) -> Result<Self> {
        let context = create!(device, clCreateContext(null(), 1, &device.id, null(), null()), clReleaseContext)?;
        let flags = if profiling { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let queue = create!(device, clCreateCommandQueue(context.handle, device.id, flags), clReleaseCommandQueue)?;
        Ok(Self { device, queue, context })
    }

    fn program(&self, source: &[u8]) -> Result<Object> {
        let (context, start, len) = (self.context.handle, source.as_ptr(), source.len());
        ensure!(len > 0, "the source is empty");
        create!(self.device, clCreateProgramWithSource(context, 1, &start, &len), clReleaseProgram)
    }

    fn with_log(&self, program: &Object, error: anyhow::Error) -> anyhow::Error {
        // SAFETY: the program is live, and `answer` states the room that there is.
        let log = answer(|room, value, size| unsafe {
            let get = self.device.library.clGetProgramBuildInfo;
            get(program.handle, self.device.id, CL_PROGRAM_BUILD_LOG, room, value, size)
        });
        anyhow!("{error}\n{}", text(&log))
    }

    /// Builds a program. An error ends with the log.
    pub fn build(&self, source: &[u8], options: &str) -> Result<Object> {
        let (program, options) = (self.program(source)?, CString::new(options)?);
        call!(self, clBuildProgram(program.handle, 0, null(), options.as_ptr(), null(), null()))
            .map_err(|error| self.with_log(&program, error))?;
        Ok(program)
    }

    /// Compiles an object for [`link`](Self::link). An error ends with the log.
    pub fn compile(&self, source: &[u8], options: &str) -> Result<Object> {
        let (program, options) = (self.program(source)?, CString::new(options)?);
        call!(self, clCompileProgram(program.handle, 0, null(), options.as_ptr(), 0, null(), null(), null(), null()))
            .map_err(|error| self.with_log(&program, error))?;
        Ok(program)
    }

    /// Links objects into a program.
    pub fn link(&self, objects: &[Object], options: &str) -> Result<Object> {
        let (handles, options): (Vec<_>, _) = (objects.iter().map(Object::raw).collect(), CString::new(options)?);
        let (context, count, list) = (self.context.handle, handles.len() as u32, handles.as_ptr());
        create!(
            self.device,
            clLinkProgram(context, 0, null(), options.as_ptr(), count, list, null(), null()),
            clReleaseProgram
        )
    }

    /// A kernel with no arguments set.
    pub fn kernel(&self, program: &Object, name: &str) -> Result<Object> {
        let name = CString::new(name)?;
        create!(self.device, clCreateKernel(program.handle, name.as_ptr()), clReleaseKernel)
    }

    /// Sets an argument. An object must outlive the launches.
    pub fn set_arg(&self, kernel: &Object, index: usize, arg: Arg) -> Result<()> {
        let (size, value) = match arg {
            Arg::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Arg::Object(object) => (size_of::<Handle>(), ptr::from_ref(&object.handle).cast()),
            Arg::Null => (size_of::<Handle>(), null()),
            Arg::Local(bytes) => (bytes, null()),
        };
        call!(self, clSetKernelArg(kernel.handle, index as u32, size, value))
            .with_context(|| format!("argument {index}"))
    }

    /// A buffer of so many bytes, with any contents.
    pub fn buffer(&self, size: usize) -> Result<Object> {
        create!(self.device, clCreateBuffer(self.context.handle, CL_MEM_READ_WRITE, size, null()), clReleaseMemObject)
    }

    /// A part of a buffer.
    pub fn sub_buffer(&self, buffer: &Object, origin: usize, size: usize) -> Result<Object> {
        let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, cl_buffer_region { origin, size });
        create!(self.device, clCreateSubBuffer(buffer.handle, 0, kind, &region), clReleaseMemObject)
    }

    /// An image with any contents, or one over a `buffer`.
    pub fn image(&self, shape: &ImageShape, flags: cl_mem_flags, buffer: Option<&Object>) -> Result<Object> {
        let [width, height, depth] = shape.extent;
        let description = cl_image_desc {
            image_type: shape.kind,
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: if shape.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth },
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.map_or(null_mut(), Object::raw),
        };
        let context = self.context.handle;
        create!(self.device, clCreateImage(context, flags, &shape.format, &description, null()), clReleaseMemObject)
    }

    /// A sampler, from the sum of its `CLK_` constants.
    pub fn sampler(&self, bits: u32) -> Result<Object> {
        let modes = [
            CL_ADDRESS_NONE,
            CL_ADDRESS_CLAMP_TO_EDGE,
            CL_ADDRESS_CLAMP,
            CL_ADDRESS_REPEAT,
            CL_ADDRESS_MIRRORED_REPEAT,
        ];
        let addressing = *modes.get((bits as usize & 0xe) / 2).context("no such addressing mode")?;
        let filter = if bits & 0x20 != 0 { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
        create!(self.device, clCreateSampler(self.context.handle, bits & 1, addressing, filter), clReleaseSampler)
    }

    /// Writes to a buffer from byte `offset` on. Blocks.
    pub fn write(&self, buffer: &Object, offset: usize, bytes: &[u8]) -> Result<()> {
        let (queue, len, start) = (self.queue.handle, bytes.len(), bytes.as_ptr());
        call!(self, clEnqueueWriteBuffer(queue, buffer.handle, CL_TRUE, offset, len, start, 0, null(), null()))
    }

    /// Reads a buffer from byte `offset` on. Blocks.
    pub fn read(&self, buffer: &Object, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let (queue, len, start) = (self.queue.handle, bytes.len(), bytes.as_mut_ptr());
        call!(self, clEnqueueReadBuffer(queue, buffer.handle, CL_TRUE, offset, len, start, 0, null(), null()))
    }

    fn check_image_size(&self, image: &Object, extent: &[usize; 3], len: usize) -> Result<()> {
        let pixel = number(&info(self.device.library.clGetImageInfo, image.handle, CL_IMAGE_ELEMENT_SIZE)) as usize;
        let size = extent.iter().try_fold(pixel, |size, &side| size.checked_mul(side));
        ensure!(size == Some(len), "{extent:?} pixels of {pixel} bytes are not {len} bytes");
        Ok(())
    }

    /// Writes all of an image. Blocks.
    pub fn write_image(&self, image: &Object, extent: &[usize; 3], bytes: &[u8]) -> Result<()> {
        self.check_image_size(image, extent, bytes.len())?;
        let (queue, start) = (self.queue.handle, bytes.as_ptr());
        call!(self, clEnqueueWriteImage(queue, image.handle, CL_TRUE, &[0; 3], extent, 0, 0, start, 0, null(), null()))
    }

    /// Reads all of an image. Blocks.
    pub fn read_image(&self, image: &Object, extent: &[usize; 3], bytes: &mut [u8]) -> Result<()> {
        self.check_image_size(image, extent, bytes.len())?;
        let (queue, start) = (self.queue.handle, bytes.as_mut_ptr());
        call!(self, clEnqueueReadImage(queue, image.handle, CL_TRUE, &[0; 3], extent, 0, 0, start, 0, null(), null()))
    }

    fn enqueue(&self, kernel: &Object, range: &Range, event: *mut Handle) -> Result<()> {
        let dimensions = range.global.len();
        let agree = range.local.iter().chain(&range.offset).all(|sizes| sizes.len() == dimensions);
        ensure!(agree, "the range's sizes differ in their dimensions");
        let [offset, local] = [range.offset, range.local].map(|sizes| sizes.map_or(null(), <[_]>::as_ptr));
        let (queue, dimensions, global) = (self.queue.handle, dimensions as u32, range.global.as_ptr());
        call!(self, clEnqueueNDRangeKernel(queue, kernel.handle, dimensions, offset, global, local, 0, null(), event))
    }

    /// Enqueues a launch.
    pub fn launch(&self, kernel: &Object, range: &Range) -> Result<()> {
        self.enqueue(kernel, range, null_mut())
    }

    /// Runs a launch, and gives the seconds that the device says it took.
    pub fn time(&self, kernel: &Object, range: &Range) -> Result<f64> {
        let (library, mut handle) = (self.device.library, null_mut());
        self.enqueue(kernel, range, &mut handle)?;
        let event = Object { handle, release: library.clReleaseEvent };
        call!(self, clWaitForEvents(1, &event.handle))?;
        let stamp = |name| {
            let mut nanos = 0u64;
            let value = ptr::from_mut(&mut nanos).cast();
            call!(self, clGetEventProfilingInfo(event.handle, name, size_of::<u64>(), value, null_mut()))
                .map(|()| nanos)
        };
        Ok(stamp(CL_PROFILING_COMMAND_END)?.saturating_sub(stamp(CL_PROFILING_COMMAND_START)?) as f64 / 1e9)
    }

    /// Waits for all that is enqueued.
    pub fn finish(&self) -> Result<()> {
        call!(self, clFinish(self.queue.handle))
    }
}
