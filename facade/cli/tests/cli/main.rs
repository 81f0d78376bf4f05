//! The command, run as users run it.

mod bench;
#[cfg(target_os = "linux")]
mod compare;
mod selftest;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const SAXPY: &str = "kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}
kernel void count(global float *out) { out[get_global_id(0)] = get_global_id(0) * STEP; }
";

struct Folder(PathBuf);

impl Folder {
    fn new(test: &str) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(test);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("k.cl"), SAXPY).unwrap();
        Self(folder)
    }

    /// The exit status, the output and the standard error.
    fn attempt(&self, line: &str, variables: &[(&str, &str)]) -> (Option<i32>, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wgcl"));
        let output =
            command.args(line.split(' ')).current_dir(&self.0).envs(variables.iter().copied()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code(), text(output.stdout), text(output.stderr))
    }

    fn run(&self, line: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let (status, stdout, stderr) = self.attempt(line, variables);
        if status == Some(0) { Ok(stdout) } else { Err(stderr + &stdout) }
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    fn json_file(&self, file: &str) -> Value {
        serde_json::from_str(&self.text(file)).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line, &[]).unwrap()).unwrap()
    }
}

/// What format 1 of each kind of saved file looks like.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1");

#[track_caller]
fn assert_contains(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in\n{text}"));
}

#[track_caller]
fn has(object: &Value, fields: &str) {
    fields.split_whitespace().for_each(|field| assert!(object.get(field).is_some(), "{field} is not in {object}"));
}

#[cfg(target_os = "linux")]
impl Folder {
    /// Puts the driver in the folder, as `driver.so`.
    fn with_driver(self) -> Self {
        let driver = std::env::current_exe().unwrap().with_file_name("libwgcl_icd.so");
        std::os::unix::fs::symlink(driver, self.0.join("driver.so")).unwrap();
        self
    }
}

#[test]
fn devices_are_listed_or_their_absence_explained() {
    let folder = Folder::new("devices");
    assert!(folder.run("devices", &[]).unwrap().starts_with("0: "));
    assert!(folder.json("devices --json")["devices"][0]["max_work_group_size"].as_u64().unwrap() >= 256);
    assert!(folder.run("devices", &[("WGCL_LIMITS", "web")]).unwrap().contains("long emulated"));
    assert!(folder.run("devices", &[("WGCL_DEVICE", "abacus")]).unwrap_err().contains("but the adapters are 0: "));
    assert!(folder.run("devices --json", &[("WGPU_BACKEND", "gl")]).unwrap_err().contains("has no adapter"));
    assert!(folder.run("devices", &[("WGCL_MEMORY_BUDGET", "lots")]).unwrap_err().contains("such as 4MiB"));
}

#[test]
fn translation_keeps_names_and_describes_bindings() {
    let folder = Folder::new("translate");
    let wgsl = folder.run("translate k.cl -D STEP=2 -k saxpy -l 8x4", &[]).unwrap();
    assert!(wgsl.contains("fn saxpy") && wgsl.contains("@workgroup_size(8, 4"), "{wgsl}");
    let json = folder.json("translate k.cl -DSTEP=2 --json");
    let x = json["kernels"][0]["bindings"].as_array().unwrap().iter().find(|binding| binding["name"] == "x").unwrap();
    assert_eq!((x["type"].as_str(), x["argument"].as_u64()), (Some("read-only-storage"), Some(1)));
    assert!(folder.run("translate k.cl", &[]).unwrap_err().contains("k.cl:4:"));
    assert!(folder.run("translate absent.cl", &[]).unwrap_err().contains("cannot read absent.cl"));
}

#[test]
fn arrays_go_through_files() {
    let folder = Folder::new("run");
    folder.run("run k.cl -DSTEP=2 -k count -g 4 zeros --save out=x.npy", &[]).unwrap();
    let saxpy = |values: &str| folder.run(&format!("run k.cl -DSTEP=2 -k saxpy {values}"), &[]);
    assert_eq!(saxpy("-1.5 x.npy x.npy").unwrap(), "y = [0, -1, -2, -3]\n");
    assert_eq!(saxpy("-5e-1 x.npy zeros").unwrap(), "y = [0, -1, -2, -3]\n");
    fs::write(folder.0.join("v.cl"), "kernel void put(int2 v, global int2 *out) { *out = v; }").unwrap();
    assert_eq!(folder.run("run v.cl -1,2 zeros -g 1", &[]).unwrap(), "out = [-1, 2]\n");
    assert!(folder.run("run v.cl 1,2 x.npy", &[]).unwrap_err().contains("holds '<f4', but the kernel takes int"));
    assert!(saxpy("1 x.npy").unwrap_err().contains("takes (float a, float* x, float* y), but 2"));
    assert!(saxpy("one x.npy zeros").unwrap_err().contains("not a number of type float"));
    assert!(saxpy("1 k.cl zeros").unwrap_err().contains("k.cl, for float* x"));
}

