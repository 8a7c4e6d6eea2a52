//! What the versions of Terraform that a module allows can do.

use crate::workspace::{Module, Version};

/// Whether every version that `module` declares itself fit for has what came in `version`.
pub fn may_use(module: &Module, version: Version) -> bool {
    module.required_version.as_ref().is_none_or(|required| {
        required
            .lowest()
            .map_or_else(|| required.allows(Version::CURRENT), |lowest| lowest >= version)
    })
}
