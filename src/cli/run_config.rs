//! Flags and `tffix.toml`, resolved into one description of a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::Spanned;

use super::args::FixArgs;
use super::config::Config;
use super::deployments;
use super::paths::{all_existing, common_ancestor, existing};
use super::rule_files::{self, SIDES};
use super::states::{self, StateSource};
use crate::codemod::{Catalog, Codemod};
use crate::engine::{Level, Options};
use crate::report::relative;
use crate::rewrite::Settings;
use crate::workspace::{Host, ProviderSchemas, Request};

/// Every path is absolute.
pub struct RunConfig {
    /// The folder that flags are relative to, and paths are shown from.
    pub base: PathBuf,
    /// The `tffix.toml` in use, or where a new one would be found.
    pub config_file: PathBuf,
    pub request: Request,
    pub catalog: Catalog,
    /// Those that run.
    pub codemods: Vec<&'static Codemod>,
    /// The opt-in rules that the user has made no choice about.
    pub unchosen: Vec<&'static Codemod>,
    pub unsafe_fixes: bool,
    pub preventive: bool,
    pub settings: Settings,
    pub states: Vec<StateSource>,
    pub pull_state: bool,
    pub baseline: Option<PathBuf>,
    pub changed_since: Option<String>,
    /// As it was typed.
    pub plan_log: Option<PathBuf>,
    pub fail_on: Level,
    pub bot: crate::bot::Config,
}

impl RunConfig {
    /// Relative paths, in `args` too, start at `base`; no `paths` means `base` itself.
    /// Flags replace what the file sets, except that `skip`, `exclude`, rules and schemas add to it.
    pub fn resolve(args: &FixArgs, paths: &[PathBuf], base: &Path, host: Host) -> Result<Self> {
        let base = base.canonicalize().with_context(|| base.display().to_string())?;
        let mut paths = all_existing(paths, &base, &base)?;
        if paths.is_empty() {
            paths.push(base.clone());
        }

        let configured =
            Configured::read(args.inputs.config.as_deref(), common_ancestor(&paths), &base)?;
        let (catalog, rule_files) = catalog_of(&args.rules, &configured, &base)?;
        let Configured { path: config_path, config, home } = configured;
        let (codemods, unchosen) = chosen_codemods(args, &config, &catalog)?;

        let var_files = match args.inputs.var_file.as_slice() {
            [] => all_existing(&config.var_files, &home, &base)?,
            given => all_existing(given, &base, &base)?,
        };
        let mut schemas = ProviderSchemas::default();
        let configured = config.provider_schemas.iter().map(|path| home.join(path));
        for path in configured.chain(args.inputs.provider_schema.iter().map(|path| base.join(path)))
        {
            schemas.add(&path).map_err(|problem| anyhow!(problem.describe(&base)))?;
        }
        let mut sources = Vec::new();
        for (source, folder) in &config.sources {
            let context = || format!("the folder of source `{source}`");
            let folder = existing(&home.join(folder), &base).with_context(context)?;
            ensure!(folder.is_dir(), "{}: {} is a file", context(), relative(&folder, &base));
            sources.push((source.clone(), folder));
        }
        let top = common_ancestor(&[base.clone(), home.clone()]).to_owned();
        let from_file = config.exclude.iter().map(|pattern| rebased(pattern, &home, &top));
        let from_flags = args.inputs.exclude.iter().map(|pattern| rebased(pattern, &base, &top));
        let of_tests = tests_of(&rule_files, &paths).into_iter().filter(|it| it.starts_with(&top));
        let of_tests = of_tests.map(|dir| format!("/{}/", globset::escape(&relative(&dir, &top))));
        let excludes = from_file.chain(from_flags).chain(of_tests).collect();
        let configured_version = config.terraform_version.as_ref().map(|text| text.0);
        let terraform_version = args.inputs.terraform_version.or(configured_version);

        let configured_baseline = config.baseline.as_ref().map(|path| home.join(path));
        let baseline = args.baseline.as_ref().map(|path| base.join(path)).or(configured_baseline);
        let config_file = config_path.unwrap_or_else(|| {
            common_ancestor(&[&paths[..], std::slice::from_ref(&base)].concat()).join("tffix.toml")
        });
        let (deployments, mut states) =
            deployments::resolve(&config.deployment, &config_file, &base)?;
        states.extend(states::sources(&args.inputs.state, &base, &config.state, &home)?);
        Ok(Self {
            request: Request {
                paths,
                base: top,
                excludes,
                sources,
                var_files,
                deployments,
                terraform_version,
                checkout_and_clone: None,
                vendor: None,
                has_unmoved_states: false,
                host: Host::new(host.now, schemas.into()),
            },
            config_file,
            catalog,
            codemods,
            unchosen,
            unsafe_fixes: args.unsafe_fixes,
            preventive: args.preventive || config.preventive,
            settings: Settings { guards: config.guards.unwrap_or(Settings::default().guards) },
            states,
            pull_state: args.inputs.pull_state,
            baseline: baseline.filter(|_| !args.no_baseline),
            changed_since: None,
            plan_log: None,
            fail_on: config.fail_on.map_or(Level::Error, Level::from),
            bot: config.bot,
            base,
        })
    }

    pub fn engine_options(&self) -> Options {
        Options {
            codemods: self.codemods.clone(),
            unsafe_fixes: self.unsafe_fixes,
            preventive: self.preventive,
            settings: self.settings,
            vendors: self.request.vendor.is_some(),
            reported: Vec::new(),
        }
    }

