//! Times `tffix --dry-run`: on a folder of repositories, against `terraform fmt`, or with no folder
//! on generated code of several shapes and two sizes.

mod generate;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

const RUNS: usize = 3;
const SMALL: usize = 300;

type Generate = fn(&Path, usize) -> io::Result<()>;

const SHAPES: [(&str, Generate); 6] = [
    ("roots", generate::many_roots),
    ("callers", generate::many_callers),
    ("instances", generate::large_resource),
    ("moves", generate::many_moves),
    ("faults", generate::many_faults),
    ("factory", generate::factory),
];

fn main() -> io::Result<()> {
    // Cargo passes `--bench`.
    match env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(folder) => repositories(Path::new(&folder)),
        None => SHAPES.into_iter().try_for_each(|(name, generate)| scaling(name, generate)),
    }
}

/// All of `folder` at once, then each git repository in it.
fn repositories(folder: &Path) -> io::Result<()> {
    let own = time_tffix(folder, &[])?;
    let peak = peak_megabytes();
    let theirs = time_terraform(folder)?;
    let ratio = theirs.div_duration_f64(own);
    println!(
        "tffix {own:.2?}, peak {peak} MB; terraform fmt {theirs:.2?}, {ratio:.1} times as long"
    );
    let upgrading = time_tffix(folder, &["--only", &with_every_pack()?])?;
    let ratio = upgrading.div_duration_f64(own);
    println!("with every pack too {upgrading:.2?}, {ratio:.1} times as long");
    let mut all = folder.read_dir()?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    all.sort();
    println!("{:>10} {:>12} {:>13}", "tffix", "--preventive", "terraform fmt");
    for repository in all.iter().filter(|it| it.join(".git").exists()) {
        let (plain, preventive) =
            (time_tffix(repository, &[])?, time_tffix(repository, &["--preventive"])?);
        let (theirs, name) =
            (time_terraform(repository)?, repository.file_name().unwrap_or_default());
        println!("{plain:>10.2?} {preventive:>12.2?} {theirs:>13.2?}  {}", name.display());
    }
    Ok(())
}

/// The codemods of a plain run, and the packs, for `--only`.
fn with_every_pack() -> io::Result<String> {
    let listed = Command::new(env!("CARGO_BIN_EXE_tffix")).arg("list").output()?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("codemods");
    let is_wanted = |(name, summary): &(&str, &str)| {
        !summary.contains("(opt-in") || folder.join(format!("{name}/{name}.tffix.hcl")).exists()
    };
    let wanted = listed.lines().filter_map(|line| line.split_once(' ')).filter(is_wanted);
    Ok(Vec::from_iter(wanted.map(|(name, _)| name)).join(","))
}

fn scaling(shape: &str, generate: Generate) -> io::Result<()> {
    let time = |size: usize| {
        let folder = tempfile::tempdir()?;
        generate(folder.path(), size)?;
        time_tffix(folder.path(), &["--unsafe-fixes"])
    };
    let (small, large) = (time(SMALL)?, time(SMALL * 10)?);
    let ratio = large.div_duration_f64(small);
    println!(
        "{shape:>9}  {SMALL}: {small:.2?}, {}: {large:.2?}, {ratio:.1} times as long",
        SMALL * 10
    );
    Ok(())
}

fn time_tffix(folder: &Path, flags: &[&str]) -> io::Result<Duration> {
    median(Command::new(env!("CARGO_BIN_EXE_tffix")).arg("--dry-run").args(flags), folder)
}

fn time_terraform(folder: &Path) -> io::Result<Duration> {
    let terraform = env::var_os("TFFIX_TERRAFORM").unwrap_or_else(|| "terraform".into());
    median(Command::new(terraform).args(["fmt", "-check", "-recursive"]), folder)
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
