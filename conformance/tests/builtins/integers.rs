use crate::{Integer, check_all};

type Reference = fn(Integer, [i128; 3]) -> i128;

fn mul_hi(ty: Integer, x: i128, y: i128) -> i128 {
    x.wrapping_mul(y) >> ty.bits
}

fn unsigned(ty: Integer, x: i128) -> i128 {
    Integer { signed: false, ..ty }.wrap(x)
}

const FUNCTIONS: &[(&str, Reference)] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.saturate(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.saturate(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |ty, [x, ..]| (unsigned(ty, x).leading_zeros() + ty.bits - 128).into()),
    ("ctz(x)", |ty, [x, ..]| x.trailing_zeros().min(ty.bits).into()),
    ("popcount(x)", |ty, [x, ..]| unsigned(ty, x).count_ones().into()),
    ("mul_hi(x, y)", |ty, [x, y, _]| ty.wrap(mul_hi(ty, x, y))),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| ty.wrap(mul_hi(ty, x, y) + z)),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| ty.saturate(x.saturating_mul(y).saturating_add(z))),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let (x, count) = (unsigned(ty, x), y.rem_euclid(ty.bits.into()) as u32);
        ty.wrap(x << count | x >> (ty.bits - count))
    }),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("select(x, y, z)", |_, [x, y, z]| if z != 0 { y } else { x }),
    ("y > 0 ? x / y : 0", |_, [x, y, _]| if y > 0 { x / y } else { 0 }),
    ("y > 0 ? x % y : 0", |_, [x, y, _]| if y > 0 { x % y } else { 0 }),
];

#[test]
fn integer_functions_agree_with_wide_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for ty in Integer::all() {
        let cases: Vec<[i128; 3]> = (0..4096).map(|_| [(); 3].map(|()| ty.random(&mut rng))).collect();
        let words: Vec<[u64; 3]> = cases.iter().map(|case| case.map(|x| x as u64)).collect();
        let expressions: Vec<String> = FUNCTIONS.iter().map(|function| function.0.into()).collect();
        check_all(&format!("{} x = a, y = b, z = c;", ty.name), &expressions, &words, |case, function, result| {
            Some(FUNCTIONS[function].1(ty, cases[case]) as u64).filter(|&expected| expected != result)
        });
    }
}

#[test]
fn overflow_checks_on_mixed_types() {
    let types: Vec<Integer> = Integer::all().filter(|ty| ty.bits != 16).collect();
    let mut rng = fastrand::Rng::with_seed(6);
    let mut pick = || types[rng.usize(..types.len())];
    let mut checks: Vec<_> = (0..24).map(|index| (index % 3, [pick(), pick(), pick()])).collect();
    checks.extend(types.iter().flat_map(|&ty| (0..3).map(move |op| (op, [ty; 3]))));
    let spell = |&(op, types): &(usize, [Integer; 3])| {
        let ([x, y, result], op) = (types.map(|ty| ty.name), ["add", "sub", "mul"][op]);
        ["o", "r"]
            .map(|part| format!("({{ {result} r; bool o = __builtin_{op}_overflow(({x})a, ({y})b, &r); {part}; }})"))
    };
    let mut word = || types[rng.usize(..types.len())].random(&mut rng) as u64;
    let cases: Vec<[u64; 3]> = (0..1024).map(|_| [word(), word(), 0]).collect();
    check_all("", &checks.iter().flat_map(spell).collect::<Vec<_>>(), &cases, |case, index, result| {
        let (op, [x, y, ty]) = checks[index / 2];
        let (x, y) = (x.wrap(cases[case][0].into()), y.wrap(cases[case][1].into()));
        let (exact, is_huge) = [i128::overflowing_add, i128::overflowing_sub, i128::overflowing_mul][op](x, y);
        let expected = [u64::from(is_huge || ty.wrap(exact) != exact), ty.wrap(exact) as u64][index % 2];
        Some(expected).filter(|&expected| expected != result)
    });
}
