//! The functions that ask where a generic pointer points.

use super::tree::{Expr, ExprKind};
use super::{Checked, Checker};
use crate::abi::Scalar;
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::types::Type;
use crate::front::source::Span;
use crate::ir::Space;

const CLK_LOCAL_MEM_FENCE: i64 = 1;
const CLK_GLOBAL_MEM_FENCE: i64 = 2;

/// The space that a function of this name tests for.
pub(super) fn space_tested_by(name: &str) -> Option<Space> {
    match name {
        "to_global" => Some(Space::Global),
        "to_local" | "get_fence" => Some(Space::Local),
        "to_private" => Some(Space::Private),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn test_space(
        &mut self,
        name: Name,
        space: Space,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let text = self.text(name.symbol);
        if !self.options.has_generic_space() {
            return self.fail(name.span, format!("'{text}' needs -cl-std=CL2.0 or -cl-std=CL3.0"));
        }
        let [argument] = arguments else { return self.fail(span, format!("'{text}' takes one pointer")) };
        let pointer = self.value(argument)?;
        let pointee = self.program.types.pointee(pointer.ty).filter(|to| to.qualifiers.space() != Space::Constant);
        let Some(pointee) = pointee else {
            return self.wrong_type(pointer.span, &format!("'{text}' takes a generic pointer, not"), pointer.ty);
        };
        let ty = self.program.types.pointer_to(pointee.in_space(space));
        let tested = Expr::new(ExprKind::ToSpace(Box::new(pointer), space), ty, span);
        if text != "get_fence" {
            return Ok(tested);
        }
        let flags = Type::Value(Scalar::Uint, 1);
        let [local, global] = [CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE].map(|flag| Expr::integer(flag, flags, span));
        Ok(Expr::new(ExprKind::Conditional(Box::new([self.truth(tested)?, local, global])), flags, span))
    }
}
