//! Byte-range edits, change sets over several files, and the layout of inserted code.
//!
//! Callers write code with `\n` line ends, canonical spacing within a line and any indentation.
//! Applying a change set indents and aligns it as its surroundings are, in the file's line ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::syntax::{Attribute, Block, Expr, SourceFile, Span};
use crate::workspace::{Argument, Declaration, Module, Version};

/// Edits that land whole or not at all. Making the same edit twice is making it once.
#[derive(Clone, Default)]
pub struct ChangeSet {}

/// An optional input to add to a module.
pub struct NewVariable {
    pub name: String,
    /// Plain text.
    pub description: String,
    pub type_code: String,
    pub default_code: String,
    /// Nested blocks, such as a `validation`.
    pub blocks: Vec<String>,
    /// The variable that it accompanies and is written after.
    pub beside: Option<String>,
}

/// Edits that overlap, or that declare one name in two ways.
#[derive(Debug)]
pub struct Conflict;

impl ChangeSet {
    /// Comments within `span` that `code` does not repeat are kept, on the lines above.
    pub fn replace(&mut self, file: &Arc<SourceFile>, span: Span, code: impl Into<String>) {
        todo!()
    }

    /// Insertions at one offset keep the order in which they were made.
    pub fn insert(&mut self, file: &Arc<SourceFile>, offset: u32, code: impl Into<String>) {
        todo!()
    }

    /// Adds `name = code` on the line after the argument `after`, or else as the block's last
    /// paragraph. A block on one line is opened up.
    pub fn add_argument(
        &mut self,
        file: &Arc<SourceFile>,
        block: &Block,
        name: &str,
        code: &str,
        after: Option<&Attribute>,
    ) {
        todo!()
    }

    /// Adds `code`, a whole block, after the last item of `block`.
    pub fn add_nested_block(&mut self, file: &Arc<SourceFile>, block: &Block, code: &str) {
        todo!()
    }

    /// Adds a whole `precondition` block to a resource or data source, in its `lifecycle` block.
    /// Several of them share a new one.
    pub fn add_lifecycle_check(&mut self, file: &Arc<SourceFile>, block: &Block, code: &str) {
        todo!()
    }

    /// Adds `code` as the last item of a tuple or object, in the style of the others.
    pub fn append_item(&mut self, file: &Arc<SourceFile>, collection: &Expr, code: &str) {
        todo!()
    }

    /// Removes an attribute or a block with its lines, and a blank line that this leaves doubled.
    /// Comments in `span` go too: the caller has carried them elsewhere.
    pub fn remove_item(&mut self, file: &Arc<SourceFile>, span: Span) {
        todo!()
    }

    /// Adds a top-level block before `anchor` and the comment that introduces it.
    pub fn add_block_before(&mut self, anchor: &Declaration, code: &str) {
        todo!()
    }

    pub fn add_block_after(&mut self, anchor: &Declaration, code: &str) {
        todo!()
    }

    /// Adds top-level blocks at the end of the module's file `file_name`, which may be new.
    pub fn append_to_file(&mut self, module: &Module, file_name: &str, code: &str) {
        todo!()
    }

    pub fn add_variable(&mut self, module: &Module, variable: NewVariable) {
        todo!()
    }

    /// Locals added above one block share a `locals` block. `comment` is plain text.
    pub fn add_local(
        &mut self,
        module: &Module,
        place: LocalPlace<'_>,
        name: &str,
        code: &str,
        comment: Option<&str>,
    ) {
        todo!()
    }

    /// Adds the edits of `other`, or on a conflict changes nothing.
    pub fn merge(&mut self, other: &ChangeSet) -> Result<(), Conflict> {
        todo!()
    }

    pub fn is_empty(&self) -> bool {
        todo!()
    }

    /// Sorted.
    pub fn paths(&self) -> Vec<&Path> {
        todo!()
    }

    /// The outcome for each file, in the order of their paths.
    pub fn apply(&self) -> Result<Vec<FileChange>, Conflict> {
        todo!()
    }
}

#[derive(Clone, Copy)]
pub enum LocalPlace<'a> {
    /// In a `locals` block just above this block.
    Above(&'a Declaration),
    /// Next to this local, before it.
    Before(Argument<'a>),
    /// Next to this local, after it.
    After(Argument<'a>),
}

/// `base`, or the first of `base_2`, `base_3`... that is not `taken`.
pub fn free_name(base: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// A file before and after. It holds only the part that differs, so that many are cheap.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// Nothing for a new file.
    pub before: Option<Arc<str>>,
    replaced: std::ops::Range<usize>,
    replacement: String,
}

impl FileChange {
    pub fn new(path: PathBuf, before: Option<Arc<str>>, after: &str) -> Self {
        let old = before.as_deref().unwrap_or_default();
        let same = |(a, b): &(u8, u8)| a == b;
        let prefix =
            old.floor_char_boundary(old.bytes().zip(after.bytes()).take_while(same).count());
        let tails = old[prefix..].bytes().rev().zip(after[prefix..].bytes().rev());
        let end = old.ceil_char_boundary(old.len() - tails.take_while(same).count());
        let replacement = after[prefix..after.len() - (old.len() - end)].to_owned();
        Self { path, before, replaced: prefix..end, replacement }
    }

    /// The bytes of `before` that differ, and what takes their place.
    pub fn splice(&self) -> (std::ops::Range<usize>, &str) {
        (self.replaced.clone(), &self.replacement)
    }

    pub fn after(&self) -> String {
        let old = self.before.as_deref().unwrap_or_default();
        [&old[..self.replaced.start], &self.replacement, &old[self.replaced.end..]].concat()
    }
}
