//! The values that are declared outside functions: constants, and the addresses of variables.

use std::collections::BTreeSet;

use spirv::{BuiltIn, Op as Code};

use super::{Generator, Operand};
use crate::front::spirv::Result;
use crate::front::spirv::module::{Definition, Global, Module};
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::{Kind, Type};
use crate::ir::{self, Builder, Def, Op, Space, Storage, Ty, Value, Values, one};
use crate::limits::{MAX_CONSTANT_BYTES, MAX_NESTING};

/// One lane of a constant: its bits, or else an offset into a variable.
pub struct Lane {
    pub bits: u64,
    pub variable: Option<Id>,
}

/// Whether `OpSpecConstantOp` may stand for this instruction.
pub fn is_constant_operation(op: Code) -> bool {
    use Code::*;
    let within = |first: Code, last: Code| (first as u32..=last as u32).contains(&(op as u32));
    within(ConvertFToU, FMod)
        || within(LogicalEqual, Not)
        || within(PtrEqual, PtrDiff)
        || matches!(op, VectorShuffle | CompositeExtract | CompositeInsert)
        || matches!(op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)
}

/// The lanes of a constant, which the builder folds.
pub fn evaluate(module: &Module, id: Id) -> Result<Vec<Lane>> {
    if let Some(&Global { definition: Definition::Bits(bits), .. }) = module.globals.get(&id) {
        return Ok(vec![Lane { bits, variable: None }]);
    }
    let mut generator = Generator::new(module, Builder::new("".into(), &[], &[]));
    let operand = generator.operand(id)?;
    let lanes = operand.lanes.iter().map(|&lane| generator.folded(lane).filter(|_| !operand.ty.is_aggregate()));
    lanes.collect::<Option<_>>().ok_or(format!("wgcl cannot compute %{id} before the kernel runs"))
}

/// The memory of a variable or an aggregate constant, if it has any here. This takes from `room`, and adds the
/// variables that it points into to `reached`.
pub fn global(module: &Module, id: Id, room: &mut usize, reached: &mut BTreeSet<Id>) -> Result<Option<ir::Global>> {
    let (declared, decorations) = (&module.globals[&id], module.decorations(id));
    let (space, ty, contents) = match (&declared.definition, module.ty(declared.ty)?) {
        (Definition::Variable(_), _) if decorations.import().is_some() => return Ok(None),
        (Definition::Variable(_), Type { kind: Kind::Pointer(Space::Local, _), .. }) => return Ok(None),
        (&Definition::Variable(initializer), pointer) => {
            let (space, pointee) = pointer.pointer()?;
            let is_shared = matches!(space, Space::Global | Space::Constant);
            ensure!(is_shared || decorations.is_constant, "a private variable must be declared in a function");
            (if is_shared { space } else { Space::Constant }, module.ty(pointee)?, initializer)
        }
        (_, ty) => (Space::Constant, ty, Some(id)),
    };
    *room = room
        .checked_sub(ty.size as usize)
        .ok_or(format!("constants and variables take over {MAX_CONSTANT_BYTES} bytes"))?;
    let (name, exported) = (module.symbol(id), decorations.export().is_some());
    let writable = space == Space::Global && !decorations.is_constant;
    let mut global =
        ir::Global { name, exported, space, writable, bytes: vec![0; ty.size as usize], pointers: Vec::new() };
    contents.map_or(Ok(()), |contents| write(module, &mut global, (contents, ty, 0), reached))?;
    Ok(Some(global))
}

/// Writes a constant of some type at an offset.
fn write(module: &Module, to: &mut ir::Global, item: (Id, &Type, u32), reached: &mut BTreeSet<Id>) -> Result<()> {
    let (id, ty, offset) = item;
    module.spend(1)?;
    let constant = module.globals.get(&id).ok_or_else(|| format!("%{id} is no constant"))?;
    ensure!(module.ty(constant.ty)?.matches(ty), "%{id} has the wrong type");
    match constant.definition {
        Definition::Zero => {}
        Definition::Composite(parts) => {
            for (index, &part) in (0..).zip(parts) {
                let (member, skip) = module.member(ty, index)?;
                write(module, to, (part, member, offset + skip), reached)?;
            }
        }
        _ => {
            let mut at = offset;
            for (Lane { bits, variable }, size) in
                evaluate(module, id)?.into_iter().zip(ty.lanes().iter().map(|ty| ty.bytes()))
            {
                to.bytes[at as usize..][..size as usize].copy_from_slice(&bits.to_le_bytes()[..size as usize]);
                to.pointers.extend(variable.map(|variable| (at, module.symbol(variable))));
                reached.extend(variable);
                at += size;
            }
        }
    }
    Ok(())
}

