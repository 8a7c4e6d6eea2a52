//! Old and new code must agree for other inputs too.

use super::*;
use crate::rewrite::{OldKeys, Rekey};
use crate::workspace::{BlockAddress, BlockId};

/// The risks of putting `new` in place of the output `old`, where today's input hides the difference.
fn risks(variable: &str, old: &str, new: &str) -> String {
    let code = format!("variable \"v\" {{\n{variable}\n}}\noutput \"o\" {{ value = {old} }}\n");
    verify(
        &[("main.tf", &code)],
        &[("main.tf", &format!("= {old} "), &format!("= {new} "), NO_EFFECTS)],
    )
    .unwrap()
    .remove(0)
}

#[test]
fn each_kind_of_input_that_tells_them_apart_is_named() {
    let list = "type = list(string)\ndefault = [\"a\", \"b\"]";
    let objects = "default = [{ name = \"a\", id = \"1\" }]";
    for (variable, old, new, change) in [
        (list, "length(var.v)", "2", "`var.v` gains an element"),
        (list, "distinct(var.v)", "var.v", "`var.v` repeats an element"),
        (list, "max(length(var.v), 2)", "length(var.v)", "`var.v` loses an element"),
        (list, "min(length(var.v), 1)", "1", "`var.v` is empty"),
        (list, "compact(var.v)", "var.v", "`var.v[*]` is \"\""),
        (list, "try(length(var.v), 0)", "length(var.v)", "`var.v` is null"),
        ("type = list(string)\ndefault = []", "length(var.v) > 1", "false", "are set"),
        (
            "type = map(string)\ndefault = { a = \"x\" }",
            "length(distinct(values(var.v)))",
            "length(var.v)",
            "repeats",
        ),
        ("default = false", "var.v ? 1 : 0", "0", "`var.v` is true"),
        ("default = \"dev\"", "var.v == \"prod\"", "false", "`var.v` is \"prod\""),
        ("type = string\ndefault = null", "var.v != null", "false", "`var.v` is set"),
        (
            objects,
            "[for it in var.v : lookup(it, \"name\", null)]",
            "var.v[*].name",
            "lacks `name`",
        ),
        (objects, "length(distinct(var.v))", "length(distinct(var.v[*].name))", "has two elements"),
    ] {
        let risks = risks(variable, old, new);
        assert!(risks.contains(change), "{new}: {risks}");
    }
}

#[test]
fn inputs_that_the_old_code_rejects_do_not_count() {
    let list = "type = list(string)\ndefault = [\"a\"]";
    assert_eq!(risks(list, "var.v[0]", "element(var.v, 0)"), "");
    let unique =
        format!("{list}\nvalidation {{\ncondition = length(distinct(var.v)) == length(var.v)\n}}");
    assert_eq!(risks(&unique, "distinct(var.v)", "var.v"), "");
}

#[test]
fn a_module_is_tried_apart_from_its_only_caller() {
    let module = "variable \"on\" {}\nresource \"a\" \"r\" { count = var.on ? 1 : 0 }";
    let files =
        [("main.tf", "module \"m\" {\nsource = \"./m\"\non = true\n}"), ("m/main.tf", module)];
    let risks = verify(&files, &[("m/main.tf", "var.on ? 1 : 0", "1", NO_EFFECTS)]).unwrap();
    assert_eq!(risks, ["When `var.on` is false, `a.r` would have other instances."]);
}

/// The risks of giving `a.user` the `for_each` `new` in place of `old`.
fn rekeying_risks(old: &str, new: &str) -> String {
    let code = format!(
        r#"
variable "names" {{
  type    = set(string)
  default = ["x", "y"]
}}
variable "picked" {{ default = ["x"] }}
variable "label" {{ default = "l" }}
resource "a" "one" {{}}
resource "a" "source" {{ for_each = var.names }}
resource "terraform_data" "zone" {{
  for_each = toset(var.picked)
  input    = each.key == "x" ? "north" : "south"
}}
resource "a" "user" {{ for_each = {old} }}
"#
    );
    let declared = |tree: &Tree| {
        let address = BlockAddress::Resource("a".into(), "user".into());
        let block = BlockId { module: tree.modules().next().unwrap().id, address };
        Effects::rekeying(vec![Rekey { block, old_keys: OldKeys::ApplyTime, new_keys: None }])
    };
    verify(&[("main.tf", &code)], &[("main.tf", old, new, &declared)]).unwrap().remove(0)
}

