//! The way from a value to an element of it.

use smol_str::SmolStr;

use crate::eval::step_name;
use crate::syntax::{Expr, ExprKind, Step, StepKind};

#[derive(Clone, PartialEq)]
pub enum PathStep {
    Key(SmolStr),
    AnyElement,
}

pub fn step_of(index: &Expr) -> PathStep {
    match &index.unwrapped().kind {
        ExprKind::String(name) => PathStep::Key(name.clone()),
        ExprKind::Number(place) => PathStep::Key(place.to_string().into()),
        _ => PathStep::AnyElement,
    }
}

/// The way through `steps` and then `path`. A splat takes its element from the start of `path`.
pub(super) fn joined(steps: &[Step], path: &[PathStep]) -> Option<Vec<PathStep>> {
    let (mut keys, mut path, mut in_legacy_splat) = (Vec::new(), path, false);
    let mut splats = 0;
    for step in steps {
        match &step.kind {
            StepKind::Splat | StepKind::LegacySplat => {
                in_legacy_splat = matches!(step.kind, StepKind::LegacySplat);
                splats += 1;
                keys.push(PathStep::AnyElement);
            }
            StepKind::Index(_) if std::mem::take(&mut in_legacy_splat) => splats -= 1,
            StepKind::Index(index) => keys.push(step_of(index)),
            StepKind::LegacyIndex(place) => keys.push(PathStep::Key(place.to_string().into())),
            StepKind::Attribute(_) => keys.push(PathStep::Key(step_name(step)?.clone())),
        }
    }
    path = path.get(splats..)?;
    Some([&keys[..], path].concat())
}
