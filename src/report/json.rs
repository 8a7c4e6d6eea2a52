//! `--format json`. Fields are only ever added.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::advice::{target_commands, writing_command};
use super::deployments::{backend_config, deployment_table};
use super::names::{grounds, level_name, safety};
use super::patch::patch;
use super::{Action, FixStatus, Report, SetAside, relative};
use crate::engine::{Basis, Covered, Finding, Fix, Grounds, Level, Move};
use crate::problem::Problem;
use crate::syntax::Location;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<FindingRecord<'a>>,
    problems: Vec<Remark<'a>>,
    unused_ignores: Vec<Remark<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct FindingRecord<'a> {
    level: &'static str,
    #[serde(flatten)]
    place: Place,
    address: &'a str,
    root: Option<String>,
    message: &'a str,
    trace: Vec<Remark<'a>>,
    fix: Option<&'a FixRecord<'a>>,
    end_line: u32,
    end_column: u32,
    codemod: Option<&'static str>,
    roots: Vec<String>,
    notes: &'a [String],
    targets: &'a [Vec<String>],
    commands: Vec<String>,
    /// For a finding in a download.
    own_location: Option<Place>,
    blocked_fix: Option<BlockedFixRecord<'a>>,
    upstream_diff: Option<String>,
}

#[derive(Serialize)]
struct BlockedFixRecord<'a> {
    codemod: &'static str,
    safety: &'static str,
    summary: &'a str,
    diff: String,
    command: String,
}

#[derive(Serialize)]
struct FixRecord<'a> {
    codemod: &'static str,
    safety: &'static str,
    reason: String,
    /// For a safe one.
    safe_by: Option<&'static str>,
    diff: String,
    id: usize,
    summary: &'a str,
    status: FixStatus,
    settled_by: Vec<&'a str>,
    files: Vec<String>,
    moves: Vec<MoveRecord>,
    secret_move_count: usize,
    deployments: Vec<DeploymentRecord<'a>>,
    /// Tables for `tffix.toml`.
    unlisted_deployments: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct MoveRecord {
    root: String,
    from: String,
    to: String,
}

#[derive(Serialize)]
pub struct DeploymentRecord<'a> {
    root: String,
    workspace: &'a str,
    var_files: Vec<String>,
    backend_config: Vec<String>,
    basis: &'static str,
    state: Option<String>,
}

#[derive(Serialize)]
pub struct Remark<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

#[derive(Serialize)]
struct Place {
    path: String,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    errors: usize,
    warnings: usize,
    latent: usize,
    notes: usize,
    #[serde(flatten)]
    set_aside: SetAside,
    unfollowed_calls: usize,
    files_written: usize,
    move_scripts: Vec<String>,
    vendored: Vec<String>,
}

pub fn json(report: &Report) -> String {
    let base = report.base;
    let fixes: Vec<_> = report.fixes().collect();
    let fixes: FxHashMap<_, _> =
        fixes.par_iter().map(|fix| (fix.id, fix_record(fix, report))).collect();
    let problems = report.outcome.problems.iter().map(|problem| problem_record(problem, base));
    let unused = report.unused_ignores.iter();
    let unused =
        unused.map(|it| Remark { place: Place::of(&it.location, base), message: &it.message });
    pretty(&Document {
        version: 1,
        findings: report
            .findings()
            .map(|finding| finding_record(finding, &fixes, report))
            .collect(),
        problems: problems.collect(),
        unused_ignores: unused.collect(),
        summary: summary(report),
    })
}

pub fn problem_record<'a>(problem: &'a Problem, base: &Path) -> Remark<'a> {
    Remark { place: Place::new(&problem.path, problem.position, base), message: &problem.cause }
}

pub fn pretty(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("every key is a string") + "\n"
}

