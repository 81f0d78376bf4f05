//! The passes, in order. `docs/architecture.md` says what each is for.
//!
//! After each pass that runs, the manager removes dead code and, in debug builds, verifies the function.

mod manager;
mod step;

use manager::{Compiler, Outcome};
pub(crate) use manager::{Translation, translate};
pub use step::{Observer, Step};

use crate::ir::Stage::{self, *};
use crate::ir::{Function, Identity, Op, Ty, rewrite};
use crate::link::inline;
use crate::passes::exec::channels::{ChannelMap, rings, stepper};
use crate::passes::exec::{barriers, coarsen, collectives, entry, features, regroup, shared_calls, subgroups};
use crate::passes::legalize::{bulk, int64, integers, soft_float};
use crate::passes::memory::{
    access_merging, pointers, private_to_local, scratch, speculate_loads, store_merging, subword_loads, textures,
    uniform_loads,
};
use crate::passes::opt::{
    fixed_counts, group_ids, hash_idioms, idioms, narrow, outline, repeated_calls, runtime_unroll, select_loads, sroa,
    store_forwarding, unroll, unrotate,
};
use crate::passes::quirks::{float_barriers, lavapipe, nvidia};

struct Pass {
    name: &'static str,
    /// The stage that it takes, and the one that it gives.
    stages: [Stage; 2],
    when: fn(&Compiler, &Function) -> bool,
    /// Gives `None` if it finds nothing to do.
    run: fn(&mut Compiler, &Function) -> Outcome,
    /// It makes variables or constant loops, so [`OPTIMIZE`] follows it.
    then_optimize: bool,
}

const ALWAYS: fn(&Compiler, &Function) -> bool = |_, _| true;

const fn pass(
    name: &'static str,
    stages: [Stage; 2],
    when: fn(&Compiler, &Function) -> bool,
    run: fn(&mut Compiler, &Function) -> Outcome,
) -> Pass {
    Pass { name, stages, when, run, then_optimize: false }
}

impl Pass {
    const fn then_optimize(self) -> Pass {
        Pass { then_optimize: true, ..self }
    }
}

fn done(function: Function) -> Outcome {
    Ok(Some(function))
}

/// The names of the passes, in order. Some occur twice.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    [IMPORT, OPTIMIZE, EXECUTION, LOWER, FINISH].into_iter().flatten().map(|pass| pass.name)
}

/// For each function that the kernel reaches, callees first.
const IMPORT: &[Pass] = &[pass("inline", [Source, Linked], ALWAYS, |cx, f| {
    let (scope, target, check) = (cx.scope, cx.target, cx.variant().check);
    let max_nodes = target.limits.inlined_nodes as usize;
    let shared = if cx.shares_calls { shared_calls::run(f, scope, cx, max_nodes)? } else { None };
    inline::run(shared.as_ref().unwrap_or(f), scope, cx, target, check).map(Some)
})
.then_optimize()];

/// The first of these that finds work runs, until neither does.
const OPTIMIZE: &[Pass] = &[
    pass("sroa", [Linked, Linked], ALWAYS, |cx, f| Ok(sroa::run(f, &cx.linker.constants))),
    pass("unroll", [Linked, Linked], ALWAYS, |cx, f| Ok(unroll::run(f, *f.name == cx.kernel.name))),
];

