//! Prints a lowered kernel as WGSL that a person can read, with the source's names.

mod expression;
mod function;
mod inlining;
mod names;
mod structure;
mod text;
mod textures;
mod workgroup;

use std::collections::BTreeMap;

use names::Names;
use rustc_hash::FxHashMap;
use text::{Statement, braced, line};
use textures::Textures;

use crate::abi::{Binding, GLOBAL_FENCE, KernelInfo, LOCAL_FENCE, SpecializeError};
use crate::ir::Param;
use crate::ir::{Action, Array, ArraySpace, Def, Function, Input, Op, Symbol, Ty};
use crate::target::Target;

/// A kernel with only what WGSL can say.
pub(crate) struct Lowered<'a> {
    pub kernel: &'a KernelInfo,
    /// Callees before their callers, so the entry point comes last.
    pub functions: Vec<Function>,
    pub arrays: &'a [Array],
    pub workgroup_size: [u32; 3],
}

/// A module's text and its interface.
pub(crate) struct Printed {
    pub wgsl: String,
    pub entry_point: String,
    pub bindings: Vec<Binding>,
    pub params: Vec<Param>,
    pub has_fences: bool,
}

/// What the functions of a module share.
struct Globals<'a> {
    names: Names,
    arrays: &'a [Array],
    /// The names of the arrays that are used, by index.
    array_names: BTreeMap<u32, String>,
    inputs: BTreeMap<Input, String>,
    textures: Textures,
    /// Each function's name, and that of the struct for its results.
    functions: FxHashMap<Symbol, (String, String)>,
    target: &'a Target,
}

fn type_name(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "bool",
        Ty::I8 | Ty::I16 | Ty::I32 => "u32",
        Ty::I64 | Ty::Ptr => "u64",
        Ty::F16 => "f16",
        Ty::F32 => "f32",
        Ty::F64 => "f64",
    }
}

fn signed_type_name(ty: Ty) -> &'static str {
    if ty == Ty::I64 { "i64" } else { "i32" }
}

fn storage_space(writable: bool) -> &'static str {
    if writable { "storage, read_write" } else { "storage, read" }
}

fn array_type(array: &Array) -> String {
    let lane = if array.signed { signed_type_name(array.ty) } else { type_name(array.ty) };
    let cell = match (array.atomic, array.lanes) {
        _ if array.holds_shorts() => "u16".into(),
        (true, _) => format!("atomic<{lane}>"),
        (false, 1) => lane.into(),
        (false, lanes) => format!("vec{lanes}<{lane}>"),
    };
    if array.has_fixed_size() { format!("array<{cell}, {}>", array.cells()) } else { format!("array<{cell}>") }
}

const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn param_name(param: Param, kernel: &KernelInfo) -> String {
    let arg =
        |index: u16| kernel.args.get(usize::from(index)).map_or(format!("argument_{index}"), |it| it.name.clone());
    let half = |high: bool| if high { "_high" } else { "" };
    let axis = |what: &str, dimension: u8, high: bool| format!("{what}_{}{}", AXES[usize::from(dimension)], half(high));
    match param {
        Param::Arg { index, word: 0 } => arg(index),
        Param::Arg { index, word } => format!("{}_word{word}", arg(index)),
        Param::Offset(index) => format!("{}_offset", arg(index)),
        Param::Size(index) => format!("{}_size", arg(index)),
        Param::SizeHigh(index) => format!("{}_size_high", arg(index)),
        Param::Address { index, high } => format!("{}_address{}", arg(index), half(high)),
        Param::Position { index, high } => format!("{}_position{}", arg(index), half(high)),
        Param::ImageExtent { index, dimension } => axis(&arg(index), dimension, false),
        Param::Dimensions => "dimensions".into(),
        Param::GlobalOffset { dimension, high } => axis("global_offset", dimension, high),
        Param::Groups { dimension, high } => axis("groups", dimension, high),
        Param::GlobalSize { dimension, high } => axis("global_size", dimension, high),
        Param::FirstGroup { dimension, high } => axis("first_group", dimension, high),
        Param::DispatchSize { dimension } => axis("dispatch_size", dimension, false),
        Param::Double { bits, high } => format!("double_{:x}{}", bits >> 52, half(high)),
        Param::Zero => "zero".into(),
    }
}

