//! `move ADDRESS... --to FILE`: blocks go to another file of their module, byte for byte.

use std::path::Path;
use std::sync::Arc;

use super::edits::Edits;
use super::extract::Moving;
use super::proof::{self, Claim};
use super::{Outcome, Refactoring, Repository};
use crate::workspace::{Module, Tree, is_config_file};

pub fn move_to_file(
    repository: &Repository<'_>,
    dir: &Path,
    addresses: &[String],
    path: &Path,
) -> Result<Outcome, String> {
    let (group, module) = repository.module_at(dir)?;
    let name = repository.path(path);
    if let Some(why) = why_no_destination(&group.tree, module, path) {
        return Err(format!("{name} {why}"));
    }
    let mut moving = Moving::of(repository, (&group.tree, module), addresses)?;
    moving.blocks.retain(|block| block.file.path != path);
    moving.locals.retain(|local| local.file.path != path);
    if moving.blocks.is_empty() && moving.locals.is_empty() {
        return Err(format!("{} is in {name} already", moving.listed));
    }
    let mut edits = Edits::default();
    moving.carry(&mut edits, &Arc::clone, path, module.file(path))?;
    let changes = edits.finish()?;
    let subjects = vec![module.dir.clone()];
    let claim = Claim { changes: &changes, subjects, renamed: None, crosses_modules: false };
    let risks = proof::risks(repository, &claim)?;
    let summary = format!("move {} to {name}", moving.listed);
    let mut refactoring = Refactoring { summary, changes, ..Refactoring::default() };
    refactoring.consequences.risks = risks;
    Ok(repository.outcome(refactoring, Vec::new()))
}

/// As a clause that follows its name.
fn why_no_destination(tree: &Tree, module: &Module, path: &Path) -> Option<String> {
    let why = if path.parent() != Some(&module.dir) {
        "is not in the module's folder; to move blocks to another module, use `--to module.NAME`"
    } else if !is_config_file(path) {
        "is no file that Terraform reads"
    } else if tree.modules_with_file(path).len() > 1 {
        "is linked into several modules"
    } else if module.twin_of(path).is_some() {
        "has a `.tf` twin, which would lack the blocks"
    } else if !module.would_take_new_code(path) {
        "is a link, an override file, generated, JSON or hidden by a `.tofu` file"
    } else {
        return None;
    };
    Some(why.to_owned())
}
