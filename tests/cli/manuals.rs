//! What tffix prints about itself.

use crate::support::Sandbox;

#[test]
fn every_listed_codemod_has_a_manual() {
    let tree = Sandbox::new(&[]);
    let list = tree.tffix(&["list"]).exits(0).stdout;
    assert!(list.contains("static-keys"));
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        assert!(tree.tffix(&["explain", name]).exits(0).stdout.contains(name), "{name}");
    }
    tree.tffix(&["explain", "statickeys"]).exits(2).reports("static-keys");
}

#[test]
fn completions_know_the_flags_and_codemods() {
    let tree = Sandbox::new(&[]);
    for shell in ["bash", "zsh", "fish"] {
        let script = tree.tffix(&["completions", shell]).exits(0).stdout;
        assert!(script.contains("unsafe-fixes") && script.contains("static-keys"), "{shell}");
    }
}

#[test]
fn the_man_page_has_the_flags_and_exit_status() {
    let page = Sandbox::new(&[]).tffix(&["man"]).exits(0).stdout;
    assert!(page.contains(".TH tffix 1") && page.contains(r"dry\-run"), "{page}");
    assert!(page.contains("Exit status"), "{page}");
}
