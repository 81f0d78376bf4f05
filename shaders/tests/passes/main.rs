//! Each `NAME.cl` here is a kernel, and `NAME.ir` is its IR after one pass. `UPDATE_EXPECT=1` rewrites the snapshots.
//!
//! The `//!` lines of a kernel say what the pass is for, so that a rewritten snapshot cannot hide that it has stopped:
//!
//! - `pass NAME`: the pass. The snapshot is of its last run that changed the kernel. `dce` is what follows `sroa`.
//! - `target WORD...`: how the target differs from a browser.
//! - `local XxY`: the size of the work-group, if it is not 64.
//! - `launch WORD...`: the arguments of a real launch, each `buffer`, `image` or a number. Otherwise it is a typical one.
//! - `adds TEXT`, `drops TEXT`: the text is in the IR after the pass and not before, or the other way round.
//! - `has TEXT`, `lacks TEXT`: it is in the IR after the pass, or is not.
//! - `wgsl TEXT`: it is in the shader.
//! - `refuses TEXT`: translation fails with this text, and there is no snapshot.

use std::fs;
use std::path::{Path, PathBuf};

use wgcl_shaders::{
    Arg, Grid, ImageLayout, Launch, Memory, NoIncludes, Source, Step, Target, TextureLimits, Variant, compile, link,
    pass_names,
};

fn kernels() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "cl").collect()
}

fn directives<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("//! ")?.strip_prefix(word)?.strip_prefix(' '))
}

fn target(text: &str) -> Target {
    let mut target = Target::WEB;
    let Target { features, quirks, limits } = &mut target;
    for word in directives(text, "target").flat_map(str::split_whitespace) {
        match word {
            "int64" => features.int64 = true,
            "storage16" => features.storage16 = true,
            "regroups_all" => limits.regrouped_nodes = 0,
            "fixes_all_counts" => limits.counted_items = 0,
            "slow_private" => limits.cache_line_cycles = 1,
            "textures" => limits.textures = Some(TextureLimits::WEB),
            "constant_cache" => features.constant_cache = true,
            "separate_multiplier" => features.separate_multiplier = true,
            "shares_all_calls" => limits.inlined_nodes = 0,
            "outlines_all" => limits.outlined_nodes = 0,
            "exact_half_packing" => features.exact_half_packing = true,
            "float64" => features.float64 = true,
            "subgroups" => features.subgroups = true,
            "drops_outside_stores" => features.drops_outside_stores = true,
            "binding_arrays" => (features.binding_arrays, limits.immediate_bytes) = (true, 256),
            "firm_fma" => (features.firm_fma, features.fused_fma64) = (true, true),
            "memory_fences" => features.memory_fences = true,
            "lenient_subgroup_barriers" => features.lenient_subgroup_barriers = true,
            "unguarded_buffers" => features.robust_buffers = false,
            "nvidia_integers" => quirks.nvidia_integers = true,
            "wrong_bit_select" => quirks.wrong_bit_select = true,
            "caps_loops" => quirks.caps_loops = true,
            "loses_loop_results" => quirks.loses_loop_results = true,
            "wrong_division" => quirks.wrong_double = wgcl_shaders::FloatOps::DIVIDE,
            _ => panic!("no target has {word}"),
        }
    }
    target
}

fn argument<'a>(slot: u16, word: &str, bytes: &'a [u8]) -> Arg<'a> {
    let memory = Memory::within(slot, 16, 16, 0..16);
    match word {
        "buffer" => Arg::Buffer(memory),
        "image" => Arg::Image(memory, ImageLayout { order: 0x10B5, channel_type: 0x10D2, extent: [2, 2, 1] }),
        _ => Arg::Bytes(bytes),
    }
}

fn check(path: &Path) {
    let (text, name) = (fs::read_to_string(path).unwrap(), path.file_name().unwrap().to_str().unwrap());
    let (pass, target) = (directives(&text, "pass").next().unwrap(), target(&text));
    let unit = compile(Source { name, text: text.as_bytes(), options: "" }, &mut NoIncludes, &target).unwrap();
    let program = link(&[unit], "").unwrap();
    let (x, y) = directives(&text, "local").next().unwrap_or("64x1").split_once('x').unwrap();
    let (kernel, local_size) = (&program.kernels()[0], [x.parse().unwrap(), y.parse().unwrap(), 1]);
    let mut variant = Variant::typical(kernel, local_size, 1024);
    if let Some(words) = directives(&text, "launch").next() {
        let grid = Grid { dimensions: 1, offset: [0; 3], groups: [1; 3], local_size };
        let words: Vec<_> = words.split(' ').map(|word| (word, word.parse().unwrap_or(0u32).to_le_bytes())).collect();
        let args: Vec<Arg> = (0..).zip(&words).map(|(slot, (word, bytes))| argument(slot, word, bytes)).collect();
        variant = Variant::of(kernel, &Launch::new(grid, &args, false), &target);
    }

    let (mut latest, mut change) = (String::new(), None);
    let mut observe = |step: &Step| {
        if *step.function.name != program.kernels()[0].name {
            return;
        }
        let before = std::mem::replace(&mut latest, step.listing().to_string());
        if step.pass == pass && before != latest {
            change = Some((before, latest.clone()));
        } else if (pass, step.pass) == ("dce", "sroa") {
            change = Some((step.listing_before_dce().to_string(), latest.clone()));
        }
    };
    let shader = program.specialize_observed(0, &variant, &target, Some(&mut observe));
    if let Some(message) = directives(&text, "refuses").next() {
        return assert!(shader.unwrap_err().to_string().contains(message), "{name} is refused for another reason");
    }
    let (wgsl, (before, after)) =
        (shader.unwrap().wgsl, change.unwrap_or_else(|| panic!("{pass} leaves {name} alone")));
    let rules =
        [("adds", Some(false), true), ("drops", Some(true), false), ("has", None, true), ("lacks", None, false)];
    let mut claims = 0;
    for (word, was_there, is_there) in rules {
        for wanted in directives(&text, word) {
            let holds =
                was_there.is_none_or(|was| before.contains(wanted) == was) && after.contains(wanted) == is_there;
            assert!(holds, "{name}: `{word} {wanted}` does not hold of\n{before}\nbecoming\n{after}");
            claims += 1;
        }
    }
    assert!(claims > 0, "{name} does not say what its pass does");
    directives(&text, "wgsl").for_each(|wanted| assert!(wgsl.contains(wanted), "{name} lacks `{wanted}`:\n{wgsl}"));
    expect_test::expect_file![path.with_extension("ir")].assert_eq(&after);
}

#[test]
fn each_pass_does_what_its_snapshots_show() {
    let failures = kernels().into_iter().filter(|path| std::panic::catch_unwind(|| check(path)).is_err());
    assert_eq!(failures.collect::<Vec<_>>(), [] as [PathBuf; 0]);
}

#[test]
fn every_pass_has_a_snapshot() {
    let texts: Vec<String> = kernels().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    for pass in pass_names().chain(["dce"]) {
        assert!(texts.iter().any(|text| directives(text, "pass").any(|name| name == pass)), "{pass} has none");
    }
}
