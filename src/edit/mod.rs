//! Byte-range edits, change sets over several files, and the layout of inserted code.
//!
//! Callers write code with `\n` line ends, canonical spacing within a line and any indentation.
//! Applying a change set indents and aligns it as its surroundings are, in the file's line ends.
//!
//! `items` and `declarations` turn each request into edits, which `change_set` keeps disjoint.
//! `apply` then takes each stretch of top-level blocks that they touch through `comments`, `splice`
//! and `layout`.

mod apply;
mod change_set;
mod comments;
mod declarations;
mod file_change;
mod items;
mod layout;
mod lines;
mod position;
mod splice;
#[cfg(test)]
mod tests;

pub use change_set::ChangeSet;
pub use declarations::{LocalPlace, NewVariable, moved_block};
pub use file_change::FileChange;
pub use position::{after_item, before_item, enclosing_block, line_start, with_comments};
pub use splice::line_end_at;

/// `base`, or the first of `base_2`, `base_3`... that is not `taken`.
pub fn free_name(base: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}
