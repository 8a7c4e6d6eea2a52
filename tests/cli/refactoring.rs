//! What `rename`, `move` and `moved` have in common, and how their tests check a result.

use crate::fixtures::*;
use crate::support::{Files, Run, Sandbox, assert_same_files};

/// Runs `args`, which must write what they preview, whatever way the files are saved in. Gives the patch.
#[track_caller]
pub fn refactor(tree: &Sandbox, args: &[&str]) -> String {
    let before = tree.files();
    let patch = tree.tffix(&[args, &["--dry-run"]].concat()).exits(0).reports("would write").stdout;
    assert_same_files(&before, &tree.files(), "a dry run writes");
    tree.tffix(args).exits(0).reports(": wrote");
    let patched = Sandbox::with_files(&before);
    patched.git_apply(&patch);
    if !tree.path(".git").exists() {
        assert_same_files(&tree.files(), &patched.files(), "the preview is not the change");
        check_saved_forms(&before, &tree.files(), args);
    }
    patch
}

#[track_caller]
fn check_saved_forms(before: &Files, after: &Files, args: &[&str]) {
    let forms: [fn(&str) -> String; 3] = [
        |it| it.replace('\n', "\r\n"),
        |it| format!("\u{feff}{it}"),
        |it| it.trim_end().to_owned(),
    ];
    let plain = |files: &Files| {
        let text = |it: &[u8]| {
            String::from_utf8_lossy(it).replace(['\r', '\u{feff}'], "").trim_end().into()
        };
        Files::from_iter(files.iter().map(|(name, it)| (name.clone(), text(it))))
    };
    for (place, form) in forms.into_iter().enumerate() {
        let saved = |(name, it): (&String, &Vec<u8>)| match name.ends_with(".tf")
            || name.ends_with(".tfvars")
        {
            true => (name.clone(), form(str::from_utf8(it).unwrap()).into_bytes()),
            false => (name.clone(), it.clone()),
        };
        let tree = Sandbox::with_files(&before.iter().map(saved).collect());
        tree.tffix(args).exits(0);
        assert_same_files(
            &plain(after),
            &plain(&tree.files()),
            "another saved form gives another result",
        );
        for (name, text) in
            tree.files().iter().filter(|(name, _)| place == 0 && name.ends_with(".tf"))
        {
            assert!(
                !String::from_utf8_lossy(text).replace("\r\n", "").contains('\n'),
                "{name} has mixed line ends"
            );
        }
    }
}

/// Runs `args`, which must fail with `error` and write nothing.
#[track_caller]
pub fn refused(tree: &Sandbox, args: &[&str], error: &str) {
    let before = tree.files();
    tree.tffix(&[args, &["--unsafe-fixes"]].concat()).exits(2).reports(error);
    assert_same_files(&before, &tree.files(), "a refusal writes");
}

/// Runs `args`, which must write nothing, for a risk with `reason` in it.
#[track_caller]
pub fn held_back(tree: &Sandbox, args: &[&str], reason: &str) -> Run {
    let before = tree.files();
    let run = tree.tffix(args).exits(0).reports("held back").reports(reason);
    assert_same_files(&before, &tree.files(), "what is held back is written");
    run
}

#[test]
fn a_folder_with_the_name_of_a_command_is_still_a_path() {
    for name in ["rename", "move", "moved"] {
        let tree = safe_roots(&[&format!("{name}/"), "other/", "third/"]);
        tree.tffix(&[name, "--check"]).exits(1).reports("1 error");
        tree.tffix(&["--check", name]).exits(1).reports("1 error");
        tree.tffix(&[name, "other", "third", "--dry-run"]).exits(0).reports("3 errors");
    }
}

#[test]
fn a_command_works_beside_a_folder_of_its_name() {
    let tree = Sandbox::new(&[
        ("main.tf", "locals {\n  a = 1\n}\n"),
        ("rename/a.txt", ""),
        ("move/a.txt", ""),
        ("moved/a.txt", ""),
    ]);
    tree.init_git();
    tree.tffix(&["rename", "local.a", "b"]).exits(0).reports("wrote 1 file");
    tree.tffix(&["move", "local.b", "--to", "locals.tf"]).exits(0).reports("wrote 2 files");
    tree.tffix(&["moved", "--from", "HEAD", "--check"]).exits(0).reports("No `moved` block");
}

#[test]
fn json_says_what_was_written() {
    let tree = one_file("resource \"terraform_data\" \"a\" {}\n");
    let report = tree.tffix(&["rename", "terraform_data.a", "b", "--format=json"]).exits(0).json();
    let found = &report["refactorings"][0];
    assert_eq!((&report["version"], &report["files_written"]), (&1.into(), &2.into()));
    assert_eq!((&found["status"], &found["safety"]), (&"applied".into(), &"safe".into()));
    assert_eq!(found["files"], serde_json::json!(["main.tf", "moved.tf"]));
    assert_eq!(
        found["moves"],
        serde_json::json!([{ "module": ".", "from": "terraform_data.a", "to": "terraform_data.b" }])
    );
}

#[cfg(unix)]
#[test]
fn a_change_lands_whole_or_not_at_all() {
    let tree = Sandbox::new(&[
        ("main.tf", "resource \"terraform_data\" \"a\" {}\n"),
        ("outputs.tf", "output \"id\" {\n  value = terraform_data.a.id\n}\n"),
    ]);
    std::fs::hard_link(tree.path("outputs.tf"), tree.path("outputs.txt")).unwrap();
    refused(&tree, &["move", "terraform_data.a", "--to", "module.m"], "other hard links");
    assert!(!tree.path("modules").exists());
}
