//! A copy of a download has another `path.module`, which verification in place does not show.

use super::scenario_check::ScenarioCheck;
use crate::eval::value::Value;
use crate::eval::{Plan, Stage, World};
use crate::workspace::relative;

/// For a resource whose argument holds the path of a download that the edit copies, a sentence.
pub fn path_in_argument(check: &ScenarioCheck<'_>) -> Option<String> {
    let (tree, deployment) = (check.edit.before, &check.scenario.deployment);
    let edited = check.edit.candidates.iter().flat_map(|candidate| candidate.modules(tree));
    let packages = edited.filter_map(|id| tree.package_of(&tree.module(id).dir));
    let top = &tree.module(deployment.root.module).dir;
    let paths = Vec::from_iter(packages.map(|package| relative(&package.dir, top)));
    paths.first()?;
    let plan = Plan::new(tree, deployment, World::at(Stage::SimulatedApply { reversed: false }));
    let mut found = None;
    plan.top().for_each_scope(&mut |scope| {
        for block in scope.module().declarations_of("resource") {
            plan.context.renew_allowance();
            for instance in &scope.expansion(block).instances {
                let mut arguments = scope.arguments(block, instance, None).into_iter();
                if let Some((name, _)) = arguments.find(|(_, value)| holds_any(value, &paths)) {
                    found.get_or_insert((name, scope.static_address(block)));
                }
            }
        }
    });
    let (name, address) = found?;
    Some(format!(
        "The `{name}` of `{address}` holds the module's path, which changes with the copy."
    ))
}

fn holds_any(value: &Value, paths: &[String]) -> bool {
    value.as_str().is_some_and(|text| paths.iter().any(|path| text.contains(path)))
        || value.parts().any(|part| holds_any(part, paths))
}
