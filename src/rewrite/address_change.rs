//! What to ask before a block gets another address.

use super::proposal::Risk;
use crate::eval::Scope;
use crate::semantic::may_use;
use crate::workspace::{Declaration, Module, Tree, Version};

pub const MOVED_BLOCKS: Version = Version::new(1, 1, 0);

/// Whether `moved` blocks may be written in the module of `scope`. A deployment is planned by one
/// version, which is seldom the oldest that it allows; a library's constraint is a promise.
pub fn check_moved_blocks(scope: Scope<'_>) -> Result<Option<Risk>, String> {
    let module = scope.module();
    if scope.plan.deployment.root.version < MOVED_BLOCKS {
        return Err(
            "`moved` blocks need Terraform 1.1, and the root is planned with an older version."
                .to_owned(),
        );
    }
    match doubt_about_version(module) {
        Some(risk) if scope.caller().is_some() || !module.is_deployed_directly() => {
            Err(risk.reason)
        }
        doubt => Ok(doubt),
    }
}

/// Nothing for a module that has a `moved` block already.
pub fn doubt_about_version(module: &Module) -> Option<Risk> {
    let reason = "`moved` blocks need Terraform 1.1, and `required_version` allows older versions.";
    let is_fit = may_use(module, MOVED_BLOCKS) || module.declarations_of("moved").next().is_some();
    (!is_fit).then(|| Risk::new(reason))
}

/// Why `block` must keep its address or its text, as a sentence.
pub fn why_pinned(tree: &Tree, module: &Module, block: &Declaration) -> Option<String> {
    let address = block.address();
    let file = module.files.iter().position(|file| file.path == block.file.path)?;
    let is_override =
        !module.takes_new_code(file) && tree.why_not_editable(&block.file.path).is_none();
    if block.is_overridden() || is_override {
        Some(format!("An override file has a part in `{address}`."))
    } else if tree.modules_with_file(&block.file.path).len() > 1 {
        Some(format!("`{address}` is in a file that is linked into several modules."))
    } else if is_imported_from_above(tree, module, block) {
        Some(format!("An `import` block in a calling module names `{address}`."))
    } else {
        None
    }
}

/// A `moved` block there would chain with the new ones, but an import's target must exist.
fn is_imported_from_above(tree: &Tree, module: &Module, block: &Declaration) -> bool {
    let kind = Some(block.kind()).filter(|kind| *kind != "resource");
    let names = Vec::from_iter(kind.into_iter().chain(block.type_name()).chain([block.name()]));
    let names_it = |import: &Declaration| {
        let to = import.argument("to").and_then(|to| to.value().as_reference());
        // A key or a block of the called module follows.
        to.map_or(&[][..], |(_, steps)| steps).windows(names.len() + 1).any(|steps| {
            names
                .iter()
                .zip(steps)
                .all(|(name, step)| step.attribute().is_some_and(|it| it == name))
        })
    };
    let mut callers = tree.calls_reaching(module.id).into_iter();
    callers.any(|(caller, _)| caller.declarations_of("import").any(names_it))
}

/// "`a`, `b` and `c`", or "`a`, `b` and 7 more".
pub fn listed<'a>(blocks: impl IntoIterator<Item = &'a Declaration>) -> String {
    in_words(blocks.into_iter().map(Declaration::address))
}

/// The same for any addresses.
pub fn in_words(addresses: impl Iterator<Item = String>) -> String {
    let mut names: Vec<_> = addresses.map(|it| format!("`{it}`")).collect();
    if names.len() > 3 {
        let more = names.split_off(2).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
