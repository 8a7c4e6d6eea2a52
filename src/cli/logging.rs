//! `TFFIX_LOG`: the engine's decisions, on standard error.

use std::io::{self, Write};
use std::path::MAIN_SEPARATOR;

use anyhow::{Context, Result, bail};
use tracing::Level;

use super::streams;
use crate::report::printable;

pub fn start() -> Result<()> {
    match &*std::env::var_os("TFFIX_LOG").unwrap_or_default().to_string_lossy() {
        "" | "off" => {}
        "debug" => {
            let here = std::env::current_dir().and_then(|dir| dir.canonicalize());
            let here = here.context("cannot find the current folder")?.display().to_string();
            let writer = move || Stderr { here: here.clone() };
            let lines = tracing_subscriber::fmt().without_time().with_target(false);
            let subscriber = lines.with_max_level(Level::DEBUG).with_writer(writer).finish();
            tracing::subscriber::set_global_default(subscriber)?;
        }
        other => bail!("TFFIX_LOG must be `debug` or `off`, not `{other}`"),
    }
    Ok(())
}

/// Shortens the paths under `here`, and hides the control characters that a name may hold.
struct Stderr {
    here: String,
}

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line)
            .replace(&format!(" {}{MAIN_SEPARATOR}", self.here), " ")
            .replace(&format!(" {}:", self.here), " .:");
        streams::tell(&printable(&text));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
