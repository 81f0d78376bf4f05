//! Finds the loops of a graph, from the outside in, and adds the nodes that make them regular.
//!
//! A cycle with several entries gets a header that dispatches to them. A loop's main exit gets an empty node, so that
//! taking it is a plain `break`.

use rustc_hash::FxHashMap;

use super::Block;
use crate::front::spirv::Result;
use crate::ir::Unroll;
use crate::limits::MAX_LOOP_NESTING;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    /// If it leads to a dispatching header, the node that it is meant for.
    pub entry: Option<usize>,
}

pub struct Node {
    pub edges: Vec<Edge>,
    /// The innermost loop that it is part of.
    pub within: Option<usize>,
}

pub struct Loop {
    pub header: usize,
    pub parent: Option<usize>,
    /// The empty node on its main exit.
    pub exit: Option<usize>,
    pub unroll: Unroll,
}

/// A reducible graph. Its first nodes are the blocks.
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
}

impl Graph {
    pub fn new(blocks: &[Block]) -> Result<Graph> {
        let mut graph = Graph { nodes: Vec::new(), loops: Vec::new() };
        for block in blocks {
            graph.add(&block.successors, None);
        }
        let mut pending = vec![(None, graph.reverse_postorder(), 0)];
        while let Some((parent, members, depth)) = pending.pop() {
            ensure!(depth <= MAX_LOOP_NESTING, "its loops are nested more than {MAX_LOOP_NESTING} deep");
            let (first, cycles) = (graph.loops.len(), graph.cycles(&members, parent));
            for (index, cycle) in (first..).zip(&cycles) {
                cycle.iter().for_each(|&node| graph.nodes[node].within = Some(index));
                graph.loops.push(Loop { header: cycle[0], parent, exit: None, unroll: Unroll::Auto });
            }
            graph.add_headers(&members, first);
            for (index, cycle) in (first..).zip(cycles) {
                graph.add_exit(index, &cycle, first);
                pending.push((Some(index), cycle, depth + 1));
            }
        }
        for (block, node) in blocks.iter().zip(&graph.nodes) {
            if let Some(index) = node.within.filter(|_| block.unroll != Unroll::Auto) {
                graph.loops[index].unroll = block.unroll;
            }
        }
        Ok(graph)
    }

    /// The nodes that can be reached, each before those that it leads to except by repeating a loop.
    pub fn reverse_postorder(&self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut path = vec![(0, self.nodes[0].edges.iter())];
        while let Some((node, edges)) = path.last_mut() {
            match edges.next_back() {
                Some(edge) if std::mem::replace(&mut seen[edge.to], true) => {}
                Some(edge) => path.push((edge.to, self.nodes[edge.to].edges.iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    fn add(&mut self, successors: &[usize], within: Option<usize>) -> usize {
        self.nodes.push(Node { edges: successors.iter().map(|&to| Edge { to, entry: None }).collect(), within });
        self.nodes.len() - 1
    }

    /// The strongly connected components that remain among a loop's members without the edges to its header.
    fn cycles(&self, members: &[usize], parent: Option<usize>) -> Vec<Vec<usize>> {
        let header = parent.map(|index| self.loops[index].header);
        let successors = |node: usize| {
            let all = self.nodes[node].edges.iter().map(|edge| edge.to);
            all.filter(move |&to| self.nodes[to].within == parent && Some(to) != header)
        };
        // Gabow's path-based search: `open` holds the nodes with no component yet, and `starts` divides them.
        let (mut cycles, mut open, mut starts, mut path) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut positions = FxHashMap::<usize, Option<usize>>::default();
        for &root in members {
            let mut next = Some(root);
            loop {
                match next.map(|node| (node, positions.get(&node).copied())) {
                    Some((node, None)) => {
                        positions.insert(node, Some(open.len()));
                        starts.push(open.len());
                        path.push((open.len(), successors(node)));
                        open.push(node);
                    }
                    Some((_, Some(Some(position)))) => starts.truncate(starts.partition_point(|&at| at <= position)),
                    Some((_, Some(None))) => {}
                    None => {
                        let finished = path.pop().map(|(position, _)| position);
                        if let Some(start) = starts.pop_if(|start| Some(*start) == finished) {
                            let mut component = open.split_off(start);
                            positions.extend(component.iter().map(|&node| (node, None)));
                            if component.len() > 1 || successors(component[0]).any(|to| to == component[0]) {
                                component.sort_unstable();
                                cycles.push(component);
                            }
                        }
                    }
                }
                let Some((_, rest)) = path.last_mut() else { break };
                next = rest.next();
            }
        }
        cycles
    }

    /// Gives a header to each of the loops from `first` on, which lie among `members`.
    fn add_headers(&mut self, members: &[usize], first: usize) {
        let mut entries = vec![Vec::new(); self.loops.len() - first];
        for node in members.iter().map(|&node| &self.nodes[node]) {
            for edge in &node.edges {
                let entered = self.nodes[edge.to].within.filter(|&index| index >= first && Some(index) != node.within);
                entered.inspect(|index| entries[index - first].push(edge.to));
            }
        }
        let mut dispatchers = FxHashMap::default();
        for (index, mut entries) in (first..).zip(entries) {
            entries.sort_unstable();
            entries.dedup();
            self.loops[index].header = entries[0];
            if entries.len() > 1 {
                self.loops[index].header = self.add(&entries, Some(index));
                dispatchers.extend(entries.iter().map(|&entry| (entry, self.loops[index].header)));
            }
        }
        for &node in members {
            for edge in &mut self.nodes[node].edges {
                if let Some(&to) = dispatchers.get(&edge.to) {
                    *edge = Edge { to, entry: Some(edge.to) };
                }
            }
        }
    }

    /// The main exit is the one beside the loop's repeat, or else its first. Loops from `first` on are its siblings.
    fn add_exit(&mut self, index: usize, members: &[usize], first: usize) {
        let Loop { header, parent, .. } = self.loops[index];
        let exit_of = |&node: &usize| {
            let is_next_to_loop = |within| within == parent || (within >= Some(first) && within != Some(index));
            self.nodes[node].edges.iter().map(|edge| edge.to).find(|&to| is_next_to_loop(self.nodes[to].within))
        };
        let latches = members.iter().filter(|&&node| self.nodes[node].edges.iter().any(|edge| edge.to == header));
        let Some(target) = latches.rev().chain(members).find_map(exit_of) else { return };
        let exit = self.add(&[target], parent);
        self.loops[index].exit = Some(exit);
        for &node in members {
            self.nodes[node].edges.iter_mut().filter(|edge| edge.to == target).for_each(|edge| edge.to = exit);
        }
    }
}
