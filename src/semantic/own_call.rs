//! The user's call of a module that is not theirs to edit, and the inputs that it could set.

use super::graph::Graph;
use crate::eval::{BoundExpr, Fault, Reference, Referent, Scope};
use crate::workspace::Declaration;

/// The last call on the way to a fault that the user can edit.
pub struct OwnCall<'a, 'p> {
    pub fault: &'a Fault<'p>,
    pub caller: Scope<'p>,
    pub call: &'p Declaration,
    pub called: Scope<'p>,
}

impl<'a, 'p> OwnCall<'a, 'p> {
    /// Nothing where the failing block itself can be edited.
    pub fn of(fault: &'a Fault<'p>) -> Option<Self> {
        let above = std::iter::successors(Some(fault.scope()), |it| Some(it.caller()?.scope));
        let called = above.take_while(|it| it.plan.tree.is_read_only(it.module())).last()?;
        let caller = called.caller()?;
        Some(Self { fault, caller: caller.scope, call: caller.call, called })
    }

    /// The input by which the apply-time value gets in, and what is passed for it.
    pub fn carrier(&self) -> Option<(&'p Declaration, BoundExpr<'p>)> {
        let steps = self.fault.node.provenance(&self.fault.origin).references.into_iter().rev();
        steps.filter(|step| step.scope == self.called).find_map(|step| {
            let Referent::Variable(name) = step.reference()?.referent else { return None };
            Some((
                self.called.module().declaration("variable", &[name])?,
                self.called.passed(name)?,
            ))
        })
    }

    /// The variables that the call leaves at their defaults.
    pub fn unset(&self) -> impl Iterator<Item = &'p Declaration> {
        let variables = self.called.module().declarations_of("variable");
        variables.filter(|it| self.call.argument(it.name()).is_none())
    }

    /// Those of them that the failing `count` or `for_each` comes after.
    pub fn unset_and_deciding(&self) -> Vec<&'p Declaration> {
        let (node, plan) = (&self.fault.node, self.called.plan);
        let graph = plan.top().studied(|| Graph::of(&plan.tree, &plan.deployment.root));
        let address = |reference: Reference<'p>| match reference.referent {
            Referent::Variable(name) => Some(format!("var.{name}")),
            Referent::Local(name) => Some(format!("local.{name}")),
            Referent::Block(block) => Some(block.address()),
            Referent::Builtin(..) | Referent::Undeclared => None,
        };
        let read = Reference::all_in(node.module(), node.expr).into_iter().filter_map(address);
        let awaited = graph.awaited_by(read.map(|it| node.scope.static_prefix() + &it));
        self.unset().filter(|it| awaited.contains(&self.called.static_address(it))).collect()
    }
}
