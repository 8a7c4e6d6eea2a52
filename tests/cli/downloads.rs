//! How faults inside downloads, and fixes that a run may not write, are reported.

use serde_json::{Value, json};

use crate::support::downloads::download;
use crate::support::example::Example;
use crate::support::{Files, Run, Sandbox};

pub const CALL: &str = r#"resource "random_id" "zone" {
  byte_length = 4
}

module "host" {
  source  = "git::https://modules.example.com/host.git?ref=v1.0.0"
  zone_id = random_id.zone.hex
}
"#;

/// Nothing at the call helps.
pub const HOST: &str = r#"variable "zone_id" {
  type    = string
  default = ""
}

resource "terraform_data" "record" {
  count = var.zone_id != "" ? 1 : 0
  input = var.zone_id
}
"#;

pub fn downloaded(files: &[(&str, &str)]) -> Files {
    let mut files = Files::from_iter(files.iter().map(|&(name, text)| (name.into(), text.into())));
    download(&mut files);
    files
}

pub fn with_host(main: &str) -> Sandbox {
    Sandbox::with_files(&downloaded(&[("main.tf", main), ("remote/host/main.tf", HOST)]))
}

fn first_finding(tree: &Sandbox, args: &[&str]) -> Value {
    tree.tffix(&[&["--check", "--format=json"], args].concat()).exits(1).json()["findings"][0]
        .take()
}

/// Runs the command that the report gives for a fix that it may not write.
fn follow_advice(tree: &Sandbox, args: &[&str]) {
    let finding = first_finding(tree, args);
    let command = finding["blocked_fix"]["command"].as_str().unwrap();
    tree.tffix(&Vec::from_iter(command.split(' ').skip(1))).exits(0);
}

#[test]
fn the_upstream_patch_applies_to_the_module_and_is_not_written() {
    let tree = with_host(CALL);
    let before = tree.files();
    tree.tffix(&["--unsafe-fixes"])
        .exits(0)
        .reports("a patch to send to modules.example.com/host v1.0.0");
    assert_eq!(tree.files(), before);

    let finding = first_finding(&tree, &[]);
    assert_eq!(
        (&finding["fix"], &finding["targets"]),
        (&Value::Null, &json!([["random_id.zone"]]))
    );
    let upstream = Sandbox::new(&[("main.tf", HOST)]);
    upstream.git_apply(finding["upstream_diff"].as_str().unwrap());
    assert!(upstream.read("main.tf").contains("var.has_zone_id"));

    follow_advice(&tree, &[]);
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn naming_a_file_of_a_download_shows_the_fix_at_its_call() {
    let tree = Example::named("known-values", "echoed-argument").sandbox();
    tree.write(".terraform/modules/shipper/.git/HEAD", "");
    let (before, file) = (tree.files(), ".terraform/modules/shipper/main.tf");
    tree.tffix(&[file]).exits(0).reports("+  archive_name = terraform_data.archive.input");
    assert_eq!(tree.files(), before);
    follow_advice(&tree, &[file]);
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn a_fix_outside_the_given_paths_comes_with_its_command() {
    let call = CALL.replace("git::https://modules.example.com/host.git?ref=v1.0.0", "./host");
    let tree = Sandbox::new(&[("main.tf", &call), ("host/main.tf", HOST)]);
    let run = tree.tffix(&["--skip=static-keys", "host"]).exits(0);
    run.reports("+  has_zone_id = true").reports("tffix --skip static-keys host main.tf");
    assert_eq!(tree.read("host/main.tf"), HOST);
    assert_eq!(first_finding(&tree, &["host"])["upstream_diff"], Value::Null);
    follow_advice(&tree, &["host"]);
    tree.tffix(&["--check"]).exits(0);
}

#[test]
fn annotations_are_at_the_argument_and_once_for_all_that_it_breaks() {
    let host = format!(
        "{HOST}\nresource \"terraform_data\" \"alias\" {{\n  count = length(var.zone_id)\n}}\n"
    );
    let tree =
        Sandbox::with_files(&downloaded(&[("main.tf", CALL), ("remote/host/main.tf", &host)]));
    let github = tree.tffix(&["--check", "--format=github"]).exits(1).stdout;
    assert!(github.starts_with("::error file=main.tf,line=7,col=13,"), "{github}");
    assert!(github.lines().count() == 1 && github.contains("also breaks"), "{github}");

    let sarif = tree.tffix(&["--check", "--format=sarif"]).exits(1);
    assert!(!sarif.stdout.contains("\"uri\": \".terraform"), "{}", sarif.stdout);
    let place = &sarif.json()["runs"][0]["results"][1]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&json!("main.tf"), &json!(7))
    );
}

