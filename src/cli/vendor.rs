//! The copies of downloads that `--vendor` makes.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::edit::FileChange;
use crate::engine::{Outcome, Vendored};
use crate::report::Action;
use crate::workspace::{is_download, relative, relative_path};

const ORIGIN: &str = "VENDORED.md";

pub struct ModuleCopy {
    pub dir: PathBuf,
    source: String,
    files: Vec<CopiedFile>,
    /// What the fixes change, by the paths in the copy.
    pub edits: Vec<FileChange>,
}

struct CopiedFile {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Only where a new file would not get them.
    permissions: Option<Permissions>,
}

/// The folder that `--vendor` names, with links resolved as far as it exists.
pub fn folder(name: &Path, base: &Path) -> Result<PathBuf> {
    let path = base.join(name);
    let existing = path
        .ancestors()
        .find_map(|it| Some((it.canonicalize().ok()?, path.strip_prefix(it).ok()?)));
    let (real, rest) = existing.context("--vendor: the current folder is gone")?;
    let name = name.display();
    ensure!(real.is_dir(), "--vendor {name}: {} is a file", relative(&real, base));
    ensure!(
        !rest.iter().any(|it| it == ".."),
        "--vendor {name}: `..` follows a folder that does not exist"
    );
    let folder: PathBuf = real.iter().chain(rest).collect();
    ensure!(!is_download(&folder), "--vendor {name}: `terraform init` owns that folder");
    Ok(folder)
}

/// Reads the downloads that `outcome` copies.
pub fn read(outcome: &Outcome, base: &Path) -> Result<Vec<ModuleCopy>> {
    let read = |copy: &Vendored| {
        let package = &copy.package;
        let mut edits = copy.changes.clone();
        edits.iter_mut().for_each(|change| change.path = package.in_copy(&change.path));
        let files =
            files(copy).with_context(|| format!("cannot copy {}", relative(&package.dir, base)))?;
        Ok(ModuleCopy { dir: package.copy.clone(), source: package.source.clone(), files, edits })
    };
    outcome.vendored.iter().map(read).collect()
}

/// Those of the download with the fixes made, and the note of where they came from.
fn files(copy: &Vendored) -> io::Result<Vec<CopiedFile>> {
    let Vendored { package, changes, .. } = copy;
    let is_mentioned = |name: &str| {
        let mut lines = copy.code.iter().flat_map(|file| file.text.lines());
        lines.any(|line| line.contains("path.module") && line.contains(&format!("/{name}")))
    };
    let text = |path: &Path, text: String| CopiedFile {
        path: package.in_copy(path),
        bytes: text.into(),
        permissions: None,
    };
    let mut files = Vec::new();
    for path in package.files(&copy.modules, is_mentioned)? {
        let real = path.canonicalize()?;
        files.push(match changes.iter().find(|change| change.path == real) {
            Some(change) => text(&path, change.after()),
            None => CopiedFile {
                permissions: Some(fs::metadata(&real)?.permissions()).filter(is_executable),
                bytes: fs::read(&real)?,
                path: package.in_copy(&path),
            },
        });
    }
    let new = changes.iter().filter(|change| change.before.is_none());
    files.extend(new.map(|change| text(&change.path, change.after())));
    files.retain(|file| file.path != package.copy.join(ORIGIN));
    files.push(text(&package.dir.join(ORIGIN), origin(copy)));
    Ok(files)
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn is_executable(permissions: &Permissions) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(permissions) & 0o111 != 0;
    #[cfg(not(unix))]
    false
}

/// The names come from the user's files, so they stand in a block of code.
fn origin(Vendored { package, summaries, .. }: &Vendored) -> String {
    let version = package.version.iter().map(|version| format!("version: {version}"));
    let fixes = summaries.iter().map(|summary| format!("fix:     {summary}"));
    let lines = [format!("source:  {}", package.source)].into_iter().chain(version).chain(fixes);
    let lines: String =
        lines.map(|line| format!("    {}\n", line.replace(['\r', '\n'], " "))).collect();
    format!(
        "# A patched copy\n\n\
         `tffix --vendor` copied this module, without its examples and tests, and made the fixes below.\n\
         The module's own licence still applies.\n\n\
         {lines}"
    )
}

impl CopiedFile {
    /// Nothing for a file that a patch cannot make: an empty, a binary or an executable one.
    fn as_change(&self) -> Option<FileChange> {
        let text =
            str::from_utf8(&self.bytes).ok().filter(|it| !it.is_empty() && !it.contains('\0'))?;
        self.permissions.is_none().then(|| FileChange::new(self.path.clone(), None, text))
    }

    fn is_licence(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        ["LICENSE", "LICENCE", "COPYING", "UNLICENSE"].iter().any(|start| name.starts_with(start))
    }
}

impl ModuleCopy {
    pub fn as_new_files(&self) -> impl Iterator<Item = FileChange> {
        self.files.iter().filter_map(CopiedFile::as_change)
    }

    /// Makes its folder with all of its files, or makes nothing.
    pub fn write(&self) -> io::Result<()> {
        let parent = self.dir.parent().unwrap_or(&self.dir);
        fs::create_dir_all(parent)?;
        let staged =
            tempfile::Builder::new().prefix(".tffix-").suffix(".tmp").tempdir_in(parent)?;
        let staged_dir = staged.path().join("copy");
        for file in &self.files {
            let path = staged_dir.join(relative_path(&file.path, &self.dir));
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(&path, &file.bytes)?;
            file.permissions.iter().try_for_each(|it| fs::set_permissions(&path, it.clone()))?;
        }
        fs::rename(staged_dir, &self.dir)
    }

    /// What the user must know of it, as sentences.
    pub fn remarks(&self, action: &Action, base: &Path) -> Vec<String> {
        let (source, dir) = (&self.source, relative(&self.dir, base));
        let mut remarks = vec![match action {
            Action::Write(_) if !self.dir.exists() => return Vec::new(),
            Action::Write(_) => {
                format!("Copied {source} to {dir}. Run `init` again before the next plan.")
            }
            Action::Check | Action::Preview => format!("It also copies {source} to {dir}."),
        }];
        if !self.files.iter().any(CopiedFile::is_licence) {
            remarks.push(format!("{source} has no licence file: check that you may copy it."));
        }
        let lacking = self.files.iter().filter(|file| file.as_change().is_none());
        let lacking = Vec::from_iter(lacking.map(|file| relative(&file.path, base))).join(", ");
        if matches!(action, Action::Preview) && !lacking.is_empty() {
            remarks.push(format!(
                "A patch cannot hold empty, binary or executable files, so it lacks {lacking}."
            ));
        }
        remarks
    }
}
