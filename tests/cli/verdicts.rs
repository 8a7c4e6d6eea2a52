//! What tffix says that a plan will do, and why.

use serde_json::Value;

use crate::support::{Sandbox, verdicts};

/// It plans from Terraform 1.6 on.
const PREFIXED: &str = r#"resource "null_resource" "a" {}
resource "null_resource" "b" { count = "arn:${null_resource.a.id}" != "" ? 1 : 0 }
"#;

fn findings(tree: &Sandbox, args: &[&str]) -> Vec<Value> {
    let report = tree.tffix(&[&["--check", "--format=json"], args].concat()).json();
    assert_eq!(report["problems"], Value::Array(Vec::new()));
    let all = report["findings"].as_array().unwrap().iter();
    all.filter(|finding| text(finding, "message").contains("until apply")).cloned().collect()
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap()
}

fn place(record: &Value) -> String {
    format!("{}:{}", text(record, "path"), record["line"])
}

/// The root gives exactly the verdicts in its comments, in both versions.
#[track_caller]
fn agrees(name: &str, args: &[&str]) {
    let root = verdicts::root(name);
    for version in ["1.15", "1.5"] {
        let found = findings(&root, &[&["--terraform-version", version], args].concat());
        let mut levels: Vec<_> = found.iter().map(|it| (place(it), text(it, "level"))).collect();
        levels.sort();
        let expected = verdicts::expected(&root, version);
        let level = |(place, verdict): &(String, String)| {
            let level = ["error", "warning", "latent"].into_iter().find(|it| verdict.contains(it));
            (place.clone(), level.unwrap())
        };
        assert_eq!(levels, expected.iter().map(level).collect::<Vec<_>>(), "in {version}");
        for (at, verdict) in &expected {
            let Some(decider) = verdict.strip_prefix("warning: ") else { continue };
            let notes = &found.iter().find(|it| place(it) == *at).unwrap()["notes"];
            assert!(notes.to_string().contains(decider), "{at} does not name {decider}: {notes}");
        }
    }
}

macro_rules! roots {
    ($($test:ident: $name:literal $($flag:literal)*,)*) => {
        $(#[test] fn $test() { agrees($name, &[$($flag),*]); })*
    };
}

roots! {
    when_a_data_source_is_deferred: "deferral",
    when_a_module_call_defers_its_data_sources: "module-deferral",
    attributes_of_resources_and_deferred_reads: "attributes",
    attributes_that_cloud_providers_plan: "cloud",
    conversion_at_variables: "variables",
    module_outputs: "outputs",
    import_and_ephemeral_blocks: "imports",
    hidden_faults_are_found_and_each_place_is_given_once: "masking",
    sensitive_values: "sensitive",
    other_errors_are_left_to_terraform: "other-errors",
    root_inputs: "inputs" "--preventive",
    modules_that_cannot_be_seen: "unseen",
}

#[test]
fn a_var_file_switches_a_fault_on() {
    let root = verdicts::root("inputs");
    let fails = |args| findings(&root, args).iter().any(|it| it["address"] == "terraform_data.off");
    assert_eq!([fails(&[]), fails(&["--var-file", "unused.tfvars"])], [false, true]);
}

#[test]
fn the_version_comes_from_the_flag_then_the_version_file_then_the_constraint() {
    let rows = [
        (None, None, ">= 1.0", 0),
        (None, None, "~> 1.5.0", 1),
        (None, Some("1.5.7"), ">= 1.0", 1),
        (None, Some("1.9.0"), ">= 1.0", 0),
        (Some("--terraform-version=1.9"), Some("1.5.7"), ">= 1.0", 0),
    ];
    for (flag, file, required, errors) in rows {
        let settings = format!("terraform {{ required_version = \"{required}\" }}\n");
        let tree = Sandbox::new(&[("main.tf", PREFIXED), ("versions.tf", &settings)]);
        file.inspect(|version| tree.write(".terraform-version", version));
        assert_eq!(findings(&tree, flag.as_slice()).len(), errors, "{flag:?} {file:?} {required}");
    }
}

#[test]
fn old_style_syntax_is_evaluated() {
    let old = r#"resource "null_resource" "a" { count = "2" }
resource "null_resource" "b" { count = "${length(null_resource.a.*.id)}" }
resource "null_resource" "c" { count = "${null_resource.a.0.id == "" ? 0 : 1}" }
"#;
    let found = findings(&Sandbox::new(&[("main.tf", old)]), &[]);
    assert_eq!(found.iter().map(place).collect::<Vec<_>>(), ["main.tf:3"]);
}

#[test]
fn a_downloaded_module_turns_a_guess_into_a_verdict() {
    let root = r#"module "net" { source = "example/net/aws" }
resource "null_resource" "a" { for_each = toset([module.net.vpc_id]) }
resource "null_resource" "b" { for_each = toset([module.net.zone_id]) }
"#;
    let module = r#"resource "aws_vpc" "a" {}
output "vpc_id" { value = aws_vpc.a.id }
output "zone_id" { value = "z" }
"#;
    let manifest = r#"{"Modules": [{"Key": "net", "Dir": ".terraform/modules/net",
        "Source": "registry.terraform.io/example/net/aws", "Version": "1.0.0"}]}"#;
    let tree = Sandbox::new(&[("main.tf", root)]);
    let levels = || findings(&tree, &[]).iter().map(|it| it["level"].clone()).collect::<Vec<_>>();
    assert_eq!(levels(), ["warning", "warning"]);
    tree.write(".terraform/modules/modules.json", manifest);
    tree.write(".terraform/modules/net/main.tf", module);
    assert_eq!(levels(), ["error"]);
}

