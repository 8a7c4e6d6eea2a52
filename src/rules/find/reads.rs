//! What a rule means for the places that read an attribute, `ignore_changes` among them.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::arguments::reported;
use super::site::{Subject, word_in};
use super::traversal::{Stepped, argument_at, follow};
use super::{Edit, Match, Sources, change_type, data_to_local};
use crate::edit::ChangeSet;
use crate::rewrite::{Code, code};
use crate::rules::language::{ArgumentPath, Operation, Rename, Rule, TypeChange, dotted};
use crate::rules::manual::article;
use crate::semantic::{Followed, Read, ReadForm, Reads};
use crate::syntax::{ExprKind, Location, Span, StepKind};

/// A block, and the rules for it.
pub type Ruled<'a> = (Subject<'a>, Vec<&'static Rule>);

pub fn matches(sources: Sources<'_>, subjects: &[Ruled<'_>]) -> Vec<Match> {
    let mut found = Vec::new();
    // A block that several files have is followed once.
    let mut blocks = BTreeMap::new();
    for (subject, rules) in subjects.iter().filter(|it| it.0.block.kind != "provider") {
        let rules = rules.iter().copied().filter(|rule| concerns_reads(rule, *subject));
        blocks
            .entry((subject.module.id, subject.address()))
            .or_insert((*subject, Vec::from_iter(rules)));
    }
    for (subject, rules) in blocks.values() {
        found.extend(rules.iter().filter_map(|rule| data_to_local::at(sources, rule, *subject)));
    }
    let paths_of = |rules: &[&Rule]| Vec::from_iter(rules.iter().flat_map(|it| paths(it)));
    let is_retyped = |rule: &&Rule| matches!(rule.operation, Operation::ChangeType(_));
    let blocks = blocks.into_iter().map(|(key, ruled)| (key, paths_of(&ruled.1), ruled));
    let blocks = Vec::from_iter(
        blocks.filter(|(_, paths, it)| !paths.is_empty() || it.1.iter().any(is_retyped)),
    );
    let followed = Vec::from_iter(blocks.iter().map(|((module, address), paths, _)| Followed {
        module: *module,
        address: address.clone(),
        paths: paths.iter().map(Vec::as_slice).collect(),
    }));
    let reads = Reads::of(sources.tree, &followed, sources.tests);
    let ruled = Vec::from_iter(blocks.iter().map(|it| &it.2));
    found.extend(of_reads(&reads, &ruled));
    for (place, (subject, rules)) in ruled.iter().enumerate() {
        found.extend(
            rules.iter().filter_map(|it| change_type::at(sources, it, *subject, (&reads, place))),
        );
    }
    found
}

/// A condition on an argument's value says nothing of the reads of an attribute that is gone.
fn concerns_reads(rule: &Rule, subject: Subject<'_>) -> bool {
    match &rule.operation {
        _ if rule.when.is_none() => true,
        Operation::RenameArgument(it) | Operation::RenameAttribute(it) => {
            it.from.len() == 1 && subject.site(&it.from[0]).meets_condition(rule)
        }
        Operation::RemoveArgument { .. } | Operation::Report { .. } => false,
        _ => subject.site("").meets_condition(rule),
    }
}

/// The attributes whose reads it changes. An empty name stands for all that are in another.
pub fn paths(rule: &Rule) -> Vec<ArgumentPath> {
    let inside = |path: &[SmolStr]| vec![[path, &[SmolStr::default()]].concat()];
    match &rule.operation {
        Operation::RenameArgument(it) | Operation::RenameAttribute(it) => vec![it.from.clone()],
        Operation::RenameOutput(call) => vec![call.rename.from.clone()],
        Operation::ChangeType(change) => change.renames.iter().map(|it| it.from.clone()).collect(),
        Operation::RemoveArgument { name, .. } => vec![name.clone()],
        Operation::Report { name, is_readable: false, .. } if !name.is_empty() => {
            vec![name.clone()]
        }
        Operation::AttributeToBlocks(it) if it.from.last() != Some(&it.to) => vec![it.from.clone()],
        Operation::BlocksToAttribute { from, .. } => [vec![from.clone()], inside(from)].concat(),
        Operation::ChangeAttributeType { name, .. } => inside(name),
        _ => Vec::new(),
    }
}

/// `ruled` is in the order of the blocks that were followed.
pub fn of_reads(reads: &Reads<'_>, ruled: &[&Ruled<'_>]) -> Vec<Match> {
    let mut found = Vec::new();
    for read in &reads.found {
        for (subject, rules) in read.blocks.iter().map(|&place| ruled[place]) {
            for rule in rules {
                let has_rule = |&place: &usize| ruled[place].1.iter().any(|it| it.is(rule));
                let Some(mut one) = at(rule, *subject, read) else { continue };
                if one.edit.is_ok() && !(read.is_certain && read.blocks.iter().all(has_rule)) {
                    one.edit = Err(Some(
                        "Other objects get here too, and the rule is not for them.".to_owned(),
                    ));
                }
                found.push(one);
            }
        }
    }
    for whole in &reads.whole {
        let Some(name) = &whole.in_type else { continue };
        for (subject, rules) in whole.blocks.iter().map(|&place| ruled[place]) {
            let others =
                rules.iter().filter(|it| !matches!(it.operation, Operation::ChangeType(_)));
            let mut all = others.flat_map(|rule| paths(rule).into_iter().map(move |it| (rule, it)));
            found.extend(all.find(|(_, path)| path.last() == Some(name)).map(|(rule, path)| {
                let message =
                    format!("The type of this input has it, so {} there.", rule.summary());
                reported(rule, *subject, whole.location.clone(), &path, &message)
            }));
        }
    }
    found
}

