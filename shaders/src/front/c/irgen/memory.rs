//! Reading and writing lvalues.

use super::Generator;
use crate::front::c::check::tree::{Expr, ExprKind};
use crate::front::c::types::Type;
use crate::ir::{Action, MemoryAccess, Op, Space, Storage, Ty, Value, Values};

/// An address, and how to reach it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    pub access: MemoryAccess,
}

impl Generator<'_> {
    pub(super) fn private(&self, address: Value, ty: Type) -> Place {
        Place { address, access: MemoryAccess::new(Space::Private, self.program.types.align(ty.plain())) }
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let address = self.b.variable("temporary".into(), Storage::Private, self.program.types.size(ty));
        self.private(address, ty)
    }

    fn shifted(&mut self, place: Place, bytes: u32) -> Place {
        Place {
            address: self.b.binary_with(Op::PtrAdd, place.address, bytes.into()),
            access: place.access.at(bytes.into()),
        }
    }

    /// Where an lvalue, or the vector of a swizzle, lies. Any other value is put into a temporary.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let (pointer, access) = match &expr.kind {
            ExprKind::Deref(pointer, access) => (pointer, *access),
            ExprKind::Swizzle(vector, _) if expr.place.is_some() => return self.place(vector),
            _ if expr.ty.is_aggregate() => {
                let address = self.scalar(expr);
                return self.private(address, expr.ty);
            }
            _ => return self.spill(expr),
        };
        // A table that never changes is read from its constant, so that no work-item needs a copy.
        if let ExprKind::Variable(index) = pointer.base_and_offset().0.kind
            && let Some(constant) = self.body.variables[index].same_as.filter(|_| expr.place.is_none())
        {
            let table = self.b.global(&self.program.constants[constant].global.name);
            return Place {
                address: self.rebased(pointer, table),
                access: MemoryAccess { space: Space::Constant, ..access },
            };
        }
        Place { address: self.scalar(pointer), access }
    }

    /// Applies the offsets of `pointer` to another base.
    fn rebased(&mut self, pointer: &Expr, base: Value) -> Value {
        let ExprKind::Offset(parts) = &pointer.kind else { return base };
        let (inner, bytes) = (self.rebased(&parts[0], base), self.scalar(&parts[1]));
        self.b.binary(Op::PtrAdd, inner, bytes)
    }

    pub(super) fn spill(&mut self, expr: &Expr) -> Place {
        let place = self.temporary(expr.ty);
        self.evaluate_into(place, expr);
        place
    }

    pub(super) fn load(&mut self, place: Place, ty: Type) -> Values {
        match ty {
            Type::Void => Values::new(),
            Type::BOOL => {
                let byte = self.b.load(place.address, place.access, Ty::I8, 1)[0];
                Values::from_elem(self.b.binary_with(Op::Ne, byte, 0), 1)
            }
            _ if ty.is_aggregate() => {
                let copy = self.temporary(ty);
                self.copy(copy, place, ty);
                Values::from_elem(copy.address, 1)
            }
            _ => self.b.load(place.address, place.access, ty.lane_type(), ty.lanes().into()),
        }
    }

    pub(super) fn store(&mut self, place: Place, ty: Type, lanes: &[Value]) {
        if ty.is_aggregate() {
            self.copy(place, self.private(lanes[0], ty), ty);
        } else if ty == Type::BOOL {
            let byte = self.b.cast(Op::ZExt, Ty::I8, lanes[0]);
            self.b.store(place.address, place.access, &[byte]);
        } else if ty != Type::Void {
            self.b.store(place.address, place.access, lanes);
        }
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, ty: Type) {
        let size = self.program.types.size(ty);
        if size > 0 {
            self.b.act(Action::Copy { size, to: to.access, from: from.access }, &[to.address, from.address], &[]);
        }
    }

    /// Stores the value of `expr`, with no copy in between if it is an aggregate in memory.
    pub(super) fn evaluate_into(&mut self, place: Place, expr: &Expr) {
        if expr.ty.is_aggregate() {
            let from = self.place(expr);
            self.copy(place, from, expr.ty);
        } else {
            let lanes = self.value(expr);
            self.store(place, expr.ty, &lanes);
        }
    }

    pub(super) fn pick(&mut self, vector: &[Value], picks: &[u8]) -> Values {
        let missing = self.b.constant(self.b.ty(vector[0]), 0);
        picks.iter().map(|&pick| vector.get(usize::from(pick)).copied().unwrap_or(missing)).collect()
    }

    /// Reads the lvalue `target`, which lies at `place`.
    pub(super) fn read(&mut self, place: Place, target: &Expr) -> Values {
        let ExprKind::Swizzle(vector, picks) = &target.kind else { return self.load(place, target.ty) };
        let lanes = self.load(place, vector.ty);
        self.pick(&lanes, picks)
    }

    /// Writes the lvalue `target`, which lies at `place`. A swizzle leaves the other lanes untouched.
    pub(super) fn write(&mut self, place: Place, target: &Expr, lanes: &[Value]) {
        self.at(target.span);
        let ExprKind::Swizzle(vector, picks) = &target.kind else { return self.store(place, target.ty, lanes) };
        let mut picked: Vec<(u8, Value)> = picks.iter().copied().zip(lanes.iter().copied()).collect();
        picked.retain(|lane| lane.0 < vector.ty.lanes());
        picked.sort_unstable();
        for run in picked.chunk_by(|a, b| a.0 + 1 == b.0) {
            let start = self.shifted(place, u32::from(run[0].0) * vector.ty.element().bytes());
            self.b.store(start.address, start.access, &run.iter().map(|lane| lane.1).collect::<Values>());
        }
    }

    pub(super) fn initialize(&mut self, variable: usize, clear: bool, items: &[(u32, Expr)]) {
        let ty = self.body.variables[variable].ty;
        let (whole, size) = (self.private(self.variables[variable], ty), self.program.types.size(ty));
        if clear && size > 0 {
            self.b.act(Action::Zero { size, to: whole.access }, &[whole.address], &[]);
        }
        for (offset, item) in items {
            let place = self.shifted(whole, *offset);
            self.evaluate_into(place, item);
        }
    }
}
