//! The signatures of all built-in functions.
//!
//! A signature is the result and then the parameters, for each element type and width of its row:
//!
//! | Word | Meaning |
//! |---|---|
//! | `T`, `S` | the element type at the row's width, and as a scalar |
//! | `I`, `U`, `W` | the signed, unsigned and twice as wide integer at that width |
//! | `R` | a comparison's result: `int` for a scalar, else `I` |
//! | `intN`, `int4`, `T4` | a named element at that width; an element at a fixed width |
//! | `glpc*T` | a pointer into any of the listed spaces: global, local, private, constant |
//! | `2d:r`, `2d:w`, `2d:a` | an image that can be read, that can be written, and any |

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::convert::Rounding;
use super::shape::{Shape, image_name};
use crate::abi::ImageKind::*;
use crate::abi::Scalar::{self, *};

/// Which emitter a function belongs to, with what its name says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    WorkItem,
    Collective,
    BitField,
    Dot,
    Integer,
    Math,
    Geometric,
    Relational,
    Shuffle,
    Atomic,
    AsyncCopy,
    Image,
    Printf,
    Intrinsic,
    Convert { saturate: bool, rounding: Option<Rounding> },
    Reinterpret,
    Load { aligned: bool },
    Store { aligned: bool, rounding: Rounding },
}

/// The overloads that one signature stands for.
#[derive(Clone)]
pub(super) struct Row {
    pub family: Family,
    pub elements: &'static [Scalar],
    pub widths: &'static [u8],
    pub signature: String,
}

// Where overloads tie, the earlier type wins.
const EVERY: &[Scalar] = &[Int, Uint, Long, Ulong, Float, Double, Short, Ushort, Char, Uchar, Half];
const INTEGERS: &[Scalar] = &[Int, Uint, Long, Ulong, Short, Ushort, Char, Uchar];
const FLOATS: &[Scalar] = &[Float, Double, Half];
const WORDS: &[Scalar] = &[Int, Uint, Long, Ulong];
const WORDS_AND_FLOATS: &[Scalar] = &[Int, Uint, Long, Ulong, Float, Double];
const ONCE: &[Scalar] = &[Int];

const ANY: &[u8] = &[1, 2, 3, 4, 8, 16];
const VECTOR: &[u8] = &[2, 3, 4, 8, 16];
const ONE: &[u8] = &[1];
const GEOMETRIC: &[u8] = &[1, 2, 3, 4];
const SHUFFLED: &[u8] = &[2, 4, 8, 16];

/// Names, element types, widths, and signatures separated by `|`.
type Entry = (&'static str, &'static [Scalar], &'static [u8], &'static str);

const WORK_ITEM: &[Entry] = &[
    ("get_work_dim", ONCE, ONE, "uint"),
    (
        "get_global_id get_global_size get_global_offset get_local_id get_local_size get_enqueued_local_size \
         get_group_id get_num_groups",
        ONCE,
        ONE,
        "ulong uint",
    ),
    ("get_global_linear_id get_local_linear_id", ONCE, ONE, "ulong"),
    ("barrier mem_fence read_mem_fence write_mem_fence", ONCE, ONE, "void uint"),
    ("work_group_barrier", ONCE, ONE, "void uint | void uint int"),
    ("atomic_work_item_fence", ONCE, ONE, "void uint int int"),
];