#[test]
fn one_cause_is_told_once_with_one_short_sequence_of_applies() {
    let blocks = |text: &str| {
        (0..40).map(|number| text.replace('N', &number.to_string())).collect::<String>()
    };
    let node =
        "resource \"terraform_data\" \"node_N\" {\n  count = random_integer.size.result\n}\n";
    let size = "resource \"random_integer\" \"size\" {\n  min = 1\n  max = 2\n}\n";
    let tree = Sandbox::new(&[("main.tf", &(blocks(node) + size))]);
    let report = tree.tffix(&["--check"]).exits(1).reports("and 27 more").stderr;
    assert_eq!(
        [report.matches("error:").count(), report.matches("-target").count()],
        [1, 1],
        "{report}"
    );

    tree.write("main.tf", blocks(&(node.to_owned() + size).replace("size", "size_N")));
    let report = tree.tffix(&["--check"]).exits(1).stderr;
    assert_eq!(
        [report.matches("terraform apply").count(), report.matches("-target").count()],
        [1, 40]
    );
    assert!(report.lines().all(|line| line.len() < 200), "{report}");
}

#[test]
fn a_comment_at_the_call_ignores_a_fault_of_the_download_itself() {
    let tree = Example::named("static-keys", "third-party-own-fault").sandbox();
    tree.write("main.tf", format!("# tffix:ignore\n{}", tree.read("main.tf")));
    tree.tffix(&["--fail-on=warning"]).exits(0);
}

#[test]
fn a_comment_keeps_its_finding_when_another_codemod_takes_that_over() {
    let code = "resource \"terraform_data\" \"a\" {\n  input = \"a\"\n}\n\n# tffix:ignore static-keys\n\
                resource \"terraform_data\" \"b\" {\n  for_each = toset([terraform_data.a.output])\n}\n";
    Sandbox::new(&[("main.tf", code)]).tffix(&["--fail-on=warning"]).exits(0);
}

/// `dev` has downloaded release 1.2.0 for its constraint, and `prod` nothing.
fn with_one_download(dev: &str, prod: &str) -> Sandbox {
    let call = |version| {
        let source = format!("\"acme/host/aws\"\n  version = \"{version}\"");
        CALL.replace("\"git::https://modules.example.com/host.git?ref=v1.0.0\"", &source)
    };
    let (source, dir) = ("registry.terraform.io/acme/host/aws", ".terraform/modules/host");
    let manifest =
        json!({"Modules": [{"Key": "host", "Source": source, "Version": "1.2.0", "Dir": dir}]});
    Sandbox::new(&[
        ("dev/main.tf", &call(dev)),
        ("dev/.terraform/modules/modules.json", &manifest.to_string()),
        ("dev/.terraform/modules/host/main.tf", HOST),
        ("prod/main.tf", "module \"app\" {\n  source = \"../app\"\n}\n"),
        ("app/main.tf", &call(prod).replace("\"host\" {", "\"other\" {")),
    ])
}

#[test]
fn a_download_serves_every_call_of_the_same_source_and_version() {
    for (dev, prod, is_served) in [
        ("1.2.0", "= 1.2.0", true),
        ("~> 1.0", "~>1.0", true),
        ("~> 1.0", "1.2.0", true),
        ("1.2.0", "1.3.0", false),
        // It would get the newest release, which this need not be.
        ("1.2.0", ">= 1.0", false),
    ] {
        for path in [".", "prod"] {
            let report =
                with_one_download(dev, prod).tffix(&["--check", "--format=json", path]).json();
            let fails = report["findings"].as_array().unwrap().iter().any(|finding| {
                finding["level"] == "error"
                    && finding["roots"].as_array().unwrap().contains(&json!("prod"))
            });
            assert_eq!(fails, is_served, "{dev} for {prod} in {path}");
            assert_eq!(report["summary"]["unfollowed_calls"], usize::from(!is_served));
        }
    }
}

#[test]
fn downloads_are_found_under_tf_data_dir_and_never_written() {
    for (variable, folder) in [(".data/dev", "root/.data/dev"), ("../data", "data"), ("/", "data")]
    {
        let tree = Sandbox::new(&[("root/main.tf", CALL)]);
        let variable = if variable == "/" { tree.path(folder) } else { variable.into() };
        let source = "git::https://modules.example.com/host.git?ref=v1.0.0";
        let entry = json!({"Key": "host", "Source": source, "Dir": variable.join("modules/host")});
        tree.write(
            &format!("{folder}/modules/modules.json"),
            json!({"Modules": [entry]}).to_string(),
        );
        tree.write(&format!("{folder}/modules/host/main.tf"), HOST);
        let run = |flag| Run::of(tree.tffix_command().env("TF_DATA_DIR", &variable).arg(flag), "");
        let before = tree.files();
        run("--check").exits(1).reports("Checked 2 files: 1 error.");
        run("--unsafe-fixes").exits(0).reports("1 fixable with --vendor");
        assert_eq!(tree.files(), before);
    }
}
