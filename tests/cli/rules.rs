//! Codemods in HCL, as equals of the built-in ones.

use crate::support::example::{codemods_dir, packs};
use crate::support::{Run, Sandbox};

pub const RULES: &str = "house.tffix.hcl";

pub fn codemod(rules: &str) -> String {
    format!("codemod \"house\" {{\n{rules}\n}}\n")
}

pub fn rewrite(from: &str, to: &str) -> String {
    format!("rewrite {{\nfrom = {from}\nto = {to}\n}}\n")
}

/// With `rules` in the codemod `house`, which `tffix.toml` loads.
pub fn with_rules(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let tree = Sandbox::new(files);
    tree.write("tffix.toml", "rules = [\"rules\"]\n");
    tree.write(&format!("rules/{RULES}"), codemod(rules));
    tree
}

const UPPER: &str = "variable \"name\" {}\n\noutput \"name\" {\n  value = upper(var.name)\n}\n";

fn lowering(more: &str) -> Sandbox {
    with_rules(&(rewrite("upper(_x)", "lower(_x)") + more), &[("main.tf", UPPER)])
}

#[test]
fn a_fix_is_safe_by_proof_or_by_its_author_and_the_report_says_which() {
    let fix_of = |tree: &Sandbox| {
        tree.tffix(&["--dry-run", "--format=json"]).exits(0).json()["findings"][0]["fix"].take()
    };
    let unproved = lowering("");
    unproved.tffix(&[]).exits(0).reports("cannot prove").reports("rules/house.tffix.hcl:2");
    assert_eq!(
        (unproved.read("main.tf"), &fix_of(&unproved)["status"]),
        (UPPER.into(), &"held-back".into())
    );
    unproved.tffix(&["--unsafe-fixes"]).exits(0);
    assert_eq!(unproved.read("main.tf"), UPPER.replace("upper", "lower"));

    let vouched = lowering("safe = true");
    assert_eq!(fix_of(&vouched)["safe_by"], "author");
    vouched.tffix(&[]).exits(0).reports("author vouches for it, at rules/house.tffix.hcl:2");
    assert!(vouched.read("main.tf").contains("lower"));

    let code = UPPER.replace("upper(var.name)", "lookup(var.name, \"a\")");
    let proved = with_rules(&rewrite("lookup(_m, _k)", "_m[_k]"), &[("main.tf", &code)]);
    assert_eq!(fix_of(&proved)["safe_by"], "proof");
    proved.tffix(&[]).exits(0).reports("tffix proved");
    assert!(proved.read("main.tf").contains("var.name[\"a\"]"));
}

#[test]
fn no_author_can_vouch_for_a_broken_plan_or_lost_ordering() {
    let code = "resource \"terraform_data\" \"a\" {}\n\nresource \"terraform_data\" \"b\" {\n  \
                count = length([terraform_data.a.id])\n}\n\noutput \"n\" {\n  value = length([1])\n}\n";
    for (to, said) in [
        ("length(toset([_x, \"\"]))", "could not be determined until apply"),
        ("length([_x, local.missing])", "`missing` would not be declared"),
        ("1", "would no longer wait for `terraform_data.a`"),
    ] {
        let tree = with_rules(&(rewrite("length([_x])", to) + "safe = true"), &[("main.tf", code)]);
        tree.tffix(&[]).exits(0).reports(said);
        assert!(tree.read("main.tf").contains("count = length([terraform_data.a.id])"), "{to}");
        assert_eq!(tree.read("main.tf").contains("length([1])"), to.contains("missing"), "{to}");
    }
}

#[test]
fn they_are_listed_explained_and_chosen() {
    let tree = lowering("summary = \"Names are lower case\"\ndescription = \"As DNS wants them.\"");
    assert!(tree.tffix(&["list"]).exits(0).stdout.contains("Names are lower case"));
    let manual = tree.tffix(&["explain", "house"]).exits(0).stdout;
    assert!(
        manual.contains("As DNS wants them.")
            && manual.contains("rewrite `upper(_x)` as `lower(_x)`")
    );
    let fails = |args: &[&str]| tree.tffix(&[&["--check", "--fail-on=note"], args].concat()).status;
    let statuses =
        [&[][..], &["--only=house"], &["--only=static-keys"], &["--skip=house"]].map(fails);
    assert_eq!(statuses, [1, 1, 0, 0].map(Some));
    tree.tffix(&["--check"]).exits(0);
    tree.tffix(&["--only=hose"]).exits(2).reports("did you mean `house`?");

    tree.write("tffix.toml", "only = [\"house\"]\n");
    tree.tffix(&[]).exits(2).reports("tffix.toml:1:9: unknown codemod `house`");
    assert_eq!(fails(&["--rules", "rules/house.tffix.hcl"]), Some(1));
    assert!(tree.tffix(&["list", "--rules=rules"]).exits(0).stdout.contains("house"));
}

#[test]
fn comments_and_baselines_set_their_findings_aside() {
    let tree = lowering("safe = true");
    tree.tffix(&["--write-baseline=base.json"]).exits(0).reports("Recorded 1 finding");
    tree.tffix(&["--baseline=base.json", "--fail-on=note"]).exits(0).reports("1 in the baseline");
    let ignored = UPPER.replace("output", "# tffix:ignore house shouted on purpose\noutput");
    tree.write("main.tf", &ignored);
    tree.write(
        "a.tftest.hcl",
        "# tffix:ignore house\nrun \"a\" {\n  variables {\n    name = upper(\"a\")\n  }\n}\n",
    );
    let before = tree.files();
    tree.tffix(&[]).exits(0).reports("2 ignored by comment");
    assert_eq!(tree.files(), before);
    tree.tffix(&["--fail-on=note"]).exits(0);
}

