//! Standard output and standard error, and whether they get colour.

use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};

use crate::report::{Palette, printable};

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

pub fn stderr_palette() -> Palette {
    Palette { color: AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never }
}

/// Nothing if a program, which needs exact bytes, is reading.
pub fn stdout_palette() -> Option<Palette> {
    let forced = anstream::ColorChoice::global() == anstream::ColorChoice::Always;
    let color = AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    (forced || io::stdout().is_terminal()).then_some(Palette { color })
}

/// Writes to standard output. A reader that has seen enough is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut out = AutoStream::always_ansi(io::stdout().lock());
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = AutoStream::always_ansi(io::stderr().lock()).write_all(text.as_bytes());
}

pub fn print_error(error: &anyhow::Error) {
    let label = stderr_palette().paint(Palette::ERROR, "error");
    tell(&format!("{label}: {}\n", printable(&format!("{error:#}"))));
}
