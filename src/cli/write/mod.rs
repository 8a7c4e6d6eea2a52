//! Writes the accepted fixes. Files that fixes join form a unit, which lands whole or not at all.

mod lock;
mod transaction;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use signal_hook::{consts, flag};

pub use transaction::temporary_beside;

use super::paths::common_ancestor;
use super::secret_moves;
use super::vendor::ModuleCopy;
use crate::edit::FileChange;
use crate::engine::{Fix, Move, Outcome};
use crate::problem::Problem;
use crate::report::Written;

#[derive(Default)]
struct Unit<'a> {
    changes: Vec<&'a FileChange>,
    copies: Vec<&'a ModuleCopy>,
    fixes: Vec<&'a Fix>,
    secret_moves: Vec<&'a Move>,
}

/// Writes `outcome.changes` and `copies`, and adds what went wrong to its problems. `paths` are those of the run.
pub fn write(outcome: &mut Outcome, copies: &[ModuleCopy], paths: &[PathBuf]) -> Result<Written> {
    let (written, problems) = write_units(&units(outcome, copies), paths)?;
    outcome.problems.extend(problems);
    Ok(written)
}

/// Writes all of `changes` or none, and gives what went wrong.
pub fn write_whole(
    changes: &[FileChange],
    secret_moves: &[Move],
    paths: &[PathBuf],
) -> Result<(Written, Vec<Problem>)> {
    let (changes, secret_moves) = (changes.iter().collect(), secret_moves.iter().collect());
    write_units(&[Unit { changes, secret_moves, ..Unit::default() }], paths)
}

fn write_units(units: &[Unit<'_>], paths: &[PathBuf]) -> Result<(Written, Vec<Problem>)> {
    let changes = units.iter().flat_map(|unit| &unit.changes);
    let folders: Vec<_> = changes.filter_map(|it| Some(it.path.parent()?.to_owned())).collect();
    let _lock = (!folders.is_empty()).then(|| lock::lock(common_ancestor(&folders)));
    let signals = Signals::defer().context("cannot prepare for signals")?;
    let results: Vec<_> = units.par_iter().map(|unit| land(unit, paths, &signals)).collect();
    signals.resume();

    let mut written = Written::default();
    let mut problems = Vec::new();
    for (unit, result) in units.iter().zip(results) {
        match result {
            Ok(script) => {
                written.file_count += unit.changes.len();
                written.move_scripts.extend(script);
            }
            Err(failures) => {
                written.failed_fixes.extend(unit.fixes.iter().map(|fix| fix.id));
                problems.extend(failures);
            }
        }
    }
    Ok((written, problems))
}

/// Returns the script of the unit's secret moves, if it has any.
fn land(
    unit: &Unit,
    paths: &[PathBuf],
    signals: &Signals,
) -> Result<Option<PathBuf>, Vec<Problem>> {
    let moves = &unit.secret_moves;
    // The script comes first: without it, the new keys would replace what is deployed.
    let script = (!moves.is_empty()).then(|| secret_moves::stage(moves, paths)).transpose();
    let script = script.map_err(|error| {
        let cause = format!("not written: cannot save its `state mv` commands: {error}");
        vec![Problem::new(unit.changes.first().map_or(&paths[0], |it| &it.path), cause)]
    })?;
    // Nothing reads a copy until its call is changed.
    let mut copied = Vec::new();
    let copies = unit.copies.iter().try_for_each(|copy| {
        copy.write()
            .map_err(|error| vec![Problem::new(&copy.dir, format!("not written: {error}"))])?;
        copied.push(&copy.dir);
        Ok(())
    });
    let commit = |()| transaction::commit(&unit.changes, || signals.arrived.load(Ordering::SeqCst));
    copies.and_then(commit).map_err(|mut problems| {
        let left =
            copied.into_iter().filter_map(|dir| Some((dir, std::fs::remove_dir_all(dir).err()?)));
        problems.extend(
            left.map(|(dir, error)| Problem::new(dir, format!("cannot remove it: {error}"))),
        );
        problems
    })?;
    Ok(script.map(|mut script| {
        script.disable_cleanup(true);
        script.to_path_buf()
    }))
}

/// The connected parts of the graph of files and accepted fixes, in the order of their first files.
fn units<'a>(outcome: &'a Outcome, copies: &'a [ModuleCopy]) -> Vec<Unit<'a>> {
    // A copy is written whole, so it counts as one file.
    let node = |change: &'a FileChange| {
        copies
            .iter()
            .map(|copy| &*copy.dir)
            .find(|dir| change.path.starts_with(dir))
            .unwrap_or(&change.path)
    };
    let mut unplaced_copies: FxHashMap<&Path, _> = copies.iter().map(|it| (&*it.dir, it)).collect();
    let mut unplaced: FxHashMap<&Path, _> =
        outcome.changes.iter().map(|it| (&*it.path, it)).collect();
    let mut fixes_of = FxHashMap::<&Path, Vec<&Fix>>::default();
    let mut unplaced_fixes = FxHashSet::default();
    for fix in outcome.findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        if fix.accepted && unplaced_fixes.insert(fix.id) {
            fix.changes.iter().for_each(|it| fixes_of.entry(node(it)).or_default().push(fix));
        }
    }

    let mut units = Vec::new();
    for first in &outcome.changes {
        let mut unit = Unit::default();
        let mut pending = vec![&*first.path];
        while let Some(path) = pending.pop() {
            unit.changes.extend(unplaced.remove(path));
            unit.copies.extend(unplaced_copies.remove(path));
            for fix in fixes_of.remove(path).unwrap_or_default() {
                if unplaced_fixes.remove(&fix.id) {
                    unit.fixes.push(fix);
                    pending.extend(fix.changes.iter().map(node));
                }
            }
        }
        if !unit.changes.is_empty() {
            unit.changes.sort_by_key(|change| &change.path);
            unit.fixes.sort_by_key(|fix| fix.id);
            unit.secret_moves = unit.fixes.iter().flat_map(|fix| &fix.secret_moves).collect();
            units.push(unit);
        }
    }
    units
}

/// While files are written, a request to stop is noted instead of ending the process.
#[derive(Default)]
struct Signals {
    arrived: Arc<AtomicBool>,
    resumed: Arc<AtomicBool>,
}

impl Signals {
    fn defer() -> std::io::Result<Self> {
        let signals = Self::default();
        #[cfg(unix)]
        let stops = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
        #[cfg(not(unix))]
        let stops = [consts::SIGINT, consts::SIGTERM];
        for signal in stops {
            flag::register_conditional_default(signal, Arc::clone(&signals.resumed))?;
            flag::register(signal, Arc::clone(&signals.arrived))?;
        }
        // Once this is caught, passing the limit on file sizes is an ordinary failed write.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::<AtomicBool>::default())?;
        Ok(signals)
    }

    fn resume(&self) {
        self.resumed.store(true, Ordering::SeqCst);
    }
}
