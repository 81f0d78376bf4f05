//! `switch`. The body is cut into arms wherever nothing falls through or jumps across. An arm that is entered at
//! more than one place seeks its label, as a `goto` does.

use super::Generator;
use crate::front::c::check::tree::{Case, Position, Statement, StatementKind, Switch};
use crate::ir::{Op, Ty, Value};

/// Whether running `statement` can never go on to the next.
fn always_leaves(statement: &Statement) -> bool {
    let ends_so = |list: &[Statement]| list.last().is_some_and(always_leaves);
    match &statement.kind {
        StatementKind::Break | StatementKind::Continue | StatementKind::Return(_) | StatementKind::Goto => true,
        StatementKind::Block(block) => ends_so(&block.statements),
        StatementKind::If(branches, Some(otherwise)) => {
            ends_so(&otherwise.statements) && branches.iter().all(|branch| ends_so(&branch.1.statements))
        }
        _ => false,
    }
}

struct Arm<'a> {
    statements: &'a [Statement],
    cases: &'a [Case],
}

impl Arm<'_> {
    fn has_default(&self) -> bool {
        self.cases.iter().any(|case| case.values.is_none())
    }

    /// Whether all its cases lead to its first statement.
    fn has_one_entry(&self) -> bool {
        let labels = self.statements.iter().take_while(|statement| matches!(statement.kind, StatementKind::Label));
        labels.last().zip(self.cases.last()).is_some_and(|(label, case)| case.label < label.positions.end)
    }
}

impl Generator<'_> {
    pub(super) fn switch(&mut self, switch: &Switch, position: Position) {
        let inside = &switch.body.positions;
        let is_entered =
            self.incoming_jumps(inside.clone()).any(|(source, _)| source != position && !inside.contains(&source));
        let (outer, whole) = (self.break_target, self.b.open_block(&[]));
        if is_entered {
            let sought = self.sought_label();
            let is_ordinary = self.b.binary_with(Op::Eq, sought, 0);
            self.b.open_if(is_ordinary, &[]);
            let selector = self.scalar(&switch.selector);
            let label = self.label_for(selector, &switch.cases, 0);
            let is_unmatched = self.b.binary_with(Op::Eq, label, 0);
            self.b.break_if(is_unmatched, whole, &[]);
            self.seek(label);
            self.b.close();
            self.break_target = whole;
            self.block(&switch.body);
        } else {
            self.arms(switch, position);
        }
        self.break_target = outer;
        self.b.close();
    }

    /// The label that `selector` chooses among `cases`, or `otherwise` if none matches and none is `default`.
    fn label_for(&mut self, selector: Value, cases: &[Case], otherwise: Position) -> Value {
        let mut chosen =
            self.b.word(cases.iter().find(|case| case.values.is_none()).map_or(otherwise, |case| case.label));
        for case in cases {
            let Some((first, last)) = case.values else { continue };
            let matches = if first == last {
                self.b.binary_with(Op::Eq, selector, first as i64)
            } else {
                let distance = self.b.binary_with(Op::Sub, selector, first as i64);
                self.b.binary_with(Op::ULe, distance, (last - first) as i64)
            };
            let label = self.b.word(case.label);
            chosen = self.b.select(matches, label, chosen);
        }
        chosen
    }

    fn cut<'s>(&self, Switch { cases, body, .. }: &'s Switch) -> Vec<Arm<'s>> {
        // How many jumps inside the body pass over the gap before each position.
        let mut changes = vec![0i32; body.positions.len() + 2];
        for (source, label) in
            self.incoming_jumps(body.positions.clone()).filter(|jump| body.positions.contains(&jump.0))
        {
            changes[(source.min(label) + 1 - body.positions.start) as usize] += 1;
            changes[(source.max(label) + 1 - body.positions.start) as usize] -= 1;
        }
        let crossings: Vec<i32> =
            changes.iter().scan(0, |sum, change| Some(*sum + change).inspect(|&new| *sum = new)).collect();
        let stays_together = |before: &Statement, after: &Statement| {
            let is_crossed = crossings[(after.positions.start - body.positions.start) as usize] > 0;
            is_crossed || !always_leaves(before) || !matches!(after.kind, StatementKind::Label)
        };
        let mut rest = &cases[..];
        let arm = |statements: &'s [Statement]| {
            let end = statements.last().map_or(0, |last| last.positions.end);
            let cases = rest.split_off(..rest.partition_point(|case| case.label < end))?;
            (!cases.is_empty()).then_some(Arm { statements, cases })
        };
        body.statements.chunk_by(stays_together).filter_map(arm).collect()
    }

    fn arms(&mut self, switch: &Switch, position: Position) {
        let (mut arms, selector) = (self.cut(switch), self.scalar(&switch.selector));
        arms.sort_by_key(Arm::has_default);
        let is_plain =
            self.b.ty(selector) == Ty::I32 && switch.cases.iter().all(|case| case.values.is_none_or(|(a, b)| a == b));
        let key = if is_plain { selector } else { self.label_for(selector, &switch.cases, 0) };
        let key_of = |case: &Case| case.values.filter(|_| is_plain).map_or(case.label, |(value, _)| value as u32);
        let keys = arms.iter().filter(|arm| !arm.has_default()).map(|arm| arm.cases.iter().map(key_of).collect());
        self.break_target = self.b.open_switch(key, keys.collect(), &[]);
        for (index, arm) in arms.iter().enumerate() {
            if index > 0 {
                self.b.next_arm();
            }
            if !arm.has_one_entry() {
                let label = self.label_for(selector, arm.cases, arm.cases[0].label);
                self.seek(label);
            }
            self.statements(arm.statements, arm.has_one_entry().then_some(position));
        }
        self.b.close();
    }
}
