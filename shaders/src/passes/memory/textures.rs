//! Says which texture and which sampler each filtered read uses, since WGSL cannot choose them at run time.

use crate::abi::{ArgVariant, Variant};
use crate::ir::*;

pub(crate) fn is_unbound(action: &Action) -> bool {
    *action == Action::Sample(None)
}

pub(crate) fn run(function: &Function, variant: &Variant) -> Function {
    let textures = (0..).zip(&variant.args).filter_map(|(arg, variant)| match *variant {
        ArgVariant::Image { texture: Some(kind), .. } => Some((arg, kind)),
        _ => None,
    });
    rewrite(function, &mut Textures(textures.collect()))
}

/// The arguments that have textures.
struct Textures(Vec<(u16, TextureKind)>);

impl Rewrite for Textures {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        if !is_unbound(&effect.action) {
            return cx.copy_effect(self, effect);
        }
        // Both choices are nearly always constants, and then only the one read is built.
        let (args, b, channels) = (cx.all(&effect.args), &mut *cx.b, [Ty::F32; 4]);
        let cases = self.0.iter().map(|&(arg, _)| vec![Sampling::texture_number(arg)]).collect();
        let (repeats, label) = (b.binary_with(Op::Ne, args[1], 0), b.open_switch(args[0], cases, &channels));
        for &(arg, kind) in &self.0 {
            let colour = b.if_else(repeats, &channels, |b, repeats| {
                let coordinates = &args[2..][..kind.coordinates()];
                b.act(Action::Sample(Some(Sampling { arg, kind, repeats })), coordinates, &channels)
            });
            b.break_to(label, &colour);
            b.next_arm();
        }
        b.close()
    }
}
