//! What each operation writes, and where it explains instead. The packs' examples have more.

use crate::rules::{rewrite, with_rules};
use crate::support::Sandbox;

/// `files` after `rules`, which a second run leaves as they are.
fn fixed(rules: &str, files: &[(&str, &str)]) -> (Sandbox, String) {
    let tree = with_rules(rules, files);
    let report = tree.tffix(&["--unsafe-fixes"]).exits(0).stderr;
    assert_eq!(tree.tffix(&["--unsafe-fixes", "--dry-run"]).exits(0).stdout, "");
    (tree, report)
}

fn on(operation: &str, rest: &str) -> String {
    format!("{operation} {{\nresource = \"a_b\"\n{rest}\n}}\n")
}

fn block(body: &str) -> String {
    let lines = body.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n");
    format!("resource \"a_b\" \"x\" {{\n{}}}\n", String::from_iter(lines))
}

#[track_caller]
fn assert_becomes(rules: &str, old: &str, new: &str) {
    let (tree, report) = fixed(rules, &[("main.tf", &block(old))]);
    assert_eq!(tree.read("main.tf"), block(new), "{report}");
}

#[track_caller]
fn assert_explained(rules: &str, code: &str, why: &str) {
    let (tree, report) = fixed(rules, &[("main.tf", code)]);
    assert!(report.contains(why), "{report}");
    assert_eq!(tree.read("main.tf"), code);
}

#[test]
fn a_rewrite_keeps_precedence_and_comments() {
    let sum = rewrite("sum([_a, _b])", "_a + _b");
    assert_becomes(&sum, "n = 2 * sum([1, 3])", "n = 2 * (1 + 3)");
    assert_becomes(&sum, "n = \"${sum([1, 3])}px\"", "n = \"${1 + 3}px\"");
    assert_becomes(&sum, "n = sum([\n  1, # base\n  3,\n])", "# base\nn = 1 + 3");
    assert_becomes(&rewrite("path.cwd", "path.root"), "n = path.cwd.x[0]", "n = path.root.x[0]");
    assert_becomes(&rewrite("\"a\"", "\"b\""), "n = { a = \"a\" }", "n = { a = \"b\" }");
}

#[test]
fn a_rewrite_edits_no_type_address_or_version() {
    let code = "terraform {\n  required_version = \"1.9.0\"\n}\n\nvariable \"v\" {\n  type = list(string)\n}\n\n\
                module \"m\" {\n  source  = \"a/b/c\"\n  version = \"1.9.0\"\n}\n";
    assert_explained(
        &(rewrite("\"1.9.0\"", "\"2.0.0\"") + &rewrite("list(_x)", "tolist([_x])")),
        code,
        "no errors",
    );
    let default = "variable \"v\" {\n  default = [1]\n}\n";
    assert_explained(
        &rewrite("[_x]", "range(_x)"),
        default,
        "`default` takes no reference and no function",
    );
    let unbinding = rewrite("[for x in _l : _e]", "_e");
    assert_explained(
        &unbinding,
        &block("n = [for s in [1] : s]"),
        "would use `s` outside its `for`",
    );
}

#[test]
fn a_value_is_negated_translated_or_wrapped_and_null_stays_null() {
    let rename = |how: &str| on("rename_argument", &format!("from = \"a\"\nto = \"b\"\n{how}"));
    let table = "values = { s = \"small\", l = \"large\" }";
    for (how, old, new) in [
        ("value = !_value", "true", "false"),
        ("value = !_value", "null", "null"),
        ("value = !_value", "path.cwd == 1", "path.cwd != 1"),
        ("value = !_value", "self.on", "self.on == null ? null : !self.on"),
        ("value = [_value]", "\"x-${path.cwd}\"", "[\"x-${path.cwd}\"]"),
        ("value = [_value]", "self.on ? 1 : null", "self.on ? [1] : null"),
        (table, "\"s\"", "\"small\""),
        (table, "\"m\"", "\"m\""),
        (table, "path.cwd", "lookup({ s = \"small\", l = \"large\" }, path.cwd, path.cwd)"),
    ] {
        assert_becomes(&rename(how), &format!("a = {old} # why"), &format!("b = {new} # why"));
    }
    assert_becomes(
        &on("map_value", &format!("name = \"a\"\n{table}")),
        "a = \"l\"",
        "a = \"large\"",
    );
    assert_becomes(
        &on("map_value", "name = \"a\"\nvalue = [_value]"),
        "a = self.a",
        "a = self.a == null ? null : [self.a]",
    );
    assert_becomes(&on("map_value", "name = \"a\"\nvalue = [_value]"), "a = [1, 2]", "a = [1, 2]");
}

