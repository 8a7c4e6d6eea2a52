//! JSON, SARIF, GitHub's workflow commands and Markdown.

use serde_json::json;

use crate::fixtures::*;
use crate::support::Sandbox;

#[test]
fn json_has_the_promised_fields() {
    let tree = Sandbox::new(&[("net/main.tf", UNSAFE), ("pool/main.tf", UNFIXABLE)]);
    let report = tree.tffix(&["--dry-run", "--format=json"]).exits(0).json();
    assert_eq!(report["version"], 1);
    let finding = &report["findings"][0];
    let fields = ["level", "path", "line", "column", "address", "root"].map(|name| &finding[name]);
    assert_eq!(json!(fields), json!(["error", "net/main.tf", 4, 14, "null_resource.b", "net"]));
    let step = &finding["trace"][0];
    assert_eq!(step["path"], "net/main.tf");
    assert!(step["line"].is_u64() && step["column"].is_u64() && step["message"].is_string());

    let fix = &finding["fix"];
    let fields = ["codemod", "safety", "status"].map(|name| &fix[name]);
    assert_eq!(json!(fields), json!(["static-keys", "unsafe", "held-back"]));
    assert_ne!(fix["reason"].as_str().unwrap(), "");
    tree.git_apply(fix["diff"].as_str().unwrap());
    assert_eq!(finding_paths(&tree, &[]), ["pool/main.tf"]);

    let unfixable = &report["findings"][1];
    assert_eq!(unfixable.get("fix"), Some(&json!(null)));
    assert_eq!(unfixable["targets"], json!([["random_integer.size"]]));
    assert_eq!(report["summary"]["errors"], 2);
}

#[test]
fn json_keeps_every_field_of_version_1() {
    let tree = Sandbox::new(&[("main.tf", UNSAFE)]);
    let report = tree.tffix(&["--dry-run", "--format=json"]).exits(0).json();
    let released = [
        ("", "version findings problems unused_ignores summary"),
        (
            "/findings/0",
            "level path line column end_line end_column address root roots message trace fix \
             codemod notes targets commands",
        ),
        (
            "/findings/0/fix",
            "codemod safety reason diff id summary status settled_by files moves secret_move_count",
        ),
        (
            "/summary",
            "files errors warnings latent notes unfollowed_calls files_written move_scripts",
        ),
    ];
    for (object, fields) in released {
        for field in fields.split(' ') {
            assert!(report.pointer(&format!("{object}/{field}")).is_some(), "{object}/{field}");
        }
    }
}

#[test]
fn json_says_what_was_written() {
    let tree = safe_roots(&[""]);
    let report = tree.tffix(&["--format=json"]).exits(0).json();
    let fix = &report["findings"][0]["fix"];
    assert_eq!(json!([fix["safety"], fix["status"]]), json!(["safe", "applied"]));
    assert!(fix["reason"].is_string());
    assert_eq!(report["summary"]["files_written"], fix["files"].as_array().unwrap().len());
    assert_eq!(edited_files(&tree, ""), 2);
}

#[test]
fn json_lists_latent_findings_only_when_asked() {
    let tree = one_file(LATENT);
    assert_eq!(tree.tffix(&["--check", "--format=json"]).json()["summary"]["latent"], 1);
    assert!(finding_paths(&tree, &[]).is_empty());
    assert_eq!(finding_paths(&tree, &["--preventive"]), ["main.tf"]);
    assert_eq!(finding_paths(&tree, &["--fail-on=latent"]), ["main.tf"]);
}

#[test]
fn every_format_carries_problems() {
    let tree = one_file("locals {\n  a = = 1\n}\n");
    let run = |format| tree.tffix(&["--check", "--format", format]).exits(2).reports("main.tf:2:");
    let problem = &run("json").json()["problems"][0];
    assert_eq!(json!([problem["path"], problem["line"]]), json!(["main.tf", 2]));
    assert_eq!(run("sarif").json()["runs"][0]["invocations"][0]["executionSuccessful"], false);
    assert!(run("github").stdout.starts_with("::error file=main.tf,line=2,"));
}

#[test]
fn sarif_places_results_by_uri() {
    let tree = Sandbox::new(&[("my café/main.tf", UNSAFE)]);
    let log = tree.tffix(&["--check", "--format=sarif"]).exits(1).json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(json!([result["ruleId"], result["level"]]), json!(["static-keys", "error"]));
    let expected = json!({
        "artifactLocation": {"uri": "my%20caf%C3%A9/main.tf"},
        "region": {"startLine": 4, "startColumn": 14, "endLine": 4, "endColumn": 41},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
}

#[test]
#[cfg(unix)]
fn a_path_cannot_break_out_of_a_workflow_command() {
    let tree = Sandbox::new(&[("a,b:100%\n::notice/main.tf", UNSAFE)]);
    let run = tree.tffix(&["--check", "--format=github"]).exits(1);
    let start = "::error file=a%2Cb%3A100%25%0A%3A%3Anotice/main.tf,line=4,col=14,";
    assert!(run.stdout.starts_with(start), "{}", run.stdout);
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn sarif_has_what_github_reads() {
    let again = "resource \"terraform_data\" \"page\" {\n  for_each = toset([terraform_data.server.id])\n}\n";
    let two = format!(
        "resource \"terraform_data\" \"server\" {{}}\n{again}{}",
        again.replace("page", "alarm")
    );
    let log = |text: &str| {
        let run = Sandbox::new(&[("main.tf", text)]).tffix(&["--check", "--format=sarif"]);
        run.exits(1).json()["runs"][0].take()
    };
    let hashes = |text: &str| {
        let hash = |it: &serde_json::Value| {
            it["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
        };
        Vec::from_iter(log(text)["results"].as_array().unwrap().iter().map(hash))
    };
    let found = hashes(&two);
    assert_ne!(found[0], found[1]);
    assert_eq!(hashes(&format!("\u{feff}# Alarms.\n\n{two}").replace('\n', "\r\n")), found);
    for rule in log(&two)["tool"]["driver"]["rules"].as_array().unwrap() {
        let length = rule["fullDescription"]["text"].as_str().unwrap().len();
        assert!((20..=1000).contains(&length), "{rule}");
    }
}

#[test]
fn markdown_lists_every_finding_and_keeps_names_as_text() {
    let tree = Sandbox::new(&[("<b> @all/main.tf", UNSAFE), ("broken/main.tf", "locals {")]);
    (0..12).for_each(|number| tree.write(&format!("root-{number}/main.tf"), UNSAFE));
    let page = tree.tffix(&["--check", "--format=markdown"]).exits(2).stdout;
    assert!(page.starts_with("## tffix\n\nChecked 1") && page.contains("13 errors"), "{page}");
    assert_eq!(page.matches("\n- `root-").count(), 12);
    assert!(
        page.contains("\n- `<b> @all/main.tf:4:14`: ") && page.contains("\n- `broken/main.tf`: ")
    );
    assert!(!page.contains("- <b>"), "{page}");
}
