//! A launch, and the part of it on which shaders are specialised.

use smallvec::SmallVec;

use crate::ir::Space;
use crate::{ArgKind, KernelInfo};

/// An NDRange. Unused dimensions have one group of one item at offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// From 1 to 3.
    pub dimensions: u32,
    /// The global offset.
    pub offset: [u64; 3],
    /// The number of work-groups.
    pub groups: [u64; 3],
    /// The size of a work-group.
    pub local_size: [u32; 3],
}

/// Where a buffer or image lies.
///
/// Bindings start at their wgpu buffer's first byte and are a multiple of 16 bytes long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Names the wgpu buffer within this launch: arguments that lie in the same one have the same slot.
    pub slot: u16,
    /// Its first byte in the binding: a multiple of 16.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// The binding holds nothing else, unlike that of a sub-buffer or of buffers packed together.
    pub whole: bool,
}

/// An image's format and extent. Its pixels are tightly packed.
///
/// In a kernel an image is a pointer to a private
/// `struct { global uchar *data; uint order, type, width, height, depth; }`, whose order and type are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    /// A `cl_channel_order`.
    pub order: u32,
    /// A `cl_channel_type`.
    pub channel_type: u32,
    /// Width, height and depth, 1 where unused. An array's layers take the dimension after the image's last.
    pub extent: [u32; 3],
}

/// The value of a kernel's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg<'a> {
    /// A scalar, vector or struct.
    Bytes(&'a [u8]),
    /// A null pointer.
    Null,
    /// So many bytes of local memory.
    Local(u32),
    /// A global or constant pointer.
    Buffer(Memory),
    /// An image.
    Image(Memory, ImageLayout),
    /// The `CLK_` bits: 1 normalised coordinates; 2 clamp to edge, 4 clamp, 6 repeat, 8 mirrored repeat; 0x10 nearest,
    /// 0x20 linear.
    Sampler(u32),
}

impl Arg<'_> {
    pub(crate) fn memory(&self) -> Option<Memory> {
        match *self {
            Arg::Buffer(memory) | Arg::Image(memory, _) => Some(memory),
            _ => None,
        }
    }
}

/// One launch of a kernel. The arguments match the kernel's signature.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The NDRange.
    pub grid: Grid,
    /// The arguments, in order.
    pub args: &'a [Arg<'a>],
    /// Report accesses out of bounds.
    pub check: bool,
}

/// How a memory argument is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Placement {
    Whole(u16),
    Window(u16),
    /// It is the same memory as this earlier argument.
    Alias(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ArgVariant {
    Bytes,
    Null,
    Local(u32),
    Buffer(Placement),
    Image { placement: Placement, order: u16, channel_type: u16 },
    Sampler(u32),
}

/// All that a shader assumes of its launches: the key for caching pipelines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(crate) local_size: [u32; 3],
    pub(crate) args: SmallVec<[ArgVariant; 24]>,
    /// No global offset, and fewer than 2^31 items in each dimension.
    pub(crate) plain_grid: bool,
    /// One dispatch covers the grid.
    pub(crate) one_dispatch: bool,
    /// Every scalar `int` and `long` argument, signed or not, lies in 0..2^30, as sizes and offsets mostly do.
    /// Then the sum of two cannot overflow.
    pub(crate) small_integers: bool,
    pub(crate) check: bool,
}

impl Variant {
    /// The variant of a launch. It allocates nothing for up to 24 arguments.
    pub fn of(kernel: &KernelInfo, launch: &Launch, target: &crate::Target) -> Variant {
        let Launch { grid, args, check } = *launch;
        let place = |index: usize, memory: Memory| match args[..index].iter().position(|a| a.memory() == Some(memory)) {
            Some(earlier) => Placement::Alias(earlier as u16),
            None if memory.whole => Placement::Whole(memory.slot),
            None => Placement::Window(memory.slot),
        };
        let variant_of = |(index, arg): (usize, &Arg)| match *arg {
            Arg::Bytes(_) => ArgVariant::Bytes,
            Arg::Null => ArgVariant::Null,
            // The room is rounded up anyway, and programs that overrun a little work on native drivers.
            Arg::Local(bytes) if !check => ArgVariant::Local(bytes.checked_next_multiple_of(16).unwrap_or(bytes)),
            Arg::Local(bytes) => ArgVariant::Local(bytes),
            Arg::Buffer(memory) => ArgVariant::Buffer(place(index, memory)),
            Arg::Image(memory, layout) => ArgVariant::Image {
                placement: place(index, memory),
                order: layout.order as u16,
                channel_type: layout.channel_type as u16,
            },
            Arg::Sampler(bits) => ArgVariant::Sampler(bits),
        };
        let is_small = |(info, arg): (&crate::ArgInfo, &Arg)| match arg {
            Arg::Bytes(bytes) if info.kind.is_wide_integer() => {
                matches!(bytes, [_, _, _, 0..0x40] | [_, _, _, 0..0x40, 0, 0, 0, 0])
            }
            _ => true,
        };
        let items = |d: usize| grid.groups[d].saturating_mul(grid.local_size[d].into());
        Variant {
            local_size: grid.local_size,
            args: args.iter().enumerate().map(variant_of).collect(),
            plain_grid: grid.offset == [0; 3] && (0..3).all(|d| items(d) < 1 << 31),
            one_dispatch: grid.groups.iter().all(|&groups| groups <= target.dispatch_size.into()),
            small_integers: kernel.args.iter().zip(args).all(is_small),
            check,
        }
    }

    /// The slot of a memory argument that is no other's alias.
    pub(crate) fn slot(&self, index: u16) -> Option<u16> {
        match self.args[usize::from(index)] {
            ArgVariant::Buffer(Placement::Whole(slot) | Placement::Window(slot))
            | ArgVariant::Image { placement: Placement::Whole(slot) | Placement::Window(slot), .. } => Some(slot),
            _ => None,
        }
    }

    /// A variant for showing a kernel without a launch: every buffer is distinct, each `__local` argument has
    /// `local_arg_bytes`, images are RGBA floats, and the grid is plain and fits one dispatch.
    pub fn typical(kernel: &KernelInfo, local_size: [u32; 3], local_arg_bytes: u32) -> Variant {
        const CL_RGBA: u16 = 0x10B5;
        const CL_FLOAT: u16 = 0x10DE;
        const CLAMPED_NEAREST: u32 = 0x12;
        let variant_of = |(index, arg): (usize, &crate::ArgInfo)| {
            let placement = Placement::Whole(index as u16);
            match arg.kind {
                ArgKind::Value { .. } | ArgKind::Struct { .. } => ArgVariant::Bytes,
                ArgKind::Pointer { space: Space::Local, .. } => ArgVariant::Local(local_arg_bytes),
                ArgKind::Pointer { .. } => ArgVariant::Buffer(placement),
                ArgKind::Image { .. } => ArgVariant::Image { placement, order: CL_RGBA, channel_type: CL_FLOAT },
                ArgKind::Sampler => ArgVariant::Sampler(CLAMPED_NEAREST),
            }
        };
        Variant {
            local_size,
            args: kernel.args.iter().enumerate().map(variant_of).collect(),
            plain_grid: true,
            one_dispatch: true,
            small_integers: false,
            check: false,
        }
    }
}
