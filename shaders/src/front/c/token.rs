//! Tokens, and the interned spellings that they carry.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::front::source::Span;

/// An interned spelling. Punctuators and keywords have fixed values, in [`sym`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(u32);

impl Symbol {
    /// The symbol's place in tables that have an entry for each.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this word cannot be used as a name.
    pub fn is_keyword(self) -> bool {
        (sym::AUTO.0..=sym::BUILTIN_TYPES_COMPATIBLE.0).contains(&self.0)
    }
}

macro_rules! symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        /// The symbols that the compiler knows by name.
        pub mod sym {
            $(#[doc = concat!("`", $text, "`")] pub const $name: super::Symbol = super::Symbol(super::Position::$name as u32);)*
        }

        const FIXED: &[&str] = &[$($text),*];
    };
}

symbols! {
    EMPTY "" LPAREN "(" RPAREN ")" LBRACKET "[" RBRACKET "]" LBRACE "{" RBRACE "}" COMMA "," SEMICOLON ";"
    COLON ":" QUESTION "?" DOT "." ARROW "->" ELLIPSIS "..." INCREMENT "++" DECREMENT "--" AMP "&" STAR "*"
    PLUS "+" MINUS "-" TILDE "~" BANG "!" SLASH "/" PERCENT "%" SHL "<<" SHR ">>" LT "<" GT ">" LE "<=" GE ">="
    EQ "==" NE "!=" CARET "^" PIPE "|" AND "&&" OR "||" ASSIGN "=" MUL_ASSIGN "*=" DIV_ASSIGN "/="
    REM_ASSIGN "%=" ADD_ASSIGN "+=" SUB_ASSIGN "-=" SHL_ASSIGN "<<=" SHR_ASSIGN ">>=" AND_ASSIGN "&="
    XOR_ASSIGN "^=" OR_ASSIGN "|=" HASH "#" PASTE "##"

    AUTO "auto" BREAK "break" CASE "case" CHAR "char" CONST "const" CONTINUE "continue" DEFAULT "default" DO "do"
    DOUBLE "double" ELSE "else" ENUM "enum" EXTERN "extern" FLOAT "float" FOR "for" GOTO "goto" IF "if"
    INLINE "inline" INT "int" LONG "long" REGISTER "register" RESTRICT "restrict" RETURN "return" SHORT "short"
    SIGNED "signed" SIZEOF "sizeof" STATIC "static" STRUCT "struct" SWITCH "switch" TYPEDEF "typedef" UNION "union"
    UNSIGNED "unsigned" VOID "void" VOLATILE "volatile" WHILE "while" BOOL "bool" HALF "half" TRUE "true"
    FALSE "false" KERNEL "kernel" GLOBAL "global" LOCAL "local" CONSTANT "constant" PRIVATE "private"
    GENERIC "__generic" READ_ONLY "read_only" WRITE_ONLY "write_only" READ_WRITE "read_write" VEC_STEP "vec_step"
    ATTRIBUTE "__attribute__" TYPEOF "__typeof__" ALIGNOF "_Alignof" ALIGNAS "_Alignas" NORETURN "_Noreturn"
    STATIC_ASSERT "_Static_assert" GENERIC_SELECTION "_Generic" EXTENSION "__extension__" ASM "__asm__"
    INT128 "__int128" AUTO_TYPE "__auto_type"
    BUILTIN_OFFSETOF "__builtin_offsetof" BUILTIN_ASTYPE "__builtin_astype"
    BUILTIN_CONVERTVECTOR "__builtin_convertvector" BUILTIN_TYPES_COMPATIBLE "__builtin_types_compatible_p"

    PLAIN_TYPEOF "typeof" PLAIN_ASM "asm" DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" ZERO "0" ONE "1"
}

