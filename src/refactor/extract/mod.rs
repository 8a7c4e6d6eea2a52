//! `move ADDRESS... --to module.NAME`: blocks go into a local module, which gets the interface that they need.

mod crossing;
mod destination;
mod existing;
mod inputs;
mod moving;
mod ordering;
mod outputs;
mod providers;
mod types;
mod writing;

use std::path::Path;
use std::sync::Arc;

use self::destination::Destination;
use self::inputs::Input;
pub(super) use self::moving::Moving;
use self::outputs::Output;
use super::edits::Edits;
use super::proof::{self, Claim};
use super::test_files::test_files;
use super::{Outcome, Refactoring, Repository};
use crate::edit::moved_block;
use crate::eval::{Inputs, Plan, Reference, Referent, Scope, World};
use crate::rewrite::{Code, Risk, add_new};
use crate::semantic::{Mention, Name, addresses_of, mentions_in, mentions_in_module};
use crate::syntax::{Span, quote};
use crate::workspace::{Address, Deployment, Group, Module, MovedBlock, TestFile, Version};

struct Extraction<'a> {
    repository: &'a Repository<'a>,
    group: &'a Group,
    module: &'a Module,
    /// The module by itself, with inputs of which only the types are known.
    scope: Scope<'a>,
    moving: &'a Moving<'a>,
    destination: &'a Destination<'a>,
    inputs: Vec<Input<'a>>,
    outputs: Vec<Output>,
    /// What the new call waits for.
    depends_on: Vec<Code>,
    /// To the code that moves, and to all else.
    inside: Edits,
    outside: Edits,
    risks: Vec<Risk>,
}

/// `call` is the name of the `module` block, and `source` a folder for a new one.
pub fn move_to_module(
    repository: &Repository<'_>,
    dir: &Path,
    addresses: &[String],
    (call, source): (&str, Option<&str>),
) -> Result<Outcome, String> {
    let (group, module) = repository.module_at(dir)?;
    let (tree, mut risks) = (&group.tree, Vec::new());
    let destination = &Destination::find(repository, (group, module), call, source)?;
    let mut moving = Moving::of(repository, (tree, module), addresses)?;
    destination.check(&moving)?;
    let words = Vec::from_iter(moving.names.iter().map(Name::last).chain(["local."]));
    let tests = test_files(repository, (tree, module), &words, &mut risks);
    let mentions =
        Vec::from_iter(mentions_in_module(module).into_iter().chain(in_tests(module, &tests)));
    moving.take_own_locals((tree, module), &mentions, |name| destination.has_local(name));

    let deployment = Deployment::of_module(module, Version::CURRENT);
    let plan =
        Plan::new(&Arc::new(tree.clone()), &deployment, World::with_inputs(Inputs::Overridable));
    let (inputs, outputs, depends_on, inside, outside) = Default::default();
    let (scope, moving) = (plan.top(), &moving);
    let mut extraction = Extraction {
        repository,
        group,
        module,
        scope,
        moving,
        destination,
        inputs,
        outputs,
        depends_on,
        inside,
        outside,
        risks,
    };
    extraction.rewrite(mentions)?;
    let moved = extraction.keep_addresses(&tests)?;
    let (changes, mut risks) = extraction.write()?;

    let subjects = vec![module.dir.clone()];
    let claim = Claim { changes: &changes, subjects, renamed: None, crosses_modules: true };
    add_new(&mut risks, &proof::risks(repository, &claim)?);
    let summary = format!("move {} to `module.{call}`", moving.listed);
    let mut refactoring = Refactoring { summary, changes, moved, ..Refactoring::default() };
    refactoring.consequences.risks = risks;
    let existing = destination.existing.iter().map(|(_, it)| *it);
    let mut notes =
        Vec::from_iter([module].into_iter().chain(existing).flat_map(|it| tree.to_regenerate(it)));
    if destination.existing.is_none() {
        notes.push(format!("Run `init` before the next plan, as `module.{call}` is new."));
    }
    Ok(repository.outcome(refactoring, notes))
}

