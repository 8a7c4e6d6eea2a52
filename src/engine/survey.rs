//! Everything that is wrong with one subject in one version of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::subject::Subject;
use super::{Level, Options};
use crate::codemod::{self, Codemod, Diagnostic};
use crate::eval::value::{Assumption, Cause};
use crate::eval::{Fault, Meta, Plan, Scope};
use crate::problem::Problem;
use crate::workspace::{Declaration, ModuleId, Target, Tree};

/// A place, by a name that outlasts edits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// First, so that what fails today is fixed before what might.
    pub latent: bool,
    pub module: ModuleId,
    pub address: String,
    /// The codemod that found it, where the evaluator did not.
    pub detector: Option<&'static str>,
}

pub struct Sighting {
    /// From the subject's top module.
    pub address: String,
    pub diagnostic: Diagnostic,
}

#[derive(Default)]
pub struct Survey {
    pub sightings: BTreeMap<Site, Sighting>,
    pub unfollowed_calls: BTreeSet<(ModuleId, usize)>,
    /// The limit that evaluation ran into, if it did.
    pub exceeded: Option<Problem>,
}

/// What is wrong at a site in one module instance.
pub enum Wrong<'p> {
    Fault(Fault<'p>),
    Detected(&'static Codemod, Scope<'p>, &'p Declaration, Diagnostic),
}

impl Survey {
    pub fn of(subject: &Subject, tree: &Arc<Tree>, options: &Options) -> Self {
        let plan = subject.plan(tree);
        let mut survey = Self::default();
        for_each_wrong(subject, &plan, options, None, &mut |site, wrong| {
            let level = wrong.level(site.latent);
            if survey.sightings.get(&site).is_none_or(|seen| seen.diagnostic.level < level) {
                survey.sightings.insert(site, wrong.into_sighting(level));
            }
        });
        if subject.is_real() {
            plan.top().for_each_scope(&mut |scope| {
                let calls = scope.module().declarations_of("module");
                let remote = calls.filter(|call| scope.target(call) == Target::Remote);
                survey.unfollowed_calls.extend(remote.map(|call| (scope.module().id, call.index)));
            });
            survey.exceeded = plan.exceeded().map(|(location, limit)| Problem {
                path: location.file.path.clone(),
                position: Some(location.position()),
                cause: format!("cannot evaluate this: {limit}"),
            });
        }
        survey
    }
}

/// Visits what is wrong in each module instance, with any block or `only` some. Another subject
/// covers each module that a latent one calls, so those are entered only to pass new inputs on.
pub fn for_each_wrong<'p>(
    subject: &Subject,
    plan: &'p Plan,
    options: &Options,
    only: Option<&BTreeSet<Site>>,
    visit: &mut impl FnMut(Site, Wrong<'p>),
) {
    let codemods = options
        .codemods
        .iter()
        .filter_map(|name| codemod::named(name))
        .filter(|_| subject.is_real());
    let inspecting: Vec<_> =
        codemods.filter_map(|codemod| Some((codemod, codemod.inspection.as_ref()?))).collect();
    let mut inspected = FxHashSet::default();
    let only: Option<FxHashSet<(ModuleId, &str)>> =
        only.map(|sites| sites.iter().map(|site| (site.module, site.address.as_str())).collect());
    let modules: Option<FxHashSet<ModuleId>> =
        only.as_ref().map(|only| only.iter().map(|(module, _)| *module).collect());
    let mut check = |scope: Scope<'p>| {
        let module = scope.module();
        if modules.as_ref().is_some_and(|modules| !modules.contains(&module.id)) {
            return;
        }
        let is_wanted = |block: &&Declaration| {
            only.as_ref().is_none_or(|only| only.contains(&(module.id, &block.address())))
        };
        let is_first_instance =
            !inspecting.is_empty() && !module.downloaded && inspected.insert(scope.call_path());
        for block in module.declarations().iter().filter(is_wanted) {
            let site = |latent, detector| Site {
                latent,
                module: module.id,
                address: block.address(),
                detector,
            };
            plan.context.renew_allowance();
            if let Some(fault) = scope.fault(block) {
                visit(site(!subject.is_real(), None), Wrong::Fault(fault));
            }
            for (codemod, inspection) in inspecting.iter().filter(|_| is_first_instance) {
                if let Some(diagnostic) = (inspection.detect)(scope, block) {
                    let site = site(diagnostic.level == Level::Latent, Some(codemod.name));
                    visit(site, Wrong::Detected(codemod, scope, block, diagnostic));
                }
            }
        }
    };
    if subject.is_real() || options.preventive {
        plan.top().for_each_scope(&mut check)
    } else {
        check(plan.top())
    }
}

impl Wrong<'_> {
    fn level(&self, latent: bool) -> Level {
        match self {
            Self::Detected(.., diagnostic) => diagnostic.level,
            Self::Fault(_) if latent => Level::Latent,
            Self::Fault(fault) if fault.doubt.is_some() => Level::Warning,
            Self::Fault(_) => Level::Error,
        }
    }

    fn into_sighting(self, level: Level) -> Sighting {
        let fault = match self {
            Self::Detected(_, scope, block, diagnostic) => {
                return Sighting { address: scope.static_address(block), diagnostic };
            }
            Self::Fault(fault) => fault,
        };
        let address = fault.scope().static_address(fault.block);
        let subject = match fault.meta {
            Meta::Count => format!("the `count` of `{address}`"),
            Meta::ForEach => format!("the `for_each` keys of `{address}`"),
        };
        let message = match level {
            Level::Error => format!("{subject} cannot be determined until apply"),
            Level::Warning => format!("{subject} probably cannot be determined until apply"),
            Level::Latent | Level::Note => {
                format!("a caller can leave {subject} undetermined until apply")
            }
        };
        let notes = fault.doubt.iter().map(|doubt| rests_on(doubt)).collect();
        Sighting {
            address,
            diagnostic: Diagnostic {
                level,
                location: fault.node.location(),
                message,
                trace: fault.trace(),
                notes,
            },
        }
    }
}

/// What an uncertain verdict rests on, as a sentence.
pub fn rests_on(doubt: &Assumption) -> String {
    let name = &doubt.origin.name;
    match doubt.origin.cause {
        Cause::Input => format!("Whether this fails depends on the value of the input `{name}`."),
        _ if name.starts_with("module.") => {
            format!("Whether this fails depends on `{name}`, in a module that tffix cannot see.")
        }
        _ => format!("Whether this fails depends on `{name}`, which tffix cannot read."),
    }
}
