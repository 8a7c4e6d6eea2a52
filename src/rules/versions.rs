//! Whether the versions that may plan a module are those that a rule is for.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::language::Requirement;
use crate::semantic::provider_constraint;
use crate::workspace::{Constraint, Group, Module, ModuleId, Root, Version};

/// Each reason is a clause.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    All,
    /// The rule is reported, and not applied.
    Some(String),
    /// The rule has nothing to say yet.
    None(String),
}

/// Those of one group.
pub struct Versions<'a> {
    group: &'a Group,
    roots: RefCell<FxHashMap<ModuleId, Vec<&'a Root>>>,
    allowed: RefCell<FxHashMap<(PathBuf, SmolStr), Allowed>>,
}

#[derive(Clone)]
struct Allowed {
    constraint: Constraint,
    /// It is one version, from a lock file, a version file or a flag.
    is_pinned: bool,
}

pub const TERRAFORM: &str = "terraform";
const OPENTOFU: &str = "opentofu";

impl<'a> Versions<'a> {
    pub fn of(group: &'a Group) -> Self {
        Self { group, roots: RefCell::default(), allowed: RefCell::default() }
    }

    pub fn roots_reaching(&self, module: ModuleId) -> Vec<&'a Root> {
        let find = || {
            let above = self.group.tree.modules_above([module]);
            self.group.roots().filter(|root| above.contains(&root.module)).collect()
        };
        self.roots.borrow_mut().entry(module).or_insert_with(find).clone()
    }

    /// For an edit of all of `modules`.
    pub fn fit(&self, modules: &BTreeSet<ModuleId>, requirements: &[Requirement]) -> Fit {
        let has_opentofu = requirements.iter().any(|it| it.of == OPENTOFU);
        let of_requirement = |requirement: &Requirement| {
            let concerns = |is_tofu: bool| match &*requirement.of {
                TERRAFORM => !is_tofu || !has_opentofu,
                OPENTOFU => is_tofu,
                _ => true,
            };
            let mut all = Vec::new();
            for module in modules.iter().map(|&id| self.group.tree.module(id)) {
                let roots = self.roots_reaching(module.id);
                let is_tofu = !roots.is_empty() && roots.iter().all(|root| root.is_tofu);
                if self.has_other_callers(module, &roots) && concerns(is_tofu) {
                    let constraint = own_constraint(module, &requirement.of);
                    all.push(Allowed { constraint, is_pinned: false });
                }
                let roots = roots.into_iter().filter(|root| concerns(root.is_tofu));
                all.extend(roots.map(|root| self.allowed(root, &requirement.of)));
            }
            let fits = Vec::from_iter(all.iter().map(|it| requirement.fit_of(it)));
            match fits.iter().max() {
                Some(Fit::None(why)) if !fits.iter().all(|it| matches!(it, Fit::None(_))) => {
                    Fit::Some(why.clone())
                }
                worst => worst.cloned().unwrap_or(Fit::All),
            }
        };
        requirements.iter().map(of_requirement).max().unwrap_or(Fit::All)
    }

    /// Its own constraints are then a promise to callers that tffix does not see.
    fn has_other_callers(&self, module: &Module, roots: &[&Root]) -> bool {
        let own = self.group.deployments.iter().filter(|it| it.root.module == module.id);
        roots.is_empty()
            || module.is_library_by(roots.iter().copied())
            || own.flat_map(|it| &it.all).any(|it| it.may_be_published(&self.group.tree))
    }

    /// A pin that the constraints no longer allow is about to be replaced.
    fn allowed(&self, root: &Root, of: &SmolStr) -> Allowed {
        let find = || {
            let tree = &self.group.tree;
            let modules = tree.modules_below(root.module).into_iter().map(|id| tree.module(id));
            let constraint = modules
                .map(|it| own_constraint(it, of))
                .fold(Constraint::default(), Constraint::and);
            let pinned = match &**of {
                TERRAFORM | OPENTOFU => root.pinned_version,
                _ => root.locked_providers().into_iter().find(|it| it.0 == *of).map(|it| it.1),
            };
            match pinned.filter(|&version| constraint.allows(version)) {
                Some(version) => {
                    Allowed { constraint: Constraint::exactly(version), is_pinned: true }
                }
                None => Allowed { constraint, is_pinned: false },
            }
        };
        self.allowed.borrow_mut().entry((root.dir.clone(), of.clone())).or_insert_with(find).clone()
    }
}

fn own_constraint(module: &Module, of: &str) -> Constraint {
    match of {
        TERRAFORM | OPENTOFU => module.required_version.clone().unwrap_or_default(),
        provider => provider_constraint(module, provider),
    }
}

impl Requirement {
    pub fn fit(&self, allowed: Constraint) -> Fit {
        self.fit_of(&Allowed { constraint: allowed, is_pinned: false })
    }

    /// With no lower bound, nobody has promised an old version, and `init` takes the newest.
    fn fit_of(&self, Allowed { constraint, is_pinned }: &Allowed) -> Fit {
        let (lowest, Self { of, text, .. }) = (constraint.lowest(), self);
        let newest = constraint.highest(Version::LAST).filter(|_| lowest.is_none());
        let allowed = newest.map_or_else(|| constraint.clone(), Constraint::exactly);
        let used = match (lowest.filter(|&it| !self.constraint.allows(it)), is_pinned) {
            (Some(version), true) => format!("{version} is in use"),
            (Some(version), false) => format!("the constraints allow {version}"),
            (None, _) => "the constraints allow other versions".to_owned(),
        };
        let why = format!("it is for {of} `{text}`, and {used}");
        match allowed.overlaps(&self.constraint) {
            true if allowed.is_within(&self.constraint) => Fit::All,
            true => Fit::Some(why),
            false => Fit::None(why),
        }
    }
}
