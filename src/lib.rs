//! Finds and repairs each Terraform or OpenTofu `count` and `for_each` that "cannot be determined
//! until apply". The command line is the product; see `docs/architecture.md` for the parts.

mod bot;
mod cli;
mod codemod;
mod edit;
mod engine;
mod eval;
mod problem;
mod refactor;
mod report;
mod rewrite;
mod rules;
mod semantic;
mod spelling;
mod syntax;
mod workspace;

pub use cli::run;
