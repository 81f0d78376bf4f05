//! `wgcl-corpus [NAME | FILE]...` runs the cases whose names hold `NAME`, or case files, or else every case. A file
//! `X.spv` is built in place of the source of the case `X.cl` beside it.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use wgcl_corpus::{CASES, Case, Runner};

fn main() -> Result<ExitCode> {
    let (mut cases, read) = (Vec::new(), |path: &str| std::fs::read(path).context(path.to_owned()));
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words = if words.is_empty() { vec![String::new()] } else { words };
    for word in &words {
        let before = cases.len();
        if let Some((stem, extension @ ("cl" | "spv"))) = word.rsplit_once('.') {
            let (text, spirv) = (read(&format!("{stem}.cl"))?, (extension == "spv").then(|| read(word)).transpose()?);
            cases
                .push((word.as_str(), Case::parse(&String::from_utf8_lossy(&text)).map(|case| Case { spirv, ..case })));
        }
        cases.extend(CASES.iter().filter(|case| case.0.contains(word)).map(|&(name, text)| (name, Case::parse(text))));
        ensure!(cases.len() > before, "no case has '{word}' in its name");
    }
    let runner = pollster::block_on(Runner::new(wgcl::Options::from_env()?))?;
    let summary = pollster::block_on(runner.run_parsed(cases));
    println!("{summary}, on {}", runner.device());
    Ok(if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