const COLLECTIVE: &[Entry] = &[
    (
        "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id \
         get_sub_group_local_id",
        ONCE,
        ONE,
        "uint",
    ),
    ("sub_group_barrier", ONCE, ONE, "void uint | void uint int"),
    (
        "sub_group_all sub_group_any work_group_all work_group_any work_group_reduce_logical_and \
         work_group_reduce_logical_or work_group_reduce_logical_xor work_group_scan_inclusive_logical_and \
         work_group_scan_inclusive_logical_or work_group_scan_inclusive_logical_xor \
         work_group_scan_exclusive_logical_and work_group_scan_exclusive_logical_or \
         work_group_scan_exclusive_logical_xor",
        ONCE,
        ONE,
        "int int",
    ),
    ("sub_group_broadcast", EVERY, ANY, "T T uint"),
    ("sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down", EVERY, ONE, "T T uint"),
    ("sub_group_rotate", EVERY, ONE, "T T int"),
    ("sub_group_clustered_rotate", EVERY, ONE, "T T int uint"),
    ("work_group_broadcast", EVERY, ONE, "T T ulong | T T ulong ulong | T T ulong ulong ulong"),
    (
        "sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max sub_group_scan_inclusive_add \
         sub_group_scan_inclusive_min sub_group_scan_inclusive_max sub_group_scan_exclusive_add \
         sub_group_scan_exclusive_min sub_group_scan_exclusive_max",
        EVERY,
        ONE,
        "T T",
    ),
    // Here bytes and shorts are promoted to `int`.
    (
        "work_group_reduce_add work_group_reduce_min work_group_reduce_max work_group_reduce_mul \
         work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max \
         work_group_scan_inclusive_mul work_group_scan_exclusive_add work_group_scan_exclusive_min \
         work_group_scan_exclusive_max work_group_scan_exclusive_mul",
        &[Int, Uint, Long, Ulong, Float, Double, Half],
        ONE,
        "T T",
    ),
    (
        "work_group_reduce_and work_group_reduce_or work_group_reduce_xor work_group_scan_inclusive_and \
         work_group_scan_inclusive_or work_group_scan_inclusive_xor work_group_scan_exclusive_and \
         work_group_scan_exclusive_or work_group_scan_exclusive_xor",
        WORDS,
        ONE,
        "T T",
    ),
];

const BIT_FIELD: &[Entry] = &[
    ("bitfield_insert", INTEGERS, ANY, "T T T uint uint"),
    ("bitfield_extract_signed", INTEGERS, ANY, "I T uint uint"),
    ("bitfield_extract_unsigned", INTEGERS, ANY, "U T uint uint"),
];

const DOT: &[Entry] = &[
    ("dot", ONCE, ONE, "uint uchar4 uchar4 | int char4 char4 | int uchar4 char4 | int char4 uchar4"),
    (
        "dot_acc_sat",
        ONCE,
        ONE,
        "uint uchar4 uchar4 uint | int char4 char4 int | int uchar4 char4 int | int char4 uchar4 int",
    ),
    ("dot_4x8packed_uu_uint", ONCE, ONE, "uint uint uint"),
    ("dot_4x8packed_ss_int dot_4x8packed_us_int dot_4x8packed_su_int", ONCE, ONE, "int uint uint"),
    ("dot_acc_sat_4x8packed_uu_uint", ONCE, ONE, "uint uint uint uint"),
    (
        "dot_acc_sat_4x8packed_ss_int dot_acc_sat_4x8packed_us_int dot_acc_sat_4x8packed_su_int",
        ONCE,
        ONE,
        "int uint uint int",
    ),
];

const INTEGER: &[Entry] = &[
    ("abs", INTEGERS, ANY, "U T"),
    ("abs_diff", INTEGERS, ANY, "U T T"),
    ("clz ctz popcount bit_reverse __wgcl_bit_reverse", INTEGERS, ANY, "T T"),
    ("add_sat sub_sat hadd rhadd mul_hi rotate", INTEGERS, ANY, "T T T"),
    ("mad_hi mad_sat", INTEGERS, ANY, "T T T T"),
    ("min max", INTEGERS, ANY, "T T T | T T S"),
    ("clamp", INTEGERS, ANY, "T T T T | T T S S"),
    ("upsample", &[Int, Uint, Short, Ushort, Char, Uchar], ANY, "W T U"),
    ("mul24", &[Int, Uint], ANY, "T T T"),
    ("mad24", &[Int, Uint], ANY, "T T T T"),
];

const MATH: &[Entry] = &[
    (
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 expm1 \
         fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc \
         degrees radians sign",
        FLOATS,
        ANY,
        "T T",
    ),
    ("atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", FLOATS, ANY, "T T T"),
    ("fmin fmax min max", FLOATS, ANY, "T T T | T T S"),
    ("fma mad", FLOATS, ANY, "T T T T"),
    ("ilogb", FLOATS, ANY, "intN T"),
    ("ldexp", FLOATS, ANY, "T T intN | T T int"),
    ("pown rootn", FLOATS, ANY, "T T intN"),
    ("nan", FLOATS, ANY, "T U"),
    ("fract modf sincos", FLOATS, ANY, "T T glp*T"),
    ("frexp lgamma_r", FLOATS, ANY, "T T glp*intN"),
    ("remquo", FLOATS, ANY, "T T T glp*intN"),
    ("clamp", FLOATS, ANY, "T T T T | T T S S"),
    ("mix", FLOATS, ANY, "T T T T | T T T S"),
    ("step", FLOATS, ANY, "T T T | T S T"),
    ("smoothstep", FLOATS, ANY, "T T T T | T S S T"),
    (
        "native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip native_rsqrt \
         native_sin native_sqrt native_tan half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 \
         half_recip half_rsqrt half_sin half_sqrt half_tan",
        &[Float],
        ANY,
        "T T",
    ),
    ("native_divide native_powr half_divide half_powr", &[Float], ANY, "T T T"),
];

