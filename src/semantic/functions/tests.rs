//! Checks each class against the evaluator, on seeded random arguments.
//!
//! `ShiftPositions` only says what may happen, so no call can refute it.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::Functions;
use crate::eval::expression::{Context, call, evaluate_with};
use crate::eval::value::{Cause, Origin, Type, Value};
use crate::syntax::parse_expression;
use crate::workspace::Version;

/// The letters `q`, `x` and `z` are in nothing but the contents of strings, and can be swapped.
const STRINGS: [&str; 6] = [r#""q""#, r#""x""#, r#""z""#, r#""xq""#, r#""""#, r#"" ""#];
const OTHERS: [&str; 9] =
    ["0", "1", "2", "true", "false", "null", r#""1""#, r#""%v-%v""#, r#""%v""#];
/// For the functions that few random arguments suit.
const SUITED: [&str; 11] = [
    "[1, 2, 4]",
    r#"["q", "x"], 3"#,
    r#"{ k0 = "q" }, "k0", "z""#,
    r#""10.0.0.0/8", 2"#,
    r#""10.0.0.0/8", 2, 1"#,
    r#""dns", "q""#,
    r#""template", {}"#,
    r#""q,x\n1,2""#,
    r#"["q", "x", "z"], 1, 3"#,
    r#"["q", "x"], ["z", "q"]"#,
    r#""qxz", 1, 1"#,
];
const CALLS: usize = 300;

fn argument(rng: &mut Rng, depth: usize) -> String {
    let elements = |rng: &mut Rng| -> Vec<String> {
        (0..rng.usize(..4)).map(|_| argument(rng, depth + 1)).collect()
    };
    match rng.usize(..[10, 7, 5][depth]) {
        0..3 => STRINGS[rng.usize(..STRINGS.len())].to_owned(),
        3 | 4 if rng.usize(..8) == 0 => "unknown".to_owned(),
        3 | 4 => OTHERS[rng.usize(..OTHERS.len())].to_owned(),
        5 => {
            let items = elements(rng).into_iter().enumerate();
            format!("{{ {} }}", items.map(|(at, it)| format!("k{at} = {it},")).collect::<String>())
        }
        _ => format!("[{}]", elements(rng).join(", ")),
    }
}

/// A call that succeeds.
struct Sample<'a> {
    function: &'a str,
    code: String,
    arguments: Vec<Value>,
    result: Value,
    context: &'a Context,
}

impl<'a> Sample<'a> {
    fn new(function: &'a str, code: String, context: &'a Context) -> Option<Self> {
        context.renew_allowance();
        let unknown = Value::unknown(Type::String, &Origin::unplaced(Cause::Computed, "id"));
        let names = Value::object([("unknown".into(), unknown)].into_iter().collect());
        let list = parse_expression(&format!("[{code}]")).unwrap();
        let arguments = evaluate_with(&list, &names, context).ok()?.items()?.to_vec();
        let result = call(function, arguments.clone(), context).ok()?;
        Some(Self { function, code, arguments, result, context })
    }

    fn json(&self) -> Option<String> {
        Some(call("jsonencode", vec![self.result.clone()], self.context).ok()?.as_str()?.to_owned())
    }

    /// Whether changing the strings in the arguments changes those in the result, and nothing else.
    fn follows(&self, [q, x, z]: [&str; 3]) -> Option<bool> {
        let swapped = |code: &str| code.replace('q', q).replace('x', x).replace('z', z);
        let other = Sample::new(self.function, swapped(&self.code), self.context)?;
        Some(other.json()? == swapped(&self.json()?))
    }

    /// The only argument, where all is known and it is not null.
    fn only(&self) -> Option<&Value> {
        let [only] = &self.arguments[..] else { return None };
        (only.is_wholly_known() && !only.is_null()).then_some(only)
    }

    /// The known strings, numbers and bools in `values` at any depth, in order.
    fn leaves<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
        let of = |value: &Value| match value.convert(&Type::String, self.context) {
            Ok(leaf) => Vec::from_iter(leaf.as_str().map(str::to_owned)),
            Err(_) => self.leaves(value.parts().collect::<Vec<_>>()),
        };
        values.into_iter().flat_map(of).collect()
    }
}

