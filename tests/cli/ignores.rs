//! `# tffix:ignore` comments.

use crate::fixtures::*;

const BLOCK: &str = "resource \"null_resource\" \"b\" {";

fn above(comment: &str) -> String {
    UNSAFE.replace(BLOCK, &format!("{comment}\n{BLOCK}"))
}

#[test]
fn a_covered_finding_is_neither_reported_nor_fixed() {
    let texts = [
        above("# tffix:ignore"),
        above("# tffix:ignore applied in two stages\n# More about it."),
        above("// tffix:ignore static-keys applied in two stages"),
        above("/* tffix:ignore [module-depends-on, static-keys] */"),
        above("#tffix:ignore static-keys").replace('\n', "\r\n"),
        UNSAFE.replace("id])", "id]) # tffix:ignore"),
        UNSAFE.replace("  for_each", "  # tffix:ignore\n  for_each"),
        format!("{} # tffix:ignore", UNSAFE.trim_end()),
        format!("\u{feff}# tffix:ignore all of it\n\n{UNSAFE}"),
        format!("{UNSAFE}# tffix:ignore-file static-keys\n"),
    ];
    for text in texts {
        let tree = one_file(&text);
        tree.tffix(&["--fail-on=warning"]).exits(0).reports("1 ignored by comment");
        tree.tffix(&["--unsafe-fixes"]).exits(0);
        assert_eq!(tree.read("main.tf"), text);
    }
}

#[test]
fn a_comment_covers_no_more_than_it_says() {
    let texts = [
        format!("# tffix:ignore only the first block\n{UNSAFE}"),
        UNSAFE.replace("{}", "{} # tffix:ignore"),
        above("# tffix:ignore module-depends-on"),
    ];
    for text in texts {
        one_file(&text).tffix(&["--check"]).exits(1).reports("unused `tffix:ignore`");
    }
    let in_a_string = UNSAFE.replace("id])", "id])\n  triggers = { a = \"# tffix:ignore\" }");
    one_file(&in_a_string).tffix(&["--check"]).exits(1);
    let misspelt = one_file(&above("# tffix:ignore static-key"));
    misspelt.tffix(&["--check"]).exits(1).reports("did you mean `static-keys`?");
}

#[test]
fn a_comment_on_a_call_covers_what_it_causes() {
    let tree = safe_roots(&[""]);
    tree.write("main.tf", CALLER.replace("module ", "# tffix:ignore\nmodule "));
    tree.tffix(&["--fail-on=warning"]).exits(0).reports("1 ignored by comment");
}

#[test]
fn an_unused_comment_is_a_warning_if_its_codemod_ran() {
    let tree = one_file("# tffix:ignore static-keys\nresource \"null_resource\" \"a\" {}\n");
    tree.tffix(&["--check"]).exits(0).reports("--> main.tf:1:1");
    let report = tree.tffix(&["--fail-on=warning", "--format=json"]).exits(1).json();
    assert_eq!(report["unused_ignores"][0]["line"], 1);
    tree.tffix(&["--fail-on=warning", "--skip=static-keys"]).exits(0);
}
