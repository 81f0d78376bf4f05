//! Runs the passes on one kernel, and holds what they share.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{EXECUTION, FINISH, IMPORT, LOWER, OPTIMIZE, Observer, Pass, Step};
use crate::abi::stepper::TransferSite;
use crate::abi::{ArgVariant, Binding, KernelInfo, Placement, Shader, SpecializeError, Stepper, Tiling, Variant};
use crate::ir::{Action, Array, Function, Module, Param, Stage, Symbol, Ty, verify};
use crate::link::{Definition, Importer, Linker, Scope};
use crate::passes::exec::shared_calls;
use crate::passes::memory::layout::Layout;
use crate::passes::opt::dce;
use crate::target::{Limits, Target};
use crate::wgsl;

/// Each round of optimisation frees the variables that were reached through those of the round before.
const MAX_ROUNDS: usize = 8;

pub(super) type Outcome = Result<Option<Function>, SpecializeError>;

/// The state of one kernel's translation.
pub(super) struct Compiler<'a, 'v, 'o> {
    pub modules: &'a [Arc<Module>],
    pub kernel: &'a KernelInfo,
    pub target: &'v Target,
    pub linker: Linker<'a>,
    /// The module of the function being imported.
    pub scope: Scope<'a>,
    /// Inlining every call has made the kernel too large.
    pub shares_calls: bool,
    pub layout: Layout<'v>,
    pub workgroup_size: [u32; 3],
    pub groups_per_workgroup: u32,
    /// Some barriers stand for operations that only a part of the work-group may reach.
    pub emulates_subgroups: bool,
    pub counting_args: u64,
    pub transfers: Vec<TransferSite>,
    pub stepper: Option<Stepper>,
    /// The lowered functions, callees first.
    pub functions: Vec<Function>,
    /// The callees whose lowering has begun.
    seen: FxHashSet<Symbol>,
    observer: Option<Observer<'o>>,
}

/// A shader, with what the interpreter needs to run the steps that led to it.
pub(crate) struct Translation<'a> {
    pub shader: Shader,
    pub linker: Linker<'a>,
    pub arrays: Vec<Array>,
}

/// Makes the shader for one variant of a kernel.
pub(crate) fn translate<'a>(
    modules: &'a [Arc<Module>],
    kernel: &'a KernelInfo,
    variant: &Variant,
    target: &Target,
    observer: Option<Observer>,
) -> Result<Translation<'a>, SpecializeError> {
    let mut target = target.clone();
    // wgpu allows no uniform buffer beside a binding array, and only trying shows whether the parameters need one.
    if target.features.binding_arrays {
        let attempt = inline_or_share(modules, kernel, variant, &target, None);
        let bindings = attempt.as_ref().map_or(&[][..], |translation| &translation.shader.bindings);
        let has_array = bindings.iter().any(|binding| matches!(binding, Binding::Element { .. }));
        target.features.binding_arrays = !(has_array && bindings.contains(&Binding::Params));
        if target.features.binding_arrays && observer.is_none() {
            return attempt;
        }
    }
    inline_or_share(modules, kernel, variant, &target, observer)
}

fn inline_or_share<'a>(
    modules: &'a [Arc<Module>],
    kernel: &'a KernelInfo,
    variant: &Variant,
    target: &Target,
    mut observer: Option<Observer>,
) -> Result<Translation<'a>, SpecializeError> {
    let (variant, target) =
        &if kernel.is_stepped { as_stepped(kernel, variant, target) } else { (variant.clone(), target.clone()) };
    // Only trying shows how much of each inlined copy constant arguments fold away.
    let inlined = Compiler::importing(modules, kernel, variant, target, false, None);
    let size = inlined.as_ref().map_or(usize::MAX, |(_, kernel)| shared_calls::cost(kernel));
    if size > target.limits.inlined_nodes as usize && !kernel.is_stepped {
        let observer = observer.as_mut().map(|observer| &mut **observer as Observer);
        let worth_it = (size / 2).max(Limits::WEB.inlined_nodes as usize);
        let shared = Compiler::importing(modules, kernel, variant, target, true, observer)?;
        if shared_calls::cost(&shared.1) <= worth_it {
            match Compiler::finish(shared) {
                // Sharing nests more deeply, which may be what WGSL cannot take.
                Err(SpecializeError::Unsupported(_)) => {}
                translated => return translated,
            }
        }
    }
    match observer {
        None => Compiler::finish(inlined?),
        observer => Compiler::finish(Compiler::importing(modules, kernel, variant, target, false, observer)?),
    }
}

