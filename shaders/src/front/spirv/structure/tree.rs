//! Decides where each node of a reducible graph stands.
//!
//! An item is a node or, numbered after them, a whole loop. An item with one way in takes the place of that edge. Any
//! other *follows* its dominator, or the outermost loop that it leaves on the way from there.
//!
//! Each follower needs a block around all that comes before it, and WGSL limits nesting. So where there are many, or
//! the nesting is deep already, they stand in a row instead, each guarded by a test of where control is going.

use super::loops::Graph;

/// More followers than this stand in a row.
const MAX_NESTED_FOLLOWERS: usize = 6;
/// An item at this depth takes over all the followers beneath it, up to the next loop.
const MAX_DEPTH: usize = 20;
/// Drivers nest all that comes after a conditional jump, and Mesa 22 goes wrong at a depth of 80. So after this many
/// branches, the rest becomes a follower of the first.
const MAX_CHAIN: usize = 24;

/// How control gets to an item.
#[derive(Clone, Copy)]
pub enum Arrival {
    Inline(usize),
    Break(usize),
    Guarded { label: usize, item: usize },
    Continue(usize),
}

pub struct Tree {
    /// By item, in the order of execution.
    pub followers: Vec<Vec<usize>>,
    /// By item: the number of items from it down.
    pub sizes: Vec<usize>,
    /// By node: its place in reverse postorder, and how the edges from earlier nodes get to it.
    ranks: Vec<usize>,
    arrivals: Vec<Arrival>,
}

/// An item's place under its dominator.
struct Placement {
    item: usize,
    parent: usize,
    follows: bool,
    starts_loop: bool,
}

impl Tree {
    pub fn new(graph: &Graph) -> Tree {
        let (order, items) = (graph.reverse_postorder(), graph.nodes.len() + graph.loops.len());
        let mut ranks = vec![0; graph.nodes.len()];
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        let placements = placements(graph, &order, &ranks);
        let arrivals = (0..items).map(Arrival::Inline).collect();
        let mut tree = Tree { followers: gather(graph, &placements, items), sizes: vec![1; items], ranks, arrivals };
        for placement in placements.iter().rev() {
            tree.sizes[placement.parent] += tree.sizes[placement.item];
        }
        for (owner, followers) in tree.followers.iter().enumerate() {
            for &item in followers {
                let label = followers[followers.len() - 1];
                tree.arrivals[item] =
                    if tree.has_guards(owner) { Arrival::Guarded { label, item } } else { Arrival::Break(item) };
            }
        }
        for (item, cycle) in (graph.nodes.len()..).zip(&graph.loops) {
            tree.arrivals[cycle.header] = tree.arrivals[item];
            cycle.exit.inspect(|&exit| tree.arrivals[exit] = Arrival::Break(cycle.header));
        }
        tree
    }

    /// Whether an item's followers stand in a row.
    pub fn has_guards(&self, item: usize) -> bool {
        self.followers[item].len() > MAX_NESTED_FOLLOWERS
    }

    pub fn arrival(&self, from: usize, to: usize) -> Arrival {
        if self.ranks[to] <= self.ranks[from] { Arrival::Continue(to) } else { self.arrivals[to] }
    }
}

/// Places every item but the entry, parents first.
fn placements(graph: &Graph, order: &[usize], ranks: &[usize]) -> Vec<Placement> {
    let (mut predecessors, mut exits) = (vec![Vec::new(); graph.nodes.len()], vec![false; graph.nodes.len()]);
    for &node in order {
        let forward = graph.nodes[node].edges.iter().filter(|edge| ranks[edge.to] > ranks[node]);
        forward.for_each(|edge| predecessors[edge.to].push(node));
    }
    graph.loops.iter().filter_map(|cycle| cycle.exit).for_each(|exit| exits[exit] = true);
    let (mut dominators, mut placements) = (vec![0; graph.nodes.len()], Vec::new());
    for &node in &order[1..] {
        let common = |mut one: usize, mut other: usize| {
            while one != other {
                let later = if ranks[one] > ranks[other] { &mut one } else { &mut other };
                *later = dominators[*later];
            }
            one
        };
        dominators[node] = predecessors[node].iter().copied().rev().reduce(common).unwrap_or(0);
        let within = graph.nodes[node].within;
        let started = within.filter(|&index| graph.loops[index].header == node);
        let level = started.map_or(within, |index| graph.loops[index].parent);
        let around = std::iter::successors(graph.nodes[dominators[node]].within, |&index| graph.loops[index].parent);
        let left = around.take_while(|&index| Some(index) != level).last();
        let item_of = |index: usize| graph.nodes.len() + index;
        let (item, parent) = (started.map_or(node, item_of), left.map_or(dominators[node], item_of));
        let follows = !exits[node] && (left.is_some() || predecessors[node].len() > 1);
        placements.push(Placement { item, parent, follows, starts_loop: false });
        placements.extend(started.map(|_| Placement { item: node, parent: item, follows: false, starts_loop: true }));
    }
    placements
}

/// What `gather` knows of an item.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    depth: usize,
    /// The item that takes over its followers.
    owner: Option<usize>,
    /// The item at the start of the branches that lead straight to it, and their number.
    chain: (usize, usize),
}

/// The followers of each item, with those that would lie too deep moved up.
fn gather(graph: &Graph, placements: &[Placement], items: usize) -> Vec<Vec<usize>> {
    let mut counts = vec![0; items];
    placements.iter().for_each(|placement| counts[placement.parent] += usize::from(placement.follows));
    let (mut followers, mut known) = (vec![Vec::new(); items], vec![Surroundings::default(); items]);
    for &Placement { item, parent, follows, starts_loop } in placements {
        let Surroundings { depth, owner, chain } = known[parent];
        let has_followers = counts[parent] > 0 && owner.is_none_or(|owner| owner == parent);
        let mut chain = match graph.nodes.get(parent).filter(|_| !follows) {
            Some(_) if has_followers => (parent, 1),
            Some(node) => (chain.0, chain.1 + usize::from(node.edges.len() > 1)),
            None => (item, 0),
        };
        if follows {
            followers[owner.unwrap_or(parent)].push(item);
        } else if chain.1 >= MAX_CHAIN {
            followers[known[chain.0].owner.unwrap_or(chain.0)].push(item);
            chain.1 = 0;
        }
        let around = match counts[parent] {
            count if count > MAX_NESTED_FOLLOWERS => 1,
            count if follows => count.saturating_sub(followers[parent].len()),
            count => count,
        };
        let depth = depth + around + usize::from(starts_loop);
        let owner = owner.filter(|_| !starts_loop).or((depth >= MAX_DEPTH).then_some(item));
        known[item] = Surroundings { depth, owner, chain };
    }
    followers
}