#[test]
fn a_trace_reaches_the_cause() {
    let rows: [(&str, &str, &[&str]); 4] = [
        (
            "variables",
            "module.child.terraform_data.set_length",
            &[
                "`count` reads `var.set`",
                "`var.set` gets its value from `local.id`",
                "`local.id` gets its value from `null_resource.new.id`",
                "`null_resource.new.id` is known only after apply",
            ],
        ),
        (
            "outputs",
            "terraform_data.members",
            &[
                "`for_each` reads `module.single.ids`",
                "`module.single.ids` gets its value from `null_resource.a.id`",
                "`null_resource.a.id` is known only after apply",
            ],
        ),
        (
            "module-deferral",
            "module.outer.module.inner.terraform_data.reads",
            &[
                "`count` reads `data.local_file.a.content`",
                "`data.local_file.a.content` is not read until apply",
                "the module call's `depends_on` entry `null_resource.new` defers the read",
                "`null_resource.new` is yet to be created",
            ],
        ),
        (
            "deferral",
            "terraform_data.unknown_argument",
            &[
                "`count` reads `data.local_file.unknown_argument.content`",
                "`data.local_file.unknown_argument.content` is not read until apply",
                "`filename` reads `local.id`",
                "`local.id` gets its value from `null_resource.new.id`",
                "`null_resource.new.id` is known only after apply",
            ],
        ),
    ];
    for (name, address, steps) in rows {
        let root = verdicts::root(name);
        let found = findings(&root, &[]);
        let finding = found.iter().find(|it| it["address"] == address).expect(address);
        let trace = finding["trace"].as_array().unwrap();
        assert_eq!(trace.iter().map(|step| text(step, "message")).collect::<Vec<_>>(), steps);
        root.tffix(&["--check"]).exits(1).reports(steps[steps.len() - 1]);
    }
}

#[test]
fn where_opentofu_differs() {
    let root = verdicts::root("opentofu");
    let errors = Vec::from_iter(verdicts::expected(&root, "").into_iter().map(|(place, _)| place));
    let mut found = Vec::from_iter(findings(&root, &[]).iter().map(place));
    found.sort();
    assert_eq!(found, errors);
}

