//! What holds for every function, whatever it is given.

use super::{FUNCTIONS, call};
use crate::eval::expression::{Context, evaluate_with};
use crate::eval::value::{Cause, Origin, Stands, Type, Value};
use crate::syntax::parse_expression;
use crate::workspace::Version;

const ARGUMENTS: &str = r#"[
  null, "", "é%[9]s\\", -1, 2, 1e300, [], [null, 1], { a = [] }, tomap({}),
  any, [any, "a"], toset([any, "a"]), tolist(any), { a = any }, other, [other, any], { (any) = other },
]"#;

/// Calls each function with every choice of up to three arguments.
fn for_each_result(other: Value, simulation: Option<bool>, check: impl Fn(&str, &[Value], &Value)) {
    let folder = tempfile::tempdir().unwrap();
    let context =
        || Context::new(Version::CURRENT, folder.path().into(), Default::default(), simulation);
    let any = Value::unknown(Type::Any, &Origin::unplaced(Cause::Input, "any"));
    let names = Value::object([("any".into(), any), ("other".into(), other)].into_iter().collect());
    let choices = evaluate_with(&parse_expression(ARGUMENTS).unwrap(), &names, &context()).unwrap();
    let choices = choices.items().unwrap();
    for (name, function) in FUNCTIONS.iter() {
        let context = context();
        for count in (0..=3).filter(|count| function.takes(*count as usize)) {
            for number in 0..choices.len().pow(count) {
                let choice = |at| choices[number / choices.len().pow(at) % choices.len()].clone();
                let arguments: Vec<_> = (0..count).map(choice).collect();
                if let Ok(result) = call(name, arguments.clone(), &context) {
                    check(name, &arguments, &result);
                }
            }
        }
    }
}

#[test]
fn only_what_is_apply_time_makes_a_result_so() {
    let origin = Origin::unplaced(Cause::Computed, "id");
    for_each_result(Value::unknown(Type::String, &origin), None, |name, arguments, result| {
        let is_impure = ["timestamp", "uuid", "bcrypt"].contains(&name);
        let is_caused = arguments.iter().any(Value::holds_apply_time) && result.holds(&origin);
        assert!(!result.holds_apply_time() || is_impure || is_caused, "{name}{arguments:?}");
        assert!(result.marks.assumed.is_none() || result.holds_apply_time(), "{name}{arguments:?}");
    });
}

#[test]
fn nothing_is_apply_time_in_a_simulation() {
    let chameleon = Value::placeholder("id", Stands::ForAnything, false);
    for_each_result(chameleon, Some(false), |name, arguments, result| {
        assert!(!result.holds_apply_time(), "{name}{arguments:?}");
    });
}
