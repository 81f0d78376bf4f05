//! Rearranges control flow so that WGSL, which has no labelled break, needs as few tricks as possible.

use crate::analysis::Flow;
use crate::ir::*;

/// Deeper than this, arms are laid out one after another rather than one inside another.
const MAX_NESTED_ARMS: usize = 24;

/// Where an exit leads: a label, and whether to its next iteration.
pub(super) type JumpTarget = (Label, bool);

pub(super) fn jump_target(exit: &Exit) -> Option<JumpTarget> {
    match *exit {
        Exit::Break(label, _) => Some((label, false)),
        Exit::Continue(label, _) => Some((label, true)),
        Exit::Unreachable => None,
    }
}

/// The targets that are reached by running off the end of an arm of `region.nodes[position]`, given those of the
/// region.
pub(super) fn tail_of_arms(
    region: &Region,
    position: usize,
    control: &Control,
    tail: &[JumpTarget],
) -> Vec<JumpTarget> {
    let mut targets = vec![(control.label, control.is_loop())];
    if !control.is_loop() && position + 1 == region.nodes.len() && region.exit == Exit::Unreachable {
        targets.extend(tail);
    }
    targets
}

/// Simplifies a function's jumps. Gives, by label, whether some break to it has to jump rather than run off an end.
pub(super) fn simplify_jumps(function: &mut Function) -> Vec<bool> {
    let flow = Flow::of(function);
    let mut labels = vec![LabelInfo::default(); function.labels as usize];
    labels[Function::RETURN.index()].is_native = true;
    for control in &flow.controls {
        let is_native = matches!(control.kind, ControlKind::Loop { .. } | ControlKind::Switch { .. });
        labels[control.label.index()] =
            LabelInfo { exits: flow.place(control.label).exits.len(), is_native, forward: None };
    }
    rearrange(&mut function.body, 0, &mut labels);
    let mut jumped_to = vec![false; labels.len()];
    find_jumps(&function.body, &[(Function::RETURN, false)], &mut jumped_to);
    jumped_to
}

#[derive(Clone, Default)]
struct LabelInfo {
    exits: usize,
    /// WGSL has a statement that leaves it.
    is_native: bool,
    /// Its end leads straight to the end of this other construct.
    forward: Option<Label>,
}

fn forwarded(exit: &mut Exit, labels: &[LabelInfo]) {
    if let Exit::Break(label, _) = exit {
        *label = labels[label.index()].forward.unwrap_or(*label);
    }
}

fn rearrange(region: &mut Region, depth: usize, labels: &mut [LabelInfo]) {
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
                    if depth >= MAX_NESTED_ARMS && matches!(control.kind, ControlKind::If(_)) {
                        // A long `else if` chain becomes a row of `if`s that each leave.
                        let mut otherwise = std::mem::take(&mut control.arms[1]);
                        forwarded(&mut otherwise.exit, labels);
                        (pending, region.exit) = (otherwise.nodes.into_iter(), otherwise.exit);
                    }
                }
                _ if depth < MAX_NESTED_ARMS => {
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
fn only_staying_arm(control: &Control, labels: &[LabelInfo]) -> Option<usize> {
    let simple = matches!(control.kind, ControlKind::If(_)) && control.results.is_empty();
    let staying = control.arms.iter().position(|arm| jump_target(&arm.exit) == Some((control.label, false)))?;
    let Exit::Break(outer, _) = control.arms.get(usize::from(staying == 0))?.exit else { return None };
    let outer = labels[outer.index()].forward.unwrap_or(outer);
    (simple && labels[control.label.index()].exits == 1 && !labels[outer.index()].is_native).then_some(staying)
}

fn find_jumps(region: &Region, tail: &[JumpTarget], jumped_to: &mut [bool]) {
    for (position, node) in region.nodes.iter().enumerate() {
        if let Node::Control(control) = node {
            let tail = tail_of_arms(region, position, control, tail);
            control.arms.iter().for_each(|arm| find_jumps(arm, &tail, jumped_to));
        }
    }
    if let Some(target) = jump_target(&region.exit).filter(|target| !tail.contains(target)) {
        jumped_to[target.0.index()] = true;
    }
}
