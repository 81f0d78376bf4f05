//! Where each bound value comes from, and where each construct stands: the index that analyses share.

use crate::ir::*;

/// What binds a value.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// A constant, an address or a parameter of the function.
    Outside,
    /// An operation, in an arm of this construct.
    Let(Label),
    /// An effect, in an arm of this construct.
    Effect(&'a Effect, Label),
    Result(Label, usize),
    Param(Label, usize),
}

/// A construct's surroundings.
#[derive(Clone, Default)]
pub(crate) struct Place<'a> {
    /// `None` for the function's body.
    pub control: Option<&'a Control>,
    pub parent: Option<Label>,
    /// The exits that lead to it, each with the construct whose arm it ends.
    pub exits: Vec<(&'a Exit, Label)>,
}

/// The index of one function.
pub(crate) struct Flow<'a> {
    pub function: &'a Function,
    origins: Vec<Origin<'a>>,
    places: Vec<Place<'a>>,
    /// Every effect in order, with the construct in whose arm it stands.
    pub effects: Vec<(&'a Effect, Label)>,
    /// Every construct in order.
    pub controls: Vec<&'a Control>,
}

impl<'a> Flow<'a> {
    pub fn of(function: &'a Function) -> Flow<'a> {
        let mut flow = Flow {
            function,
            origins: vec![Origin::Outside; function.values.len()],
            places: vec![Place::default(); function.labels as usize],
            effects: Vec::new(),
            controls: Vec::new(),
        };
        flow.index(&function.body, Function::RETURN);
        flow
    }

    fn index(&mut self, region: &'a Region, owner: Label) {
        for node in &region.nodes {
            match node {
                Node::Let(value) => self.origins[value.index()] = Origin::Let(owner),
                Node::Effect(effect) => {
                    self.effects.push((effect, owner));
                    effect.results.iter().for_each(|value| self.origins[value.index()] = Origin::Effect(effect, owner));
                }
                Node::Control(control) => {
                    self.controls.push(control);
                    self.places[control.label.index()] =
                        Place { control: Some(control), parent: Some(owner), exits: Vec::new() };
                    for (position, value) in control.results.iter().enumerate() {
                        self.origins[value.index()] = Origin::Result(control.label, position);
                    }
                    for (position, value) in control.params().iter().enumerate() {
                        self.origins[value.index()] = Origin::Param(control.label, position);
                    }
                    control.arms.iter().for_each(|arm| self.index(arm, control.label));
                }
            }
        }
        if let Exit::Break(label, _) | Exit::Continue(label, _) = &region.exit {
            self.places[label.index()].exits.push((&region.exit, owner));
        }
    }

    pub fn origin(&self, value: Value) -> Origin<'a> {
        self.origins[value.index()]
    }

    pub fn place(&self, label: Label) -> &Place<'a> {
        &self.places[label.index()]
    }

    /// A construct and those around it, from the inside out.
    pub fn outward(&self, label: Label) -> impl Iterator<Item = Label> {
        std::iter::successors(Some(label), |&label| self.place(label).parent)
    }

    /// Whether every exit within a construct leads to it, or to one within it.
    pub fn is_closed(&self, control: &Control) -> bool {
        let mut closed = true;
        for arm in &control.arms {
            arm.exits(&mut |exit| {
                let (Exit::Break(target, _) | Exit::Continue(target, _)) = exit else { return };
                closed &= self.outward(*target).any(|outer| outer == control.label);
            });
        }
        closed
    }

    /// The loops among a construct and those around it, from the inside out.
    pub fn loops_around(&self, label: Label) -> impl Iterator<Item = Label> {
        self.outward(label).filter(|&label| self.place(label).control.is_some_and(Control::is_loop))
    }

    /// The values that a result or a loop's parameter can take.
    pub fn incoming(&self, value: Value) -> Values {
        let (label, position, repeats) = match self.origin(value) {
            Origin::Result(label, position) => (label, position, false),
            Origin::Param(label, position) => (label, position, true),
            _ => return Values::new(),
        };
        let place = self.place(label);
        let init = match place.control.map(|control| &control.kind) {
            Some(ControlKind::Loop { inits, .. }) if repeats => Some(inits[position]),
            _ => None,
        };
        let exits = place.exits.iter().filter(|(exit, _)| matches!(exit, Exit::Continue(..)) == repeats);
        init.into_iter().chain(exits.map(|(exit, _)| exit.values()[position])).collect()
    }

    /// The values from which an operation, a result or a loop's parameter is made.
    pub fn sources(&self, value: Value) -> Values {
        match self.origin(value) {
            Origin::Let(_) => self.function.operands(value).into(),
            _ => self.incoming(value),
        }
    }
}

/// The conditions that every iteration of a loop meets, each with the outcome that ends the loop.
pub(crate) fn exit_tests(control: &Control) -> impl Iterator<Item = (Value, bool)> {
    control.arms[0].nodes.iter().filter_map(|node| {
        let Node::Control(inner) = node else { return None };
        let ControlKind::If(condition) = inner.kind else { return None };
        let ends = |arm: &Region| {
            matches!(arm.exit, Exit::Break(label, _) if label == control.label)
                && !arm.nodes.iter().any(|node| matches!(node, Node::Control(_)))
        };
        Some((condition, inner.arms.iter().position(ends)? == 0))
    })
}
