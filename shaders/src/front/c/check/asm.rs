//! `asm` statements with no instructions. What remains of one is the effect of its operands and clobbers.

use super::tree::{Expr, ExprKind};
use super::{Checked, Checker};
use crate::front::c::parse::ast::{AsmOperand, EmptyAsm};
use crate::front::c::types::Type;
use crate::front::source::Span;
use crate::ir::Space;

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`.
const ALL_MEMORY: i64 = 3;

impl Checker<'_> {
    pub(super) fn empty_asm(&mut self, asm: &EmptyAsm, span: Span) -> Checked<Expr> {
        // Every input is read before any output is written.
        let (mut steps, mut tied) = (Vec::new(), vec![None; asm.outputs.len()]);
        for input in &asm.inputs {
            let Some(output) = self.tied_output(input, &asm.outputs)? else {
                steps.push(self.effect(&input.value)?);
                continue;
            };
            let value = self.value(&input.value)?;
            self.layout(value.ty, value.span)?;
            let ty = value.ty.plain().in_space(Space::Private);
            let variable = self.new_variable("operand", ty);
            steps.push(Expr::new(
                ExprKind::Initialize { variable, clear: false, items: vec![(0, value)] },
                Type::Void,
                span,
            ));
            tied[output] = Some((variable, ty));
        }
        for (output, tied) in asm.outputs.iter().zip(tied) {
            let target = self.expression(&output.value)?;
            self.check_writable(&target)?;
            let source = match tied {
                Some((variable, ty)) => {
                    let object = self.object(ExprKind::Variable(variable), ty, span);
                    self.read(object)?
                }
                None => target.stand_in(ExprKind::Previous),
            };
            let (ty, value) = (target.ty, self.through_register(source, target.ty)?);
            let parts = Box::new([target, Expr::integer(0, Type::INT, span), value]);
            steps.push(Expr::new(ExprKind::Update { parts, gives_old: false }, ty, span));
        }
        if asm.clobbers_memory {
            steps.push(self.call_builtin("mem_fence", vec![Expr::integer(ALL_MEMORY, Type::UINT, span)], span)?);
        }
        Ok(Expr::new(ExprKind::Sequence(steps), Type::Void, span))
    }

    /// The output whose register an input shares, if its constraint gives one by number or name.
    fn tied_output(&mut self, input: &AsmOperand, outputs: &[AsmOperand]) -> Checked<Option<usize>> {
        let index = match (input.constraint.parse::<usize>(), input.constraint.strip_prefix('[')) {
            (Ok(index), _) => Some(index).filter(|&index| index < outputs.len()),
            (_, Some(rest)) => outputs
                .iter()
                .position(|output| output.name.map(|name| self.text(name.symbol)) == rest.strip_suffix(']')),
            _ => return Ok(None),
        };
        index.map_or_else(|| self.fail(input.value.span, "this constraint names no output"), |index| Ok(Some(index)))
    }

    /// A register keeps a value's bits, and nothing is fused or regrouped across it.
    fn through_register(&mut self, value: Expr, to: Type) -> Checked<Expr> {
        let (is_float, span) = (|ty: Type| ty.element().is_float(), value.span);
        match value.ty {
            Type::Value(_, 1) if value.ty == to && is_float(to) => {
                self.call_builtin("__wgcl_opaque", vec![value], span)
            }
            Type::Value(..)
                if value.ty != to
                    && matches!(to, Type::Value(..))
                    && (is_float(value.ty) || is_float(to))
                    && to != Type::BOOL =>
            {
                self.call_builtin(&format!("as_{}", self.spell(to)), vec![value], span)
            }
            _ => self.cast(value, to),
        }
    }
}
