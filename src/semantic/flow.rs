//! Where a value, or an element of it, may come from, whichever way the conditions on the way fall.

use smol_str::SmolStr;

use super::fuel::Fuel;
use super::path::joined;
pub use super::path::{PathStep, step_of};
use super::upstream::Upstream;
use crate::eval::{BoundExpr, Referent, Scope, is_repeated};
use crate::syntax::{ExprKind, ForClause, Step, StepKind};
use crate::workspace::Declaration;

#[derive(Clone)]
pub enum Producer<'p> {
    Written(BoundExpr<'p>),
    Computed(Computed<'p>),
    /// A variable of the module at which the search stops.
    Input(BoundExpr<'p>),
    /// There is no such element.
    Absent,
}

/// What a provider, or a module that tffix cannot see, computes.
#[derive(Clone)]
pub struct Computed<'p> {
    /// The reference that reads it.
    pub reader: BoundExpr<'p>,
    pub block: &'p Declaration,
    /// From an instance. Empty for the instance itself.
    pub path: Vec<PathStep>,
}

#[derive(Clone)]
pub struct Flow<'a, 'p> {
    /// The module instance whose variables are not followed to its caller.
    pub stop_at: Scope<'p>,
    /// A `for`, and the one iteration of it that is meant.
    pub iteration: Option<(&'p ForClause, SmolStr)>,
    pub fuel: &'a Fuel,
}

type Producers<'p> = Option<Vec<Producer<'p>>>;

impl<'p> Flow<'_, 'p> {
    /// What is written at `path` within `node`: with no path, `node` itself.
    pub fn within(&self, node: &BoundExpr<'p>, path: &[PathStep]) -> Producers<'p> {
        let node = node.unwrapped();
        let Some((key, rest)) = path.split_first() else {
            return Some(vec![Producer::Written(node)]);
        };
        let each = |exprs: &mut dyn Iterator<Item = _>, path| {
            self.in_each(exprs.map(|expr| node.child(expr)), path)
        };
        self.fuel.step(|| match (&node.expr.kind, key) {
            (ExprKind::Null, _) => Some(vec![Producer::Absent]),
            (ExprKind::Object(items), _)
                if *key == PathStep::AnyElement
                    || items.iter().any(|item| item.key.as_str().is_none()) =>
            {
                each(&mut items.iter().map(|item| &item.value), rest)
            }
            (ExprKind::Tuple(items), PathStep::AnyElement) => each(&mut items.iter(), rest),
            (ExprKind::Tuple(_) | ExprKind::Object(_), PathStep::Key(name)) => node
                .element(name)
                .map_or(Some(vec![Producer::Absent]), |element| self.within(&element, rest)),
            (ExprKind::Conditional(parts), _) => each(&mut parts[1..].iter(), path),
            (ExprKind::For(each), _) if !each.groups => {
                let mut iterations = node.descend(&each.value);
                let telling = iterations.iter().position(BoundExpr::holds_apply_time).unwrap_or(0);
                let iteration = if iterations.is_empty() {
                    node.child(&each.value)
                } else {
                    iterations.swap_remove(telling)
                };
                self.within(&iteration, rest)
            }
            _ => self.behind(&node, path),
        })?
    }

    /// What a reference, or a call that picks from its arguments, leads to; and then `path`.
    pub fn behind(&self, node: &BoundExpr<'p>, path: &[PathStep]) -> Producers<'p> {
        let node = node.unwrapped();
        if let Some((upstream, steps)) = Upstream::of(&node) {
            return self.step(&node, upstream, joined(steps, path));
        }
        let (function, arguments) = node.expr.as_plain_call()?;
        let first = node.child(arguments.first()?);
        let all = || arguments.iter().map(|argument| node.child(argument));
        let elements = |rest: &[PathStep]| [&[PathStep::AnyElement], rest].concat();
        match (function, path) {
            ("one" | "element", _) => self.within(&first, &elements(path)),
            ("lookup", _) => {
                let mut found =
                    self.within(&first, &[&[step_of(arguments.get(1)?)], path].concat())?;
                found.extend(self.in_each(all().skip(2), path)?);
                Some(without_absent(found))
            }
            (_, []) => None,
            ("merge" | "try" | "coalesce", _) => {
                let found: Vec<_> =
                    all().map(|part| self.within(&part, path)).collect::<Option<_>>()?;
                let is_certain = |part: &Vec<Producer<'p>>| {
                    !part.iter().any(|source| matches!(source, Producer::Absent))
                };
                Some(if found.iter().any(is_certain) {
                    without_absent(found.concat())
                } else {
                    found.concat()
                })
            }
            ("tomap" | "sensitive" | "nonsensitive", _) => self.within(&first, path),
            ("concat" | "coalescelist" | "setunion", [_, rest @ ..]) => {
                self.in_each(all(), &elements(rest))
            }
            (
                "tolist" | "toset" | "distinct" | "compact" | "sort" | "reverse" | "slice"
                | "values",
                [_, rest @ ..],
            ) => self.within(&first, &elements(rest)),
            ("zipmap", [_, rest @ ..]) => self.within(&all().nth(1)?, &elements(rest)),
            ("split", [_]) => self.within(&self.joined_list(&node)?, &[PathStep::AnyElement]),
            ("flatten", [_, rest @ ..]) => {
                let flattened = |source| match source {
                    Producer::Written(item) if is_sequence(&item) => {
                        self.within(&item, &elements(rest))
                    }
                    Producer::Written(item) => self.within(&item, rest),
                    other => rest.is_empty().then(|| vec![other]),
                };
                let found: Option<Vec<_>> = self
                    .within(&first, &[PathStep::AnyElement])?
                    .into_iter()
                    .map(flattened)
                    .collect();
                Some(found?.concat())
            }
            _ => None,
        }
    }

    /// Goes on at `path` within what `reader` starts from.
    fn step(
        &self,
        reader: &BoundExpr<'p>,
        upstream: Upstream<'p>,
        path: Option<Vec<PathStep>>,
    ) -> Producers<'p> {
        match upstream {
            Upstream::Base(written) | Upstream::Local(_, written) => self.within(&written, &path?),
            Upstream::Variable(_) if reader.scope == self.stop_at => {
                Some(vec![Producer::Input(reader.clone())])
            }
            Upstream::Variable(name) => {
                self.within(&passed_or_default(reader.scope, name)?, &path?)
            }
            Upstream::Element(collection) => {
                let key = match &self.iteration {
                    Some((clause, key)) if std::ptr::eq(&clause.collection, collection.expr) => {
                        PathStep::Key(key.clone())
                    }
                    _ => PathStep::AnyElement,
                };
                self.within(&collection, &[vec![key], path?].concat())
            }
            Upstream::Block(block) => self.behind_block(reader, block, &path?),
            Upstream::Key(_) | Upstream::Builtin(_) => None,
        }
    }

    /// Instances differ only in `each` and `count`, so one stands for them all.
    fn behind_block(
        &self,
        reader: &BoundExpr<'p>,
        block: &'p Declaration,
        path: &[PathStep],
    ) -> Producers<'p> {
        let path = path.get(usize::from(is_repeated(block))..)?;
        let computed = Some(vec![Producer::Computed(Computed {
            reader: reader.clone(),
            block,
            path: path.to_vec(),
        })]);
        let Some((PathStep::Key(attribute), rest)) = path.split_first() else { return computed };
        let named =
            reader.reference().and_then(|reference| reader.instance_named(block, &reference));
        let expansion = reader.scope.expansion(block);
        let place = named
            .and_then(|named| expansion.instances.iter().position(|other| other.key == named.key));
        let place = place.unwrap_or(0);
        let written = |name| Upstream::attributes(reader.scope, block, place, Some(name)).pop();
        if block.kind() == "module" {
            let is_in_sight = place < reader.scope.children(block).len();
            return if is_in_sight { self.within(&written(attribute)?, rest) } else { computed };
        }
        let (argument, rest) =
            match (block.block().labels.first()?.as_str(), attribute.as_str(), rest) {
                ("terraform_data", "output", _) => ("input", rest.to_vec()),
                ("random_shuffle", "result", [_]) => ("input", vec![PathStep::AnyElement]),
                (_, attribute, _) => (attribute, rest.to_vec()),
            };
        written(argument).map_or(computed, |argument| self.within(&argument, &rest))
    }

    fn in_each(
        &self,
        nodes: impl Iterator<Item = BoundExpr<'p>>,
        path: &[PathStep],
    ) -> Producers<'p> {
        Some(nodes.map(|node| self.within(&node, path)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The one expression that a reference stands for.
    pub fn definition(&self, node: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        let (root, steps) = node.expr.unwrapped().as_reference()?;
        let picks = |step: &Step| matches!(&step.kind, StepKind::Index(index) if step_of(index) == PathStep::AnyElement);
        let is_instance =
            matches!(node.reference()?.referent, Referent::Block(block) if is_repeated(block));
        let is_one_of_many = root == "each" || (steps.iter().any(picks) && !is_instance);
        match &self.behind(node, &[]).filter(|_| !is_one_of_many)?[..] {
            [Producer::Written(definition)] => Some(definition.clone()),
            _ => None,
        }
    }

    /// The end of the chain of definitions that starts at `node`.
    pub fn resolved(&self, node: &BoundExpr<'p>) -> BoundExpr<'p> {
        let next = |node: &BoundExpr<'p>| self.fuel.step(|| self.definition(node))?;
        std::iter::successors(Some(node.unwrapped()), next).last().unwrap_or_else(|| node.clone())
    }

    /// The list in `split(separator, join(separator, list))`, wherever the `join` is written.
    pub fn joined_list(&self, split: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        let [separator, text] = split.expr.arguments_of("split")? else { return None };
        let join = self.resolved(&split.child(text));
        let [joiner, list] = join.expr.arguments_of("join")? else { return None };
        let separator = separator
            .as_str()
            .filter(|separator| [",", ", ", ";", "|", " ", "\n"].contains(separator))?;
        (joiner.as_str() == Some(separator)).then(|| join.child(list))
    }
}

pub fn passed_or_default<'p>(scope: Scope<'p>, name: &str) -> Option<BoundExpr<'p>> {
    scope.passed(name).or_else(|| {
        Some(scope.node(scope.module().declaration("variable", &[name])?.argument("default")?))
    })
}

pub fn is_sequence(node: &BoundExpr<'_>) -> bool {
    matches!(&node.expr.unwrapped().kind, ExprKind::Tuple(_) | ExprKind::For(_))
        || node.ty().is_sequence()
}

fn without_absent(mut found: Vec<Producer<'_>>) -> Vec<Producer<'_>> {
    if found.iter().any(|source| !matches!(source, Producer::Absent)) {
        found.retain(|source| !matches!(source, Producer::Absent));
    }
    found
}
