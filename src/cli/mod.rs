//! Arguments, configuration and writing files.

use std::process::ExitCode;

/// Runs tffix with the arguments of this process.
pub fn run() -> ExitCode {
    todo!()
}
