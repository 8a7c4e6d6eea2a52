//! The rules that are about an argument or a kind of nested block, where that is set.

use smol_str::SmolStr;

use super::site::{Site, Subject, content_of, word_in};
use super::{Check, Edit, Match, blocks};
use crate::edit::{ChangeSet, with_comments};
use crate::rewrite::{Code, Kind};
use crate::rules::language::{Operation, Rename, Rule, dotted};
use crate::rules::pattern::{Holes, Pattern, VALUE, is_hole};
use crate::rules::values::is_literal;
use crate::syntax::{Block, ExprKind, Location, Span, tokens};
use crate::workspace::{Argument, header_of};

pub fn matches(rule: &'static Rule, subject: Subject<'_>) -> Vec<Match> {
    let path = match &rule.operation {
        Operation::RenameArgument(Rename { from, .. })
        | Operation::BlocksToAttribute { from, .. } => from,
        Operation::AttributeToBlocks(conversion) => &conversion.from,
        Operation::RemoveArgument { name, .. }
        | Operation::AddArgument { name, .. }
        | Operation::MapValue { name, .. }
        | Operation::Report { name, .. } => name,
        _ => return Vec::new(),
    };
    let each = subject.sites(path).into_iter().filter_map(|site| at(rule, site, path));
    each.chain(in_attribute_syntax(rule, subject, path)).collect()
}

fn at(rule: &'static Rule, site: Site<'_>, path: &[SmolStr]) -> Option<Match> {
    let subject = site.subject;
    let location = match &rule.operation {
        Operation::AddArgument { .. } | Operation::Report { .. }
            if subject.is_override() && site.location().is_none() =>
        {
            return None;
        }
        Operation::AddArgument { .. } if site.location().is_some() => return None,
        Operation::AddArgument { .. } => header_of(site.file(), site.parent),
        _ if path.is_empty() => subject.header(),
        _ => site.location()?,
    };
    if !site.meets_condition(rule) {
        return None;
    }
    let (change, edit) = match &rule.operation {
        Operation::RenameArgument(it) => {
            (format!("becomes `{}`", dotted(&it.to)), rename(site, it))
        }
        Operation::RemoveArgument { .. } => ("is removed".to_owned(), Ok(remove(site))),
        Operation::AddArgument { value, .. } => ("is not set".to_owned(), add(site, value)?),
        Operation::MapValue { value, .. } => ("takes another value".to_owned(), map(site, value)?),
        Operation::BlocksToAttribute { to, is_single, .. } if !site.blocks().is_empty() => {
            (format!("becomes the argument `{to}`"), blocks::to_attribute(site, to, *is_single))
        }
        Operation::AttributeToBlocks(it) => (
            format!("becomes `{}` blocks", it.to),
            blocks::from_attribute(site, site.argument()?, it),
        ),
        Operation::Report { message, .. } => {
            return Some(reported(rule, subject, location, path, message));
        }
        _ => return None,
    };
    let message = format!("`{}` of `{}` {change}", dotted(path), subject.address());
    Some(Match::new((rule, subject.module), location, message, edit))
}

pub fn reported(
    rule: &'static Rule,
    subject: Subject<'_>,
    location: Location,
    path: &[SmolStr],
    message: &str,
) -> Match {
    let what = if path.is_empty() { String::new() } else { format!("`{}` of ", dotted(path)) };
    let message = format!("{what}`{}`: {message}", subject.address());
    Match {
        edit: Err(None),
        ..Match::new((rule, subject.module), location, message, Ok(Edit::default()))
    }
}

/// Some providers take `name = [{ ... }]` for nested blocks, and JSON has nothing else.
fn in_attribute_syntax(
    rule: &'static Rule,
    subject: Subject<'_>,
    path: &[SmolStr],
) -> Option<Match> {
    let is_gone = match rule.operation {
        Operation::RenameArgument(_) | Operation::RemoveArgument { .. } => true,
        _ => matches!(rule.operation, Operation::Report { .. }),
    };
    let name = path.last().filter(|_| is_gone && rule.when.is_none())?;
    let mut outer = (1..path.len()).flat_map(|end| subject.sites(&path[..end]));
    let key = outer.find_map(|site| {
        let mut found = None;
        site.argument()?.value().walk(&mut |expr, _| {
            if let ExprKind::Object(items) = &expr.kind {
                found = found.or(items.iter().find(|it| it.key.as_str() == Some(name)));
            }
            true
        });
        Some(Location::new(subject.file, found?.key.span))
    })?;
    let message = match &rule.operation {
        Operation::Report { message, .. } => message.clone(),
        _ => format!("Its block is written as an argument, so {} by hand.", rule.summary()),
    };
    Some(reported(rule, subject, key, path, &message))
}

