//! Guesses about a module that tffix cannot see. A verdict that rests on one is only a warning.

use smol_str::SmolStr;

use super::results::OtherResults;
use super::value::{Assumption, Cause, Type, Value};
use super::{BoundExpr, Instance, Scope};
use crate::workspace::Declaration;

/// Words in the source of a module that only looks things up or works them out.
const CREATES_NOTHING: [&str; 10] = [
    "label",
    "naming",
    "context",
    "remote-state",
    "metadata",
    "kops-data",
    "yaml",
    "utils",
    "regions",
    "subnets/cidr",
];
/// Arguments by which published modules are switched off.
const SWITCHES: [&str; 2] = ["create", "enabled"];
/// Identifiers of what is there before any module is.
const STANDING: [&str; 7] = [
    "account_id",
    "project_id",
    "org_id",
    "organization_id",
    "subscription_id",
    "tenant_id",
    "availability_zone_id",
];
/// Its `*_subnets` outputs are lists of ids, though its inputs of those names are address ranges.
const AWS_VPC: [&str; 2] = ["terraform-aws-modules/vpc/aws", "/terraform-aws-vpc"];

#[derive(Debug)]
pub(super) struct Call {
    inputs: Vec<SmolStr>,
    is_aws_vpc: bool,
}

impl Call {
    pub fn of(call: &Declaration) -> Self {
        let inputs = call.arguments().iter().map(|argument| argument.name().into()).collect();
        Self { inputs, is_aws_vpc: source_has(call, &AWS_VPC) }
    }

    /// Only an output that is named like a new identifier is taken to be computed.
    pub fn output(&self, others: &OtherResults, name: &str) -> Value {
        let echoes = self.inputs.iter().any(|input| input == name);
        let is_standing = STANDING.iter().any(|it| name.trim_end_matches('s').ends_with(it));
        let last_word = name.rsplit('_').next().filter(|_| !echoes && !is_standing);
        if matches!(last_word, Some("id" | "arn")) {
            return others.unknown(name, Type::String, others.cause);
        }
        let is_list = matches!(last_word, Some("ids" | "arns"))
            || self.is_aws_vpc && name.ends_with("_subnets");
        let unread = others.unknown(name, Type::Any, Cause::Unread);
        match unread.opaque_origin() {
            Some(origin) if is_list && others.cause == Cause::Guessed => {
                let element = |at: usize| {
                    others.unknown(&format!("{name}[{at}]"), Type::String, others.cause)
                };
                Value::list(vec![element(0), element(1)]).assuming(&Assumption::new(origin, true))
            }
            _ => unread,
        }
    }
}

impl<'p> Scope<'p> {
    pub(super) fn seems_to_create(self, call: &'p Declaration, instance: &Instance) -> bool {
        let mut switches = SWITCHES.iter().filter_map(|name| call.argument(name));
        let is_off = |switch| {
            let value = BoundExpr::new(self, switch, instance.bindings.clone()).value();
            value.is_ok_and(|value| value.as_bool() == Some(false))
        };
        !source_has(call, &CREATES_NOTHING) && !switches.any(is_off)
    }
}

fn source_has(call: &Declaration, words: &[&str]) -> bool {
    call.source().is_some_and(|source| words.iter().any(|word| source.contains(word)))
}
