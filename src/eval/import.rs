//! Resources that an `import` block brings in: they exist already, so a plan knows all of them.

use super::{BoundExpr, Scope};
use crate::syntax::{Step, StepKind};
use crate::workspace::{Declaration, InstanceKey};

impl<'p> Scope<'p> {
    /// A key that tffix cannot work out is taken to match.
    pub(super) fn is_imported(self, block: &'p Declaration, key: &InstanceKey) -> bool {
        let top = self.plan.top();
        top.module().declarations_of("import").any(|import| {
            let Some(to) = import.argument("to") else { return false };
            let Some((first, steps)) = to.value().as_reference() else { return false };
            let names: Vec<&str> = std::iter::once(first)
                .chain(steps.iter().filter_map(|step| Some(step.attribute()?.as_str())))
                .collect();
            if names.join(".") != self.static_address(block) {
                return false;
            }
            let address = format!("{}{key}", self.address(block));
            top.expansion(import).instances.iter().any(|instance| {
                let node = BoundExpr::new(top, to, instance.bindings.clone());
                let target: Option<String> = steps.iter().map(|it| step_text(&node, it)).collect();
                let is_it = |target: String| format!("{first}{target}") == address;
                target.is_none_or(is_it) || super::is_synthetic_instance(&address)
            })
        })
    }
}

fn step_text<'p>(node: &BoundExpr<'p>, step: &'p Step) -> Option<String> {
    let StepKind::Index(index) = &step.kind else { return Some(format!(".{}", step.attribute()?)) };
    let value = node.child(index).value().ok()?;
    let key = match value.as_number() {
        Some(index) => InstanceKey::Index(index as usize),
        None => InstanceKey::Name(value.as_str()?.into()),
    };
    Some(key.to_string())
}
