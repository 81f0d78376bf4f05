//! Finds the values that have a property which spreads from one to another.

use crate::ir::{Function, Value};

/// Marks each value for which `holds` is true, given the marks so far, until no more are.
pub(crate) fn spread(function: &Function, holds: impl Fn(Value, &dyn Fn(&Value) -> bool) -> bool) -> Vec<bool> {
    let (mut marked, mut changed) = (vec![false; function.values.len()], true);
    while std::mem::take(&mut changed) {
        for value in function.all_values() {
            if !marked[value.index()] && holds(value, &|other| marked[other.index()]) {
                (marked[value.index()], changed) = (true, true);
            }
        }
    }
    marked
}
