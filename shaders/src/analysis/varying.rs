//! Guesses which values differ between work-items, for choices that only speed depends on.

use super::{Flow, Origin, spread};
use crate::ir::*;

/// The values that are likely to differ among the work-items that compute them together.
pub(crate) fn varying_values(flow: &Flow, arrays: &[Array]) -> Vec<bool> {
    let function = flow.function;
    // Whether work-items may come to a construct's end, or to its next iteration, in different ways.
    let paths_differ = |label: Label, repeats: bool, varies: &dyn Fn(&Value) -> bool| {
        let exits = flow.place(label).exits.iter().filter(|(exit, _)| matches!(exit, Exit::Continue(..)) == repeats);
        let passed = exits.flat_map(|&(_, owner)| flow.outward(owner).take_while(|&inner| inner != label));
        passed.chain([label]).filter_map(|label| flow.place(label).control?.condition()).any(|test| varies(&test))
    };
    spread(function, |value, varies| match (flow.origin(value), function.def(value)) {
        (_, Def::Op(Op::Input(input), _)) => !matches!(input, Input::Param(_) | Input::WorkgroupId(_)),
        (Origin::Outside, def) => def == Def::Bound,
        (Origin::Effect(effect, _), _) => {
            let is_fixed = match effect.action {
                Action::Cell(cell) => !arrays[cell.array as usize].written,
                ref action => action.is_pure(),
            };
            !is_fixed || effect.args.iter().any(varies)
        }
        (Origin::Result(label, _), _) if paths_differ(label, false, varies) => true,
        (Origin::Param(label, _), _) if paths_differ(label, true, varies) => true,
        _ => flow.sources(value).iter().any(varies),
    })
}
