//! Declares workgroup memory, and the vote that uses it.
//!
//! WebGPU rounds each variable up to 16 bytes, and a vote needs one more. A kernel that declares all of the memory is
//! made to fit: its arrays go into one struct, and the vote borrows a cell of the first.

use std::cmp::Reverse;

use super::text::{Statement, braced, line};
use super::{Globals, array_type, signed_type_name, type_name};
use crate::ir::{Array, ArraySpace};

/// Gives all work-items the or of their votes. `workgroupUniformLoad` is what a browser trusts to be uniform.
const GROUP_OR: &str = "var<workgroup> group_vote: u32;

fn group_or(vote: u32) -> u32 {
    group_vote = 0u;
    workgroupBarrier();
    if vote != 0u {
        group_vote = 1u;
    }
    return workgroupUniformLoad(&group_vote);
}
";

impl Globals<'_> {
    /// Declares the arrays, which have their names already, and gives the item for `group_or` if there are `votes`.
    pub(super) fn declare_workgroup(&mut self, votes: bool, declarations: &mut Vec<Statement>) -> Vec<Statement> {
        let named = self.array_names.iter_mut().map(|(&index, name)| (&self.arrays[index as usize], name));
        let mut arrays: Vec<_> = named.filter(|(array, _)| array.space == ArraySpace::Workgroup).collect();
        let sizes = || arrays.iter().map(|(array, _)| array.declared_bytes());
        let (exact, padded): (u64, u64) = (sizes().sum(), sizes().map(|size| size.next_multiple_of(16)).sum());
        let (limit, vote_bytes) = (self.target.limits.workgroup_bytes.into(), if votes { 16 } else { 0 });
        let mut vote = if votes { GROUP_OR.into() } else { String::new() };
        if padded + vote_bytes <= limit || exact > limit {
            let declare = |(array, name): &(&Array, _)| line(format!("var<workgroup> {name}: {};", array_type(array)));
            declarations.extend(arrays.iter().map(declare));
            return vote.lines().map(line).collect();
        }
        // The widest cells first, so that there are no gaps.
        arrays.sort_by_key(|(array, _)| Reverse(array.declared_bytes() / u64::from(array.cells())));
        let (ty, variable) = (self.names.claim("Local"), self.names.claim("local"));
        let members = arrays.iter().map(|(array, name)| line(format!("{name}: {},", array_type(array))));
        declarations.extend([
            braced(format!("struct {ty}"), members.collect()),
            line(format!("var<workgroup> {variable}: {ty};")),
        ]);
        arrays.iter_mut().for_each(|(_, name)| **name = format!("{variable}.{name}"));
        if let Some((array, name)) = arrays.first().filter(|_| exact.next_multiple_of(16) + vote_bytes > limit) {
            vote = if votes { group_or_in(array, name) } else { vote };
        }
        vote.lines().map(line).collect()
    }
}

/// The vote, held in an array's first cell, whose value is put back afterwards.
fn group_or_in(array: &Array, name: &str) -> String {
    let lane_type = if array.signed { signed_type_name(array.ty) } else { type_name(array.ty) };
    let (ty, lane) =
        if array.lanes > 1 { (format!("vec{}<{lane_type}>", array.lanes), ".x") } else { (lane_type.into(), "") };
    let (load, store) = match array.atomic {
        true => (format!("atomicLoad(&{name}[0])"), format!("atomicStore(&{name}[0], ")),
        false => (format!("{name}[0]"), format!("{name}[0] = (")),
    };
    format!(
        "fn group_or(vote: u32) -> u32 {{
    workgroupBarrier();
    let saved = {load};
    workgroupBarrier();
    {store}{ty}(0));
    workgroupBarrier();
    if vote != 0u {{
        {store}{ty}(1));
    }}
    let result = workgroupUniformLoad(&{name}[0]);
    {store}saved);
    workgroupBarrier();
    return u32(result{lane} != 0);
}}
"
    )
}
