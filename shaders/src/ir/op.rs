//! The operations of the IR.

use std::sync::Arc;

use super::{CellOp, Input, Space, Symbol};

/// An operation without effects. Operands have the type of the result unless it says otherwise.
///
/// Integers carry no sign and wrap. None traps: division by zero, and a float out of an integer's range, give some
/// value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// The high half of the double-width product.
    UMulHi,
    SMulHi,
    UDiv,
    SDiv,
    URem,
    SRem,
    UMin,
    UMax,
    SMin,
    SMax,
    /// `And`, `Or` and `Xor` also take `Bool`.
    And,
    Or,
    Xor,
    /// Shifts take their count, of the same type, modulo the width.
    Shl,
    LShr,
    AShr,
    /// `Clz` and `Ctz` of zero are the width.
    Clz,
    Ctz,
    Popcount,
    /// The sum of the products of four pairs of bytes, which two `I32` hold.
    UDot4,
    SDot4,

    /// The comparisons give `Bool`. Pointers compare with the unsigned ones.
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,

    /// IEEE arithmetic. A product may fuse with the sum that it feeds, unless it is `Opaque`.
    FAdd,
    FSub,
    FMul,
    /// The hardware's division: for `F32`, 2.5 ulp while the divisor lies within 2^-126..2^126. Emulated `F64` and
    /// `F16` round correctly.
    FDiv,
    /// `FNeg` and `FAbs` change the sign alone.
    FNeg,
    FAbs,
    /// Rounds once, in software where the hardware does not (which is slow).
    Fma,
    /// Rounds once or twice, whichever is faster.
    Mad,
    Floor,
    Ceil,
    FTrunc,
    /// To the nearest integer, ties to even.
    Rint,
    /// The hardware's square root, at WGSL's accuracy. Emulated `F64` rounds correctly.
    Sqrt,
    /// The hardware's functions, at WGSL's accuracy, on `F32` only.
    Rsqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    /// The hardware's minimum and maximum: either operand when one is NaN.
    FMin,
    FMax,
    /// IEEE comparisons, which lowering hides from drivers' algebra. Only `FNe` holds for NaN, and `FNe(x, x)` tests
    /// for it.
    FEq,
    FNe,
    FLt,
    FLe,

    /// Conversions, made by [`super::Builder::cast`]. `ZExt` and `SExt` also take `Bool`.
    Trunc,
    ZExt,
    SExt,
    /// Between an integer and a float of one width.
    Bitcast,
    /// Between an `F32` and the bits of a half in an `I32`, rounding to nearest even and keeping denormals.
    PackHalf,
    UnpackHalf,
    /// Toward zero.
    FToS,
    FToU,
    /// `SToF`, `UToF` and `FConvert` round to nearest even.
    SToF,
    UToF,
    FConvert,
    /// `Ptr` to `I64`, and back. Null is 0, and `address.rs` says where objects lie.
    PtrToInt,
    IntToPtr,

    /// A `Bool`, then the values for true and false.
    Select,
    /// A `Ptr` and a number of bytes as `I64`.
    PtrAdd,
    /// Its operand, hidden from the driver's algebra. It costs one integer operation.
    Opaque,
    /// The same, in a way that nothing can undo or see as equal to the isolation of another number. With contraction
    /// off, these surround each floating-point operation.
    Isolate(u8),
    /// An `I64`, for the dimension given as `I32`. Queries without a dimension ignore it.
    WorkItem(Query),
    /// A `Bool` with no operand, which becomes a constant once the target is known.
    Has(Feature),
    /// A 32-bit input of the shader, with no operand. Only lowering makes these.
    Input(Input),
}

/// What a work-item can ask about its place in the NDRange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Query {
    Dimensions,
    GlobalId,
    GlobalSize,
    GlobalOffset,
    LocalId,
    LocalSize,
    /// The same, except in the smaller work-groups at the edges of a range.
    EnqueuedLocalSize,
    GroupId,
    Groups,
    SubgroupId,
    Subgroups,
    SubgroupLocalId,
    /// The subgroups' width, which the last subgroup of a work-group may not fill.
    SubgroupMaxSize,
    /// Which compute unit of an autorun kernel this is.
    ComputeId,
}

/// What the library can ask about the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    /// `Fma` on `F32` is one instruction.
    FusedFma,
    /// `Fma` on `F64` is one instruction.
    FusedFma64,
    /// The driver never takes a fused operation apart to regroup it.
    FirmFma,
    /// `Exp2` is within 2 ulp everywhere, infinities and NaN included.
    AccurateExp2,
    /// `FMin` and `FMax` give the other operand when one is NaN.
    MinSkipsNan,
    /// `I64` is not emulated.
    Int64,
    /// `F64` is not emulated.
    Float64,
}

impl Op {
    /// The number of operands.
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Has(_) | Input(_) => 0,
            Clz | Ctz | Popcount | FNeg | FAbs | Floor | Ceil | FTrunc | Rint | Sqrt | Rsqrt | Exp2 | Log2 | Sin
            | Cos | Opaque | Isolate(_) | WorkItem(_) => 1,
            Fma | Mad | Select => 3,
            _ if self.is_cast() => 1,
            _ => 2,
        }
    }

    /// Whether it is a conversion.
    pub fn is_cast(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | Bitcast | FToS | FToU | SToF | UToF | FConvert | PtrToInt | IntToPtr)
            || matches!(self, PackHalf | UnpackHalf)
    }

    /// Whether it is a comparison.
    pub fn is_comparison(self) -> bool {
        use Op::*;
        matches!(self, Eq | Ne | ULt | ULe | SLt | SLe | FEq | FNe | FLt | FLe)
    }

    /// Whether its two operands may change places.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | UMulHi | SMulHi | UMin | UMax | SMin | SMax | And | Or | Xor | Eq | Ne)
            || matches!(self, FAdd | FMul | FEq | FNe)
    }
}

