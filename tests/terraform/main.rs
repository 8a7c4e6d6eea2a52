//! Plans and applies with real Terraform and OpenTofu. `eval "$(.ci/tools)"` provides them.

mod advice;
mod attributes;
mod deployed;
mod documents;
mod examples;
mod formats;
mod generated;
mod guards;
mod moto;
mod packs;
mod project;
mod refactored;
#[path = "../support/runner.rs"]
mod runner;
mod scenarios;
#[path = "../support/mod.rs"]
mod support;
mod tool;
mod verdicts;

use std::process::ExitCode;

/// Each module gives its tests as `trials()`; see [`tool::with_each`].
fn main() -> ExitCode {
    let modules = [
        formats::trials(),
        attributes::trials(),
        examples::trials(),
        packs::trials(),
        advice::trials(),
        guards::trials(),
        documents::trials(),
        generated::trials(),
        deployed::trials(),
        refactored::trials(),
        scenarios::trials(),
        verdicts::trials(),
    ];
    runner::run(modules.into_iter().flatten().collect())
}
