//! From a `for_each` to one with the same values under static keys.

use super::map_code::{entries, own_keys, without_copying};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::{has_unknown_filter, is_set, is_shaped_list};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, HelperKind, Reference, Referent};
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::{Code, code, make};
use crate::semantic::{Functions, usages_of_local, usages_of_variable};
use crate::syntax::{Call, Expr, ExprKind, For, ObjectItem};

const PARSED: &str = "Each key is cut out of its element, so a caller's static keys would have to fit the same pattern.";

/// What a map is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Same,
    OldKeys,
}

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// A map of what `node` holds, under static keys.
    pub fn restated(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        self.rekeyed(node, mode, Values::Same)
    }

    /// A map from those static keys to the keys that `node` has.
    pub fn old_keys(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let forms = std::mem::take(&mut self.old_key_forms);
        let code = self.rekeyed(node, Mode::COPY, Values::OldKeys);
        self.old_key_forms = forms;
        code
    }

    fn rekeyed(&mut self, node: &BoundExpr<'p>, mode: Mode, values: Values) -> Rewritten {
        let node = node.unwrapped();
        if values == Values::Same && self.attempt(|this| this.at_the_call(&node, mode)).is_ok() {
            return Ok(Code::of(&node));
        }
        if is_set(&node)
            || node.expr.arguments_of("toset").is_some()
            || matches!(&node.expr.kind, ExprKind::Tuple(_))
        {
            self.old_key_forms.push(Some(code!("each.value")));
            return self.keyed(&node, mode);
        }
        if !node.is_apply_time() {
            return Ok(self.with_known_keys(&node, values));
        }
        self.deeper(|this| match (&node.expr.kind, node.reference()) {
            (ExprKind::Conditional(parts), _) => {
                this.each_branch(&node, parts, |this, result| this.rekeyed(result, mode, values))
            }
            (ExprKind::Call(call), _) => this.rekeyed_call(&node, call, mode, values),
            (ExprKind::Object(items), _) => this.rekeyed_object(&node, items, values),
            (ExprKind::For(each), _) => this.rekeyed_for(&node, each, mode, values),
            (_, Some(reference)) => this.rekeyed_reference(&node, &reference, mode, values),
            _ => Err(NotApplicable),
        })
    }

    fn with_known_keys(&mut self, node: &BoundExpr<'p>, values: Values) -> Code {
        let map = self.edited(node, Vec::new());
        if map == make::object([]) {
            return map;
        }
        self.old_key_forms.push(None);
        if values == Values::Same { map } else { own_keys("key", &make::call("keys", [map])) }
    }

    /// Where a module does not care what the keys of an input are, only the caller changes.
    fn at_the_call(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let Some(Reference { referent: Referent::Variable(name), rest: [], .. }) = node.reference()
        else {
            return Err(NotApplicable);
        };
        let variable = node.module().declaration("variable", &[name]).ok_or(NotApplicable)?;
        let mut usages = usages_of_variable(node.module(), name);
        usages.retain(|usage| usage.parent().and_then(|it| it.arguments_of("length")).is_none());
        let is_free = mode.in_place
            && matches!(node.scope.variable_type(variable), Type::Any | Type::Map(_))
            && self.group.is_sole_user(&usages)
            && !self.group.has_usages_of_keys();
        let passed = node.definition().filter(|_| is_free && node.holds_apply_time());
        let passed = passed.ok_or(NotApplicable)?;
        let map = self.restated(&passed, mode)?;
        self.replace(&passed, &map);
        Ok(map)
    }

    fn rekeyed_call(
        &mut self,
        node: &BoundExpr<'p>,
        call: &'p Call,
        mode: Mode,
        values: Values,
    ) -> Rewritten {
        match (call.name.as_str(), &*call.arguments) {
            ("merge", [maps]) if call.expands => {
                let maps = node.child(maps).unwrapped();
                let ExprKind::For(each) = &maps.expr.kind else { return Err(NotApplicable) };
                let unknown = node.descend(&each.value).into_iter().find(BoundExpr::is_apply_time);
                let map = self.rekeyed(&unknown.ok_or(NotApplicable)?, mode.copied(), values)?;
                let map = self.apart_by_iteration(&maps, each, map)?;
                Ok(self.edited(node, vec![(each.value.span, map)]))
            }
            ("merge" | "tomap", maps) => {
                let merged = Mode { merged: maps.len() > 1, ..mode };
                let new =
                    self.kept_apart(node, maps, |this, map| this.rekeyed(map, merged, values))?;
                Ok(match values {
                    Values::Same => {
                        self.edited(node, maps.iter().map(|it| it.span).zip(new).collect())
                    }
                    Values::OldKeys => make::merge(new),
                })
            }
            ("zipmap", [keys, list]) if is_shaped_list(&node.child(list)) => {
                self.old_key_forms.push(None);
                let mut holes = vec![(keys.span, self.key_list(&node.child(keys))?)];
                if values == Values::OldKeys {
                    holes.push((list.span, Code::of(&node.child(keys))));
                }
                Ok(self.edited(node, holes))
            }
            _ => Err(NotApplicable),
        }
    }

    fn rekeyed_object(
        &mut self,
        node: &BoundExpr<'p>,
        items: &'p [ObjectItem],
        values: Values,
    ) -> Rewritten {
        self.old_key_forms.push(None);
        let written: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(&item.key)).collect();
        let keys = self.static_keys(&written)?;
        let old_keys = written
            .iter()
            .map(|old| old.expr.as_str().map_or_else(|| Code::of(&old.unwrapped()), make::string));
        if values == Values::OldKeys {
            return Ok(entries("key", keys.into_iter().zip(old_keys)).broken());
        }
        if node.scope == self.group.scope {
            self.written_elements.extend(old_keys.zip(keys.clone()));
        }
        let changed = written.iter().zip(keys).filter(|(old, _)| old.holds_apply_time());
        Ok(self.edited(node, changed.map(|(old, key)| (old.expr.span, key)).collect()))
    }

    fn rekeyed_for(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        mode: Mode,
        values: Values,
    ) -> Rewritten {
        let key = each.key.as_ref().filter(|_| !each.groups && !has_unknown_filter(node, each));
        let (key, clause) = (key.ok_or(NotApplicable)?, &each.clause);
        let collection = node.child(&clause.collection);
        let is_element = |expr: &Expr| expr.is_name(&clause.value_name);
        if is_element(key)
            && is_element(&each.value)
            && each.condition.is_none()
            && !collection.ty().is_mapping()
        {
            self.old_key_forms.push(Some(code!("each.value")));
            return self.keyed(&collection, mode);
        }
        self.edits_in_place = mode.in_place;
        self.old_key_forms.push(from_each_value(node, each, key));
        if let Some(name) = &clause.key_name
            && key.is_name(name)
            && collection.is_apply_time()
        {
            // The keys pass through, which is all right if nothing else here reads them.
            let is_read = each.condition.iter().chain([&each.value]).any(|it| it.uses_name(name));
            if is_read || (values == Values::OldKeys && each.condition.is_some()) {
                return Err(NotApplicable);
            }
            let inner = self.rekeyed(&collection, mode, values)?;
            self.old_key_forms.push(None);
            return Ok(match values {
                Values::Same => self.edited(node, vec![(collection.expr.span, inner)]),
                Values::OldKeys => inner,
            });
        }
        let value = if values == Values::OldKeys { key } else { &each.value };
        if let Some(over_keys) = self.over_product(node, each, key, value)? {
            return Ok(over_keys);
        }
        let new_key = match node.first_unknown_iteration(key) {
            Some(key) if self.strategy == Strategy::Positional => {
                self.iteration_key(&key, clause)?
            }
            Some(key) => self.static_key(&key)?,
            // The collection has lost its length, which a map of its elements has not.
            None if clause.key_name.is_none() => {
                if node.scope.has_hypothetical_caller() && looks_inside(key, &clause.value_name) {
                    return Err(PARSED.to_owned().into());
                }
                let name = self.iterate_by_key(node, clause)?;
                let reads = key.spans_of_name(&clause.value_name).into_iter();
                Code::edited(&node.child(key), &Vec::from_iter(reads.map(|it| (it, name.clone()))))
            }
            None => return Err(NotApplicable),
        };
        let mut holes = vec![(key.span, new_key)];
        if values == Values::OldKeys {
            holes.push((each.value.span, Code::of(&node.child(key))));
        }
        let map = self.edited(node, holes);
        let is_over_map = map.as_for().is_some_and(|it| *it.collection != Code::of(&collection));
        // In a `merge`, its key may yet get a label.
        let may_be_copy = !mode.merged && (is_over_map || collection.ty().is_mapping());
        Ok(if may_be_copy { without_copying(map) } else { map })
    }

    fn rekeyed_reference(
        &mut self,
        node: &BoundExpr<'p>,
        reference: &Reference<'p>,
        mode: Mode,
        values: Values,
    ) -> Rewritten {
        match (reference.referent, values) {
            (Referent::Local(name), _) => {
                let definition = node.definition().ok_or(NotApplicable)?;
                let in_place = mode.in_place
                    && reference.rest.is_empty()
                    && self.group.is_sole_user(&usages_of_local(node.module(), name));
                let map = self.rekeyed(&definition, Mode { in_place, ..mode }, values)?;
                if in_place {
                    self.replace(&definition, &map);
                    return Ok(Code::of(node));
                }
                let is_inline = values == Values::OldKeys || !reference.rest.is_empty();
                Ok(if is_inline { map } else { self.local_beside(&definition, "_by_key", &map) })
            }
            (Referent::Variable(_), Values::OldKeys) => self.mapped_keys(node),
            (Referent::Block(call), Values::OldKeys) if call.kind() == "module" => {
                self.through_output(node, HelperKind::MappedKeys, Self::old_keys)
            }
            _ => Err(NotApplicable),
        }
    }
}

/// Whether `key` does more with the element `name` than put it in a string.
fn looks_inside(key: &Expr, name: &str) -> bool {
    let mut found = false;
    key.walk(&mut |expr, _| {
        let call = expr.as_call().filter(|call| !Functions::BuildStrings.include(&call.name));
        found |= call.is_some() && expr.uses_name(name);
        true
    });
    found
}

/// The old key in terms of `each.value`, where the value is the element that the key is made from.
fn from_each_value<'p>(node: &BoundExpr<'p>, each: &'p For, key: &'p Expr) -> Option<Code> {
    if Code::of(&node.child(key)) == Code::of(&node.child(&each.value)) {
        return Some(code!("each.value"));
    }
    let (element, key) = (&each.clause.value_name, key.unwrapped());
    let mut is_plain = each.value.is_name(element)
        && (key.as_reference().is_some() || matches!(key.kind, ExprKind::Template(_)));
    key.free_references(&mut |_, root, steps| {
        is_plain &= root == element && steps.iter().all(|step| step.attribute().is_some())
    });
    let holes = key.spans_of_name(element).into_iter().map(|span| (span, code!("each.value")));
    is_plain.then(|| Code::edited(&node.child(key), &Vec::from_iter(holes)))
}