/// For the kernel, which becomes the entry point.
const EXECUTION: &[Pass] = &[
    pass(
        "scratch",
        [Linked, Linked],
        |cx, _| !cx.kernel.is_stepped,
        |cx, f| {
            let Some((moved, scratch)) = scratch::run(f, cx.workgroup_size, &cx.target.limits)? else {
                return Ok(None);
            };
            (cx.layout.scratch, cx.layout.variant.one_dispatch) = (Some(scratch), false);
            done(moved)
        },
    ),
    pass(
        "regroup",
        [Linked, Linked],
        |cx, f| {
            let is_free =
                cx.kernel.required_local_size.is_none() && !cx.kernel.is_stepped && cx.layout.scratch.is_none();
            let gains = f.body.size() > cx.target.limits.regrouped_nodes as usize
                || private_to_local::wants_smaller_groups(f, cx.workgroup_size, &cx.target.limits);
            is_free && gains && regroup::ignores_groups(f)
        },
        |cx, f| {
            let Some(variant) = cx.variant().regrouped() else { return Ok(None) };
            (cx.workgroup_size, cx.layout.packs_stores) = (variant.local_size, cx.target.features.subgroups);
            cx.layout.variant = variant;
            done(regroup::run(f, cx.variant()))
        },
    ),
    pass("entry", [Linked, Linked], ALWAYS, |cx, f| done(entry::run(f, cx.kernel, cx.variant(), cx.target)))
        .then_optimize(),
    pass(
        "textures",
        [Linked, Linked],
        |_, f| f.has_action(textures::is_unbound),
        |cx, f| done(textures::run(f, cx.variant())),
    ),
    pass("unrotate", [Linked, Linked], |_, f| f.has_loop(), |_, f| Ok(unrotate::run(f))),
    pass("narrow", [Linked, Linked], ALWAYS, |_, f| done(narrow::run(f))),
    pass(
        "fixed-counts",
        [Linked, Linked],
        |cx, f| !cx.kernel.is_stepped && f.has_loop(),
        |cx, f| {
            let loops = fixed_counts::counting_args(f);
            cx.counting_args = loops.iter().fold(0, |all, args| all | args);
            Ok(fixed_counts::run(f, &loops, cx.variant()))
        },
    )
    .then_optimize(),
    pass("check-features", [Linked, Linked], ALWAYS, |cx, f| {
        features::check(f, cx.kernel.is_stepped, cx.target).map(|()| None)
    }),
    pass("collectives", [Linked, Linked], ALWAYS, |cx, f| {
        cx.emulates_subgroups = collectives::emulates_subgroups(f, cx.target);
        collectives::run(f, cx.variant(), cx.target)
    }),
    pass(
        "rings",
        [Linked, Linked],
        |cx, _| cx.kernel.is_stepped,
        |cx, f| {
            let (function, transfers) = rings::run(f, &ChannelMap::of(cx.modules), cx.kernel.autorun.is_some());
            cx.transfers = transfers;
            done(function)
        },
    )
    .then_optimize(),
    pass(
        "stepper",
        [Linked, Linked],
        |cx, _| cx.kernel.is_stepped,
        |cx, f| {
            let transfers = std::mem::take(&mut cx.transfers);
            let (function, stepper) = stepper::run(f, cx.kernel, transfers, cx.variant(), &ChannelMap::of(cx.modules))?;
            cx.stepper = Some(stepper);
            done(function)
        },
    )
    .then_optimize(),
    pass(
        "coarsen",
        [Linked, Linked],
        |cx, f| {
            let has_room = f.private_bytes() <= (cx.target.limits.private_bytes / coarsen::ITEMS).into();
            has_room && !cx.kernel.is_stepped && !cx.variant().check && !cx.variant().is_regrouped
        },
        |cx, f| {
            let coarsened = coarsen::run(f, cx.variant());
            if coarsened.is_some() {
                (cx.groups_per_workgroup, cx.layout.packs_stores) = (coarsen::ITEMS, false);
            }
            Ok(coarsened)
        },
    )
    .then_optimize(),
    pass("group-ids", [Linked, Linked], ALWAYS, |cx, f| Ok(group_ids::run(f, cx.workgroup_size))),
    pass(
        "uniform-barriers",
        [Linked, Linked],
        |cx, _| !cx.target.features.lenient_barriers || cx.emulates_subgroups,
        |cx, f| Ok(barriers::run(f, cx.variant())),
    )
    .then_optimize(),
];