const GEOMETRY: &[Entry] = &[
    ("dot distance", FLOATS, GEOMETRIC, "S T T"),
    ("length", FLOATS, GEOMETRIC, "S T"),
    ("normalize", FLOATS, GEOMETRIC, "T T"),
    ("cross", FLOATS, &[3, 4], "T T T"),
    ("fast_distance", &[Float], GEOMETRIC, "S T T"),
    ("fast_length", &[Float], GEOMETRIC, "S T"),
    ("fast_normalize", &[Float], GEOMETRIC, "T T"),
];

const RELATIONAL: &[Entry] = &[
    (
        "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered",
        FLOATS,
        ANY,
        "R T T",
    ),
    ("isfinite isinf isnan isnormal signbit", FLOATS, ANY, "R T"),
    ("any all", &[Int, Long, Short, Char], ANY, "int T"),
    ("bitselect", EVERY, ANY, "T T T T"),
    ("select", EVERY, ANY, "T T T I | T T T U"),
];

const SHUFFLE: &[Entry] = &[
    ("shuffle", EVERY, SHUFFLED, "T T2 U | T T4 U | T T8 U | T T16 U"),
    ("shuffle2", EVERY, SHUFFLED, "T T2 T2 U | T T4 T4 U | T T8 T8 U | T T16 T16 U"),
];

const ATOMIC: &[Entry] = &[
    (
        "atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor atom_add atom_sub atom_min \
         atom_max atom_and atom_or atom_xor atomic_fetch_add atomic_fetch_sub atomic_fetch_min atomic_fetch_max \
         atomic_fetch_and atomic_fetch_or atomic_fetch_xor",
        WORDS,
        ONE,
        "T gl*T T",
    ),
    ("atomic_fetch_add atomic_fetch_sub atomic_fetch_min atomic_fetch_max", &[Float, Double], ONE, "T gl*T T"),
    (
        "atomic_fetch_add_explicit atomic_fetch_sub_explicit atomic_fetch_min_explicit atomic_fetch_max_explicit",
        &[Float, Double],
        ONE,
        "T gl*T T int | T gl*T T int int",
    ),
    ("atomic_xchg atom_xchg atomic_exchange", WORDS_AND_FLOATS, ONE, "T gl*T T"),
    ("atomic_inc atomic_dec atom_inc atom_dec", WORDS, ONE, "T gl*T"),
    ("atomic_cmpxchg atom_cmpxchg", WORDS, ONE, "T gl*T T T"),
    (
        "atomic_fetch_add_explicit atomic_fetch_sub_explicit atomic_fetch_min_explicit atomic_fetch_max_explicit \
         atomic_fetch_and_explicit atomic_fetch_or_explicit atomic_fetch_xor_explicit",
        WORDS,
        ONE,
        "T gl*T T int | T gl*T T int int",
    ),
    ("atomic_exchange_explicit", WORDS_AND_FLOATS, ONE, "T gl*T T int | T gl*T T int int"),
    ("atomic_init atomic_store", WORDS_AND_FLOATS, ONE, "void gl*T T"),
    ("atomic_store_explicit", WORDS_AND_FLOATS, ONE, "void gl*T T int | void gl*T T int int"),
    ("atomic_load", WORDS_AND_FLOATS, ONE, "T gl*T"),
    ("atomic_load_explicit", WORDS_AND_FLOATS, ONE, "T gl*T int | T gl*T int int"),
    ("atomic_compare_exchange_strong atomic_compare_exchange_weak", WORDS_AND_FLOATS, ONE, "bool gl*T glp*T T"),
    (
        "atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit",
        WORDS_AND_FLOATS,
        ONE,
        "bool gl*T glp*T T int int | bool gl*T glp*T T int int int",
    ),
    ("atomic_flag_test_and_set", ONCE, ONE, "bool gl*T"),
    ("atomic_flag_test_and_set_explicit", ONCE, ONE, "bool gl*T int | bool gl*T int int"),
    ("atomic_flag_clear", ONCE, ONE, "void gl*T"),
    ("atomic_flag_clear_explicit", ONCE, ONE, "void gl*T int | void gl*T int int"),
];

