//! `tffix moved --from`.

use serde_json::Value;

use crate::refactoring::{held_back, refactor};
use crate::support::Sandbox;

const FROM_HEAD: [&str; 3] = ["moved", "--from", "HEAD"];

/// Blocks of the type `random_pet`, each a name and its lines.
pub fn pets(blocks: &[(&str, &str)]) -> String {
    let block = |(name, body): &(&str, &str)| {
        format!("resource \"random_pet\" \"{name}\" {{\n{body}\n}}\n")
    };
    blocks.iter().map(block).collect()
}

fn edited(before: &[(&str, &str)], after: &[(&str, &str)]) -> Sandbox {
    let tree = Sandbox::new(before);
    tree.init_git();
    after.iter().for_each(|(name, text)| tree.write(name, text));
    tree
}

fn in_one_file(before: &str, after: &str) -> Sandbox {
    edited(&[("main.tf", before)], &[("main.tf", after)])
}

/// All that a dry run finds, a line each and without the type.
pub fn findings(tree: &Sandbox, args: &[&str]) -> Vec<String> {
    let report = tree.tffix(&[args, &["--dry-run", "--format=json"]].concat()).exits(0).json();
    let list = |it: &Value| it.as_array().unwrap().clone();
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    let mut lines = Vec::new();
    for found in list(&report["refactorings"]) {
        let doubt = if found["safety"] == "safe" { "" } else { "?" };
        let line = |it: Value| {
            format!("{}: {} -> {}{doubt}", text(&it["module"]), text(&it["from"]), text(&it["to"]))
        };
        lines.extend(list(&found["moves"]).into_iter().map(line));
    }
    for kind in ["undecided", "destroyed"] {
        lines.extend(
            list(&report[kind]).iter().map(|it| format!("{kind} {}", text(&it["address"]))),
        );
    }
    lines
        .iter()
        .map(|it| it.replace("random_pet.", "").replace(".: ", "").replace('"', ""))
        .collect()
}

#[track_caller]
fn check(before: &str, after: &str, expected: &[&str]) {
    assert_eq!(findings(&in_one_file(before, after), &FROM_HEAD), expected);
}

#[test]
fn the_check_fails_until_the_blocks_are_written() {
    let tree = in_one_file(
        &pets(&[("a", "prefix = 1"), ("gone", "prefix = 2")]),
        &pets(&[("b", "prefix = 1")]),
    );
    let check = [&FROM_HEAD[..], &["--check"]].concat();
    tree.tffix(&check).exits(1).reports("random_pet.a -> random_pet.b");
    refactor(&tree, &FROM_HEAD);
    assert_eq!(tree.read("moved.tf"), "moved {\n  from = random_pet.a\n  to   = random_pet.b\n}\n");
    tree.tffix(&check).exits(0).reports("1 instance would be destroyed:\n  random_pet.gone");
    tree.tffix(&["moved", "--from", "nowhere"]).exits(2).reports("no such commit");
}

#[test]
fn it_pairs_by_arguments_and_follows_results() {
    let before = pets(&[
        ("a", "prefix = 1"),
        ("b", "prefix = 2"),
        ("c", "prefix = random_pet.a.id"),
        ("d", "prefix = random_pet.b.id"),
    ]);
    let after = pets(&[
        ("x", "prefix = 2"),
        ("y", "prefix = 1"),
        ("v", "prefix = random_pet.x.id"),
        ("w", "prefix = random_pet.y.id"),
    ]);
    check(&before, &after, &["a -> y", "b -> x", "c -> w", "d -> v"]);
}

#[test]
fn it_pairs_by_readers_and_otherwise_does_not_guess() {
    let (before, after) = (pets(&[("a", ""), ("b", "")]), pets(&[("x", ""), ("y", "")]));
    check(&before, &after, &["undecided a", "undecided b"]);
    in_one_file(&before, &after)
        .tffix(&[&FROM_HEAD[..], &["--check"]].concat())
        .exits(1)
        .reports("perhaps to random_pet.x or random_pet.y");
    check(&pets(&[("a", "")]), &after, &["undecided a"]);
    let output = |first: &str, second: &str| {
        format!(
            "output \"o\" {{\n  value = \"${{random_pet.{first}.id}}-${{random_pet.{second}.id}}\"\n}}\n"
        )
    };
    check(
        &(before.clone() + &output("a", "b")),
        &(after.clone() + &output("y", "x")),
        &["a -> y", "b -> x"],
    );
    let readers = |names: [&str; 4]| {
        pets(&[
            (names[0], &format!("prefix = \"one-${{random_pet.{}.id}}\"", names[1])),
            (names[2], &format!("prefix = \"two-${{random_pet.{}.id}}\"", names[3])),
        ])
    };
    check(
        &(before + &readers(["c", "a", "d", "b"])),
        &(after + &readers(["v", "y", "w", "x"])),
        &["a -> y", "b -> x", "c -> v", "d -> w"],
    );
}