/// For the entry point, and then for each function that is still called.
const LOWER: &[Pass] = &[
    pass("bulk", [Linked, Linked], |_, f| f.has_action(bulk::is_bulk), |_, f| done(bulk::run(f))),
    // Each rewrite bounds the counters of one more level of loops, which removes guards.
    pass("simplify", [Linked, Linked], ALWAYS, |_, f| done(rewrite(f, &mut Identity))),
    pass("narrow", [Linked, Linked], ALWAYS, |_, f| done(narrow::run(f))),
    pass("repeated-calls", [Linked, Linked], ALWAYS, |_, f| Ok(repeated_calls::run(f))),
    pass(
        "store-merging",
        [Linked, Linked],
        |cx, _| !cx.variant().check,
        |cx, f| Ok(store_merging::run(f, cx.variant())),
    ),
    pass("select-loads", [Linked, Linked], |cx, _| !cx.variant().check, |_, f| Ok(select_loads::run(f))),
    pass(
        "access-merging",
        [Linked, Linked],
        |cx, f| !cx.variant().check && f.uses(|ty| ty == Ty::Ptr),
        |cx, f| Ok(access_merging::run(f, cx.variant())),
    ),
    pass(
        "pointers",
        [Linked, Cells],
        |_, f| f.uses(|ty| ty == Ty::Ptr),
        |cx, f| pointers::run(f, &mut cx.layout, &cx.linker.constants).map(Some),
    ),
    // Offsets have kept their high words until now, since those show which indices are exact.
    pass("narrow", [Cells, Cells], |_, f| f.uses(|ty| ty == Ty::I64), |_, f| done(narrow::run(f))),
    pass(
        "private-to-local",
        [Cells, Cells],
        |cx, f| cx.target.limits.cache_line_cycles > 0 && *f.name == cx.kernel.name && !cx.kernel.is_stepped,
        |cx, f| Ok(private_to_local::run(f, &mut cx.layout.arrays, cx.workgroup_size, &cx.target.limits)),
    ),
    pass("runtime-unroll", [Cells, Cells], ALWAYS, |cx, f| Ok(runtime_unroll::run(f, &cx.layout.arrays))),
    pass(
        "speculate-loads",
        [Cells, Cells],
        |_, f| f.has_action(subword_loads::is_subword_load),
        |_, f| done(speculate_loads::run(f)),
    ),
    pass(
        "subword-loads",
        [Cells, Cells],
        |_, f| f.has_action(subword_loads::is_subword_load),
        |_, f| done(subword_loads::run(f)),
    ),
    pass("store-forwarding", [Cells, Cells], ALWAYS, |cx, f| Ok(store_forwarding::run(f, &cx.layout.arrays))),
    pass(
        "uniform-loads",
        [Cells, Cells],
        |cx, _| cx.target.features.constant_cache && cx.variant().has_addresses && !cx.layout.has_binding_array(),
        |cx, f| Ok(uniform_loads::run(f, &mut cx.layout)),
    ),
    pass("soft-float", [Cells, Cells], ALWAYS, |cx, f| soft_float::run(f, cx.target, cx)),
    pass("integers", [Cells, Legal], ALWAYS, |cx, f| integers::run(f, cx.target, cx).map(Some)),
    pass(
        "int64",
        [Legal, Legal],
        |cx, f| !cx.target.features.int64 && f.uses(|ty| ty == Ty::I64),
        |_, f| done(int64::run(f)),
    ),
    pass(
        "hash-idioms",
        [Legal, Legal],
        |cx, f| cx.target.features.separate_multiplier && f.has_loop() && f.has_op(|op| op == Op::Xor),
        |_, f| Ok(hash_idioms::run(f)),
    ),
    pass(
        "nvidia-integers",
        [Legal, Legal],
        |cx, _| cx.target.quirks.nvidia_integers,
        |cx, f| done(nvidia::run(f, &cx.layout.arrays)),
    ),
    pass(
        "bit-selects",
        [Legal, Legal],
        |cx, _| cx.target.quirks.wrong_bit_select,
        |_, f| done(lavapipe::hide_bit_selects(f)),
    ),
    pass(
        "loop-exits",
        [Legal, Legal],
        |cx, _| cx.target.quirks.loses_loop_results,
        |cx, f| done(lavapipe::add_loop_exits(f, (*f.name == cx.kernel.name).then_some(cx.workgroup_size[0]))),
    ),
    pass(
        "float-barriers",
        [Legal, Wgsl],
        |_, f| float_barriers::applies(f),
        |cx, f| done(float_barriers::run(f, &cx.layout.arrays, cx.variant(), cx.target)),
    ),
    pass("idioms", [Wgsl, Wgsl], |_, f| f.uses(|ty| ty == Ty::I64), |_, f| done(idioms::run(f))),
];

/// For the entry point, once all functions are lowered.
const FINISH: &[Pass] = &[
    pass(
        "detect-loop-cap",
        [Wgsl, Wgsl],
        |cx, f| cx.target.quirks.caps_loops && cx.functions.iter().chain([f]).any(Function::has_loop),
        |cx, f| done(lavapipe::detect_loop_cap(f, &mut cx.layout)),
    ),
    pass(
        "flatten-workgroup",
        [Wgsl, Wgsl],
        |cx, f| cx.workgroup_size[1..] != [1, 1] && subgroups::asks_for_subgroup(f),
        |cx, f| done(subgroups::flatten(f, &mut cx.workgroup_size)),
    ),
    pass(
        "outline",
        [Wgsl, Wgsl],
        |cx, f| f.body.size() > cx.target.limits.outlined_nodes as usize,
        |cx, f| {
            let (max_nodes, new_name) = (cx.target.limits.outlined_nodes as usize, || cx.linker.unique_name(&f.name));
            let Some((caller, callees)) = outline::run(f, &cx.layout.arrays, max_nodes, new_name) else {
                return Ok(None);
            };
            callees.into_iter().try_for_each(|callee| cx.add_function("outline", callee))?;
            done(caller)
        },
    ),
];
