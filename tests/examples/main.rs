//! Holds every example under `codemods/` to tffix's promises, with nothing installed.

mod interfaces;
mod promises;
#[path = "../support/runner.rs"]
mod runner;
mod saved_forms;
#[path = "../support/mod.rs"]
mod support;
mod syntax;

use std::process::ExitCode;

use runner::trial;
use support::example::Example;

fn main() -> ExitCode {
    let examples = Example::all().into_iter().map(|example| {
        trial(format!("{}::{}", example.codemod, example.name), move || promises::check(&example))
    });
    let syntax = syntax::samples().map(|(name, text)| {
        trial(format!("syntax::{name}"), move || syntax::is_kept_around_a_fix(&text))
    });
    runner::run(examples.chain(syntax).collect())
}
