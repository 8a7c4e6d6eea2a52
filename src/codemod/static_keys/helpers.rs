//! The helper inputs by which a caller gives static keys, and the inputs that they are about.

use std::collections::BTreeSet;

use crate::eval::{BoundExpr, HelperKind, Reference, Referent};
use crate::rewrite::HelperInput;
use crate::syntax::ExprKind;
use crate::workspace::{Declaration, ModuleId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Helper {
    /// Further elements of a list or set, by key.
    MoreElements,
    /// All of its elements again, by key.
    SameElements,
    /// A key for each element of a list.
    ListedKeys,
    /// For each new key of a map, the old one.
    MappedKeys,
    /// The key for one string.
    Key,
    /// Keys by name or position.
    OptIn,
}

/// `var.name`, or an attribute of it.
pub struct Input<'p> {
    pub node: BoundExpr<'p>,
    pub variable: &'p Declaration,
    /// `name`, or `name.attribute`.
    pub path: String,
}

impl<'p> Input<'p> {
    pub fn at(node: &BoundExpr<'p>) -> Option<Self> {
        let mut input = Self::around(node)?;
        for step in node.reference()?.rest {
            input.path = format!("{}.{}", input.path, step.attribute()?);
        }
        Some(input)
    }

    /// The whole variable that `node` reads from.
    pub fn around(node: &BoundExpr<'p>) -> Option<Self> {
        let Reference { referent: Referent::Variable(name), .. } = node.reference()? else {
            return None;
        };
        let variable = node.module().declaration("variable", &[name])?;
        Some(Self { node: node.unwrapped(), variable, path: name.to_string() })
    }

    pub fn is_whole(&self) -> bool {
        self.path == self.variable.name()
    }

    pub fn defaults_to_empty(&self) -> bool {
        let default = self.variable.argument("default").map(|default| &default.value().kind);
        matches!(default, Some(ExprKind::Tuple(items)) if items.is_empty())
    }

    pub fn helper(&self, helper: Helper) -> HelperInput {
        let path = &self.path;
        let (kind, description) = match helper {
            Helper::MoreElements => (
                HelperKind::ElementsByKey,
                format!(
                    "Like `{path}`, for values that are known only after apply: a map from a static key to each."
                ),
            ),
            Helper::SameElements => (
                HelperKind::ElementsByKey,
                format!(
                    "All of `{path}` again, as a map with static keys. Set it when a value is known only after apply."
                ),
            ),
            Helper::ListedKeys => (
                HelperKind::ListedKeys,
                format!(
                    "A static key for each of `{path}`, in order. Set it when a value is known only after apply."
                ),
            ),
            Helper::MappedKeys => (
                HelperKind::MappedKeys,
                format!(
                    "A map from static keys to the keys of `{path}`. Set it when one is known only after apply."
                ),
            ),
            Helper::Key => (
                HelperKind::Key,
                format!("A static key for `{path}`. Set it when that is known only after apply."),
            ),
            Helper::OptIn => (
                HelperKind::StaticKeys,
                format!(
                    "Whether to key instances by name or position. Set it when `{path}` holds values that are known only after apply."
                ),
            ),
        };
        HelperInput::about(path, kind, description)
    }
}

/// The inputs that some call in a plan passes an apply-time value.
struct UnknownInputs(BTreeSet<(ModuleId, String)>);

pub fn is_unknown_for_another_caller(node: &BoundExpr<'_>) -> bool {
    let Some(input) = Input::at(node).filter(Input::is_whole) else { return false };
    let top = node.scope.plan.top();
    let unknown = top.studied(|| {
        let mut found = BTreeSet::new();
        top.for_each_scope(&mut |scope| {
            let is_unknown =
                |name: &&str| scope.passed(name).is_some_and(|it| it.holds_apply_time());
            let names = scope.module().declarations_of("variable").map(Declaration::name);
            found.extend(names.filter(is_unknown).map(|name| (scope.module().id, name.to_owned())));
        });
        UnknownInputs(found)
    });
    unknown.0.contains(&(node.module().id, input.path))
}
