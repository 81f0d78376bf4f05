//! Lvalues: objects, their members and elements, and the lanes of vectors.

use smallvec::SmallVec;

use super::tree::{Expr, ExprKind};
use super::{Checked, Checker};
use crate::front::c::operator::BinaryOp;
use crate::front::c::parse::ast::Name;
use crate::front::c::types::{Qualified, Qualifiers, Type};
use crate::front::source::Span;
use crate::ir::{MemoryAccess, Space};

impl Checker<'_> {
    /// The object of type `ty` at the address that `address` computes.
    pub(super) fn object(&mut self, address: ExprKind, ty: Qualified, span: Span) -> Expr {
        let (qualifiers, pointer) = (ty.qualifiers, self.program.types.pointer_to(ty));
        let reach = MemoryAccess {
            space: qualifiers.space(),
            align: self.program.types.align(ty),
            volatile: qualifiers.is_volatile,
        };
        let kind = ExprKind::Deref(Box::new(Expr::new(address, pointer, span)), reach);
        Expr { kind, ty: ty.ty, place: Some(qualifiers), is_long_long: qualifiers.is_long_long, span }
    }

    pub(super) fn dereference(&mut self, pointer: Expr, span: Span) -> Checked<Expr> {
        let Some(pointee) = self.program.types.pointee(pointer.ty) else {
            return self.wrong_type(pointer.span, "a pointer is needed here, not", pointer.ty);
        };
        Ok(self.object(pointer.kind, pointee, span))
    }

    /// The address of an expression's object, which is a `const` temporary if it has none.
    fn address(&mut self, expr: Expr) -> (Expr, Qualifiers) {
        match (expr.place, expr.kind) {
            (Some(qualifiers), ExprKind::Deref(pointer, _)) => (*pointer, qualifiers),
            (_, kind) => {
                let (pointer, span) = (self.program.types.pointer_to(expr.ty.plain()), expr.span);
                let copy = ExprKind::Temporary(Box::new(Expr { kind, ..expr }));
                (
                    Expr::new(copy, pointer, span),
                    Qualifiers { space: Some(Space::Private), is_const: true, ..Qualifiers::default() },
                )
            }
        }
    }

    pub(super) fn address_of(&mut self, expr: Expr, span: Span) -> Checked<Expr> {
        match (&expr.kind, expr.place) {
            (ExprKind::Swizzle(..), _) => self.fail(span, "the address of a vector's element cannot be taken"),
            (_, None) => self.fail(span, "only an lvalue has an address"),
            _ => Ok(Expr { span, ..self.address(expr).0 }),
        }
    }

    /// Reads an lvalue; an array gives a pointer to its first element.
    pub(super) fn read(&mut self, expr: Expr) -> Checked<Expr> {
        if let Some((element, _)) = self.program.types.array(expr.ty) {
            let span = expr.span;
            let (pointer, qualifiers) = self.address(expr);
            return Ok(Expr::new(
                pointer.kind,
                self.program.types.pointer_to(Qualified { ty: element, qualifiers }),
                span,
            ));
        } else if expr.place.is_none() {
            return Ok(expr);
        }
        self.layout(expr.ty, expr.span)?;
        let kind = self.constant_contents(&expr).map_or(expr.kind, ExprKind::Literal);
        Ok(Expr::new(kind, expr.ty, expr.span).long_long_if(expr.is_long_long))
    }

    /// Moves a pointer by a `long` number of bytes.
    pub(super) fn offset(&mut self, pointer: Expr, bytes: Expr) -> Expr {
        let (ty, span) = (pointer.ty, pointer.span);
        match (pointer.bits(), bytes.as_integer()) {
            (_, Some(0)) => pointer,
            (Some(address), Some(bytes)) => Expr::integer((i128::from(address[0]) + bytes) as i64, ty, span),
            _ => Expr::new(ExprKind::Offset(Box::new([pointer, bytes])), ty, span),
        }
    }

    pub(super) fn member(&mut self, whole: Expr, name: Name, span: Span) -> Checked<Expr> {
        if whole.ty.is_vector() {
            let Some(picks) = lanes_named(self.text(name.symbol), whole.ty.lanes()) else {
                return self.fail(
                    name.span,
                    format!("'{}' has no component '{}'", self.spell(whole.ty), self.text(name.symbol)),
                );
            };
            return Ok(swizzle(whole, picks, span));
        }
        let (ty, is_lvalue) = (whole.ty, whole.place.is_some());
        let (_, member) = self.find_member(ty, name)?;
        let (pointer, outer) = self.address(whole);
        let (types, inner) = (&self.program.types, member.ty.qualifiers);
        let known = MemoryAccess::new(Space::Private, types.align(Qualified { ty, qualifiers: outer }))
            .at(member.offset.into());
        let qualifiers = Qualifiers {
            is_const: outer.is_const || inner.is_const,
            is_volatile: outer.is_volatile || inner.is_volatile,
            space: outer.space,
            align: if known.align < types.align(member.ty) { Some(known.align) } else { inner.align },
            ..inner
        };
        let address = self.offset(pointer, Expr::integer(member.offset.into(), Type::LONG, span));
        let object = self.object(address.kind, Qualified { ty: member.ty.ty, qualifiers }, span);
        if is_lvalue || object.ty.is_aggregate() { Ok(object) } else { self.read(object) }
    }

    pub(super) fn index(&mut self, base: Expr, index: Expr, span: Span) -> Checked<Expr> {
        let base = match (base.ty, index.as_integer()) {
            (Type::Value(_, lanes @ 2..), Some(lane)) if (0..lanes.into()).contains(&lane) => {
                return Ok(swizzle(base, [lane as u8].into_iter().collect(), span));
            }
            (Type::Value(scalar, 2..), _) => {
                let (pointer, qualifiers) = self.address(base);
                let lane = Qualified { ty: Type::Value(scalar, 1), qualifiers };
                Expr { ty: self.program.types.pointer_to(lane), ..pointer }
            }
            _ => self.read(base)?,
        };
        if !base.ty.is_pointer() && !index.ty.is_pointer() {
            return self.wrong_type(base.span, "only arrays, pointers and vectors can be indexed, not", base.ty);
        } else if !base.ty.is_integer() && !index.ty.is_integer() {
            return self.wrong_type(index.span, "an index must be an integer, not", index.ty);
        }
        let address = self.binary(BinaryOp::Add, base, index, span)?;
        self.dereference(address, span)
    }

    /// Fails unless `target` can be assigned to.
    pub(super) fn check_writable(&mut self, target: &Expr) -> Checked<()> {
        let message = match (target.place, &target.kind) {
            (None, ExprKind::Swizzle(vector, _)) if vector.place.is_some() => "a swizzle that repeats a component",
            (None, _) => "something that is not an lvalue",
            (Some(qualifiers), _) if qualifiers.space() == Space::Constant => "__constant memory",
            (Some(qualifiers), _) if qualifiers.is_const => "something that is const",
            _ if matches!(target.ty, Type::Array(_)) => "an array",
            _ if matches!(target.ty, Type::Image(..)) => "an image",
            _ => return self.layout(target.ty, target.span).map(drop),
        };
        self.fail(target.span, format!("cannot assign to {message}"))
    }
}

