//! Writes a release: the calls that are converted, and the modules that they lead to.

use std::collections::{BTreeMap, BTreeSet};

use super::argument::{self, Input};
use super::early::{CallPath, Release};
use super::gates::{self, Waiting, add_dependencies, is_gate};
use super::{GATE, ordering_variable, public};
use crate::codemod::code::may_use;
use crate::edit::NewVariable;
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_ordering_marker, is_repeated};
use crate::rewrite::{DroppedEdge, Proposal, Risk};
use crate::semantic::usages_of_variable;
use crate::workspace::{BlockId, Declaration, Module, ModuleId, Tree, Version};

/// The first Terraform that takes `depends_on` on a module call.
const CALLS_CAN_WAIT: Version = Version::new(0, 13, 0);

struct Rewrite<'r, 'p> {
    release: &'r Release<'p>,
    /// The calls to convert, by their module and index, each with a path to it.
    calls: BTreeMap<(ModuleId, usize), &'r CallPath>,
    /// The modules that will wait for their variable in full.
    hardened: BTreeMap<ModuleId, &'r CallPath>,
    proposal: Proposal,
}

impl<'p> Release<'p> {
    pub fn proposal(mut self) -> Result<Proposal, String> {
        self.pass_on_where_calls_cannot_wait();
        let mut proposal =
            Proposal { summary: self.summary(), risks: self.risks.clone(), ..Proposal::default() };
        for &(module, index) in BTreeSet::from_iter(&self.early) {
            let module = self.plan.tree.module(module);
            proposal.effects.early_reads.push(BlockId::of(module, &module.declarations()[index]));
        }
        let mut rewrite =
            Rewrite { release: &self, calls: BTreeMap::new(), hardened: BTreeMap::new(), proposal };
        for path in &self.calls {
            if let Some((caller, call)) = self.call(path).filter(|(caller, _)| !caller.downloaded) {
                rewrite.calls.entry((caller.id, call.index)).or_insert(path);
            }
        }
        for path in self.calls.iter().chain(&self.library) {
            if let Some(module) = self.module(path).filter(|module| self.may_harden(module)) {
                rewrite.hardened.entry(module.id).or_insert(path);
            }
        }
        rewrite.calls.clone().into_values().try_for_each(|path| rewrite.convert(path))?;
        rewrite
            .hardened
            .clone()
            .into_iter()
            .try_for_each(|(id, path)| rewrite.harden(self.plan.tree.module(id), path))?;
        Ok(rewrite.proposal)
    }

    fn summary(&self) -> String {
        let names = |paths: BTreeSet<CallPath>| {
            let names: Vec<_> = paths
                .iter()
                .filter_map(|path| Some(format!("`module.{}`", path.last()?)))
                .collect();
            names.join(" and ")
        };
        match &self.library {
            Some(_) => "let callers order the module through `module_depends_on`".to_owned(),
            None => format!(
                "pass the `depends_on` of {} as `module_depends_on`",
                names(self.outermost())
            ),
        }
    }

    /// The call at the end of `path`, and the module that it is written in.
    fn call(&self, path: &[String]) -> Option<(&'p Module, &'p Declaration)> {
        let (name, above) = path.split_last()?;
        let caller = self.module(above)?;
        Some((caller, caller.declaration("module", &[name])?))
    }

    /// One that has the variable and may not be edited is taken as it is.
    fn may_harden(&self, module: &Module) -> bool {
        let is_frozen =
            |variable: &Declaration| self.plan.tree.why_not_editable(&variable.file.path).is_some();
        !module.downloaded && !ordering_variable(module).is_some_and(is_frozen)
    }

    /// Terraform 0.12, and a module that configures a provider, rule out `depends_on` on a call.
    fn pass_on_where_calls_cannot_wait(&mut self) {
        let mut waiting: Vec<CallPath> = self.calls.iter().chain(&self.library).cloned().collect();
        while let Some(path) = waiting.pop() {
            let Some(module) = self.module(&path).filter(|module| self.may_harden(module)) else {
                continue;
            };
            for call in module
                .declarations_of("module")
                .filter(|call| call.argument("depends_on").is_none())
            {
                let below = [&path[..], &[call.name().to_owned()]].concat();
                let called = self.module(&below);
                let can_take_it = match called {
                    Some(called) => !called.downloaded || ordering_variable(called).is_some(),
                    None => public::called_by(call).is_some_and(|releases| releases.offers),
                };
                let cannot_wait = !may_use(module, CALLS_CAN_WAIT)
                    || called.is_some_and(Module::is_deployed_directly);
                if cannot_wait && can_take_it && self.calls.insert(below.clone()) {
                    waiting.push(below);
                }
            }
        }
    }

