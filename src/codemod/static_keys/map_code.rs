//! Pieces of code that make maps.

use super::keyer::Mode;
use super::names;
use super::names::collection_label;
use crate::codemod::code::free_binding;
use crate::codemod::wrap::wrapped;
use crate::eval::BoundExpr;
use crate::syntax::{Expr, Span, Step, parse_expression, quote};

/// One map out of several, on a line each if they are long.
pub fn merge(maps: impl IntoIterator<Item = String>) -> String {
    let spread = |map: String| match parse_expression(&map).as_ref().ok().and_then(Expr::as_call) {
        Some(call)
            if call.name == "merge"
                && !call.expands
                && !map.contains('#')
                && !map.contains("//") =>
        {
            call.arguments.iter().map(|argument| map[argument.span.range()].to_owned()).collect()
        }
        _ => vec![map],
    };
    let maps: Vec<String> = maps.into_iter().flat_map(spread).filter(|map| map != "{}").collect();
    match &maps[..] {
        [] => "{}".to_owned(),
        [only] => only.clone(),
        _ if maps.iter().map(String::len).sum::<usize>() > 70 => {
            format!(
                "merge(\n{},\n)",
                maps.iter().map(|map| wrapped(map)).collect::<Vec<_>>().join(",\n")
            )
        }
        _ => format!("merge({})", maps.join(", ")),
    }
}

/// The map `keyed`, with keys that say whose they are if it is to be merged with others.
pub fn labelled(node: &BoundExpr<'_>, keyed: String, mode: Mode) -> String {
    let [key, element] = ["key", &names::noun(node)].map(|name| free_binding(name, &[&keyed]));
    let entry = format!("{} => {element}", prefixed(&collection_label(node), &key));
    if mode.merged { map_for(&format!("{key}, {element}"), &keyed, &entry) } else { keyed }
}

/// The replacements that turn the brackets of a list into the braces of a map.
pub fn braces_for_brackets(list: &BoundExpr<'_>) -> Vec<(Span, String)> {
    let Span { start, end } = list.expr.span;
    let inside = list.file().slice(Span::new(start + 1, end - 1));
    let open = if inside.starts_with(char::is_whitespace) { "{" } else { "{ " };
    let close = if inside.ends_with(char::is_whitespace) { "}" } else { " }" };
    vec![
        (Span::new(start, start + 1), open.to_owned()),
        (Span::new(end - 1, end), close.to_owned()),
    ]
}

/// `"label-${code}"`
pub fn prefixed(label: &str, code: &str) -> String {
    format!("{}-${{{code}}}\"", quote(label).trim_end_matches('"'))
}

pub fn steps_text<'p>(node: &BoundExpr<'p>, steps: &[Step]) -> &'p str {
    steps
        .first()
        .zip(steps.last())
        .map_or("", |(first, last)| node.file().slice(Span::new(first.span.start, last.span.end)))
}

pub fn map_for(names: &str, collection: &str, entry: &str) -> String {
    format!("{{ for {names} in {collection} : {entry} }}")
}
