//! What the test crates share: a temporary tree, and running tffix and git in it.
//! A crate takes it with `#[path = "../support/mod.rs"] mod support;`.
#![allow(dead_code, reason = "each test crate uses a part")]

pub mod downloads;
pub mod example;
pub mod verdicts;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The contents of a tree, by relative path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A temporary folder, which goes when this does.
pub struct Sandbox {
    /// With links resolved.
    pub dir: PathBuf,
    _guard: TempDir,
}

impl Sandbox {
    /// Each file is a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let guard = TempDir::new().unwrap();
        let sandbox = Self { dir: guard.path().canonicalize().unwrap(), _guard: guard };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn with_files(files: &Files) -> Self {
        let sandbox = Self::new(&[]);
        files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// Creates the folders on the way.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.place_for(name), contents).unwrap();
    }

    #[cfg(unix)]
    pub fn symlink(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.place_for(name)).unwrap();
    }

    fn place_for(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect(name)
    }

    pub fn files(&self) -> Files {
        read_tree(&self.dir)
    }

    /// Runs tffix at the top of the tree.
    pub fn tffix(&self, args: &[&str]) -> Run {
        Run::of(self.tffix_command().args(args), "")
    }

    /// For a run that needs another folder, more variables or its own pipes.
    /// The last name of each block that `--check` has an error for, in the report's order.
    pub fn failing(&self, args: &[&str]) -> Vec<String> {
        let report = self.tffix(&[&["--check", "--format=json"], args].concat()).json();
        assert_eq!(report["problems"], serde_json::json!([]));
        let errors =
            report["findings"].as_array().unwrap().iter().filter(|it| it["level"] == "error");
        errors
            .map(|it| it["address"].as_str().unwrap().rsplit('.').next().unwrap().to_owned())
            .collect()
    }

    pub fn tffix_command(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_tffix"))
    }

    /// A command at the top of the tree, out of reach of the developer's own settings.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            let prefixes = ["GIT", "GH_", "FORGEJO_", "TF_", "TFFIX_", "CLICOLOR"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.dir).envs([
            ("NO_COLOR", "1"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]);
        command
    }

    /// Runs git, which must succeed, and returns what it printed without the last line end.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        let run = Run::of(self.command("git").args(identity).args(args), "");
        run.exits(0).stdout.trim_end().to_owned()
    }

    /// Makes the tree a repository, with everything committed on `main`.
    pub fn init_git(&self) {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.commit("Start");
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
    }

    #[track_caller]
    pub fn git_apply(&self, patch: &str) {
        Run::of(self.command("git").arg("apply"), patch).exits(0);
    }
}

/// Every file under `dir` but those in `.git`. A link to a file counts as that file.
pub fn read_tree(dir: &Path) -> Files {
    let mut walk = ignore::WalkBuilder::new(dir);
    let entries = walk.standard_filters(false).filter_entry(|it| it.file_name() != ".git").build();
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let name = |path: &Path| path.strip_prefix(dir).unwrap().to_string_lossy().replace('\\', "/");
    paths.map(|path| (name(&path), std::fs::read(&path).unwrap())).collect()
}

/// Fails with a diff, which `assert_eq!` on bytes would not give.
#[track_caller]
pub fn assert_same_files(expected: &Files, actual: &Files, otherwise: &str) {
    for name in expected.keys().chain(actual.keys()).collect::<BTreeSet<_>>() {
        let text = |files: &Files| match files.get(name) {
            Some(bytes) => String::from_utf8_lossy(bytes).replace('\r', "<CR>"),
            None => "<no such file>".to_owned(),
        };
        let (old, new) = (text(expected), text(actual));
        let diff = || similar::TextDiff::from_lines(&old, &new).unified_diff().to_string();
        assert!(expected.get(name) == actual.get(name), "{otherwise}: {name}\n{}", diff());
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Run {
    pub command: String,
    /// Nothing if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &str) -> Run {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let output = command.stdin(input).output().expect(&line);
        Run {
            command: line,
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        let Run { command, stdout, stderr, .. } = &self;
        assert_eq!(self.status, Some(status), "the status of `{command}`\n{stderr}\n{stdout}");
        self
    }

    /// Asserts that the report, on stderr, has `text` in it.
    #[track_caller]
    pub fn reports(self, text: &str) -> Run {
        assert!(self.stderr.contains(text), "`{}` lacks `{text}`:\n{}", self.command, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }
}
