//! The places where the user's code reads an apply-time attribute whose format is in the table.

use std::rc::Rc;

use crate::eval::{BoundExpr, Fault, Format, Source, TypeAttribute, schema_name};
use crate::rewrite::Code;
use crate::syntax::ExprKind;

/// A traversal that gives the attribute, directly or by way of locals and outputs.
pub struct Read<'p> {
    pub node: BoundExpr<'p>,
    pub source: Source<'p>,
    pub attribute: TypeAttribute,
    pub format: Format,
}

/// Code with the same value as `node`.
#[derive(Clone)]
pub struct Replacement<'p> {
    pub node: BoundExpr<'p>,
    pub code: Code,
    pub attribute: TypeAttribute,
    /// It differs by one word.
    pub is_swap: bool,
}

impl<'p> Read<'p> {
    pub fn at(node: &BoundExpr<'p>) -> Option<Self> {
        let origin = node.apply_time_origin()?;
        let source = node.scope.plan.source_of(&origin)?;
        let name = origin.name.strip_prefix(&source.block.address())?.strip_prefix('.')?;
        let format = Format::of(source.block, name)?;
        let attribute = TypeAttribute { schema: schema_name(source.block), name: name.into() };
        Some(Self { node: node.clone(), source, attribute, format })
    }

    /// Those by which the value that `fault` rests on reaches it, the nearest to the fault first.
    pub fn all_behind(fault: &Fault<'p>) -> Vec<Self> {
        if Self::at(&fault.node).is_none() {
            return Vec::new();
        }
        let tree = &fault.scope().plan.tree;
        let steps = fault.node.provenance(&fault.origin).references.into_iter();
        let steps = steps.filter(|step| tree.why_not_editable(&step.file().path).is_none());
        let mut nodes: Vec<BoundExpr<'p>> = Vec::new();
        for step in steps {
            // A step that gives whole instances has the attribute read around it.
            let is_same = |it: &BoundExpr<'p>| {
                it.apply_time_origin().is_some_and(|origin| Rc::ptr_eq(&origin, &fault.origin))
            };
            match is_same(&step) && step.is_apply_time() {
                true => nodes.push(step),
                false => nodes.extend(traversals_in(&step).into_iter().filter(is_same)),
            }
        }
        nodes.iter().filter_map(Self::at).collect()
    }

    pub fn replaced_by(&self, code: Code, is_swap: bool) -> Replacement<'p> {
        Replacement { node: self.node.clone(), code, attribute: self.attribute.clone(), is_swap }
    }
}

/// The traversals that give an apply-time value, in all of the argument that `node` is in.
pub fn traversals_in<'p>(node: &BoundExpr<'p>) -> Vec<BoundExpr<'p>> {
    let (whole, mut found) = (node.child(node.argument.value()), Vec::new());
    whole.expr.walk(&mut |expr, _| {
        if matches!(expr.kind, ExprKind::Traversal(..)) {
            found.extend(whole.first_unknown_iteration(expr).filter(BoundExpr::holds_apply_time));
        }
        true
    });
    found
}
