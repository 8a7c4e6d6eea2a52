//! Finds the faults of one scenario, and what codemods detect in it, in one version of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scenario::Scenario;
use super::{Level, Options};
use crate::codemod::{Codemod, Diagnostic};
use crate::eval::value::{Assumption, Cause};
use crate::eval::{Fault, Meta, Plan, Scope};
use crate::problem::Problem;
use crate::semantic::calls_above;
use crate::syntax::Location;
use crate::workspace::{Declaration, ModuleId, Target, Tree, is_download};

/// Identifies a finding by names, so that it outlasts edits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FindingKey {
    /// First, so that what fails today is fixed before what might.
    pub latent: bool,
    pub module: ModuleId,
    pub address: String,
    /// The codemod that found it, where the evaluator did not.
    pub detector: Option<&'static str>,
}

pub struct ScenarioDiagnostic {
    /// From the scenario's top module.
    pub address: String,
    pub diagnostic: Diagnostic,
    /// For a fault in a download: the user's argument, or else their call, that leads there.
    pub own_location: Option<Location>,
    /// The module calls that lead there, the innermost first.
    pub calls: Vec<Location>,
}

#[derive(Default)]
pub struct ScenarioFindings {
    pub diagnostics: BTreeMap<FindingKey, ScenarioDiagnostic>,
    pub unfollowed_calls: BTreeSet<(ModuleId, usize)>,
    /// The limit that evaluation ran into, if it did.
    pub exceeded: Option<Problem>,
    /// The one that found them, and has results to reuse.
    pub thread: Option<usize>,
}

/// What gives rise to a finding in one module instance.
pub enum DiagnosticSource<'p> {
    Fault(Fault<'p>),
    Inspection(&'static Codemod, Scope<'p>, &'p Declaration, Diagnostic),
}

impl ScenarioFindings {
    pub fn of(scenario: &Scenario, tree: &Arc<Tree>, options: &Options) -> Self {
        Self::among(None, scenario, &scenario.plan(tree), options)
    }

    /// Only some, if one of `repaired` is still there: the edit is then not taken as it is.
    pub fn after_repair(
        repaired: &BTreeSet<FindingKey>,
        scenario: &Scenario,
        tree: &Arc<Tree>,
        options: &Options,
    ) -> Self {
        let plan = scenario.plan(tree);
        let some = Self::among(Some(repaired), scenario, &plan, options);
        let has_failed = some.diagnostics.keys().any(|key| repaired.contains(key));
        if has_failed { some } else { Self::among(None, scenario, &plan, options) }
    }

    fn among(
        only: Option<&BTreeSet<FindingKey>>,
        scenario: &Scenario,
        plan: &Plan,
        options: &Options,
    ) -> Self {
        let mut findings = Self { thread: rayon::current_thread_index(), ..Self::default() };
        for_each_finding(scenario, plan, options, only, &mut |key, source| {
            let level = source.level(key.latent);
            if findings.diagnostics.get(&key).is_none_or(|seen| seen.diagnostic.level < level) {
                findings.diagnostics.insert(key, source.into_diagnostic(level));
            }
        });
        if scenario.is_real() && only.is_none() {
            plan.top().for_each_scope(&mut |scope| {
                let calls = scope.module().declarations_of("module");
                let remote = calls.filter(|call| scope.target(call) == Target::Remote);
                findings
                    .unfollowed_calls
                    .extend(remote.map(|call| (scope.module().id, call.index)));
            });
            findings.exceeded = plan.exceeded().map(|(location, limit)| Problem {
                path: location.file.path.clone(),
                position: Some(location.position()),
                cause: format!("cannot evaluate this: {limit}"),
            });
        }
        findings
    }
}

/// Visits the findings in each module instance, with any block or `only` some. Another scenario
/// covers each module that a latent one calls, so those are entered only to pass new inputs on.
pub fn for_each_finding<'p>(
    scenario: &Scenario,
    plan: &'p Plan,
    options: &Options,
    only: Option<&BTreeSet<FindingKey>>,
    visit: &mut impl FnMut(FindingKey, DiagnosticSource<'p>),
) {
    let codemods = options.codemods.iter().copied().filter(|_| scenario.is_real());
    let inspecting: Vec<_> =
        codemods.filter_map(|codemod| Some((codemod, codemod.inspection.as_ref()?))).collect();
    let mut inspected = FxHashSet::default();
    let only: Option<FxHashSet<(ModuleId, &str)>> =
        only.map(|keys| keys.iter().map(|key| (key.module, key.address.as_str())).collect());
    let modules: Option<FxHashSet<ModuleId>> =
        only.as_ref().map(|only| only.iter().map(|(module, _)| *module).collect());
    let mut check = |scope: Scope<'p>| {
        let module = scope.module();
        if modules.as_ref().is_some_and(|modules| !modules.contains(&module.id))
            || module.downloaded && !scenario.is_real()
        {
            return;
        }
        let is_wanted = |block: &&Declaration| {
            only.as_ref().is_none_or(|only| only.contains(&(module.id, &block.address())))
        };
        let is_first_instance =
            !inspecting.is_empty() && !module.downloaded && inspected.insert(scope.call_path());
        for block in module.declarations().iter().filter(is_wanted) {
            let key = |latent, detector| FindingKey {
                latent,
                module: module.id,
                address: block.address(),
                detector,
            };
            plan.context.renew_allowance();
            let is_reported = || {
                let mut here = options.reported.iter().filter(|it| it.module == module.dir);
                scenario.is_real()
                    && here
                        .any(|it| it.root == scenario.root().dir && it.address == block.address())
            };
            if let Some(mut fault) = scope.fault(block) {
                fault.doubt.take_if(|_| is_reported());
                visit(key(!scenario.is_real(), None), DiagnosticSource::Fault(fault));
            }
            for (codemod, inspection) in inspecting.iter().filter(|_| is_first_instance) {
                if let Some(mut diagnostic) = (inspection.detect)(scope, block) {
                    if diagnostic.level == Level::Warning && is_reported() {
                        diagnostic.level = Level::Error;
                    }
                    let key = key(diagnostic.level == Level::Latent, Some(codemod.name));
                    visit(key, DiagnosticSource::Inspection(codemod, scope, block, diagnostic));
                }
            }
        }
    };
    if scenario.is_real() || options.preventive {
        plan.top().for_each_scope_among(
            &|it| modules.as_ref().is_none_or(|all| all.contains(&it.id)),
            &mut check,
        )
    } else {
        check(plan.top())
    }
}

