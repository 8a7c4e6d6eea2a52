//! The places where the user's code reads an apply-time attribute whose format is in the table.

use crate::eval::{BoundExpr, Format, Source, TypeAttribute, schema_name};
use crate::rewrite::Code;
use crate::syntax::ExprKind;

/// An expression that gives the attribute, directly or by way of locals and outputs.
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

    /// Those by which the apply-time part of `node` reaches it, the nearest first. Each is followed
    /// by the calls around it, such as `one(...)`, that give the same value.
    pub fn all_behind(node: &BoundExpr<'p>) -> Vec<Self> {
        let Some(origin) = node.apply_time_origin().filter(|_| Self::at(node).is_some()) else {
            return Vec::new();
        };
        let is_same = |it: &BoundExpr<'p>| it.apply_time_origin().is_some_and(|it| it == origin);
        let mut nodes: Vec<BoundExpr<'p>> = Vec::new();
        for step in editable_steps(node) {
            // A step that gives whole instances has the attribute read around it.
            let reads = match is_same(&step) && step.is_apply_time() {
                true => vec![step],
                false => traversals_in(&step),
            };
            for read in reads.into_iter().filter(is_same) {
                let whole = read.argument.value();
                let around =
                    std::iter::successors(whole.parent_of(read.expr), |it| whole.parent_of(it));
                let around = around.take_while(|it| {
                    it.as_call().is_some() || matches!(it.kind, ExprKind::Tuple(_))
                });
                let calls = Vec::from_iter(
                    around.map(|it| read.child(it)).filter(|it| it.is_apply_time() && is_same(it)),
                );
                nodes.extend([read].into_iter().chain(calls));
            }
        }
        nodes.iter().filter_map(Self::at).collect()
    }

    pub fn replaced_by(&self, code: Code, is_swap: bool) -> Replacement<'p> {
        Replacement { node: self.node.clone(), code, attribute: self.attribute.clone(), is_swap }
    }
}

/// The references by which the apply-time part of `node` reaches it, in the files that may be edited.
pub fn editable_steps<'p>(node: &BoundExpr<'p>) -> Vec<BoundExpr<'p>> {
    let mut steps = node.apply_time_provenance().references;
    steps.retain(|step| node.scope.plan.tree.why_not_editable(&step.file().path).is_none());
    steps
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
