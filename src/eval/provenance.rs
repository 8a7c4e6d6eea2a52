//! Follows an apply-time value back from where it is used to where it arises.

use std::rc::Rc;
use std::sync::Arc;

use super::bound_expr::LONGEST_CHAIN;
use super::expression::Environment;
use super::reference::{Reference, Referent};
use super::value::{Origin, Value};
use super::{BoundExpr, Deferral, Instance, Plan, Scope};
use crate::syntax::{Block, Expr, SourceFile};
use crate::workspace::{Address, Argument, Declaration};

/// The way by which an apply-time value reaches an expression.
#[derive(Default)]
pub struct Provenance<'p> {
    /// Each reference on the way, from the expression to the one that reads the value itself.
    pub references: Vec<BoundExpr<'p>>,
    /// The instance that the value is a result of.
    pub source: Option<Source<'p>>,
    /// The expression that the provenance ends in.
    pub end: Option<BoundExpr<'p>>,
}

pub struct Source<'p> {
    pub scope: Scope<'p>,
    pub block: &'p Declaration,
    pub instance: Instance,
}

impl Plan {
    /// The instance that `origin` is a result of.
    pub fn source_of(&self, origin: &Origin) -> Option<Source<'_>> {
        let ((block, key), calls) = origin.owner.as_ref()?.0.split_last()?;
        let scope = calls.iter().try_fold(self.top(), |scope, (call, key)| {
            let call = call.find_in(scope.module())?;
            scope.child(call, scope.expansion(call).place_of(key)?)
        })?;
        let block = block.find_in(scope.module())?;
        let instance = scope.expansion(block).instance(key)?.clone();
        Some(Source { scope, block, instance })
    }
}

impl<'p> Source<'p> {
    /// As a reference to it would give it.
    pub fn attribute(&self, name: &str) -> Value {
        let instance = self.scope.instance_value(self.block, &self.instance, Some(name));
        instance.entries().and_then(|it| it.get(name).cloned()).unwrap_or_else(Value::null)
    }

    /// The argument `name`, or else the one in a nested block, that holds `origin`.
    pub fn argument_holding(&self, name: &str, origin: &Rc<Origin>) -> Option<BoundExpr<'p>> {
        let mut arguments: Vec<_> = self.block.argument(name).into_iter().collect();
        for (file, nested) in self.block.nested_blocks() {
            nested_arguments(file, nested, &mut arguments);
        }
        let mut nodes = arguments
            .into_iter()
            .map(|argument| BoundExpr::new(self.scope, argument, self.instance.bindings.clone()));
        nodes.find(|node| node.value_or_opaque().holds(origin))
    }

    pub fn deferral(&self) -> Option<Rc<Deferral>> {
        self.scope.deferral(self.block, &self.instance)
    }
}

impl<'p> BoundExpr<'p> {
    /// Follows the references by which `origin` gets here.
    pub fn provenance(&self, origin: &Rc<Origin>) -> Provenance<'p> {
        let mut provenance = Provenance::default();
        let mut node = self.clone();
        while provenance.references.len() < LONGEST_CHAIN {
            let Some((carrier, reference)) = node.carrier(origin) else { break };
            provenance.references.push(carrier.clone());
            provenance.source = carrier.source(&reference, origin);
            match provenance.source.is_none().then(|| carrier.next(&reference, origin)).flatten() {
                Some(next) => node = next,
                None => break,
            }
        }
        Provenance { end: Some(node), ..provenance }
    }

    /// Where one of the apply-time parts of its value arises.
    pub fn apply_time_origin(&self) -> Option<Rc<Origin>> {
        Some(Rc::clone(&self.value().ok()?.apply_time_part()?.as_unknown()?.origin))
    }

    /// That of [`Self::apply_time_origin`]. Empty where the plan knows the value.
    pub fn apply_time_provenance(&self) -> Provenance<'p> {
        self.apply_time_origin().map(|origin| self.provenance(&origin)).unwrap_or_default()
    }

    /// The first reference in this expression that yields `origin`.
    fn carrier(&self, origin: &Rc<Origin>) -> Option<(Self, Reference<'p>)> {
        let references = Reference::all_in(self.module(), self.expr);
        let find = || (Rc::clone(origin), self.place_of_carrier(&references, origin));
        let remembered = |it| self.scope.frame().carriers.get_or((it, Rc::as_ptr(origin)), find);
        let found = references[self.as_whole().and_then(remembered).unwrap_or_else(find).1?];
        Some((self.child(found.expr), found))
    }

    fn place_of_carrier(&self, references: &[Reference<'p>], origin: &Rc<Origin>) -> Option<usize> {
        let holds = |expr: &'p Expr, whole: bool| {
            let value = if whole { None } else { self.child(expr).value().ok() };
            value.or_else(|| self.referent_value(expr)).is_some_and(|value| value.holds(origin))
        };
        // A result that is read off a whole instance later shows in no value on the way.
        let owns = |reference: &Reference<'p>| {
            self.referent_value(reference.expr).is_some_and(|it| holds_instance(&it, origin, 4))
        };
        let found = references.iter().position(|it| holds(it.expr, false));
        let found = found.or_else(|| references.iter().position(|it| holds(it.expr, true)));
        found.or_else(|| references.iter().position(owns))
    }

    /// The value of what a reference names, before any further steps.
    fn referent_value(&self, expr: &Expr) -> Option<Value> {
        let (root, steps) = expr.as_reference()?;
        self.bindings.get(root).cloned().or_else(|| Some(self.scope.resolve(root, steps).ok()?.0))
    }

    fn source(&self, reference: &Reference<'p>, origin: &Origin) -> Option<Source<'p>> {
        let Referent::Block(block) = reference.referent else { return None };
        let is_here = |it: &&Address| **it == self.scope.instance_address(block, it.key());
        let key = origin.owner.as_deref().filter(is_here)?.key();
        let instance = self.scope.expansion(block).instance(key)?.clone();
        Some(Source { scope: self.scope, block, instance })
    }

    fn next(&self, reference: &Reference<'p>, origin: &Rc<Origin>) -> Option<Self> {
        let leads_on = |node: &Self| {
            node.value_or_opaque().holds(origin)
                || holds_instance(&node.value_or_opaque(), origin, 4)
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
                let nodes = block.arguments().into_iter().map(|argument| {
                    BoundExpr::new(self.scope, argument, instance.bindings.clone())
                });
                nodes.collect::<Vec<_>>()
            };
            self.scope.expansion(block).instances.iter().flat_map(values).collect()
        };
        nodes.into_iter().find(leads_on)
    }
}

/// Whether `value` holds, within `depth` levels, the instance that `origin` is a result of.
fn holds_instance(value: &Value, origin: &Origin, depth: usize) -> bool {
    if let Some(whole) = value.rest().map(|rest| rest.whole())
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
    depth > 0
        && !value.is_wholly_known()
        && parts.any(|part| holds_instance(part, origin, depth - 1))
}

fn nested_arguments<'p>(
    file: &'p Arc<SourceFile>,
    block: &'p Block,
    found: &mut Vec<Argument<'p>>,
) {
    found.extend(block.body.attributes.iter().map(|attribute| Argument { file, attribute }));
    block.body.blocks.iter().for_each(|inner| nested_arguments(file, inner, found));
}
