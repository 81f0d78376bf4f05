//! Errors, warnings and notes, and the build log that shows them in Clang's format.

use std::fmt::Write;

use crate::front::options::Warnings;
use crate::front::source::{SourceMap, Span};
use crate::limits;

/// The most characters shown on either side of a place. Generated sources have lines of megabytes.
const CONTEXT: usize = 160;

/// Stands for an error that is already in the [`BuildLog`].
#[derive(Clone, Copy, Debug)]
pub struct Reported;

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Note,
    Warning,
    Error,
}

/// The messages of one build.
#[derive(Default)]
pub struct BuildLog {
    messages: Vec<(Severity, Span, String)>,
    warnings: Warnings,
    gave_up: bool,
    has_errors: bool,
}

impl BuildLog {
    pub fn new(warnings: Warnings) -> BuildLog {
        BuildLog { warnings, ..BuildLog::default() }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.has_errors = true;
        if !self.gave_up && !self.add(Severity::Error, span, message.into()) {
            self.note("there are more errors, which are not shown");
            self.give_up();
        }
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        match self.warnings {
            Warnings::Shown => drop(self.add(Severity::Warning, span, message.into())),
            Warnings::Errors => self.error(span, message),
            Warnings::Hidden => {}
        }
    }

    /// A warning that `-Werror` leaves a warning, as Clang does.
    pub fn remark(&mut self, span: Span, message: impl Into<String>) {
        if self.warnings != Warnings::Hidden {
            self.add(Severity::Warning, span, message.into());
        }
    }

    pub fn note(&mut self, message: &str) {
        self.add(Severity::Note, Span::default(), message.into());
    }

    /// Returns false if the log has no room for another message of this kind.
    fn add(&mut self, severity: Severity, span: Span, mut message: String) -> bool {
        let alike = || self.messages.iter().filter(|other| other.0 == severity);
        let has_room = alike().count() < limits::MAX_MESSAGES;
        message.truncate(message.floor_char_boundary(4096));
        if has_room && !alike().any(|other| other.1 == span && other.2 == message) {
            self.messages.push((severity, span, message));
        }
        has_room
    }

    /// Drops all later errors, which would only follow from the last.
    pub fn give_up(&mut self) {
        self.gave_up = true;
    }

    /// Whether there is no point in going on.
    pub fn has_given_up(&self) -> bool {
        self.gave_up
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// The build log, in the order of the source.
    pub fn render(mut self, sources: &SourceMap) -> String {
        self.messages.sort_by_key(|message| message.1.start.wrapping_sub(1));
        let mut log = String::new();
        for (severity, span, message) in self.messages {
            let severity = ["note", "warning", "error"][severity as usize];
            let Some(place) = sources.locate(span) else {
                writeln!(log, "{severity}: {message}").ok();
                continue;
            };
            let column = place.before.chars().count() + 1;
            let printable = |c: char| if c.is_control() && c != '\t' { ' ' } else { c };
            let before: String = place.before.chars().skip(column.saturating_sub(CONTEXT)).map(printable).collect();
            let after: String = place.after.chars().take(CONTEXT).map(printable).collect();
            let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
            let width = after.char_indices().take_while(|&(at, _)| (at as u32) < span.end - span.start).count();
            let (line, tail) = (place.line, "~".repeat(width.saturating_sub(1)));
            writeln!(log, "{}:{}:{column}: {severity}: {message}", line.file, line.number).ok();
            writeln!(log, "{before}{after}\n{indent}^{tail}").ok();
        }
        log
    }
}
