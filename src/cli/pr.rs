//! `tffix pr`: gives the bot an analysis of its checkout, by flags that name the user's clone.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::args::{FixArgs, PrArgs};
use super::config::Config;
use super::paths::{common_ancestor, current_folder};
use super::run_config::RunConfig;
use super::{TROUBLE, analysis, states, streams};
use crate::bot::{self, Checkout};
use crate::engine::Unattended;
use crate::report::relative;
use crate::workspace::{Host, StateOwner, Workspace};

pub fn run(args: &PrArgs, host: Host) -> Result<ExitCode> {
    let here = current_folder()?;
    let report = bot::run(&args.bot, &here, &|checkout, only| {
        analyse(args, &here, host.clone(), checkout, only)
    })?;
    streams::print(&report.preview)?;
    Ok(if report.has_failures { ExitCode::from(TROUBLE) } else { ExitCode::SUCCESS })
}

fn analyse(
    args: &PrArgs,
    here: &Path,
    host: Host,
    checkout: &Checkout,
    only: Option<&'static str>,
) -> Result<bot::Analysis> {
    let mut run_config = run_config(args, here, host, checkout)?;
    if let Some(codemod) = only {
        let reads_stdin = run_config.states.iter().any(|state| state.file.is_none());
        ensure!(!reads_stdin, "grouping by codemod reads the state again: give --state a file");
        run_config.codemods.retain(|it| it.name == codemod);
    }
    let mut workspace = Workspace::load(&run_config.request, crate::eval::read_unit);
    let outcome = analysis::analyze_workspace(&mut workspace, &run_config, &Unattended)?.outcome;
    let flags = bot::RunFlags {
        inputs: inputs(&args.fixes, &run_config, &checkout.root),
        config_file: run_config.config_file,
        paths: run_config.request.paths,
        codemods: run_config.codemods.iter().map(|it| it.name).collect(),
        unsafe_fixes: run_config.unsafe_fixes,
        preventive: run_config.preventive,
    };
    Ok(bot::Analysis::new(checkout, run_config.bot, flags, outcome, &workspace))
}

/// Code and `tffix.toml` are the base branch's. A file that it lacks is the user's own, as state is.
fn run_config(args: &PrArgs, here: &Path, host: Host, checkout: &Checkout) -> Result<RunConfig> {
    // Without a clone, paths start at the top of each repository.
    let start = if checkout.is_without_clone { &checkout.clone_root } else { here };
    let on_base = |path: &Path| {
        let path = start.join(path);
        let mirrored = checkout.mirror(&path.canonicalize().unwrap_or(path.clone()));
        let missing =
            || format!("{} is not on the branch {}", relative(&path, start), checkout.base);
        mirrored.filter(|it| it.exists()).with_context(missing)
    };
    let input = |path: &PathBuf| {
        let is_for_all = checkout.is_without_clone && here.join(path).exists();
        on_base(path).ok().filter(|_| !is_for_all).unwrap_or_else(|| here.join(path))
    };
    ensure!(
        !checkout.is_without_clone || args.fixes.inputs.state.is_empty(),
        "--state needs a clone: use --pull-state, or name the states in tffix.toml"
    );
    let base = on_base(start)?;
    let mut paths = args.paths.iter().map(|path| on_base(path)).collect::<Result<Vec<_>>>()?;
    if paths.is_empty() {
        paths.push(base.clone());
    }

    let mut fixes = args.fixes.clone();
    fixes.inputs.var_file = fixes.inputs.var_file.iter().map(input).collect();
    fixes.inputs.provider_schema = fixes.inputs.provider_schema.iter().map(input).collect();
    fixes.rules = fixes.rules.iter().map(input).collect();
    fixes.baseline = fixes.baseline.as_ref().map(input);
    if let Some(given) = fixes.inputs.config.as_ref().map(|path| here.join(path)) {
        // Its paths are relative to its folder, so it must lie in the checkout.
        let mirrored = given.canonicalize().ok().and_then(|path| checkout.mirror(&path));
        fixes.inputs.config = Some(mirrored.unwrap_or(given));
        fixes.inputs.config.iter().try_for_each(|path| checkout.borrow(path))?;
    }
    if let Some(path) =
        fixes.inputs.config.clone().or_else(|| Config::find(common_ancestor(&paths)))
    {
        let config = Config::read(&path, &base)?;
        let home = path.parent().unwrap_or(&base);
        let own = config
            .var_files
            .iter()
            .chain(&config.provider_schemas)
            .chain(&config.baseline)
            .map(|file| home.join(file));
        for file in own.chain(config.deployment.iter().flat_map(|table| table.files(home))) {
            checkout.borrow(&file)?;
        }
    }
    fixes.inputs.state.clear();
    let mut run_config = RunConfig::resolve(&fixes, &paths, &base, host)?;

    let mut given = states::sources(&args.fixes.inputs.state, here, &Default::default(), here)?;
    for state in &mut given {
        if let StateOwner::Root(root) = &mut state.owner {
            *root = on_base(root)?;
        }
    }
    let replaces = |flag: &StateOwner, it: &StateOwner| {
        matches!(it, StateOwner::Root(_)) && (*flag == StateOwner::Unnamed || flag == it)
    };
    run_config.states.retain(|it| !given.iter().any(|flag| replaces(&flag.owner, &it.owner)));
    let clone = checkout.original(&checkout.root);
    run_config.request.checkout_and_clone = clone.map(|clone| (checkout.root.clone(), clone));
    for file in run_config.states.iter_mut().filter_map(|state| state.file.as_mut()) {
        if let Some(own) = checkout.original(file).filter(|own| own.exists()) {
            *file = own;
        }
    }
    run_config.states.extend(given);
    Ok(run_config)
}

/// Folders are left out of file names, as they differ from one CI job to the next.
fn inputs(args: &FixArgs, run_config: &RunConfig, top: &Path) -> Vec<String> {
    let file = |path: &PathBuf| format!("file {}", path.file_name().unwrap_or_default().display());
    let files = args
        .inputs
        .var_file
        .iter()
        .chain(&args.baseline)
        .chain(&args.rules)
        .chain(&args.inputs.config)
        .chain(&args.inputs.provider_schema)
        .map(file);
    let states = run_config.states.iter().filter(|state| !state.configured);
    let states = states
        .map(|it| format!("state {}", relative(it.owner.root().map_or(top, |root| root), top)));
    let excludes = args.inputs.exclude.iter().map(|pattern| format!("exclude {pattern}"));
    let version = args.inputs.terraform_version.map(|version| format!("version {version}"));
    let no_baseline = args.no_baseline.then(|| "no baseline".to_owned());
    let pull_state = args.inputs.pull_state.then(|| "pull state".to_owned());
    let switches = version.into_iter().chain(no_baseline).chain(pull_state);
    let mut inputs: Vec<_> = files.chain(states).chain(excludes).chain(switches).collect();
    inputs.sort();
    inputs
}