const ASYNC_COPY: &[Entry] = &[
    ("async_work_group_copy", EVERY, ANY, "event l*T gc*T ulong event | event g*T l*T ulong event"),
    ("async_work_group_strided_copy", EVERY, ANY, "event l*T gc*T ulong ulong event | event g*T l*T ulong ulong event"),
    ("wait_group_events", ONCE, ONE, "void int p*event"),
    ("prefetch", EVERY, ANY, "void gc*T ulong"),
];

const IMAGE_QUERY: &[Entry] = &[
    (
        "get_image_width get_image_channel_data_type get_image_channel_order",
        ONCE,
        ONE,
        "int 1d:a | int 1d_buffer:a | int 1d_array:a | int 2d:a | int 2d_array:a | int 3d:a",
    ),
    ("get_image_height", ONCE, ONE, "int 2d:a | int 2d_array:a | int 3d:a"),
    ("get_image_depth", ONCE, ONE, "int 3d:a"),
    ("get_image_dim", ONCE, ONE, "int2 2d:a | int2 2d_array:a | int4 3d:a"),
    ("get_image_array_size", ONCE, ONE, "ulong 1d_array:a | ulong 2d_array:a"),
];

/// How the library reaches operations of the IR that OpenCL C has no word for.
const INTRINSIC: &[Entry] = &[
    (
        "__wgcl_has_fused_fma __wgcl_has_fused_fma64 __wgcl_has_float64 __wgcl_has_accurate_exp2 \
         __wgcl_has_firm_fma",
        ONCE,
        ONE,
        "bool",
    ),
    ("__wgcl_opaque", EVERY, ONE, "T T"),
    ("__wgcl_sqrt", &[Double], ONE, "T T"),
    ("__wgcl_sample", ONCE, ONE, "float4 uint int float3"),
    ("__wgcl_exp2 __wgcl_log2", &[Float], ONE, "T T"),
];

const FAMILIES: &[(Family, &[Entry])] = &[
    (Family::WorkItem, WORK_ITEM),
    (Family::Collective, COLLECTIVE),
    (Family::BitField, BIT_FIELD),
    (Family::Dot, DOT),
    (Family::Integer, INTEGER),
    (Family::Math, MATH),
    (Family::Geometric, GEOMETRY),
    (Family::Relational, RELATIONAL),
    (Family::Shuffle, SHUFFLE),
    (Family::Atomic, ATOMIC),
    (Family::AsyncCopy, ASYNC_COPY),
    (Family::Image, IMAGE_QUERY),
    (Family::Intrinsic, INTRINSIC),
    (Family::Printf, &[("printf", ONCE, ONE, "int c*char")]),
];

static NAMED: LazyLock<FxHashMap<&str, Vec<(Family, &Entry)>>> = LazyLock::new(|| {
    let mut named = FxHashMap::<_, Vec<_>>::default();
    for &(family, entries) in FAMILIES {
        for entry in entries {
            entry.0.split(' ').for_each(|name| named.entry(name).or_default().push((family, entry)));
        }
    }
    named
});

/// The signatures of the function `name`; none if it is no built-in.
pub(super) fn rows(name: &str) -> Vec<Row> {
    match NAMED.get(name) {
        Some(entries) => entries
            .iter()
            .flat_map(|&(family, &(_, elements, widths, signatures))| {
                signatures.split('|').map(move |signature| Row {
                    family,
                    elements,
                    widths,
                    signature: signature.into(),
                })
            })
            .collect(),
        None => conversion(name).or_else(|| vector_access(name)).or_else(|| image_access(name)).unwrap_or_default(),
    }
}

fn row(family: Family, elements: &'static [Scalar], widths: &'static [u8], signature: String) -> Option<Vec<Row>> {
    Some(vec![Row { family, elements, widths, signature }])
}

