//! OpenCL C's built-in functions.
//!
//! [`resolve`] chooses an overload, and [`emit`] builds its IR. Simple functions become operations on the spot; the
//! others become one call a lane into the library, which is written in OpenCL C.

mod atomic;
mod bits;
mod collective;
mod convert;
mod image;
mod integer;
mod math;
mod memory;
mod overload;
mod relational;
mod shape;
mod table;
mod vector;
mod work_item;

pub use atomic::{Order, update, update_float};
pub use math::divide;
pub use overload::{Overload, resolve};
pub use shape::{Pointee, Shape};
use table::Family;

use crate::ir::{Action, Builder, Feature, MemoryAccess, Op, Space, Ty, Value, Values};

/// The build options that change what built-in functions do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// `-cl-fast-relaxed-math`.
    pub fast_math: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub exact_divide_sqrt: bool,
}

/// Whether `name` is a built-in function.
pub fn is_builtin(name: &str) -> bool {
    !table::rows(name).is_empty()
}

/// Builds a call, given the lanes of each argument as [`Overload::params`] describes them. Gives the result's lanes.
pub fn emit(b: &mut Builder, overload: &Overload, args: &[Values], flags: Flags) -> Values {
    let call = &Call { name: &overload.name, params: &overload.params, result: overload.result, args, flags };
    match overload.family {
        Family::WorkItem => work_item::emit(b, call),
        Family::Collective => collective::emit(b, call),
        Family::BitField => bits::field(b, call),
        Family::Dot => bits::dot(b, call),
        Family::Integer => integer::emit(b, call),
        Family::Math => math::emit(b, call),
        Family::Geometric => vector::geometric(b, call),
        Family::Shuffle => vector::shuffle(b, call),
        Family::Relational => relational::emit(b, call),
        Family::Atomic => atomic::emit(b, call),
        Family::AsyncCopy => memory::async_copy(b, call),
        Family::Load { aligned } => memory::load(b, call, aligned),
        Family::Store { aligned, rounding } => memory::store(b, call, aligned, rounding),
        Family::Convert { saturate, rounding } => convert::emit(b, call, saturate, rounding),
        Family::Reinterpret => convert::reinterpret(b, call),
        Family::Image => image::emit(b, call),
        Family::Intrinsic if call.name == "__wgcl_sample" => b.act(Action::Sample(None), &args.concat(), &[Ty::F32; 4]),
        Family::Intrinsic => one(intrinsic(b, call)),
        Family::Printf => {
            let lanes = args[1..].iter().map(|arg| arg.len() as u8).collect();
            b.act(Action::Printf(lanes), &args.iter().flatten().copied().collect::<Values>(), &[Ty::I32])
        }
    }
}

/// One call of a built-in function.
struct Call<'a> {
    name: &'a str,
    params: &'a [Shape],
    result: Shape,
    args: &'a [Values],
    flags: Flags,
}

impl Call<'_> {
    /// A scalar argument.
    fn arg(&self, index: usize) -> Value {
        self.args[index][0]
    }

    /// One lane of the first three arguments; a scalar serves every lane.
    fn lane(&self, lane: usize) -> [Value; 3] {
        std::array::from_fn(|index| self.args.get(index).map_or_else(Value::default, |arg| arg[lane % arg.len()]))
    }

    /// Builds the result lane by lane.
    fn map(&self, mut each: impl FnMut([Value; 3]) -> Value) -> Values {
        (0..self.result.width()).map(|lane| each(self.lane(lane))).collect()
    }

    /// How a pointer argument reaches what it points to.
    fn access(&self, index: usize) -> MemoryAccess {
        let space = if let Shape::Pointer(space, _) = self.params[index] { space } else { Space::Private };
        MemoryAccess::new(space, self.params[index].bytes())
    }
}

fn one(value: Value) -> Values {
    Values::from_slice(&[value])
}

fn intrinsic(b: &mut Builder, call: &Call) -> Value {
    match call.name {
        "__wgcl_has_fused_fma" => b.has(Feature::FusedFma),
        "__wgcl_has_fused_fma64" => b.has(Feature::FusedFma64),
        "__wgcl_has_float64" => b.has(Feature::Float64),
        "__wgcl_has_accurate_exp2" => b.has(Feature::AccurateExp2),
        "__wgcl_has_firm_fma" => b.has(Feature::FirmFma),
        "__wgcl_sqrt" => b.unary(Op::Sqrt, call.arg(0)),
        "__wgcl_exp2" => b.unary(Op::Exp2, call.arg(0)),
        "__wgcl_log2" => b.unary(Op::Log2, call.arg(0)),
        _ => b.unary(Op::Opaque, call.arg(0)),
    }
}
