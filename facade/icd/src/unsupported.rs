//! Optional features that wgcl does not have. Each call checks its first handle and gives the specified error.

use opencl_sys::{cl_bitfield, cl_int, cl_uint};
use wgcl::{Code, Error, Result};

use crate::call::status;
use crate::context::Context;
use crate::device::Device;
use crate::handle::{Id, Kind};
use crate::memory::Mem;
use crate::platform::Platform;
use crate::pointer::Out;
use crate::program::Program;
use crate::queue::Queue;

/// A pointer or a size that is not looked at.
type Word = usize;

fn refuse<T: Kind>(name: &'static str, id: Id<T>, code: Code, feature: &str) -> cl_int {
    status(name, id, || -> Result<()> {
        id.get()?;
        Err(Error::new(code, format!("wgcl does not support {feature}")))
    })
}

/// Defines calls that return a status; or null, with the status through a last pointer if there is `-> code`.
macro_rules! refusals {
    ($feature:literal, $code:ident: $($name:ident($kind:ty $(, $rest:ty)*) $(-> $result:ident)?;)*) => {
        $(refusals!(@one $feature, $code, $name, $kind, [$($rest),*] $($result)?);)*
    };
    (@one $feature:literal, $code:ident, $name:ident, $kind:ty, [$($rest:ty),*]) => {
        #[unsafe(no_mangle)]
        pub extern "system" fn $name(id: Id<$kind> $(, _: $rest)*) -> cl_int {
            refuse(stringify!($name), id, Code::$code, $feature)
        }
    };
    (@one $feature:literal, $code:ident, $name:ident, $kind:ty, [$($rest:ty),*] code) => {
        #[unsafe(no_mangle)]
        pub extern "system" fn $name(id: Id<$kind> $(, _: $rest)*, code: Out<cl_int>) -> Word {
            code.set(refuse(stringify!($name), id, Code::$code, $feature));
            0
        }
    };
}

refusals! { "pipes", INVALID_OPERATION:
    clCreatePipe(Context, cl_bitfield, cl_uint, cl_uint, Word) -> code;
}

refusals! { "pipes", INVALID_MEM_OBJECT:
    clGetPipeInfo(Mem, cl_uint, Word, Word, Word);
}

refusals! { "program-scope destructors", INVALID_OPERATION:
    clSetProgramReleaseCallback(Program, Word, Word);
}

refusals! { "queues on the device", INVALID_OPERATION:
    clSetDefaultDeviceCommandQueue(Context, Word, Word);
}

refusals! { "native kernels", INVALID_OPERATION:
    clEnqueueNativeKernel(Queue, Word, Word, Word, cl_uint, Word, Word, cl_uint, Word, Word);
}

refusals! { "host timers", INVALID_OPERATION:
    clGetDeviceAndHostTimer(Device, Word, Word);
    clGetHostTimer(Device, Word);
}

refusals! { "cl_ext_device_fission", INVALID_OPERATION:
    clCreateSubDevicesEXT(Device, Word, cl_uint, Word, Word);
    clRetainDeviceEXT(Device);
    clReleaseDeviceEXT(Device);
}

refusals! { "sharing with OpenGL", INVALID_CONTEXT:
    clCreateFromGLBuffer(Context, cl_bitfield, cl_uint) -> code;
    clCreateFromGLRenderbuffer(Context, cl_bitfield, cl_uint) -> code;
    clCreateFromGLTexture(Context, cl_bitfield, cl_uint, cl_int, cl_uint) -> code;
    clCreateFromGLTexture2D(Context, cl_bitfield, cl_uint, cl_int, cl_uint) -> code;
    clCreateFromGLTexture3D(Context, cl_bitfield, cl_uint, cl_int, cl_uint) -> code;
    clCreateEventFromGLsyncKHR(Context, Word) -> code;
    clEnqueueAcquireGLObjects(Queue, cl_uint, Word, cl_uint, Word, Word);
    clEnqueueReleaseGLObjects(Queue, cl_uint, Word, cl_uint, Word, Word);
}

refusals! { "sharing with OpenGL", INVALID_GL_OBJECT:
    clGetGLObjectInfo(Mem, Word, Word);
    clGetGLTextureInfo(Mem, cl_uint, Word, Word, Word);
}

/// The one call here that takes no handle.
pub extern "system" fn clGetGLContextInfoKHR(_: Word, _: cl_uint, _: Word, _: Word, _: Word) -> cl_int {
    refuse("clGetGLContextInfoKHR", crate::platform::id(), Code::INVALID_OPERATION, "sharing with OpenGL")
}

refusals! { "sharing with EGL", INVALID_OPERATION:
    clCreateFromEGLImageKHR(Context, Word, Word, cl_bitfield, Word) -> code;
    clCreateEventFromEGLSyncKHR(Context, Word, Word) -> code;
    clEnqueueAcquireEGLObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clEnqueueReleaseEGLObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
}

refusals! { "sharing with Direct3D", INVALID_OPERATION:
    clGetDeviceIDsFromD3D10KHR(Platform, cl_uint, Word, cl_uint, cl_uint, Word, Word);
    clCreateFromD3D10BufferKHR(Context, cl_bitfield, Word) -> code;
    clCreateFromD3D10Texture2DKHR(Context, cl_bitfield, Word, cl_uint) -> code;
    clCreateFromD3D10Texture3DKHR(Context, cl_bitfield, Word, cl_uint) -> code;
    clEnqueueAcquireD3D10ObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clEnqueueReleaseD3D10ObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clGetDeviceIDsFromD3D11KHR(Platform, cl_uint, Word, cl_uint, cl_uint, Word, Word);
    clCreateFromD3D11BufferKHR(Context, cl_bitfield, Word) -> code;
    clCreateFromD3D11Texture2DKHR(Context, cl_bitfield, Word, cl_uint) -> code;
    clCreateFromD3D11Texture3DKHR(Context, cl_bitfield, Word, cl_uint) -> code;
    clEnqueueAcquireD3D11ObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clEnqueueReleaseD3D11ObjectsKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clGetDeviceIDsFromDX9MediaAdapterKHR(Platform, cl_uint, Word, Word, cl_uint, cl_uint, Word, Word);
    clCreateFromDX9MediaSurfaceKHR(Context, cl_bitfield, cl_uint, Word, cl_uint) -> code;
    clEnqueueAcquireDX9MediaSurfacesKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
    clEnqueueReleaseDX9MediaSurfacesKHR(Queue, cl_uint, Word, cl_uint, Word, Word);
}
