//! Statements as a tree of text, and its layout.

use crate::abi::SpecializeError;

/// WGSL guarantees 127 levels of braces, and counts each `else if` as one.
const MAX_DEPTH: usize = 126;

pub(super) enum Statement {
    Line(String),
    Braced(String, Vec<Statement>),
    If(String, Vec<Statement>, Vec<Statement>),
}

pub(super) fn line(text: impl Into<String>) -> Statement {
    Statement::Line(text.into())
}

pub(super) fn braced(head: impl Into<String>, body: Vec<Statement>) -> Statement {
    Statement::Braced(head.into(), body)
}

/// Lays out a module's items, with a blank line between them.
pub(super) fn render(items: &[Vec<Statement>]) -> Result<String, SpecializeError> {
    let mut writer = Writer { text: String::new(), deepest: 0 };
    for item in items.iter().filter(|item| !item.is_empty()) {
        if !writer.text.is_empty() {
            writer.text.push('\n');
        }
        writer.statements(item, 0, 0);
    }
    if writer.deepest > MAX_DEPTH {
        let message =
            format!("its control flow nests {} deep after inlining, and the limit is {MAX_DEPTH}", writer.deepest);
        return Err(SpecializeError::Unsupported(message));
    }
    Ok(writer.text)
}

struct Writer {
    text: String,
    deepest: usize,
}

impl Writer {
    fn line(&mut self, indent: usize, parts: &[&str]) {
        self.text.extend(std::iter::repeat_n("    ", indent).chain(parts.iter().copied()).chain(["\n"]));
    }

    fn statements(&mut self, statements: &[Statement], indent: usize, depth: usize) {
        self.deepest = self.deepest.max(depth);
        for statement in statements {
            match statement {
                Statement::Line(text) => self.line(indent, &[text]),
                Statement::Braced(head, body) => {
                    self.line(indent, &[head, " {"]);
                    self.statements(body, indent + 1, depth + 1);
                    self.line(indent, &["}"]);
                }
                Statement::If(..) => self.chain(std::slice::from_ref(statement), indent, depth),
            }
        }
    }

    fn chain(&mut self, mut rest: &[Statement], indent: usize, mut depth: usize) {
        let mut opening = "if ";
        while let [Statement::If(condition, then, otherwise)] = rest {
            depth += 1;
            self.line(indent, &[opening, condition, " {"]);
            self.statements(then, indent + 1, depth);
            (opening, rest) = ("} else if ", otherwise);
        }
        if !rest.is_empty() {
            self.line(indent, &["} else {"]);
            self.statements(rest, indent + 1, depth);
        }
        self.line(indent, &["}"]);
    }
}
