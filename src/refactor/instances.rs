//! All the instances of a plan.

use crate::eval::value::made_up_key;
use crate::eval::{Attributes, Instance, Meta, Plan, Scope};
use crate::workspace::{Address, Declaration, InstanceKey, Target, providers_of};

/// Of a resource, a data source or a call.
pub struct Planned<'p> {
    pub address: Address,
    pub scope: Scope<'p>,
    pub block: &'p Declaration,
    pub instance: Instance,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Exact,
    /// tffix cannot tell the keys of its block.
    Synthetic,
    /// Its block has no instance here. This stands for those that other inputs give it.
    SwitchedOff,
}

/// Each call comes before what is in it.
pub fn instances(plan: &Plan) -> Vec<Planned<'_>> {
    let mut found = Vec::new();
    plan.top().for_each_scope(&mut |scope| {
        let has_instances =
            |it: &&Declaration| matches!(it.kind(), "resource" | "data" | "ephemeral" | "module");
        for block in scope.module().declarations().iter().filter(has_instances) {
            plan.context.renew_allowance();
            let expansion = scope.expansion(block);
            let planned = |instance: Instance, certainty| {
                let address = scope.instance_address(block, &instance.key);
                Planned { address, scope, block, instance, certainty }
            };
            let certainty =
                if expansion.is_exact() { Certainty::Exact } else { Certainty::Synthetic };
            found.extend(expansion.instances.iter().map(|it| planned(it.clone(), certainty)));
            if expansion.instances.is_empty() {
                let key = match expansion.meta {
                    Some(Meta::Count) => InstanceKey::Index(0),
                    Some(Meta::ForEach) => InstanceKey::Name(made_up_key(0)),
                    Some(Meta::Enabled) | None => InstanceKey::None,
                };
                found.push(planned(Instance { key, ..Instance::single() }, Certainty::SwitchedOff));
            }
        }
    });
    found
}

impl Planned<'_> {
    pub fn is_on(&self) -> bool {
        self.certainty != Certainty::SwitchedOff
    }

    /// Whether it is a call whose own instances are in the plan too.
    pub fn has_contents(&self) -> bool {
        self.block.kind() == "module"
            && self.is_on()
            && matches!(self.scope.target(self.block), Target::Module(_))
    }

    pub fn configuration(&self) -> Attributes {
        self.scope.plan.context.renew_allowance();
        self.scope.configuration(self.block, &self.instance)
    }

    /// The `provider` blocks that it uses.
    pub fn providers(&self) -> String {
        let addresses =
            providers_of(self.block).into_iter().map(|it| self.scope.provider_address(it));
        Vec::from_iter(addresses).join(" ")
    }
}