impl DiagnosticSource<'_> {
    fn level(&self, latent: bool) -> Level {
        match self {
            Self::Inspection(.., diagnostic) => diagnostic.level,
            Self::Fault(_) if latent => Level::Latent,
            Self::Fault(fault) if fault.doubt.is_some() => Level::Warning,
            Self::Fault(_) => Level::Error,
        }
    }

    fn into_diagnostic(self, level: Level) -> ScenarioDiagnostic {
        let fault = match self {
            Self::Inspection(_, scope, block, diagnostic) => {
                let address = scope.static_address(block);
                let calls = call_locations(scope);
                return ScenarioDiagnostic { address, diagnostic, own_location: None, calls };
            }
            Self::Fault(fault) => fault,
        };
        let address = fault.scope().static_address(fault.block);
        let argument = match fault.meta {
            Meta::Count => format!("the `count` of `{address}`"),
            Meta::Enabled => format!("the `enabled` argument of `{address}`"),
            Meta::ForEach => format!("the `for_each` keys of `{address}`"),
        };
        let message = match level {
            Level::Error => format!("{argument} cannot be determined until apply"),
            Level::Warning => format!("{argument} probably cannot be determined until apply"),
            Level::Latent | Level::Note => {
                format!("a caller can leave {argument} undetermined until apply")
            }
        };
        let notes = fault.doubt.iter().map(|doubt| describe_assumption(doubt)).collect();
        let trace = fault.trace();
        let steps = trace.iter().map(|step| step.location.clone());
        let (calls, unit) =
            (call_locations(fault.scope()), &fault.scope().plan.deployment.root.terragrunt);
        let source = unit.iter().filter_map(|unit| Some(unit.source_argument()?.location()));
        let mut own = steps.chain(calls.iter().cloned()).chain(source);
        let own_location = own.find(|place| !is_download(&place.file.path));
        ScenarioDiagnostic {
            address,
            calls,
            own_location: own_location.filter(|_| fault.scope().module().downloaded),
            diagnostic: Diagnostic {
                level,
                location: fault.node.location(),
                message,
                trace,
                notes,
            },
        }
    }
}

fn call_locations(scope: Scope<'_>) -> Vec<Location> {
    calls_above(scope).map(|(_, call)| call.location()).collect()
}

/// What an uncertain finding rests on, as a sentence.
pub fn describe_assumption(doubt: &Assumption) -> String {
    let name = &doubt.origin.name;
    match doubt.origin.cause {
        Cause::Input => format!("Whether this fails depends on the value of the input `{name}`."),
        _ if name.starts_with("module.") => {
            format!("Whether this fails depends on `{name}`, in a module that tffix cannot see.")
        }
        _ => format!("Whether this fails depends on `{name}`, which tffix cannot read."),
    }
}