pub fn rename(site: Site<'_>, rename: &Rename) -> Result<Edit, String> {
    let (file, mut changes) = (site.file(), ChangeSet::default());
    let (new, names) = (dotted(&rename.to), rename.new_names());
    let mut target = site.beside(&names[0]);
    let claims = vec![target.claim()];
    let blocks = site.blocks();
    if site.argument().is_none() && rename.value.is_none() {
        match (names, &blocks[..]) {
            ([_], _) if target.argument().is_none() => {
                blocks.iter().for_each(|it| rename_block(site, it, target.name, &mut changes));
            }
            ([outer @ .., name], [only])
                if only.kind != "dynamic" && target.location().is_none() =>
            {
                let body = file.slice(Span::new(only.open_brace, only.span.end));
                changes.replace(file, only.span, within(outer, format!("{name} {body}")));
            }
            _ => return Err(format!("tffix cannot make `{new}` of these blocks.")),
        }
        return Ok(changes.into());
    }
    let old = match (site.argument(), &blocks[..]) {
        (Some(argument), _) => Code::of_argument(argument),
        (None, [only]) if only.kind != "dynamic" => blocks::as_object(file, only)?,
        _ => {
            return Err(format!(
                "`{new}` is made from one block, and not from several or from a `dynamic` one."
            ));
        }
    };
    let value = match &rename.value {
        Some(pattern) => {
            let holes = site.holes(pattern).into_iter().chain([(VALUE.into(), old.clone())]);
            complete(site.values().mapped(pattern, &holes.collect()))?
        }
        None => old.clone(),
    };
    let mut missing = names;
    while let ([_, next, ..], [_, ..]) = (missing, &target.blocks()[..]) {
        let [only] = target.blocks()[..] else {
            return Err(format!("`{}` has several blocks.", target.name));
        };
        if only.kind == "dynamic" {
            return Err(format!(
                "`{}` is a `dynamic` block, which may have no instance.",
                target.name
            ));
        }
        (target, missing) = (Site { parent: only, name: next, ..site }, &missing[1..]);
    }
    let span = site.argument().map_or_else(|| blocks[0].span, |it| it.attribute.span);
    match (target.argument(), site.argument()) {
        (Some(set), _) if Code::of_argument(set) == value => changes.remove_item(file, span),
        _ if target.location().is_some() => return Err(format!("`{new}` is set as well.")),
        _ if names.len() > 1 => move_down(site, span, (target, missing), &value, &mut changes),
        (_, Some(argument)) => {
            changes.replace(file, argument.attribute.name_span(), target.name);
            replace_value(argument, &value, &mut changes);
        }
        (_, None) => changes.replace(file, span, format!("{} = {}", target.name, value.print())),
    }
    let check = if rename.value.is_some() { Check::Plan } else { Check::Nothing };
    Ok(Edit { claims, check, ..changes.into() })
}

