//! Stand-ins for what a `for` variable holds: something that tells its turns apart.

use std::collections::BTreeSet;

use super::keyer::{Code, Keyer, Refusal, Strategy, is_shaped_list, telling_turn};
use super::lists::is_partial_set;
use super::map_code::{prefixed, steps_text};
use super::names::collection_label;
use super::stand_ins::Key;
use crate::codemod::code::{branch, operand, spliced};
use crate::edit::free_name;
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Reference, Referent, step_name};
use crate::semantic::all_arguments;
use crate::syntax::{Call, Expr, ExprKind, ForClause, Step, is_identifier};

/// A key that takes more code than this is harder to read than a position.
const LONGEST_KEY: usize = 70;

/// Attributes that tell the elements of a list of objects apart, best first.
const IDENTIFYING: [&str; 2] = ["name", "key"];

impl<'p> Keyer<'_, 'p> {
    /// For a `for` variable, or something read from one by `steps`.
    pub fn stand_in_for_bound(
        &mut self,
        node: &BoundExpr<'p>,
        iteration: &'p ForClause,
        steps: &'p [Step],
    ) -> Result<Key, Refusal> {
        let collection = node.child(&iteration.collection);
        let value = collection.value().map_err(|_| Refusal::NoRule)?;
        if node.expr.as_reference().is_some_and(|(name, _)| name != iteration.value_name) {
            return Err(Refusal::NoRule);
        }
        let by_rule = match steps {
            _ if let Some(map) = self.map_behind_values(node, iteration) => {
                self.substitute(node.file(), iteration.collection.span, map.text().to_owned());
                Ok(self.key_variable(node, iteration, "key"))
            }
            _ if self.strategy == Strategy::Positional || value.entries().is_some() => {
                Err(Refusal::NoRule)
            }
            [step]
                if self.strategy == Strategy::SecondInput
                    && let Some(name) = step.attribute() =>
            {
                self.attempt(|keyer| {
                    let keys = keyer.stand_ins_of_attribute(&collection, name)?;
                    Ok(format!(
                        "{}[{}]",
                        operand(&keys),
                        keyer.key_variable(node, iteration, "index")
                    ))
                })
            }
            [step] if step.attribute().is_some() => {
                self.attempt(|keyer| keyer.static_attribute(node, &collection, step))
            }
            _ if is_shaped_list(&collection) => self.attempt(|keyer| {
                let keys = keyer.stand_ins(&collection)?;
                let index = keyer.key_variable(node, iteration, "index");
                if keys.starts_with("[for index in range(") {
                    return Ok(prefixed(&collection_label(&collection), &index));
                }
                let key = format!("{}[{index}]{}", operand(&keys), steps_text(node, steps));
                if key.len() <= LONGEST_KEY { Ok(key) } else { Err(Refusal::NoRule) }
            }),
            [] if iteration.key_name.is_none() => self.attempt(|keyer| {
                let keyed = keyer.named_map(&collection)?;
                keyer.substitute(node.file(), iteration.collection.span, keyed);
                Ok(keyer.key_variable(node, iteration, "key"))
            }),
            _ => Err(Refusal::NoRule),
        };
        by_rule.or_else(|_| self.identity(node, iteration, &value)).map(Key::Code)
    }

    /// The `x` of `for v in values(x)`, which can as well go over `x` and have its keys.
    fn map_behind_values(
        &self,
        node: &BoundExpr<'p>,
        iteration: &'p ForClause,
    ) -> Option<BoundExpr<'p>> {
        let call = iteration.collection.as_call().filter(|call| call.name == "values")?;
        let map = node.child(call.arguments.first()?);
        let has_known_keys = map.value().is_ok_and(|value| value.entries().is_some());
        (has_known_keys && iteration.key_name.is_none() && self.input_behind(node).is_none())
            .then_some(map)
    }

    /// What tells one turn of a `for` from the others.
    pub fn identity(
        &mut self,
        node: &BoundExpr<'p>,
        iteration: &'p ForClause,
        collection: &Value,
    ) -> Code {
        let context = &node.scope.plan.context;
        let is_identifying = |name: &&str| {
            let texts = collection.parts().filter_map(|element| {
                Some(element.attribute(name, context).ok()?.as_str()?.to_owned())
            });
            Some(texts.collect::<BTreeSet<_>>().len()) == collection.element_count()
        };
        // The elements of a set have no position to fall back on.
        let first =
            collection.parts().next().filter(|_| collection.is_set()).and_then(Value::entries);
        let others = first.into_iter().flat_map(|entries| entries.keys()).map(|name| name.as_str());
        let named = IDENTIFYING
            .into_iter()
            .chain(others.filter(|name| is_identifier(name)))
            .find(is_identifying)
            .filter(|_| self.strategy != Strategy::Positional);
        let identity = match named {
            _ if collection.entries().is_some() => self.key_variable(node, iteration, "key"),
            Some(name) => format!("{}.{name}", iteration.value_name),
            None if collection.items().is_some() && !collection.is_set() => {
                self.uses_positions(&node.child(&iteration.collection));
                self.key_variable(node, iteration, "index")
            }
            None => return Err(Refusal::NoRule),
        };
        Ok(match self.opt_in(node)? {
            Some(flag) => format!("{flag} ? {identity} : {}", branch(node.text())),
            None => identity,
        })
    }

    /// For an attribute of objects that this module writes: they get a static one as well, or
    /// instead where nothing else reads it.
    fn static_attribute(
        &mut self,
        node: &BoundExpr<'p>,
        collection: &BoundExpr<'p>,
        step: &'p Step,
    ) -> Code {
        let (name, mut objects) = (step.attribute().ok_or(Refusal::NoRule)?, Vec::new());
        self.element_objects(collection, &mut objects)?;
        let has = |object: &BoundExpr<'_>, name: &str| object.element(name).is_some();
        let replaces =
            name.ends_with("key") && !self.family.has_uses_of_keys() && reads_of(node, name) == 1;
        let new_name = free_name(&format!("{name}_key"), |name| {
            objects.iter().any(|object| has(object, name))
        });
        self.edits_in_place = true;
        for object in &objects {
            let written = object.element(name).ok_or(Refusal::NoRule)?;
            let key = self.stand_in(&written)?.code();
            match replaces {
                true => self.substitute(object.file(), written.expr.span, key),
                false => self.changes.append_item(
                    object.file(),
                    object.expr,
                    &format!("{new_name} = {key}"),
                ),
            }
        }
        let read = if replaces { format!(".{name}") } else { format!(".{new_name}") };
        Ok(spliced(node, vec![(step.span, read)]))
    }

    /// A list with a stand-in for the attribute `name` of each object, which leaves them as they are.
    fn stand_ins_of_attribute(&mut self, node: &BoundExpr<'p>, name: &str) -> Code {
        self.step()?;
        let node = node.unwrapped();
        let parts: Vec<BoundExpr<'p>> = match (&node.expr.kind, node.reference()) {
            (ExprKind::Object(_), _) => {
                return Ok(self.stand_in(&node.element(name).ok_or(Refusal::NoRule)?)?.code());
            }
            _ if !is_shaped_list(&node) => return Err(Refusal::NoRule),
            (ExprKind::Tuple(items), _) => items.iter().map(|item| node.child(item)).collect(),
            (ExprKind::Conditional(parts), _) => {
                parts[1..].iter().map(|result| node.child(result)).collect()
            }
            (ExprKind::Call(call), _) if joins_lists(call) => {
                call.arguments.iter().map(|list| node.child(list)).collect()
            }
            (ExprKind::For(each), _) if !is_partial_set(&node.child(&each.clause.collection)) => {
                vec![telling_turn(&node, &each.value)?]
            }
            (_, Some(Reference { referent: Referent::Local(_), rest: [], .. })) => {
                let definition = node.definition().ok_or(Refusal::NoRule)?;
                let keys = self.stand_ins_of_attribute(&definition, name)?;
                return Ok(self.local_beside(&definition, &format!("_{name}_keys"), &keys));
            }
            _ => return Err(Refusal::NoRule),
        };
        let parts =
            parts.iter().map(|part| Ok((part.expr.span, self.stand_ins_of_attribute(part, name)?)));
        let parts = parts.collect::<Result<_, Refusal>>()?;
        Ok(self.splice(&node, parts))
    }

    /// The object literals that the elements of a list are made by.
    fn element_objects(
        &mut self,
        node: &BoundExpr<'p>,
        found: &mut Vec<BoundExpr<'p>>,
    ) -> Result<(), Refusal> {
        self.step()?;
        let node = node.unwrapped();
        let mut within = |parts: &'p [Expr]| {
            parts.iter().try_for_each(|part| self.element_objects(&node.child(part), found))
        };
        match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => within(items),
            (ExprKind::Conditional(parts), _) => within(&parts[1..]),
            (ExprKind::Call(call), _) if joins_lists(call) => within(&call.arguments),
            (ExprKind::For(each), _) if each.key.is_none() => {
                self.element_objects(&telling_turn(&node, &each.value)?, found)
            }
            (ExprKind::Object(_), _) => {
                found.push(node.clone());
                Ok(())
            }
            (_, Some(Reference { referent: Referent::Local(_), .. })) => {
                self.element_objects(&node.definition().ok_or(Refusal::NoRule)?, found)
            }
            _ => Err(Refusal::NoRule),
        }
    }
}

fn joins_lists(call: &Call) -> bool {
    matches!(call.name.as_str(), "flatten" | "concat" | "tolist")
}

/// How often the module of `node` reads an attribute called `name` of anything.
fn reads_of(node: &BoundExpr<'_>, name: &str) -> usize {
    let mut reads = 0;
    for argument in node.module().declarations().iter().flat_map(all_arguments) {
        argument.value().walk(&mut |expr, _| {
            if let ExprKind::Traversal(base, steps) = &expr.kind {
                let skipped =
                    usize::from(matches!(&base.kind, ExprKind::Name(root) if root == "each"));
                reads += steps
                    .iter()
                    .skip(skipped)
                    .filter(|step| step_name(step).is_some_and(|read| read == name))
                    .count();
            }
            true
        });
    }
    reads
}
