//! What the versions of Terraform, and of providers, that a module allows can do.

use crate::eval::Scope;
use crate::syntax::{Expr, ExprKind};
use crate::workspace::{Constraint, Declaration, Module, Tree, Version};

const PRECONDITIONS: Version = Version::new(1, 2, 0);

/// Whether every version that `module` declares itself fit for has what came in `version`.
pub fn may_use(module: &Module, version: Version) -> bool {
    module.required_version.as_ref().is_none_or(|required| {
        required
            .lowest()
            .map_or_else(|| required.allows(Version::CURRENT), |lowest| lowest >= version)
    })
}

/// As [`may_use`], but a module that names no version is not taken to have it.
pub fn is_guaranteed(module: &Module, version: Version) -> bool {
    let lowest = module.required_version.as_ref().and_then(|required| required.lowest());
    lowest.is_some_and(|lowest| lowest >= version)
}

/// As [`may_use`], and no module above it is pinned below `version`.
fn every_caller_may_use(tree: &Tree, module: &Module, version: Version) -> bool {
    let is_pinned_below = |id| {
        let required = tree.module(id).required_version.as_ref();
        required
            .and_then(|it| it.highest(Version::CURRENT))
            .is_some_and(|highest| highest < version)
    };
    may_use(module, version) && !tree.modules_above([module.id]).into_iter().any(is_pinned_below)
}

/// Whether `block` can be given a `precondition`. On a data source one would defer the read.
pub fn may_have_precondition(scope: Scope<'_>, block: &Declaration) -> bool {
    let (tree, path) = (&scope.plan.tree, &block.file.path);
    block.kind() == "resource"
        && !block.is_overridden()
        && tree.why_not_editable(path).is_none()
        && tree.modules_with_file(path).len() == 1
        && scope.plan.deployment.root.version >= PRECONDITIONS
        && every_caller_may_use(tree, scope.module(), PRECONDITIONS)
}

/// The lowest version of `provider` that `module` allows.
pub fn lowest_provider_version(module: &Module, provider: &str) -> Option<Version> {
    provider_constraint(module, provider).lowest()
}

/// What `module` allows of the provider whose address ends with `provider`, under any local name.
pub fn provider_constraint(module: &Module, provider: &str) -> Constraint {
    fn item<'a>(entry: &'a Expr, key: &str) -> Option<&'a Expr> {
        let ExprKind::Object(items) = &entry.kind else { return None };
        Some(&items.iter().find(|it| it.key.as_str() == Some(key))?.value)
    }
    let required = module.required_providers().filter(|entry| {
        let source = item(entry.value(), "source").and_then(Expr::as_str).unwrap_or(entry.name());
        source.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(provider))
    });
    let required = required.map(|it| item(it.value(), "version").unwrap_or(it.value()));
    let configured = module.declarations_of("provider").filter(|it| it.name() == provider);
    let configured = configured.filter_map(|it| Some(it.argument("version")?.value()));
    let all = required.chain(configured).filter_map(|it| Constraint::parse(it.as_str()?));
    all.fold(Constraint::default(), Constraint::and)
}
