//! Every row of the tables measured with real Terraform, through a real [`Plan`].

use std::sync::Arc;

use super::OLD;
use crate::eval::{Meta, Plan, Scope, World};
use crate::workspace::Fixture;
use crate::workspace::{Declaration, Deployment, InstanceKey, Version};

const PRELUDE: &str = include_str!("../../../../tests/data/plan-time/prelude.tf");
const TABLES: [&str; 2] = [
    include_str!("../../../../tests/data/plan-time/expressions.tsv"),
    include_str!("../../../../tests/data/plan-time/more-expressions.tsv"),
];

#[test]
fn agrees_with_terraform_1_15() {
    assert_agreement(Version::CURRENT, 2);
}

#[test]
fn agrees_with_terraform_1_5() {
    assert_agreement(OLD, 3);
}

fn assert_agreement(version: Version, column: usize) {
    let lines = TABLES.iter().flat_map(|table| table.lines().skip(1));
    let rows: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
    let block = |(at, row): (usize, &Vec<&str>)| {
        format!("resource \"terraform_data\" \"row{at}\" {{\n  {} = {}\n}}\n", row[0], row[1])
    };
    let blocks: String = rows.iter().enumerate().map(block).collect();
    let fixture = Fixture::new(&[("prelude.tf", PRELUDE), ("rows.tf", &blocks)]);
    let mut workspace = fixture.load();
    assert_eq!(workspace.problems, []);
    let group = workspace.groups.remove(0);
    let deployment = Deployment::of_module(group.tree.modules().next().unwrap(), version);
    let plan = Plan::new(&Arc::new(group.tree), &deployment, World::default());

    let mut disagreements = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        plan.context.renew_allowance();
        let name = format!("row{at}");
        let block = plan.top().module().declaration("resource", &["terraform_data", &name]);
        let expected = row[column];
        let found = verdict(plan.top(), block.unwrap());
        if found != expected {
            disagreements.push(format!("{}\n    gives {found}\n    not   {expected}", row[1]));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// As the tables have it: `unknown`, the count, or the keys.
fn verdict<'p>(scope: Scope<'p>, block: &'p Declaration) -> String {
    let expansion = scope.expansion(block);
    let key = |key: &InstanceKey| match key {
        InstanceKey::Name(name) => name.to_string(),
        other => other.to_string(),
    };
    match scope.fault(block) {
        Some(fault) => if fault.doubt.is_some() { "doubtful" } else { "unknown" }.into(),
        None if expansion.invalid => "invalid".into(),
        None if !expansion.is_exact() => "opaque".into(),
        None if expansion.meta == Some(Meta::Count) => expansion.instances.len().to_string(),
        None => Vec::from_iter(expansion.instances.iter().map(|it| key(&it.key))).join(","),
    }
}
