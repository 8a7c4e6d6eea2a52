//! Placeholders, and comparing what two simulated applys give.

use super::{context, evaluated};
use crate::eval::value::{Stands, Value};
use crate::workspace::Version;

fn simulated(text: &str, reversed: bool) -> Value {
    let names = [("a", Stands::ForText), ("b", Stands::ForText), ("any", Stands::ForAnything)];
    let names = names.map(|(name, stands)| (name, Value::placeholder(name, stands, reversed)));
    let value = evaluated(text, &names, &context(Version::CURRENT, Some(reversed)));
    value.unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

#[test]
fn equal_computations_give_equal_results() {
    for (text, same, different) in [
        ("cidrsubnet(a, 8, 1)", "cidrsubnet(\"${a}\", 4 + 4, 1)", "cidrsubnet(a, 8, 2)"),
        ("any.x[0]", "any[\"x\"].0", "any.x[1]"),
        ("any + 1", "any + (2 - 1)", "any - 1"),
        ("concat(any, [a])", "concat(tolist(any), tolist([a]))", "concat(any, [b])"),
        ("{ x = 1 }[a]", "tomap({ x = 1 })[a]", "{ x = 1 }[b]"),
        ("base64gzip(a)", "base64gzip(lower(a))", "base64gzip(b)"),
        (
            "yamldecode(yamlencode({ x = a }))",
            "tomap({ x = split(\",\", \"${a},\")[0] })",
            "{ x = b }",
        ),
        ("timestamp()", "timestamp()", "uuid()"),
    ] {
        let [value, same, different] = [text, same, different].map(|it| simulated(it, false));
        assert!(value.holds_placeholder() && value.same_as(&same), "{text}");
        assert_eq!(value.fingerprint(), same.fingerprint(), "{text}");
        assert!(!value.same_as(&different), "{text}");
        assert_ne!(value.fingerprint(), different.fingerprint(), "{text}");
    }
}

#[test]
fn reversing_turns_every_order_around() {
    for pair in ["a, b", "a, any", "any.x, any.y", "cidrhost(a, 1), cidrhost(b, 1)"] {
        let text = format!("sort([{pair}])[0] == [{pair}][0]");
        assert_ne!(simulated(&text, false).as_bool(), simulated(&text, true).as_bool(), "{pair}");
    }
}

#[test]
fn the_shape_and_truth_of_a_chameleon_are_opaque() {
    for text in ["length(any)", "[for x in any : 1]", "any[*].id", "any ? 1 : 0", "!any"] {
        assert!(simulated(text, false).opaque_origin().is_some(), "{text}");
    }
}

#[test]
fn what_is_opaque_matches_in_one_direction() {
    let (opaque, known) = (simulated("[length(any)]", false), simulated("[1]", false));
    assert!(opaque.same_as(&known) && opaque.same_as(&opaque) && !known.same_as(&opaque));
    assert_eq!(opaque.fingerprint(), None);
}
