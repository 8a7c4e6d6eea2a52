//! Points each reference to a merged call at its instance.

use super::names::Names;
use crate::edit::ChangeSet;
use crate::eval::{Reference, Referent};
use crate::semantic::{Usage, usages};
use crate::syntax::Span;
use crate::workspace::{Declaration, Module};

pub fn rewrite(
    module: &Module,
    calls: &[&Declaration],
    names: &Names,
    changes: &mut ChangeSet,
) -> Result<(), String> {
    let place_of = |referent: &Referent<'_>| match referent {
        Referent::Block(block) => calls.iter().position(|call| call.index == block.index),
        _ => None,
    };
    for Usage { block, argument, reference } in usages(module, |it| place_of(it).is_some()) {
        let Some(place) = place_of(&reference.referent) else { continue };
        match block.kind() {
            "removed" => {
                let address = calls[place].address();
                return Err(format!(
                    "A `removed` block names a part of `{address}`, and cannot name one instance."
                ));
            }
            // An earlier move to the call chains with the new one; two moves to one address clash.
            "moved" if reference.rest.is_empty() => {}
            _ => changes.replace(argument.file, head(&reference), names.instance(place)),
        }
    }
    for list in module.declarations().iter().filter_map(|block| block.argument("depends_on")) {
        let entries = Reference::dependencies(module, list.value());
        for quoted in entries.iter().filter(|entry| entry.expr.as_str().is_some()) {
            if let Some(place) = place_of(&quoted.referent) {
                changes.replace(list.file, quoted.expr.span, names.instance(place));
            }
        }
    }
    Ok(())
}

/// The `module.name` that a reference starts with.
fn head(reference: &Reference<'_>) -> Span {
    let name = reference.expr.as_reference().and_then(|(_, steps)| steps.first());
    Span::new(reference.expr.span.start, name.map_or(reference.expr.span.end, |it| it.span.end))
}
