//! Lowers a kernel to what one target can run.

mod access;
mod barriers;
mod batch;
mod bulk;
mod combine;
mod defend;
mod entry;
mod faults;
mod forward;
mod idioms;
mod integers;
mod layout;
mod link;
mod memory;
mod merge;
mod parts;
mod report;
mod soft;
mod speculate;
mod stepper;
mod subgroups;
mod uniformity;
mod wide;

use std::sync::Arc;

use layout::Layout;
pub(crate) use layout::{Array, Home};
use link::Linker;
pub(crate) use report::Legend;
use rustc_hash::FxHashSet;
pub(crate) use stepper::ChannelMap;
pub use stepper::{Progress, Stepper};

use crate::ir::{Action, Function, Module, Plain, Symbol, Ty, transform};
use crate::optimize::{narrow, optimize};
use crate::{KernelInfo, Shader, SpecializeError, Target, Variant, wgsl};

/// A kernel with only what WGSL can say.
pub(crate) struct Lowered<'a> {
    pub kernel: &'a KernelInfo,
    /// Callees before their callers, so the entry point comes last.
    pub functions: Vec<Function>,
    pub arrays: &'a [Array],
    pub workgroup_size: [u32; 3],
}

pub(crate) fn specialize(
    modules: &[Arc<Module>],
    kernel: &KernelInfo,
    variant: &Variant,
    target: &Target,
) -> Result<Shader, SpecializeError> {
    // A stepper walks through the whole grid itself, in one invocation.
    let local_size = if kernel.autorun.is_some() { [1; 3] } else { variant.local_size };
    let stepped = kernel.is_stepped.then(|| {
        let target = Target { dispatch_size: u32::MAX, subgroups: false, ..target.clone() };
        (Variant { local_size, one_dispatch: true, ..variant.clone() }, target)
    });
    let (variant, target) = stepped.as_ref().map_or((variant, target), |(variant, target)| (variant, target));
    let mut lowering = Lowering {
        linker: Linker::new(modules, target, variant.check),
        layout: Layout::new(variant, target),
        target,
        seen: FxHashSet::default(),
        functions: Vec::new(),
    };
    let body = lowering.linker.kernel(&kernel.name)?;
    let constants = &lowering.linker.constants;
    let entry = optimize(entry::wrap(&body, kernel, variant, target), constants);
    let entry = narrow(&entry);
    refuse_missing_features(&entry, target)?;
    let (entry, groups_per_workgroup, stepper) = if kernel.is_stepped {
        let (function, stepper) = stepper::compile(&entry, kernel, variant, &ChannelMap::of(modules), constants)?;
        (function, 1, Some(stepper))
    } else if let Some(merged) = merge::merge(&entry, variant) {
        (optimize(merged, constants), merge::ITEMS, None)
    } else {
        (barriers::make_uniform(entry, variant, target, constants), 1, None)
    };
    lowering.layout.gathers = target.subgroups && groups_per_workgroup == 1 && local_size[0] >= 4;
    lowering.lower(entry)?;

    let Lowering { mut layout, mut functions, linker, .. } = lowering;
    if target.old_lavapipe {
        report::watch_for_loop_cap(&mut functions, &mut layout);
    }
    let entry = functions.pop().expect("the entry point is lowered last");
    let (entry, workgroup_size) = subgroups::flatten(entry, if kernel.is_stepped { [1; 3] } else { local_size });
    functions.push(entry);
    let lowered = Lowered { kernel, functions, arrays: &layout.arrays, workgroup_size };
    let wgsl::Printed { wgsl, entry_point, bindings, params } = wgsl::print(lowered, target)?;
    Ok(Shader {
        wgsl,
        entry_point,
        bindings,
        params,
        written_args: layout.written_args.iter().copied().collect(),
        prints: layout.legend.prints(),
        stepper,
        groups_per_workgroup,
        dispatch_size: target.dispatch_size,
        legend: layout.legend(&linker.constants),
        constants: layout.constant_bytes,
    })
}

/// Refuses what has no emulation. The front end does not define the extensions' macros for such a target.
fn refuse_missing_features(entry: &Function, target: &Target) -> Result<(), SpecializeError> {
    let mut missing = None;
    entry.body.effects(&mut |effect| match effect.action {
        Action::Atomic(..) if entry.ty(effect.args[1]) == Ty::I64 && !target.atomics64 => {
            missing = Some("64-bit atomics")
        }
        Action::Subgroup(_) if !target.subgroups => missing = Some("subgroups for this kernel"),
        _ => {}
    });
    missing.map_or(Ok(()), |feature| Err(SpecializeError::Unsupported(format!("the adapter has no {feature}"))))
}

struct Lowering<'a> {
    linker: Linker<'a>,
    layout: Layout<'a>,
    target: &'a Target,
    seen: FxHashSet<Symbol>,
    functions: Vec<Function>,
}

impl Lowering<'_> {
    /// Lowers an optimised function, and all that it then calls.
    fn lower(&mut self, function: Function) -> Result<(), SpecializeError> {
        // Each copy bounds the counters of one more level of loops, which removes guards.
        let function = narrow(&transform(&bulk::expand(function), &mut Plain));
        let function = combine::combine(function, self.layout.variant);
        let function = memory::lower(function, &mut self.layout, &self.linker.constants);
        let function = batch::batch(&function, &self.layout.arrays).unwrap_or(function);
        let function = parts::lower(function);
        let function = forward::forward(function, &self.layout.arrays);
        let function = soft::lower(function, self.target, &mut self.linker)?;
        let function = integers::lower(&function, self.target, &mut self.linker)?;
        let function = wide::lower(function, self.target);
        let function = faults::avoid(function, &self.layout.arrays, self.target);
        let function = defend::defend(function, &self.layout.arrays, self.target);
        let function = idioms::respell(function);
        let mut callees = Vec::new();
        function.body.effects(&mut |effect| match &effect.action {
            Action::Call(callee) if self.seen.insert(callee.clone()) => callees.push(callee.clone()),
            _ => {}
        });
        for callee in callees {
            self.lower(self.linker.linked(&callee).clone())?;
        }
        self.functions.push(function);
        Ok(())
    }
}
