//! An argument of `try` or `can`, split where it may first fail.

use crate::eval::BoundExpr;
use crate::rewrite::Code;
use crate::semantic::{Fuel, StaticType, TypeKind};
use crate::syntax::Step;

/// Any other expression is one with no steps.
pub struct Traversal<'p> {
    node: BoundExpr<'p>,
    /// The code before `steps`, and its type.
    pub start: Code,
    pub start_type: StaticType,
    /// From the first that may fail.
    pub steps: Vec<TypedStep<'p>>,
    /// It cannot fail, even if a literal that it reads is edited.
    pub is_infallible: bool,
}

pub struct TypedStep<'p> {
    pub step: &'p Step,
    /// The type of what it is taken from, and of what it gives.
    pub container: StaticType,
    pub result: StaticType,
    /// It succeeds whenever the steps before it do.
    is_certain: bool,
}

impl<'p> Traversal<'p> {
    pub fn of(node: &BoundExpr<'p>, fuel: &Fuel) -> Self {
        let (mut ty, written) = StaticType::of_start(node, fuel);
        let (mut start_type, mut steps) = (ty.clone(), Vec::new());
        for step in written {
            let is_certain =
                StaticType { is_infallible: true, ..ty.clone() }.after(step).is_infallible
                    && !matches!(ty.kind, TypeKind::Literal(_));
            let result = ty.after(step);
            if steps.is_empty() && is_certain && ty.is_infallible {
                start_type = result.clone();
            } else {
                steps.push(TypedStep { step, container: ty, result: result.clone(), is_certain });
            }
            ty = result;
        }
        let (start, is_infallible) = match steps.first() {
            Some(first) => (
                Code::before_step(node, first.step),
                steps.iter().any(|it| it.step.is_splat())
                    && StaticType::of(node, fuel).is_infallible,
            ),
            None => (Code::of(node), start_type.is_infallible),
        };
        Self { node: node.clone(), start, start_type, steps, is_infallible }
    }

    pub fn has_splat(&self) -> bool {
        self.steps.iter().any(|it| it.step.is_splat())
    }

    /// The steps through the last one that may fail.
    pub fn fallible_steps(&self) -> &[TypedStep<'p>] {
        let last = self.steps.iter().rposition(|it| !it.is_certain);
        &self.steps[..last.map_or(0, |last| last + 1)]
    }

    /// The code that `step` is taken from.
    pub fn before(&self, step: &TypedStep<'p>) -> Code {
        Code::before_step(&self.node, step.step)
    }

    /// `code`, followed by all the steps but the first.
    pub fn with_later_steps(&self, code: &Code) -> Code {
        let later = self.steps.iter().skip(1).map(|it| std::slice::from_ref(it.step));
        later.fold(code.clone(), |code, step| code.then_steps(&self.node, step))
    }
}
