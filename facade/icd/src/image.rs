//! Making and describing images.

use opencl_sys::*;
use wgcl::internal::{Contents, Extent, Layout};
use wgcl::{ChannelOrder, ChannelType, Code, Error, Format, Region, Result, Shape, ensure, error};

use crate::call::{Answer, Reply, create, query, status, unknown_query};
use crate::context::Context;
use crate::handle::{Handle, Id, Object};
use crate::memory::{Flags, Mem, no_properties};
use crate::platform::give_list;
use crate::pointer::{HostPointer, In, Out};

/// `cl_image_desc`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Description {
    kind: cl_mem_object_type,
    size: [usize; 3],
    layers: usize,
    pitches: [usize; 2],
    mip_levels: cl_uint,
    samples: cl_uint,
    buffer: Id<Mem>,
}

pub struct Image {
    pub image: wgcl::Image,
    pub kind: cl_mem_object_type,
    /// How its pixels lie in the memory that maps show.
    pub mapped_layout: Layout,
}

impl Image {
    /// OpenCL's row and slice pitch for memory with this layout.
    pub fn pitches(&self, layout: Layout) -> [usize; 2] {
        let (row, slice) = (layout.row_pitch as usize, layout.slice_pitch as usize);
        match self.image.shape() {
            Shape::D1Array(..) => [row, row],
            Shape::D2Array(..) | Shape::D3(..) => [row, slice],
            _ => [row, 0],
        }
    }
}

/// The layout and size of host memory with OpenCL's row and slice pitch. The layers of a 1-D array are our rows.
pub fn host_layout(shape: Shape, extent: Extent, [row, slice]: [usize; 2]) -> Result<(Layout, u64)> {
    let pitches = match shape {
        Shape::D1Array(..) => [if slice == 0 { row } else { slice }, 0],
        Shape::D2Array(..) | Shape::D3(..) => [row, slice],
        _ => [row, 0],
    };
    let (layout, size) = Region::lay_out([0; 3], extent, pitches.map(|pitch| pitch as u64))?;
    ensure!(isize::try_from(size).is_ok(), INVALID_VALUE, "the pixels span {size} bytes, more than the host can hold");
    Ok((layout, size))
}

