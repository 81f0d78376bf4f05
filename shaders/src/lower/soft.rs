//! Replaces floating-point operations that the target lacks with calls to the library's soft routines.
//!
//! The routines take and give bit patterns, round to nearest even, keep denormals, and never use the type that they
//! emulate. Those on the first two lines may use `float` arithmetic for an estimate.
//!
//! ```c
//! ulong __soft_add_f64(ulong, ulong), __soft_mul_f64(ulong, ulong), __soft_div_f64(ulong, ulong);
//! ulong __soft_fma_f64(ulong, ulong, ulong), __soft_sqrt_f64(ulong);
//! ulong __soft_floor_f64(ulong), __soft_ceil_f64(ulong), __soft_trunc_f64(ulong), __soft_rint_f64(ulong);
//! ulong __soft_f32_to_f64(uint), __soft_u64_to_f64(ulong), __soft_f64_to_u64(ulong); // the last truncates and saturates
//! uint __soft_f64_to_f32(ulong), __soft_u64_to_f32(ulong), __soft_fma_f32(uint, uint, uint);
//! uint __soft_f16_to_f32(uint), __soft_f32_to_f16(uint), __soft_f64_to_f16(ulong); // a half in the low 16 bits
//! ulong __soft_udiv_u64(ulong, ulong); // without 64-bit division; any result for a zero divisor, but it must end
//! ```
