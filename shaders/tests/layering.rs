//! The folders of the compiler import one another in one direction.

use std::fs;
use std::path::Path;

/// Each may import only those before it.
const LAYERS: [&str; 16] = [
    "limits",
    "ir",
    "target",
    "abi",
    "analysis",
    "front",
    "link",
    "wgsl",
    "passes::opt",
    "passes::exec",
    "passes::memory",
    "passes::legalize",
    "passes::quirks",
    "pipeline",
    "compare",
    "program",
];

fn layer_of(path: &str) -> Option<usize> {
    let is_within =
        |layer: &&str| path.strip_prefix(layer).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    LAYERS.iter().position(is_within)
}

fn check(root: &Path, path: &Path) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| check(root, &entry.unwrap().path()));
    }
    let parts: Vec<_> = path.strip_prefix(root).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
    let module = parts.join("::");
    if ["lib.rs", "passes::mod.rs"].contains(&module.as_str()) || module.ends_with("tests.rs") {
        return;
    }
    let (own, text) = (layer_of(&module).expect(&module), fs::read_to_string(path).unwrap());
    for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for imported in line.split("crate::").skip(1) {
            assert!(layer_of(imported).is_some_and(|layer| layer <= own), "{module} may not have `{line}`");
        }
    }
}

#[test]
fn no_folder_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    check(&root, &root);
}
