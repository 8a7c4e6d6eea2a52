//! Converts the calls on the way to the early reads, and gates the modules that they lead to.

use std::collections::{BTreeMap, BTreeSet};

use super::argument::{self, Input};
use super::early::{CallPath, EarlyReads, path_to};
use super::gates::{self, gate, is_gate, ordering_variable};
use super::public;
use crate::eval::{HelperKind, ORDERING_INPUT, Reference, Referent, is_ordering_marker, is_single};
use crate::rewrite::{Decline, DroppedEdge, Effects, FixBuilder, HelperInput, Proposal, Risk};
use crate::semantic::{ModuleGraph, Role, may_use, usages_of_variable};
use crate::workspace::{BlockId, Declaration, Module, ModuleId, Tree, Version};

const DESCRIPTION: &str = "Resources and modules to wait for. Use this in place of `depends_on`, which would keep the module's data sources from being read while planning.";
/// The first Terraform that takes `depends_on` on a module call.
const CALLS_CAN_WAIT: Version = Version::new(0, 13, 0);

struct Rewrite<'r, 'p> {
    reads: &'r EarlyReads<'p>,
    /// The calls to convert, by their module and index, each with a path to it.
    calls: BTreeMap<(ModuleId, usize), &'r CallPath>,
    /// The modules that will wait for their variable in full.
    gated: BTreeMap<ModuleId, &'r CallPath>,
    fix: FixBuilder,
    effects: Effects,
}

impl<'p> EarlyReads<'p> {
    pub fn proposal(mut self) -> Result<Proposal, Decline> {
        self.pass_on_where_calls_cannot_wait();
        let (calls, gated, fix, effects) = Default::default();
        let mut rewrite = Rewrite { reads: &self, calls, gated, fix, effects };
        self.risks.iter().for_each(|risk| rewrite.fix.risk(risk.clone()));
        for &(module, index) in BTreeSet::from_iter(&self.sources) {
            let module = self.plan.tree.module(module);
            rewrite.effects.early_reads.push(BlockId::of(module, &module.declarations()[index]));
        }
        for path in &self.calls {
            let call = self.call(path).filter(|(caller, _)| !self.plan.tree.is_read_only(caller));
            if let Some((caller, call)) = call {
                rewrite.calls.entry((caller.id, call.index)).or_insert(path);
            }
        }
        for path in self.calls.iter().chain(&self.library) {
            if let Some(module) = self.module(path).filter(|module| self.may_gate(module)) {
                rewrite.gated.entry(module.id).or_insert(path);
            }
        }
        rewrite.calls.clone().into_values().try_for_each(|path| rewrite.convert(path))?;
        for (id, path) in rewrite.gated.clone() {
            rewrite.gate_module(self.plan.tree.module(id), path);
        }
        rewrite.fix.finish(self.summary(), rewrite.effects)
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

    /// One that has the variable and may not be edited is taken as it is.
    fn may_gate(&self, module: &Module) -> bool {
        let is_frozen =
            |variable: &Declaration| self.plan.tree.why_not_editable(&variable.file.path).is_some();
        !self.plan.tree.is_read_only(module) && !ordering_variable(module).is_some_and(is_frozen)
    }

    /// Terraform 0.12, and a module that configures a provider, rule out `depends_on` on a call.
    fn pass_on_where_calls_cannot_wait(&mut self) {
        let mut waiting: Vec<CallPath> = self.calls.iter().chain(&self.library).cloned().collect();
        while let Some(path) = waiting.pop() {
            let Some(module) = self.module(&path).filter(|module| self.may_gate(module)) else {
                continue;
            };
            for call in module
                .declarations_of("module")
                .filter(|call| call.argument("depends_on").is_none())
            {
                let below = path_to(&path, call);
                let called = self.module(&below);
                let can_take_it = match called {
                    Some(called) => {
                        !self.plan.tree.is_read_only(called) || ordering_variable(called).is_some()
                    }
                    None => public::called_by(call).is_some_and(|versions| versions.offers),
                };
                let cannot_wait = !may_use(module, CALLS_CAN_WAIT)
                    || called.is_some_and(|it| it.configured_providers().next().is_some());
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
                let called = self.module(&path_to(above, call));
                called.is_some_and(|called| called.declarations_of("output").any(is_marked))
            }
            Referent::Block(block) => block.kind() == "ephemeral",
            other => !is_gate(&other) && self.module(above).is_some_and(has_any),
        }
    }

    /// Whether the plan of the module at `path` depends on the value of its variable.
    fn reads_value(&self, path: &[String]) -> bool {
        let Some(module) = self.module(path) else { return false };
        usages_of_variable(module, ORDERING_INPUT).iter().any(|usage| match usage.role() {
            Role::DependsOn => false,
            Role::Ordering => self.reads_value(&path_to(path, usage.block)),
            _ => usage.block.kind() != "variable" && !is_ordering_marker(module, usage.block),
        })
    }
}

impl<'p> Rewrite<'_, 'p> {
    fn convert(&mut self, path: &CallPath) -> Result<(), String> {
        let Some((caller, call)) = self.reads.call(path) else { return Ok(()) };
        let called = self.reads.module(path);
        let is_gated = called.is_some_and(|called| self.gated.contains_key(&called.id));
        let versions = public::called_by(call);
        let input = match called.and_then(ordering_variable) {
            Some(variable) => Input::of(variable).ok_or_else(|| {
                format!(
                    "The `module_depends_on` of `{}` has a type that cannot hold a list.",
                    call.address()
                )
            })?,
            None if is_gated => Input::Anything,
            None if called.is_none() && versions.is_some_and(|it| it.offers) => Input::AnyList,
            None => return Err(public::lacks_variable(call)),
        };
        if !is_gated {
            let edge = DroppedEdge { call: BlockId::of(caller, call), input: ORDERING_INPUT };
            self.effects.dropped_edges.push(edge);
            let gaps = called
                .filter(|_| versions.is_none())
                .map(|called| gates::ungated(called, |it| it.kind() != "resource", |_| false));
            if let Some(gap) = gaps.unwrap_or_default().first() {
                let (gap, call) = (gap.address(), call.address());
                self.risk(format!("`{gap}` in `{call}` does not wait for `module_depends_on`, and tffix cannot edit it."));
            }
        }
        let wanted = argument::Wanted {
            input,
            passes_on: self.gated.contains_key(&caller.id),
            keeps_value: self.reads.reads_value(path),
        };
        argument::write(&mut self.fix, caller, call, &wanted, &|entry| {
            self.reads.is_ephemeral(path, entry)
        });
        Ok(())
    }

