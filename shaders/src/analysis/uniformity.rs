//! Finds the control flow that all work-items of a group provably take together, by rules no bolder than WGSL's.

use super::{Flow, Targets};
use crate::abi::Variant;
use crate::ir::*;

pub(crate) struct Uniformity<'f> {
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

impl<'f> Uniformity<'f> {
    pub fn of(flow: &Flow<'f>, variant: &Variant) -> Uniformity<'f> {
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
            Storage::Argument(index) => {
                wild_store || written.iter().any(|&other| variant.slot(index) == variant.slot(other))
            }
            _ => true,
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
        while std::mem::take(&mut analysis.changed) {
            analysis.region(flow, &function.body, 0, None);
        }
        analysis
    }

    /// Whether every barrier stands in uniform control flow.
    pub fn barriers_agree(&self) -> bool {
        !self.divergent_barrier
    }

    /// Whether the work-items that enter a loop all take the same number of turns.
    pub fn loops_agree(&self, flow: &Flow) -> bool {
        let loops = flow.controls.iter().filter(|control| control.is_loop());
        let exits =
            loops.flat_map(|control| flow.place(control.label).exits.iter().map(|exit| (control.label, exit.1)));
        let mut deciders =
            exits.flat_map(|(label, owner)| flow.outward(owner).take_while(move |&inner| inner != label));
        deciders.all(|label| !self.any_varies(flow.place(label).control.and_then(Control::condition).as_slice()))
    }

    fn any_varies(&self, values: &[Value]) -> bool {
        values.iter().any(|value| self.varies[value.index()])
    }

    fn mark(&mut self, value: Value, varies: bool) {
        self.changed |= varies && !std::mem::replace(&mut self.varies[value.index()], true);
    }

    /// Walks a region. `apart` is the depth of the innermost construct within which work-items may have parted. Gives
    /// the least depth to which some may have left while others stayed.
    fn region(&mut self, flow: &Flow, region: &Region, depth: usize, mut apart: Option<usize>) -> usize {
        let mut reach = usize::MAX;
        for node in &region.nodes {
            match node {
                &Node::Let(value) => {
                    let own = matches!(self.function.def(value), Def::Op(Op::Input(input), _)
                        if !matches!(input, Input::Param(_) | Input::WorkgroupId(_)));
                    self.mark(value, own || self.any_varies(self.function.operands(value)));
                }
                Node::Effect(effect) => {
                    self.divergent_barrier |= apart.is_some() && matches!(effect.action, Action::Barrier(_));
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
                    if left_to <= depth {
                        apart = Some(depth);
                    }
                }
            }
        }
        if let Exit::Break(label, _) | Exit::Continue(label, _) = &region.exit
            && apart >= Some(self.depths[label.index()])
        {
            self.changed |= !std::mem::replace(&mut self.splits[label.index()], true);
            reach = reach.min(self.depths[label.index()]);
        }
        reach
    }

    fn control(&mut self, flow: &Flow, control: &Control, depth: usize, apart: Option<usize>) -> usize {
        let label = control.label.index();
        self.depths[label] = depth;
        let mut reach = usize::MAX;
        for &param in control.params() {
            self.mark(param, self.splits[label] || self.any_varies(&flow.incoming(param)));
        }
        // Whoever leaves a loop, to wherever, is missing from its later turns.
        let parts = self.any_varies(control.condition().as_slice()) || (control.is_loop() && self.splits[label]);
        let apart = if parts { Some(depth) } else { apart };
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
