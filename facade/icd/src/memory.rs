//! Memory objects, and buffers in particular.

use std::sync::Arc;

use opencl_sys::*;
use wgcl::internal::{Contents, HostAccess, Memory, Permissions, Residence};
use wgcl::{Access, Result, ensure, error};

use crate::call::{Answer, Reply, counted, create, query, status, unknown_query};
use crate::context::Context;
use crate::device::BASE_ALIGNMENT;
use crate::handle::{Destructors, Handle, Id, Notify, Object, kind};
use crate::image::Image;
use crate::pointer::{HostPointer, In, Out, UserData};

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

// Fields drop in order: an object's callbacks run before its parent's and its context's.
pub struct Mem {
    pub memory: Memory,
    pub image: Option<Image>,
    pub flags: Flags,
    /// The address given with `CL_MEM_USE_HOST_PTR`, or zero.
    pub host_address: usize,
    pub properties: Vec<cl_mem_properties>,
    /// Shared with the storage, which may outlive the handle and still read the host's memory.
    pub destructors: Arc<Destructors>,
    /// The buffer that it is a part of, and its offset there.
    pub parent: Option<(Handle<Mem>, usize)>,
    pub context: Handle<Context>,
}
kind!(Mem, "cl_mem", INVALID_MEM_OBJECT);
counted!(Mem, clRetainMemObject, clReleaseMemObject);

/// Valid `cl_mem_flags`.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(flags: cl_mem_flags) -> Result<Self> {
        let at_most_one = |group: cl_mem_flags| (flags & group).count_ones() <= 1;
        let valid = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER) == 0
            && at_most_one(KERNEL_ACCESS)
            && at_most_one(HOST_ACCESS)
            && (flags & CL_MEM_USE_HOST_PTR == 0 || at_most_one(HOST_POINTER));
        ensure!(valid, INVALID_VALUE, "the memory flags {flags:#x} are unknown or contradict each other");
        Ok(Self(if flags == 0 { CL_MEM_READ_WRITE } else { flags }))
    }

    /// The flags of an object inside a buffer with these: `flags` may narrow them, and inherits what it leaves out.
    pub fn inherit(self, flags: cl_mem_flags) -> Result<Self> {
        Self::new(flags)?;
        ensure!(flags & HOST_POINTER == 0, INVALID_VALUE, "an object inside a buffer takes no flags for host pointers");
        let group = |group: cl_mem_flags| if flags & group == 0 { self.0 & group } else { flags & group };
        let child = Self(group(KERNEL_ACCESS) | group(HOST_ACCESS) | group(HOST_POINTER));
        let (outer, inner) = (self.permissions(), child.permissions());
        let narrows = (outer.kernel == Access::ReadWrite || outer.kernel == inner.kernel)
            && (outer.host.read || !inner.host.read)
            && (outer.host.write || !inner.host.write);
        ensure!(narrows, INVALID_VALUE, "the flags {flags:#x} allow more than the buffer's {:#x}", self.0);
        Ok(child)
    }

    pub fn has(self, flags: cl_mem_flags) -> bool {
        self.0 & flags != 0
    }

    pub fn permissions(self) -> Permissions {
        let kernel = match self.0 & KERNEL_ACCESS {
            CL_MEM_READ_ONLY => Access::ReadOnly,
            CL_MEM_WRITE_ONLY => Access::WriteOnly,
            _ => Access::ReadWrite,
        };
        let read = !self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
        Permissions {
            kernel,
            host: HostAccess { read, write: !self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) },
        }
    }

    pub fn check_pointer(self, host: HostPointer) -> Result<()> {
        match (self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR), host.address()) {
            (true, 0) => Err(error!(INVALID_HOST_PTR, "the flags need a host pointer, but it is null")),
            (false, 1..) => {
                Err(error!(INVALID_HOST_PTR, "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR"))
            }
            _ => Ok(()),
        }
    }
}

impl Mem {
    /// An object with memory of its own.
    pub fn new(
        context: Handle<Context>,
        flags: Flags,
        size: u64,
        contents: Contents,
        properties: Vec<u64>,
    ) -> Result<Self> {
        let destructors = Arc::new(Destructors::default());
        let host_address = contents.map_into.as_ref().map_or(0, |span| span.as_ptr().addr());
        let contents = Contents { keep_alive: Some(destructors.clone()), ..contents };
        let memory = Memory::new(&context.context, size, flags.permissions(), contents)?;
        Ok(Self { memory, image: None, flags, host_address, properties, destructors, parent: None, context })
    }

    /// An object inside a buffer.
    pub fn inside(parent: Handle<Mem>, flags: Flags, offset: usize, size: u64) -> Result<Self> {
        Ok(Self {
            memory: parent.memory.slice(offset as u64, size)?.with_permissions(flags.permissions()),
            image: None,
            flags,
            host_address: if parent.host_address == 0 { 0 } else { parent.host_address + offset },
            properties: Vec::new(),
            destructors: Arc::default(),
            context: parent.context.clone(),
            parent: Some((parent, offset)),
        })
    }

    pub fn buffer(&self) -> Result<&Memory> {
        ensure!(self.image.is_none(), INVALID_MEM_OBJECT, "a buffer is needed, but this is an image");
        Ok(&self.memory)
    }

