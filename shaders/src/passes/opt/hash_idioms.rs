//! Respells two steps of hash functions for NVIDIA, where one unit does all shifts, logic and sums of three terms, and
//! sets the speed of such code.
//!
//! - The majority of three values is one instruction in some spellings, and two in others.
//! - The last addition of a sum moves to the idle multiplier, as a product with an opaque 1.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::idioms::rotation;
use crate::analysis::{Flow, Origin};
use crate::ir::*;
use Op::*;

/// The longest spelling of a majority has so many operations, and the shortest so few.
const MAJORITY_OPERATIONS: std::ops::RangeInclusive<u32> = 4..=6;
/// The columns of a truth table of three inputs, and the majority of them.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];
const MAJORITY: u8 = 0xe8;

enum Respelling {
    Majority([Value; 3]),
    /// The sum of all terms but one, and that term.
    MultiplyAdd(Value, Value),
}

/// Gives `None` if no loop has either.
pub(crate) fn run(function: &Function) -> Option<Function> {
    let flow = Flow::of(function);
    let sums = Sums::of(&flow);
    let in_loop =
        |&value: &Value| matches!(flow.origin(value), Origin::Let(owner) if flow.loops_around(owner).next().is_some());
    let respell = |value: Value| Some((value, majority(function, value).or_else(|| sums.multiply_add(value))?));
    let respellings: FxHashMap<_, _> = function.all_values().filter(in_loop).filter_map(respell).collect();
    (!respellings.is_empty()).then(|| rewrite(function, &mut HashIdioms(respellings)))
}

fn is_logic(function: &Function, value: Value) -> bool {
    matches!(function.def(value), Def::Op(And | Or | Xor, _)) && function.ty(value).is_int()
}

fn majority(function: &Function, value: Value) -> Option<Respelling> {
    let mut inputs = BTreeSet::from([value]);
    for operations in 1..=*MAJORITY_OPERATIONS.end() {
        let latest = *inputs.iter().rfind(|&&input| is_logic(function, input))?;
        inputs.remove(&latest);
        inputs.extend(function.operands(latest).iter().filter(|&&operand| function.constant(operand).is_none()));
        if let (true, Ok(three)) =
            (MAJORITY_OPERATIONS.contains(&operations), Vec::from_iter(inputs.clone()).try_into())
            && truth_table(function, value, three) == Some(MAJORITY)
        {
            return Some(Respelling::Majority(three));
        }
    }
    None
}

/// Gives `None` if the value treats some bits otherwise than others.
fn truth_table(function: &Function, value: Value, inputs: [Value; 3]) -> Option<u8> {
    if let Some(position) = inputs.iter().position(|&input| input == value) {
        return Some(COLUMNS[position]);
    }
    let table = |operand: Value| truth_table(function, operand, inputs);
    match function.def(value) {
        Def::Const(bits) => (bits == function.ty(value).mask()).then_some(0xff),
        Def::Op(And, [x, y, _]) => Some(table(x)? & table(y)?),
        Def::Op(Or, [x, y, _]) => Some(table(x)? | table(y)?),
        Def::Op(Xor, [x, y, _]) => Some(table(x)? ^ table(y)?),
        _ => None,
    }
}

/// The sums of words in a function.
struct Sums<'f> {
    function: &'f Function,
    /// By value: it is an addition whose only use is in another.
    is_partial: Vec<bool>,
}

impl<'f> Sums<'f> {
    fn of(flow: &Flow<'f>) -> Sums<'f> {
        let function = flow.function;
        let is_addition = |value: Value| matches!(function.def(value), Def::Op(Add, _));
        let (mut uses, mut is_added) = (vec![0u32; function.values.len()], vec![false; function.values.len()]);
        flow.effects.iter().flat_map(|(effect, _)| &effect.args).for_each(|arg| uses[arg.index()] += 1);
        for user in function.all_values() {
            for source in flow.sources(user) {
                uses[source.index()] += 1;
                is_added[source.index()] |= is_addition(user);
            }
        }
        let is_partial = |value: Value| is_addition(value) && is_added[value.index()] && uses[value.index()] == 1;
        Sums { function, is_partial: function.all_values().map(is_partial).collect() }
    }

    fn terms(&self, sum: Value) -> Vec<Value> {
        let (mut pending, mut terms) = (self.function.operands(sum).to_vec(), Vec::new());
        while let Some(value) = pending.pop() {
            if self.is_partial[value.index()] {
                pending.extend(self.function.operands(value))
            } else {
                terms.push(value)
            }
        }
        terms
    }

    /// The driver adds three terms at a time, and gives the multiplier only an addition that is left over.
    fn multiply_add(&self, sum: Value) -> Option<Respelling> {
        let function = self.function;
        let (Def::Op(Add, [x, y, _]), Ty::I32, false) =
            (function.def(sum), function.ty(sum), self.is_partial[sum.index()])
        else {
            return None;
        };
        let [partial, last] = [[x, y], [y, x]].into_iter().find(|pair| self.is_partial[pair[0].index()])?;
        // A shift or a rotation adds a term for nothing.
        let mut terms = self.terms(sum);
        terms.retain(|&term| {
            !matches!(function.def(term), Def::Op(Shl | LShr, _)) && rotation(function, term).is_none()
        });
        let mixes_bits = terms.iter().any(|&term| matches!(function.def(term), Def::Op(Xor, _)));
        (mixes_bits && terms.len() >= 3 && terms.len() % 2 == 1).then_some(Respelling::MultiplyAdd(partial, last))
    }
}

struct HashIdioms(FxHashMap<Value, Respelling>);

impl Rewrite for HashIdioms {
    fn op(&mut self, cx: &mut Rewriter, value: Value, op: Op) -> Values {
        one(match self.0.get(&value) {
            Some(Respelling::Majority(inputs)) => {
                let [x, y, z] = inputs.map(|input| cx.get(input));
                let differences = [y, z].map(|other| cx.b.binary(Xor, x, other));
                let outvoted = cx.b.binary(And, differences[0], differences[1]);
                cx.b.binary(Xor, x, outvoted)
            }
            Some(&Respelling::MultiplyAdd(partial, last)) => {
                let unit = cx.b.word(1);
                let unit = cx.b.unary(Opaque, unit);
                let product = cx.b.binary(Mul, cx.get(partial), unit);
                cx.b.binary(Add, product, cx.get(last))
            }
            None => cx.copy_op(value, op),
        })
    }
}
