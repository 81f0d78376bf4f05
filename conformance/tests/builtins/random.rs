//! A quick share of what the `expressions` command checks.

use wgcl_conformance::expressions::check;

use crate::RUNNERS;

#[test]
fn random_expressions_match_ieee() {
    for (runner, count) in RUNNERS.iter().zip([300, 100]) {
        let report = check(runner, 1, count, 1).unwrap();
        let failures: Vec<String> = report.failures.iter().map(ToString::to_string).collect();
        assert!(failures.is_empty() && report.compared > 200 * count, "{}", failures.join("\n"));
    }
}
