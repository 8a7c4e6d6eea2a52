//! Sets an input that a download already offers, by which a plan can tell its instances.
//!
//! Each file here makes proposals from the types of the variables alone. A trial keeps those after
//! which the block plans, with the instances that it had.

mod computed;
mod flag;
mod list;

use crate::codemod::definition::Codemod;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault};
use crate::rewrite::plan_time::{Deriver, Property};
use crate::rewrite::{
    Attempt, Code, Decline, Effects, FixBuilder, Proposal, Settings, Trial, any_proposal,
};
use crate::semantic::{Fuel, OwnCall};
use crate::workspace::Declaration;

pub static CODEMOD: Codemod = Codemod {
    name: "existing-input",
    summary: "Set an input that a downloaded module offers for apply-time values",
    manual: include_str!("../../../codemods/existing-input/README.md"),
    opt_in: false,
    repair: Some(repair),
    fallback: None,
    inspection: None,
    rules: None,
};

const MOST_PROPOSALS: usize = 4;

/// The call, and the argument by which the apply-time value gets in.
struct Carrier<'a, 'p> {
    own: OwnCall<'a, 'p>,
    variable: &'p Declaration,
    passed: BoundExpr<'p>,
    settings: Settings,
}

fn repair(fault: &Fault<'_>, settings: Settings) -> Attempt {
    let own = OwnCall::of(fault).ok_or(Decline::NotApplicable)?;
    let (variable, passed) = own.carrier().ok_or(Decline::NotApplicable)?;
    let carrier = Carrier { own, variable, passed, settings };
    let values = carrier.own.unset_and_deciding().into_iter().flat_map(|input| {
        let values = match carrier.type_of(input) {
            Type::Bool => flag::values(&carrier),
            Type::Number => Vec::from_iter(carrier.derived(&Property::Length)),
            ty if ty.is_sequence() => list::values(&carrier, input),
            _ => Vec::new(),
        };
        values.into_iter().map(move |value| (input, value))
    });
    let works = |proposal: &Proposal| {
        Trial::of(fault, &proposal.changes).is_some_and(|it| it.makes_the_same(fault.block))
    };
    let set = values.filter_map(|(input, value)| carrier.setting(input, &value).ok()).filter(works);
    any_proposal(set.take(MOST_PROPOSALS).chain(computed::proposals(&carrier)).map(Ok))
}

impl<'p> Carrier<'_, 'p> {
    /// That of its default, if it declares none.
    fn type_of(&self, input: &'p Declaration) -> Type {
        let called = self.own.called;
        match called.variable_type(input) {
            Type::Any => called.variable(&input.name().into()).map_or(Type::Any, |it| it.ty()),
            declared => declared,
        }
    }

    /// Plan-time code for a property of what is passed.
    fn derived(&self, property: &Property) -> Option<Code> {
        let fuel = Fuel::default();
        Deriver::new(&self.passed, &fuel, self.settings).derive(&self.passed, property).ok()
    }

    fn setting(&self, input: &Declaration, value: &Code) -> Result<Proposal, Decline> {
        let (mut fix, call, name) = (FixBuilder::default(), self.own.call, input.name());
        fix.pass_input(call, name, value, &[self.variable.name()]);
        fix.finish(format!("set `{name}` of `{}`", call.address()), Effects::default())
    }
}