/// The built-in value behind an input, and the axis of it.
fn builtin(input: Input) -> Option<(&'static str, Option<u8>)> {
    Some(match input {
        Input::GlobalId(axis) => ("global_invocation_id", Some(axis)),
        Input::LocalId(axis) => ("local_invocation_id", Some(axis)),
        Input::WorkgroupId(axis) => ("workgroup_id", Some(axis)),
        Input::SubgroupId => ("subgroup_id", None),
        Input::SubgroupLocalId => ("subgroup_invocation_id", None),
        Input::SubgroupSize => ("subgroup_size", None),
        Input::Param(_) | Input::ComputeId(_) | Input::ReportWords => return None,
    })
}

pub(crate) fn print(mut lowered: Lowered, target: &Target) -> Result<Printed, SpecializeError> {
    let (array_names, inputs, textures, functions) = Default::default();
    let mut globals =
        Globals { names: Names::default(), arrays: lowered.arrays, array_names, inputs, textures, functions, target };
    let entry_point = globals.names.claim(&lowered.kernel.name);
    let (mut votes, mut has_fences) = (false, false);
    for function in &lowered.functions {
        function.body.effects(&mut |effect| match effect.action {
            Action::Cell(access) => drop(globals.array_names.insert(access.array, String::new())),
            Action::Sample(Some(sampling)) => globals.textures.add(sampling),
            Action::GroupOr => votes = true,
            Action::Fence(_) => has_fences = target.features.memory_fences,
            _ => {}
        });
        for value in function.all_values() {
            if let Def::Op(Op::Input(input), _) = function.def(value) {
                globals.inputs.insert(input, String::new());
            }
        }
    }

    let mut items = Vec::new();
    for (ty, extension) in [(Ty::F16, "f16"), (Ty::F64, "wgpu_f64")] {
        if lowered.functions.iter().any(|function| function.uses(|used| used == ty)) {
            items.push(vec![line(format!("enable {extension};"))]);
        }
    }
    if globals.array_names.keys().any(|&index| lowered.arrays[index as usize].holds_shorts()) {
        items.push(vec![line("enable wgpu_int16;")]);
    }
    if globals.array_names.keys().any(|&index| lowered.arrays[index as usize].space == ArraySpace::Slots) {
        items.push(vec![line("enable wgpu_binding_array;")]);
    }
    let mut bindings = Vec::new();
    let mut variables = globals.declare_arrays(&mut bindings, target)?;
    variables.extend(globals.textures.declare(lowered.kernel, &mut globals.names, &mut bindings));
    let group_or = globals.declare_workgroup(votes, &mut variables);
    let words = globals.inputs.keys().filter(|input| matches!(input, Input::Param(_))).count() as u32;
    let is_uniform = words * 4 > target.limits.immediate_bytes;
    // Such a driver gives up tracing at an index that it does not know.
    let is_indexed = is_uniform && target.quirks.traces_uniforms;
    if is_indexed {
        globals.inputs.insert(Input::Param(Param::Zero), String::new());
    }
    let (params, entry_params) = globals.name_inputs(lowered.kernel, is_indexed, &mut items);
    items.push(variables);
    if !params.is_empty() {
        let declaration = if !is_uniform {
            "var<immediate>".into()
        } else {
            bindings.push(Binding::Params);
            format!("@group(0) @binding({}) var<uniform>", bindings.len() - 1)
        };
        let ty = if is_indexed { "array<Params, 1>" } else { "Params" };
        items.last_mut().into_iter().for_each(|item| item.push(line(format!("{declaration} params: {ty};"))));
    }
    if has_fences {
        let functions = [LOCAL_FENCE, GLOBAL_FENCE].map(|name| line(format!("fn {name}() {{}}")));
        items.push(
            [line("// WGSL has no fences. The runtime puts naga's into these.")].into_iter().chain(functions).collect(),
        );
    }
    items.push(group_or);

    let mut entry = lowered.functions.pop().expect("there is an entry point");
    for function in &lowered.functions {
        let names = (globals.names.claim(&function.name), globals.names.claim(&format!("{}_results", function.name)));
        globals.functions.insert(function.name.clone(), names);
    }
    items.extend(lowered.functions.iter_mut().map(|function| function::helper(function, &globals)));
    let [x, y, z] = lowered.workgroup_size;
    items.push(vec![
        line(format!("@compute @workgroup_size({x}, {y}, {z})")),
        braced(format!("fn {entry_point}({})", entry_params.join(", ")), function::entry(&mut entry, &globals)),
    ]);
    Ok(Printed { wgsl: text::render(&items)?, entry_point, bindings, params, has_fences })
}

