//! A static key for what a `for` variable holds: something that tells its iterations apart.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::map_code::prefixed;
use super::names::collection_label;
use super::positions::position_keys;
use super::rewriter::{Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::{has_known_keys, is_shaped_list};
use crate::eval::BoundExpr;
use crate::eval::value::Value;
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::names::identifying_attributes;
use crate::rewrite::{Code, make};
use crate::syntax::{ForClause, Step, is_identifier};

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
            _ if is_shaped_list(&collection) => this.key_from_list(node, clause, steps),
            [] if clause.key_name.is_none() => this.iterate_by_key(node, clause),
            _ => Err(NotApplicable),
        });
        by_rule.or_else(|_| self.iteration_key(node, clause))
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
