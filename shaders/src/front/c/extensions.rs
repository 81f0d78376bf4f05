//! The names of the attributes and `__builtin_` functions that the checker knows, for it and the preprocessor.

use super::operator::BinaryOp;
use crate::abi::Scalar;

const MEANINGFUL: &str = "aligned packed overloadable ext_vector_type vector_size mode opencl_unroll_hint \
    reqd_work_group_size work_group_size_hint vec_type_hint endian _Alignas depth autorun num_compute_units \
    max_global_work_dim";

/// Attributes that only guide other compilers' warnings, optimisers or hardware synthesis.
const IGNORED: &str = "always_inline noinline inline flatten const pure convergent noduplicate nothrow noreturn \
    unused maybe_unused used deprecated fallthrough nonnull hot cold may_alias nosvm optnone visibility weak format \
    warn_unused_result nodebug align_value num_simd_work_items max_work_group_size register memory numbanks bankwidth \
    singlepump doublepump local_mem_size buffer_location uses_global_work_offset xcl_pipeline_loop xcl_dataflow \
    xcl_array_partition xcl_pipeline_workitems amdgpu_flat_work_group_size amdgpu_waves_per_eu \
    numreadports numwriteports bank_bits merge max_replicates simple_dual_port private_copies max_concurrency \
    force_pow2_depth scheduler_target_fmax_mhz stall_free use_stall_enable_clusters loop_fuse loop_fuse_independent task";

/// An attribute's name without the underscores that may surround it.
pub fn attribute_name(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// Whether an attribute has an effect.
pub fn is_meaningful_attribute(name: &str) -> bool {
    MEANINGFUL.split(' ').any(|known| known == attribute_name(name))
}

/// Whether an attribute builds without a warning.
pub fn knows_attribute(name: &str) -> bool {
    is_meaningful_attribute(name) || IGNORED.split(' ').any(|known| known == attribute_name(name))
}

/// Whether `__has_builtin` holds for a name that is no macro.
pub fn knows_builtin(name: &str) -> bool {
    let known = "constant_p choose_expr shufflevector offsetof astype convertvector types_compatible_p";
    let is_known = |name: &str| known.split(' ').any(|known| known == name) || overflow_builtin(name).is_some();
    name.strip_prefix("__builtin_").is_some_and(is_known)
}

/// For a name such as `add_overflow` or `umull_overflow`: the operator, and the type if the name gives one.
pub fn overflow_builtin(name: &str) -> Option<(BinaryOp, Option<Scalar>)> {
    let operators = [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)];
    let name = name.strip_suffix("_overflow")?;
    operators.into_iter().find_map(|(word, op)| match name.split_once(word)? {
        ("", "") => Some((op, None)),
        (sign @ ("s" | "u"), "") => Some((op, Some(Scalar::integer(4, sign == "s")))),
        (sign @ ("s" | "u"), "l" | "ll") => Some((op, Some(Scalar::integer(8, sign == "s")))),
        _ => None,
    })
}
