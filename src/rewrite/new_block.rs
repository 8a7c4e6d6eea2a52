//! A block that a fix adds.

use super::code::{Code, CommentedItem, Needs, lines_of};
use crate::syntax::quote;

pub struct NewBlock {
    header: String,
    lines: Vec<String>,
    needs: Needs,
}

impl NewBlock {
    pub fn new(kind: &str, labels: &[&str]) -> Self {
        let header = labels.iter().fold(kind.to_owned(), |header, it| header + " " + &quote(it));
        Self { header, lines: Vec::new(), needs: Needs::default() }
    }

    /// `comment` is one line of tffix's own, to go above it.
    pub fn with_comment(self, comment: &'static str) -> Self {
        Self { header: format!("# {comment}\n{}", self.header), ..self }
    }

    pub fn argument(mut self, name: &str, value: &Code) -> Self {
        self.needs.add(&value.needs());
        self.lines.push(format!("{name} = {}", value.print()));
        self
    }

    /// For a value that is laid out already.
    pub fn lines(mut self, name: &str, value: &str) -> Self {
        self.lines.push(format!("{name} = {value}"));
        self
    }

    pub fn nested(mut self, block: &NewBlock) -> Self {
        self.needs.add(block.needs());
        self.lines.push(block.print());
        self
    }

    /// Each of `comments` is as it was written, with its `#`.
    pub fn under_comments(self, comments: &[&str]) -> Self {
        Self { header: lines_of(comments) + &self.header, ..self }
    }

    pub fn commented_argument(mut self, item: &CommentedItem<'_>) -> Self {
        let (before, after) = item.surroundings();
        self.needs.add(&item.value.needs());
        self.lines.push(format!("{before}{} = {}{after}", item.name, item.value.print()));
        self
    }

    /// As a paragraph of their own.
    pub fn comments(mut self, comments: &[&str]) -> Self {
        self.lines.extend((!comments.is_empty()).then(String::new));
        self.lines.extend(comments.iter().map(|&comment| comment.to_owned()));
        self
    }

    pub fn blank_line(mut self) -> Self {
        self.lines.push(String::new());
        self
    }

    pub(super) fn needs(&self) -> &Needs {
        &self.needs
    }

    pub fn print(&self) -> String {
        match self.lines.join("\n").trim() {
            "" => format!("{} {{}}", self.header),
            body => format!("{} {{\n{body}\n}}", self.header),
        }
    }
}
