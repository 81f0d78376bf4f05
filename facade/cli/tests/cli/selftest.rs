//! `wgcl selftest`

use crate::{Folder, assert_contains, has};

const ONE_ADAPTER: (&str, &str) = ("WGCL_DEVICE", "0");

#[test]
fn every_part_runs_and_passes() {
    let folder = Folder::new("selftest");
    let line = "selftest last_turn float/asinh expressions/3 --timeout 300 --json out.json --html out.html";
    assert_contains(&folder.run(line, &[ONE_ADAPTER]).unwrap(), &["WGCL_DEVICE: 0", "PASSED", "passed 4 checks"]);
    assert_contains(&folder.text("out.html"), &["<svg", "float/asinh"]);
    let findings = folder.json_file("out.json");
    has(&findings, "format version system variables passed");
    has(&findings["adapters"][0], "device workarounds seconds");
    let function = &findings["adapters"][0]["checks"][2];
    has(function, "name status seconds failures");
    assert!(function["worst_ulp"].as_f64().unwrap() > 0.0 && function["limit_ulp"] == 4.0, "{function}");
    assert_contains(&folder.run("selftest abacus", &[]).unwrap_err(), &["no check is called"]);
}

#[test]
fn a_broken_workaround_fails_it() {
    let folder = Folder::new("selftest-broken");
    // This turns off the barriers against float algebra, which every driver needs.
    let relaxed = [ONE_ADAPTER, ("WGCL_BUILD_OPTIONS", "-cl-fast-relaxed-math")];
    let (status, text, _) = folder.attempt("selftest float_algebra", &relaxed);
    assert_eq!(status, Some(1));
    assert_contains(&text, &["corpus/float_algebra failed", "FAILED: "]);

    // Only old lavapipe has this fault.
    if folder.run("selftest probes", &[ONE_ADAPTER]).unwrap().contains("loops get a second exit") {
        let text = folder.run("selftest last_turn --without-workarounds", &[ONE_ADAPTER]).unwrap_err();
        assert_contains(&text, &["corpus/last_turn failed"]);
    }
}
