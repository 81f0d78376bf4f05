//! Runs IR of any stage on the host, as an oracle for tests.
//!
//! The work-items of a group run in lockstep, each step on the list of those that are active, so a barrier has nothing
//! to wait for. Memory notices the races that this order would hide. The range and low zeros that the builder recorded
//! for a value are checked whenever it is computed.

mod control;
mod effects;
mod memory;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use memory::{Buffers, Memory, Window};

use super::*;

/// Why a run stopped early.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Trap {
    #[error("an access lies outside {0}")]
    OutOfBounds(Symbol),
    #[error("an access to {0} is not aligned as it claims")]
    Misaligned(Symbol),
    #[error("work-items race on {0}")]
    Race(Symbol),
    #[error("a barrier is not met by the whole group")]
    DivergentBarrier,
    #[error("it does not end")]
    TooLong,
    #[error("it cannot be interpreted: {0}")]
    Unsupported(String),
    /// The IR says something false of itself, whatever the program does.
    #[error("{0}")]
    Contradiction(String),
}

/// The code that runs.
pub(crate) struct Executable<'a> {
    pub functions: FxHashMap<Symbol, &'a Function>,
    pub constants: &'a Constants,
    pub arrays: &'a [Array],
}

/// Answers the questions of one group's work-items, which are numbered from 0 as lanes.
pub(crate) trait Group {
    fn lanes(&self) -> usize;
    fn subgroup_size(&self) -> usize;
    fn query(&self, query: Query, dimension: u32, lane: usize) -> u64;
    fn input(&self, input: Input, lane: usize) -> u32;
    fn has(&self, feature: Feature) -> bool;
    /// Filters the texture with this number, if there is one.
    fn sample(&self, texture: u32, repeats: bool, at: [f32; 3]) -> Option<[f32; 4]>;
    /// Whether all lanes must meet each barrier together.
    fn needs_uniform_barriers(&self) -> bool;
}

/// One way of settling what OpenCL leaves open. A kernel whose result depends on it has no one right result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Choices {
    /// What memory holds before it is written, and what an operation with no defined result gives.
    pub garbage: u64,
    /// Lanes, groups and the addresses of objects go in descending order, and `Mad` rounds twice.
    pub reversed: bool,
}

/// The state of one launch.
pub(crate) struct Machine<'a> {
    code: &'a Executable<'a>,
    pub memory: Memory<'a>,
    choices: Choices,
    /// The operations that may still be run, summed over lanes.
    pub fuel: u64,
    /// The functions that have run.
    pub called: FxHashSet<Symbol>,
}

/// The values of one call, for every lane.
struct Frame<'a> {
    function: &'a Function,
    group: &'a dyn Group,
    lanes: usize,
    values: Vec<u64>,
    /// The constructs that are open, the function's body first.
    open: Vec<control::Open<'a>>,
    /// The function's results, lane after lane.
    returned: Vec<u64>,
}

impl Frame<'_> {
    fn get(&self, value: Value, lane: usize) -> u64 {
        self.values[value.index() * self.lanes + lane]
    }

    #[inline]
    fn set(&mut self, value: Value, lane: usize, bits: u64) -> Result<(), Trap> {
        let ValueData { ty, range, zeros, .. } = &self.function.values[value.index()];
        let (bits, span) = (bits & ty.mask(), (range.high - range.low) as u64);
        if bits.wrapping_sub(range.low as u64) & ty.mask() > span || bits.trailing_zeros() < (*zeros).into() {
            return Err(self.contradiction(value, bits));
        }
        self.values[value.index() * self.lanes + lane] = bits;
        Ok(())
    }

    #[cold]
    fn contradiction(&self, value: Value, bits: u64) -> Trap {
        let ValueData { ty, range: Range { low, high }, zeros, def, name } = &self.function.values[value.index()];
        let name = name.as_deref().unwrap_or("a value");
        Trap::Contradiction(format!(
            "{name} ({ty}, {def:?}) is said to lie in {low}..={high} with {zeros} low zeros, but is {bits:#x}"
        ))
    }

    fn set_all(&mut self, values: &[Value], lane: usize, bits: &[u64]) -> Result<(), Trap> {
        values.iter().zip(bits).try_for_each(|(&value, &bits)| self.set(value, lane, bits))
    }

    fn get_all(&self, values: &[Value], lane: usize) -> Bits {
        values.iter().map(|&value| self.get(value, lane)).collect()
    }
}

