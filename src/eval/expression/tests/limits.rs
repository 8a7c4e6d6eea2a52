//! Input that would take too much time, memory or stack.

use super::{context, evaluated};
use crate::eval::value::{Cause, Error, Origin, Result, Type, Value};
use crate::workspace::Fixture;
use crate::workspace::Version;

/// Applies `step` to `x` again and again, on a stack as large as that of tffix's threads.
fn assert_limited(start: &str, step: &str, times: usize) {
    let run = || {
        let context = context(Version::CURRENT, None);
        let unknown = Value::unknown(Type::Bool, &Origin::unplaced(Cause::Computed, "u"));
        let next = |x, _| evaluated(step, &[("x", x), ("u", unknown.clone())], &context);
        let result: Result<Value> =
            (0..times).try_fold(evaluated(start, &[], &context).unwrap(), next);
        assert!(matches!(result, Err(Error::Limit(_))), "{step}");
    };
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap());
}

#[test]
fn doubling_ends() {
    for step in ["concat(x, x)", "[x, x]", "{ a = x, b = x }", "u ? [x, x] : [x, x]"] {
        assert_limited("[1]", step, 60);
    }
    for step in ["\"${x}${x}\"", "join(x, [x, x])", "replace(x, \"a\", x)", "try(\"${x}${x}\", 1)"]
    {
        assert_limited("\"aa\"", step, 60);
    }
}

#[test]
fn huge_results_are_refused() {
    for step in [
        "setproduct(x, x, x, x, x, x, x, x)",
        "range(1e12)",
        "format(\"%999999999999d\", 1)",
        "indent(1e12, \"a\\nb\")",
    ] {
        assert_limited("range(1000)", step, 1);
    }
}

#[test]
fn deep_nesting_ends() {
    assert_limited("1", "[x]", 50_000);
    assert_limited(&format!("\"{}1\"", "- ".repeat(100_000)), "yamldecode(x)", 1);
}

#[test]
fn yaml_aliases_cannot_multiply_without_end() {
    let level = |at: usize| format!("a{}: &a{} [*a{at}, *a{at}, *a{at}]\\n", at + 1, at + 1);
    let document = format!("\"a0: &a0 1\\n{}\"", String::from_iter((0..40).map(level)));
    assert_limited(&document, "yamldecode(x)", 1);
}

#[test]
fn a_template_that_includes_itself_ends() {
    let fixture = Fixture::new(&[("loop", "${templatefile(path, { path = path })}")]);
    let path = crate::syntax::quote(&fixture.dir.join("loop").to_string_lossy());
    assert_limited(&path, "templatefile(x, { path = x })", 1);
}

#[test]
fn an_allowance_is_renewed_within_a_total() {
    let context = context(Version::CURRENT, None);
    let spend_all =
        || std::iter::repeat_with(|| context.spend(1_000_000)).take_while(Result::is_ok).count();
    let spent = [(); 7].map(|()| {
        let millions = spend_all();
        context.renew_allowance();
        millions
    });
    assert_eq!(spent, [4, 4, 4, 4, 4, 0, 0]);
}

#[test]
fn only_what_reads_none_of_its_names_is_evaluated_once_for_a_loop() {
    let context = context(Version::CURRENT, None);
    let shown = |text| evaluated(text, &[], &context).unwrap().to_string();
    assert_eq!(
        shown("length([for a in range(1000) : [for b in range(10) : length(range(1000))]])"),
        "1000"
    );
    assert!(context.work_done() < 100_000, "{}", context.work_done());
    for (text, expected) in [
        ("[for a in [1, 2] : [for b in [3, 4] : max(a)]]", "[[1, 1], [2, 2]]"),
        ("[for a in [1, 2] : sum([for b in [3, 4] : a * b])]", "[7, 14]"),
        ("[for a in [1, 2] : sum([for a in [a, 4] : abs(a)])]", "[5, 6]"),
        ("[for a in [1, 2] : try([0, 5][a], sum([for a in [3] : a]))]", "[5, 3]"),
    ] {
        assert_eq!(shown(text), shown(expected), "{text}");
    }
}
