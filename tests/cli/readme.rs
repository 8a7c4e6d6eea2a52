//! The README shows what its command prints.

use std::process::Command;

use crate::support::Run;

#[test]
fn the_diff_is_that_of_the_bundled_example() {
    let readme = include_str!("../../README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run -q -- ")).unwrap();
    let args = command.split('#').next().unwrap().split_whitespace();
    let mut tffix = Command::new(env!("CARGO_BIN_EXE_tffix"));
    let run = Run::of(tffix.args(args).current_dir(env!("CARGO_MANIFEST_DIR")), "").exits(0);

    let shown = readme.split("```diff\n").nth(1).unwrap().split("```").next().unwrap();
    let printed: Vec<&str> = run.stdout.lines().map(str::trim_end).collect();
    assert_eq!(printed, shown.lines().collect::<Vec<_>>());
    for codemod in ["module-depends-on", "file-keys", "explicit-count"] {
        assert!(run.stderr.contains(codemod), "{}", run.stderr);
    }
}
