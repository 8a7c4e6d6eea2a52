//! How paths, places, levels and commands are spelt, in every format.

use std::path::{Component, Path};

use super::{FixStatus, shell_word};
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

pub fn capitalise(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The commands that get a plan past a finding with no fix, in order.
pub fn target_commands(finding: &Finding, base: &Path) -> Vec<String> {
    let (invocation, id) = (&finding.invocation, &finding.invocation.deployment);
    let flag = |name: &str, value: &str| format!("-{name}={}", shell_word(value)).into();
    let apply = |targets: &Vec<String>| {
        let var_files = id.var_files.iter().map(|path| flag("var-file", &relative(path, &id.root)));
        let flags = var_files.chain(targets.iter().map(|target| flag("target", target)));
        invocation.command(Some(base), std::iter::once("apply".into()).chain(flags))
    };
    let applies: Vec<_> = finding.targets.iter().filter(|it| !it.is_empty()).map(apply).collect();
    invocation
        .init_command(Some(base))
        .filter(|_| !applies.is_empty())
        .into_iter()
        .chain(applies)
        .collect()
}
