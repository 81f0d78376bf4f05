//! The workloads of `wgcl bench`, as a module for the playground's benchmark page.

#![cfg(target_family = "wasm")]

use wasm_bindgen::prelude::*;
use wgcl_benches::{Plan, Results, Rig, RustRig, Scale};

const ROUNDS: u32 = 5;

/// Runs the workloads whose names contain one of `only`, or all, and gives the JSON that `wgcl bench --merge` reads.
/// Before each, `progress` gets the JSON so far, the workload's name and the number in all.
#[wasm_bindgen]
pub async fn run(only: Vec<String>, scale: Option<String>, progress: js_sys::Function) -> Result<String, JsError> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    measure(only, scale, progress).await.map_err(|error| JsError::new(&format!("{error:#}")))
}

async fn measure(only: Vec<String>, scale: Option<String>, progress: js_sys::Function) -> anyhow::Result<String> {
    let platform = wgcl::Platform::request(wgcl::Options::new()).await?;
    let device = &platform.devices()[0];
    let rigs: [Box<dyn Rig>; 1] = [Box::new(RustRig::new(device).await?)];
    let scale = scale.map_or(Ok(Scale::for_device(device)), |name| name.parse())?;
    let show = |so_far: &Results, name: &str, total: usize| {
        let json = serde_json::to_string(so_far).unwrap_or_default();
        // The run is worth finishing even if it cannot be shown.
        let _ = progress.call3(&JsValue::NULL, &json.into(), &name.into(), &total.into());
    };
    Ok(serde_json::to_string(
        &wgcl_benches::run(&rigs, &Plan { models: false, only, scale, rounds: ROUNDS }, show).await?,
    )?)
}
