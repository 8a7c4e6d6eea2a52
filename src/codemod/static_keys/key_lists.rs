//! A list with a static key in the place of each element of another.

use super::positions::position_keys;
use super::rewriter::{Rewritten, StaticKeyRewriter};
use super::shapes::{holds_only_strings, is_flat, is_partial_set, is_shaped_list};
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::{Code, make};
use crate::semantic::Functions;
use crate::syntax::{Expr, ExprKind, For, Step};

/// A list of keys that takes more code than this gets a local.
const LONGEST_INLINE: usize = 39;

impl<'p> StaticKeyRewriter<'_, 'p> {
    pub fn key_list(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            return Ok(Code::of(&node));
        }
        if !is_shaped_list(&node) {
            return Err(NotApplicable);
        }
        let is_own = self.input_behind(&node).is_none();
        let keys_of_map = |values: &'p Expr| match values.arguments_of("values") {
            Some([map]) if is_own => Ok(make::call("keys", [Code::of(&node.child(map))])),
            _ => Err(NotApplicable),
        };
        let by_rule = self.in_order(|this| match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => this.keys_for_tuple(&node, items),
            (ExprKind::Conditional(parts), _) => this.each_branch(&node, parts, Self::key_list),
            (ExprKind::Call(call), _) if Functions::KeepPositions.include(&call.name) => {
                this.call_on_keys(&node, call)
            }
            (ExprKind::Call(_), _) => keys_of_map(node.expr),
            (ExprKind::For(each), _) => this.keys_for_loop(&node, each),
            (ExprKind::Traversal(base, steps), None)
                if steps.first().is_some_and(Step::is_splat) =>
            {
                keys_of_map(base)
            }
            (_, Some(Reference { referent: Referent::Variable(_), .. })) if !is_own => {
                this.listed_keys(&node)
            }
            (_, Some(Reference { referent: Referent::Local(_), rest, .. })) => {
                let definition = node.definition().ok_or(NotApplicable)?;
                let keys = this.key_list(&definition)?;
                let is_inline = !rest.is_empty()
                    || keys.width() <= LONGEST_INLINE
                        && !matches!(definition.expr.kind, ExprKind::Tuple(_));
                Ok(if is_inline { keys } else { this.local_beside(&definition, "_keys", &keys) })
            }
            _ => Err(NotApplicable),
        });
        if by_rule.is_ok() || !is_own || !is_flat(&node) {
            return by_rule;
        }
        self.note_positions(&node);
        Ok(position_keys(&node))
    }

    fn keys_for_tuple(&mut self, node: &BoundExpr<'p>, items: &'p [Expr]) -> Rewritten {
        if !holds_only_strings(node) {
            return Err(NotApplicable);
        }
        let elements: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(item)).collect();
        let keys = match elements.iter().any(|element| element.ty().is_sequence()) {
            true => elements.iter().map(|it| self.key_or_keys(it)).collect::<Result<_, _>>()?,
            false => self.static_keys(&elements)?,
        };
        Ok(make::tuple(keys).in_lines_like(&Code::of(node)))
    }

    fn keys_for_loop(&mut self, node: &BoundExpr<'p>, each: &'p For) -> Rewritten {
        let collection = node.child(&each.clause.collection);
        let element = node.first_unknown_iteration(&each.value);
        let element = element.filter(|_| !is_partial_set(&collection)).ok_or(NotApplicable)?;
        let is_only_cause = Reference::all_in(node.module(), element.expr).iter().all(|found| {
            found.expr.as_reference().is_some_and(|(name, _)| each.clause.binds(name))
                || !element.child(found.expr).holds_apply_time()
        });
        let hole =
            match is_only_cause && holds_only_strings(&collection) && is_shaped_list(&collection) {
                true => (collection.expr.span, self.key_list(&collection)?),
                false => (each.value.span, self.key_or_keys(&element)?),
            };
        Ok(self.edited(node, vec![hole]))
    }
}
