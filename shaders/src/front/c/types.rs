//! The types of OpenCL C, with their layout.

use rustc_hash::FxHashMap;

use crate::abi::{Access, ImageKind, Scalar};
use crate::front::builtins::{Pointee, Shape};
use crate::front::c::token::Symbol;
use crate::ir::{Space, Ty};

/// A type without its qualifiers. Equal types compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// A scalar (one lane) or a vector. An enum is the integer type that holds it.
    Value(Scalar, u8),
    /// `__int128`, held as two `ulong` lanes, the low one first.
    Int128 {
        signed: bool,
    },
    Pointer(PointerId),
    Array(ArrayId),
    Record(RecordId),
    Image(ImageKind, Access),
    Sampler,
    Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

impl Type {
    pub const BOOL: Type = Type::Value(Scalar::Bool, 1);
    pub const CHAR: Type = Type::Value(Scalar::Char, 1);
    pub const INT: Type = Type::Value(Scalar::Int, 1);
    pub const UINT: Type = Type::Value(Scalar::Uint, 1);
    pub const LONG: Type = Type::Value(Scalar::Long, 1);
    pub const SIZE: Type = Type::Value(Scalar::Ulong, 1);

    /// The type that OpenCL C predefines under `name`.
    pub fn builtin(name: &str) -> Option<Type> {
        let image = |kind| Type::Image(kind, Access::ReadOnly);
        Some(match name {
            "size_t" | "uintptr_t" | "atomic_ulong" | "atomic_size_t" | "atomic_uintptr_t" => Type::SIZE,
            "ptrdiff_t" | "intptr_t" | "atomic_long" | "atomic_ptrdiff_t" | "atomic_intptr_t" => Type::LONG,
            "atomic_int" | "atomic_flag" => Type::INT,
            "atomic_uint" | "cl_mem_fence_flags" | "memory_order" | "memory_scope" => Type::UINT,
            "atomic_float" => Type::Value(Scalar::Float, 1),
            "atomic_double" => Type::Value(Scalar::Double, 1),
            "image1d_t" => image(ImageKind::Image1d),
            "image1d_buffer_t" => image(ImageKind::Image1dBuffer),
            "image1d_array_t" => image(ImageKind::Image1dArray),
            "image2d_t" => image(ImageKind::Image2d),
            "image2d_array_t" => image(ImageKind::Image2dArray),
            "image2d_depth_t" => image(ImageKind::Image2dDepth),
            "image2d_array_depth_t" => image(ImageKind::Image2dArrayDepth),
            "image3d_t" => image(ImageKind::Image3d),
            "__int128_t" => Type::Int128 { signed: true },
            "__uint128_t" => Type::Int128 { signed: false },
            "sampler_t" => Type::Sampler,
            "event_t" => Type::Event,
            _ => {
                let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
                let lanes = match &name[element.len()..] {
                    "" => 1,
                    digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
                    _ => return None,
                };
                Type::Value(Scalar::named(element).filter(|&scalar| scalar != Scalar::Bool)?, lanes)
            }
        })
    }

    pub fn is_integer(self) -> bool {
        self.is_int128() || matches!(self, Type::Value(scalar, 1) if !scalar.is_float())
    }

    pub fn is_int128(self) -> bool {
        matches!(self, Type::Int128 { .. })
    }

    /// Whether it is a signed integer, or a vector of them.
    pub fn is_signed(self) -> bool {
        self == Type::Int128 { signed: true } || self.element().is_signed()
    }

    /// Whether it is one number.
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Type::Value(_, 1) | Type::Int128 { .. })
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Type::Value(_, 2..))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(_) | Type::Record(_))
    }

    /// The type of each lane, with pointers, samplers and events as the integers that they act like.
    pub fn element(self) -> Scalar {
        match self {
            Type::Value(scalar, _) => scalar,
            Type::Sampler | Type::Event => Scalar::Uint,
            _ => Scalar::Ulong,
        }
    }

    /// The IR's type for each lane. An aggregate or an image is a pointer to it.
    pub fn lane_type(self) -> Ty {
        match self {
            Type::Value(..) | Type::Int128 { .. } | Type::Sampler | Type::Event => self.element().into(),
            _ => Ty::Ptr,
        }
    }

    pub fn lanes(self) -> u8 {
        match self {
            Type::Void => 0,
            Type::Value(_, lanes) => lanes,
            Type::Int128 { .. } => 2,
            _ => 1,
        }
    }

    /// This type with no qualifier.
    pub fn plain(self) -> Qualified {
        Qualified { ty: self, qualifiers: Qualifiers::default() }
    }
}