    fn gate_module(&mut self, module: &'p Module, path: &CallPath) {
        if ordering_variable(module).is_none() {
            let (name, description) = (ORDERING_INPUT.to_owned(), DESCRIPTION.to_owned());
            let input = HelperInput { kind: HelperKind::Ordering, name, beside: None, description };
            self.fix.ensure_input(module, &input);
        }
        let below = |call: &Declaration| self.reads.module(&path_to(path, call));
        let is_converted = |block: &Declaration| self.calls.contains_key(&(module.id, block.index));
        let ungated = gates::ungated(
            module,
            |block| is_converted(block) || self.reads.sources.contains(&(module.id, block.index)),
            |call| {
                is_converted(call)
                    && below(call).is_some_and(|called| self.gated.contains_key(&called.id))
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
            newly_waiting(&|call| self.reads.library.is_some() && below(call).is_none())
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
            && let Some(call) = call_repeated_over_resources(&self.reads.plan.tree, module.id)
        {
            let (block, call) = (block.address(), call.address());
            risks.push(format!(
                "`{block}` gets a `depends_on`. In `{call}`, that also puts off reads while a resource behind its `count` or `for_each` has changes."
            ));
        }
        risks.into_iter().for_each(|risk| self.risk(risk));
        for block in ungated {
            self.fix.add_dependencies(&block.file, block.block(), &[gate()]);
        }
        gates::gate_checks(&mut self.fix, module);
    }

    fn risk(&mut self, reason: String) {
        self.fix.risk(Risk::new(reason));
    }
}

/// Every variable of a module comes after its call's `count` or `for_each`, so a data source that
/// depends on one waits for those too, whatever is passed.
fn call_repeated_over_resources(tree: &Tree, module: ModuleId) -> Option<&Declaration> {
    let waits_already = |call: &Declaration| {
        ["depends_on", ORDERING_INPUT].iter().any(|name| call.argument(name).is_some())
    };
    let mut calls = tree
        .calls_reaching(module)
        .into_iter()
        .filter(|(_, call)| !is_single(call) && !waits_already(call));
    let found = calls.find(|(caller, call)| {
        let managed = caller.declarations_of("resource").chain(caller.declarations_of("module"));
        ModuleGraph::of(caller).with_locals(managed).include_any(&gates::before_call(caller, call))
    });
    found.map(|(_, call)| call)
}