fn finding_record<'a>(
    finding: &'a Finding,
    fixes: &'a FxHashMap<usize, FixRecord<'a>>,
    report: &Report,
) -> FindingRecord<'a> {
    let (base, blocked) = (report.base, finding.blocked_fix.as_ref());
    let (end_line, end_column) = finding.location.file.position(finding.location.span.end);
    let roots: Vec<_> = finding.roots.iter().map(|root| relative(root, base)).collect();
    let trace = finding.trace.iter();
    let trace =
        trace.map(|it| Remark { place: Place::of(&it.location, base), message: &it.message });
    FindingRecord {
        level: level_name(finding.level),
        place: Place::of(&finding.location, base),
        address: &finding.address,
        root: roots.first().cloned(),
        message: &finding.message,
        trace: trace.collect(),
        fix: finding.fix.as_ref().map(|fix| &fixes[&fix.id]),
        end_line,
        end_column,
        codemod: finding.codemod,
        roots,
        notes: &finding.notes,
        targets: &finding.targets,
        commands: target_commands(finding, base),
        own_location: finding.own_location.as_ref().map(|location| Place::of(location, base)),
        blocked_fix: blocked.map(|blocked| BlockedFixRecord {
            codemod: blocked.fix.codemod,
            safety: safety(&blocked.fix),
            summary: &blocked.fix.summary,
            diff: patch(&blocked.fix.changes, base),
            command: writing_command(blocked, report),
        }),
        upstream_diff: blocked
            .and_then(|it| it.upstream.as_ref())
            .map(|it| patch(&it.changes, &it.package.dir)),
    }
}

fn fix_record<'a>(fix: &'a Fix, report: &Report) -> FixRecord<'a> {
    let base = report.base;
    let reasons: Vec<_> = fix.risks.iter().map(|risk| risk.reason.as_str()).collect();
    let moves = fix.moves.iter().map(|Move { invocation, from, to }| MoveRecord {
        root: relative(&invocation.deployment.root, base),
        from: from.to_string(),
        to: to.to_string(),
    });
    let mut seen = FxHashSet::default();
    FixRecord {
        codemod: fix.codemod,
        safety: safety(fix),
        reason: if fix.is_safe() {
            let verified = "Nothing that is deployed changes, and no ordering is lost.";
            grounds(fix).unwrap_or_else(|| verified.to_owned())
        } else {
            reasons.join(" ")
        },
        safe_by: fix.is_safe().then_some(match fix.grounds {
            Grounds::Verification => "verification",
            Grounds::Proof => "proof",
            Grounds::Author(_) => "author",
        }),
        diff: patch(&fix.changes, base),
        id: fix.id,
        summary: &fix.summary,
        status: report.status(fix),
        settled_by: fix.risks.iter().filter_map(|risk| risk.resolved_by_flag.as_deref()).collect(),
        files: fix.changes.iter().map(|change| relative(&change.path, base)).collect(),
        moves: moves.filter(|it| seen.insert(it.clone())).collect(),
        secret_move_count: fix.secret_moves.len(),
        deployments: fix.deployments.iter().map(|it| deployment_record(it, base)).collect(),
        unlisted_deployments: fix
            .unlisted
            .iter()
            .map(|id| deployment_table(id, report.config_file))
            .collect(),
    }
}

pub fn deployment_record<'a>(
    Covered { id, basis }: &'a Covered,
    base: &Path,
) -> DeploymentRecord<'a> {
    let name = |path: &Path| relative(path, base);
    let (basis, state) = match basis {
        Basis::State(path) => ("state", Some(name(path))),
        Basis::New => ("new", None),
        Basis::Source => ("configuration", None),
        Basis::Missing => ("missing", None),
    };
    DeploymentRecord {
        root: name(&id.root),
        workspace: id.workspace_name(),
        var_files: id.var_files.iter().map(|path| name(path)).collect(),
        backend_config: backend_config(id, &name),
        basis,
        state,
    }
}

fn summary(report: &Report) -> Summary {
    let written = match &report.action {
        Action::Write(written) => written,
        Action::Check | Action::Preview => &Default::default(),
    };
    Summary {
        files: report.file_count,
        errors: report.count(Level::Error),
        warnings: report.count(Level::Warning),
        latent: report.count(Level::Latent),
        notes: report.count(Level::Note),
        set_aside: report.set_aside,
        unfollowed_calls: report.outcome.unfollowed_calls + report.outcome.unfollowed_units,
        files_written: written.file_count,
        move_scripts: written.move_scripts.iter().map(|it| it.display().to_string()).collect(),
        vendored: report
            .outcome
            .vendored
            .iter()
            .map(|it| relative(&it.package.copy, report.base))
            .collect(),
    }
}

impl Place {
    fn new(path: &Path, position: Option<(u32, u32)>, base: &Path) -> Self {
        let (line, column) = position.unzip();
        Self { path: relative(path, base), line, column }
    }

    fn of(location: &Location, base: &Path) -> Self {
        Self::new(&location.file.path, Some(location.position()), base)
    }
}
