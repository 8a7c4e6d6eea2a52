//! The command line as typed.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use serde::Deserialize;

use super::refactor_args::{MoveArgs, MovedArgs, RenameArgs};
use crate::codemod::Catalog;
use crate::engine::Level;
use crate::workspace::Version;

const EXIT_STATUS: &str = "\
Exit status:
  0  Done
  1  --check found something
  2  Bad usage, or a file could not be read, parsed or written";

/// Finds and repairs each Terraform or OpenTofu count and for_each that "cannot be determined
/// until apply".
///
/// Writes the safe fixes under each PATH and reports the rest. It reads only source and state,
/// and without --pull-state needs no Terraform, credentials or network.
#[derive(Parser)]
#[command(name = "tffix", version, after_long_help = EXIT_STATUS)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArgs,
}

impl Cli {
    /// A folder that has the name of a newer command is a path, wherever the command line makes sense so.
    pub fn read() -> Self {
        let mut args = Vec::from_iter(std::env::args_os());
        let is_path = |it: &&mut OsString| {
            ["rename", "move", "moved", "test-rules"].iter().any(|name| it == name)
                && Path::new(it).exists()
        };
        if let Some(first) = args.get_mut(1).filter(is_path) {
            *first = Path::new(".").join(&*first).into();
        }
        let with_path = Self::try_parse_from(args)
            .ok()
            .filter(|it| it.run.paths.iter().all(|path| path.exists()));
        with_path.unwrap_or_else(Self::parse)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Keep pull requests open for the fixes, on GitHub, GitLab, Gitea or Forgejo
    ///
    /// Run it on a schedule, in a clone or with --repo or --org. It examines the base branch and
    /// leaves the working tree alone. The token comes from TFFIX_TOKEN, or else from GITHUB_TOKEN,
    /// GITLAB_TOKEN or GITEA_TOKEN.
    Pr(Box<PrArgs>),
    /// Rename a resource, a call, a variable, a local or an output, and every use of it
    Rename(Box<RenameArgs>),
    /// Move blocks into a local module, or to another file
    Move(Box<MoveArgs>),
    /// Write the `moved` blocks that an edit lacks, from a git revision or from the states
    Moved(Box<MovedArgs>),
    /// Check that the rules in a folder turn each `before` folder under it into its `after`
    TestRules(TestRulesArgs),
    /// List the codemods
    List(RuleArgs),
    /// Print a codemod's manual
    Explain {
        #[arg(value_parser = CodemodParser, hide_possible_values = true)]
        name: String,
        #[command(flatten)]
        rules: RuleArgs,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct RuleArgs {
    /// Add the codemods in this *.tffix.hcl file, or in those of this folder
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,

    /// Read settings from this file instead of the nearest tffix.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
pub struct TestRulesArgs {
    /// *.tffix.hcl files, or folders that have some [default: the `rules` of tffix.toml, or .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Write what the rules give to each `after` folder
    #[arg(long)]
    pub update: bool,
}

#[derive(Args)]
pub struct RunArgs {
    /// Files and folders to fix; nothing outside them is written [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Write nothing; print the fixes as a patch for `git apply`
    #[arg(long)]
    pub dry_run: bool,

    /// Write nothing; exit with 1 if a plan would fail
    #[arg(long)]
    pub check: bool,

    /// Check, failing from this level up [default: error]
    #[arg(long, value_name = "LEVEL")]
    pub fail_on: Option<FailOn>,

    /// Ask before each fix
    #[arg(long, short, conflicts_with_all = ["check", "fail_on"])]
    pub interactive: bool,

    /// Keep only the findings that files changed since this git revision have a part in
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,

    /// Work on the errors in this output of `plan`, as text or JSON; `-` is stdin
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub plan_log: Option<PathBuf>,

    /// Where only a downloaded module can be fixed, copy it into DIR, fix the copy and call that
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub vendor: Option<PathBuf>,

    /// Fix nothing; record today's findings in FILE, for --baseline
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["dry_run", "check", "fail_on", "interactive", "changed_since", "format", "plan_log", "vendor"])]
    pub write_baseline: Option<PathBuf>,

    /// The form of the report
    #[arg(long, default_value = "text")]
    pub format: Format,

    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,

    #[command(flatten)]
    pub fixes: FixArgs,
}

impl RunArgs {
    /// The flags that another run needs to arrive at the same fixes, but for `--unsafe-fixes`.
    pub fn choices(&self) -> Vec<String> {
        let FixArgs { only, skip, rules, baseline, inputs, .. } = &self.fixes;
        let InputArgs { state, var_file, exclude, config, .. } = inputs;
        let paths =
            |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|it| it.display().to_string()));
        let with_values = [
            ("--only", only.clone()),
            ("--skip", skip.clone()),
            ("--rules", paths(rules)),
            ("--state", state.clone()),
            ("--var-file", paths(var_file)),
            (
                "--terraform-version",
                inputs.terraform_version.iter().map(Version::to_string).collect(),
            ),
            ("--provider-schema", paths(&inputs.provider_schema)),
            ("--exclude", exclude.clone()),
            ("--baseline", paths(baseline.as_slice())),
            ("--config", paths(config.as_slice())),
            ("--plan-log", paths(self.plan_log.as_slice())),
        ];
        let switches =
            [("--pull-state", inputs.pull_state), ("--no-baseline", self.fixes.no_baseline)];
        let switches =
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned());
        let with_values = with_values.into_iter().flat_map(|(flag, values)| {
            values.into_iter().flat_map(move |value| [flag.to_owned(), value])
        });
        with_values.chain(switches).collect()
    }
}

