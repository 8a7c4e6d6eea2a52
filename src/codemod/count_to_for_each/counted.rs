//! Recognises the blocks that are counted by one list.

use crate::codemod::code::{operand, same_code};
use crate::eval::{BoundExpr, Referent, Scope, references_of};
use crate::semantic::all_arguments;
use crate::syntax::{BinaryOperator, Expr, ExprKind, Span, Step, StepKind, UnaryOperator};
use crate::workspace::Declaration;

/// How many locals, conditions and other blocks a count is followed through.
const MOST_STEPS: usize = 12;

/// Blocks whose instances go in step with the elements of one list.
pub struct Family<'p> {
    pub list: BoundExpr<'p>,
    /// In source order.
    pub elements: Vec<Counted<'p>>,
}

pub struct Counted<'p> {
    pub block: &'p Declaration,
    list: BoundExpr<'p>,
    /// The code that decides whether it has instances at all.
    pub condition: Option<String>,
    /// The block whose instances it counts, where it does not count the list itself.
    follows: Option<&'p Declaration>,
}

impl<'p> Family<'p> {
    /// The family of `block`, if that is its first and some block reads the list by index.
    pub fn led_by(scope: Scope<'p>, block: &'p Declaration) -> Option<Self> {
        let list = Counted::of(scope, block)?.list;
        let counted = scope.module().declarations().iter().filter_map(|it| Counted::of(scope, it));
        let mut rest: Vec<_> =
            counted.filter(|it| same_code(it.list.text(), list.text())).collect();
        let mut elements: Vec<_> = rest.extract_if(.., |it| it.reads_list()).collect();
        while let Some(place) =
            rest.iter().position(|it| elements.iter().any(|known| known.goes_with(it)))
        {
            elements.push(rest.remove(place));
        }
        elements.sort_by_key(|element| element.block.index);
        (elements.first()?.block.index == block.index).then_some(Self { list, elements })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &'p Declaration> {
        self.elements.iter().map(|element| element.block)
    }

    /// The block that `element` can take its keys from, as it needs nothing else of the list.
    pub fn chained_to(&self, element: &Counted<'p>) -> Option<&'p Declaration> {
        let leader = &self.elements[self.place_of(element.follows?)?];
        (leader.condition == element.condition && !element.reads_list()).then_some(leader.block)
    }

    pub fn place_of(&self, block: &Declaration) -> Option<usize> {
        self.blocks().position(|element| element.index == block.index)
    }
}

impl<'p> Counted<'p> {
    fn of(scope: Scope<'p>, block: &'p Declaration) -> Option<Self> {
        let count = block
            .argument("count")
            .filter(|_| matches!(block.kind(), "resource" | "data" | "module"))?;
        let (mut node, mut conditions, mut follows) = (scope.node(count), Vec::new(), None);
        for _ in 0..MOST_STEPS {
            node = node.unwrapped();
            let is_zero = |expr: &Expr| matches!(expr.unwrapped().kind, ExprKind::Number(0.0));
            node = match &node.expr.kind {
                ExprKind::Conditional(parts) => {
                    let (test, is_on) = (node.child(&parts[0]).unwrapped(), is_zero(&parts[2]));
                    let condition = if is_on { test.text().to_owned() } else { negated(&test) };
                    conditions.extend((!conditions.contains(&condition)).then_some(condition));
                    node.child(
                        (is_on || is_zero(&parts[1])).then(|| &parts[if is_on { 1 } else { 2 }])?,
                    )
                }
                ExprKind::Call(call) if call.name == "length" && !call.expands => {
                    let list = node.child(call.arguments.first()?).unwrapped();
                    match instances_of(&list) {
                        Some(other) => {
                            follows = follows.or(Some(other));
                            scope.node(other.argument("count")?)
                        }
                        None => {
                            return Some(Self {
                                block,
                                list,
                                condition: all_of(&conditions),
                                follows,
                            });
                        }
                    }
                }
                _ => match node.reference()? {
                    local if matches!(local.referent, Referent::Local(_)) => {
                        node.definition().filter(|it| it.scope == scope)?
                    }
                    _ => return None,
                },
            };
        }
        None
    }

    fn reads_list(&self) -> bool {
        all_arguments(self.block).into_iter().any(|argument| {
            let (node, mut found) = (self.list.scope.node(argument), false);
            argument.value().walk(&mut |expr, _| {
                found |= element_read(&node.child(expr), self.list.text()).is_some();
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

/// If `node` is `list[count.index]` or `element(list, count.index)`, the steps that follow.
pub fn element_read<'p>(node: &BoundExpr<'p>, list: &str) -> Option<&'p [Step]> {
    if let Some(picked) = picked_by_index(node.expr) {
        return same_code(node.child(picked).unwrapped().text(), list).then_some(&[]);
    }
    let ExprKind::Traversal(_, steps) = &node.expr.kind else { return None };
    let at = steps.iter().position(|step| {
        let before = node.file().slice(Span::new(node.expr.span.start, step.span.start));
        matches!(&step.kind, StepKind::Index(index) if is_count_index(index))
            && same_code(before, list)
    })?;
    // After `[*]`, an index is into each element.
    (!steps[..at].iter().any(|step| matches!(step.kind, StepKind::Splat))).then(|| &steps[at + 1..])
}

/// The `xs` of `element(xs, count.index)`.
pub fn picked_by_index(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    match &*call.arguments {
        [list, index] if call.name == "element" && is_count_index(index) => Some(list),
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
        Some((first, later)) => {
            matches!(first.kind, StepKind::Splat | StepKind::LegacySplat)
                && later.iter().all(|it| it.attribute().is_some())
        }
    };
    (is_whole && block.argument("count").is_some()).then_some(block)
}

fn negated(test: &BoundExpr<'_>) -> String {
    let compared = |sides: &[Expr; 2], sign| {
        format!("{} {sign} {}", test.child(&sides[0]).text(), test.child(&sides[1]).text())
    };
    match &test.expr.kind {
        ExprKind::Unary(UnaryOperator::Not, inner) => {
            test.child(inner).unwrapped().text().to_owned()
        }
        ExprKind::Binary(BinaryOperator::Equal, sides) => compared(sides, "!="),
        ExprKind::Binary(BinaryOperator::NotEqual, sides) => compared(sides, "=="),
        _ => format!("!{}", operand(test.text())),
    }
}

fn all_of(conditions: &[String]) -> Option<String> {
    let conjunct = |code: &String| {
        if code.contains("||") || code.contains(['?', '\n']) { operand(code) } else { code.clone() }
    };
    match conditions {
        [] => None,
        [only] => Some(crate::codemod::code::branch(only)),
        _ => Some(conditions.iter().map(conjunct).collect::<Vec<_>>().join(" && ")),
    }
}
