//! `tffix rename`.

use crate::fixtures::*;
use crate::refactoring::{held_back, refactor, refused};
use crate::support::{Sandbox, assert_same_files};

/// Renames `old` to `new` in a tree where `@@` marks each place that must change.
#[track_caller]
fn check(files: &[(&str, &str)], prefix: &str, dir: &str) {
    let with = |name: &str| {
        let tree = Sandbox::new(&[]);
        files.iter().for_each(|(path, text)| tree.write(path, text.replace("@@", name)));
        tree
    };
    let (tree, [old, new]) = (with("old"), ["old", "new"].map(|it| format!("{prefix}.{it}")));
    refactor(&tree, &["rename", &old, &new, "--in", dir]);
    let mut written = tree.files();
    written.retain(|name, _| !name.ends_with("moved.tf"));
    assert_same_files(&with("new").files(), &written, "the rename is wrong");
}

#[test]
fn every_use_of_a_resource_follows() {
    let main = r#"resource "terraform_data" "@@" { # terraform_data.old
  count = 1
}

resource "terraform_data" "other" {
  input = [
    terraform_data.@@[0].id,
    resource.terraform_data.@@[*].id,
    "terraform_data.old ${terraform_data.@@.0.id}",
    [for terraform_data in [{ old = 1 }] : terraform_data.old],
    <<-EOT
      terraform_data.old %{for it in terraform_data.@@}${it.id}%{endfor}
    EOT
  ]
  depends_on = ["terraform_data.@@", terraform_data.@@]

  lifecycle {
    replace_triggered_by = [terraform_data.@@]
  }
}

check "there" {
  assert {
    condition     = length(terraform_data.@@) == 1
    error_message = "No terraform_data.old."
  }
}
"#;
    let root = "module \"m\" {\n  source = \"./m\"\n}\n\nimport {\n  to = module.m.terraform_data.@@[0]\n  id = \"old\"\n}\n";
    let outer_test = "override_resource {\n  target = module.m.terraform_data.@@\n}\n\nrun \"inner\" {\n  module {\n    source = \"./m\"\n  }\n\n  assert {\n    condition = length(terraform_data.@@) == 1\n  }\n}\n\nrun \"outer\" {\n  assert {\n    condition = terraform_data.old.id != \"\"\n  }\n}\n";
    let files = [
        ("m/main.tf", main),
        ("m/a_override.tf", "resource terraform_data @@ {\n  input = 1\n}\n"),
        ("m/more.tf.json", r#"{"output": {"o": {"value": "${terraform_data.@@[*].id} \"old\""}}}"#),
        ("m/tests/a.tftest.hcl", "run \"a\" {\n  expect_failures = [terraform_data.@@]\n}\n"),
        ("main.tf", root),
        ("own.tf", "resource \"terraform_data\" \"old\" {}\n"),
        ("main.tftest.hcl", outer_test),
    ];
    check(&files, "terraform_data", "m");
}

#[test]
fn a_name_that_only_looks_like_it_stays() {
    let main = r#"data "a" "@@" {}

resource "kubernetes_secret" "s" {
  data = { old = data.a.@@.id }

  dynamic "data" {
    for_each = [data.a.@@]
    content {
      x = data.value
    }
  }

  lifecycle {
    ignore_changes = [data.a.old]
  }
}
"#;
    check(&[("main.tf", main)], "data.a", ".");
    check(
        &[("main.tf", "locals {\n  @@ = { old = 1 }\n  two = [local.@@.old, local[\"@@\"]]\n}\n")],
        "local",
        ".",
    );
}

