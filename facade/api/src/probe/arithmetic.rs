//! Compares an adapter's floating-point instructions with IEEE arithmetic on the host.
//!
//! WebGPU and Vulkan promise less than OpenCL: no infinity, NaN, signed zero or denormal, no fused `fma`, no direction
//! of rounding, and only single precision for doubles.

use std::fmt::Write;

use half::f16;
use wgcl_shaders::{FloatOps, Target};

use super::{Findings, Probe};
use Consequence::*;
use Format::*;

/// The operands that each check gets.
const CASES: usize = 512;
const WORKGROUP_SIZE: usize = 64;

/// Three operands, and room for the result.
type Case = [u64; 4];

/// The type of an operand or a result. A value is held as its bits, zero-extended.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    F16,
    F32,
    F64,
    I32,
    U32,
    I64,
    U64,
}

/// What follows from a wrong result.
#[derive(Clone, Copy)]
enum Consequence {
    /// These operations on the type run in software.
    Replace(Format, FloatOps),
    /// `fma` on the type runs in software.
    Unfused(Format),
    /// The whole type is emulated.
    Emulate(Format),
}

/// One instruction under test.
struct Check {
    /// WGSL in terms of the operands `a`, `b` and `c`.
    expression: &'static str,
    from: Format,
    to: Format,
    /// The result on the host, before it is rounded to its type.
    reference: fn(f64, f64, f64) -> f64,
    /// The error that OpenCL allows, in whole steps from the correctly rounded result.
    tolerance: u64,
    consequence: Consequence,
}

impl Format {
    fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    fn is_native(self, target: &Target) -> bool {
        match self {
            F16 => target.features.float16,
            F64 => target.native_double(),
            I64 | U64 => target.features.int64,
            _ => true,
        }
    }

    /// The least normal number, the greatest number and the bits of the significand.
    fn range(self) -> (f64, f64, i32) {
        match self {
            F16 => (f16::MIN_POSITIVE.into(), f16::MAX.into(), 11),
            F32 => (f32::MIN_POSITIVE.into(), f32::MAX.into(), 24),
            _ => (f64::MIN_POSITIVE, f64::MAX, 53),
        }
    }

