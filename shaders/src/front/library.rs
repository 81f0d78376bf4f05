//! The part of the built-in functions that is written in OpenCL C, in `shaders/library/`.
//!
//! A file is compiled when one of its symbols is first needed, once a process. It marks what it defines with
//! `DEFINE(name)`: the symbol `__name_f32` and `__name_f64` in `math/`, and `__name` elsewhere.

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::source::NoIncludes;
use super::unit::{Source, compile};
use crate::ir::Module;
use crate::target::Target;

macro_rules! text {
    ($path:literal) => {
        include_str!(concat!("../../library/", $path))
    };
}

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, text!($path))),*]
    };
}

const MATH: &[(&str, &str)] = files![
    "math/erf.cl",
    "math/exp.cl",
    "math/gamma.cl",
    "math/hyperbolic.cl",
    "math/int128.cl",
    "math/inverse_trig.cl",
    "math/log.cl",
    "math/parts.cl",
    "math/pow.cl",
    "math/remainder.cl",
    "math/roots.cl",
    "math/trig.cl",
    "math/trig_huge.cl",
];
const SOFT: &[(&str, &str)] = files![
    "soft/add_multiply.cl",
    "soft/convert.cl",
    "soft/divide.cl",
    "soft/fma.cl",
    "soft/half.cl",
    "soft/int128.cl",
    "soft/round.cl"
];
const IMAGE: &[(&str, &str)] = files!["image/read.cl", "image/write.cl"];

/// Files that are compiled alike.
struct Group {
    files: &'static [(&'static str, &'static str)],
    prelude: &'static [&'static str],
    options: &'static str,
    suffix: &'static str,
}

const GROUPS: &[Group] = &[
    Group {
        files: MATH,
        prelude: &[text!("generated/f32.h"), text!("math/real.h")],
        options: "-DWIDTH=32 -cl-single-precision-constant",
        suffix: "_f32",
    },
    Group {
        files: MATH,
        prelude: &[text!("generated/f64.h"), text!("math/real.h")],
        options: "-DWIDTH=64",
        suffix: "_f64",
    },
    Group { files: files!["double/sqrt.cl"], prelude: &["#define DEFINE(name) __##name\n"], options: "", suffix: "" },
    Group { files: SOFT, prelude: &[text!("soft/soft.h")], options: "", suffix: "" },
    Group { files: IMAGE, prelude: &[text!("image/image.h")], options: "", suffix: "" },
];

struct File {
    group: &'static Group,
    name: &'static str,
    text: &'static str,
    module: OnceLock<Module>,
}

#[derive(Default)]
struct Index {
    files: Vec<File>,
    symbols: FxHashMap<String, usize>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for group in GROUPS {
        for &(name, text) in group.files {
            for (stem, _) in text.split("DEFINE(").skip(1).filter_map(|rest| rest.split_once(')')) {
                index.symbols.insert(format!("__{stem}{}", group.suffix), index.files.len());
            }
            index.files.push(File { group, name, text, module: OnceLock::new() });
        }
    }
    index
});

impl File {
    fn compile(&self) -> Module {
        let source = self.group.prelude.concat() + "#line 1\n" + self.text;
        let source = Source { name: self.name, text: source.as_bytes(), options: self.group.options };
        let unit = compile(source, &mut NoIncludes, &Target::WEB)
            .unwrap_or_else(|log| panic!("the built-in library does not compile:\n{log}"));
        Arc::unwrap_or_clone(unit.module)
    }
}

/// The module that defines `symbol`, if the library has it.
pub fn function(symbol: &str) -> Option<&'static Module> {
    let file = &INDEX.files[*INDEX.symbols.get(symbol)?];
    Some(file.module.get_or_init(|| file.compile()))
}
