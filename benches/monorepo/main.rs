//! Times `tffix --dry-run --unsafe-fixes`: on the folder given, against `terraform fmt`, or with no
//! folder on generated monorepos of two sizes.

mod generate;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

const RUNS: usize = 5;
const SMALL: usize = 300;

fn main() -> io::Result<()> {
    // Cargo passes `--bench`.
    match env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(folder) => against_terraform(Path::new(&folder)),
        None => scaling("roots", generate::many_roots)
            .and_then(|()| scaling("callers", generate::many_callers)),
    }
}

fn against_terraform(folder: &Path) -> io::Result<()> {
    let own = time_tffix(folder)?;
    println!("tffix          {own:>9.2?}  peak {} MB", peak_megabytes());
    let terraform = env::var_os("TFFIX_TERRAFORM").unwrap_or_else(|| "terraform".into());
    let theirs = median(Command::new(terraform).args(["fmt", "-check", "-recursive"]), folder)?;
    println!("terraform fmt  {theirs:>9.2?}  {:.1} times as long", theirs.div_duration_f64(own));
    Ok(())
}

fn scaling(what: &str, generate: fn(&Path, usize) -> io::Result<()>) -> io::Result<()> {
    let time = |size: usize| {
        let folder = tempfile::tempdir()?;
        generate(folder.path(), size)?;
        time_tffix(folder.path())
    };
    let (small, large) = (time(SMALL)?, time(SMALL * 10)?);
    let ratio = large.div_duration_f64(small);
    println!(
        "{SMALL} {what}: {small:.2?}, {} {what}: {large:.2?}, {ratio:.1} times as long",
        SMALL * 10
    );
    Ok(())
}

fn time_tffix(folder: &Path) -> io::Result<Duration> {
    median(Command::new(env!("CARGO_BIN_EXE_tffix")).args(["--dry-run", "--unsafe-fixes"]), folder)
}

fn median(command: &mut Command, folder: &Path) -> io::Result<Duration> {
    command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let run = |_| {
        let start = Instant::now();
        let status = command.status()?;
        // Both tools exit with up to 3 for what they find in the files; anything else is a crash.
        let finished = status.code().is_some_and(|code| code <= 3);
        if finished {
            Ok(start.elapsed())
        } else {
            Err(io::Error::other(format!("{command:?}: {status}")))
        }
    };
    let mut times = (0..RUNS).map(run).collect::<io::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}

/// The most memory that any child has held so far.
fn peak_megabytes() -> i64 {
    // SAFETY: all zeroes is a valid `rusage`, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    usage.ru_maxrss / if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 }
}
