//! `wgcl-bindgen MODULE.wasm FOLDER` does what `wasm-bindgen --target web` does. Built from the workspace's lock file,
//! it always has the version that the module needs.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("expected MODULE.wasm and FOLDER")
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(module)
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .omit_default_module_path(false)
        .generate(folder)
}
