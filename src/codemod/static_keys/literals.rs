//! Elements that are written out one by one.

use super::map_code::{are_too_long_to_repeat, entries, own_keys_of_tuple};
use super::names::noun;
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter};
use crate::eval::BoundExpr;
use crate::rewrite::{Code, make};
use crate::syntax::Expr;

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// A tuple becomes an object, comments and all.
    pub fn keyed_tuple(
        &mut self,
        node: &BoundExpr<'p>,
        items: &'p [Expr],
        mode: Mode,
    ) -> Rewritten {
        let elements: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(item)).collect();
        if let Some(filter) = mode.filter
            && !elements.iter().all(|element| self.is_always_set(element))
        {
            return self.keyed_survivors(elements, filter);
        }
        let keys = self.static_keys(&elements)?;
        if node.scope == self.group.scope && node.bindings.get("each").is_none() {
            self.written_elements.extend(elements.iter().map(Code::of).zip(keys.clone()));
        }
        let tuple = self.edited(node, Vec::new());
        let is_own_key = |place: usize| keys[place] == tuple.parts()[place];
        let halves = tuple.only_elements(is_own_key).zip(tuple.only_elements(|it| !is_own_key(it)));
        Ok(match halves.filter(|(known, _)| are_too_long_to_repeat(known.parts())) {
            Some((known, unknown)) => {
                let places = (0..keys.len()).filter(|place| !is_own_key(*place));
                let keys = Vec::from_iter(places.map(|place| keys[place].clone()));
                make::merge([own_keys_of_tuple(&noun(node), &known), unknown.with_keys(&keys)])
            }
            None => tuple.with_keys(&keys),
        })
    }

    /// For elements that are not written side by side.
    pub fn keyed_elements(&mut self, elements: &[BoundExpr<'p>]) -> Rewritten {
        let noun = elements.first().map(noun).unwrap_or_default();
        Ok(entries(
            &noun,
            self.static_keys(elements)?.into_iter().zip(elements.iter().map(Code::of)),
        ))
    }

    /// The map for one string.
    pub fn keyed_string(&mut self, element: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        match mode.filter {
            Some(filter) => self.keyed_survivors(vec![element.clone()], filter),
            None => self.keyed_elements(std::slice::from_ref(element)),
        }
    }
}