#[test]
fn a_name_that_is_taken_is_not_set_twice() {
    let rename = |from: &str| on("rename_argument", &format!("from = \"{from}\"\nto = \"c\""));
    assert_becomes(&rename("a"), "a = 1\nc = 1", "c = 1");
    assert_explained(&rename("a"), &block("a = 1\nc = 2"), "`c` is set as well");
    assert_becomes(&(rename("a") + &rename("b")), "a = 1\nb = 2", "c = 1\nb = 2");
}

#[test]
fn nested_and_dynamic_blocks_are_entered_and_renamed() {
    let rename = on("rename_argument", "from = \"a\"\nto = \"b\"");
    let dynamic = |name: &str, more: &str, value: &str| {
        format!(
            "dynamic \"{name}\" {{\n  for_each = [1]\n{more}\n  content {{\n    n = {value}\n  }}\n}}"
        )
    };
    assert_becomes(&rename, &dynamic("a", "", "a.value"), &dynamic("b", "", "b.value"));
    let shadowed = "[for b in [1] : b + a.key]";
    assert_becomes(
        &rename,
        &dynamic("a", "", shadowed),
        &dynamic("b", "  iterator = a\n", shadowed),
    );
    assert_becomes(
        &on("remove_argument", "name = \"a.n\""),
        "a {\n  n = 1\n  m = 2\n}",
        "a {\n  m = 2\n}",
    );
    assert_explained(
        &on("remove_argument", "name = \"a.n\""),
        &block("a = [{ n = 1 }]"),
        "by hand",
    );
    let moving = on("rename_argument", "from = \"n\"\nto = \"a.n\"");
    assert_becomes(&moving, "n = 1\n\na { m = 2 }", "a {\n  m = 2\n  n = 1\n}");
    assert_explained(
        &moving,
        &block(&format!("n = 1\n{}", dynamic("a", "", "1").replace("n = 1", "m = 1"))),
        "`dynamic` block",
    );
}

#[test]
fn a_read_is_followed_wherever_the_instance_goes() {
    let reads = [
        "a_b.x[0].OLD",
        "a_b.x[*].OLD",
        "a_b.x.*.OLD[0]",
        "a_b.x[0][\"OLD\"]",
        "one(a_b.x).OLD",
        "try(local.all[0].OLD, null)",
        "lookup(a_b.x[0], \"OLD\", null)",
        "[for it in flatten([a_b.x, local.all]) : it.OLD]",
        "values(module.m)[0].whole.OLD",
        "\"%{for it in a_b.x}${it.OLD}%{endfor}\"",
    ];
    let code = |name: &str| {
        let each = reads.iter().map(|it| format!("    {},\n", it.replace("OLD", name)));
        block(&format!(
            "count = 1\n\nlifecycle {{\n  ignore_changes = [{name}]\n\n  postcondition {{\n    condition = self.{name}\n  }}\n}}"
        )) + "module \"m\" {\n  source   = \"./m\"\n  for_each = { a = a_b.x[0] }\n  given    = each.value\n}\n"
            + &format!(
                "locals {{\n  all = a_b.x\n\n  reads = [\n{}    {{ old = 1 }}.old,\n  ]\n}}\n",
                String::from_iter(each)
            )
    };
    let inner = |name: &str| {
        format!(
            "variable \"given\" {{}}\noutput \"whole\" {{ value = var.given }}\noutput \"one\" {{ value = var.given.{name} }}\n"
        )
    };
    let rule = on("rename_argument", "from = \"old\"\nto = \"new\"");
    let (tree, _) = fixed(&rule, &[("main.tf", &code("old")), ("m/main.tf", &inner("old"))]);
    assert_eq!([tree.read("main.tf"), tree.read("m/main.tf")], [code("new"), inner("new")]);

    let mixed = block("") + "locals {\n  n = (true ? a_b.x : { old = 1 }).old\n}\n";
    assert_explained(&rule, &mixed, "Other objects get here too");
    let call = block("") + "module \"m\" {\n  source = \"./m\"\n  given  = a_b.x\n}\n";
    let (_, report) = fixed(
        &rule,
        &[
            ("main.tf", &call),
            ("m/main.tf", "variable \"given\" { type = object({ old = string }) }\n"),
        ],
    );
    assert!(report.contains("The type of this input has it"), "{report}");
}

