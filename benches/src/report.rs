//! Writes the results as a table, as JSON and as a chart.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use serde_json::json;

use crate::rig::Rig;
use crate::trial::Samples;

/// One workload's outcome on each rig.
pub struct Row {
    pub name: &'static str,
    pub is_kernel: bool,
    pub outcomes: Vec<Result<Samples>>,
}

impl Row {
    /// How many times faster the first rig is than another.
    pub fn ratio(&self, baseline: usize) -> Option<f64> {
        Some(self.outcomes.get(baseline)?.as_ref().ok()?.median() / self.outcomes[0].as_ref().ok()?.median())
    }
}

fn kernels_mean(rows: &[Row], baseline: usize) -> Option<f64> {
    let logs: Vec<f64> =
        rows.iter().filter(|row| row.is_kernel).filter_map(|row| Some(row.ratio(baseline)?.ln())).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

/// A Markdown table: each time with its spread, then the ratios.
pub fn table(rigs: &[Rig], rows: &[Row]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let ratio = |ratio: Option<f64>| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
    let mut heads = vec!["Workload".to_string()];
    heads.extend(rigs.iter().map(|rig| format!("{}, µs", rig.platform)));
    heads.extend(rigs[1..].iter().map(|rig| format!("Speed against {}", rig.platform)));
    let rules = (0..heads.len()).map(|column| if column == 0 { "---" } else { "---:" }.into()).collect();
    let mut text = line(heads) + &line(rules);
    for row in rows {
        let times = row.outcomes.iter().map(|outcome| match outcome {
            Ok(samples) => format!("{:.1} ± {:.0}%", samples.median() * 1e6, samples.spread() * 50.0),
            Err(_) => "failed".into(),
        });
        let ratios = (1..rigs.len()).map(|baseline| ratio(row.ratio(baseline)));
        text += &line([row.name.into()].into_iter().chain(times).chain(ratios).collect());
    }
    let means = (1..rigs.len()).map(|baseline| ratio(kernels_mean(rows, baseline)));
    let blanks = rigs.iter().map(|_| String::new());
    text + &line(["Geometric mean of the kernels".into()].into_iter().chain(blanks).chain(means).collect())
}

pub fn json(rigs: &[Rig], rows: &[Row]) -> serde_json::Value {
    let outcome = |outcome: &Result<Samples>| match outcome {
        Ok(samples) => json!({ "median_seconds": samples.median(), "seconds": samples.0 }),
        Err(error) => json!({ "error": format!("{error:#}") }),
    };
    let workload =
        |row: &Row| json!({ "name": row.name, "results": row.outcomes.iter().map(outcome).collect::<Vec<_>>() });
    json!({
        "platforms": rigs.iter().map(|rig| json!({ "name": rig.platform, "device": rig.device })).collect::<Vec<_>>(),
        "workloads": rows.iter().map(workload).collect::<Vec<_>>(),
    })
}

/// Bars of the first rig's speed against the second's.
pub fn chart(path: &Path, rigs: &[Rig], rows: &[Row]) -> Result<()> {
    const LONGEST: f64 = 2.0;
    let bars: Vec<(&str, f64)> = rows.iter().rev().filter_map(|row| Some((row.name, row.ratio(1)?))).collect();
    let area = SVGBackend::new(path, (820, 90 + 24 * bars.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(format!("{} against {} on {}", rigs[0].platform, rigs[1].platform, rigs[1].device), ("sans-serif", 20))
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(150)
        .build_cartesian_2d(0.0..LONGEST * 1.1, -0.5..bars.len() as f64 - 0.5)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(("sans-serif", 15))
        .y_labels(bars.len())
        .y_label_formatter(&|&y| bars.get(y as usize).filter(|_| y.fract() == 0.0).map_or("", |bar| bar.0).into())
        .x_desc("speed ratio: above 1 is faster")
        .draw()?;
    for (y, &(_, ratio)) in (0..).map(f64::from).zip(&bars) {
        let end = ratio.min(LONGEST);
        chart.draw_series([Rectangle::new([(0.0, y - 0.35), (end, y + 0.35)], RGBColor(58, 124, 190).filled())])?;
        chart.draw_series([Text::new(format!("{ratio:.2}"), (end + 0.02, y + 0.22), ("sans-serif", 15))])?;
    }
    chart.draw_series([PathElement::new([(1.0, -0.5), (1.0, bars.len() as f64)], BLACK.mix(0.35))])?;
    Ok(area.present()?)
}
