use std::fs;
use std::path::Path;

use wgcl::{Buffer, Code, Program, ProgramKind, Source};

use crate::{assert_fails, context, context_with, kernel};

fn answer(program: &Program) -> i32 {
    let (queue, kernel) = (program.context().queue(), program.kernel("answer").unwrap());
    let out = Buffer::<i32>::new(program.context(), 1).unwrap();
    kernel.set_args((&out,)).unwrap();
    queue.launch(&kernel, 1).unwrap();
    queue.read(&out).unwrap()[0]
}

#[test]
fn objects_and_libraries_link_and_survive_as_binaries() {
    let context = context();
    let twice = Source::new("#include \"factor.h\"\nint scaled(int x) { return FACTOR * x; }")
        .header("factor.h", "#define FACTOR 2");
    let twice = Program::compile(&context, twice).unwrap();
    let library = Program::link(&context, &[&twice], "-create-library").unwrap();
    let library = Program::from_binary(&context, &library.binary()).unwrap();
    assert_eq!(library.kind(), ProgramKind::Library);
    let main = Source::new("int scaled(int); kernel void answer(global int *x) { *x = scaled(N); }").options("-DN=21");
    let main = Program::compile(&context, main).unwrap();
    assert_fails(Program::link(&context, &[&main], ""), Code::LINK_PROGRAM_FAILURE, "scaled");
    assert_fails(main.kernel("answer"), Code::INVALID_PROGRAM_EXECUTABLE, "not linked");
    assert_eq!(answer(&Program::link(&context, &[&main, &library], "").unwrap()), 42);
}

#[test]
fn a_binary_needs_neither_its_files_nor_its_adapter() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("includes");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("value.h"), "#define VALUE 7").unwrap();
    let source = Source::new("#include <value.h>\nkernel void answer(global int *x) { *x = VALUE; }");
    let binary = Program::build(&context(), source.options(format!("-I \"{}\"", folder.display()))).unwrap().binary();
    fs::write(folder.join("value.h"), "#error changed").unwrap();
    assert_eq!(answer(&Program::from_binary(&context_with(|options| options.web_limits(true)), &binary).unwrap()), 7);
}

/// Users have binaries like this one. It must load for ever.
#[test]
fn a_binary_of_the_first_format_loads_and_any_damage_is_noticed() {
    let (context, binary) = (context(), include_bytes!("format-1.bin"));
    assert_eq!(answer(&Program::from_binary(&context, binary).unwrap()), 42);
    for at in 0..binary.len() {
        let mut flipped = binary.to_vec();
        flipped[at] ^= 0x10;
        assert_fails(Program::from_binary(&context, &flipped), Code::INVALID_BINARY, "binary");
        assert_fails(Program::from_binary(&context, &binary[..at]), Code::INVALID_BINARY, "binary");
    }
}

#[test]
fn a_failed_build_carries_its_log() {
    let context = context();
    let source = Source::new("kernel void k() {\n  oops = 1;\n}").name("k.cl");
    assert_fails(Program::build(&context, source), Code::BUILD_PROGRAM_FAILURE, "k.cl:2:3");
    assert_fails(
        Program::build(&context, Source::new("").options("-nonsense")),
        Code::INVALID_BUILD_OPTIONS,
        "nonsense",
    );
    assert_fails(Program::build(&context, "kernel void k() {}").unwrap().kernel("j"), Code::INVALID_KERNEL_NAME, "[k]");
}

#[test]
fn the_platforms_build_options_follow_each_sources_own_and_stay_out_of_binaries() {
    let source =
        Source::new("kernel void answer(global int *x) { *x = TENS * 10 + ONES; }").options("-DTENS=4 -DONES=0");
    let program = Program::build(&context_with(|options| options.build_options("-UONES -DONES=2")), source).unwrap();
    assert_eq!(answer(&program), 42);
    assert_eq!(answer(&Program::from_binary(&context(), &program.binary()).unwrap()), 40);
    let wrong = context_with(|options| options.build_options("-nonsense"));
    assert_fails(Program::compile(&wrong, ""), Code::INVALID_COMPILER_OPTIONS, "nonsense");
}

/// Inlined, this would have 27,000 copies of `f0`.
#[test]
fn nested_calls_share_their_code() {
    let mut source = String::from("void f0(uint *x, uint n) { *x = *x * 5 + n; }");
    for level in 1..=3 {
        let calls: String = (0..30)
            .map(|site| format!("if (n == {site} || n == 29 - {site}) f{}(x, (n + {site}) % 30);", level - 1))
            .collect();
        source += &format!("void f{level}(uint *x, uint n) {{ {calls} }}");
    }
    source += "kernel void k(global uint *out) { uint x = 1; f3(&x, get_global_id(0)); out[get_global_id(0)] = x; }";
    fn f(level: u32, x: u32, n: u32) -> u32 {
        let sites = [n.min(29 - n), n.max(29 - n)].into_iter();
        if level == 0 {
            x.wrapping_mul(5).wrapping_add(n)
        } else {
            sites.fold(x, |x, site| f(level - 1, x, (n + site) % 30))
        }
    }
    let context = context();
    let (queue, k, out) = (context.queue(), kernel(&context, &source), Buffer::<u32>::new(&context, 30).unwrap());
    k.set_arg(0, &out).unwrap();
    queue.launch(&k, 30).unwrap();
    assert_eq!(queue.read(&out).unwrap(), Vec::from_iter((0..30).map(|n| f(3, 1, n))));
}

#[test]
fn a_huge_kernel_runs_in_several_functions() {
    const STEPS: u32 = 4500;
    let steps: String = (0..STEPS).map(|step| format!("t = x; x = (y ^ x >> 7) * 3 + {step}; y = t;")).collect();
    let source = format!(
        "kernel void k(global uint *out) {{ uint x = get_global_id(0), y = 9, t; {steps} out[get_global_id(0)] = x ^ y; }}"
    );
    let context = context();
    let translated = Source::new(&source).translate(context.devices().first(), [8, 1, 1]).unwrap();
    assert!(translated[0].wgsl.matches("\nfn ").count() > 5);

    let (queue, k, out) = (context.queue(), kernel(&context, &source), Buffer::<u32>::new(&context, 8).unwrap());
    k.set_arg(0, &out).unwrap();
    queue.launch(&k, 8).unwrap();
    let step = |(x, y): (u32, u32), step| ((y ^ x >> 7).wrapping_mul(3).wrapping_add(step), x);
    let expected = (0..8).map(|id| (0..STEPS).fold((id, 9), step)).map(|(x, y)| x ^ y);
    assert_eq!(queue.read(&out).unwrap(), Vec::from_iter(expected));
}