#[test]
fn overrides_twins_and_links_get_the_same_edit_and_json_is_explained() {
    let (old, new) = (block("old = 1"), block("new = 1"));
    let json = r#"{"resource": {"a_b": {"y": {"old": 1}}}}"#;
    let tree = with_rules(
        &on("rename_argument", "from = \"old\"\nto = \"new\""),
        &[
            ("a/main.tf", &old),
            ("a/main.tofu", &old),
            ("a/override.tf", &old),
            ("a/y.tf.json", json),
            ("b/main.tf", &old),
        ],
    );
    #[cfg(unix)]
    tree.symlink("c/main.tf", "../b/main.tf");
    tree.tffix(&["--unsafe-fixes"]).exits(0).reports("is JSON").reports("4 fixed, 1 with no fix");
    for name in ["a/main.tf", "a/main.tofu", "a/override.tf", "b/main.tf"] {
        assert_eq!(tree.read(name), new, "{name}");
    }
}

#[test]
fn a_type_changes_whole_or_not_at_all() {
    let change = |more: &str| on("change_type", &format!("to = \"a_c\"\nsafe = true\n{more}"));
    let tree = with_rules(&change(""), &[("main.tf", &block(""))]);
    tree.tffix(&[]).exits(0).reports("takes no `moved` block").reports("1 held back");
    let rule = change("moved = true");
    let whole = block("") + "locals {\n  text = jsonencode(a_b.x)\n}\n";
    with_rules(&rule, &[("main.tf", &whole)]).tffix(&[]).reports("main.tf:4 uses it as a whole");
    assert_explained(&rule, &(block("") + "resource \"a_c\" \"x\" {}\n"), "`a_c.x` is taken");

    let secret = block("key = var.key") + "variable \"key\" {}\n";
    let caller = "module \"m\" {\n  source = \"./m\"\n  key    = sensitive(1)\n}\n";
    let tree = with_rules(&rule, &[("main.tf", caller), ("m/main.tf", &secret)]);
    tree.tffix(&[]).reports("It has a sensitive argument").reports("1 held back");

    let other = "output \"id\" {\n  value = a_b.x.id\n}\n";
    let tree = with_rules(&rule, &[("main.tf", &block("")), ("outputs.tf", other)]);
    tree.tffix(&["main.tf"]).exits(0).reports("outside the given paths");
    assert_eq!(tree.read("main.tf"), block(""));
    let test =
        "override_resource {\n  target = a_b.x\n}\n\nrun \"a\" {\n  expect_failures = [a_b.x]\n}\n";
    tree.write("a.tftest.hcl", test);
    tree.tffix(&[]).exits(0);
    assert_eq!(
        [tree.read("outputs.tf"), tree.read("a.tftest.hcl")],
        [other, test].map(|it| it.replace("a_b", "a_c"))
    );
    assert_eq!(tree.read("moved.tf"), "moved {\n  from = a_b.x\n  to   = a_c.x\n}\n");
}

