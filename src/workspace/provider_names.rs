//! Which `provider` blocks a block uses.

use super::Declaration;
use crate::syntax::{Expr, ExprKind};

/// A provider's local name, and its alias if it has one.
pub type ProviderName<'a> = (&'a str, Option<&'a str>);

pub fn name_of_provider(provider: &Declaration) -> ProviderName<'_> {
    (provider.name(), provider.argument("alias").and_then(|alias| alias.value().as_str()))
}

/// Those that `block` names, or else the one that its type implies.
pub fn providers_of(block: &Declaration) -> Vec<ProviderName<'_>> {
    if let Some(passed) = block.argument("providers")
        && let ExprKind::Object(items) = &passed.value().kind
    {
        return items.iter().filter_map(|item| named_by(&item.value)).collect();
    }
    Vec::from_iter(match block.argument("provider") {
        Some(provider) => named_by(provider.value()),
        None => block.implied_provider().map(|name| (name, None)),
    })
}

/// The provider of the calling module that `call` passes as `inner`.
pub fn passed_provider<'a>(
    call: &'a Declaration,
    inner: ProviderName<'_>,
) -> Option<ProviderName<'a>> {
    let ExprKind::Object(items) = &call.argument("providers")?.value().kind else { return None };
    named_by(&items.iter().find(|item| named_by(&item.key) == Some(inner))?.value)
}

fn named_by(expr: &Expr) -> Option<ProviderName<'_>> {
    if let Some(quoted) = expr.as_str() {
        return Some(quoted.split_once('.').map_or((quoted, None), |(name, it)| (name, Some(it))));
    }
    let (name, steps) = expr.as_reference()?;
    Some((name, steps.first().and_then(|step| step.attribute()).map(|alias| alias.as_str())))
}