#[test]
fn a_variable_follows_into_callers_var_files_and_tests() {
    let variable = "variable \"@@\" {\n  validation {\n    condition     = var.@@ != \"\"\n    error_message = \"No var.old.\"\n  }\n}\n\nresource \"terraform_data\" \"a\" {\n  input = var.@@\n}\n";
    let caller =
        "variable \"old\" {}\n\nmodule \"m\" {\n  source = \"../m\"\n  @@    = var.old\n}\n";
    let test = "variables {\n  @@ = \"a\"\n}\n\nrun \"a\" {\n  variables {\n    @@ = \"${var.@@}b\"\n  }\n\n  expect_failures = [var.@@]\n}\n";
    let json_caller = r#"{"module": {"old": {"source": "../m", "@@": "old"}}}"#;
    let files = [
        ("m/main.tf", variable),
        ("m/a.tftest.hcl", test),
        ("a/main.tf", caller),
        ("a/terraform.tfvars", "old = 1\n"),
        ("b/main.tf.json", json_caller),
    ];
    check(&files, "var", "m");
    let files = [
        ("live/main.tf", variable),
        ("live/terraform.tfvars", "@@ = { old = 1 } # old\n"),
        ("live/envs/prod.tfvars", "@@ = 2\n"),
        ("live/x.auto.tfvars.json", "{\"@@\": \"old\"}"),
        ("other/main.tf", "variable \"old\" {}\n"),
        ("other/terraform.tfvars", "old = 1\n"),
    ];
    check(&files, "var", "live");
}

#[test]
fn terragrunt_inputs_follow_and_a_shared_one_is_set_twice() {
    let module =
        "variable \"old\" {}\n\nresource \"terraform_data\" \"a\" {\n  input = var.old\n}\n";
    let unit = |name: &str, inputs: &str| {
        format!(
            "include {{\n  path = find_in_parent_folders(\"root.hcl\")\n}}\n\nterraform {{\n  source = \"../../modules/{name}\"\n}}\n{inputs}"
        )
    };
    let own = "\nlocals {\n  own = { \"old\" = 2 }\n}\n\ninputs = merge(local.own, {})\n";
    let tree = Sandbox::new(&[
        ("modules/a/main.tf", module),
        ("modules/b/main.tf", module),
        ("live/root.hcl", "inputs = {\n  old = 1\n}\n"),
        ("live/a/terragrunt.hcl", &unit("a", "")),
        ("live/own/terragrunt.hcl", &unit("a", own)),
        ("live/b/terragrunt.hcl", &unit("b", "")),
    ]);
    let before = tree.files();
    refactor(&tree, &["rename", "var.old", "var.newer", "--in", "modules/a"]);
    assert_eq!(tree.read("live/root.hcl"), "inputs = {\n  newer = 1\n  old   = 1\n}\n");
    assert!(tree.read("live/own/terragrunt.hcl").contains("own = { \"newer\" = 2 }"));
    refactor(&tree, &["rename", "var.newer", "var.old", "--in", "modules/a"]);
    assert_same_files(&before, &tree.files(), "renaming back differs");

    tree.write(
        "live/root.hcl",
        "locals {\n  old = 1\n}\n\ninputs = { for it in [\"old\"] : it => 1 }\n",
    );
    held_back(
        &tree,
        &["rename", "var.old", "new", "--in", "modules/a"],
        "In live/a, `var.new` would not get the value",
    );
}

#[test]
fn an_output_follows_wherever_the_instances_go() {
    let caller = r#"module "one" {
  source = "../m"
}

module "counted" {
  source = "../m"
  count  = 2
}

module "keyed" {
  source   = "../m"
  for_each = toset(["old"])
}

module "unrelated" {
  source = "../n"
  host   = module.one
}

locals {
  all   = concat(module.counted, [module.one], values(module.keyed))
  named = { first = module.one, other = module.unrelated }
}

resource "terraform_data" "each" {
  for_each = module.keyed
  input    = each.value.@@
}

