//! From a set or a list of strings to a map from static keys to its elements.

use std::collections::BTreeSet;

use super::inputs::is_late_for_another_caller;
use super::keyer::{Code, Keyer, Mode, Refusal, Strategy, is_shaped_list, telling_turn};
use super::literals::is_never_empty;
use super::map_code::{braces_for_brackets, labelled, map_for, merge, prefixed, steps_text};
use super::names;
use super::names::collection_label;
use crate::codemod::code::{branch, free_binding, operand};
use crate::rewrite::plan_time::Property as Question;
use crate::eval::BoundExpr;
use crate::eval::value::{Type, Value};
use crate::syntax::{Call, Expr, ExprKind, For, Step, StepKind};

impl<'p> Keyer<'_, 'p> {
    /// Code for a map from static keys to the elements of `node`. A known element is its own key.
    pub fn keyed(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        self.step()?;
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            // The module must come out the same whichever of its failing callers is asked.
            let is_shared = !self.family.only_reads() && is_late_for_another_caller(&node);
            let keyed = is_shared
                .then(|| self.attempt(|keyer| keyer.keyed_input(&node, mode)).ok())
                .flatten();
            return Ok(keyed.unwrap_or_else(|| self.self_keyed(&node, mode)));
        }
        let is_wrapper = matches!(node.expr.kind, ExprKind::Conditional(_))
            || node.expr.as_call().is_some_and(is_transparent);
        if self.strategy == Strategy::Positional && !is_wrapper && is_shaped_list(&node) {
            return self.by_position(&node, mode);
        }
        let by_rule = self.attempt(|keyer| match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => keyer.written_out(&node, items, mode),
            (ExprKind::Conditional(parts), _) => {
                keyer.each_branch(&node, parts, |keyer, result| keyer.keyed(result, mode))
            }
            (ExprKind::Call(call), _) => keyer.keyed_call(&node, call, mode),
            (ExprKind::For(each), _) if each.key.is_none() => keyer.keyed_for(&node, each, mode),
            (ExprKind::Traversal(base, steps), None) => {
                keyer.keyed_values(&node, base, steps, mode)
            }
            (_, Some(reference)) => keyer.keyed_reference(&node, &reference, mode),
            _ => Err(Refusal::NoRule),
        });
        by_rule.or_else(|refusal| {
            self.by_position(&node, mode)
                .or_else(|_| self.by_foreseen_length(&node, mode))
                .map_err(|_| refusal)
        })
    }

    /// Elements that a plan knows, each under itself.
    pub fn self_keyed(&mut self, node: &BoundExpr<'p>, mode: Mode) -> String {
        let inner = match node.expr.as_call() {
            Some(call) if call.name == "toset" && call.arguments.len() == 1 => {
                node.child(&call.arguments[0]).unwrapped()
            }
            _ => node.unwrapped(),
        };
        let text = self.splice(&inner, Vec::new());
        let elements = match &inner.expr.kind {
            ExprKind::Tuple(items) if items.is_empty() => return "{}".to_owned(),
            ExprKind::Tuple(items) if are_distinct_literals(items) => text,
            _ if mode.compacted => format!("toset(compact({text}))"),
            _ if inner.reference().is_some() && inner.value().is_ok_and(|value| is_set(&value)) => {
                text
            }
            _ => format!("toset({text})"),
        };
        let element = free_binding(&names::noun(node), &[&elements]);
        map_for(&element, &elements, &format!("{element} => {element}"))
    }

    /// A conditional that a plan can decide, with `rule` applied to both results.
    pub fn each_branch(
        &mut self,
        node: &BoundExpr<'p>,
        parts: &'p [Expr; 3],
        rule: impl Fn(&mut Self, &BoundExpr<'p>) -> Code,
    ) -> Code {
        let results = parts[1..]
            .iter()
            .map(|result| Ok((result.span, branch(&rule(self, &node.child(result))?))));
        let results = results.collect::<Result<_, Refusal>>()?;
        // The rule may have replaced what made the condition unknown.
        let condition = node.child(&parts[0]);
        let written = self.splice(&condition, Vec::new());
        if condition.holds_apply_time() && written == condition.text() {
            return Err(Refusal::NoRule);
        }
        Ok(self.splice(node, [vec![(parts[0].span, written)], results].concat()))
    }

    fn keyed_call(&mut self, node: &BoundExpr<'p>, call: &'p Call, mode: Mode) -> Code {
        let merged = Mode { merged: true, ..mode };
        match (call.name.as_str(), &*call.arguments) {
            _ if call.expands => Err(Refusal::NoRule),
            (name, [list]) if is_transparent(call) => self.keyed(
                &node.child(list),
                Mode { compacted: mode.compacted || name == "compact", ..mode },
            ),
            ("concat" | "setunion", lists) => {
                let lists = lists.iter().map(|list| node.child(list));
                let maps = lists.map(|list| self.keyed(&list, merged).map(|map| (list, map)));
                let maps = maps.collect::<Result<_, _>>()?;
                Ok(merge(self.apart_by_map(maps)))
            }
            ("flatten", [nested]) => self.flattened(&node.child(nested), mode),
            ("coalescelist", [first, second])
                if !node.child(first).value().is_ok_and(|value| value.is_apply_time()) =>
            {
                let [if_any, otherwise] =
                    [first, second].map(|list| self.keyed(&node.child(list), mode.copied()));
                Ok(format!(
                    "length({}) > 0 ? {} : {}",
                    node.child(first).text(),
                    branch(&if_any?),
                    branch(&otherwise?)
                ))
            }
            ("keys", [map]) => self.old_keys(&node.child(map)),
            ("values", [map])
                if !mode.compacted
                    && node.child(map).value().is_ok_and(|value| value.entries().is_some()) =>
            {
                let keyed = labelled(node, node.child(map).text().to_owned(), mode);
                self.where_opted_in(node, keyed, mode)
            }
            _ => Err(Refusal::NoRule),
        }
    }

    /// The elements of lists within lists, and of strings among them.
    fn flattened(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let node = node.unwrapped();
        let is_list = |value: &Value| value.ty().is_sequence();
        let value = node.value().map_err(|_| Refusal::NoRule)?;
        if value.items().is_some_and(|items| !items.iter().any(is_list))
            || value.ty().element().is_some_and(|ty| ty.is_primitive())
        {
            return self.keyed(&node, mode);
        }
        let merged = Mode { merged: true, ..mode };
        match &node.expr.kind {
            ExprKind::Tuple(items) => {
                let part = |item: &'p Expr| match node.child(item) {
                    item if item.value().is_ok_and(|value| is_list(&value)) => {
                        self.flattened(&item, merged)
                    }
                    item => self.single(&item, merged),
                };
                let maps = items.iter().map(part).collect::<Result<Vec<_>, _>>()?;
                Ok(merge(
                    self.apart_by_map(items.iter().map(|it| node.child(it)).zip(maps).collect()),
                ))
            }
            ExprKind::For(each) if each.key.is_none() => {
                let inner = self.flattened(&telling_turn(&node, &each.value)?, merged.copied())?;
                let inner = self.apart_by_element(&node, each, inner)?;
                Ok(format!("merge({}...)", self.splice(&node, vec![(each.value.span, inner)])))
            }
            _ => Err(Refusal::NoRule),
        }
    }

    fn keyed_for(&mut self, node: &BoundExpr<'p>, each: &'p For, mode: Mode) -> Code {
        let element = telling_turn(node, &each.value)?;
        let is_filter_late = each
            .condition
            .iter()
            .any(|condition| node.descend(condition).iter().any(BoundExpr::holds_apply_time));
        if is_filter_late || (mode.compacted && !is_never_empty(&element)) {
            return Err(Refusal::NoRule);
        }
        self.edits_in_place = mode.in_place;
        if let Some(over_keys) = self.over_product(node, each, &each.value)? {
            return Ok(over_keys);
        }
        let mut key = self.stand_in(&element)?.code();
        if mode.merged && !key.starts_with('"') && self.input_behind(&element).is_none() {
            key = prefixed(&collection_label(&node.child(&each.clause.collection)), &key);
        }
        self.skip_repeats(node, each);
        Ok(self.as_map_for(node, each, &format!("{} => {}", branch(&key), element.text())))
    }

    /// A `for` that makes a list, turned into one that makes a map of `entry`.
    pub fn as_map_for(&mut self, node: &BoundExpr<'p>, each: &'p For, entry: &str) -> String {
        let mut parts = braces_for_brackets(node);
        parts.push((each.value.span, entry.to_owned()));
        self.splice(node, parts)
    }

    /// `values(x)[*].id`
    fn keyed_values(
        &mut self,
        node: &BoundExpr<'p>,
        base: &'p Expr,
        steps: &'p [Step],
        mode: Mode,
    ) -> Code {
        let (Some(call), [splat, read @ ..]) = (base.as_call(), steps) else {
            return Err(Refusal::NoRule);
        };
        let map = node.child(
            call.arguments
                .first()
                .filter(|_| call.name == "values" && is_splat(splat))
                .ok_or(Refusal::NoRule)?,
        );
        if self.input_behind(node).is_some()
            || !map.value().is_ok_and(|value| value.entries().is_some())
        {
            return Err(Refusal::NoRule);
        }
        let label = collection_label(&map);
        let [key, each] = ["key", &names::singular(&label).replace('-', "_")]
            .map(|name| free_binding(name, &[map.text()]));
        let entry_key = if mode.merged { prefixed(&label, &key) } else { key.clone() };
        Ok(map_for(
            &format!("{key}, {each}"),
            map.text(),
            &format!("{entry_key} => {each}{}", steps_text(node, read)),
        ))
    }

    /// The last resort. Callers that plan today keep their keys unless they opt in.
    fn by_position(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let is_sure = |value: Value| {
            value.parts().all(|element| {
                element.is_apply_time() || element.as_str().is_some_and(|text| !text.is_empty())
            })
        };
        let is_splat =
            node.resolved().reference().is_some_and(|found| found.rest.iter().any(is_splat));
        if !is_shaped_list(node)
            || (mode.compacted && !(is_splat && node.value().is_ok_and(is_sure)))
        {
            return Err(Refusal::NoRule);
        }
        if let Ok(named) = self.attempt(|keyer| keyer.by_names(node, mode)) {
            return Ok(named);
        }
        self.uses_positions(node);
        let list = self.splice(node, Vec::new());
        let [index, element] = ["index", &names::noun(node)]
            .map(|name| free_binding(name, &[node.file().slice(node.argument.value().span)]));
        let key = prefixed(&collection_label(node), &index);
        let positional =
            map_for(&format!("{index}, {element}"), &list, &format!("{key} => {element}"));
        self.where_opted_in(node, positional, mode)
    }

    /// Where positions would shift, and the same code gives a name for each element.
    fn by_names(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let is_own = self.strategy != Strategy::Positional && self.input_behind(node).is_none();
        if !is_own || !self.would_shift(node) {
            return Err(Refusal::NoRule);
        }
        let risks = self.risks.len();
        let zipped = format!("zipmap({}, {})", self.stand_ins(node)?, node.text());
        if self.risks.len() == risks {
            Ok(labelled(node, zipped, mode))
        } else {
            Err(Refusal::NoRule)
        }
    }

    /// For a computed list whose length follows from the source.
    fn by_foreseen_length(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let is_computed_list = node
            .value()
            .is_ok_and(|value| value.is_apply_time() && matches!(value.ty(), Type::List(_)));
        let is_lossy = mode.compacted || node.resolved().expr.as_call().is_some_and(is_transparent);
        if !is_computed_list || is_lossy {
            return Err(Refusal::NoRule);
        }
        let length = self.foresee(node, Question::Length)?;
        let index = free_binding("index", &[node.text(), &length]);
        let entry = format!(
            "{} => {}[{index}]",
            prefixed(&collection_label(node), &index),
            operand(node.text())
        );
        Ok(map_for(&index, &format!("range({length})"), &entry))
    }

    fn where_opted_in(&mut self, node: &BoundExpr<'p>, keyed: String, mode: Mode) -> Code {
        Ok(match self.opt_in(node)? {
            Some(flag) => format!("{flag} ? {keyed} : {}", self.self_keyed(node, mode)),
            None => keyed,
        })
    }
}

/// Functions that change only the order or the type of a list, or drop what a set would.
fn is_transparent(call: &Call) -> bool {
    matches!(call.name.as_str(), "toset" | "tolist" | "distinct" | "sort" | "reverse" | "compact")
}

pub fn is_set(value: &Value) -> bool {
    matches!(value.ty(), Type::Set(_))
}

pub fn is_splat(step: &Step) -> bool {
    matches!(step.kind, StepKind::Splat | StepKind::LegacySplat)
}

fn are_distinct_literals(items: &[Expr]) -> bool {
    let texts: BTreeSet<_> =
        items.iter().filter_map(Expr::as_str).filter(|text| !text.is_empty()).collect();
    texts.len() == items.len()
}
