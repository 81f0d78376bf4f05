//! Buffers and images, as bytes.

use wasm_bindgen::prelude::*;
use wgcl::{Buffer, ChannelOrder, ChannelType, Code, Format, Image, Region, Shape};

use crate::context::Context;
use crate::{Result, invalid};

pub(crate) enum Object {
    Buffer(Buffer<u8>),
    Image(Image),
}

/// A buffer or an image.
#[wasm_bindgen]
pub struct Memory(pub(crate) Object);

impl Memory {
    pub(crate) fn region(&self) -> Region<'_> {
        match &self.0 {
            Object::Buffer(buffer) => buffer.into(),
            Object::Image(image) => image.into(),
        }
    }
}

fn size(bytes: f64) -> Result<usize> {
    let is_whole = bytes as usize as f64 == bytes;
    is_whole
        .then_some(bytes as usize)
        .ok_or_else(|| invalid(Code::INVALID_BUFFER_SIZE, &format!("{bytes} is not a size")))
}

#[wasm_bindgen]
impl Memory {
    /// A buffer of so many bytes, zero unless `contents` are given.
    pub fn buffer(context: &Context, bytes: f64, contents: Option<Vec<u8>>) -> Result<Memory> {
        Ok(Memory(Object::Buffer(match contents {
            Some(contents) => Buffer::from_slice(&context.0, &contents)?,
            None => Buffer::new(&context.0, size(bytes)?)?,
        })))
    }

    /// An image of one to three dimensions, whose format is given as OpenCL's constants.
    pub fn image(
        context: &Context,
        order: u32,
        channel_type: u32,
        extent: &[usize],
        contents: Option<Vec<u8>>,
    ) -> Result<Memory> {
        let format = ChannelOrder::from_code(order).zip(ChannelType::from_code(channel_type));
        let (order, channel_type) =
            format.ok_or_else(|| invalid(Code::IMAGE_FORMAT_NOT_SUPPORTED, "no such format"))?;
        let shape = match *extent {
            [x] => Shape::D1(x),
            [x, y] => Shape::D2(x, y),
            [x, y, z] => Shape::D3(x, y, z),
            _ => return Err(invalid(Code::INVALID_IMAGE_SIZE, "an image has 1 to 3 dimensions")),
        };
        let format = Format::new(order, channel_type)?;
        Ok(Memory(Object::Image(match contents {
            Some(contents) => Image::from_slice(&context.0, format, shape, &contents)?,
            None => Image::new(&context.0, format, shape)?,
        })))
    }

    /// A part of a buffer, which shares its memory.
    pub fn slice(&self, start: f64, end: f64) -> Result<Memory> {
        let Object::Buffer(buffer) = &self.0 else {
            return Err(invalid(Code::INVALID_MEM_OBJECT, "only a buffer has slices"));
        };
        Ok(Memory(Object::Buffer(buffer.slice(size(start)?..size(end)?)?)))
    }
}
