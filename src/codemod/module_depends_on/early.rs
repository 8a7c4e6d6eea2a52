//! Decides which data sources must read while planning, and which calls stand in their way.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::own_dependency::is_own;
use super::public;
use crate::eval::value::Origin;
use crate::eval::{Fault, Inputs, Plan, Reason, Scope, Source, World, is_repeated};
use crate::rewrite::Risk;
use crate::semantic::{calls_above, doubt_about_early_read};
use crate::workspace::{Declaration, Deployment, Module, ModuleId, Target};

/// The names of the calls from the top module down to another.
pub type CallPath = Vec<String>;

/// What a fix frees from `depends_on`.
pub struct EarlyReads<'p> {
    pub plan: &'p Plan,
    /// The data sources that read early, by module and index.
    pub sources: FxHashSet<(ModuleId, usize)>,
    /// The calls that take `module_depends_on` in place of `depends_on`.
    pub calls: BTreeSet<CallPath>,
    /// A module that gains the variable though none of its callers passes it yet.
    pub library: Option<CallPath>,
    pub risks: Vec<Risk>,
}

/// What keeps a data source's result from the plan, where that is only a matter of order.
pub enum Blocker<'p> {
    /// A dependency that this data source has itself.
    Own(Source<'p>),
    /// A condition in this data source, which makes it wait for everything upstream.
    Condition(Source<'p>),
    /// The `depends_on` of calls above these: the data source, then those that it is made from.
    Calls(Vec<Source<'p>>),
}

pub fn blocker<'p>(plan: &'p Plan, origin: &Rc<Origin>) -> Option<Blocker<'p>> {
    let mut chain: Vec<Source<'p>> = Vec::new();
    let mut origin = Rc::clone(origin);
    loop {
        let source = plan.source_of(&origin).filter(|it| it.block.kind() == "data")?;
        if chain
            .iter()
            .any(|seen| std::ptr::eq(seen.block, source.block) && seen.scope == source.scope)
        {
            return None;
        }
        match source.scope.own_deferral(source.block, &source.instance).map(|own| own.reason) {
            Some(Reason::Argument(_, argument)) => origin = argument,
            Some(Reason::Reference(at, _)) if is_own(&source, &at) => {
                return Some(Blocker::Own(source));
            }
            _ => {
                if matches!(source.deferral()?.reason, Reason::Reference(..)) {
                    return Some(Blocker::Condition(source));
                }
                chain.push(source);
                return Some(Blocker::Calls(chain));
            }
        }
        chain.push(source);
    }
}

/// Frees `sources`, and whatever else a `count` or `for_each` under the same calls needs.
pub fn for_fault<'p>(fault: &Fault<'p>, sources: &[Source<'p>]) -> Result<EarlyReads<'p>, String> {
    let plan = fault.scope().plan;
    if plan.world.inputs == Inputs::Hypothetical && plan.top().lacks_ordering_input() {
        return ahead_of_need(plan, plan.top().module(), Vec::new(), &[]);
    }
    let mut reads = EarlyReads::new(plan);
    sources.iter().for_each(|source| reads.free(source, None));
    reads.complete(Some((path_of(fault.scope()), fault.block.index)))?;
    Ok(reads)
}

/// Frees a call of a public module that fails under `depends_on`.
pub fn for_public_call<'p>(
    scope: Scope<'p>,
    call: &'p Declaration,
) -> Result<EarlyReads<'p>, String> {
    let mut reads = EarlyReads::new(scope.plan);
    reads.convert_down_to(scope, Some(call), None);
    reads.complete(None)?;
    Ok(reads)
}

/// Frees what would fail if a call of `module`, which is at `path`, had `depends_on`. `calls` are
/// calls in it that pass the variable on in any case.
pub fn ahead_of_need<'p>(
    plan: &'p Plan,
    module: &Module,
    path: CallPath,
    calls: &[&Declaration],
) -> Result<EarlyReads<'p>, String> {
    let deployment = Deployment::of_module(module, plan.deployment.root.version);
    let world = World { defers_all: true, ..World::with_inputs(Inputs::Overridable) };
    let alone = Plan::new(&plan.tree, &deployment, world);
    let mut found = EarlyReads { library: Some(Vec::new()), ..EarlyReads::new(&alone) };
    found.calls.extend(calls.iter().map(|call| path_to(&[], call)));
    found.complete(None)?;
    // Only a caller with `depends_on` today would see anything read earlier.
    let mut calls = found.sources.iter().flat_map(|(module, _)| alone.tree.calls_reaching(*module));
    if !calls.any(|(_, call)| call.argument("depends_on").is_some()) {
        found.risks.clear();
    }
    Ok(EarlyReads {
        plan,
        sources: found.sources,
        calls: found.calls.iter().map(|below| [&path[..], below].concat()).collect(),
        library: Some(path),
        risks: found.risks,
    })
}

