//! A report for the terminal. Its tables are Markdown too, so it can be pasted into a bug report.

use super::{Align, Block, Report, Table};

/// Text that cannot steer a terminal or break its line.
pub fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}

pub fn render(report: &Report) -> String {
    let facts = report.facts.iter().map(|(name, value)| printable(&format!("{name}: {value}")));
    let mut parts = vec![facts.collect::<Vec<_>>().join("\n")];
    parts.extend(report.blocks.iter().filter_map(|block| match block {
        Block::Heading(text) => Some(format!("## {}", printable(text))),
        Block::Paragraph(text) => Some(printable(text)),
        Block::Table(rows) => Some(table(rows)),
        Block::Finding(_, title, text) => {
            Some(text.lines().fold(printable(title), |lines, line| lines + "\n    " + &printable(line)))
        }
        Block::Chart(_) | Block::Appendix(..) => None,
    }));
    parts.push(printable(&report.verdict.1));
    parts.join("\n\n") + "\n"
}

fn table(Table { columns, rows }: &Table) -> String {
    let cell = |text: &String| printable(text).replace('|', "\\|");
    let mut lines: Vec<Vec<String>> = vec![columns.iter().map(|(head, _)| cell(head)).collect()];
    lines.extend(rows.iter().map(|row| row.iter().map(|(_, text)| cell(text)).collect()));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
    let layout: Vec<(usize, Align)> = columns.iter().enumerate().map(|(index, head)| (width(index), head.1)).collect();
    let rule = |&(width, align): &(usize, Align)| "-".repeat(width - 1) + if align == Align::Left { "-" } else { ":" };
    lines.insert(1, layout.iter().map(rule).collect());

    let padded = |(text, &(width, align)): (&String, &(usize, Align))| {
        let gap = " ".repeat(width - text.chars().count());
        if align == Align::Left { format!(" {text}{gap} |") } else { format!(" {gap}{text} |") }
    };
    let line = |cells: &Vec<String>| format!("|{}", cells.iter().zip(&layout).map(padded).collect::<String>());
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
