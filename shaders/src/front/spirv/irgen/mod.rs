//! Builds the IR of SPIR-V functions, with the calling convention of OpenCL C's.
//!
//! Phis are private variables, for the optimiser to promote. So is a value that is used outside the construct that
//! defines it; a first translation finds those, and a second is made if there are any.

mod arithmetic;
mod composite;
mod constant;
mod control;
mod convert;
mod extended;
mod group;
mod image;
mod memory;
mod sync;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as Code;

pub use self::constant::{Lane, evaluate, global, is_constant_operation};
use super::Result;
use super::module::Module;
use super::reader::{Id, Instruction};
use super::structure::structure;
use super::types::{Type, scalar};
use crate::front::builtins::{self, Flags, Shape};
use crate::front::options::Options;
use crate::ir::{self, Builder, Def, Line, Op, Storage, Symbol, Ty, Types, Value, Values};

/// What the functions of a module share.
pub struct Context<'a> {
    pub options: &'a Options,
    /// The functions in which a product may not fuse with a sum.
    pub uncontracted: FxHashSet<Id>,
    /// For each private function so far, the `__local` variables whose addresses follow its arguments.
    pub locals: FxHashMap<Id, Vec<Id>>,
    /// The variables and constants in memory that are used so far.
    pub globals: BTreeSet<Id>,
}

/// Translates a function under its public name, or else as the private copy that its own module calls.
pub fn function(module: &Module, context: &mut Context, id: Id, public: Option<Symbol>) -> Result<ir::Function> {
    let source = module.function(id)?;
    let located = |error| format!("function '{}': {error}", public.clone().unwrap_or_else(|| module.symbol(id)));
    ensure!(!source.blocks.is_empty(), "{}", located("it has no body".into()));
    let steps = structure(&source.graph).map_err(located)?;
    let (mut spilled, mut handed_locals) = (FxHashSet::default(), Vec::new());
    loop {
        let name = public.clone().unwrap_or_else(|| module.symbol(id));
        let mut generator = Generator::for_function(module, name, source, &handed_locals).map_err(located)?;
        (generator.flags, generator.callee_locals) = (context.options.builtins, Some(&context.locals));
        generator.contracts = !context.uncontracted.contains(&id);
        let spilled_before = spilled.len();
        generator.spilled = spilled;
        generator.body(source, &steps).map_err(located)?;
        let Generator { b, own_locals, globals, .. } = generator;
        spilled = generator.spilled;
        let lacks_locals = public.is_none() && !own_locals.is_empty();
        handed_locals.extend(own_locals.into_iter().filter(|_| lacks_locals));
        if spilled.len() == spilled_before && !lacks_locals {
            context.globals.extend(globals.into_values());
            context.locals.extend(public.is_none().then_some((id, handed_locals)));
            let (exported, relaxed_math) = (public.is_some(), context.options.relaxed_math());
            return Ok(ir::Function { exported, relaxed_math, ..b.finish() });
        }
    }
}

/// A value of SPIR-V.
#[derive(Clone)]
struct Operand<'m> {
    ty: &'m Type,
    lanes: Values,
}

/// An arm of a construct: its depth, and a number that no other arm has.
type Scope = (usize, usize);

struct Generator<'m> {
    module: &'m Module<'m>,
    b: Builder,
    flags: Flags,
    contracts: bool,
    values: FxHashMap<Id, (Operand<'m>, Scope)>,
    /// The numbers of the arms now open, and how many arms there have been.
    scopes: Vec<usize>,
    arms: usize,
    /// The values that are used outside their arm, and the variables that hold those.
    spilled: FxHashSet<Id>,
    spills: FxHashMap<Id, Value>,
    phis: FxHashMap<Id, Value>,
    /// The addresses of `__local` variables, and those among them that no caller handed down.
    locals: FxHashMap<Id, Value>,
    own_locals: Vec<Id>,
    callee_locals: Option<&'m FxHashMap<Id, Vec<Id>>>,
    /// What each address of a global stands for.
    globals: FxHashMap<Value, Id>,
    /// The pointers into packed structs.
    unaligned: FxHashSet<Id>,
    /// How many constants are being made from one another.
    constant_depth: usize,
}

