//! Points each reference to a merged call at its instance.

use super::names::Names;
use crate::eval::Referent;
use crate::rewrite::FixBuilder;
use crate::semantic::{Usage, usages};
use crate::workspace::{Declaration, Module};

pub fn rewrite(
    module: &Module,
    calls: &[&Declaration],
    names: &Names,
    fix: &mut FixBuilder,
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
            _ => fix.replace_span(argument, reference.head(), &names.instance(place)),
        }
    }
    Ok(())
}
