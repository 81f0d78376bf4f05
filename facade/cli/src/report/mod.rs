//! A command's findings, as text, as a page and as JSON.

mod chart;
mod html;
mod text;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

pub use self::chart::{Axis, Chart};
pub use self::text::printable;

/// Where a report goes, besides standard output.
#[derive(clap::Args)]
pub struct Files {
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write them as one self-contained page, with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// All of its strings are plain text, whoever wrote them.
pub struct Report {
    pub title: String,
    /// What was run, and on what.
    pub facts: Vec<(String, String)>,
    pub blocks: Vec<Block>,
    pub verdict: (Tone, String),
}

pub enum Block {
    Heading(String),
    Paragraph(String),
    Table(Table),
    /// A title, and lines that keep their breaks.
    Finding(Tone, String, String),
    /// Only on the page.
    Chart(Chart),
    /// Only on the page: a heading, and texts that are folded under their titles.
    Appendix(String, Vec<(String, String)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Good,
    Doubtful,
    Bad,
}

pub struct Table {
    pub columns: Vec<(String, Align)>,
    pub rows: Vec<Vec<(Tone, String)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

impl Table {
    /// A table with a column of names, and then columns of numbers.
    pub fn new(names: &str, numbers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let numbers = numbers.into_iter().map(|head| (head.into(), Align::Right));
        Self { columns: [(names.into(), Align::Left)].into_iter().chain(numbers).collect(), rows: Vec::new() }
    }

    /// Adds a row of plain cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|text| (Tone::Plain, text)).collect());
    }
}

impl Files {
    /// Fails now, rather than after a long run, if a file cannot be written. What is in them stays until then.
    pub fn check(&self) -> Result<()> {
        for path in self.json.iter().chain(&self.html) {
            let is_new = fs::symlink_metadata(path).is_err();
            let opened = File::options().append(true).create(true).open(path).map(drop);
            opened.with_context(|| format!("cannot write {}", path.display()))?;
            if is_new {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Prints the report, and writes the files.
    pub fn deliver(&self, report: &Report, data: &impl Serialize, out: &mut impl Write) -> Result<()> {
        // A reader that has left must cost neither the files nor the exit status.
        let printed = out.write_all(text::render(report).as_bytes());
        if let Some(path) = &self.json {
            wgcl_capture::write_json(path, data)?;
        }
        if let Some(path) = &self.html {
            fs::write(path, html::render(report)).with_context(|| format!("cannot write {}", path.display()))?;
        }
        match printed {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// A time to three digits, in the unit that suits it.
pub fn time(seconds: f64) -> String {
    let (number, unit) = match seconds {
        0.0 => return "0".into(),
        ..999.5e-6 => (seconds * 1e6, "µs"),
        ..0.9995 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = usize::from(number < 99.95) + usize::from(number < 9.995);
    format!("{number:.decimals$} {unit}")
}

/// A ratio of speeds.
pub fn ratio(ratio: f64) -> String {
    let decimals = if ratio < 0.0995 { 3 } else { 2 };
    format!("{ratio:.decimals$}")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// As in `1 kernel` and `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}
