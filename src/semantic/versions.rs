//! What the versions of Terraform that a module allows can do.

use crate::workspace::{Module, Tree, Version};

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
pub fn every_caller_may_use(tree: &Tree, module: &Module, version: Version) -> bool {
    let is_pinned_below = |id| {
        let required = tree.module(id).required_version.as_ref();
        required.and_then(|it| it.highest(Version::CURRENT)).is_some_and(|highest| highest < version)
    };
    may_use(module, version) && !tree.modules_above([module.id]).into_iter().any(is_pinned_below)
}
