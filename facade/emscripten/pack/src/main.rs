//! `wgcl-pack DRIVER.wasm BINDINGS.js FOLDER` makes a library for Emscripten of the C driver.
//!
//! It writes the driver's JavaScript bindings, and in the folder `libOpenCL.a`, the `library.js` that starts it, and
//! the flags that link with them.

mod driver;
mod object;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::driver::Driver;

fn main() -> Result<()> {
    let [_, module, bindings, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("expected DRIVER.wasm, BINDINGS.js and FOLDER")
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    let mut output =
        bindgen.input_path(module).bundler(true)?.keep_lld_exports(true).remove_name_section(true).generate_output()?;
    // For a bundler, the main file only instantiates the module, and this one holds its imports.
    fs::write(bindings, output.start().context("wasm-bindgen gave no bindings")?)?;

    let (driver, folder) = (Driver::adapt(output.wasm_mut())?, Path::new(folder));
    fs::write(folder.join("libOpenCL.a"), archive("wgcl.o", &object::encode(&driver)))?;
    let library = include_str!("../library.js.in")
        .replace("@GLOBAL_BASE@", &driver.memory_end.to_string())
        .replace("@TABLE_BASE@", &driver.table_end.to_string());
    fs::write(folder.join("library.js"), library)?;
    Ok(fs::write(folder.join("link-flags.txt"), link_flags(&driver).join("\n") + "\n")?)
}

fn link_flags(driver: &Driver) -> Vec<String> {
    // Programs expect the stack that Linux gives them, and Emscripten's 64 KiB overflow silently.
    let fixed = ["-sJSPI", "-Wno-experimental", "-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=8MB"].map(String::from);
    // Rounded, they stay the same from one release to the next, for whoever has copied the flags.
    let (memory, table) = (driver.memory_end.next_multiple_of(4 << 20), driver.table_end.next_multiple_of(4096));
    let bases = [format!("-sGLOBAL_BASE={memory}"), format!("-sTABLE_BASE={table}")];
    let wrapped = driver.entry_points.iter().filter_map(|function| function.name.strip_prefix("__wrap_"));
    fixed.into_iter().chain(bases).chain(wrapped.map(|name| format!("-Wl,--wrap={name}"))).collect()
}

/// An archive with one member. The linker needs no index.
fn archive(name: &str, member: &[u8]) -> Vec<u8> {
    let header =
        format!("!<arch>\n{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, member.len());
    [header.as_bytes(), member, &b"\n"[..member.len() % 2]].concat()
}