    pub fn shows_latent(&self) -> bool {
        self.preventive || self.fail_on <= Level::Latent
    }
}

/// A `tffix.toml`, or the lack of one.
pub struct Configured {
    path: Option<PathBuf>,
    config: Config,
    /// The folder that its paths start at.
    home: PathBuf,
}

impl Configured {
    /// The one that is `given`, or else the nearest to `folder`.
    pub fn read(given: Option<&Path>, folder: &Path, base: &Path) -> Result<Self> {
        let path = match given {
            Some(path) => Some(existing(&base.join(path), base)?),
            None => Config::find(folder),
        };
        let config = path.as_ref().map(|path| Config::read(path, base)).transpose()?;
        let home = path.as_deref().and_then(Path::parent).unwrap_or(base).to_owned();
        Ok(Self { path, config: config.unwrap_or_default(), home })
    }

    pub fn rules(&self) -> Vec<PathBuf> {
        self.config.rules.iter().map(|path| self.home.join(path)).collect()
    }
}

/// With the rule files that it has read: those of `configured`, and those that are `given`.
pub fn catalog_of(
    given: &[PathBuf],
    configured: &Configured,
    base: &Path,
) -> Result<(Catalog, Vec<PathBuf>)> {
    let paths = configured.rules().into_iter().chain(given.iter().map(|path| base.join(path)));
    let files = rule_files::find(&Vec::from_iter(paths), base)?;
    let catalog = rule_files::read(Catalog::built_in(), &files, &configured.home, base)?;
    if let (Some(path), Err(cause)) = (&configured.path, configured.config.check_names(&catalog)) {
        bail!("{}:{cause}", relative(path, base));
    }
    Ok((catalog, files))
}

/// The sides of the rules' own tests, which only a run that names them may fix.
fn tests_of(rule_files: &[PathBuf], named: &[PathBuf]) -> Vec<PathBuf> {
    let folders = BTreeSet::from_iter(rule_files.iter().filter_map(|file| file.parent()));
    let tests = folders.into_iter().flat_map(rule_files::tests_in);
    let sides = tests.flat_map(|test| SIDES.map(|side| test.join(side)));
    sides.filter(|side| !named.iter().any(|path| path.starts_with(side))).collect()
}

/// Those that run, and the opt-in rules that nothing has named.
fn chosen_codemods(
    args: &FixArgs,
    config: &Config,
    catalog: &Catalog,
) -> Result<(Vec<&'static Codemod>, Vec<&'static Codemod>)> {
    for (flag, names) in [("--only", &args.only), ("--skip", &args.skip)] {
        names.iter().try_for_each(|it| {
            catalog.find(it).map(drop).map_err(|why| anyhow!("{flag}: {why}"))
        })?;
    }
    let flagged = |list: &[String], name| list.iter().any(|it| it == name);
    let configured = |list: &[Spanned<String>], name| list.iter().any(|it| it.get_ref() == name);
    let is_skipped =
        |name| flagged(&args.skip, name) || args.only.is_empty() && configured(&config.skip, name);
    let is_plain = args.only.is_empty() && config.only.is_empty();
    let is_chosen = |codemod: &&Codemod| match args.only.is_empty() {
        true => is_plain && !codemod.opt_in || configured(&config.only, codemod.name),
        false => flagged(&args.only, codemod.name),
    };
    let (chosen, mut others): (Vec<_>, Vec<_>) =
        catalog.all().filter(|it| !is_skipped(it.name)).partition(is_chosen);
    others.retain(|codemod| is_plain && codemod.rules.is_some());
    Ok((chosen, others))
}

/// A `.gitignore` pattern that was written for `folder`, as read from its ancestor `top`.
fn rebased(pattern: &str, folder: &Path, top: &Path) -> String {
    let (negation, pattern) = pattern.split_at(usize::from(pattern.starts_with('!')));
    if !pattern.trim_end_matches('/').contains('/') || pattern.starts_with("**/") {
        return format!("{negation}{pattern}");
    }
    // Shell completion produces `./legacy` and absolute paths, which git would never match.
    let within = folder.to_str().and_then(|folder| pattern.strip_prefix(&format!("{folder}/")));
    let pattern = within.unwrap_or(pattern).trim_start_matches("./").trim_start_matches('/');
    if folder == top {
        return format!("{negation}/{pattern}");
    }
    format!("{negation}/{}/{pattern}", globset::escape(&relative(folder, top)))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::args::Cli;
    use crate::workspace::Fixture;

    #[test]
    fn guards_are_written_unless_the_file_says_otherwise() {
        let guards = |config| {
            let fixture = Fixture::new(&[("tffix.toml", config)]);
            let args = Cli::parse_from(["tffix"]).run.fixes;
            let resolved = RunConfig::resolve(&args, &[], &fixture.dir, Host::default());
            resolved.unwrap().engine_options().settings.guards
        };
        assert_eq!(["", "guards = true", "guards = false"].map(guards), [true, true, false]);
    }

    #[test]
    fn patterns_keep_their_meaning_from_a_higher_folder() {
        let from_top = |pattern| rebased(pattern, Path::new("/repo/env[1]"), Path::new("/repo"));
        assert_eq!(from_top("legacy/"), "legacy/");
        assert_eq!(from_top("**/old/*.tf"), "**/old/*.tf");
        assert_eq!(from_top("./legacy"), "/env[[]1[]]/legacy");
        assert_eq!(from_top("!/a/b"), "!/env[[]1[]]/a/b");
        assert_eq!(from_top("/repo/env[1]/a"), "/env[[]1[]]/a");
    }
}
