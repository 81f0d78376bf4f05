//! Images: tightly packed pixels in a buffer, which the built-in library samples.

use std::fmt;

use bytemuck::Pod;
use wgcl_bridge::{Extent, Layout};
use wgcl_shaders::{ImageKind, ImageLayout};

use super::{Access, Contents, Format, Memory, Permissions, Region};
use crate::device::{MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT_3D};
use crate::{Buffer, Code, Context, Error, Result};

/// The type and size of an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// `image1d_t`: its width.
    D1(usize),
    /// `image1d_buffer_t`: its width.
    D1Buffer(usize),
    /// `image1d_array_t`: width and layers.
    D1Array(usize, usize),
    /// `image2d_t`: width and height.
    D2(usize, usize),
    /// `image2d_array_t`: width, height and layers.
    D2Array(usize, usize, usize),
    /// `image3d_t`: width, height and depth.
    D3(usize, usize, usize),
}

impl Shape {
    /// The size along each axis, 1 where unused. An array's layers take the axis after the image's last.
    pub fn extent(self) -> [usize; 3] {
        match self {
            Self::D1(x) | Self::D1Buffer(x) => [x, 1, 1],
            Self::D1Array(x, y) | Self::D2(x, y) => [x, y, 1],
            Self::D2Array(x, y, z) | Self::D3(x, y, z) => [x, y, z],
        }
    }

    pub(crate) fn kind(self) -> ImageKind {
        match self {
            Self::D1(..) => ImageKind::Image1d,
            Self::D1Buffer(..) => ImageKind::Image1dBuffer,
            Self::D1Array(..) => ImageKind::Image1dArray,
            Self::D2(..) => ImageKind::Image2d,
            Self::D2Array(..) => ImageKind::Image2dArray,
            Self::D3(..) => ImageKind::Image3d,
        }
    }

    /// Checks the limits, and returns the image as a box of bytes.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn bytes(self, context: &Context, format: Format) -> Result<Extent> {
        ensure!(format.suits(self), IMAGE_FORMAT_NOT_SUPPORTED, "a depth image has two dimensions");
        let max = match self {
            Self::D1Buffer(..) => [i32::MAX as usize; 3],
            Self::D1Array(..) => [MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT_3D, 1],
            Self::D3(..) => [MAX_IMAGE_EXTENT_3D; 3],
            _ => [MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT, MAX_IMAGE_EXTENT_3D],
        };
        let extent = self.extent();
        let within = (0..3).all(|axis| (1..=max[axis]).contains(&extent[axis]));
        ensure!(within, INVALID_IMAGE_SIZE, "the image is {extent:?} pixels, but each side must be from 1 to {max:?}");
        let [x, y, z] = extent.map(|side| side as u64);
        ensure!(x * y * z <= 1 << 32, INVALID_IMAGE_SIZE, "the image is {extent:?} pixels, but may have 2^32 in all");
        let bytes = [x * format.pixel_size() as u64, y, z];
        Memory::check_size(context, bytes.iter().product())
            .map_err(|error| Error::new(Code::INVALID_IMAGE_SIZE, error.message()))?;
        Ok(bytes)
    }
}

/// An image. Clones share the memory.
#[derive(Clone)]
pub struct Image {
    memory: Memory,
    format: Format,
    shape: Shape,
}

impl Image {
    /// An image whose bytes are all zero.
    pub fn new(context: &Context, format: Format, shape: Shape) -> Result<Self> {
        let size = shape.bytes(context, format)?.iter().product();
        Self::over(Memory::new(context, size, Permissions::default(), Contents::default())?, format, shape)
    }

    /// An image that holds a copy of `pixels`, which has no gaps between rows.
    pub fn from_slice<T: Pod>(context: &Context, format: Format, shape: Shape, pixels: &[T]) -> Result<Self> {
        let size: u64 = shape.bytes(context, format)?.iter().product();
        let given = size_of_val(pixels) as u64;
        ensure!(given == size, INVALID_VALUE, "the image has {size} bytes, but {given} were given");
        let contents = Contents { copied: Some(bytemuck::cast_slice(pixels)), ..Contents::default() };
        Self::over(Memory::new(context, size, Permissions::default(), contents)?, format, shape)
    }

    /// An image that shares the start of a buffer's memory.
    pub fn from_buffer<T: Pod>(buffer: &Buffer<T>, format: Format, shape: Shape) -> Result<Self> {
        Self::over(buffer.memory().clone(), format, shape)
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn over(memory: Memory, format: Format, shape: Shape) -> Result<Self> {
        let (size, room): (u64, _) = (shape.bytes(memory.context(), format)?.iter().product(), memory.size());
        ensure!(size <= room, INVALID_IMAGE_SIZE, "the image has {size} bytes, but its buffer only {room}");
        Ok(Self { memory: memory.slice(0, size)?, format, shape })
    }

    /// Restricts the arguments that it can be: `read_only` or `write_only` ones.
    #[must_use]
    pub fn with_access(self, kernel: Access) -> Self {
        let permissions = Permissions { kernel, ..self.memory.permissions() };
        Self { memory: self.memory.with_permissions(permissions), ..self }
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its type and size.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// A box of `size` pixels at `origin`, with axes as in [`Shape::extent`].
    pub fn region(&self, origin: [usize; 3], size: [usize; 3]) -> Result<Region<'_>> {
        let extent = self.shape.extent();
        let inside = (0..3).all(|axis| size[axis] > 0 && origin[axis].saturating_add(size[axis]) <= extent[axis]);
        ensure!(inside, INVALID_VALUE, "a region of {size:?} pixels at {origin:?} does not fit an image of {extent:?}");
        let whole = Region::from(self);
        Ok(Region { layout: whole.layout.at(self.in_bytes(origin)), extent: self.in_bytes(size), ..whole })
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn memory(&self) -> &Memory {
        &self.memory
    }

    /// A place or size in pixels, with the first axis turned into bytes.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn in_bytes(&self, [x, y, z]: [usize; 3]) -> [u64; 3] {
        [x as u64 * self.format.pixel_size() as u64, y as u64, z as u64]
    }

    pub(crate) fn layout(&self) -> ImageLayout {
        let extent = self.shape.extent().map(|side| side as u32);
        ImageLayout { order: self.format.order() as u32, channel_type: self.format.channel_type() as u32, extent }
    }
}

impl<'a> From<&'a Image> for Region<'a> {
    fn from(image: &'a Image) -> Self {
        let (memory, extent) = (&image.memory, image.in_bytes(image.shape.extent()));
        Self { memory, layout: Layout::packed(memory.offset, extent), extent, format: Some(image.format) }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("format", &self.format).field("shape", &self.shape).finish()
    }
}
