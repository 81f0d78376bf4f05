//! Declarations, type names, initialisers and attributes.

use super::ast::*;
use super::{Parsed, Parser};
use crate::front::c::token::{Kind, Symbol, Token, sym};
use crate::front::c::types::Type;

/// The part that a keyword plays among a declaration's specifiers.
#[derive(PartialEq)]
enum Role {
    Storage,
    Qualifier,
    TypeWord,
    Other,
}

fn role(symbol: Symbol) -> Option<Role> {
    use sym::*;
    Some(match symbol {
        TYPEDEF | EXTERN | STATIC | AUTO | REGISTER => Role::Storage,
        CONST | VOLATILE | RESTRICT | GLOBAL | LOCAL | CONSTANT | PRIVATE | GENERIC => Role::Qualifier,
        READ_ONLY | WRITE_ONLY | READ_WRITE => Role::Qualifier,
        VOID | BOOL | CHAR | SHORT | INT | LONG | INT128 | SIGNED | UNSIGNED | HALF | FLOAT | DOUBLE => Role::TypeWord,
        INLINE | KERNEL | NORETURN | STRUCT | UNION | ENUM | TYPEOF | AUTO_TYPE | ATTRIBUTE | ALIGNAS => Role::Other,
        _ => return None,
    })
}

impl Parser<'_> {
    fn names_type(&self, token: Token) -> bool {
        Self::is_name(token)
            && match self.typedefs.get(token.symbol) {
                Some(&is_type) => is_type,
                None => token.symbol == sym::PLAIN_TYPEOF || Type::builtin(self.text(token.symbol)).is_some(),
            }
    }

    /// Whether a type begins `ahead` tokens from here.
    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        let token = self.peek_at(ahead);
        role(token.symbol).is_some() || self.names_type(token)
    }

    /// `channel` is a keyword only before a type, so that other programs may use it as a name.
    fn at_channel(&self) -> bool {
        self.peek().kind == Kind::Word
            && self.text(self.peek().symbol) == "channel"
            && !self.names_type(self.peek())
            && self.starts_type(1)
    }

    /// Two names in a row can only be a declaration whose type is unknown.
    pub(super) fn starts_declaration(&self) -> bool {
        self.starts_type(0)
            || self.is(sym::STATIC_ASSERT)
            || (Self::is_name(self.peek()) && Self::is_name(self.peek_at(1)))
    }

    pub(super) fn declaration(&mut self, at_program_scope: bool) -> Parsed<Declaration> {
        while self.eat(sym::EXTENSION) {}
        if self.eat(sym::STATIC_ASSERT) {
            let (condition, message) = self.parenthesized(|parser| {
                Ok((parser.assignment()?, if parser.eat(sym::COMMA) { parser.strings()? } else { Vec::new() }))
            })?;
            self.expect_semicolon()?;
            return Ok(Declaration::StaticAssert(condition, String::from_utf8_lossy(&message).into_owned()));
        }
        let specifiers = self.specifiers()?;
        let mut list = Vec::new();
        while !(list.is_empty() && self.is(sym::SEMICOLON)) {
            let declarator = self.declarator()?;
            if self.is(sym::COLON) {
                return self.fail(self.peek().span, "OpenCL C has no bit-fields");
            }
            let Some(name) = declarator.name else { return self.expected("a name") };
            self.typedefs.declare(name.symbol, specifiers.storage == Some(sym::TYPEDEF));
            if let Some(Derived::Function { parameters, .. }) = declarator.derived.last()
                && list.is_empty()
                && self.is(sym::LBRACE)
            {
                if !at_program_scope {
                    return self.fail(name.span, "a function cannot be defined here; is a '}' missing above?");
                }
                let inherited = self.pass_contraction_pragmas().last().unwrap_or(self.forbids_contraction);
                self.forbids_contraction = inherited;
                let body = self.scoped(|parser| {
                    for name in parameters.iter().filter_map(|parameter| parameter.declarator.name) {
                        parser.typedefs.declare(name.symbol, false);
                    }
                    parser.block()
                })?;
                let forbids_contraction = self.pass_contraction_pragmas().any(|off| off) || inherited;
                return Ok(Declaration::Function(FunctionDefinition {
                    specifiers,
                    declarator,
                    body,
                    forbids_contraction,
                }));
            }
            let initializer = if self.eat(sym::ASSIGN) { Some(self.initializer()?) } else { None };
            list.push(InitDeclarator { declarator, initializer });
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect_semicolon()?;
        Ok(Declaration::List(specifiers, list))
    }

    /// Whether each `FP_CONTRACT` pragma since the last call says `OFF`.
    fn pass_contraction_pragmas(&mut self) -> impl Iterator<Item = bool> {
        let (passed, rest) = self.contraction.split_at(self.contraction.partition_point(|pragma| pragma.0 < self.at));
        self.contraction = rest;
        passed.iter().map(|pragma| pragma.1)
    }

    fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (start, first) = (self.peek().span, self.at);
        let mut specifiers = Specifiers::default();
        loop {
            let token = self.peek();
            let has_type = specifiers.base.is_some() || !specifiers.words.is_empty();
            match (role(token.symbol), token.symbol) {
                (_, sym::ATTRIBUTE) => self.attributes(&mut specifiers.attributes)?,
                (_, sym::ALIGNAS) => {
                    let name = self.advance().into();
                    let arguments = vec![self.parenthesized(Self::type_or_expression)?];
                    specifiers.attributes.push(Attribute { name, arguments });
                }
                (_, sym::STRUCT | sym::UNION | sym::ENUM | sym::TYPEOF | sym::AUTO_TYPE)
                | (Some(Role::TypeWord), _)
                    if specifiers.base.is_some() =>
                {
                    return self
                        .fail(token.span, "a declaration can have only one type; is a ';' missing before this?");
                }
                (_, sym::STRUCT | sym::UNION) => specifiers.base = Some(Box::new(self.nested(Self::record)?)),
                (_, sym::ENUM) => specifiers.base = Some(Box::new(self.nested(Self::enumeration)?)),
                (_, sym::TYPEOF) => specifiers.base = Some(self.type_of()?),
                (_, sym::AUTO_TYPE) => {
                    self.advance();
                    specifiers.base = Some(Box::new(BaseType::Deduced));
                }
                (Some(role), symbol) => {
                    self.advance();
                    match role {
                        Role::Storage if specifiers.storage.is_some_and(|storage| storage != symbol) => {
                            return self.fail(token.span, "a declaration can have only one storage class");
                        }
                        Role::Storage => specifiers.storage = Some(symbol),
                        Role::Qualifier => specifiers.qualifiers.push(token.into()),
                        Role::TypeWord => specifiers.words.push(symbol),
                        Role::Other => {
                            specifiers.inline |= symbol == sym::INLINE;
                            specifiers.kernel |= symbol == sym::KERNEL;
                        }
                    }
                }
                (None, _) if !has_type && self.at_channel() => {
                    self.advance();
                    specifiers.channel = true;
                }
                (None, _) if has_type || !Self::is_name(token) => break,
                (None, sym::PLAIN_TYPEOF) if self.names_type(token) => specifiers.base = Some(self.type_of()?),
                (None, _) => {
                    // An unknown name that a declarator follows is taken for a type, for the checker to report.
                    let next = self.peek_at(1);
                    if !self.names_type(token) && next.kind != Kind::Word && next.symbol != sym::STAR {
                        break;
                    }
                    specifiers.base = Some(Box::new(BaseType::Named(self.advance().into())));
                }
            }
        }
        if self.at == first {
            return self.expected("a type");
        }
        specifiers.span = self.span_from(start);
        Ok(specifiers)
    }

    fn type_of(&mut self) -> Parsed<Box<BaseType>> {
        self.advance();
        Ok(Box::new(BaseType::Typeof(self.parenthesized(Self::type_or_expression)?)))
    }

    fn record(&mut self) -> Parsed<BaseType> {
        let keyword = self.advance();
        let changes = self.input.packing.partition_point(|change| change.0 < self.at);
        let max_alignment = self.input.packing[..changes].last().and_then(|change| change.1);
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.optional_name();
        let mut members = None;
        if self.eat(sym::LBRACE) {
            members = Some(self.until_closing_brace(|parser| parser.scoped(|parser| parser.declaration(false)))?);
            self.attributes(&mut attributes)?;
        } else if tag.is_none() {
            return self.expected("a name or '{'");
        }
        let (span, is_union) = (tag.map_or(keyword.span, |tag| tag.span), keyword.symbol == sym::UNION);
        Ok(BaseType::Record(RecordSpecifier { span, is_union, tag, members, attributes, max_alignment }))
    }

    fn enumeration(&mut self) -> Parsed<BaseType> {
        self.advance();
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = self.optional_name();
        if !self.eat(sym::LBRACE) {
            let declared = BaseType::Enum { tag, members: None, attributes };
            return if tag.is_some() { Ok(declared) } else { self.expected("a name or '{'") };
        }
        let members = self.list(sym::RBRACE, |parser| {
            let name = parser.name()?;
            parser.attributes(&mut Vec::new())?;
            let value = if parser.eat(sym::ASSIGN) { Some(parser.assignment()?) } else { None };
            parser.typedefs.declare(name.symbol, false);
            Ok((name, value))
        })?;
        self.attributes(&mut attributes)?;
        Ok(BaseType::Enum { tag, members: Some(members), attributes })
    }

    /// Reads any `__attribute__((...))` that stand here.
    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat(sym::ATTRIBUTE) {
            self.expect(sym::LPAREN)?;
            self.expect(sym::LPAREN)?;
            while self.peek().kind == Kind::Word || self.is(sym::COMMA) {
                let name = self.advance();
                if name.kind == Kind::Word {
                    let mut arguments = Vec::new();
                    if self.eat(sym::LPAREN) {
                        arguments = self.list(sym::RPAREN, |parser| parser.nested(Self::attribute_argument))?;
                    }
                    into.push(Attribute { name: name.into(), arguments });
                }
            }
            self.expect(sym::RPAREN)?;
            self.expect(sym::RPAREN)?;
        }
        Ok(())
    }

    fn attribute_argument(&mut self) -> Parsed<TypeOrExpr> {
        if self.starts_type(0) { self.type_or_expression() } else { Ok(TypeOrExpr::Expr(Box::new(self.assignment()?))) }
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<TypeOrExpr> {
        Ok(match self.starts_type(0) {
            true => TypeOrExpr::Type(Box::new(self.type_name()?)),
            false => TypeOrExpr::Expr(Box::new(self.expression()?)),
        })
    }

    fn parameter(&mut self) -> Parsed<TypeName> {
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let type_name = self.parameter()?;
        match type_name.declarator.name {
            Some(name) => self.fail(name.span, format!("expected ')', found '{}'", self.text(name.symbol))),
            None => Ok(type_name),
        }
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Vec<Name>> {
        let mut qualifiers = Vec::new();
        loop {
            self.attributes(attributes)?;
            if role(self.peek().symbol) == Some(Role::Qualifier) {
                qualifiers.push(self.advance().into());
            } else if !self.eat(sym::STATIC) {
                return Ok(qualifiers);
            }
        }
    }

    fn declarator(&mut self) -> Parsed<Declarator> {
        self.nested(|parser| {
            let mut declarator = Declarator { span: parser.peek().span, ..Declarator::default() };
            parser.attributes(&mut declarator.attributes)?;
            while parser.eat(sym::STAR) {
                parser.deepen()?;
                declarator.derived.push(Derived::Pointer(parser.qualifiers(&mut declarator.attributes)?));
            }
            let mut inner = Declarator::default();
            if parser.is(sym::LPAREN) && !parser.starts_type(1) && parser.peek_at(1).symbol != sym::RPAREN {
                inner = parser.parenthesized(Self::declarator)?;
            } else {
                inner.name = parser.optional_name();
            }
            let mut suffixes = Vec::new();
            while let Some(suffix) = parser.declarator_suffix(&mut declarator.attributes)? {
                parser.deepen()?;
                suffixes.push(suffix);
            }
            declarator.derived.extend(suffixes.into_iter().rev().chain(inner.derived));
            declarator.attributes.extend(inner.attributes);
            declarator.name = inner.name;
            declarator.span = inner.name.map_or(declarator.span, |name| name.span);
            Ok(declarator)
        })
    }

    fn declarator_suffix(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Option<Derived>> {
        self.attributes(attributes)?;
        if self.eat(sym::LBRACKET) {
            let qualifiers = self.qualifiers(attributes)?;
            let length = if self.is(sym::RBRACKET) { None } else { Some(self.assignment()?) };
            self.expect(sym::RBRACKET)?;
            return Ok(Some(Derived::Array(length, qualifiers)));
        }
        if !self.eat(sym::LPAREN) {
            return Ok(None);
        }
        let items =
            self.list(sym::RPAREN, |p| if p.eat(sym::ELLIPSIS) { Ok(None) } else { p.parameter().map(Some) })?;
        let variadic = items.iter().any(Option::is_none);
        Ok(Some(Derived::Function { parameters: items.into_iter().flatten().collect(), variadic }))
    }

    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        let start = self.peek().span;
        if !self.eat(sym::LBRACE) {
            return self.assignment().map(Initializer::Expr);
        }
        let items = self.list(sym::RBRACE, |parser| {
            parser.nested(|parser| {
                let mut designators = parser.designators()?;
                if !designators.is_empty() {
                    parser.expect(sym::ASSIGN)?;
                } else if Self::is_name(parser.peek()) && parser.peek_at(1).symbol == sym::COLON {
                    // GNU C's old spelling, `member: value`.
                    designators.push(Designator::Member(parser.name()?));
                    parser.advance();
                }
                Ok((designators, parser.initializer()?))
            })
        })?;
        Ok(Initializer::List(items, self.span_from(start)))
    }

    pub(super) fn designators(&mut self) -> Parsed<Vec<Designator>> {
        let mut designators = Vec::new();
        loop {
            if self.eat(sym::DOT) {
                designators.push(Designator::Member(self.name()?));
            } else if self.eat(sym::LBRACKET) {
                let (first, last) = self.range()?;
                self.expect(sym::RBRACKET)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(designators);
            }
        }
    }

    /// A constant, or GNU C's `first ... last`.
    pub(super) fn range(&mut self) -> Parsed<(Expr, Option<Expr>)> {
        Ok((self.assignment()?, if self.eat(sym::ELLIPSIS) { Some(self.assignment()?) } else { None }))
    }
}
