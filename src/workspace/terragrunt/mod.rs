//! Terragrunt units, and the folders that their sources name.

mod cache;
mod unit;
mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
pub use unit::{CommandLineValue, ParseFile, ReadUnit, Unit, UnitInput};

use self::cache::Wanted;
use super::Host;
use super::file_name::ConfigName;
use super::locator::{Locator, resolve};
use super::mentions::mentioned_folders;
use super::reader::Reader;
use crate::problem::Problem;
use crate::syntax::{Expr, ExprKind, TemplatePart};

pub(super) struct FoundUnit {
    pub dir: PathBuf,
    /// The folder of its module. For a unit that does not parse, that which its text mentions.
    pub module_dir: Option<PathBuf>,
    /// The copy that Terragrunt has made for it, or for another unit with the same remote source.
    pub working_dir: Option<PathBuf>,
    pub is_borrowed: bool,
    /// Where tffix cannot work out its `source`: how the path ends, as far as that is written out.
    pub unresolved: Option<PathBuf>,
    pub unit: Result<Arc<Unit>, Problem>,
}

/// The units among `paths`, which leaves out the files that others include or read.
pub(super) fn units(
    paths: &BTreeSet<PathBuf>,
    (reader, locator): (&Reader, &Locator),
    (read_unit, host): (ReadUnit, &Host),
) -> Vec<FoundUnit> {
    // Terragrunt prefers the JSON form.
    let paths = paths.par_iter().filter(|it| !paths.contains(&it.with_added_extension("json")));
    let read = |path: &PathBuf| {
        let unit = read_unit(path, &|path| reader.parse_terragrunt(path), host);
        Some((path.clone(), FoundUnit::locate(path, unit.map(Arc::new), locator)?))
    };
    let mut units: Vec<_> = paths.filter_map(read).collect();
    let included: FxHashSet<_> = units
        .iter()
        .filter_map(|(_, found)| Some(found.unit.as_ref().ok()?.files.split_last()?.1))
        .flat_map(|includes| includes.iter().map(|file| file.path.clone()))
        .collect();
    units.retain(|(path, _)| !included.contains(path));
    let mut units = Vec::from_iter(units.into_iter().map(|(_, found)| found));
    share_downloads(&mut units);
    units
}

fn share_downloads(units: &mut [FoundUnit]) {
    let source = |found: &FoundUnit| found.unit.as_ref().ok()?.source.clone();
    // Terragrunt copies a unit's own code into its download.
    let has_code = |dir: &Path| {
        dir.read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| ConfigName::of(&it.path()).is_some())
    };
    let downloaded = units.iter().rev().filter(|it| it.module_dir == it.working_dir);
    let downloaded = downloaded.filter(|it| it.working_dir.is_some() && !has_code(&it.dir));
    let downloads: FxHashMap<_, _> =
        downloaded.filter_map(|it| Some((source(it)?, it.working_dir.clone()?))).collect();
    for found in units.iter_mut().filter(|it| it.module_dir.is_none()) {
        found.working_dir = source(found).and_then(|source| downloads.get(&source).cloned());
        (found.module_dir, found.is_borrowed) = (found.working_dir.clone(), true);
    }
}

impl FoundUnit {
    fn locate(path: &Path, unit: Result<Arc<Unit>, Problem>, locator: &Locator) -> Option<Self> {
        let dir = path.parent()?.to_owned();
        let (mut working_dir, mut unresolved) = (None, None);
        let module_dir = match &unit {
            Err(_) => mentioned_folders(path, &dir, locator).pop(),
            Ok(unit) => {
                let (local, wanted) = match (&unit.source, unit.source_argument()) {
                    (Some(source), _) => {
                        let plain = || Some(resolve(&dir, source)).filter(|it| it.is_dir());
                        let local = locator.locate(&dir, source).or_else(plain);
                        (local.clone(), Wanted::of(source, local.is_none()))
                    }
                    (None, Some(source)) => {
                        let subdir = unresolved.insert(written_ending(source.value())).clone();
                        (None, Wanted { package: None, query: None, subdir })
                    }
                    (None, None) => (Some(dir.clone()), Wanted::of("", false)),
                };
                working_dir = cache::working_dir(&dir, unit.download_dir.as_deref(), &wanted);
                local.or_else(|| working_dir.clone())
            }
        };
        Some(Self { dir, module_dir, working_dir, is_borrowed: false, unresolved, unit })
    }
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
