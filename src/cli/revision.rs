//! How the working tree differs from a git revision.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace::{Contents, Overlay};

/// The modes of a file that is neither a link nor a submodule.
const REGULAR: [&str; 2] = ["100644", "100755"];

/// A commit of the repository around some path.
pub struct Revision {
    pub top: PathBuf,
    pub commit: String,
}

/// A file in a commit.
pub struct Entry {
    mode: String,
    object: String,
}

impl Revision {
    pub fn find(revision: &str, path: &Path) -> Result<Self> {
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
        let top = git(folder, &["rev-parse", "--show-toplevel"])?;
        let top = Path::new(top.trim_end_matches('\n')).canonicalize()?;
        let wanted = format!("{revision}^{{commit}}");
        let commit = match git(&top, &["rev-parse", "--verify", "--end-of-options", &wanted]) {
            // A hook runs before the first commit too, when every file is new.
            Err(_) if revision == "HEAD" => git(&top, &["hash-object", "-t", "tree", "--stdin"]),
            commit => commit,
        };
        let commit = commit.ok().context("no such commit; a shallow clone may need to fetch it")?;
        Ok(Self { top, commit: commit.trim().to_owned() })
    }

    /// The commit where the work tree left this one's branch.
    pub fn fork(self) -> Self {
        // A shallow clone has both commits, but not the history that joins them.
        let fork = git(&self.top, &["merge-base", &self.commit, "HEAD"]).unwrap_or(self.commit);
        Self { commit: fork.trim().to_owned(), ..self }
    }

    /// Each file that is other in the work tree, untracked ones included, as the commit has it.
    pub fn changes(&self) -> Result<Vec<(PathBuf, Option<Entry>)>> {
        let edited = git(
            &self.top,
            &["diff", "--raw", "--no-abbrev", "--no-renames", "-z", &self.commit, "--"],
        )?;
        let untracked = git(&self.top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        let fields = Vec::from_iter(edited.split_terminator('\0'));
        let edited = fields.as_chunks().0.iter().filter_map(|[status, name]| {
            let [mode, _, object, ..] =
                Vec::from_iter(status.trim_start_matches(':').split(' '))[..]
            else {
                return None;
            };
            Some((
                self.top.join(name),
                (mode != "000000").then(|| Entry { mode: mode.into(), object: object.into() }),
            ))
        });
        // One that is no longer tracked is in both lists, and the later counts.
        Ok(untracked
            .split_terminator('\0')
            .map(|name| (self.top.join(name), None))
            .chain(edited)
            .collect())
    }
}

/// The files that differ, as `revision` of the repository around `path` has them.
pub fn files_at(revision: &str, path: &Path) -> Result<Overlay> {
    let revision = Revision::find(revision, path)?;
    let mut git = Command::new("git");
    git.current_dir(&revision.top).args(["cat-file", "--batch"]);
    let mut git =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot run git")?;
    let (mut input, output) = git.stdin.take().zip(git.stdout.take()).context("cannot run git")?;
    let mut output = BufReader::new(output);
    let mut read = |object: &str| -> Result<Contents> {
        input.write_all(format!("{object}\n").as_bytes())?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header.trim().rsplit(' ').next().and_then(|it| it.parse::<usize>().ok());
        let mut bytes = vec![0; size.with_context(|| format!("git has no object {object}"))? + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes.into())
    };
    let file = |(path, was): (PathBuf, Option<Entry>)| match was {
        None => Some(Ok((path, None))),
        Some(Entry { mode, object }) => {
            REGULAR.contains(&&*mode).then(|| Ok((path, Some(read(&object)?))))
        }
    };
    let files = revision.changes().and_then(|all| all.into_iter().filter_map(file).collect());
    drop(input);
    git.wait()?;
    files
}

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let output = Command::new("git").current_dir(folder).args(args).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
