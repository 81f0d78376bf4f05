//! Finds the control flow that all work-items of a group provably take together, by rules no bolder than WGSL's.

use crate::ir::*;
use crate::optimize::Targets;

pub(super) struct Uniformity<'f> {
    function: &'f Function,
    /// For each object, whether loads from it can differ between work-items that give the same address.
    unsteady: Vec<bool>,
    targets: Targets,
    varies: Vec<bool>,
    /// By label: work-items may leave the construct, or start its next turn, apart from one another.
    splits: Vec<bool>,
    /// By label: the depth of the construct.
    depths: Vec<usize>,
    changed: bool,
    divergent_barrier: bool,
}

/// Whether every barrier stands in uniform control flow.
pub(super) fn barriers_are_uniform(flow: &Flow, shares_slot: impl Fn(u16, u16) -> bool) -> bool {
    let (function, targets) = (flow.function, Targets::of(flow));
    let mut written = Vec::new();
    let mut wild_store = false;
    for (effect, _) in &flow.effects {
        if let Action::Store(_) | Action::Atomic(..) | Action::Copy { .. } | Action::Zero { .. } = effect.action {
            let pointees = targets.pointees(effect.args[0]);
            wild_store |= pointees.unknown;
            written.extend(pointees.objects.iter().filter_map(|id| match function.objects[id.index()].storage {
                Storage::Argument(index) => Some(index),
                _ => None,
            }));
        }
    }
    let unsteady = function.objects.iter().map(|object| match object.storage {
        Storage::Constant => false,
        Storage::Argument(index) => wild_store || written.iter().any(|&other| shares_slot(index, other)),
        Storage::Private | Storage::Local => true,
    });
    let mut analysis = Uniformity {
        function,
        unsteady: unsteady.collect(),
        targets,
        varies: vec![false; function.values.len()],
        splits: vec![false; function.labels as usize],
        depths: vec![0; function.labels as usize],
        changed: true,
        divergent_barrier: false,
    };
    while std::mem::take(&mut analysis.changed) && !analysis.divergent_barrier {
        analysis.region(flow, &function.body, 0, false);
    }
    !analysis.divergent_barrier
}

impl Uniformity<'_> {
    fn any_varies(&self, values: &[Value]) -> bool {
        values.iter().any(|value| self.varies[value.index()])
    }

    fn mark(&mut self, value: Value, varies: bool) {
        self.changed |= varies && !std::mem::replace(&mut self.varies[value.index()], true);
    }

    /// Walks a region that only some work-items may enter if `apart`. Gives the least depth to which some work-items
    /// may have left while others stayed.
    fn region(&mut self, flow: &Flow, region: &Region, depth: usize, mut apart: bool) -> usize {
        let mut reach = usize::MAX;
        for node in &region.nodes {
            match node {
                &Node::Let(value) => {
                    let own = matches!(self.function.def(value), Def::Op(Op::Input(input), _)
                        if !matches!(input, Input::Param(_) | Input::WorkgroupId(_)));
                    self.mark(value, own || self.any_varies(self.function.operands(value)));
                }
                Node::Effect(effect) => {
                    self.divergent_barrier |= apart && matches!(effect.action, Action::Barrier(_));
                    let steady = match effect.action {
                        Action::Call(_) => true,
                        Action::Load(_) => {
                            let pointees = self.targets.pointees(effect.args[0]);
                            !pointees.unknown && pointees.objects.iter().all(|id| !self.unsteady[id.index()])
                        }
                        _ => false,
                    };
                    let varies = !steady || self.any_varies(&effect.args);
                    effect.results.iter().for_each(|&result| self.mark(result, varies));
                }
                Node::Control(control) => {
                    let left_to = self.control(flow, control, depth + 1, apart);
                    reach = reach.min(left_to);
                    apart |= left_to <= depth;
                }
            }
        }
        if let (true, Exit::Break(label, _) | Exit::Continue(label, _)) = (apart, &region.exit) {
            self.changed |= !std::mem::replace(&mut self.splits[label.index()], true);
            reach = reach.min(self.depths[label.index()]);
        }
        reach
    }

    fn control(&mut self, flow: &Flow, control: &Control, depth: usize, apart: bool) -> usize {
        let label = control.label.index();
        self.depths[label] = depth;
        let mut reach = usize::MAX;
        for &param in control.params() {
            self.mark(param, self.splits[label] || self.any_varies(&flow.incoming(param)));
        }
        let mut apart = apart || self.any_varies(control.condition().as_slice());
        if control.is_loop() {
            // Whoever leaves, to wherever, is missing from the later turns.
            apart |= self.splits[label];
        }
        for arm in &control.arms {
            reach = reach.min(self.region(flow, arm, depth, apart));
        }
        if reach < depth {
            self.changed |= !std::mem::replace(&mut self.splits[label], true);
        }
        for &result in &control.results {
            self.mark(result, self.splits[label] || self.any_varies(&flow.incoming(result)));
        }
        reach
    }
}
