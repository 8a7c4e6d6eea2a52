//! The command line, through the binary.

mod bad_input;
mod baseline;
mod changed_since;
mod config;
mod deployments;
mod downloads;
mod fixtures;
mod formats;
mod ignores;
mod interactive;
mod layers;
mod log;
mod manuals;
mod move_blocks;
mod moved;
mod moved_state;
mod patch;
mod plan_log;
mod provider_schemas;
mod readme;
mod refactoring;
mod rename;
mod report;
mod rule_language;
mod rule_operations;
mod rule_versions;
mod rules;
mod state;
mod stated;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod terragrunt;
mod trees;
mod vendor;
mod verdicts;
#[cfg(unix)]
mod writing;
