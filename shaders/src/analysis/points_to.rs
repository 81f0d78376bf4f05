//! Finds the objects that each pointer may point into.

use smallvec::SmallVec;

use super::{Flow, Origin};
use crate::ir::{Action, Def, Effect, Input, ObjectId, Op, Param, Ty, Value};

/// What a pointer may point into.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointees {
    pub objects: SmallVec<[ObjectId; 2]>,
    /// It came out of memory or arithmetic, so it may point into any buffer, constant or escaped variable.
    pub unknown: bool,
}

/// The pointees of every pointer in a function.
pub(crate) struct PointsTo {
    pointees: Vec<Pointees>,
    /// The objects whose address was stored or made an integer.
    pub escaped: Vec<ObjectId>,
}

impl Pointees {
    fn add(&mut self, other: &Pointees) {
        self.unknown |= other.unknown;
        for object in &other.objects {
            if let Err(position) = self.objects.binary_search(object) {
                self.objects.insert(position, *object);
            }
        }
    }
}

/// The values that an effect puts into memory.
pub(crate) fn stored_by(effect: &Effect) -> &[Value] {
    match effect.action {
        Action::Store(_) | Action::Atomic(..) => &effect.args[1..],
        _ => &[],
    }
}

impl PointsTo {
    pub fn of(flow: &Flow) -> PointsTo {
        let function = flow.function;
        let mut pointees = vec![Pointees::default(); function.values.len()];
        // An address may travel in numbers of any type, whole or in pieces, so they all remember where it pointed.
        let stored = || flow.effects.iter().flat_map(|(effect, _)| stored_by(effect));
        let casts = function.has_op(|op| matches!(op, Op::IntToPtr | Op::PtrToInt))
            || stored().any(|&value| function.ty(value) == Ty::Ptr);
        let carries = |value: &Value| function.ty(*value) == Ty::Ptr || (casts && function.ty(*value) != Ty::Bool);
        let carriers: Vec<Value> = function.all_values().filter(carries).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let memory_holds_pieces = stored().any(|value| pointees[value.index()] != Pointees::default());
            for &value in &carriers {
                let mut found = pointees[value.index()].clone();
                match (function.def(value), flow.origin(value)) {
                    (Def::Address(object), _) => found.objects = [object].into_iter().collect(),
                    (Def::Op(Op::PtrAdd, [base, ..]), _) => found.add(&pointees[base.index()]),
                    // The host may pass an address in a long or in a struct.
                    (Def::Op(Op::Input(Input::Param(Param::Arg { word: 1.., .. })), _), _) => found.unknown = true,
                    (Def::Bound, Origin::Effect(..) | Origin::Outside) if function.ty(value).bits() == 64 => {
                        found.unknown = true;
                    }
                    (_, Origin::Effect(Effect { action: Action::Load(_) | Action::Atomic(..), .. }, _)) => {
                        found.unknown = memory_holds_pieces;
                    }
                    (_, Origin::Effect(effect, _)) => {
                        effect.args.iter().for_each(|arg| found.add(&pointees[arg.index()]))
                    }
                    _ => flow.sources(value).iter().for_each(|source| found.add(&pointees[source.index()])),
                }
                // An address that came from the host, or from an earlier launch in pieces.
                if let Def::Op(Op::IntToPtr, _) = function.def(value) {
                    found.unknown |= found.objects.is_empty();
                }
                changed |= found != pointees[value.index()];
                pointees[value.index()] = found;
            }
        }
        let mut escaped = Pointees::default();
        for value in function.all_values() {
            if let Def::Op(Op::PtrToInt, [pointer, ..]) = function.def(value) {
                escaped.add(&pointees[pointer.index()]);
            }
        }
        stored().for_each(|value| escaped.add(&pointees[value.index()]));
        PointsTo { pointees, escaped: escaped.objects.into_vec() }
    }

    pub fn pointees(&self, pointer: Value) -> &Pointees {
        &self.pointees[pointer.index()]
    }
}
