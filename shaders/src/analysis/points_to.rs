//! Finds the objects that each pointer may point into.

use smallvec::SmallVec;

use super::{Flow, Origin};
use crate::ir::{Action, Def, ObjectId, Op, Ty, Value};

/// What a pointer may point into.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointees {
    pub objects: SmallVec<[ObjectId; 2]>,
    /// It came out of memory or arithmetic, so it may point into any argument, constant or escaped variable.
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

impl PointsTo {
    pub fn of(flow: &Flow) -> PointsTo {
        let function = flow.function;
        let mut pointees = vec![Pointees::default(); function.values.len()];
        // An integer that was made from a pointer remembers where that pointed.
        let casts = function.all_values().any(|value| matches!(function.def(value), Def::Op(Op::IntToPtr, _)));
        let carries = |value: &Value| function.ty(*value) == Ty::Ptr || (casts && function.ty(*value) == Ty::I64);
        let carriers: Vec<Value> = function.all_values().filter(carries).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &value in &carriers {
                let mut found = pointees[value.index()].clone();
                match (function.def(value), flow.origin(value)) {
                    (Def::Address(object), _) => found.objects = [object].into_iter().collect(),
                    (Def::Op(Op::PtrAdd, [base, ..]), _) => found.add(&pointees[base.index()]),
                    (Def::Bound, Origin::Effect(..) | Origin::Outside) => found.unknown = true,
                    _ => flow.sources(value).iter().for_each(|source| found.add(&pointees[source.index()])),
                }
                // An address that was put together from narrower integers.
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
        for (effect, _) in flow.effects.iter().filter(|(effect, _)| matches!(effect.action, Action::Store(_))) {
            effect.args[1..].iter().for_each(|stored| escaped.add(&pointees[stored.index()]));
        }
        PointsTo { pointees, escaped: escaped.objects.into_vec() }
    }

    pub fn pointees(&self, pointer: Value) -> &Pointees {
        &self.pointees[pointer.index()]
    }
}
