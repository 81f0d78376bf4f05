//! Random expressions of `float`, `double` and integers, compared bit for bit with IEEE arithmetic on the host.
//!
//! They are built with `FP_CONTRACT OFF` and correctly rounded division, and use only operations that OpenCL defines
//! exactly.

mod evaluate;
mod generate;
mod tree;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::rc::Rc;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result};
use fastrand::Rng;
use tree::{Expression, Variable};
use wgcl::Source;

use crate::Runner;

/// The expressions in one kernel.
const BATCH: usize = 25;
/// The sets of inputs that each expression gets.
const WORK_ITEMS: usize = 256;

type Inputs = [u64; Variable::COUNT];

/// What a run found.
#[derive(Debug, Default)]
pub struct Report {
    /// The results that were compared. Those that OpenCL leaves open are not.
    pub compared: usize,
    /// One for each expression that gave a wrong result.
    pub failures: Vec<Failure>,
}

/// A wrong result.
#[derive(Debug)]
pub struct Failure {
    /// The expression's place in its run.
    number: usize,
    description: String,
    /// It is right in a kernel of its own, and so was not shrunk.
    needs_neighbours: bool,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let remark = if self.needs_neighbours { " (only beside the others in its kernel)" } else { "" };
        write!(f, "expression {}{remark}: {}", self.number, self.description)
    }
}

/// Checks `count` expressions. The seed alone decides which, and a longer run starts with those of a shorter one.
pub fn check(runner: &Runner, seed: u64, count: usize, threads: usize) -> Result<Report> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<Report>> {
        let starts = std::iter::repeat_with(|| next.fetch_add(BATCH, Ordering::Relaxed));
        let batch = |first| check_batch(runner, seed, first, BATCH.min(count - first));
        starts.take_while(|&first| first < count).map(batch).collect()
    };
    let mut total = Report::default();
    thread::scope(|scope| -> Result<()> {
        let workers: Vec<_> = (0..threads.max(1)).map(|_| scope.spawn(work)).collect();
        for worker in workers {
            for report in worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))? {
                total.compared += report.compared;
                total.failures.extend(report.failures);
            }
        }
        Ok(())
    })?;
    total.failures.sort_by_key(|failure| failure.number);
    Ok(total)
}

fn check_batch(runner: &Runner, seed: u64, first: usize, count: usize) -> Result<Report> {
    let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ first as u64);
    let inputs: Vec<Inputs> = (0..WORK_ITEMS).map(|_| generate::inputs(&mut rng)).collect();
    let expressions: Vec<_> = (0..count).map(|_| generate::expression(&mut rng)).collect();
    let mut report = Report::default();
    for (index, Outcome { compared, mismatch }) in run(runner, &expressions, &inputs)?.into_iter().enumerate() {
        report.compared += compared;
        if let Some(in_batch) = mismatch {
            let alone = shrink(runner, &expressions[index], &inputs)?;
            let needs_neighbours = alone.is_none();
            report.failures.push(Failure {
                number: first + index,
                description: alone.unwrap_or(in_batch),
                needs_neighbours,
            });
        }
    }
    Ok(report)
}

/// Describes a smallest subexpression that is wrong in a kernel of its own, if there is one.
fn shrink(runner: &Runner, expression: &Rc<Expression>, inputs: &[Inputs]) -> Result<Option<String>> {
    for operand in expression.operands.iter().filter(|operand| !operand.operands.is_empty()) {
        if let Some(smaller) = shrink(runner, operand, inputs)? {
            return Ok(Some(smaller));
        }
    }
    Ok(run(runner, slice::from_ref(expression), inputs)?.remove(0).mismatch)
}

/// How one expression fared on all the inputs.
struct Outcome {
    compared: usize,
    /// Its first wrong result.
    mismatch: Option<String>,
}

fn run(runner: &Runner, expressions: &[Rc<Expression>], inputs: &[Inputs]) -> Result<Vec<Outcome>> {
    let text = kernel(expressions)?;
    let source = Source::new(&text).options("-w -cl-fp32-correctly-rounded-divide-sqrt");
    let output_bytes = 8 * expressions.len() * inputs.len();
    let output = runner.run(source, bytemuck::cast_slice(inputs.as_flattened()), inputs.len(), output_bytes);
    let results: Vec<u64> = bytemuck::pod_collect_to_vec(&output.with_context(|| format!("running\n{text}"))?);
    let outcomes = expressions.iter().zip(results.chunks(inputs.len()));
    Ok(outcomes.map(|(expression, results)| judge(expression, inputs, results)).collect())
}

fn kernel(expressions: &[Rc<Expression>]) -> Result<String, fmt::Error> {
    let mut text = String::from("#pragma OPENCL FP_CONTRACT OFF\n");
    writeln!(text, "kernel void test(global ulong *out, global const ulong *in) {{")?;
    writeln!(text, "    in += get_global_id(0) * {}, out += get_global_id(0);", Variable::COUNT)?;
    for variable in expressions.iter().flat_map(|expression| expression.variables()).collect::<BTreeSet<_>>() {
        let ty = variable.ty;
        writeln!(text, "    {ty} {variable} = as_{ty}(({})in[{}]);", ty.unsigned(), variable.index())?;
    }
    for (index, expression) in expressions.iter().enumerate() {
        writeln!(text, "    out[{}] = as_{}({expression});", index * WORK_ITEMS, expression.ty.unsigned())?;
    }
    Ok(text + "}\n")
}

fn judge(expression: &Expression, inputs: &[Inputs], results: &[u64]) -> Outcome {
    let (ty, mut outcome) = (expression.ty, Outcome { compared: 0, mismatch: None });
    for (inputs, &result) in inputs.iter().zip(results) {
        let Some(expected) = evaluate::evaluate(expression, inputs) else { continue };
        outcome.compared += 1;
        if outcome.mismatch.is_none() && !evaluate::matches(ty, result, expected) {
            let mut text = format!("{expression}\n    is {}, not {}", ty.literal(result), ty.literal(expected));
            for variable in BTreeSet::from_iter(expression.variables()) {
                text += &format!("\n    {variable} = {}", variable.ty.literal(inputs[variable.index()]));
            }
            outcome.mismatch = Some(text);
        }
    }
    outcome
}
