//! Keeps new keys apart. A set drops repeats, where a `for` stops at them and `merge` overwrites.

use super::map_code::prefixed;
use super::names::collection_label;
use super::rewriter::{Rewritten, StaticKeyRewriter};
use super::shapes::is_set;
use crate::edit::free_name;
use crate::eval::BoundExpr;
use crate::eval::value::Type;
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, Kind, code, make};
use crate::syntax::{Expr, For};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// Has a `for` that reads only the elements of its collection go over each once.
    pub fn skip_repeats(&mut self, node: &BoundExpr<'p>, each: &'p For) {
        let (clause, list) = (&each.clause, node.child(&each.clause.collection));
        let written = list.resolved();
        let has_no_repeats = match written.expr.as_call() {
            Some(call) => matches!(&*call.name, "distinct" | "keys" | "range"),
            None => written.scope == list.scope && written.expr.is_constant(),
        };
        let reads_key = match &clause.key_name {
            Some(key) => each.condition.iter().chain([&each.value]).any(|part| part.uses_name(key)),
            None => self.existing_key_variable(node, clause).is_some(),
        };
        let ty = list.ty();
        let is_plain = (ty.is_sequence() || ty.is_mapping())
            && !is_set(&list)
            && !list.holds_apply_time()
            && ty.parts().all(Type::is_primitive);
        if has_no_repeats || reads_key || !is_plain {
            return;
        }
        let elements = Code::of(&list);
        let elements = if ty.is_mapping() { make::call("values", [elements]) } else { elements };
        self.substitute(node, clause.names_span, make::for_names(None, &clause.value_name));
        self.substitute(node, list.expr.span, make::call("distinct", [elements]));
    }

    /// The maps that `rule` makes of `parts`, with new keys that cannot meet those of another.
    pub fn kept_apart(
        &mut self,
        node: &BoundExpr<'p>,
        parts: &'p [Expr],
        rule: impl Fn(&mut Self, &BoundExpr<'p>) -> Rewritten,
    ) -> Result<Vec<Code>, Decline> {
        let maps = parts.iter().map(|part| rule(self, &node.child(part)));
        let maps = maps.collect::<Result<Vec<_>, _>>()?;
        let starts: Vec<_> = maps.iter().map(|map| computed_key(map).map(literal_start)).collect();
        let mut labels = Vec::new();
        let apart = |(place, (part, map)): (usize, (&'p Expr, &Code))| {
            let others = starts.iter().enumerate().filter(|(other, _)| *other != place);
            let meets = |own: &str| {
                let mut others = others.filter_map(|(_, start)| *start).filter(|it| !it.is_empty());
                own.is_empty() && maps.len() > 1
                    || others.any(|it| it.starts_with(own) || own.starts_with(it))
            };
            let part = node.child(part);
            let is_new = part.holds_apply_time() && self.input_behind(&part).is_none();
            let Some(key) = computed_key(map).filter(|key| is_new && meets(literal_start(key)))
            else {
                return map.clone();
            };
            let label =
                free_name(&collection_label(&part), |it| labels.iter().any(|taken| taken == it));
            labels.push(label.clone());
            map.with_key(&prefixed(&label, key))
        };
        Ok(parts.iter().zip(&maps).enumerate().map(apart).collect())
    }

    /// `map`, which `each` makes in every iteration, with keys that differ between iterations.
    pub fn apart_by_iteration(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        map: Code,
    ) -> Rewritten {
        let (clause, element) = (&each.clause, make::name(&each.clause.value_name));
        let names = Vec::from_iter(
            self.existing_key_variable(node, clause).into_iter().chain([element.clone()]),
        );
        if keys_read(&map, &names) || self.input_behind(node).is_some() {
            return Ok(map);
        }
        let collection = node.child(&clause.collection).value().map_err(|_| NotApplicable)?;
        let outer = match collection
            .items()
            .is_some_and(|all| all.iter().all(|it| it.as_str().is_some()))
        {
            true => element,
            false => self.iteration_key(node, clause)?,
        };
        let joined = |key: &Code| code!(r#""${_outer}-${_key}""#, outer, key);
        if let Some(own) = map.as_for()
            && let Some(key) = own.key
            && !outer.any(&|part| matches!(part.kind(), Kind::Name(name) if own.names.binds(name)))
        {
            return Ok(map.with_key(&joined(key)));
        }
        let [key, each] = ["inner_key", "value"].map(|name| free_binding(name, &[&map, &outer]));
        Ok(code!(
            "{ for _key, _each in _map : _new_key => _each }",
            key,
            each,
            map,
            new_key = joined(&key)
        ))
    }
}

/// Whether every key of `map` is made from one of `names`.
fn keys_read(map: &Code, names: &[Code]) -> bool {
    let reads = |key: &Code| {
        names.iter().any(|name| matches!(name.kind(), Kind::Name(name) if key.uses_name(name)))
    };
    let all = |maps: &[Code]| maps.iter().all(|map| keys_read(map, names));
    match (map.kind(), map.as_for()) {
        (Kind::Object, _) => map.parts().iter().step_by(2).all(reads),
        (Kind::Conditional, _) => all(&map.parts()[1..]),
        (Kind::Call { name, .. }, _) if name == "merge" => all(map.parts()),
        (_, Some(each)) if each.key.is_none() => keys_read(each.value, names),
        // Elements that are their own keys collide only where the set had a repeat.
        (_, Some(_)) => computed_key(map).is_none_or(reads),
        _ => false,
    }
}

/// The key of a `for` that makes a map, unless each element is its own.
fn computed_key(map: &Code) -> Option<&Code> {
    let each = map.as_for()?;
    each.key.filter(|key| !(matches!(key.kind(), Kind::Name(_)) && *key == each.value))
}

/// What every value of `key` starts with.
fn literal_start(key: &Code) -> &str {
    match key.kind() {
        Kind::Template(literals) => literals.first().map_or("", |start| start),
        _ => "",
    }
}
