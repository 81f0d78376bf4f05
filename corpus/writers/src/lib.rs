//! Translates the corpus for adapters that are not there.

use anyhow::{Context, Result, anyhow};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgcl_shaders::{Binding, Limits, NoIncludes, Source, Target, Variant, compile, link};

/// The runtime packs buffers that exceed the bindings; here each gets its own.
pub const LIMITS: Limits = Limits { immediate_bytes: 128, storage_buffers: 64, ..Limits::WEB };

/// A kernel that is ready for one of naga's writers.
pub struct Kernel {
    /// Its name in the source.
    pub name: String,
    /// Its WGSL, parsed.
    pub module: naga::Module,
    /// What validation found.
    pub info: ModuleInfo,
    /// The bindings of group 0.
    pub bindings: Vec<Binding>,
}

/// The kernels of a case, validated with only these capabilities. A case that does not apply to the target has none.
pub fn translate(name: &str, text: &str, target: &Target, capabilities: Capabilities) -> Result<Vec<Kernel>> {
    let directives =
        |word: &'static str| text.lines().filter_map(move |line| line.strip_prefix("//! ")?.strip_prefix(word));
    let extensions = target.extensions();
    if directives("error ").count() > 0 || directives("needs ").any(|need| !extensions.contains(&need)) {
        return Ok(Vec::new());
    }
    let source = Source { name, text: text.as_bytes(), options: directives("options ").next().unwrap_or_default() };
    let program = link(&[compile(source, &mut NoIncludes, target)?], "")?;
    let kernels = program.kernels().iter().enumerate().map(|(index, kernel)| {
        let variant = Variant::typical(kernel, kernel.required_local_size.unwrap_or([64, 1, 1]), 1024);
        let translate = || -> Result<Kernel> {
            let shader = program.specialize(index, &variant, target)?;
            let wgsl = &shader.wgsl;
            let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
            let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
            let info = info.map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
            Ok(Kernel { name: kernel.name.clone(), module, info, bindings: shader.bindings })
        };
        translate().context(kernel.name.clone())
    });
    kernels.collect()
}
