//! A record of the findings that a repository lives with for now.
//!
//! An entry names a module's folder and a block in it, so it outlasts edits to the block, moves
//! between the module's files, and new callers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::args::FailOn;
use super::paths::existing;
use super::write::temporary_beside;
use crate::engine::{Finding, Level};
use crate::report::{block_address, level_name, relative};

const VERSION: u32 = 1;

pub struct Baseline {
    /// The folder of the file, which entries are relative to.
    home: PathBuf,
    /// By module folder and block.
    levels: BTreeMap<(String, String), Level>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Stored {
    findings: Vec<Entry<FailOn>>,
}

#[derive(Deserialize, Serialize)]
struct Entry<L> {
    module: String,
    block: String,
    level: L,
}

impl Baseline {
    /// Errors name the file relative to `base`.
    pub fn read(path: &Path, base: &Path) -> Result<Self> {
        let read = || {
            let text = std::fs::read_to_string(path)?;
            let text = text.trim_start_matches('\u{feff}');
            let Header { version } = serde_json::from_str(text).context("not a baseline")?;
            ensure!(version == VERSION, "baseline version {version} needs a newer tffix");
            serde_json::from_str::<Stored>(text).context("not a baseline")
        };
        let entries = read().with_context(|| relative(path, base))?.findings.into_iter();
        let levels = entries.map(|it| ((it.module, it.block), it.level.into())).collect();
        Ok(Self { home: home_of(path, base)?, levels })
    }

    /// A finding that has grown more severe than its entry is news.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.levels.get(&self.key(finding)).is_some_and(|&level| finding.level <= level)
    }

    /// Records `findings` in `path`. Entries stay for the modules that were not `examined`.
    pub fn record(
        path: &Path,
        findings: &[&Finding],
        examined: impl Fn(&Path) -> bool,
        base: &Path,
    ) -> Result<()> {
        let mut baseline = if path.exists() {
            Self::read(path, base)?
        } else {
            Self { home: home_of(path, base)?, levels: BTreeMap::new() }
        };
        let Self { home, levels } = &mut baseline;
        levels.retain(|(module, _), _| {
            home.join(module).canonicalize().is_ok_and(|it| !examined(&it))
        });
        for finding in findings {
            let level = baseline.levels.entry(baseline.key(finding)).or_insert(finding.level);
            *level = finding.level.max(*level);
        }
        baseline.write(path).with_context(|| relative(path, base))
    }

    fn key(&self, finding: &Finding) -> (String, String) {
        let path = &finding.location.file.path;
        (relative(path.parent().unwrap_or(path), &self.home), block_address(finding))
    }

    /// One entry to a line, sorted, so that diffs are small and branches merge.
    fn write(&self, path: &Path) -> Result<()> {
        let mut lines = Vec::new();
        for ((module, block), &level) in &self.levels {
            let entry =
                Entry { module: module.clone(), block: block.clone(), level: level_name(level) };
            lines.push(format!("\n    {}", serde_json::to_string(&entry)?));
        }
        let entries = lines.join(",");
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{entries}\n  ]\n}}\n");
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let like = path.metadata().ok();
        Ok(temporary_beside(&path, &text, like.as_ref())?.persist(&path)?)
    }
}

fn home_of(path: &Path, base: &Path) -> Result<PathBuf> {
    existing(path.parent().unwrap_or(path), base)
}