#[test]
fn spirv_is_translated_and_run_with_integers_of_either_sign() {
    let folder = Folder::new("spirv");
    let mut assembler = Command::new("spirv-as");
    assembler.args(["../api/tests/api/collatz.spvasm", "-o"]).arg(folder.0.join("k.spv"));
    assert!(assembler.status().unwrap().success());
    assert!(folder.run("translate k.spv", &[]).unwrap().contains("fn k("));
    fs::write(folder.0.join("u.cl"), "kernel void u(global uint *x) { x[get_global_id(0)] = get_global_id(0) + 1; }")
        .unwrap();
    folder.run("run u.cl zeros:3 --save x=x.npy", &[]).unwrap();
    assert_eq!(folder.run("run k.spv x.npy", &[]).unwrap(), "x = [0, 1, 7]\n");
}

#[test]
fn a_header_that_is_too_long_or_too_deep_is_refused() {
    let folder = Folder::new("header");
    let refusal = |len: u32, header: &str| {
        fs::write(folder.0.join("x.npy"), [b"\x93NUMPY\x02\x00", &len.to_le_bytes()[..], header.as_bytes()].concat())
            .unwrap();
        folder.run("run k.cl -DSTEP=2 -k count x.npy", &[]).unwrap_err()
    };
    assert!(refusal(u32::MAX, "{}").contains("its header has 4294967295 bytes"));
    let deep = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {}1{}}}\n", "[".repeat(60), "]".repeat(60));
    assert!(refusal(deep.len() as u32, &deep).contains("61 brackets"));
}

#[cfg(unix)]
#[test]
fn exec_points_both_loaders_at_the_driver() {
    let folder = Folder::new("exec");
    let variables = folder.run("exec --check --driver k.cl -- env", &[]).unwrap();
    for wanted in ["WGCL_CHECK=1", "OCL_ICD_VENDORS=/", "OCL_ICD_FILENAMES=/"] {
        assert!(variables.contains(wanted), "{variables}");
    }
    assert!(folder.run("exec --driver absent.so -- env", &[]).unwrap_err().contains("there is no driver"));
    assert!(folder.run("completions bash", &[]).unwrap().contains("translate"));
}

/// Scripts depend on these, so none may go.
#[test]
fn every_released_flag_field_and_variable_remains() {
    let folder = Folder::new("released");
    let source = "-D STEP=2 -I . --options -cl-std=CL3.0";
    for line in [
        "--version".to_owned(),
        "help exec".into(),
        format!("translate k.cl {source} --kernel count --local 4,2 --native --bindings b.json"),
        format!("run k.cl {source} --kernel count --global 4 --local 2 --save out=a.npy --check zeros"),
        format!("run k.cl {source} -k saxpy -g 2x1 -l 1x1 -s y=b.npy 1 a.npy zeros:2x2"),
        format!("exec --check --trace t.json --driver k.cl -- {} --version", env!("CARGO_BIN_EXE_wgcl")),
    ] {
        folder.run(&line, &[]).unwrap_or_else(|error| panic!("{line}: {error}"));
    }
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}"), &[]).unwrap().contains("devices"));
    }

    let (listing, translation) = (folder.json("devices --json"), folder.json("translate k.cl -DSTEP=2 --json"));
    has(&listing, "devices missing");
    has(
        &listing["devices"][0],
        "index name vendor type backend driver compute_units memory_bytes max_buffer_bytes local_memory_bytes
         max_work_group_size max_work_item_sizes types gpu_timestamps extensions",
    );
    has(&listing["devices"][0]["types"], "long double half");
    has(&translation["kernels"][0], "name entry_point local_size bindings parameters constants wgsl");
    has(&translation["kernels"][0]["bindings"][0], "group binding type role argument name");

    for variable in ["WGCL_DEVICE_TYPE", "WGCL_LIMITS", "WGCL_DEADLOCK_TIMEOUT", "WGCL_MEMORY_BUDGET", "WGCL_DEVICE"] {
        assert!(folder.run("devices", &[(variable, "nonsense")]).unwrap_err().contains(variable));
    }
}