#[test]
fn an_assumption_refines_an_apply_time_value() {
    for (count, plans) in [
        ("a.b.id != null", false),
        ("assumenotnull(a.b.id) != null", true),
        (r#"assumenotnull(a.b.id) != """#, false),
        (r#"assumenotnull(assumestringprefix(a.b.id, "vpc-")) != """#, true),
        (r#"startswith(assumestringprefix(a.b.id, "vpc-"), "vpc")"#, true),
        (r#"assumeequal(a.b.id, "x") == "x""#, true),
        ("length(assumelistlength(a.b.ids, 1, 2)) == 2", false),
        ("length(assumelistlength(assumenotnull(tolist(a.b.ids)), 2, 2)) == 2", true),
        ("length(assumelistlengthmin(a.b.ids, 1)) > 0", true),
        ("length(assumelistlengthmax(a.b.ids, 1)) > 0", false),
        ("length(assumesetlengthmax(a.b.ids, 1)) > 2", true),
        ("length(assumemaplengthmin(a.b.ids, 1)) != 0", true),
        (r#"try(assumelistlength([], 1, 2), a.b.id) == """#, false),
    ] {
        let code = format!(
            "resource \"a\" \"b\" {{}}\nresource \"a\" \"c\" {{ count = {count} ? 1 : 0 }}\n"
        );
        assert_eq!(Sandbox::new(&[("main.tofu", &code)]).failing(&[]).is_empty(), plans, "{count}");
    }
}

#[test]
fn a_fault_counts_for_its_root_wherever_it_is_written_unless_that_is_excluded() {
    let tree = Sandbox::new(&[
        ("envs/dev/main.tf", "module \"net\" {\n  source = \"../../net\"\n}\n"),
        ("envs/dev/other.tf", ""),
        ("net/main.tf", &PREFIXED.replace("arn:", "")),
    ]);
    for path in ["envs", "envs/dev", "envs/dev/main.tf"] {
        assert_eq!(tree.failing(&[path]), ["b"], "{path}");
    }
    tree.tffix(&["--check", "envs/dev/other.tf"]).exits(0);
    tree.tffix(&["--check", "envs/dev", "--exclude=net"]).exits(0);
}

#[test]
fn a_missing_folder_has_no_files() {
    let code = r#"resource "null_resource" "a" {}
resource "null_resource" "b" {
  for_each = toset([for name in fileset("rules", "*.yaml") : "${name}-${null_resource.a.id}"])
}
"#;
    let tree = Sandbox::new(&[("main.tf", code)]);
    let levels = || findings(&tree, &[]).iter().map(|it| it["level"].clone()).collect::<Vec<_>>();
    assert!(levels().is_empty());
    tree.write("rules/web.yaml", "");
    assert_eq!(levels(), ["error"]);
}

#[test]
fn a_template_that_only_a_future_caller_names_is_no_latent_fault() {
    let code = r#"variable "path" { default = null }
resource "null_resource" "a" {}
resource "null_resource" "b" {
  for_each = var.path == null ? {} : yamldecode(templatefile(var.path, { id = null_resource.a.id }))
}
"#;
    let tree = Sandbox::new(&[("main.tf", code), ("named.tfvars", "path = \"missing.yaml\"\n")]);
    assert!(findings(&tree, &["--preventive"]).is_empty());
    assert_eq!(tree.failing(&["--var-file=named.tfvars"]), ["b"]);
}

#[test]
fn calls_share_a_result_only_where_their_inputs_are_the_same() {
    let module = r#"variable "in" {}
locals { all = [for _ in range(500) : var.in] }
resource "null_resource" "a" { count = length(toset(local.all)) }
output "set" { value = toset(local.all) }
"#;
    let root = r#"resource "null_resource" "new" {}
module "m" {
  source   = "./m"
  for_each = { a = "x", b = "x", c = sensitive("x"), d = null_resource.new.id, e = "y" }
  in       = each.value
}
resource "null_resource" "same" { count = contains(module.m["b"].set, "x") ? length(null_resource.new.id) : 0 }
resource "null_resource" "other" { count = contains(module.m["e"].set, "x") ? length(null_resource.new.id) : 0 }
resource "null_resource" "secret" { count = issensitive(module.m["c"].set) ? length(null_resource.new.id) : 0 }
"#;
    let tree = Sandbox::new(&[("main.tf", root), ("m/main.tf", module)]);
    assert_eq!(tree.failing(&[]), ["a", "same", "secret"]);
}

#[test]
fn roots_share_no_result_that_rests_on_their_own_files() {
    let root = |name: &str| {
        format!(
            r#"resource "null_resource" "new" {{}}
locals {{ modes = [for _ in range(500) : file("mode.txt")] }}
resource "null_resource" "{name}" {{ count = local.modes[0] == "on" ? length(null_resource.new.id) : 0 }}
"#
        )
    };
    let tree = Sandbox::new(&[]);
    for (name, mode) in [("a", "on"), ("b", "off"), ("c", "off"), ("d", "on"), ("e", "off")] {
        tree.write(&format!("{name}/main.tf"), root(name));
        tree.write(&format!("{name}/mode.txt"), mode);
    }
    assert_eq!(tree.failing(&[]), ["a", "d"]);
}