/// The properties of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// The pointer's address space.
    pub space: Space,
    /// The alignment that the pointer's type promises, in bytes.
    pub align: u32,
    /// The access is `volatile`.
    pub volatile: bool,
}

impl MemoryAccess {
    /// A plain access.
    pub fn new(space: Space, align: u32) -> MemoryAccess {
        MemoryAccess { space, align, volatile: false }
    }

    /// The same for an address `offset` bytes further.
    pub fn at(self, offset: u64) -> MemoryAccess {
        MemoryAccess { align: self.align.min(1 << offset.trailing_zeros().min(31)), ..self }
    }
}

/// An atomic update of an `I32` or `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Atomic {
    Add,
    Sub,
    UMin,
    UMax,
    SMin,
    SMax,
    And,
    Or,
    Xor,
    Exchange,
    /// Takes the expected value, then the new one. It never fails spuriously.
    CompareExchange,
}

impl Atomic {
    /// The operation that it applies to the old value and its operand, unless it is an exchange.
    pub(crate) fn arithmetic(self) -> Option<Op> {
        Some(match self {
            Atomic::Exchange | Atomic::CompareExchange => return None,
            Atomic::Add => Op::Add,
            Atomic::Sub => Op::Sub,
            Atomic::UMin => Op::UMin,
            Atomic::UMax => Op::UMax,
            Atomic::SMin => Op::SMin,
            Atomic::SMax => Op::SMax,
            Atomic::And => Op::And,
            Atomic::Or => Op::Or,
            Atomic::Xor => Op::Xor,
        })
    }
}

/// An operation of the hardware's subgroups, on `I32` or `F32`. The front end makes only the barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subgroup {
    /// Combines every lane's operand with `Add`, `FAdd`, `And`, `Or`, `Xor` or a minimum or maximum.
    Reduce(Op),
    /// The sum of the operands of this lane and the earlier ones.
    InclusiveAdd,
    /// The sum of the operands of the earlier lanes.
    ExclusiveAdd,
    /// The first operand of the lane that the second names.
    Shuffle,
    /// Takes a `Bool`, and gives four words with a bit for each lane where it holds. Only lowering makes these.
    Ballot,
    /// A barrier, with no operand or result.
    Barrier,
}

/// An event in a stepped kernel. The numbers name transfers in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Waits for a channel. Takes its index, its header's address, whether it exists, and the count that blocks.
    Await(u32),
    /// A transfer that does not block found its channel, whose index this takes, full or empty.
    Missed(u32),
    /// An item moved.
    Moved,
}

/// The memory that a barrier or fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Fences {
    pub local: bool,
    pub global: bool,
}

/// An operation that keeps its place in the order of execution.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Action {
    /// Takes a pointer, and gives adjacent values of one type other than `Bool`.
    Load(MemoryAccess),
    /// Takes a pointer, then adjacent values of one type other than `Bool`.
    Store(MemoryAccess),
    /// Takes the destination and the source, which are equal or do not overlap.
    Copy {
        size: u32,
        to: MemoryAccess,
        from: MemoryAccess,
    },
    /// Takes a pointer.
    Zero {
        size: u32,
        to: MemoryAccess,
    },
    /// Takes a pointer and the operands, and gives the old value.
    Atomic(Atomic, Space),
    Barrier(Fences),
    Fence(Fences),
    Subgroup(Subgroup),
    Collective(super::Collective, super::Scope),
    /// Looks for the symbol in the caller's module, then among what others export, then in the built-in library.
    Call(Symbol),
    /// Takes a pointer to the format, then the lanes of each argument; this holds their numbers. The format and the
    /// strings are constants. It gives an `I32`.
    Printf(Arc<[u8]>),
    /// Takes a pointer to a private item, then an `I64` for each of the channel's dimensions. Gives whether it moved.
    Transfer(Arc<super::Channel>, super::Transfer),
    /// Filters a texture, and gives four `F32` channels. It takes the `F32` coordinates; and before them, until the
    /// sampling is known, the texture's number and whether it repeats, as `I32`.
    Sample(Option<super::Sampling>),
    /// What remains of a transfer once its ring is memory.
    Step(Step),
    /// What remains of memory once it is lowered.
    Cell(super::CellAccess),
    /// Takes an `I32`, and gives every work-item of the group the bitwise or of all theirs, in a way that a browser
    /// knows to be uniform. Only lowering makes these.
    GroupOr,
}

impl Action {
    pub(crate) fn is_of_subgroup(&self) -> bool {
        matches!(self, Action::Subgroup(_) | Action::Collective(_, super::Scope::Subgroup))
    }

    /// Whether its results depend on its operands alone.
    pub(crate) fn is_pure(&self) -> bool {
        matches!(self, Action::Call(_) | Action::Sample(_))
    }

    /// Whether it matters even when nobody reads its results. Linking inlines every call that has effects.
    pub(crate) fn has_effects(&self) -> bool {
        match self {
            Action::Load(access) => access.volatile,
            Action::Cell(access) => !matches!(access.op, CellOp::Load | CellOp::LoadLane | CellOp::LoadPart),
            _ => !self.is_pure(),
        }
    }
}
