//! A second list for apply-time elements, with a number to count them: `computed_rules` and
//! `number_of_computed_rules`. Another resource makes those, so the instances move to it.

use super::Carrier;
use crate::eval::value::Type;
use crate::eval::{Reference, Referent, references_of};
use crate::rewrite::plan_time::Property;
use crate::rewrite::{Code, Effects, FixBuilder, OldKeys, Proposal, Rekey, Transfer, Trial, make};
use crate::semantic::references_through_locals;
use crate::workspace::{BlockAddress, BlockId, Declaration};

pub fn proposals<'p>(carrier: &Carrier<'_, 'p>) -> Vec<Proposal> {
    let (own, failing) = (&carrier.own, carrier.own.fault.block);
    if own.fault.scope() != own.called || failing.kind() != "resource" {
        return Vec::new();
    }
    let module = own.called.module();
    let unset_among = |references: Vec<Reference<'p>>, is_of_type: fn(&Type) -> bool| {
        let is_read = |input: &&Declaration| {
            references
                .iter()
                .any(|it| matches!(it.referent, Referent::Variable(name) if name == input.name()))
        };
        Vec::from_iter(own.unset().filter(is_read).filter(|it| is_of_type(&carrier.type_of(it))))
    };
    let mut found = Vec::new();
    let others = module.declarations_of("resource").filter(|it| it.index != failing.index);
    for other in others.filter(|it| it.type_name() == failing.type_name()) {
        let Some(count) = other.argument("count") else { continue };
        let counted = references_through_locals(module, count.value());
        for number in unset_among(counted, |ty| *ty == Type::Number) {
            let lists = unset_among(references_of(module, other), Type::is_sequence).into_iter();
            found.extend(
                lists.filter_map(|list| moved_to(carrier, other, list.name(), number.name())),
            );
        }
    }
    found
}

fn moved_to(
    carrier: &Carrier<'_, '_>,
    to: &Declaration,
    list: &str,
    number: &str,
) -> Option<Proposal> {
    let Carrier { own, variable, passed, .. } = carrier;
    let mut fix = FixBuilder::default();
    if variable.argument("default").is_some() {
        fix.rename_argument(passed.argument, list);
    } else {
        fix.replace(passed, &make::tuple([]));
        fix.pass_input(own.call, list, &Code::of(passed), &[variable.name()]);
    }
    fix.pass_input(own.call, number, &carrier.derived(&Property::Length)?, &[variable.name()]);
    let from = BlockId::of(own.called.module(), own.fault.block);
    let call = BlockId::of(own.caller.module(), own.call);
    let effects = Effects {
        transfers: vec![Transfer { call, from: from.address.clone(), to: BlockAddress::of(to) }],
        ..Effects::rekeying(vec![Rekey {
            block: from,
            old_keys: OldKeys::ApplyTime,
            new_keys: None,
        }])
    };
    let summary = format!("pass `{}` of `{}` as `{list}`", variable.name(), own.call.address());
    let proposal = fix.finish(summary, effects).ok()?;
    Trial::of(own.fault, &proposal.changes)?.makes_the_same(to).then_some(proposal)
}
