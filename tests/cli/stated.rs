//! Counts and flags that are stated ahead of apply: their names, their guards, and wrong ones.

use crate::support::Sandbox;

const FLAGGED: &str = r#"variable "zone_id" {
  type    = string
  default = null
}

resource "null_resource" "record" {
  count    = var.zone_id != null ? 1 : 0
  triggers = { zone = var.zone_id }
}
"#;

const COUNTED: &str = r#"variable "ids" {
  type = set(string)
}

resource "null_resource" "each" {
  count    = length(var.ids)
  triggers = { id = tolist(var.ids)[count.index] }
}
"#;

/// A root that passes `m` whichever of the two inputs it has.
fn calling(module: &str) -> Sandbox {
    let argument = match module.contains("zone_id") {
        true => "zone_id = random_id.a.hex",
        false => "ids = [random_id.a.hex, random_id.b.hex]",
    };
    let sources =
        ["a", "b"].map(|it| format!("resource \"random_id\" \"{it}\" {{\n  byte_length = 8\n}}\n"));
    let root =
        format!("{}module \"m\" {{\n  source = \"./m\"\n\n  {argument}\n}}\n", sources.concat());
    Sandbox::new(&[("main.tf", &root), ("m/main.tf", module)])
}

fn fixed(tree: Sandbox) -> Sandbox {
    tree.tffix(&[]).exits(0);
    tree.tffix(&["--check"]).exits(0);
    tree
}

fn requiring(version: &str, module: &str) -> String {
    format!("terraform {{\n  required_version = \"{version}\"\n}}\n\n{module}")
}

/// How many validations and preconditions `m` has.
fn guards(tree: &Sandbox) -> (usize, usize) {
    let code = tree.read("m/main.tf");
    assert!(["tobool", "tonumber", "check \""].iter().all(|it| !code.contains(it)), "{code}");
    (code.matches("validation {").count(), code.matches("precondition {").count())
}

fn variables(tree: &Sandbox) -> Vec<String> {
    let code = tree.read("m/main.tf");
    let names = code.lines().filter_map(|line| line.strip_prefix("variable \"")?.split('"').next());
    names.map(str::to_owned).collect()
}

#[test]
fn the_guard_follows_the_versions_that_the_module_allows() {
    for module in [FLAGGED, COUNTED] {
        assert_eq!(guards(&fixed(calling(module))), (0, 1));
        for (version, expected) in [(">= 1.9", (1, 0)), (">= 1.2", (0, 1)), (">= 1.0", (0, 0))] {
            assert_eq!(guards(&fixed(calling(&requiring(version, module)))), expected, "{version}");
        }
    }
}

#[test]
fn a_data_source_carries_no_guard() {
    let module = FLAGGED.replace("resource \"null_resource\"", "data \"null_data_source\"");
    assert_eq!(guards(&fixed(calling(&module.replace("triggers", "inputs  ")))), (0, 0));
}

#[test]
fn guards_can_be_left_out() {
    for module in [FLAGGED.to_owned(), requiring(">= 1.9", COUNTED)] {
        let tree = calling(&module);
        tree.write("tffix.toml", "guards = false\n");
        assert_eq!(guards(&fixed(tree)), (0, 0));
    }
}

#[test]
fn check_reports_a_stated_value_that_disagrees_whatever_guards_it() {
    for version in [">= 1.9", ">= 1.2", ">= 0.13"] {
        for (module, right, wrong, message) in [
            (FLAGGED, "= true", "= false", "`has_zone_id` is false, but `var.zone_id` is set"),
            (FLAGGED, "= random_id.a.hex", "= null", "is true, but `var.zone_id` is not set"),
            (COUNTED, "= 2", "= 0", "`ids_count` is 0, but the length of `var.ids` is 2"),
            (
                COUNTED,
                ", random_id.b.hex",
                "",
                "`ids_count` is 2, but the length of `var.ids` is 1",
            ),
        ] {
            let tree = fixed(calling(&requiring(version, module)));
            tree.write("main.tf", tree.read("main.tf").replace(right, wrong));
            let before = tree.files();
            tree.tffix(&["--check"]).exits(1).reports(message).reports("main.tf:");
            tree.tffix(&["--unsafe-fixes"]);
            assert_eq!(tree.files(), before);
        }
    }
}

#[test]
fn one_input_gets_one_flag_however_it_is_tested() {
    let tests = [
        "var.zone_id != \"\" && var.on && var.zone_id != null ? 1 : 0",
        "var.zone_id == null || var.zone_id == \"\" ? 0 : 1",
        "try(length(var.zone_id), 0) > 0 ? 1 : 0",
    ];
    let blocks = tests.iter().enumerate().map(|(at, test)| {
        format!("\nresource \"null_resource\" \"r{at}\" {{\n  count = {test}\n}}\n")
    });
    let module = format!(
        "{FLAGGED}\nvariable \"on\" {{\n  default = true\n}}\n{}",
        String::from_iter(blocks)
    );
    let tree = fixed(calling(&module));
    assert_eq!(variables(&tree), ["zone_id", "has_zone_id", "on"]);
    assert_eq!(guards(&tree), (0, 1));
}

#[test]
fn names_follow_the_habits_of_the_module() {
    for (module, habit, expected) in
        [(COUNTED, "number_of_zones", "number_of_ids"), (FLAGGED, "create_role", "create_record")]
    {
        let tree =
            fixed(calling(&format!("{module}\nvariable \"{habit}\" {{\n  default = null\n}}\n")));
        assert_eq!(variables(&tree)[1], expected);
    }
}

#[test]
fn a_condition_that_is_plainly_true_is_written_so() {
    let root = "resource \"aws_iam_policy\" \"p\" {}\n\nmodule \"m\" {\n  source = \"./m\"\n\n  \
                attach = aws_iam_policy.p.arn != \"\"\n  arn    = aws_iam_policy.p.arn\n}\n";
    let module = "variable \"attach\" {}\nvariable \"arn\" {}\n\nresource \"aws_iam_role_policy_attachment\" \"a\" {\n  \
                  count      = var.attach ? 1 : 0\n  policy_arn = var.arn\n}\n";
    let tree = fixed(Sandbox::new(&[("main.tf", root), ("m/main.tf", module)]));
    assert_eq!(tree.read("main.tf"), root.replace("aws_iam_policy.p.arn != \"\"", "true"));
    assert_eq!(tree.read("m/main.tf"), module);
}

#[test]
fn a_new_input_says_what_to_generate_again() {
    let tree = calling(FLAGGED);
    assert!(!tree.tffix(&["--dry-run"]).stderr.contains("again"));
    tree.write("m/README.md", "# m\r\n<!-- BEGIN_TF_DOCS -->\r\n");
    tree.write("m/wrappers/main.tf", "module \"wrapper\" {\n  source = \"../\"\n}\n");
    tree.tffix(&["--dry-run"])
        .reports("Run `terraform-docs` again for the tables in `m/README.md`.")
        .reports("Generate `wrappers/` again");
}