impl<'p> EarlyReads<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let (sources, calls, risks) = Default::default();
        Self { plan, sources, calls, library: None, risks }
    }

    /// The module at `path`, if tffix can see it.
    pub fn module(&self, path: &[String]) -> Option<&'p Module> {
        let (Plan { tree, deployment: Deployment { root, .. }, .. }, mut names) =
            (self.plan, Vec::new());
        path.iter().try_fold(tree.module(root.module), |module, name| {
            names.push(name.as_str());
            match tree.target(root, module.id, &names) {
                Target::Module(called) => Some(tree.module(called)),
                Target::Remote | Target::Unreadable => None,
            }
        })
    }

    /// The call at the end of `path`, and the module that it is written in.
    pub fn call(&self, path: &[String]) -> Option<(&'p Module, &'p Declaration)> {
        let (name, above) = path.split_last()?;
        let caller = self.module(above)?;
        Some((caller, caller.declaration("module", &[name])?))
    }

    /// The paths at which the modules that change begin.
    pub fn outermost(&self) -> BTreeSet<CallPath> {
        let is_outermost = |path: &&CallPath| {
            let parent = &path[..path.len() - 1];
            !self.calls.contains(parent) && self.library.as_deref() != Some(parent)
        };
        self.calls.iter().filter(is_outermost).chain(&self.library).cloned().collect()
    }

    fn free(&mut self, source: &Source<'_>, within: Option<&CallPath>) {
        self.sources.insert((source.scope.module().id, source.block.index));
        self.convert_down_to(source.scope, None, within);
    }

    /// Adds the calls from the first that waits, or else from `within`, down to `scope` and `last`.
    fn convert_down_to<'a>(
        &mut self,
        scope: Scope<'a>,
        last: Option<&'a Declaration>,
        within: Option<&CallPath>,
    ) {
        let mut chain: Vec<_> = calls_above(scope).collect();
        chain.reverse();
        chain.extend(last.map(|call| (scope, call)));
        let waiting = chain.iter().position(|(scope, call)| scope.call_waits_for(call).is_some());
        let path: CallPath = chain.iter().map(|(_, call)| call.name().to_owned()).collect();
        let from = waiting.into_iter().chain(within.map(Vec::len)).min().unwrap_or(path.len());
        self.calls.extend((from..path.len()).map(|depth| path[..=depth].to_vec()));
    }

    /// Plans with the early data sources read, until that uncovers no more of them.
    fn complete(&mut self, asked: Option<(CallPath, usize)>) -> Result<(), String> {
        loop {
            let world =
                World { undeferred: Arc::new(self.sources.clone()), ..self.plan.world.clone() };
            let trial = Plan::new(&self.plan.tree, &self.plan.deployment, world);
            let before = (self.sources.len(), self.calls.len());
            if let Some((path, index)) = &asked {
                for scope in scopes_at(&trial, path) {
                    let sources = blocked(scope, &scope.module().declarations()[*index]);
                    sources.iter().for_each(|source| self.free(source, None));
                }
            }
            for top in self.outermost() {
                for scope in scopes_at(&trial, &top) {
                    scope.for_each_scope(&mut |inner| self.free_needs_of(inner, &top));
                }
            }
            if before == (self.sources.len(), self.calls.len()) {
                self.risks = self.assess(&trial)?;
                return Ok(());
            }
        }
    }

    fn free_needs_of(&mut self, scope: Scope<'_>, top: &CallPath) {
        for block in scope.module().declarations() {
            let sources = blocked(scope, block);
            if sources.iter().all(|source| path_of(source.scope).starts_with(top)) {
                sources.iter().for_each(|source| self.free(source, Some(top)));
            }
            if public::unfollowed(scope, block)
                .is_some_and(|it| it.offers && it.fails(scope, block))
            {
                self.convert_down_to(scope, Some(block), Some(top));
            }
        }
    }

    fn assess(&self, trial: &Plan) -> Result<Vec<Risk>, String> {
        let mut sources = Vec::new();
        let paths = self.calls.iter().chain(&self.library);
        for scope in paths.flat_map(|path| scopes_at(trial, path)) {
            let module = scope.module();
            let is_early = |block: &&Declaration| self.sources.contains(&(module.id, block.index));
            for block in module.declarations_of("data").filter(is_early) {
                let instances = scope.expansion(block).instances.clone();
                sources.extend(instances.into_iter().map(|instance| Source {
                    scope,
                    block,
                    instance,
                }));
            }
        }
        let mut risks = Vec::new();
        for source in &sources {
            // What the modules of the table read early is known to be their own environment.
            let is_intended =
                calls_above(source.scope).any(|(_, call)| public::called_by(call).is_some());
            match doubt_about_early_read(self.plan, source) {
                // Nobody's `depends_on` is touched yet, and the plans of today read it already.
                Err(why) if self.library.is_some() => risks.push(Risk::new(why)),
                doubt => risks.extend(doubt?.filter(|_| !is_intended).map(Risk::new)),
            }
        }
        risks.dedup();
        Ok(risks)
    }
}

/// The data sources that a block's `count` or `for_each` fails on for no reason but `depends_on`.
pub fn blocked<'p>(scope: Scope<'p>, block: &'p Declaration) -> Vec<Source<'p>> {
    if !is_repeated(block) {
        return Vec::new();
    }
    scope.plan.context.renew_allowance();
    match scope.fault(block).and_then(|fault| blocker(scope.plan, &fault.origin)) {
        Some(Blocker::Calls(sources)) => sources,
        _ => Vec::new(),
    }
}

/// The path to `call`, which is in the module at `path`.
pub fn path_to(path: &[String], call: &Declaration) -> CallPath {
    [path, &[call.name().to_owned()]].concat()
}

pub fn path_of(scope: Scope<'_>) -> CallPath {
    scope.call_path().into_iter().map(str::to_owned).collect()
}

fn scopes_at<'p>(plan: &'p Plan, path: &[String]) -> Vec<Scope<'p>> {
    path.iter().fold(vec![plan.top()], |scopes, name| {
        let children =
            |scope: Scope<'p>| Some(scope.children(scope.module().declaration("module", &[name])?));
        scopes.into_iter().filter_map(children).flatten().collect()
    })
}
