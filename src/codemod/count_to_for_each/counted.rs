//! Recognises the blocks that are counted by one list.

use crate::eval::{BoundExpr, Referent, Scope, references_of};
use crate::rewrite::Code;
use crate::semantic::{Fuel, Upstream, all_arguments};
use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::workspace::Declaration;

/// Blocks whose instances go in step with the elements of one list.
pub struct CountGroup<'p> {
    pub list: BoundExpr<'p>,
    /// In source order.
    pub counted: Vec<Counted<'p>>,
}

pub struct Counted<'p> {
    pub block: &'p Declaration,
    list: BoundExpr<'p>,
    /// What must all hold for it to have instances.
    conditions: Vec<Code>,
    /// The block whose instances it counts, where it does not count the list itself.
    follows: Option<&'p Declaration>,
}

impl<'p> CountGroup<'p> {
    /// The group of `block`, if that is its first and some block reads the list by index.
    pub fn led_by(scope: Scope<'p>, block: &'p Declaration) -> Option<Self> {
        let list = Counted::of(scope, block)?.list;
        let code = Code::of(&list);
        let all = scope.module().declarations().iter().filter_map(|it| Counted::of(scope, it));
        let mut rest: Vec<_> = all.filter(|it| Code::of(&it.list) == code).collect();
        let mut counted: Vec<_> = rest.extract_if(.., |it| it.reads_list()).collect();
        while let Some(place) =
            rest.iter().position(|it| counted.iter().any(|known| known.goes_with(it)))
        {
            counted.push(rest.remove(place));
        }
        counted.sort_by_key(|it| it.block.index);
        (counted.first()?.block.index == block.index).then_some(Self { list, counted })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &'p Declaration> {
        self.counted.iter().map(|it| it.block)
    }

    /// The block that `follower` can take its keys from, as it needs nothing else of the list.
    pub fn chained_to(&self, follower: &Counted<'p>) -> Option<&'p Declaration> {
        let leader = &self.counted[self.place_of(follower.follows?)?];
        (leader.conditions == follower.conditions && !follower.reads_list()).then_some(leader.block)
    }

    pub fn place_of(&self, block: &Declaration) -> Option<usize> {
        self.blocks().position(|own| own.index == block.index)
    }

    /// The places of the blocks that have instances exactly when the one at `place` does.
    pub fn switched_with(&self, place: usize) -> Vec<usize> {
        let conditions = &self.counted[place].conditions;
        (0..self.counted.len()).filter(|&it| self.counted[it].conditions == *conditions).collect()
    }
}

impl<'p> Counted<'p> {
    fn of(scope: Scope<'p>, block: &'p Declaration) -> Option<Self> {
        let count = block
            .argument("count")
            .filter(|_| matches!(block.kind(), "resource" | "data" | "module"))?;
        let count = scope.node(count);
        let unread = Self { block, list: count.clone(), conditions: Vec::new(), follows: None };
        unread.read(&count, &Fuel::default())
    }

    /// Follows `count` through locals, conditions and other blocks to the list.
    fn read(mut self, count: &BoundExpr<'p>, fuel: &Fuel) -> Option<Self> {
        let (count, scope) = (count.unwrapped(), count.scope);
        let is_zero = |expr: &Expr| matches!(expr.unwrapped().kind, ExprKind::Number(0.0));
        let next = if let ExprKind::Conditional(parts) = &count.expr.kind {
            let test = Code::of(&count.child(&parts[0]).unwrapped());
            let (condition, rest) = match &**parts {
                [_, rest, zero] if is_zero(zero) => (test, rest),
                [_, zero, rest] if is_zero(zero) => (test.not(), rest),
                _ => return None,
            };
            if !self.conditions.contains(&condition) {
                self.conditions.push(condition);
            }
            count.child(rest)
        } else if let Some([list]) = count.expr.arguments_of("length") {
            let list = count.child(list).unwrapped();
            let Some(other) = instances_of(&list) else { return Some(Self { list, ..self }) };
            self.follows.get_or_insert(other);
            scope.node(other.argument("count")?)
        } else {
            local_behind(&count)?
        };
        fuel.step(|| self.read(&next, fuel))?
    }

    /// What decides whether it has instances at all.
    pub fn condition(&self) -> Option<Code> {
        self.conditions.iter().cloned().reduce(|all, next| all.and(&next))
    }

    fn reads_list(&self) -> bool {
        let list = Code::of(&self.list);
        all_arguments(self.block).into_iter().any(|argument| {
            let (node, mut found) = (self.list.scope.node(argument), false);
            argument.value().walk(&mut |expr, _| {
                found |= element_read(&node.child(expr), &list).is_some();
                !found
            });
            found
        })
    }

    fn goes_with(&self, other: &Self) -> bool {
        let refers = |from: &Self, to: &Self| {
            let references = references_of(self.list.module(), from.block);
            references.iter().any(
                |it| matches!(it.referent, Referent::Block(block) if block.index == to.block.index),
            )
        };
        refers(self, other)
            || refers(other, self)
            || other.follows.is_some_and(|it| it.index == self.block.index)
    }
}

/// The definition of the local, or of the part of one, that `node` refers to.
pub fn local_behind<'p>(node: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
    match Upstream::of(node)? {
        (Upstream::Local(_, definition), []) => Some(definition),
        (Upstream::Local(..), _) => node.definition().filter(|part| part.scope == node.scope),
        _ => None,
    }
}

/// If `node` is `list[count.index]` or `element(list, count.index)`, the steps that follow.
pub fn element_read<'p>(node: &BoundExpr<'p>, list: &Code) -> Option<&'p [Step]> {
    if let Some(picked) = picked_by_index(node.expr) {
        return (Code::of(&node.child(picked)) == *list).then_some(&[]);
    }
    let ExprKind::Traversal(_, steps) = &node.expr.kind else { return None };
    let at = steps.iter().position(|step| {
        matches!(&step.kind, StepKind::Index(index) if is_count_index(index))
            && Code::before_step(node, step) == *list
    })?;
    // After `[*]`, an index is into each element.
    (!steps[..at].iter().any(|step| matches!(step.kind, StepKind::Splat))).then(|| &steps[at + 1..])
}

/// The `xs` of `element(xs, count.index)`.
pub fn picked_by_index(expr: &Expr) -> Option<&Expr> {
    // Parentheses around the call are an expression of their own, and stay.
    match expr.arguments_of("element").filter(|_| std::ptr::eq(expr, expr.unwrapped()))? {
        [list, index] if is_count_index(index) => Some(list),
        _ => None,
    }
}

pub fn is_count_index(expr: &Expr) -> bool {
    matches!(expr.unwrapped().as_reference(), Some(("count", [step])) if step.attribute().is_some_and(|it| it == "index"))
}

/// The counted block that `node` has one element for each instance of.
pub fn instances_of<'p>(node: &BoundExpr<'p>) -> Option<&'p Declaration> {
    let reference = node.reference()?;
    let Referent::Block(block) = reference.referent else { return None };
    let is_whole = match reference.rest.split_first() {
        None => true,
        Some((first, later)) => first.is_splat() && later.iter().all(|it| it.attribute().is_some()),
    };
    (is_whole && block.argument("count").is_some()).then_some(block)
}