    /// Whether the value of an entry in the `depends_on` of the call at `path` may not be stored.
    fn is_ephemeral(&self, path: &[String], entry: &Reference<'_>) -> bool {
        let above = &path[..path.len() - 1];
        let is_marked = |block: &Declaration| block.argument("ephemeral").is_some();
        let has_any = |module: &Module| {
            module.declarations().iter().any(|it| it.kind() == "ephemeral" || is_marked(it))
        };
        match entry.referent {
            Referent::Block(call) if call.kind() == "module" => {
                let called = self.module(&[above, &[call.name().to_owned()]].concat());
                called.is_some_and(|called| called.declarations_of("output").any(is_marked))
            }
            Referent::Block(block) => block.kind() == "ephemeral",
            other => !is_gate(&other) && self.module(above).is_some_and(has_any),
        }
    }

    /// Whether the plan of the module at `path` depends on the value of its variable.
    fn reads_value(&self, path: &[String]) -> bool {
        let Some(module) = self.module(path) else { return false };
        usages_of_variable(module, ORDERING_INPUT).iter().any(|found| match found.argument.name() {
            "depends_on" => false,
            ORDERING_INPUT if found.block.kind() == "module" => {
                self.reads_value(&[path, &[found.block.name().to_owned()]].concat())
            }
            _ => found.block.kind() != "variable" && !is_ordering_marker(module, found.block),
        })
    }
}

