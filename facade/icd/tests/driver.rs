//! C and C++ programs that load the driver through the system's OpenCL loader.

#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const CHECK: &[(&str, &str)] = &[("WGCL_CHECK", "1")];

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn driver() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libwgcl_icd.so")
}

fn compile(compiler: &str, source: &str, name: &str) -> PathBuf {
    let status =
        Command::new(compiler).args([source, "-pthread", "-lOpenCL", "-o"]).arg(scratch(name)).status().unwrap();
    assert!(status.success());
    scratch(name)
}

/// Whether it succeeded, its output, and the driver's lines of its standard error.
fn attempt(program: &Path, args: &[&str], variables: &[(&str, &str)]) -> (bool, String, String) {
    let driver = driver();
    let mut command = Command::new(program);
    command.args(args).env("OCL_ICD_VENDORS", &driver).env("OCL_ICD_FILENAMES", &driver);
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), stdout, stderr.split_inclusive('\n').filter(|line| line.starts_with("wgcl:")).collect())
}

fn run(program: &Path, args: &[&str], variables: &[(&str, &str)]) -> (String, String) {
    let (succeeded, stdout, said) = attempt(program, args, variables);
    assert!(succeeded, "{args:?}: {stdout}{said}");
    (stdout, said)
}

static SCENARIOS: LazyLock<PathBuf> = LazyLock::new(|| compile("cc", "tests/scenarios.c", "scenarios"));

fn scenario(name: &str, variables: &[(&str, &str)]) -> (String, String) {
    run(&SCENARIOS, &[name], variables)
}

#[test]
fn clinfo_meets_no_error() {
    let (listing, _) = run(Path::new("clinfo"), &[], &[]);
    assert!(
        listing.contains("OpenCL 3.1 wgcl") && !listing.contains(": error ") && !listing.contains("size mismatch"),
        "{listing}"
    );
}

#[test]
fn bad_handles_get_codes_and_sentences() {
    assert_eq!(scenario("handles", &[]).1, "");
    assert!(scenario("handles", &[("WGCL_LOG", "1")]).1.contains("wgcl: clFinish: CL_INVALID_COMMAND_QUEUE"));
}

#[test]
fn a_long_loop_finishes_or_fails_for_good() {
    scenario("long_loop", &[]);
}

#[test]
fn correct_programs_pass_and_checking_is_silent() {
    for name in ["relay", "pitched_image", "callbacks", "polling", "images", "fences", "async_copies"] {
        assert_eq!(scenario(name, CHECK), Default::default());
    }
    assert_eq!(scenario("maps", CHECK).1.lines().filter(|line| !line.contains("not a map")).count(), 0);
}

#[test]
fn pointers_name_memory() {
    for name in ["shared_virtual_memory", "unified_shared_memory", "device_addresses"] {
        scenario(name, &[]);
        assert!(!scenario(name, CHECK).1.contains("stray"));
    }
}

#[test]
fn programs_compile_link_and_load_from_binaries() {
    scenario("compile_and_link", &[]);
    scenario("released_binary", &[]);
    scenario("included_file", &[("FOLDER", env!("CARGO_TARGET_TMPDIR"))]);
    scenario("extra_options", &[("WGCL_BUILD_OPTIONS", "-D FROM_OUTSIDE=7")]);
}

#[test]
fn spirv_builds_with_its_constants() {
    let module = scratch("collatz.spv");
    let mut assembler = Command::new("spirv-as");
    assert!(assembler.args(["../api/tests/api/collatz.spvasm", "-o"]).arg(&module).status().unwrap().success());
    scenario("spirv", &[("MODULE", module.to_str().unwrap())]);
}

#[test]
fn the_additions_of_3_1_work_through_an_older_loader() {
    scenario("version_3_1", &[]);
}

#[test]
fn sub_groups_work_with_or_without_the_hardwares() {
    scenario("sub_groups", &[]);
    scenario("sub_groups", &[("WGCL_LIMITS", "web")]);
}

#[test]
fn unified_memory_is_reported_only_if_host_pointers_are_shared() {
    scenario("unified_memory", &[]);
}

