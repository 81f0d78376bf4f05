//! What stands in for the instructions that a probe finds wrong, forced on whatever the adapter does.

use wgcl::{Options, Source};
use wgcl_conformance::precision::{Format, functions, measure};
use wgcl_conformance::{Runner, expressions};

fn runner() -> Runner {
    Runner::new(Options::from_env().unwrap().every_fallback(true)).unwrap()
}

#[test]
fn no_such_instruction_remains() {
    let runner = runner();
    let source = Source::new("kernel void k(global float *x, global double *y) { *x = rint(*x); *y = trunc(*y); }");
    let wgsl = &source.translate(Some(&runner.context.devices()[0]), [1; 3]).unwrap()[0].wgsl;
    assert!(wgsl.contains("soft_rint") && !wgsl.contains(" round(") && !wgsl.contains(" trunc("), "{wgsl}");
}

#[test]
fn they_match_ieee() {
    let runner = runner();
    let report = expressions::check(&runner, 2, 100, 1).unwrap();
    assert!(report.failures.is_empty() && report.compared > 0, "{:#?}", report.failures);
    let chosen = ["x / y", "sqrt", "floor", "ceil", "trunc", "rint", "log"];
    for function in functions().iter().filter(|function| chosen.contains(&function.name)) {
        for format in [Format::Float, Format::Double] {
            let worst = measure(&runner, function, format, 500, 1).unwrap();
            assert!(worst.passes(), "{}: {worst}", function.name);
        }
    }
}
