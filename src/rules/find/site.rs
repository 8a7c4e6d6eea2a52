//! A block that rules are about, and the places in it that a rule's path leads to.

use std::sync::Arc;

use smol_str::SmolStr;

use super::blocks::as_objects;
use crate::rewrite::{Code, make};
use crate::rules::language::{Rule, dotted};
use crate::rules::pattern::{Holes, Pattern, VALUE};
use crate::rules::values::Values;
use crate::syntax::{Attribute, Block, Location, SourceFile, Span};
use crate::workspace::{Argument, Declaration, Module, Tree, address_of, header_of};

/// A top-level block as one file has it, or the data source of a `check` block.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub tree: &'a Arc<Tree>,
    pub module: &'a Module,
    pub file: &'a Arc<SourceFile>,
    pub block: &'a Block,
}

/// Where the argument or the nested blocks `name` are, or would be.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub subject: Subject<'a>,
    pub parent: &'a Block,
    pub name: &'a str,
}

impl<'a> Subject<'a> {
    pub fn all_in(
        tree: &'a Arc<Tree>,
        module: &'a Module,
        file: &'a Arc<SourceFile>,
    ) -> impl Iterator<Item = Self> {
        let scoped = file.body.blocks_of("check").flat_map(|check| check.body.blocks_of("data"));
        file.body.blocks.iter().chain(scoped).map(move |block| Self { tree, module, file, block })
    }

    pub fn type_name(self) -> Option<&'a str> {
        self.block.labels.first().map(SmolStr::as_str)
    }

    pub fn address(self) -> String {
        address_of(self.block)
    }

    pub fn header(self) -> Location {
        header_of(self.file, self.block)
    }

    /// With the blocks that override it. Nothing for one of those, or in a test.
    pub fn declaration(self) -> Option<&'a Declaration> {
        self.module
            .declaration_at(self.file, self.block.span)
            .filter(|it| it.block().span == self.block.span)
    }

    /// Whether it only overrides another.
    pub fn is_override(self) -> bool {
        let is_own = self.module.file(&self.file.path).is_some();
        is_own && self.module.declaration_at(self.file, self.block.span).is_none()
    }

    /// The block itself, for a path that is empty.
    pub fn site(self, name: &'a str) -> Site<'a> {
        Site { subject: self, parent: self.block, name }
    }

    /// One for each nested block that `path` leads through.
    pub fn sites(self, path: &'a [SmolStr]) -> Vec<Site<'a>> {
        self.site("").below(path)
    }
}

impl<'a> Site<'a> {
    pub fn file(self) -> &'a Arc<SourceFile> {
        self.subject.file
    }

    pub fn beside(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// The sites at `path` from its parent.
    fn below(self, path: &'a [SmolStr]) -> Vec<Self> {
        let Some((name, parents)) = path.split_last() else { return vec![self] };
        let below = |blocks: Vec<&'a Block>, kind: &SmolStr| {
            blocks
                .into_iter()
                .flat_map(|it| blocks_named(it, kind))
                .filter_map(content_of)
                .collect()
        };
        let parents = parents.iter().fold(vec![self.parent], below);
        parents.into_iter().map(|parent| Site { parent, name, ..self }).collect()
    }

    pub fn argument(self) -> Option<Argument<'a>> {
        Some(Argument { file: self.file(), attribute: self.parent.body.attribute(self.name)? })
    }

    /// With the `dynamic` ones.
    pub fn blocks(self) -> Vec<&'a Block> {
        blocks_named(self.parent, self.name)
    }

    /// That of its name, where it is first set.
    pub fn location(self) -> Option<Location> {
        let of_argument = self.argument().map(|it| Location::new(it.file, name_span(it.attribute)));
        of_argument.or_else(|| Some(header_of(self.file(), self.blocks().first()?)))
    }

    pub fn values(self) -> Values<'a> {
        Values::new(self.subject.tree, self.subject.module, self.file(), self.parent)
    }

    /// Its own value and those beside it, as far as `pattern` has holes for them. Blocks are a list.
    /// A path into blocks is there, for `can`, if any of them sets it.
    pub fn holes(self, pattern: &Pattern) -> Holes {
        let name_of = |hole: &str| SmolStr::new(if hole == VALUE { self.name } else { &hole[1..] });
        let is_set = |path: &Vec<SmolStr>| {
            let path = [&[name_of(&path[0])], &path[1..]].concat();
            self.below(&path).iter().any(|site| site.location().is_some())
        };
        let set =
            pattern.paths().into_iter().filter(is_set).map(|it| (dotted(&it).into(), make::null()));
        let filling = |hole: &str| {
            let name = name_of(hole);
            let site = self.beside(&name);
            let blocks = Some(site.blocks()).filter(|it| !it.is_empty());
            let list = || {
                Some(
                    as_objects(self.file(), site.parent, &blocks?)
                        .unwrap_or_else(|_| make::name(hole)),
                )
            };
            Some((hole.into(), site.argument().map(Code::of_argument).or_else(list)?))
        };
        pattern.holes().into_iter().filter_map(filling).chain(set).collect()
    }

    pub fn meets_condition(self, rule: &Rule) -> bool {
        rule.when.as_ref().is_none_or(|when| self.values().holds(when, &self.holes(when)))
    }

    /// For [`super::Edit::claims`].
    pub fn claim(self) -> String {
        format!("{}:{}:{}", self.file().path.display(), self.parent.open_brace, self.name)
    }
}

/// In JSON it has quotes.
fn name_span(attribute: &Attribute) -> Span {
    let Span { start, end } = attribute.name_span();
    Span::new(start, end.min(attribute.value.span.start))
}

fn blocks_named<'a>(parent: &'a Block, name: &str) -> Vec<&'a Block> {
    let is_named = |block: &&Block| match &*block.labels {
        [label] if block.kind == "dynamic" => label == name,
        _ => block.kind == name,
    };
    parent.body.blocks.iter().filter(is_named).collect()
}

/// The block that has its arguments.
pub fn content_of(block: &Block) -> Option<&Block> {
    if block.kind == "dynamic" { block.body.blocks_of("content").next() } else { Some(block) }
}

/// The span of the first `word` in `span`, or else `span`.
pub fn word_in(file: &SourceFile, span: Span, word: &str) -> Span {
    let start = file.slice(span).find(word).map(|at| span.start + at as u32);
    start.map_or(span, |start| Span::new(start, start + word.len() as u32))
}
