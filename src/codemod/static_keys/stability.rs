//! Keeps new keys apart, and in place, when a collection grows or shrinks.

use super::elements::is_set;
use super::keyer::{Code, Keyer, Refusal, origin_of};
use super::map_code::map_for;
use super::names::collection_label;
use crate::codemod::code::{free_binding, operand};
use crate::edit::free_name;
use crate::eval::value::{Type, Value};
use crate::eval::{BoundExpr, one_line};
use crate::rewrite::Risk;
use crate::syntax::{Expr, ExprKind, For, TemplatePart, parse_expression, quote};
use crate::workspace::InstanceKey;

impl<'p> Keyer<'_, 'p> {
    /// Whether keys that are positions in `list` could replace an instance that the old keys kept.
    pub fn would_shift(&self, list: &BoundExpr<'p>) -> bool {
        !self.family.only_reads() && (!is_counted(list) || is_rearranged(list))
    }

    /// Notes that the elements of `list` are keyed by their positions in it.
    pub fn uses_positions(&mut self, list: &BoundExpr<'p>) {
        if self.would_shift(list) {
            self.risk(Risk::new(format!(
                "The new keys are positions in `{}`, so removing one element replaces the instances after it.",
                one_line(list.text())
            )));
        }
    }

    /// A set dropped the repeats that a `for` makes, and a map stops at them. So one that reads only
    /// the elements of its collection goes over each once.
    pub fn skip_repeats(&mut self, node: &BoundExpr<'p>, each: &'p For) {
        let (iteration, list) = (&each.clause, node.child(&each.clause.collection));
        let written = list.resolved();
        let has_no_repeats = written.scope == list.scope
            && !has_references(&written)
            && written.expr.as_call().is_none()
            || written
                .expr
                .as_call()
                .is_some_and(|call| matches!(&*call.name, "distinct" | "keys" | "range"));
        let key_name = Vec::from_iter(iteration.key_name.iter().map(ToString::to_string));
        let reads_key = self.given_names(node, iteration).is_some()
            || each.condition.iter().chain([&each.value]).any(|part| reads(part, &key_name));
        let Ok(value) = list.value() else { return };
        let is_plain = !is_set(&value)
            && !value.holds_apply_time()
            && value.ty().parts().all(Type::is_primitive);
        if has_no_repeats
            || reads_key
            || !is_plain
            || !(value.ty().is_sequence() || value.ty().is_mapping())
        {
            return;
        }
        let elements = if value.ty().is_mapping() {
            format!("values({})", list.text())
        } else {
            list.text().to_owned()
        };
        self.substitute(node.file(), iteration.names_span, iteration.value_name.to_string());
        self.substitute(node.file(), list.expr.span, format!("distinct({elements})"));
    }

    /// The code of `maps`, which are to be merged, with new keys that cannot meet those of another.
    pub fn apart_by_map(&self, maps: Vec<(BoundExpr<'p>, String)>) -> Vec<String> {
        let parsed: Vec<_> = maps.iter().map(|(_, code)| parse_expression(code).ok()).collect();
        let starts: Vec<_> =
            parsed.iter().map(|map| computed_key(map.as_ref()?).map(written_start)).collect();
        let mut labels = Vec::new();
        let apart = |(place, (node, code)): (usize, &(BoundExpr<'p>, String))| {
            let others = starts.iter().enumerate().filter(|(other, _)| *other != place);
            let meets = |own: &str| {
                let mut others = others.filter_map(|(_, start)| *start).filter(|it| !it.is_empty());
                own.is_empty() && maps.len() > 1
                    || others.any(|it| it.starts_with(own) || own.starts_with(it))
            };
            let is_new = node.holds_apply_time() && self.input_behind(node).is_none();
            let key = parsed[place].as_ref().and_then(computed_key).filter(|_| is_new);
            let Some(key) = key.filter(|key| meets(written_start(key))) else {
                return code.clone();
            };
            let label =
                free_name(&collection_label(node), |label| labels.iter().any(|it| it == label));
            labels.push(label.clone());
            with_key_start(code, key, quote(&label).trim_matches('"'))
        };
        maps.iter().enumerate().map(apart).collect()
    }

    /// `inner`, a map that `each` makes for every element, with keys that differ between elements.
    /// `merge` would let one overwrite another.
    pub fn apart_by_element(&mut self, node: &BoundExpr<'p>, each: &'p For, inner: String) -> Code {
        let (iteration, map) =
            (&each.clause, parse_expression(&inner).map_err(|_| Refusal::NoRule)?);
        let collection = node.child(&iteration.collection);
        let mut names = vec![iteration.value_name.to_string()];
        if self.has_key_variable(node, iteration) {
            names.push(self.key_variable(node, iteration, "key"));
        }
        if keys_read(&map, &names) || self.input_behind(node).is_some() {
            return Ok(inner);
        }
        let value = collection.value().map_err(|_| Refusal::NoRule)?;
        let outer = match value.is_wholly_known()
            && value.items().is_some()
            && value.parts().all(|it| it.as_str().is_some())
        {
            true => iteration.value_name.to_string(),
            false => self.identity(node, iteration, &value)?,
        };
        if let ExprKind::For(own) = &map.kind
            && let Some(key) = &own.key
            && !own.clause.binds(outer.split('.').next().unwrap_or_default())
        {
            return Ok(with_key_start(&inner, key, &format!("${{{outer}}}")));
        }
        let [key, element] =
            ["inner_key", "member"].map(|name| free_binding(name, &[&inner, &outer]));
        let entry = format!("\"${{{outer}}}-${{{key}}}\" => {element}");
        Ok(map_for(&format!("{key}, {element}"), &operand(&inner), &entry))
    }
}

/// Whether the element at each position comes from the instance with that index, or the list is one
/// result. A position then means what a `count` means, and shifts only when the old key changes too.
fn is_counted(list: &BoundExpr<'_>) -> bool {
    let own = list.scope.caller().map(|it| it.scope.instance_address(it.call, &it.instance.key));
    let own = own.map(|address| address.0).unwrap_or_default();
    let has_index = |(place, element): (usize, &Value)| {
        let part = element.apply_time_part();
        let origin = &part.as_ref()?.as_unknown()?.origin;
        let owner = &origin.owner.as_ref()?.0;
        let shared = owner.iter().zip(&own).take_while(|(left, right)| left == right).count();
        let keys =
            owner[shared..].iter().map(|(_, key)| key).filter(|key| **key != InstanceKey::None);
        Some(match Vec::from_iter(keys)[..] {
            [] => origin.name.ends_with(&format!("[{place}]")),
            [only] => *only == InstanceKey::Index(place),
            _ => false,
        })
    };
    let all =
        |elements: &[Value]| elements.iter().enumerate().all(|it| has_index(it) == Some(true));
    list.value().is_ok_and(|value| value.items().is_none_or(all))
}

/// Whether the elements pass a filter or join others on their way, even if that changes nothing today.
fn is_rearranged(list: &BoundExpr<'_>) -> bool {
    const REARRANGING: [&str; 6] =
        ["compact", "concat", "flatten", "reverse", "setproduct", "slice"];
    let references = origin_of(list).map(|origin| list.provenance(&origin).references);
    references.into_iter().flatten().any(|reference| {
        let is_own = std::ptr::eq(reference.argument.attribute, list.argument.attribute);
        let mut found = false;
        (if is_own { list.expr } else { reference.argument.value() }).walk(&mut |expr, _| {
            let is_around = expr.span.contains(reference.expr.span);
            found |= is_around
                && match &expr.kind {
                    ExprKind::Call(call) => REARRANGING.contains(&call.name.as_str()),
                    ExprKind::For(each) => each.condition.is_some(),
                    _ => false,
                };
            is_around
        });
        found
    })
}

fn has_references(node: &BoundExpr<'_>) -> bool {
    let mut found = false;
    node.expr.free_references(&mut |_, _, _| found = true);
    found
}

/// Whether every key of `map` is made from one of `names`.
fn keys_read(map: &Expr, names: &[String]) -> bool {
    match &map.unwrapped().kind {
        ExprKind::Object(items) => items.iter().all(|item| reads(&item.key, names)),
        ExprKind::Conditional(parts) => parts[1..].iter().all(|part| keys_read(part, names)),
        ExprKind::Call(call) if call.name == "merge" => {
            call.arguments.iter().all(|part| keys_read(part, names))
        }
        ExprKind::For(each) => match &each.key {
            // Elements that are their own keys collide only where the set had a repeat.
            Some(key) if is_own_key(key, &each.value) => true,
            Some(key) => reads(key, names),
            None => keys_read(&each.value, names),
        },
        _ => false,
    }
}

fn is_own_key(key: &Expr, value: &Expr) -> bool {
    matches!((&key.kind, &value.kind), (ExprKind::Name(key), ExprKind::Name(value)) if key == value)
}

fn reads(expr: &Expr, names: &[String]) -> bool {
    let mut found = false;
    expr.free_references(&mut |_, first, _| found |= names.iter().any(|name| name == first));
    found
}

/// The key of a `for` that makes a map, unless each element is its own.
fn computed_key(map: &Expr) -> Option<&Expr> {
    let ExprKind::For(each) = &map.kind else { return None };
    each.key.as_ref().filter(|key| !is_own_key(key, &each.value))
}

fn written_start(key: &Expr) -> &str {
    match &key.kind {
        ExprKind::Template(parts) if let Some(TemplatePart::Literal(start)) = parts.first() => {
            start
        }
        _ => "",
    }
}

/// `map` with `start`, which is template text, and a dash before its `key`.
fn with_key_start(map: &str, key: &Expr, start: &str) -> String {
    let (old, span) = (&map[key.span.range()], key.span.range());
    let rest = match key.kind {
        ExprKind::Template(_) | ExprKind::String(_) if old.starts_with('"') => old[1..].to_owned(),
        _ => format!("${{{old}}}\""),
    };
    format!("{}\"{start}-{rest}{}", &map[..span.start], &map[span.end..])
}
