//! Lists the cases, so that they travel inside the program to machines and browsers that lack the files.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cases");
    let entries = fs::read_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("cases"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut list = String::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "cl")) {
        // Another checkout may share this output, so it holds no absolute path.
        let name = path.file_stem().unwrap_or_default();
        writeln!(
            list,
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cases/", {name:?}, ".cl"))),"#
        )?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("cases.rs"), format!("&[{list}]"))?)
}
