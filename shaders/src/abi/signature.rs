//! What the host knows of a kernel.

use super::Scalar;
use crate::ir::Space;

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
    Image2dDepth,
    Image2dArrayDepth,
}

impl ImageKind {
    /// The kind of the same shape that holds colours.
    pub fn without_depth(self) -> ImageKind {
        match self {
            ImageKind::Image2dDepth => ImageKind::Image2d,
            ImageKind::Image2dArrayDepth => ImageKind::Image2dArray,
            other => other,
        }
    }
}

/// An image's access qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// What a kernel's argument takes, and how it reaches the kernel's IR function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ArgKind {
    /// A scalar or a vector: one IR parameter a lane. Three lanes take the room of four.
    Value { scalar: Scalar, lanes: u8 },
    /// A struct or union: one IR parameter, which points to a private copy.
    Struct { size: u32, align: u32 },
    /// A global, constant or local pointer. `element` is `None` unless it points to scalars or vectors, and
    /// `element_size` is 0 for `void` and incomplete types.
    Pointer { space: Space, element: Option<(Scalar, u8)>, element_size: u32 },
    /// One IR parameter, which points to a private descriptor: see [`crate::ImageLayout`].
    Image { kind: ImageKind, access: Access },
    /// One 32-bit IR parameter: see [`crate::Arg::Sampler`].
    Sampler,
}

impl ArgKind {
    /// Whether it is one integer of 32 or 64 bits.
    pub(crate) fn is_wide_integer(&self) -> bool {
        matches!(self, ArgKind::Value { scalar: Scalar::Int | Scalar::Uint | Scalar::Long | Scalar::Ulong, lanes: 1 })
    }
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgInfo {
    /// Its name in the source.
    pub name: String,
    /// Its type as `CL_KERNEL_ARG_TYPE_NAME` spells it.
    pub type_name: String,
    /// What it takes.
    pub kind: ArgKind,
    /// It points to `const` or `__constant` data.
    pub is_const: bool,
    /// It is a `restrict` pointer.
    pub is_restrict: bool,
    /// It points to `volatile` data.
    pub is_volatile: bool,
    /// The source is SPIR-V that does not say whether its integers are signed, so either kind suits it.
    pub is_signless: bool,
    /// The numbers in the struct or array that it points to. Empty for other types, and where they are not known.
    pub fields: Vec<Field>,
}

/// A run of numbers in a struct or array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The way to it, as in `.bodies[2].position`.
    pub path: String,
    /// Its first byte.
    pub offset: u32,
    /// The type of each number.
    pub scalar: Scalar,
    /// How many follow one another.
    pub count: u32,
}

impl ArgInfo {
    /// What it takes, and then the same with the other sign if it has none.
    pub fn readings(&self) -> impl Iterator<Item = ArgKind> {
        let mut other = self.kind.clone();
        if let ArgKind::Value { scalar, .. } | ArgKind::Pointer { element: Some((scalar, _)), .. } = &mut other
            && !scalar.is_float()
        {
            *scalar = Scalar::integer(scalar.bytes(), !scalar.is_signed());
        }
        std::iter::once(self.kind.clone()).chain(self.is_signless.then_some(other))
    }

    /// The types that its numbers, or those that it points to, may have.
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> {
        self.readings().filter_map(|kind| match kind {
            ArgKind::Value { scalar, .. } | ArgKind::Pointer { element: Some((scalar, _)), .. } => Some(scalar),
            _ => None,
        })
    }
}

/// One kernel of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    /// Its name, which is also the symbol of its IR function.
    pub name: String,
    /// Its arguments, in order.
    pub args: Vec<ArgInfo>,
    /// From `reqd_work_group_size`.
    pub required_local_size: Option<[u32; 3]>,
    /// The work-group size need not divide the range.
    pub uneven_groups: bool,
    /// Its attributes as `CL_KERNEL_ATTRIBUTES` spells them.
    pub attributes: String,
    /// The size of the `__local` variables that it, or a kernel that it calls, declares.
    pub local_bytes: u32,
    /// From `max_global_work_dim(0)`: a launch has one work-item.
    pub single_item: bool,
    /// The numbers of its compute units, if it runs without being launched.
    pub autorun: Option<[u32; 3]>,
    /// It uses channels or is autorun, so its shaders have a [`crate::Stepper`].
    pub is_stepped: bool,
    /// Its size once its calls are inlined, before any optimisation.
    pub operations: usize,
}
