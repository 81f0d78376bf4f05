//! The part of a launch on which shaders are specialised.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Arg, ArgInfo, ArgKind, KernelInfo, Launch, Memory, Texture};
use crate::ir::{Space, TextureKind, little_endian};
use crate::target::Target;

/// Where a shader for [`Variant::typical`] takes the program's variables to lie.
pub const TYPICAL_VARIABLES_ADDRESS: u64 = 1 << 47;

/// The largest uniform buffer.
pub(crate) const MAX_UNIFORM_BYTES: u32 = 1 << 16;
/// Every adapter can bind so many, beside those of the program's constants and the parameters.
const MAX_UNIFORM_ARGS: usize = 8;

/// The slot and the padded size of each `constant` argument that can be a uniform buffer, whose size a shader fixes.
pub type ConstantSizes = SmallVec<[(u16, u32); 2]>;

/// The index and the value of each integer argument that is small enough to count an unrolled loop.
pub type Counts = SmallVec<[(u8, u8); 24]>;
const MAX_COUNT: u64 = 64;

/// The size of a regrouped kernel's workgroups.
pub(crate) const REGROUPED_SIZE: u32 = 64;

/// How a memory argument is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Placement {
    Whole(u16),
    Window(u16),
    /// It lies in several bindings, of `2^shift` bytes each.
    Paged {
        slot: u16,
        pages: u16,
        shift: u8,
        whole: bool,
    },
    /// It is the same memory as this earlier argument.
    Alias(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ArgVariant {
    Bytes,
    Null,
    Local(u32),
    Buffer(Placement),
    /// It points past the start of its memory, by a multiple of 16 bytes or not.
    Pointer {
        placement: Placement,
        aligned: bool,
    },
    Address,
    Gaps(Placement),
    Image {
        placement: Placement,
        order: u16,
        channel_type: u16,
        texture: Option<TextureKind>,
    },
    Sampler(u32),
}

impl ArgVariant {
    pub fn placement(self) -> Option<Placement> {
        match self {
            ArgVariant::Buffer(placement)
            | ArgVariant::Gaps(placement)
            | ArgVariant::Pointer { placement, .. }
            | ArgVariant::Image { placement, .. } => Some(placement),
            _ => None,
        }
    }
}

/// All that a shader assumes of its launches: the key for caching pipelines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub(crate) local_size: [u32; 3],
    /// That size is the workgroup's, and the launch may have any other along x.
    pub(crate) is_regrouped: bool,
    /// In a part of a range of uneven work-groups, the size of the largest.
    pub(crate) enqueued_size: Option<[u32; 3]>,
    pub(crate) args: SmallVec<[ArgVariant; 24]>,
    /// The host may clear this, for a kernel whose sizes keep changing.
    pub constant_sizes: ConstantSizes,
    /// Empty for a launch that is too small to repay a shader of its own. The host may remove any.
    pub counts: Counts,
    /// No global offset, and fewer than 2^31 items in each dimension.
    pub(crate) plain_grid: bool,
    /// One dispatch covers the grid.
    pub(crate) one_dispatch: bool,
    /// Every scalar `int` and `long` argument, signed or not, lies in 0..2^30, as sizes and offsets mostly do.
    /// Then the sum of two cannot overflow.
    pub(crate) small_integers: bool,
    pub(crate) check: bool,
    pub(crate) omits_indirect: bool,
    /// A bit for each of the first arguments that is [`Memory::unexposed`].
    pub(crate) unexposed: u64,
    /// The launch gives each buffer's address. Otherwise the high word is the argument's index plus one.
    pub(crate) has_addresses: bool,
}

