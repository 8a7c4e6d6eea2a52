//! What `presence-flag` and `explicit-count` share: answering, before apply, a question that a
//! `count` or `for_each` asks of an apply-time value.
//!
//! [`culprit`] finds the [`question`]s. [`derive`] answers one with plan-time code, by the rules in
//! [`presence`] and [`length`]. Where only a caller can know, the module gets a [`companion`] input,
//! which [`supply`] passes. A [`simulated apply`] is the last resort.

mod at_call;
mod companion;
mod copy;
mod culprit;
mod derive;
mod elements;
mod fallback;
mod hardened;
mod length;
mod presence;
mod question;
mod rewrite;
mod simulation;
mod supply;
mod term;
mod wording;

use self::companion::Companion;
use self::culprit::Culprit;
use self::derive::{Derived, Deriver, name_span, reads_apply_time_input, takes_inputs};
use self::question::Query;
pub use self::question::Question;
use self::simulation::Audit;
use self::term::Term;
use super::code::{free_binding, operand};
use crate::codemod::definition::Codemod;
use crate::edit::{ChangeSet, FileChange};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault, Reference, Referent, one_line};
use crate::rewrite::{Attempt, Decline, Proposal};
use crate::semantic::Fuel;
use crate::syntax::{For, Span};

pub static PRESENCE_FLAG: Codemod = Codemod {
    name: "presence-flag",
    summary: "Say with a known condition whether an apply-time value is set",
    manual: include_str!("../../../codemods/presence-flag/README.md"),
    opt_in: false,
    repair: Some(|fault, _| repair(fault, Kind::Presence)),
    inspection: None,
};

pub static EXPLICIT_COUNT: Codemod = Codemod {
    name: "explicit-count",
    summary: "Count instances by a known number, not by the length of an apply-time list",
    manual: include_str!("../../../codemods/explicit-count/README.md"),
    opt_in: false,
    repair: Some(|fault, _| repair(fault, Kind::Count)),
    inspection: None,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Presence,
    Count,
}

fn repair(fault: &Fault<'_>, kind: Kind) -> Attempt {
    let fuel = Fuel::default();
    let culprits = culprit::culprits(fault, kind, &fuel);
    if culprits.is_empty() {
        return Err(Decline::NotApplicable);
    }
    let plain = proposal(&culprits, Style::Plain, &fuel);
    let guarded = proposal(&culprits, Style::Guarded, &fuel).ok();
    let edits = |proposal: &Proposal| {
        Some(Vec::from_iter(proposal.changes.apply().ok()?.iter().map(FileChange::after)))
    };
    let guarded =
        guarded.filter(|guarded| plain.as_ref().is_ok_and(|plain| edits(plain) != edits(guarded)));
    let at_call = match &culprits[0] {
        Culprit::Asked(_, query) => at_call::at_call(query, &fuel),
        Culprit::Indexed(node, each) => at_call::at_call(&length_of_collection(node, each), &fuel),
        Culprit::Unstated(_) => None,
    };
    let (first, last): (Vec<_>, Vec<_>) = at_call.into_iter().partition(|fix| fix.is_best);
    let mut proposals: Vec<Proposal> = first.into_iter().map(|fix| fix.proposal).collect();
    proposals.extend(
        plain.clone().into_iter().chain(guarded).chain(last.into_iter().map(|fix| fix.proposal)),
    );
    match plain {
        Err(why) if proposals.is_empty() => Err(Decline::Because(why)),
        _ => Ok(proposals),
    }
}

/// Plan-time code for the answer to `question` about `node`. `proposal` gets what that code needs.
pub fn foreseen(
    node: &BoundExpr<'_>,
    question: Question,
    proposal: &mut Proposal,
) -> Result<String, String> {
    let mut changes = ChangeSet::default();
    let query = Query::new(node, node.expr, question, false);
    let answer =
        asked(node, &query, Style::Plain, &Fuel::default(), &mut changes)?.needing(changes, None);
    answer.add_to(proposal)?;
    Ok(answer.code)
}

/// How an answer is written that the module can give itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// In the place of the question.
    Plain,
    /// In a local that still reads the value, so that what waited for it goes on waiting.
    Guarded,
}

