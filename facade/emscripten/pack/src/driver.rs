//! Makes the driver's module a guest in the memory and the function table of a program. It keeps the low end of both.

use anyhow::{Context, Result, bail};
use walrus::ir::{Call, Instr, InstrLocId, Value, VisitorMut, dfs_pre_order_mut};
use walrus::{ConstExpr, ElementItems, ElementKind, ExportItem, FunctionId, ImportKind, Module};
use wasm_encoder::ValType;

const PAGE_BYTES: u32 = 64 << 10;

pub struct Function {
    pub name: String,
    pub params: Vec<ValType>,
    pub results: Vec<ValType>,
}

pub struct Driver {
    pub module: Vec<u8>,
    /// What the program may call, in the order of their slots, which are the last before `table_end`.
    pub entry_points: Vec<Function>,
    /// What it calls in the program, in the order of its imports.
    pub needs: Vec<Function>,
    /// The first address and the first slot that it leaves to the program.
    pub memory_end: u32,
    pub table_end: u32,
}

impl Driver {
    pub fn adapt(module: &mut Module) -> Result<Self> {
        let (ids, entry_points): (Vec<FunctionId>, Vec<Function>) = module
            .exports
            .iter()
            .filter(|export| export.name.starts_with("cl") || export.name.starts_with("__wrap_"))
            .map(|export| {
                let ExportItem::Function(id) = export.item else { bail!("{} is no function", export.name) };
                Ok((id, describe(module, &export.name, id)?))
            })
            .collect::<Result<_>>()?;
        let table_end = import_table(module, ids)?;
        let memory_end = import_memory(module)?;
        divert_growth(module)?;

        // Writing may drop or reorder imports, so they are read from the result.
        let bytes = module.emit_wasm();
        let written = Module::from_buffer(&bytes)?;
        let needs = written.imports.iter().filter(|import| import.module == "env").map(|import| {
            let ImportKind::Function(id) = import.kind else { bail!("{} is no function", import.name) };
            describe(&written, &import.name, id)
        });
        Ok(Self { needs: needs.collect::<Result<_>>()?, module: bytes, entry_points, memory_end, table_end })
    }
}

fn describe(module: &Module, name: &str, id: FunctionId) -> Result<Function> {
    let convert = |ty: &walrus::ValType| match ty {
        walrus::ValType::I32 => Ok(ValType::I32),
        walrus::ValType::I64 => Ok(ValType::I64),
        walrus::ValType::F64 => Ok(ValType::F64),
        _ => bail!("{name} passes a {ty}"),
    };
    let ty = module.types.get(module.funcs.get(id).ty());
    let [params, results] = [ty.params(), ty.results()].map(|types| types.iter().map(convert).collect::<Result<_>>());
    Ok(Function { name: name.into(), params: params?, results: results? })
}

/// Gives each of these functions a slot after the driver's own, and returns the number of all.
fn import_table(module: &mut Module, functions: Vec<FunctionId>) -> Result<u32> {
    let id = module.tables.main_function_table()?.context("the driver has no function table")?;
    let table = module.tables.get_mut(id);
    let offset = ConstExpr::Value(Value::I32(table.initial.try_into()?));
    (table.initial, table.maximum) = (table.initial + functions.len() as u64, None);
    let segment = module.elements.add(ElementKind::Active { table: id, offset }, ElementItems::Functions(functions));
    table.elem_segments.insert(segment);
    table.import = Some(module.imports.add("program", "table", id));
    Ok(table.initial.try_into()?)
}

/// Returns where the driver's stack and data end.
fn import_memory(module: &mut Module) -> Result<u32> {
    let id = module.get_memory_id()?;
    let memory = module.memories.get_mut(id);
    memory.import = Some(module.imports.add("program", "memory", id));
    Ok(u32::try_from(memory.initial)? * PAGE_BYTES)
}

/// Rust's standard library takes some pages past the global allocator. The program would hand them out again.
fn divert_growth(module: &mut Module) -> Result<()> {
    struct Divert(FunctionId);

    impl VisitorMut for Divert {
        fn visit_instr_mut(&mut self, instruction: &mut Instr, _: &mut InstrLocId) {
            if instruction.is_memory_grow() {
                *instruction = Call { func: self.0 }.into();
            }
        }
    }

    let mut divert = Divert(module.exports.get_func("wgcl_allocate_pages")?);
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut divert, function, entry);
    }
    Ok(())
}
