//! Removes what nothing needs: operations, loads, constructs, results and loop parameters.

use super::flow::{Flow, Origin};
use super::*;

struct Live {
    values: Vec<bool>,
    labels: Vec<bool>,
}

impl Action {
    /// Whether it matters even when nobody reads its results. Linking inlines every call that has effects.
    pub(crate) fn has_effects(&self) -> bool {
        match self {
            Action::Load(reach) => reach.volatile,
            Action::Cell(access) => !matches!(access.op, CellOp::Load | CellOp::LoadLane | CellOp::LoadPart),
            Action::Call(_) => false,
            _ => true,
        }
    }
}

impl Function {
    /// Removes dead code. It is for linked functions only.
    pub(crate) fn sweep(&mut self) {
        let live = Live::of(self);
        // For each label, which results and which parameters stay.
        let mut kept = vec![(Vec::new(), Vec::new()); self.labels as usize];
        kept[Function::RETURN.index()].0 = vec![true; self.results.len()];
        live.prune(&mut self.body, &mut kept);
        for (data, _) in self.values.iter_mut().zip(&live.values).skip(1).filter(|(_, live)| !**live) {
            data.def = Def::Bound;
        }
    }

    /// The objects whose address is used.
    pub(crate) fn live_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.values.iter().filter_map(|data| match data.def {
            Def::Address(object) => Some(object),
            _ => None,
        })
    }

    /// Every value, dead ones included.
    pub(crate) fn all_values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.values.len() as u32).map(Value)
    }

    /// Whether any value has such a type.
    pub(crate) fn uses(&self, wanted: impl Fn(Ty) -> bool) -> bool {
        self.values.iter().any(|data| wanted(data.ty)) || self.results.iter().any(|&ty| wanted(ty))
    }
}

impl Live {
    fn of(function: &Function) -> Live {
        let flow = Flow::of(function);
        let mut live =
            Live { values: vec![false; function.values.len()], labels: vec![false; function.labels as usize] };
        let (mut values, mut labels) = (Vec::<Value>::new(), vec![Function::RETURN]);
        for &(effect, owner) in flow.effects.iter().filter(|(effect, _)| effect.action.has_effects()) {
            values.extend(&effect.args);
            labels.push(owner);
        }
        for (exit, _) in &flow.place(Function::RETURN).exits {
            values.extend(exit.values());
        }
        // What follows a construct that never ends relies on that.
        let never_ends =
            |label: &Label| !flow.place(*label).exits.iter().any(|(exit, _)| matches!(exit, Exit::Break(..)));
        labels.extend(flow.controls.iter().map(|control| control.label).filter(never_ends));
        loop {
            if let Some(value) = values.pop() {
                if std::mem::replace(&mut live.values[value.index()], true) {
                    continue;
                }
                values.extend(flow.sources(value));
                match flow.origin(value) {
                    Origin::Effect(effect, owner) => {
                        values.extend(&effect.args);
                        labels.push(owner);
                    }
                    Origin::Let(label) | Origin::Result(label, _) | Origin::Param(label, _) => labels.push(label),
                    Origin::Outside => {}
                }
            } else if let Some(label) = labels.pop() {
                if std::mem::replace(&mut live.labels[label.index()], true) {
                    continue;
                }
                let place = flow.place(label);
                values.extend(place.control.and_then(Control::condition));
                labels.extend(place.parent.into_iter().chain(place.exits.iter().map(|&(_, owner)| owner)));
            } else {
                return live;
            }
        }
    }

    fn prune(&self, region: &mut Region, kept: &mut [(Vec<bool>, Vec<bool>)]) {
        let is_live = |value: &Value| self.values[value.index()];
        let filter = |values: &mut Values, keep: &[bool]| {
            let mut keep = keep.iter();
            values.retain(|_| keep.next() == Some(&true));
        };
        region.nodes.retain_mut(|node| match node {
            Node::Let(value) => is_live(value),
            Node::Effect(effect) => effect.action.has_effects() || effect.results.iter().any(is_live),
            Node::Control(control) if self.labels[control.label.index()] => {
                let keep = &mut kept[control.label.index()];
                *keep = (control.results.iter().map(is_live).collect(), control.params().iter().map(is_live).collect());
                filter(&mut control.results, &keep.0);
                if let Shape::Loop { params, inits, .. } = &mut control.shape {
                    filter(params, &keep.1);
                    filter(inits, &keep.1);
                }
                control.arms.iter_mut().for_each(|arm| self.prune(arm, kept));
                true
            }
            Node::Control(_) => false,
        });
        match &mut region.exit {
            Exit::Break(label, values) => filter(values, &kept[label.index()].0),
            Exit::Continue(label, values) => filter(values, &kept[label.index()].1),
            Exit::Unreachable => {}
        }
    }
}
