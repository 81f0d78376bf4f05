//! What a program was built from, for a watcher.

use super::Program;
use crate::Device;

/// One translation unit.
#[derive(Hash)]
pub struct UnitText<'a> {
    /// Its name in messages.
    pub name: &'a str,
    /// Its OpenCL C.
    pub text: &'a [u8],
    /// Its build options.
    pub options: &'a str,
    /// The path and contents of each file that it includes.
    pub includes: Vec<(&'a str, &'a [u8])>,
}

impl Program {
    /// The units and the linker's options, unless some of the program is not OpenCL C.
    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn text(&self, device: &Device) -> Option<(Vec<UnitText<'_>>, &str)> {
        let binary = &self.builds.iter().find(|build| build.device == *device)?.binary;
        let units = binary.sources.iter().map(|source| {
            let includes = source.files.0.iter().filter_map(|(path, text)| Some((path.as_str(), text.as_deref()?)));
            let (name, text, options) = (&source.name, &source.text, &source.options);
            (!is_spirv(text)).then(|| UnitText { name, text, options, includes: includes.collect() })
        });
        Some((units.collect::<Option<_>>()?, &binary.link_options))
    }
}

fn is_spirv(text: &[u8]) -> bool {
    const MAGIC: u32 = 0x0723_0203;
    text.starts_with(&MAGIC.to_le_bytes()) || text.starts_with(&MAGIC.to_be_bytes())
}
