//! Writes the `module_depends_on` argument of one call.

use super::gates::{is_gate, remove_but_comments};
use super::{GATE, ordering_variable};
use crate::edit::ChangeSet;
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_repeated};
use crate::syntax::{Expr, ExprKind, Span, parse_expression};
use crate::workspace::{Argument, Declaration, Module};

/// What the called module's variable takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Anything,
    /// `list(any)`, whose elements must be of one type.
    AnyList,
    /// A list or set of strings or booleans, or `set(any)`.
    Flags,
}

pub struct Wanted {
    pub input: Input,
    /// The calling module's own variable goes in too.
    pub passes_on: bool,
    /// The module would plan a change for a longer list.
    pub keeps_value: bool,
}

impl Input {
    pub fn of(variable: &Declaration) -> Option<Self> {
        let Some(ty) = variable.argument("type") else { return Some(Self::Anything) };
        let mut code = ty.location().text().to_owned();
        code.retain(|character| !character.is_whitespace() && character != '"');
        match code.as_str() {
            "any" => Some(Self::Anything),
            "list" | "list(any)" => Some(Self::AnyList),
            "list(string)" | "list(bool)" | "set(string)" | "set(bool)" | "set(any)" => {
                Some(Self::Flags)
            }
            _ => None,
        }
    }
}

/// Code for a list.
struct Part {
    code: String,
    /// Its elements are sure to have one type.
    is_uniform: bool,
}

pub fn write(
    changes: &mut ChangeSet,
    module: &Module,
    call: &Declaration,
    wanted: &Wanted,
    is_ephemeral: &dyn Fn(&Reference<'_>) -> bool,
) {
    let (listed, passed) = (call.argument("depends_on"), call.argument(ORDERING_INPUT));
    let references = |argument: Option<Argument<'_>>, wanted: &dyn Fn(&Reference<'_>) -> bool| {
        argument.is_some_and(|it| Reference::dependencies(module, it.value()).iter().any(wanted))
    };
    let names_gate = |argument| references(argument, &|reference| is_gate(&reference.referent));
    let lists_others = references(listed, &|reference| !is_gate(&reference.referent))
        || listed.is_some_and(has_quoted_entry);
    let adds_gate = !names_gate(passed)
        && if lists_others {
            wanted.passes_on && !names_gate(listed)
        } else {
            wanted.passes_on || names_gate(listed)
        };

    let entries = listed.filter(|_| lists_others).map(|listed| as_values(module, listed));
    let hides_values = references(listed, is_ephemeral);
    let (entries, unread) = if wanted.keeps_value { (None, entries) } else { (entries, None) };
    let gate = adds_gate.then(|| own_variable(module, wanted.input));
    let added: Vec<Part> = entries.into_iter().chain(gate).collect();
    let mut code = match passed {
        Some(passed) if added.is_empty() => Some(passed.location().text().to_owned()),
        _ => {
            let parts = passed
                .map(|passed| existing(module, passed, wanted.input))
                .into_iter()
                .chain(added);
            fitted(parts.collect(), wanted.input, hides_values)
        }
    };
    let mut name = ORDERING_INPUT.to_owned();
    if let Some(unread) = unread {
        let nothing = format!("slice({}, 0, 0)", unread.code);
        code =
            Some(code.map_or_else(|| nothing.clone(), |code| format!("concat({code}, {nothing})")));
        name.insert_str(0, "# `slice` keeps the ordering and drops the values, which would change this module's plan.\n");
    }
    match (code, passed.or(listed)) {
        (Some(code), Some(Argument { file, attribute })) => {
            let start = attribute.span.start;
            changes.replace(file, Span::new(start, start + attribute.name.len() as u32), name);
            changes.replace(file, attribute.value.span, code);
        }
        (Some(code), None) => {
            changes.add_argument(&call.file, call.block(), ORDERING_INPUT, &code, None)
        }
        (None, _) => return,
    }
    match listed.filter(|_| passed.is_some()) {
        Some(listed) if lists_others => changes.remove_item(listed.file, listed.attribute.span),
        Some(listed) => remove_but_comments(changes, listed),
        None => {}
    }
}

/// The calling module's own variable, to pass on.
fn own_variable(module: &Module, input: Input) -> Part {
    let variable = ordering_variable(module);
    let is_typed = variable.and_then(Input::of).is_some_and(|own| own != Input::Anything);
    let default = variable.and_then(|variable| variable.argument("default"));
    let may_be_null = default.is_some_and(|default| matches!(default.value().kind, ExprKind::Null));
    let splat = if may_be_null && input != Input::Anything { "[*]" } else { "" };
    Part { code: format!("{GATE}{splat}"), is_uniform: is_typed }
}

fn entries_of(list: &Expr) -> &[Expr] {
    match &list.unwrapped().kind {
        ExprKind::Tuple(entries) => entries,
        _ => &[],
    }
}

fn has_quoted_entry(list: Argument<'_>) -> bool {
    entries_of(list.value()).iter().any(|entry| entry.as_str().is_some())
}

