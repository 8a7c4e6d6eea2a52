//! Looks for a name where no configuration is: in scripts, pipelines and the environment.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regex::Regex;

use super::data_dir::holds_downloads;
use super::reader::read_text;

/// Each file under `top` that git does not ignore, with the line of its first match. Sorted.
pub fn search_repository(top: &Path, pattern: &Regex) -> Vec<(PathBuf, usize)> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).filter_entry(|it| it.file_name() != ".git" && !holds_downloads(it.path()));
    let first_match = |entry: ignore::DirEntry| {
        let text = read_text(entry.path()).ok()?;
        Some((entry.into_path(), text[..pattern.find(&text)?.start()].matches('\n').count() + 1))
    };
    let mut found = Vec::from_par_iter(walk.build().flatten().par_bridge().filter_map(first_match));
    found.sort();
    found
}

pub fn is_set_in_environment(variable: &str) -> bool {
    std::env::var_os(format!("TF_VAR_{variable}")).is_some()
}