/// `holds` gives nothing for a call that the class says nothing of. Each function must have others.
fn check(class: Functions, holds: impl Fn(&Sample<'_>) -> Option<bool>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("template"), "").unwrap();
    let context = Context::new(Version::CURRENT, folder.path().into(), Default::default(), None);
    for function in class.names() {
        let rng = &mut Rng::with_seed(11);
        let random = (0..CALLS).map(|_| {
            let count = [0, 1, 1, 1, 2, 2, 3][rng.usize(..7)];
            (0..count).map(|_| argument(rng, 0)).collect::<Vec<_>>().join(", ")
        });
        let mut checked = 0;
        for code in random.chain(SUITED.map(str::to_owned)) {
            let Some(sample) = Sample::new(function, code, &context) else { continue };
            let verdict = holds(&sample);
            assert_ne!(verdict, Some(false), "{class:?}: {function}({})", sample.code);
            checked += usize::from(verdict.is_some());
        }
        assert!(checked > 0, "{class:?}: no call of {function} was checked");
    }
}

#[test]
fn never_empty() {
    check(Functions::NeverEmpty, |it| {
        Some(
            it.result.ty() == Type::String
                && !it.result.is_null()
                && it.result.as_str() != Some(""),
        )
    });
}

#[test]
fn never_null() {
    check(Functions::NeverNull, |it| Some(!it.result.is_null()));
}

#[test]
fn keep_emptiness() {
    let is_empty = |value: &Value| value.as_str() == Some("") || value.element_count() == Some(0);
    check(Functions::KeepEmptiness, |it| {
        let only = it.only().filter(|only| only.as_str() != Some(" "))?;
        Some(is_empty(only) == is_empty(&it.result))
    });
}

#[test]
fn keep_length() {
    check(Functions::KeepLength, |it| {
        Some(it.only()?.element_count() == it.result.element_count())
    });
}

#[test]
fn keep_elements() {
    check(Functions::KeepElements, |it| {
        let set = |list| BTreeSet::from_iter(it.leaves([list]).into_iter().chain([String::new()]));
        Some(set(it.only()?) == set(&it.result))
    });
}

#[test]
fn keep_positions() {
    check(Functions::KeepPositions, |it| {
        Some(it.follows(["j", "h", "g"])? && it.follows(["", "g", "g"])?)
    });
}

#[test]
fn join_lists() {
    check(Functions::JoinLists, |it| {
        it.result.is_wholly_known().then(|| it.leaves(&it.arguments) == it.leaves([&it.result]))
    });
}

#[test]
fn ignore_order() {
    check(Functions::IgnoreOrder, |it| {
        let mut arguments = it.arguments.clone();
        let list = arguments.first_mut().filter(|list| list.is_wholly_known())?;
        *list = Value::tuple(list.items()?.iter().rev().cloned().collect());
        let other = call(it.function, arguments, it.context).ok()?;
        other.is_wholly_known().then(|| other.same_as(&it.result))
    });
}

#[test]
fn ignore_contents() {
    // `try` is syntax to the evaluator, and an unknown function to `call`.
    check(Functions::IgnoreContents, |it| {
        if it.function == "try" { Some(true) } else { it.follows(["u", "w", "y"]) }
    });
}

#[test]
fn trim() {
    check(Functions::Trim, |it| {
        let (string, pattern) = (it.arguments[0].as_str()?, it.arguments[1].as_str()?);
        (!string.contains(pattern)).then(|| it.result.as_str() == Some(string))
    });
}

#[test]
fn build_strings() {
    check(Functions::BuildStrings, |it| Some(it.result.ty() == Type::String));
}

#[test]
fn decode() {
    check(Functions::Decode, |it| Some(it.only()?.ty().is_primitive()));
}

#[test]
fn all_or_nothing() {
    check(Functions::AllOrNothing, |it| {
        Some(it.result.is_apply_time() || !it.result.holds_apply_time())
    });
}
