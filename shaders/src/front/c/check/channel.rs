//! Intel's FPGA channels: their declarations, and the functions that use them.

use super::attribute::Attributes;
use super::tree::{Expr, ExprKind};
use super::{Checked, Checker, Entity};
use crate::abi::{KernelInfo, Scalar};
use crate::front::c::parse::ast::{self, Name};
use crate::front::c::types::{Qualified, Type};
use crate::front::source::Span;
use crate::ir::{self, Space, Transfer};
use crate::limits;

/// The depth of a channel that asks for none. Intel leaves it to the compiler, and deep channels need fewer slices.
const DEFAULT_DEPTH: u32 = 256;

/// What a function of the extension does, if `name` is one.
pub(super) fn transfer_named(name: &str) -> Option<Transfer> {
    let (write, blocking) = match name.strip_suffix("_intel").or_else(|| name.strip_suffix("_altera"))? {
        "read_channel" => (false, true),
        "write_channel" => (true, true),
        "read_channel_nb" => (false, false),
        "write_channel_nb" => (true, false),
        _ => return None,
    };
    Some(Transfer { write, blocking })
}

impl Checker<'_> {
    pub(super) fn declare_channel(&mut self, name: Name, ty: Qualified, attributes: &Attributes) -> Checked<()> {
        let (mut item, mut dimensions) = (ty.ty, Vec::new());
        self.layout(item, name.span)?;
        while let Some((element, _)) = self.program.types.array(item) {
            dimensions.push(self.program.types.size(item) / self.program.types.size(element).max(1));
            item = element;
        }
        if !matches!(item, Type::Value(..) | Type::Record(_)) {
            return self.wrong_type(name.span, "a channel carries scalars, vectors or structs, not", item);
        }
        let item_bytes = self.program.types.size(item);
        let fitting = (limits::MAX_CHANNEL_BYTES / 16 / self.program.types.size(ty.ty).max(1) as usize).max(1) as u32;
        let depth = attributes.depth.filter(|&depth| depth > 0).unwrap_or(DEFAULT_DEPTH.min(fitting));
        let channel = ir::Channel { name: self.text(name.symbol).into(), dimensions, item_bytes, depth };
        self.channel_bytes = self.channel_bytes.saturating_add(channel.bytes());
        if self.channel_bytes > limits::MAX_CHANNEL_BYTES as u64 {
            return self
                .fail(name.span, format!("the channels take more than {} MiB", limits::MAX_CHANNEL_BYTES >> 20));
        }
        self.program.channels.push(channel);
        self.declare(name, Entity::Channel(self.program.channels.len() - 1, item))
    }

    /// A channel, its item type, and an index for each of its dimensions.
    fn channel_operand(&mut self, operand: &ast::Expr) -> Checked<(usize, Type, Vec<Expr>)> {
        let (mut base, mut subscripts) = (operand, Vec::new());
        while let ast::ExprKind::Postfix(inner, steps) = &base.kind {
            for (step, span) in steps.iter().rev() {
                let ast::Suffix::Index(index) = step else { return self.fail(*span, "a channel is needed here") };
                subscripts.insert(0, index);
            }
            base = inner;
        }
        let entity = if let ast::ExprKind::Name(name) = base.kind { self.entities.get(name).copied() } else { None };
        let Some(Entity::Channel(channel, item)) = entity else {
            self.expression(base)?;
            return self.fail(operand.span, "a channel is needed here");
        };
        let ir::Channel { name, dimensions, .. } = self.program.channels[channel].clone();
        if subscripts.len() != dimensions.len() {
            let message = format!("'{name}' takes {} subscripts, but has {}", dimensions.len(), subscripts.len());
            return self.fail(operand.span, message);
        }
        let mut indices = Vec::new();
        for (subscript, length) in subscripts.into_iter().zip(dimensions) {
            let index = self.value(subscript)?;
            if !index.ty.is_integer() {
                return self.wrong_type(subscript.span, "a subscript must be an integer, not", index.ty);
            } else if let Some(index) = index.as_integer().filter(|index| !(0..length.into()).contains(index)) {
                return self
                    .fail(subscript.span, format!("'{name}' has {length} channels here, so none is number {index}"));
            }
            indices.push(index.converted(Type::SIZE));
        }
        Ok((channel, item, indices))
    }

    pub(super) fn transfer(
        &mut self,
        transfer: Transfer,
        name: Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let wanted = if transfer.blocking && !transfer.write { 1 } else { 2 };
        if arguments.len() != wanted {
            let (text, given) = (self.text(name.symbol), arguments.len());
            return self.fail(span, format!("'{text}' takes {wanted} arguments, but was given {given}"));
        }
        let (channel, item, indices) = self.channel_operand(&arguments[0])?;
        let private = item.plain().in_space(Space::Private);
        let variable = self.new_variable("item", private);
        let items = match transfer.write {
            true => vec![(0, self.value(&arguments[1]).and_then(|value| self.assignable(value, item))?)],
            false => Vec::new(),
        };
        let prepare = Expr::new(ExprKind::Initialize { variable, clear: !transfer.write, items }, Type::Void, span);
        let mut done = Expr::new(ExprKind::Transfer { channel, transfer, indices, variable }, Type::BOOL, span);
        if transfer.write {
            let result = if transfer.blocking { done.converted(Type::Void) } else { done };
            let ty = result.ty;
            return Ok(Expr::new(ExprKind::Sequence(vec![prepare, result]), ty, span));
        } else if let Some(flag) = arguments.get(1) {
            let valid = self.value(flag).and_then(|pointer| self.dereference(pointer, span))?;
            if !valid.ty.is_integer() || valid.place.is_some_and(|place| place.is_read_only()) {
                return self.fail(flag.span, "the second argument must point to a 'bool' that can be written");
            }
            let ty = valid.ty;
            done = Expr::new(ExprKind::Assign(Box::new([valid, done.converted(ty)])), ty, span);
        }
        let received = Expr { place: None, ..self.object(ExprKind::Variable(variable), private, span) };
        Ok(Expr::new(ExprKind::Sequence(vec![prepare, done, received]), item, span))
    }

    /// `get_compute_id`.
    pub(super) fn compute_id(&mut self, arguments: &[ast::Expr], span: Span) -> Checked<Expr> {
        let [dimension] = arguments else { return self.fail(span, "'get_compute_id' takes one argument") };
        let dimension = self.value(dimension).and_then(|value| self.assignable(value, Type::Value(Scalar::Uint, 1)))?;
        Ok(Expr::new(ExprKind::ComputeId(Box::new(dimension)), Type::SIZE, span))
    }

    /// Checks what Intel's SDK demands of a kernel that runs by itself.
    pub(super) fn check_autorun(&mut self, kernel: &KernelInfo, span: Span) -> Checked<()> {
        let Some(units) = kernel.autorun else { return Ok(()) };
        if !kernel.args.is_empty() {
            self.fail(span, "an autorun kernel cannot have arguments, since no host launches it")
        } else if kernel.required_local_size.is_some_and(|size| size != [1; 3]) {
            self.fail(span, "an autorun kernel must be a single work-item; give it max_global_work_dim(0)")
        } else if units.iter().map(|&count| u128::from(count)).product::<u128>() > limits::MAX_COMPUTE_UNITS as u128 {
            self.fail(span, format!("a kernel can have at most {} compute units", limits::MAX_COMPUTE_UNITS))
        } else {
            Ok(())
        }
    }
}
