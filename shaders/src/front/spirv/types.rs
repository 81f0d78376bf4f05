//! SPIR-V's types, laid out as in OpenCL C.

use spirv::{Dim, Op, StorageClass};

use super::Result;
use super::module::Module;
use super::reader::{Id, Instruction};
use crate::abi::{Access, ImageKind, Scalar};
use crate::ir::{Space, Ty, Types};
use crate::limits::{MAX_NESTING, MAX_OBJECT_BYTES};

#[derive(Debug)]
pub enum Kind {
    Void,
    Scalar(Ty),
    Vector {
        element: Id,
        ty: Ty,
        lanes: u8,
    },
    Pointer(Space, Id),
    Array {
        element: Id,
        length: u32,
    },
    /// Each member has its type and its offset.
    Struct {
        members: Vec<(Id, u32)>,
        is_packed: bool,
    },
    Image(ImageKind, Access),
    SampledImage(ImageKind, Access),
    Sampler,
    Event,
    /// A function's type, or a struct that is only declared.
    Opaque,
}

#[derive(Debug)]
pub struct Type {
    pub kind: Kind,
    pub size: u32,
    pub align: u32,
    depth: usize,
}

impl Type {
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array { .. } | Kind::Struct { .. })
    }

    /// The element type and the number of lanes, if it is a scalar or a vector.
    pub fn numbers(&self) -> Result<(Ty, u8)> {
        match self.kind {
            Kind::Scalar(ty) => Ok((ty, 1)),
            Kind::Vector { ty, lanes, .. } => Ok((ty, lanes)),
            _ => Err("a scalar or a vector is needed".into()),
        }
    }

    pub fn pointer(&self) -> Result<(Space, Id)> {
        let Kind::Pointer(space, pointee) = self.kind else { return Err("a pointer is needed".into()) };
        Ok((space, pointee))
    }

    /// The IR's types for a value. An aggregate is a pointer to a copy that nothing changes.
    pub fn lanes(&self) -> Types {
        match self.kind {
            Kind::Void | Kind::Opaque => Types::new(),
            Kind::Scalar(ty) => Types::from_elem(ty, 1),
            Kind::Vector { ty, lanes, .. } => Types::from_elem(ty, lanes.into()),
            Kind::Sampler | Kind::Event => Types::from_elem(Ty::I32, 1),
            Kind::SampledImage(..) => Types::from_slice(&[Ty::Ptr, Ty::I32]),
            Kind::Pointer(..) | Kind::Array { .. } | Kind::Struct { .. } | Kind::Image(..) => {
                Types::from_elem(Ty::Ptr, 1)
            }
        }
    }

    /// Whether a value of one type can stand for the other.
    pub fn matches(&self, other: &Type) -> bool {
        (self.is_aggregate(), self.size, self.lanes()) == (other.is_aggregate(), other.size, other.lanes())
    }

    fn sized(kind: Kind, size: u32) -> Type {
        Type { kind, size, align: size.max(1), depth: 0 }
    }
}

/// SPIR-V's integers have no sign, so the instruction supplies it.
pub fn scalar(ty: Ty, signed: bool) -> Scalar {
    match ty {
        Ty::Bool => Scalar::Bool,
        Ty::F16 => Scalar::Half,
        Ty::F32 => Scalar::Float,
        Ty::F64 => Scalar::Double,
        _ => Scalar::integer(ty.bytes(), signed),
    }
}

fn space(class: u32) -> Result<Space> {
    Ok(match StorageClass::from_u32(class) {
        Some(StorageClass::Function | StorageClass::Input) => Space::Private,
        Some(StorageClass::Workgroup) => Space::Local,
        Some(StorageClass::CrossWorkgroup | StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA) => {
            Space::Global
        }
        Some(StorageClass::UniformConstant) => Space::Constant,
        Some(StorageClass::Generic) => Space::Generic,
        _ => return Err(format!("OpenCL has no storage class {class}")),
    })
}

fn image(instruction: &Instruction) -> Result<Kind> {
    let &[_, _, dimensions, depth, arrayed, multisampled, _, _, ref access @ ..] = instruction.operands else {
        return Err("it has too few operands".into());
    };
    ensure!(multisampled == 0, "wgcl has no multisampled images");
    let kind = match (Dim::from_u32(dimensions), arrayed != 0) {
        (Some(Dim::Dim1D), false) => ImageKind::Image1d,
        (Some(Dim::Dim1D), true) => ImageKind::Image1dArray,
        (Some(Dim::DimBuffer), false) => ImageKind::Image1dBuffer,
        (Some(Dim::Dim2D), false) if depth == 1 => ImageKind::Image2dDepth,
        (Some(Dim::Dim2D), true) if depth == 1 => ImageKind::Image2dArrayDepth,
        (Some(Dim::Dim2D), false) => ImageKind::Image2d,
        (Some(Dim::Dim2D), true) => ImageKind::Image2dArray,
        (Some(Dim::Dim3D), false) => ImageKind::Image3d,
        _ => return Err("OpenCL has no such image".into()),
    };
    let access = match access {
        [1] => Access::WriteOnly,
        [2] => Access::ReadWrite,
        _ => Access::ReadOnly,
    };
    Ok(Kind::Image(kind, access))
}

