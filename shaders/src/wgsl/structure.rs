//! Rearranges control flow so that WGSL, which has no labelled break, needs as few tricks as possible.

use crate::analysis::Flow;
use crate::ir::*;

/// Deeper than this, arms are laid out one after another rather than one inside another.
const COMFORTABLE_DEPTH: usize = 24;

/// Where an exit leads: a label, and whether to its next turn.
pub(super) type Goal = (Label, bool);

pub(super) fn goal(exit: &Exit) -> Option<Goal> {
    match *exit {
        Exit::Break(label, _) => Some((label, false)),
        Exit::Continue(label, _) => Some((label, true)),
        Exit::Unreachable => None,
    }
}

/// The goals that are reached by running off the end of an arm of `region.nodes[position]`, given those of the region.
pub(super) fn tail_of_arms(region: &Region, position: usize, control: &Control, tail: &[Goal]) -> Vec<Goal> {
    let mut goals = vec![(control.label, control.is_loop())];
    if !control.is_loop() && position + 1 == region.nodes.len() && region.exit == Exit::Unreachable {
        goals.extend(tail);
    }
    goals
}

/// Tidies a function. Gives, by label, whether some break to it has to jump rather than run off an end.
pub(super) fn tidy(function: &mut Function) -> Vec<bool> {
    let flow = Flow::of(function);
    let mut labels = vec![Tidied::default(); function.labels as usize];
    labels[Function::RETURN.index()].is_native = true;
    for control in &flow.controls {
        let is_native = matches!(control.shape, Shape::Loop { .. } | Shape::Switch { .. });
        labels[control.label.index()] =
            Tidied { exits: flow.place(control.label).exits.len(), is_native, forward: None };
    }
    rearrange(&mut function.body, 0, &mut labels);
    let mut jumped_to = vec![false; labels.len()];
    find_jumps(&function.body, &[(Function::RETURN, false)], &mut jumped_to);
    jumped_to
}

#[derive(Clone, Default)]
struct Tidied {
    exits: usize,
    /// WGSL has a statement that leaves it.
    is_native: bool,
    /// Its end leads straight to the end of this other construct.
    forward: Option<Label>,
}

fn forwarded(exit: &mut Exit, labels: &[Tidied]) {
    if let Exit::Break(label, _) = exit {
        *label = labels[label.index()].forward.unwrap_or(*label);
    }
}

fn rearrange(region: &mut Region, depth: usize, labels: &mut [Tidied]) {
    forwarded(&mut region.exit, labels);
    let mut pending = std::mem::take(&mut region.nodes).into_iter();
    while let Some(mut node) = pending.next() {
        if let Node::Control(control) = &mut node {
            let own = control.label;
            let passes_on = |values: &Values| pending.len() == 0 && *values == control.results && !control.is_loop();
            match region.exit {
                Exit::Break(outer, ref values) if passes_on(values) => {
                    labels[own.index()].forward = Some(outer);
                    control.results.clear();
                    region.exit = Exit::Unreachable;
                    if depth >= COMFORTABLE_DEPTH && matches!(control.shape, Shape::If(_)) {
                        // A long `else if` chain becomes a row of `if`s that each leave.
                        let mut otherwise = std::mem::take(&mut control.arms[1]);
                        forwarded(&mut otherwise.exit, labels);
                        (pending, region.exit) = (otherwise.nodes.into_iter(), otherwise.exit);
                    }
                }
                _ if depth < COMFORTABLE_DEPTH => {
                    // `if (c) break out; rest` becomes `if (c) {} else { rest }`.
                    if let Some(staying) = only_staying_arm(control, labels) {
                        control.arms[staying].nodes.extend(&mut pending);
                        control.arms[staying].exit = std::mem::take(&mut region.exit);
                    }
                }
                _ => {}
            }
            control.arms.iter_mut().for_each(|arm| rearrange(arm, depth + 1, labels));
        }
        region.nodes.push(node);
    }
}

/// The arm of an `if` that goes on to what follows it, when the other leaves a construct that WGSL cannot leave.
fn only_staying_arm(control: &Control, labels: &[Tidied]) -> Option<usize> {
    let simple = matches!(control.shape, Shape::If(_)) && control.results.is_empty();
    let staying = control.arms.iter().position(|arm| goal(&arm.exit) == Some((control.label, false)))?;
    let Exit::Break(outer, _) = control.arms.get(usize::from(staying == 0))?.exit else { return None };
    let outer = labels[outer.index()].forward.unwrap_or(outer);
    (simple && labels[control.label.index()].exits == 1 && !labels[outer.index()].is_native).then_some(staying)
}

fn find_jumps(region: &Region, tail: &[Goal], jumped_to: &mut [bool]) {
    for (position, node) in region.nodes.iter().enumerate() {
        if let Node::Control(control) = node {
            let tail = tail_of_arms(region, position, control, tail);
            control.arms.iter().for_each(|arm| find_jumps(arm, &tail, jumped_to));
        }
    }
    if let Some(goal) = goal(&region.exit).filter(|goal| !tail.contains(goal)) {
        jumped_to[goal.0.index()] = true;
    }
}
