//! The command line of `rename`, `move` and `moved`.

use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum, ValueHint};

use super::args::{FixArgs, InputArgs};

#[derive(Args)]
pub struct RenameArgs {
    /// A resource, a data source, module.NAME, var.NAME, local.NAME or output.NAME
    pub old: String,

    /// The same with another name, or only that name
    pub new: String,

    /// The folder of the module that declares it
    #[arg(long = "in", value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,

    #[command(flatten)]
    pub shared: RefactorArgs,
}

#[derive(Args)]
pub struct MoveArgs {
    /// Resources, data sources, calls and locals; to a file, variables and outputs too
    #[arg(value_name = "ADDRESS", required = true)]
    pub addresses: Vec<String>,

    /// A call of a local module, which may be new, or a file of this module
    #[arg(long, value_name = "module.NAME|FILE")]
    pub to: String,

    /// The folder of a new module, from DIR [default: modules/NAME]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub source: Option<String>,

    /// The folder of the module that declares them
    #[arg(long = "in", value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,

    #[command(flatten)]
    pub shared: RefactorArgs,
}

#[derive(Args)]
pub struct MovedArgs {
    /// Folders to examine; nothing outside them is written [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// The same as a PATH
    #[arg(long = "in", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dirs: Vec<PathBuf>,

    /// Compare with this git revision, and not with the states
    #[arg(long, value_name = "REV")]
    pub from: Option<String>,

    /// Remove the blocks of a root that all its deployments have applied
    #[arg(long, conflicts_with = "from")]
    pub prune: bool,

    /// Write nothing; exit with 1 if a move is missing, or with --prune if a block can go
    #[arg(long)]
    pub check: bool,

    #[command(flatten)]
    pub shared: RefactorArgs,
}

#[derive(Args)]
pub struct RefactorArgs {
    /// Write nothing; print the change as a patch for `git apply`
    #[arg(long)]
    pub dry_run: bool,

    /// Also write what rests on something tffix cannot check
    #[arg(long)]
    pub unsafe_fixes: bool,

    /// The form of the report
    #[arg(long, default_value = "text")]
    pub format: RefactorFormat,

    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,

    #[command(flatten)]
    pub inputs: InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RefactorFormat {
    Text,
    Json,
}

impl RefactorArgs {
    pub fn as_fix_args(&self) -> FixArgs {
        FixArgs {
            unsafe_fixes: self.unsafe_fixes,
            inputs: self.inputs.clone(),
            ..FixArgs::default()
        }
    }
}
