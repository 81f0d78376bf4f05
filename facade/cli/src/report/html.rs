//! A report as one page, which has no script and loads nothing.

use super::{Align, Block, Report, Table, Tone};

/// Text that stays text, in an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "\u{fffd}")
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Doubtful => "doubtful",
        Tone::Bad => "bad",
    }
}

pub fn render(report: &Report) -> String {
    let fact = |(name, value): &(String, String)| format!("<dt>{}</dt><dd>{}</dd>\n", escape(name), escape(value));
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
<p class="verdict {tone}">{verdict}</p>
<dl>
{facts}</dl>
{blocks}</html>
"#,
        title = escape(&report.title),
        style = include_str!("style.css"),
        tone = class(report.verdict.0),
        verdict = escape(&report.verdict.1),
        facts = report.facts.iter().map(fact).collect::<String>(),
        blocks = report.blocks.iter().map(|it| block(it) + "\n").collect::<String>(),
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h2>{}</h2>", escape(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", escape(text)),
        Block::Table(rows) => table(rows),
        Block::Finding(tone, title, text) => {
            format!(
                r#"<section class="{}"><h3>{}</h3><pre>{}</pre></section>"#,
                class(*tone),
                escape(title),
                escape(text)
            )
        }
        Block::Chart(chart) => chart.svg().map_or(String::new(), |svg| format!("<figure>{svg}</figure>")),
        Block::Appendix(heading, texts) => {
            let folded = |(title, text): &(String, String)| {
                format!("\n<details><summary>{}</summary><pre>{}</pre></details>", escape(title), escape(text))
            };
            format!("<h2>{}</h2>{}", escape(heading), texts.iter().map(folded).collect::<String>())
        }
    }
}

fn table(Table { columns, rows }: &Table) -> String {
    let cell = |tag: &str, align: Align, tone: Tone, text: &str| {
        let side = if align == Align::Left { "left" } else { "right" };
        format!(r#"<{tag} class="{side} {}">{}</{tag}>"#, class(tone), escape(text))
    };
    let head: String = columns.iter().map(|(text, align)| cell("th", *align, Tone::Plain, text)).collect();
    let row = |cells: &Vec<(Tone, String)>| {
        let cells = cells.iter().zip(columns).map(|((tone, text), (_, align))| cell("td", *align, *tone, text));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!("<figure><table>\n<tr>{head}</tr>\n{}</table></figure>", rows.iter().map(row).collect::<String>())
}
