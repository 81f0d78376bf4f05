//! The intermediate representation: scalar SSA values under structured control flow.
//!
//! A vector is a list of lanes, and an aggregate lives in memory, which is bytes. A value is visible from its
//! definition to the end of the region that holds it; it leaves a construct as one of its results. Only [`Builder`]
//! makes functions, and a pass is a copy through one.

mod address;
mod array;
mod builder;
mod channel;
mod collective;
mod control;
mod evaluate;
mod input;
pub(crate) mod interpret;
mod op;
mod print;
mod range;
mod rewrite;
mod simplify;
mod stage;
mod texture;
mod verify;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use address::{BUFFER_ZEROS, FIRST_CONSTANT_TAG, FIRST_LOCAL_TAG, FIRST_PRIVATE_TAG};
pub(crate) use array::{Array, ArraySpace};
pub use builder::Builder;
pub use channel::{Channel, Transfer};
pub(crate) use collective::identity;
pub use collective::{Collective, Scope};
pub(crate) use evaluate::{evaluate, float_of, little_endian};
pub use input::{Input, Param};
pub use op::{Action, Atomic, Feature, Fences, MemoryAccess, Op, Query, Step, Subgroup};
pub(crate) use print::Listing;
pub(crate) use range::Range;
pub(crate) use rewrite::{Identity, Rewrite, Rewriter, Route, Types, inline, one, rewrite};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(crate) use stage::Stage;
pub use texture::{Sampling, TextureKind};
pub(crate) use verify::verify;

/// The name of a function, variable or file.
pub type Symbol = Arc<str>;

/// A short list of values, such as the lanes of a vector.
pub type Values = SmallVec<[Value; 4]>;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Ty {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    Ptr,
}

impl Ty {
    /// The width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Ty::Bool => 1,
            Ty::I8 => 8,
            Ty::I16 | Ty::F16 => 16,
            Ty::I32 | Ty::F32 => 32,
            Ty::I64 | Ty::F64 | Ty::Ptr => 64,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// All bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Ty::F16 | Ty::F32 | Ty::F64)
    }

    /// Whether it is an integer type other than `Bool`.
    pub fn is_int(self) -> bool {
        matches!(self, Ty::I8 | Ty::I16 | Ty::I32 | Ty::I64)
    }

    /// The integer type of 1, 2, 4 or 8 bytes.
    pub fn int(bytes: u32) -> Ty {
        match bytes {
            1 => Ty::I8,
            2 => Ty::I16,
            4 => Ty::I32,
            _ => Ty::I64,
        }
    }

    /// Reads a bit pattern of this width as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

/// An address space. A `Generic` pointer may point into any of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
    Generic,
}

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// The file's name.
    pub file: Symbol,
    /// The line's number, from 1.
    pub number: u32,
}

/// A handle to a value of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

/// A handle to a memory object of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(crate) u32);

/// Names an effect within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId(u32);

/// Names a construct within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);

impl Value {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl ObjectId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Label {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    /// A bit pattern, zero-extended. Constants and addresses are visible everywhere.
    Const(u64),
    /// The address of an object.
    Address(ObjectId),
    /// An operation, with as many of the operands as it takes.
    Op(Op, [Value; 3]),
    /// A parameter, or the result of an action or construct.
    Bound,
}

#[derive(Clone, Debug)]
pub(crate) struct ValueData {
    pub ty: Ty,
    pub def: Def,
    pub range: Range,
    /// The number of low bits that are known to be zero.
    pub zeros: u8,
    pub name: Option<Symbol>,
}

/// Where an object lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// One for each call in each work-item.
    Private,
    /// The same, but too large for the target, so that it lies in a buffer.
    Scratch,
    /// One for each work-group.
    Local,
    /// It is the [`Global`] that its name resolves to, like the symbol of a call. Once linked, it is read-only.
    Constant,
    /// A program-scope variable, at this offset in the buffer of the program's variables. Only linking makes these.
    Variable(u32),
    /// The buffer of the kernel's argument with this index.
    Argument(u16),
    /// The buffer of the program's channels.
    Channels,
    /// The buffer in which a stepped kernel rests.
    Frames,
}

impl Storage {
    /// Whether the launch gives its address.
    pub(crate) fn is_buffer(&self) -> bool {
        matches!(self, Storage::Argument(_) | Storage::Variable(_))
    }
}

/// A run of bytes that pointers point into.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Object {
    pub name: Symbol,
    pub storage: Storage,
    /// In bytes; 0 for constants and arguments, whose size a function does not know.
    pub size: u32,
}