impl Globals<'_> {
    /// Names the arrays, and declares those that are bindings.
    fn declare_arrays(
        &mut self,
        bindings: &mut Vec<Binding>,
        target: &Target,
    ) -> Result<Vec<Statement>, SpecializeError> {
        let mut declarations = Vec::new();
        for (&index, name) in &mut self.array_names {
            let array = &self.arrays[index as usize];
            *name = self.names.claim(&array.name);
            let bytes = array.bytes;
            let (binding, writable) = match array.space {
                ArraySpace::Function | ArraySpace::Workgroup => continue,
                ArraySpace::Slots => {
                    let (element, first) = (self.names.claim(&format!("{name}_slot")), bindings.len() as u32);
                    let ty = format!("binding_array<{element}, {}>", array.slots.len());
                    declarations.push(line(format!("struct {element} {{ cells: {} }}", array_type(array))));
                    let (writable, space) = (array.written, storage_space(array.written));
                    declarations.push(line(format!("@group(0) @binding({first}) var<{space}> {name}: {ty};")));
                    bindings.extend(array.slots.iter().map(|&slot| Binding::Element { slot, first, writable }));
                    continue;
                }
                ArraySpace::Slot(slot) if array.uniform => (Binding::Uniform { slot: Some(slot), bytes }, false),
                _ if array.uniform => (Binding::Uniform { slot: None, bytes }, false),
                ArraySpace::Slot(slot) => (Binding::Slot { slot, writable: array.written }, array.written),
                ArraySpace::Constants => (Binding::Constants, false),
                ArraySpace::Report => (Binding::Report, true),
                ArraySpace::Channels => (Binding::Channels, true),
                ArraySpace::Frames => (Binding::Frames, true),
                ArraySpace::Scratch => (Binding::Scratch, true),
            };
            let space = if array.uniform { "uniform" } else { storage_space(writable) };
            let coherent = if array.coherent { "@coherent " } else { "" };
            let space = format!("@group(0) @binding({}) {coherent}var<{space}>", bindings.len());
            declarations.push(line(format!("{space} {name}: {};", array_type(array))));
            bindings.push(binding);
        }
        let is_counted = |binding: &&Binding| !matches!(binding, Binding::Uniform { .. } | Binding::Element { .. });
        let storage: Vec<_> = bindings.iter().filter(is_counted).collect();
        if storage.len() as u32 > target.limits.storage_buffers {
            let slots: Vec<u16> = storage.iter().filter_map(|binding| binding.slot()).collect();
            let room = target.limits.storage_buffers.saturating_sub((storage.len() - slots.len()) as u32);
            return Err(SpecializeError::TooManyBuffers { room, slots });
        }
        Ok(declarations)
    }

    /// Spells each input and declares the parameter block. Gives its words, and the entry point's own parameters.
    fn name_inputs(
        &mut self,
        kernel: &KernelInfo,
        is_indexed: bool,
        items: &mut Vec<Vec<Statement>>,
    ) -> (Vec<Param>, Vec<String>) {
        let (mut params, mut fields, mut field_names) = (Vec::new(), Vec::new(), Names::default());
        let mut builtins = BTreeMap::new();
        let zero = if is_indexed { field_names.claim("zero") } else { String::new() };
        let report =
            self.array_names.iter().find(|(index, _)| self.arrays[**index as usize].space == ArraySpace::Report);
        for (&input, text) in &mut self.inputs {
            *text = match (input, builtin(input)) {
                (Input::Param(param), _) => {
                    let field = if is_indexed && param == Param::Zero {
                        zero.clone()
                    } else {
                        field_names.claim(&param_name(param, kernel))
                    };
                    let align = if is_indexed && params.is_empty() { "@align(16) " } else { "" };
                    params.push(param);
                    fields.push(line(format!("{align}{field}: u32,")));
                    if is_indexed { format!("params[params[0].{zero}].{field}") } else { format!("params.{field}") }
                }
                (_, Some((builtin, axis))) => {
                    let short = || {
                        self.names.claim(
                            &builtin
                                .replace("_invocation", "")
                                .replace("subgroup", "sub_group")
                                .replace("workgroup", "group"),
                        )
                    };
                    let (name, _) =
                        builtins.entry(builtin).or_insert_with(|| ({ short }(), axis.map_or("u32", |_| "vec3<u32>")));
                    axis.map_or(name.clone(), |axis| format!("{name}.{}", AXES[usize::from(axis)]))
                }
                _ => format!("arrayLength(&{})", report.map_or("", |(_, name)| name)),
            };
        }
        if !fields.is_empty() {
            items.push(vec![braced("struct Params", fields)]);
        }
        (params, builtins.iter().map(|(builtin, (name, ty))| format!("@builtin({builtin}) {name}: {ty}")).collect())
    }
}
