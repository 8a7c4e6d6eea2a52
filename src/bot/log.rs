//! What a run says on standard error.

use std::fmt;
use std::io::Write;

use crate::report::printable;

pub fn log(line: impl fmt::Display) {
    // A closed log must not stop a run halfway.
    let _ = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

pub fn warn(line: impl fmt::Display) {
    log(format_args!("warning: {line}"));
}

/// What pull requests can do without is worth only a warning.
pub fn optional(what: &str, result: anyhow::Result<()>) {
    if let Err(error) = result {
        warn(format_args!("could not {what}: {error:#}"));
    }
}
