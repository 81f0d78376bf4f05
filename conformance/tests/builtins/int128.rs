//! `__int128` against the host's 128-bit integers, at run time and as constants.

use wgcl::Source;

use crate::{RUNNERS, check_all};

/// An expression in `x` and `y`, and its value for unsigned and for signed operands, where it has one.
type Row = (&'static str, fn(u128, u128) -> Option<u128>, fn(i128, i128) -> Option<i128>);

macro_rules! rows {
    ($($text:literal => |$x:pat_param, $y:pat_param| $value:expr,)*) => {
        &[$(($text, |$x, $y| Option::from($value), |$x, $y| Option::from($value))),*]
    };
}

const ROWS: &[Row] = rows! {
    "x + y" => |x, y| x.wrapping_add(y),
    "x - y" => |x, y| x.wrapping_sub(y),
    "x * y" => |x, y| x.wrapping_mul(y),
    "x / y" => |x, y| x.checked_div(y),
    "x % y" => |x, y| x.checked_rem(y),
    "-x ^ (~y & x | y << 64)" => |x, y| x.wrapping_neg() ^ (!y & x | y << 64),
    "x << y" => |x, y| x.wrapping_shl(y as u32),
    "x >> (int)y" => |x, y| x.wrapping_shr(y as u32),
    "(x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y)" => |x, y| [3, 10, 12][(x.cmp(&y) as i8 + 1) as usize],
    "(x == y) + 2 * (x != y) + 4 * !x" => |x, y| [2, 1][usize::from(x == y)] + [0, 4][usize::from(x == 0)],
    "(T)(short)x + (uint)y" => |x, y| Some(i128::from(x as i16) + i128::from(y as u32)).map(|sum| sum as _),
    "as_uint((float)x)" => |x, _| Some((x as f32).to_bits().into()),
    "as_ulong((double)x)" => |x, _| Some((x as f64).to_bits().into()),
    "(T)(float)(x / 2)" => |x, _| Some((x / 2) as f32 as _),
    "(T)(double)(x / 2)" => |x, _| Some((x / 2) as f64 as _),
};

/// Each row as both halves of both types, with `x` and `y` spelled so.
fn expressions(x: &str, y: &str) -> Vec<String> {
    let mut all = Vec::new();
    for ty in ["unsigned __int128", "__int128"] {
        for (text, ..) in ROWS {
            let text =
                text.replace('y', "((T)Y)").replace('x', "((T)X)").replace('T', ty).replace('X', x).replace('Y', y);
            all.extend([0, 64].map(|shift| format!("(ulong)(({ty})({text}) >> {shift})")));
        }
    }
    all
}

fn expected(index: usize, x: u128, y: u128) -> Option<u64> {
    let (_, unsigned, signed) = ROWS[index / 2 % ROWS.len()];
    let value = if index < 2 * ROWS.len() { unsigned(x, y)? } else { signed(x as i128, y as i128)? as u128 };
    Some((value >> (index % 2 * 64)) as u64)
}

/// A number of any length, often with the runs of ones and zeros that make long division correct its estimates.
fn number(rng: &mut fastrand::Rng) -> u128 {
    let digits = (0..4).map(|_| [0, u32::MAX, 1 << 31, 1, rng.u32(..), rng.u32(..)][rng.usize(..6)]);
    let value = digits.fold(0, |value, digit| value << 32 | u128::from(digit));
    value >> [0, rng.u32(..128)][rng.usize(..2)]
}

#[test]
fn operators_and_conversions() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut operands: Vec<[u128; 2]> = (0..4096).map(|_| [number(&mut rng), number(&mut rng)]).collect();
    operands.iter_mut().step_by(16).for_each(|pair| pair[1] = pair[0].wrapping_add_signed(rng.i128(-1..=1)));
    let all = expressions("p[0]", "p[1]");
    let stores: String = all.iter().map(|expression| format!("*out++ = {expression};\n")).collect();
    let source = format!(
        "kernel void test(global ulong *out, global const __uint128_t *in) {{
            __uint128_t p[2] = {{in[2 * get_global_id(0)], in[2 * get_global_id(0) + 1]}};
            out += get_global_id(0) * {};
            {stores}
        }}",
        all.len()
    );
    for runner in &*RUNNERS {
        let size = 8 * operands.len() * all.len();
        let output = runner.run(Source::new(&source), bytemuck::cast_slice(&operands), operands.len(), size).unwrap();
        let results: Vec<u64> = bytemuck::pod_collect_to_vec(&output);
        for (&[x, y], results) in operands.iter().zip(results.chunks(all.len())) {
            for (index, &result) in results.iter().enumerate() {
                assert_eq!(result, expected(index, x, y).unwrap_or(result), "{} for {x:#x}, {y:#x}", all[index]);
            }
        }
    }
}

#[test]
fn constants_fold_to_the_same_values() {
    let mut rng = fastrand::Rng::with_seed(5);
    let literal = |value: u128| format!("((__uint128_t){}ul << 64 | {}ul)", value >> 64, value as u64);
    let operands: Vec<[u128; 2]> = (0..24).map(|_| [number(&mut rng), number(&mut rng).max(2)]).collect();
    let items: Vec<String> = operands.iter().flat_map(|&[x, y]| expressions(&literal(x), &literal(y))).collect();
    let table = format!("constant ulong table[] = {{{}}};", items.join(",\n"));
    let (cases, each): (Vec<[u64; 3]>, _) =
        ((0..items.len() as u64).map(|index| [index, 0, 0]).collect(), 4 * ROWS.len());
    check_all(&table, &["table[a]".into()], &cases, |case, _, result| {
        let [x, y] = operands[case / each];
        expected(case % each, x, y).filter(|&expected| expected != result)
    });
}
