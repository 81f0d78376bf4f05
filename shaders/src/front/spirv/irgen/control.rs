//! Control flow and calls.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as Code;

use super::{Generator, convention};
use crate::front::spirv::Result;
use crate::front::spirv::function::{Block, Function};
use crate::front::spirv::module::Module;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::structure::{Construct, Selector, Step};
use crate::front::spirv::types::Type;
use crate::ir::{self, Builder, Label, MemoryAccess, Op, Space, Storage, Symbol, Ty, Value, Values};

const WORD: MemoryAccess = MemoryAccess { space: Space::Private, align: 4, volatile: false };

impl<'m> Generator<'m> {
    /// Starts a function that also takes the addresses of these `__local` variables.
    pub(super) fn for_function(module: &'m Module, name: Symbol, source: &Function, locals: &[Id]) -> Result<Self> {
        let types: Vec<&Type> = source.params.iter().map(|&(_, ty)| module.ty(ty)).collect::<Result<_>>()?;
        let (mut params, results) = convention(module.ty(source.result)?, types);
        params.extend(locals.iter().map(|_| Ty::Ptr));
        let mut generator = Generator::new(module, Builder::new(name, &params, &results));
        let addresses = &generator.b.params()[params.len() - locals.len()..];
        generator.locals = locals.iter().copied().zip(addresses.iter().copied()).collect();
        Ok(generator)
    }

    pub(super) fn body(&mut self, source: &Function, steps: &[Step]) -> Result<()> {
        let result = self.module.ty(source.result)?;
        let mut params = self.b.params().to_vec().into_iter().skip(result.is_aggregate().into());
        for &(id, ty) in &source.params {
            let ty = self.module.ty(ty)?;
            self.define(id, ty, params.by_ref().take(ty.lanes().len()).collect())?;
        }
        let (mut labels, mut selectors) = (FxHashMap::<usize, Label>::default(), [None; 2]);
        for step in steps {
            self.module.spend(1)?;
            match *step {
                Step::Block(block) => self.block(&source.blocks[block], result)?,
                Step::Phis { from, to } => self.set_phis(source.phis.get(&(from, to)).map_or(&[], |phis| phis))?,
                Step::Set(selector, value) => {
                    let (variable, value) = (self.selector(&mut selectors, selector), self.b.word(value as u32));
                    self.b.store(variable, WORD, &[value]);
                }
                Step::Open(name, ref construct) => {
                    let label = self.open(construct, source, &mut selectors)?;
                    labels.extend(name.map(|name| (name, label)));
                    self.enter_arm();
                }
                Step::NextArm => {
                    self.b.next_arm();
                    self.scopes.pop();
                    self.enter_arm();
                }
                Step::Close => {
                    self.b.close();
                    self.scopes.pop();
                }
                Step::Break(name) => self.b.break_to(labels[&name], &[]),
                Step::Continue(name) => self.b.continue_to(labels[&name], &[]),
            }
        }
        Ok(())
    }

    fn enter_arm(&mut self) {
        self.arms += 1;
        self.scopes.push(self.arms);
    }

    fn selector(&mut self, variables: &mut [Option<Value>; 2], selector: Selector) -> Value {
        let name = ["entry", "next"][selector as usize];
        *variables[selector as usize].get_or_insert_with(|| self.b.variable(name.into(), Storage::Private, 4))
    }

    fn open(&mut self, construct: &Construct, source: &Function, selectors: &mut [Option<Value>; 2]) -> Result<Label> {
        let mut read = |selector| {
            let variable = self.selector(selectors, selector);
            self.b.load(variable, WORD, Ty::I32, 1)[0]
        };
        Ok(match *construct {
            Construct::Block => self.b.open_block(&[]),
            Construct::Loop(unroll) => self.b.open_loop(&[], &[], unroll).0,
            Construct::Guard(item) => {
                let next = read(Selector::Next);
                let is_next = self.b.binary_with(Op::Eq, next, item as i64);
                self.b.open_if(is_next, &[])
            }
            Construct::Dispatch(ref entries) => {
                let (entry, cases) = (read(Selector::Entry), &entries[..entries.len() - 1]);
                self.b.open_switch(entry, cases.iter().map(|&entry| vec![entry as u32]).collect(), &[])
            }
            Construct::Branch { block, swapped } => {
                let block = &source.blocks[block];
                self.branch(block, swapped).map_err(|error| block.terminator.locate(error))?
            }
        })
    }