fn proposal(culprits: &[Culprit<'_>], style: Style, fuel: &Fuel) -> Result<Proposal, String> {
    let (mut proposal, mut replacements, mut refusal) = (Proposal::default(), Vec::new(), None);
    for culprit in culprits {
        let mut changes = ChangeSet::default();
        let (node, answer) = match culprit {
            Culprit::Asked(node, query) => (
                node,
                asked(node, query, style, fuel, &mut changes).map(|answer| query.result(answer)),
            ),
            Culprit::Indexed(node, each) => (node, indexed(node, each, style, fuel, &mut changes)),
            Culprit::Unstated(hardened) => {
                let (Some(companion), Some(variable)) =
                    (hardened.companion(fuel), hardened.variable())
                else {
                    continue;
                };
                (&hardened.actual, companion.supplied(hardened.stated.scope, variable))
            }
        };
        // Another answer may make this one needless, which the engine will find.
        let Ok(answer) = answer.map_err(|why| refusal.get_or_insert(why)) else { continue };
        let mut extended = proposal.clone();
        match answer.clone().needing(changes, None).add_to(&mut extended) {
            Ok(()) => proposal = extended,
            // It gets another name in a later step.
            Err(_) if !proposal.summary.is_empty() => continue,
            Err(why) => return Err(why),
        }
        if proposal.summary.is_empty() {
            proposal.summary = match answer.input() {
                Some(input) => {
                    format!("let the caller state `{}` as `{input}`", one_line(node.text()))
                }
                None => format!("use `{}` for `{}`", one_line(&answer.code), one_line(node.text())),
            };
        }
        if matches!(culprit, Culprit::Asked(..)) {
            replacements.push((node.clone(), answer));
        }
    }
    rewrite::replace_all(&replacements, &mut proposal.changes);
    refusal.filter(|_| proposal.summary.is_empty()).map_or(Ok(proposal), Err)
}

/// The answer to `query`, as code that can stand in the place of `node`.
fn asked<'p>(
    node: &BoundExpr<'p>,
    query: &Query<'p>,
    style: Style,
    fuel: &Fuel,
    changes: &mut ChangeSet,
) -> Derived {
    let deriver = Deriver::at(node, fuel);
    if query.question == Question::NotEmpty
        && query.subject.ty() != Type::String
        && is_counted(&query.subject)
        && let Ok(length) = deriver.answer(&query.subject, &Question::Length)
        && length.code.starts_with("local.")
    {
        return Ok(length.is_positive());
    }
    let derived = deriver.answer(&query.subject, &query.question);
    let Some(companion) = Companion::of(query, fuel) else { return derived };
    let Some(elements) = companion.elements else {
        return match derived {
            Ok(term) if term.add_to(&mut Proposal::default()).is_err() => {
                companion.stated_by_caller()
            }
            Ok(term) if may_go_stale(query, &term) && reads_apply_time_input(&query.subject) => {
                companion.stated_by_caller().or_else(|_| Ok(companion.stated_here(&term)))
            }
            Ok(term) if may_go_stale(query, &term) => Ok(companion.stated_here(&term)),
            Ok(term) if term.input().is_none() && (style == Style::Guarded || term.is_risky()) => {
                Ok(companion.stated_here(&term))
            }
            Ok(term) => Ok(term),
            Err(why) => match Audit::of(&query.subject, &query.question, node.scope, fuel) {
                audit if takes_inputs(node.scope) && audit.needs_caller() => {
                    companion.stated_by_caller()
                }
                audit => {
                    Ok(companion.stated_here(&companion.simulated(&audit, node.scope).ok_or(why)?))
                }
            },
        };
    };
    derived.or_else(|_| {
        let answers = match reads_apply_time_input(&companion.whole()) {
            true => companion.stated_by_caller()?,
            false => {
                companion.stated_here(&companion.answer_at(&node.child(node.argument.value()))?)
            }
        };
        let key = elements.key_name.as_ref().map(ToString::to_string).unwrap_or_else(|| {
            let key = free_binding("key", &[node.argument.location().text()]);
            changes.replace(
                node.file(),
                elements.names_span,
                format!("{key}, {}", elements.value_name),
            );
            key
        });
        Ok(Term::from_parts(format!("{}[{key}]", answers.code), [&answers]))
    })
}

/// Whether an element that is later added to the list would be left out with nothing to say so.
fn may_go_stale(query: &Query<'_>, length: &Term) -> bool {
    let is_stated = length.relay.is_some();
    let follows_block = match Reference::all_in(query.subject.module(), query.subject.expr)[..] {
        [Reference { referent: Referent::Block(block), expr, .. }]
            if block.kind() == "resource" =>
        {
            let is_fixed = length.as_count().is_some()
                && std::ptr::eq(expr, query.subject.expr)
                && block.argument("input").is_none();
            is_fixed || (length.code.contains(&block.address()) && !length.code.contains(' '))
        }
        _ => false,
    };
    query.question == Question::Length && !is_stated && !follows_block
}

/// Whether the module also takes the length of `subject` as a number, which then serves for both.
fn is_counted(subject: &BoundExpr<'_>) -> bool {
    let length = format!("length({})", subject.text());
    fallback::deciding_arguments(subject.module()).any(|argument| {
        let code = argument.file.slice(argument.value().span);
        code.match_indices(&length).any(|(at, _)| {
            let is_compared =
                code[at + length.len()..].trim_start().starts_with(['<', '>', '=', '!']);
            !is_compared && !code[..at].ends_with("signum(")
        })
    })
}

fn length_of_collection<'p>(node: &BoundExpr<'p>, each: &'p For) -> Query<'p> {
    Query::new(node, &each.clause.collection, Question::Length, false)
}

/// Has a `for` run over the indexes of its list, and returns their number.
fn indexed<'p>(
    node: &BoundExpr<'p>,
    each: &'p For,
    style: Style,
    fuel: &Fuel,
    changes: &mut ChangeSet,
) -> Derived {
    let (query, clause) = (length_of_collection(node, each), &each.clause);
    let length = asked(node, &query, style, fuel, changes)?;
    let index = clause.key_name.as_deref().unwrap_or_default();
    let header = Span::new(clause.names_span.start, clause.collection.span.end);
    changes.replace(node.file(), header, format!("{index} in range({})", length.code));
    let element = format!("{}[{index}]", operand(query.subject.text()));
    each.value.free_references(&mut |used, root, _| {
        if root == clause.value_name {
            changes.replace(node.file(), name_span(used, root), &element);
        }
    });
    Ok(length)
}
