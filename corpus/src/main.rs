//! `wgcl-corpus [NAME | FILE]...` runs the cases whose names hold `NAME`, or case files, or else every case.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use wgcl_corpus::{CASES, Runner};

fn main() -> Result<ExitCode> {
    let mut cases = Vec::new();
    let words: Vec<String> = std::env::args().skip(1).collect();
    for word in if words.is_empty() { vec![String::new()] } else { words } {
        let before = cases.len();
        if word.ends_with(".cl") {
            let text = std::fs::read(&word).context(word.clone())?;
            cases.push((word.clone(), String::from_utf8_lossy(&text).into_owned()));
        }
        cases
            .extend(CASES.iter().filter(|case| case.0.contains(&word)).map(|&(name, text)| (name.into(), text.into())));
        ensure!(cases.len() > before, "no case has '{word}' in its name");
    }
    let runner = pollster::block_on(Runner::new(wgcl::Options::from_env()?))?;
    let summary = pollster::block_on(runner.run_all(cases.iter().map(|(name, text)| (name.as_str(), text.as_str()))));
    println!("{summary}, on {}", runner.device());
    Ok(if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
