//! The hooks, installed and run by the real pre-commit.

use std::path::Path;

use crate::fixtures::*;
use crate::support::{Run, Sandbox, read_tree};

/// A repository of the sources as they are now, committed or not.
fn hook_repository() -> Sandbox {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let repository = Sandbox::new(&[]);
    for name in ["Cargo.toml", "Cargo.lock", "build.rs", ".pre-commit-hooks.yaml"] {
        repository.write(name, std::fs::read(project.join(name)).unwrap());
    }
    for folder in ["src", "codemods", "tests", "benches"] {
        for (name, bytes) in read_tree(&project.join(folder)) {
            repository.write(&format!("{folder}/{name}"), bytes);
        }
    }
    repository.init_git();
    repository
}

/// A repository with a safe fix, and the documented settings as `edit` leaves them.
fn user_of(hooks: &Sandbox, edit: fn(String) -> String) -> Sandbox {
    let config = crate::documented_yaml("## pre-commit")
        .replace("REF", &hooks.git(&["rev-parse", "HEAD"]))
        .replace("URL-OR-PATH-OF-TFFIX", hooks.dir.to_str().unwrap());
    let tree = safe_roots(&["safe/"]);
    tree.write(".pre-commit-config.yaml", edit(config));
    tree.init_git();
    tree
}

#[test]
fn one_hook_fixes_and_the_others_fail_on_what_remains() {
    let (hooks, home) = (hook_repository(), Sandbox::new(&[]));
    let tree = user_of(&hooks, |config| config.replace("        language: system\n", ""));
    let pre_commit = || {
        let mut command = tree.command("pre-commit");
        command.args(["run", "--all-files"]).env("PRE_COMMIT_HOME", &home.dir);
        // pre-commit builds tffix with `cargo install`, which need not be slow here.
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("pre-commit"));
        command
            .envs([("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"), ("CARGO_PROFILE_RELEASE_LTO", "off")]);
        Run::of(&mut command, "")
    };

    let fixing = pre_commit().exits(1);
    assert!(fixing.stdout.contains("files were modified by this hook"), "{}", fixing.stdout);
    assert_eq!(edited_files(&tree, "safe/"), 2);
    tree.commit("Fix");
    pre_commit().exits(0);

    tree.write("named/main.tf", "resource \"terraform_data\" \"old\" {}\n");
    tree.commit("Add");
    tree.write("named/main.tf", "resource \"terraform_data\" \"new\" {}\n");
    let unmoved = pre_commit().exits(1);
    assert!(unmoved.stdout.contains("old -> terraform_data.new"), "{}", unmoved.stdout);

    tree.write("pool/main.tf", UNFIXABLE);
    tree.commit("Break");
    let failing = pre_commit().exits(1);
    assert!(failing.stdout.contains("--> pool/main.tf:7:11"), "{}", failing.stdout);
}

#[test]
fn an_installed_tffix_serves_in_place_of_a_build() {
    let (hooks, home) = (Sandbox::new(&[]), Sandbox::new(&[]));
    hooks.write(".pre-commit-hooks.yaml", include_str!("../../.pre-commit-hooks.yaml"));
    hooks.init_git();
    home.symlink("bin/tffix", env!("CARGO_BIN_EXE_tffix"));
    let tree = user_of(&hooks, |config| config);
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = tree.command("pre-commit");
    command.args(["run", "--all-files"]).env("PRE_COMMIT_HOME", &home.dir).env("PATH", path);
    Run::of(&mut command, "").exits(1);
    assert_eq!(edited_files(&tree, "safe/"), 2);
}
