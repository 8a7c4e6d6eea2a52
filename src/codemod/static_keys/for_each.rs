//! Writes the new `for_each`, and the map by which other code gets at the old keys.

use super::names::noun;
use super::rewriter::{Mode, StaticKeyRewriter, Strategy};
use super::shapes::is_set;
use crate::edit::LocalPlace;
use crate::eval::BoundExpr;
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::{collection_name, free_binding};
use crate::rewrite::{Code, OldKeyCode, Proposal, code, make};
use crate::workspace::Declaration;

impl<'p> StaticKeyRewriter<'_, 'p> {
    pub fn rewrite_for_each(&mut self) -> Result<Proposal, Decline> {
        let (first, node) = self.first_for_each()?;
        let name = self.fix.free_local(node.module(), &collection_name(first, &noun(&node)));
        let for_each = match self.strategy {
            Strategy::Indirect => {
                self.through_old_keys(&node, &self.old_keys_reference(&node, &name))?
            }
            _ => self.restated(&node, Mode::IN_PLACE)?,
        };
        self.finish_with(for_each, &name)
    }

    pub fn first_for_each(&self) -> Result<(&'p Declaration, BoundExpr<'p>), Decline> {
        let first = *self.group.siblings.first().ok_or(NotApplicable)?;
        Ok((first, self.group.scope.node(first.argument("for_each").ok_or(NotApplicable)?)))
    }

    /// `name` is that of a free local, for the old keys or for a `for_each` with several readers.
    fn finish_with(&mut self, mut for_each: Code, name: &str) -> Result<Proposal, Decline> {
        let ((first, node), local) = (self.first_for_each()?, make::local(name));
        let is_reference =
            for_each.is_reference() && for_each.parts().iter().all(|base| base.parts().is_empty());
        let in_instance = self.old_key_in_instance().cloned();
        let values_are_old_keys = in_instance == Some(code!("each.value"));
        let old = OldKeyCode {
            map: match values_are_old_keys {
                true => if is_reference { &for_each } else { &local }.clone(),
                false => self.old_keys_reference(&node, name),
            },
            in_instance,
            noun: noun(&node),
            elements: self.written_elements.clone(),
        };
        let uses_map = self.group.rewrite_usages(&old, &mut self.fix)?;

        let value = if self.strategy == Strategy::Indirect || (uses_map && !values_are_old_keys) {
            let old_keys = self.old_keys(&node)?;
            self.fix.rely_on(&old_keys);
            Some(old_keys).filter(|_| old.map == local)
        } else if !is_reference && (uses_map || self.group.siblings.len() > 1) {
            Some(std::mem::replace(&mut for_each, local.clone()))
        } else {
            None
        };
        let place = LocalPlace::Above(first);
        if value
            .is_some_and(|it| self.fix.ensure_local(node.module(), place, name, &it, None) != local)
        {
            return Err(NotApplicable);
        }
        self.fix.rely_on(&for_each);
        if for_each != Code::of(&node) {
            for argument in self.group.for_each_arguments() {
                self.fix.replace_span(argument, argument.value().span, &for_each);
            }
        }
        self.finish(format!("give `{}` static keys", first.address()))
    }

    /// What the map of old keys will be called: the local `name`, unless it has a name already.
    fn old_keys_reference(&self, node: &BoundExpr<'p>, name: &str) -> Code {
        let old_keys = self.clone().old_keys(node).ok().filter(Code::is_reference);
        old_keys.unwrap_or_else(|| make::local(name))
    }

    /// For a map that cannot be changed where it is made: its values, by way of `old_keys`.
    fn through_old_keys(&mut self, node: &BoundExpr<'p>, old_keys: &Code) -> Result<Code, Decline> {
        if node.reference().is_none() || is_set(node) {
            return Err(NotApplicable);
        }
        let map = Code::of(&node.unwrapped());
        let [key, old] = ["key", "old_key"].map(|name| free_binding(name, &[&map]));
        self.old_key_forms.push(None);
        Ok(code!("{ for _key, _old in _old_keys : _key => _map[_old] }", key, old, old_keys, map))
    }

    fn old_key_in_instance(&self) -> Option<&Code> {
        let first = self.old_key_forms.first()?;
        first.as_ref().filter(|_| self.old_key_forms.iter().all(|form| form == first))
    }
}