pub(super) fn swizzle(vector: Expr, picks: SmallVec<[u8; 16]>, span: Span) -> Expr {
    let ty = Type::Value(vector.ty.element(), picks.len() as u8);
    let (vector, picks) = match vector.kind {
        ExprKind::Swizzle(inner, first) if picks.iter().all(|&pick| usize::from(pick) < first.len()) => {
            let place = inner.place.filter(|_| vector.place.is_some());
            (Expr { place, ..*inner }, picks.iter().map(|&pick| first[usize::from(pick)]).collect())
        }
        ExprKind::Swizzle(..) => (Expr { place: None, ..vector }, picks),
        _ => (vector, picks),
    };
    let is_distinct = picks.iter().fold(0u32, |set, pick| set | 1 << pick).count_ones() as usize == picks.len();
    let place = vector.place.filter(|_| is_distinct);
    Expr { place, ..Expr::folded(ExprKind::Swizzle(Box::new(vector), picks), ty, span) }
}

/// The lanes that `.name` selects from a vector of `lanes`.
fn lanes_named(name: &str, lanes: u8) -> Option<SmallVec<[u8; 16]>> {
    let room = lanes.next_power_of_two();
    let from = |letters: &str, text: &str| -> Option<SmallVec<[u8; 16]>> {
        text.chars().map(|c| letters.find(c).map(|lane| lane as u8).filter(|&lane| lane < lanes)).collect()
    };
    let picks = match name {
        "lo" => (0..room / 2).collect(),
        "hi" => (room / 2..room).collect(),
        "even" => (0..room).step_by(2).collect(),
        "odd" => (1..room).step_by(2).collect(),
        _ if name.starts_with(['s', 'S']) => from("0123456789abcdef", &name[1..].to_ascii_lowercase())?,
        _ => from("xyzw", name).or_else(|| from("rgba", name))?,
    };
    matches!(picks.len(), 1..=4 | 8 | 16).then_some(picks)
}
