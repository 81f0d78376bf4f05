//! Finds the control flow that all work-items of a group provably take together, by rules no bolder than WGSL's.

use super::{Flow, PointsTo};
use crate::abi::Variant;
use crate::ir::*;

pub(crate) struct Uniformity<'f> {
    function: &'f Function,
    /// For each object, whether loads from it can differ between work-items that give the same address.
    may_vary: Vec<bool>,
    points_to: PointsTo,
    varies: Vec<bool>,
    /// By label: work-items may leave the construct, or start its next iteration, apart from one another.
    diverges: Vec<bool>,
    /// By label: the depth of the construct.
    depths: Vec<usize>,
    changed: bool,
    divergent_barrier: bool,
}

impl<'f> Uniformity<'f> {
    pub fn of(flow: &Flow<'f>, variant: &Variant) -> Uniformity<'f> {
        let (function, points_to) = (flow.function, PointsTo::of(flow));
        let mut written = Vec::new();
        let mut unknown_store = false;
        for (effect, _) in &flow.effects {
            if let Action::Store(_) | Action::Atomic(..) | Action::Copy { .. } | Action::Zero { .. } = effect.action {
                let pointees = points_to.pointees(effect.args[0]);
                unknown_store |= pointees.unknown;
                written.extend(pointees.objects.iter().filter_map(|id| match function.objects[id.index()].storage {
                    Storage::Argument(index) => Some(index),
                    _ => None,
                }));
            }
        }
        let may_vary = function.objects.iter().map(|object| match object.storage {
            Storage::Constant => false,
            Storage::Argument(index) => {
                unknown_store || written.iter().any(|&other| variant.share_binding(index, other))
            }
            _ => true,
        });
        let mut analysis = Uniformity {
            function,
            may_vary: may_vary.collect(),
            points_to,
            varies: vec![false; function.values.len()],
            diverges: vec![false; function.labels as usize],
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
    pub fn barriers_are_uniform(&self) -> bool {
        !self.divergent_barrier
    }

    /// Whether the work-items that enter a loop all take the same number of iterations.
    pub fn loops_are_uniform(&self, flow: &Flow) -> bool {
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
    fn region(&mut self, flow: &Flow, region: &Region, depth: usize, mut divergent_depth: Option<usize>) -> usize {
        let mut min_depth = usize::MAX;
        for node in &region.nodes {
            match node {
                &Node::Let(value) => {
                    let own = matches!(self.function.def(value), Def::Op(Op::Input(input), _)
                        if !matches!(input, Input::Param(_) | Input::WorkgroupId(_)));
                    self.mark(value, own || self.any_varies(self.function.operands(value)));
                }
                Node::Effect(effect) => {
                    self.divergent_barrier |= divergent_depth.is_some() && matches!(effect.action, Action::Barrier(_));
                    let uniform = match effect.action {
                        Action::Call(_) => true,
                        Action::Load(_) => {
                            let pointees = self.points_to.pointees(effect.args[0]);
                            !pointees.unknown && pointees.objects.iter().all(|id| !self.may_vary[id.index()])
                        }
                        _ => false,
                    };
                    let varies = !uniform || self.any_varies(&effect.args);
                    effect.results.iter().for_each(|&result| self.mark(result, varies));
                }
                Node::Control(control) => {
                    let left_to = self.control(flow, control, depth + 1, divergent_depth);
                    min_depth = min_depth.min(left_to);
                    if left_to <= depth {
                        divergent_depth = Some(depth);
                    }
                }
            }
        }
        if let Exit::Break(label, _) | Exit::Continue(label, _) = &region.exit
            && divergent_depth >= Some(self.depths[label.index()])
        {
            self.changed |= !std::mem::replace(&mut self.diverges[label.index()], true);
            min_depth = min_depth.min(self.depths[label.index()]);
        }
        min_depth
    }

    fn control(&mut self, flow: &Flow, control: &Control, depth: usize, divergent_depth: Option<usize>) -> usize {
        let label = control.label.index();
        self.depths[label] = depth;
        let mut min_depth = usize::MAX;
        for &param in control.params() {
            self.mark(param, self.diverges[label] || self.any_varies(&flow.incoming(param)));
        }
        // Whoever leaves a loop, to wherever, is missing from its later iterations.
        let branches_apart =
            self.any_varies(control.condition().as_slice()) || (control.is_loop() && self.diverges[label]);
        let divergent_depth = if branches_apart { Some(depth) } else { divergent_depth };
        for arm in &control.arms {
            min_depth = min_depth.min(self.region(flow, arm, depth, divergent_depth));
        }
        if min_depth < depth {
            self.changed |= !std::mem::replace(&mut self.diverges[label], true);
        }
        for &result in &control.results {
            self.mark(result, self.diverges[label] || self.any_varies(&flow.incoming(result)));
        }
        min_depth
    }
}
