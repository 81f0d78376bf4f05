//! Calls of the program's functions and of built-in ones.

use super::convert::{promoted, space_converts};
use super::fold::fold_builtin;
use super::tree::{Expr, ExprKind};
use super::{Checked, Checker, Entity};
use crate::abi::Scalar;
use crate::front::builtins::{self, Overload, Shape};
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::types::Type;
use crate::front::diagnostic::Reported;
use crate::front::source::Span;

impl Checker<'_> {
    pub(super) fn call(&mut self, name: Name, arguments: &[ast::Expr], span: Span) -> Checked<Expr> {
        let text = self.text(name.symbol);
        match (self.entities.get(name.symbol), text.strip_prefix("__builtin_")) {
            (Some(Entity::Function), _) => {
                let arguments = self.each(arguments, Self::value)?;
                self.call_declared(name, arguments, span)
            }
            (Some(Entity::Invalid), _) => Err(Reported),
            (Some(_), _) => self.fail(name.span, format!("'{text}' is not a function")),
            (None, Some(bare)) => self.compiler_builtin(bare, name, arguments, span),
            (None, None) if text == "get_compute_id" => self.compute_id(arguments, span),
            (None, None) if let Some(transfer) = super::channel::transfer_named(text) => {
                self.transfer(transfer, name, arguments, span)
            }
            (None, None) if let Some(space) = super::generic::space_tested_by(text) => {
                self.test_space(name, space, arguments, span)
            }
            (None, None) => {
                let arguments = self.each(arguments, Self::value);
                if !builtins::is_builtin(text) {
                    let is_later = self.defined_functions.contains(&name.symbol);
                    let what = if is_later {
                        "a prototype must come before this call of"
                    } else {
                        "call to undeclared function"
                    };
                    return self.unknown(name, what);
                }
                self.call_builtin(text, arguments?, span)
            }
        }
    }

    /// How far `value` is from being a `to`, or `None` if it cannot become one.
    fn conversion_cost(&self, value: &Expr, to: Type) -> Option<u32> {
        let types = &self.program.types;
        if let (Some(a), Some(b), false) = (types.pointee(value.ty), types.pointee(to), self.is_null(value)) {
            let (from, to) = (a.qualifiers, b.qualifiers);
            let pointee = match types.compatible(a.ty, b.ty) {
                true => 0,
                false if a.ty == Type::Void || b.ty == Type::Void => 200,
                false => 2000,
            };
            let gained = u32::from(from.is_const != to.is_const) + u32::from(from.is_volatile != to.is_volatile);
            let lost = u32::from(from.is_const && !to.is_read_only()) * 1000;
            return space_converts(from.space(), to.space())
                .then_some(pointee + gained + lost + u32::from(from.space != to.space) * 5);
        }
        match (value.ty, to) {
            _ if value.ty == to => Some(0),
            (Type::Value(Scalar::Float, 1), Type::Value(Scalar::Double, 1)) => Some(100),
            (Type::Value(Scalar::Half, 1), Type::Value(Scalar::Float, 1)) => Some(100),
            (from, _) if promoted(from) == to => Some(100),
            (Type::Pointer(_), Type::BOOL) => Some(200),
            (from, _) if from.is_arithmetic() && to.is_arithmetic() => Some(200),
            (Type::Value(from, 1), Type::Value(to, _)) => Some(300 + u32::from(from != to)),
            (_, Type::Pointer(_) | Type::Event) if self.is_null(value) => Some(200),
            (from, Type::Sampler) if from.is_integer() => Some(200),
            _ => None,
        }
    }

    fn call_declared(&mut self, name: Name, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let (text, overloads) = (self.text(name.symbol), &self.functions_named[&name.symbol]);
        let cost = |&index: &usize| {
            let parameters = &self.program.functions[index].parameters;
            let costs = arguments.iter().zip(parameters).map(|(argument, &ty)| self.conversion_cost(argument, ty));
            Some((costs.sum::<Option<u32>>().filter(|_| parameters.len() == arguments.len())?, index))
        };
        let mut viable: Vec<(u32, usize)> = overloads.iter().filter_map(cost).collect();
        viable.sort_unstable();
        let only = overloads
            .first()
            .copied()
            .filter(|&index| overloads.len() == 1 && !self.program.functions[index].overloadable);
        // A program may add overloads to a built-in function, or just repeat its prototype.
        if builtins::is_builtin(text) {
            let shapes = self.shapes(&arguments);
            let is_defined = self.defined_functions.contains(&name.symbol);
            let prefers = |overload: Overload| match viable.first() {
                Some(&(cost, _)) if is_defined => cost >= 100 && only.is_none() && overload.params == shapes,
                _ => true,
            };
            if builtins::resolve(text, &shapes).is_ok_and(prefers) {
                return self.call_builtin(text, arguments, span);
            }
        }
        let index = match (&viable[..], only) {
            (_, Some(index)) => index,
            ([(best, _), (second, _), ..], _) if best == second => {
                return self.fail(span, format!("the call to '{text}' is ambiguous"));
            }
            (&[(_, index), ..], _) => index,
            ([], _) => {
                let types: Vec<String> = arguments.iter().map(|argument| self.spell(argument.ty)).collect();
                return self.fail(span, format!("no matching function for call to '{text}({})'", types.join(", ")));
            }
        };
        let function = &self.program.functions[index];
        let (parameters, result, is_long_long) =
            (function.parameters.clone(), function.result, function.returns_long_long);
        self.places.entry(function.symbol.clone()).or_insert(name.span);
        if parameters.len() != arguments.len() {
            return self.fail(
                span,
                format!("'{text}' takes {} arguments, but was given {}", parameters.len(), arguments.len()),
            );
        } else if result != Type::Void {
            self.layout(result, span)?;
        }
        let converted: Vec<_> =
            arguments.into_iter().zip(parameters).map(|(value, ty)| self.assignable(value, ty)).collect();
        let call = ExprKind::Call(index, converted.into_iter().collect::<Checked<_>>()?);
        Ok(Expr::new(call, result, span).long_long_if(is_long_long))
    }

    fn shapes(&self, arguments: &[Expr]) -> Vec<Shape> {
        arguments.iter().map(|argument| self.program.types.shape(argument.ty)).collect()
    }

    pub(super) fn call_builtin(&mut self, name: &str, mut arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        if let Some(wide) = arguments.iter().find(|argument| argument.ty.is_int128()) {
            return self.wrong_type(wide.span, &format!("'{name}' takes no argument of type"), wide.ty);
        }
        match &arguments[..] {
            [value] if name.starts_with("as_") && value.ty.is_pointer() => {
                arguments = vec![arguments.remove(0).converted(Type::SIZE)];
            }
            [value] if name == "abs" && value.ty.lanes() == 1 && value.ty.element().is_float() => {
                self.log.warning(span, "'abs' drops the fraction of its argument; did you mean 'fabs'?");
            }
            _ => {}
        }
        let overload = builtins::resolve(name, &self.shapes(&arguments)).or_else(|message| self.fail(span, message))?;
        let convert = |(argument, shape): (Expr, &Shape)| match *shape {
            Shape::Value(scalar, lanes) => argument.converted(Type::Value(scalar, lanes)),
            _ => argument,
        };
        let arguments: Vec<Expr> = arguments.into_iter().zip(&overload.params).map(convert).collect();
        let result = match overload.result {
            Shape::Value(scalar, lanes) => Type::Value(scalar, lanes),
            Shape::Event => Type::Event,
            _ => Type::Void,
        };
        let folded = self.needs_constant.then(|| fold_builtin(&overload, &arguments)).flatten();
        Ok(Expr::new(folded.map_or(ExprKind::Builtin(Box::new(overload), arguments), ExprKind::Literal), result, span))
    }
}