/// An access to one element of a WGSL array. Its first operand is the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct CellAccess {
    pub array: u32,
    pub op: CellOp,
}

/// What is done to an element of a WGSL array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CellOp {
    /// Gives every lane.
    Load,
    /// Takes every lane.
    Store,
    /// Takes the number of a lane, and gives that lane.
    LoadLane,
    /// Takes an offset in bytes in place of the index, and gives the byte or short there. The back end must guard it.
    LoadPart,
    /// Gives the old value. A compare-exchange may fail for no reason, and also gives whether it stored.
    Atomic(Atomic),
}

/// An action with its operands and results.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Effect {
    pub id: EffectId,
    pub action: Action,
    pub args: Values,
    pub results: Values,
    pub line: Option<Line>,
}

/// What `#pragma unroll` asks of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    /// Nothing.
    #[default]
    Auto,
    /// To unroll it, fully or by some factor.
    Please,
    /// `#pragma nounroll`, or a factor of 1.
    Never,
}

/// How a construct chooses among its arms.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum ControlKind {
    /// One arm.
    Block,
    /// The arm for true, then the arm for false.
    If(Value),
    /// An arm for each list of `I32` constants, then the default arm. Arms do not fall through.
    Switch { selector: Value, cases: Vec<Vec<u32>> },
    /// One arm, entered with `params` bound to `inits`, and again at each `Exit::Continue`.
    Loop { params: Values, inits: Values, unroll: Unroll },
}

/// A construct. It ends only through an `Exit::Break` to its label, or an exit to an outer one.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Control {
    pub label: Label,
    pub kind: ControlKind,
    pub arms: Vec<Region>,
    pub results: Values,
}

/// One step of a region.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Node {
    /// Computes a value that is defined by an operation.
    Let(Value),
    Effect(Box<Effect>),
    Control(Box<Control>),
}

/// How a region ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    /// Leaves an enclosing construct, giving its results.
    Break(Label, Values),
    /// Starts an enclosing loop again, giving its parameters.
    Continue(Label, Values),
    /// The end is never reached.
    #[default]
    Unreachable,
}

/// A sequence of steps.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Region {
    pub nodes: Vec<Node>,
    pub exit: Exit,
}

/// A function. It returns by breaking to [`Function::RETURN`].
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Function {
    pub name: Symbol,
    /// Other modules may call it.
    pub exported: bool,
    /// The build options let drivers reorder its float arithmetic and ignore NaN.
    pub relaxed_math: bool,
    pub params: Vec<Value>,
    pub results: Vec<Ty>,
    pub body: Region,
    pub objects: Vec<Object>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) labels: u32,
}

/// A program-scope or static variable, or a string literal.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Global {
    pub name: Symbol,
    /// Other modules may refer to it.
    pub exported: bool,
    /// `Constant` or `Global`.
    pub space: Space,
    /// Kernels may change it, and it keeps its value from one launch to the next.
    pub writable: bool,
    /// Its first value.
    pub bytes: Vec<u8>,
    /// The pointers among its bytes: where each lies, and the global that it points into. The eight bytes there hold
    /// the offset into that global.
    pub pointers: Vec<(u32, Symbol)>,
}

impl Global {
    /// Its bytes, with each pointer made an address.
    pub(crate) fn relocated(&self, address_of: impl Fn(&Symbol) -> u64) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for (offset, target) in &self.pointers {
            let Some(pointer) = bytes[*offset as usize..].first_chunk_mut() else { continue };
            *pointer = address_of(target).wrapping_add(u64::from_le_bytes(*pointer)).to_le_bytes();
        }
        bytes
    }
}

/// A read-only global once it is linked.
#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub global: Global,
    /// The high word of its address, which is the same in all kernels of the program.
    pub tag: u32,
}

impl Constant {
    pub fn address(&self) -> u64 {
        u64::from(self.tag) << 32
    }
}

/// The constants that a kernel reaches, by their linked names.
pub(crate) type Constants = FxHashMap<Symbol, Constant>;

/// The IR of one translation unit.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Module {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub channels: Vec<Channel>,
}

impl Node {
    /// The values that it makes visible to the rest of its region.
    pub(crate) fn results(&self) -> &[Value] {
        match self {
            Node::Let(value) => std::slice::from_ref(value),
            Node::Effect(effect) => &effect.results,
            Node::Control(control) => &control.results,
        }
    }
}

impl Control {
    /// The parameters of a loop.
    pub(crate) fn params(&self) -> &[Value] {
        match &self.kind {
            ControlKind::Loop { params, .. } => params,
            _ => &[],
        }
    }

