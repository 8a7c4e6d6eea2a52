use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::syntax::tests::{samples, seeded};
use crate::syntax::{Body, ExprKind, comments};

const CODE: &[&str] =
    &["local.z", "{\nfor k, v in var.x :\nk => v\n}", "f({\nk = 1 # one\nkey = 2\n})"];

/// A kind of edit, where to make it, and with what code.
type Request = (u8, Index, &'static str);

fn requests() -> impl Strategy<Value = Vec<Request>> {
    prop::collection::vec((0..7u8, any::<Index>(), select(CODE)), 1..6)
}

fn all_blocks(body: &Body) -> Vec<&Block> {
    body.blocks.iter().flat_map(|block| [vec![block], all_blocks(&block.body)].concat()).collect()
}

/// Makes each request that does not conflict with those before it.
fn fulfil(text: &str, requests: &[Request]) -> String {
    let file = &file(text);
    let blocks = all_blocks(&file.body);
    let mut all = ChangeSet::default();
    for (number, &(kind, at, code)) in requests.iter().enumerate() {
        let (block, name) = (*at.get(&blocks), format!("new_argument_{number}"));
        let attributes = &block.body.attributes;
        let mut one = ChangeSet::default();
        match (kind, attributes.get(at.index(1000) % attributes.len().max(1))) {
            (0, after) => one.add_argument(file, block, &name, code, after),
            (1, _) => one.add_nested_block(file, block, &format!("check {{\nx = {code}\n}}")),
            (2, Some(it)) => one.replace(file, it.value.span, code),
            (3, Some(it)) => {
                one.replace(file, it.value.span, format!("f(\n{}\n)", file.slice(it.value.span)));
            }
            (4, Some(it)) if comments(file.slice(it.span)).is_empty() => {
                one.remove_item(file, it.span)
            }
            (5, Some(it)) if matches!(it.value.kind, ExprKind::Tuple(_)) => {
                one.append_item(file, &it.value, code);
            }
            (5, Some(it)) if matches!(it.value.kind, ExprKind::Object(_)) => {
                one.append_item(file, &it.value, &format!("{name} = {code}"));
            }
            _ => one.add_argument(file, block, &name, code, None),
        }
        assert!(all.merge(&one).is_ok() || number > 0);
    }
    after_text(&all)
}

fn comment_texts(text: &str) -> Vec<&str> {
    comments(text).iter().map(|span| &text[span.range()]).collect()
}

/// `text` with the indentation of its code in tabs.
fn with_tabs(text: &str) -> String {
    let mut tabbed = text.to_owned();
    let tokens = crate::syntax::tokens(text).unwrap();
    for line in crate::edit::lines::lines(text, &tokens).into_iter().rev() {
        tabbed.replace_range(line.indent.clone(), &text[line.indent].replace("  ", "\t"));
    }
    tabbed
}

/// `text` with each block laid out afresh.
fn formatted(text: &str) -> String {
    edited(text, |changes, file| {
        file.body.blocks.iter().for_each(|it| changes.replace(file, it.span, file.slice(it.span)));
    })
}

fn sample() -> impl Strategy<Value = String> {
    let many_forms = include_str!("../../../tests/data/syntax/many-forms.tf");
    prop_oneof![1 => select(samples()), 2 => Just(many_forms.to_owned())]
}

#[test]
fn the_samples_are_laid_out_as_terraform_has_them() {
    samples().iter().for_each(|sample| assert_eq!(formatted(sample), *sample));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn edited_files_parse_stay_formatted_and_keep_comments(text in sample(), edits in requests()) {
        let after = fulfil(&text, &edits);
        assert_eq!(formatted(&after), after);
        let kept = comment_texts(&after);
        assert!(comment_texts(&text).iter().all(|comment| kept.contains(comment)), "{after}");
    }

    #[test]
    fn each_saved_form_gives_the_same_result(text in sample(), edits in requests()) {
        let after = fulfil(&text, &edits);
        for form in FORMS.into_iter().chain([with_tabs as fn(&str) -> String]) {
            assert_eq!(fulfil(&form(&text), &edits), form(&after));
        }
    }
}
