//! `wgcl bench`

use std::fs;

use crate::{FORMAT_1, Folder, assert_contains};

#[cfg(target_os = "linux")]
#[test]
fn workloads_run_beside_a_native_driver_or_alone() {
    let folder = Folder::new("bench").with_driver();
    let line = "bench launch_and_read transpose --scale small --rounds 1 --driver driver.so --json a.json";
    let text = folder.run(&format!("{line} --against PoCL --html a.html"), &[]).unwrap();
    assert_contains(
        &text,
        &["| launch_and_read ", "wgcl on Vulkan / PoCL", "Geometric mean", "with the right results"],
    );
    assert_contains(&folder.text("a.html"), &["<svg", "transpose"]);
    let results = folder.json_file("a.json");
    assert!(results["platforms"][1]["native"] == true && results["workloads"][1]["results"][1]["seconds"][0].is_f64());

    let alone = folder.run(line, &[("OCL_ICD_VENDORS", "/absent/")]).unwrap();
    assert_contains(&alone, &["| transpose ", "no native driver"]);
    assert_contains(&folder.run("bench abacus", &[]).unwrap_err(), &["no workload is called"]);
    assert_contains(&folder.run("bench --against abacus", &[]).unwrap_err(), &["PoCL"]);
}

#[cfg(target_os = "linux")]
#[test]
fn hand_written_wgsl_and_wgcl_agree_with_the_host() {
    let folder = Folder::new("bench-bare").with_driver();
    // A software driver takes minutes to compile `scrypt`.
    let command = "bench --bare --scale small --rounds 1 --driver driver.so launch double short tiles product blowfish";
    let text = folder.run(command, &[("OCL_ICD_VENDORS", "/absent/")]).unwrap();
    assert_contains(&text, &["Bare wgpu / wgcl on Vulkan", "| blowfish ", "with the right results"]);
}

#[test]
fn a_wrong_result_fails_the_run() {
    let folder = Folder::new("bench-wrong");
    let broken = [("WGCL_BUILD_OPTIONS", "-D get_global_id(d)=1"), ("OCL_ICD_VENDORS", "/absent/")];
    let text = folder.run("bench launch_and_read --rounds 1", &broken).unwrap_err();
    assert_contains(&text, &["wrong result", "1 workload failed on wgcl"]);
}

#[test]
fn saved_runs_merge_into_one_table() {
    let folder = Folder::new("merge");
    let browser = fs::read_to_string(format!("{FORMAT_1}/browser.json")).unwrap();
    let native =
        browser.replace("false", "true").replace("wgcl on WebGPU", "</text>|\\u001b").replace("0.004", "0.001");
    let write = |name: &str, text: &str| fs::write(folder.0.join(name), text).unwrap();
    write("browser.json", &format!("\u{feff}{browser}"));
    write("native.json", &native.replace("fft", "nbody"));

    let text = folder.run("bench --merge native.json browser.json --json all.json --html all.html", &[]).unwrap();
    assert_contains(
        &text,
        &["4.00 ms ± 25%", " 0.25 |", "</text>\\|\u{fffd}", "| nbody ", "upload failed on wgcl on WebGPU"],
    );
    assert_eq!(
        folder.run("bench --merge all.json", &[]).unwrap().matches("0.25").count(),
        text.matches("0.25").count()
    );
    let page = folder.text("all.html");
    assert_contains(&page, &["&lt;img src=x", "&lt;/text&gt;|"]);
    assert!(!page.contains("<img") && !page.contains("</text>|"));

    for (other, message) in [
        (browser.replace("small", "full"), "the same --scale"),
        (browser.replace("\"format\": 1", "\"format\": 2"), "format 2"),
        (browser.replace("{ \"error\": \"wrong result\" }", ""), "one result for each platform"),
        ("[]".into(), "other.json cannot be merged"),
    ] {
        write("other.json", &other);
        assert_contains(
            &folder.run("bench --merge native.json other.json --json native.json", &[]).unwrap_err(),
            &[message],
        );
    }
    assert_contains(&folder.text("native.json"), &["nbody"]);
}
