//! Gives a call the results of an earlier one with the same arguments. The calls that linking leaves are pure.
//!
//! So the sine and the cosine of one angle share their work, which a driver cannot do across their branches.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Gives `None` if no call is repeated.
pub(crate) fn run(function: &Function) -> Option<Function> {
    let mut pass = RepeatedCalls::default();
    pass.scan(&function.body);
    (!pass.earlier.is_empty()).then(|| rewrite(function, &mut pass))
}

#[derive(Default)]
struct RepeatedCalls<'f> {
    /// The calls whose results are visible, by callee and arguments.
    visible: FxHashMap<(&'f Symbol, &'f [Value]), &'f [Value]>,
    /// For each repeated call, the results that it takes.
    earlier: FxHashMap<EffectId, &'f [Value]>,
}

impl<'f> RepeatedCalls<'f> {
    fn scan(&mut self, region: &'f Region) {
        let mut made_here = Vec::new();
        for node in &region.nodes {
            match node {
                Node::Effect(effect) => {
                    let Action::Call(callee) = &effect.action else { continue };
                    let call = (callee, &effect.args[..]);
                    if let Some(results) = self.visible.get(&call) {
                        self.earlier.insert(effect.id, results);
                    } else {
                        self.visible.insert(call, &effect.results);
                        made_here.push(call);
                    }
                }
                Node::Control(control) => control.arms.iter().for_each(|arm| self.scan(arm)),
                Node::Let(_) => {}
            }
        }
        for call in made_here {
            self.visible.remove(&call);
        }
    }
}

impl Rewrite for RepeatedCalls<'_> {
    fn effect(&mut self, cx: &mut Rewriter, effect: &Effect) -> Values {
        match self.earlier.get(&effect.id) {
            Some(results) => cx.all(results),
            None => cx.copy_effect(self, effect),
        }
    }
}
