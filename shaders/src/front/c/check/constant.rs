//! Program-scope and static variables, and string literals: their symbols and their bytes.

use super::initializer::Contents;
use super::tree::{Constant, Expr, ExprKind};
use super::{Checked, Checker, Entity};
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::token::sym;
use crate::front::c::types::{Qualified, Type};
use crate::front::source::Span;
use crate::ir::{self, Space};
use crate::limits;

/// The bytes of a constant expression, and the pointers among them.
type Encoded = (Vec<u8>, Vec<(u32, ir::Symbol)>);

impl Checker<'_> {
    /// A constant without a value yet. An `internal` one gets a symbol that no other has.
    pub(super) fn new_constant(&mut self, name: &str, ty: Type, internal: bool) -> usize {
        let index = self.program.constants.len();
        let name = if internal { format!("{name}.{index}").into() } else { name.into() };
        let global = ir::Global {
            name,
            exported: !internal,
            space: Space::Constant,
            writable: false,
            bytes: Vec::new(),
            pointers: Vec::new(),
        };
        self.program.constants.push(Constant { global, ty, is_defined: false, is_tentative: false });
        index
    }

    /// `ty` is in the constant or the global address space.
    pub(super) fn declare_global(
        &mut self,
        specifiers: &ast::Specifiers,
        name: Name,
        ty: Qualified,
        initializer: Option<&ast::Initializer>,
    ) -> Checked<()> {
        let (text, is_extern) = (self.text(name.symbol), specifiers.storage == Some(sym::EXTERN));
        let has_linkage = self.entities.depth() == 0 || is_extern;
        let index = match self.constants_named.get(&name.symbol) {
            Some(&index) if has_linkage => index,
            _ => self.new_constant(text, ty.ty, !has_linkage),
        };
        if has_linkage {
            self.constants_named.insert(name.symbol, index);
        }
        let (space, old) = (ty.qualifiers.space(), &mut self.program.constants[index]);
        let writable = space == Space::Global && (!ty.qualifiers.is_const || ty.qualifiers.is_volatile);
        old.global.exported &= specifiers.storage != Some(sym::STATIC);
        let is_other_kind = old.is_defined && (old.global.space, old.global.writable) != (space, writable);
        (old.global.space, old.global.writable) = (space, writable);
        let (old_type, was_defined, symbol) = (old.ty, old.is_defined, old.global.name.clone());
        let has_two_values = was_defined && !old.is_tentative && initializer.is_some();
        if !self.program.types.compatible(old_type, ty.ty) || is_other_kind || has_two_values {
            return self.fail(name.span, format!("redefinition of '{text}'"));
        }
        let mut ty =
            Qualified { ty: if self.program.types.layout(old_type).is_some() { old_type } else { ty.ty }, ..ty };
        self.declare(name, Entity::Constant(index, ty))?;
        match initializer {
            Some(initializer) => ty.ty = self.initialize_constant(index, ty.ty, initializer, name.span)?,
            None if is_extern || was_defined => return Ok(()),
            None if space == Space::Constant => {
                return self.fail(name.span, "a variable in the __constant address space must be initialised");
            }
            None => {
                self.program.constants[index].ty = ty.ty;
                self.fill_constant(index, &[], name.span)?;
            }
        }
        self.program.constants[index].is_tentative = initializer.is_none();
        self.entities.declare(name.symbol, Entity::Constant(index, ty));
        self.places.insert(symbol, name.span);
        Ok(())
    }

    /// Gives a constant its value, and returns its complete type.
    pub(super) fn initialize_constant(
        &mut self,
        index: usize,
        ty: Type,
        initializer: &ast::Initializer,
        span: Span,
    ) -> Checked<Type> {
        let Contents { ty, items } = self.needing_constant(|checker| checker.contents(ty, initializer))?;
        self.program.constants[index].ty = ty;
        self.fill_constant(index, &items, span).map(|()| ty)
    }

    pub(super) fn fill_constant(&mut self, index: usize, items: &[(u32, Expr)], span: Span) -> Checked<()> {
        let size = self.layout(self.program.constants[index].ty, span)?.size as usize;
        self.constant_bytes += size;
        if self.constant_bytes > limits::MAX_CONSTANT_BYTES {
            return self.fail(
                span,
                format!(
                    "the program's constants and variables take more than {} MiB",
                    limits::MAX_CONSTANT_BYTES >> 20
                ),
            );
        }
        let (mut bytes, mut pointers) = (vec![0; size], std::collections::BTreeMap::new());
        for (offset, item) in items {
            let Some((value, inner)) = self.encode(item) else {
                return self.fail(item.span, "this initialiser is not a constant");
            };
            let end = offset + value.len() as u32;
            bytes[*offset as usize..end as usize].copy_from_slice(&value);
            pointers.extract_if(*offset..end, |_, _| true).for_each(drop);
            pointers.extend(inner.into_iter().map(|(at, target)| (offset + at, target)));
        }
        let constant = &mut self.program.constants[index];
        (constant.global.bytes, constant.global.pointers) = (bytes, pointers.into_iter().collect());
        constant.is_defined = true;
        Ok(())
    }

    fn encode(&self, expr: &Expr) -> Option<Encoded> {
        let address = |pointer: &Expr| match pointer.base_and_offset() {
            (&Expr { kind: ExprKind::Constant(index), .. }, Some(offset)) => {
                Some((&self.program.constants[index], offset))
            }
            _ => None,
        };
        match &expr.kind {
            ExprKind::Literal(bits) => {
                let width = expr.ty.element().bytes() as usize;
                Some((bits.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(width)).collect(), Vec::new()))
            }
            ExprKind::Deref(pointer, _) => {
                let (Constant { global, .. }, offset) = address(pointer).filter(|(from, _)| !from.global.writable)?;
                let start = u32::try_from(offset).ok()?;
                let range = start..start.checked_add(self.program.types.size(expr.ty))?;
                let bytes = global.bytes.get(range.start as usize..range.end as usize)?.to_vec();
                let inside = global.pointers.iter().filter(|(at, _)| range.contains(at) && at + 8 <= range.end);
                Some((bytes, inside.map(|(at, target)| (at - start, target.clone())).collect()))
            }
            _ => address(expr).map(|(to, offset)| (offset.to_le_bytes().into(), vec![(0, to.global.name.clone())])),
        }
    }

    /// The array that a string literal stands for. Equal strings share one.
    pub(super) fn string(&mut self, bytes: &[u8], span: Span) -> Checked<Expr> {
        let ty = self.array_of(Type::CHAR, Some(bytes.len() as u64 + 1), span)?;
        let index = self.strings.get(bytes).copied().unwrap_or_else(|| {
            let index = self.new_constant("string", ty, true);
            self.program.constants[index].global.bytes = [bytes, &[0]].concat();
            self.program.constants[index].is_defined = true;
            self.strings.insert(bytes.to_vec(), index);
            index
        });
        Ok(self.object(ExprKind::Constant(index), ty.plain().in_space(Space::Constant), span))
    }
}
