//! Declarations and definitions of functions, and the signatures of kernels.

use super::attribute::Attributes;
use super::declarator::NO_FUNCTION_POINTERS;
use super::statement::FunctionState;
use super::tree::{FpgaAttributes, Function};
use super::{Checked, Checker, Entity};
use crate::abi::{ArgInfo, ArgKind, KernelInfo};
use crate::front::c::parse::ast::{self, BaseType, Derived, Name};
use crate::front::c::token::sym;
use crate::front::c::types::{Qualified, Type, Types};
use crate::front::diagnostic::Reported;
use crate::ir::Space;
use crate::limits;

/// Each parameter as it was written, and its type.
type Parameters<'d> = Vec<(&'d ast::TypeName, Qualified)>;

/// The type of a function.
#[derive(Clone, PartialEq)]
pub(super) struct Signature {
    result: Qualified,
    parameters: Vec<Qualified>,
}

impl Checker<'_> {
    /// Gives the function's index and its parameters, unless the declaration only repeats that of `printf`.
    pub(super) fn declare_function<'d>(
        &mut self,
        specifiers: &ast::Specifiers,
        base: Qualified,
        attributes: Attributes,
        declarator: &'d ast::Declarator,
    ) -> Checked<Option<(usize, Parameters<'d>)>> {
        let (Some(name), Some(Derived::Function { parameters, variadic })) =
            (declarator.name, declarator.derived.last())
        else {
            return Err(Reported);
        };
        if *variadic && self.text(name.symbol) == "printf" {
            return Ok(None);
        }
        let signature = self.signature(base, declarator)?;
        let index = self.declare_with_signature(name, specifiers, attributes, &signature)?;
        Ok(Some((index, parameters.iter().zip(signature.parameters).collect())))
    }

    /// `typedef int name(int);`
    pub(super) fn declare_function_type(
        &mut self,
        name: Name,
        base: Qualified,
        declarator: &ast::Declarator,
    ) -> Checked<()> {
        let signature = self.signature(base, declarator)?;
        self.function_types.push(signature);
        self.declare(name, Entity::FunctionType(self.function_types.len() - 1))
    }

    /// The function type that the specifiers name by a typedef, if they do.
    pub(super) fn function_type_named(&self, specifiers: &ast::Specifiers) -> Option<usize> {
        let BaseType::Named(name) = specifiers.base.as_deref()? else { return None };
        let Entity::FunctionType(index) = *self.entities.get(name.symbol)? else { return None };
        Some(index)
    }

    /// A prototype, or another typedef, of a function type that has a name.
    pub(super) fn declare_of_function_type(
        &mut self,
        specifiers: &ast::Specifiers,
        index: usize,
        ast::InitDeclarator { declarator, initializer }: &ast::InitDeclarator,
    ) -> Checked<()> {
        let name = declarator.name.ok_or(Reported)?;
        if !declarator.derived.is_empty() {
            return self.fail(name.span, NO_FUNCTION_POINTERS);
        } else if initializer.is_some() {
            return self.fail(name.span, "only a variable can have an initialiser");
        } else if specifiers.storage == Some(sym::TYPEDEF) {
            return self.declare(name, Entity::FunctionType(index));
        }
        let attributes = self.attributes(&specifiers.attributes, Attributes::default());
        let attributes = self.attributes(&declarator.attributes, attributes);
        self.declare_with_signature(name, specifiers, attributes, &self.function_types[index].clone()).map(drop)
    }

    fn signature(&mut self, base: Qualified, declarator: &ast::Declarator) -> Checked<Signature> {
        let (Some(name), [steps @ .., Derived::Function { parameters, variadic }]) =
            (declarator.name, &declarator.derived[..])
        else {
            return Err(Reported);
        };
        if *variadic {
            return self.fail(name.span, "OpenCL C has no functions with a variable number of arguments");
        } else if parameters.len() > limits::MAX_PARAMETERS {
            return self.fail(name.span, format!("a function can have at most {} parameters", limits::MAX_PARAMETERS));
        }
        let result = self.derive(base, steps, name.span)?;
        let mut types = self.each(parameters, Self::parameter)?;
        if matches!(types[..], [only] if only.ty == Type::Void) && parameters[0].declarator.name.is_none() {
            types.clear();
        }
        if let Some(index) = types.iter().position(|ty| ty.ty == Type::Void) {
            return self.fail(parameters[index].declarator.span, "a parameter cannot have the type 'void'");
        } else if matches!(result.ty, Type::Array(_) | Type::Image(..)) {
            return self.wrong_type(name.span, "a function cannot return", result.ty);
        }
        Ok(Signature { result, parameters: types })
    }

    fn declare_with_signature(
        &mut self,
        name: Name,
        specifiers: &ast::Specifiers,
        attributes: Attributes,
        signature: &Signature,
    ) -> Checked<usize> {
        let Signature { result: Qualified { ty: result, qualifiers }, parameters: ref types } = *signature;
        let index =
            self.function_with(name, types.iter().map(|ty| ty.ty).collect(), result, attributes.overloadable)?;
        let function = &mut self.program.functions[index];
        function.is_static |= specifiers.storage == Some(sym::STATIC);
        function.is_inline &= specifiers.inline && specifiers.storage != Some(sym::EXTERN);
        function.returns_long_long |= qualifiers.is_long_long;
        function.is_kernel |= specifiers.kernel;
        function.required_local_size = attributes.required_local_size.or(function.required_local_size);
        function.fpga.autorun |= attributes.fpga.autorun;
        function.fpga.single_item |= attributes.fpga.single_item;
        function.fpga.units = attributes.fpga.units.or(function.fpga.units);
        for attribute in attributes.spelled {
            if !function.kernel_attributes.contains(&attribute) {
                function.kernel_attributes.push(attribute);
            }
        }
        if function.is_kernel && result != Type::Void {
            self.log.error(name.span, "a kernel must return void");
        } else if function.is_kernel && function.is_static {
            self.log.error(name.span, "a kernel cannot be static");
        }
        self.declare(name, Entity::Function)?;
        Ok(index)
    }

    fn parameter(&mut self, parameter: &ast::TypeName) -> Checked<Qualified> {
        if parameter.specifiers.channel {
            return self
                .fail(parameter.declarator.span, "a channel cannot be a parameter; a function uses it by its name");
        }
        let ty = self.parameter_type(parameter)?;
        if ty.qualifiers.space() != Space::Private && !matches!(ty.ty, Type::Image(..) | Type::Sampler) {
            let message = "a parameter cannot have an address space; did you mean a pointer?";
            return self.fail(parameter.declarator.span, message);
        }
        Ok(ty.in_space(Space::Private))
    }

    /// Finds the function that an earlier declaration made, or makes it.
    fn function_with(&mut self, name: Name, parameters: Vec<Type>, result: Type, overloadable: bool) -> Checked<usize> {
        let (text, types) = (self.text(name.symbol), &self.program.types);
        let overloads = self.functions_named.entry(name.symbol).or_default();
        for &index in overloads.iter() {
            let old = &self.program.functions[index];
            let all_are = |related: fn(&Types, Type, Type) -> bool| {
                old.parameters.len() == parameters.len()
                    && old.parameters.iter().zip(&parameters).all(|(&a, &b)| related(types, a, b))
            };
            let is_same = match overloadable || old.overloadable {
                true if !all_are(Types::same) => continue,
                true => true,
                false => all_are(Types::compatible),
            };
            return match is_same && types.compatible(old.result, result) {
                true => Ok(index),
                false => self.fail(name.span, format!("conflicting types for '{text}'")),
            };
        }
        if overloads.len() == limits::MAX_OVERLOADS {
            return self.fail(name.span, format!("'{text}' has more than {} overloads", limits::MAX_OVERLOADS));
        }
        let spelled = || parameters.iter().map(|&ty| types.name(ty)).collect::<Vec<_>>().join(", ");
        overloads.push(self.program.functions.len());
        self.program.functions.push(Function {
            symbol: if overloadable { format!("{text}({})", spelled()).into() } else { text.into() },
            parameters,
            result,
            overloadable,
            returns_long_long: false,
            is_static: false,
            is_inline: true,
            is_kernel: false,
            kernel_attributes: Vec::new(),
            required_local_size: None,
            fpga: FpgaAttributes::default(),
            body: None,
        });
        Ok(self.program.functions.len() - 1)
    }

    pub(super) fn define_function(&mut self, definition: &ast::FunctionDefinition) -> Checked<()> {
        let ast::FunctionDefinition { specifiers, declarator, body, forbids_contraction } = definition;
        let name = declarator.name.ok_or(Reported)?;
        let specified = self.specifiers(specifiers)?;
        let (base, attributes) = self.base_for(specifiers, specified, declarator)?;
        let Some((index, parameters)) = self.declare_function(specifiers, base, attributes, declarator)? else {
            return self.fail(name.span, "'printf' cannot be redefined");
        };
        let function = &self.program.functions[index];
        let (result, is_kernel, symbol) = (function.result, function.is_kernel, function.symbol.clone());
        if function.body.is_some() {
            return self.fail(name.span, format!("redefinition of '{}'", self.text(name.symbol)));
        } else if result != Type::Void {
            self.layout(result, name.span)?;
        }
        self.function = FunctionState::new(name.symbol, result, is_kernel);
        let block = self.scoped(|checker| {
            for &(ast::TypeName { declarator, .. }, ty) in &parameters {
                let variable = checker.new_variable(declarator.name.map_or("_", |name| checker.text(name.symbol)), ty);
                checker.layout(ty.ty, declarator.span).ok();
                declarator.name.map(|name| checker.declare(name, Entity::Variable(variable, ty)));
            }
            checker.block(body)
        });
        self.program.functions[index].body = Some(self.finish_body(block, *forbids_contraction));
        self.places.insert(symbol.clone(), name.span);
        if is_kernel {
            let args = self.each(&parameters, |checker, &(syntax, ty)| checker.kernel_argument(syntax, ty))?;
            let function = &self.program.functions[index];
            let (required_local_size, attributes) =
                (function.required_local_size, function.kernel_attributes.join(" "));
            let kernel = KernelInfo {
                name: symbol.to_string(),
                args,
                required_local_size,
                attributes,
                uneven_groups: self.options.version >= 200 && !self.options.uniform_groups,
                local_bytes: 0,
                single_item: function.fpga.single_item,
                autorun: function.fpga.autorun.then(|| function.fpga.units.unwrap_or([1; 3])),
                is_stepped: function.fpga.autorun,
                operations: 0,
            };
            self.check_autorun(&kernel, name.span)?;
            self.kernels.push(kernel);
        }
        Ok(())
    }

    fn kernel_argument(&mut self, syntax: &ast::TypeName, ty: Qualified) -> Checked<ArgInfo> {
        let (types, span) = (&self.program.types, syntax.declarator.span);
        let pointee = types.pointee(ty.ty);
        let kind = match (ty.ty, pointee) {
            (_, Some(Qualified { ty, qualifiers })) => {
                if matches!(qualifiers.space(), Space::Private | Space::Generic) {
                    return self.fail(
                        span,
                        "a kernel's pointer argument must point to __global, __constant or __local memory",
                    );
                }
                let element = matches!(ty, Type::Value(..)).then(|| (ty.element(), ty.lanes()));
                ArgKind::Pointer { space: qualifiers.space(), element, element_size: types.size(ty) }
            }
            (Type::Value(scalar, lanes), _) if ty.ty != Type::BOOL => ArgKind::Value { scalar, lanes },
            (Type::Int128 { .. }, _) => ArgKind::Value { scalar: ty.ty.element(), lanes: 2 },
            (Type::Record(_), _) => ArgKind::Struct { size: types.size(ty.ty), align: types.align(ty) },
            (Type::Image(kind, access), _) => ArgKind::Image { kind, access },
            (Type::Sampler, _) => ArgKind::Sampler,
            _ => return self.wrong_type(span, "a kernel's argument cannot have the type", ty.ty),
        };
        let tagged = |keyword, tag: Option<Name>| format!("{keyword} {}", tag.map_or("", |tag| self.text(tag.symbol)));
        let base = match syntax.specifiers.base.as_deref() {
            Some(BaseType::Named(name)) => self.text(name.symbol).to_owned(),
            Some(BaseType::Record(record)) => tagged(if record.is_union { "union" } else { "struct" }, record.tag),
            Some(BaseType::Enum { tag, .. }) => tagged("enum", *tag),
            _ => {
                let inner = |&ty: &Type| types.pointee(ty).map(|to| to.ty).or_else(|| Some(types.array(ty)?.0));
                std::iter::successors(Some(ty.ty), inner).last().map_or(String::new(), |ty| types.name(ty))
            }
        };
        let target = pointee.map(|pointee| pointee.qualifiers).unwrap_or_default();
        Ok(ArgInfo {
            name: syntax.declarator.name.map_or("", |name| self.text(name.symbol)).into(),
            type_name: base + &"*".repeat(syntax.declarator.derived.len()),
            kind,
            is_const: target.is_read_only(),
            is_restrict: pointee.is_some() && ty.qualifiers.is_restrict,
            is_volatile: target.is_volatile,
            fields: pointee.map_or_else(Vec::new, |pointee| self.numeric_fields(pointee.ty)),
            is_signless: false,
        })
    }
}
