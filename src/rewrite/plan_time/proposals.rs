//! From the tests that keep a `count` or `for_each` unknown to the fixes that replace them.

use std::cell::Cell;

use super::candidates::{Candidate, UnknownTest};
use super::deriver::{Derived, Deriver, reads_apply_time_input, references_behind, takes_inputs};
use super::property::{Property, PropertyTest};
use super::simplify::replace_all;
use super::simulation::SimulationCheck;
use super::stated::{StatedValue, is_counted, resources_decided_by};
use crate::edit::FileChange;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Inputs, Reference, Referent, one_line};
use crate::rewrite::builder::FixBuilder;
use crate::rewrite::code::{Code, Kind, code, make};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Decline, Effects, Proposal, Settings};
use crate::semantic::Fuel;

/// How what waited for a tested value goes on waiting, once the module has no need to read it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ordering {
    /// It reads the value elsewhere too.
    Implied,
    DependsOn,
    /// The test stays, as the second argument of a `coalesce`.
    KeptTest,
}

/// Plainest first: the engine takes the first that loses no ordering.
pub fn proposals(
    candidates: &[Candidate<'_>],
    fuel: &Fuel,
    settings: Settings,
) -> Vec<Result<Proposal, Decline>> {
    let edits = |result: &Result<Proposal, Decline>| {
        Some(Vec::from_iter(
            result.as_ref().ok()?.changes.apply().ok()?.iter().map(FileChange::after),
        ))
    };
    let has_choice = Cell::new(false);
    let propose = |ordering| proposal(candidates, (ordering, &has_choice), fuel, settings);
    let mut results = vec![propose(Ordering::Implied)];
    if has_choice.get() {
        results.extend([Ordering::DependsOn, Ordering::KeptTest].map(propose));
    }
    results.dedup_by_key(|result| edits(result));
    results
}

/// Plan-time code for `property` of `node`, which can stand in the place of `node`.
pub fn expression(
    node: &BoundExpr<'_>,
    property: Property,
    settings: Settings,
) -> Result<Code, Decline> {
    let (test, fuel) = (PropertyTest::new(node, node.expr, property, false), Fuel::default());
    Ok(property_of(
        &test,
        (Ordering::Implied, &Cell::default()),
        &Deriver::new(node, &fuel, settings),
    )?)
}

fn proposal(
    candidates: &[Candidate<'_>],
    ordering: (Ordering, &Cell<bool>),
    fuel: &Fuel,
    settings: Settings,
) -> Result<Proposal, Decline> {
    let (mut fix, mut replacements) = (FixBuilder::default(), Vec::new());
    let (mut summary, mut reason) = (None, None);
    let is_editable = |it: &&Candidate<'_>| !matches!(it, Candidate::Test(it) if it.is_read_only());
    // With none to edit, the engine says which file is in the way.
    let has_editable = candidates.iter().any(|it| is_editable(&it));
    for candidate in candidates.iter().filter(|it| is_editable(it) || !has_editable) {
        let (node, derived) = match candidate {
            Candidate::Test(found) => {
                let deriver = Deriver::new(&found.node, fuel, settings);
                let derived = property_of(&found.test, ordering, &deriver);
                (&found.node, derived.map(|property| (found.replacement)(found, property)))
            }
            Candidate::Unstated(existing) => {
                let deriver = Deriver::new(&existing.test.subject, fuel, settings);
                (&existing.actual, StatedValue::of_override(existing, &deriver))
            }
        };
        // Another replacement may make this one needless, which the engine will find.
        let Ok(code) = derived.map_err(|why| reason.get_or_insert(why)) else { continue };
        let mut extended = fix.clone();
        extended.rely_on(&code);
        // It gets another name in a later step.
        if extended.needs().conflicts && summary.is_some() {
            continue;
        }
        fix = extended;
        let written = one_line(node.text());
        summary.get_or_insert_with(|| match code.needs().inputs.last() {
            Some(input) => format!("let the caller state `{written}` as `{input}`"),
            None => format!("use `{}` for `{written}`", one_line(&code.to_string())),
        });
        if let Candidate::Test(UnknownTest { node, test, other_half, .. }) = candidate {
            replacements.push((node.clone(), code));
            replacements.extend(other_half.map(|it| (node.child(it), make::bool(!test.negated))));
        }
    }
    replace_all(&replacements, &mut fix);
    let summary = summary.ok_or_else(|| reason.map_or(Decline::NotApplicable, Decline::Because))?;
    fix.finish(summary, Effects::default())
}

/// The code for the property that `test` asks for. It sets `has_choice` if `ordering` matters.
fn property_of<'p>(
    test: &PropertyTest<'p>,
    (ordering, has_choice): (Ordering, &Cell<bool>),
    deriver: &Deriver<'_, 'p>,
) -> Derived {
    let PropertyTest { subject, property, .. } = test;
    if *property == Property::NotEmpty
        && subject.ty() != Type::String
        && is_counted(subject)
        && let Ok(length) = deriver.derive(subject, &Property::Length)
        && is_stated(&length)
    {
        return Ok(length.is_positive());
    }
    let derived = deriver.derive(subject, property);
    let Some(value) = StatedValue::of(test, deriver) else { return derived };
    if value.is_per_element() {
        return derived.or_else(|_| per_element(&value, &deriver.place));
    }
    let is_own = |code: &Code| code.needs().inputs.is_empty();
    match derived {
        Ok(code) if code.needs().conflicts => value.stated_by_caller(),
        Ok(code) if may_go_stale(test, &code) && reads_apply_time_input(subject) => {
            value.stated_by_caller().or_else(|why| match subject.scope.plan.world.inputs {
                Inputs::Hypothetical => Err(why),
                _ => Ok(value.stated_here(&code)),
            })
        }
        Ok(code) if may_go_stale(test, &code) => Ok(value.stated_here(&code)),
        Ok(code) if is_own(&code) => {
            has_choice.set(true);
            Ok(match ordering {
                Ordering::Implied => code,
                Ordering::DependsOn => waiting(&code, subject),
                Ordering::KeptTest => {
                    code!("coalesce(_code, _test)", code, test = property.about(&Code::of(subject)))
                }
            })
        }
        Ok(code) => Ok(code),
        Err(why) => {
            match SimulationCheck::of(subject, property, subject.scope, deriver.flow.fuel) {
                check if takes_inputs(subject.scope) && check.needs_caller() => {
                    value.stated_by_caller()
                }
                check => Ok(value.stated_here(&value.simulated(&check, subject.scope).ok_or(why)?)),
            }
        }
    }
}

/// `code`, with a `depends_on` for each resource that waited for `subject` to decide its instances.
fn waiting(code: &Code, subject: &BoundExpr<'_>) -> Code {
    let awaited = references_behind(subject).into_iter().filter_map(|it| match it.referent {
        Referent::Block(block) if !code.any(&|part| *part == make::reference(block)) => Some(block),
        _ => None,
    });
    let (awaited, mut fix) = (Vec::from_iter(awaited.map(make::reference)), FixBuilder::default());
    for resource in resources_decided_by(subject) {
        fix.add_dependencies(&resource.file, resource.block(), &awaited);
    }
    fix.attached_to(code)
}

/// Reads the flag for the element that the `for` is at, which it is given a key to tell.
fn per_element<'p>(value: &StatedValue<'_, 'p>, place: &BoundExpr<'p>) -> Derived {
    let argument = place.child(place.argument.value());
    let flags = match reads_apply_time_input(&value.whole()) {
        true => value.stated_by_caller()?,
        false => value.stated_here(&value.derived_at(&argument)?),
    };
    let Some(clause) = value.clause else { return Ok(flags) };
    if let Some(key) = &clause.key_name {
        return Ok(flags.index(&make::name(key)));
    }
    let (key, mut fix) = (free_binding("key", &[&Code::of(&argument)]), FixBuilder::default());
    let names = make::for_names(Some(&key.to_string()), &clause.value_name);
    fix.replace_span(place.argument, clause.names_span, &names);
    Ok(fix.attached_to(&flags.index(&key)))
}

/// Whether it is a count that a caller may state, and no more.
fn is_stated(length: &Code) -> bool {
    !length.needs().inputs.is_empty()
        && (length.as_named("local").is_some() || length.arguments_of("coalesce").is_some())
}

/// Whether an element that is later added to the list would be left out with nothing to say so.
fn may_go_stale(test: &PropertyTest<'_>, length: &Code) -> bool {
    let follows_block = match Reference::all_in(test.subject.module(), test.subject.expr)[..] {
        [Reference { referent: Referent::Block(block), expr, .. }]
            if block.kind() == "resource" =>
        {
            let is_fixed = length.as_count().is_some()
                && std::ptr::eq(expr, test.subject.expr)
                && block.argument("input").is_none();
            let is_reckoned =
                |part: &Code| matches!(part.kind(), Kind::Binary(_) | Kind::Conditional);
            is_fixed
                || length.any(&|part| *part == make::reference(block)) && !length.any(&is_reckoned)
        }
        _ => false,
    };
    test.property == Property::Length && !is_stated(length) && !follows_block
}
