//! Moves whose old key is a secret, which a `moved` block would publish.

use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::TempPath;

use super::paths::repository_of;
use crate::engine::Move;
use crate::report::shell_word;

const HEADER: &str = "\
#!/bin/sh
# Run this once, before the next apply, and then delete it: it holds secrets.
set -e
";

/// Selecting another backend must not change the one that the user has selected.
const PRIVATE_DATA: &str = "\
TF_DATA_DIR=$(mktemp -d)
export TF_DATA_DIR
trap 'rm -rf \"$TF_DATA_DIR\"' EXIT
";

/// Writes `moves` as commands, in a new file that only the user can read. It lies outside `paths`
/// and their repositories, and is deleted again unless the caller keeps it.
pub fn stage(moves: &[&Move], paths: &[PathBuf]) -> io::Result<TempPath> {
    let is_outside = |folder: &PathBuf| {
        !paths.iter().any(|path| folder.starts_with(repository_of(path).unwrap_or(path)))
    };
    let candidates = [Some(std::env::temp_dir()), std::env::home_dir()];
    let folder =
        candidates.iter().flatten().filter_map(|it| it.canonicalize().ok()).find(is_outside);
    let folder =
        folder.ok_or_else(|| io::Error::other("set TMPDIR to a folder outside the tree"))?;

    let mut file =
        tempfile::Builder::new().prefix("tffix-moves-").suffix(".sh").tempfile_in(folder)?;
    let mut script = HEADER.to_owned();
    for moves in moves.chunk_by(|first, second| first.invocation == second.invocation) {
        let invocation = &moves[0].invocation;
        let command = |Move { from, to, .. }: &&Move| {
            let addresses = [from, to].map(|it| shell_word(&it.to_string()).into_owned().into());
            invocation.command(None, ["state".into(), "mv".into()].into_iter().chain(addresses))
                + "\n"
        };
        let commands: String = moves.iter().map(command).collect();
        script += &match invocation.init_command(None) {
            Some(init) => format!("(\n{PRIVATE_DATA}{init}\n{commands})\n"),
            None => commands,
        };
    }
    file.write_all(script.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
