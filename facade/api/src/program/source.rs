//! One translation unit, and the files that it includes.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::Pod;
use wgcl_shaders::{BuildError, Includes, Specializations, Target, Unit};

use crate::system;

/// OpenCL C text or a SPIR-V module, with its build options. A string converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Source {
    pub(super) name: String,
    pub(super) text: Arc<[u8]>,
    pub(super) options: String,
    pub(super) files: Files,
    pub(super) is_spirv: bool,
    pub(super) specializations: Specializations,
}

/// Every path that is given or was looked for, and what was there. A path that is not among them is read from disk
/// and joins them, so that a binary never depends on files that may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Files(pub BTreeMap<String, Option<Arc<[u8]>>>);

impl Source {
    /// OpenCL C, with no options.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let (options, files, specializations) = Default::default();
        Self { name: "<source>".into(), text: text.as_ref().into(), options, files, is_spirv: false, specializations }
    }

    /// A SPIR-V module for OpenCL, with no options.
    pub fn spirv(module: impl AsRef<[u8]>) -> Self {
        Self { is_spirv: true, ..Self::new(module) }
    }

    /// Sets the module's specialisation constant with this `SpecId`. A `bool` is given as a `u8`, and a `half` as its
    /// bits. The build fails if there is no such constant, or if it has another size.
    pub fn specialize(self, id: u32, value: impl Pod) -> Self {
        self.specialize_bytes(id, bytemuck::bytes_of(&value))
    }

    #[cfg_attr(feature = "internal", visibility::make(pub), doc(hidden))]
    pub(crate) fn specialize_bytes(mut self, id: u32, bytes: &[u8]) -> Self {
        self.specializations.insert(id, bytes.into());
        self
    }

    /// Sets the file name that messages show, and beside which `#include "..."` looks.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets OpenCL's build options, such as `-D N=4 -I include -cl-fast-relaxed-math`.
    pub fn options(self, options: impl Into<String>) -> Self {
        Self { options: options.into(), ..self }
    }

    /// Provides a file for `#include` to find under `name`, ahead of any on disk. The first of one name is used.
    pub fn header(mut self, name: &str, text: impl AsRef<[u8]>) -> Self {
        self.files.0.entry(key(name).into()).or_insert_with(|| Some(text.as_ref().into()));
        self
    }

    pub(super) fn compile(&mut self, target: &Target) -> Result<Unit, BuildError> {
        self.compile_with("", target)
    }

    /// `extra_options` follow its own, and are no part of a binary.
    pub(super) fn compile_with(&mut self, extra_options: &str, target: &Target) -> Result<Unit, BuildError> {
        let options =
            if extra_options.is_empty() { &self.options } else { &format!("{} {extra_options}", self.options) };
        if self.is_spirv {
            return wgcl_shaders::compile_spirv(&self.text, &self.specializations, options, target);
        } else if !self.specializations.is_empty() {
            return Err(BuildError::Source("error: only SPIR-V has specialisation constants\n".into()));
        }
        let source = wgcl_shaders::Source { name: &self.name, text: &self.text, options };
        wgcl_shaders::compile(source, &mut self.files, target)
    }
}

impl Includes for Files {
    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let from_disk = || system::read_file(path).map(Arc::from);
        self.0.entry(key(path).into()).or_insert_with(from_disk).as_deref().map(<[u8]>::to_vec)
    }
}

fn key(path: &str) -> &str {
    path.trim_start_matches("./")
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Source {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}
