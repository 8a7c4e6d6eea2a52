//! What a Terragrunt unit says, once its includes are merged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use crate::problem::Problem;
use crate::syntax::SourceFile;
use crate::workspace::{Argument, Host};

pub type ParseFile<'a> = &'a dyn Fn(&Path) -> Result<Arc<SourceFile>, Problem>;

/// Evaluates the unit in a file. That takes the evaluator, which is a later stage.
pub type ReadUnit = fn(&Path, ParseFile<'_>, &Host) -> Result<Unit, Problem>;

#[derive(Default)]
pub struct Unit {
    /// The files that it merges, then its own.
    pub files: Vec<Arc<SourceFile>>,
    /// Those that it only takes values from.
    pub other_files: Vec<Arc<SourceFile>>,
    /// The value of its `source`, if it has one that tffix can work out.
    pub source: Option<String>,
    pub download_dir: Option<PathBuf>,
    pub inputs: BTreeMap<SmolStr, UnitInput>,
    /// It may set any variable that is not among `inputs`.
    pub has_other_inputs: bool,
    /// From its `extra_arguments`; a later one wins.
    pub command_line: Vec<CommandLineValue>,
    /// It may pass values that beat all of the above, and that tffix cannot read.
    pub has_unread_values: bool,
}

/// Terragrunt works out all of a unit before the plan, so nothing in it is apply-time.
pub enum UnitInput {
    Primitive(serde_json::Value),
    List(Vec<UnitInput>),
    Object(BTreeMap<SmolStr, UnitInput>),
    /// Such as the output of a `dependency`, by the name of where it comes from.
    Opaque(SmolStr),
}

pub enum CommandLineValue {
    /// The path may be relative to the folder that Terraform runs in.
    VarFile { path: PathBuf, is_required: bool },
    /// What follows `-var`.
    Var(String),
}

impl Unit {
    pub fn source_argument(&self) -> Option<Argument<'_>> {
        self.files.iter().rev().find_map(|file| {
            let mut blocks = file.body.blocks_of("terraform");
            Some(Argument { file, attribute: blocks.find_map(|it| it.body.attribute("source"))? })
        })
    }

    /// Whether it has a block, or the same as an attribute, of that name.
    pub fn has(&self, name: &str) -> bool {
        let has = |file: &Arc<SourceFile>| {
            file.body.attribute(name).is_some() || file.body.blocks_of(name).next().is_some()
        };
        self.files.iter().any(has)
    }
}
