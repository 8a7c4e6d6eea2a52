//! The preview is the change.

use crate::fixtures::*;
use crate::support::{Run, Sandbox};

/// Holds `--dry-run | git apply`, run in `folder` of a repository, to what a write does there.
#[track_caller]
fn assert_preview_is_the_change(make: impl Fn() -> Sandbox, folder: &str) {
    let (previewed, written) = (make(), make());
    previewed.init_git();
    let before = previewed.files();
    let patch = tffix_in(&previewed, folder, &["--dry-run", "--unsafe-fixes"]).exits(0).stdout;
    assert_eq!(previewed.files(), before);
    Run::of(previewed.command("git").current_dir(previewed.path(folder)).arg("apply"), &patch)
        .exits(0);
    tffix_in(&written, folder, &["--unsafe-fixes"]).exits(0);
    assert_ne!(written.files(), before);
    assert_eq!(previewed.files(), written.files(), "{patch}");
}

#[test]
fn however_the_file_was_saved() {
    let saved = [
        UNSAFE.replace('\n', "\r\n"),
        format!("\u{feff}{UNSAFE}"),
        UNSAFE.trim_end().to_owned(),
        format!("\u{feff}{}", UNSAFE.trim_end().replace('\n', "\r\n")),
        format!("/* \x1b[31m \r \x0c */\n{UNSAFE}"),
    ];
    for text in saved {
        assert_preview_is_the_change(|| one_file(&text), "");
    }
}

#[test]
fn with_moved_blocks() {
    let make = || Sandbox::new(&[("main.tf", UNSAFE), ("terraform.tfstate", STATE)]);
    assert_preview_is_the_change(make, "");
}

#[test]
#[cfg(unix)]
fn whatever_the_path_is_called() {
    let folders = ["two words/", "café/", "it's \"so\"/", "tab\there/", "back\\slash/", "a/", "b/"];
    assert_preview_is_the_change(|| safe_roots(&folders), "");
}

#[test]
fn from_a_subfolder_of_the_repository() {
    assert_preview_is_the_change(|| safe_roots(&["envs/prod/"]), "envs/prod");
    assert_preview_is_the_change(|| safe_roots(&["infra/infra/", "infra/other/"]), "infra");
    assert_preview_is_the_change(|| safe_roots(&["child/"]), "child");
    assert_preview_is_the_change(|| safe_roots(&["a/"]), "a");
}

#[test]
#[cfg(unix)]
fn through_a_link() {
    let make = || {
        let tree = Sandbox::new(&[("shared/main.tf", UNSAFE)]);
        tree.symlink("prod/main.tf", "../shared/main.tf");
        tree
    };
    assert_preview_is_the_change(make, "");
}

#[test]
fn a_held_back_fix_is_not_in_the_patch() {
    assert_eq!(one_file(UNSAFE).tffix(&["--dry-run"]).exits(0).stdout, "");
}
