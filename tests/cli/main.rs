//! The command line, through the binary.

mod bad_input;
mod baseline;
mod changed_since;
mod config;
mod deployments;
mod fixtures;
mod formats;
mod ignores;
mod interactive;
mod layers;
mod log;
mod manuals;
mod patch;
mod readme;
mod report;
mod state;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod trees;
mod verdicts;
#[cfg(unix)]
mod writing;
