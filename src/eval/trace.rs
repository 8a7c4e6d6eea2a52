//! The chain from a failing expression to its cause, in words.

use std::rc::Rc;

use super::bound_expr::LONGEST_CHAIN;
use super::deferral::{Deferral, Reason, Wait};
use super::value::{Cause, Origin};
use super::{BoundExpr, Fault, Source};
use crate::syntax::Location;

#[derive(Clone, Debug)]
pub struct TraceStep {
    pub location: Location,
    /// A clause about the code at `location`: "`var.ids` is passed here".
    pub message: String,
}

impl Fault<'_> {
    pub fn trace(&self) -> Vec<TraceStep> {
        let mut steps = Vec::new();
        let mut next = Some((self.node.clone(), Rc::clone(&self.origin)));
        while let Some((node, origin)) = next.take().filter(|_| steps.len() < LONGEST_CHAIN) {
            let provenance = node.provenance(&origin);
            steps.extend(provenance.references.iter().enumerate().map(|(place, reference)| {
                let message = match place
                    .checked_sub(1)
                    .map(|before| &provenance.references[before])
                {
                    Some(user) => format!(
                        "`{}` gets its value from `{}`",
                        one_line(user.text()),
                        one_line(reference.text())
                    ),
                    None => {
                        format!("`{}` reads `{}`", node.argument.name(), one_line(reference.text()))
                    }
                };
                TraceStep { location: reference.location(), message }
            }));
            let location = origin
                .location
                .clone()
                .unwrap_or_else(|| provenance.end.as_ref().unwrap_or(&node).location());
            steps.push(TraceStep { location, message: describe(&origin) });
            if let Some(source) = &provenance.source
                && let Some(deferral) = source.deferral()
            {
                next = explain_deferral(source, &deferral, &mut steps);
            }
        }
        steps
    }
}

fn describe(origin: &Origin) -> String {
    let name = &origin.name;
    match origin.cause {
        Cause::Computed => format!("`{name}` is known only after apply"),
        Cause::Deferred => format!("`{name}` is not read until apply"),
        Cause::Impure => format!("`{name}` is computed anew on apply"),
        Cause::Guessed => format!("`{name}` is probably known only after apply"),
        Cause::Hypothetical if origin.owner.is_some() => {
            format!("`{name}` may not be read until apply")
        }
        Cause::Hypothetical => {
            format!("a caller may pass `{name}` a value that is known only after apply")
        }
        Cause::Input | Cause::Unread => format!("`{name}` decides it"),
    }
}

/// Adds why a read is deferred, or returns the apply-time argument to go on from.
fn explain_deferral<'p>(
    source: &Source<'p>,
    deferral: &Deferral,
    steps: &mut Vec<TraceStep>,
) -> Option<(BoundExpr<'p>, Rc<Origin>)> {
    let mut waiting = |location: &Location, wait: &Wait, how: &str| {
        let message = format!("{how} `{}` defers the read", one_line(location.text()));
        steps.push(TraceStep { location: location.clone(), message });
        steps.push(TraceStep { location: wait.location.clone(), message: wait.describe() });
    };
    match &deferral.reason {
        Reason::Argument(name, origin) => {
            return Some((source.argument_holding(name, origin)?, Rc::clone(origin)));
        }
        Reason::Reference(location, wait) => waiting(location, wait, "its dependency on"),
        Reason::ModuleDependsOn(location, wait) => {
            waiting(location, wait, "the module call's `depends_on` entry")
        }
        Reason::Hypothetical => {
            let message = "`depends_on` on a call of this module would defer the read".to_owned();
            steps.push(TraceStep { location: source.block.location(), message });
        }
    }
    None
}

/// Code as a message quotes it.
pub fn one_line(code: &str) -> String {
    const LONGEST: usize = 80;
    let joined = code.split_whitespace().collect::<Vec<_>>().join(" ");
    match joined.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &joined[..end]),
        None => joined,
    }
}
