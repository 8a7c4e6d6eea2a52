//! Where a value, or a member of it, may come from, whichever way the conditions on the way fall.

use std::cell::Cell;

use smol_str::SmolStr;

use super::question::{arguments_of, called};
use crate::eval::value::Type;
use crate::eval::{Node, Reference, Referent, Scope, is_repeated, step_name};
use crate::syntax::{ExprKind, Iteration, Step, StepKind};
use crate::workspace::Declaration;

#[derive(Clone, PartialEq)]
pub enum Key {
    Name(SmolStr),
    Any,
}

#[derive(Clone)]
pub enum Source<'p> {
    Written(Node<'p>),
    Result(Outcome<'p>),
    /// A variable of the module at which the search stops.
    Input(Node<'p>),
    /// There is no such member.
    Absent,
}

/// What a provider, or a module that tffix cannot see, computes.
#[derive(Clone)]
pub struct Outcome<'p> {
    /// The reference that reads it.
    pub reader: Node<'p>,
    pub block: &'p Declaration,
    /// From an instance. Empty for the instance itself.
    pub path: Vec<Key>,
}

/// Bounds the work of one repair, as definitions may be cyclic, deep or doubled at each step.
pub struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: Cell::new(20_000), depth: Cell::new(120) }
    }
}

impl Budget {
    pub fn step<T>(&self, inner: impl FnOnce() -> T) -> Option<T> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        self.depth.set(self.depth.get().checked_sub(1)?);
        let result = inner();
        self.depth.set(self.depth.get() + 1);
        Some(result)
    }
}

