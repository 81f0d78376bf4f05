//! Declarations of typedefs and variables.

use super::attribute::Attributes;
use super::declarator::NEEDS_INITIALIZER;
use super::initializer::Contents;
use super::tree::{Expr, ExprKind, Variable};
use super::{Checked, Checker, Entity};
use crate::front::c::parse::ast::{self, Derived, Name};
use crate::front::c::token::sym;
use crate::front::c::types::{Qualified, Qualifiers, Type};
use crate::front::diagnostic::Reported;
use crate::front::source::Span;
use crate::ir::{MemoryAccess, Space};

/// With more constant items than this, a variable is copied from a constant, not filled store by store.
const MAX_STORES: usize = 64;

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
                let function_type = self.function_type_named(specifiers);
                let is_deduced = matches!(specifiers.base.as_deref(), Some(ast::BaseType::Deduced)) && !list.is_empty();
                let specified = (function_type.is_none() && !is_deduced).then(|| self.specifiers(specifiers));
                for item in list {
                    let checked = match (specified.clone(), function_type) {
                        (Some(specified), _) => {
                            specified.and_then(|specified| self.declarator(specifiers, specified, item))
                        }
                        (None, Some(index)) => self.declare_of_function_type(specifiers, index, item).map(|()| None),
                        (None, None) => self.deduced_variable(specifiers, item),
                    };
                    match checked {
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

    /// A variable of the type of its initialiser.
    fn deduced_variable(&mut self, specifiers: &ast::Specifiers, item: &ast::InitDeclarator) -> Checked<Option<Expr>> {
        let (Some(ast::Initializer::Expr(expr)), [], []) =
            (&item.initializer, &item.declarator.derived[..], &specifiers.words[..])
        else {
            return self.fail(item.declarator.span, NEEDS_INITIALIZER);
        };
        let is_constant = self.entities.depth() == 0
            || specifiers.storage == Some(sym::STATIC)
            || specifiers.qualifiers.iter().any(|word| word.symbol == sym::CONSTANT);
        let value = if is_constant { self.constant_value(expr) } else { self.value(expr) }?;
        let qualifiers = Qualifiers { is_long_long: value.is_long_long, ..Qualifiers::default() };
        let ty = self.qualify(Qualified { ty: value.ty, qualifiers }, &specifiers.qualifiers)?;
        let attributes = self.attributes(&specifiers.attributes, Attributes::default());
        self.deduced_value = Some(value);
        let action = self.declarator(specifiers, (ty, attributes), item);
        self.deduced_value = None;
        action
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
        let is_function = matches!(declarator.derived.last(), Some(Derived::Function { .. }));
        if initializer.is_some() && (is_typedef || is_function) {
            return self.fail(name.span, "only a variable can have an initialiser");
        } else if is_function && is_typedef {
            return self.declare_function_type(name, base, declarator).map(|()| None);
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
        let has_variables = self.options.has_generic_space();
        let is_constant = ty.ty == Type::Sampler || (ty.qualifiers.is_const && !has_variables);
        let mut declare_in =
            |space| self.declare_global(specifiers, name, ty.in_space(space), initializer).map(|()| None);
        match ty.qualifiers.space {
            Some(Space::Constant) => declare_in(Space::Constant),
            None | Some(Space::Global) if is_static && is_constant => declare_in(Space::Constant),
            None | Some(Space::Global) if is_static && has_variables => match ty.ty {
                Type::Image(..) | Type::Event => {
                    self.wrong_type(name.span, "no variable in global memory can be a", ty.ty)
                }
                _ => declare_in(Space::Global),
            },
            Some(Space::Local) if self.entities.depth() > 0 => match initializer {
                _ if !self.function.is_kernel => self.fail(name.span, "only a kernel can declare a __local variable"),
                Some(_) => self.fail(name.span, "a __local variable cannot have an initialiser"),
                None => self.variable(name, ty, None),
            },
            None | Some(Space::Global) if is_static => self.fail(
                name.span,
                "a program-scope or static variable must be in the __constant address space; -cl-std=CL2.0 and \
                 -cl-std=CL3.0 allow __global ones",
            ),
            _ if is_static => self.fail(
                name.span,
                "a program-scope or static variable must be in the __constant or __global address space",
            ),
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
        let is_large = items.len() > MAX_STORES;
        if (is_fixed || is_large) && items.iter().all(|item| item.1.bits().is_some()) && size <= 1 << 20 {
            let name = self.function.body.variables[variable].name.clone();
            let constant = self.new_constant(&name, complete, true);
            self.fill_constant(constant, &items, span)?;
            self.function.body.variables[variable].same_as = is_fixed.then_some(constant);
            if is_large {
                let address = Box::new(Expr::new(ExprKind::Constant(constant), Type::SIZE, span));
                let reach = MemoryAccess::new(Space::Constant, self.program.types.align(ty));
                (clear, items) = (false, vec![(0, Expr::new(ExprKind::Deref(address, reach), complete, span))]);
            }
        }
        let action = Expr::new(ExprKind::Initialize { variable, clear, items }, Type::Void, span);
        Ok((action, Qualified { ty: complete, ..ty }))
    }
}