impl<'p> Rewrite<'_, 'p> {
    fn convert(&mut self, path: &CallPath) -> Result<(), String> {
        let Some((caller, call)) = self.release.call(path) else { return Ok(()) };
        let called = self.release.module(path);
        let is_hardened = called.is_some_and(|called| self.hardened.contains_key(&called.id));
        let releases = public::called_by(call);
        let input = match called.and_then(ordering_variable) {
            Some(variable) => Input::of(variable).ok_or_else(|| {
                format!(
                    "The `module_depends_on` of `{}` has a type that cannot hold a list.",
                    call.address()
                )
            })?,
            None if is_hardened => Input::Anything,
            None if called.is_none() && releases.is_some_and(|it| it.offers) => Input::AnyList,
            None => return Err(lacks_variable(call)),
        };
        if !is_hardened {
            let edge = DroppedEdge { call: BlockId::of(caller, call), input: ORDERING_INPUT };
            self.proposal.effects.dropped_edges.push(edge);
            let gaps = called
                .filter(|_| releases.is_none())
                .map(|called| gates::ungated(called, |it| it.kind() != "resource", |_| false));
            if let Some(gap) = gaps.unwrap_or_default().first() {
                let (gap, call) = (gap.address(), call.address());
                self.risk(format!("`{gap}` in `{call}` does not wait for `module_depends_on`, and tffix cannot edit it."));
            }
        }
        let wanted = argument::Wanted {
            input,
            passes_on: self.hardened.contains_key(&caller.id),
            keeps_value: self.release.reads_value(path),
        };
        argument::write(&mut self.proposal.changes, caller, call, &wanted, &|entry| {
            self.release.is_ephemeral(path, entry)
        });
        Ok(())
    }

    fn harden(&mut self, module: &'p Module, path: &CallPath) -> Result<(), String> {
        if ordering_variable(module).is_none() {
            let description = "Resources and modules to wait for. Use this in place of `depends_on`, which would keep the module's data sources from being read while planning.";
            self.proposal.changes.add_variable(
                module,
                NewVariable {
                    name: ORDERING_INPUT.to_owned(),
                    description: description.to_owned(),
                    type_code: "any".to_owned(),
                    default_code: "[]".to_owned(),
                    blocks: Vec::new(),
                    beside: None,
                },
            );
        }
        let below = |call: &Declaration| {
            self.release.module(&[&path[..], &[call.name().to_owned()]].concat())
        };
        let is_converted = |block: &Declaration| self.calls.contains_key(&(module.id, block.index));
        let ungated = gates::ungated(
            module,
            |block| is_converted(block) || self.release.early.contains(&(module.id, block.index)),
            |call| {
                is_converted(call)
                    && below(call).is_some_and(|called| self.hardened.contains_key(&called.id))
            },
        );
        let mut risks = Vec::new();
        let newly_waiting = |is_wanted: &dyn Fn(&Declaration) -> bool| {
            let calls = ungated
                .iter()
                .filter(|it| it.kind() == "module" && it.argument("depends_on").is_none());
            let names: Vec<_> =
                calls.filter(|it| is_wanted(it)).map(|it| format!("`{}`", it.address())).collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        if let Some(calls) = newly_waiting(&|_| !may_use(module, CALLS_CAN_WAIT)) {
            risks.push(format!("`depends_on` on {calls} needs Terraform 0.13, and `required_version` allows older versions."));
        }
        if let Some(calls) =
            newly_waiting(&|call| self.release.library.is_some() && below(call).is_none())
        {
            risks.push(format!("tffix cannot see whether {calls} can take `depends_on`."));
        }
        let has_data = |block: &&&Declaration| match block.kind() {
            "module" => below(block).is_none_or(|called| {
                called.declarations().iter().any(|it| matches!(it.kind(), "data" | "module"))
            }),
            kind => kind == "data",
        };
        if let Some(block) = ungated.iter().find(has_data)
            && let Some(call) = call_repeated_over_resources(&self.release.plan.tree, module.id)
        {
            let (block, call) = (block.address(), call.address());
            risks.push(format!(
                "`{block}` gets a `depends_on`. In `{call}`, that also puts off reads while a resource behind its `count` or `for_each` has changes."
            ));
        }
        risks.into_iter().for_each(|risk| self.risk(risk));
        for block in ungated {
            add_dependencies(&mut self.proposal.changes, &block.file, block.block(), &[GATE]);
        }
        gates::gate_checks(&mut self.proposal.changes, module);
        Ok(())
    }

    fn risk(&mut self, reason: String) {
        self.proposal.risks.push(Risk::new(reason));
    }
}

pub fn lacks_variable(call: &Declaration) -> String {
    let address = call.address();
    match public::called_by(call).and_then(public::Releases::upgrade) {
        Some(version) => format!(
            "This version of `{address}` has no `module_depends_on`. Upgrade it to {version} or later, and run tffix again."
        ),
        None => format!(
            "`{address}` is a remote module without a `module_depends_on` input. Add one at its source, or drop \
             `depends_on` and build one of its inputs from what it waits for."
        ),
    }
}

/// The calls in the tree that lead to `module`, at any depth.
pub fn calls_reaching(tree: &Tree, module: ModuleId) -> Vec<(&Module, &Declaration)> {
    let (mut found, mut seen, mut waiting) = (Vec::new(), BTreeSet::from([module]), vec![module]);
    while let Some(called) = waiting.pop() {
        let callers = tree.callers(called);
        waiting.extend(callers.iter().map(|(caller, _)| caller.id).filter(|id| seen.insert(*id)));
        found.extend(callers);
    }
    found
}

/// Every variable of a module comes after its call's `count` or `for_each`, so a data source that
/// depends on one waits for those too, whatever is passed.
fn call_repeated_over_resources(tree: &Tree, module: ModuleId) -> Option<&Declaration> {
    let waits_already = |call: &Declaration| {
        ["depends_on", ORDERING_INPUT].iter().any(|name| call.argument(name).is_some())
    };
    let mut calls = calls_reaching(tree, module)
        .into_iter()
        .filter(|(_, call)| is_repeated(call) && !waits_already(call));
    let is_managed = |referent: &Referent<'_>| matches!(referent, Referent::Block(it) if matches!(it.kind(), "resource" | "module"));
    calls
        .find(|(caller, call)| {
            Waiting::new(caller, is_managed).includes_any(&gates::before_call(caller, call))
        })
        .map(|(_, call)| call)
}
