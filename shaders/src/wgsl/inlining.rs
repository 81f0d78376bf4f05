//! Chooses the values that are written where they are used, rather than given a `let`.

use crate::ir::*;

/// Expressions nest no deeper than this, for the reader and for compilers that recurse.
const MAX_DEPTH: u8 = 6;

/// Where a value is used, if that is in one place only.
#[derive(Clone, Copy, Default)]
struct Use {
    count: u32,
    region: usize,
    /// The number of writes and constructs that follow the statement in its region.
    epoch: u32,
    depth: u8,
    /// It is handed to a variable, which will bear the name.
    assigned: bool,
}

struct Chooser<'f> {
    function: &'f Function,
    uses: Vec<Use>,
    inlined: Vec<bool>,
    regions: usize,
}

/// Gives, by value, whether it is inlined.
pub(super) fn choose(function: &Function) -> Vec<bool> {
    let count = function.values.len();
    let mut chooser = Chooser { function, uses: vec![Use::default(); count], inlined: vec![false; count], regions: 0 };
    chooser.region(&function.body);
    chooser.inlined
}

impl Chooser<'_> {
    fn note(&mut self, values: &[Value], at: Use) {
        for value in values {
            self.uses[value.index()] = Use { count: self.uses[value.index()].count + 1, ..at };
        }
    }

    /// Decides on a value, and gives the place at which its operands are used.
    fn decide(&mut self, value: Value, here: Use, reads_memory: bool) -> Use {
        let used = self.uses[value.index()];
        let anonymous = self.function.name_of(value).is_none() || used.assigned;
        let movable = used.region == here.region && (!reads_memory || used.epoch == here.epoch);
        self.inlined[value.index()] = used.count == 1 && anonymous && movable && used.depth < MAX_DEPTH;
        if self.inlined[value.index()] { Use { depth: used.depth + 1, assigned: false, ..used } } else { here }
    }

    /// Walks backward, so that all uses of a value are known when its definition comes.
    fn region(&mut self, region: &Region) {
        self.regions += 1;
        let mut here = Use { region: self.regions, ..Use::default() };
        self.note(region.exit.values(), Use { assigned: true, ..here });
        for node in region.nodes.iter().rev() {
            match node {
                &Node::Let(value) => {
                    let at = self.decide(value, here, false);
                    self.note(self.function.operands(value), at);
                }
                Node::Effect(effect) => {
                    let at = match (&effect.action, &effect.results[..]) {
                        (action, &[result]) if !action.has_effects() => self.decide(result, here, true),
                        (action, _) => {
                            here.epoch += u32::from(action.has_effects());
                            here
                        }
                    };
                    self.note(&effect.args, at);
                }
                Node::Control(control) => {
                    control.arms.iter().for_each(|arm| self.region(arm));
                    here.epoch += 1;
                    self.note(control.condition().as_slice(), here);
                    if let ControlKind::Loop { inits, .. } = &control.kind {
                        self.note(inits, Use { assigned: true, ..here });
                    }
                }
            }
        }
    }
}