#[test]
fn keys_that_shift_when_an_element_goes_are_a_risk() {
    let risks = |new| rekeying_risks("toset([for it in a.source : it.id])", new);
    assert!(risks("{ for at, it in values(a.source) : at => it.id }").contains("be replaced"));
    assert!(!risks("{ for name, it in a.source : name => it.id }").contains("When"));
}

#[test]
fn keys_that_shift_when_a_string_is_emptied_are_a_risk() {
    let list = "compact([var.label, a.one.id])";
    let new = format!("{{ for at in range(length(compact([var.label])) + 1) : at => {list}[at] }}");
    let risks = rekeying_risks(&format!("toset({list})"), &new);
    assert!(risks.contains("`var.label` is \"\"") && risks.contains("be replaced"), "{risks}");
}

#[test]
fn a_key_must_not_follow_an_element_that_its_value_does_not() {
    let risks = rekeying_risks(
        "{ for id in [for name in var.picked : a.one.id] : id => id }",
        "{ for name in var.picked : name => a.one.id }",
    );
    assert!(risks.contains("in place of its only one"), "{risks}");
}

#[test]
fn two_new_elements_may_give_one_value() {
    let risks = rekeying_risks(
        "toset([for it in terraform_data.zone : it.output])",
        "{ for name, it in terraform_data.zone : name => it.output }",
    );
    assert!(risks.contains("`var.picked` gains two elements"), "{risks}");
}

#[test]
fn only_an_identifier_is_taken_as_unique_and_set() {
    let risks = |elements: &str| {
        let code = format!(
            "resource \"a\" \"s\" {{ count = 2 }}\nresource \"a\" \"user\" {{\n  for_each = toset({elements})\n}}\n"
        );
        run(&[("main.tf", &code), ("terraform.tfstate", &state(&[]))]).fix().risks.clone()
    };
    assert_eq!(risks("compact(a.s[*].arn)"), []);
    assert!(risks("a.s[*].vpc_id")[0].reason.contains("not known to be unique"));
    let [assumed, seen] = &risks("compact([a.s[0].public_ip])")[..] else { panic!() };
    assert!(
        assumed.reason.contains("always set") && seen.reason.contains("leaves an attribute empty")
    );
}

#[test]
fn positions_are_safe_only_for_a_whole_counted_block() {
    let risks = |ids: &str| {
        let root = format!(
            "resource \"a\" \"s\" {{ count = 2 }}\nlocals {{ none = [] }}\n\
             module \"app\" {{\nsource = \"./app\"\nfor_each = {{ web = 1 }}\n}}\n\
             module \"m\" {{\n  source = \"./m\"\n  ids = {ids}\n}}\n"
        );
        let app = "resource \"a\" \"s\" { count = 2 }\noutput \"ids\" { value = a.s[*].id }";
        let user = "variable \"ids\" {}\nresource \"a\" \"user\" {\n  for_each = { for id in var.ids : id => [id] }\n}\n";
        let run = run(&[
            ("main.tf", &root),
            ("app/main.tf", app),
            ("m/main.tf", user),
            ("terraform.tfstate", &state(&[])),
        ]);
        run.fix().risks.iter().any(|risk| risk.reason.contains("positions"))
    };
    assert!(!risks("a.s[*].id"));
    assert!(risks("flatten([for app in module.app : [for id in app.ids : \"n:${id}\"]])"));
    assert!(risks("[for it in a.s : it.id if length(local.none) == 0]"));
}

