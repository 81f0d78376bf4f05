//! Coarse-grained shared virtual memory, and pointers as the arguments of kernels.

use std::ffi::c_void;

use opencl_sys::*;
use wgcl::internal::shaders::ArgKind;
use wgcl::internal::shaders::ir::Space;
use wgcl::internal::{Residence, Value};
use wgcl::{Code, Error, Result, ensure, error};

use crate::allocations::Description;
use crate::call::{allocation, status};
use crate::context::Context;
use crate::handle::Id;
use crate::kernel::Kernel;
use crate::memory::KERNEL_ACCESS;
use crate::pointer::{HostPointer, In, Out};

/// Programs ask for the size of a page, though OpenCL promises no more than that of `long16`.
const MAX_ALIGNMENT: cl_uint = 64 << 10;

#[unsafe(no_mangle)]
pub extern "system" fn clSVMAlloc(
    id: Id<Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    align: cl_uint,
) -> *mut c_void {
    allocation("clSVMAlloc", id, Out::NULL, || {
        let context = id.get()?;
        let is_fine = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS) != 0;
        ensure!(!is_fine, INVALID_VALUE, "wgcl does not support fine-grained shared virtual memory");
        let is_valid = flags & !KERNEL_ACCESS == 0 && flags.count_ones() <= 1;
        ensure!(is_valid, INVALID_VALUE, "the memory flags {flags:#x} are unknown or contradict each other");
        ensure!(
            align.count_ones() <= 1 && align <= MAX_ALIGNMENT,
            INVALID_VALUE,
            "the alignment is {align}, but must be 0 or a power of two up to {MAX_ALIGNMENT}"
        );
        context.allocate(size, align, Residence::Mapped, Description::UNKNOWN)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSVMFree(id: Id<Context>, pointer: HostPointer) {
    status("clSVMFree", id, || id.get()?.free(pointer.address()));
}

/// `refusal` is the code for an argument that takes no such pointer.
pub fn set_pointer(name: &'static str, id: Id<Kernel>, index: cl_uint, address: u64, refusal: Code) -> cl_int {
    status(name, id, || {
        let kernel = &id.get()?.kernel;
        let info = kernel.arg_info(index as usize)?;
        if !matches!(info.kind, ArgKind::Pointer { space: Space::Global | Space::Constant, .. }) {
            return Err(Error::new(refusal, format!("argument {index} (`{}`) is no global pointer", info.name)));
        }
        kernel.set_value(index as usize, Value::Pointer(address))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetKernelArgSVMPointer(id: Id<Kernel>, index: cl_uint, pointer: HostPointer) -> cl_int {
    set_pointer("clSetKernelArgSVMPointer", id, index, pointer.address() as u64, Code::INVALID_ARG_VALUE)
}

pub extern "system" fn clSetKernelArgDevicePointerEXT(id: Id<Kernel>, index: cl_uint, address: cl_ulong) -> cl_int {
    set_pointer("clSetKernelArgDevicePointerEXT", id, index, address, Code::INVALID_ARG_INDEX)
}

/// The value of a call that gives its size in bytes, as a list.
fn list<T: Copy>(size: usize, value: In<u8>) -> Result<Vec<T>> {
    let item = size_of::<T>();
    ensure!(size.is_multiple_of(item), INVALID_VALUE, "the value has {size} bytes, which is no multiple of {item}");
    ensure!(size == 0 || !value.is_null(), INVALID_VALUE, "the value is null");
    Ok(value.cast().items(size / item).unwrap_or_default().to_vec())
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetKernelExecInfo(
    id: Id<Kernel>,
    name: cl_kernel_exec_info,
    size: usize,
    value: In<u8>,
) -> cl_int {
    status("clSetKernelExecInfo", id, || {
        let kernel = &id.get()?.kernel;
        let switch = || match list::<cl_bool>(size, value)?[..] {
            [truth] => Ok(truth != CL_FALSE),
            _ => Err(error!(INVALID_VALUE, "the value has {size} bytes, but must be one cl_bool")),
        };
        match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
                kernel.list_indirect(name, list::<usize>(size, value)?.into_iter().map(|it| it as u64).collect());
            }
            CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => kernel.list_indirect(name, list(size, value)?),
            CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
            | CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
            | CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => kernel.allow_indirect(name, switch()?),
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
                ensure!(!switch()?, INVALID_OPERATION, "wgcl does not support fine-grained shared virtual memory");
            }
            _ => return Err(error!(INVALID_VALUE, "{name:#x} is not something that a kernel can be told")),
        }
        Ok(())
    })
}
