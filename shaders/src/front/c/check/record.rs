//! Structs, unions and enums.

use rustc_hash::FxHashMap;

use super::attribute::Attributes;
use super::tree::Expr;
use super::{Checked, Checker, Entity};
use crate::abi::Scalar;
use crate::front::c::parse::ast::{self, BaseType, Name};
use crate::front::c::types::{Layout, Member, Qualified, Record, RecordId, Type};
use crate::front::diagnostic::Reported;
use crate::front::source::Span;

/// A member that has no offset yet.
struct Field {
    name: Option<Name>,
    ty: Qualified,
    attributes: Attributes,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn record(&mut self, specifier: &ast::RecordSpecifier) -> Checked<Type> {
        let id = self.record_with_tag(specifier)?;
        let Some(declarations) = &specifier.members else { return Ok(Type::Record(id)) };
        let attributes = self.attributes(&specifier.attributes, Attributes::default());
        let mut fields = Vec::new();
        for declaration in declarations {
            self.fields(declaration, &mut fields).ok();
        }
        if self.program.types.record(id).layout.is_some() {
            return self.wrong_type(specifier.span, "redefinition of", Type::Record(id));
        }
        let laid_out = self.lay_out(specifier, &attributes, &fields)?;
        let record = self.program.types.record_mut(id);
        *record = Record { name: std::mem::take(&mut record.name), ..laid_out };
        self.limit_depth(Type::Record(id), specifier.span).map(|()| Type::Record(id))
    }

    fn record_with_tag(&mut self, specifier: &ast::RecordSpecifier) -> Checked<RecordId> {
        let known = specifier.tag.and_then(|tag| match specifier.members {
            Some(_) => self.tags.get_innermost(tag.symbol),
            None => self.tags.get(tag.symbol),
        });
        match (known, specifier.tag) {
            (Some(&Type::Record(id)), _) if self.program.types.record(id).is_union == specifier.is_union => Ok(id),
            (Some(_), Some(tag)) => {
                self.fail(tag.span, format!("'{}' was declared as another kind of tag", self.text(tag.symbol)))
            }
            _ => Ok(self.new_record(specifier)),
        }
    }

    fn new_record(&mut self, specifier: &ast::RecordSpecifier) -> RecordId {
        let keyword = if specifier.is_union { "union" } else { "struct" };
        let name = specifier.tag.map_or("<unnamed>", |tag| self.text(tag.symbol));
        let id = self.program.types.new_record(format!("{keyword} {name}"), specifier.is_union);
        if let Some(tag) = specifier.tag {
            self.tags.declare(tag.symbol, Type::Record(id));
        }
        id
    }

    /// `struct S;` on its own is a new type, even if an outer scope has one of that name.
    pub(super) fn declare_tag(&mut self, specifier: &ast::RecordSpecifier) {
        if specifier.tag.is_some_and(|tag| self.tags.get_innermost(tag.symbol).is_none()) {
            self.new_record(specifier);
        }
    }

    fn fields(&mut self, declaration: &ast::Declaration, fields: &mut Vec<Field>) -> Checked<()> {
        let (specifiers, list) = match declaration {
            ast::Declaration::List(specifiers, list) => (specifiers, list),
            ast::Declaration::StaticAssert(condition, message) => return self.static_assert(condition, message),
            ast::Declaration::Function(_) => return Err(Reported),
        };
        let (base, attributes) = self.specifiers(specifiers)?;
        if list.is_empty()
            && matches!(specifiers.base.as_deref(), Some(BaseType::Record(record)) if record.tag.is_none())
        {
            fields.push(Field { name: None, ty: base, attributes: attributes.clone(), span: specifiers.span });
        }
        for ast::InitDeclarator { declarator, initializer } in list {
            let (base, attributes) = self.base_for(specifiers, (base, attributes.clone()), declarator)?;
            let (span, ty) = (declarator.span, self.derive(base, &declarator.derived, declarator.span)?);
            if initializer.is_some() || specifiers.storage.is_some() {
                return self.fail(span, "a member cannot have an initialiser or a storage class");
            } else if ty.qualifiers.space.is_some() {
                return self.fail(span, "a member cannot have an address space");
            } else if matches!(ty.ty, Type::Image(..) | Type::Sampler | Type::Event) {
                return self.wrong_type(span, "a member cannot have the type", ty.ty);
            }
            fields.push(Field { name: declarator.name, ty, attributes, span });
        }
        Ok(())
    }

