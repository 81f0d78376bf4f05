//! Says on standard error how far a long command has got.

use std::io::{IsTerminal, Write, stderr};

use crate::report::printable;

/// Short enough not to wrap, which would defeat overwriting it.
const TERMINAL_WIDTH: usize = 78;

/// Shows that step `done + 1` has begun. On a terminal it replaces the step before.
pub fn step(done: usize, total: usize, name: &str) {
    let line = printable(&format!("[{}/{total}] {name}", done + 1));
    // Progress is not worth failing for.
    let _ = match stderr().is_terminal() {
        true => write!(stderr(), "\r{line:TERMINAL_WIDTH$.TERMINAL_WIDTH$}\r"),
        false => writeln!(stderr(), "{line}"),
    };
}

/// Clears the last step from a terminal.
pub fn end() {
    if stderr().is_terminal() {
        let _ = write!(stderr(), "\r{:TERMINAL_WIDTH$}\r", "");
    }
}