output "reads" {
  value = [
    module.one.@@,
    module.one["@@"],
    module.counted[*].@@,
    module.counted.*.@@,
    module.keyed.old.@@,
    { for old, it in module.keyed : old => it.@@ },
    local.all[*].@@,
    local.named.first.@@,
    local.named.other.old,
    one(slice(module.counted, 0, 1)).@@,
    try(module.counted[5], null) == null,
    lookup(module.one, "@@", null),
    flatten([module.counted, module.one])[0].@@,
    "%{for it in module.counted}${it.@@}%{endfor}",
    module.unrelated.old,
  ]
}
"#;
    let test = "run \"a\" {\n  assert {\n    condition = output.@@ == 1\n  }\n}\n\nrun \"b\" {\n  variables {\n    x = run.a.@@\n  }\n}\n";
    let outer_test = "override_module {\n  target  = module.one\n  outputs = { @@ = 1 }\n}\n\nrun \"a\" {\n  assert {\n    condition = module.one.@@ == 1\n  }\n}\n";
    let files = [
        ("m/main.tf", "output \"@@\" {\n  value = 1\n}\n"),
        ("m/a.tftest.hcl", test),
        ("n/main.tf", "variable \"host\" {}\n\noutput \"old\" {\n  value = var.host.@@\n}\n"),
        ("root/main.tf", caller),
        ("root/a.tftest.hcl", outer_test),
    ];
    check(&files, "output", "m");
}

#[test]
fn an_output_that_cannot_be_followed_is_held_back() {
    for (value, reason) in [
        ("jsonencode(module.m)", "root/main.tf:8 uses the module's outputs as a whole"),
        ("[for name, it in module.m : name]", "as a whole"),
        ("module.m[var.name]", "as a whole"),
        ("(var.name == \"\" ? module.m : { old = 2 }).old", "as a whole"),
        ("module.m", "`output.o` would change"),
    ] {
        let root = format!(
            "variable \"name\" {{}}\n\nmodule \"m\" {{\n  source = \"../m\"\n}}\n\noutput \"o\" {{\n  value = {value}\n}}\n"
        );
        let tree = Sandbox::new(&[
            ("m/main.tf", "output \"old\" {\n  value = 1\n}\n"),
            ("root/main.tf", &root),
        ]);
        held_back(&tree, &["rename", "output.old", "new", "--in", "m"], reason);
    }
}

#[test]
fn it_says_what_it_cannot_follow() {
    let tree =
        one_file("variable \"a\" {\n  default = 1\n}\n\noutput \"o\" {\n  value = var.a\n}\n");
    held_back(&tree, &["rename", "output.o", "p"], "The state keeps `output.o`")
        .reports("readers of its remote state");
    tree.tffix(&["rename", "var.a", "b"])
        .exits(0)
        .reports("other repositories")
        .reports("`TF_VAR_a`");
    tree.write(".github/workflows/apply.yml", "env:\n  TF_VAR_b: 2\n");
    held_back(
        &tree,
        &["rename", "var.b", "c"],
        ".github/workflows/apply.yml:2 may use the old name",
    );
    tree.tffix(&["rename", "var.b", "c", "--unsafe-fixes"]).exits(0).reports("wrote 1 file");
}

#[test]
fn callers_that_it_cannot_edit_hold_it_back() {
    let call =
        |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n  a      = 1\n}}\n");
    let tree = Sandbox::new(&[
        ("m/main.tf", "variable \"a\" {}\n"),
        ("one/main.tf", &call("../m")),
        ("two/main.tf", &call("../m")),
    ]);
    let rename = ["rename", "var.a", "b", "--in", "m"];
    held_back(&tree, &[&rename[..], &["--exclude=two"]].concat(), "two seems to use the module");
    tree.write(
        "two/main.tf",
        format!("# Code generated by a script. DO NOT EDIT.\n{}", call("../m")),
    );
    held_back(&tree, &rename, "two/main.tf is generated");
    tree.write("two/main.tf", call("git::https://example.com/all.git//m?ref=v1"));
    tree.write("tffix.toml", "[sources]\n\"git::https://example.com/all.git\" = \".\"\n");
    held_back(&tree, &rename, "Calls of `git::https://example.com/all.git` are not edited");
}