/// What qualifies an object, and every element of an array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<Space>,
    /// Replaces the type's own alignment: set by a typedef's `aligned`, or inside a packed struct.
    pub align: Option<u32>,
    /// The type was spelled `long long`, and has 64 bits. This serves a diagnostic, and makes no other type.
    pub is_long_long: bool,
}

impl Qualifiers {
    pub fn space(self) -> Space {
        self.space.unwrap_or(Space::Private)
    }

    pub fn is_read_only(self) -> bool {
        self.is_const || self.space() == Space::Constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

impl Qualified {
    pub fn in_space(self, space: Space) -> Qualified {
        Qualified { qualifiers: Qualifiers { space: Some(space), ..self.qualifiers }, ..self }
    }
}

/// A member of a struct or union. The members of an anonymous one count as the record's own.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: Qualified,
    pub offset: u32,
}

/// The size and alignment of a complete type.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
}

#[derive(Debug, Default)]
pub struct Record {
    /// As messages spell it.
    pub name: String,
    pub is_union: bool,
    pub members: Vec<Member>,
    /// For each name, the member that has it, or the anonymous member that holds it.
    pub by_name: FxHashMap<Symbol, usize>,
    /// `None` until the closing brace.
    pub layout: Option<Layout>,
    pub depth: usize,
}

/// The derived types of one program.
#[derive(Default)]
pub struct Types {
    /// Each with its depth of derivation.
    pointers: Vec<(Qualified, usize)>,
    pointer_ids: FxHashMap<Qualified, PointerId>,
    arrays: Vec<((Type, Option<u32>), usize)>,
    array_ids: FxHashMap<(Type, Option<u32>), ArrayId>,
    records: Vec<Record>,
}

impl Types {
    /// A pointer to `pointee`, which is private unless it says otherwise.
    pub fn pointer_to(&mut self, pointee: Qualified) -> Type {
        let (pointee, depth) = (pointee.in_space(pointee.qualifiers.space()), self.depth(pointee.ty) + 1);
        Type::Pointer(*self.pointer_ids.entry(pointee).or_insert_with(|| {
            self.pointers.push((pointee, depth));
            PointerId(self.pointers.len() as u32 - 1)
        }))
    }

    pub fn array_of(&mut self, element: Type, length: Option<u32>) -> Type {
        let depth = self.depth(element) + 1;
        Type::Array(*self.array_ids.entry((element, length)).or_insert_with(|| {
            self.arrays.push(((element, length), depth));
            ArrayId(self.arrays.len() as u32 - 1)
        }))
    }

    pub fn new_record(&mut self, name: String, is_union: bool) -> RecordId {
        self.records.push(Record { name, is_union, ..Record::default() });
        RecordId(self.records.len() as u32 - 1)
    }

    pub fn pointee(&self, ty: Type) -> Option<Qualified> {
        let Type::Pointer(id) = ty else { return None };
        Some(self.pointers[id.0 as usize].0)
    }

