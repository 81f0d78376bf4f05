//! Words the findings of `wgcl compare`.

use std::collections::BTreeSet;

use wgcl_capture::HostTimes;

use super::details::{details, tone};
use super::findings::{Findings, Kernel, Listing, Times, Verdict};
use crate::replay::difference::short;
use crate::report::{Align, Axis, Block, Chart, Report, Table, Tone, counted, percent, ratio, time};

/// The charts show so many kernels.
const CHART_KERNELS: usize = 20;
const BRIEF_SECONDS: f64 = 20e-6;
const BRIEF_NOTE: &str = "Much of that time is in launches of under 20 µs, where each driver's cost of timing one \
    counts for much. Untimed, they run faster on both.";

pub fn report(findings: &Findings) -> Report {
    let mut facts = vec![("Program".into(), findings.command.join(" "))];
    facts.extend([&findings.wgcl].into_iter().chain(&findings.native).map(|it| (it.name.clone(), it.description())));
    let native = findings.native.as_ref().map_or("native", |platform| &platform.name);

    let mut blocks = Vec::new();
    if !findings.kernels.is_empty() {
        blocks.extend([Block::Heading("Kernels".into()), Block::Table(kernel_table(findings, native))]);
        blocks.extend(forecast(findings, native).map(Block::Paragraph));
        let is_brief = |kernel: &&Kernel| kernel.native.launch_seconds.is_some_and(|seconds| seconds < BRIEF_SECONDS);
        if findings.kernels.iter().filter(is_brief).map(|kernel| kernel.share).sum::<f64>() > 0.25 {
            blocks.push(Block::Paragraph(BRIEF_NOTE.into()));
        }
        let first = || findings.kernels.iter().take(CHART_KERNELS);
        let speeds = first().map(|kernel| (kernel.label.clone(), kernel.speed));
        let shares = first().map(|kernel| (kernel.label.clone(), Some(kernel.share)));
        let title = format!("Speed against {native}, on a logarithmic scale: above 1, wgcl is faster");
        blocks.push(Block::Chart(Chart::simple(title, Axis::Ratio, speeds)));
        blocks.push(Block::Chart(Chart::simple("Share of the device's time".into(), Axis::Share, shares)));
    }
    let details = details(findings, native);
    if !details.is_empty() {
        blocks.push(Block::Heading("Details".into()));
    }
    blocks.extend(details);
    if findings.processes > 0 {
        blocks.extend(time_blocks(findings));
    }
    if !findings.listings.is_empty() {
        let listings = findings.listings.iter().map(|it| listing(findings, it));
        blocks.push(Block::Appendix("Source".into(), listings.collect()));
    }
    Report { title: "wgcl compare".into(), facts, blocks, verdict: conclusion(findings, native) }
}

fn listing(findings: &Findings, listing: &Listing) -> (String, String) {
    let kernels = findings.kernels.iter().filter(|kernel| kernel.program == listing.program);
    (kernels.map(|kernel| kernel.label.as_str()).collect::<Vec<_>>().join(", "), listing.text.clone())
}

fn verdict_cell(kernel: &Kernel) -> String {
    let differences = kernel.samples.iter().flat_map(|sample| &sample.outputs).filter_map(|it| it.difference.as_ref());
    match (kernel.verdict, differences.map(|difference| difference.worst_ulp).fold(0.0, f64::max)) {
        (Verdict::NotReplayed, _) => "not replayed".into(),
        (Verdict::Same, _) => "same".into(),
        (Verdict::Close, 0.0) => "close".into(),
        (Verdict::Close, ulps) => format!("within {} ulp", short(ulps.ceil())),
        (Verdict::Rounding, _) => "rounding".into(),
        (Verdict::Reordered, _) => "reordered".into(),
        (Verdict::Varies, _) => "varies".into(),
        (Verdict::Races, _) => "races".into(),
        (Verdict::Failed, _) => "FAILED".into(),
        (Verdict::Differs, _) => "DIFFERS".into(),
    }
}

fn kernel_table(findings: &Findings, native: &str) -> Table {
    let heads = ["Launches", "Share", "wgcl", native, "Speed", "Compile, wgcl", "Compile, native"];
    let mut table = Table::new("Kernel", heads);
    table.columns.push(("Outputs".into(), Align::Left));
    for kernel in &findings.kernels {
        let (ours, theirs) = (kernel.wgcl, kernel.native);
        let cell = |seconds: Option<f64>| seconds.map(time).unwrap_or_default();
        let cells = [
            kernel.label.clone(),
            kernel.launches.to_string(),
            percent(kernel.share),
            cell(ours.launch_seconds),
            cell(theirs.launch_seconds),
            kernel.speed.map(ratio).unwrap_or_default(),
            cell(ours.compile_seconds()),
            cell(theirs.compile_seconds()),
        ];
        let verdict = (tone(kernel.verdict), verdict_cell(kernel));
        table.rows.push(cells.into_iter().map(|text| (Tone::Plain, text)).chain([verdict]).collect());
    }
    table
}

