use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

const FRAGMENTS: &[&str] = &[
    "", "{", "}", "[", "]", "(", ")", "\"", "${", "%{", "~}", "\n", "\r", " ", "#", "/*", "*/",
    "<<E\n", "<<-E\n", "\nE\n", ",", "=", ":", "?", "!", "-", "<", ".", "...", "*", "=>", "::",
    "&&", "for ", " in ", " if ", "%{if a}", "%{else}", "%{endif}", "\\", "\\u", "$", "é",
    "\u{feff}", "\0", "1", "1e", "a", "null",
];

/// One of `texts` with a few short stretches replaced, or cut short.
fn mutated(texts: Vec<String>) -> impl Strategy<Value = String> {
    let length = prop_oneof![9 => 0..4usize, 1 => Just(usize::MAX)];
    let mutations = prop::collection::vec((any::<Index>(), length, select(FRAGMENTS)), 0..4);
    (select(texts), mutations).prop_map(|(mut text, mutations)| {
        for (at, length, fragment) in mutations {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            let end = text.floor_char_boundary(start.saturating_add(length));
            text.replace_range(start..end, fragment);
        }
        text
    })
}

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..8).prop_map(|fragments| fragments.concat())
}

/// The text at each span is the expression that has that span.
fn assert_spans(text: &str, value: &Expr) {
    value.walk(&mut |expr, _| {
        let code = &text[expr.span.range()];
        let is_bare_key = expr.as_str() == Some(code);
        if !is_bare_key {
            assert_eq!(shape(&parse_expression(code).unwrap()), shape(expr), "{code}");
        }
        true
    });
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_gives_true_spans_or_a_placed_error(text in mutated(samples())) {
        match parse_body(&text) {
            Ok(body) => body.for_each_value(&mut |value| assert_spans(&text, value)),
            Err(error) => assert!(text.is_char_boundary(error.offset as usize)),
        }
    }

    #[test]
    fn damaged_json_gives_spans_and_errors_within_it(text in mutated(vec![json::SAMPLE.into()])) {
        match parse_json_body(&text) {
            Ok(body) => body.for_each_value(&mut |value| {
                value.walk(&mut |expr, _| {
                    assert!(value.span.contains(expr.span) && text.get(expr.span.range()).is_some());
                    true
                });
            }),
            Err(error) => assert!(text.is_char_boundary(error.offset as usize)),
        }
    }

    /// An error that hcl-edit backtracks from would take 2^30 steps.
    #[test]
    fn any_text_deep_in_operators_ends(inner in soup()) {
        let text = format!("{}{inner}{}", "1 + 1 + (".repeat(30), ")".repeat(30));
        if let Ok(expr) = parse_expression(&text) {
            assert_eq!(expr.span.start, 0);
        }
    }

    #[test]
    fn any_text_is_a_template_or_a_placed_error(text in soup()) {
        match parse_template(&text) {
            Ok(expr) => assert_eq!(expr.span.range(), 0..text.len()),
            Err(error) => assert!(text.is_char_boundary(error.offset as usize)),
        }
    }

    #[test]
    fn quoted_text_reads_back(text in soup()) {
        let quoted = parse_expression(&quote(&text)).unwrap();
        assert_eq!(quoted.as_str(), Some(&*text));
    }
}
