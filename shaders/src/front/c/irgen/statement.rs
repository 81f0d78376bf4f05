//! Statements other than jumps between labels.

use super::Generator;
use crate::front::c::check::tree::{Block, Expr, ExprKind, Loop, Statement, StatementKind};
use crate::ir::{Function, Op, Ty, Value, Values};

/// How many branches of an `else if` or `?:` chain lie inside one another. WGSL and drivers limit nesting.
const MAX_NESTED_BRANCHES: usize = 8;

impl Generator<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        self.statements(&block.statements, None);
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        self.at(statement.span);
        match &statement.kind {
            StatementKind::Expr(expr) => self.effect(expr),
            StatementKind::Block(block) => self.block(block),
            StatementKind::If(branches, otherwise) => self.if_chain(branches, otherwise.as_ref()),
            StatementKind::Loop(body) => self.any_loop(body),
            StatementKind::Switch(switch) => self.switch(switch, statement.positions.start),
            StatementKind::Label => self.label(statement.positions.start),
            StatementKind::Goto => self.goto(statement.positions.start),
            StatementKind::Break => self.b.break_to(self.break_target, &[]),
            StatementKind::Continue => self.b.break_to(self.continue_target, &[]),
            StatementKind::Return(Some(value)) if value.ty.is_aggregate() => {
                self.evaluate_into(self.private(self.b.params()[0], value.ty), value);
                self.b.break_to(Function::RETURN, &[]);
            }
            StatementKind::Return(value) => {
                let lanes = value.as_ref().map(|value| self.value(value)).unwrap_or_default();
                self.b.break_to(Function::RETURN, &lanes);
            }
        }
    }

    /// Whether to run `body`. While a label is sought, `condition` is not evaluated.
    fn should_enter(&mut self, condition: &Expr, body: &Block, may_be_seeking: bool) -> Value {
        if !may_be_seeking {
            return self.scalar(condition);
        }
        let sought = self.sought_label();
        let is_seeking = self.b.binary_with(Op::Ne, sought, 0);
        let label = self.b.open_if(is_seeking, &[Ty::Bool]);
        let is_inside = self.b.binary_with(Op::ULt, sought, body.positions.end.into());
        self.b.break_to(label, &[is_inside]);
        self.b.next_arm();
        let holds = self.scalar(condition);
        self.b.break_to(label, &[holds]);
        self.b.close()[0]
    }

    fn if_chain(&mut self, branches: &[(Expr, Block)], otherwise: Option<&Block>) {
        let mut bodies = branches.iter().map(|branch| &branch.1).chain(otherwise);
        let may_be_seeking = bodies.any(|body| self.is_entered(&body.positions));
        let test = |this: &mut Self, index: usize| {
            let (condition, body) = &branches[index];
            this.at(condition.span);
            this.should_enter(condition, body, may_be_seeking)
        };
        self.chain(branches.len(), &[], test, |this, index| {
            if let Some(body) = branches.get(index).map(|branch| &branch.1).or(otherwise) {
                this.block(body);
            }
            Values::new()
        });
    }

    /// Builds the `arm` of the first of `count` tests that holds, or else the arm numbered `count`. A long chain is a
    /// row of short ones, each of which runs if those before it chose nothing.
    pub(super) fn chain(
        &mut self,
        count: usize,
        results: &[Ty],
        test: impl Fn(&mut Self, usize) -> Value,
        arm: impl Fn(&mut Self, usize) -> Values,
    ) -> Values {
        let chosen = (count > MAX_NESTED_BRANCHES).then(|| self.b.bool(true));
        let types: Vec<Ty> = results.iter().copied().chain(chosen.map(|_| Ty::Bool)).collect();
        let arm = |this: &mut Self, index| arm(this, index).into_iter().chain(chosen).collect::<Values>();
        let mut lanes = Values::new();
        for first in (0..count).step_by(MAX_NESTED_BRANCHES) {
            let (end, mut open) = (count.min(first + MAX_NESTED_BRANCHES), Vec::new());
            // `None` stands for the earlier rows, whose last result says whether they chose.
            for index in (first > 0).then_some(None).into_iter().chain((first..end).map(Some)) {
                let condition = index.map_or_else(|| lanes[results.len()], |index| test(self, index));
                let label = self.b.open_if(condition, &types);
                let values = index.map_or_else(|| lanes.clone(), |index| arm(self, index));
                self.b.break_to(label, &values);
                self.b.next_arm();
                open.push(label);
            }
            lanes =
                if end == count { arm(self, count) } else { types.iter().map(|&ty| self.b.constant(ty, 0)).collect() };
            for label in open.into_iter().rev() {
                self.b.break_to(label, &lanes);
                lanes = self.b.close();
            }
        }
        lanes.truncate(results.len());
        lanes
    }

    fn any_loop(&mut self, Loop { condition, step, body, tests_first, unroll }: &Loop) {
        let runs_once = !tests_first && condition.as_ref().is_some_and(|condition| condition.as_integer() == Some(0));
        let (label, _) =
            if runs_once { (self.b.open_block(&[]), Values::new()) } else { self.b.open_loop(&[], &[], *unroll) };
        let test = |this: &mut Self, may_be_seeking: bool| {
            let terms = |condition| if may_be_seeking { vec![condition] } else { conjuncts(condition) };
            for condition in condition.iter().flat_map(terms) {
                this.at(condition.span);
                let holds = this.should_enter(condition, body, may_be_seeking);
                let fails = this.b.not(holds);
                this.b.break_if(fails, label, &[]);
            }
        };
        if *tests_first {
            test(self, self.is_entered(&body.positions));
        }
        let outer = (self.break_target, self.continue_target);
        (self.break_target, self.continue_target) = (label, self.b.open_block(&[]));
        self.block(body);
        self.b.close();
        (self.break_target, self.continue_target) = outer;
        if let Some(step) = step {
            self.effect(step);
        }
        if !runs_once {
            if !tests_first {
                test(self, false);
            }
            self.b.continue_to(label, &[]);
        }
        self.b.close();
    }
}

/// The terms of a chain of `&&` that guards a load. As a loop's separate exits, each can bound a counter, and what it
/// loads serves the body. Any other condition is faster as one test.
fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    let (mut terms, mut first) = (Vec::new(), condition);
    while let ExprKind::Conditional(parts) = &first.kind
        && parts[2].as_integer() == Some(0)
    {
        terms.push(&parts[1]);
        first = &parts[0];
    }
    match terms.iter().any(|term| follows_pointer(term)) {
        true => terms.into_iter().chain([first]).rev().collect(),
        false => vec![condition],
    }
}

fn follows_pointer(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Deref(pointer, _) => !matches!(pointer.kind, ExprKind::Variable(_)),
        ExprKind::Convert(operand) | ExprKind::Unary(_, operand) | ExprKind::Swizzle(operand, _) => {
            follows_pointer(operand)
        }
        ExprKind::Binary(_, operands) => operands.iter().any(follows_pointer),
        _ => false,
    }
}
