//! What a shader is given by its launch.

use super::{BUFFER_ZEROS, Builder, Op, Range, Ty, Value};

/// A value that WGSL hands to the entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Input {
    Param(Param),
    GlobalId(u8),
    LocalId(u8),
    WorkgroupId(u8),
    /// A stepper answers this itself.
    ComputeId(u8),
    SubgroupId,
    SubgroupLocalId,
    SubgroupSize,
    /// The number of words in the report buffer.
    ReportWords,
}

/// What one word of the parameter block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Param {
    /// A double that the driver cannot see through. These come first, so that each is aligned.
    Double {
        bits: u64,
        high: bool,
    },
    /// Four bytes of an argument.
    Arg {
        index: u16,
        word: u16,
    },
    /// A memory argument's offset in its first binding, in bytes.
    Offset(u16),
    /// A memory argument's size in bytes.
    Size(u16),
    /// The high word of that size, for one that lies in several bindings.
    SizeHigh(u16),
    /// The address of a memory argument's first byte.
    Address {
        index: u16,
        high: bool,
    },
    /// How many bytes past that first one a pointer points.
    Position {
        index: u16,
        high: bool,
    },
    ImageExtent {
        index: u16,
        dimension: u8,
    },
    Dimensions,
    GlobalOffset {
        dimension: u8,
        high: bool,
    },
    Groups {
        dimension: u8,
        high: bool,
    },
    /// Only a range of uneven work-groups and a regrouped kernel need this.
    GlobalSize {
        dimension: u8,
        high: bool,
    },
    /// The first work-group of this dispatch.
    FirstGroup {
        dimension: u8,
        high: bool,
    },
    /// The number of workgroups in this dispatch.
    DispatchSize {
        dimension: u8,
    },
    /// A zero that the driver cannot see through.
    Zero,
}

impl Builder {
    /// The number of a work-item in a workgroup of this size.
    pub(crate) fn local_index(&mut self, sizes: [u32; 3]) -> Value {
        (0..3).rev().fold(self.word(0), |outer, axis: u8| {
            let size = sizes[usize::from(axis)];
            let start = self.binary_with(Op::Mul, outer, size.into());
            let id = self.input(Input::LocalId(axis), size - 1);
            self.binary(Op::Add, start, id)
        })
    }

    /// An input of the shader that is at most `high`.
    pub(crate) fn input(&mut self, input: Input, high: u32) -> Value {
        if high == 0 {
            return self.word(0);
        }
        let value = self.op(Op::Input(input), Ty::I32, &[]);
        self.declare(value, Range::new(0, high), 0);
        value
    }

    /// A word of the parameter block.
    pub(crate) fn param(&mut self, param: Param) -> Value {
        self.input(Input::Param(param), u32::MAX)
    }

    /// Two words of the parameter block, the low one first.
    pub(crate) fn long_param(&mut self, halves: [Param; 2]) -> Value {
        let halves = halves.map(|half| self.param(half));
        self.repack(&halves, Ty::I64)[0]
    }

    /// The address of a memory argument, as an integer.
    pub(crate) fn address_param(&mut self, index: u16) -> Value {
        let [low, high] = [false, true].map(|high| Param::Address { index, high });
        let word = self.param(low);
        self.declare(word, Range::full(Ty::I32), BUFFER_ZEROS);
        self.long_param([low, high])
    }
}