#[test]
fn other_arguments_make_a_move_unsafe_or_no_move() {
    let bucket = |label: &str, body: &str| {
        format!("resource \"aws_s3_bucket\" \"{label}\" {{\n{body}\n}}\n")
    };
    let old = bucket("a", "bucket = \"logs\"");
    let tree = in_one_file(&old, &bucket("b", "bucket = \"logs\"\nforce_destroy = true"));
    held_back(&tree, &FROM_HEAD, "but its `force_destroy` differs");
    check(&old, &bucket("b", "bucket = \"assets\""), &["destroyed aws_s3_bucket.a"]);
    let keyed = |keys: &str| {
        pets(&[("a", &format!("for_each = toset({keys})\nprefix = each.key\nlength = 2"))])
    };
    check(&keyed("[\"x\", \"y\"]"), &keyed("[\"x\", \"z\"]"), &["destroyed a[y]"]);
    let elsewhere = "provider \"random\" {\n  alias = \"other\"\n}\n".to_owned()
        + &pets(&[("b", "provider = random.other")]);
    check(&pets(&[("a", "")]), &elsewhere, &["destroyed a"]);
}

#[test]
fn keys_move_one_by_one_or_all_together() {
    let counted = |name| pets(&[(name, "count = 2\nprefix = [\"z\", \"y\"][count.index]")]);
    check(&counted("a"), &counted("b"), &["a -> b"]);
    check(
        &counted("a"),
        &pets(&[("a", "for_each = toset([\"y\", \"z\"])\nprefix = each.key")]),
        &["a[0] -> a[z]", "a[1] -> a[y]"],
    );
    check(&pets(&[("a", "count = 3")]), &pets(&[("b", "count = 3")]), &["a -> b"]);
    check(&pets(&[("a", "")]), &pets(&[("a", "count = 1")]), &[]);
    check(&pets(&[("a", "")]), &pets(&[("b", "count = 1")]), &["a -> b[0]"]);
    check(&pets(&[("a", "count = 2")]), &pets(&[("a", "count = 1")]), &["destroyed a[1]"]);
}

#[test]
fn a_block_that_is_switched_off_moves_too() {
    let block = |name, prefix| {
        pets(&[(
            name,
            &format!("count = terraform.workspace == \"prod\" ? 1 : 0\nprefix = {prefix}"),
        )])
    };
    check(&block("a", 1), &block("b", 1), &["a -> b"]);
    check(&block("a", 1), &block("b", 2), &["destroyed a"]);
}

#[test]
fn keys_from_inputs_need_every_deployment() {
    let code = |default: &str, meta: &str| {
        format!("variable \"names\" {{\n  type = list(string)\n{default}\n}}\n")
            + &pets(&[("a", meta)])
    };
    let (counted, keyed) = (
        "count = length(var.names)\nprefix = var.names[count.index]",
        "for_each = toset(var.names)\nprefix = each.key",
    );
    let tree = in_one_file(&code("", counted), &code("", keyed));
    assert_eq!(findings(&tree, &FROM_HEAD), ["undecided a[0]", "undecided a[1]"]);
    tree.write("terraform.tfvars", "names = [\"x\"]\n");
    tree.write(".git/info/exclude", "*.tfvars\n");
    assert_eq!(findings(&tree, &FROM_HEAD), ["a[0] -> a[x]"]);
    tree.write("prod.tfvars", "names = [\"y\"]\n");
    assert_eq!(findings(&tree, &FROM_HEAD), ["undecided a[0]", "undecided a[0]"]);

    let default = "default = [\"x\"]";
    held_back(
        &in_one_file(&code(default, counted), &code(default, keyed)),
        &FROM_HEAD,
        "The keys come from the default of an input",
    );
}

#[test]
fn a_block_goes_in_the_innermost_module_that_it_holds_for() {
    let call = |name: &str, dir: &str, tag: u8| {
        format!("module \"{name}\" {{\n  source = \"../{dir}\"\n  tag = {tag}\n}}\n")
    };
    let module = |blocks: &[(&str, &str)]| {
        "variable \"tag\" {}\nvariable \"on\" {\n  type = bool\n  default = false\n}\n".to_owned()
            + &pets(blocks)
    };
    let (old, switched) = (
        module(&[("a", "prefix = var.tag"), ("off", "count = var.on ? 1 : 0")]),
        "count = var.on ? 1 : 0",
    );
    let before = [
        ("m/main.tf", &*old),
        ("one/main.tf", &(call("p", "m", 1) + &call("q", "m", 2))),
        ("two/main.tf", &call("p", "m", 3)),
    ];
    let after = [
        ("m/main.tf", &*module(&[("b", "prefix = var.tag"), ("later", switched)])),
        ("one/main.tf", &(call("r", "m", 2) + &call("s", "m", 1))),
    ];
    let expected =
        ["m: a -> b", "m: off -> later", "one: module.p -> module.s", "one: module.q -> module.r"];
    assert_eq!(findings(&edited(&before, &after), &FROM_HEAD), expected);

    let tree =
        edited(&before, &[("two/main.tf", &pets(&[("own", "prefix = 3")])), ("one/main.tf", "")]);
    std::fs::remove_dir_all(tree.path("m")).unwrap();
    assert_eq!(findings(&tree, &["moved", "--from", "HEAD", "two"]), ["two: module.p.a -> own"]);
}

