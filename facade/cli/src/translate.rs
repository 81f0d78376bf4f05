//! `wgcl translate`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wgcl::{Platform, Translation};

use crate::{Sizes, SourceFile};

#[derive(clap::Args)]
#[command(after_help = "Each kernel is a WGSL module of its own. The output suits any browser, and needs no GPU.")]
pub struct Translate {
    #[command(flatten)]
    source: SourceFile,
    /// Translate only this kernel
    #[arg(short, long)]
    kernel: Option<String>,
    /// The work-group size, for kernels that do not require one
    #[arg(short, long, value_name = "SIZES", default_value = "64")]
    local: Sizes,
    /// Use what this machine's best device has, such as 64-bit types
    #[arg(long)]
    native: bool,
    /// Print JSON, with each kernel's WGSL, bindings and parameters
    #[arg(long)]
    json: bool,
    /// Also write each kernel's bindings and parameters to this file, as JSON
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,
}

impl Translate {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let platform = self.native.then(Platform::new).transpose()?;
        let device = platform.as_ref().map(|platform| &platform.devices()[0]);
        let local = std::array::from_fn(|d| self.local.0.get(d).map_or(1, |&size| size.try_into().unwrap_or(u32::MAX)));
        let mut kernels = self.source.read()?.translate(device, local)?;
        ensure!(!kernels.is_empty(), "{} has no kernel", self.source.file.display());
        eprint!("{}", kernels[0].log);
        if let Some(wanted) = &self.kernel {
            let known: Vec<String> = kernels.iter().map(|translation| translation.kernel.clone()).collect();
            kernels.retain(|translation| translation.kernel == *wanted);
            ensure!(!kernels.is_empty(), "there is no kernel {wanted}; there are {}", known.join(", "));
        }

        let to_json = |with_wgsl| json!({ "kernels": kernels.iter().map(|kernel| describe(kernel, with_wgsl)).collect::<Vec<_>>() });
        if let Some(file) = &self.bindings {
            std::fs::write(file, format!("{:#}\n", to_json(false)))
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        if self.json {
            return Ok(writeln!(out, "{:#}", to_json(true))?);
        }
        for Translation { kernel, wgsl, .. } in &kernels {
            if kernels.len() > 1 {
                writeln!(out, "// ---- The module of kernel {kernel} ----\n")?;
            }
            writeln!(out, "{wgsl}")?;
        }
        Ok(())
    }
}

fn describe(translation: &Translation, with_wgsl: bool) -> Value {
    let bindings = translation.bindings.iter().enumerate().map(|(number, binding)| {
        let (index, name) = binding.argument.clone().unzip();
        json!({ "group": 0, "binding": number, "type": binding.buffer_type, "role": binding.role, "argument": index, "name": name })
    });
    let mut description = json!({
        "name": translation.kernel,
        "entry_point": translation.entry_point,
        "local_size": translation.local_size,
        "bindings": bindings.collect::<Vec<_>>(),
        "parameters": translation.parameters,
        "constants": translation.constants,
        "variables": translation.variables,
    });
    if with_wgsl {
        description["wgsl"] = translation.wgsl.as_str().into();
    }
    description
}