/// A stepper walks through the whole grid itself, in one invocation.
fn as_stepped(kernel: &KernelInfo, variant: &Variant, target: &Target) -> (Variant, Target) {
    let local_size = if kernel.autorun.is_some() { [1; 3] } else { variant.local_size };
    let mut target = target.clone();
    (target.limits.dispatch_size, target.limits.dispatch_width) = (u32::MAX, u32::MAX);
    target.features.subgroups = false;
    (Variant { local_size, one_dispatch: true, ..variant.clone() }, target)
}

impl<'a, 'v, 'o> Compiler<'a, 'v, 'o> {
    /// A compiler, and the kernel that it has imported.
    fn importing(
        modules: &'a [Arc<Module>],
        kernel: &'a KernelInfo,
        variant: &Variant,
        target: &'v Target,
        shares_calls: bool,
        observer: Option<Observer<'o>>,
    ) -> Result<(Self, Rc<Function>), SpecializeError> {
        let (linker, mut variant) = (Linker::new(modules)?, variant.clone());
        let variables = (linker.globals.variable_bytes > 0).then_some(kernel.args.len() as u16);
        // A typical variant has only the kernel's own arguments.
        if let Some(index) = variables.filter(|_| variant.args.len() == kernel.args.len()) {
            variant.args.push(ArgVariant::Buffer(Placement::Whole(index)));
        }
        let (workgroup_size, part) = (if kernel.is_stepped { [1; 3] } else { variant.local_size }, variant.part());
        let mut layout = Layout::new(variant, variables, target);
        layout.report_format.part = part;
        let source = linker.resolver.kernel(&kernel.name.as_str().into()).expect("linking found every kernel");
        let mut compiler = Compiler {
            modules,
            kernel,
            target,
            linker,
            scope: source.scope,
            shares_calls,
            layout,
            workgroup_size,
            groups_per_workgroup: 1,
            emulates_subgroups: false,
            counting_args: 0,
            transfers: Vec::new(),
            stepper: None,
            functions: Vec::new(),
            seen: FxHashSet::default(),
            observer,
        };
        compiler.import(source).map(|function| (compiler, function))
    }