#[cfg(unix)]
#[test]
fn a_linked_file_takes_all_its_modules_along() {
    let main = "resource \"terraform_data\" \"a\" {\n  input = var.old\n}\n";
    let tree = Sandbox::new(&[
        ("shared/variables.tf", "variable \"old\" {}\n"),
        ("a/main.tf", main),
        ("b/main.tf", main),
        ("b/terraform.tfvars", "old = 1\n"),
    ]);
    ["a", "b"]
        .iter()
        .for_each(|dir| tree.symlink(&format!("{dir}/variables.tf"), "../shared/variables.tf"));
    tree.tffix(&["rename", "var.old", "new", "--in", "a"]).exits(0).reports("wrote 4 files");
    assert_eq!(
        (tree.read("b/main.tf"), tree.read("b/terraform.tfvars")),
        (main.replace("old", "new"), "new = 1\n".into())
    );
    assert!(tree.path("a/variables.tf").is_symlink());
}

#[test]
fn twins_are_renamed_together() {
    let main = "variable \"@@\" {}\n\noutput \"o\" {\n  value = var.@@\n}\n";
    check(&[("main.tf", main), ("main.tofu", &format!("# For OpenTofu.\n{main}"))], "var", ".");
}

#[test]
fn moved_blocks_form_a_chain_that_can_turn_around() {
    let tree = one_file("resource \"terraform_data\" \"a\" {}\n");
    let moves = || {
        tree.read("moved.tf")
            .replace("terraform_data.", "")
            .split_whitespace()
            .filter(|it| it.len() == 1 && *it > "=" && *it < "{")
            .collect::<String>()
    };
    for (old, new, expected) in [
        ("a", "b", "ab"),
        ("b", "a", "ba"),
        ("a", "c", "baac"),
        ("c", "d", "baaccd"),
        ("d", "a", "bcdacd"),
    ] {
        refactor(&tree, &["rename", &format!("terraform_data.{old}"), new]);
        assert_eq!(moves(), expected);
    }
    tree.write("other.tf", "resource \"terraform_data\" \"e\" {}\n");
    refused(
        &tree,
        &["rename", "terraform_data.e", "b"],
        "is taken by the `moved` block at moved.tf:1",
    );
}

#[test]
fn a_mistake_gets_an_error_and_no_edit() {
    let tree = one_file(
        "variable \"region\" {}\n\nvariable \"zone\" {}\n\nresource \"aws_vpc\" \"main\" {}\n",
    );
    for (old, new, error) in [
        ("var.regoin", "var.x", "has no `var.regoin`; did you mean `var.region`?"),
        ("region", "x", "did you mean `var.region`?"),
        ("aws_vpc.main[0]", "x", "without a key"),
        ("module.a.aws_vpc.main", "x", "`--in DIR`"),
        ("var.region", "var.zone", "`var.zone` is taken"),
        ("var.region", "local.x", "only the last part"),
        ("aws_vpc.main", "aws_subnet.main", "only the last part"),
        ("var.region", "count", "reserves"),
        ("var.region", "a\"b", "is not a name"),
        ("", "", "has no ``"),
    ] {
        refused(&tree, &["rename", old, new], error);
    }
    refused(
        &tree,
        &["rename", "aws_vpc.main", "x", "--terraform-version=1.0.11"],
        "need Terraform 1.1",
    );
    refused(&tree, &["rename", "var.zone", "x", "--in", "nowhere"], "nowhere");
    tree.write("terraform.tfvars", "zone = 1\nx    = 2\n");
    refused(&tree, &["rename", "var.zone", "x"], "terraform.tfvars:2: `x` is set here already");
    tree.write("broken.tf", "a {");
    refused(&tree, &["rename", "var.zone", "y"], "broken.tf:1");
}
