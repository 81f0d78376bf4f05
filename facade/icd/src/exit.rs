//! What happens as the process ends: the trace is completed, and leaks are counted.

use std::collections::BTreeMap;

use crate::call::context_of;
use crate::context::{Context, Listener};
use crate::handle::Kind;
use crate::system::is_static;
use crate::{event, kernel, memory, platform, program, queue, sampler};

/// Runs as late as the system allows, since the program's static destructors may release objects.
pub extern "C" fn finalize() {
    let Some(platform) = platform::observer() else { return };
    if let Some(trace) = platform.trace() {
        trace.flush();
    }
    if platform.checks() {
        describe_leaks(|_| true).iter().for_each(|leak| platform::log(leak));
        report_leaks_to_listeners();
    }
}

/// Tells each context's callback of the leaks in that context.
///
/// No earlier moment would do: a correct program may release a context before its objects, and those in its static
/// destructors. But by now `main`'s stack is gone and the heap may be, as may a script's interpreter, so only callbacks
/// that depend on none of them are called.
fn report_leaks_to_listeners() {
    for context in Context::table().alive() {
        let listener @ Listener(Some(function), data) = context.listener else { continue };
        if is_static(function as _) && (data.is_null() || is_static(data.raw())) {
            let is_within = |object| context_of(object).is_some_and(|owner| owner.id() == context.id());
            describe_leaks(is_within).iter().for_each(|leak| listener.notify(leak));
        }
    }
}

/// A sentence for each kind of object and call, on the unreleased objects whose addresses are `wanted`.
fn describe_leaks(wanted: impl Fn(usize) -> bool) -> Vec<String> {
    let kinds = [
        of_kind::<Context>,
        of_kind::<queue::Queue>,
        of_kind::<memory::Mem>,
        of_kind::<sampler::Sampler>,
        of_kind::<program::Program>,
        of_kind::<kernel::Kernel>,
        of_kind::<event::Event>,
    ];
    kinds.iter().flat_map(|describe| describe(&wanted)).collect()
}

fn of_kind<T: Kind>(wanted: &dyn Fn(usize) -> bool) -> Vec<String> {
    let mut counts = BTreeMap::<_, u64>::new();
    for (_, origin) in T::table().unreleased().filter(|&(address, _)| wanted(address)) {
        *counts.entry(origin).or_default() += 1;
    }
    counts.iter().map(|(origin, count)| format!("leak: {count} {} never released, made by {origin}", T::NAME)).collect()
}
