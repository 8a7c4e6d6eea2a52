//! Elements that are written out one by one.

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
        if mode.compacted && !elements.iter().all(|element| self.survives_compact(element)) {
            return self.keyed_survivors(elements);
        }
        let keys = self.static_keys(&elements)?;
        if node.scope == self.group.scope && node.bindings.get("each").is_none() {
            self.written_elements.extend(elements.iter().map(Code::of).zip(keys.clone()));
        }
        Ok(self.edited(node, Vec::new()).with_keys(&keys))
    }

    /// The map for one string.
    pub fn keyed_string(&mut self, element: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        match mode.compacted {
            true => self.keyed_survivors(vec![element.clone()]),
            false => Ok(make::object([(self.static_key(element)?, Code::of(element))])),
        }
    }
}