/// The function of OpenCL C that a built-in variable stands for, and whether it takes a dimension.
fn work_item_function(builtin: BuiltIn) -> Result<(&'static str, bool)> {
    Ok(match builtin {
        BuiltIn::GlobalInvocationId => ("get_global_id", true),
        BuiltIn::GlobalSize => ("get_global_size", true),
        BuiltIn::GlobalOffset => ("get_global_offset", true),
        BuiltIn::LocalInvocationId => ("get_local_id", true),
        BuiltIn::WorkgroupSize => ("get_local_size", true),
        BuiltIn::EnqueuedWorkgroupSize => ("get_enqueued_local_size", true),
        BuiltIn::WorkgroupId => ("get_group_id", true),
        BuiltIn::NumWorkgroups => ("get_num_groups", true),
        BuiltIn::WorkDim => ("get_work_dim", false),
        BuiltIn::GlobalLinearId => ("get_global_linear_id", false),
        BuiltIn::LocalInvocationIndex => ("get_local_linear_id", false),
        BuiltIn::SubgroupSize => ("get_sub_group_size", false),
        BuiltIn::SubgroupMaxSize => ("get_max_sub_group_size", false),
        BuiltIn::NumSubgroups => ("get_num_sub_groups", false),
        BuiltIn::NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", false),
        BuiltIn::SubgroupId => ("get_sub_group_id", false),
        BuiltIn::SubgroupLocalInvocationId => ("get_sub_group_local_id", false),
        _ => return Err(format!("wgcl lacks the built-in variable {builtin:?}")),
    })
}

impl<'m> Generator<'m> {
    pub(super) fn constant(&mut self, id: Id, global: &'m Global) -> Result<Operand<'m>> {
        ensure!(self.constant_depth < MAX_NESTING, "constants are nested more than {MAX_NESTING} deep");
        let ty = self.module.ty(global.ty)?;
        self.constant_depth += 1;
        let lanes = match global.definition {
            Definition::Bits(bits) => one(self.b.constant(ty.lanes()[0], bits)),
            Definition::Zero => self.zero(ty)?,
            Definition::Composite(parts) if ty.is_aggregate() && !self.is_computed(parts) => one(self.address_of(id)),
            Definition::Composite(parts) => self.construct(parts, ty)?,
            Definition::Expression(op, ref operands) => self.value(&Instruction::new(op, operands), ty)?,
            Definition::Variable(_) => one(self.module_variable(id, ty)?),
        };
        self.constant_depth -= 1;
        ensure!(self.b.function().types(&lanes) == ty.lanes(), "the constant %{id} has the wrong type");
        Ok(Operand { ty, lanes })
    }

    /// Whether a part is an operation, whose result may not be known before the kernel runs.
    fn is_computed(&self, parts: &[Id]) -> bool {
        let mut parts = parts.iter().filter_map(|part| self.module.globals.get(part));
        parts.any(|part| matches!(part.definition, Definition::Expression(..)))
    }

    fn address_of(&mut self, id: Id) -> Value {
        let address = self.b.global(&self.module.symbol(id));
        self.globals.insert(address, id);
        address
    }

    fn module_variable(&mut self, id: Id, ty: &Type) -> Result<Value> {
        let (space, pointee) = ty.pointer()?;
        let pointee = self.module.ty(pointee)?;
        if let Some(builtin) = self.module.decorations(id).builtin {
            let (variable, lanes) =
                (self.b.variable("id".into(), Storage::Private, pointee.size), self.work_item(builtin, pointee)?);
            return self.store_private(variable, pointee, &lanes).map(|()| variable);
        } else if space != Space::Local {
            return Ok(self.address_of(id));
        }
        Ok(*self.locals.entry(id).or_insert_with(|| {
            self.own_locals.push(id);
            // Producers put the kernel's name and a dot before the variable's.
            let name = self.module.name(id, "shared");
            self.b.variable(name.rsplit('.').next().unwrap_or(&name).into(), Storage::Local, pointee.size)
        }))
    }

    fn work_item(&mut self, builtin: BuiltIn, ty: &Type) -> Result<Values> {
        let ((name, has_dimensions), (element, lanes)) = (work_item_function(builtin)?, ty.numbers()?);
        ensure!(element.is_int(), "{builtin:?} has the wrong type");
        let ask = |dimension: u32| {
            let dimension = one(self.b.word(dimension));
            let answer = self.builtin(name, has_dimensions.then(|| self.argument(dimension, false)))?;
            Ok(self.b.resize(answer[0], element, false))
        };
        (0..lanes.into()).map(ask).collect()
    }

    fn folded(&self, value: Value) -> Option<Lane> {
        match self.b.def(value) {
            Def::Const(bits) => Some(Lane { bits, variable: None }),
            Def::Address(_) => Some(Lane { bits: 0, variable: Some(*self.globals.get(&value)?) }),
            Def::Op(Op::PtrToInt | Op::IntToPtr, [address, ..]) => self.folded(address),
            Def::Op(Op::PtrAdd | Op::Add, [base, offset, _]) if self.b.ty(offset) == Ty::I64 => {
                let (offset, Lane { bits, variable }) = (self.b.as_constant(offset)?, self.folded(base)?);
                Some(Lane { bits: bits.wrapping_add(offset), variable })
            }
            _ => None,
        }
    }
}
