//! Finds the source of the workspace's `opencl-sys`, and writes the declarations of its modules.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../../Cargo.lock");
    if env::var("CARGO_CFG_TARGET_FAMILY")? != "wasm" {
        return Ok(());
    }
    let mut cargo = Command::new(env::var("CARGO")?);
    let output = cargo.args(["metadata", "--format-version=1", "--filter-platform", &env::var("HOST")?]).output()?;
    let metadata = String::from_utf8(output.stdout)?;
    let mut targets = metadata.split(r#""name":"opencl_sys","src_path":""#).skip(1);
    let root = targets.next().and_then(|rest| rest.split('"').next());
    let root = root.ok_or_else(|| format!("Cargo knows no opencl-sys: {}", String::from_utf8_lossy(&output.stderr)))?;

    let mut declarations = String::new();
    for line in fs::read_to_string(root)?.lines() {
        if let Some(name) = line.trim_start_matches("pub ").strip_prefix("mod ").and_then(|it| it.strip_suffix(';')) {
            declarations += &format!("#[path = {:?}]\n{line}\n", Path::new(root).with_file_name(format!("{name}.rs")));
        } else if line.starts_with("pub use ") {
            declarations += &format!("{line}\n");
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("modules.rs"), declarations)?)
}
