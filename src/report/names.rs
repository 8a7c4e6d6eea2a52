//! How paths, places, levels and commands are spelt, in every format.

use std::borrow::Cow;
use std::path::{Component, Path};

use super::FixStatus;
use crate::engine::{Finding, Fix, Level};
use crate::eval::TraceStep;
use crate::problem::Problem;
use crate::syntax::Location;

/// The way from `base` to `path`, with forward slashes. Both are absolute.
pub fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

pub fn describe_problem(problem: &Problem, base: &Path) -> String {
    let path = relative(&problem.path, base);
    match problem.position {
        Some((line, column)) => format!("{path}:{line}:{column}: {}", problem.cause),
        None => format!("{path}: {}", problem.cause),
    }
}

pub fn describe_step(step: &TraceStep, base: &Path) -> String {
    format!("{}: {}", place(&step.location, base), step.message)
}

pub fn place(location: &Location, base: &Path) -> String {
    let (line, column) = location.position();
    format!("{}:{line}:{column}", relative(&location.file.path, base))
}

/// The index, among its file's top-level blocks, of the one that holds `location`.
pub fn enclosing_block(location: &Location) -> Option<usize> {
    let blocks = &location.file.body.blocks;
    let index = blocks.partition_point(|block| block.span.end <= location.span.start);
    blocks.get(index).filter(|block| block.span.contains(location.span)).map(|_| index)
}

/// The finding's address within its own module, which does not depend on who calls that.
pub fn block_address(finding: &Finding) -> String {
    let mut address = finding.address.as_str();
    while let Some((_, rest)) = address.strip_prefix("module.").and_then(|it| it.split_once('.')) {
        address = rest;
    }
    address.to_owned()
}

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Latent => "latent",
        Level::Note => "note",
    }
}

pub fn safety(fix: &Fix) -> &'static str {
    if fix.is_safe() { "safe" } else { "unsafe" }
}

pub(super) fn fix_label(fix: &Fix, status: FixStatus) -> String {
    let safety = safety(fix);
    match status {
        FixStatus::Applied => format!("{safety} fix, applied"),
        FixStatus::Available => format!("{safety} fix"),
        FixStatus::HeldBack => format!("{safety} fix, held back"),
        FixStatus::Skipped => format!("{safety} fix, skipped"),
        FixStatus::WriteFailed => format!("{safety} fix, not written"),
    }
}

/// "1 fix", "2 fixes".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The applies that get a plan past a finding with no fix, in order.
pub fn target_commands(finding: &Finding, base: &Path) -> Vec<String> {
    let stages = finding.targets.iter().filter(|targets| !targets.is_empty());
    let command = |targets: &Vec<String>| {
        let root = finding.roots.first().map_or(".".to_owned(), |root| relative(root, base));
        let flags = targets.iter().map(|target| format!(" -target={}", shell_word(target)));
        terraform_command(&root, ["apply"]) + &flags.collect::<String>()
    };
    stages.map(command).collect()
}

/// A command for a POSIX shell that runs Terraform in the folder `root`.
pub fn terraform_command<'a>(root: &str, args: impl IntoIterator<Item = &'a str>) -> String {
    let mut command = "terraform".to_owned();
    if root != "." {
        command += &format!(" -chdir={}", shell_word(root));
    }
    command.extend(args.into_iter().map(|arg| format!(" {}", shell_word(arg))));
    command
}

fn shell_word(text: &str) -> Cow<'_, str> {
    // Only a NUL can make quoting fail. No path holds one, and addresses spell it as an escape.
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default()
}
