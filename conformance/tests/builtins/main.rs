//! Runs the built-in functions on the adapter, with its own features and with a browser's.

mod conversions;
mod expressions;
mod fallbacks;
mod images;
mod int128;
mod integers;
mod maths;
mod random;
mod subgroups;

use std::sync::LazyLock;

use wgcl_conformance::Runner;

static RUNNERS: LazyLock<[Runner; 2]> =
    LazyLock::new(|| [false, true].map(|web| Runner::new(wgcl::Options::from_env().unwrap().web_limits(web)).unwrap()));

/// An integer type of OpenCL C.
#[derive(Clone, Copy, Debug)]
struct Integer {
    name: &'static str,
    bits: u32,
    signed: bool,
}

impl Integer {
    fn all() -> impl Iterator<Item = Integer> {
        let names = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
        (0..).zip(names).map(|(i, name)| Integer { name, bits: 8 << (i / 2), signed: i % 2 == 0 })
    }

    fn saturate(self, x: i128) -> i128 {
        let most = (1 << (self.bits - u32::from(self.signed))) - 1;
        x.clamp(if self.signed { !most } else { 0 }, most)
    }

    fn wrap(self, x: i128) -> i128 {
        let spare = 128 - self.bits;
        if self.signed { x << spare >> spare } else { ((x << spare) as u128 >> spare) as i128 }
    }

    /// A value near a power of two, or any at all.
    fn random(self, rng: &mut fastrand::Rng) -> i128 {
        let edge = (1 << rng.u32(0..=self.bits)) * rng.i128(-1..=1) + rng.i128(-2..=2);
        self.wrap(if rng.bool() { edge } else { rng.i128(..) >> rng.u32(64..128) })
    }
}

/// Evaluates `expressions` for each case, whose three words are `a`, `b` and `c`. `check` gets the indices of the case
/// and the expression, and the result as a `ulong`; it gives what that should have been, if it is wrong.
fn check_all(
    prologue: &str,
    expressions: &[String],
    cases: &[[u64; 3]],
    check: impl Fn(usize, usize, u64) -> Option<u64>,
) {
    let stores: String = expressions.iter().map(|expression| format!("*out++ = {expression};\n")).collect();
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void test(global ulong *out, global const ulong *in) {{
            size_t i = get_global_id(0);
            ulong a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
            out += i * {};
            {prologue}
            {stores}
        }}",
        expressions.len()
    );
    for runner in &*RUNNERS {
        let size = 8 * cases.len() * expressions.len();
        let output = runner.run(&source, bytemuck::cast_slice(cases), cases.len(), size).unwrap();
        for (index, result) in bytemuck::pod_collect_to_vec::<u8, u64>(&output).into_iter().enumerate() {
            let (case, expression) = (index / expressions.len(), index % expressions.len());
            if let Some(expected) = check(case, expression, result) {
                let (text, args) = (&expressions[expression], cases[case]);
                panic!(
                    "{prologue} {text} is {result:#x}, not {expected:#x}, for {args:x?} on {}",
                    runner.device_name()
                );
            }
        }
    }
}
