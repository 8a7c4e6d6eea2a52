//! Evaluates a Terragrunt unit: its includes, its source, its inputs and its `extra_arguments`.

mod extra_arguments;
mod file;
mod functions;
mod inputs;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use self::file::File;
use self::inputs::Inputs;
use super::Attributes;
use super::value::{Cause, Entries, Origin, Type, Value};
use crate::problem::Problem;
use crate::syntax::{Block, SourceFile};
use crate::workspace::{Host, ParseFile, Unit};

/// How many files one unit may evaluate. Files that read each other have no end.
const MOST_READS: usize = 200;

pub fn read_unit(path: &Path, parse: ParseFile<'_>, host: &Host) -> Result<Unit, Problem> {
    let (other_files, reads) = Default::default();
    let dir = path.parent().unwrap_or(path);
    let reading = Reading { dir, parse, host, other_files, reads };
    let config = reading.config(path)?;
    let text = |name: &str| Some(config.attributes.get(name)?.as_str()?.to_owned());
    let mut unit = Unit {
        source: text("source"),
        download_dir: text("download_dir").map(PathBuf::from),
        has_other_inputs: config.inputs.has_others,
        inputs: config.inputs.known.iter().map(|(name, it)| (name.clone(), it.into())).collect(),
        has_unread_values: config.may_generate_values,
        files: config.files,
        other_files: reading.other_files.take(),
        command_line: Vec::new(),
    };
    config.extra_arguments.iter().for_each(|(_, block)| extra_arguments::add(block, &mut unit));
    Ok(unit)
}

/// The work on one unit.
struct Reading<'a> {
    dir: &'a Path,
    parse: ParseFile<'a>,
    host: &'a Host,
    other_files: RefCell<Vec<Arc<SourceFile>>>,
    reads: Cell<usize>,
}

/// What a file says, by itself or with its includes.
#[derive(Default)]
struct Config {
    files: Vec<Arc<SourceFile>>,
    locals: Attributes,
    inputs: Inputs,
    /// `download_dir`, and the `source` of the `terraform` block.
    attributes: Attributes,
    extra_arguments: Vec<(SmolStr, Attributes)>,
    may_generate_values: bool,
}

fn opaque(name: &str) -> Value {
    Value::unknown(Type::Any, &Origin::unplaced(Cause::Unread, name))
}

impl Reading<'_> {
    fn config(&self, path: &Path) -> Result<Config, Problem> {
        self.reads.set(self.reads.get() + 1);
        let (source, dir) = ((self.parse)(path)?, path.parent().unwrap_or(path));
        let mut own = File::new(self, Arc::clone(&source), dir);
        let mut included = Vec::new();
        for include in source.body.blocks_of("include") {
            let (label, config) = (label(include), self.included(include, &mut own)?);
            own.exposed
                .insert(label, config.as_ref().map_or_else(|| opaque("include"), Config::value));
            let strategy = include.body.attribute("merge_strategy").map(|it| own.value(&it.value));
            included.push((config, strategy.unwrap_or_else(|| Value::string("shallow"))));
        }
        let mut config = own.config();
        for (parent, strategy) in included.into_iter().rev() {
            match (parent, strategy.as_str()) {
                (Some(parent), Some("shallow")) => config.merge_over(parent, false),
                (Some(parent), Some("deep")) => config.merge_over(parent, true),
                (parent, Some("no_merge")) => {
                    self.note(parent.map(|it| it.files).unwrap_or_default())
                }
                (parent, strategy) => {
                    let unread =
                        Config { inputs: Inputs::of(&opaque("")), ..parent.unwrap_or_default() };
                    config.merge_over(unread, strategy != Some("shallow"));
                }
            }
        }
        Ok(config)
    }

    /// Nothing where tffix cannot work out its path.
    fn included(&self, include: &Block, child: &mut File<'_>) -> Result<Option<Config>, Problem> {
        let path = include.body.attribute("path").map(|it| child.value(&it.value));
        let Some(path) = path.as_ref().and_then(Value::as_str) else { return Ok(None) };
        let path = child.path(path);
        let parent = (label(include), path.parent().unwrap_or(&path).to_owned());
        let mut file = File::new(self, (self.parse)(&path)?, &child.dir);
        file.parents.push(parent.clone());
        child.parents.push(parent);
        Ok(Some(file.config()))
    }

    /// The result of `read_terragrunt_config`.
    fn read(&self, path: &Path) -> Value {
        let config = (self.reads.get() < MOST_READS).then(|| self.config(path).ok()).flatten();
        let Some(config) = config else { return opaque("read_terragrunt_config()") };
        let value = config.value();
        self.note(config.files);
        value
    }

    fn note(&self, files: Vec<Arc<SourceFile>>) {
        self.other_files.borrow_mut().extend(files);
    }
}

fn label(block: &Block) -> SmolStr {
    block.labels.first().cloned().unwrap_or_default()
}

impl Config {
    fn merge_over(&mut self, mut parent: Config, is_deep: bool) {
        self.files.splice(..0, parent.files);
        self.inputs.merge_over(parent.inputs, is_deep);
        parent.attributes.extend(std::mem::take(&mut self.attributes));
        self.attributes = parent.attributes;
        for (name, block) in std::mem::replace(&mut self.extra_arguments, parent.extra_arguments) {
            match self.extra_arguments.iter_mut().find(|(other, _)| *other == name) {
                Some((_, replaced)) => *replaced = block,
                None => self.extra_arguments.push((name, block)),
            }
        }
        self.may_generate_values |= parent.may_generate_values;
    }

    /// As another file sees it.
    fn value(&self) -> Value {
        let source = self.attributes.get("source").map(|it| ("source".into(), it.clone()));
        let unread = ["dependency", "dependencies", "generate", "remote_state", "feature"];
        let mut entries = Entries::from_iter(unread.map(|name| (name.into(), opaque(name))));
        entries.extend([
            ("locals".into(), Value::object(self.locals.clone())),
            ("inputs".into(), self.inputs.value()),
            ("terraform".into(), Value::object(source.into_iter().collect())),
        ]);
        Value::object(entries)
    }
}