/// The IR's types of a function's parameters and results. It returns an aggregate through its first parameter.
fn convention<'t>(result: &Type, params: impl IntoIterator<Item = &'t Type>) -> (Types, Types) {
    let result_pointer = result.is_aggregate().then_some(Ty::Ptr);
    let params = result_pointer.into_iter().chain(params.into_iter().flat_map(Type::lanes)).collect();
    (params, if result.is_aggregate() { Types::new() } else { result.lanes() })
}

impl<'m> Generator<'m> {
    fn new(module: &'m Module<'m>, b: Builder) -> Self {
        let (values, spilled, spills, phis, locals, own_locals, globals, unaligned) = Default::default();
        Generator {
            module,
            b,
            flags: Flags::default(),
            contracts: true,
            values,
            scopes: vec![0],
            arms: 0,
            spilled,
            spills,
            phis,
            locals,
            own_locals,
            callee_locals: None,
            globals,
            unaligned,
            constant_depth: 0,
        }
    }

    fn operand(&mut self, id: Id) -> Result<Operand<'m>> {
        self.module.spend(1)?;
        match (self.values.get(&id), self.module.globals.get(&id)) {
            (Some((operand, (depth, arm))), _) if self.scopes.get(*depth) == Some(arm) => Ok(operand.clone()),
            (_, Some(global)) => {
                let operand = self.constant(id, global)?;
                self.values.insert(id, (operand.clone(), self.scope()));
                Ok(operand)
            }
            (Some(&(Operand { ty, .. }, _)), None) => {
                self.spilled.insert(id);
                let variable = self.spill(id, ty);
                Ok(Operand { ty, lanes: self.load_private(variable, ty)? })
            }
            (None, None) => Err(format!("%{id} is not a value here")),
        }
    }

    /// The lanes of an operand that must have this type.
    fn typed(&mut self, id: Id, ty: &Type) -> Result<Values> {
        let operand = self.operand(id)?;
        ensure!(operand.ty.matches(ty), "%{id} has the wrong type");
        Ok(operand.lanes)
    }

    /// The lanes of a scalar or a vector, whose element must be such.
    fn numbers(&mut self, id: Id, fits: impl Fn(Ty) -> bool) -> Result<Values> {
        let operand = self.operand(id)?;
        ensure!(operand.ty.numbers().is_ok_and(|(ty, _)| fits(ty)), "%{id} has the wrong type");
        Ok(operand.lanes)
    }

    /// An integer of any width, as one of this type.
    fn integer(&mut self, id: Id, ty: Ty, signed: bool) -> Result<Value> {
        let [value] = self.numbers(id, Ty::is_int)?[..] else { return Err(format!("%{id} is a vector")) };
        Ok(self.b.resize(value, ty, signed))
    }

    fn scope(&self) -> Scope {
        (self.scopes.len() - 1, self.scopes[self.scopes.len() - 1])
    }

    fn spill(&mut self, id: Id, ty: &Type) -> Value {
        let variable = || self.b.variable(self.module.name(id, "t"), Storage::Private, ty.size);
        *self.spills.entry(id).or_insert_with(variable)
    }

    fn define(&mut self, id: Id, ty: &'m Type, lanes: Values) -> Result<()> {
        ensure!(self.b.function().types(&lanes) == ty.lanes(), "its result has the wrong type");
        ensure!(!self.values.contains_key(&id) && !self.module.globals.contains_key(&id), "%{id} is defined twice");
        if let Some(name) = self.module.names.get(&id) {
            lanes.iter().for_each(|&lane| self.b.name(lane, name));
        }
        if self.spilled.contains(&id) {
            let variable = self.spill(id, ty);
            self.store_private(variable, ty, &lanes)?;
        }
        self.values.insert(id, (Operand { ty, lanes }, self.scope()));
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        self.module.spend(1)?;
        match instruction.op {
            Code::Line => {
                let (file, number) = (self.module.strings.get(&instruction.word(0)?), instruction.word(1)?);
                self.b.set_line(file.map(|file| Line { file: file.clone(), number }));
            }
            Code::NoLine => self.b.set_line(None),
            Code::Store | Code::CopyMemory | Code::CopyMemorySized => self.write(instruction)?,
            Code::ImageWrite => self.write_image(instruction)?,
            Code::ControlBarrier | Code::MemoryBarrier | Code::GroupWaitEvents => self.barrier(instruction)?,
            Code::AtomicStore | Code::AtomicFlagClear => drop(self.atomic(instruction.op, instruction.operands)?),
            _ => {
                let ty = instruction.word(0).and_then(|id| self.module.ty(id)).map_err(|_| UNSUPPORTED)?;
                let lanes = self.value(instruction, ty)?;
                self.define(instruction.word(1)?, ty, lanes)?;
            }
        }
        Ok(())
    }

    /// Translates an instruction that has a result of this type.
    fn value(&mut self, instruction: &Instruction, ty: &'m Type) -> Result<Values> {
        use Code::*;
        match instruction.op {
            Undef => self.zero(ty),
            CopyObject | CopyLogical | ExpectKHR => self.typed(instruction.word(2)?, ty),
            Phi => self.phi(instruction.word(1)?, ty),
            FunctionCall => self.call(instruction, ty),
            Variable => self.variable(instruction, ty),
            Load => self.read(instruction, ty),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.chain(instruction, ty),
            PtrDiff | SizeOf => self.measure(instruction, ty),
            CompositeConstruct => self.construct(instruction.rest(2), ty),
            CompositeExtract => self.extract(instruction, ty),
            CompositeInsert => self.insert(instruction, ty),
            VectorShuffle | VectorExtractDynamic | VectorInsertDynamic => self.rearrange(instruction),
            Select => self.select(instruction, ty),
            ExtInst => self.extended(instruction, ty),
            SampledImage | Image | ImageRead | ImageSampleExplicitLod => self.read_image(instruction, ty),
            ImageQuerySize | ImageQuerySizeLod | ImageQueryFormat | ImageQueryOrder => {
                self.query_image(instruction, ty)
            }
            GroupAsyncCopy => self.async_copy(instruction),
            op if sync::is_atomic(op) => self.atomic(op, instruction.rest(2)),
            op if group::is_group_operation(op) => self.group(instruction, ty),
            op if convert::is_conversion(op) => self.convert(instruction, ty),
            _ => self.arithmetic(instruction, ty),
        }
    }

    /// Without contraction, the driver must not see how a product or a function's result was made.
    fn hidden(&mut self, value: Value) -> Value {
        if self.contracts || !self.b.ty(value).is_float() { value } else { self.b.unary(Op::Opaque, value) }
    }

    /// The value as it was before that. Only sums and quotients gain from its being hidden.
    fn revealed(&self, value: Value) -> Value {
        if let Def::Op(Op::Opaque, [plain, ..]) = self.b.def(value) { plain } else { value }
    }

    /// A scalar or a vector as an argument of a built-in function.
    fn argument(&self, lanes: Values, signed: bool) -> (Shape, Values) {
        (Shape::Value(scalar(self.b.ty(lanes[0]), signed), lanes.len() as u8), lanes)
    }

    /// Calls one of OpenCL C's built-in functions, with no conversion of its arguments.
    fn builtin(&mut self, name: &str, args: impl IntoIterator<Item = (Shape, Values)>) -> Result<Values> {
        let (shapes, lanes): (Vec<Shape>, Vec<Values>) = args.into_iter().unzip();
        ensure!(builtins::is_builtin(name), "wgcl lacks the function '{name}'");
        let overload = builtins::resolve(name, &shapes)?;
        let fits = |pair: (&Shape, &Shape)| match pair {
            (&Shape::Value(wanted, m), &Shape::Value(given, n)) => (Ty::from(wanted), m) == (Ty::from(given), n),
            _ => true,
        };
        ensure!(overload.params.iter().zip(&shapes).all(fits), "the operands' types do not suit '{name}'");
        let before = self.b.function().values.len();
        let results = builtins::emit(&mut self.b, &overload, &lanes, self.flags);
        self.module.spend(BUILTIN_WORK + self.b.function().values.len() - before)?;
        Ok(results)
    }
}

const UNSUPPORTED: &str = "wgcl does not support this instruction";

/// What choosing an overload costs, in plain operations.
const BUILTIN_WORK: usize = 50;
