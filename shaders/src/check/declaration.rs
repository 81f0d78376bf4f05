//! Declarations of typedefs, variables and constants.

use super::attribute::Attributes;
use super::initializer::Contents;
use super::tree::{Constant, Expr, ExprKind, Variable};
use super::types::{Qualified, Type};
use super::{Checked, Checker, Entity};
use crate::diagnostic::Reported;
use crate::ir::{self, Reach, Space};
use crate::limits;
use crate::parse::ast::{self, Derived, Name};
use crate::preprocess::token::sym;
use crate::source::Span;

/// With more constant items than this, a variable is copied from a constant, not filled store by store.
const MOST_STORES: usize = 64;

/// The bytes of a constant expression, and the pointers among them.
type Image = (Vec<u8>, Vec<(u32, ir::Symbol)>);

impl Checker<'_> {
    /// Checks a declaration, and adds what it does at run time to `actions`.
    pub(super) fn declaration(&mut self, declaration: &ast::Declaration, actions: &mut Vec<Expr>) {
        match declaration {
            ast::Declaration::StaticAssert(condition, message) => drop(self.static_assert(condition, message)),
            ast::Declaration::Function(definition) => {
                if self.define_function(definition).is_err() {
                    self.declare_invalid(definition.declarator.name);
                }
            }
            ast::Declaration::List(specifiers, list) => {
                if let (Some(ast::BaseType::Record(record)), []) = (specifiers.base.as_deref(), &list[..]) {
                    self.declare_tag(record);
                }
                let specified = self.specifiers(specifiers);
                for item in list {
                    match specified.clone().and_then(|specified| self.declarator(specifiers, specified, item)) {
                        Ok(action) => actions.extend(action),
                        Err(Reported) => self.declare_invalid(item.declarator.name),
                    }
                }
            }
        }
    }

    pub(super) fn declare_invalid(&mut self, name: Option<Name>) {
        if let Some(name) = name.filter(|name| self.entities.get_innermost(name.symbol).is_none()) {
            self.entities.declare(name.symbol, Entity::Invalid);
        }
    }

    pub(super) fn static_assert(&mut self, condition: &ast::Expr, message: &str) -> Checked<()> {
        match self.integer_constant(condition)? {
            0 => self.fail(condition.span, format!("static assertion failed: {message}")),
            _ => Ok(()),
        }
    }

    fn declarator(
        &mut self,
        specifiers: &ast::Specifiers,
        specified: (Qualified, Attributes),
        ast::InitDeclarator { declarator, initializer }: &ast::InitDeclarator,
    ) -> Checked<Option<Expr>> {
        let (name, initializer) = (declarator.name.ok_or(Reported)?, initializer.as_ref());
        let (base, attributes) = self.base_for(specifiers, specified, declarator)?;
        let is_typedef = specifiers.storage == Some(sym::TYPEDEF);
        let is_function = matches!(declarator.derived.last(), Some(Derived::Function { .. })) && !is_typedef;
        if initializer.is_some() && (is_typedef || is_function) {
            return self.fail(name.span, "only a variable can have an initialiser");
        } else if is_function {
            return self.declare_function(specifiers, base, attributes, declarator).map(|_| None);
        } else if specifiers.kernel {
            return self.fail(name.span, "only a function can be a kernel");
        }
        let mut ty = self.derive(base, &declarator.derived, name.span)?;
        if is_typedef && specifiers.channel {
            return self.fail(name.span, "a channel has no type that could be named");
        } else if is_typedef {
            ty.qualifiers.align = attributes.aligned.or(ty.qualifiers.align);
            if let Type::Record(id) = ty.ty
                && self.program.types.record(id).name.ends_with('>')
            {
                self.program.types.record_mut(id).name = self.text(name.symbol).into();
            }
            return self.declare(name, Entity::Typedef(ty)).map(|()| None);
        }
        if specifiers.channel && (self.entities.depth() > 0 || initializer.is_some()) {
            return self.fail(name.span, "a channel is declared at program scope, with no initialiser");
        } else if specifiers.channel {
            return self.declare_channel(name, ty, &attributes).map(|()| None);
        }
        ty.qualifiers.align = attributes.aligned.max(ty.qualifiers.align);
        let is_static = self.entities.depth() == 0 || matches!(specifiers.storage, Some(sym::STATIC | sym::EXTERN));
        match ty.qualifiers.space {
            Some(Space::Constant) => self.constant(specifiers, name, ty, initializer).map(|()| None),
            None | Some(Space::Global) if is_static && (ty.qualifiers.is_const || ty.ty == Type::Sampler) => {
                self.constant(specifiers, name, ty, initializer).map(|()| None)
            }
            Some(Space::Local) if self.entities.depth() > 0 => match initializer {
                _ if !self.function.is_kernel => self.fail(name.span, "only a kernel can declare a __local variable"),
                Some(_) => self.fail(name.span, "a __local variable cannot have an initialiser"),
                None => self.variable(name, ty, None),
            },
            _ if is_static => {
                self.fail(name.span, "a program-scope or static variable must be in the __constant address space")
            }
            None | Some(Space::Private) => self.variable(name, ty.in_space(Space::Private), initializer),
            _ => self.fail(name.span, "a function's variable cannot be in this address space; did you mean a pointer?"),
        }
    }

    pub(super) fn new_variable(&mut self, name: &str, ty: Qualified) -> usize {
        let variables = &mut self.function.body.variables;
        variables.push(Variable { name: name.into(), ty: ty.ty, space: ty.qualifiers.space(), same_as: None });
        variables.len() - 1
    }

    fn variable(&mut self, name: Name, ty: Qualified, initializer: Option<&ast::Initializer>) -> Checked<Option<Expr>> {
        if initializer.is_none() || self.program.types.array(ty.ty).is_none() {
            self.layout(ty.ty, name.span)?;
        }
        let variable = self.new_variable(self.text(name.symbol), ty);
        self.declare(name, Entity::Variable(variable, ty))?;
        let Some(initializer) = initializer else { return Ok(None) };
        let (action, ty) = self.initialize_variable(variable, ty, initializer, name.span)?;
        self.entities.declare(name.symbol, Entity::Variable(variable, ty));
        Ok(Some(action))
    }

    /// Also gives the variable's type, which now has a length if it is an array.
    pub(super) fn initialize_variable(
        &mut self,
        variable: usize,
        ty: Qualified,
        initializer: &ast::Initializer,
        span: Span,
    ) -> Checked<(Expr, Qualified)> {
        let Contents { ty: complete, mut items } = self.contents(ty.ty, initializer)?;
        self.function.body.variables[variable].ty = complete;
        let size = self.program.types.size(complete);
        let mut filled = 0;
        let is_dense = items
            .iter()
            .all(|(offset, item)| *offset == std::mem::replace(&mut filled, offset + self.program.types.size(item.ty)));
        let mut clear = !is_dense || filled < size;
        let is_fixed = ty.qualifiers.is_const && !ty.qualifiers.is_volatile;
        let is_large = items.len() > MOST_STORES;
        if (is_fixed || is_large) && items.iter().all(|item| item.1.bits().is_some()) && size <= 1 << 20 {
            let name = self.function.body.variables[variable].name.clone();
            let constant = self.new_constant(&name, complete, true);
            self.fill_constant(constant, &items, span)?;
            self.function.body.variables[variable].same_as = is_fixed.then_some(constant);
            if is_large {
                let address = Box::new(Expr::new(ExprKind::Constant(constant), Type::SIZE, span));
                let reach = Reach::new(Space::Constant, self.program.types.align(ty));
                (clear, items) = (false, vec![(0, Expr::new(ExprKind::Deref(address, reach), complete, span))]);
            }
        }
        let action = Expr::new(ExprKind::Initialize { variable, clear, items }, Type::Void, span);
        Ok((action, Qualified { ty: complete, ..ty }))
    }

    /// A constant without a value yet. An `internal` one gets a symbol that no other has.
    pub(super) fn new_constant(&mut self, name: &str, ty: Type, internal: bool) -> usize {
        let index = self.program.constants.len();
        let name = if internal { format!("{name}.{index}").into() } else { name.into() };
        let global = ir::Global { name, exported: !internal, bytes: Vec::new(), pointers: Vec::new() };
        self.program.constants.push(Constant { global, ty, is_defined: false });
        index
    }

    fn constant(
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
        let old = &mut self.program.constants[index];
        old.global.exported &= specifiers.storage != Some(sym::STATIC);
        let (old_type, was_defined, symbol) = (old.ty, old.is_defined, old.global.name.clone());
        if !self.program.types.compatible(old_type, ty.ty) || (was_defined && initializer.is_some()) {
            return self.fail(name.span, format!("redefinition of '{text}'"));
        }
        let complete = if self.program.types.layout(old_type).is_some() { old_type } else { ty.ty };
        let ty = Qualified { ty: complete, ..ty }.in_space(Space::Constant);
        self.declare(name, Entity::Constant(index, ty))?;
        match initializer {
            Some(initializer) => {
                let ty = Qualified { ty: self.initialize_constant(index, complete, initializer, name.span)?, ..ty };
                self.entities.declare(name.symbol, Entity::Constant(index, ty));
                self.places.insert(symbol, name.span);
                Ok(())
            }
            None if is_extern || was_defined => Ok(()),
            None => self.fail(name.span, "a variable in the __constant address space must be initialised"),
        }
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
        if self.constant_bytes > limits::CONSTANT_BYTES {
            return self
                .fail(span, format!("the program's constants take more than {} MiB", limits::CONSTANT_BYTES >> 20));
        }
        let (mut bytes, mut pointers) = (vec![0; size], std::collections::BTreeMap::new());
        for (offset, item) in items {
            let Some((value, inner)) = self.image_of(item) else {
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

    fn image_of(&self, expr: &Expr) -> Option<Image> {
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
                let (Constant { global, .. }, offset) = address(pointer)?;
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
