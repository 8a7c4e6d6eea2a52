//! Static keys for a download, which must take them as it is. A trial shows whether it does.

use super::rewriter::{Mode, StaticKeyRewriter, Strategy};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::{KeyGroup, Proposal, Settings, Trial, make};
use crate::semantic::{Fuel, OwnCall};
use crate::syntax::ExprKind;
use crate::workspace::Declaration;

/// What becomes of a list whose elements are passed in a map.
#[derive(Clone, Copy)]
enum List {
    Goes,
    Stays,
}

pub fn proposals<'p>(fault: &Fault<'p>, group: &KeyGroup<'p>, settings: Settings) -> Vec<Proposal> {
    let (Some(own), fuel) = (OwnCall::of(fault), Fuel::default()) else { return Vec::new() };
    let rewriter = || StaticKeyRewriter::new(group, Strategy::Natural, settings, &fuel);
    let summary = || format!("pass static keys for `{}`", fault.block.address());
    let mut results = Vec::from_iter(map_with_unknown_keys(fault).map(|map| {
        let mut rewriter = rewriter();
        let restated = rewriter.restated(&map, Mode::IN_PLACE)?;
        rewriter.replace(&map, &restated);
        rewriter.finish(summary())
    }));
    let is_list = |(variable, _): &(&'p Declaration, _)| {
        own.called.variable(&variable.name().into()).is_ok_and(|it| it.ty().is_sequence())
    };
    if let Some(carrier) = own.carrier().filter(is_list) {
        let takes_map =
            |it: &&'p Declaration| matches!(own.called.variable_type(it), Type::Map(_) | Type::Any);
        for map in own.unset_and_deciding().into_iter().filter(takes_map) {
            for list in [List::Goes, List::Stays] {
                let mut rewriter = rewriter();
                let passed = rewriter.pass_as_map(&own, &carrier, map.name(), list);
                results.push(passed.and_then(|()| rewriter.finish(summary())));
            }
        }
    }
    let works = |proposal: &Proposal| {
        Trial::of(fault, &proposal.changes).is_some_and(|it| it.makes_the_same(fault.block))
    };
    results.into_iter().flatten().filter(works).collect()
}

/// The innermost map around the apply-time value that the user wrote, and that it makes unknown.
fn map_with_unknown_keys<'p>(fault: &Fault<'p>) -> Option<BoundExpr<'p>> {
    let tree = &fault.scope().plan.tree;
    let steps = fault.node.provenance(&fault.origin).references.into_iter().rev();
    steps.filter(|step| !tree.is_read_only(step.module())).find_map(|step| {
        let whole = step.child(step.argument.value());
        let around = std::iter::successors(Some(step.expr), |inner| whole.expr.parent_of(inner));
        let mut maps = around.filter(|expr| match &expr.kind {
            ExprKind::For(each) => each.key.is_some(),
            ExprKind::Object(_) => true,
            _ => expr.arguments_of("zipmap").is_some(),
        });
        maps.find_map(|map| whole.first_unknown_iteration(map).filter(BoundExpr::is_apply_time))
    })
}

impl<'p> StaticKeyRewriter<'_, 'p> {
    fn pass_as_map(
        &mut self,
        own: &OwnCall<'_, 'p>,
        (variable, passed): &(&'p Declaration, BoundExpr<'p>),
        name: &str,
        list: List,
    ) -> Result<(), Decline> {
        let mode = if matches!(list, List::Goes) { Mode::IN_PLACE } else { Mode::COPY };
        let map = self.keyed(passed, mode).or(Err(NotApplicable))?;
        match list {
            List::Goes if variable.argument("default").is_some() => {
                self.fix.rename_argument(passed.argument, name);
                self.replace(passed, &map);
                return Ok(());
            }
            List::Goes => self.replace(passed, &make::tuple([])),
            List::Stays => {}
        }
        self.fix.pass_input(own.call, name, &map, &[variable.name()]);
        Ok(())
    }
}
