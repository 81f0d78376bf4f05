//! A function's parameters and basic blocks.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{LoopControl, Op};

use super::Result;
use super::module::Module;
use super::reader::{Id, Instruction};
use super::structure;
use crate::ir::Unroll;
use crate::limits::{MAX_BLOCKS, MAX_PARAMETERS};

pub struct Function<'a> {
    pub result: Id,
    /// Each with its type.
    pub params: Vec<(Id, Id)>,
    /// None if another module defines it.
    pub blocks: Vec<Block<'a>>,
    /// The same blocks, with their edges.
    pub graph: Vec<structure::Block>,
    /// For each edge, the phis that it sets: each with its type and its value.
    pub phis: FxHashMap<(usize, usize), Vec<[Id; 3]>>,
    pub callees: Vec<Id>,
}

pub struct Block<'a> {
    /// All but the last.
    pub instructions: Vec<Instruction<'a>>,
    pub terminator: Instruction<'a>,
    /// If it ends in a switch, the values that lead to each successor. The last successor is the default.
    pub cases: Vec<Vec<u64>>,
}

impl<'a> Function<'a> {
    /// Reads from the instruction after `start` to the function's end. Also gives the function's id.
    pub fn read(
        start: Instruction<'a>,
        rest: &mut impl Iterator<Item = Result<Instruction<'a>>>,
        module: &Module,
    ) -> Result<(Id, Function<'a>)> {
        let &[result, id, _, _] = start.operands else { return Err(start.locate("its operands are wrong".into())) };
        let (params, blocks, graph, phis, callees) = Default::default();
        let function = Function { result, params, blocks, graph, phis, callees };
        let mut reader = Reader { function, labels: FxHashMap::default(), longs: FxHashSet::default(), open: None };
        loop {
            let instruction = rest.next().ok_or("the module is cut short: its last function has no end")??;
            if instruction.op == Op::FunctionEnd && reader.open.is_none() {
                break;
            }
            reader.add(instruction, module).map_err(|error| instruction.locate(error))?;
        }
        for index in 0..reader.function.blocks.len() {
            let terminator = reader.function.blocks[index].terminator;
            reader.connect(index, module).map_err(|error| terminator.locate(error))?;
        }
        Ok((id, reader.function))
    }
}

struct Reader<'a> {
    function: Function<'a>,
    labels: FxHashMap<Id, usize>,
    /// The 64-bit integers. A switch on one has literals of two words.
    longs: FxHashSet<Id>,
    /// The block so far, and what it asks of its loop.
    open: Option<(Vec<Instruction<'a>>, Unroll)>,
}

fn unroll(control: u32) -> Unroll {
    match LoopControl::from_bits_retain(control) {
        control if control.contains(LoopControl::DONT_UNROLL) => Unroll::Never,
        control if control.intersects(LoopControl::UNROLL | LoopControl::PARTIAL_COUNT) => Unroll::Please,
        _ => Unroll::Auto,
    }
}

impl<'a> Reader<'a> {
    fn add(&mut self, instruction: Instruction<'a>, module: &Module) -> Result<()> {
        let Function { params, blocks, graph, callees, .. } = &mut self.function;
        if let &[ty, id, ..] = instruction.operands
            && module.is_long(ty)
        {
            self.longs.insert(id);
        }
        match (instruction.op, &mut self.open) {
            _ if instruction.is_hint() => {}
            (Op::Line | Op::NoLine | Op::ExtInst, None) => {}
            (Op::FunctionParameter, None) if blocks.is_empty() => {
                ensure!(params.len() < MAX_PARAMETERS, "a function can have at most {MAX_PARAMETERS} parameters");
                params.push((instruction.word(1)?, instruction.word(0)?));
            }
            (Op::Label, None) => {
                ensure!(blocks.len() < MAX_BLOCKS, "a function can have at most {MAX_BLOCKS} blocks");
                ensure!(self.labels.insert(instruction.word(0)?, blocks.len()).is_none(), "it is defined twice");
                self.open = Some((Vec::new(), Unroll::Auto));
            }
            (_, None) => return Err("it stands outside a block".into()),
            (Op::Label | Op::Function | Op::FunctionEnd, _) => return Err("the block before it has no end".into()),
            (Op::LoopMerge, Some((_, hint))) => *hint = unroll(instruction.word(2)?),
            (Op::LoopControlINTEL, Some((_, hint))) => *hint = unroll(instruction.word(0)?),
            (
                Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable,
                open,
            ) => {
                let (instructions, unroll) = open.take().unwrap_or_default();
                blocks.push(Block { instructions, terminator: instruction, cases: Vec::new() });
                graph.push(structure::Block { successors: Vec::new(), unroll });
            }
            (op, Some((instructions, _))) => {
                callees.extend(instruction.operands.get(2).filter(|_| op == Op::FunctionCall));
                instructions.push(instruction);
            }
        }
        Ok(())
    }

    /// Finds a block's successors, and the edges that set its phis.
    fn connect(&mut self, index: usize, module: &Module) -> Result<()> {
        let Function { blocks, graph, phis, .. } = &mut self.function;
        let (block, find) =
            (&mut blocks[index], |id: Id| self.labels.get(&id).copied().ok_or(format!("%{id} is no block")));
        let terminator = block.terminator;
        let targets = match terminator.op {
            Op::Branch => vec![terminator.word(0)?],
            Op::BranchConditional => vec![terminator.word(1)?, terminator.word(2)?],
            Op::Switch => {
                let selector = terminator.word(0)?;
                let is_constant_long = module.globals.get(&selector).is_some_and(|global| module.is_long(global.ty));
                let width = if is_constant_long || self.longs.contains(&selector) { 2 } else { 1 };
                let targets;
                (block.cases, targets) = switch_arms(terminator.word(1)?, terminator.rest(2), width)?;
                targets
            }
            _ => Vec::new(),
        };
        graph[index].successors = targets.into_iter().map(find).collect::<Result<_>>()?;
        ensure!(!graph[index].successors.contains(&0), "it leads to the function's first block");
        for phi in block.instructions.iter().filter(|instruction| instruction.op == Op::Phi) {
            for &[value, parent] in phi.rest(2).as_chunks().0 {
                phis.entry((find(parent)?, index)).or_default().push([phi.word(1)?, phi.word(0)?, value]);
            }
        }
        Ok(())
    }
}

/// The values of each arm but the default, and every arm's label.
fn switch_arms(default: Id, cases: &[u32], width: usize) -> Result<(Vec<Vec<u64>>, Vec<Id>)> {
    ensure!(cases.len().is_multiple_of(width + 1), "its cases are cut short");
    let (mut values, mut labels, mut arms) = (Vec::<Vec<u64>>::new(), Vec::new(), FxHashMap::default());
    for case in cases.chunks(width + 1).filter(|case| case[width] != default) {
        let arm = *arms.entry(case[width]).or_insert_with(|| {
            labels.push(case[width]);
            values.push(Vec::new());
            values.len() - 1
        });
        values[arm].push(case[..width].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)));
    }
    labels.push(default);
    Ok((values, labels))
}