    /// The value that chooses the arm.
    pub(crate) fn condition(&self) -> Option<Value> {
        match self.kind {
            ControlKind::If(value) | ControlKind::Switch { selector: value, .. } => Some(value),
            _ => None,
        }
    }

    pub(crate) fn is_loop(&self) -> bool {
        matches!(self.kind, ControlKind::Loop { .. })
    }
}

impl Exit {
    /// The values that it hands over.
    pub fn values(&self) -> &[Value] {
        match self {
            Exit::Break(_, values) | Exit::Continue(_, values) => values,
            Exit::Unreachable => &[],
        }
    }
}

impl Region {
    /// Visits every node, each construct before its contents.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        for node in &self.nodes {
            visit(node);
            if let Node::Control(control) = node {
                control.arms.iter().for_each(|arm| arm.walk(visit));
            }
        }
    }

    /// Visits every effect.
    pub fn effects<'a>(&'a self, visit: &mut impl FnMut(&'a Effect)) {
        self.walk(&mut |node| {
            if let Node::Effect(effect) = node {
                visit(effect);
            }
        });
    }

    /// Visits this region and all within it.
    pub fn regions<'a>(&'a self, visit: &mut impl FnMut(&'a Region)) {
        self.walk(&mut |node| {
            if let Node::Control(control) = node {
                control.arms.iter().for_each(&mut *visit);
            }
        });
        visit(self);
    }

    /// Visits the exits of this region and all within it.
    pub fn exits<'a>(&'a self, visit: &mut impl FnMut(&'a Exit)) {
        self.regions(&mut |region| visit(&region.exit));
    }

    /// The number of nodes, nested ones included.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }
}

impl Function {
    /// The label of the body.
    pub const RETURN: Label = Label(0);

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Ty {
        self.values[value.index()].ty
    }

    /// The definition of a value.
    pub fn def(&self, value: Value) -> Def {
        self.values[value.index()].def
    }

    /// The bits of a value, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.def(value) {
            Def::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The operands of a value, if an operation defines it.
    pub fn operands(&self, value: Value) -> &[Value] {
        match &self.values[value.index()].def {
            Def::Op(op, args) => &args[..op.arity()],
            _ => &[],
        }
    }

    /// What holds of a value wherever it is visible.
    pub(crate) fn range(&self, value: Value) -> Range {
        self.values[value.index()].range
    }

    pub(crate) fn name_of(&self, value: Value) -> Option<&Symbol> {
        self.values[value.index()].name.as_ref()
    }

    pub(crate) fn types(&self, values: &[Value]) -> SmallVec<[Ty; 4]> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// Whether any value is such an operation.
    pub(crate) fn has_op(&self, wanted: impl Fn(Op) -> bool) -> bool {
        self.values.iter().any(|data| matches!(data.def, Def::Op(op, _) if wanted(op)))
    }

    /// Whether any of its effects is such an action.
    pub(crate) fn has_action(&self, wanted: impl Fn(&Action) -> bool) -> bool {
        let mut found = false;
        self.body.effects(&mut |effect| found |= wanted(&effect.action));
        found
    }

    pub(crate) fn has_loop(&self) -> bool {
        let mut found = false;
        self.body.walk(&mut |node| found |= matches!(node, Node::Control(control) if control.is_loop()));
        found
    }

    /// The indices of the arrays whose cells it accesses.
    pub(crate) fn used_arrays(&self) -> BTreeSet<u32> {
        let mut arrays = BTreeSet::new();
        self.body.effects(&mut |effect| {
            if let Action::Cell(access) = effect.action {
                arrays.insert(access.array);
            }
        });
        arrays
    }

    /// The objects whose address is used.
    pub(crate) fn live_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.values.iter().filter_map(|data| match data.def {
            Def::Address(object) => Some(object),
            _ => None,
        })
    }

    /// The size of the private variables in use.
    pub(crate) fn private_bytes(&self) -> u64 {
        let objects = self.live_objects().map(|id| &self.objects[id.index()]);
        objects.filter(|object| object.storage == Storage::Private).map(|object| u64::from(object.size)).sum()
    }

    /// Every value, dead ones included.
    pub(crate) fn all_values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.values.len() as u32).map(Value)
    }

    /// Whether any value has such a type.
    pub(crate) fn uses(&self, wanted: impl Fn(Ty) -> bool) -> bool {
        self.values.iter().any(|data| wanted(data.ty)) || self.results.iter().any(|&ty| wanted(ty))
    }
}
