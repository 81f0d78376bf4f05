//! Resolves names, checks types and folds constants: from the syntax tree to [`tree::Program`].
//!
//! An error abandons one statement or declarator. A name whose declaration failed is remembered,
//! so that its uses add no errors of their own.

mod access;
mod asm;
mod attribute;
mod call;
mod channel;
mod compiler_builtin;
mod constant;
mod convert;
mod declaration;
mod declarator;
mod expression;
mod fields;
pub mod fold;
mod function;
mod generic;
mod initializer;
mod int128;
mod operator;
mod record;
mod statement;
#[cfg(test)]
mod tests;
pub mod tree;

use rustc_hash::{FxHashMap, FxHashSet};

use self::function::Signature;
use self::statement::FunctionState;
use self::tree::Program;
use crate::abi::KernelInfo;
use crate::front::c::parse::scopes::Scopes;
use crate::front::c::parse::{Syntax, ast};
use crate::front::c::token::{Names, Symbol};
use crate::front::c::types::{Layout, Qualified, Type};
use crate::front::diagnostic::{BuildLog, Reported};
use crate::front::options::Options;
use crate::front::source::Span;
use crate::ir;

type Checked<T> = Result<T, Reported>;

/// All that checking finds out.
pub struct Outcome {
    pub program: Program,
    pub kernels: Vec<KernelInfo>,
    /// Where each function and constant is defined or, failing that, first used.
    pub places: FxHashMap<ir::Symbol, Span>,
}

/// Checks a program. The outcome means nothing if errors were reported.
pub fn check(syntax: &Syntax, names: &Names, options: &Options, log: &mut BuildLog) -> Outcome {
    let name_of = |declaration: &ast::Declaration| match declaration {
        ast::Declaration::Function(definition) => definition.declarator.name.map(|name| name.symbol),
        _ => None,
    };
    let mut checker = Checker {
        names,
        options,
        log,
        unparsed: &syntax.unparsed,
        defined_functions: syntax.declarations.iter().filter_map(name_of).collect(),
        program: Program::default(),
        kernels: Vec::new(),
        places: FxHashMap::default(),
        entities: Scopes::default(),
        tags: Scopes::default(),
        functions_named: FxHashMap::default(),
        function_types: Vec::new(),
        constants_named: FxHashMap::default(),
        strings: FxHashMap::default(),
        constant_bytes: 0,
        channel_bytes: 0,
        initializer_steps: 0,
        needs_constant: false,
        deduced_value: None,
        function: FunctionState::default(),
    };
    for declaration in &syntax.declarations {
        if !checker.log.has_given_up() {
            checker.declaration(declaration, &mut Vec::new());
        }
    }
    Outcome { program: checker.program, kernels: checker.kernels, places: checker.places }
}

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
enum Entity {
    Typedef(Qualified),
    /// A typedef of one of [`Checker::function_types`].
    FunctionType(usize),
    Variable(usize, Qualified),
    Constant(usize, Qualified),
    Enumerator(i64, Type),
    /// One of [`Program::channels`], with the type of its items.
    Channel(usize, Type),
    /// Its overloads are in [`Checker::functions_named`].
    Function,
    /// Its declaration had an error.
    Invalid,
}

struct Checker<'a> {
    names: &'a Names,
    options: &'a Options,
    log: &'a mut BuildLog,
    /// The words in code that did not parse, where they may have been declared.
    unparsed: &'a FxHashSet<Symbol>,
    defined_functions: FxHashSet<Symbol>,
    program: Program,
    kernels: Vec<KernelInfo>,
    places: FxHashMap<ir::Symbol, Span>,
    entities: Scopes<Entity>,
    tags: Scopes<Type>,
    functions_named: FxHashMap<Symbol, Vec<usize>>,
    function_types: Vec<Signature>,
    /// The constants of program scope, and those declared `extern` anywhere.
    constants_named: FxHashMap<Symbol, usize>,
    strings: FxHashMap<Vec<u8>, usize>,
    constant_bytes: usize,
    channel_bytes: u64,
    /// The work spent on initialisers, which ranges and left-out braces can make far longer than their text.
    initializer_steps: usize,
    /// Whether the expression at hand initialises something in the constant address space.
    needs_constant: bool,
    /// The value of the initialiser at hand, if `__auto_type` has had it checked already.
    deduced_value: Option<tree::Expr>,
    function: FunctionState,
}

impl<'a> Checker<'a> {
    fn text(&self, symbol: Symbol) -> &'a str {
        self.names.text(symbol)
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.log.error(span, message);
        Err(Reported)
    }

    fn spell(&self, ty: Type) -> String {
        self.program.types.name(ty)
    }

    /// Fails with `message` and the type's name after it.
    fn wrong_type<T>(&mut self, span: Span, message: &str, ty: Type) -> Checked<T> {
        self.fail(span, format!("{message} '{}'", self.spell(ty)))
    }

    fn unknown<T>(&mut self, name: ast::Name, what: &str) -> Checked<T> {
        if self.unparsed.contains(&name.symbol) {
            return Err(Reported);
        }
        self.fail(name.span, format!("{what} '{}'", self.text(name.symbol)))
    }

    fn layout(&mut self, ty: Type, span: Span) -> Checked<Layout> {
        match self.program.types.layout(ty) {
            Some(layout) => Ok(layout),
            // Its definition may be what did not parse.
            None if !self.unparsed.is_empty() && matches!(ty, Type::Record(_)) => Err(Reported),
            None => self.wrong_type(span, "the size is needed of the incomplete type", ty),
        }
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.entities.enter();
        self.tags.enter();
        let result = inner(self);
        self.entities.leave();
        self.tags.leave();
        result
    }

    /// Declares a name that the innermost scope must not have yet.
    fn declare(&mut self, name: ast::Name, entity: Entity) -> Checked<()> {
        match (self.entities.get_innermost(name.symbol), entity) {
            (None | Some(Entity::Invalid), _) | (Some(Entity::Function), Entity::Function) => {}
            (Some(Entity::Typedef(old)), Entity::Typedef(new)) if self.program.types.same(old.ty, new.ty) => {}
            (Some(&Entity::FunctionType(old)), Entity::FunctionType(new))
                if self.function_types[old] == self.function_types[new] => {}
            (Some(&Entity::Constant(old, _)), Entity::Constant(new, _)) if old == new => {}
            _ => return self.fail(name.span, format!("redefinition of '{}'", self.text(name.symbol))),
        }
        self.entities.declare(name.symbol, entity);
        Ok(())
    }

    /// Checks every item, even after one fails.
    fn each<I, T>(&mut self, items: &[I], mut check: impl FnMut(&mut Self, &I) -> Checked<T>) -> Checked<Vec<T>> {
        items.iter().map(|item| check(self, item)).collect::<Vec<_>>().into_iter().collect()
    }
}
