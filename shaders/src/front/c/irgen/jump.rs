//! Turns `goto` into structured control flow.
//!
//! Each jump belongs to the innermost list of statements that holds both its ends. Where a few jumps go to the list's
//! own labels, a forward one leaves a block and a backward one repeats a loop.
//!
//! Any other jump *seeks*: it stores its label's position in a variable, and each run of statements is guarded so
//! that it is skipped while a later label is sought. Loops, branches and switches on the way are entered, and the
//! label clears the variable. That needs one level of nesting however many labels there are, and keeps source loops.

use std::ops::Range;

use super::Generator;
use crate::front::c::check::tree::{Block, Position, Statement, StatementKind};
use crate::ir::{Label, MemoryAccess, Op, Space, Ty, Unroll, Value};

/// The most blocks and loops that one group of jumps may open.
const MAX_CONSTRUCTS: usize = 12;

/// How a `goto` leaves.
#[derive(Clone, Copy)]
pub(super) struct Route {
    construct: Label,
    repeats: bool,
    seeks: Option<Position>,
}

/// A jump to a label in a list of statements.
#[derive(Clone, Copy)]
struct Jump {
    source: Position,
    label: Position,
    /// The index of the statement that holds the source; `None` if it is outside the list.
    from: Option<usize>,
    /// The index of the statement that is, or holds, the label.
    to: usize,
}

impl Jump {
    fn is_backward(&self) -> bool {
        self.from.is_some_and(|from| from >= self.to)
    }

    /// The statements that its block or loop must cover.
    fn covers(&self) -> Range<usize> {
        let from = self.from.unwrap_or(0);
        if self.is_backward() { self.to..from + 1 } else { from..self.to }
    }
}

/// A block that ends, or a loop that starts, at the label `to`.
struct Construct {
    covers: Range<usize>,
    repeats: bool,
    to: usize,
}

/// The body, directly in `statement`, that holds `label`.
fn body_with(statement: &Statement, label: Position) -> Option<&Block> {
    let body = match &statement.kind {
        StatementKind::Block(block) => block,
        StatementKind::Loop(any_loop) => &any_loop.body,
        StatementKind::Switch(switch) => &switch.body,
        StatementKind::If(branches, otherwise) => {
            let index = branches.partition_point(|branch| branch.1.positions.end <= label);
            branches.get(index).map(|branch| &branch.1).or(otherwise.as_ref())?
        }
        _ => return None,
    };
    body.positions.contains(&label).then_some(body)
}

/// Nests the blocks and loops for `jumps`, outermost first. Fails if one enters a loop in the middle.
fn nest(jumps: &[Jump]) -> Option<Vec<Construct>> {
    let mut constructs: Vec<Construct> = Vec::new();
    for jump in jumps {
        let (covers, repeats) = (jump.covers(), jump.is_backward());
        match constructs.iter().position(|other| (other.to, other.repeats) == (jump.to, repeats)) {
            Some(index) => {
                let old = &mut constructs[index].covers;
                *old = old.start.min(covers.start)..old.end.max(covers.end);
            }
            None if constructs.len() == MAX_CONSTRUCTS => return None,
            None => constructs.push(Construct { covers, repeats, to: jump.to }),
        }
    }
    let count = constructs.len();
    let cross = |a: &Range<usize>, b: &Range<usize>| a.start < b.start && b.start < a.end && a.end < b.end;
    let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
    while let Some((a, b)) = pairs().find(|&(a, b)| cross(&constructs[a].covers, &constructs[b].covers)) {
        match (constructs[a].repeats, constructs[b].repeats) {
            (_, false) => constructs[b].covers.start = constructs[a].covers.start,
            (true, true) => constructs[a].covers.end = constructs[b].covers.end,
            (false, true) => return None,
        }
    }
    constructs.sort_by_key(|construct| (construct.covers.start, std::cmp::Reverse(construct.covers.end)));
    Some(constructs)
}