#[derive(Args)]
pub struct PrArgs {
    /// Files and folders to fix [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub bot: crate::bot::Arguments,

    #[command(flatten)]
    pub fixes: FixArgs,
}

// The flags that decide which fixes there are. Every command that fixes takes them.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Choosing fixes")]
pub struct FixArgs {
    /// Also apply fixes that rest on something tffix cannot check
    #[arg(long)]
    pub unsafe_fixes: bool,

    /// Also report and fix what plans today but fails once a caller changes
    #[arg(long)]
    pub preventive: bool,

    /// Run only these codemods (see `tffix list`); an opt-in one runs only when named
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = CodemodParser, hide_possible_values = true)]
    pub only: Vec<String>,

    /// Do not run these codemods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = CodemodParser, hide_possible_values = true)]
    pub skip: Vec<String>,

    /// Add the codemods in this *.tffix.hcl file, or in those of this folder
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,

    /// Leave out the findings recorded in this file
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Do not use the baseline that tffix.toml names
    #[arg(long, conflicts_with = "baseline")]
    pub no_baseline: bool,

    #[command(flatten)]
    pub inputs: InputArgs,
}

// What tffix reads besides the code. Every command that evaluates it takes these.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Inputs")]
pub struct InputArgs {
    /// State from `terraform state pull` or `terraform show -json`; `-` is stdin
    ///
    /// Repeat it as ROOT=FILE for several roots. A root without one uses its own
    /// terraform.tfstate. State is only ever read.
    #[arg(long, value_name = "[ROOT=]FILE", value_hint = ValueHint::FilePath)]
    pub state: Vec<String>,

    /// Fetch the states that fixes need, with terraform, tofu or terragrunt
    ///
    /// It lists each backend's workspaces too. It works in a private data folder, and keeps the
    /// states in memory.
    #[arg(long)]
    pub pull_state: bool,

    /// Input values that the plan is run with; a later file wins
    #[arg(long, value_name = "FILE")]
    pub var_file: Vec<PathBuf>,

    /// The Terraform version that runs the plan
    #[arg(long, value_name = "VERSION")]
    pub terraform_version: Option<Version>,

    /// The output of `terraform providers schema -json`, for providers that tffix lacks
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub provider_schema: Vec<PathBuf>,

    /// Leave out paths that match this .gitignore-style pattern
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,

    /// Read settings from this file instead of the nearest tffix.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Error,
    Warning,
    Latent,
    Note,
}

impl From<FailOn> for Level {
    fn from(level: FailOn) -> Self {
        match level {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
            FailOn::Latent => Self::Latent,
            FailOn::Note => Self::Note,
        }
    }
}

/// Takes any name, as the user's rules are not read yet, and offers the built-in ones to completions.
#[derive(Clone)]
struct CodemodParser;

impl TypedValueParser for CodemodParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        // Lazily, as clap asks on every run and the packs would have to be read.
        let all = std::iter::once_with(|| Vec::from_iter(Catalog::built_in().all())).flatten();
        Some(Box::new(all.map(|it| PossibleValue::new(it.name).help(it.summary))))
    }
}
