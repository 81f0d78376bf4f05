use super::*;

struct Files;

impl Includes for Files {
    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let text = match path {
            "lib/a.h" => "#pragma once\na __FILE__\n#include \"b.h\"\n",
            "lib/b.h" | "lib/../lib/a.h" => "\u{feff}b __LINE__",
            "loop.h" => "#include \"loop.h\"\n#include \"loop.h\"",
            _ => return None,
        };
        Some(text.into())
    }
}

/// The tokens with a space between each two, or else the log.
fn expand(source: &str) -> String {
    limits::with_deep_stack(|| {
        let (mut sources, mut log) = (SourceMap::default(), BuildLog::default());
        let options = Options::for_compiling("-I ./lib/").unwrap();
        match preprocess("test.cl", source, (&options, &Target::WEB), &mut Files, &mut sources, &mut log) {
            Some(output) if !log.has_errors() => output
                .tokens
                .iter()
                .map(|token| output.names.text(token.symbol))
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .into(),
            _ => log.render(&sources),
        }
    })
}

#[test]
fn a_macro_is_not_replaced_inside_itself() {
    assert_eq!(expand("#define a a b\n#define b a\na b"), "a a a b");
    assert_eq!(expand("#define id(x) x\nid(id)(1) id(id(2))"), "id ( 1 ) 2");
    assert_eq!(expand("#define me id(me)\n#define id(x) x\nid(me)"), "me");
}

#[test]
fn rescanning_takes_in_the_rest_of_the_file() {
    assert_eq!(expand("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)"), "2 * 9 * g");
    assert_eq!(expand("#define open g(\n#define g(x) [x]\nopen 1\n) g;"), "[ 1 ] g ;");
    let deferred = "#define NOTHING\n#define LATER(m) m NOTHING\n#define AGAIN(x) x\n#define one() 1\n";
    assert_eq!(expand(&format!("{deferred}LATER(one)() AGAIN(LATER(one)())")), "one ( ) 1");
}

#[test]
fn pasting_and_quoting_take_arguments_as_written() {
    assert_eq!(
        expand("#define j(a,b,c) a##b##c\n#define x 0\nj(1,2,3) j(,4,5) j(6,,7) j(,,) j(x,x,) j(<,<,=)"),
        "123 45 67 xx <<="
    );
    assert_eq!(expand("#define j(a,b) [a##b]\nj(,x y) j(x y,z w)"), "[ x y ] [ x yz w ]");
    assert_eq!(expand("#define q(x) #x\n#define n 1\nq( n  +\n\"\\n\"/**/'\"') q()"), r#""n + \"\\n\" '\"'" """#);
}

#[test]
fn variadic_macros() {
    assert_eq!(expand("#define p(f, ...) g(f, ##__VA_ARGS__)\np(1) p(1, 2, 3)"), "g ( 1 ) g ( 1 , 2 , 3 )");
    assert_eq!(
        expand("#define p(rest...) rest\n#define o(...) 0 __VA_OPT__(+ __VA_ARGS__)\np(1,2) o() o(3)"),
        "1 , 2 0 0 + 3"
    );
}

#[test]
fn conditionals_skip_anything_and_may_stand_among_arguments() {
    assert_eq!(
        expand("#if 0\nit's @ \n#if (\n#else\n#bad\n#endif\n#elif 2 > 1 ? ~0u >> 63 : 1/0\nyes\n#else\nno\n#endif"),
        "yes"
    );
    assert_eq!(expand("#define f(x) x\nf(\n#ifdef f\n1\n#else\n2\n#endif\n)"), "1");
    assert_eq!(
        expand("#define HAS defined(HAS)\n#if HAS && __has_include(<a.h>) && !__has_builtin(sin)\nyes\n#endif"),
        "yes"
    );
}

#[test]
fn lines_end_and_continue_in_every_way() {
    assert_eq!(expand("#define a 1 \\\r\n 2\r\na __LINE__\r__LINE__ // \\\nhidden\n??=define b ??(\nb"), "1 2 3 4 [");
}

#[test]
fn headers_are_found_beside_their_includer_and_once() {
    assert_eq!(expand("#define NAME <a.h>\n#include NAME\n#include \"../lib/a.h\"\nend"), "a \"lib/a.h\" b 1 end");
}

#[test]
fn mistakes_are_reported() {
    for (source, message) in [
        ("\n#include \"none.h\"", "test.cl:2:10: error: 'none.h' file not found"),
        ("#include \"loop.h\"", "nested more than 200 deep"),
        ("#line 7 \"other.cl\"\n#error no  good", "other.cl:7:2: error: #error no good"),
        ("#define f(a,b) a\nf(1)", "takes 2 arguments, but was given 1"),
        ("#define f(a) a\nf(1", "no closing ')'"),
        ("#if 1", "no #endif"),
        ("#else", "#else without #if"),
        ("#if 1 +\n#endif", "lacks a value"),
        ("/* open", "no closing '*/'"),
        ("\"open", "missing closing \""),
    ] {
        assert!(expand(source).contains(message), "{source}: {}", expand(source));
    }
}