impl Generator<'_> {
    pub(super) fn sought_label(&mut self) -> Value {
        self.b.load(self.seeking, MemoryAccess::new(Space::Private, 4), Ty::I32, 1)[0]
    }

    pub(super) fn seek(&mut self, label: Value) {
        self.b.store(self.seeking, MemoryAccess::new(Space::Private, 4), &[label]);
    }

    pub(super) fn seek_label(&mut self, label: Position) {
        let label = self.b.word(label);
        self.seek(label);
    }

    /// Every jump to a label at one of `positions`, as its source and its label.
    pub(super) fn incoming_jumps(&self, positions: Range<Position>) -> impl Iterator<Item = (Position, Position)> {
        positions.flat_map(|label| self.body.sources[label as usize].iter().map(move |&source| (source, label)))
    }

    /// Whether something jumps from outside `positions` to a label among them.
    pub(super) fn is_entered(&self, positions: &Range<Position>) -> bool {
        self.incoming_jumps(positions.clone()).any(|(source, _)| !positions.contains(&source))
    }

    pub(super) fn label(&mut self, position: Position) {
        if self.sought.contains(&position) {
            self.seek_label(0);
        }
    }

    pub(super) fn goto(&mut self, position: Position) {
        let Route { construct, repeats, seeks } = self.routes[&position];
        if let Some(label) = seeks {
            self.seek_label(label);
        }
        if repeats { self.b.continue_to(construct, &[]) } else { self.b.break_to(construct, &[]) }
    }

    /// Builds a list of statements. Jumps from `arrived` need no more work: they lead to its start.
    pub(super) fn statements(&mut self, list: &[Statement], arrived: Option<Position>) {
        let mut jumps = Vec::new();
        for (to, statement) in list.iter().enumerate() {
            for (source, label) in
                self.incoming_jumps(statement.positions.clone()).filter(|jump| Some(jump.0) != arrived)
            {
                let is_own_case =
                    matches!(statement.kind, StatementKind::Switch(_)) && source == statement.positions.start;
                let belongs_inside = statement.positions.contains(&source)
                    && (is_own_case || body_with(statement, label).is_none_or(|body| body.positions.contains(&source)));
                if !belongs_inside {
                    let from = list.partition_point(|other| other.positions.end <= source);
                    let from = list.get(from).is_some_and(|other| other.positions.contains(&source)).then_some(from);
                    jumps.push(Jump { source, label, from, to });
                }
            }
        }
        // Jumps whose ranges share a statement form one group. One that seeks needs its target's statement too.
        let is_direct = |jump: &Jump| jump.from.is_some() && matches!(list[jump.to].kind, StatementKind::Label);
        jumps.sort_by_key(|jump| jump.covers().start);
        let (mut rest, mut done) = (&jumps[..], 0);
        while let Some(first) = rest.first() {
            let (start, mut end, mut count) = (first.covers().start, 0, 0);
            while let Some(jump) = rest.get(count).filter(|jump| count == 0 || jump.covers().start < end) {
                (end, count) = (end.max(jump.covers().end).max(jump.to + 1), count + 1);
            }
            let (group, later) = rest.split_at(count);
            list[done..start].iter().for_each(|statement| self.statement(statement));
            match group.iter().all(is_direct).then(|| nest(group)).flatten() {
                Some(constructs) => self.nested(list, start..end, group, &constructs),
                None => self.guarded(list, start..end, group),
            }
            (rest, done) = (later, end);
        }
        list[done..].iter().for_each(|statement| self.statement(statement));
    }

    fn nested(&mut self, list: &[Statement], range: Range<usize>, jumps: &[Jump], constructs: &[Construct]) {
        for index in range {
            for &Construct { repeats, to, .. } in constructs.iter().filter(|construct| construct.covers.start == index)
            {
                let construct =
                    if repeats { self.b.open_loop(&[], &[], Unroll::Auto).0 } else { self.b.open_block(&[]) };
                let users = jumps.iter().filter(|jump| (jump.to, jump.is_backward()) == (to, repeats));
                self.routes.extend(users.map(|jump| (jump.source, Route { construct, repeats, seeks: None })));
            }
            self.statement(&list[index]);
            for _ in constructs.iter().filter(|construct| construct.covers.end == index + 1) {
                self.b.close();
            }
        }
    }

    fn guarded(&mut self, list: &[Statement], range: Range<usize>, jumps: &[Jump]) {
        self.sought.extend(jumps.iter().map(|jump| jump.label));
        let repeat = jumps.iter().any(Jump::is_backward).then(|| self.b.open_loop(&[], &[], Unroll::Auto).0);
        // A segment starts at each statement that is jumped to.
        let mut starts: Vec<usize> = jumps.iter().map(|jump| jump.to).chain([range.start, range.end]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut leaving: Vec<&Jump> = jumps.iter().filter(|jump| jump.from.is_some()).collect();
        leaving.sort_by_key(|jump| jump.from);
        let mut leaving = leaving.into_iter().peekable();
        for segment in starts.windows(2) {
            // The last segment holds the last label, so it needs no guard.
            let runs = if segment[1] == range.end && jumps.iter().any(|jump| jump.to == segment[0]) {
                self.b.bool(true)
            } else {
                let sought = self.sought_label();
                self.b.binary_with(Op::ULt, sought, list[segment[0]].positions.end.into())
            };
            let guard = self.b.open_if(runs, &[]);
            while let Some(jump) = leaving.next_if(|jump| jump.from < Some(segment[1])) {
                let (construct, repeats) =
                    repeat.filter(|_| jump.is_backward()).map_or((guard, false), |it| (it, true));
                self.routes.insert(jump.source, Route { construct, repeats, seeks: Some(jump.label) });
            }
            list[segment[0]..segment[1]].iter().for_each(|statement| self.statement(statement));
            self.b.close();
        }
        if repeat.is_some() {
            self.b.close();
        }
    }
}
