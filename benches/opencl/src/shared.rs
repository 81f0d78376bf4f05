//! Coarse-grained shared virtual memory. Drivers before OpenCL 2.0 lack its calls, so each is looked up when needed.

use std::ffi::c_void;
use std::ptr::null;

use anyhow::{Result, ensure};
use opencl_sys::*;

use crate::library::Handle;
use crate::queue::check;
use crate::{Device, Object, Queue};

type Unused = *const c_void;

/// Looks a function up and calls it.
macro_rules! call {
    ($queue:expr, $name:ident($($arg:expr => $ty:ty),*) -> $result:ty) => {
        // SAFETY: the types are OpenCL's, the handles are live, each pointer has the size that is stated beside it, and
        // transfers block.
        unsafe {
            let function = $queue.device.library.function::<unsafe extern "system" fn($($ty),*) -> $result>(stringify!($name));
            function.map(|function| function($($arg),*))
        }
    };
}

/// One allocation.
pub struct Shared<'a> {
    queue: &'a Queue,
    start: *mut c_void,
    size: usize,
}

impl Device {
    /// Whether it has shared virtual memory.
    pub fn has_shared_memory(&self) -> bool {
        self.number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0
    }

    /// The size of its memory.
    pub fn memory_bytes(&self) -> u64 {
        self.number(CL_DEVICE_GLOBAL_MEM_SIZE)
    }

    /// The size of its largest buffer.
    pub fn max_buffer_bytes(&self) -> u64 {
        self.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    }
}

impl Queue {
    /// An allocation of so many bytes, with any contents.
    pub fn shared(&self, size: usize) -> Result<Shared<'_>> {
        let start = call!(self, clSVMAlloc(self.context.raw() => Handle, CL_MEM_READ_WRITE => u64, size => usize, 0 => u32) -> *mut c_void)?;
        ensure!(!start.is_null(), "clSVMAlloc refused {size} bytes");
        Ok(Shared { queue: self, start, size })
    }

    /// Sets an argument to an address in one of the allocations, all of which the kernel may reach.
    pub fn set_pointer(&self, kernel: &Object, index: u32, address: u64, allocations: &[Shared]) -> Result<()> {
        let (kernel, address) = (kernel.raw(), address as usize);
        check(
            "clSetKernelArgSVMPointer",
            call!(self, clSetKernelArgSVMPointer(kernel => Handle, index => u32, address => usize) -> i32)?,
        )?;
        let list: Vec<*mut c_void> = allocations.iter().map(|allocation| allocation.start).collect();
        let (name, size, list) = (CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(&list[..]), list.as_ptr().cast());
        check(
            "clSetKernelExecInfo",
            call!(self, clSetKernelExecInfo(kernel => Handle, name => u32, size => usize, list => Unused) -> i32)?,
        )
    }
}

impl Shared<'_> {
    /// The address of its first byte.
    pub fn address(&self) -> u64 {
        self.start.addr() as u64
    }

    /// Replaces all of its bytes. Blocks.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() == self.size, "the allocation has {} bytes, not {}", self.size, bytes.len());
        let code = call!(self.queue, clEnqueueSVMMemcpy(
            self.queue.queue.raw() => Handle, CL_TRUE => u32, self.start => *mut c_void, bytes.as_ptr() => *const u8,
            self.size => usize, 0 => u32, null() => Unused, null() => Unused
        ) -> i32);
        check("clEnqueueSVMMemcpy", code?)
    }
}

impl Drop for Shared<'_> {
    fn drop(&mut self) {
        // A launch may still be using it.
        drop(self.queue.finish());
        drop(call!(self.queue, clSVMFree(self.queue.context.raw() => Handle, self.start => *mut c_void) -> ()));
    }
}
