//! The predefined macros.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::front::options::Options;
use crate::target::Target;

/// What follows the name in each `#define` of `predefined.h`.
static FIXED: LazyLock<FxHashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let definitions = include_str!("predefined.h").lines().filter_map(|line| line.strip_prefix("#define "));
    definitions.map(|line| line.split_at(line.find([' ', '(']).unwrap_or(line.len()))).collect()
});

/// What follows `name` in its definition, if it is predefined.
pub(super) fn definition(name: &str, options: &Options, target: &Target) -> Option<String> {
    let is_set = match name {
        "__OPENCL_C_VERSION__" => return Some(format!(" {}", options.version)),
        "__FINITE_MATH_ONLY__" => return Some(format!(" {}", u8::from(options.finite_math))),
        "generic" if options.has_generic_space() => return Some(" __generic".into()),
        "__FAST_RELAXED_MATH__" => options.builtins.fast_math,
        "FP_FAST_FMAF" => target.features.fused_fma,
        "FP_FAST_FMA" => target.features.fused_fma64 && target.native_double(),
        _ if name.starts_with("cl_") => target.extensions().contains(&name),
        // An extension's features are there in every version of the language.
        _ if name.starts_with("__opencl_c_ext_") || name.starts_with("__opencl_c_integer_dot") => {
            target.language_features().contains(&name)
        }
        _ if name.starts_with("__opencl_c_") => options.version >= 300 && target.language_features().contains(&name),
        _ => return FIXED.get(name).map(|&text| text.to_owned()),
    };
    is_set.then(|| " 1".to_owned())
}
