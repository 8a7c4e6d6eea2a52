//! From a `RunConfig` to an outcome, less the findings that the user has set aside.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::baseline::Baseline;
use super::changed::Changed;
use super::ignores::Ignores;
use super::plan_log::{Located, PlanLog};
use super::run_config::RunConfig;
use super::{pull, states};
use crate::engine::{self, Finding, Fix, Level, Observer, Options, Outcome, Unattended};
use crate::report::{SetAside, UnusedIgnore};
use crate::syntax::Span;
use crate::workspace::Workspace;

pub struct Analysis {
    pub outcome: Outcome,
    pub unused_ignores: Vec<UnusedIgnore>,
    pub set_aside: SetAside,
    /// A plan log was given, and has no error of tffix's kind.
    pub has_empty_log: bool,
    pub file_count: usize,
    /// The opt-in rules that did not run, and have fixes for the versions in use.
    pub applicable: Vec<&'static str>,
}

/// Finds and verifies the fixes. It writes nothing, and does not use the process's current folder.
/// An unusable state, var file or baseline is an error, as every fix could be wrong without it.
pub fn analyze_workspace(
    workspace: &mut Workspace,
    run_config: &RunConfig,
    observer: &dyn Observer,
) -> Result<Analysis> {
    let base = &run_config.base;
    refuse_broken_var_files(workspace, run_config)?;
    let mut problems = Vec::new();
    let log = run_config.plan_log.as_ref().map(|name| PlanLog::read(name, base)).transpose()?;
    let logged = log.map(|log| log.locate(workspace, base, &mut problems));
    let reported = logged.iter().flatten().flat_map(|error| error.blocks.clone()).collect();
    let options = Options { reported, ..run_config.engine_options() };
    states::read(&run_config.states, workspace, base)?;
    let changed = |revision| Changed::since(revision, &run_config.request.paths[0]);
    let mut filter = Filter {
        ignores: Ignores::find(workspace, &run_config.catalog, &run_config.codemods),
        baseline: run_config
            .baseline
            .as_ref()
            .map(|path| Baseline::read(path, base))
            .transpose()?,
        changed: run_config.changed_since.as_deref().map(changed).transpose()?,
        logged: logged.as_deref(),
        shows_latent: run_config.shows_latent(),
        tally: Mutex::default(),
        observer: &Unattended,
    };
    if run_config.pull_state {
        // Only a run without them shows which states are needed.
        let unaided = engine::run(workspace, &options, &filter);
        pull::pull_needed(workspace, &unaided);
        tracing::debug!("starting again, with the pulled states");
        filter.tally = Mutex::default();
    }
    filter.observer = observer;

    let mut outcome = engine::run(workspace, &options, &filter);
    let tally = filter.tally.into_inner().unwrap_or_default();
    let errors = logged.iter().flatten().enumerate();
    let unexplained = errors.filter(|(place, _)| !tally.explained.contains(place));
    outcome.findings.extend(unexplained.map(|(_, error)| error.unexplained()));
    let has_empty_log = logged.as_ref().is_some_and(Vec::is_empty) && problems.is_empty();
    outcome.problems.append(&mut problems);
    let applicable = run_config.unchosen.iter().filter(|it| engine::has_fixes(workspace, it));
    Ok(Analysis {
        applicable: applicable.map(|codemod| codemod.name).collect(),
        unused_ignores: filter.ignores.unused(
            &run_config.catalog,
            &run_config.codemods,
            &outcome.problems,
        ),
        set_aside: tally.counts,
        has_empty_log,
        file_count: workspace.file_count,
        outcome,
    })
}

pub fn refuse_broken_var_files(workspace: &Workspace, run_config: &RunConfig) -> Result<()> {
    let is_var_file = |path: &Path| {
        let listed = run_config.request.deployments.iter().flat_map(|it| &it.id.var_files);
        run_config.request.var_files.iter().chain(listed).any(|file| file == path)
    };
    match workspace.problems.iter().find(|problem| is_var_file(&problem.path)) {
        Some(problem) => bail!(problem.describe(&run_config.base)),
        None => Ok(()),
    }
}

struct Filter<'a> {
    ignores: Ignores,
    baseline: Option<Baseline>,
    changed: Option<Changed>,
    logged: Option<&'a [Located]>,
    shows_latent: bool,
    tally: Mutex<Tally>,
    observer: &'a dyn Observer,
}

#[derive(Default)]
struct Tally {
    counts: SetAside,
    places: FxHashSet<(PathBuf, Span)>,
    /// The errors of the plan log that have a finding, by their places in it.
    explained: FxHashSet<usize>,
}

impl Observer for Filter<'_> {
    fn wants(&self, finding: &Finding) -> bool {
        let errors = self.logged.into_iter().flatten().enumerate();
        let explained =
            Vec::from_iter(errors.filter(|(_, it)| it.is_about(finding)).map(|it| it.0));
        if let Ok(mut tally) = self.tally.lock() {
            tally.explained.extend(&explained);
        }
        let counter: fn(&mut SetAside) -> &mut usize = if self.ignores.covers(finding) {
            |counts| &mut counts.ignored
        } else if self.baseline.as_ref().is_some_and(|baseline| baseline.covers(finding)) {
            |counts| &mut counts.baselined
        } else if self.changed.as_ref().is_some_and(|changed| !changed.touches(finding)) {
            |counts| &mut counts.unchanged
        } else if self.logged.is_some() && explained.is_empty() {
            |counts| &mut counts.not_in_plan_log
        } else {
            return self.observer.wants(finding);
        };
        let place = (finding.location.file.path.clone(), finding.location.span);
        if (self.shows_latent || finding.level != Level::Latent)
            && let Ok(mut tally) = self.tally.lock()
            && tally.places.insert(place)
        {
            *counter(&mut tally.counts) += 1;
        }
        false
    }

    fn reviews_fixes(&self) -> bool {
        self.observer.reviews_fixes()
    }

    fn accepts(&self, finding: &Finding, fix: &Fix) -> bool {
        self.observer.accepts(finding, fix)
    }

    fn group_done(&self) {
        self.observer.group_done();
    }
}
