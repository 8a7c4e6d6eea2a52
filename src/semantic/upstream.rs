//! One step back from a reference. Each search for where a value comes from is built on it.

use crate::eval::{BoundExpr, Reference, Referent, Scope};
use crate::syntax::{ExprKind, Step};
use crate::workspace::Declaration;

/// What a reference or a traversal starts from.
pub enum Upstream<'p> {
    /// The expression before the steps: `f(x)` in `f(x).id`.
    Base(BoundExpr<'p>),
    /// Its name and its definition.
    Local(&'p str, BoundExpr<'p>),
    /// Whether to go on to the caller is each search's own choice.
    Variable(&'p str),
    /// An element of this collection: `each.value`, or the value variable of a `for`.
    Element(BoundExpr<'p>),
    /// The key variable of a `for` over this collection.
    Key(BoundExpr<'p>),
    /// See [`Upstream::attributes`].
    Block(&'p Declaration),
    /// The first name of `count.index`, `each.key`, `path.module` and the like.
    Builtin(&'p str),
}

impl<'p> Upstream<'p> {
    /// With the steps that `node` takes from there. Nothing for another kind of expression, or for
    /// what is not declared.
    pub fn of(node: &BoundExpr<'p>) -> Option<(Self, &'p [Step])> {
        let node = node.unwrapped();
        let Some((root, steps)) = node.expr.as_reference() else {
            let ExprKind::Traversal(base, steps) = &node.expr.kind else { return None };
            return Some((Self::Base(node.child(base)), steps));
        };
        if let Some(clause) = node.binder(root) {
            let bound = if clause.value_name == root { Self::Element } else { Self::Key };
            return Some((bound(node.child(&clause.collection)), steps));
        }
        let reference = Reference::parse(node.module(), node.expr)?;
        let upstream = match reference.referent {
            Referent::Local(name) => Self::Local(name, node.scope.definition(&reference, None)?),
            Referent::Variable(name) => Self::Variable(name),
            Referent::Block(block) => Self::Block(block),
            Referent::Builtin("each", "value") => {
                Self::Element(node.scope.repetition(node.declaration()?)?.1)
            }
            Referent::Builtin(first, _) => Self::Builtin(first),
            Referent::Undeclared => return None,
        };
        Some((upstream, reference.rest))
    }

    /// Where the attribute `name`, or every one, of the instance of `block` at `place` is written:
    /// in the outputs of a module that is in sight, or else in the block's own arguments.
    pub fn attributes(
        scope: Scope<'p>,
        block: &'p Declaration,
        place: usize,
        name: Option<&str>,
    ) -> Vec<BoundExpr<'p>> {
        let is_read = |own: &str| name.is_none_or(|name| name == own);
        let children = if block.kind() == "module" { scope.children(block) } else { Vec::new() };
        if let Some(child) = children.get(place) {
            let outputs = child.module().declarations_of("output").filter(|it| is_read(it.name()));
            return outputs.filter_map(|it| Some(child.node(it.argument("value")?))).collect();
        }
        let expansion = scope.expansion(block);
        let bindings = expansion.instances.get(place).map(|instance| &instance.bindings);
        let arguments = block.arguments().into_iter().filter(|it| is_read(it.name()));
        arguments
            .map(|it| BoundExpr::new(scope, it, bindings.cloned().unwrap_or_default()))
            .collect()
    }
}