    fn branch(&mut self, block: &Block, swapped: bool) -> Result<Label> {
        let is_switch = block.terminator.op == Code::Switch;
        let fits = |ty: Ty| if is_switch { ty.is_int() } else { ty == Ty::Bool };
        let [value] = self.numbers(block.terminator.word(0)?, fits)?[..] else {
            return Err("it needs a scalar".into());
        };
        let (mask, mut seen) = (self.b.ty(value).mask(), FxHashSet::default());
        ensure!(block.cases.iter().flatten().all(|&case| seen.insert(case & mask)), "a case occurs twice");
        self.module.spend(seen.len())?;
        let condition = match &block.cases[..] {
            [] => value,
            [only] => self.is_among(value, only),
            arms if self.b.ty(value) == Ty::I64 => {
                let mut arm = self.b.word(u32::MAX);
                for (position, cases) in (0..).zip(arms) {
                    let (chosen, position) = (self.is_among(value, cases), self.b.word(position));
                    arm = self.b.select(chosen, position, arm);
                }
                return Ok(self.b.open_switch(arm, (0..arms.len() as u32).map(|arm| vec![arm]).collect(), &[]));
            }
            arms => {
                let cases = arms.iter().map(|cases| cases.iter().map(|&case| (case & mask) as u32).collect()).collect();
                let selector = self.b.resize(value, Ty::I32, false);
                return Ok(self.b.open_switch(selector, cases, &[]));
            }
        };
        let condition = if swapped { self.b.not(condition) } else { condition };
        Ok(self.b.open_if(condition, &[]))
    }

    fn is_among(&mut self, value: Value, cases: &[u64]) -> Value {
        cases.iter().fold(self.b.bool(false), |any, &case| {
            let is_equal = self.b.binary_with(Op::Eq, value, case as i64);
            self.b.binary(Op::Or, any, is_equal)
        })
    }

    fn block(&mut self, block: &Block, result: &Type) -> Result<()> {
        for instruction in &block.instructions {
            self.instruction(instruction).map_err(|error| instruction.locate(error))?;
        }
        self.leave(&block.terminator, result).map_err(|error| block.terminator.locate(error))
    }

    fn leave(&mut self, terminator: &Instruction, result: &Type) -> Result<()> {
        let mut lanes = match terminator.op {
            Code::ReturnValue => self.typed(terminator.word(0)?, result)?,
            Code::Return | Code::Unreachable => self.zero(result)?,
            _ => return Ok(()),
        };
        if result.is_aggregate() {
            self.store_private(self.b.params()[0], result, &std::mem::take(&mut lanes))?;
        }
        self.b.break_to(ir::Function::RETURN, &lanes);
        Ok(())
    }

    fn phi_variable(&mut self, id: Id, ty: &Type) -> Value {
        let variable = || self.b.variable(self.module.name(id, "t"), Storage::Private, ty.size);
        *self.phis.entry(id).or_insert_with(variable)
    }

    pub(super) fn phi(&mut self, id: Id, ty: &Type) -> Result<Values> {
        let variable = self.phi_variable(id, ty);
        self.load_private(variable, ty)
    }

    fn set_phis(&mut self, phis: &[[Id; 3]]) -> Result<()> {
        phis.iter().try_for_each(|&[id, ty, value]| {
            let mut set = || {
                let ty = self.module.ty(ty)?;
                let (variable, lanes) = (self.phi_variable(id, ty), self.typed(value, ty)?);
                self.store_private(variable, ty, &lanes)
            };
            set().map_err(|error| format!("OpPhi %{id}: {error}"))
        })
    }

    pub(super) fn call(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (id, arguments) = (instruction.word(2)?, instruction.rest(3));
        if let Some(lanes) = self.intrinsic(&self.module.symbol(id), arguments)? {
            return Ok(lanes);
        }
        let callee = self.module.function(id)?;
        ensure!(arguments.len() == callee.params.len(), "the function takes {} arguments", callee.params.len());
        ensure!(self.module.ty(callee.result)?.matches(ty), "its result has the wrong type");
        let result = ty.is_aggregate().then(|| self.temporary(ty));
        let mut lanes = Values::from_iter(result);
        for (&argument, &(param, param_type)) in arguments.iter().zip(&callee.params) {
            let param_type = self.module.ty(param_type)?;
            let given = self.typed(argument, param_type)?;
            // The callee may change what it takes by value.
            if self.module.decorations(param).is_by_value {
                let (space, pointee) = param_type.pointer()?;
                lanes.push(self.duplicate(given[0], MemoryAccess::new(space, 1), self.module.ty(pointee)?));
            } else if param_type.is_aggregate() {
                lanes.extend(self.load_private(given[0], param_type)?);
            } else {
                lanes.extend(given);
            }
        }
        for &local in self.callee_locals.and_then(|all| all.get(&id)).into_iter().flatten() {
            lanes.extend(self.operand(local)?.lanes);
        }
        let results = self.b.call(self.module.symbol(id), &lanes, &convention(ty, []).1);
        Ok(result.into_iter().chain(results).collect())
    }
}
