//! Fitting a kernel that declares all of the local memory.
//!
//! WebGPU rounds each work-group variable up to 16 bytes, and the compiler may add one for a group's vote. A shader
//! that is too large only for those reasons gets its arrays in one struct, and its vote in a borrowed cell.

use std::borrow::Cow;
use std::cmp::Reverse;

const PREFIX: &str = "var<workgroup> ";
const VOTE: &str = "var<workgroup> group_vote: u32;";
const VOTE_FUNCTION: &str = "fn group_or(";
/// The compiler's own names never start with an underscore.
const PACKED: &str = "_local";

/// A line of the form `var<workgroup> name: array<cell, count>;`.
struct Array<'a> {
    name: &'a str,
    ty: &'a str,
    cell: &'a str,
    cell_bytes: u64,
    count: u64,
}

impl<'a> Array<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (name, ty) = line.strip_prefix(PREFIX)?.strip_suffix(';')?.split_once(": ")?;
        let (cell, count) = ty.strip_prefix("array<")?.strip_suffix('>')?.rsplit_once(", ")?;
        let lane_bytes = cell.trim_end_matches('>').rsplit(['u', 'i', 'f']).next()?.parse::<u64>().ok()? / 8;
        let lanes = cell.strip_prefix("vec").map_or(Some(1), |rest| rest.get(..1)?.parse::<u64>().ok())?;
        Some(Self { name, ty, cell, cell_bytes: lane_bytes * lanes.next_power_of_two(), count: count.parse().ok()? })
    }

    fn bytes(&self) -> u64 {
        self.cell_bytes * self.count
    }
}

/// The same shader within `limit` bytes of work-group memory, if it needs a change and one is enough.
pub(crate) fn fit(wgsl: &str, limit: u32) -> Cow<'_, str> {
    let mut arrays: Vec<Array> = wgsl.lines().filter_map(Array::parse).collect();
    let (exact, limit): (u64, u64) = (arrays.iter().map(Array::bytes).sum(), limit.into());
    let vote_bytes = if !arrays.is_empty() && wgsl.contains(VOTE) { 16 } else { 0 };
    let padded: u64 = arrays.iter().map(|array| array.bytes().next_multiple_of(16)).sum();
    if padded + vote_bytes <= limit || exact > limit {
        return wgsl.into();
    }
    // The widest cells first, so that there are no gaps.
    arrays.sort_by_key(|array| Reverse(array.cell_bytes));
    let borrows = exact.next_multiple_of(16) + vote_bytes > limit;

    let (mut fitted, mut lines) = (String::new(), wgsl.lines());
    while let Some(line) = lines.next() {
        if borrows && line.starts_with(VOTE_FUNCTION) {
            lines.find(|&line| line == "}");
            fitted += &vote_in(&arrays[0]);
        } else if Array::parse(line).is_none() && !(borrows && line == VOTE) {
            push_qualified(&mut fitted, line, &arrays);
        }
    }
    let members: String = arrays.iter().map(|Array { name, ty, .. }| format!("    {name}: {ty},\n")).collect();
    format!("{fitted}\nstruct _Local {{\n{members}}}\n{PREFIX}{PACKED}: _Local;\n").into()
}

/// Copies a line, with each of the arrays that it indexes as a member of the struct.
fn push_qualified(out: &mut String, line: &str, arrays: &[Array]) {
    for token in line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        if token.strip_suffix('[').is_some_and(|name| arrays.iter().any(|array| array.name == name)) {
            out.extend([PACKED, "."]);
        }
        out.push_str(token);
    }
    out.push('\n');
}

/// The vote, held in an array's first cell, whose value is put back afterwards.
fn vote_in(Array { name, cell, .. }: &Array) -> String {
    let place = format!("{PACKED}.{name}[0]");
    let (ty, load, store) = match cell.strip_prefix("atomic<") {
        Some(ty) => (ty.trim_end_matches('>'), format!("atomicLoad(&{place})"), format!("atomicStore(&{place}, ")),
        None => (*cell, place.clone(), format!("{place} = (")),
    };
    let lane = if cell.starts_with("vec") { ".x" } else { "" };
    format!(
        "{VOTE_FUNCTION}vote: u32) -> u32 {{
    workgroupBarrier();
    let _saved = {load};
    workgroupBarrier();
    {store}{ty}(0));
    workgroupBarrier();
    if vote != 0u {{
        {store}{ty}(1));
    }}
    let _result = workgroupUniformLoad(&{place});
    {store}_saved);
    workgroupBarrier();
    return u32(_result{lane} != 0);
}}
"
    )
}
