//! The worst error of each maths function.

mod big;
mod format;
mod functions;
mod inputs;
mod judge;

use std::fmt;

use anyhow::Result;
pub use format::Format;
pub use functions::{Function, functions};
use inputs::Args;

use crate::Runner;

/// The worst result of one function in one format.
pub struct Worst {
    /// Its error in ulp; 0 for a function that must round correctly and did.
    pub error: f64,
    /// The specification's limit in ulp; 0 for correct rounding.
    pub limit: f64,
    args: Args,
    result: f64,
    expected: f64,
}

impl Worst {
    /// Whether the function meets its limit.
    pub fn passes(&self) -> bool {
        self.error <= self.limit
    }
}

impl fmt::Display for Worst {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Worst { error, args: Args { x, y, z, format }, result, expected, .. } = self;
        write!(f, "{error:.2} ulp in {} at ({x:e}, {y:e}, {z:e}): {result:e} for {expected:e}", format.name())
    }
}

/// Runs a function on the edge values and `samples` seeded ones.
pub fn measure(runner: &Runner, function: &Function, format: Format, samples: usize, seed: u64) -> Result<Worst> {
    let cases = inputs::generate(function.inputs, format, samples, seed);
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void test(global {ty} *out, global const {ty} *in) {{
            size_t i = get_global_id(0);
            {ty} x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2], second;
            int n = (int)y, whole;
            out[i] = ({});
        }}",
        function.expression,
        ty = format.name(),
    );
    let encoded = |x: f64| format.encode(x).to_le_bytes().into_iter().take(format.bytes());
    let input: Vec<u8> = cases.iter().flat_map(|args| [args.x, args.y, args.z]).flat_map(encoded).collect();
    let output = runner.run(&source, &input, cases.len(), cases.len() * format.bytes())?;
    let decoded = |bytes: &[u8]| format.decode(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    let (error, args, result) = cases
        .into_iter()
        .zip(output.chunks(format.bytes()).map(decoded))
        .map(|(args, result)| (judge::error(function, args, result), args, result))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there are always edge values");
    Ok(Worst { error, limit: function.limits[format as usize], args, result, expected: (function.plain)(args) })
}