    fn finish((mut compiler, kernel): (Self, Rc<Function>)) -> Result<Translation<'a>, SpecializeError> {
        let entry = compiler.run_all(EXECUTION, Function::clone(&kernel))?;
        let entry = compiler.lower(entry)?;
        let entry = compiler.run_all(FINISH, entry)?;
        compiler.functions.push(entry);
        compiler.emit()
    }

    pub fn variant(&self) -> &Variant {
        &self.layout.variant
    }

    /// Adds a function that a pass has made, and that is fit to be printed.
    pub fn add_function(&mut self, pass: &'static str, function: Function) -> Result<(), SpecializeError> {
        let function = self.conclude(pass, function, Stage::Wgsl)?;
        self.functions.push(function);
        Ok(())
    }

    fn tiling(&self) -> Tiling {
        let Limits { dispatch_size, dispatch_width, .. } = self.target.limits;
        let max_sides = [dispatch_width, dispatch_size, dispatch_size];
        let (groups_per_workgroup, is_regrouped) = (self.groups_per_workgroup, self.variant().is_regrouped);
        Tiling { groups_per_workgroup, is_regrouped, max_sides, scratch: self.layout.scratch }
    }

    fn run_all(&mut self, passes: &[Pass], mut function: Function) -> Result<Function, SpecializeError> {
        let mut stage: Stage = passes[0].stages[0];
        for pass in passes {
            debug_assert_eq!(pass.stages[0], stage, "the stage before {}", pass.name);
            stage = pass.stages[1];
            if let Some(changed) = self.run(pass, &function)? {
                function = if pass.then_optimize { self.optimize(changed)? } else { changed };
            }
        }
        Ok(function)
    }

    fn run(&mut self, pass: &Pass, function: &Function) -> Outcome {
        let outcome = if (pass.when)(self, function) { (pass.run)(self, function)? } else { None };
        let [takes, gives] = pass.stages;
        match outcome {
            Some(changed) => self.conclude(pass.name, changed, gives).map(Some),
            None if takes == gives => Ok(None),
            // A pass that is skipped must have had nothing to lower.
            None => self.verify(pass.name, function, gives).map(|()| None),
        }
    }

    /// Removes the dead code from what a pass has made, and shows and verifies the rest.
    fn conclude(&mut self, pass: &'static str, mut made: Function, stage: Stage) -> Result<Function, SpecializeError> {
        let before_dce = self.observer.is_some().then(|| made.clone());
        dce::run(&mut made);
        self.observe(pass, &made, before_dce.as_ref(), stage);
        self.verify(pass, &made, stage)?;
        Ok(made)
    }

    fn observe(&mut self, pass: &'static str, function: &Function, before_dce: Option<&Function>, stage: Stage) {
        let (workgroup_size, tiling) = (self.workgroup_size, self.tiling());
        if let Some(observer) = &mut self.observer {
            let arrays = &self.layout.arrays;
            observer(&Step { pass, function, before_dce, stage, arrays, workgroup_size, tiling });
        }
    }

    fn verify(&self, pass: &'static str, function: &Function, stage: Stage) -> Result<(), SpecializeError> {
        if !cfg!(debug_assertions) && self.observer.is_none() {
            return Ok(());
        }
        let features = &self.target.features;
        let native = [(Ty::I64, features.int64), (Ty::F16, features.float16), (Ty::F64, self.target.native_double())];
        let missing = native.into_iter().filter(|&(_, is_native)| stage == Stage::Wgsl && !is_native);
        let missing: Vec<Ty> = missing.map(|(ty, _)| ty).collect();
        verify(function, stage, &self.layout.arrays, &missing).map_err(|cause| SpecializeError::Malformed {
            pass,
            function: function.name.to_string(),
            cause,
        })
    }

    fn optimize(&mut self, mut function: Function) -> Result<Function, SpecializeError> {
        for _ in 0..MAX_ROUNDS {
            match OPTIMIZE.iter().find_map(|pass| self.run(pass, &function).transpose()) {
                Some(changed) => function = changed?,
                None => break,
            }
        }
        Ok(function)
    }

    /// Lowers a function, and adds all that it then calls to `functions`.
    fn lower(&mut self, function: Function) -> Result<Function, SpecializeError> {
        let function = self.run_all(LOWER, function)?;
        let mut callees = Vec::new();
        function.body.effects(&mut |effect| match &effect.action {
            Action::Call(callee) if self.seen.insert(callee.clone()) => callees.push(callee.clone()),
            _ => {}
        });
        for callee in callees {
            let lowered = self.lower(self.linker.function(&callee).clone())?;
            self.functions.push(lowered);
        }
        Ok(function)
    }

    fn emit(self) -> Result<Translation<'a>, SpecializeError> {
        let tiling = self.tiling();
        let Compiler { kernel, target, layout, functions, workgroup_size, .. } = self;
        let lowered = wgsl::Lowered { kernel, functions, arrays: &layout.arrays, workgroup_size };
        let wgsl::Printed { wgsl, entry_point, bindings, params, has_fences } = wgsl::print(lowered, target)?;
        let own_args = kernel.args.len() as u16;
        let mut other_slots =
            (own_args..layout.variant.args.len() as u16).flat_map(|index| layout.variant.slots(index));
        let is_bound = |slot| bindings.iter().any(|binding| binding.slot() == Some(slot));
        let shader = Shader {
            reaches_beyond_args: other_slots.any(is_bound),
            wgsl,
            entry_point,
            invocations: workgroup_size.iter().product(),
            bindings,
            uses_addresses: params.iter().any(|param| matches!(param, Param::Address { .. })),
            params,
            written_args: layout.written_args.iter().copied().collect(),
            exposed_args: layout.exposed_args.iter().copied().collect(),
            prints: layout.report_format.prints(),
            counting_args: self.counting_args,
            stepper: self.stepper,
            has_fences,
            tiling,
            report_format: layout.report_format(&self.linker.constants),
            constants: layout.constant_bytes,
        };
        Ok(Translation { shader, linker: self.linker, arrays: layout.arrays })
    }
}

impl<'a> Importer<'a> for Compiler<'a, '_, '_> {
    fn linker(&mut self) -> &mut Linker<'a> {
        &mut self.linker
    }

    fn prepare(&mut self, source: Definition<'a, Function>, name: Symbol) -> Result<Function, SpecializeError> {
        self.scope = source.scope;
        let function = Function { name, ..source.item.clone() };
        self.observe("front", &function, None, Stage::Source);
        self.verify("front", &function, Stage::Source)?;
        self.run_all(IMPORT, function)
    }
}
