//! Makes the calls to a large function share one copy of it, in a kernel that inlining would make too large.
//!
//! Drivers inline WGSL's functions too, so a real call would save nothing. Instead the caller stands in a loop: it stops
//! at each such call, the one copy runs at the loop's end, and the caller resumes where it stopped. Only calls with the
//! same pointers share a copy, so that each of its accesses still has one object, and variables stay in registers.

use std::collections::BTreeMap;
use std::ops::Range;

use super::regroup::meets_others;
use super::resume::{Resume, Resumption, Suspensions};
use super::variable::Variable;
use crate::abi::SpecializeError;
use crate::ir::*;
use crate::link::{Importer, Scope};
use crate::passes::opt::sroa;

/// How much a driver has to compile: the nodes, and the values that constructs hand over, which stopping multiplies.
pub(crate) fn cost(function: &Function) -> usize {
    let mut handed_over = 0;
    function.body.exits(&mut |exit| handed_over += exit.values().len());
    function.body.size() + handed_over
}

/// Gives `None` if no callee is worth it. `max_nodes` is the size that the whole kernel should keep to.
pub(crate) fn run<'a>(
    source: &Function,
    scope: Scope<'a>,
    importer: &mut dyn Importer<'a>,
    max_nodes: usize,
) -> Result<Option<Function>, SpecializeError> {
    // The front end keeps pointers in variables, where they cannot be compared.
    let promoted = sroa::run(source, &Constants::default());
    let function = promoted.as_ref().unwrap_or(source);
    let mut alike = BTreeMap::<_, Vec<&Effect>>::new();
    function.body.effects(&mut |effect| {
        if let Action::Call(name) = &effect.action {
            let pointers: Vec<_> = effect.args.iter().filter_map(|&arg| base_and_offset(function, arg)).collect();
            alike.entry((name, pointers)).or_default().push(effect);
        }
    });
    // Work-items that stop at different calls no longer keep in step.
    let (mut groups, mut needs_company) = (Vec::new(), function.has_action(meets_others));
    for ((name, _), calls) in alike {
        let Some(definition) = importer.linker().resolver.function(scope, name) else { continue };
        let callee = importer.import(definition)?;
        needs_company |= callee.has_action(meets_others);
        let fits = |call: &&Effect| {
            function.types(&call.args) == callee.types(&callee.params)
                && function.types(&call.results)[..] == callee.results
        };
        // The library's functions rely on their constant arguments.
        let is_own = definition.scope.unit.is_some();
        // A stop costs as much as a small callee.
        let size = callee.body.size();
        let is_worth_it = size > max_nodes / 200 && (calls.len() - 1) * size > max_nodes / 10;
        if is_own && is_worth_it && calls.iter().all(fits) {
            groups.push(calls);
        }
    }
    Ok((!groups.is_empty() && !needs_company).then(|| share(function, &groups)))
}

/// The pointer from which a pointer is derived, and how far past that it lies if this is constant.
fn base_and_offset(function: &Function, value: Value) -> Option<(Value, Option<u64>)> {
    match function.def(value) {
        Def::Op(Op::PtrAdd, [base, offset, _]) => Some((base, function.constant(offset))),
        _ => (function.ty(value) == Ty::Ptr).then_some((value, Some(0))),
    }
}

/// The same, if the pointer can be made at the function's start.
fn fixed_pointer(function: &Function, value: Value) -> Option<(Value, u64)> {
    let (base, offset) = base_and_offset(function, value)?;
    (matches!(function.def(base), Def::Address(_)) || function.params.contains(&base)).then_some((base, offset?))
}

fn share(function: &Function, groups: &[Vec<&Effect>]) -> Function {
    let is_shared = |effect: &Effect| groups.iter().flatten().any(|call| call.id == effect.id);
    let suspensions = &Suspensions::of(function, &is_shared, false);
    let mut b = Builder::new(function.name.clone(), &function.types(&function.params), &function.results);
    let spills =
        &suspensions.spilled.iter().map(|(&value, &ty)| (value, Variable::private(&mut b, "kept", ty))).collect();
    let resumption = Resumption { suspensions, spills, resume_at: Variable::private(&mut b, "resume_at", Ty::I32) };
    let (params, mut pass) = (b.params().to_vec(), SharedCalls { resumption, copies: Vec::new() });
    let mut cx = Rewriter::new(&mut b, function, &mut pass, &params, Function::RETURN);
    // Made here, these are the one value that every call gives, so the builder sees through the blocks' results.
    for (base, offset) in groups.iter().flat_map(|calls| &calls[0].args).filter_map(|&arg| fixed_pointer(function, arg))
    {
        cx.b.binary_with(Op::PtrAdd, cx.get(base), offset as i64);
    }

    let zeros = |b: &mut Builder, types: &[Ty]| -> Values { types.iter().map(|&ty| b.constant(ty, 0)).collect() };
    let result_types: Vec<Ty> = groups.iter().flat_map(|calls| function.types(&calls[0].results)).collect();
    let no_results = zeros(cx.b, &result_types);
    let (turn, results) = cx.b.open_loop(&no_results, &[], Unroll::Never);
    let mut first = 0;
    for calls in groups {
        let (start, places) = (cx.b.open_block(&function.types(&calls[0].args)), first..first + calls[0].results.len());
        first = places.end;
        pass.copies.push(SharedCopy { calls, start, results: results[places.clone()].into(), places });
    }
    pass.region(&mut cx, &function.body);
    let unreached = zeros(cx.b, &function.results);
    cx.b.break_to(Function::RETURN, &unreached);
    for SharedCopy { calls, places, .. } in pass.copies.into_iter().rev() {
        let (args, mut next) = (b.close(), no_results.clone());
        next[places.clone()].copy_from_slice(&b.act(calls[0].action.clone(), &args, &result_types[places]));
        b.continue_to(turn, &next);
    }
    b.close();
    Function { relaxed_math: function.relaxed_math, ..b.finish() }
}

/// The one copy of a callee that serves some calls.
struct SharedCopy<'s> {
    calls: &'s [&'s Effect],
    /// The block after which it stands, and whose results are its arguments.
    start: Label,
    /// The loop's parameters that hold what it last gave, and their places among all of them.
    results: Values,
    places: Range<usize>,
}

struct SharedCalls<'s> {
    resumption: Resumption<'s>,
    copies: Vec<SharedCopy<'s>>,
}

impl<'s> Resume<'s> for SharedCalls<'s> {
    fn resumption(&self) -> Resumption<'s> {
        self.resumption
    }

    fn suspend(&mut self, cx: &mut Rewriter, call: &Effect, point: Value, resumed: Value) {
        cx.b.open_if(resumed, &[]);
        cx.b.next_arm();
        self.read(cx, &call.args);
        let serves = |copy: &&SharedCopy| copy.calls.iter().any(|served| served.id == call.id);
        let copy = self.copies.iter().find(serves).expect("only shared calls suspend");
        self.resumption.resume_at.set(cx.b, point);
        cx.b.break_to(copy.start, &cx.all(&call.args));
        cx.b.close();
        cx.bind(self, &call.results, &copy.results);
        self.resumption.write(cx, &call.results, &call.results);
    }
}

impl Rewrite for SharedCalls<'_> {
    fn exit(&mut self, cx: &mut Rewriter, exit: &Exit) {
        self.leave(cx, exit);
    }
}