#[test]
fn a_key_of_the_module_itself_moves_there_for_every_caller() {
    let module = |key: &str| {
        let each = format!("for_each = {{ for key in [\"{key}\"] : key => 1 if var.on }}");
        "variable \"on\" {\n  type = bool\n}\n".to_owned() + &pets(&[("a", &each)])
    };
    let root = "module \"m\" {\n  source = \"./m\"\n  on = true\n}\n";
    let tree = edited(
        &[("main.tf", root), ("m/main.tf", &module("tpyo"))],
        &[("m/main.tf", &module("typo"))],
    );
    assert_eq!(findings(&tree, &FROM_HEAD), ["m: a[tpyo] -> a[typo]"]);
}

#[test]
fn a_key_that_only_a_state_has_is_not_passed_over() {
    let code = |keys: &str| {
        pets(&[("source", ""), ("a", &format!("for_each = {keys}\nprefix = each.value"))])
    };
    check(
        &code("toset([random_pet.source.id])"),
        &code("{ only = random_pet.source.id }"),
        &["undecided a"],
    );
    check(&code("toset([random_pet.source.id])"), &code("toset([random_pet.source.id ])"), &[]);
}

#[test]
fn a_call_that_it_cannot_see_into_moves_by_its_inputs() {
    let call = |name: &str, version: u8| {
        format!(
            "module \"{name}\" {{\n  source = \"acme/net/aws\"\n  version = \"{version}.0.0\"\n  name = \"a\"\n}}\n"
        )
    };
    check(&call("a", 1), &call("b", 2), &["module.a -> module.b"]);
    check(&call("a", 1), "", &["destroyed module.a"]);
    let moved = "moved {\n  from = random_pet.a\n  to = module.a.random_pet.a\n}\n";
    check(&pets(&[("a", "")]), &(call("a", 1) + moved), &[]);
}

#[test]
fn files_that_the_code_reads_are_those_of_the_revision() {
    let main =
        pets(&[("a", "for_each = fileset(path.module, \"data/*\")\nprefix = file(each.key)")]);
    let tree = edited(&[("main.tf", &main), ("data/old", "same")], &[("data/new", "same")]);
    std::fs::remove_file(tree.path("data/old")).unwrap();
    assert_eq!(findings(&tree, &FROM_HEAD), ["a[data/old] -> a[data/new]"]);
}

#[test]
fn blocks_that_are_written_already_count() {
    let moved = |from: &str, to: &str| {
        format!("moved {{\n  from = random_pet.{from}\n  to = random_pet.{to}\n}}\n")
    };
    let removed = |destroy: bool| {
        format!(
            "removed {{\n  from = random_pet.a\n  lifecycle {{\n    destroy = {destroy}\n  }}\n}}\n"
        )
    };
    let (a, b) = (pets(&[("a", "")]), pets(&[("b", "")]));
    check(&a, &(b.clone() + &moved("a", "b")), &[]);
    check(&a, &(b.clone() + &moved("a", "c")), &["c -> b"]);
    check(&(a.clone() + &moved("b", "a")), &(b.clone() + &moved("b", "a")), &["undecided a"]);
    check(&a, &(b.clone() + &removed(true)), &["destroyed a"]);
    check(&a, &(b.clone() + &removed(false)), &[]);
    let tree = in_one_file(&a, &(b + &moved("z", "b")));
    assert!(
        refactor(&tree, &FROM_HEAD).contains("+  from = random_pet.a\n+  to   = random_pet.z\n")
    );
}

#[test]
fn a_file_that_does_not_parse_is_an_error_in_either_version() {
    in_one_file("a {", "").tffix(&FROM_HEAD).exits(2).reports("main.tf:1:3: in the revision: ");
    in_one_file("", "a {").tffix(&FROM_HEAD).exits(2).reports("main.tf:1:3: ");
}

#[test]
fn nothing_has_moved_before_the_first_commit() {
    let tree = Sandbox::new(&[("main.tf", "resource \"terraform_data\" \"a\" {}\n")]);
    tree.git(&["init", "--quiet"]);
    tree.git(&["add", "."]);
    tree.tffix(&["moved", "--check", "--from", "HEAD"]).exits(0);
    tree.tffix(&["moved", "--check", "--from", "main"]).exits(2);
}
