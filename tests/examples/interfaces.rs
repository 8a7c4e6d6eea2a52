//! The promise that a module's interface only grows.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_edit::Span;
use hcl_edit::structure::Block;

use crate::support::Files;
use crate::support::example::configuration;

pub fn only_grow(before: &Files, after: &Files) {
    let (old, new) = (blocks(before, after, "output"), blocks(after, before, "output"));
    old.keys().for_each(|output| assert!(new.contains_key(output), "{output:?} is gone"));

    let (old, mut new) = (blocks(before, after, "variable"), blocks(after, before, "variable"));
    for (variable, (text, _)) in old {
        assert_eq!(new.remove(&variable).map(|(text, _)| text), Some(text), "{variable:?} changed");
    }
    for (variable, (_, block)) in new {
        for argument in ["default", "description", "type"] {
            assert!(block.body.has_attribute(argument), "the new {variable:?} has no {argument}");
        }
    }
}

/// By module and name, the text and tree of each block of `kind` in the files that differ in `other`.
fn blocks<'a>(
    files: &'a Files,
    other: &Files,
    kind: &str,
) -> BTreeMap<(&'a Path, String), (&'a str, Block)> {
    let mut found = BTreeMap::new();
    for (name, text) in configuration(files).filter(|(it, _)| other.get(*it) != files.get(*it)) {
        let body = hcl_edit::parser::parse_body(text).expect(name);
        for block in body.into_blocks().filter(|block| block.has_ident(kind)) {
            let key = (Path::new(name).parent().unwrap(), block.labels[0].to_string());
            found.insert(key, (&text[block.span().unwrap()], block));
        }
    }
    found
}
