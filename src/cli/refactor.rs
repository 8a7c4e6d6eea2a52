//! `rename`, `move` and `moved`: read, work the change out, then write, preview or check it.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};

use super::analysis::refuse_broken_var_files;
use super::paths::{current_folder, existing};
use super::progress::Progress;
use super::refactor_args::{MoveArgs, MovedArgs, RefactorArgs, RefactorFormat, RenameArgs};
use super::run_config::RunConfig;
use super::{FOUND, TROUBLE, preview, pull, revision, states, streams, write};
use crate::refactor::{self, Outcome, Repository};
use crate::report::{Action, RefactorReport};
use crate::workspace::{Host, Workspace, is_config_file, resolve, surrounding};

pub fn rename(args: &RenameArgs, host: Host) -> Result<ExitCode> {
    let (run, dir) = Run::in_module(&args.shared, &args.dir, host)?;
    let outcome =
        run.work(|repository| refactor::rename(repository, &dir, &args.old, &args.new))?;
    run.finish(outcome, false)
}

pub fn move_blocks(args: &MoveArgs, host: Host) -> Result<ExitCode> {
    let (run, dir) = Run::in_module(&args.shared, &args.dir, host)?;
    let (to, addresses) = (Path::new(&args.to), &args.addresses);
    let outcome = match args.to.strip_prefix("module.").filter(|_| !is_config_file(to)) {
        Some(call) => run.work(|it| {
            refactor::move_to_module(it, &dir, addresses, (call, args.source.as_deref()))
        }),
        None => {
            ensure!(is_config_file(to), "--to {}: expected `module.NAME` or a `.tf` file", args.to);
            ensure!(args.source.is_none(), "--source is for `--to module.NAME`");
            let folder = to
                .parent()
                .filter(|it| *it != "")
                .map_or_else(|| dir.clone(), |it| resolve(&run.config.base, it));
            let path = folder.join(to.file_name().unwrap_or_default());
            run.work(|repository| refactor::move_to_file(repository, &dir, addresses, &path))
        }
    };
    run.finish(outcome?, false)
}

pub fn moved(args: &MovedArgs, host: Host) -> Result<ExitCode> {
    let mut run = Run::new(&args.shared, &[&args.paths[..], &args.dirs].concat(), host)?;
    run.config.request.has_unmoved_states = true;
    let revision = args.from.as_ref().map(|it| {
        revision::files_at(it, &run.config.request.paths[0]).with_context(|| format!("--from {it}"))
    });
    let revision = revision.transpose()?;
    let outcome = run.work(|repository| {
        let outcome = match revision {
            Some(files) => refactor::moves_from_revision(repository, files),
            None if args.prune => refactor::prune(repository),
            None => refactor::moves_from_states(repository),
        };
        // A root that cannot be read may lack any move.
        outcome.map(|mut outcome| {
            outcome.problems.extend(repository.workspace.problems.iter().cloned());
            outcome
        })
    })?;
    run.finish(outcome, args.check)
}

struct Run<'a> {
    args: &'a RefactorArgs,
    config: RunConfig,
    /// The `sources` setting, where the request is without it.
    sources: Vec<(String, PathBuf)>,
    /// The roots whose states may be pulled are those that reach it.
    module: Option<PathBuf>,
}

impl<'a> Run<'a> {
    fn new(args: &'a RefactorArgs, paths: &[PathBuf], host: Host) -> Result<Self> {
        streams::choose_color(args.color);
        let current = current_folder()?;
        let config = RunConfig::resolve(&args.as_fix_args(), paths, &current, host)?;
        Ok(Self { args, config, sources: Vec::new(), module: None })
    }

    /// Whatever uses the module may have to change, anywhere in its repository. A call by a remote
    /// address stays, as it has a version of its own.
    fn in_module(args: &'a RefactorArgs, dir: &Path, host: Host) -> Result<(Self, PathBuf)> {
        let mut run = Self::new(args, &[dir.to_owned()], host)?;
        let (base, request) = (&run.config.base, &mut run.config.request);
        let dir = existing(&base.join(dir), base)?;
        request.paths = vec![surrounding(&dir, &request.base).to_owned()];
        (run.sources, run.module) = (std::mem::take(&mut request.sources), Some(dir.clone()));
        Ok((run, dir))
    }

    fn work(
        &self,
        work: impl FnOnce(&Repository<'_>) -> Result<Outcome, String> + Send,
    ) -> Result<Outcome> {
        let RunConfig { request, base, unsafe_fixes, .. } = &self.config;
        Progress::during(|_| {
            let mut workspace = ManuallyDrop::new(Workspace::load(request, crate::eval::read_unit));
            refuse_broken_var_files(&workspace, &self.config)?;
            states::read(&self.config.states, &mut workspace, base)?;
            if self.config.pull_state {
                pull::pull_where(&mut workspace, |tree, root| {
                    let reaches = |dir: &PathBuf| {
                        tree.module_at(dir)
                            .is_some_and(|it| tree.modules_above([it.id]).contains(&root.module))
                    };
                    self.module.as_ref().map_or_else(|| tree.is_requested(&root.dir), reaches)
                });
            }
            let (sources, unsafe_fixes) = (&self.sources, *unsafe_fixes);
            work(&Repository { workspace: &workspace, request, base, sources, unsafe_fixes })
                .map_err(|why| anyhow!(why))
        })
    }

    fn finish(&self, mut outcome: Outcome, checks: bool) -> Result<ExitCode> {
        let (config, accepted) = (&self.config, outcome.accepted.as_ref());
        let action = match accepted {
            _ if self.args.dry_run => Action::Preview,
            _ if checks => Action::Check,
            None => Action::Write(Default::default()),
            Some(it) => {
                let (written, problems) = write::write_whole(
                    &it.changes,
                    &it.consequences.secret_moves,
                    &config.request.paths,
                )?;
                outcome.problems.extend(problems);
                Action::Write(written)
            }
        };
        let report = RefactorReport {
            outcome: &outcome,
            action,
            base: &config.base,
            config_file: &config.config_file,
        };
        let printed = streams::print(&match (self.args.format, accepted) {
            (RefactorFormat::Json, _) => report.json(),
            (RefactorFormat::Text, Some(it)) if self.args.dry_run => {
                preview::preview(&it.changes, &[], &config.base)
            }
            (RefactorFormat::Text, _) => String::new(),
        });
        streams::tell(&report.text(streams::stderr_palette()));
        let is_missing =
            accepted.is_some() || outcome.held_back.is_some() || !outcome.undecided.is_empty();
        printed.map(|()| match () {
            () if !outcome.problems.is_empty() => ExitCode::from(TROUBLE),
            () if checks && is_missing => ExitCode::from(FOUND),
            () => ExitCode::SUCCESS,
        })
    }
}
