//! Each demo checks its own result. These tests run them, under `WGCL_CHECK`, which must find nothing in correct ones.

use std::process::Command;

fn run(demo: &str, args: &[&str], variables: &[(&str, &str)]) -> (String, String) {
    let output = Command::new(demo).args(args).env("WGCL_CHECK", "1").envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    (stdout, stderr.lines().filter(|line| line.starts_with("wgcl:")).collect())
}

fn run_clean(demo: &str, args: &[&str], variables: &[(&str, &str)]) -> String {
    let (stdout, diagnoses) = run(demo, args, variables);
    assert_eq!(diagnoses, "");
    stdout
}

#[test]
fn inversion() {
    for limits in ["native", "web"] {
        let stdout = run_clean(env!("CARGO_BIN_EXE_inversion"), &["96"], &[("WGCL_LIMITS", limits)]);
        assert!(stdout.contains("Second run") && stdout.contains("0 live"), "{stdout}");
    }
}

#[test]
fn sloppy_inversion_works_and_is_told_off() {
    let (stdout, diagnoses) = run(env!("CARGO_BIN_EXE_inversion"), &["64", "--sloppy"], &[]);
    assert!(stdout.contains("local size 3 does not divide the global size 64"), "{stdout}");
    assert!(diagnoses.contains("writes to a read-only buffer"), "{diagnoses}");
}

#[test]
fn polling() {
    assert!(run_clean(env!("CARGO_BIN_EXE_polling"), &[], &[]).contains("500 frames correct"));
}

#[test]
fn threads_succeed_under_any_budget_that_fits_one_launch() {
    for (budget, bytes) in [("4MiB", 4 << 20), ("300KiB", 300 << 10)] {
        let stdout = run_clean(env!("CARGO_BIN_EXE_threads"), &[], &[("WGCL_MEMORY_BUDGET", budget)]);
        assert!(stdout.contains(&format!("room for {bytes} bytes")) && !stdout.contains(" 0 spills"), "{stdout}");
    }
}

#[test]
fn endurance() {
    assert!(run_clean(env!("CARGO_BIN_EXE_endurance"), &["10000"], &[]).contains("Ten times the launches"));
}
