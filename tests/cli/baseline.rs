//! `--baseline` and `--write-baseline`.

use crate::fixtures::*;
use crate::support::Sandbox;

fn recorded() -> Sandbox {
    let tree = Sandbox::new(&[("net/main.tf", UNSAFE), ("pool/main.tf", UNFIXABLE)]);
    tree.write("tffix.toml", "baseline = 'known.json'");
    tree.tffix(&["--write-baseline=known.json"]).exits(0).reports("Recorded 2 findings");
    tree
}

#[test]
fn the_stored_form_is_one_entry_to_a_line() {
    let expected = r#"{
  "version": 1,
  "findings": [
    {"module":"net","block":"null_resource.b","level":"error"},
    {"module":"pool","block":"null_resource.worker","level":"error"}
  ]
}
"#;
    assert_eq!(recorded().read("known.json"), expected);
}

#[test]
fn it_outlasts_edits_and_lets_new_findings_through() {
    let tree = recorded();
    std::fs::remove_file(tree.path("net/main.tf")).unwrap();
    tree.write("net/renamed.tf", format!("# A new line.\n\n{UNSAFE}"));
    tree.tffix(&["--check"]).exits(0).reports("2 in the baseline");
    tffix_in(&tree, "net", &["--check"]).exits(0);
    assert_eq!(finding_paths(&tree, &["--no-baseline"]).len(), 2);

    tree.write("net/more.tf", UNFIXABLE);
    assert_eq!(finding_paths(&tree, &[]), ["net/more.tf"]);
}

#[test]
fn a_finding_that_grew_worse_is_news() {
    let tree = recorded();
    tree.write("known.json", tree.read("known.json").replacen("error", "latent", 1));
    assert_eq!(finding_paths(&tree, &[]), ["net/main.tf"]);
}

#[test]
fn writing_it_again_drops_only_what_was_seen_fixed() {
    let tree = recorded();
    tree.write("net/main.tf", "");
    tree.tffix(&["--write-baseline=known.json", "net"]).exits(0);
    let text = tree.read("known.json");
    assert!(text.contains("pool") && !text.contains("net"), "{text}");
}

#[test]
fn writing_it_fixes_nothing() {
    let tree = safe_roots(&[""]);
    tree.tffix(&["--write-baseline=known.json"]).exits(0);
    tree.tffix(&["--baseline=known.json"]).exits(0);
    assert_eq!(edited_files(&tree, ""), 0);
    tree.tffix(&[]).exits(0);
    assert_eq!(edited_files(&tree, ""), 2);
}

#[test]
fn another_kind_of_file_is_refused_and_kept() {
    let tree = one_file(UNSAFE);
    tree.write("next.json", r#"{"version": 2, "entries": {}}"#);
    tree.tffix(&["--baseline=next.json"]).exits(2).reports("next.json: baseline version 2");
    tree.tffix(&["--baseline=gone.json"]).exits(2).reports("gone.json: ");
    tree.tffix(&["--write-baseline=main.tf"]).exits(2).reports("main.tf: not a baseline");
    assert_eq!(tree.read("main.tf"), UNSAFE);
}
