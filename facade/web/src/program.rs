//! Sources, programs, kernels and their arguments.

use wasm_bindgen::prelude::*;
use wgcl::internal::Value;
use wgcl::internal::shaders::ir::Space;
use wgcl::internal::shaders::{ArgInfo, ArgKind};
use wgcl::{Addressing, BindingInfo, Filter, Sampler, Translation};

use crate::context::Context;
use crate::memory::{Memory, Object};
use crate::{Result, array, object};

/// OpenCL C or SPIR-V, with its options.
#[wasm_bindgen]
pub struct Source(wgcl::Source);

#[wasm_bindgen]
impl Source {
    /// `headers` holds a name and a text for each.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, name: &str, options: &str, headers: Vec<String>) -> Source {
        let source = wgcl::Source::new(text).name(name).options(options);
        Source(headers.as_chunks().0.iter().fold(source, |source, [name, text]| source.header(name, text)))
    }

    /// A SPIR-V module.
    pub fn spirv(module: &[u8], options: &str) -> Source {
        Source(wgcl::Source::spirv(module).options(options))
    }

    /// Sets a specialisation constant.
    pub fn specialize(self, id: u32, value: &[u8]) -> Source {
        Source(self.0.specialize_bytes(id, value))
    }

    /// Builds it for a context.
    pub fn build(self, context: &Context) -> Result<Program> {
        Ok(Program(wgcl::Program::build(&context.0, self.0)?))
    }

    /// Translates each kernel for any browser.
    pub fn translate(self, x: u32, y: u32, z: u32) -> Result<JsValue> {
        Ok(array(self.0.translate(None, [x, y, z])?.into_iter().map(describe)))
    }
}

fn describe(translation: Translation) -> JsValue {
    let binding = |BindingInfo { role, buffer_type, argument, .. }| {
        object([
            ("role", role.into()),
            ("type", buffer_type.into()),
            ("argument", argument.map(|(_, name)| name).into()),
        ])
    };
    object([
        ("kernel", translation.kernel.into()),
        ("wgsl", translation.wgsl.into()),
        ("entryPoint", translation.entry_point.into()),
        ("localSize", array(translation.local_size)),
        ("bindings", array(translation.bindings.into_iter().map(binding))),
        ("parameters", array(translation.parameters)),
        ("constants", js_sys::Uint8Array::from(&translation.constants[..]).into()),
        ("variables", js_sys::Uint8Array::from(&translation.variables[..]).into()),
        ("log", translation.log.into()),
    ])
}

/// A built program.
#[wasm_bindgen]
pub struct Program(wgcl::Program);

#[wasm_bindgen]
impl Program {
    /// Warnings and notes.
    pub fn log(&self) -> String {
        self.0.log()
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> Vec<String> {
        self.0.kernel_names().map(String::from).collect()
    }

    /// One of its kernels.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel(self.0.kernel(name)?))
    }
}

/// A kernel and its present arguments.
#[wasm_bindgen]
pub struct Kernel(pub(crate) wgcl::Kernel);

#[wasm_bindgen]
impl Kernel {
    /// What each parameter takes.
    pub fn parameters(&self) -> JsValue {
        let describe = |ArgInfo { name, type_name, kind, is_signless, .. }: &ArgInfo| {
            let (kind, element) = match *kind {
                ArgKind::Value { scalar, lanes } => ("value", Some((scalar, lanes))),
                ArgKind::Pointer { space: Space::Local, element, .. } => ("local", element),
                ArgKind::Pointer { element, .. } => ("buffer", element),
                ArgKind::Struct { .. } => ("struct", None),
                ArgKind::Image { .. } => ("image", None),
                ArgKind::Sampler => ("sampler", None),
            };
            let lanes = element.map(|element| element.1).into();
            let scalar = element.map_or(JsValue::UNDEFINED, |element| element.0.name().into());
            let always = [
                ("name", name.into()),
                ("type", type_name.into()),
                ("kind", kind.into()),
                ("scalar", scalar),
                ("lanes", lanes),
            ];
            object(always.into_iter().chain(is_signless.then(|| ("signless", true.into()))))
        };
        array(self.0.info().args.iter().map(describe))
    }

    /// Sets a scalar, vector or struct.
    pub fn set_bytes(&self, index: usize, bytes: &[u8]) -> Result<()> {
        Ok(self.0.set_value(index, Value::Bytes(bytes))?)
    }

    /// Sets a `half` or a vector of them, which JavaScript may have no array for.
    pub fn set_halves(&self, index: usize, values: &[f64]) -> Result<()> {
        self.set_bytes(
            index,
            &values.iter().flat_map(|&value| half::f16::from_f64(value).to_le_bytes()).collect::<Vec<_>>(),
        )
    }

    /// Sets a buffer or an image.
    pub fn set_memory(&self, index: usize, memory: &Memory) -> Result<()> {
        Ok(match &memory.0 {
            Object::Buffer(buffer) => self.0.set_arg(index, buffer),
            Object::Image(image) => self.0.set_arg(index, image),
        }?)
    }

    /// Sets a null pointer.
    pub fn set_null(&self, index: usize) -> Result<()> {
        Ok(self.0.set_value(index, Value::Null)?)
    }

    /// Sets the size of local memory.
    pub fn set_local(&self, index: usize, bytes: f64) -> Result<()> {
        Ok(self.0.set_value(index, Value::Local(bytes as u64))?)
    }

    /// Sets a sampler. `addressing` counts through OpenCL's modes.
    pub fn set_sampler(&self, index: usize, normalized: bool, addressing: usize, linear: bool) -> Result<()> {
        use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
        let modes = [Addressing::None, ClampToEdge, Clamp, Repeat, MirroredRepeat];
        let mode = *modes
            .get(addressing)
            .ok_or_else(|| crate::invalid(wgcl::Code::INVALID_VALUE, "no such addressing mode"))?;
        Ok(self
            .0
            .set_arg(index, Sampler::new(normalized, mode, if linear { Filter::Linear } else { Filter::Nearest }))?)
    }
}
