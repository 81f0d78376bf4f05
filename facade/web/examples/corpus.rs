//! The kernel corpus as a module for the browser tests.

#![cfg(target_family = "wasm")]

use wasm_bindgen::prelude::*;
use wgcl_corpus::{CASES, Runner};

/// Runs every case. Gives the summary, and throws it if any failed.
#[wasm_bindgen]
pub async fn run(check: bool) -> Result<String, JsError> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let runner =
        Runner::new(wgcl::Options::new().check(check)).await.map_err(|error| JsError::new(&error.to_string()))?;
    let summary = runner.run_all(CASES.iter().copied()).await;
    if summary.failures.is_empty() { Ok(summary.to_string()) } else { Err(JsError::new(&summary.to_string())) }
}

/// What the calls that would block say instead.
#[wasm_bindgen]
pub fn block() -> Option<String> {
    wgcl::Context::on_best_device().err().map(|error| error.to_string())
}
