//! The chain from a failing expression to its cause.

use std::rc::Rc;

use super::deferral::{Deferral, Reason, Wait};
use super::expression::Environment;
use super::node::LONGEST_CHAIN;
use super::reference::{Reference, Referent};
use super::value::{Cause, Origin};
use super::{Fault, Instance, Node, Scope};
use crate::syntax::{Expr, Location};
use crate::workspace::Declaration;

#[derive(Clone, Debug)]
pub struct TraceStep {
    pub location: Location,
    /// A clause about the code at `location`: "`var.ids` is passed here".
    pub message: String,
}

/// The way by which an apply-time value reaches an expression.
#[derive(Default)]
pub struct Trail<'p> {
    /// Each reference on the way, from the expression to the one that reads the value itself.
    pub references: Vec<Node<'p>>,
    /// The instance that the value is a result of.
    pub source: Option<Source<'p>>,
    /// The expression that the trail ends in.
    pub end: Option<Node<'p>>,
}

pub struct Source<'p> {
    pub scope: Scope<'p>,
    pub block: &'p Declaration,
    pub instance: Instance,
}

impl<'p> Source<'p> {
    /// The argument `name`, or else the one in a nested block, that holds `origin`.
    pub fn argument_holding(&self, name: &str, origin: &Rc<Origin>) -> Option<Node<'p>> {
        let mut arguments: Vec<_> = self.block.argument(name).into_iter().collect();
        for (file, nested) in self.block.nested_blocks() {
            nested_arguments(file, nested, &mut arguments);
        }
        let mut nodes = arguments
            .into_iter()
            .map(|argument| Node::new(self.scope, argument, self.instance.bindings.clone()));
        nodes.find(|node| node.settled().holds(origin))
    }

    pub fn deferral(&self) -> Option<Rc<Deferral>> {
        self.scope.deferral(self.block, &self.instance)
    }
}

impl<'p> Node<'p> {
    /// Follows the references by which `origin` gets here.
    pub fn trail(&self, origin: &Rc<Origin>) -> Trail<'p> {
        let mut trail = Trail::default();
        let mut node = self.clone();
        while trail.references.len() < LONGEST_CHAIN {
            let Some((carrier, reference)) = node.carrier(origin) else { break };
            trail.references.push(carrier.clone());
            trail.source = carrier.source(&reference, origin);
            match carrier.next(&reference, origin).filter(|_| trail.source.is_none()) {
                Some(next) => node = next,
                None => break,
            }
        }
        Trail { end: Some(node), ..trail }
    }

    /// The first reference in this expression that yields `origin`.
    fn carrier(&self, origin: &Rc<Origin>) -> Option<(Self, Reference<'p>)> {
        let holds = |expr: &Expr, whole: bool| match (self.child_value(expr), expr.as_reference()) {
            (Ok(value), _) if !whole => value.holds(origin),
            (_, Some((root, steps))) => match self.bindings.get(root) {
                Some(bound) => bound.holds(origin),
                None => self.scope.resolve(root, steps).is_ok_and(|(value, _)| value.holds(origin)),
            },
            _ => false,
        };
        let references = Reference::all_in(self.module(), self.expr);
        // A result that is read off a whole instance later shows in no value on the way.
        let owns = |reference: &&Reference<'p>| self.leads_to_owner(reference, origin);
        let found = references.iter().find(|reference| holds(reference.expr, false));
        let found =
            found.or_else(|| references.iter().find(|reference| holds(reference.expr, true)));
        let found = found.or_else(|| references.iter().find(owns))?;
        Some((self.child(found.expr), *found))
    }

    fn child_value(&self, expr: &Expr) -> super::value::Result<super::value::Value> {
        super::expression::evaluate(expr, &self.scope, &self.bindings)
    }

    fn leads_to_owner(&self, reference: &Reference<'p>, origin: &Origin) -> bool {
        let value =
            reference.expr.as_reference().and_then(|(root, steps)| match self.bindings.get(root) {
                Some(bound) => Some(bound.clone()),
                None => Some(self.scope.resolve(root, steps).ok()?.0),
            });
        value.is_some_and(|value| holds_instance(&value, origin, 4))
    }

    fn source(&self, reference: &Reference<'p>, origin: &Origin) -> Option<Source<'p>> {
        let Referent::Block(block) = reference.referent else { return None };
        let key = origin.owner.as_ref()?.strip_prefix(&self.scope.address(block))?;
        let instance = self
            .scope
            .expansion(block)
            .instances
            .iter()
            .find(|instance| instance.key.to_string() == key)?
            .clone();
        Some(Source { scope: self.scope, block, instance })
    }

    fn next(&self, reference: &Reference<'p>, origin: &Rc<Origin>) -> Option<Self> {
        let leads_on = |node: &Self| {
            node.settled().holds(origin) || holds_instance(&node.settled(), origin, 4)
        };
        if let Some(definition) = self.definition().filter(leads_on) {
            return Some(definition);
        }
        let block = match reference.referent {
            Referent::Builtin("each", _) => {
                return Some(self.scope.repetition(self.declaration()?)?.1);
            }
            Referent::Block(block) => block,
            _ => return self.scope.definition(reference, None),
        };
        let nodes: Vec<Self> = if block.kind() == "module" {
            let values = |child: Scope<'p>| {
                let outputs = child.module().declarations_of("output");
                let read = outputs.filter(|output| {
                    reference.attribute().is_none_or(|name| name == output.name())
                });
                read.filter_map(move |output| Some(child.node(output.argument("value")?)))
            };
            self.scope.children(block).into_iter().flat_map(values).collect()
        } else {
            let values = |instance: &Instance| {
                let nodes = block
                    .arguments()
                    .into_iter()
                    .map(|argument| Node::new(self.scope, argument, instance.bindings.clone()));
                nodes.collect::<Vec<_>>()
            };
            self.scope.expansion(block).instances.iter().flat_map(values).collect()
        };
        nodes.into_iter().find(leads_on)
    }
}

