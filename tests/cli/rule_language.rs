//! Rule files as people write and save them.

use crate::rules::{RULES, codemod, rewrite, with_rules};
use crate::support::Sandbox;

const CODE: &str = "locals {\n  a = upper(\"a\")\n}\n";

#[test]
fn a_mistake_gets_its_file_line_and_cause_and_nothing_is_written() {
    let on = |operation: &str, rest: &str| {
        codemod(&format!("{operation} {{\nresource = \"a_b\"\n{rest}\n}}"))
    };
    for (text, expected) in [
        ("codemod \"house\" {\n".to_owned(), ":1:17: "),
        ("summary = \"x\"\n".to_owned(), ":1:1: `summary` belongs in a `codemod` block"),
        (
            "codemods \"house\" {}\n".to_owned(),
            ":1:1: unknown block `codemods`; did you mean `codemod`?",
        ),
        ("codemod \"a b\" {}\n".to_owned(), ":1:1: `codemod` needs one name"),
        (
            "codemod \"static-keys\" {}\n".to_owned(),
            ":1:1: there is a codemod `static-keys` already",
        ),
        (codemod("") + &codemod(""), ":4:1: there is a codemod `house` already"),
        (codemod("rewite {}"), ":2:1: unknown block `rewite`; did you mean `rewrite`?"),
        (codemod("rewrite \"x\" {}"), ":2:1: `rewrite` takes no label"),
        (codemod("rewrite {\nfrom = f(_a)\n}"), ":2:1: `rewrite` needs `to`"),
        (
            codemod("rewrite {\nfrom = f(_a)\ntoo = 1\n}"),
            ":4:1: unknown argument `too`; did you mean `to`?",
        ),
        (codemod(&rewrite("f(_a)", "g(_b)")), ":4:6: `from` has no hole `_b`"),
        (codemod(&rewrite("_a", "g(_a)")), ":3:8: `from` is only a hole"),
        (codemod("summary = file(\"/etc/passwd\")"), ":2:11: `summary` must be a plain string"),
        (codemod("safe = \"yes\""), ":2:8: `safe` must be `true` or `false`"),
        (codemod("safe = true\nrisk = \"x\""), ":3:8: a rule with a `risk` is not `safe`"),
        (codemod("versions = { aws = \"^6\" }"), ":2:12: `versions` must be an object"),
        (
            codemod("remove_argument {\nname = \"a\"\n}"),
            ":2:1: `remove_argument` needs `resource` or `data` or `provider`",
        ),
        (
            codemod("rename_input {\nsource = \"./m\"\nfrom = \"a\"\nto = \"version\"\n}"),
            ":5:6: `version` is no input",
        ),
        (
            on("rename_argument", "from = \"a\"\nto = \"b = 1\\nc\""),
            ":5:6: `to` must be a name in quotes",
        ),
        (on("rename_argument", "from = \"a\"\nto = \"a\""), ":5:6: `to` is the same as `from`"),
        (on("rename_argument", "from = \"x.a\"\nto = \"a\""), ":5:6: `to` must start with `x.`"),
        (
            on("rename_argument", "from = \"a\"\nto = \"b\"\nvalue = !_valeu"),
            ":6:9: `value` has `_valeu`, and lacks `_value`",
        ),
        (
            on("rename_argument", "from = \"a\"\nto = \"b\"\nread = _value + _value"),
            ":6:8: `read` must have `_value` once",
        ),
        (
            on("map_value", "name = \"a\"\nvalue = !_value"),
            ":5:9: each run would negate the value again",
        ),
        (
            on("change_attribute_type", "name = \"a\"\nfrom = \"set\"\nto = \"map\""),
            ":6:6: an `object` can become",
        ),
    ] {
        let tree = with_rules(&rewrite("upper(_x)", "_x"), &[("main.tf", CODE)]);
        tree.write(&format!("rules/{RULES}"), &text);
        tree.tffix(&["--unsafe-fixes"]).exits(2).reports(&format!("rules/{RULES}{expected}"));
        assert_eq!(tree.read("main.tf"), CODE);
    }
}

#[test]
fn a_path_without_rules_is_an_error() {
    let tree = Sandbox::new(&[("main.tf", CODE), ("rules/notes.hcl", "")]);
    tree.tffix(&["--rules=nowhere"]).exits(2).reports("nowhere");
    tree.tffix(&["--rules=rules"]).exits(2).reports("rules: no `*.tffix.hcl` file");
    tree.write("rules/a.tffix.hcl", b"\xff\xfe");
    tree.tffix(&["--rules=rules"]).exits(2).reports("rules/a.tffix.hcl: ");
}

#[test]
fn a_rule_file_may_be_saved_in_any_form() {
    let text = codemod(&rewrite("upper(_x)", "[\n\t_x,\n]"));
    for saved in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()]
    {
        let tree = Sandbox::new(&[("main.tf", CODE), (RULES, &saved)]);
        tree.tffix(&["--rules", RULES, "--unsafe-fixes"]).exits(0);
        assert_eq!(tree.read("main.tf"), "locals {\n  a = [\n    \"a\",\n  ]\n}\n");
    }
}
