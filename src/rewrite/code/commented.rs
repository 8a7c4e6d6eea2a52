//! Arguments and object items that carry the user's comments to a new place.

use smol_str::SmolStr;

use super::kind::{Code, Kind, Layout};
use super::make;
use super::precedence::Slot;

/// `name = value`. Each comment is as it was written, with its `#`.
pub struct CommentedItem<'a> {
    pub above: Vec<&'a str>,
    pub name: &'a str,
    pub value: Code,
    pub beside: Vec<&'a str>,
}

impl<'a> CommentedItem<'a> {
    pub fn new(name: &'a str, value: Code) -> Self {
        Self { above: Vec::new(), name, value, beside: Vec::new() }
    }

    /// The text before its name, and that after its value.
    pub(in crate::rewrite) fn surroundings(&self) -> (String, String) {
        (lines_of(&self.above), self.beside.iter().flat_map(|comment| [" ", comment]).collect())
    }
}

impl Code {
    /// With a line for each item, and the comments `below` the last. `is_spaced` puts a blank line
    /// between items.
    pub fn commented_object(items: &[CommentedItem<'_>], below: &[&str], is_spaced: bool) -> Code {
        if items.is_empty() && below.is_empty() {
            return make::object([]);
        }
        let (mut gaps, mut parts, mut gap) = (Vec::new(), Vec::new(), "{\n".to_owned());
        for item in items {
            let (before, after) = item.surroundings();
            let space = if is_spaced && !parts.is_empty() { "\n" } else { "" };
            gaps.extend([[&gap, space, &before].concat().into(), SmolStr::from(" = ")]);
            parts.push(Slot::ObjectKey.fit(&make::string(item.name)));
            parts.push(Slot::ARGUMENT.fit(&item.value));
            gap = after + "\n";
        }
        gaps.push([&gap, &lines_of(below), "}"].concat().into());
        Code::from_tree(Kind::Object, parts, Layout::Written(gaps.into(), 0))
    }
}

pub(in crate::rewrite) fn lines_of(comments: &[&str]) -> String {
    comments.iter().flat_map(|comment| [comment, "\n"]).collect()
}