#[derive(Clone)]
pub struct Search<'a, 'p> {
    /// The module instance whose variables are not followed to its caller.
    pub home: Scope<'p>,
    /// A `for`, and the one turn of it that is meant.
    pub turn: Option<(&'p Iteration, SmolStr)>,
    pub budget: &'a Budget,
}

type Found<'p> = Option<Vec<Source<'p>>>;

impl<'p> Search<'_, 'p> {
    /// What is written at `path` within `node`: with no path, `node` itself.
    pub fn within(&self, node: &Node<'p>, path: &[Key]) -> Found<'p> {
        let node = node.unwrapped();
        let Some((key, rest)) = path.split_first() else {
            return Some(vec![Source::Written(node)]);
        };
        let each = |exprs: &mut dyn Iterator<Item = _>, path| {
            self.in_each(exprs.map(|expr| node.child(expr)), path)
        };
        self.budget.step(|| match (&node.expr.kind, key) {
            (ExprKind::Null, _) => Some(vec![Source::Absent]),
            (ExprKind::Object(items), _)
                if *key == Key::Any || items.iter().any(|item| item.key.as_str().is_none()) =>
            {
                each(&mut items.iter().map(|item| &item.value), rest)
            }
            (ExprKind::Tuple(items), Key::Any) => each(&mut items.iter(), rest),
            (ExprKind::Tuple(_) | ExprKind::Object(_), Key::Name(name)) => node
                .member(name)
                .map_or(Some(vec![Source::Absent]), |member| self.within(&member, rest)),
            (ExprKind::Conditional(parts), _) => each(&mut parts[1..].iter(), path),
            (ExprKind::For(each), _) if !each.groups => {
                let mut turns = node.descend(&each.value);
                let telling = turns.iter().position(Node::holds_apply_time).unwrap_or(0);
                let turn = if turns.is_empty() {
                    node.child(&each.value)
                } else {
                    turns.swap_remove(telling)
                };
                self.within(&turn, rest)
            }
            _ => self.behind(&node, path),
        })?
    }

    /// What a reference, or a call that picks from its arguments, leads to; and then `path`.
    pub fn behind(&self, node: &Node<'p>, path: &[Key]) -> Found<'p> {
        let node = node.unwrapped();
        if let Some((root, steps)) = node.expr.as_reference() {
            return self.behind_reference(&node, root, steps, path);
        }
        if let ExprKind::Traversal(base, steps) = &node.expr.kind {
            return self.within(&node.child(base), &joined(steps, path)?);
        }
        let (function, arguments) = called(node.expr)?;
        let first = node.child(arguments.first()?);
        let all = || arguments.iter().map(|argument| node.child(argument));
        let members = |rest: &[Key]| [&[Key::Any], rest].concat();
        match (function, path) {
            ("one" | "element", _) => self.within(&first, &members(path)),
            ("lookup", _) => {
                let mut found =
                    self.within(&first, &[&[key_of(arguments.get(1)?)], path].concat())?;
                found.extend(self.in_each(all().skip(2), path)?);
                Some(without_absent(found))
            }
            (_, []) => None,
            ("merge" | "try" | "coalesce", _) => {
                let found: Vec<_> =
                    all().map(|part| self.within(&part, path)).collect::<Option<_>>()?;
                let is_certain = |part: &Vec<Source<'p>>| {
                    !part.iter().any(|source| matches!(source, Source::Absent))
                };
                Some(if found.iter().any(is_certain) {
                    without_absent(found.concat())
                } else {
                    found.concat()
                })
            }
            ("tomap" | "sensitive" | "nonsensitive", _) => self.within(&first, path),
            ("concat" | "coalescelist" | "setunion", [_, rest @ ..]) => {
                self.in_each(all(), &members(rest))
            }
            (
                "tolist" | "toset" | "distinct" | "compact" | "sort" | "reverse" | "slice"
                | "values",
                [_, rest @ ..],
            ) => self.within(&first, &members(rest)),
            ("zipmap", [_, rest @ ..]) => self.within(&all().nth(1)?, &members(rest)),
            ("split", [_]) => self.within(&self.joined_list(&node)?, &[Key::Any]),
            ("flatten", [_, rest @ ..]) => {
                let flattened = |source| match source {
                    Source::Written(item) if is_sequence(&item) => {
                        self.within(&item, &members(rest))
                    }
                    Source::Written(item) => self.within(&item, rest),
                    other => rest.is_empty().then(|| vec![other]),
                };
                let found: Option<Vec<_>> =
                    self.within(&first, &[Key::Any])?.into_iter().map(flattened).collect();
                Some(found?.concat())
            }
            _ => None,
        }
    }

    fn behind_reference(
        &self,
        node: &Node<'p>,
        root: &str,
        steps: &'p [Step],
        path: &[Key],
    ) -> Found<'p> {
        let member_of = |collection: &Node<'p>, key: Key, steps| {
            self.within(collection, &[vec![key], joined(steps, path)?].concat())
        };
        if let Some(iteration) = node.binder(root) {
            let turn = self.turn.as_ref().filter(|(pinned, _)| std::ptr::eq(*pinned, iteration));
            let key = turn.map_or(Key::Any, |(_, key)| Key::Name(key.clone()));
            return (iteration.value_name == root)
                .then(|| member_of(&node.child(&iteration.collection), key, steps))?;
        }
        let reference = Reference::parse(node.module(), node.expr)?;
        let definition = match reference.referent {
            Referent::Builtin("each", "value") => {
                return member_of(
                    &node.scope.repetition(node.declaration()?)?.1,
                    Key::Any,
                    reference.rest,
                );
            }
            Referent::Variable(_) if node.scope == self.home => {
                return Some(vec![Source::Input(node.clone())]);
            }
            Referent::Variable(name) => passed_or_default(node.scope, name)?,
            Referent::Local(_) => node.scope.definition(&reference, None)?,
            Referent::Block(block) => {
                return self.behind_block(node, block, &joined(reference.rest, path)?);
            }
            Referent::Builtin(..) | Referent::Undeclared => return None,
        };
        self.within(&definition, &joined(reference.rest, path)?)
    }

    /// Instances differ only in `each` and `count`, so one stands for them all.
    fn behind_block(&self, reader: &Node<'p>, block: &'p Declaration, path: &[Key]) -> Found<'p> {
        let path = path.get(usize::from(is_repeated(block))..)?;
        let computed = Some(vec![Source::Result(Outcome {
            reader: reader.clone(),
            block,
            path: path.to_vec(),
        })]);
        let Some((Key::Name(attribute), rest)) = path.split_first() else { return computed };
        let named =
            reader.reference().and_then(|reference| reader.instance_named(block, &reference));
        let expansion = reader.scope.expansion(block);
        let place = named
            .and_then(|named| expansion.instances.iter().position(|other| other.key == named.key));
        if block.kind() == "module" {
            let Some(&child) = reader.scope.children(block).get(place.unwrap_or(0)) else {
                return computed;
            };
            let output = child.module().declaration("output", &[attribute])?;
            return self.within(&child.node(output.argument("value")?), rest);
        }
        let (argument, rest) =
            match (block.block().labels.first()?.as_str(), attribute.as_str(), rest) {
                ("terraform_data", "output", _) => ("input", rest.to_vec()),
                ("random_shuffle", "result", [_]) => ("input", vec![Key::Any]),
                (_, attribute, _) => (attribute, rest.to_vec()),
            };
        let Some(argument) = block.argument(argument) else { return computed };
        let bindings =
            expansion.instances.get(place.unwrap_or(0)).map(|instance| instance.bindings.clone());
        self.within(&Node::new(reader.scope, argument, bindings.unwrap_or_default()), &rest)
    }

    fn in_each(&self, nodes: impl Iterator<Item = Node<'p>>, path: &[Key]) -> Found<'p> {
        Some(nodes.map(|node| self.within(&node, path)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The one expression that a reference stands for.
    pub fn definition(&self, node: &Node<'p>) -> Option<Node<'p>> {
        let (root, steps) = node.expr.unwrapped().as_reference()?;
        let picks =
            |step: &Step| matches!(&step.kind, StepKind::Index(index) if key_of(index) == Key::Any);
        let is_instance =
            matches!(node.reference()?.referent, Referent::Block(block) if is_repeated(block));
        let is_one_of_many = root == "each" || (steps.iter().any(picks) && !is_instance);
        match &self.behind(node, &[]).filter(|_| !is_one_of_many)?[..] {
            [Source::Written(definition)] => Some(definition.clone()),
            _ => None,
        }
    }

    /// The end of the chain of definitions that starts at `node`.
    pub fn resolved(&self, node: &Node<'p>) -> Node<'p> {
        let next = |node: &Node<'p>| self.budget.step(|| self.definition(node))?;
        std::iter::successors(Some(node.unwrapped()), next).last().unwrap_or_else(|| node.clone())
    }

    /// The list in `split(separator, join(separator, list))`, wherever the `join` is written.
    pub fn joined_list(&self, split: &Node<'p>) -> Option<Node<'p>> {
        let [separator, text] = arguments_of(split.expr, "split")? else { return None };
        let join = self.resolved(&split.child(text));
        let [joiner, list] = arguments_of(join.expr, "join")? else { return None };
        let separator = separator
            .as_str()
            .filter(|separator| [",", ", ", ";", "|", " ", "\n"].contains(separator))?;
        (joiner.as_str() == Some(separator)).then(|| join.child(list))
    }
}

pub fn passed_or_default<'p>(scope: Scope<'p>, name: &str) -> Option<Node<'p>> {
    scope.passed(name).or_else(|| {
        Some(scope.node(scope.module().declaration("variable", &[name])?.argument("default")?))
    })
}

pub fn is_sequence(node: &Node<'_>) -> bool {
    matches!(&node.expr.unwrapped().kind, ExprKind::Tuple(_) | ExprKind::For(_))
        || type_of(node).is_sequence()
}

pub fn type_of(node: &Node<'_>) -> Type {
    node.value().map_or(Type::Any, |value| value.ty())
}

pub fn key_of(index: &crate::syntax::Expr) -> Key {
    match &index.unwrapped().kind {
        ExprKind::String(name) => Key::Name(name.clone()),
        ExprKind::Number(place) => Key::Name(place.to_string().into()),
        _ => Key::Any,
    }
}

/// The way through `steps` and then `path`. A splat takes its member from the start of `path`.
fn joined(steps: &[Step], path: &[Key]) -> Option<Vec<Key>> {
    let (mut keys, mut path, mut in_legacy_splat) = (Vec::new(), path, false);
    let mut splats = 0;
    for step in steps {
        match &step.kind {
            StepKind::Splat | StepKind::LegacySplat => {
                in_legacy_splat = matches!(step.kind, StepKind::LegacySplat);
                splats += 1;
                keys.push(Key::Any);
            }
            StepKind::Index(_) if std::mem::take(&mut in_legacy_splat) => splats -= 1,
            StepKind::Index(index) => keys.push(key_of(index)),
            StepKind::LegacyIndex(place) => keys.push(Key::Name(place.to_string().into())),
            StepKind::Attribute(_) => keys.push(Key::Name(step_name(step)?.clone())),
        }
    }
    path = path.get(splats..)?;
    Some([&keys[..], path].concat())
}

fn without_absent(mut found: Vec<Source<'_>>) -> Vec<Source<'_>> {
    if found.iter().any(|source| !matches!(source, Source::Absent)) {
        found.retain(|source| !matches!(source, Source::Absent));
    }
    found
}
