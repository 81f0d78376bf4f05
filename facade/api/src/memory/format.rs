//! Pixel formats.

use crate::{Result, Shape};

macro_rules! cl_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $value:literal $cl:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $cl, "`")] $variant = $value,)*
        }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The one with this number in the C API.
            pub fn from_code(code: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|&known| known as u32 == code)
            }
        }
    };
}

cl_enum! {
    /// The channels of a pixel, in memory order.
    ChannelOrder {
        R = 0x10B0 "CL_R",
        A = 0x10B1 "CL_A",
        Rg = 0x10B2 "CL_RG",
        Ra = 0x10B3 "CL_RA",
        Rgba = 0x10B5 "CL_RGBA",
        Bgra = 0x10B6 "CL_BGRA",
        Argb = 0x10B7 "CL_ARGB",
        Intensity = 0x10B8 "CL_INTENSITY",
        Luminance = 0x10B9 "CL_LUMINANCE",
        Depth = 0x10BD "CL_DEPTH",
        Srgba = 0x10C1 "CL_sRGBA",
        Sbgra = 0x10C2 "CL_sBGRA",
    }
}

cl_enum! {
    /// How each channel is stored.
    ChannelType {
        SnormInt8 = 0x10D0 "CL_SNORM_INT8",
        SnormInt16 = 0x10D1 "CL_SNORM_INT16",
        UnormInt8 = 0x10D2 "CL_UNORM_INT8",
        UnormInt16 = 0x10D3 "CL_UNORM_INT16",
        SignedInt8 = 0x10D7 "CL_SIGNED_INT8",
        SignedInt16 = 0x10D8 "CL_SIGNED_INT16",
        SignedInt32 = 0x10D9 "CL_SIGNED_INT32",
        UnsignedInt8 = 0x10DA "CL_UNSIGNED_INT8",
        UnsignedInt16 = 0x10DB "CL_UNSIGNED_INT16",
        UnsignedInt32 = 0x10DC "CL_UNSIGNED_INT32",
        HalfFloat = 0x10DD "CL_HALF_FLOAT",
        Float = 0x10DE "CL_FLOAT",
    }
}

impl ChannelOrder {
    /// For each channel in memory, its place in an RGBA colour.
    fn channels(self) -> &'static [usize] {
        match self {
            Self::R | Self::Intensity | Self::Luminance | Self::Depth => &[0],
            Self::A => &[3],
            Self::Rg => &[0, 1],
            Self::Ra => &[0, 3],
            Self::Rgba | Self::Srgba => &[0, 1, 2, 3],
            Self::Bgra | Self::Sbgra => &[2, 1, 0, 3],
            Self::Argb => &[3, 0, 1, 2],
        }
    }
}

impl ChannelType {
    fn size(self) -> usize {
        match self {
            Self::SnormInt8 | Self::UnormInt8 | Self::SignedInt8 | Self::UnsignedInt8 => 1,
            Self::SnormInt16 | Self::UnormInt16 | Self::SignedInt16 | Self::UnsignedInt16 | Self::HalfFloat => 2,
            Self::SignedInt32 | Self::UnsignedInt32 | Self::Float => 4,
        }
    }

    fn is_integer(self) -> bool {
        (Self::SignedInt8 as u32..=Self::UnsignedInt32 as u32).contains(&(self as u32))
    }

    /// Converts a component of a colour as `write_image` does. The result is in the low bytes.
    fn encode(self, bits: u32) -> u32 {
        let (float, signed) = (f32::from_bits(bits), bits as i32);
        let scaled = |scale: f32| (float * scale).round_ties_even();
        match self {
            Self::SnormInt8 => scaled(127.0) as i8 as u32,
            Self::SnormInt16 => scaled(32767.0) as i16 as u32,
            Self::UnormInt8 => (scaled(255.0) as u8).into(),
            Self::UnormInt16 => (scaled(65535.0) as u16).into(),
            Self::SignedInt8 => signed.clamp(i8::MIN.into(), i8::MAX.into()) as u32,
            Self::SignedInt16 => signed.clamp(i16::MIN.into(), i16::MAX.into()) as u32,
            Self::UnsignedInt8 => bits.min(u8::MAX.into()),
            Self::UnsignedInt16 => bits.min(u16::MAX.into()),
            Self::HalfFloat => half::f16::from_f32(float).to_bits().into(),
            Self::SignedInt32 | Self::UnsignedInt32 | Self::Float => bits,
        }
    }
}

fn to_srgb(linear: f32) -> f32 {
    if linear >= 0.0031308 { 1.055 * linear.powf(1.0 / 2.4) - 0.055 } else { linear * 12.92 }
}

/// The format of an image's pixels. Every device has every format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    order: ChannelOrder,
    channel_type: ChannelType,
}

impl Format {
    /// Four 8-bit channels that kernels see as 0 to 1.
    pub const RGBA8: Self = Self { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt8 };

    /// The format with these channels, if OpenCL allows the pair.
    pub fn new(order: ChannelOrder, channel_type: ChannelType) -> Result<Self> {
        let allowed = match order {
            ChannelOrder::Bgra | ChannelOrder::Argb => channel_type.size() == 1,
            ChannelOrder::Intensity | ChannelOrder::Luminance => !channel_type.is_integer(),
            ChannelOrder::Srgba | ChannelOrder::Sbgra => channel_type == ChannelType::UnormInt8,
            ChannelOrder::Depth => matches!(channel_type, ChannelType::UnormInt16 | ChannelType::Float),
            _ => true,
        };
        ensure!(allowed, INVALID_IMAGE_FORMAT_DESCRIPTOR, "{order:?} images cannot have {channel_type:?} channels");
        Ok(Self { order, channel_type })
    }

    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_order =
            |&order| ChannelType::ALL.iter().filter_map(move |&channel_type| Self::new(order, channel_type).ok());
        ChannelOrder::ALL.iter().flat_map(of_order)
    }

    /// Its channels.
    pub fn order(self) -> ChannelOrder {
        self.order
    }

    /// How each channel is stored.
    pub fn channel_type(self) -> ChannelType {
        self.channel_type
    }

    /// The size of a pixel in bytes.
    pub fn pixel_size(self) -> usize {
        self.order.channels().len() * self.channel_type.size()
    }

    /// Whether an image of this shape can have it. Depths lie only in images of two dimensions.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn suits(self, shape: Shape) -> bool {
        self.order != ChannelOrder::Depth || matches!(shape, Shape::D2(..) | Shape::D2Array(..))
    }

    /// The pixel for an RGBA colour of floats, or of integers if the channels are.
    pub(crate) fn encode(self, mut color: [u32; 4]) -> Vec<u8> {
        if let ChannelOrder::Srgba | ChannelOrder::Sbgra = self.order {
            color[..3].iter_mut().for_each(|bits| *bits = to_srgb(f32::from_bits(*bits)).to_bits());
        }
        let channel = |&place: &usize| self.channel_type.encode(color[place]).to_le_bytes().into_iter();
        self.order.channels().iter().flat_map(|place| channel(place).take(self.channel_type.size())).collect()
    }
}
