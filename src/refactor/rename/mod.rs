//! `rename OLD NEW`: a name changes wherever it is written.

mod in_tests;
mod inputs;
mod moved_blocks;
mod outside;

use std::path::Path;
use std::sync::Arc;

use super::edits::Edits;
use super::proof::{self, Claim};
use super::test_files::test_files;
use super::{Outcome, Refactoring, Repository};
use crate::rewrite::{Risk, add_new};
use crate::semantic::{Followed, Name, Reads, addresses_of, mentions_in_module};
use crate::syntax::{Attribute, Block, SourceFile, Span};
use crate::workspace::{Group, Module, MovedBlock, TestFile};

struct Rename<'a> {
    repository: &'a Repository<'a>,
    group: &'a Group,
    /// The one that was named, and those that share with it a file in which the name is written.
    modules: Vec<&'a Module>,
    old: &'a Name,
    new: &'a Name,
    edits: Edits,
    moved: Vec<MovedBlock>,
    risks: Vec<Risk>,
    notes: Vec<String>,
}

pub fn rename(
    repository: &Repository<'_>,
    dir: &Path,
    old: &str,
    new: &str,
) -> Result<Outcome, String> {
    let (group, module) = repository.module_at(dir)?;
    let old = &Name::declared_in(old, module, &repository.folder(dir))?;
    let new = &old.renamed(new)?;
    let (edits, moved, risks, notes) = Default::default();
    let mut rename =
        Rename { repository, group, modules: vec![module], old, new, edits, moved, risks, notes };
    let mut next = 0;
    while let Some(&module) = rename.modules.get(next) {
        rename.inside(module)?;
        next += 1;
    }
    rename.around()?;

    let Rename { modules, edits, moved, mut risks, notes, .. } = rename;
    if let Some(place) = edits.missed.first() {
        return Err(format!(
            "{}: tffix cannot edit `{old}` as it is written here",
            repository.place(place)
        ));
    }
    let changes = edits.finish()?;
    let subjects = Vec::from_iter(modules.iter().map(|it| it.dir.clone()));
    let claim =
        Claim { changes: &changes, subjects, renamed: Some([old, new]), crosses_modules: false };
    add_new(&mut risks, &proof::risks(repository, &claim)?);
    let summary = format!("rename `{old}` to `{new}`");
    let mut refactoring = Refactoring { summary, changes, moved, ..Refactoring::default() };
    refactoring.consequences.risks = risks;
    Ok(repository.outcome(refactoring, notes))
}

impl<'a> Rename<'a> {
    /// Its declaration, the references to it and its `moved` block.
    fn inside(&mut self, module: &'a Module) -> Result<(), String> {
        let (old, new) = (self.old, self.new);
        if new.is_in(module) {
            return Err(format!("`{new}` is taken in {}", self.repository.folder(&module.dir)));
        }
        let mut places = Vec::new();
        for file in module.all_files() {
            let blocks = file.body.blocks.iter().filter(|block| old.is_declared_by(block));
            places.extend(blocks.map(|block| (file, self.declared_at(block))));
        }
        let mentions = mentions_in_module(module).into_iter().filter(|_| old.kind() != "output");
        places.extend(mentions.filter_map(|it| Some((it.file, old.span_in(it.expr)?))));
        for (file, span) in places {
            self.respell(file, span);
            for id in self.group.tree.modules_with_file(&file.path) {
                let other = self.group.tree.module(id);
                let is_new = !self.has_module(&other.dir) && old.is_in(other);
                self.modules.extend(is_new.then_some(other));
            }
        }
        match old.managed().zip(new.managed()) {
            Some((from, to)) => self.add_moved_block(module, from, to),
            None => Ok(()),
        }
    }

    fn declared_at(&self, block: &Block) -> Span {
        let inner = block
            .body
            .blocks
            .iter()
            .find(|it| block.kind == "check" && self.old.is_declared_by(it));
        match block.body.attribute(self.old.last()).filter(|_| block.kind == "locals") {
            Some(local) => name_of(local),
            None => inner
                .map_or(Span::new(block.span.start, block.open_brace), |it| self.declared_at(it)),
        }
    }

    /// In callers, in tests and in the inputs of roots.
    fn around(&mut self) -> Result<(), String> {
        let (tree, old) = (&self.group.tree, self.old);
        let mut tests = Vec::new();
        for module in self.modules.clone() {
            let own = test_files(self.repository, (tree, module), &[old.last()], &mut self.risks);
            for address in addresses_of(tree, (module, old), &own) {
                self.respell(address.file, address.last);
            }
            own.iter().try_for_each(|test| self.in_test(test))?;
            tests.extend(own);
            if old.kind() == "variable" {
                self.in_calls(module)?;
            }
        }
        match old.kind() {
            "variable" => self.in_root_inputs()?,
            "output" => self.in_readers(&tests),
            _ => return Ok(()),
        }
        self.outside();
        Ok(())
    }

    fn in_readers(&mut self, tests: &[TestFile<'_>]) {
        let (tree, output) = (&self.group.tree, &self.old.parts()[1..]);
        let calls = self.modules.iter().flat_map(|module| tree.callers(module.id));
        let calls = calls.filter(|(caller, call)| tree.called_locally(caller.id, call).is_some());
        let followed = Vec::from_iter(calls.map(|(caller, call)| Followed {
            module: caller.id,
            address: call.address(),
            paths: vec![output],
        }));
        let Reads { found, whole, .. } = Reads::of(tree, &followed, tests);
        let reads = found.into_iter().filter(|it| it.is_of(output) || it.is_computed());
        let (plain, doubtful): (Vec<_>, Vec<_>) =
            reads.partition(|it| it.is_certain && it.key.is_some());
        plain.iter().for_each(|read| self.respell(&read.location.file, read.location.span));
        let whole = whole.iter().filter(|it| !it.is_published && !it.blocks.is_empty());
        for place in whole.map(|it| &it.location).chain(doubtful.iter().map(|it| &it.location)) {
            let (place, name) = (self.repository.place(place), self.old.last());
            self.risk(format!(
                "{place} uses the module's outputs as a whole, where tffix cannot follow `{name}`."
            ));
        }
    }

    fn in_calls(&mut self, module: &Module) -> Result<(), String> {
        for (caller, call) in self.group.tree.callers(module.id) {
            for file in caller.all_files() {
                for block in
                    file.body.blocks_of("module").filter(|it| it.labels == call.block().labels)
                {
                    self.in_values(file, &block.body, false)?;
                }
            }
        }
        Ok(())
    }

    fn has_module(&self, dir: &Path) -> bool {
        self.modules.iter().any(|module| module.dir == dir)
    }

    fn respell(&mut self, file: &Arc<SourceFile>, span: Span) {
        self.edits.respell(file, span, [self.old.last(), self.new.last()]);
    }

    fn risk(&mut self, reason: String) {
        add_new(&mut self.risks, &[Risk::new(reason)]);
    }
}

/// In JSON it has quotes.
fn name_of(attribute: &Attribute) -> Span {
    let Span { start, end } = attribute.name_span();
    Span::new(start, (end + 1).min(attribute.value.span.start))
}