/// The contents of several values in one lane.
type Bits = SmallVec<[u64; 4]>;

impl<'a> Machine<'a> {
    pub fn new(code: &'a Executable<'a>, mut memory: Memory<'a>, choices: Choices, fuel: u64) -> Machine<'a> {
        memory.add_constants(code.constants);
        Machine { code, memory, choices, fuel, called: FxHashSet::default() }
    }

    /// Runs a function in every lane of a group, for which [`Memory::start_group`] has been called.
    pub fn run(&mut self, name: &Symbol, group: &dyn Group, args: &[u64]) -> Result<(), Trap> {
        let mut active: Vec<usize> = (0..group.lanes()).collect();
        self.sort(&mut active);
        self.call(self.function(name)?, group, active, &|_| args.into()).map(drop)
    }

    fn function(&self, name: &Symbol) -> Result<&'a Function, Trap> {
        self.code.functions.get(name).copied().ok_or_else(|| Trap::Contradiction(format!("`{name}` is not defined")))
    }

    fn sort(&self, lanes: &mut [usize]) {
        lanes.sort_unstable();
        if self.choices.reversed {
            lanes.reverse();
        }
    }

    /// Gives the results, lane after lane.
    fn call(
        &mut self,
        function: &Function,
        group: &dyn Group,
        active: Vec<usize>,
        args: &dyn Fn(usize) -> Bits,
    ) -> Result<Vec<u64>, Trap> {
        self.called.insert(function.name.clone());
        let lanes = group.lanes();
        let (values, returned) = (vec![0; function.values.len() * lanes], vec![0; function.results.len() * lanes]);
        let mut frame = Frame { function, group, lanes, values, open: Vec::new(), returned };
        for (data, bits) in function.values.iter().zip(frame.values.chunks_mut(lanes)) {
            match data.def {
                Def::Const(constant) => bits.fill(constant),
                Def::Address(object) => bits.fill(self.memory.address_of(function, object)?),
                _ => {}
            }
        }
        active.iter().try_for_each(|&lane| frame.set_all(&function.params, lane, &args(lane)))?;
        self.body(&mut frame, active)?;
        Ok(frame.returned)
    }

    fn operation(&mut self, frame: &mut Frame, value: Value, active: &[usize]) -> Result<(), Trap> {
        let Def::Op(op, operands) = frame.function.def(value) else { return Ok(()) };
        let (ty, from) = (frame.function.ty(value), frame.function.ty(operands[0]));
        let is_integer = !ty.is_float() && !from.is_float();
        for &lane in active {
            let args = [frame.get(operands[0], lane), frame.get(operands[1], lane), frame.get(operands[2], lane)];
            let bits = match op {
                Op::Opaque | Op::Isolate(_) => args[0],
                Op::WorkItem(query) => frame.group.query(query, args[0] as u32, lane),
                Op::Input(input) => frame.group.input(input, lane).into(),
                Op::Has(feature) => frame.group.has(feature).into(),
                _ if is_integer => evaluate(op, ty, from, args).expect("every operation can be folded"),
                _ => self.compute(op, ty, from, args),
            };
            frame.set(value, lane, bits)?;
        }
        Ok(())
    }

    /// Folds an operation, and varies what the IR leaves open in it.
    fn compute(&self, op: Op, ty: Ty, from: Ty, args @ [a, b, c]: [u64; 3]) -> u64 {
        let exact = |op: Op, args: [u64; 3]| evaluate(op, ty, from, args).expect("every operation can be folded");
        let bits = match op {
            Op::Mad if self.choices.reversed => exact(Op::FAdd, [exact(Op::FMul, [a, b, 0]), c, 0]),
            Op::FToS | Op::FToU => {
                let (number, bits) = (float_of(from, a).trunc(), exact(op, args));
                let converted = if op == Op::FToS { i128::from(ty.signed(bits)) } else { bits.into() };
                if !number.is_nan() && number as i128 == converted { bits } else { self.choices.garbage }
            }
            _ => exact(op, args),
        };
        let keeps_bits = matches!(op, Op::Bitcast | Op::Select | Op::FNeg | Op::FAbs);
        let makes_nan = ty.is_float() && !keeps_bits && float_of(ty, bits).is_nan();
        if makes_nan { bits | self.choices.garbage } else { bits }
    }
}