#[test]
fn a_reason_that_starts_like_the_name_of_a_pack_stays_a_reason() {
    let failing = "resource \"a\" \"a\" {}\n\n# tffix:ignore WORD is at fault\nresource \"a\" \"b\" {\n  \
                   for_each = toset([a.a.id])\n}\n";
    for pack in packs() {
        let word = pack.split('-').next().unwrap();
        Sandbox::new(&[("main.tf", &failing.replace("WORD", word))])
            .tffix(&["--fail-on=warning"])
            .exits(0);
    }
}

#[test]
fn sarif_has_their_rule_and_their_results() {
    let run = &lowering("").tffix(&["--check", "--format=sarif"]).exits(0).json()["runs"][0];
    assert!(
        run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|it| it["id"] == "house")
    );
    assert_eq!(
        (&run["results"][0]["ruleId"], &run["results"][0]["level"]),
        (&"house".into(), &"note".into())
    );
}

#[test]
fn each_is_asked_about_once_and_may_be_declined() {
    let code = "locals {\n  a = upper(\"a\")\n  b = upper(\"b\")\n}\n";
    let tree =
        with_rules(&(rewrite("upper(_x)", "lower(_x)") + "safe = true"), &[("main.tf", code)]);
    Run::of(tree.tffix_command().arg("-i"), "n\ny\n").exits(0);
    assert_eq!(tree.read("main.tf"), code.replace("upper(\"b\")", "lower(\"b\")"));
}

#[test]
fn a_later_round_reports_the_line_as_it_was_read() {
    let code = "locals {\n  a = f(\n    1,\n  )\n\n  b = f(f(\n    2,\n  ))\n}\n";
    let tree = with_rules(&rewrite("f(_x)", "g(_x)"), &[("main.tf", code)]);
    let report = tree.tffix(&["--unsafe-fixes", "--format=json"]).exits(0).json();
    let places = report["findings"].as_array().unwrap().iter();
    let places = places
        .map(|it| format!("{} {}:{}", it["address"].as_str().unwrap(), it["line"], it["column"]));
    assert_eq!(Vec::from_iter(places), ["local.a 2:7", "local.b 6:7", "local.b 6:9"]);
    assert_eq!(tree.read("main.tf"), "locals {\n  a = g(1)\n\n  b = g(g(2))\n}\n");
}

#[test]
fn rules_that_never_end_are_stopped_and_named_and_the_others_apply() {
    let code = format!("{UPPER}\nlocals {{\n  n = abs(1)\n}}\n");
    let other = rewrite("abs(_x)", "_x");
    for (rules, said) in [
        (
            rewrite("upper(_x)", "lower(_x)") + &rewrite("lower(_x)", "upper(_x)"),
            "(rules/house.tffix.hcl:2) and `house` (rules/house.tffix.hcl:6) undo each other",
        ),
        (
            rewrite("upper(_x)", "trimspace(upper(_x))"),
            "(rules/house.tffix.hcl:2) keeps rewriting its own result",
        ),
        (
            rewrite("upper(_x)", "join(upper(_x), [upper(_x), upper(_x), upper(_x)])"),
            "keeps rewriting its own result",
        ),
        (rewrite("upper(_x)", "[[[[[upper(_x)]]]]]"), "(rules/house.tffix.hcl:2)"),
    ] {
        let tree = with_rules(&(rules + &other), &[("main.tf", &code)]);
        tree.tffix(&["--unsafe-fixes"]).exits(2).reports("main.tf:4:11").reports(said);
        assert_eq!(tree.read("main.tf"), code.replace("abs(1)", "1"));
    }
}

#[test]
fn a_before_and_an_after_folder_test_the_rules_beside_them() {
    let tree = lowering("safe = true");
    tree.tffix(&["test-rules"]).exits(2).reports("no test");
    tree.write("rules/names/before/main.tf", UPPER);
    tree.write("rules/names/after/main.tf", UPPER.replace("upper", "title"));
    let failed = tree.tffix(&["test-rules"]).exits(1).reports("FAILED  rules/names");
    assert!(failed.stdout.contains("-  value = title(var.name)\n+  value = lower(var.name)"));
    tree.tffix(&["test-rules", "--update"]).exits(0);
    tree.write(
        "rules/names/after/main.tf",
        tree.read("rules/names/after/main.tf").replace('\n', "\r\n"),
    );
    tree.tffix(&["test-rules", "rules/house.tffix.hcl"]).exits(0).reports("1 test, 0 failed.");

    tree.tffix(&[]).exits(0).reports("Wrote 1 fix to 1 file.");
    assert_eq!(tree.read("rules/names/before/main.tf"), UPPER);
}

#[test]
fn the_examples_of_each_pack_are_its_tests() {
    let run = Sandbox::new(&[]).tffix(&["test-rules", codemods_dir().to_str().unwrap()]).exits(0);
    packs()
        .iter()
        .for_each(|pack| assert!(run.stderr.contains(&format!("{pack}/examples/")), "{pack}"));
}

#[test]
fn the_manual_takes_a_newcomer_to_a_working_rule() {
    let manual = include_str!("../../docs/rules.md");
    let blocks = Vec::from_iter(
        manual
            .split("```hcl\n# ")
            .skip(1)
            .filter_map(|it| it.split("```").next()?.split_once('\n')),
    );
    let tree = Sandbox::new(&blocks[..3]);
    tree.tffix(&["test-rules", "rules"]).exits(0).reports("1 test, 0 failed.");
}
