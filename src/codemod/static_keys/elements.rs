//! From a set or a list of strings to a map from static keys to its elements.

use super::filter::Filter;
use super::helpers::is_unknown_for_another_caller;
use super::map_code::{are_distinct_literals, is_quoted, labelled, own_keys, prefixed};
use super::names::{collection_label, instance_variable, noun};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::{has_known_keys, has_unknown_filter, is_always_a_set, is_shaped_list};
use crate::eval::BoundExpr;
use crate::eval::value::Value;
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, code, make};
use crate::semantic::Functions;
use crate::syntax::{Expr, ExprKind, For, Step};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// A map from static keys to the elements of `node`. A known element is its own key.
    pub fn keyed(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            // The module must come out the same whichever of its failing callers is asked.
            if !self.group.only_reads()
                && is_unknown_for_another_caller(&node)
                && let Ok(keyed) = self.attempt(|this| this.keyed_input(&node, mode))
            {
                return Ok(keyed);
            }
            return Ok(self.self_keyed(&node, mode));
        }
        if self.strategy == Strategy::WholeSet && node.scope == self.group.scope {
            return self.keyed_by_caller(&node);
        }
        let is_wrapper = matches!(node.expr.kind, ExprKind::Conditional(_))
            || node.expr.as_call().is_some_and(|call| Functions::KeepElements.include(&call.name));
        if self.strategy == Strategy::Positional && !is_wrapper && is_shaped_list(&node) {
            return self.by_position(&node, mode);
        }
        let by_rule = self.attempt(|this| match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => this.keyed_tuple(&node, items, mode),
            (ExprKind::Conditional(parts), _) => {
                this.each_branch(&node, parts, |this, result| this.keyed(result, mode))
            }
            (ExprKind::Call(_), _) => this.keyed_call(&node, mode),
            (ExprKind::For(each), _) if each.key.is_none() => this.keyed_for(&node, each, mode),
            (ExprKind::Traversal(base, steps), None) => this.keyed_values(&node, base, steps, mode),
            (_, Some(reference)) => this.keyed_reference(&node, &reference, mode),
            _ => Err(NotApplicable),
        });
        by_rule.or_else(|decline| {
            self.by_position(&node, mode)
                .ok()
                .or_else(|| self.by_length(&node, mode))
                .ok_or(decline)
        })
    }

    /// Elements that a plan knows, each under itself.
    pub fn self_keyed(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let (noun, mut inner, mut mode) = (noun(node), node.unwrapped(), mode);
        while let Some((name, [list])) = inner.expr.as_plain_call()
            && Functions::KeepElements.include(name)
        {
            (inner, mode) =
                (inner.child(list).unwrapped(), mode.filtered(Filter::of_function(name)));
        }
        let list = self.edited(&inner, Vec::new());
        match (&inner.expr.kind, mode.filter) {
            (ExprKind::Tuple(items), _) if items.is_empty() => make::object([]),
            (ExprKind::Tuple(_), _) if are_distinct_literals(list.parts()) => {
                own_keys(&noun, &list)
            }
            (_, Some(filter)) => filter.own_keys(&noun, &list),
            _ if is_always_a_set(&inner) => own_keys(&noun, &list),
            _ => own_keys(&noun, &code!("toset(_list)", list)),
        }
    }

    /// `keyed` for callers that opt in, where `node` is apply-time by an input.
    pub fn where_opted_in(&mut self, node: &BoundExpr<'p>, keyed: Code, mode: Mode) -> Rewritten {
        Ok(match self.opt_in(node)? {
            Some(flag) => make::conditional(&flag, &keyed, &self.self_keyed(node, mode)),
            None => keyed,
        })
    }

    fn keyed_call(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        match node.expr.as_plain_call().ok_or(NotApplicable)? {
            (name, [list]) if Functions::KeepElements.include(name) => {
                self.keyed(&node.child(list), mode.filtered(Filter::of_function(name)))
            }
            ("concat" | "setunion", lists) => {
                let merged = Mode { merged: true, ..mode };
                Ok(make::merge(self.kept_apart(node, lists, |this, it| this.keyed(it, merged))?))
            }
            ("flatten", [nested]) => self.flattened(&node.child(nested), mode),
            ("coalescelist", [first, second]) if !node.child(first).is_apply_time() => {
                let (first, second) = (node.child(first), node.child(second));
                Ok(code!(
                    "length(_list) > 0 ? _first : _second",
                    list = Code::of(&first),
                    first = self.keyed(&first, mode.copied())?,
                    second = self.keyed(&second, mode.copied())?,
                ))
            }
            ("keys", [map]) => self.old_keys(&node.child(map)),
            ("values", [map]) if !mode.is_filtered() && has_known_keys(&node.child(map)) => {
                self.where_opted_in(node, labelled(node, Code::of(&node.child(map)), mode), mode)
            }
            _ => Err(NotApplicable),
        }
    }

    /// The elements of lists within lists, and the strings among them.
    fn flattened(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let node = node.unwrapped();
        let is_list = |value: &Value| value.ty().is_sequence();
        let value = node.value().map_err(|_| NotApplicable)?;
        if value.items().is_some_and(|items| !items.iter().any(is_list))
            || value.ty().element().is_some_and(|ty| ty.is_primitive())
        {
            return self.keyed(&node, mode);
        }
        let merged = Mode { merged: true, ..mode };
        match &node.expr.kind {
            ExprKind::Tuple(items) => {
                let maps =
                    self.kept_apart(&node, items, |this, item| match item.ty().is_sequence() {
                        true => this.flattened(item, merged),
                        false => this.keyed_string(item, merged),
                    });
                Ok(make::merge(maps?))
            }
            ExprKind::For(each) if each.key.is_none() => {
                let list = node.first_unknown_iteration(&each.value).ok_or(NotApplicable)?;
                let map = self.flattened(&list, merged.copied())?;
                let map = self.apart_by_iteration(&node, each, map)?;
                Ok(code!(
                    "merge(_maps...)",
                    maps = self.edited(&node, vec![(each.value.span, map)])
                ))
            }
            _ => Err(NotApplicable),
        }
    }

    fn keyed_for(&mut self, node: &BoundExpr<'p>, each: &'p For, mode: Mode) -> Rewritten {
        let collection = node.child(&each.clause.collection);
        if let Some(filter) = Filter::of_loop(node, each)
            && each.value.is_name(&each.clause.value_name)
            && has_unknown_filter(node, each)
            && collection.ty().is_sequence()
        {
            return self.keyed(&collection, mode.filtered(Some(filter)));
        }
        let element = node.first_unknown_iteration(&each.value).ok_or(NotApplicable)?;
        if has_unknown_filter(node, each) || (mode.is_filtered() && !self.is_always_set(&element)) {
            return Err(NotApplicable);
        }
        self.edits_in_place = mode.in_place;
        if let Some(over_keys) = self.over_product(node, each, &each.value, &each.value)? {
            return Ok(over_keys.with_key(&Code::of(&element)));
        }
        let mut key = self.static_key(&element)?;
        if mode.merged && !is_quoted(&key) && self.input_behind(&element).is_none() {
            key = prefixed(&collection_label(&collection), &key);
        }
        self.skip_repeats(node, each);
        Ok(self.edited(node, vec![(each.value.span, Code::of(&element))]).with_key(&key))
    }

    /// `values(x)[*].id`
    fn keyed_values(
        &mut self,
        node: &BoundExpr<'p>,
        base: &'p Expr,
        steps: &'p [Step],
        mode: Mode,
    ) -> Rewritten {
        let (Some([map]), [splat, read @ ..]) = (base.arguments_of("values"), steps) else {
            return Err(NotApplicable);
        };
        let map = node.child(map);
        if mode.is_filtered() && !self.are_all_set(node) {
            return Err(NotApplicable);
        }
        if !splat.is_splat() || self.input_behind(node).is_some() || !has_known_keys(&map) {
            return Err(NotApplicable);
        }
        let (label, whole) = (collection_label(&map), Code::of(node));
        let key = free_binding("key", &[&whole]);
        let each = instance_variable(&label, &[&whole, &key]);
        Ok(code!(
            "{ for _key, _each in _map : _new_key => _element }",
            key,
            each,
            map = Code::of(&map),
            new_key = if mode.merged { prefixed(&label, &key) } else { key.clone() },
            element = each.then_steps(node, read),
        ))
    }
}
