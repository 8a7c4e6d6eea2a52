//! From a `RunConfig` to an outcome, less the findings that the user has set aside.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::baseline::Baseline;
use super::changed::Changed;
use super::ignores::Ignores;
use super::run_config::RunConfig;
use super::{pull, states};
use crate::engine::{self, Finding, Fix, Level, Observer, Outcome, Unattended};
use crate::problem::Problem;
use crate::report::{SetAside, UnusedIgnore, describe_problem};
use crate::syntax::Span;
use crate::workspace::Workspace;

pub struct Analysis {
    pub outcome: Outcome,
    pub unused_ignores: Vec<UnusedIgnore>,
    pub set_aside: SetAside,
    pub file_count: usize,
}

/// Finds and verifies the fixes. It writes nothing, and does not use the process's current folder.
/// An unusable state, var file or baseline is an error, as every fix could be wrong without it.
pub fn analyze_workspace(
    workspace: &mut Workspace,
    run_config: &RunConfig,
    observer: &dyn Observer,
) -> Result<Analysis> {
    let base = &run_config.base;
    let is_var_file = |path: &Path| {
        let listed = run_config.request.deployments.iter().flat_map(|it| &it.id.var_files);
        run_config.request.var_files.iter().chain(listed).any(|file| file == path)
    };
    refuse(&workspace.problems, is_var_file, base)?;
    let options = run_config.engine_options();
    states::read(&run_config.states, workspace, base)?;
    let changed = |revision| Changed::since(revision, &run_config.request.paths[0]);
    let mut filter = Filter {
        ignores: Ignores::find(workspace),
        baseline: run_config
            .baseline
            .as_ref()
            .map(|path| Baseline::read(path, base))
            .transpose()?,
        changed: run_config.changed_since.as_deref().map(changed).transpose()?,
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

    let outcome = engine::run(workspace, &options, &filter);
    Ok(Analysis {
        unused_ignores: filter.ignores.unused(&run_config.codemods, &outcome.problems),
        set_aside: filter.tally.into_inner().map(|it| it.counts).unwrap_or_default(),
        file_count: workspace.file_count,
        outcome,
    })
}

fn refuse(problems: &[Problem], is_essential: impl Fn(&Path) -> bool, base: &Path) -> Result<()> {
    match problems.iter().find(|problem| is_essential(&problem.path)) {
        Some(problem) => bail!(describe_problem(problem, base)),
        None => Ok(()),
    }
}

struct Filter<'a> {
    ignores: Ignores,
    baseline: Option<Baseline>,
    changed: Option<Changed>,
    shows_latent: bool,
    tally: Mutex<Tally>,
    observer: &'a dyn Observer,
}

#[derive(Default)]
struct Tally {
    counts: SetAside,
    places: FxHashSet<(PathBuf, Span)>,
}

impl Observer for Filter<'_> {
    fn wants(&self, finding: &Finding) -> bool {
        let counter: fn(&mut SetAside) -> &mut usize = if self.ignores.covers(finding) {
            |counts| &mut counts.ignored
        } else if self.baseline.as_ref().is_some_and(|baseline| baseline.covers(finding)) {
            |counts| &mut counts.baselined
        } else if self.changed.as_ref().is_some_and(|changed| !changed.touches(finding)) {
            |counts| &mut counts.unchanged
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
