//! `__attribute__((...))`.

use super::tree::FpgaAttributes;
use super::{Checked, Checker};
use crate::front::c::extensions::{attribute_name, is_meaningful_attribute, knows_attribute};
use crate::front::c::parse::ast::{Attribute, ExprKind, TypeOrExpr};
use crate::front::c::types::Type;
use crate::ir::Unroll;

/// The greatest alignment that can be asked for.
const MAX_ALIGNED: i128 = 1 << 28;

/// What a declaration's attributes ask for.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub aligned: Option<u32>,
    pub packed: bool,
    pub overloadable: bool,
    pub integer_bytes: Option<u32>,
    pub vector_lanes: Option<u32>,
    pub vector_bytes: Option<u32>,
    pub unroll: Unroll,
    pub required_local_size: Option<[u32; 3]>,
    pub fpga: FpgaAttributes,
    pub depth: Option<u32>,
    /// The kernel attributes, as the host's query spells them.
    pub spelled: Vec<String>,
}

impl Checker<'_> {
    /// Adds `list` to `found`, leaving out what is wrong.
    pub(super) fn attributes(&mut self, list: &[Attribute], mut found: Attributes) -> Attributes {
        for attribute in list {
            self.attribute(attribute, &mut found).ok();
        }
        found
    }

    fn attribute(&mut self, attribute: &Attribute, found: &mut Attributes) -> Checked<()> {
        let (name, span) = (attribute_name(self.text(attribute.name.symbol)), attribute.name.span);
        match (name, &attribute.arguments[..]) {
            ("packed", _) => found.packed = true,
            ("overloadable", _) => found.overloadable = true,
            ("aligned", []) => found.aligned = found.aligned.max(Some(16)),
            ("aligned" | "_Alignas", [TypeOrExpr::Type(ty)]) => {
                let ty = self.type_name(ty)?;
                found.aligned = found.aligned.max(Some(self.program.types.align(ty)));
            }
            ("aligned" | "_Alignas", [bytes]) => {
                let bytes = self.positive(bytes, attribute)?;
                if !bytes.is_power_of_two() {
                    return self.fail(span, "an alignment must be a power of two");
                }
                found.aligned = found.aligned.max(Some(bytes));
            }
            ("ext_vector_type", [lanes]) => found.vector_lanes = Some(self.positive(lanes, attribute)?),
            ("vector_size", [bytes]) => found.vector_bytes = Some(self.positive(bytes, attribute)?),
            ("mode", [TypeOrExpr::Expr(mode)])
                if let ExprKind::Name(mode) = mode.kind
                    && let Some(index) =
                        ["QI", "HI", "SI", "DI", "TI"].iter().position(|&it| it == attribute_name(self.text(mode))) =>
            {
                found.integer_bytes = Some(1 << index)
            }
            ("opencl_unroll_hint", [TypeOrExpr::Expr(count)]) => {
                let never = matches!(self.value(count)?.as_integer(), Some(0 | 1));
                found.unroll = if never { Unroll::Never } else { Unroll::Please };
            }
            ("opencl_unroll_hint", _) => found.unroll = Unroll::Please,
            ("reqd_work_group_size" | "work_group_size_hint", [x, y, z]) => {
                let size = [self.positive(x, attribute)?, self.positive(y, attribute)?, self.positive(z, attribute)?];
                found.spelled.push(format!("{name}({},{},{})", size[0], size[1], size[2]));
                if name == "reqd_work_group_size" {
                    found.required_local_size = Some(size);
                }
            }
            ("vec_type_hint", [TypeOrExpr::Type(ty)]) => match self.type_name(ty)?.ty {
                ty @ Type::Value(..) => found.spelled.push(format!("{name}({})", self.spell(ty))),
                ty => return self.wrong_type(span, "vec_type_hint takes a scalar or vector type, not", ty),
            },
            ("autorun", []) => found.fpga.autorun = true,
            ("max_global_work_dim", [TypeOrExpr::Expr(most)]) => {
                found.fpga.single_item = self.integer_constant(most)? == 0
            }
            ("num_compute_units", counts @ ([_] | [_, _] | [_, _, _])) => {
                let counts = self.each(counts, |checker, count| checker.positive(count, attribute))?;
                found.fpga.units = Some(std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1)));
            }
            ("depth", [TypeOrExpr::Expr(depth)]) if self.integer_constant(depth)? == 0 => {}
            ("depth", [depth]) => found.depth = Some(self.positive(depth, attribute)?),
            ("io", _) => return self.fail(span, "an I/O channel leads to an FPGA board's pins, which a GPU lacks"),
            ("endian", []) => {}
            ("endian", [TypeOrExpr::Expr(order)]) if matches!(order.kind, ExprKind::Name(_)) => {}
            _ if is_meaningful_attribute(name) => {
                return self.fail(span, format!("wrong arguments for the attribute '{name}'"));
            }
            _ if knows_attribute(name) => {}
            _ => self.log.warning(span, format!("unknown attribute '{name}' ignored")),
        }
        Ok(())
    }

    fn positive(&mut self, argument: &TypeOrExpr, attribute: &Attribute) -> Checked<u32> {
        let value = match argument {
            TypeOrExpr::Expr(expr) => self.integer_constant(expr)?,
            TypeOrExpr::Type(_) => 0,
        };
        if !(1..=MAX_ALIGNED).contains(&value) {
            let name = self.text(attribute.name.symbol);
            return self.fail(attribute.name.span, format!("'{name}' takes integers from 1 to {MAX_ALIGNED}"));
        }
        Ok(value as u32)
    }
}