    fn encode(self, value: f64) -> u64 {
        match self {
            F16 => f16::from_f32(value as f32).to_bits().into(),
            F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self {
            F16 => f16::from_bits(bits as u16).into(),
            F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// Only `double` must keep denormals. The least normal number may have been denormal before it was rounded.
    fn may_flush(self, value: f64) -> bool {
        self != F64 && value != 0.0 && value.abs() <= self.range().0
    }

    /// WGSL that reads a `vec2<u32>` as this type, in the spelling that kernels use.
    fn read(self, words: &str) -> String {
        let long = format!("(u64({words}.x) | (u64({words}.y) << 32u))");
        match self {
            F16 => format!("f16(unpack2x16float({words}.x).x)"),
            F32 => format!("bitcast<f32>({words}.x)"),
            F64 => format!("bitcast<f64>{long}"),
            I32 => format!("i32({words}.x)"),
            U32 => format!("{words}.x"),
            I64 => format!("i64{long}"),
            U64 => long,
        }
    }

    /// WGSL that gives a float's bits as a `vec2<u32>`.
    fn write(self, value: &str) -> String {
        match self {
            F16 => format!("vec2(pack2x16float(vec2(f32({value}), 0.0f)), 0u)"),
            F32 => format!("vec2(bitcast<u32>({value}), 0u)"),
            _ => format!("vec2(u32(bitcast<u64>({value})), u32(bitcast<u64>({value}) >> 32u))"),
        }
    }

    /// Special values, the ends of the range, ties, and operands whose quotient or root is nearly a tie.
    fn edges(self) -> [f64; 20] {
        let (least, greatest, precision) = self.range();
        let (ulp, last_tie) = (2f64.powi(1 - precision), 2f64.powi(precision - 1) - 0.5);
        #[rustfmt::skip]
        let edges = [
            0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, least / 3.0, -least / 5.0, least * 1.5, greatest,
            greatest / 1.75, 1.0, 1.0 + ulp, 1.0 + 3.0 * ulp, 1.0 - ulp / 2.0, 0.5 - ulp / 4.0, -0.5, 2.5, -1.5,
            49.0, last_tie,
        ];
        edges
    }
}

impl Check {
    fn cases(&self, rng: &mut fastrand::Rng) -> Vec<Case> {
        let (format, edges) = (self.from, self.from.edges());
        let case = |index: usize| {
            if !format.is_float() {
                // A tie for one of the float types, or one of its neighbours, or any number.
                let tie = (rng.u64(..) >> [10, 39, 0][index % 3] | 1) << rng.u32(..8);
                return [tie.wrapping_add_signed(rng.i64(-1..=1)).wrapping_mul([1, u64::MAX][index % 2]), 0, 0, 0];
            }
            let exponents = if format == F16 { -4..8 } else { -4..format.range().2 };
            let mut any =
                || format.decode(format.encode((2.0 * rng.f64() - 1.0) * 2f64.powi(rng.i32(exponents.clone()))));
            let operands = match edges.get(index / edges.len()) {
                Some(&a) => [a, edges[index % edges.len()], edges[index * 7 % (edges.len() - 1)]],
                None => {
                    // Only a fused operation keeps anything of this difference.
                    let (a, b) = (any(), any());
                    [a, b, -a * b]
                }
            };
            let [a, b, c] = operands.map(|operand| format.encode(operand));
            [a, b, c, 0]
        };
        (0..CASES).map(case).collect()
    }

    /// The right result, unless OpenCL or the compiler leaves it open.
    fn expected(&self, [a, b, c, _]: Case) -> Option<u64> {
        let integer = match self.from {
            I32 => i128::from(a as i32),
            U32 => (a as u32).into(),
            I64 => (a as i64).into(),
            U64 => a.into(),
            _ => {
                let operands @ [a, b, c] = [a, b, c].map(|bits| self.from.decode(bits));
                let result = (self.reference)(a, b, c);
                // The compiler scales a huge divisor, and an approximate quotient may overflow early.
                let is_huge = |value: f64| value.is_finite() && value.abs() > 2f64.powi(126);
                let is_open = operands.iter().any(|&operand| self.from.may_flush(operand))
                    || self.to.may_flush(result)
                    || (self.tolerance > 0 && (is_huge(b) || is_huge(result)));
                return (!is_open).then(|| self.to.encode(result));
            }
        };
        Some(if self.to == F32 { (integer as f32).to_bits().into() } else { (integer as f64).to_bits() })
    }

    fn holds(&self, case: Case) -> bool {
        self.expected(case).is_none_or(|expected| match self.to.decode(expected) {
            value if value.is_nan() => self.to.decode(case[3]).is_nan(),
            value if value.is_normal() => case[3].abs_diff(expected) <= self.tolerance,
            _ => case[3] == expected,
        })
    }
}

/// The checks that apply to a target.
fn checks(target: &Target) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut add = |expression, from, to, tolerance, consequence, reference: fn(f64, f64, f64) -> f64| {
        checks.push(Check { expression, from, to, reference, tolerance, consequence });
    };
    add("a + b", F16, F16, 0, Emulate(F16), |a, b, _| a + b);
    add("a * b", F16, F16, 0, Emulate(F16), |a, b, _| a * b);
    add("f64(a)", F32, F64, 0, Emulate(F64), |a, _, _| a);
    add("f32(a)", F64, F32, 0, Emulate(F64), |a, _, _| a);
    add("fma(a, b, c)", F32, F32, 0, Unfused(F32), |a, b, c| (a as f32).mul_add(b as f32, c as f32).into());
    add("fma(a, b, c)", F64, F64, 0, Unfused(F64), f64::mul_add);
    for ty in [F32, F64] {
        let replace = |ops| Replace(ty, ops);
        // The software routines for `double` rest on its sums and products.
        let basic = |ops| if ty == F32 { replace(ops) } else { Emulate(ty) };
        let tolerance = if ty == F32 { 2 } else { 0 };
        add("a + b", ty, ty, 0, basic(FloatOps::ADD), |a, b, _| a + b);
        add("a - b", ty, ty, 0, basic(FloatOps::ADD), |a, b, _| a - b);
        add("a * b", ty, ty, 0, basic(FloatOps::MULTIPLY), |a, b, _| a * b);
        add("a / b", ty, ty, tolerance, replace(FloatOps::DIVIDE), |a, b, _| a / b);
        add("sqrt(a)", ty, ty, tolerance, replace(FloatOps::SQRT), |a, _, _| a.sqrt());
        add("floor(a)", ty, ty, 0, replace(FloatOps::FLOOR), |a, _, _| a.floor());
        add("ceil(a)", ty, ty, 0, replace(FloatOps::CEIL), |a, _, _| a.ceil());
        add("trunc(a)", ty, ty, 0, replace(FloatOps::TRUNC), |a, _, _| a.trunc());
        add("round(a)", ty, ty, 0, replace(FloatOps::RINT), |a, _, _| a.round_ties_even());
        add("f32(a == b)", ty, F32, 0, replace(FloatOps::COMPARE), |a, b, _| (a == b).into());
        add("f32(a < b)", ty, F32, 0, replace(FloatOps::COMPARE), |a, b, _| (a < b).into());
        add("f32(a <= b)", ty, F32, 0, replace(FloatOps::COMPARE), |a, b, _| (a <= b).into());
        let long = FloatOps::FROM_LONG;
        for (from, ops) in [(I32, FloatOps::FROM_INT), (U32, FloatOps::FROM_UINT), (I64, long), (U64, long)] {
            add(if ty == F32 { "f32(a)" } else { "f64(a)" }, from, ty, 0, replace(ops), |a, _, _| a);
        }
    }
    checks.retain(|check| check.from.is_native(target) && check.to.is_native(target));
    checks
}

/// Each check has operands of its own, so that the driver can share no work between them.
pub(super) fn probe(target: &Target) -> Probe {
    let mut wgsl = String::new();
    for (format, directive) in [(F16, "enable f16;\n"), (F64, "enable wgpu_f64;\n")] {
        wgsl += if format.is_native(target) { directive } else { "" };
    }
    wgsl += "@group(0) @binding(0) var<storage, read_write> words: array<vec2<u32>>;\n";
    wgsl += &format!("@compute @workgroup_size({WORKGROUP_SIZE})\n");
    wgsl += "fn main(@builtin(global_invocation_id) id: vec3<u32>) {\n";
    let (mut rng, mut cases) = (fastrand::Rng::with_seed(1), Vec::<Case>::new());
    for check in checks(target) {
        let [a, b, c] = [0, 1, 2].map(|slot| check.from.read(&format!("words[at + {slot}u]")));
        let (first, expression, result) = (cases.len(), check.expression, check.to.write("result"));
        write!(wgsl, "{{ let at = 4u * ({first}u + id.x); let a = {a}; let b = {b}; let c = {c}; ").ok();
        writeln!(wgsl, "let result = {expression}; words[at + 3u] = {result}; }}").ok();
        cases.extend(check.cases(&mut rng));
    }
    Probe { wgsl: wgsl + "}", input: bytemuck::cast_slice(&cases).to_vec(), groups: (CASES / WORKGROUP_SIZE) as u32 }
}

/// Reads the output of the [`probe`] for this target.
pub(super) fn read(output: &[u8], target: &Target) -> Findings {
    let cases: Vec<Case> = bytemuck::pod_collect_to_vec(output);
    let mut findings = Findings { fused_fma: true, fused_fma64: target.native_double(), ..Findings::default() };
    for (check, cases) in checks(target).iter().zip(cases.chunks(CASES)) {
        let Some(case) = cases.iter().find(|&&case| !check.holds(case)) else { continue };
        tracing::debug!("the adapter's {} is wrong for {case:x?}", check.expression);
        match check.consequence {
            Replace(F32, ops) => findings.wrong_float |= ops,
            Replace(_, ops) => findings.wrong_double |= ops,
            Unfused(F32) => findings.fused_fma = false,
            Unfused(_) => findings.fused_fma64 = false,
            Emulate(F16) => findings.unusable_half = true,
            Emulate(_) => findings.unusable_double = true,
        }
    }
    findings
}
