//! Facts about single calls. `n` and `x` are an `int` and a `float` of 1 that the compiler cannot see.

use crate::check_all;

fn assert_hold(facts: &[&str]) {
    let expressions: Vec<String> = facts.iter().map(|fact| format!("({fact})")).collect();
    let prologue = "int n = a; float x = n, nan = as_float((uint)b), inf = as_float((uint)c); half h[8]; int ints[8];";
    check_all(prologue, &expressions, &[[1, 0x7fc0_0000, 0x7f80_0000]], |_, _, result| (result != 1).then_some(1));
}

#[test]
fn relational_functions() {
    assert_hold(&[
        "isnan(nan) == 1 && all(isnan((float2)(nan, x)) == (int2)(-1, 0))",
        "all(isinf((double2)(-inf, nan)) == (long2)(-1, 0)) && !isfinite(inf) && isfinite(x)",
        "isnormal(x) && !isnormal(x - 1) && !isnormal(inf) && signbit(-x) && !signbit(x)",
        "isnotequal(nan, nan) && !isequal(nan, nan) && !islessgreater(nan, x) && !isgreaterequal(nan, x)",
        "isunordered(x, nan) && isordered(x, inf)",
        "any((char3)(n, -n, 0)) && !all((char3)(-n, -n, n))",
        "all(select((int2)(5), (int2)(7), (int2)(n, -n)) == (int2)(5, 7))",
        "all(shuffle((int4)(4, 5, 6, 7), (uint2)(n + 4, 3)) == (int2)(5, 7))",
        "all(shuffle2((int2)(4, 5), (int2)(6, 7), (uint2)(n + 1, n)) == (int2)(6, 5))",
    ]);
}

#[test]
fn common_and_geometric_functions() {
    assert_hold(&[
        "clamp(nan, x, 2.0f) == 1 && clamp(3 * x, 0.0f, 2.0f) == 2",
        "sign(nan) == 0 && sign(-3 * x) == -1 && signbit(sign(copysign(0.0f, -x)))",
        "mix(2.0f, 6.0f, x / 4) == 3 && step(x, x) == 1 && step(2.0f, x) == 0 && smoothstep(0.0f, 2.0f, x) == 0.5f",
        "isnan(2 < nan ? 2 : nan) && isnan(x > nan ? x : nan) && !signbit((float)(int)(-0.5f * x))",
        "fabs(3e38f * x / (2e38f + x) - 1.5f) < 1e-6f",
        "normalize((double2)(0x1p-500, 0x1p560) * (double)x).x == 0x1p-1060",
        "dot((float3)(x, 2, 3), (float3)(4, 5, 6)) == 32",
        "all(cross((float4)(x, 0, 0, 9), (float4)(0, x, 0, 9)) == (float4)(0, 0, 1, 0))",
        "fabs(length((float2)(3e30f, 4e30f) * x) * 1e-30f - 5) < 1e-5f",
        "fabs(distance((float2)(3e-30f * x, 0), (float2)(0, 4e-30f)) * 1e30f - 5) < 1e-5f",
        "fabs(normalize((double2)(3e300, 4e300) * (double)x).y - 0.8) < 1e-15",
        "all(normalize((float2)(x - 1)) == 0) && all(fast_normalize((float2)(x - 1)) == 0)",
        "fabs(normalize((float3)(-inf, x, 0)).x + 1) < 1e-6f",
    ]);
}

#[test]
fn results_that_users_expect_to_be_exact() {
    assert_hold(&[
        "pow(2 * x, 10 * x) == 1024 && pow(-3 * x, 3 * x) == -27 && pow(10.0 * x, 15.0 * x) == 1e15",
        "exp(x - 1) == 1 && exp2(5 * x) == 32 && log(x) == 0 && log2(8 * x) == 3 && log10(1000 * x) == 3",
        "cbrt(27 * x) == 3 && cbrt(-8.0 * x) == -2 && tgamma(6 * x) == 120 && lgamma(2 * x) == 0",
        "as_ushort(as_half((ushort)(n * 0x04ed)) / as_half((ushort)(n * 0xda10))) == 0x8006",
        "atan2pi(x, -x) == 0.75f && acospi(-x) == 1 && cospi(x) == -1",
    ]);
}

#[test]
fn the_angle_of_two_denormals_flushes_both_or_neither() {
    assert_hold(&[
        "x = atan2(as_float(n << 21), as_float(n << 20)), x == 0 || fabs(x - 1.1071488f) < 1e-6f",
        "x = atan2pi(as_float(n << 21), as_float(n << 20)), x == 0 || fabs(x - 0.3524164f) < 1e-6f",
    ]);
}

#[test]
fn reinterpreting_loads_and_stores() {
    assert_hold(&[
        "as_uint((uchar4)(n, 2, 3, 4)) == 0x04030201 && as_ushort4((ulong)n << 48).w == 1",
        "upsample((char)-n, (uchar)2) == -254",
        "vstore3((int3)(n, 2, 3), 1, ints), ints[3] == 1 && all(vload2(2, ints) == (int2)(2, 3))",
        "vstorea_half3((float3)(x, 2, 3), 1, h), vload_half(4, h) == 1 && vloada_half3(1, h).z == 3",
        "vstore_half_rtp(x + 1e-6f, 0, h), vload_half(0, h) == 1 + 0x1p-10f",
    ]);
}
