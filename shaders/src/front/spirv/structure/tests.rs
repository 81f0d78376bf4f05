use super::*;

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }
}

fn graph(successors: impl IntoIterator<Item = Vec<usize>>) -> Vec<Block> {
    successors.into_iter().map(|successors| Block { successors, unroll: Unroll::Auto }).collect()
}

/// The position of the step that starts arm `arm` of the construct at `open`, or else of the step that closes it.
fn seek(steps: &[Step], open: usize, mut arm: usize) -> usize {
    let (mut at, mut depth) = (open, 0);
    while arm > 0 {
        at += 1;
        match steps[at] {
            Step::Open(..) => depth += 1,
            Step::NextArm if depth == 0 => arm -= 1,
            Step::Close if depth == 0 => break,
            Step::Close => depth -= 1,
            _ => {}
        }
    }
    at
}

/// Runs the steps with random branches, and checks each block and each phi against the graph.
fn follow(blocks: &[Block], steps: &[Step], random: &mut Random) {
    let (mut at, mut open, mut selectors) = (0, Vec::<(usize, Option<usize>)>::new(), [usize::MAX; 2]);
    let (mut current, mut choice, mut wanted, mut visits) = (0, 0, Some(0), 0);
    while visits < 60 {
        match &steps[at] {
            &Step::Block(block) => {
                assert_eq!(wanted.take(), Some(block));
                if blocks[block].successors.is_empty() {
                    return;
                }
                (current, choice, visits) = (block, random.below(blocks[block].successors.len()), visits + 1);
            }
            &Step::Phis { from, to } => {
                assert_eq!((from, to, wanted), (current, blocks[current].successors[choice], None));
                wanted = Some(to);
            }
            &Step::Set(selector, value) => selectors[selector as usize] = value,
            Step::Open(label, construct) => {
                let arm = match construct {
                    Construct::Block | Construct::Loop(_) => 0,
                    &Construct::Branch { swapped, .. } => choice ^ usize::from(swapped),
                    Construct::Dispatch(entries) => entries.iter().position(|&entry| entry == selectors[0]).unwrap(),
                    &Construct::Guard(item) => usize::from(item != selectors[1]),
                };
                open.push((at, *label));
                at = seek(steps, at, arm);
                open.pop_if(|_| matches!(steps[at], Step::Close));
            }
            Step::NextArm | Step::Close => at = seek(steps, open.pop().unwrap().0, usize::MAX),
            step @ &(Step::Break(label) | Step::Continue(label)) => {
                open.truncate(open.iter().rposition(|entry| entry.1 == Some(label)).unwrap() + 1);
                at = match step {
                    Step::Break(_) => seek(steps, open.pop().unwrap().0, usize::MAX),
                    _ => open[open.len() - 1].0,
                };
            }
        }
        at += 1;
    }
}

fn depth(steps: &[Step]) -> usize {
    let depths = steps.iter().scan(0, |depth, step| {
        *depth += usize::from(matches!(step, Step::Open(..)));
        *depth -= usize::from(matches!(step, Step::Close));
        Some(*depth)
    });
    depths.max().unwrap()
}

#[test]
fn random_graphs_keep_their_paths() {
    let (random, mut dispatches, mut guards) = (&mut Random(1), 0, 0);
    for round in 0..3000 {
        let (count, reach) = (2 + random.below(if round % 10 == 0 { 150 } else { 14 }), 1 + random.below(12));
        let blocks = graph((0..count).map(|block| {
            let edges = [0, 1, 1, 2, 2, 2, 2, 2, 3, 9][random.below(10)];
            let target = |_| match random.below(6) {
                0 => block.saturating_sub(random.below(reach)).max(1),
                _ => (block + 1 + random.below(reach)).min(count - 1),
            };
            (0..edges).map(target).collect()
        }));
        let steps = structure(&blocks).unwrap();
        let mut placed: Vec<_> =
            steps.iter().filter_map(|step| if let Step::Block(block) = step { Some(block) } else { None }).collect();
        placed.sort_unstable();
        assert!(placed.windows(2).all(|pair| pair[0] != pair[1]), "a block was copied");
        dispatches += steps.iter().filter(|step| matches!(step, Step::Open(_, Construct::Dispatch(_)))).count();
        guards += steps.iter().filter(|step| matches!(step, Step::Open(_, Construct::Guard(_)))).count();
        (0..8).for_each(|_| follow(&blocks, &steps, random));
    }
    assert!(dispatches > 100 && guards > 100, "{dispatches} dispatches and {guards} guards");
}

#[test]
fn long_chains_stay_shallow() {
    const N: usize = 2000;
    // `else if` with a join for each, a `switch` whose cases fall through, and tests that each may return.
    let else_ifs = (0..3 * N + 2).map(|block| match block {
        _ if block < N => vec![N + 1 + block, block + 1],
        N => vec![2 * N + 1],
        _ if block <= 2 * N => vec![4 * N + 1 - block],
        _ => Vec::from_iter((block <= 3 * N).then_some(block + 1)),
    });
    let cases = (0..=N).map(|block| if block == 0 { (1..=N).collect() } else { (block + 1..=N).take(1).collect() });
    let returns = (0..=2 * N).map(|block| if block < N { vec![block + 1, N + 1 + block] } else { Vec::new() });
    for blocks in [graph(else_ifs), graph(cases), graph(returns)] {
        let steps = structure(&blocks).unwrap();
        assert!(depth(&steps) < 25, "{}", depth(&steps));
        (0..20).for_each(|seed| follow(&blocks, &steps, &mut Random(seed)));
    }
}
