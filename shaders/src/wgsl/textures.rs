//! Declares textures and samplers, and spells the reads of them.

use std::collections::BTreeMap;

use super::expression::{Expression, call};
use super::names::Names;
use super::text::{Statement, line};
use crate::abi::{Binding, KernelInfo};
use crate::ir::{Sampling, TextureKind};

/// The names of those that a module uses.
#[derive(Default)]
pub(super) struct Textures {
    /// By argument.
    textures: BTreeMap<(u16, TextureKind), String>,
    /// By whether they repeat.
    samplers: BTreeMap<bool, String>,
}

impl Textures {
    pub fn add(&mut self, Sampling { arg, kind, repeats }: Sampling) {
        self.textures.insert((arg, kind), String::new());
        self.samplers.insert(repeats, String::new());
    }

    pub fn declare(&mut self, kernel: &KernelInfo, names: &mut Names, bindings: &mut Vec<Binding>) -> Vec<Statement> {
        let mut declarations = Vec::new();
        let mut declare = |binding: Binding, wanted: &str, ty: &str| {
            let name = names.claim(wanted);
            declarations.push(line(format!("@group(0) @binding({}) var {name}: {ty};", bindings.len())));
            bindings.push(binding);
            name
        };
        for (&(arg, kind), name) in &mut self.textures {
            let ty = match kind {
                TextureKind::Plane => "texture_2d<f32>",
                TextureKind::Layers => "texture_2d_array<f32>",
                TextureKind::Volume => "texture_3d<f32>",
            };
            let wanted = format!("{}_texture", kernel.args[usize::from(arg)].name);
            *name = declare(Binding::Texture { arg, kind }, &wanted, ty);
        }
        for (&repeats, name) in &mut self.samplers {
            *name = declare(Binding::Sampler { repeats }, if repeats { "repeating" } else { "clamping" }, "sampler");
        }
        declarations
    }

    pub fn sample(&self, Sampling { arg, kind, repeats }: Sampling, at: &[Expression]) -> Expression {
        let place = match kind {
            TextureKind::Plane => call("vec2<f32>", &[&at[0], &at[1]]).text,
            TextureKind::Layers => format!("{}, i32({})", call("vec2<f32>", &[&at[0], &at[1]]).text, at[2].text),
            TextureKind::Volume => call("vec3<f32>", &[&at[0], &at[1], &at[2]]).text,
        };
        let (texture, sampler) = (&self.textures[&(arg, kind)], &self.samplers[&repeats]);
        Expression::atom(format!("textureSampleLevel({texture}, {sampler}, {place}, 0.0)"))
    }
}
