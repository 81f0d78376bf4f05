//! A launch: its grid and its arguments.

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