fn at(rule: &'static Rule, subject: Subject<'_>, read: &Read) -> Option<Match> {
    let (mut changes, is_ignored) = (ChangeSet::default(), read.form == ReadForm::Ignored);
    let report =
        |path, message: &str| Some(reported(rule, subject, read.location.clone(), path, message));
    let mut renamed = |rename: &'static Rename| {
        let change = format!("becomes `{}`", dotted(&rename.to));
        read.is_of(&rename.from).then(|| (&rename.from, change, follow(read, rename, &mut changes)))
    };
    let (path, change, result) = match &rule.operation {
        Operation::RenameArgument(rename) => renamed(rename)?,
        Operation::RenameAttribute(rename) if !is_ignored => renamed(rename)?,
        Operation::RenameOutput(call) => renamed(&call.rename)?,
        Operation::RemoveArgument { name, .. } if read.is_of(name) && is_ignored => {
            (name, "is removed".to_owned(), remove_entry(&read.location, &mut changes))
        }
        Operation::RemoveArgument { name, is_readable: false } if read.is_of(name) => {
            return report(name, "It is removed, so nothing can read it.");
        }
        Operation::Report { name, message, is_readable: false } if read.is_of(name) => {
            return report(name, message);
        }
        Operation::AttributeToBlocks(it)
            if read.is_of(&it.from) && read.key.as_ref() != Some(&it.to) =>
        {
            if !is_ignored {
                return report(&it.from, &format!("Read the `{}` blocks in its place.", it.to));
            }
            (&it.from, format!("becomes `{}`", it.to), respell(read, &it.to, &mut changes))
        }
        Operation::BlocksToAttribute { from, to, .. }
            if read.is_of(from) && from.last() != Some(to) =>
        {
            (from, format!("becomes `{to}`"), respell(read, to, &mut changes))
        }
        Operation::BlocksToAttribute { from, is_single: true, .. } => (
            from,
            "becomes an object".to_owned(),
            retype(read, from, TypeChange::ListToObject, &mut changes)?,
        ),
        Operation::ChangeAttributeType { name, change } => {
            let [_, new] = change.names();
            (
                name,
                format!("becomes {} {new}", article(new)),
                retype(read, name, *change, &mut changes)?,
            )
        }
        _ => return None,
    };
    let message = format!("`{}` of `{}` {change}", dotted(path), subject.address());
    let edit = result.map(|()| Edit::from(changes));
    Some(Match::new((rule, subject.module), read.location.clone(), message, edit))
}

fn respell(read: &Read, new: &str, changes: &mut ChangeSet) -> Result<(), String> {
    let (Location { file, span }, old) = (&read.location, read.key.as_deref().unwrap_or_default());
    changes.replace(file, word_in(file, *span, old), new);
    Ok(())
}

/// Takes the entry at `location` out of its `ignore_changes`.
fn remove_entry(Location { file, span }: &Location, changes: &mut ChangeSet) -> Result<(), String> {
    let shorter = argument_at(file, *span).and_then(|list| {
        let ExprKind::Tuple(entries) = &list.value().kind else { return None };
        let code = Code::of_argument(list);
        let shorter = code.only_elements(|place| !entries[place].span.contains(*span))?;
        let shorter = if shorter.has_lines() { shorter } else { shorter.in_lines_like(&code) };
        Some((list.value().span, shorter))
    });
    let (list, shorter) = shorter.ok_or("Its comments may be about other entries too.")?;
    changes.replace(file, list, shorter.print());
    Ok(())
}

/// Nothing where the read suits the new type.
fn retype(
    read: &Read,
    path: &[SmolStr],
    change: TypeChange,
    changes: &mut ChangeSet,
) -> Option<Result<(), String>> {
    let wants_key = change == TypeChange::ObjectToList;
    if read.parent != path || read.is_of_element || read.key.is_some() != wants_key {
        return None;
    }
    let (Location { file, span }, stepped) = (&read.location, Stepped::at(&read.location));
    let is_first = |step: &StepKind| match step {
        StepKind::Index(key) => matches!(key.kind, ExprKind::Number(0.0)),
        step => matches!(step, StepKind::LegacyIndex(0)),
    };
    match (change, stepped) {
        (TypeChange::ObjectToList, _) | (TypeChange::ListToSet, None)
            if read.form == ReadForm::Elements =>
        {
            return None;
        }
        (TypeChange::ObjectToList, Some(it)) => {
            changes.replace(file, Span::at(span.start), it.first_element())
        }
        (TypeChange::ListToObject, Some(it)) if is_first(&it.step.kind) => {
            changes.replace(file, *span, "")
        }
        (TypeChange::ListToSet, Some(it)) if read.form == ReadForm::Step => {
            return Some(it.wrap(span.start, &code!("tolist(_value)"), changes));
        }
        _ => {
            return Some(Err(format!(
                "This takes it for {} {}.",
                article(change.names()[0]),
                change.names()[0]
            )));
        }
    }
    Some(Ok(()))
}
