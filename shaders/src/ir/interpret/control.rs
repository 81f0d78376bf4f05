//! Runs regions and constructs, on the lanes that are active in each.

use super::{Frame, Machine, Trap};
use crate::ir::*;

/// A construct that is being run, with the lanes that wait at its end and at its next iteration.
pub(super) struct Open<'a> {
    /// `None` for the function's body.
    control: Option<&'a Control>,
    ended: Vec<usize>,
    repeating: Vec<usize>,
}

impl<'a> Open<'a> {
    fn new(control: Option<&'a Control>) -> Open<'a> {
        Open { control, ended: Vec::new(), repeating: Vec::new() }
    }
}

impl Machine<'_> {
    pub(super) fn body(&mut self, frame: &mut Frame, active: Vec<usize>) -> Result<(), Trap> {
        frame.open.push(Open::new(None));
        self.region(frame, &frame.function.body, active)
    }

    fn burn_fuel(&mut self, active: &[usize]) -> Result<(), Trap> {
        self.fuel = self.fuel.checked_sub(active.len() as u64).ok_or(Trap::TooLong)?;
        Ok(())
    }

    fn region<'f>(&mut self, frame: &mut Frame<'f>, region: &'f Region, mut active: Vec<usize>) -> Result<(), Trap> {
        for node in &region.nodes {
            if active.is_empty() {
                return Ok(());
            }
            self.burn_fuel(&active)?;
            match node {
                &Node::Let(value) => self.operation(frame, value, &active)?,
                Node::Effect(effect) => self.effect(frame, effect, &active)?,
                Node::Control(control) => active = self.control(frame, control, active)?,
            }
        }
        self.burn_fuel(&active)?;
        exit(frame, &region.exit, active)
    }

    /// Gives the lanes that reach the construct's end.
    fn control<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        control: &'f Control,
        mut active: Vec<usize>,
    ) -> Result<Vec<usize>, Trap> {
        let depth = frame.open.len();
        frame.open.push(Open::new(Some(control)));
        if let ControlKind::Loop { params, inits, .. } = &control.kind {
            assign(frame, params, inits, &active)?;
            while !active.is_empty() {
                self.region(frame, &control.arms[0], active)?;
                active = std::mem::take(&mut frame.open[depth].repeating);
                self.sort(&mut active);
            }
        } else {
            for (position, arm) in control.arms.iter().enumerate() {
                let takers = active.iter().copied().filter(|&lane| arm_of(frame, control, lane) == position).collect();
                self.region(frame, arm, takers)?;
            }
        }
        let mut ended = frame.open.pop().map(|open| open.ended).unwrap_or_default();
        self.sort(&mut ended);
        Ok(ended)
    }
}

fn arm_of(frame: &Frame, control: &Control, lane: usize) -> usize {
    match &control.kind {
        ControlKind::If(condition) => usize::from(frame.get(*condition, lane) == 0),
        ControlKind::Switch { selector, cases } => {
            let selector = frame.get(*selector, lane) as u32;
            cases.iter().position(|case| case.contains(&selector)).unwrap_or(cases.len())
        }
        _ => 0,
    }
}

fn assign(frame: &mut Frame, receivers: &[Value], values: &[Value], active: &[usize]) -> Result<(), Trap> {
    if receivers.is_empty() {
        return Ok(());
    }
    active.iter().try_for_each(|&lane| frame.set_all(receivers, lane, &frame.get_all(values, lane)))
}

fn exit(frame: &mut Frame, exit: &Exit, active: Vec<usize>) -> Result<(), Trap> {
    let (label, values) = match exit {
        _ if active.is_empty() => return Ok(()),
        Exit::Break(label, values) | Exit::Continue(label, values) => (*label, values),
        Exit::Unreachable => return Err(Trap::Contradiction("an unreachable end is reached".into())),
    };
    let is_target = |open: &Open| open.control.is_some_and(|control| control.label == label);
    let depth = frame.open.iter().rposition(is_target).unwrap_or(0);
    match (frame.open[depth].control, exit) {
        (None, _) => {
            for lane in active {
                let results = frame.get_all(values, lane);
                frame.returned[lane * values.len()..][..values.len()].copy_from_slice(&results);
            }
        }
        (Some(control), Exit::Continue(..)) => {
            assign(frame, control.params(), values, &active)?;
            frame.open[depth].repeating.extend(active);
        }
        (Some(control), _) => {
            assign(frame, &control.results, values, &active)?;
            frame.open[depth].ended.extend(active);
        }
    }
    Ok(())
}
