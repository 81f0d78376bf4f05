//! Reads a module's declarations, and divides its functions into blocks.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, ExecutionMode, ExecutionModel, Op};

use super::decorations::Decorations;
use super::function::Function;
use super::reader::{Id, Instruction, instructions};
use super::types::{Kind, Type};
use super::{Result, Specializations, capabilities, irgen};
use crate::ir::{Symbol, Ty};
use crate::limits::MAX_SPIRV_WORK;

/// A value that is declared outside functions.
pub struct Global<'a> {
    pub ty: Id,
    pub definition: Definition<'a>,
}

pub enum Definition<'a> {
    Bits(u64),
    /// Null, or undefined.
    Zero,
    Composite(&'a [Id]),
    /// An `OpSpecConstantOp`, as the instruction that it stands for: its opcode and its operands.
    Expression(Op, Vec<u32>),
    /// With its initialiser.
    Variable(Option<Id>),
}

pub struct EntryPoint {
    pub name: Symbol,
    pub function: Id,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InstructionSet {
    OpenCl,
    /// Debug information and the like.
    WithoutEffect,
}

#[derive(Default)]
pub struct Module<'a> {
    pub entry_points: Vec<EntryPoint>,
    /// By function.
    pub modes: FxHashMap<Id, Vec<(ExecutionMode, &'a [u32])>>,
    pub sets: FxHashMap<Id, InstructionSet>,
    pub names: FxHashMap<Id, Symbol>,
    pub strings: FxHashMap<Id, Symbol>,
    pub globals: FxHashMap<Id, Global<'a>>,
    pub functions: FxHashMap<Id, Function<'a>>,
    /// The variables and functions, in order.
    pub symbols: Vec<Id>,
    types: FxHashMap<Id, Type>,
    forward_pointers: FxHashSet<Id>,
    decorations: FxHashMap<Id, Decorations>,
    undecorated: Decorations,
    has_memory_model: bool,
    work: Cell<usize>,
}

impl<'a> Module<'a> {
    pub fn read(words: &'a [u32], specializations: &Specializations) -> Result<Module<'a>> {
        let (mut module, mut instructions) = (Module::default(), instructions(words));
        while let Some(instruction) = instructions.next().transpose()? {
            match instruction.op {
                Op::Capability => capabilities::require(instruction.word(0)?)?,
                Op::Function => {
                    let (id, function) = Function::read(instruction, &mut instructions, &module)?;
                    module.claim(id).map_err(|error| instruction.locate(error))?;
                    module.functions.insert(id, function);
                    module.symbols.push(id);
                }
                _ => module.declare(instruction, specializations).map_err(|error| instruction.locate(error))?,
            }
        }
        ensure!(module.has_memory_model, "the module has no memory model");
        let spec_ids: FxHashSet<u32> = module.decorations.values().filter_map(|it| it.spec_id).collect();
        match specializations.keys().find(|id| !spec_ids.contains(id)) {
            Some(id) => Err(format!("the module has no specialisation constant {id}")),
            None => Ok(module),
        }
    }

    pub fn ty(&self, id: Id) -> Result<&Type> {
        self.types.get(&id).ok_or_else(|| format!("%{id} is no type"))
    }

    pub fn is_long(&self, id: Id) -> bool {
        self.types.get(&id).is_some_and(|ty| matches!(ty.kind, Kind::Scalar(Ty::I64)))
    }

    pub fn function(&self, id: Id) -> Result<&Function<'a>> {
        self.functions.get(&id).ok_or_else(|| format!("%{id} is no function"))
    }

    pub fn decorations(&self, id: Id) -> &Decorations {
        self.decorations.get(&id).unwrap_or(&self.undecorated)
    }

    /// The IR's symbol for a function, a variable or a constant, as the module itself refers to it.
    pub fn symbol(&self, id: Id) -> Symbol {
        let decorations = self.decorations(id);
        let public = decorations.import().or(decorations.export().filter(|_| self.globals.contains_key(&id)));
        public.cloned().unwrap_or_else(|| format!("{}.{id}", self.name(id, "unnamed")).into())
    }

    /// A name for people to read.
    pub fn name(&self, id: Id, otherwise: &str) -> Symbol {
        self.names.get(&id).or(self.decorations(id).export()).cloned().unwrap_or_else(|| otherwise.into())
    }

    /// The operands of a kernel's execution mode, if it has that.
    pub fn mode(&self, function: Id, wanted: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&function)?.iter().find(|(mode, _)| *mode == wanted).map(|&(_, operands)| operands)
    }

    /// The value of an integer constant, specialised.
    pub fn integer(&self, id: Id) -> Result<u64> {
        match irgen::evaluate(self, id)?[..] {
            [irgen::Lane { bits, variable: None }] => Ok(bits),
            _ => Err(format!("%{id} is no integer")),
        }
    }

