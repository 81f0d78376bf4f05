//! `wgcl-writers CASE.cl...` translates each kernel for Vulkan, DX12 and Metal, and passes it through naga's writer for
//! that back end, with only the capabilities that the back end has.

use anyhow::{Context, Result, ensure};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo};
use wgcl_shaders::{Features, Target};
use wgcl_writers::{LIMITS, translate};

struct Backend {
    name: &'static str,
    target: Target,
    capabilities: fn() -> Capabilities,
    write: fn(&naga::Module, &ModuleInfo) -> Result<()>,
}

const RICH: Features = Features { int64: true, float16: true, subgroups: true, ..Features::WEB };

const fn target(features: Features) -> Target {
    Target { features, limits: LIMITS, ..Target::WEB }
}

const BACKENDS: [Backend; 4] = [
    Backend {
        name: "SPIR-V",
        target: target(Features { float64: true, atomics64: true, ..RICH }),
        capabilities: spv::supported_capabilities,
        write: |module, info| {
            Ok(spv::write_vec(module, info, &spv::Options { lang_version: (1, 3), ..Default::default() }, None)
                .map(drop)?)
        },
    },
    Backend {
        name: "HLSL for FXC",
        target: target(Features::WEB),
        capabilities: || Capabilities::IMMEDIATES,
        write: |module, info| write_hlsl(module, info, hlsl::ShaderModel::V5_1),
    },
    Backend {
        name: "HLSL for DXC",
        target: target(Features { atomics64: true, ..RICH }),
        capabilities: hlsl::supported_capabilities,
        write: |module, info| write_hlsl(module, info, hlsl::ShaderModel::V6_6),
    },
    Backend {
        name: "MSL",
        target: target(Features { robust_buffers: false, ..RICH }),
        capabilities: msl::supported_capabilities,
        write: |module, info| {
            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let (_, written) = msl::write_string(module, info, &options, &Default::default())?;
            Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
        },
    },
];

fn write_hlsl(module: &naga::Module, info: &ModuleInfo, shader_model: hlsl::ShaderModel) -> Result<()> {
    let options = hlsl::Options { shader_model, immediates_target: Some(Default::default()), ..Default::default() };
    let written = hlsl::Writer::new(String::new(), &options, &Default::default()).write(module, info, None)?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

/// Gives the number of kernels that were written.
fn write_case(name: &str, text: &str, backend: &Backend) -> Result<usize> {
    let kernels = translate(name, text, &backend.target, (backend.capabilities)())?;
    for kernel in &kernels {
        (backend.write)(&kernel.module, &kernel.info).context(kernel.name.clone())?;
    }
    Ok(kernels.len())
}

fn main() -> Result<()> {
    for backend in &BACKENDS {
        let mut kernels = 0;
        for file in std::env::args().skip(1) {
            kernels += write_case(&file, &std::fs::read_to_string(&file)?, backend)
                .context(format!("{file}, as {}", backend.name))?;
        }
        ensure!(kernels > 0, "expected the files of the corpus");
        println!("{kernels} kernels written as {}", backend.name);
    }
    Ok(())
}
