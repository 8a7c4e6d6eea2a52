//! The commands that a report suggests: targeted applies, and runs of tffix that may write more.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Report, relative, shell_word};
use crate::engine::{BlockedFix, Finding};

/// A longer command is broken before each of its targets.
const LONGEST_COMMAND: usize = 100;

/// The commands that get a plan past a finding with no fix, in order. Each is on one line.
pub fn target_commands(finding: &Finding, base: &Path) -> Vec<String> {
    commands(finding, base, "")
}

/// The same for a person to read and paste.
pub fn readable_target_commands(finding: &Finding, base: &Path) -> Vec<String> {
    let both = commands(finding, base, "").into_iter().zip(commands(finding, base, "\\\n  "));
    both.map(|(plain, broken)| if plain.len() > LONGEST_COMMAND { broken } else { plain }).collect()
}

fn commands(finding: &Finding, base: &Path, before_target: &str) -> Vec<String> {
    let (invocation, id) = (&finding.invocation, &finding.invocation.deployment);
    let apply = |targets: &Vec<String>| {
        let var_file =
            |path: &PathBuf| format!("-var-file={}", shell_word(&relative(path, &id.root)));
        let target = |target: &String| format!("{before_target}-target={}", shell_word(target));
        let flags = id.var_files.iter().map(var_file).chain(targets.iter().map(target));
        invocation.command(Some(base), ["apply".to_owned()].into_iter().chain(flags).map(Cow::from))
    };
    let applies: Vec<_> = finding.targets.iter().map(apply).collect();
    let init = invocation.init_command(Some(base)).filter(|_| !applies.is_empty());
    init.into_iter().chain(applies).collect()
}

/// The run that writes `blocked`.
pub fn writing_command(blocked: &BlockedFix, report: &Report) -> String {
    let name = |path: &Path| match relative(path, report.base) {
        name if name.starts_with('-') => format!("./{name}"),
        name => name,
    };
    let mut words = vec!["tffix".to_owned()];
    words.extend(report.choices.iter().cloned());
    let copy = blocked.upstream.as_ref().and_then(|it| it.package.copy.parent());
    words.extend(copy.into_iter().flat_map(|folder| ["--vendor".to_owned(), name(folder)]));
    words.extend((!blocked.fix.is_safe()).then(|| "--unsafe-fixes".to_owned()));
    let paths = Vec::from_iter(report.paths.iter().chain(&blocked.paths).map(|path| name(path)));
    words.extend(paths.iter().filter(|_| paths != ["."]).cloned());
    Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}
