//! What the front end refuses. What it accepts is run by the corpus.

use crate::{NoIncludes, Program, Source, Target, Unit, compile, link};

fn unit(text: &str, options: &str) -> Result<Unit, String> {
    let source = Source { name: "test.cl", text: text.as_bytes(), options };
    compile(source, &mut NoIncludes, &Target::WEB).map_err(|error| error.to_string())
}

fn build(texts: &[&str]) -> Result<Program, String> {
    let units = texts.iter().map(|text| unit(text, "")).collect::<Result<Vec<_>, _>>()?;
    link(&units, "").map_err(|error| error.to_string())
}

#[track_caller]
fn refused(text: &str, message: &str) {
    let log = build(&[text]).err().unwrap_or_default();
    assert!(log.contains(message) && log.matches(": error: ").count() == 1, "{text:.200}\n{log}");
}

#[test]
fn each_wrong_statement_gives_one_error() {
    for (statement, message) in [
        ("int a[n];", "variable-length"),
        ("int n;", "redefinition of 'n'"),
        ("flaot x = 1; x = 2;", "unknown type name 'flaot'"),
        ("int x = (1 +; x++;", "expected an expression"),
        ("for (int i = 0; i < ; i++) { p[i] = 0; }", "expected an expression"),
        ("v + (int4)1;", "invalid operands"),
        ("(int4)v;", "use convert_ or as_"),
        ("v.xx = 1;", "repeats a component"),
        ("v.xy[n] = 1;", "cannot assign"),
        ("v.s4;", "no component 's4'"),
        ("&v.x;", "address of a vector's element"),
        ("if (v) {}", "any() or all()"),
        ("n % 1.0f;", "invalid operands"),
        ("(local int *)p;", "changes the address space"),
        ("global int g;", "cannot be in this address space"),
        ("local int l = 1;", "cannot have an initialiser"),
        ("static int s;", "-cl-std=CL3.0 allow __global ones"),
        ("int *q = p;", "under -cl-std=CL2.0 or -cl-std=CL3.0, a pointer that names none is generic"),
        ("to_global(p);", "needs -cl-std=CL2.0"),
        ("const int c = 1; c++;", "const"),
        ("struct S { int a; } s; s.b = 1;", "'struct S' has no member named 'b'"),
        ("struct T t;", "incomplete type 'struct T'"),
        ("struct { int a : 2; } b;", "bit-fields"),
        ("int (*f)(int);", "pointers to functions"),
        ("int a[2] = {[2] = 1};", "outside the array"),
        ("constant int c = n;", "not a constant"),
        ("switch (n) { case 1: case 0 ... 2:; }", "this case already"),
        ("break;", "not in a loop"),
        ("goto nowhere;", "undeclared label"),
        ("goto in; ({ in: 1; });", "into a statement expression"),
        ("return 1;", "cannot return a value"),
        ("nothing(1);", "undeclared function 'nothing'"),
        ("int declared(void); *p = declared();", "'declared' is used but never defined"),
        ("switch ((__int128)n) {}", "at most 64 bits"),
        ("enum { E = (__int128)1 << 64 };", "must fit in 64 bits"),
        ("char a[(__int128)1 << 64];", "larger than"),
        ("clz((__int128)n);", "takes no argument of type '__int128'"),
        ("__auto_type x;", "'__auto_type' declares a plain name"),
        ("__auto_type x = {1};", "'__auto_type' declares a plain name"),
        ("__auto_type x = (void)0;", "incomplete type"),
        (r#"asm volatile("mov.u32 %0, 1;" : "=r"(n));"#, "inline assembly"),
        (r#"asm("" : "=r"(n) : "1"(n));"#, "names no output"),
        (r#"asm("" : "+r"(n + 1));"#, "not an lvalue"),
        ("__builtin_add_overflow(n, 1.0f, p);", "takes integers"),
        ("__builtin_saddl_overflow(n, n, p);", "cannot store its result"),
        ("__builtin_mul_overflow(n, n);", "takes 3 arguments"),
        ("sin(p);", "no matching function"),
        ("_Static_assert(sizeof(int) == 8, \"wide\");", "static assertion failed: wide"),
    ] {
        refused(&format!("kernel void k(global int *p, int n, float4 v) {{\n{statement}\n}}"), message);
    }
}

#[test]
fn each_wrong_declaration_gives_one_error() {
    refused("kernel int k() { return 0; }", "must return void");
    refused("kernel void k(int *p) {}", "must point to __global");
    refused("kernel void k(bool b) {}", "cannot have the type 'bool'");
    refused("void f() { local int l; }", "only a kernel");
    refused("int counter;", "must be in the __constant");
    refused("int f(int); float f(int x) { return x; }", "conflicting types");
    refused("void f(int, ...);", "variable number");
    refused("void f() { f(); } void g() { f(); } kernel void k() { g(); }", "recursion: f -> f");
    refused("void g(); void f() { g(); } kernel void k() { f(); } void g() { k(); }", "recursion: k -> f -> g -> k");
    refused("typedef int F(int); F *f;", "pointers to functions");
    refused("typedef int F(int); void g(F f);", "pointers to functions");
    refused("typedef int F(int); F f; float f(int x) { return x; }", "conflicting types");
    refused("__auto_type f(int x) { return x; }", "'__auto_type' declares a plain name");
}

#[test]
fn a_shift_that_needs_a_wider_long_long_names_the_option() {
    let program = |statement: &str| {
        format!(
            "typedef unsigned long long wide; wide get(void) {{ return 1; }} struct S {{ wide m[2]; }};
            kernel void k(global wide *p, global struct S *s, ulong a, wide w) {{ {statement}; }}"
        )
    };
    for statement in [
        "((unsigned long long)a * a) >> 64",
        "1LL << 64",
        "w >>= 64",
        "(a * -p[1] + 1) >> 100",
        "s->m[0] >> 64",
        "get() >> 64",
        "(a ? w : 0) >> 64",
        "(a++, w++) >> 64",
        "typeof(w + 1) x = 0; x >> 64",
        "({ w = 1; }) >> 64",
        "(w + a + a + a + a + a + a + a + a + a) >> 64",
    ] {
        refused(&program(statement), "build with -cl-wgcl-long-long-128");
        assert!(unit(&program(statement), "-cl-wgcl-long-long-128").is_ok(), "{statement}");
    }
    // OpenCL defines these, and the spelling makes no other type.
    for statement in
        ["a >> 64", "(ulong)w >> 64", "(a << w) >> 64", "w >> 63", "w >> a", "_Generic(p, global ulong *: 1)"]
    {
        assert!(build(&[&program(statement)]).is_ok(), "{statement}");
    }
}

#[test]
fn warnings_can_be_hidden_or_made_errors() {
    let text = "#pragma strange\n__attribute__((odd)) void f() {}";
    assert_eq!(unit(text, "").unwrap().log().matches("warning: unknown").count(), 2);
    assert_eq!(unit(text, "-w").unwrap().log(), "");
    assert!(unit(text, "-Werror").is_err());
    assert!(unit("#pragma strange", "-Werror").unwrap().log().contains("warning: unknown pragma"));
}

#[test]
fn abs_of_a_float_gives_a_warning() {
    assert!(unit("float f(float x) { return abs(x); }", "").unwrap().log().contains("did you mean 'fabs'"));
}

#[test]
fn the_log_names_features_that_the_device_lacks() {
    let text = "kernel void k(global long *p) { atom_add(p, 1); }";
    let unit = unit(text, "").unwrap();
    assert!(unit.log().contains("no 64-bit atomics"));
}

#[test]
fn control_flow_that_no_shader_can_hold_is_refused_by_the_build() {
    let nest = |depth, inner: &str| {
        let opening: String = (0..depth).map(|n| format!("if (p[{n}]++) {{")).collect();
        opening + inner + &"p[0]--; }".repeat(depth)
    };
    assert!(build(&[&format!("kernel void k(global int *p) {{ {} }}", nest(120, ""))]).is_ok());
    refused(&format!("kernel void k(global int *p) {{ {} }}", nest(130, "")), "the limit is 126");
    let caller = |n| format!("void f{n}(global int *p) {{ {} }}", nest(10, &format!("f{}(p);", n - 1)));
    let callers: String = (1..=13).map(caller).collect();
    let text = format!("void f0(global int *p) {{}} {callers} kernel void k(global int *p) {{ f13(p); }}");
    refused(&text, "the limit is 126");
}

#[test]
fn units_link_by_name_and_type() {
    let user = "extern constant int c; int f(int); static int own() { return 1; } kernel void k(global int *p) { *p = f(c) + own(); }";
    let provider = "constant int c = 1; int f(int x) { return x; } static int own() { return 2; }";
    assert!(build(&[user, provider]).is_ok());
    assert!(build(&[user, provider, provider]).unwrap_err().contains("more than one"));
    assert!(build(&[user, "constant int c = 1; int f(float x) { return x; }"]).unwrap_err().contains("other types"));
    assert!(build(&[user]).unwrap_err().contains("'c' is used but never defined"));
}

#[test]
fn kernels_describe_themselves() {
    let text = "typedef float real; kernel __attribute__((reqd_work_group_size(8, 1, 1)))
        void k(global const real *restrict a, unsigned int b) { local short tile[10]; }";
    let kernel = build(&[text]).unwrap().kernels()[0].clone();
    assert_eq!((kernel.attributes.as_str(), kernel.local_bytes), ("reqd_work_group_size(8,1,1)", 20));
    assert_eq!(kernel.args.iter().map(|arg| arg.type_name.as_str()).collect::<Vec<_>>(), ["real*", "uint"]);
    assert!(kernel.args[0].is_const && kernel.args[0].is_restrict);
}

#[test]
fn programs_past_a_limit_are_refused_on_a_small_stack() {
    let levels = |line: fn(usize, usize) -> String, count| (1..count).map(|n| line(n, n - 1)).collect::<String>();
    let check = move || {
        for piece in
            ["(", "-", "{", "(int)", "n=", "n?1:", "if(n)", "struct{", "sizeof ", "({", "f(", "n[", "int a[sizeof("]
        {
            refused(&format!("void f(int n) {{ {} }}", piece.repeat(5000)), "nested more than 512 deep");
        }
        refused(&format!("#define f(x) x\n{}{}", "f(".repeat(600), ")".repeat(600)), "nested more than");
        refused(&format!("#if {}\n#endif", "(".repeat(5000)), "nested more than");
        refused(
            &format!("typedef int T0; {}", levels(|n, m| format!("typedef T{m} *T{n};"), 5000)),
            "nested more than",
        );
        let twice = |n, m| format!("void f{n}(global int *p) {{ f{m}(p); f{m}(p); }}");
        let calls = format!(
            "void f0(global int *p) {{ ++*p; }} {} kernel void k(global int *p) {{ f79(p); }}",
            levels(twice, 80)
        );
        refused(&calls, "once its calls are inlined");
        refused(
            &format!("#define d(x) x##x\n#define e(x) d(x)\n{}a{}", "e(".repeat(60), ")".repeat(60)),
            "expand to more than",
        );
        refused("constant char huge[1L << 40] = {0};", "larger than");
        let deduced = "({ __auto_type x = ".repeat(100) + "1" + &"; x; })".repeat(100);
        assert!(build(&[&format!("int f() {{ return {deduced}; }}")]).is_ok());
        let long = format!("kernel void k(global int *p) {{ *p = 0{}; }}", " ^ p[1] * 3".repeat(20_000));
        assert!(build(&[&long]).is_ok());
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}
