//! `wgcl compare` against PoCL, and the cases that it saves.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::{FORMAT_1, Folder, assert_contains, has};

const COMPARE: &str = "compare --against pocl --driver driver.so --json out.json";

/// A folder with the program `host` in it.
fn with_host(test: &str) -> Folder {
    let folder = Folder::new(test).with_driver();
    let mut cc = Command::new("cc");
    assert!(cc.args(["tests/cli/host.c", "-lOpenCL", "-o"]).arg(folder.0.join("host")).status().unwrap().success());
    folder
}

fn kernel<'a>(findings: &'a Value, name: &str) -> &'a Value {
    findings["kernels"].as_array().unwrap().iter().find(|kernel| kernel["name"] == name).unwrap()
}

#[test]
fn a_right_program_is_met_with_silence() {
    let folder = with_host("compare-right");
    let temporary = folder.0.join("temporary");
    fs::create_dir(&temporary).unwrap();
    let line = format!("{COMPARE} --html out.html --samples 2 --timeout 200 -- ./host <i>");
    let text = folder.run(&line, &[("TMPDIR", temporary.to_str().unwrap())]).unwrap();
    assert!(text.ends_with("Of 4 kernels, 4 agreed.\n") && !text.contains("Details"), "{text}");
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);

    let findings = folder.json_file("out.json");
    let advance = kernel(&findings, "advance");
    let launches = advance["samples"].as_array().unwrap().iter().map(|sample| sample["launch"].as_u64().unwrap());
    assert_eq!((advance["launches"].as_u64(), launches.collect::<Vec<_>>()), (Some(50), vec![1, 41]));
    let shares: f64 = findings["kernels"].as_array().unwrap().iter().map(|it| it["share"].as_f64().unwrap()).sum();
    assert!(shares > 0.0 && shares <= 1.001 && findings["transfers"] == 1, "{findings}");
    has(&findings, "format command failure seconds processes wgcl native host_seconds transfers transfer_seconds");
    has(&findings["host_seconds"], "compiling launching waiting transferring other sampling");
    has(advance, "label program seconds verdict problem speed shown_launch case");
    has(&advance["native"], "launch_seconds build_seconds first_launch_seconds");
    has(&advance["samples"][0], "global local wgcl_seconds native_seconds native_runs counts_atomically race outputs");

    let page = folder.text("out.html");
    assert_contains(&page, &["<svg", "&lt;/pre&gt;&lt;script&gt;alert(1)", "./host &lt;i&gt;"]);
    assert!(!page.contains("<script") && !page.contains("<i>"));
}

#[test]
fn planted_differences_are_named_and_saved() {
    let folder = with_host("compare-planted");
    let line = format!("{COMPARE} --samples 2 --ulps 0 --save cases -- ./host");
    let (status, text, _) = folder.attempt(&line, &[("WGCL_BUILD_OPTIONS", "-DPLANT")]);
    assert_eq!(status, Some(1), "{text}");
    assert_contains(
        &text,
        &["bodies[5].at[1] is 72.5 on wgcl, and 71.5 on PoCL", "out(3, 2)[0] is 113.0", "whole[700]"],
    );
    let findings = folder.json_file("out.json");
    assert_eq!(kernel(&findings, "linked")["verdict"], "same");
    let output = &kernel(&findings, "mirror")["samples"][0]["outputs"][0];
    assert!(output["verdict"] == "differs" && output["difference"]["wrong"] == 1, "{output}");
    has(output, "argument name place native_variation wgcl_variation rounding_variation against_strict_build");
    has(&output["difference"], "numbers unequal worst_ulp wrong_integers not_finite largest_difference first");

    // A case needs neither the program nor its variables.
    assert_eq!(folder.run("run cases/linked", &[]).unwrap(), "x is as expected.\n");
    for (name, place) in [("advance", "bodies[5].at[1]"), ("shade", "out(3, 2)[0]"), ("mirror", "whole[700]")] {
        assert_contains(&folder.run(&format!("run cases/{name}"), &[]).unwrap_err(), &[place]);
        assert_contains(&folder.run(&format!("run cases/{name} --options -UPLANT"), &[]).unwrap(), &["as expected"]);
    }
}

