//! Initialisers: braces, designators and left-out braces become a flat list of values at offsets.

use super::tree::{Expr, ExprKind};
use super::{Checked, Checker};
use crate::front::c::parse::ast::{self, Designator, Initializer};
use crate::front::c::types::Type;
use crate::front::source::Span;
use crate::limits;

/// What an object starts with. Later items overwrite earlier ones, and the rest is zero.
pub(super) struct Contents {
    /// The object's type, with a length if it is an array.
    pub ty: Type,
    pub items: Vec<(u32, Expr)>,
}

#[derive(Default)]
struct Items {
    list: Vec<(u32, Expr)>,
    /// No item starts here or later.
    end: u32,
}

impl Items {
    fn push(&mut self, item: (u32, Expr)) {
        self.end = self.end.max(item.0 + 1);
        self.list.push(item);
    }
}

/// An aggregate that is being filled, and the element that comes next.
#[derive(Clone, Copy)]
struct Cursor {
    ty: Type,
    offset: u32,
    index: u64,
}

impl Checker<'_> {
    pub(super) fn contents(&mut self, ty: Type, initializer: &Initializer) -> Checked<Contents> {
        let mut items = Items::default();
        let (length, span) = match initializer {
            Initializer::List(list, span) => (self.braces(ty, 0, list, *span, &mut items)?, *span),
            Initializer::Expr(expr) => match self.string_for(ty, expr) {
                Some(bytes) => (self.characters(ty, 0, bytes, expr.span, &mut items), expr.span),
                None if self.program.types.array(ty).is_some() => {
                    return self.fail(expr.span, "an array's initialiser must be in braces");
                }
                None => {
                    let value = self.deduced_value.take().map_or_else(|| self.value(expr), Ok)?;
                    return Ok(Contents { ty, items: vec![(0, self.assignable(value, ty)?)] });
                }
            },
        };
        match self.program.types.array(ty) {
            Some((element, None)) => {
                Ok(Contents { ty: self.array_of(element, Some(length), span)?, items: items.list })
            }
            _ => Ok(Contents { ty, items: items.list }),
        }
    }

    /// The bytes of `expr`, if it is a string that can fill the array `ty`.
    fn string_for<'e>(&self, ty: Type, expr: &'e ast::Expr) -> Option<&'e [u8]> {
        let (element, _) = self.program.types.array(ty)?;
        match &expr.kind {
            ast::ExprKind::String(bytes) if element.is_integer() && element.element().bytes() == 1 => Some(bytes),
            ast::ExprKind::Parentheses(parts) if parts.len() == 1 => self.string_for(ty, &parts[0]),
            _ => None,
        }
    }

    fn characters(&mut self, ty: Type, offset: u32, bytes: &[u8], span: Span, items: &mut Items) -> u64 {
        let room = self.program.types.array(ty).and_then(|array| array.1).map_or(usize::MAX, |length| length as usize);
        if bytes.len() > room {
            self.log.warning(span, "the string is too long for the array");
        }
        let values = bytes.iter().chain(&[0]).take(room).map(|&byte| Expr::integer(byte.into(), Type::CHAR, span));
        (offset..).zip(values).for_each(|item| items.push(item));
        self.initializer_steps += bytes.len();
        bytes.len() as u64 + 1
    }

    /// The type and offset of the element at a cursor, or `None` past the end.
    fn element_at(&self, cursor: Cursor, outermost: bool) -> Option<(Type, u32)> {
        let types = &self.program.types;
        let (element, length) = match (cursor.ty, types.array(cursor.ty)) {
            (Type::Record(id), _) => {
                let member = types.record(id).members.get(usize::try_from(cursor.index).ok()?)?;
                // A flexible array member has no room.
                return types.layout(member.ty.ty).map(|_| (member.ty.ty, cursor.offset + member.offset));
            }
            (_, Some((element, Some(length)))) => (element, length.into()),
            (_, Some((element, None))) if outermost => {
                (element, (limits::MAX_OBJECT_BYTES / types.size(element).max(1) as usize) as u64)
            }
            _ => return None,
        };
        (cursor.index < length).then(|| (element, cursor.offset + cursor.index as u32 * types.size(element)))
    }

    fn step(&self, cursor: &mut Cursor) {
        let is_union = matches!(cursor.ty, Type::Record(id) if self.program.types.record(id).is_union);
        cursor.index = if is_union { u64::MAX } else { cursor.index + 1 };
    }

    /// Fills one object from a list in braces. Returns how many of its own elements were reached.
    fn braces(
        &mut self,
        ty: Type,
        offset: u32,
        list: &[(Vec<Designator>, Initializer)],
        span: Span,
        items: &mut Items,
    ) -> Checked<u64> {
        if let [(designators, Initializer::Expr(expr))] = list
            && let Some(bytes) = self.string_for(ty, expr).filter(|_| designators.is_empty())
        {
            return Ok(self.characters(ty, offset, bytes, expr.span, items));
        } else if self.program.types.array(ty).is_none() {
            self.layout(ty, span)?;
        }
        if !ty.is_aggregate() {
            return self.braced_value(ty, list, span).map(|value| items.push((offset, value))).map(|()| 1);
        }
        let (mut path, mut length) = (vec![Cursor { ty, offset, index: 0 }], 0);
        for (designators, initializer) in list {
            let mut repeats = 0;
            if !designators.is_empty() {
                path.truncate(1);
                repeats = self.designate(&mut path, designators)?;
            }
            let designated = path.len() - 1;
            for repeat in 0..=repeats {
                if repeat > 0 && path.len() > designated + 1 {
                    path.truncate(designated + 1);
                    self.step(&mut path[designated]);
                }
                let Some(reached) = self.fill_next(&mut path, initializer, items)? else {
                    self.log.warning(span_of(initializer), "excess elements in the initialiser are ignored");
                    break;
                };
                length = length.max(reached.saturating_add(1));
            }
        }
        Ok(length)
    }

    /// A scalar or vector in braces.
    fn braced_value(&mut self, ty: Type, list: &[(Vec<Designator>, Initializer)], span: Span) -> Checked<Expr> {
        let parts = self.each(list, |checker, (designators, initializer)| match initializer {
            _ if !designators.is_empty() => checker.wrong_type(span, "designators cannot be used for the type", ty),
            Initializer::Expr(expr) => checker.value(expr),
            Initializer::List(list, span) => {
                checker.braced_value(if ty.is_vector() { Type::Value(ty.element(), 1) } else { ty }, list, *span)
            }
        })?;
        if ty.is_vector() {
            return self.compose(ty, parts, true, span);
        } else if let Some(extra) = parts.get(1) {
            self.log.warning(extra.span, "excess elements in the initialiser are ignored");
        }
        parts.into_iter().next().map_or(Ok(Expr::integer(0, ty, span)), |value| self.assignable(value, ty))
    }

    /// Moves the path to the element that designators name. Returns how many more a range covers.
    fn designate(&mut self, path: &mut Vec<Cursor>, designators: &[Designator]) -> Checked<usize> {
        let mut repeats = 0;
        for (position, designator) in designators.iter().enumerate() {
            let mut last = path.len() - 1;
            if position > 0 {
                let (ty, offset) = self.element_at(path[last], last == 0).unwrap_or((Type::Void, 0));
                path.push(Cursor { ty, offset, index: 0 });
                last += 1;
            }
            let ty = path[last].ty;
            match designator {
                &Designator::Member(name) => {
                    for (step, index) in self.find_member(ty, name)?.0.into_iter().enumerate() {
                        if step > 0 {
                            let (ty, offset) = self.element_at(path[last], false).unwrap_or((Type::Void, 0));
                            path.push(Cursor { ty, offset, index: 0 });
                            last += 1;
                        }
                        path[last].index = index as u64;
                    }
                }
                Designator::Index(first, end) => {
                    let start = self.integer_constant(first)?;
                    let end = end.as_ref().map_or(Ok(start), |end| self.integer_constant(end))?;
                    path[last].index = end as u64;
                    if self.program.types.array(ty).is_none() {
                        return self.wrong_type(
                            first.span,
                            "an index can only designate an array's element, not in",
                            ty,
                        );
                    } else if start < 0 || end < start || self.element_at(path[last], last == 0).is_none() {
                        return self.fail(first.span, "the index is outside the array");
                    } else if end > start && position + 1 < designators.len() {
                        return self.fail(first.span, "a range is supported only as the last designator");
                    }
                    (path[last].index, repeats) = (start as u64, (end - start) as usize);
                }
            }
        }
        Ok(repeats)
    }

    /// Gives the next element its value, entering aggregates whose braces are left out. Returns the outermost index
    /// that it used, or `None` if the object is full.
    fn fill_next(
        &mut self,
        path: &mut Vec<Cursor>,
        initializer: &Initializer,
        items: &mut Items,
    ) -> Checked<Option<u64>> {
        let mut value = None;
        loop {
            let last = path.len() - 1;
            self.initializer_steps += 1;
            if self.initializer_steps > limits::MAX_TOKENS {
                self.log.error(
                    span_of(initializer),
                    format!("the initialisers have more than {} items", limits::MAX_TOKENS),
                );
                self.log.give_up();
                return Err(crate::front::diagnostic::Reported);
            }
            let Some((ty, offset)) = self.element_at(path[last], last == 0) else {
                if last == 0 {
                    return Ok(None);
                }
                path.pop();
                self.step(&mut path[last - 1]);
                continue;
            };
            match initializer {
                Initializer::List(list, span) => {
                    self.discard(ty, offset, items);
                    self.braces(ty, offset, list, *span, items)?;
                }
                Initializer::Expr(expr) => match self.string_for(ty, expr) {
                    Some(bytes) => {
                        self.discard(ty, offset, items);
                        self.characters(ty, offset, bytes, expr.span, items);
                    }
                    None => {
                        let checked = value.take().map_or_else(|| self.value(expr), Ok)?;
                        // A vector's braces cannot be left out: one scalar fills all its lanes.
                        if ty.is_aggregate() && checked.ty != ty {
                            path.push(Cursor { ty, offset, index: 0 });
                            value = Some(checked);
                            continue;
                        }
                        items.push((offset, self.assignable(checked, ty)?));
                    }
                },
            }
            let reached = path[0].index;
            self.step(&mut path[last]);
            return Ok(Some(reached));
        }
    }

    /// Forgets what earlier items put into an element that is now initialised as a whole.
    fn discard(&mut self, ty: Type, offset: u32, items: &mut Items) {
        if offset < items.end {
            let range = offset..offset + self.program.types.size(ty);
            self.initializer_steps += items.list.len() / 64;
            items.list.retain(|item| !range.contains(&item.0));
        }
    }

    /// A vector from scalars and shorter vectors. In braces, missing lanes are zero.
    pub(super) fn compose(&mut self, ty: Type, parts: Vec<Expr>, pads: bool, span: Span) -> Checked<Expr> {
        let (element, wanted) = (ty.element(), usize::from(ty.lanes()));
        let convert = |part: Expr| {
            let lanes = if part.ty.is_vector() { part.ty.lanes() } else { 1 };
            self.assignable(part, Type::Value(element, lanes))
        };
        let mut parts = parts.into_iter().map(convert).collect::<Checked<Vec<_>>>()?;
        let given: usize = parts.iter().map(|part| usize::from(part.ty.lanes())).sum();
        if given > wanted || (given < wanted && !pads) {
            return self.fail(span, format!("'{}' has {wanted} elements, but {given} are given", self.spell(ty)));
        }
        parts.extend((given..wanted).map(|_| Expr::integer(0, Type::Value(element, 1), span)));
        Ok(Expr::folded(ExprKind::Compose(parts), ty, span))
    }
}

fn span_of(initializer: &Initializer) -> Span {
    match initializer {
        Initializer::Expr(expr) => expr.span,
        Initializer::List(_, span) => *span,
    }
}