    pub fn image(&self) -> Result<&Image> {
        self.image.as_ref().ok_or_else(|| error!(INVALID_MEM_OBJECT, "an image is needed, but this is a buffer"))
    }
}

/// No property applies to an image.
pub fn no_properties(properties: In<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    let properties = properties.properties();
    ensure!(properties.len() <= 1, INVALID_PROPERTY, "the memory property {:#x} is not supported", properties[0]);
    Ok(properties)
}

fn create_buffer(
    context: Id<Context>,
    properties: In<u64>,
    flags: u64,
    size: usize,
    host: HostPointer,
) -> Result<Handle<Mem>> {
    let (context, properties, flags, size) = (context.get()?, properties.properties(), Flags::new(flags)?, size as u64);
    let is_known = matches!(properties[..], [] | [0] | [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 0 | 1, 0]);
    ensure!(is_known, INVALID_PROPERTY, "the memory properties {properties:x?} are not supported");
    Memory::check_size(&context.context, size)?;
    flags.check_pointer(host)?;
    let shared = flags.has(CL_MEM_USE_HOST_PTR).then(|| context.find(host)).flatten();
    if let Some((allocation, offset)) = shared.filter(|(allocation, _)| allocation.residence() != Some(Residence::Host))
    {
        let room = allocation.size() - offset;
        ensure!(
            size <= room,
            INVALID_BUFFER_SIZE,
            "the size is {size} bytes, but the allocation has {room} from there"
        );
        let (memory, host_address) =
            (allocation.slice(offset, size)?.with_permissions(flags.permissions()), host.address());
        let destructors = Arc::default();
        return Ok(Object::create(Mem {
            memory,
            image: None,
            flags,
            host_address,
            properties,
            destructors,
            parent: None,
            context,
        }));
    }
    let mut contents = Contents::default();
    if flags.has(CL_MEM_USE_HOST_PTR) {
        contents.map_into = Some(host.span(size)?);
        contents.initial = contents.map_into.clone();
    } else if flags.has(CL_MEM_COPY_HOST_PTR) {
        contents.copied = Some(host.bytes(size));
    }
    Mem::new(context, flags, size, contents, properties).map(Object::create)
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateBuffer(
    context: Id<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    create("clCreateBuffer", context, code, || create_buffer(context, In::NULL, flags, size, host))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateBufferWithProperties(
    context: Id<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    create("clCreateBufferWithProperties", context, code, || create_buffer(context, properties, flags, size, host))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateSubBuffer(
    id: Id<Mem>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<cl_buffer_region>,
    code: Out<cl_int>,
) -> Id<Mem> {
    create("clCreateSubBuffer", id, code, || {
        let parent = id.get()?;
        parent.buffer()?;
        ensure!(parent.parent.is_none(), INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
        let flags = parent.flags.inherit(flags)?;
        ensure!(kind == CL_BUFFER_CREATE_TYPE_REGION, INVALID_VALUE, "{kind:#x} is not a way to make a sub-buffer");
        let cl_buffer_region { origin, size } = region.required("the region")?;
        ensure!(size > 0, INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
        let sub_buffer = Mem::inside(parent, flags, origin, size as u64)?;
        let aligned = origin.is_multiple_of(BASE_ALIGNMENT);
        ensure!(
            aligned,
            MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {origin} is not a multiple of {BASE_ALIGNMENT} bytes"
        );
        Ok(Object::create(sub_buffer))
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetMemObjectInfo(
    id: Id<Mem>,
    name: cl_mem_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetMemObjectInfo", id, Reply(room, value, size), || {
        let mem = id.get()?;
        Ok(match name {
            CL_MEM_TYPE => mem.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.kind).into(),
            CL_MEM_FLAGS => mem.flags.0.into(),
            CL_MEM_SIZE => (mem.memory.size() as usize).into(),
            CL_MEM_HOST_PTR => mem.host_address.into(),
            CL_MEM_MAP_COUNT => (mem.memory.map_count() as cl_uint).into(),
            CL_MEM_REFERENCE_COUNT => mem.references().into(),
            CL_MEM_CONTEXT => mem.context.id().into(),
            CL_MEM_ASSOCIATED_MEMOBJECT => mem.parent.as_ref().map_or(Id::NULL, |(parent, _)| parent.id()).into(),
            CL_MEM_OFFSET => mem.parent.as_ref().map_or(0, |&(_, offset)| offset).into(),
            CL_MEM_USES_SVM_POINTER => mem.memory.residence().is_some().into(),
            CL_MEM_DEVICE_ADDRESS_EXT => {
                let properties = &mem.parent.as_ref().map_or(&mem, |(parent, _)| parent).properties;
                let is_asked_for = properties.starts_with(&[CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 1]);
                ensure!(
                    is_asked_for,
                    INVALID_OPERATION,
                    "the buffer was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"
                );
                Answer::list(&vec![mem.memory.address(); mem.context.devices.len()])
            }
            CL_MEM_PROPERTIES => Answer::list(&mem.properties),
            _ => return Err(unknown_query(name)),
        })
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clSetMemObjectDestructorCallback(
    id: Id<Mem>,
    callback: Option<Notify<Mem>>,
    data: UserData,
) -> cl_int {
    status("clSetMemObjectDestructorCallback", id, || id.get()?.destructors.add(id, callback, data))
}
