//! A top-level block, and Terraform's rules for merging override files into it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::source_address::is_local;
use crate::syntax::{Attribute, Block, Dialect, Expr, ExprKind, Location, SourceFile, Span};

const USUAL_ADDRESS_LENGTH: usize = 64;

/// A top-level block, with the blocks that override it.
pub struct Declaration {
    pub file: Arc<SourceFile>,
    /// Its place in [`Module::declarations`](super::Module::declarations).
    pub index: usize,
    /// Its place among the blocks of `file`.
    pub(super) position: u32,
    /// Its number among the module's blocks of its kind, if it has no labels.
    pub(super) ordinal: u32,
    /// As first declared. Most have none, and every plan asks.
    pub(super) has_meta_argument: bool,
    /// Each is a file and the place of a block in it. A later one wins.
    pub(super) overrides: Vec<(Arc<SourceFile>, u32)>,
}

impl Declaration {
    /// The block as first declared.
    pub fn block(&self) -> &Block {
        &self.file.body.blocks[self.position as usize]
    }

    pub fn kind(&self) -> &str {
        &self.block().kind
    }

    /// The last label, or nothing.
    pub fn name(&self) -> &str {
        self.block().labels.last().map_or("", SmolStr::as_str)
    }

    /// The type of a resource, a data source or an ephemeral resource.
    pub fn type_name(&self) -> Option<&str> {
        match &*self.block().labels {
            [ty, _] => Some(ty),
            _ => None,
        }
    }

    /// The provider that its type belongs to: `aws` for an `aws_vpc`.
    pub fn implied_provider(&self) -> Option<&str> {
        self.type_name()?.split('_').next()
    }

    /// How its module refers to it: `aws_vpc.main`, `data.aws_ami.base`, `module.net`, `var.name`,
    /// `output.id`. A block without labels gets its kind and its number among those: `import.0`.
    pub fn address(&self) -> String {
        let mut address = String::with_capacity(USUAL_ADDRESS_LENGTH);
        self.write_address(&mut address);
        address
    }

    pub fn write_address(&self, out: &mut String) {
        match self.block().labels.is_empty() {
            true => out.extend([self.kind(), ".", &self.ordinal.to_string()]),
            false => write_address(self.block(), out),
        }
    }