    /// Counts work. Constants are built from one another, so a small module can ask for any amount.
    pub fn spend(&self, work: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(work));
        ensure!(self.work.get() <= MAX_SPIRV_WORK, "the module expands to more than {MAX_SPIRV_WORK} operations");
        Ok(())
    }

    fn claim(&self, id: Id) -> Result<Id> {
        let is_taken =
            self.types.contains_key(&id) || self.globals.contains_key(&id) || self.functions.contains_key(&id);
        ensure!(!is_taken, "%{id} is defined twice");
        Ok(id)
    }

    fn declare(&mut self, instruction: Instruction<'a>, specializations: &Specializations) -> Result<()> {
        let first = instruction.word(0);
        match instruction.op {
            _ if instruction.is_hint() => {}
            Op::Line | Op::NoLine => {}
            Op::ExtInst if self.sets.get(&instruction.word(2)?) == Some(&InstructionSet::WithoutEffect) => {}
            Op::ExtInstImport => drop(self.sets.insert(first?, instruction_set(&instruction.string(1)?.0)?)),
            Op::Name => drop(self.names.insert(first?, instruction.string(1)?.0.into())),
            Op::String => drop(self.strings.insert(first?, instruction.string(1)?.0.into())),
            Op::MemoryModel => {
                let is_wide = first? == AddressingModel::Physical64 as u32;
                ensure!(is_wide, "wgcl's addresses have 64 bits: compile for spir64 or spirv64");
                self.has_memory_model = true;
            }
            Op::EntryPoint => {
                ensure!(first? == ExecutionModel::Kernel as u32, "the entry point is no kernel");
                let (function, name) = (instruction.word(1)?, instruction.string(2)?.0.into());
                self.entry_points.push(EntryPoint { name, function });
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                let (modes, mode) = (self.modes.entry(first?).or_default(), instruction.word(1)?);
                let mode = ExecutionMode::from_u32(mode).filter(|&mode| modes.iter().all(|known| known.0 != mode));
                modes.extend(mode.map(|mode| (mode, instruction.rest(2))));
            }
            Op::Decorate => self.decorations.entry(first?).or_default().add(&instruction)?,
            Op::GroupDecorate => {
                let group = self.decorations(first?).clone();
                instruction.rest(1).iter().for_each(|&id| self.decorations.entry(id).or_default().merge(&group));
            }
            op if op.is_type() || op == Op::TypeForwardPointer => {
                let (id, ty) = (first?, self.declared_type(&instruction)?);
                if !(op == Op::TypePointer && self.forward_pointers.remove(&id)) {
                    self.claim(id)?;
                }
                self.forward_pointers.extend((op == Op::TypeForwardPointer).then_some(id));
                self.types.insert(id, ty);
            }
            _ => {
                let definition = self.definition(instruction, specializations)?;
                let id = self.claim(instruction.word(1)?)?;
                self.symbols.extend(matches!(definition, Definition::Variable(_)).then_some(id));
                self.globals.insert(id, Global { ty: first?, definition });
            }
        }
        Ok(())
    }

    fn definition(&self, instruction: Instruction<'a>, given: &Specializations) -> Result<Definition<'a>> {
        let is_value = instruction.op.is_constant() || matches!(instruction.op, Op::Undef | Op::Variable);
        ensure!(is_value, "wgcl does not support this instruction outside a function");
        let (ty, id, operands) = (self.ty(instruction.word(0)?)?, instruction.word(1)?, instruction.rest(2));
        let specialized = self.decorations(id).spec_id.and_then(|spec_id| Some((spec_id, given.get(&spec_id)?)));
        Ok(match (instruction.op, &ty.kind, operands, specialized) {
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &Kind::Scalar(lane), _, Some(given)) => {
                let ((spec_id, bytes), size) = (given, lane.bytes() as usize);
                ensure!(bytes.len() == size, "specialisation constant {spec_id} has {size} bytes, not {}", bytes.len());
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Definition::Bits(if lane == Ty::Bool { (bits != 0).into() } else { bits })
            }
            (Op::ConstantTrue | Op::SpecConstantTrue, Kind::Scalar(Ty::Bool), ..) => Definition::Bits(1),
            (Op::ConstantFalse | Op::SpecConstantFalse, Kind::Scalar(Ty::Bool), ..) => Definition::Bits(0),
            (Op::Constant | Op::SpecConstant, Kind::Scalar(lane), [_] | [_, _], _) => Definition::Bits(
                operands.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)) & lane.mask(),
            ),
            // The bits of OpenCL C's `CLK_` constants.
            (Op::ConstantSampler, Kind::Sampler, &[addressing @ 0..=4, normalized @ 0..=1, filter @ 0..=1], _) => {
                Definition::Bits((addressing << 1 | normalized | 0x10 << filter).into())
            }
            (Op::ConstantNull | Op::Undef, ..) => Definition::Zero,
            (Op::ConstantComposite | Op::SpecConstantComposite, ..) => Definition::Composite(operands),
            (Op::SpecConstantOp, _, &[opcode, ref rest @ ..], _) => {
                let op = Op::from_u32(opcode).filter(|&op| irgen::is_constant_operation(op));
                let op = op.ok_or(format!("a constant cannot be made with opcode {opcode}"))?;
                Definition::Expression(op, [&instruction.operands[..2], rest].concat())
            }
            (Op::Variable, Kind::Pointer(..), [_, initializer @ ..], _) => {
                Definition::Variable(initializer.first().copied())
            }
            _ => return Err("its type or its operands are wrong".into()),
        })
    }
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    match name {
        "OpenCL.std" => Ok(InstructionSet::OpenCl),
        "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Ok(InstructionSet::WithoutEffect),
        _ if name.starts_with("NonSemantic.") => Ok(InstructionSet::WithoutEffect),
        _ => Err(format!("wgcl lacks the instruction set {name:?}")),
    }
}
