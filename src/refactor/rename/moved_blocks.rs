//! The `moved` block of a rename, among those that the module has.

use super::Rename;
use crate::edit::moved_block;
use crate::rewrite::add_new;
use crate::workspace::{Address, BlockAddress, Declaration, Module, MovedBlock};

impl Rename<'_> {
    /// Earlier blocks stay, and the new one continues their chain. To take back an old name is to
    /// turn the chain around, as Terraform rejects a cycle.
    pub(super) fn add_moved_block(
        &mut self,
        module: &Module,
        old: BlockAddress,
        new: BlockAddress,
    ) -> Result<(), String> {
        add_new(
            &mut self.risks,
            self.repository.doubt_about_moved_blocks(self.group, module)?.as_slice(),
        );
        let (from, to) = (Address::of(old.clone()), Address::of(new.clone()));
        let existing =
            module.declarations_of("moved").filter_map(|it| Some((it, it.moved_ends()?)));
        let existing = Vec::from_iter(existing);
        let next = |address: &Address| {
            existing.iter().find(|(_, (from, _))| from == address).map(|(_, ends)| ends.1.clone())
        };
        let leads_back =
            std::iter::successors(next(&to), next).take(existing.len()).any(|it| it == from);
        let taken = |block: &Declaration| {
            let place = self.repository.place(&block.location());
            format!("`{new}` is taken by the `{}` block at {place}", block.kind())
        };
        let names_it = |it: &&Declaration| {
            it.argument("from").and_then(|it| Address::from_expr(it.value())).as_ref() == Some(&to)
        };
        if let Some(removed) = module.declarations_of("removed").find(names_it) {
            return Err(taken(removed));
        }

        let mut replacements = Vec::new();
        for (block, (start, end)) in &existing {
            let is_rekeyed_back = start.0.len() == 1
                && *start.last() == new
                && end.0.len() == 1
                && *end.last() == old;
            match (*start == to, *end == to) {
                (true, _) if leads_back => replacements
                    .extend([(*block, "from", from.clone()), (*block, "to", to.clone())]),
                (_, true) if leads_back => {
                    replacements.extend(next(&to).map(|it| (*block, "to", it)))
                }
                _ if is_rekeyed_back => replacements.push((
                    *block,
                    "to",
                    Address(vec![(new.clone(), end.key().clone())]),
                )),
                (false, false) if start.0[0].0 != new || leads_back => {}
                _ => return Err(taken(block)),
            }
        }
        for (block, name, address) in replacements {
            let argument = block.argument(name).into_iter();
            argument
                .for_each(|it| self.edits.replace(it.file, it.value().span, &address.to_string()));
        }
        if !leads_back {
            self.edits
                .changes
                .add_moved_blocks(module, &[moved_block(&from.to_string(), &to.to_string())]);
        }
        self.moved.push(MovedBlock { dir: module.dir.clone(), from, to });
        Ok(())
    }
}
