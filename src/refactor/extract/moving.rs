//! The blocks and locals that move, and their text.

use std::path::Path;
use std::sync::Arc;

use crate::edit::with_comments;
use crate::eval::{Reference, Referent};
use crate::refactor::Repository;
use crate::refactor::edits::Edits;
use crate::rewrite::add_new;
use crate::rewrite::address_change::in_words;
use crate::semantic::{Mention, Name};
use crate::syntax::{Attribute, Location, SourceFile};
use crate::workspace::{Argument, Declaration, Module, Tree};

pub struct Moving<'a> {
    /// Those that the user named, and the same for a message.
    pub names: Vec<Name>,
    pub listed: String,
    /// In source order.
    pub blocks: Vec<&'a Declaration>,
    pub locals: Vec<Argument<'a>>,
    module: &'a Module,
}

impl<'a> Moving<'a> {
    pub fn of(
        repository: &Repository<'_>,
        (tree, module): (&Tree, &'a Module),
        addresses: &[String],
    ) -> Result<Self, String> {
        let (mut names, mut blocks, mut locals) = (Vec::new(), Vec::new(), Vec::new());
        for address in addresses {
            let name = Name::declared_in(address, module, &repository.folder(&module.dir))?;
            let found = module.declarations().iter().find(|it| name.is_declared_by(it.block()));
            let block = found.filter(|it| it.kind() == name.kind());
            let block = block.ok_or_else(|| format!("`{name}` is inside a `check` block, or only in a file that a `.tofu` file hides"))?;
            if let Some(why) = why_pinned(tree, module, block) {
                return Err(format!(
                    "`{name}` cannot move: {} {why}",
                    repository.path(&block.file.path)
                ));
            } else if !names.contains(&name) {
                match block.argument(name.last()).filter(|_| block.kind() == "locals") {
                    Some(local) => locals.push(local),
                    None => blocks.push(block),
                }
            }
            add_new(&mut names, &[name]);
        }
        blocks.sort_by_key(|block| block.index);
        Ok(Self {
            listed: in_words(names.iter().map(Name::to_string)),
            names,
            blocks,
            locals,
            module,
        })
    }

    /// Adds the locals that only moving code reads.
    pub fn take_own_locals(
        &mut self,
        (tree, module): (&Tree, &'a Module),
        mentions: &[Mention<'_>],
        is_taken: impl Fn(&str) -> bool,
    ) {
        let of_local = |it: &'_ Mention<'_>| match Reference::parse(module, it.expr)?.referent {
            Referent::Local(name) => Some(name.clone()),
            _ => None,
        };
        let reads = Vec::from_iter(mentions.iter().filter_map(|it| Some((of_local(it)?, it))));
        let blocks =
            module.declarations_of("locals").filter(|it| why_pinned(tree, module, it).is_none());
        let mut left = Vec::from_iter(blocks.flat_map(Declaration::arguments));
        left.retain(|it| !is_taken(it.name()) && !self.has_local(it.attribute));
        let is_own = |moving: &Self, local: &Argument<'_>| {
            let mut readers = reads.iter().filter(|(name, _)| name == local.name()).peekable();
            readers.peek().is_some() && readers.all(|(_, it)| moving.holds(it))
        };
        while let Some(place) = left.iter().position(|it| is_own(self, it)) {
            self.locals.push(left.remove(place));
        }
    }

    fn has_local(&self, attribute: &Attribute) -> bool {
        self.locals.iter().any(|it| std::ptr::eq(it.attribute, attribute))
    }

    /// Whether `mention` is written in code that moves.
    pub fn holds(&self, mention: &Mention<'_>) -> bool {
        self.blocks.iter().any(|it| std::ptr::eq(it.block(), mention.block))
            || self.has_local(mention.attribute)
    }

    pub fn has(&self, referent: Referent<'_>) -> bool {
        match referent {
            Referent::Block(block) => self.blocks.iter().any(|it| it.index == block.index),
            Referent::Local(name) => self.locals.iter().any(|it| it.name() == name),
            _ => false,
        }
    }

    pub fn addresses(&self) -> impl Iterator<Item = String> {
        let locals = self.locals.iter().map(|it| format!("local.{}", it.name()));
        self.blocks.iter().map(|it| it.address()).chain(locals)
    }

    /// The block where the first of it is, a resource if there is one.
    pub fn first_block(&self) -> Option<&'a Declaration> {
        let of_local = |it: &Argument<'_>| self.module.declaration_at(it.file, it.attribute.span);
        self.blocks.first().copied().or_else(|| self.locals.iter().find_map(of_local))
    }

    /// Takes it all out of its files, and adds it to the one at `path`. `edited` gives each file
    /// with the edits to the moving code.
    pub fn carry(
        &self,
        edits: &mut Edits,
        edited: &dyn Fn(&Arc<SourceFile>) -> Arc<SourceFile>,
        path: &Path,
        existing: Option<&Arc<SourceFile>>,
    ) -> Result<(), String> {
        for declaration in self.module.declarations_of("locals").chain(self.blocks.iter().copied())
        {
            let (file, block) = (&declaration.file, declaration.block());
            let (taken, staying): (Vec<_>, Vec<_>) = (block.body.attributes.iter().enumerate())
                .partition(|(_, it)| block.kind != "locals" || self.has_local(it));
            if block.kind == "locals" && taken.is_empty() {
                continue;
            }
            let (new_file, place) =
                (edited(file), file.body.blocks.element_offset(block).unwrap_or_default());
            let new_block = &new_file.body.blocks[place];
            if staying.is_empty() {
                edits.remove(file, None, block.span);
                edits.append(
                    path,
                    existing,
                    Location::new(&new_file, with_comments(&new_file, None, new_block.span)),
                );
            } else {
                taken.iter().for_each(|(_, local)| edits.remove(file, Some(block), local.span));
                let others = Vec::from_iter(staying.iter().map(|(place, _)| *place));
                edits.append(path, existing, without_attributes(&new_file, place, &others)?);
            }
        }
        Ok(())
    }
}

/// The block at `place` in `file`, less the attributes at those places in it.
fn without_attributes(
    file: &Arc<SourceFile>,
    place: usize,
    attributes: &[usize],
) -> Result<Location, String> {
    let (mut edits, block) = (Edits::default(), &file.body.blocks[place]);
    attributes
        .iter()
        .for_each(|&it| edits.remove(file, Some(block), block.body.attributes[it].span));
    let file = edits.into_files()?.pop().unwrap_or_else(|| Arc::clone(file));
    Ok(Location::new(&file, file.body.blocks[place].span))
}

/// As a clause that follows the name of its file.
fn why_pinned(tree: &Tree, module: &Module, block: &Declaration) -> Option<&'static str> {
    if block.is_overridden() {
        Some("has it, and an override file changes it")
    } else if tree.modules_with_file(&block.file.path).len() > 1
        || block.file.path.parent() != Some(&module.dir)
    {
        Some("is linked into several modules")
    } else if module.twin_of(&block.file.path).is_some() {
        Some("has a `.tf` twin")
    } else if !module.would_take_new_code(&block.file.path) {
        Some("is JSON, is generated or is an override file")
    } else {
        None
    }
}
