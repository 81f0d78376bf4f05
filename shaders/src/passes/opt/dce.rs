//! Dead code elimination. Removes what nothing needs: operations, loads, constructs, results and loop parameters.

use crate::analysis::{Flow, Origin};
use crate::ir::*;

struct Live {
    values: Vec<bool>,
    labels: Vec<bool>,
}

/// It is for linked functions only, whose calls have no effects.
pub(crate) fn run(function: &mut Function) {
    let live = Live::of(function);
    // For each label, which results and which parameters stay.
    let mut kept = vec![(Vec::new(), Vec::new()); function.labels as usize];
    kept[Function::RETURN.index()].0 = vec![true; function.results.len()];
    live.prune(&mut function.body, &mut kept);
    for (data, _) in function.values.iter_mut().zip(&live.values).skip(1).filter(|(_, live)| !**live) {
        data.def = Def::Bound;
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
                if let ControlKind::Loop { params, inits, .. } = &mut control.kind {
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