/// A `depends_on` list, comments and all, with each entry made a value that orders alike.
fn as_values(module: &Module, list: Argument<'_>) -> Part {
    let (mut code, mut copied) = (String::new(), list.value().span.start);
    let mut types = Vec::new();
    for entry in entries_of(list.value()) {
        let written = entry.as_str().unwrap_or_else(|| list.file.slice(entry.unwrapped().span));
        let parsed = parse_expression(written).ok();
        let reference = parsed.as_ref().and_then(|expr| Reference::parse(module, expr));
        code += list.file.slice(Span::new(copied, entry.span.start));
        code += &reference
            .and_then(|reference| as_value(&reference, written))
            .unwrap_or_else(|| written.to_owned());
        copied = entry.span.end;
        types.push(reference.and_then(|reference| fixed_type(&reference)));
    }
    code += list.file.slice(Span::new(copied, list.value().span.end));
    let is_uniform = types.len() == 1 || types.iter().all(|ty| ty.is_some() && *ty == types[0]);
    Part { code, is_uniform }
}

/// `depends_on` may name an instance that does not exist, where a value may not.
fn as_value(reference: &Reference<'_>, written: &str) -> Option<String> {
    let Referent::Block(block) = reference.referent else { return None };
    match reference.rest {
        [_, _, ..] if block.kind() == "module" && is_repeated(block) => {
            Some(format!("try({written}, null)"))
        }
        [_] if block.kind() == "module" && !is_repeated(block) => None,
        [] => None,
        _ => Some(block.address()),
    }
}

/// The schema of a single resource, unless it has attributes that take any type.
fn fixed_type(reference: &Reference<'_>) -> Option<String> {
    let Referent::Block(block) = reference.referent else { return None };
    let ty = block
        .block()
        .labels
        .first()
        .filter(|_| block.kind() == "resource" && !is_repeated(block))?;
    let is_fixed = ["aws_", "azurerm_", "google_", "null_", "random_", "time_", "local_"]
        .iter()
        .any(|it| ty.starts_with(it));
    is_fixed.then(|| ty.to_string())
}

/// What the call passes already, as a list to add to.
fn existing(module: &Module, passed: Argument<'_>, input: Input) -> Part {
    let value = passed.value().unwrapped();
    let list = match &value.kind {
        ExprKind::For(each)
            if matches!(each.value.kind, ExprKind::Bool(true)) && each.condition.is_none() =>
        {
            let collection = &each.clause.collection;
            if is_gate_itself(module, collection) || !entries_of(collection).is_empty() {
                collection
            } else {
                value
            }
        }
        _ => value,
    };
    let code = passed.file.slice(list.span);
    let is_list = input != Input::Anything
        || matches!(list.kind, ExprKind::Tuple(_))
        || is_gate_itself(module, list);
    Part { code: if is_list { code.to_owned() } else { format!("[{code}]") }, is_uniform: false }
}

fn is_gate_itself(module: &Module, expr: &Expr) -> bool {
    Reference::parse(module, expr)
        .is_some_and(|reference| is_gate(&reference.referent) && reference.rest.is_empty())
}

/// `parts` as one value that `input` takes. The variable stays a list of its own length wherever
/// the type is one, so that a caller who passes nothing changes nothing.
fn fitted(mut parts: Vec<Part>, input: Input, hides_values: bool) -> Option<String> {
    parts.retain(|part| part.code != "[]");
    let fits = match (input, &parts[..]) {
        (Input::Anything, _) => true,
        (Input::AnyList, [only]) => only.is_uniform,
        _ => false,
    };
    let mut lists: Vec<String> = Vec::new();
    for Part { code, .. } in parts {
        let is_nested = code == GATE && input == Input::Anything && !lists.is_empty();
        let code = if is_nested { format!("[{code}]") } else { code };
        match lists.last().and_then(|last| joined(last, &code)) {
            Some(both) => *lists.last_mut()? = both,
            None if is_nested => lists.push(GATE.to_owned()),
            None => lists.push(code),
        }
    }
    let code =
        if lists.len() > 1 { format!("concat({})", lists.join(", ")) } else { lists.pop()? };
    Some(if fits && !hides_values { code } else { format!("[for _ in {code} : true]") })
}

/// Two tuple literals as one, where that moves no comment out of place.
fn joined(first: &str, second: &str) -> Option<String> {
    let inside = |code: &'_ str| {
        let is_tuple = matches!(parse_expression(code).ok()?.kind, ExprKind::Tuple(_));
        is_tuple.then(|| code[1..code.len() - 1].to_owned())
    };
    let (head, tail) = (inside(first)?, inside(second)?);
    if !head.contains('\n') && !tail.contains('\n') {
        return Some(format!("[{}, {}]", head.trim().trim_end_matches(','), tail.trim()));
    }
    let lines = |code: &str, inside: &str| {
        let end = entries_of(&parse_expression(code).ok()?).last()?.span.end as usize - 1;
        let (entries, rest) = inside.split_at(end);
        let comma = if rest.trim_start().starts_with(',') { "" } else { "," };
        Some(format!("{entries}{comma}{rest}").trim().to_owned())
    };
    Some(format!("[\n{}\n{}\n]", lines(first, &head)?, lines(second, &tail)?))
}
