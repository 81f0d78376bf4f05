//! The faults that the adapter at hand lacks are put into the probe's shader, or into its output.

use std::{env, fs, process};

use super::*;
use crate::target::target_of;
use crate::{Context, Device, Options, Platform};

fn open() -> (Device, Capabilities, Target) {
    let device = Platform::with_options(Options::from_env().unwrap()).unwrap().devices()[0].clone();
    Context::new(std::slice::from_ref(&device)).unwrap();
    let adapter = device.capabilities().clone();
    let target = target_of(&adapter, Findings::default());
    (device, adapter, target)
}

/// What is found once each check of an instruction has another in its place.
fn findings_with(replacements: &[(&str, &str)]) -> (Findings, Target) {
    let (device, _, target) = open();
    let mut probe = arithmetic::probe(&target);
    for (right, wrong) in replacements {
        assert!(probe.wgsl.contains(&format!("= {right};")), "{right}");
        probe.wgsl = probe.wgsl.replace(&format!("= {right};"), &format!("= {wrong};"));
    }
    let output = pollster::block_on(launch(&device.gpu(), &probe)).unwrap();
    (arithmetic::read(&output, &target), target)
}

#[test]
fn a_sound_adapter_keeps_its_float_instructions() {
    let (findings, _) = findings_with(&[]);
    assert_eq!(findings.wrong_float & (FloatOps::ADD | FloatOps::MULTIPLY | FloatOps::DIVIDE), FloatOps::empty());
}

#[test]
fn wrong_instructions_are_found() {
    let (findings, target) = findings_with(&[
        // Mesa's division, a root with no zero, ties away from zero, a lost sign, and an order that ignores NaN.
        ("a / b", "a * (1.0 / b)"),
        ("sqrt(a)", "a * (1.0 / max(sqrt(a), a - a))"),
        ("round(a)", "sign(a) * floor(abs(a) + 0.5)"),
        ("ceil(a)", "select(ceil(a), abs(c - c), ceil(a) == 0.0)"),
        ("f32(a <= b)", "1.0 - f32(b < a)"),
        ("fma(a, b, c)", "max(a * b, c * 0.5 - 1e30) + c"),
    ]);
    let expected = FloatOps::SQRT | FloatOps::RINT | FloatOps::CEIL | FloatOps::COMPARE;
    assert!(findings.wrong_float.contains(expected) && !findings.fused_fma && !findings.fused_fma64, "{findings:?}");
    assert_eq!(findings.wrong_double.contains(expected | FloatOps::DIVIDE), target.native_double(), "{findings:?}");
}

#[test]
fn a_type_with_wrong_products_is_emulated() {
    let (findings, target) = findings_with(&[("a * b", "select(a * b, abs(c), abs(a * b) < 0.5)")]);
    assert_eq!((findings.unusable_double, findings.unusable_half), (target.native_double(), target.features.float16));
    assert!(findings.wrong_float.contains(FloatOps::MULTIPLY));
    let (_, adapter, _) = open();
    let probed = target_of(&adapter, findings);
    assert!(!probed.native_double() && !probed.features.float16);
}

#[test]
fn answers_are_kept_for_one_driver() {
    let (device, adapter, target) = open();
    let folder = env::temp_dir().join(format!("wgcl-probes-{}", process::id()));
    let adapter = Capabilities { kind: AdapterKind::Discrete, driver: "1.0".into(), ..adapter };
    let ask = |adapter: &Capabilities| pollster::block_on(run(&device.gpu(), &target, adapter, Some(&folder))).unwrap();
    let (truth, probe) = (ask(&adapter), arithmetic::probe(&target));

    // An output with no answers shows when the file is believed.
    let entry = cache::Entry::new(&folder, &adapter, &probe).unwrap();
    assert_eq!(arithmetic::read(&entry.load().unwrap(), &target), truth);
    entry.save(&probe.input).unwrap();
    assert_eq!(ask(&adapter).wrong_float, FloatOps::all());
    assert_eq!(ask(&Capabilities { driver: "1.1".into(), ..adapter.clone() }), truth);

    for file in fs::read_dir(folder.join("probes")).unwrap().map(|file| file.unwrap().path()) {
        let mut damaged = fs::read(&file).unwrap();
        damaged[100] ^= 1;
        fs::write(file, damaged).unwrap();
    }
    assert_eq!(ask(&adapter), truth);
    assert!(cache::Entry::new(&folder, &Capabilities { kind: AdapterKind::Software, ..adapter }, &probe).is_none());
    fs::remove_dir_all(folder).unwrap();
}