impl Variant {
    /// The variant of a launch. It allocates nothing for up to 24 arguments.
    pub fn of(kernel: &KernelInfo, launch: &Launch, target: &Target) -> Variant {
        let Launch { grid, args, check, omits_indirect, in_slices, uneven } = *launch;
        let place = |index: usize, memory: Memory| match args[..index].iter().position(|a| a.memory() == Some(memory)) {
            Some(earlier) => Placement::Alias(earlier as u16),
            None if memory.pages > 1 => {
                let Memory { slot, pages, page_shift: shift, whole, .. } = memory;
                Placement::Paged { slot, pages, shift, whole }
            }
            None if memory.whole => Placement::Whole(memory.slot),
            None => Placement::Window(memory.slot),
        };
        let variant_of = |index: usize, arg: &Arg| match *arg {
            Arg::Bytes(_) => ArgVariant::Bytes,
            Arg::Null => ArgVariant::Null,
            // The room is rounded up anyway, and programs that overrun a little work on native drivers.
            Arg::Local(bytes) if !check => ArgVariant::Local(bytes.checked_next_multiple_of(16).unwrap_or(bytes)),
            Arg::Local(bytes) => ArgVariant::Local(bytes),
            Arg::Buffer(memory) | Arg::Pointer(memory, 0) => ArgVariant::Buffer(place(index, memory)),
            Arg::Pointer(memory, position) => {
                ArgVariant::Pointer { placement: place(index, memory), aligned: position.is_multiple_of(16) }
            }
            Arg::Address(_) => ArgVariant::Address,
            Arg::Gaps(memory) => ArgVariant::Gaps(place(index, memory)),
            Arg::Image(memory, layout) => ArgVariant::Image {
                placement: place(index, memory),
                order: layout.order as u16,
                channel_type: layout.channel_type as u16,
                texture: Texture::for_argument(kernel, args, index, target).map(|texture| texture.kind),
            },
            Arg::Sampler(bits) => ArgVariant::Sampler(bits),
        };
        let constant_size = |info: &ArgInfo, arg: &Arg| match (&info.kind, arg) {
            (
                ArgKind::Pointer { space: Space::Constant, .. },
                &Arg::Buffer(Memory { slot, size, whole: true, pages: 1, .. }),
            ) if target.features.constant_cache && size <= MAX_UNIFORM_BYTES.into() => {
                Some((slot, size.max(1).next_multiple_of(16) as u32))
            }
            _ => None,
        };
        let items =
            |d: usize| uneven.map_or(grid.groups[d].saturating_mul(grid.local_size[d].into()), |it| it.global_size[d]);
        let is_large = (0..3).map(items).fold(1, u64::saturating_mul) >= target.limits.counted_items.into();
        let mut variant = Variant {
            local_size: grid.local_size,
            is_regrouped: false,
            enqueued_size: uneven.map(|uneven| uneven.enqueued_size),
            args: SmallVec::new(),
            constant_sizes: ConstantSizes::new(),
            counts: Counts::new(),
            plain_grid: grid.offset == [0; 3] && (0..3).all(|d| items(d) < 1 << 31),
            one_dispatch: !in_slices && grid.groups.iter().all(|&groups| groups <= target.limits.dispatch_size.into()),
            small_integers: true,
            check,
            omits_indirect,
            unexposed: 0,
            has_addresses: true,
        };
        for (index, arg) in args.iter().enumerate() {
            variant.args.push(variant_of(index, arg));
            if index < 64 && arg.memory().is_some_and(|memory| memory.unexposed) {
                variant.unexposed |= 1 << index;
            }
            let Some(info) = kernel.args.get(index) else { continue };
            if let Some(size) = constant_size(info, arg).filter(|_| variant.constant_sizes.len() < MAX_UNIFORM_ARGS) {
                variant.constant_sizes.push(size);
            }
            if let (Arg::Bytes(bytes), true) = (arg, info.kind.is_wide_integer()) {
                variant.small_integers &= matches!(bytes, [_, _, _, 0..0x40] | [_, _, _, 0..0x40, 0, 0, 0, 0]);
                if is_large && index < 64 && little_endian(bytes) <= MAX_COUNT {
                    variant.counts.push((index as u8, bytes[0]));
                }
            }
        }
        variant
    }

    /// What it has in common with the launches that differ only in the size or the number of their work-groups. A
    /// [`crate::Shader::is_regrouped`] serves them all.
    pub fn regrouped(&self) -> Option<Variant> {
        let is_row = self.plain_grid && self.local_size[1..] == [1, 1] && self.enqueued_size.is_none();
        let has_local = self.args.iter().any(|arg| matches!(arg, ArgVariant::Local(_)));
        // Whoever runs a typical variant dispatches it by its local size.
        (is_row && !has_local && !self.check && self.has_addresses).then(|| Variant {
            local_size: [REGROUPED_SIZE, 1, 1],
            is_regrouped: true,
            one_dispatch: false,
            ..self.clone()
        })
    }

    /// Tells apart the parts of one range: a bit for each dimension in which it lies at the edge.
    pub(crate) fn part(&self) -> u32 {
        (0..3).map(|d| u32::from(self.enqueued_size.is_some_and(|sizes| sizes[d] > self.local_size[d])) << d).sum()
    }

    /// The slots of a memory argument that is no other's alias.
    pub(crate) fn slots(&self, index: u16) -> Range<u16> {
        match self.args[usize::from(index)].placement() {
            Some(Placement::Whole(slot) | Placement::Window(slot)) => slot..slot + 1,
            Some(Placement::Paged { slot, pages, .. }) => slot..slot + pages,
            Some(Placement::Alias(_)) | None => 0..0,
        }
    }

    pub(crate) fn is_unexposed(&self, index: u16) -> bool {
        index < 64 && self.unexposed >> index & 1 == 1
    }

    pub(crate) fn is_paged(&self, index: u16) -> bool {
        self.slots(index).len() > 1
    }

    /// Whether two memory arguments have a binding in common.
    pub(crate) fn share_binding(&self, one: u16, other: u16) -> bool {
        let (one, other) = (self.slots(one), self.slots(other));
        one.start < other.end && other.start < one.end
    }

    /// A variant for showing a kernel without a launch: every buffer is distinct, each `__local` argument has
    /// `local_arg_bytes`, images are RGBA floats, and the grid is plain and fits one dispatch.
    pub fn typical(kernel: &KernelInfo, local_size: [u32; 3], local_arg_bytes: u32) -> Variant {
        const CL_RGBA: u16 = 0x10B5;
        const CL_FLOAT: u16 = 0x10DE;
        const CLAMPED_NEAREST: u32 = 0x12;
        let variant_of = |(index, arg): (usize, &ArgInfo)| {
            let placement = Placement::Whole(index as u16);
            match arg.kind {
                ArgKind::Value { .. } | ArgKind::Struct { .. } => ArgVariant::Bytes,
                ArgKind::Pointer { space: Space::Local, .. } => ArgVariant::Local(local_arg_bytes),
                ArgKind::Pointer { .. } => ArgVariant::Buffer(placement),
                ArgKind::Image { .. } => {
                    ArgVariant::Image { placement, order: CL_RGBA, channel_type: CL_FLOAT, texture: None }
                }
                ArgKind::Sampler => ArgVariant::Sampler(CLAMPED_NEAREST),
            }
        };
        Variant {
            local_size,
            is_regrouped: false,
            enqueued_size: None,
            args: kernel.args.iter().enumerate().map(variant_of).collect(),
            constant_sizes: ConstantSizes::new(),
            counts: Counts::new(),
            plain_grid: true,
            one_dispatch: true,
            small_integers: false,
            check: false,
            omits_indirect: false,
            unexposed: 0,
            has_addresses: false,
        }
    }
}
