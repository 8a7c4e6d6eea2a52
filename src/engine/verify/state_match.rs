//! Whether a state is the one that its deployment's configuration and inputs made.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::comparison::Comparison;
use super::impact::Impact;
use super::scenario_check::ScenarioCheck;
use crate::eval::value::Value;
use crate::eval::{Inputs, Plan, Scope, Stage, World};
use crate::rewrite::Risk;
use crate::semantic::NodeSet;
use crate::workspace::{Address, BlockId, Declaration, State};

/// What speaks against trusting the moves of `blocks` that `comparison` found with `state`.
pub fn risks(
    check: &ScenarioCheck<'_>,
    impact: &Impact,
    blocks: &BTreeSet<&BlockId>,
    state: &Arc<State>,
    comparison: &Comparison,
) -> Vec<Risk> {
    let paired: BTreeSet<&str> = comparison.pairs.iter().map(|pair| &*pair.deployed_at).collect();
    let (mut unpaired, mut holds_any, mut undeclared) = (BTreeSet::new(), false, None);
    let root = check.scenario.root();
    for address in state.instances.values().map(|it| &it.address).filter(|it| it.is_managed()) {
        if !check.original.may_declare(root, address) {
            undeclared.get_or_insert_with(|| address.without_keys());
        }
        for (depth, (module, block)) in
            check.original.blocks_along(root, address).iter().enumerate()
        {
            let (id, instance) =
                (BlockId::of(module, block), Address(address.0[..=depth].to_vec()));
            if blocks.contains(&id) && impact.changes_value(&instance.without_keys().to_string()) {
                holds_any = true;
                unpaired.extend((!paired.contains(&*instance.to_string())).then_some(id));
            }
        }
    }
    let left_behind = |block: &BlockId| match (
        comparison.unverified.contains(block),
        &block.address,
    ) {
        (true, block) => Risk {
            reason: format!(
                "The state holds `{block}`, but its keys rest on a value that tffix cannot read, so no `moved` blocks are written."
            ),
            resolved_by_flag: Some("--var-file FILE".to_owned()),
        },
        (false, block) => Risk::new(format!(
            "The state holds instances of `{block}` that the configuration does not make from it, and they get no `moved` block."
        )),
    };
    let mut risks: Vec<_> = unpaired.iter().map(left_behind).collect();
    if let Some(other) = undeclared.filter(|_| !holds_any) {
        risks.push(Risk::new(format!("The state has nothing to move, and has `{other}`, which the configuration lacks. It may be another root's.")));
    }
    if risks.is_empty() {
        risks.extend(other_input(check, impact, blocks, state).map(|argument| Risk {
            reason: format!("The state was applied with other inputs, by its value of `{argument}`, so the `moved` blocks may name the wrong keys."),
            resolved_by_flag: Some("--var-file FILE".to_owned()),
        }));
    }
    risks
}

/// An argument, of `blocks` or upstream of them, to which the inputs give another value than the state.
fn other_input(
    check: &ScenarioCheck<'_>,
    impact: &Impact,
    blocks: &BTreeSet<&BlockId>,
    state: &Arc<State>,
) -> Option<String> {
    let upstream = impact.awaited_by(blocks.iter().flat_map(|block| impact.addresses_of(block)));
    let deployment = &check.scenario.deployment;
    let stage = Stage::Deployed(Arc::clone(state));
    let world = World { deployed_at: Arc::clone(check.deployed_at), ..World::at(stage) };
    let without = World { inputs: Inputs::Overridable, ..world.clone() };
    let without = Plan::new(check.edit.before, &deployment.without_inputs(), without);
    // Any other argument differs because the code was edited, which changes no key.
    let mut from_inputs = BTreeSet::new();
    for_each_resource(&without, &upstream, &mut |scope, block| {
        for instance in &scope.expansion(block).instances {
            let arguments = scope.arguments(block, instance, None).into_iter();
            let open = arguments.filter(|(_, value)| !value.is_wholly_known());
            from_inputs
                .extend(open.map(|(name, _)| format!("{}.{name}", scope.static_address(block))));
        }
    });
    let mut found = None;
    for_each_resource(
        &Plan::new(check.edit.before, deployment, world),
        &upstream,
        &mut |scope, block| {
            for instance in &scope.expansion(block).instances {
                let address = scope.deployed_instance_address(block, &instance.key);
                let Some(deployed) = state.instances.get(&address) else { continue };
                for (name, value) in scope.arguments(block, instance, None) {
                    let argument = format!("{}.{name}", scope.static_address(block));
                    if deployed
                        .attributes
                        .get(&*name)
                        .is_some_and(|stored| contradicts(&value, stored))
                        && from_inputs.contains(&argument)
                        && !ignores_changes(block, &name)
                    {
                        found.get_or_insert(argument);
                    }
                }
            }
        },
    );
    found
}

fn for_each_resource<'p>(
    plan: &'p Plan,
    among: &NodeSet<'_>,
    visit: &mut impl FnMut(Scope<'p>, &'p Declaration),
) {
    plan.top().for_each_scope(&mut |scope| {
        for block in scope.module().declarations_of("resource") {
            plan.context.renew_allowance();
            if among.contains(&scope.static_address(block)) {
                visit(scope, block);
            }
        }
    });
}

/// Providers change the case of a word, the layout of a document and the order of a list, and may
/// store a name as a longer path or a secret as its hash.
fn contradicts(configured: &Value, stored: &Json) -> bool {
    match (stored, configured.as_str()) {
        _ if configured.marks.secret => false,
        (Json::String(stored), Some(text)) => {
            let [stored, text] = [stored, text].map(|it| it.trim_end_matches('.').to_lowercase());
            let is_path_to = |long: &str, short: &str| {
                long.strip_suffix(short)
                    .is_some_and(|path| path.is_empty() || path.ends_with(['/', ':']))
            };
            !text.contains(['\n', '{'])
                && !is_path_to(&stored, &text)
                && !is_path_to(&text, &stored)
        }
        (Json::Object(fields), _) => {
            configured.entries().into_iter().flatten().any(|(name, value)| {
                fields.get(name.as_str()).is_some_and(|stored| contradicts(value, stored))
            })
        }
        (Json::Number(stored), _) => {
            configured.as_number().is_some_and(|it| Some(it) != stored.as_f64())
        }
        _ => false,
    }
}

pub fn ignores_changes(block: &Declaration, name: &str) -> bool {
    let mut is_ignored = false;
    for (_, nested) in block.nested_blocks().iter().filter(|(_, it)| it.kind == "lifecycle") {
        if let Some(list) = nested.body.attribute("ignore_changes") {
            list.value.walk(&mut |entry, _| {
                let first = entry.as_str().or(entry.as_reference().map(|(first, _)| first));
                is_ignored |= first.is_some_and(|first| first == name || first == "all");
                true
            });
        }
    }
    is_ignored
}
