//! Statements other than jumps between labels.

use super::Generator;
use crate::check::tree::{Block, Expr, Loop, Statement, StatementKind};
use crate::ir::{Function, Op, Ty, Value, Values};

/// A longer chain of `else if` or `?:` is laid out flat.
pub(super) const MOST_NESTED_BRANCHES: usize = 4;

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
    fn admits(&mut self, condition: &Expr, body: &Block, may_be_seeking: bool) -> Value {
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
        let block = (branches.len() > MOST_NESTED_BRANCHES).then(|| self.b.open_block(&[]));
        for (condition, body) in branches {
            self.at(condition.span);
            let condition = self.admits(condition, body, may_be_seeking);
            self.b.open_if(condition, &[]);
            self.block(body);
            match block {
                Some(block) => {
                    self.b.break_to(block, &[]);
                    self.b.close();
                }
                None => self.b.next_arm(),
            }
        }
        if let Some(body) = otherwise {
            self.block(body);
        }
        for _ in 0..if block.is_some() { 1 } else { branches.len() } {
            self.b.close();
        }
    }

    fn any_loop(&mut self, Loop { condition, step, body, tests_first, unroll }: &Loop) {
        let runs_once = !tests_first && condition.as_ref().is_some_and(|condition| condition.as_integer() == Some(0));
        let (label, _) =
            if runs_once { (self.b.open_block(&[]), Values::new()) } else { self.b.open_loop(&[], &[], *unroll) };
        let test = |this: &mut Self, may_be_seeking| {
            if let Some(condition) = condition {
                this.at(condition.span);
                let holds = this.admits(condition, body, may_be_seeking);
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