    /// An array's element type and length.
    pub fn array(&self, ty: Type) -> Option<(Type, Option<u32>)> {
        let Type::Array(id) = ty else { return None };
        Some(self.arrays[id.0 as usize].0)
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    /// How many types lie inside one another in `ty`.
    pub fn depth(&self, ty: Type) -> usize {
        match ty {
            Type::Pointer(id) => self.pointers[id.0 as usize].1,
            Type::Array(id) => self.arrays[id.0 as usize].1,
            Type::Record(id) => self.record(id).depth,
            _ => 0,
        }
    }

    /// `None` if the type is incomplete.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        match (ty, self.array(ty)) {
            (Type::Void, _) => None,
            (Type::Record(id), _) => self.record(id).layout,
            (_, Some((element, length))) => {
                let element = self.layout(element)?;
                Some(Layout { size: element.size.checked_mul(length?)?, ..element })
            }
            _ => {
                let size = ty.element().bytes() * u32::from(ty.lanes().next_power_of_two());
                Some(Layout { size, align: size })
            }
        }
    }

    /// 0 if the type is incomplete.
    pub fn size(&self, ty: Type) -> u32 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    pub fn align(&self, ty: Qualified) -> u32 {
        let complete = self.array(ty.ty).map_or(ty.ty, |array| array.0);
        ty.qualifiers.align.or_else(|| Some(self.layout(complete)?.align)).unwrap_or(1)
    }

    /// Whether two types are the same but for how `long` is spelled.
    pub fn same(&self, a: Type, b: Type) -> bool {
        let meaning = |ty: Qualified| Qualifiers { is_long_long: false, ..ty.qualifiers };
        match (self.pointee(a).zip(self.pointee(b)), self.array(a).zip(self.array(b))) {
            (Some((a, b)), _) => meaning(a) == meaning(b) && self.same(a.ty, b.ty),
            (_, Some(((a, m), (b, n)))) => m == n && self.same(a, b),
            _ => a == b,
        }
    }

    /// Whether two types are the same but for qualifiers inside them and unknown array lengths.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        if let (Some(a), Some(b)) = (self.pointee(a), self.pointee(b)) {
            return a.qualifiers.space == b.qualifiers.space && self.compatible(a.ty, b.ty);
        }
        match (self.array(a), self.array(b)) {
            (Some((a, m)), Some((b, n))) => (m == n || m.is_none() || n.is_none()) && self.compatible(a, b),
            _ => a == b,
        }
    }

    /// A type as the built-in functions see it.
    pub fn shape(&self, ty: Type) -> Shape {
        if let Some(Qualified { ty, qualifiers }) = self.pointee(ty) {
            let pointee = match ty {
                Type::Void => Pointee::Void,
                Type::Value(scalar, lanes) => Pointee::Value(scalar, lanes),
                Type::Event => Pointee::Event,
                _ => Pointee::Other,
            };
            return Shape::Pointer(qualifiers.space(), pointee);
        }
        match ty {
            Type::Void => Shape::Void,
            Type::Value(scalar, lanes) => Shape::Value(scalar, lanes),
            Type::Image(kind, access) => Shape::Image(kind, access),
            Type::Sampler => Shape::Sampler,
            Type::Event => Shape::Event,
            _ => Shape::Other,
        }
    }

    /// The type as a message spells it.
    pub fn name(&self, ty: Type) -> String {
        self.name_around(ty, String::new())
    }

    fn name_around(&self, ty: Type, inner: String) -> String {
        if let Some(Qualified { ty, qualifiers }) = self.pointee(ty) {
            let inner =
                if self.array(ty).is_some() { format!(" (*{})", inner.trim()) } else { format!(" *{}", inner.trim()) };
            let prefix = [
                (qualifiers.is_const, "const "),
                (qualifiers.is_volatile, "volatile "),
                (qualifiers.space == Some(Space::Global), "__global "),
                (qualifiers.space == Some(Space::Local), "__local "),
                (qualifiers.space == Some(Space::Constant), "__constant "),
                (qualifiers.space == Some(Space::Generic), "__generic "),
            ];
            let prefix: String = prefix.iter().filter(|word| word.0).map(|word| word.1).collect();
            return prefix + &self.name_around(ty, inner);
        }
        if let Some((element, length)) = self.array(ty) {
            return self.name_around(element, format!("{inner}[{}]", length.map_or(String::new(), |n| n.to_string())));
        }
        match ty {
            Type::Record(id) => format!("{}{inner}", self.record(id).name),
            Type::Int128 { signed } => format!("{}__int128{inner}", if signed { "" } else { "unsigned " }),
            _ => format!("{}{inner}", self.shape(ty)),
        }
    }
}
