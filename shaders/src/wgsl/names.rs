//! Turns the source's names into distinct WGSL identifiers.

use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use rustc_hash::FxHashMap;

use crate::abi::{GLOBAL_FENCE, LOCAL_FENCE};

/// What the printer itself declares.
const OURS: [&str; 6] = ["params", "Params", "group_or", "group_vote", LOCAL_FENCE, GLOBAL_FENCE];

const MAX_LENGTH: usize = 64;

/// The identifiers of one scope, each with the last number that was tried after it.
#[derive(Clone, Default)]
pub(super) struct Names(FxHashMap<String, u32>);

impl Names {
    pub fn claim(&mut self, wanted: &str) -> String {
        let plain = wanted.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).chars().take(MAX_LENGTH);
        let mut base: String = plain.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if base.is_empty() {
            base.push('t');
        }
        if is_reserved(&base) {
            base.push('_');
        }
        let Some(mut number) = self.0.get(&base).copied() else {
            self.0.insert(base.clone(), 1);
            return base;
        };
        let joint = if base.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        let name = loop {
            number += 1;
            let name = format!("{base}{joint}{number}");
            if !self.0.contains_key(&name) && !is_reserved(&name) {
                break name;
            }
        };
        self.0.insert(base, number);
        self.0.insert(name.clone(), 1);
        name
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED_SET.contains(name) || BUILTIN_IDENTIFIER_SET.contains(name) || OURS.contains(&name)
}
