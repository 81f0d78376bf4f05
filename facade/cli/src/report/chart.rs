//! Bar charts, as SVG that stands alone or in a page.

use super::html::escape;
use super::{percent, ratio, time};

const COLOURS: [&str; 6] = ["#3a7cbe", "#e08a2e", "#3f9e64", "#9467bd", "#c4515c", "#6b7b8c"];
const WIDTH: f64 = 820.0;
/// Where the bars may begin and end. Names stand to the left, and the figures beside the bars.
const LEFT: f64 = 250.0;
const RIGHT: f64 = 750.0;
const LINE: f64 = 20.0;
const NAME_CHARACTERS: usize = 28;

pub struct Chart {
    pub title: String,
    pub axis: Axis,
    /// The name of each row's first value, of its second, and so on.
    pub series: Vec<String>,
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    /// Logarithmic, with bars that start at 1.
    Ratio,
    Share,
    Seconds,
}

impl Axis {
    /// A value's distance from the start of its bar.
    fn length(self, value: f64) -> f64 {
        if self == Axis::Ratio { value.log2() } else { value }
    }

    fn label(self, value: f64) -> String {
        match self {
            Axis::Ratio => ratio(value),
            Axis::Share => percent(value),
            Axis::Seconds => time(value),
        }
    }
}

impl Chart {
    /// A chart with one bar in each row.
    pub fn simple(title: String, axis: Axis, bars: impl IntoIterator<Item = (String, Option<f64>)>) -> Self {
        let rows = bars.into_iter().map(|(name, value)| (name, vec![value])).collect();
        Self { title, axis, series: vec![String::new()], rows }
    }

    /// `None` if it has no bar.
    pub fn svg(&self) -> Option<String> {
        let rows: Vec<_> = self.rows.iter().filter(|(_, values)| values.iter().any(Option::is_some)).collect();
        let lengths = || rows.iter().flat_map(|(_, values)| values).flatten().map(|&value| self.axis.length(value));
        let margin = if self.axis == Axis::Ratio { 0.5 } else { 0.0 };
        let (low, high) = (lengths().reduce(f64::min)?.min(-margin), lengths().fold(margin, f64::max).max(1e-12));
        // Figures stand to the left of bars that point left.
        let left = if self.axis == Axis::Ratio { LEFT + 48.0 } else { LEFT };
        let x = |length: f64| left + (length - low) / (high - low) * (RIGHT - left);
        let text = |x: f64, y: f64, anchor: &str, text: &str| {
            format!(r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#, y + 14.0, escape(text))
        };
        let bar = |from: f64, to: f64, y: f64, series: usize| {
            let (x, width, colour) = (from.min(to), (to - from).abs().max(1.0), COLOURS[series % COLOURS.len()]);
            format!(r#"<rect x="{x:.1}" y="{:.1}" width="{width:.1}" height="16" fill="{colour}"/>"#, y + 2.0)
        };

        let mut parts = vec![format!(r#"<g font-weight="600">{}</g>"#, text(0.0, 0.0, "start", &self.title))];
        let mut y = LINE + 8.0;
        for (series, name) in self.series.iter().enumerate().filter(|_| self.series.len() > 1) {
            parts.extend([bar(LEFT, LEFT + 16.0, y, series), text(LEFT + 22.0, y, "start", name)]);
            y += if series + 1 == self.series.len() { LINE + 8.0 } else { LINE };
        }
        let top = y;
        for (name, values) in &rows {
            let is_long = name.chars().count() > NAME_CHARACTERS;
            let name = if is_long { format!("{name:.*}…", NAME_CHARACTERS - 1) } else { name.clone() };
            parts.push(text(LEFT - 10.0, y + (values.len() - 1) as f64 * LINE / 2.0, "end", &name));
            for (series, value) in values.iter().enumerate() {
                if let Some(value) = *value {
                    let (start, end) = (x(0.0), x(self.axis.length(value)));
                    let (at, anchor) = if end < start { (end - 5.0, "end") } else { (end + 6.0, "start") };
                    parts.extend([bar(start, end, y, series), text(at, y, anchor, &self.axis.label(value))]);
                }
                y += LINE;
            }
            y += if values.len() > 1 { 8.0 } else { 2.0 };
        }
        parts.push(format!(r##"<path d="M{:.1} {top}V{y}" stroke="#888"/>"##, x(0.0)));
        Some(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" role="img" aria-label="{}"
font-family="system-ui, sans-serif" font-size="13" fill="currentColor">
{}
</svg>"#,
            escape(&self.title),
            parts.join("\n")
        ))
    }
}
