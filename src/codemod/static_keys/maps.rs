//! From a `for_each` to one with the same values under static keys.

use super::elements::is_set;
use super::keyer::{Code, Keyer, Mode, Refusal, Strategy, is_shaped_list, telling_turn};
use super::map_code::{map_for, merge, steps_text};
use crate::codemod::code::{free_binding, operand, spliced};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::semantic::{usages_of_local, usages_of_variable};
use crate::syntax::{Call, Expr, ExprKind, For, ObjectItem, Span, quote};

/// What a map is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Same,
    OldKeys,
}

impl<'p> Keyer<'_, 'p> {
    /// Code for a map of what `node` holds, under static keys.
    pub fn restated(&mut self, node: &BoundExpr<'p>) -> Code {
        self.with_static_keys(node, Mode::IN_PLACE, Values::Same)
    }

    /// The same, by way of the map at `old_keys`, for one that cannot be changed where it is made.
    pub fn through_old_keys(&mut self, node: &BoundExpr<'p>, old_keys: &str) -> Code {
        node.reference()
            .filter(|_| !node.value().is_ok_and(|value| is_set(&value)))
            .ok_or(Refusal::NoRule)?;
        let [key, old_key] = ["key", "old_key"].map(|name| free_binding(name, &[node.text()]));
        self.old_key_forms.push(None);
        Ok(format!(
            "{{ for {key}, {old_key} in {old_keys} : {key} => {}[{old_key}] }}",
            node.unwrapped().text()
        ))
    }

    /// Code for a map from those static keys to the keys that `node` has.
    pub fn old_keys(&mut self, node: &BoundExpr<'p>) -> Code {
        let forms = std::mem::take(&mut self.old_key_forms);
        let code = self.with_static_keys(node, Mode::COPY, Values::OldKeys);
        self.old_key_forms = forms;
        code
    }

    fn with_static_keys(&mut self, node: &BoundExpr<'p>, mode: Mode, values: Values) -> Code {
        self.step()?;
        let node = node.unwrapped();
        let value = node.value().ok();
        let is_a_set = value.as_ref().is_some_and(is_set)
            || node.expr.as_call().is_some_and(|call| call.name == "toset");
        if values == Values::Same
            && let Ok(unchanged) = self.attempt(|keyer| keyer.at_the_call(&node, mode))
        {
            return Ok(unchanged);
        }
        if is_a_set || matches!(&node.expr.kind, ExprKind::Tuple(_)) {
            self.old_key_forms.push(Some("each.value".to_owned()));
            return self.keyed(&node, mode);
        }
        if !value.is_some_and(|value| value.is_apply_time()) {
            return Ok(self.with_own_keys(&node, values));
        }
        match (&node.expr.kind, node.reference()) {
            (ExprKind::Conditional(parts), _) => self.each_branch(&node, parts, |keyer, result| {
                keyer.with_static_keys(result, mode, values)
            }),
            (ExprKind::Call(call), _) => self.call_with_static_keys(&node, call, mode, values),
            (ExprKind::Object(items), _) => self.object_with_static_keys(&node, items, values),
            (ExprKind::For(each), _) => self.for_with_static_keys(&node, each, mode, values),
            (_, Some(reference)) => {
                self.reference_with_static_keys(&node, &reference, mode, values)
            }
            _ => Err(Refusal::NoRule),
        }
    }

    /// A map whose keys a plan knows.
    fn with_own_keys(&mut self, node: &BoundExpr<'p>, values: Values) -> String {
        let text = self.splice(node, Vec::new());
        if matches!(&node.expr.kind, ExprKind::Object(items) if items.is_empty()) {
            return text;
        }
        self.old_key_forms.push(None);
        let key = free_binding("key", &[&text]);
        if values == Values::Same {
            text
        } else {
            map_for(&key, &format!("keys({text})"), &format!("{key} => {key}"))
        }
    }

    /// Where a module does not care what the keys of an input are, only the caller changes.
    fn at_the_call(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let Some(Reference { referent: Referent::Variable(name), rest: [], .. }) = node.reference()
        else {
            return Err(Refusal::NoRule);
        };
        let variable = node.module().declaration("variable", &[name]).ok_or(Refusal::NoRule)?;
        let takes_a_map = matches!(node.scope.variable_type(variable), Type::Any | Type::Map(_));
        let mut uses = usages_of_variable(node.module(), name);
        uses.retain(|found| {
            found.parent().and_then(Expr::as_call).is_none_or(|call| call.name != "length")
        });
        let is_free = mode.in_place
            && takes_a_map
            && self.is_sole_user(&uses)
            && !self.family.has_uses_of_keys();
        let passed = node
            .definition()
            .filter(|_| is_free && node.holds_apply_time())
            .ok_or(Refusal::NoRule)?;
        let code = self.with_static_keys(&passed, mode, Values::Same)?;
        if code != passed.text() {
            self.rewrite(&passed, &code);
        }
        Ok(node.text().to_owned())
    }

    fn call_with_static_keys(
        &mut self,
        node: &BoundExpr<'p>,
        call: &'p Call,
        mode: Mode,
        values: Values,
    ) -> Code {
        match (call.name.as_str(), &*call.arguments) {
            ("merge", [maps]) if call.expands => {
                let ExprKind::For(each) = &maps.unwrapped().kind else {
                    return Err(Refusal::NoRule);
                };
                let turns = node.descend(&each.value);
                let turn = turns
                    .iter()
                    .find(|turn| turn.value().is_ok_and(|map| map.is_apply_time()))
                    .ok_or(Refusal::NoRule)?;
                let map = self.with_static_keys(turn, mode.copied(), values)?;
                let map = self.apart_by_element(&node.child(maps.unwrapped()), each, map)?;
                Ok(self.splice(node, vec![(each.value.span, map)]))
            }
            ("merge" | "tomap", maps) => {
                let merged = Mode { merged: maps.len() > 1, ..mode };
                let parts = maps.iter().map(|map| node.child(map));
                let parts = parts
                    .map(|map| self.with_static_keys(&map, merged, values).map(|code| (map, code)));
                let parts = parts.collect::<Result<_, _>>()?;
                let codes = self.apart_by_map(parts);
                Ok(match values {
                    Values::Same => {
                        self.splice(node, maps.iter().map(|map| map.span).zip(codes).collect())
                    }
                    Values::OldKeys => merge(codes),
                })
            }
            ("zipmap", [keys, zipped]) if is_shaped_list(&node.child(zipped)) => {
                self.old_key_forms.push(None);
                let mut parts = vec![(keys.span, self.stand_ins(&node.child(keys))?)];
                parts.extend(
                    (values == Values::OldKeys)
                        .then(|| (zipped.span, node.child(keys).text().to_owned())),
                );
                Ok(self.splice(node, parts))
            }
            _ => Err(Refusal::NoRule),
        }
    }

    fn object_with_static_keys(
        &mut self,
        node: &BoundExpr<'p>,
        items: &'p [ObjectItem],
        values: Values,
    ) -> Code {
        self.old_key_forms.push(None);
        let old_keys: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(&item.key)).collect();
        let keys = self.keys_for(&old_keys)?;
        let old_key_code = |old: &BoundExpr<'_>| {
            old.expr.as_str().map_or_else(|| old.unwrapped().text().to_owned(), quote)
        };
        let pairs = keys.iter().zip(&old_keys);
        if values == Values::OldKeys {
            let entries: Vec<String> = pairs
                .map(|(key, old)| format!("{} = {}", key.object_key(), old_key_code(old)))
                .collect();
            return Ok(format!("{{\n{}\n}}", entries.join("\n")));
        }
        if node.scope == self.family.scope {
            self.written_elements
                .extend(pairs.clone().map(|(key, old)| (old_key_code(old), key.code())));
        }
        let parts = pairs
            .filter(|(_, old)| old.holds_apply_time())
            .map(|(key, old)| (old.expr.span, key.object_key()));
        Ok(self.splice(node, parts.collect()))
    }

    fn for_with_static_keys(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        mode: Mode,
        values: Values,
    ) -> Code {
        let key = each.key.as_ref().filter(|_| !each.groups).ok_or(Refusal::NoRule)?;
        let collection = node.child(&each.clause.collection);
        let is_name = |expr: &Expr, name: Option<&str>| matches!(&expr.unwrapped().kind, ExprKind::Name(written) if Some(written.as_str()) == name);
        let is_element = |expr: &Expr| is_name(expr, Some(&each.clause.value_name));
        if each
            .condition
            .iter()
            .any(|condition| node.descend(condition).iter().any(BoundExpr::holds_apply_time))
        {
            return Err(Refusal::NoRule);
        }
        let is_map = collection.value().is_ok_and(|value| value.ty().is_mapping());
        if is_element(key) && is_element(&each.value) && each.condition.is_none() && !is_map {
            self.old_key_forms.push(Some("each.value".to_owned()));
            return self.keyed(&collection, mode);
        }
        self.edits_in_place = mode.in_place;
        self.old_key_forms.push(from_each_value(node, each, key));
        let old_key = node.child(key).text().to_owned();
        let value_part = (values == Values::OldKeys).then_some((each.value.span, old_key));
        if collection.value().is_ok_and(|value| value.is_apply_time())
            && is_name(key, each.clause.key_name.as_deref())
        {
            // The keys pass through, which is all right if nothing else here reads them.
            let is_read = each
                .condition
                .iter()
                .chain([&each.value])
                .any(|part| reads(part, each.clause.key_name.as_deref()));
            if is_read || (values == Values::OldKeys && each.condition.is_some()) {
                return Err(Refusal::NoRule);
            }
            let inner = self.with_static_keys(&collection, mode, values)?;
            self.old_key_forms.push(None);
            return Ok(if values == Values::Same {
                self.splice(node, vec![(collection.expr.span, inner)])
            } else {
                inner
            });
        }
        let valued = if values == Values::OldKeys { key } else { &each.value };
        if let Some(over_keys) = self.over_product_as(node, each, key, valued)? {
            return Ok(over_keys);
        }
        let new_key = match telling_turn(node, key) {
            Ok(turn) if self.strategy == Strategy::Positional => self.identity(
                &turn,
                &each.clause,
                &collection.value().map_err(|_| Refusal::NoRule)?,
            )?,
            Ok(turn) => self.stand_in(&turn)?.code(),
            // The collection has lost its length, which a map of its elements has not.
            Err(_) if each.clause.key_name.is_none() => self.over_elements(node, each, key)?,
            Err(refusal) => return Err(refusal),
        };
        Ok(self
            .splice(node, [(key.span, operand(&new_key))].into_iter().chain(value_part).collect()))
    }

    /// Has a `for` go over its collection by key, and gives `key` in terms of that.
    pub fn over_elements(&mut self, node: &BoundExpr<'p>, each: &'p For, key: &'p Expr) -> Code {
        let keyed = self.named_map(&node.child(&each.clause.collection))?;
        self.substitute(node.file(), each.clause.collection.span, keyed);
        let name = self.key_variable(node, &each.clause, "key");
        Ok(spliced(
            &node.child(key),
            element_names(each, key).into_iter().map(|span| (span, name.clone())).collect(),
        ))
    }

    fn reference_with_static_keys(
        &mut self,
        node: &BoundExpr<'p>,
        reference: &Reference<'p>,
        mode: Mode,
        values: Values,
    ) -> Code {
        match (reference.referent, values) {
            (Referent::Local(name), _) => {
                let definition = node.definition().ok_or(Refusal::NoRule)?;
                let in_place = mode.in_place
                    && reference.rest.is_empty()
                    && self.is_sole_user(&usages_of_local(node.module(), name));
                let code = self.with_static_keys(&definition, Mode { in_place, ..mode }, values)?;
                if in_place {
                    self.rewrite(&definition, &code);
                    return Ok(node.text().to_owned());
                }
                let is_inline = values == Values::OldKeys || !reference.rest.is_empty();
                Ok(if is_inline { code } else { self.local_beside(&definition, "_by_key", &code) })
            }
            (Referent::Variable(_), Values::OldKeys) => self.mapped_keys(node),
            (Referent::Block(call), Values::OldKeys) if call.kind() == "module" => {
                self.through_output(node, "_keys", Self::old_keys)
            }
            _ => Err(Refusal::NoRule),
        }
    }
}

/// The old key in terms of `each.value`, where the value is the element that the key is made from.
fn from_each_value(node: &BoundExpr<'_>, each: &For, key: &Expr) -> Option<String> {
    if node.file().slice(key.span) == node.file().slice(each.value.span) {
        return Some("each.value".to_owned());
    }
    let is_element = matches!(&each.value.unwrapped().kind, ExprKind::Name(name) if *name == each.clause.value_name);
    let (root, steps) = key.unwrapped().as_reference().filter(|_| is_element)?;
    let is_plain =
        root == each.clause.value_name && steps.iter().all(|step| step.attribute().is_some());
    is_plain.then(|| format!("each.value{}", steps_text(node, steps)))
}

fn reads(expr: &Expr, name: Option<&str>) -> bool {
    let mut found = false;
    expr.free_references(&mut |_, root, _| found |= Some(root) == name);
    found
}

/// Where `expr` names the element of a `for`.
fn element_names(each: &For, expr: &Expr) -> Vec<Span> {
    let mut spans = Vec::new();
    expr.free_references(&mut |found, root, _| {
        spans.extend(
            (root == each.clause.value_name)
                .then(|| Span::new(found.span.start, found.span.start + root.len() as u32)),
        );
    });
    spans
}
