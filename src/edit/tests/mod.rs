//! Each test makes its edits to every saved form of its file.

mod change_set;
mod declarations;
mod items;
mod layout;
mod properties;

use std::sync::Arc;

use super::ChangeSet;
use crate::syntax::tests::FORMS;
use crate::syntax::{Attribute, Block, Dialect, SourceFile, Span, parse_body};

fn file(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::parse("/m/main.tf".into(), text.into(), Dialect::Native).unwrap())
}

fn edited(text: &str, edit: impl Fn(&mut ChangeSet, &Arc<SourceFile>)) -> String {
    let mut changes = ChangeSet::default();
    edit(&mut changes, &file(text));
    after_text(&changes)
}

fn after_text(changes: &ChangeSet) -> String {
    changes.apply().unwrap()[0].after()
}

#[track_caller]
fn check(before: &str, edit: impl Fn(&mut ChangeSet, &Arc<SourceFile>), after: &str) {
    for form in FORMS {
        assert_eq!(edited(&form(before), &edit), form(after));
    }
    parse_body(after).unwrap();
}

fn block(file: &SourceFile) -> &Block {
    &file.body.blocks[0]
}

fn attribute<'a>(file: &'a SourceFile, name: &str) -> &'a Attribute {
    file.body.blocks.iter().find_map(|block| block.body.attribute(name)).unwrap()
}

fn span_of(file: &SourceFile, text: &str) -> Span {
    let start = file.text.find(text).unwrap();
    Span::new(start as u32, (start + text.len()) as u32)
}
