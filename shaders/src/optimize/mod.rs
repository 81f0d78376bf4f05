//! Optimisations that hold for every target. The builder does the algebra; these change the shape of a function.

mod narrow;
mod promote;
mod slots;
mod targets;
mod unroll;

use rustc_hash::FxHashMap;

pub(crate) use narrow::narrow;
pub(crate) use targets::Targets;

use crate::ir::{Function, Global, Symbol};

/// The constants of a program, by their linked names.
pub(crate) type Constants = FxHashMap<Symbol, Global>;

/// Each round frees the variables that were reached through those of the round before.
const MOST_ROUNDS: usize = 8;

/// Turns variables into values, and unrolls the loops that stand in the way.
pub(crate) fn optimize(mut function: Function, constants: &Constants) -> Function {
    for _ in 0..MOST_ROUNDS {
        match promote::promote(&function, constants).or_else(|| unroll::unroll(&function)) {
            Some(better) => function = better,
            None => break,
        }
    }
    function
}