fn width_named(digits: &str) -> Option<&'static [u8]> {
    let index = ["", "2", "3", "4", "8", "16"].iter().position(|name| *name == digits)?;
    Some(&ANY[index..=index])
}

/// Splits `float4` into `float` and `4`.
pub(super) fn split_digits(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

fn type_named(word: &str) -> Option<(Scalar, &'static [u8])> {
    let (element, digits) = split_digits(word);
    Some((Scalar::named(element).filter(|scalar| *scalar != Bool)?, width_named(digits)?))
}

fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    [("_rte", Rounding::Nearest), ("_rtz", Rounding::Zero), ("_rtp", Rounding::Up), ("_rtn", Rounding::Down)]
        .into_iter()
        .find_map(|(suffix, rounding)| Some((name.strip_suffix(suffix)?, Some(rounding))))
        .unwrap_or((name, None))
}

/// `convert_T` and `as_T`.
fn conversion(name: &str) -> Option<Vec<Row>> {
    if let Some(target) = name.strip_prefix("as_") {
        let target = match target {
            "size_t" | "uintptr_t" => "ulong",
            "ptrdiff_t" | "intptr_t" => "long",
            other => other,
        };
        type_named(target)?;
        return row(Family::Reinterpret, EVERY, ANY, format!("{target} T"));
    }
    let (target, rounding) = split_rounding(name.strip_prefix("convert_")?);
    let (target, saturate) = target.strip_suffix("_sat").map_or((target, false), |target| (target, true));
    let (element, width) = type_named(target)?;
    if saturate && element.is_float() {
        return None;
    }
    row(Family::Convert { saturate, rounding }, EVERY, width, format!("{target} T"))
}

/// `vloadN`, `vstoreN` and their half forms.
fn vector_access(name: &str) -> Option<Vec<Row>> {
    let (name, rounding) = split_rounding(name);
    let (stem, digits) = split_digits(name);
    let widths = width_named(digits)?;
    let aligned = stem.ends_with("a_half");
    let load = Family::Load { aligned };
    let store = Family::Store { aligned, rounding: rounding.unwrap_or(Rounding::Nearest) };
    let plain = rounding.is_none() && VECTOR.contains(&widths[0]);
    match stem {
        "vload" if plain => row(load, EVERY, widths, "T ulong glpc*S".into()),
        "vstore" if plain => row(store, EVERY, widths, "void T ulong glp*S".into()),
        "vload_half" | "vloada_half" if rounding.is_none() => row(load, &[Float], widths, "T ulong glpc*half".into()),
        "vstore_half" | "vstorea_half" => row(store, &[Float, Double], widths, "void T ulong glp*half".into()),
        _ => None,
    }
}

/// `read_image*` and `write_image*`.
fn image_access(name: &str) -> Option<Vec<Row>> {
    let (verb, suffix) = name.split_once("_image").filter(|(verb, _)| matches!(*verb, "read" | "write"))?;
    let elements: &[Scalar] = match suffix {
        "f" => &[Float],
        "h" => &[Half],
        "i" => &[Int],
        "ui" => &[Uint],
        _ => return None,
    };
    let mut signatures = Vec::new();
    let colours = [(Image1d, 1), (Image1dBuffer, 1), (Image1dArray, 2), (Image2d, 2), (Image2dArray, 4), (Image3d, 4)];
    let depths = [(Image2dDepth, 2), (Image2dArrayDepth, 4)].into_iter().filter(|_| suffix == "f");
    for (kind, width) in colours.into_iter().chain(depths) {
        let texel = if kind == kind.without_depth() { "T" } else { "S" };
        let image = image_name(kind);
        let (whole, real) = (Shape::Value(Int, width), Shape::Value(Float, width));
        if verb == "write" {
            signatures.push(format!("void {image}:w {whole} {texel}"));
            continue;
        }
        signatures.push(format!("{texel} {image}:r {whole}"));
        if kind != Image1dBuffer {
            signatures.extend([whole, real].map(|coordinate| format!("{texel} {image}:r sampler {coordinate}")));
        }
    }
    Some(
        signatures
            .into_iter()
            .map(|signature| Row { family: Family::Image, elements, widths: &[4], signature })
            .collect(),
    )
}