impl Module<'_> {
    /// The type that an instruction declares.
    pub(super) fn declared_type(&self, instruction: &Instruction) -> Result<Type> {
        let number = |ty: Ty| Type::sized(Kind::Scalar(ty), ty.bytes());
        Ok(match (instruction.op, instruction.rest(1)) {
            (Op::TypeVoid, _) => Type::sized(Kind::Void, 0),
            (Op::TypeOpaque | Op::TypeFunction, _) => Type::sized(Kind::Opaque, 0),
            (Op::TypeBool, _) => number(Ty::Bool),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => number(Ty::int(bits / 8)),
            (Op::TypeFloat, [16]) => number(Ty::F16),
            (Op::TypeFloat, [32]) => number(Ty::F32),
            (Op::TypeFloat, [64]) => number(Ty::F64),
            (Op::TypeInt | Op::TypeFloat, [bits, ..]) => return Err(format!("OpenCL has no such type of {bits} bits")),
            (Op::TypeVector, &[element, lanes]) => {
                let Kind::Scalar(ty) = self.ty(element)?.kind else { return Err("its elements are no scalars".into()) };
                ensure!(matches!(lanes, 2 | 3 | 4 | 8 | 16), "OpenCL has no vectors of {lanes} elements");
                Type::sized(Kind::Vector { element, ty, lanes: lanes as u8 }, ty.bytes() * lanes.next_power_of_two())
            }
            (Op::TypePointer, &[class, pointee]) => Type::sized(Kind::Pointer(space(class)?, pointee), 8),
            (Op::TypeForwardPointer, &[class]) => Type::sized(Kind::Pointer(space(class)?, 0), 8),
            (Op::TypeArray, &[element, length]) => {
                let (inner, length) = (self.ty(element)?, self.integer(length)?);
                let kind = Kind::Array { element, length: length.try_into().unwrap_or(u32::MAX) };
                aggregate(kind, length.saturating_mul(inner.size.into()), inner.align, inner.depth)?
            }
            (Op::TypeStruct, members) => self.structure(members, self.decorations(instruction.word(0)?).is_packed)?,
            (Op::TypeImage, _) => Type::sized(image(instruction)?, 8),
            (Op::TypeSampledImage, &[image]) => {
                let Kind::Image(kind, access) = self.ty(image)?.kind else { return Err("it needs an image".into()) };
                Type::sized(Kind::SampledImage(kind, access), 16)
            }
            // Producers lay these out as pointers.
            (Op::TypeSampler, _) => Type::sized(Kind::Sampler, 8),
            (Op::TypeEvent, _) => Type::sized(Kind::Event, 8),
            _ => return Err("wgcl does not support this type".into()),
        })
    }

    fn structure(&self, types: &[Id], is_packed: bool) -> Result<Type> {
        let (mut members, mut size, mut align, mut depth) = (Vec::new(), 0u64, 1, 0);
        for &id in types {
            let member = self.ty(id)?;
            let member_align = if is_packed { 1 } else { member.align };
            let offset = size.next_multiple_of(member_align.into());
            members.push((id, offset as u32));
            (size, align, depth) = (offset + u64::from(member.size), align.max(member_align), depth.max(member.depth));
        }
        aggregate(Kind::Struct { members, is_packed }, size.next_multiple_of(align.into()), align, depth)
    }

    /// The type and the offset of a part of a composite.
    pub fn member(&self, ty: &Type, index: u32) -> Result<(&Type, u32)> {
        let (element, length) = match ty.kind {
            Kind::Struct { ref members, .. } => {
                let &(id, offset) = members.get(index as usize).ok_or(format!("there is no member {index}"))?;
                return Ok((self.ty(id)?, offset));
            }
            Kind::Array { element, length } => (self.ty(element)?, length),
            Kind::Vector { element, lanes, .. } => (self.ty(element)?, lanes.into()),
            _ => return Err("a composite is needed".into()),
        };
        ensure!(index < length, "there is no element {index}");
        Ok((element, index * element.size))
    }
}

fn aggregate(kind: Kind, size: u64, align: u32, inner_depth: usize) -> Result<Type> {
    ensure!(size <= MAX_OBJECT_BYTES as u64, "the type has {size} bytes; the limit is {MAX_OBJECT_BYTES}");
    ensure!(inner_depth < MAX_NESTING, "types are nested more than {MAX_NESTING} deep");
    Ok(Type { kind, size: size as u32, align, depth: inner_depth + 1 })
}
