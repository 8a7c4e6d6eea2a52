//! The edits that keep each value, and not whether it is sensitive.

use super::site::Subject;
use super::{Check, Edit};
use crate::eval::Referent;
use crate::eval::value::Marks;
use crate::rewrite::{Code, Risk};
use crate::semantic::references_through_locals;
use crate::workspace::{Argument, Declaration, is_always_secret};

impl Check {
    /// A sentence.
    pub fn risk_if_sensitive(&self) -> Option<&'static str> {
        match self {
            Self::Local(_) => Some(
                "It is made from a sensitive value. The data source hid that, and the local is sensitive too.",
            ),
            Self::Moved(_) => Some(
                "It has a sensitive argument. The move forgets that, so the plan updates it in place, which sets off any `replace_triggered_by`.",
            ),
            Self::Nothing | Self::Plan => None,
        }
    }
}

impl Edit {
    /// The module by itself is looked at here, and `check` is left for what its callers pass.
    pub(super) fn expect_nothing_sensitive(
        &mut self,
        subject: Subject<'_>,
        block: &Declaration,
        check: Check,
    ) {
        let values = subject.site("").values();
        let is_marked = |argument: Argument<'_>| {
            values
                .evaluate(&Code::of_argument(argument))
                .is_some_and(|it| Marks::within([&it]).sensitive)
        };
        // The evaluator does not know what a provider marks.
        let reads_secret = |argument: Argument<'_>| {
            references_through_locals(subject.module, argument.value()).iter().any(|it| {
                match it.referent {
                    Referent::Block(read) => it.attribute().is_some_and(|name| {
                        is_always_secret(read.type_name().unwrap_or_default(), name)
                    }),
                    other => other.name().is_some_and(|name| is_always_secret("", name)),
                }
            })
        };
        let is_sensitive =
            block.arguments().into_iter().any(|it| is_marked(it) || reads_secret(it));
        self.risks.extend(check.risk_if_sensitive().filter(|_| is_sensitive).map(Risk::new));
        self.check = check;
    }
}