    pub fn argument(&self, name: &str) -> Option<Argument<'_>> {
        // An overriding `locals` block also holds values that belong to other blocks.
        if self.is_overridden() && self.kind() == "locals" {
            self.block().body.attribute(name)?;
        }
        self.layers().rev().find_map(|(file, block)| {
            Some(Argument { file, attribute: block.body.attribute(name)? })
        })
    }

    /// In source order, each as finally overridden.
    pub fn arguments(&self) -> Vec<Argument<'_>> {
        let own = self.block().body.attributes.iter();
        let mut arguments: Vec<_> =
            own.map(|attribute| Argument { file: &self.file, attribute }).collect();
        for (file, block) in self.layers().skip(1) {
            for attribute in &block.body.attributes {
                let argument = Argument { file, attribute };
                match arguments.iter_mut().find(|earlier| earlier.name() == attribute.name) {
                    Some(earlier) => *earlier = argument,
                    None if self.kind() == "locals" => {}
                    None => arguments.push(argument),
                }
            }
        }
        arguments
    }

    /// In source order, as finally overridden. Terraform merges `lifecycle` and `required_providers`
    /// argument by argument, so each of those is here and a later one wins.
    pub fn nested_blocks(&self) -> Vec<(&Arc<SourceFile>, &Block)> {
        let mut nested: Vec<(&Arc<SourceFile>, &Block)> = Vec::new();
        for (file, block) in self.layers() {
            nested.retain(|(_, earlier)| {
                let kind = nested_kind(earlier);
                matches!(kind, "lifecycle" | "required_providers")
                    || block.body.blocks.iter().all(|later| nested_kind(later) != kind)
                        && block.body.attribute(kind).is_none()
            });
            nested.extend(block.body.blocks.iter().map(|inner| (file, inner)));
        }
        nested
    }

    /// OpenTofu's `lifecycle { enabled }`.
    pub fn enabled(&self) -> Option<Argument<'_>> {
        self.layers().rev().find_map(|(file, block)| {
            let attribute = block.body.blocks_of("lifecycle").next()?.body.attribute("enabled")?;
            Some(Argument { file, attribute })
        })
    }

    /// What decides which instances it has: its `count`, `for_each` or `enabled`.
    pub fn meta_argument(&self) -> Option<Argument<'_>> {
        if !self.has_meta_argument && !self.is_overridden() {
            return None;
        }
        self.argument("count").or_else(|| self.argument("for_each")).or_else(|| self.enabled())
    }

    /// Whether `nested` is a destroy-time provisioner, or the `connection` that one uses.
    pub fn runs_on_destroy(&self, nested: &Block) -> bool {
        let is_for_destroy = |block: &Block| {
            let when = block.body.attribute("when").map(|when| when.value.unwrapped());
            let when = when.and_then(|it| it.as_str().or(it.as_reference().map(|(name, _)| name)));
            block.kind == "provisioner" && when == Some("destroy")
        };
        match nested.kind.as_str() {
            "connection" => self.nested_blocks().iter().any(|(_, other)| is_for_destroy(other)),
            _ => is_for_destroy(nested),
        }
    }

    /// The arguments of a module call that set its variables.
    pub fn inputs(&self) -> impl Iterator<Item = Argument<'_>> {
        self.arguments().into_iter().filter(|it| !is_meta_argument_of_call(it.name()))
    }

    /// A boolean setting, such as `sensitive` or `nullable`, if it is written out.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match &self.argument(name)?.value().unwrapped().kind {
            ExprKind::Bool(set) => Some(*set),
            ExprKind::String(set) => set.parse().ok(),
            _ => None,
        }
    }

    pub(super) fn sets_more_than(&self, names: &[&str]) -> bool {
        !self.nested_blocks().is_empty()
            || self.arguments().iter().any(|argument| !names.contains(&argument.name()))
    }

    /// The `source` of a module call, if it is a plain string.
    pub fn source(&self) -> Option<&str> {
        self.text("source")
    }

    /// Whether it is a module call whose `source` is no path from its own folder.
    pub fn is_remote(&self) -> bool {
        self.source().is_some_and(|source| !is_local(source))
    }

    /// The argument `name`, if it is a plain string.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.argument(name)?.value().as_str()
    }

    pub fn is_overridden(&self) -> bool {
        !self.overrides.is_empty()
    }

    /// The header: from the kind up to the opening brace.
    pub fn location(&self) -> Location {
        header_of(&self.file, self.block())
    }

    /// The block as first declared, then each that overrides it.
    fn layers(&self) -> impl DoubleEndedIterator<Item = (&Arc<SourceFile>, &Block)> {
        let overrides = self.overrides.iter();
        std::iter::once((&self.file, self.block()))
            .chain(overrides.map(|(file, position)| (file, &file.body.blocks[*position as usize])))
    }
}

/// As [`Declaration::address`], but only the kind for a block without labels.
pub fn address_of(block: &Block) -> String {
    let mut address = String::with_capacity(USUAL_ADDRESS_LENGTH);
    write_address(block, &mut address);
    address
}

fn write_address(block: &Block, out: &mut String) {
    let Some((name, labels)) = block.labels.split_last() else { return out.push_str(&block.kind) };
    match block.kind.as_str() {
        "resource" => {}
        "variable" => out.push_str("var."),
        kind => out.extend([kind, "."]),
    }
    out.extend(labels.iter().flat_map(|label| [label, "."]).chain([name.as_str()]));
}

/// From its kind up to its opening brace.
pub fn header_of(file: &Arc<SourceFile>, block: &Block) -> Location {
    let start = block.span.start;
    let header = file.slice(Span::new(start, block.open_brace)).trim_end();
    Location::new(file, Span::new(start, start + header.len() as u32))
}

pub fn is_meta_argument_of_call(name: &str) -> bool {
    matches!(name, "source" | "version" | "providers" | "count" | "for_each" | "depends_on")
}

pub fn is_reserved_variable(name: &str) -> bool {
    is_meta_argument_of_call(name) || matches!(name, "lifecycle" | "locals")
}

/// Nested blocks of one kind replace each other.
fn nested_kind(block: &Block) -> &str {
    match (block.kind.as_str(), &*block.labels) {
        ("dynamic", [kind]) => kind,
        ("cloud", _) => "backend",
        (kind, _) => kind,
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

    pub fn is_native(&self) -> bool {
        self.file.dialect == Dialect::Native
    }

    /// That of the value.
    pub fn location(&self) -> Location {
        Location::new(self.file, self.attribute.value.span)
    }
}
