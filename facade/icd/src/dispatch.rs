//! The table through which loaders call us. The compiler sees to it that every slot is filled, with a function
//! that has the slot's signature.

use opencl_sys::cl_icd::cl_icd_dispatch;

use crate::signature::Slot;

macro_rules! table {
    ($($module:path: { $($name:ident)* })*) => {
        /// The first word of every handle points here.
        pub static DISPATCH: cl_icd_dispatch = cl_icd_dispatch {
            $($(
                $name: {
                    use $module as module;
                    Slot::of(|table| table.$name).fill(module::$name)
                },
            )*)*
        };
    };
}

table! {
    crate::context: {
        clCreateContext clCreateContextFromType clRetainContext clReleaseContext clGetContextInfo
        clSetContextDestructorCallback
    }
    crate::device: {
        clGetDeviceInfo clCreateSubDevices clRetainDevice clReleaseDevice
    }
    crate::enqueue: {
        clEnqueueUnmapMemObject clEnqueueNDRangeKernel clEnqueueTask clEnqueueMarker clEnqueueWaitForEvents
        clEnqueueBarrier clEnqueueMigrateMemObjects clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList
    }
    crate::enqueue::buffer: {
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueMapBuffer clEnqueueReadBufferRect
        clEnqueueWriteBufferRect clEnqueueCopyBufferRect clEnqueueFillBuffer
    }
    crate::enqueue::image: {
        clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer
        clEnqueueCopyBufferToImage clEnqueueMapImage clEnqueueFillImage
    }
    crate::enqueue::pointers: {
        clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clEnqueueSVMMigrateMem
    }
    crate::event: {
        clWaitForEvents clGetEventInfo clRetainEvent clReleaseEvent clGetEventProfilingInfo clSetEventCallback
        clCreateUserEvent clSetUserEventStatus
    }
    crate::image: {
        clCreateImage2D clCreateImage3D clGetSupportedImageFormats clGetImageInfo clCreateImage
        clCreateImageWithProperties
    }
    crate::kernel: {
        clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR
        clCreateKernel clCreateKernelsInProgram clRetainKernel clReleaseKernel clSetKernelArg clGetKernelInfo
        clGetKernelWorkGroupInfo clGetKernelArgInfo clCloneKernel clGetKernelSuggestedLocalWorkSize
    }
    crate::memory: {
        clCreateBuffer clRetainMemObject clReleaseMemObject clGetMemObjectInfo clCreateSubBuffer
        clSetMemObjectDestructorCallback clCreateBufferWithProperties
    }
    crate::platform: {
        clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clUnloadCompiler clGetExtensionFunctionAddress
        clUnloadPlatformCompiler clGetExtensionFunctionAddressForPlatform
    }
    crate::program: {
        clCreateProgramWithSource clCreateProgramWithBinary clRetainProgram clReleaseProgram clBuildProgram
        clGetProgramInfo clGetProgramBuildInfo clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram
        clCreateProgramWithIL clSetProgramSpecializationConstant
    }
    crate::queue: {
        clCreateCommandQueue clRetainCommandQueue clReleaseCommandQueue clGetCommandQueueInfo
        clSetCommandQueueProperty clFlush clFinish clCreateCommandQueueWithProperties
    }
    crate::sampler: {
        clCreateSampler clRetainSampler clReleaseSampler clGetSamplerInfo clCreateSamplerWithProperties
    }
    crate::svm: {
        clSVMAlloc clSVMFree clSetKernelArgSVMPointer clSetKernelExecInfo
    }
    crate::unsupported: {
        clEnqueueNativeKernel clCreateFromGLBuffer clCreateFromGLTexture2D clCreateFromGLTexture3D
        clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects
        clEnqueueReleaseGLObjects clGetGLContextInfoKHR clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR
        clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR clEnqueueAcquireD3D10ObjectsKHR
        clEnqueueReleaseD3D10ObjectsKHR clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT
        clCreateEventFromGLsyncKHR clCreateFromGLTexture clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR
        clCreateFromD3D11Texture2DKHR clCreateFromD3D11Texture3DKHR clCreateFromDX9MediaSurfaceKHR
        clEnqueueAcquireD3D11ObjectsKHR clEnqueueReleaseD3D11ObjectsKHR clGetDeviceIDsFromDX9MediaAdapterKHR
        clEnqueueAcquireDX9MediaSurfacesKHR clEnqueueReleaseDX9MediaSurfacesKHR clCreateFromEGLImageKHR
        clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR clCreatePipe
        clGetPipeInfo
        clGetDeviceAndHostTimer clGetHostTimer clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback
    }
}