#[test]
fn a_data_source_stays_where_a_local_would_differ() {
    let rule = "data_to_local {\ndata = \"a_b\"\nattribute = \"out\"\nsafe = true\nrewrite {\nfrom = { in = _x }\nto = upper(_x)\n}\n}";
    let data = |body: &str| block(body).replace("resource", "data");
    assert_explained(rule, &data("in = 1\nother = 1"), "none of the forms");
    assert_explained(rule, &data("in = 1\ndepends_on = []"), "`depends_on`");
    assert_explained(
        rule,
        &(data("in = 1") + "locals {\n  n = data.a_b.x.id\n}\n"),
        "is not a read of `out`",
    );

    let module = data("in = var.text") + "variable \"text\" {}\n";
    let caller = "module \"m\" {\n  source = \"./m\"\n  text   = sensitive(\"a\")\n}\n";
    let tree = with_rules(rule, &[("main.tf", caller), ("m/main.tf", &module)]);
    tree.tffix(&[]).exits(0).reports("made from a sensitive value").reports("1 held back");
}

#[test]
fn a_module_ships_the_migration_of_its_calls() {
    let rules = "rename_input {\nsource = \"acme/host/aws\"\nversion = \">= 2.0\"\nfrom = \"nm\"\nto = \"name\"\n}\n\
                 rename_output {\nsource = \"acme/host/aws\"\nversion = \">= 2.0\"\nfrom = \"ip\"\nto = \"address\"\n}";
    let call = |name: &str, source: &str, version: &str, [input, output]: [&str; 2]| {
        format!(
            "module \"{name}\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n\n  {input} = \"a\"\n}}\n\
             output \"{name}\" {{\n  value = module.{name}[*].{output}\n}}\n"
        )
    };
    let code = |new| {
        call("new", "registry.terraform.io/acme/host/aws", "~> 2.1", new)
            + &call("old", "acme/host/aws", "~> 1.0", ["nm", "ip"])
            + &call("either", "acme/host/aws", ">= 1.0", ["nm", "ip"])
            + &call("other", "acme/host/aws//db", "~> 2.1", ["nm", "ip"])
    };
    let test = |output: &str| {
        format!("override_module {{\n  target  = module.new\n  outputs = {{ {output} = 1 }}\n}}\n")
    };
    let (tree, report) =
        fixed(rules, &[("main.tf", &code(["nm", "ip"])), ("a.tftest.hcl", &test("ip"))]);
    assert_eq!(
        [tree.read("main.tf"), tree.read("a.tftest.hcl")],
        [code(["name", "address"]), test("address")]
    );
    assert!(
        report.contains("3 fixed, 2 with no fix") && report.contains("allow 1.0.0"),
        "{report}"
    );
}

#[test]
fn a_call_gets_no_input_that_its_module_lacks() {
    let rule = |source: &str| {
        format!(
            "rename_input {{\nsource = \"{source}\"\nversion = \">= 2\"\nfrom = \"a\"\nto = \"b\"\n}}"
        )
    };
    let call = |source: &str, input: &str| {
        format!("module \"m\" {{\n  source = \"{source}\"\n  {input}      = 1\n}}\n")
    };
    let files =
        [("envs/prod/main.tf", &*call("../../m", "a")), ("m/main.tf", "variable \"a\" {}\n")];
    let (tree, report) = fixed(&rule("./m"), &files);
    assert!(report.contains("has no input `b` yet"), "{report}");
    tree.write("m/main.tf", "variable \"b\" {}\n");
    tree.tffix(&["--unsafe-fixes"]).exits(0);
    assert_eq!(tree.read("envs/prod/main.tf"), call("../../m", "b"));

    for (reference, input) in [("v2.0.1", "b"), ("v1.9.0", "a"), ("main", "a"), ("3141592", "a")] {
        let source = format!("git::https://example.com/m.git?ref={reference}");
        let (tree, _) = fixed(&rule("git@example.com:m.git"), &[("main.tf", &call(&source, "a"))]);
        assert_eq!(tree.read("main.tf"), call(&source, input));
    }
}
