//! Statements, labels and jumps.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::attribute::Attributes;
use super::convert::promoted;
use super::tree::*;
use super::{Checked, Checker};
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::token::Symbol;
use crate::front::c::types::Type;
use crate::front::source::Span;

/// The function whose body is being checked.
#[derive(Default)]
pub(super) struct FunctionState {
    /// `None` at program scope.
    pub name: Option<Symbol>,
    pub is_kernel: bool,
    pub body: Body,
    result: Option<Type>,
    labels: FxHashMap<Symbol, Position>,
    gotos: Vec<(Name, Position)>,
    /// The positions inside each statement expression, which cannot be entered by a jump.
    statement_expressions: Vec<Range<Position>>,
    enclosing: Enclosing,
    switch: Option<OpenSwitch>,
}

/// What `break` and `continue` may do here.
#[derive(Clone, Copy, Default)]
struct Enclosing {
    can_break: bool,
    can_continue: bool,
}

struct OpenSwitch {
    position: Position,
    ty: Type,
    cases: Vec<Case>,
    /// The last value of each case, by its first.
    taken: BTreeMap<i128, i128>,
    has_default: bool,
}

impl FunctionState {
    pub fn new(name: Symbol, result: Type, is_kernel: bool) -> Self {
        let body = Body { sources: vec![Vec::new()], ..Body::default() };
        Self { name: Some(name), is_kernel, result: Some(result), body, ..Self::default() }
    }

    fn next_position(&self) -> Position {
        self.body.sources.len() as Position
    }

    fn take_position(&mut self) -> Position {
        self.body.sources.push(Vec::new());
        self.next_position() - 1
    }
}

