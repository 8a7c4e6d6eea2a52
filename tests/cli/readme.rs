//! The README shows what its command prints.

use std::process::Command;

use crate::support::Run;

#[test]
fn the_diff_is_part_of_that_of_the_bundled_example() {
    let readme = include_str!("../../README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run -q -- ")).unwrap();
    let args = command.split('#').next().unwrap().split_whitespace();
    let mut tffix = Command::new(env!("CARGO_BIN_EXE_tffix"));
    let run = Run::of(tffix.args(args).current_dir(env!("CARGO_MANIFEST_DIR")), "").exits(0);

    let shown = readme.split("```diff\n").nth(1).unwrap().split("```").next().unwrap();
    let mut printed = run.stdout.lines().map(str::trim_end);
    for line in shown.lines().filter(|line| !line.is_empty()) {
        assert!(printed.any(|it| it == line), "{line} is not next in\n{}", run.stdout);
    }
    for codemod in ["module-depends-on", "file-keys", "explicit-count"] {
        assert!(run.stderr.contains(codemod), "{}", run.stderr);
    }
}
