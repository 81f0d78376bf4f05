//! A quick share of what the `precision` command measures.

use wgcl_conformance::precision::{Format, functions, measure};

use crate::RUNNERS;

fn assert_within_limits(runner: usize, format: Format, samples: usize, chosen: impl Fn(&str) -> bool) {
    let failures: Vec<String> = functions()
        .iter()
        .filter(|function| chosen(function.name))
        .map(|function| (function.name, measure(&RUNNERS[runner], function, format, samples, 1).unwrap()))
        .filter(|(_, worst)| !worst.passes())
        .map(|(name, worst)| format!("{name}: {worst}"))
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn float_functions() {
    assert_within_limits(0, Format::Float, 20_000, |_| true);
}

#[test]
fn double_functions() {
    assert_within_limits(0, Format::Double, 100, |_| true);
}

#[test]
fn half_functions_that_depend_on_the_format() {
    let chosen = |name: &str| name.starts_with("x ") || ["sqrt", "fma", "fract", "nextafter", "exp"].contains(&name);
    (0..2).for_each(|runner| assert_within_limits(runner, Format::Half, 20_000, chosen));
}

#[test]
fn emulated_arithmetic_rounds_correctly() {
    let chosen =
        |name: &str| name.starts_with("x ") || ["sqrt", "fma", "floor", "ceil", "rint", "trunc"].contains(&name);
    assert_within_limits(1, Format::Double, 100_000, chosen);
    assert_within_limits(1, Format::Float, 100_000, |name| name == "fma");
}