impl Checker<'_> {
    /// Joins each `goto` to its label, and returns to program scope.
    pub(super) fn finish_body(&mut self, block: Block, forbids_contraction: bool) -> Body {
        let mut function = std::mem::take(&mut self.function);
        for (name, from) in function.gotos {
            match function.labels.get(&name.symbol) {
                Some(to)
                    if function
                        .statement_expressions
                        .iter()
                        .any(|range| range.contains(to) && !range.contains(&from)) =>
                {
                    self.log.error(name.span, "cannot jump into a statement expression");
                }
                Some(&to) => function.body.sources[to as usize].push(from),
                None => drop(self.unknown::<()>(name, "use of undeclared label")),
            }
        }
        Body { block, forbids_contraction, ..function.body }
    }

    /// Checks statements in the current scope, leaving out those with errors.
    pub(super) fn block(&mut self, syntax: &[ast::Statement]) -> Block {
        let (first, mut statements) = (self.function.next_position(), Vec::with_capacity(syntax.len()));
        for statement in syntax {
            let start = self.function.next_position();
            if let Ok(kind) = self.statement(statement) {
                statements.push(Statement {
                    kind,
                    positions: start..self.function.next_position(),
                    span: statement.span,
                });
            }
        }
        Block { statements, positions: first..self.function.next_position() }
    }

    fn body(&mut self, statement: &ast::Statement) -> Block {
        self.scoped(|checker| match &statement.kind {
            ast::StatementKind::Block(statements) => checker.block(statements),
            _ => checker.block(std::slice::from_ref(statement)),
        })
    }

    fn body_within(&mut self, enclosing: Enclosing, statement: &ast::Statement) -> Block {
        let outer = std::mem::replace(&mut self.function.enclosing, enclosing);
        let block = self.body(statement);
        self.function.enclosing = outer;
        block
    }

    fn condition(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        self.value(expr).and_then(|value| self.truth(value))
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let expr = self.expression(expr)?;
        Ok(match expr.kind {
            ExprKind::Deref(pointer, reach) if !reach.volatile || self.program.types.size(expr.ty) == 0 => *pointer,
            _ => expr,
        })
    }

    fn statement(&mut self, statement: &ast::Statement) -> Checked<StatementKind> {
        use ast::StatementKind as Syntax;
        let span = statement.span;
        Ok(match &statement.kind {
            Syntax::Expr(expr) => StatementKind::Expr(self.effect(expr)?),
            Syntax::Declaration(declaration) => {
                let mut actions = Vec::new();
                self.declaration(declaration, &mut actions);
                StatementKind::Expr(Expr::new(ExprKind::Sequence(actions), Type::Void, span))
            }
            Syntax::Block(_) => StatementKind::Block(self.body(statement)),
            Syntax::If(branches, otherwise) => {
                let branches = self.each(branches, |checker, (condition, body)| {
                    let (condition, body) = (checker.condition(condition), checker.body(body));
                    Ok((condition?, body))
                });
                let otherwise = otherwise.as_ref().map(|body| self.body(body));
                StatementKind::If(branches?, otherwise)
            }
            Syntax::Loop(syntax) => self.scoped(|checker| checker.any_loop(syntax, span))?,
            Syntax::Switch(selector, body) => self.switch(selector, body)?,
            Syntax::Case(first, last) => self.case(Some((first, last.as_ref())), span)?,
            Syntax::Default => self.case(None, span)?,
            Syntax::Label(name) => {
                let position = self.function.take_position();
                if self.function.labels.insert(name.symbol, position).is_some() {
                    return self.fail(span, format!("redefinition of label '{}'", self.text(name.symbol)));
                }
                StatementKind::Label
            }
            Syntax::Goto(name) => {
                let position = self.function.take_position();
                self.function.gotos.push((*name, position));
                StatementKind::Goto
            }
            Syntax::Break if self.function.enclosing.can_break => StatementKind::Break,
            Syntax::Break => return self.fail(span, "'break' is not in a loop or a switch"),
            Syntax::Continue if self.function.enclosing.can_continue => StatementKind::Continue,
            Syntax::Continue => return self.fail(span, "'continue' is not in a loop"),
            Syntax::EmptyAsm(asm) => StatementKind::Expr(self.empty_asm(asm, span)?),
            Syntax::Return(value) => StatementKind::Return(self.returned(value.as_ref(), span)?),
        })
    }

    fn returned(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<Option<Expr>> {
        match (value.map(|value| self.value(value)).transpose()?, self.function.result.unwrap_or(Type::Void)) {
            (Some(value), Type::Void) if value.ty != Type::Void => {
                self.fail(value.span, "a void function cannot return a value")
            }
            (Some(value), result) => self.assignable(value, result).map(Some),
            (None, Type::Void) => Ok(None),
            (None, result) => self.wrong_type(span, "the function must return a value of type", result),
        }
    }

    fn any_loop(&mut self, syntax: &ast::Loop, span: Span) -> Checked<StatementKind> {
        let mut whole = self.block(syntax.start.as_slice());
        let unroll = self.attributes(&syntax.attributes, Attributes::default()).unroll;
        // Compilers disagree on which loop a `break` in a loop's own header leaves.
        let outer = std::mem::take(&mut self.function.enclosing);
        let condition = syntax.condition.as_ref().map(|condition| self.condition(condition)).transpose();
        let step = syntax.step.as_ref().map(|step| self.effect(step)).transpose();
        self.function.enclosing = outer;
        let body = self.body_within(Enclosing { can_break: true, can_continue: true }, &syntax.body);
        let (condition, step, tests_first) = (condition?, step?, syntax.tests_first);
        let kind = StatementKind::Loop(Box::new(Loop { condition, step, body, tests_first, unroll }));
        let positions = whole.positions.end..self.function.next_position();
        whole.positions.end = positions.end;
        whole.statements.push(Statement { kind, positions, span });
        Ok(StatementKind::Block(whole))
    }

    fn switch(&mut self, selector: &ast::Expr, body: &ast::Statement) -> Checked<StatementKind> {
        let position = self.function.take_position();
        let selector = self.value(selector).and_then(|value| match promoted(value.ty) {
            ty if ty.is_int128() => {
                self.wrong_type(value.span, "a switch needs an integer of at most 64 bits, not", ty)
            }
            ty if ty.is_integer() => Ok(value.converted(ty)),
            ty => self.wrong_type(value.span, "a switch needs an integer, not", ty),
        });
        let ty = selector.as_ref().map_or(Type::LONG, |selector| selector.ty);
        let open = OpenSwitch { position, ty, cases: Vec::new(), taken: BTreeMap::new(), has_default: false };
        let outer = self.function.switch.replace(open);
        let body = self.body_within(Enclosing { can_break: true, ..self.function.enclosing }, body);
        let cases = std::mem::replace(&mut self.function.switch, outer).map(|open| open.cases).unwrap_or_default();
        Ok(StatementKind::Switch(Box::new(Switch { selector: selector?, cases, body })))
    }

    fn case(&mut self, range: Option<(&ast::Expr, Option<&ast::Expr>)>, span: Span) -> Checked<StatementKind> {
        let label = self.function.take_position();
        let ty = self.function.switch.as_ref().map_or(Type::LONG, |open| open.ty);
        let mut value = |expr: &ast::Expr| {
            self.integer_constant(expr).map(|value| Expr::integer(value as i64, ty, span).as_integer().unwrap_or(value))
        };
        let values = range.map(|(first, last)| Ok((value(first)?, value(last.unwrap_or(first))?))).transpose()?;
        let Some(open) = &mut self.function.switch else { return self.fail(span, "this label is not in a switch") };
        let is_repeated = match values {
            Some((first, last)) if first > last => return Ok(StatementKind::Label),
            Some((first, last)) => {
                let overlaps = open.taken.range(..=last).next_back().is_some_and(|(_, &end)| end >= first);
                open.taken.insert(first, last);
                overlaps
            }
            None => std::mem::replace(&mut open.has_default, true),
        };
        if is_repeated {
            return self.fail(span, "the switch has this case already");
        }
        open.cases.push(Case { values, label });
        self.function.body.sources[label as usize].push(open.position);
        Ok(StatementKind::Label)
    }

    pub(super) fn statement_expression(&mut self, statements: &[ast::Statement], span: Span) -> Checked<Expr> {
        if self.function.name.is_none() {
            return self.fail(span, "a statement expression can only be used in a function");
        }
        let outer = (self.function.switch.take(), std::mem::replace(&mut self.needs_constant, false));
        let (block, value) = self.scoped(|checker| match statements {
            [before @ .., ast::Statement { kind: ast::StatementKind::Expr(last), .. }] => {
                (checker.block(before), checker.value(last).map(Some))
            }
            _ => (checker.block(statements), Ok(None)),
        });
        (self.function.switch, self.needs_constant) = outer;
        if block
            .positions
            .clone()
            .any(|position| self.function.gotos.binary_search_by_key(&position, |goto| goto.1).is_err())
        {
            self.function.statement_expressions.push(block.positions.clone());
        }
        let value = value?.map(Box::new);
        let (ty, is_long_long) = value.as_ref().map_or((Type::Void, false), |value| (value.ty, value.is_long_long));
        Ok(Expr::new(ExprKind::Statements(block, value), ty, span).long_long_if(is_long_long))
    }
}