/// `missing` starts with the name of `target`. The item's comments go with it.
fn move_down(
    site: Site<'_>,
    item: Span,
    (target, missing): (Site<'_>, &[SmolStr]),
    value: &Code,
    changes: &mut ChangeSet,
) {
    let (file, whole) = (site.file(), with_comments(site.file(), Some(site.parent), item));
    let Some((name, blocks)) = missing.split_last() else { return };
    let name = format!("{}{name}", file.slice(Span::new(whole.start, item.start)).trim_start());
    let value = value.print() + file.slice(Span::new(item.end, whole.end));
    changes.remove_item(file, whole);
    if blocks.is_empty() {
        let last = target.parent.body.attributes.last();
        return changes.add_argument(file, target.parent, &name, &value, last);
    }
    changes.add_own_block(file, target.parent, &within(blocks, format!("{name} = {value}")));
}

/// `item` in new blocks, the outermost first.
fn within(blocks: &[SmolStr], item: String) -> String {
    blocks.iter().rev().fold(item, |inner, kind| format!("{kind} {{\n{inner}\n}}"))
}

fn rename_block(site: Site<'_>, block: &Block, new: &str, changes: &mut ChangeSet) {
    let (file, header) = (site.file(), Span::new(block.span.start, block.open_brace));
    let skipped = if block.kind == "dynamic" { block.kind.len() as u32 } else { 0 };
    changes.replace(
        file,
        word_in(file, Span::new(header.start + skipped, header.end), site.name),
        new,
    );
    let content = content_of(block)
        .filter(|_| block.kind == "dynamic" && block.body.attribute("iterator").is_none());
    let Some(content) = content else { return };
    let written = file.slice(content.span);
    let names = tokens(written).unwrap_or_default();
    // The new name must hide nothing, and be hidden by nothing.
    if !names.iter().any(|token| written[token.span.range()] == *new) {
        blocks::uses_of(content, site.name)
            .into_iter()
            .for_each(|span| changes.replace(file, span, new));
    } else {
        changes.add_argument(file, block, "iterator", site.name, block.body.attribute("for_each"));
    }
}

fn remove(site: Site<'_>) -> Edit {
    let (mut changes, mut has_reference) = (ChangeSet::default(), false);
    if let Some(argument) = site.argument() {
        changes.remove_item(site.file(), argument.attribute.span);
        has_reference = !argument.value().is_constant();
    }
    for block in site.blocks() {
        changes.remove_item(site.file(), block.span);
        block.body.for_each_value(&mut |value| has_reference |= !value.is_constant());
    }
    Edit { check: if has_reference { Check::Plan } else { Check::Nothing }, ..changes.into() }
}

/// Nothing where it would be null, or an override file sets it.
fn add(site: Site<'_>, value: &Pattern) -> Option<Result<Edit, String>> {
    let overridden = site.subject.declaration().filter(|it| it.is_overridden());
    let value = site.values().build(value, &site.holes(value));
    if *value.kind() == Kind::Null || overridden.is_some_and(|it| it.argument(site.name).is_some())
    {
        return None;
    }
    Some(complete(value).map(|value| {
        let mut changes = ChangeSet::default();
        let attributes = site.parent.body.attributes.iter();
        let mut plain = attributes.filter(|it| !site.file().slice(it.span).contains('\n'));
        let last = plain
            .rfind(|it| !matches!(&*it.name, "depends_on" | "count" | "for_each" | "provider"));
        changes.add_argument(site.file(), site.parent, site.name, &value.print(), last);
        let check = if is_literal(&value) { Check::Nothing } else { Check::Plan };
        Edit { claims: vec![site.claim()], check, ..changes.into() }
    }))
}

/// Nothing where the value has the new form already.
fn map(site: Site<'_>, pattern: &Pattern) -> Option<Result<Edit, String>> {
    let (argument, holes): (_, Holes) = (site.argument()?, site.holes(pattern));
    let old = Code::of_argument(argument);
    let unguarded = match (old.kind(), old.parts()) {
        (Kind::Conditional, [_, null, value]) if *null.kind() == Kind::Null => value,
        _ => &old,
    };
    let are_lists = [unguarded, &pattern.code()].iter().all(|it| *it.kind() == Kind::Tuple);
    if are_lists || [unguarded, &old].iter().any(|it| pattern.matches(it).is_some()) {
        return None;
    }
    let new = Some(site.values().mapped(pattern, &holes)).filter(|new| *new != old)?;
    Some(complete(new).map(|new| {
        let mut changes = ChangeSet::default();
        replace_value(argument, &new, &mut changes);
        Edit { check: Check::Plan, ..changes.into() }
    }))
}

fn replace_value(argument: Argument<'_>, new: &Code, changes: &mut ChangeSet) {
    if *new != Code::of_argument(argument) {
        changes.replace(argument.file, argument.value().span, new.print());
    }
}

/// A hole is left where it stands for blocks that are no plain objects.
fn complete(value: Code) -> Result<Code, String> {
    let is_open = |part: &Code| matches!(part.kind(), Kind::Name(name) if is_hole(name) && value.uses_name(name));
    match value.any(&is_open) {
        true => Err("Its value would come from blocks that have nested blocks.".to_owned()),
        false => Ok(value),
    }
}