/// What the program would lose or gain, if all launches of a kernel have the ratio of its samples.
fn forecast(findings: &Findings, native: &str) -> Option<String> {
    let timed: Vec<&Kernel> = findings.kernels.iter().filter(|kernel| kernel.speed.is_some()).collect();
    let ours: f64 = timed.iter().map(|kernel| kernel.seconds).sum();
    let theirs: f64 = timed.iter().filter_map(|kernel| Some(kernel.seconds * kernel.speed?)).sum();
    let compiling = |side: fn(&Kernel) -> Times| {
        let mut programs = BTreeSet::new();
        let seconds = timed.iter().map(|kernel| match programs.insert(&kernel.program) {
            true => side(kernel).compile_seconds(),
            false => side(kernel).first_launch_seconds,
        });
        time(seconds.flatten().sum())
    };
    (ours > 0.0).then(|| {
        format!(
            "The times are for one launch, and a speed above 1 means that wgcl is faster. The replayed kernels ran \
             for {} on wgcl, and at these speeds would run for {} on {native}: a speed of {}. With no cache they \
             compile in {} on wgcl, and in {} there.",
            time(ours),
            time(theirs),
            ratio(theirs / ours),
            compiling(|kernel| kernel.wgcl),
            compiling(|kernel| kernel.native),
        )
    })
}

fn time_blocks(findings: &Findings) -> [Block; 4] {
    let HostTimes { compiling, launching, waiting, transferring, other, sampling } = findings.host_seconds;
    let launches = findings.kernels.iter().map(|kernel| kernel.launches).sum::<u64>();
    let mut parts = vec![
        ("Waiting for kernels", waiting),
        ("Transfers", transferring),
        ("Launches", launching),
        ("Compiling", compiling),
        ("Other OpenCL calls", other),
        ("Taking the samples", sampling),
    ];
    let in_calls: f64 = parts.iter().map(|(_, seconds)| seconds).sum();
    parts.push(("The program's own work", (findings.seconds - in_calls).max(0.0)));

    let mut table = Table::new("Host", ["Time", "Share"]);
    for &(name, seconds) in &parts {
        table.push([name.into(), time(seconds), percent(seconds / findings.seconds)]);
    }
    let bars = parts.iter().map(|&(name, seconds)| (name.to_owned(), Some(seconds)));
    let mut text = format!(
        "The program ran for {}. The device spent {} on {}, and {} on {}.",
        time(findings.seconds),
        time(findings.kernels.iter().map(|kernel| kernel.seconds).sum()),
        counted(launches as usize, "launch"),
        time(findings.transfer_seconds),
        counted(findings.transfers as usize, "transfer"),
    );
    if in_calls > findings.seconds || findings.processes > 1 {
        text += " The times of its threads and processes are added up.";
    }
    let chart = Chart::simple("The host's time".into(), Axis::Seconds, bars);
    [Block::Heading("Where the time went".into()), Block::Paragraph(text), Block::Table(table), Block::Chart(chart)]
}

fn conclusion(findings: &Findings, native: &str) -> (Tone, String) {
    let count = |verdict| findings.count(verdict);
    let (all, left_out) = (findings.kernels.len(), count(Verdict::NotReplayed));
    let named = |verdict| {
        let kernels = findings.kernels.iter().filter(|kernel| kernel.verdict == verdict);
        let names: Vec<&str> = kernels.map(|kernel| kernel.label.as_str()).collect();
        let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
        names[..names.len().min(5)].join(", ") + &more
    };
    let mut sentences = vec![match all {
        0 if findings.processes == 0 => "The program did not use wgcl, so nothing was compared.".into(),
        0 => "The program launched no kernel, so nothing was compared.".into(),
        _ if findings.native.is_none() => "There is no native OpenCL driver, so nothing was compared. \
            Install your GPU's with the system's loader (ocl-icd-libopencl1 on Debian), or pocl-opencl-icd."
            .into(),
        _ if left_out == all => "No kernel could be replayed, so nothing was compared.".into(),
        _ if count(Verdict::Differs) > 0 => format!("Results differ from {native}'s in {}.", named(Verdict::Differs)),
        _ if count(Verdict::Failed) > 0 => format!("The replay failed on wgcl in {}.", named(Verdict::Failed)),
        _ => format!("No real difference from {native} was found."),
    }];
    if left_out < all {
        let tally = [
            (count(Verdict::Same) + count(Verdict::Close) + count(Verdict::Reordered), "agreed"),
            (count(Verdict::Rounding), "differed only as rounding allows"),
            (count(Verdict::Differs), "differed"),
            (count(Verdict::Varies), "varied from run to run"),
            (count(Verdict::Races), "had a race"),
            (count(Verdict::Failed), "failed on wgcl"),
            (left_out, "had no replay"),
        ];
        let tally: Vec<_> =
            tally.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
        sentences.push(format!("Of {}, {}.", counted(all, "kernel"), tally.join(", ")));
    }
    sentences.extend(findings.failure.as_ref().map(|status| format!("The program failed ({status}).")));
    let tone = match count(Verdict::Differs) + count(Verdict::Failed) {
        1.. => Tone::Bad,
        0 if left_out == all || findings.failure.is_some() => Tone::Bad,
        0 if left_out + count(Verdict::Varies) + count(Verdict::Races) > 0 => Tone::Doubtful,
        0 => Tone::Good,
    };
    (tone, sentences.join(" "))
}
