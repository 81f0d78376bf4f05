//! Words the findings of `wgcl selftest`.

use super::{Adapter, Checked, Findings, Status};
use crate::report::{Axis, Block, Chart, Report, Table, Tone, counted, time};

/// The chart shows so many functions.
const CHART_FUNCTIONS: usize = 15;

pub(super) fn report(findings: &Findings) -> Report {
    let mut facts = vec![("wgcl".into(), format!("{}, {}", findings.version, findings.system))];
    facts.extend(findings.variables.clone());
    let mut blocks: Vec<Block> = findings.adapters.iter().flat_map(adapter_blocks).collect();
    let limits = findings.adapters.iter().map(|adapter| (adapter.label.clone(), format!("{:#}", adapter.device)));
    blocks.push(Block::Appendix("Limits and extensions".into(), limits.collect()));

    let sentence = |adapter: &Adapter| match (adapter.failed().count(), count(&adapter.checks, Status::Passed)) {
        (0, passed) => format!("{} passed {}.", adapter.label, counted(passed, "check")),
        (failed, _) => format!("{} failed {failed} of {}.", adapter.label, counted(adapter.checks.len(), "check")),
    };
    let sentences = findings.adapters.iter().map(sentence).collect::<Vec<_>>().join(" ");
    let verdict = match findings.passed {
        true => (Tone::Good, format!("PASSED: {sentences}")),
        false => {
            (Tone::Bad, format!("FAILED: {sentences} Results there may be wrong; please send this in a bug report."))
        }
    };
    Report { title: "wgcl selftest".into(), facts, blocks, verdict }
}

fn count(checks: &[Checked], status: Status) -> usize {
    checks.iter().filter(|check| check.status == status).count()
}

fn part(check: &Checked) -> &str {
    check.name.split('/').next().unwrap_or_default()
}

fn adapter_blocks(adapter: &Adapter) -> Vec<Block> {
    let field = |name: &str| adapter.device[name].as_str().unwrap_or_default();
    let about =
        format!("A {} by {}, with the driver {}.", field("type").to_uppercase(), field("vendor"), field("driver"));
    let mut table = Table::new("Part", ["Passed", "Failed", "Skipped"]);
    for checks in adapter.checks.chunk_by(|a, b| part(a) == part(b)) {
        let cell = |status| {
            let count = count(checks, status);
            (if status == Status::Failed && count > 0 { Tone::Bad } else { Tone::Plain }, count.to_string())
        };
        let name = (Tone::Plain, part(&checks[0]).into());
        table.rows.push(vec![name, cell(Status::Passed), cell(Status::Failed), cell(Status::Skipped)]);
    }
    let mut blocks = vec![
        Block::Heading(adapter.label.clone()),
        Block::Paragraph(format!("{about} Its checks took {}.", time(adapter.seconds))),
        Block::Table(table),
    ];
    blocks.extend(
        adapter.failed().map(|it| Block::Finding(Tone::Bad, format!("{} failed", it.name), it.failures.join("\n"))),
    );
    if !adapter.workarounds.is_empty() {
        blocks.push(Block::Finding(Tone::Plain, "Workarounds in use".into(), adapter.workarounds.join("\n")));
    }

    let share = |check: &Checked| Some(check.worst_ulp? / check.limit_ulp.filter(|&limit| limit > 0.0)?);
    let passed = adapter.checks.iter().filter(|check| check.status == Status::Passed);
    let mut shares: Vec<_> =
        passed.filter_map(|check| Some((check.name.replace("precision/", ""), share(check)?))).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let bars = shares.into_iter().take(CHART_FUNCTIONS).map(|(name, share)| (name, Some(share)));
    let title = "The functions nearest to OpenCL's limits: their worst errors, as a share of the limit".into();
    blocks.push(Block::Chart(Chart::simple(title, Axis::Share, bars)));
    blocks
}
