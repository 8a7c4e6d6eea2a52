//! Finds the places where rules apply in one version of a group, each with its edits.

mod arguments;
mod blocks;
mod calls;
mod change_type;
mod data_to_local;
mod mocks;
mod reads;
mod rewrite;
mod sensitive;
mod site;
mod traversal;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::site::Subject;
use super::language::{Operation, Rule};
use super::versions::Fit;
use crate::edit::ChangeSet;
use crate::rewrite::Risk;
use crate::syntax::{Location, SourceFile};
use crate::workspace::{Address, Module, ModuleId, TestFile, Tree};

/// The rules of a run, by what they apply to.
pub struct RuleIndex {
    by_type: FxHashMap<SmolStr, Vec<(&'static str, &'static Rule)>>,
    on_calls: Vec<&'static Rule>,
    rewrites: Vec<&'static Rule>,
}

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub tree: &'a Arc<Tree>,
    /// Those to look in. A read is followed into any other.
    pub modules: &'a [ModuleId],
    pub tests: &'a [TestFile<'a>],
}

pub struct Match {
    pub rule: &'static Rule,
    /// The one whose block the rule is about.
    pub module: ModuleId,
    pub location: Location,
    pub message: String,
    /// An error says why there is none, in a sentence, unless the message does.
    pub edit: Result<Edit, Option<String>>,
    /// That of the version of a module that is called.
    pub fit: Fit,
}

#[derive(Clone, Default)]
pub struct Edit {
    pub changes: ChangeSet,
    /// Those that no author can vouch against.
    pub risks: Vec<Risk>,
    /// The new code gives the values of the old.
    pub is_proved: bool,
    /// Names that it adds. Of two edits that add one, the second waits to see the first.
    pub claims: Vec<String>,
    /// The ends of the `moved` block that it writes.
    pub moved: Option<(Address, Address)>,
    pub check: Check,
}

/// What is left to check once an edit is made.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Check {
    /// It keeps every reference, and what a plan knows.
    #[default]
    Nothing,
    Plan,
    /// The same, and that this new local is not sensitive.
    Local(SmolStr),
    /// The same for the arguments of the resource that has moved to this address.
    Moved(String),
}

impl From<ChangeSet> for Edit {
    fn from(changes: ChangeSet) -> Self {
        Self { changes, ..Self::default() }
    }
}

impl Match {
    fn new(
        (rule, module): (&'static Rule, &Module),
        location: Location,
        message: String,
        edit: Result<Edit, String>,
    ) -> Self {
        Self { rule, module: module.id, location, message, edit: edit.map_err(Some), fit: Fit::All }
    }
}

impl RuleIndex {
    pub fn of(rules: impl IntoIterator<Item = &'static Rule>) -> Self {
        let (by_type, on_calls, rewrites) = Default::default();
        let mut index = Self { by_type, on_calls, rewrites };
        for rule in rules {
            match rule.operation {
                Operation::Rewrite { .. } => index.rewrites.push(rule),
                Operation::RenameInput(_) | Operation::RenameOutput(_) => index.on_calls.push(rule),
                _ => rule.types.iter().for_each(|(kind, name)| {
                    index.by_type.entry(name.clone()).or_default().push((kind, rule));
                }),
            }
        }
        index
    }

    /// In the order in which they are written.
    fn on(&self, kind: &str, name: &str) -> impl Iterator<Item = &'static Rule> {
        let all = self.by_type.get(name).into_iter().flatten();
        all.filter(move |it| it.0 == kind).map(|it| it.1)
    }

    /// Only those of the rules that `applies` picks for the module of a block. Each comes once, though
    /// its file is linked into several modules.
    pub fn matches(
        &self,
        sources: Sources<'_>,
        applies: &dyn Fn(&Rule, ModuleId) -> bool,
    ) -> Vec<Match> {
        let (mut found, mut typed, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for (module, file) in sources.files() {
            for subject in Subject::all_in(sources.tree, module, file) {
                let rules =
                    subject.type_name().into_iter().flat_map(|it| self.on(&subject.block.kind, it));
                let rules = Vec::from_iter(rules.filter(|rule| applies(rule, module.id)));
                rules.iter().for_each(|rule| found.extend(arguments::matches(rule, subject)));
                typed.extend((!rules.is_empty()).then_some((subject, rules)));
                calls.extend(
                    (subject.block.kind == "module" && !self.on_calls.is_empty())
                        .then_some(subject),
                );
            }
            for rule in self.rewrites.iter().filter(|rule| applies(rule, module.id)) {
                found.extend(rewrite::matches(rule, module, file));
            }
        }
        found.extend(reads::matches(sources, &typed));
        found.extend(calls::matches(sources, &self.on_calls, &calls));
        found.extend(mocks::matches(sources, self));
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|it| {
            seen.insert((
                std::ptr::from_ref(it.rule),
                Arc::as_ptr(&it.location.file),
                it.location.span,
            ))
        });
        found
    }
}

impl<'a> Sources<'a> {
    /// A test comes with the module that it is run in.
    fn files(self) -> impl Iterator<Item = (&'a Module, &'a Arc<SourceFile>)> {
        let modules = self.modules.iter().map(move |&id| self.tree.module(id));
        let own = modules.flat_map(|module| module.all_files().map(move |file| (module, file)));
        own.chain(self.tests_with_homes().map(|(module, test)| (module, &test.file)))
    }

    fn tests_with_homes(self) -> impl Iterator<Item = (&'a Module, &'a TestFile<'a>)> {
        self.tests.iter().filter_map(move |test| Some((self.tree.module_at(test.home)?, test)))
    }
}