/// Other spellings of keywords, and the keyword that each stands for.
const ALIASES: &[(&str, Symbol)] = &[
    ("__kernel", sym::KERNEL),
    ("__global", sym::GLOBAL),
    ("__local", sym::LOCAL),
    ("__constant", sym::CONSTANT),
    ("__private", sym::PRIVATE),
    ("__read_only", sym::READ_ONLY),
    ("__write_only", sym::WRITE_ONLY),
    ("__read_write", sym::READ_WRITE),
    ("__const", sym::CONST),
    ("__const__", sym::CONST),
    ("__inline", sym::INLINE),
    ("__inline__", sym::INLINE),
    ("__forceinline", sym::INLINE),
    ("__restrict", sym::RESTRICT),
    ("__restrict__", sym::RESTRICT),
    ("__volatile", sym::VOLATILE),
    ("__volatile__", sym::VOLATILE),
    ("__signed", sym::SIGNED),
    ("__signed__", sym::SIGNED),
    ("__attribute", sym::ATTRIBUTE),
    ("__typeof", sym::TYPEOF),
    ("__alignof", sym::ALIGNOF),
    ("__alignof__", sym::ALIGNOF),
    ("__asm", sym::ASM),
    ("_Bool", sym::BOOL),
    ("_Float16", sym::HALF),
    ("__fp16", sym::HALF),
];

static KNOWN: LazyLock<FxHashMap<&'static str, Symbol>> =
    LazyLock::new(|| FIXED.iter().copied().chain(ALIASES.iter().map(|alias| alias.0)).zip((0..).map(Symbol)).collect());

/// The spellings met in one compilation.
#[derive(Default)]
pub struct Names {
    symbols: FxHashMap<Rc<str>, Symbol>,
    texts: Vec<Rc<str>>,
}

impl Names {
    /// The symbol of a punctuator or keyword.
    pub fn fixed(text: &str) -> Option<Symbol> {
        KNOWN.get(text).copied()
    }

    /// The keyword that `symbol` is another spelling of, or else `symbol` itself.
    pub fn canonical(symbol: Symbol) -> Symbol {
        symbol.index().checked_sub(FIXED.len()).and_then(|index| ALIASES.get(index)).map_or(symbol, |alias| alias.1)
    }

    /// The symbol for `text`.
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text).or_else(|| KNOWN.get(text)) {
            return symbol;
        }
        let symbol = Symbol((FIXED.len() + ALIASES.len() + self.texts.len()) as u32);
        let text = Rc::<str>::from(text);
        self.texts.push(text.clone());
        self.symbols.insert(text, symbol);
        symbol
    }

    /// How `symbol` is spelled.
    pub fn text(&self, symbol: Symbol) -> &str {
        match symbol.index().checked_sub(FIXED.len()) {
            None => FIXED[symbol.index()],
            Some(index) if index < ALIASES.len() => ALIASES[index].0,
            Some(index) => &self.texts[index - ALIASES.len()],
        }
    }
}

/// The classes of preprocessing token.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// An identifier or keyword.
    Word,
    /// A preprocessing number, not yet known to be a valid literal.
    Number,
    /// A character literal, quotes included.
    Char,
    /// A string literal, quotes included.
    String,
    /// An operator or separator.
    Punctuator,
    /// A character that is no part of C, or an unclosed quote: an error only if it reaches the parser.
    Stray,
    /// The end of the input.
    End,
}

/// One token.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// Its class.
    pub kind: Kind,
    /// Whether it is the first on its line of a file.
    pub starts_line: bool,
    /// Whether white space precedes it.
    pub spaced: bool,
    /// Whether it named a macro during that macro's own expansion, and so is never replaced.
    pub no_expand: bool,
    /// Its spelling.
    pub symbol: Symbol,
    /// Where it was written; for a token of a macro's body, where the macro was used.
    pub span: Span,
}

impl Token {
    /// A token that the preprocessor makes up.
    pub fn new(kind: Kind, symbol: Symbol, span: Span) -> Self {
        Self { kind, starts_line: false, spaced: false, no_expand: false, symbol, span }
    }
}
