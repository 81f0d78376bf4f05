//! Turns any control-flow graph into nested blocks, branches and loops, without copying code.
//!
//! [`loops`] gives every cycle one header. [`tree`] then places each node under its dominator, and this file walks
//! that tree. A node that several paths reach comes after the construct that holds them all, so work-items meet again
//! there, as barriers and subgroup operations need.

mod loops;
#[cfg(test)]
mod tests;
mod tree;

use self::loops::Graph;
use self::tree::{Arrival, Tree};
use super::Result;
use crate::ir::Unroll;

/// A basic block, as far as structure goes. The first is the entry, to which no edge leads.
pub struct Block {
    pub successors: Vec<usize>,
    /// What it asks of the innermost loop around it.
    pub unroll: Unroll,
}

/// A private word that says where control is going.
#[derive(Clone, Copy, Debug)]
pub enum Selector {
    /// Which of an irreducible loop's entries.
    Entry,
    /// Which of a row of guarded nodes.
    Next,
}

#[derive(Clone, Debug)]
pub enum Construct {
    Block,
    Loop(Unroll),
    /// An arm for each successor of a block, in order. With `swapped`, the two arms of an `if` change places.
    Branch {
        block: usize,
        swapped: bool,
    },
    /// An arm for each of these values of [`Selector::Entry`].
    Dispatch(Vec<usize>),
    /// One arm, which runs if [`Selector::Next`] has this value.
    Guard(usize),
}

/// One step of the structured function. Constructs are named by numbers, and a number may be used again.
#[derive(Clone, Debug)]
pub enum Step {
    /// The instructions of a block. One that has no successor leaves the function.
    Block(usize),
    /// The values that the phis of `to` take from `from`.
    Phis {
        from: usize,
        to: usize,
    },
    Set(Selector, usize),
    Open(Option<usize>, Construct),
    NextArm,
    Close,
    Break(usize),
    Continue(usize),
}

enum Task {
    Step(Step),
    Item(usize),
    Edge(usize, usize),
}

/// The steps of the blocks that can be reached.
pub fn structure(blocks: &[Block]) -> Result<Vec<Step>> {
    let graph = Graph::new(blocks)?;
    let walker = Walker { blocks, tree: Tree::new(&graph), graph: &graph };
    let (mut steps, mut tasks) = (Vec::new(), vec![Task::Item(0)]);
    while let Some(task) = tasks.pop() {
        match task {
            Task::Step(step) => steps.push(step),
            Task::Item(item) => tasks.extend(walker.item(item).into_iter().rev()),
            Task::Edge(node, edge) => tasks.extend(walker.edge(node, edge, &mut steps).map(Task::Item)),
        }
    }
    Ok(steps)
}

struct Walker<'a> {
    blocks: &'a [Block],
    graph: &'a Graph,
    tree: Tree,
}

fn open(label: Option<usize>, construct: Construct) -> Task {
    Task::Step(Step::Open(label, construct))
}

impl Walker<'_> {
    /// A node or a loop, and then its followers.
    fn item(&self, item: usize) -> Vec<Task> {
        let mut tasks = Vec::from_iter((item < self.blocks.len()).then_some(Task::Step(Step::Block(item))));
        let followers = &self.tree.followers[item];
        if let Some((&last, guarded)) = followers.split_last().filter(|_| self.tree.has_guards(item)) {
            tasks.push(open(Some(last), Construct::Block));
            self.body(item, None, &mut tasks);
            for &follower in guarded {
                tasks.extend([Task::Step(Step::Close), open(Some(last), Construct::Guard(follower))]);
                tasks.push(Task::Item(follower));
            }
            tasks.extend([Task::Step(Step::Close), Task::Item(last)]);
            return tasks;
        }
        // A branch is itself the construct that leads to the first follower.
        let branches = self.graph.nodes.get(item).is_some_and(|node| node.edges.len() > 1);
        let join = followers.first().copied().filter(|_| branches);
        let others = &followers[usize::from(join.is_some())..];
        tasks.extend(others.iter().rev().map(|&follower| open(Some(follower), Construct::Block)));
        self.body(item, join, &mut tasks);
        tasks.extend(join.map(Task::Item));
        tasks.extend(others.iter().flat_map(|&follower| [Task::Step(Step::Close), Task::Item(follower)]));
        tasks
    }

    fn body(&self, item: usize, join: Option<usize>, tasks: &mut Vec<Task>) {
        let Some(node) = self.graph.nodes.get(item) else {
            let cycle = &self.graph.loops[item - self.graph.nodes.len()];
            tasks.extend([open(Some(cycle.header), Construct::Loop(cycle.unroll)), Task::Item(cycle.header)]);
            tasks.push(Task::Step(Step::Close));
            return tasks.extend(cycle.exit.map(Task::Item));
        };
        let edges = 0..node.edges.len();
        if edges.len() < 2 {
            return tasks.extend(edges.map(|edge| Task::Edge(item, edge)));
        }
        // If the arms never meet, the longest goes after the construct, which keeps nesting shallow.
        let after = edges.clone().max_by_key(|&edge| self.weight(item, edge)).filter(|_| join.is_none());
        let is_block = item < self.blocks.len();
        let swapped = is_block && edges.len() == 2 && after == Some(0);
        let construct = match is_block {
            true => Construct::Branch { block: item, swapped },
            false => Construct::Dispatch(node.edges.iter().map(|edge| edge.to).collect()),
        };
        tasks.push(open(join, construct));
        for arm in edges {
            let edge = arm ^ usize::from(swapped);
            tasks.extend((arm > 0).then_some(Task::Step(Step::NextArm)));
            tasks.extend((Some(edge) != after).then_some(Task::Edge(item, edge)));
        }
        tasks.push(Task::Step(Step::Close));
        tasks.extend(after.map(|edge| Task::Edge(item, edge)));
    }

    /// How much lies along an edge. A loop's repeat outweighs its exits, so that it ends the loop's body.
    fn weight(&self, node: usize, edge: usize) -> usize {
        match self.tree.arrival(node, self.graph.nodes[node].edges[edge].to) {
            Arrival::Inline(item) => 1 + self.tree.sizes[item],
            Arrival::Continue(_) => 1,
            _ => 0,
        }
    }

    /// Takes an edge, and gives what stands in its place unless it is a jump.
    fn edge(&self, node: usize, position: usize, steps: &mut Vec<Step>) -> Option<usize> {
        let edge = self.graph.nodes[node].edges[position];
        steps.extend(self.blocks.get(node).map(|block| Step::Phis { from: node, to: block.successors[position] }));
        steps.extend(edge.entry.map(|entry| Step::Set(Selector::Entry, entry)));
        match self.tree.arrival(node, edge.to) {
            Arrival::Inline(item) => return Some(item),
            Arrival::Continue(label) => steps.push(Step::Continue(label)),
            Arrival::Break(label) => steps.push(Step::Break(label)),
            Arrival::Guarded { label, item } => steps.extend([Step::Set(Selector::Next, item), Step::Break(label)]),
        }
        None
    }
}