    fn lay_out(&mut self, specifier: &ast::RecordSpecifier, whole: &Attributes, fields: &[Field]) -> Checked<Record> {
        let (mut members, mut by_name) = (Vec::new(), FxHashMap::default());
        let (mut size, mut align, mut depth) = (0u64, whole.aligned.unwrap_or(1), 0);
        for (index, field) in fields.iter().enumerate() {
            let is_flexible =
                index + 1 == fields.len() && matches!(self.program.types.array(field.ty.ty), Some((_, None)));
            let bytes = if is_flexible { 0 } else { self.layout(field.ty.ty, field.span)?.size };
            let natural = if whole.packed || field.attributes.packed { 1 } else { self.program.types.align(field.ty) };
            let wanted =
                natural.max(field.attributes.aligned.unwrap_or(1)).min(specifier.max_alignment.unwrap_or(u32::MAX));
            let offset = if specifier.is_union { 0 } else { size.next_multiple_of(wanted.into()) };
            (size, align) = (size.max(offset + u64::from(bytes)), align.max(wanted));
            depth = depth.max(self.program.types.depth(field.ty.ty) + 1);
            let names = match (field.name, field.ty.ty) {
                (None, Type::Record(inner)) => self.program.types.record(inner).by_name.keys().copied().collect(),
                (name, _) => Vec::from_iter(name.map(|name| name.symbol)),
            };
            for name in names {
                if by_name.insert(name, index).is_some() {
                    self.log.error(field.span, format!("duplicate member '{}'", self.text(name)));
                }
            }
            members.push(Member { name: field.name.map(|name| name.symbol), ty: field.ty, offset: offset as u32 });
        }
        let size = self.object_size(size.next_multiple_of(align.into()), specifier.span)?;
        let layout = Some(Layout { size, align });
        Ok(Record { name: String::new(), is_union: specifier.is_union, members, by_name, layout, depth })
    }

    /// The indices that lead to a member, through any unnamed ones, and the member with its offset from the start.
    pub(super) fn find_member(&mut self, ty: Type, name: Name) -> Checked<(Vec<usize>, Member)> {
        if !matches!(ty, Type::Record(_)) {
            return self.wrong_type(name.span, "only structs, unions and vectors have members, not", ty);
        }
        self.layout(ty, name.span)?;
        let (mut path, mut found) = (Vec::new(), Member { name: None, ty: ty.plain(), offset: 0 });
        while let (None, Type::Record(id)) = (found.name, found.ty.ty) {
            let record = self.program.types.record(id);
            let Some(&index) = record.by_name.get(&name.symbol) else {
                return self.unknown(name, &format!("'{}' has no member named", self.spell(ty)));
            };
            path.push(index);
            found = Member { offset: found.offset + record.members[index].offset, ..record.members[index] };
        }
        Ok((path, found))
    }

    /// An enum is `uint` unless a value is negative or too large; its constants are `int`, or its own type if too
    /// large.
    pub(super) fn enumeration(
        &mut self,
        tag: Option<Name>,
        members: Option<&[(Name, Option<ast::Expr>)]>,
        attributes: &[ast::Attribute],
    ) -> Checked<Type> {
        let Some(members) = members else {
            return Ok(tag.and_then(|tag| self.tags.get(tag.symbol)).copied().unwrap_or(Type::UINT));
        };
        let (mut next, mut least, mut greatest, mut large) = (0, 0, 0, Vec::new());
        for (name, value) in members {
            let value = value.as_ref().and_then(|value| self.integer_constant(value).ok()).unwrap_or(next);
            let ty = Type::Value(smallest_integer(value, value, &[(4, true), (4, false), (8, true)]), 1);
            if self.declare(*name, Entity::Enumerator(value as i64, ty)).is_ok() && ty != Type::INT {
                large.push((name.symbol, value as i64));
            }
            (next, least, greatest) = (value + 1, least.min(value), greatest.max(value));
        }
        let sizes = [(1, false), (1, true), (2, false), (2, true), (4, false), (4, true), (8, false), (8, true)];
        let first = if self.attributes(attributes, Attributes::default()).packed { 0 } else { 4 };
        let ty = Type::Value(smallest_integer(least, greatest, &sizes[first..]), 1);
        for (name, value) in large {
            self.entities.declare(name, Entity::Enumerator(value, ty));
        }
        if let Some(tag) = tag {
            if self.tags.get_innermost(tag.symbol).is_some() {
                return self.fail(tag.span, format!("redefinition of '{}'", self.text(tag.symbol)));
            }
            self.tags.declare(tag.symbol, ty);
        }
        Ok(ty)
    }

    pub(super) fn offset_of(&mut self, record: &ast::TypeName, path: &[ast::Designator], span: Span) -> Checked<Expr> {
        let (mut ty, mut offset) = (self.type_name(record)?.ty, 0i64);
        for designator in path {
            let (inner, distance) = match (designator, self.program.types.array(ty)) {
                (&ast::Designator::Member(name), _) => {
                    self.find_member(ty, name).map(|(_, member)| (member.ty.ty, member.offset.into()))?
                }
                (ast::Designator::Index(index, _), Some((element, _))) => (
                    element,
                    (self.integer_constant(index)? as i64).wrapping_mul(self.program.types.size(element).into()),
                ),
                _ => return self.wrong_type(span, "only an array can be indexed here, not", ty),
            };
            (ty, offset) = (inner, offset.wrapping_add(distance));
        }
        Ok(Expr::integer(offset, Type::SIZE, span))
    }
}

/// The first of the types, given as bytes and signedness, that holds the whole range; else `ulong`.
pub(super) fn smallest_integer(least: i128, greatest: i128, candidates: &[(u32, bool)]) -> Scalar {
    let holds = |&&(bytes, signed): &&(u32, bool)| {
        let start = if signed { -(1i128 << (bytes * 8 - 1)) } else { 0 };
        start <= least && greatest < start + (1 << (bytes * 8))
    };
    candidates.iter().find(holds).map_or(Scalar::Ulong, |&(bytes, signed)| Scalar::integer(bytes, signed))
}
