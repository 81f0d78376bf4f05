//! `wgcl-amd CASE.cl...` compiles each kernel with AMD's Vulkan compiler, and reads in the machine code that the
//! arithmetic which it would get wrong has been replaced.

mod radv;

use anyhow::{Context, Result, ensure};
use naga::back::spv;
use radv::Radv;
use wgcl_shaders::{Features, FloatOps, Quirks, Target};
use wgcl_writers::{LIMITS, translate};

const FEATURES: Features = Features {
    int64: true,
    float16: true,
    float64: true,
    atomics64: true,
    subgroups: true,
    fused_fma: true,
    fused_fma64: true,
    ..Features::WEB
};

/// The adapter if its instructions were taken on trust.
const TRUSTED: Target = Target { features: FEATURES, limits: LIMITS, quirks: Quirks::NONE };
/// The adapter once the probe has found that it divides by a reciprocal.
const PROBED: Target = Target { quirks: Quirks { wrong_double: FloatOps::DIVIDE, ..Quirks::NONE }, ..TRUSTED };

/// The floating-point instructions of a kernel's statements, on `x`, an array of `ty`.
fn instructions(radv: &Radv, target: &Target, ty: &str, statements: &str) -> Result<Vec<String>> {
    let text = format!("kernel void k(global {ty} *x) {{ x += 8 * get_global_id(0); {statements} }}");
    let listing = radv.compile(&translate("check.cl", &text, target, spv::supported_capabilities())?[0])?;
    let is_float = |word: &&str| word.starts_with("v_") && (word.contains("_f32") || word.contains("_f64"));
    Ok(listing.split_whitespace().filter(is_float).map(str::to_owned).collect())
}

/// RADV multiplies by the reciprocal, so that 49.0 / 49.0 is below 1. The library's routine works on integers, with an
/// estimate in `float`.
fn check_division(radv: &Radv) -> Result<()> {
    let [trusted, probed] =
        [TRUSTED, PROBED].map(|target| instructions(radv, &target, "double", "x[0] = x[1] / x[2];"));
    let (trusted, probed) = (trusted?, probed?);
    println!("double division, RADV's own: {}\ndouble division, corrected: {}", trusted.join(" "), probed.join(" "));
    ensure!(trusted.iter().any(|name| name.contains("_f64")), "the listing does not show RADV's own division");
    ensure!(!probed.iter().any(|name| name.contains("_f64")), "the corrected division uses RADV's double arithmetic");
    Ok(())
}

/// The probe sees an `fma` on its own. It must stay fused beside its own product, where it gives the rounding error.
fn check_fma(radv: &Radv) -> Result<()> {
    for ty in ["float", "double"] {
        let found = instructions(radv, &PROBED, ty, "x[2] = x[0] * x[1]; x[3] = fma(x[0], x[1], -x[2]);")?;
        println!("{ty} product and its error: {}", found.join(" "));
        ensure!(found.iter().any(|name| name.starts_with("v_fma")), "the fma does not stay fused");
    }
    Ok(())
}

fn main() -> Result<()> {
    let (radv, mut count) = (Radv::open()?, 0);
    for file in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&file)?;
        for kernel in translate(&file, &text, &PROBED, spv::supported_capabilities()).context(file.clone())? {
            let listing = radv.compile(&kernel).context(format!("{} in {file}", kernel.name))?;
            ensure!(listing.contains("s_endpgm"), "{} in {file} has no machine code", kernel.name);
            count += 1;
        }
    }
    ensure!(count > 0, "expected the files of the corpus");
    println!("{count} kernels compiled for {}", radv.name);
    check_division(&radv)?;
    check_fma(&radv)
}
