use wgcl::Options;
use wgcl_corpus::{CASES, Runner};

fn passes(configure: impl FnOnce(Options) -> Options) {
    let runner = pollster::block_on(Runner::new(configure(Options::from_env().unwrap()))).unwrap();
    let summary = pollster::block_on(runner.run_all(CASES.iter().copied()));
    assert!(summary.failures.is_empty() && summary.passed > 0, "{summary}");
}

#[test]
fn with_all_that_the_adapter_offers() {
    passes(|options| options);
}

#[test]
fn within_a_browsers_limits() {
    passes(|options| options.web_limits(true));
}

#[test]
fn with_every_check_on() {
    passes(|options| options.untrusted_kernels(true).check(true));
}

#[test]
fn the_runner_notices_wrong_results() {
    let kernel = "kernel void k(global int *x) { *x = 1; }";
    let headers = ["run k\n//! int[1] -> 2", "run k\n//! int[1] 0", "run k\n//! int[1] -> 1\n//! prints 1", "error x"];
    let cases = headers.map(|header| format!("//! {header}\n{kernel}"));
    let runner = pollster::block_on(Runner::new(Options::from_env().unwrap())).unwrap();
    let summary = pollster::block_on(runner.run_all(cases.iter().map(|text| ("wrong", text.as_str()))));
    assert_eq!((summary.passed, summary.failures.len()), (0, 4), "{summary}");
}
