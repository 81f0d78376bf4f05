use wgcl_corpus::{CASES, Case, Runner};
use wgcl_differential::{FORMS, Setup, generate, interpret, record, search};
use wgcl_shaders::Verdict;

/// The interpreter has no channels, and one pass only refuses.
const NOT_GENERATED: [&str; 3] = ["rings", "stepper", "check-features"];

#[test]
fn generated_kernels_reach_every_pass_and_agree_through_it() {
    let tally = search(0..400, 1);
    assert!(tally.failures.is_empty() && tally.agreed >= 380, "{tally}");
    let passes = wgcl_shaders::pass_names().filter(|pass| !NOT_GENERATED.contains(pass));
    for pass in passes.chain(FORMS.map(|(name, _)| name)) {
        assert!(tally.reached.get(pass) >= Some(&3), "few kernels reach {pass}:\n{tally}");
    }
}

#[test]
fn the_corpus_agrees_through_every_pass_with_its_expected_results() {
    let mut agreed = 0;
    for (name, text) in CASES {
        let case = Case::parse(text).unwrap();
        for setup in [Setup::WEB, Setup::NATIVE[0].clone()] {
            for outcome in interpret(&case, &setup).unwrap() {
                let place = format!("{name}, {} on {}", outcome.run.kernel, setup.name);
                if let Verdict::Differs(difference) = &outcome.verdict {
                    panic!("{place}: {difference}");
                }
                for (memory, bytes) in outcome.results() {
                    memory.expected.as_ref().unwrap().check(memory.element, bytes).expect(&place);
                }
                agreed += usize::from(!outcome.results().is_empty());
            }
        }
    }
    assert!(agreed > 150, "only {agreed} launches were interpreted");
}

#[test]
fn a_kernel_with_no_one_right_result_is_left_out() {
    let cases = [
        ("x[0] = get_global_id(0);", "race"),
        ("x[4] = 1;", "outside"),
        ("x[get_global_id(0)] = *(global int *)((global char *)x + 9);", "not aligned"),
        ("int unset[2]; x[get_global_id(0)] = unset[x[3]];", "undefined value"),
        ("x[get_global_id(0)] = (ulong)x >> 32;", "an address"),
        ("x[get_global_id(0)] = atomic_inc(&x[3]);", "an order"),
        ("if (get_local_id(0)) x[0] = work_group_reduce_add(1);", "a part of a work-group"),
        ("while (!x[3]);", "does not end"),
    ];
    for (body, reason) in cases {
        let case = format!("//! run k global 2\n//!   int[4] 0\nkernel void k(global int *x) {{ {body} }}");
        let case = Case::parse(&case).unwrap();
        let verdict = interpret(&case, &Setup::WEB).unwrap().remove(0).verdict;
        assert!(matches!(&verdict, Verdict::Undefined(found) if found.contains(reason)), "{body}: {verdict:?}");
    }
}

#[test]
fn an_access_past_a_sub_buffer_that_fills_its_page_is_left_out() {
    let case = "//! run k\n//!   pages 16 int[12] 0\n//!   slice 0 16 16
        kernel void k(global int *all, global int *part) { part[4 + all[0]] = 1; }";
    let case = Case::parse(case).unwrap();
    let verdict = interpret(&case, &Setup::WEB).unwrap().remove(0).verdict;
    assert!(matches!(&verdict, Verdict::Undefined(found) if found.contains("outside")), "{verdict:?}");
}

/// This covers what the interpreter cannot: the printing of WGSL, and the driver.
#[test]
fn an_adapter_agrees_with_the_interpreter() {
    let cases: Vec<String> = (0..30).filter_map(|seed| record(&generate(seed), &Setup::WEB).unwrap()).collect();
    for web_limits in [false, true] {
        let options = wgcl::Options::from_env().unwrap().web_limits(web_limits);
        let runner = pollster::block_on(Runner::new(options)).unwrap();
        let summary = pollster::block_on(runner.run_all(cases.iter().map(|text| ("generated", text.as_str()))));
        assert!(summary.failures.is_empty() && summary.passed > 25, "{summary}");
    }
}