#[test]
fn new_keys_that_no_instance_was_followed_to_are_a_risk() {
    let code = "resource \"a\" \"s\" {}\ndata \"a\" \"found\" {}\nresource \"a\" \"user\" {\n  \
                for_each = toset(concat([a.s.id], [for it in data.a.found.all : it.id]))\n}\n";
    run(&[("main.tf", code), ("terraform.tfstate", &state(&[]))]).is_held_back("has not compared");
}

/// A root with two keyed resources and `code`, whose deployment is empty.
fn with_two_sources(code: &str) -> Run {
    let sources = r#"
variable "xs" { default = ["x"] }
variable "ys" { default = ["y"] }
variable "first" { default = "x" }
variable "second" { default = "y" }
variable "tiers" { default = { api = "x" } }
resource "a" "left" { for_each = toset(concat(var.xs, ["w", "y"])) }
resource "a" "right" { for_each = toset(concat(var.ys, ["x"])) }
"#;
    run(&[
        ("main.tf", &format!("{sources}resource \"a\" \"user\" {{\n  {code}\n}}\n")),
        ("terraform.tfstate", &state(&[])),
    ])
}

#[test]
fn new_keys_from_two_sources_cannot_meet() {
    for (for_each, expected) in [
        (
            "merge({ for k, v in a.left : v.id => v }, { for k, v in a.right : v.id => v })",
            r#""right-${k}" => v"#,
        ),
        (
            r#"toset(concat([for v in a.left : "sa:${v.id}"], [for v in a.right : "sa:${v.id}"]))"#,
            r#""right-sa:${v_key}""#,
        ),
        ("toset([a.left[var.first].id, a.right[var.second].id])", r#""right-${var.second}" = "#),
        ("toset([for name in var.xs : a.left[name].id])", "for name in distinct(var.xs) :"),
        (
            "toset([for _, name in var.tiers : a.left[name].id])",
            "for name in distinct(values(var.tiers)) :",
        ),
    ] {
        let written = with_two_sources(&format!("for_each = {for_each}")).written();
        assert!(written.contains(expected), "{written}");
    }
}

#[test]
fn a_distinct_stays_where_two_inputs_may_pick_one_object() {
    let run =
        with_two_sources("count = length(distinct([a.left[var.first].id, a.left[var.second].id]))");
    assert!(run.outcome.findings.iter().any(|it| it.level == crate::engine::Level::Error));
    assert!(run.outcome.changes.is_empty());
}

#[test]
fn inputs_are_tried_with_each_others_values_and_with_the_keys_they_pick() {
    let code = "variable \"a\" { default = \"x\" }\nvariable \"b\" { default = \"y\" }\n\
                locals { sizes = { x = 1, big = 2 } }\n\
                output \"same\" { value = var.a == var.b }\noutput \"size\" { value = local.sizes[var.a] }\n";
    let risks = |old, new| {
        verify(&[("main.tf", code)], &[("main.tf", old, new, NO_EFFECTS)]).unwrap().remove(0)
    };
    assert!(risks("var.a == var.b", "false").contains("have something in common"));
    assert!(risks("local.sizes[var.a]", "1").contains("`var.a` is \"big\""));
}

#[test]
fn a_new_failure_is_found_wherever_the_changed_input_leads() {
    let root = "variable \"v\" {\ntype = list(string)\ndefault = [\"a\"]\n}\nmodule \"m\" {\nsource = \"./m\"\nlist = var.v\nsize = null\n}\n";
    let module = "variable \"list\" {}\nvariable \"size\" {\nvalidation { condition = var.size == null || var.size == length(var.list) }\n}\n";
    let files = [("main.tf", root), ("m/main.tf", module)];
    let risks = verify(&files, &[("main.tf", "size = null", "size = 1", NO_EFFECTS)]).unwrap();
    assert!(risks[0].contains("`module.m.var.size` would fail"), "{risks:?}");
}
