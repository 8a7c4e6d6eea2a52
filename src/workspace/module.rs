//! The files of one folder, indexed by what they declare.

use std::path::PathBuf;
use std::sync::Arc;

use smol_str::SmolStr;

use super::Constraint;
use crate::syntax::{Attribute, Block, Expr, Location, SourceFile};

/// Stable across the versions of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub u32);

/// Where a module call leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Module(ModuleId),
    /// A remote module that has not been downloaded.
    Remote,
    /// A local folder that is missing, excluded or holds a file that does not parse.
    Unreadable,
}

pub struct Module {
    pub id: ModuleId,
    pub dir: PathBuf,
    /// By name, override files last.
    pub files: Vec<Arc<SourceFile>>,
    /// All of its `required_version` settings together.
    pub required_version: Option<Constraint>,
    /// It lives under `.terraform/`.
    pub downloaded: bool,
}

impl Module {
    /// Every top-level block, by file and then in source order, overrides merged in.
    pub fn declarations(&self) -> &[Declaration] {
        todo!()
    }

    /// The block of that kind with those labels: `("resource", &["aws_vpc", "main"])`.
    pub fn declaration(&self, kind: &str, labels: &[&str]) -> Option<&Declaration> {
        todo!()
    }

    pub fn declarations_of(&self, kind: &str) -> impl Iterator<Item = &Declaration> {
        self.declarations().iter().filter(move |declaration| declaration.kind() == kind)
    }

    pub fn local(&self, name: &str) -> Option<Argument<'_>> {
        todo!()
    }

    /// It has a backend, a `cloud` block or a configured provider, so nothing is meant to call it.
    pub fn is_deployed_directly(&self) -> bool {
        todo!()
    }
}

/// A top-level block, with the blocks that override it.
pub struct Declaration {
    pub file: Arc<SourceFile>,
    /// Its place in [`Module::declarations`].
    pub index: usize,
}

impl Declaration {
    /// The block as first declared.
    pub fn block(&self) -> &Block {
        todo!()
    }

    pub fn kind(&self) -> &str {
        &self.block().kind
    }

    /// The last label, or nothing.
    pub fn name(&self) -> &str {
        self.block().labels.last().map_or("", SmolStr::as_str)
    }

    /// How its module refers to it: `aws_vpc.main`, `data.aws_ami.base`, `module.net`, `var.name`,
    /// `output.id`. A block without labels gets its kind and its number among those: `import.0`.
    pub fn address(&self) -> String {
        todo!()
    }

    pub fn argument(&self, name: &str) -> Option<Argument<'_>> {
        todo!()
    }

    /// In source order, each as finally overridden.
    pub fn arguments(&self) -> Vec<Argument<'_>> {
        todo!()
    }

    /// In source order, as finally overridden.
    pub fn nested_blocks(&self) -> Vec<(&Arc<SourceFile>, &Block)> {
        todo!()
    }

    pub fn is_overridden(&self) -> bool {
        todo!()
    }

    /// The header: from the kind up to the opening brace.
    pub fn location(&self) -> Location {
        todo!()
    }
}

/// An attribute, with the file that it is written in.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub file: &'a Arc<SourceFile>,
    pub attribute: &'a Attribute,
}

impl<'a> Argument<'a> {
    pub fn name(&self) -> &'a str {
        &self.attribute.name
    }

    pub fn value(&self) -> &'a Expr {
        &self.attribute.value
    }

    /// That of the value.
    pub fn location(&self) -> Location {
        Location::new(self.file, self.attribute.value.span)
    }
}