/// Those that see what `module` declares.
fn in_tests<'a>(module: &Module, tests: &'a [TestFile<'_>]) -> Vec<Mention<'a>> {
    let in_test = |test: &'a TestFile<'_>| {
        let runs = test.runs().filter(|(dir, _)| *dir == module.dir);
        Vec::from_iter(runs.flat_map(|(_, run)| mentions_in(&test.file, run)))
    };
    tests
        .iter()
        .flat_map(in_test)
        .filter(|it| matches!(&*it.parent.kind, "assert" | "run"))
        .collect()
}

impl<'a> Extraction<'a> {
    fn rewrite(&mut self, mentions: Vec<Mention<'a>>) -> Result<(), String> {
        let inlined = self.inline_inputs();
        let mentions =
            mentions.into_iter().filter(|it| !inlined.contains(&std::ptr::from_ref(it.attribute)));
        let mut references =
            Vec::from_iter(mentions.filter_map(|it| Some((it, self.reference(&it)?))));
        // A variable keeps its name, whatever else would like to have it.
        references.sort_by_key(|(_, it)| !matches!(it.referent, Referent::Variable(_)));
        let mut dependencies = Vec::new();
        for (mention, reference) in references {
            let (is_inside, is_moving) =
                (self.moving.holds(&mention), self.moving.has(reference.referent));
            let is_block = matches!(reference.referent, Referent::Block(_));
            if is_inside == is_moving {
                continue;
            } else if is_block && mention.is_dependency() {
                dependencies.push((mention, reference));
            } else if is_block
                && mention.parent.kind == "lifecycle"
                && mention.attribute.name == "replace_triggered_by"
            {
                return Err(self.refusal(&mention, "`replace_triggered_by` cannot name a resource of another module, so both must move or stay"));
            } else if mention.attribute.name == "expect_failures" && mention.block.kind == "run" {
                let place = self.repository.place(&mention.location());
                self.risks.push(Risk::new(format!(
                    "{place}: a test cannot expect a failure inside a called module."
                )));
            } else if is_inside {
                self.pass_in(mention, reference)?;
            } else {
                self.pass_out(mention, reference)?;
            }
        }
        self.keep_ordering(&dependencies)?;
        self.rebase_sources();
        Ok(())
    }

    fn reference(&self, mention: &Mention<'a>) -> Option<Reference<'a>> {
        let Some(quoted) = mention.expr.as_str() else {
            return Reference::parse(self.module, mention.expr);
        };
        let block = self.module.declaration_named(quoted.split('[').next()?)?;
        Some(Reference { expr: mention.expr, referent: Referent::Block(block), rest: &[] })
    }

    fn rebase_sources(&mut self) {
        for call in self.moving.blocks.iter().filter(|it| it.kind() == "module" && !it.is_remote())
        {
            if let Some((argument, source)) = call.argument("source").zip(call.source()) {
                let source = self.destination.source_of(&self.module.dir, source);
                self.inside.replace(argument.file, argument.value().span, &quote(&source));
            }
        }
    }

    /// Writes the `moved` blocks, and the new addresses where others are written.
    fn keep_addresses(&mut self, tests: &[TestFile<'_>]) -> Result<Vec<MovedBlock>, String> {
        let (module, call) = (self.module, self.destination.address());
        let mut moved = Vec::new();
        for name in &self.moving.names {
            for address in addresses_of(&self.group.tree, (module, name), tests) {
                self.outside.replace(address.file, Span::at(address.start), &format!("{call}."));
            }
            moved.extend(name.managed().map(Address::of).map(|from| {
                let to = Address([Address::of(call.clone()).0, from.0.clone()].concat());
                MovedBlock { dir: module.dir.clone(), from, to }
            }));
        }
        if !moved.is_empty() {
            self.risks.extend(self.repository.doubt_about_moved_blocks(self.group, module)?);
            let blocks =
                moved.iter().map(|it| moved_block(&it.from.to_string(), &it.to.to_string()));
            self.outside.changes.add_moved_blocks(module, &Vec::from_iter(blocks));
        }
        Ok(moved)
    }

    fn refusal(&self, mention: &Mention<'_>, why: &str) -> String {
        format!("{}: {why}", self.repository.place(&mention.location()))
    }
}
