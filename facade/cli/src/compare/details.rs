//! Explains each kernel that did not simply agree.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::findings::{Findings, Kernel, Output, Sample, Verdict};
use crate::report::{Block, Tone, counted};

/// A finding shows so many outputs, and so many lines of a driver's log.
const MAX_OUTPUTS: usize = 4;
const MAX_LOG_LINES: usize = 12;

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::NotReplayed => Tone::Plain,
        Verdict::Same | Verdict::Close => Tone::Good,
        Verdict::Rounding | Verdict::Reordered | Verdict::Varies | Verdict::Races => Tone::Doubtful,
        Verdict::Failed | Verdict::Differs => Tone::Bad,
    }
}

/// A finding for each kernel that did not simply agree, the worst first, and one for each reason to leave kernels out.
pub fn details(findings: &Findings, native: &str) -> Vec<Block> {
    let mut kernels: Vec<&Kernel> = findings.kernels.iter().collect();
    kernels.sort_by_key(|kernel| Reverse(kernel.verdict));
    let (mut blocks, mut left_out) = (Vec::new(), BTreeMap::<&str, Vec<&str>>::new());
    for kernel in kernels {
        let title = match kernel.verdict {
            Verdict::NotReplayed => {
                let reason = kernel.problem.as_deref().unwrap_or("no sample was taken");
                left_out.entry(reason).or_default().push(&kernel.label);
                continue;
            }
            Verdict::Same | Verdict::Close if kernel.problem.is_none() => continue,
            Verdict::Same | Verdict::Close => "agrees, as far as it was replayed".into(),
            Verdict::Rounding => {
                format!("is sensitive to rounding: {native}'s result moves as far when it fuses nothing")
            }
            Verdict::Reordered => "writes the same values in another order, as its atomic counter allows".into(),
            Verdict::Varies => {
                format!("differs from itself on {native}: it has a race, or depends on the order of atomics")
            }
            Verdict::Races => "has a race, and so no one right result".into(),
            Verdict::Failed => "failed on wgcl".into(),
            Verdict::Differs => format!("differs from {native}"),
        };
        let is_shown = |it: &&Sample| Some(it.launch) == kernel.shown_launch && it.verdict() == kernel.verdict;
        let mut lines = kernel.samples.iter().find(is_shown).map_or(Vec::new(), |sample| describe(sample, native));
        lines.extend(kernel.problem.as_deref().map(abridged));
        lines.extend(kernel.case.as_ref().map(|case| format!("Its case is {}", case.display())));
        blocks.push(Block::Finding(tone(kernel.verdict), format!("{} {title}", kernel.label), lines.join("\n")));
    }
    for (reason, names) in left_out {
        blocks.push(Block::Finding(Tone::Plain, format!("Not replayed: {}", names.join(", ")), abridged(reason)));
    }
    let saved = findings.kernels.iter().filter_map(|kernel| kernel.case.as_ref());
    if let Some(first) = saved.clone().next() {
        let cases = counted(saved.count(), "case");
        blocks.push(Block::Paragraph(format!("Saved {cases}. To replay one: wgcl run {}", first.display())));
    }
    blocks
}

fn abridged(log: &str) -> String {
    let more = (log.lines().count() > MAX_LOG_LINES).then_some("...");
    log.lines().take(MAX_LOG_LINES).chain(more).collect::<Vec<_>>().join("\n")
}

fn describe(sample: &Sample, native: &str) -> Vec<String> {
    let sizes = |sizes: &[usize]| sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
    let (launch, global, local) = (sample.launch, sizes(&sample.global), sizes(&sample.local));
    let mut lines = vec![format!("Launch {launch}, of {global} work-items in groups of {local}:")];
    let outputs: Vec<&Output> = sample.outputs.iter().filter(|output| output.verdict == sample.verdict()).collect();
    for output in outputs.iter().take(MAX_OUTPUTS) {
        if let (Some(place), Some(difference)) = (&output.place, &output.difference) {
            let (ours, theirs) = (&difference.first.value, &difference.first.reference);
            let build = if output.against_strict_build { " with nothing fused" } else { "" };
            lines.push(format!("{place} is {ours} on wgcl, and {theirs} on {native}{build}."));
            lines.push(format!("    {}.", difference.extent()));
        } else {
            lines.push(format!("{} is the same in each driver's first run.", output.name));
        }
        let variations = [
            (&output.native_variation, format!("Between runs on {native}")),
            (&output.wgcl_variation, "Between runs on wgcl".into()),
            (&output.rounding_variation, format!("Between {native}'s builds with and without fusing")),
        ];
        for (variation, between) in variations {
            lines.extend(variation.as_ref().map(|variation| format!("    {between}, {}.", variation.extent())));
        }
    }
    if outputs.len() > MAX_OUTPUTS {
        lines.push(format!("That holds for {} too.", counted(outputs.len() - MAX_OUTPUTS, "more argument")));
    }
    lines.extend(sample.race.as_ref().map(|name| {
        format!("Work-items race on {name}: one writes where another reads or writes, with no barrier between them.")
    }));
    if sample.verdict() == Verdict::Differs && outputs.iter().all(|output| output.native_variation.is_none()) {
        let remark =
            if sample.counts_atomically { " But the kernel adds atomically, so order may matter." } else { "" };
        lines.push(format!("{native} gave the same result in all of {} runs.{remark}", sample.native_runs));
    }
    lines
}
