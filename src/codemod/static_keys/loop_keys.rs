//! A static key for what a `for` variable holds: something that tells its iterations apart.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::map_code::prefixed;
use super::names::{collection_label, noun};
use super::order::is_order_unused;
use super::positions::position_keys;
use super::product::stands_alone;
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::{has_known_keys, is_flat, is_shaped_list};
use crate::eval::value::Value;
use crate::eval::{BoundExpr, HelperKind};
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::names::{identifying_attributes, plural};
use crate::rewrite::{Code, Kind, make};
use crate::semantic::{Upstream, usages_of_local};
use crate::syntax::{Expr, ExprKind, ForClause, Step, is_identifier};

/// A key that takes more code than this is harder to read than a position.
const LONGEST_KEY: usize = 70;

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// For the element of `clause`, or something read from it by `steps`.
    pub fn key_for_loop_variable(
        &mut self,
        node: &BoundExpr<'p>,
        clause: &'p ForClause,
        steps: &'p [Step],
    ) -> Rewritten {
        let collection = node.child(&clause.collection);
        // `for v in values(x)` can as well go over `x` and have its keys.
        if let Some([map]) = clause.collection.arguments_of("values")
            && has_known_keys(&node.child(map))
            && clause.key_name.is_none()
            && self.input_behind(node).is_none()
        {
            self.substitute(node, clause.collection.span, Code::of(&node.child(map)));
            return Ok(self.key_variable(node, clause, "key"));
        }
        let by_rule = self.attempt(|this| match steps {
            _ if this.strategy == Strategy::Positional || has_known_keys(&collection) => {
                Err(NotApplicable)
            }
            [step] if let Some(name) = step.attribute() => match this.strategy {
                Strategy::SecondInput => {
                    let keys = this.attribute_key_list(&collection, name)?;
                    Ok(keys.index(&this.key_variable(node, clause, "index")))
                }
                _ => {
                    let name = this.static_attribute(&collection, name)?;
                    Ok(Code::before_step(node, step).attribute(&name))
                }
            },
            [] if this.can_become_a_map(node, clause) => this.iterate_over_entries(node, clause),
            _ if is_shaped_list(&collection) => this.key_from_list(node, clause, steps),
            [] if clause.key_name.is_none() => this.iterate_by_key(node, clause),
            _ => Err(NotApplicable),
        });
        by_rule.or_else(|_| self.iteration_key(node, clause))
    }

    /// Whether a `for` goes over strings that are written out for it alone, in any order.
    fn can_become_a_map(&self, node: &BoundExpr<'p>, clause: &'p ForClause) -> bool {
        let collection = node.child(&clause.collection).unwrapped();
        let written = match Upstream::of(&collection) {
            Some((Upstream::Local(name, definition), []))
                if usages_of_local(node.module(), name).len() == 1
                    && (self.edits_in_place || self.given_map(&collection).is_some()) =>
            {
                definition.unwrapped()
            }
            _ => collection,
        };
        let ExprKind::Tuple(items) = &written.expr.kind else { return false };
        // A null cannot be a key, and the `if` that drops it would come too late.
        let each = node.argument.value().parent_of(clause.collection.unwrapped());
        let is_filtered =
            matches!(each.map(|it| &it.kind), Some(ExprKind::For(it)) if it.condition.is_some());
        let is_plain = |item: &'p Expr| {
            let is_unknown =
                item.as_reference().is_some() && written.child(item).holds_apply_time();
            !is_filtered || is_unknown || item.as_str().is_some()
        };
        !self.keeps_order
            && clause.key_name.is_none()
            && is_flat(&written)
            && items.iter().all(is_plain)
            && is_order_unused(node, clause, self.fuel)
    }

    /// Makes a map of the tuple that a `for` goes over, and gives the name of its key.
    fn iterate_over_entries(&mut self, node: &BoundExpr<'p>, clause: &'p ForClause) -> Rewritten {
        let collection = node.child(&clause.collection).unwrapped();
        if self.given_map(&collection).is_none() || collection.reference().is_none() {
            let map = self.keyed(&collection, Mode::IN_PLACE)?;
            self.named_maps.push((collection.expr, map.clone()));
            self.substitute(node, clause.collection.span, map);
        }
        Ok(self.key_variable(node, clause, "key"))
    }

    /// Reads the key at the same position in a list of keys.
    fn key_from_list(
        &mut self,
        node: &BoundExpr<'p>,
        clause: &'p ForClause,
        steps: &'p [Step],
    ) -> Rewritten {
        let collection = node.child(&clause.collection).unwrapped();
        let keys = self.key_list(&collection)?;
        let index = self.key_variable(node, clause, "index");
        if keys == position_keys(&collection) {
            return Ok(prefixed(&collection_label(&collection), &index));
        }
        let keys = match *keys.kind() == Kind::Tuple {
            true if stands_alone(&collection) => {
                let stem = plural(&noun(&collection));
                self.local_for(node, &HelperKind::ListedKeys.name_for(&stem), &keys)
            }
            true => return Err(NotApplicable),
            false => keys,
        };
        let key = keys.index(&index).then_steps(node, steps);
        if key.width() <= LONGEST_KEY { Ok(key) } else { Err(NotApplicable) }
    }

    /// Has a `for` go over its collection by key, and gives the name of that key.
    pub fn iterate_by_key(&mut self, node: &BoundExpr<'p>, clause: &'p ForClause) -> Rewritten {
        let map = self.named_map(&node.child(&clause.collection))?;
        self.substitute(node, clause.collection.span, map);
        Ok(self.key_variable(node, clause, "key"))
    }

    /// What tells one iteration from the others, in the place of `node`.
    pub fn iteration_key(&mut self, node: &BoundExpr<'p>, clause: &'p ForClause) -> Rewritten {
        let collection = node.child(&clause.collection);
        let attribute =
            unique_attribute(&collection).filter(|_| self.strategy != Strategy::Positional);
        let key = match attribute {
            _ if has_known_keys(&collection) => self.key_variable(node, clause, "key"),
            Some(name) => make::name(&clause.value_name).attribute(&name),
            None if is_shaped_list(&collection) => {
                self.note_positions(&collection);
                self.key_variable(node, clause, "index")
            }
            None => return Err(NotApplicable),
        };
        Ok(match self.opt_in(node)? {
            Some(flag) => make::conditional(&flag, &key, &Code::of(node)),
            None => key,
        })
    }
}

/// An attribute that is known, and different, in each element of `collection`.
fn unique_attribute(collection: &BoundExpr<'_>) -> Option<SmolStr> {
    let (value, context) = (collection.value().ok()?, &collection.scope.plan.context);
    let first = value.parts().next()?.entries()?;
    let mut candidates = identifying_attributes(first.keys());
    // The elements of a set have no position to fall back on.
    candidates.extend(first.keys().filter(|name| value.is_set() && is_identifier(name)).cloned());
    candidates.into_iter().find(|name| {
        let read =
            |element: &Value| Some(element.attribute(name, context).ok()?.as_str()?.to_owned());
        Some(value.parts().filter_map(read).collect::<BTreeSet<_>>().len()) == value.element_count()
    })
}