/// Whether `value` holds, within `depth` levels, the instance that `origin` is a result of.
fn holds_instance(value: &super::value::Value, origin: &Origin, depth: usize) -> bool {
    if let super::value::Kind::Mapping(mapping) = &value.kind
        && let Some(whole) = mapping.rest.as_ref().map(|rest| rest.whole())
        && whole
            .as_unknown()
            .is_some_and(|whole| whole.origin.owner.is_some() && whole.origin.owner == origin.owner)
    {
        return true;
    }
    let mut parts = value
        .items()
        .into_iter()
        .flatten()
        .chain(value.entries().into_iter().flat_map(|entries| entries.values()));
    depth > 0 && parts.any(|part| holds_instance(part, origin, depth - 1))
}

impl Fault<'_> {
    pub fn trace(&self) -> Vec<TraceStep> {
        let mut steps = Vec::new();
        let mut next = Some((self.node.clone(), Rc::clone(&self.origin)));
        while let Some((node, origin)) = next.take().filter(|_| steps.len() < LONGEST_CHAIN) {
            let trail = node.trail(&origin);
            steps.extend(trail.references.iter().enumerate().map(|(place, reference)| {
                let message = match place.checked_sub(1).map(|before| &trail.references[before]) {
                    Some(user) => format!(
                        "`{}` gets its value from `{}`",
                        one_line(user.text()),
                        one_line(reference.text())
                    ),
                    None => {
                        format!("`{}` reads `{}`", node.argument.name(), one_line(reference.text()))
                    }
                };
                TraceStep { location: reference.location(), message }
            }));
            let location = origin
                .location
                .clone()
                .unwrap_or_else(|| trail.end.as_ref().unwrap_or(&node).location());
            steps.push(TraceStep { location, message: describe(&origin) });
            if let Some(source) = &trail.source
                && let Some(deferral) = source.deferral()
            {
                next = explain_deferral(source, &deferral, &mut steps);
            }
        }
        steps
    }
}

fn describe(origin: &Origin) -> String {
    let name = &origin.name;
    match origin.cause {
        Cause::Computed => format!("`{name}` is known only after apply"),
        Cause::Deferred => format!("`{name}` is not read until apply"),
        Cause::Impure => format!("`{name}` is computed anew on apply"),
        Cause::Guessed => format!("`{name}` is probably known only after apply"),
        Cause::Supposed if origin.owner.is_some() => {
            format!("`{name}` may not be read until apply")
        }
        Cause::Supposed => {
            format!("a caller may pass `{name}` a value that is known only after apply")
        }
        Cause::Input | Cause::Unread => format!("`{name}` decides it"),
    }
}

/// Adds why a read is deferred, or returns the apply-time argument to go on from.
fn explain_deferral<'p>(
    source: &Source<'p>,
    deferral: &Deferral,
    steps: &mut Vec<TraceStep>,
) -> Option<(Node<'p>, Rc<Origin>)> {
    let mut waiting = |location: &Location, wait: &Wait, how: &str| {
        let message = format!("{how} `{}` defers the read", one_line(location.text()));
        steps.push(TraceStep { location: location.clone(), message });
        steps.push(TraceStep { location: wait.location.clone(), message: wait.describe() });
    };
    match &deferral.reason {
        Reason::Argument(name, origin) => {
            return Some((source.argument_holding(name, origin)?, Rc::clone(origin)));
        }
        Reason::Reference(location, wait) => waiting(location, wait, "its dependency on"),
        Reason::ModuleDependsOn(location, wait) => {
            waiting(location, wait, "the module call's `depends_on` entry")
        }
        Reason::Supposed => {
            let message = "`depends_on` on a call of this module would defer the read".to_owned();
            steps.push(TraceStep { location: source.block.location(), message });
        }
    }
    None
}

fn nested_arguments<'p>(
    file: &'p std::sync::Arc<crate::syntax::SourceFile>,
    block: &'p crate::syntax::Block,
    found: &mut Vec<crate::workspace::Argument<'p>>,
) {
    found.extend(
        block
            .body
            .attributes
            .iter()
            .map(|attribute| crate::workspace::Argument { file, attribute }),
    );
    block.body.blocks.iter().for_each(|inner| nested_arguments(file, inner, found));
}

/// Code as a message quotes it.
pub fn one_line(code: &str) -> String {
    const LONGEST: usize = 80;
    let joined = code.split_whitespace().collect::<Vec<_>>().join(" ");
    match joined.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &joined[..end]),
        None => joined,
    }
}
