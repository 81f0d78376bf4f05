//! Warns a 32-bit host of the arguments whose layout it may get wrong: kernels have 64-bit pointers and `size_t`.
//!
//! The compiler keeps no difference between `size_t` and `ulong`, so this reads the declarations as they are written.

use std::collections::HashSet;

use wgcl::internal::shaders::{ArgInfo, ArgKind};

pub const IS_HOST_NARROW: bool = size_of::<usize>() < 8;
pub const ADVICE: &str = "pointers, size_t and long have 4 bytes on this host but 8 in kernels, so the host must use \
    cl_ulong or cl_long for them";

const SIZES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

/// A sentence for each such argument of the kernel.
pub fn warnings(kernel: &wgcl::Kernel, device: &wgcl::Device) -> Vec<String> {
    let units = kernel.program().text(device).map(|(units, _)| units).unwrap_or_default();
    let texts = units.iter().flat_map(|unit| unit.includes.iter().map(|&(_, text)| text).chain([unit.text]));
    let text = texts.map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n");
    let (wide, info) = (wide_types(&tokens(&text)), kernel.info());
    let differs = |arg: &&ArgInfo| {
        let is_memory = arg.type_name.ends_with('*') || matches!(arg.kind, ArgKind::Struct { .. });
        arg.type_name.ends_with("**") || (is_memory && tokens(&arg.type_name).iter().any(|word| wide.contains(word)))
    };
    let describe = |ArgInfo { name, type_name, .. }: &ArgInfo| {
        format!("kernel {}: the data of `{type_name} {name}` holds a pointer or a size_t; {ADVICE}", info.name)
    };
    info.args.iter().filter(differs).map(describe).collect()
}

/// Words and single marks, without comments and literals.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let after = |skip: usize, end: &str| text[skip..].find(end).map_or(text.len(), |at| skip + at + end.len());
        let length = match first {
            '/' if text.starts_with("//") => after(2, "\n"),
            '/' if text.starts_with("/*") => after(2, "*/"),
            '"' => after(1, "\"").min(after(1, "\n")),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let length = text.find(|c| !is_letter(c)).unwrap_or(text.len()).max(first.len_utf8());
                tokens.push(&text[..length]);
                length
            }
        };
        text = &text[length..];
    }
    tokens
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tags and typedef names of the types that are, or hold, a pointer or a size.
fn wide_types<'a>(tokens: &[&'a str]) -> HashSet<&'a str> {
    let starts = (0..tokens.len()).filter(|&at| ["typedef", "struct", "union"].contains(&tokens[at]));
    let declarations: Vec<_> = starts.filter_map(|at| declaration(&tokens[at..])).collect();
    let mut wide = HashSet::from(SIZES);
    // Headers come in no order, so a type may seem to precede its members.
    loop {
        let known = wide.len();
        for (name, parts) in &declarations {
            if parts.iter().any(|&part| part == "*" || wide.contains(part)) {
                wide.insert(name);
            }
        }
        if wide.len() == known {
            return wide;
        }
    }
}

/// The name that a typedef or a struct's definition declares, and its tokens outside brackets and parentheses.
fn declaration<'a>(tokens: &[&'a str]) -> Option<(&'a str, Vec<&'a str>)> {
    let (mut parts, mut braces, mut brackets) = (Vec::new(), 0, 0);
    for &token in tokens {
        match token {
            "(" | "[" => brackets += 1,
            ")" | "]" if brackets == 0 => return None,
            ")" | "]" => brackets -= 1,
            _ if brackets > 0 || token == "__attribute__" => {}
            ";" if braces == 0 => break,
            _ => {
                braces += i32::from(token == "{") - i32::from(token == "}");
                parts.push(token);
                if token == "}" && braces <= 0 && tokens[0] != "typedef" {
                    break;
                }
            }
        }
    }
    let name = match parts[..] {
        ["typedef", .., name] | [_, name, "{", ..] => name,
        _ => return None,
    };
    name.starts_with(is_letter).then_some((name, parts))
}
