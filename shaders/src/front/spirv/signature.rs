//! What the host must know of each entry point.

use rustc_hash::FxHashMap;
use spirv::ExecutionMode;

use super::Result;
use super::module::{EntryPoint, Module};
use super::reader::Id;
use super::types::{Kind, Type, scalar};
use crate::abi::{ArgInfo, ArgKind, KernelInfo, Scalar};
use crate::front::builtins::Shape;
use crate::front::options::Options;
use crate::ir::{Space, Ty};
use crate::target::Target;

/// The modes that wgcl cannot honour. Of the others, all but those on sizes and contraction are hints.
const REFUSED: &[ExecutionMode] = &[
    ExecutionMode::Initializer,
    ExecutionMode::Finalizer,
    ExecutionMode::SubgroupsPerWorkgroup,
    ExecutionMode::SubgroupsPerWorkgroupId,
];

pub fn kernels(module: &Module, options: &Options, target: &Target) -> Result<Vec<KernelInfo>> {
    // LLVM's translator can keep the source's spellings, in strings such as `kernel_arg_type.saxpy.float,float*,`.
    let spellings = module.strings.values().filter_map(|text| text.strip_prefix("kernel_arg_type.")?.split_once('.'));
    let spellings: FxHashMap<&str, &str> = spellings.collect();
    let describe = |entry: &EntryPoint| {
        let spelled = spellings.get(&*entry.name).copied().unwrap_or_default();
        let kernel = kernel(module, entry, spelled, target)
            .map(|it| KernelInfo { uneven_groups: !options.uniform_groups, ..it });
        kernel.map_err(|error| format!("kernel '{}': {error}", entry.name))
    };
    module.entry_points.iter().map(describe).collect()
}

fn kernel(module: &Module, entry: &EntryPoint, spellings: &str, target: &Target) -> Result<KernelInfo> {
    let (function, mode) = (module.function(entry.function)?, |mode| module.mode(entry.function, mode));
    ensure!(matches!(module.ty(function.result)?.kind, Kind::Void), "it must return void");
    module.spend(function.params.len() + spellings.len())?;
    if let Some(refused) = REFUSED.iter().find(|&&refused| mode(refused).is_some()) {
        return Err(format!("wgcl lacks the execution mode {refused:?}"));
    }
    if let (Some(&[wanted]), size) = (mode(ExecutionMode::SubgroupSize), target.limits.subgroup_size) {
        ensure!(wanted == size, "it needs subgroups of {wanted}, but this device's have {size} work-items");
    }
    let size = |id: Id| module.integer(id).map(|size| size.try_into().unwrap_or(u32::MAX));
    let required_local_size = match (mode(ExecutionMode::LocalSize), mode(ExecutionMode::LocalSizeId)) {
        (Some(&[x, y, z]), _) => Some([x, y, z]),
        (_, Some(&[x, y, z])) => Some([size(x)?, size(y)?, size(z)?]),
        _ => None,
    };
    ensure!(required_local_size.is_none_or(|sizes| !sizes.contains(&0)), "its work-groups are empty");
    let spellings = Some(spellings).filter(|all| all.matches(',').count() == function.params.len());
    let mut spellings = spellings.unwrap_or_default().split_terminator(',');
    let describe = |(index, &(id, ty)): (usize, &(Id, Id))| {
        let name = module.name(id, &format!("arg{index}")).to_string();
        argument(module, id, ty, name, spellings.next()).map_err(|error| format!("parameter {index}: {error}"))
    };
    Ok(KernelInfo {
        name: entry.name.to_string(),
        args: function.params.iter().enumerate().map(describe).collect::<Result<_>>()?,
        required_local_size,
        uneven_groups: false,
        attributes: String::new(),
        local_bytes: 0,
        single_item: false,
        autorun: None,
        is_stepped: false,
        operations: 0,
    })
}

fn argument(module: &Module, id: Id, ty: Id, name: String, spelling: Option<&str>) -> Result<ArgInfo> {
    let (ty, decorations) = (module.ty(ty)?, module.decorations(id));
    let spelled = spelling.and_then(|text| Scalar::named(text.trim_end_matches(|c: char| !c.is_alphabetic())));
    let is_signed = spelled.map(Scalar::is_signed).or(decorations.is_signed);
    let element = |ty: &Type| {
        let (ty, lanes) = ty.numbers().ok().filter(|&(ty, _)| ty != Ty::Bool)?;
        Some((scalar(ty, is_signed.unwrap_or(true)), lanes))
    };
    let by_value = |ty: &Type| (ArgKind::Struct { size: ty.size, align: ty.align }, "struct".into());
    let (kind, type_name) = match (&ty.kind, element(ty)) {
        (_, Some((scalar, lanes))) => (ArgKind::Value { scalar, lanes }, Shape::Value(scalar, lanes).to_string()),
        _ if ty.is_aggregate() => by_value(ty),
        (&Kind::Pointer(Space::Private, pointee), _) if decorations.is_by_value => by_value(module.ty(pointee)?),
        (&Kind::Pointer(space @ (Space::Global | Space::Constant | Space::Local), pointee), _) => {
            let pointee = module.ty(pointee)?;
            let shape = element(pointee).map_or(Shape::Other, |(scalar, lanes)| Shape::Value(scalar, lanes));
            // Producers also point to bytes where they do not know the type.
            let element = element(pointee).filter(|_| is_signed.is_some() || pointee.size > 1);
            (ArgKind::Pointer { space, element, element_size: pointee.size }, format!("{shape}*"))
        }
        (&Kind::Image(kind, access), _) => {
            let qualified = Shape::Image(kind, access).to_string();
            (ArgKind::Image { kind, access }, qualified.rsplit(' ').take(1).collect())
        }
        (Kind::Sampler, _) => (ArgKind::Sampler, Shape::Sampler.to_string()),
        _ => return Err("a kernel cannot take its type".into()),
    };
    let pointer_space = if let ArgKind::Pointer { space, .. } = kind { Some(space) } else { None };
    Ok(ArgInfo {
        name,
        type_name: spelling.map_or(type_name, String::from),
        kind,
        is_const: pointer_space.is_some_and(|space| decorations.is_constant || space == Space::Constant),
        is_restrict: pointer_space.is_some() && decorations.is_restrict,
        is_volatile: pointer_space.is_some() && decorations.is_volatile,
        fields: Vec::new(),
        is_signless: is_signed.is_none(),
    })
}
