//! One set of `moved` blocks for all the deployments of a module.
//!
//! Terraform rejects two moves to one address. It follows a chain, though: with `dev` moved to `prod`
//! and `prod` to the new key, each state ends at the new key.

use std::collections::{BTreeMap, BTreeSet};

use crate::edit::moved_block;
use crate::workspace::{Address, ModuleId};

/// An instance that a deployment of a module has after the edit.
pub type DeclaredInstance = (ModuleId, Address);

/// Each move is a root's module, `from` and `to`. An error is a clause.
pub fn check_chains<'a>(
    moves: impl Iterator<Item = (ModuleId, &'a Address, &'a Address)>,
    declared: &[DeclaredInstance],
) -> Result<(), String> {
    let declared: BTreeSet<_> =
        declared.iter().map(|(module, address)| (*module, address)).collect();
    let mut destinations = BTreeMap::new();
    for (module, from, to) in moves {
        if *destinations.entry((module, from)).or_insert(to) != to
            || declared.contains(&(module, from))
        {
            return Err(format!(
                "an old key of `{}` stands for different instances in different deployments, and one set of `moved` blocks cannot serve them all",
                from.without_keys()
            ));
        }
    }
    Ok(())
}

/// The code of the blocks for `moves`, which are each `from` and `to`.
pub fn moved_blocks<'a>(moves: impl Iterator<Item = (&'a Address, &'a Address)>) -> Vec<String> {
    let (mut chains, mut positions) = (Vec::<Vec<&Address>>::new(), BTreeMap::new());
    for (from, to) in moves {
        let position = *positions.entry(to).or_insert(chains.len());
        chains.resize_with(chains.len().max(position + 1), || vec![to]);
        let chain = &mut chains[position];
        if !chain.contains(&from) {
            chain.insert(chain.len() - 1, from);
        }
    }
    let links = chains.iter().flat_map(|chain| chain.windows(2));
    links.map(|link| moved_block(&link[0].to_string(), &link[1].to_string())).collect()
}
