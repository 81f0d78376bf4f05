//! From specifiers and declarators to types.

use super::attribute::Attributes;
use super::{Checked, Checker, Entity};
use crate::abi::{Access, Scalar};
use crate::front::c::parse::ast::{self, BaseType, Derived, Name, TypeOrExpr};
use crate::front::c::token::{Symbol, sym};
use crate::front::c::types::{Qualified, Qualifiers, Type};
use crate::front::diagnostic::Reported;
use crate::front::source::Span;
use crate::ir::Space;
use crate::limits;

pub(super) const NEEDS_INITIALIZER: &str = "'__auto_type' declares a plain name, with an expression as its initialiser";
pub(super) const NO_FUNCTION_POINTERS: &str = "OpenCL C has no pointers to functions";

fn space_named(keyword: Symbol) -> Option<Space> {
    Some(match keyword {
        sym::GLOBAL => Space::Global,
        sym::LOCAL => Space::Local,
        sym::CONSTANT => Space::Constant,
        sym::PRIVATE => Space::Private,
        sym::GENERIC => Space::Generic,
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn type_name(&mut self, name: &ast::TypeName) -> Checked<Qualified> {
        let specified = self.specifiers(&name.specifiers)?;
        let (base, _) = self.base_for(&name.specifiers, specified, &name.declarator)?;
        self.derive(base, &name.declarator.derived, name.declarator.span)
    }

    /// Fits what [`Self::specifiers`] found to one declarator: the type that it derives from, and all its attributes.
    pub(super) fn base_for(
        &mut self,
        specifiers: &ast::Specifiers,
        (mut base, attributes): (Qualified, Attributes),
        declarator: &ast::Declarator,
    ) -> Checked<(Qualified, Attributes)> {
        // `typeof(*p) *q` points where `p` does, but `typeof(*p) x` is a new object.
        if matches!(specifiers.base.as_deref(), Some(BaseType::Typeof(_)))
            && !declarator.derived.iter().any(|step| matches!(step, Derived::Pointer(_)))
        {
            base.qualifiers.space = specifiers.qualifiers.iter().find_map(|word| space_named(word.symbol));
        }
        let attributes = self.attributes(&declarator.attributes, attributes);
        Ok((Qualified { ty: self.resized(base.ty, &attributes, declarator.span)?, ..base }, attributes))
    }

    /// The type that specifiers name, and their attributes.
    pub(super) fn specifiers(&mut self, specifiers: &ast::Specifiers) -> Checked<(Qualified, Attributes)> {
        let base = match specifiers.base.as_deref() {
            None => self.keyword_type(specifiers)?,
            Some(_) if !specifiers.words.is_empty() => {
                return self.fail(specifiers.span, "a declaration can have only one type");
            }
            Some(&BaseType::Named(name)) => match self.entities.get(name.symbol) {
                Some(&Entity::Typedef(ty)) => ty,
                Some(Entity::FunctionType(_)) => return self.fail(name.span, NO_FUNCTION_POINTERS),
                Some(Entity::Invalid) => return Err(Reported),
                _ => Type::builtin(self.text(name.symbol))
                    .map_or_else(|| self.unknown(name, "unknown type name"), Ok)?
                    .plain(),
            },
            Some(BaseType::Record(record)) => self.record(record)?.plain(),
            Some(BaseType::Enum { tag, members, attributes }) => {
                self.enumeration(*tag, members.as_deref(), attributes)?.plain()
            }
            Some(BaseType::Deduced) => return self.fail(specifiers.span, NEEDS_INITIALIZER),
            Some(BaseType::Typeof(operand)) => {
                let ty = self.type_of(operand)?;
                let is_replaced = specifiers.qualifiers.iter().any(|word| space_named(word.symbol).is_some());
                let space = ty.qualifiers.space.filter(|&space| space != Space::Private && !is_replaced);
                Qualified { qualifiers: Qualifiers { space, ..ty.qualifiers }, ..ty }
            }
        };
        Ok((
            self.qualify(base, &specifiers.qualifiers)?,
            self.attributes(&specifiers.attributes, Attributes::default()),
        ))
    }

    pub(super) fn type_of(&mut self, operand: &TypeOrExpr) -> Checked<Qualified> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => {
                let expr = self.expression(expr)?;
                let qualifiers = Qualifiers { is_long_long: expr.is_long_long, ..expr.place.unwrap_or_default() };
                Ok(Qualified { ty: expr.ty, qualifiers })
            }
        }
    }

    fn keyword_type(&mut self, specifiers: &ast::Specifiers) -> Checked<Qualified> {
        let has = |word| specifiers.words.contains(&word);
        let is_core = |word: &_| !matches!(*word, sym::SIGNED | sym::UNSIGNED | sym::INT);
        let core: Vec<_> = specifiers.words.iter().copied().filter(is_core).collect();
        let (bare, signed) = (core.len() == specifiers.words.len(), !has(sym::UNSIGNED));
        let scalar = match core[..] {
            _ if has(sym::SIGNED) && has(sym::UNSIGNED) => None,
            [] => Some(Scalar::integer(4, signed)),
            [sym::CHAR] if !has(sym::INT) => Some(Scalar::integer(1, signed)),
            [sym::SHORT] => Some(Scalar::integer(2, signed)),
            [sym::LONG, sym::LONG] if self.options.long_long_128 => return Ok(Type::Int128 { signed }.plain()),
            [sym::LONG] | [sym::LONG, sym::LONG] => Some(Scalar::integer(8, signed)),
            [sym::INT128] if !has(sym::INT) => return Ok(Type::Int128 { signed }.plain()),
            [sym::VOID] if bare => return Ok(Type::Void.plain()),
            [word] if bare => Scalar::named(self.text(word)),
            _ => None,
        };
        if specifiers.words.is_empty() {
            self.log.warning(specifiers.span, "the type is missing, so it is 'int'");
        }
        let Some(scalar) = scalar else { return self.fail(specifiers.span, "these words make no type of OpenCL C") };
        let qualifiers = Qualifiers { is_long_long: core == [sym::LONG; 2], ..Qualifiers::default() };
        Ok(Qualified { ty: Type::Value(scalar, 1), qualifiers })
    }

    pub(super) fn qualify(&mut self, mut ty: Qualified, words: &[Name]) -> Checked<Qualified> {
        for word in words {
            let space = space_named(word.symbol);
            if space.zip(ty.qualifiers.space).is_some_and(|(new, old)| new != old) {
                return self.fail(word.span, "a type can have only one address space");
            }
            ty.qualifiers.space = space.or(ty.qualifiers.space);
            match (word.symbol, &mut ty.ty) {
                (sym::CONST, _) => ty.qualifiers.is_const = true,
                (sym::VOLATILE, _) => ty.qualifiers.is_volatile = true,
                (sym::RESTRICT, _) => ty.qualifiers.is_restrict = true,
                (sym::READ_ONLY, Type::Image(_, access)) => *access = Access::ReadOnly,
                (sym::WRITE_ONLY, Type::Image(_, access)) => *access = Access::WriteOnly,
                (sym::READ_WRITE, Type::Image(_, access)) => *access = Access::ReadWrite,
                _ if space.is_none() => self.log.warning(word.span, "an access qualifier applies only to images"),
                _ => {}
            }
        }
        Ok(ty)
    }

    /// Applies the attributes that change an integer's width, or make a vector.
    fn resized(&mut self, mut ty: Type, attributes: &Attributes, span: Span) -> Checked<Type> {
        match attributes.integer_bytes {
            Some(16) if ty.is_integer() => ty = Type::Int128 { signed: ty.is_signed() },
            Some(bytes) if ty.is_integer() => ty = Type::Value(Scalar::integer(bytes, ty.is_signed()), 1),
            Some(_) => return self.wrong_type(span, "'mode' applies only to integers, not to", ty),
            None => {}
        }
        let from_bytes = attributes.vector_bytes.map(|bytes| bytes / ty.element().bytes());
        match (ty, attributes.vector_lanes.or(from_bytes)) {
            (_, None) => Ok(ty),
            (Type::Value(scalar, 1), Some(lanes @ (1..=4 | 8 | 16))) if scalar != Scalar::Bool => {
                Ok(Type::Value(scalar, lanes as u8))
            }
            _ => self.fail(span, "a vector has 2, 3, 4, 8 or 16 elements of an arithmetic type"),
        }
    }

    /// A pointer as the source writes one: since OpenCL C 2.0, it is generic unless it says otherwise.
    pub(super) fn declared_pointer(&mut self, pointee: Qualified) -> Type {
        let space = pointee.qualifiers.space.unwrap_or(self.options.default_pointer_space());
        self.program.types.pointer_to(pointee.in_space(space))
    }

    pub(super) fn derive(&mut self, mut ty: Qualified, steps: &[Derived], span: Span) -> Checked<Qualified> {
        for step in steps {
            if matches!(ty.ty, Type::Image(..)) {
                return self.fail(span, "there are no pointers to images, and no arrays of them");
            }
            ty = match step {
                Derived::Pointer(words) => {
                    let pointer = self.declared_pointer(ty).plain();
                    self.qualify(pointer, words)?
                }
                Derived::Array(length, _) => {
                    let length = length.as_ref().map(|length| self.array_length(length)).transpose()?;
                    Qualified { ty: self.array_of(ty.ty, length, span)?, ..ty }
                }
                Derived::Function { .. } => return self.fail(span, NO_FUNCTION_POINTERS),
            };
            self.limit_depth(ty.ty, span)?;
        }
        Ok(ty)
    }

    pub(super) fn limit_depth(&mut self, ty: Type, span: Span) -> Checked<()> {
        if self.program.types.depth(ty) > limits::MAX_NESTING {
            return self.fail(span, format!("the type is nested more than {} deep", limits::MAX_NESTING));
        }
        Ok(())
    }

    fn array_length(&mut self, length: &ast::Expr) -> Checked<u64> {
        let value = self.constant_value(length)?;
        match value.as_integer() {
            Some(length @ 0..) => Ok(u64::try_from(length).unwrap_or(u64::MAX)),
            Some(_) => self.fail(length.span, "an array's length cannot be negative"),
            None if value.ty.is_integer() => {
                self.fail(length.span, "OpenCL C has no variable-length arrays: the length must be a constant")
            }
            None => self.wrong_type(length.span, "an array's length must be an integer, not", value.ty),
        }
    }

    pub(super) fn array_of(&mut self, element: Type, length: Option<u64>, span: Span) -> Checked<Type> {
        let size = self.layout(element, span)?.size.max(1);
        self.object_size(length.unwrap_or(0).saturating_mul(size.into()), span)?;
        Ok(self.program.types.array_of(element, length.map(|length| length as u32)))
    }

    pub(super) fn object_size(&mut self, bytes: u64, span: Span) -> Checked<u32> {
        if bytes > limits::MAX_OBJECT_BYTES as u64 {
            return self.fail(span, format!("the type is larger than {} MiB", limits::MAX_OBJECT_BYTES >> 20));
        }
        Ok(bytes as u32)
    }

    /// A parameter's type, in which an array stands for a pointer.
    pub(super) fn parameter_type(&mut self, parameter: &ast::TypeName) -> Checked<Qualified> {
        let (steps, span) = (&parameter.declarator.derived[..], parameter.declarator.span);
        let specified = self.specifiers(&parameter.specifiers)?;
        let (base, _) = self.base_for(&parameter.specifiers, specified, &parameter.declarator)?;
        let (pointee, words) = match steps {
            [inner @ .., Derived::Array(_, words)] => (self.derive(base, inner, span)?, &words[..]),
            _ => {
                let ty = self.derive(base, steps, span)?;
                let Some((element, _)) = self.program.types.array(ty.ty) else { return Ok(ty) };
                (Qualified { ty: element, ..ty }, &[][..])
            }
        };
        let pointer = self.declared_pointer(pointee).plain();
        self.qualify(pointer, words)
    }
}