#[test]
fn the_vendor_is_neutral_unless_set_and_its_queries_are_logged_once() {
    let (vendor, said) = scenario("vendor", &[("WGCL_LOG", "1")]);
    assert_eq!(vendor, "wgcl 0x7767636c");
    assert!(said.lines().count() == 2 && said.contains("CL_DEVICE_WARP_SIZE_NV") && said.contains("0x4fff"), "{said}");
    assert_eq!(scenario("vendor", &[("WGCL_VENDOR", "Acme, Inc., 0x8086")]).0, "Acme, Inc. 0x8086");
    let (native, _) = scenario("vendor", &[("WGCL_VENDOR", "native")]);
    assert!(!native.contains("wgcl") && !native.contains("0x7767636c"), "{native}");
    assert!(attempt(&SCENARIOS, &["vendor"], &[("WGCL_VENDOR", "Acme")]).2.contains("WGCL_VENDOR is \"Acme\""));
}

#[test]
fn every_released_entry_point_is_still_exported() {
    let listing = Command::new("nm").args(["-D", "--defined-only"]).arg(driver()).output().unwrap().stdout;
    let listing = String::from_utf8(listing).unwrap();
    let is_missing = |name: &&str| !listing.split_whitespace().any(|word| word == *name);
    let missing: Vec<&str> = include_str!("released_exports.txt").lines().filter(is_missing).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn any_thread_may_exit_with_work_in_flight() {
    for name in ["exit_from_thread", "exit_from_thread", "exit_from_thread", "thread_ends"] {
        scenario(name, &[("MESA_SHADER_CACHE_DISABLE", "true")]);
    }
}

#[test]
fn a_queue_changes_its_properties() {
    scenario("queue_properties", &[]);
}

#[test]
fn kernels_print_in_order_with_the_host() {
    assert_eq!(scenario("printing", &[]).0, "host 0\nkernel 0\nhost 1\nkernel 1\n");
}

#[test]
fn exit_with_work_in_flight() {
    for _ in 0..3 {
        scenario("abrupt_exit", &[]);
    }
}

#[test]
fn a_destructor_can_read_a_result() {
    scenario("result_at_exit", &[]);
}

#[test]
fn a_forked_child_is_told_why_it_cannot_work() {
    assert!(scenario("forked", &[]).1.contains("Fork before the first context"));
}

#[test]
fn leaks_and_a_launch_on_a_mapped_buffer_are_diagnosed() {
    let (heard, said) = scenario("careless", CHECK);
    assert!(heard.contains("still mapped") && said.matches("still mapped").count() == 1, "{heard}{said}");
    assert!(said.contains("9 cl_event never released, made by clEnqueueNDRangeKernel"), "{said}");
    assert!(said.contains("1 cl_mem never released, made by clCreateBuffer"), "{said}");
    assert!(said.contains("2 cl_context never released") && heard.contains("main heard leak: 9 cl_event"), "{heard}");
    assert!(heard.matches("lasting heard").count() == 1 && !heard.contains("fleeting"), "{heard}");
    assert_eq!(scenario("careless", &[]), ("\n".into(), String::new()));
}

#[test]
fn the_trace_has_calls_batches_kernels_and_the_pool() {
    let file = scratch("trace.json");
    scenario("relay", &[("WGCL_TRACE", file.to_str().unwrap())]);
    let events: Vec<serde_json::Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    for name in ["clEnqueueNDRangeKernel", "batch", "add", "pool bytes", "clReleaseKernel"] {
        assert!(events.iter().any(|event| event["name"] == name && event["ts"].is_number()), "{name}");
    }
}

#[test]
fn without_an_adapter_the_user_is_told_what_to_install() {
    let hidden = [("VK_ICD_FILENAMES", "absent.json"), ("VK_DRIVER_FILES", "absent.json")];
    let (succeeded, _, said) = attempt(&SCENARIOS, &["relay"], &hidden);
    assert!(!succeeded && said.contains("mesa-vulkan-drivers"), "{said}");
}

#[test]
fn the_relaxation_demo_is_right_after_its_last_event() {
    let relaxation = compile("c++", "../../demos/relaxation.cpp", "relaxation");
    let (stdout, said) = run(&relaxation, &["../../demos/kernels/relaxation.cl"], CHECK);
    assert_eq!((stdout.matches(" 0 cells wrong").count(), said.as_str()), (2, ""), "{stdout}");
}
