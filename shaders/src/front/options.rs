//! OpenCL's compiler and linker options.

use crate::front::builtins::Flags;
use crate::ir::Space;

/// Options that allow what the compiler does anyway, or that it has no use for.
const WITHOUT_EFFECT: &str = "-cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-no-signed-zeroes \
    -cl-denorms-are-zero -cl-strict-aliasing -cl-kernel-arg-info -cl-no-subgroup-ifp \
    -g -O -O0 -O1 -O2 -O3 -O4 -O5 -Os";

/// The beginnings of options that tune one vendor's compiler.
const VENDOR_PREFIXES: &[&str] = &["-cl-nv-", "-cl-intel-", "-cl-arm-", "-fno-bin-", "-fbin-", "-save-temps", "-W"];

/// The option that gives `long long` the width that it has in Clang.
pub const LONG_LONG_128: &str = "-cl-wgcl-long-long-128";

/// What becomes of warnings.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Warnings {
    #[default]
    Shown,
    Hidden,
    Errors,
}

/// The options of one compilation or link.
#[derive(Default)]
pub struct Options {
    /// A `#define` or `#undef` line for each `-D` and `-U`.
    pub definitions: Vec<String>,
    pub include_folders: Vec<String>,
    /// As `__OPENCL_C_VERSION__` spells it.
    pub version: u32,
    pub warnings: Warnings,
    pub single_precision_constants: bool,
    pub long_long_128: bool,
    pub finite_math: bool,
    pub unsafe_math: bool,
    pub builtins: Flags,
    pub uniform_groups: bool,
    pub creates_library: bool,
}

impl Options {
    /// Reads a compiler's options.
    pub fn for_compiling(text: &str) -> Result<Options, String> {
        let mut options = Options { version: 120, ..Options::default() };
        let mut words = split(text)?.into_iter();
        while let Some(word) = words.next() {
            let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) else {
                options.flag(&word)?;
                continue;
            };
            let value = if attached.is_empty() { words.next() } else { Some(attached.to_owned()) };
            let value = value.ok_or_else(|| format!("the option '{flag}' needs a value"))?;
            let (name, body) = value.split_once('=').unwrap_or((&value, "1"));
            if flag != "-I" && !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                return Err(format!("'{flag} {value}' does not name a macro"));
            }
            match flag {
                "-D" => options.definitions.push(format!("#define {name} {}", body.replace(['\n', '\r'], " "))),
                "-U" => options.definitions.push(format!("#undef {name}")),
                _ => options.include_folders.push(value),
            }
        }
        Ok(options)
    }

    /// Reads a linker's options.
    pub fn for_linking(text: &str) -> Result<Options, String> {
        let (mut options, words) = (Options::default(), split(text)?);
        options.creates_library = words.iter().any(|word| word == "-create-library");
        for word in &words {
            match word.as_str() {
                "-create-library" => {}
                "-enable-link-options" if options.creates_library => {}
                "-enable-link-options" => return Err("'-enable-link-options' needs '-create-library'".into()),
                _ => options.flag(word)?,
            }
        }
        Ok(options)
    }

    fn flag(&mut self, word: &str) -> Result<(), String> {
        match word {
            "-w" => self.warnings = Warnings::Hidden,
            "-Werror" if self.warnings == Warnings::Shown => self.warnings = Warnings::Errors,
            "-cl-single-precision-constant" => self.single_precision_constants = true,
            LONG_LONG_128 => self.long_long_128 = true,
            "-cl-uniform-work-group-size" => self.uniform_groups = true,
            "-cl-finite-math-only" => self.finite_math = true,
            "-cl-unsafe-math-optimizations" => self.unsafe_math = true,
            "-cl-fast-relaxed-math" => {
                (self.finite_math, self.unsafe_math, self.builtins.fast_math) = (true, true, true)
            }
            "-cl-fp32-correctly-rounded-divide-sqrt" => self.builtins.exact_divide_sqrt = true,
            _ if word.starts_with("-cl-std=") => {
                self.version = match word["-cl-std=".len()..].to_ascii_uppercase().as_str() {
                    "CL1.0" => 100,
                    "CL1.1" => 110,
                    "CL1.2" => 120,
                    "CL2.0" => 200,
                    "CL3.0" => 300,
                    "CL3.1" => 310,
                    _ => return Err(format!("'{word}' is none of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 and CL3.1")),
                }
            }
            _ if WITHOUT_EFFECT.split(' ').any(|known| known == word) => {}
            _ if VENDOR_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) => {}
            _ => return Err(format!("unknown option '{word}'")),
        }
        Ok(())
    }

    /// Whether a driver may regroup float arithmetic and ignore NaN.
    pub fn relaxed_math(&self) -> bool {
        self.unsafe_math && self.finite_math
    }

    /// Whether the language has the generic address space, and variables in global memory.
    pub fn has_generic_space(&self) -> bool {
        self.version >= 200
    }

    /// Where a pointer points if its type does not say.
    pub fn default_pointer_space(&self) -> Space {
        if self.has_generic_space() { Space::Generic } else { Space::Private }
    }
}

/// Splits at white space outside double quotes. A backslash escapes only a quote or a space, so that Windows paths
/// need no care. Single quotes group too, but stay where they make a character literal.
fn split(text: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        let literal = match rest.as_str().as_bytes() {
            [b'\\', _, b'\'', ..] => 3,
            [_, b'\'', ..] => 2,
            _ => 0,
        };
        match c {
            '\\' if rest.as_str().starts_with(['"', ' ']) => word.get_or_insert_default().extend(rest.next()),
            '\'' if quote.is_none() && literal > 0 => {
                word.get_or_insert_default().extend(std::iter::once(c).chain(rest.by_ref().take(literal)));
            }
            '\'' if quote.is_none() && !rest.as_str().contains('\'') => word.get_or_insert_default().push(c),
            '"' | '\'' if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                word.get_or_insert_default();
            }
            _ if c.is_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |quote| Err(format!("the options have an unclosed {quote}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_paths_survive() {
        let words = split(r#"-I "C:\my kernels" -DS=\"a\" -DC=' ' -D'F(x)=x + 1'  -I a\b"#).unwrap();
        assert_eq!(words, ["-I", r"C:\my kernels", r#"-DS="a""#, "-DC=' '", "-DF(x)=x + 1", "-I", r"a\b"]);
    }

    #[test]
    fn wrong_options_are_refused() {
        for text in ["-D", "-D=1", "-cl-std=CL4.0", "-invalid", "stray", "-I \"open", "-create-library"] {
            assert!(Options::for_compiling(text).is_err(), "{text}");
        }
        assert!(Options::for_linking("-enable-link-options").is_err());
    }
}