fn format_of(format: In<cl_image_format>) -> Result<Format> {
    let format = format.get().ok_or_else(|| error!(INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null"))?;
    let (order, channel_type) = (format.image_channel_order, format.image_channel_data_type);
    if let (Some(order), Some(channel_type)) = (ChannelOrder::from_code(order), ChannelType::from_code(channel_type)) {
        return Format::new(order, channel_type);
    }
    let exists = (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&channel_type);
    let code = if exists { Code::IMAGE_FORMAT_NOT_SUPPORTED } else { Code::INVALID_IMAGE_FORMAT_DESCRIPTOR };
    Err(Error::new(code, format!("there are no images of order {order:#x} and channel type {channel_type:#x}")))
}

fn cl_format(format: Format) -> [u32; 2] {
    [format.order() as u32, format.channel_type() as u32]
}

impl Description {
    fn plain(kind: cl_mem_object_type, size: [usize; 3], pitches: [usize; 2]) -> Self {
        Self { kind, size, layers: 0, pitches, mip_levels: 0, samples: 0, buffer: Id::NULL }
    }

    fn shape(&self) -> Option<Shape> {
        let [width, height, depth] = self.size;
        Some(match self.kind {
            CL_MEM_OBJECT_IMAGE1D => Shape::D1(width),
            CL_MEM_OBJECT_IMAGE1D_BUFFER => Shape::D1Buffer(width),
            CL_MEM_OBJECT_IMAGE1D_ARRAY => Shape::D1Array(width, self.layers),
            CL_MEM_OBJECT_IMAGE2D => Shape::D2(width, height),
            CL_MEM_OBJECT_IMAGE2D_ARRAY => Shape::D2Array(width, height, self.layers),
            CL_MEM_OBJECT_IMAGE3D => Shape::D3(width, height, depth),
            _ => return None,
        })
    }
}

/// `misfit` is the code for a size or pitch that makes no sense, which differs between the old calls and the new.
fn create_image(
    context: Id<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: Option<Description>,
    host: HostPointer,
    misfit: Code,
) -> Result<Handle<Mem>> {
    let (context, properties, own_flags) = (context.get()?, no_properties(properties)?, Flags::new(flags)?);
    let format = format_of(format)?;
    let description = description.ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "the description is null"))?;
    let Description { kind, pitches, mip_levels, samples, buffer, .. } = description;
    let shape =
        description.shape().ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "{kind:#x} is not a type of image"))?;
    ensure!(mip_levels == 0 && samples == 0, INVALID_IMAGE_DESCRIPTOR, "mipmaps and multisampling are not supported");
    let misfit = |message: &str| Error::new(misfit, message);
    if shape.extent().contains(&0) {
        return Err(misfit(&format!("the image {shape:?} is empty")));
    }
    let extent = shape.bytes(&context.context, format)?;
    let (size, packed) = (extent.iter().product(), Layout::packed(0, extent));
    own_flags.check_pointer(host)?;
    if host.address() == 0 && buffer.is_null() && pitches != [0; 2] {
        return Err(misfit("pitches need a host pointer"));
    }

    let (mut mem, mapped_layout) = if kind == CL_MEM_OBJECT_IMAGE1D_BUFFER {
        let parent = buffer.find().filter(|parent| parent.image.is_none() && parent.context.id() == context.id());
        let parent = parent
            .ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "the description names no buffer of this context"))?;
        let flags = parent.flags.inherit(flags)?;
        let inside = Mem::inside(parent, flags, 0, size)
            .map_err(|error| Error::new(Code::INVALID_IMAGE_SIZE, error.message()))?;
        (Mem { properties, ..inside }, packed)
    } else {
        ensure!(buffer.is_null(), INVALID_OPERATION, "only 1-D buffer images can be made from a buffer");
        let (layout, host_size) = host_layout(shape, extent, pitches).map_err(|error| misfit(error.message()))?;
        let mut contents = Contents::default();
        if own_flags.has(CL_MEM_USE_HOST_PTR) {
            contents.map_into = Some(host.span(host_size)?);
        }
        let repacked: Vec<u8>;
        if !layout.is_packed(extent) {
            let row = |at: u64| &host.bytes(host_size)[at as usize..][..extent[0] as usize];
            repacked = layout.rows(extent).map(row).collect::<Vec<_>>().concat();
            contents.copied = Some(&repacked);
        } else if own_flags.has(CL_MEM_COPY_HOST_PTR) {
            contents.copied = Some(host.bytes(size));
        } else {
            contents.initial = contents.map_into.clone();
        }
        let mapped_layout = if contents.map_into.is_some() { layout } else { packed };
        (Mem::new(context, own_flags, size, contents, properties)?, mapped_layout)
    };
    mem.image = Some(Image { image: wgcl::Image::over(mem.memory.clone(), format, shape)?, kind, mapped_layout });
    Ok(Object::create(mem))
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateImage(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<Description>,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    create("clCreateImage", context, code, || {
        create_image(context, In::NULL, flags, format, description.get(), host, Code::INVALID_IMAGE_DESCRIPTOR)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateImageWithProperties(
    context: Id<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<Description>,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    create("clCreateImageWithProperties", context, code, || {
        create_image(context, properties, flags, format, description.get(), host, Code::INVALID_IMAGE_DESCRIPTOR)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateImage2D(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    let description = Description::plain(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row_pitch, 0]);
    create("clCreateImage2D", context, code, || {
        create_image(context, In::NULL, flags, format, Some(description), host, Code::INVALID_IMAGE_SIZE)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateImage3D(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: HostPointer,
    code: Out<cl_int>,
) -> Id<Mem> {
    let description = Description::plain(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], [row_pitch, slice_pitch]);
    create("clCreateImage3D", context, code, || {
        create_image(context, In::NULL, flags, format, Some(description), host, Code::INVALID_IMAGE_SIZE)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetSupportedImageFormats(
    id: Id<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    formats: Out<[u32; 2]>,
    count: Out<cl_uint>,
) -> cl_int {
    status("clGetSupportedImageFormats", id, || {
        let context = id.get()?;
        Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
        let shape = Description::plain(kind, [1; 3], [0; 2]).shape();
        let shape = shape.ok_or_else(|| error!(INVALID_VALUE, "{kind:#x} is not a type of image"))?;
        let usable = flags & CL_MEM_KERNEL_READ_AND_WRITE == 0 || context.devices[0].has_read_write_images();
        give_list(
            room,
            formats,
            count,
            &Format::all().filter(|format| usable && format.suits(shape)).map(cl_format).collect::<Vec<_>>(),
        )
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetImageInfo(
    id: Id<Mem>,
    name: cl_image_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetImageInfo", id, Reply(room, value, size), || {
        let mem = id.get()?;
        let image = mem.image()?;
        let (format, shape) = (image.image.format(), image.image.shape());
        Ok(match (name, shape) {
            (CL_IMAGE_FORMAT, _) => Answer::list(&cl_format(format)),
            (CL_IMAGE_ELEMENT_SIZE, _) => format.pixel_size().into(),
            (CL_IMAGE_ROW_PITCH, _) => image.pitches(image.mapped_layout)[0].into(),
            (CL_IMAGE_SLICE_PITCH, _) => image.pitches(image.mapped_layout)[1].into(),
            (CL_IMAGE_WIDTH, _) => shape.extent()[0].into(),
            (CL_IMAGE_HEIGHT, Shape::D2(_, height) | Shape::D2Array(_, height, _) | Shape::D3(_, height, _)) => {
                height.into()
            }
            (CL_IMAGE_DEPTH, Shape::D3(.., depth)) => depth.into(),
            (CL_IMAGE_ARRAY_SIZE, Shape::D1Array(_, layers) | Shape::D2Array(.., layers)) => layers.into(),
            (CL_IMAGE_HEIGHT | CL_IMAGE_DEPTH | CL_IMAGE_ARRAY_SIZE, _) => 0usize.into(),
            (CL_IMAGE_BUFFER, _) => mem.parent.as_ref().map_or(Id::NULL, |(parent, _)| parent.id()).into(),
            (CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES, _) => 0u32.into(),
            _ => return Err(unknown_query(name)),
        })
    })
}
