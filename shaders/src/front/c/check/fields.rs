//! Lists the numbers in a struct, so that tools can tell floats from integers and padding in a buffer of them.

use super::Checker;
use crate::abi::{Field, Scalar};
use crate::front::c::types::Type;

/// A type with more members and elements than this, however they nest, is not described.
const MAX_PARTS: u32 = 1024;

#[derive(Default)]
struct Listing {
    fields: Vec<Field>,
    parts: u32,
}

impl Checker<'_> {
    /// The fields of a struct or array; none for any other type.
    pub(super) fn numeric_fields(&self, ty: Type) -> Vec<Field> {
        let mut listing = Listing::default();
        let is_listed = ty.is_aggregate() && self.list_fields(ty, String::new(), 0, &mut listing).is_some();
        if is_listed { listing.fields } else { Vec::new() }
    }

    fn list_fields(&self, ty: Type, path: String, offset: u32, listing: &mut Listing) -> Option<()> {
        let types = &self.program.types;
        listing.parts = Some(listing.parts + 1).filter(|&parts| parts <= MAX_PARTS)?;
        let (scalar, count) = match (ty, types.array(ty)) {
            (_, Some((Type::Value(scalar, 1), length))) => (scalar, length.unwrap_or(0)),
            (_, Some((element, length))) => {
                return (0..length.unwrap_or(0)).try_for_each(|index| {
                    let offset = offset.checked_add(index.checked_mul(types.size(element))?)?;
                    self.list_fields(element, format!("{path}[{index}]"), offset, listing)
                });
            }
            // Which member a union holds is not known.
            (Type::Record(id), _) if types.record(id).is_union => (Scalar::Uchar, types.size(ty)),
            (Type::Record(id), _) => {
                return types.record(id).members.iter().try_for_each(|member| {
                    let path = member.name.map_or(path.clone(), |name| format!("{path}.{}", self.text(name)));
                    self.list_fields(member.ty.ty, path, offset.checked_add(member.offset)?, listing)
                });
            }
            // An address means nothing outside its process.
            (Type::Pointer(_), _) => return Some(()),
            _ => (ty.element(), ty.lanes().into()),
        };
        listing.fields.push(Field { path, offset, scalar, count });
        Some(())
    }
}
