//! SPIR-V that Clang does not make. `make test-spirv` covers what it does.

use std::io::Write;
use std::process::{Command, Stdio};

use wgcl::{Buffer, Code, NdRange, Program, Source};

use crate::{assert_fails, context};

const COLLATZ: &str = include_str!("collatz.spvasm");

fn assemble(text: &str) -> Vec<u8> {
    let mut command = Command::new("spirv-as");
    command.args(["--target-env", "spv1.4", "-o", "-", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut assembler = command.spawn().expect("spirv-tools is installed");
    assembler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// A module whose kernel `k` takes `%x`, with the constants `%0` to `%9`, and `%out` for `x[id]`. `;` ends a line.
fn module(annotations: &str, declarations: &str, body: &str) -> Source {
    let digits: String = (0..10).map(|digit| format!("%{digit} = OpConstant %int {digit};")).collect();
    let text = format!(
        "OpCapability Addresses; OpCapability Kernel; OpCapability Linkage; OpCapability Int64;
        %std = OpExtInstImport \"OpenCL.std\"; OpMemoryModel Physical64 OpenCL; OpEntryPoint Kernel %k \"k\";
        {annotations}; OpDecorate %ids BuiltIn GlobalInvocationId;
        %void = OpTypeVoid; %bool = OpTypeBool; %int = OpTypeInt 32 0; %long = OpTypeInt 64 0; %float = OpTypeFloat 32;
        %long3 = OpTypeVector %long 3; %input = OpTypePointer Input %long3; %ids = OpVariable %input Input;
        %ints = OpTypePointer CrossWorkgroup %int; %signature = OpTypeFunction %void %ints; {digits} {declarations};
        %k = OpFunction %void None %signature; %x = OpFunctionParameter %ints; %entry = OpLabel;
        %all = OpLoad %long3 %ids; %id = OpCompositeExtract %long %all 0; %out = OpPtrAccessChain %ints %x %id;
        %in = OpLoad %int %out; {body}; OpStore %out %result; OpReturn; OpFunctionEnd"
    );
    Source::spirv(assemble(&text.replace(';', "\n")))
}

fn run<const N: usize>(program: &Program, values: [i32; N]) -> Vec<i32> {
    let (queue, kernel) = (program.context().queue(), program.kernel("k").unwrap());
    let x = Buffer::from_slice(program.context(), &values).unwrap();
    kernel.set_args((&x,)).unwrap();
    queue.launch(&kernel, NdRange::new([N]).local([N])).unwrap();
    queue.read(&x).unwrap()
}

fn results<const N: usize>(source: Source, values: [i32; N]) -> Vec<i32> {
    run(&Program::build(&context(), source).unwrap(), values)
}

#[test]
fn an_irreducible_loop_runs_in_either_byte_order() {
    let mut bytes = assemble(COLLATZ);
    assert_eq!(results(Source::spirv(&bytes), [1, 2, 3, 6, 27]), [0, 1, 7, 8, 111]);
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_eq!(results(Source::spirv(&bytes), [7]), [16]);
}

#[test]
fn constants_are_specialised_and_stay_so_in_binaries() {
    let (context, source) = (context(), Source::spirv(assemble(COLLATZ)));
    let binary = Program::build(&context, source.clone().specialize(7, 6u32)).unwrap().binary();
    // Users have binaries like the second. It must load for ever.
    for binary in [&binary[..], include_bytes!("format-2.bin")] {
        assert_eq!(run(&Program::from_binary(&context, binary).unwrap(), [3]), [42]);
    }
    let build = |source| Program::build(&context, source);
    assert_fails(build(source.clone().specialize(7, 6u64)), Code::BUILD_PROGRAM_FAILURE, "has 4 bytes, not 8");
    assert_fails(build(source.specialize(8, 6u32)), Code::BUILD_PROGRAM_FAILURE, "no specialisation constant 8");
    assert_fails(build(Source::new("").specialize(7, 6u32)), Code::BUILD_PROGRAM_FAILURE, "only SPIR-V");

    // An array's length, and a part of a constant's initialiser.
    let source = module(
        "OpDecorate %n SpecId 0",
        "%n = OpSpecConstant %int 1; %twice = OpSpecConstantOp %int IAdd %n %n; %row = OpTypeArray %int %twice;
        %pair = OpTypeStruct %row %int; %empty = OpConstantNull %row; %both = OpSpecConstantComposite %pair %empty %twice;
        %to_pair = OpTypePointer UniformConstant %pair; %to_int = OpTypePointer UniformConstant %int;
        %table = OpVariable %to_pair UniformConstant %both",
        "%words = OpBitcast %to_int %table; %word = OpPtrAccessChain %to_int %words %in; %result = OpLoad %int %word",
    );
    assert_eq!(results(source.specialize(0, 3), [2, 5, 6]), [0, 0, 6]);
}

#[test]
fn integers_suit_either_sign() {
    let context = context();
    let kernel = Program::build(&context, Source::spirv(assemble(COLLATZ))).unwrap().kernel("k").unwrap();
    kernel.set_args((&Buffer::<u32>::new(&context, 1).unwrap(),)).unwrap();
    assert_fails(kernel.set_args((&Buffer::<f32>::new(&context, 1).unwrap(),)), Code::INVALID_ARG_VALUE, "int*");
}

#[test]
fn remainders_carries_and_wide_switches() {
    let modulo = module("", "%d = OpConstant %int 4294967293", "%result = OpSMod %int %in %d");
    assert_eq!(results(modulo, [7, -7, 6]), [-2, -1, 0]);
    let body = "%f = OpConvertSToF %float %in; %r = OpFMod %float %f %d; %result = OpConvertFToS %int %r";
    assert_eq!(results(module("", "%d = OpConstant %float 3", body), [7, -7, -6]), [1, 2, 0]);
    for (instruction, highs) in
        [("IAddCarry", [0, 1]), ("ISubBorrow", [1, 0]), ("UMulExtended", [0, 4]), ("SMulExtended", [0, -1])]
    {
        let body = format!("%both = Op{instruction} %pair %in %5; %result = OpCompositeExtract %int %both 1");
        assert_eq!(results(module("", "%pair = OpTypeStruct %int %int", &body), [2, -2]), highs);
    }
    let body = "%wide = OpSConvert %long %in; OpSwitch %wide %end 0xffffffff %a 0xffffffffffffffff %b 4 %a;
        %a = OpLabel; OpBranch %end; %b = OpLabel; OpBranch %end;
        %end = OpLabel; %result = OpPhi %int %1 %a %2 %b %3 %entry";
    assert_eq!(results(module("", "", body), [4, -1, 0]), [1, 2, 3]);
}

#[test]
fn structs_swap_through_phis_and_outlive_their_loop() {
    let body = "%a0 = OpCompositeConstruct %pair %1 %2; %b0 = OpCompositeInsert %pair %7 %a0 1; OpBranch %loop;
        %loop = OpLabel; %a = OpPhi %pair %a0 %entry %b %loop; %b = OpPhi %pair %b0 %entry %a %loop;
        %i = OpPhi %int %0 %entry %next %loop; %next = OpIAdd %int %i %1; %again = OpULessThan %bool %i %in;
        OpBranchConditional %again %loop %end; %end = OpLabel; %result = OpCompositeExtract %int %a 1";
    assert_eq!(results(module("", "%pair = OpTypeStruct %int %int", body), [0, 1, 2, 5]), [2, 7, 2, 7]);
}

#[test]
fn functions_share_a_local_variable() {
    let declarations = "%to_local = OpTypePointer Workgroup %int; %total = OpVariable %to_local Workgroup;
        %local = OpConstant %int 0x110; %adder = OpTypeFunction %void %int;
        %add = OpFunction %void None %adder; %v = OpFunctionParameter %int; %start = OpLabel;
        OpControlBarrier %2 %2 %local; %old = OpAtomicIAdd %int %total %2 %0 %v; OpControlBarrier %2 %2 %local;
        OpReturn; OpFunctionEnd";
    let body = "OpAtomicStore %total %2 %0 %0; %first = OpFunctionCall %void %add %in;
        %second = OpFunctionCall %void %add %1; %result = OpLoad %int %total";
    assert_eq!(results(module("", declarations, body), [10, 20, 30]), [63; 3]);
}

#[test]
fn modules_link_with_opencl_c() {
    let context = context();
    let caller = module(
        "OpDecorate %digits LinkageAttributes \"digits\" Import; OpDecorate %square LinkageAttributes \"square\" Export",
        "%pair = OpTypeStruct %int %int; %splitter = OpTypeFunction %pair %int; %unary = OpTypeFunction %int %int;
        %digits = OpFunction %pair None %splitter; %n = OpFunctionParameter %int; OpFunctionEnd;
        %square = OpFunction %int None %unary; %v = OpFunctionParameter %int; %start = OpLabel;
        %product = OpIMul %int %v %v; OpReturnValue %product; OpFunctionEnd",
        "%both = OpFunctionCall %pair %digits %in; %result = OpCompositeExtract %int %both 1",
    );
    let callee = "typedef struct { int ones, tens; } Digits; int square(int);
        Digits digits(int n) { return (Digits){square(n) % 10, square(n) / 10}; }";
    let [caller, callee] = [caller, callee.into()].map(|source| Program::compile(&context, source).unwrap());
    assert_fails(Program::link(&context, &[&caller], ""), Code::LINK_PROGRAM_FAILURE, "'digits' is used but never");
    let linked = Program::link(&context, &[&caller, &callee], "").unwrap();
    assert_eq!(run(&Program::from_binary(&context, &linked.binary()).unwrap(), [7, 9]), [4, 8]);
}

#[test]
fn what_wgcl_lacks_is_named() {
    let fails =
        |source: Source, words| assert_fails(source.translate(None, [1; 3]), Code::BUILD_PROGRAM_FAILURE, words);
    let edited = |from, to| Source::spirv(assemble(&COLLATZ.replace(from, to)));
    fails(edited("Capability Int64", "Capability Pipes"), "capability Pipes");
    fails(edited("Capability Kernel", "Capability Shader"), "graphics shader");
    fails(edited("Physical64", "Physical32"), "spir64");
    fails(edited("OpIMul %int %v", "OpFMul %int %v"), "function 'k': OpFMul at word");
    fails(Source::spirv("kernel void k() {}"), "not SPIR-V");
    fails(Source::spirv([assemble(COLLATZ), vec![0; 64 << 20]].concat()), "the limit is");
    fails(module("", "%n = OpConstant %int 0x7fffffff; %huge = OpTypeArray %int %n", ""), "the limit is");
    let cycle = "%a = OpSpecConstantOp %int IAdd %b %1; %b = OpSpecConstantOp %int IAdd %a %1";
    fails(module("", cycle, "%result = OpCopyObject %int %a"), "nested more than");
}

#[test]
fn damage_anywhere_gives_an_error_or_a_shader() {
    let bytes = assemble(COLLATZ);
    let mut refused = 0;
    for at in (0..bytes.len()).step_by(2) {
        let cut = Source::spirv(&bytes[..at]).translate(None, [1; 3]);
        assert!(cut.is_err() || cut.is_ok_and(|kernels| kernels.is_empty()), "cut at {at}");
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 3);
        refused += usize::from(Source::spirv(changed).translate(None, [1; 3]).is_err());
    }
    assert!(refused > bytes.len() / 4, "{refused}");
}

/// LLVM's translator gives a kernel's body the kernel's own name. Here it is linked as `k.3`, like a part of `k`.
#[test]
fn the_parts_of_a_huge_kernel_keep_clear_of_its_functions_names() {
    const STEPS: usize = 6000;
    let step = |i: usize| {
        format!(
            "%a{i} = OpShiftRightLogical %int %v{i} %{}; %b{i} = OpBitwiseXor %int %a{i} %v{i};
            %v{} = OpIMul %int %b{i} %3;",
            i % 7 + 1,
            i + 1
        )
    };
    let source = module(
        "OpName %f \"k\"",
        "%unary = OpTypeFunction %int %int; %f = OpFunction %int None %unary; %p = OpFunctionParameter %int;
        %start = OpLabel; %sum = OpIAdd %int %p %1; OpReturnValue %sum; OpFunctionEnd",
        &format!(
            "%v0 = OpFunctionCall %int %f %in; {} %result = OpCopyObject %int %v{STEPS}",
            String::from_iter((0..STEPS).map(step))
        ),
    );
    let expected = |x: u32| (0..STEPS).fold(x + 1, |x, i| (x ^ x >> (i % 7 + 1)).wrapping_mul(3)) as i32;
    assert_eq!(results(source, [1, 20]), [1, 20].map(expected));
}
