use super::{Code, code, make};
use crate::eval::{BoundExpr, Plan, World};
use crate::syntax::{Span, parse_expression};
use crate::workspace::Fixture;

fn parsed(text: &str) -> Code {
    Code::from_pattern(text, &[])
}

/// Runs `test` on `text` as the value of a local.
fn with_written<T>(text: &str, test: impl FnOnce(&BoundExpr<'_>) -> T) -> T {
    let fixture = Fixture::new(&[("main.tf", &format!("locals {{\nx = {text}\n}}\n"))]);
    let workspace = fixture.load();
    let group = &workspace.groups[0];
    let plan =
        Plan::new(&group.tree.clone().into(), &group.deployments[0].all[0], World::default());
    test(&plan.top().node(plan.top().module().local("x").unwrap()))
}

fn span_of(node: &BoundExpr<'_>, part: &str) -> Span {
    let start = node.expr.span.start + node.text().find(part).unwrap() as u32;
    Span::new(start, start + part.len() as u32)
}

fn edited(text: &str, old: &str, new: &str) -> String {
    with_written(text, |node| Code::edited(node, &[(span_of(node, old), parsed(new))]).print())
}

const SAMPLES: [&str; 9] = [
    "a.b[0].c[*].d.*.e.1",
    "[ # first\n  1,\n  2, // second\n]",
    "{ a = 1, \"b c\": 2, (d) = -3 }",
    "\"a${b}c%{ if d }e%{ else }${f}%{ endif }\"",
    "(\n  a\n  ? b\n  : !c\n)",
    "{ for k, v in m : k => v... if v != null }",
    "provider::p::f(a, b...)",
    "f(<<EOT\n${a}\nEOT\n, 2)",
    "a - (b - c) * d",
];

#[test]
fn written_code_prints_as_it_is_written() {
    for text in SAMPLES {
        assert_eq!(with_written(text, |node| Code::of(node).print()), text);
    }
}

#[test]
fn new_code_reads_back_as_the_same_tree() {
    for text in SAMPLES {
        let printed = parsed(text).print();
        assert!(parse_expression(&printed).is_ok(), "{printed}");
        assert_eq!(parsed(&printed), with_written(text, Code::of));
    }
}

#[test]
fn a_hole_gets_the_parentheses_that_its_place_needs() {
    assert_eq!(edited("x && y", "x", "a || b"), "(a || b) && y");
    assert_eq!(edited("x && y", "y", "a && b != 1"), "x && a && b != 1");
    assert_eq!(edited("x - y", "y", "a - b"), "x - (a - b)");
    assert_eq!(edited("f(x)", "x", "a ? b : c"), "f(a ? b : c)");
    assert_eq!(edited("var.ids[0]", "var.ids", "a[*].id"), "(a[*].id)[0]");
    assert_eq!(edited("var.ids[0]", "var.ids", "a.*.id"), "a.*.id[0]");
    assert_eq!(edited("{ x = 1 }", "x", "a.b"), "{ (a.b) = 1 }");
    assert_eq!(edited("{ (x) = 1 }", "(x)", "\"for\""), "{ \"for\" = 1 }");
}

#[test]
fn code_from_inside_brackets_keeps_them_for_its_line_breaks() {
    let inner = with_written("(a\n  + b)", |node| Code::of(&node.unwrapped()));
    assert_eq!(inner.print(), "(a\n  + b)");
    assert_eq!(code!("f(_inner)", inner).print(), "f(a\n  + b)");
}

#[test]
fn a_heredoc_ends_its_line() {
    let heredoc = with_written("<<EOT\na\nEOT", Code::of);
    assert_eq!(code!("f(_heredoc, 1)", heredoc).print(), "f(<<EOT\na\nEOT\n, 1)");
}

#[test]
fn a_pattern_fills_names_and_runs_templates_together() {
    let (key, label, list) = (make::name("i"), make::string("a$"), parsed("x ? y : z"));
    let code =
        code!(r#"{ for _key, _ in _list : "${_label}${_key}" => _list[*].id }"#, key, label, list);
    assert_eq!(
        code.to_string(),
        r#"{ for i, _ in(x ? y : z) : "${"a$"}${i}" => (x ? y : z)[*].id }"#
    );
}

#[test]
fn a_list_becomes_a_map_in_its_own_layout() {
    let keys = [make::string("a"), make::name("b")];
    let keyed = with_written("[\n  x, # one\n  y,\n]", |node| Code::of(node).with_keys(&keys));
    assert_eq!(keyed.print(), "{\n  a = x, # one\n  (b) = y,\n}");
    let each = with_written("[for x in y : x if z]", Code::of);
    assert_eq!(each.with_key(&keys[1]).print(), "{ for x in y : b => x if z }");
    assert_eq!(each.without_condition().print(), "[for x in y : x]");
}

#[test]
fn only_what_has_grown_long_is_broken() {
    let long = "a".repeat(60);
    let written = format!("f({long}, {long}, x)");
    assert!(!edited(&written, "x", "local.x").contains('\n'));
    assert_eq!(edited(&written, "x", &long), format!("f(\n{long},\n{long},\n{long},\n)"));
}

#[test]
fn negation_reads_as_a_person_would_write_it() {
    for (code, negated) in [
        ("a != null", "a == null"),
        ("!local.on", "local.on"),
        ("length(a) > 0", "length(a) == 0"),
        ("a || b", "!(a || b)"),
        ("!a || b", "a && !b"),
        ("true", "false"),
    ] {
        assert_eq!(parsed(code).not().print(), negated);
    }
}

#[test]
fn a_choice_between_bools_is_a_condition() {
    let choose =
        |then, otherwise| parsed("a || b").choose(&parsed(then), &parsed(otherwise)).print();
    assert_eq!(choose("true", "false"), "a || b");
    assert_eq!(choose("c", "false"), "(a || b) && c");
    assert_eq!(choose("true", "c"), "a || b || c");
    assert_eq!(choose("2", "c ? 1 : 0"), "a || b ? 2 : (c ? 1 : 0)");
}

#[test]
fn sums_fold_their_constants() {
    let sum = make::sum(&["1", "a ? 1 : 0", "2", "length(b)"].map(parsed));
    assert_eq!(sum.print(), "(a ? 1 : 0) + length(b) + 3");
    assert_eq!(sum.is_positive().print(), "true");
    assert_eq!(parsed("(a ? 1 : 0) + length(b)").is_positive().print(), "a || length(b) > 0");
}

#[test]
fn a_part_that_decides_nothing_takes_its_risk_with_it() {
    let risky = make::name("a").at_risk("Why.");
    assert!(make::bool(true).or(&risky).needs().risks.is_empty());
    assert_eq!(make::bool(false).or(&risky).needs().risks.len(), 1);
}

#[test]
fn a_for_hides_the_names_that_it_binds() {
    assert!(!parsed("[for index in search_index : index]").uses_name("index"));
    assert!(parsed("[for index in index : 1]").uses_name("index"));
}

#[test]
fn long_numbers_that_differ_are_not_equal() {
    let written = |text| with_written(text, Code::of);
    assert_ne!(written("[12345678901234567890]"), written("[12345678901234567891]"));
    assert_eq!(written("[12345678901234567890, 1]"), written("[(12345678901234567890), 1.0]"));
}
