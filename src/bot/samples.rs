//! Outcomes for unit tests, in a repository at `/r`.

use std::path::Path;
use std::sync::Arc;

use super::analysis::{Analysis, RunFlags};
use super::config::Config;
use super::desired_pull::DesiredPull;
use crate::edit::FileChange;
use crate::engine::{Finding, Fix, Level, Outcome};
use crate::syntax::{Dialect, Location, SourceFile, Span};

const TEXT: &str = "count = length(var.ids)\n";

pub fn finding(address: &str, codemod: &'static str, roots: &[&str], files: &[&str]) -> Finding {
    let inside = |name: &&str| Path::new("/r").join(name);
    let roots: Vec<_> = roots.iter().map(inside).collect();
    let change = |name| FileChange::new(inside(name), Some(TEXT.into()), "count = var.id_count\n");
    let file = SourceFile::parse(inside(&files[0]), TEXT.into(), Dialect::Native).unwrap();
    let fix = Fix {
        codemod,
        summary: "count by `var.id_count`".into(),
        changes: files.iter().map(change).collect(),
        roots: roots.clone(),
        accepted: true,
        ..Fix::default()
    };
    Finding {
        level: Level::Error,
        location: Location::new(&Arc::new(file), Span { start: 8, end: 23 }),
        address: address.into(),
        roots,
        message: "`count` cannot be determined until apply".into(),
        trace: Vec::new(),
        notes: Vec::new(),
        codemod: Some(codemod),
        codemods: vec![codemod],
        own_location: None,
        fix: Some(fix),
        blocked_fix: None,
        targets: Default::default(),
        invocation: Default::default(),
    }
}

pub fn outcome(findings: impl IntoIterator<Item = Finding>) -> Outcome {
    let mut outcome = Outcome { findings: findings.into_iter().collect(), ..Outcome::default() };
    for (id, fix) in outcome.findings.iter_mut().filter_map(|it| it.fix.as_mut()).enumerate() {
        fix.id = id;
        outcome.changes.extend(fix.changes.iter().cloned());
    }
    outcome.changes.sort_by(|a, b| a.path.cmp(&b.path));
    outcome.changes.dedup_by(|a, b| a.path == b.path);
    outcome
}

pub fn analysis(findings: impl IntoIterator<Item = Finding>) -> Analysis {
    let codemods = vec!["static-keys", "explicit-count"];
    let flags = RunFlags { paths: vec!["/r".into()], codemods, ..RunFlags::default() };
    let outcome = outcome(findings);
    Analysis {
        root: "/r".into(),
        clone_root: "/clone".into(),
        config: Config::default(),
        flags,
        outcome,
        sound_roots: Vec::new(),
    }
}

pub fn desired_pulls(analysis: &Analysis) -> Vec<DesiredPull> {
    let fix_sets =
        super::fix_set::split(&analysis.outcome, analysis.config.group_by, |_| unreachable!());
    fix_sets.unwrap().iter().map(|fix_set| DesiredPull::new(fix_set, analysis, None)).collect()
}