#[test]
fn a_kernel_that_cannot_be_compared_costs_only_its_row() {
    let folder = with_host("compare-troubles");
    let line = format!("{COMPARE} --max-data 64 -- ./host troubles");
    let text = folder.run(&line, &[("WGCL_BUILD_OPTIONS", "-DON_WGCL")]).unwrap();
    let findings = folder.json_file("out.json");
    for (name, why) in [
        ("crash", "crashed"),
        ("refused", "not here"),
        ("large", "--max-data 128"),
        ("send", "channels"),
        ("counting", "program-scope variables"),
        ("shared", "shared memory"),
    ] {
        let row = kernel(&findings, name);
        assert!(row["verdict"] == "not_replayed" && row["problem"].as_str().unwrap().contains(why), "{row}");
    }
    assert_eq!(kernel(&findings, "unsteady")["verdict"], "varies", "{text}");
    assert_eq!(kernel(&findings, "racing")["verdict"], "races", "{text}");
    assert_contains(&text, &["a larger launch is missing: its buffers have 32 MiB"]);
    // Whether the drivers fuse its product depends on the CPU.
    assert!(["rounding", "same"].contains(&kernel(&findings, "residue")["verdict"].as_str().unwrap()), "{text}");
}

#[test]
fn comparing_nothing_is_no_success() {
    let folder = with_host("compare-nothing");
    for (line, variables, message) in [
        ("--driver driver.so -- true", &[][..], "did not use wgcl"),
        ("--driver driver.so --kernel absent -- ./host", &[], "--kernel does not name it"),
        ("--driver driver.so -k linked --save cases -- ./host", &[("OCL_ICD_VENDORS", "/absent/")], "no native"),
        ("--driver driver.so --against abacus -- touch ran", &[], "this machine has "),
        ("--driver driver.so --html absent/page.html -- touch ran", &[], "cannot write absent/page.html"),
        ("--driver driver.so -- ./absent", &[], "cannot run ./absent"),
    ] {
        let (status, stdout, stderr) = folder.attempt(&format!("compare {line}"), variables);
        assert_eq!(status, Some(2), "{line}");
        assert_contains(&(stdout + &stderr), &[message]);
    }
    assert!(!folder.0.join("ran").exists());
    assert_contains(&folder.run("run cases/linked", &[]).unwrap(), &["x = [42, "]);
}

#[test]
fn a_case_in_format_1_runs_and_a_damaged_one_is_refused() {
    let folder = Folder::new("case");
    let copy = |name: &str| fs::copy(format!("{FORMAT_1}/case/{name}"), folder.0.join(name)).unwrap();
    let _ = ["case.json", "source.cl", "step.h", "pixels.bin", "expected.bin"].map(copy);
    assert_eq!(folder.run("run . --save out=out.npy", &[]).unwrap(), "out is as expected.\n");
    assert!(fs::read(folder.0.join("out.npy")).unwrap().ends_with(b"fhjl"));
    assert_contains(&folder.run("run case.json --global 2", &[]).unwrap_err(), &["out[2] is 0, but 106 is expected"]);

    let intact = folder.text("case.json");
    for (from, to, message) in [
        ("\"format\": 1", "\"format\": 2", "has format 2"),
        ("\"offset\": 16", "\"offset\": 99", "leaves its buffer"),
        ("\"stride\": 1", "\"stride\": 0", "do not fit"),
        ("\"hex\": \"", "\"hex\": \"x", "hexadecimal"),
        ("pixels.bin", "step.h", "but must have 4"),
        ("\"size\": 20", "\"size\": 1152921504606846976", "no memory"),
    ] {
        assert!(intact.contains(from));
        fs::write(folder.0.join("case.json"), intact.replace(from, to)).unwrap();
        assert_contains(&folder.run("run .", &[]).unwrap_err(), &[message]);
    }
}
