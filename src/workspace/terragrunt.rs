//! Terragrunt units, and the folders that their sources name.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::file_name::{TERRAGRUNT, TERRAGRUNT_JSON};
use super::locator::{Locator, resolve};
use super::mentions::mentioned_folders;
use super::reader::Reader;
use crate::problem::Problem;
use crate::syntax::{Call, Expr, ExprKind, SourceFile, TemplatePart};

/// How many expressions a unit's source and includes may take to work out.
const MAX_STEPS: u32 = 200;

pub(super) struct Unit {
    pub dir: PathBuf,
    /// The folder of its module. For a unit that does not parse, that which its text mentions.
    pub module_dir: Option<PathBuf>,
    /// Where tffix cannot work out its `source`: how the path ends, as far as that is written out.
    pub unresolved: Option<PathBuf>,
    /// The files that it includes, then its own.
    pub files: Result<Vec<Arc<SourceFile>>, Problem>,
}

pub(super) fn is_unit_file(path: &Path) -> bool {
    path.ends_with(TERRAGRUNT) || path.ends_with(TERRAGRUNT_JSON)
}

/// The units among `paths`, which leaves out the files that others include.
pub(super) fn units(paths: &BTreeSet<PathBuf>, reader: &Reader, locator: &Locator) -> Vec<Unit> {
    let mut units: Vec<_> =
        paths.par_iter().filter_map(|path| Some(unit(path.parent()?, reader, locator))).collect();
    let included: FxHashSet<_> = units
        .iter()
        .filter_map(|unit| Some(unit.files.as_ref().ok()?.split_last()?.1))
        .flat_map(|includes| includes.iter().map(|file| file.path.clone()))
        .collect();
    units.retain(|unit| !included.contains(&unit.dir.join(TERRAGRUNT)));
    units
}

fn unit(dir: &Path, reader: &Reader, locator: &Locator) -> Unit {
    let path = dir.join(TERRAGRUNT);
    let steps = Cell::new(0);
    let files = reader.parse_values(&path).and_then(|own| {
        let context = Context { unit: dir, file: &own, parent: dir, steps: &steps };
        let includes = own.body.blocks_of("include").filter_map(|include| {
            Some(resolve(dir, context.text(&include.body.attribute("path")?.value)?))
        });
        let includes = includes.map(|path| reader.parse_values(&path));
        includes.chain([Ok(Arc::clone(&own))]).collect::<Result<Vec<_>, _>>()
    });
    let located = match &files {
        Ok(files) => module_dir(dir, files, &steps, locator),
        Err(_) => Ok(mentioned_folders(&path, dir, locator).pop()),
    };
    let (module_dir, unresolved) = (located.clone().ok().flatten(), located.err());
    Unit { dir: dir.to_owned(), module_dir, unresolved, files }
}

/// Nothing for a remote module. An error is how a source that tffix cannot work out ends.
fn module_dir(
    unit: &Path,
    files: &[Arc<SourceFile>],
    steps: &Cell<u32>,
    locator: &Locator,
) -> Result<Option<PathBuf>, PathBuf> {
    let declared = files.iter().enumerate().rev().find_map(|(index, file)| {
        let mut blocks = file.body.blocks_of("terraform");
        Some((index, blocks.find_map(|block| block.body.attribute("source"))?))
    });
    let Some((index, source)) = declared else { return Ok(Some(unit.to_owned())) };
    let parent = files[if index + 1 == files.len() { 0 } else { index }].path.parent();
    let context = Context { unit, file: &files[index], parent: parent.unwrap_or(unit), steps };
    let source = context.text(&source.value).ok_or_else(|| written_ending(&source.value))?;
    Ok(locator
        .locate(unit, &source)
        .or_else(|| Some(resolve(unit, &source)).filter(|it| it.is_dir())))
}

/// `modules/app`, for `"${local.base}//modules/app?ref=v1"`.
fn written_ending(source: &Expr) -> PathBuf {
    let ExprKind::Template(parts) = &source.unwrapped().kind else { return PathBuf::new() };
    let mut ending = String::new();
    for part in parts {
        let TemplatePart::Literal(text) = part else {
            ending.clear();
            continue;
        };
        let (path, query) = text.split_once('?').unzip();
        ending += path.unwrap_or(text);
        if query.is_some() {
            break;
        }
    }
    // What stands before the first slash is the end of a name.
    ending.split('/').skip(1).filter(|name| !matches!(*name, "" | "." | "..")).collect()
}

/// Works out the strings that are built from literals, locals and Terragrunt's path functions.
struct Context<'a> {
    unit: &'a Path,
    file: &'a SourceFile,
    /// The folder of the included file.
    parent: &'a Path,
    steps: &'a Cell<u32>,
}

impl Context<'_> {
    fn text(&self, expr: &Expr) -> Option<String> {
        self.steps.set(Some(self.steps.get() + 1).filter(|&steps| steps <= MAX_STEPS)?);
        let expr = expr.unwrapped();
        match &expr.kind {
            ExprKind::String(text) => Some(text.to_string()),
            ExprKind::Template(parts) => parts
                .iter()
                .map(|part| match part {
                    TemplatePart::Literal(text) => Some(text.to_string()),
                    TemplatePart::Interpolation(expr) => self.text(expr),
                    _ => None,
                })
                .collect(),
            ExprKind::Call(call) => self.path(call)?.into_os_string().into_string().ok(),
            _ => {
                let ("local", [step]) = expr.as_reference()? else { return None };
                let name = step.attribute()?;
                let mut blocks = self.file.body.blocks_of("locals");
                self.text(&blocks.find_map(|block| block.body.attribute(name))?.value)
            }
        }
    }

    fn path(&self, call: &Call) -> Option<PathBuf> {
        let argument = || self.text(call.arguments.first()?).map(PathBuf::from);
        let repository = || self.unit.ancestors().find(|dir| dir.join(".git").exists());
        let down_from = |top: &Path| self.unit.strip_prefix(top).ok();
        let up_to = |top: &Path| Some(down_from(top)?.iter().map(|_| "..").collect::<PathBuf>());
        let or_here = |path: PathBuf| if path.as_os_str().is_empty() { ".".into() } else { path };
        Some(match call.name.as_str() {
            "get_terragrunt_dir" | "get_original_terragrunt_dir" => self.unit.to_owned(),
            "get_parent_terragrunt_dir" => self.parent.to_owned(),
            "get_repo_root" => repository()?.to_owned(),
            "get_path_to_repo_root" => or_here(up_to(repository()?)?),
            "get_path_from_repo_root" => or_here(down_from(repository()?)?.to_owned()),
            "path_relative_from_include" => or_here(up_to(self.parent)?),
            "path_relative_to_include" => or_here(down_from(self.parent)?.to_owned()),
            "dirname" => or_here(argument()?.parent()?.to_owned()),
            "basename" => argument()?.file_name()?.into(),
            "abspath" => resolve(self.unit, argument()?),
            "find_in_parent_folders" => {
                let name = if call.arguments.is_empty() { TERRAGRUNT.into() } else { argument()? };
                self.unit.ancestors().skip(1).map(|dir| dir.join(&name)).find(|it| it.exists())?
            }
            _ => return None,
        })
    }
}
