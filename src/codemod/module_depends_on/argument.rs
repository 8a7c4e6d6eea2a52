//! Writes the `module_depends_on` argument of one call.

use super::gates::{
    gate, inside_quotes, is_gate, ordering_variable, remove_but_comments, unquoted,
};
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_repeated, is_single};
use crate::rewrite::{Code, FixBuilder, Kind, code, make};
use crate::syntax::ExprKind;
use crate::workspace::{Argument, Declaration, Module};

const WHY_SLICE: &str =
    "`slice` keeps the ordering and drops the values, which would change this module's plan.";
/// Providers whose resources have no attribute that takes any type.
const FIXED_SCHEMAS: [&str; 7] = ["aws", "azurerm", "google", "null", "random", "time", "local"];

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
        let ty = Code::of_argument(ty);
        let is = |types: &[Code]| types.contains(&ty);
        if is(&[code!("any")]) {
            Some(Self::Anything)
        } else if is(&[code!("list(any)"), code!("list"), make::string("list")]) {
            Some(Self::AnyList)
        } else {
            let lists = [code!("list(string)"), code!("list(bool)")];
            let sets = [code!("set(string)"), code!("set(bool)"), code!("set(any)")];
            (is(&lists) || is(&sets)).then_some(Self::Flags)
        }
    }
}

struct List {
    code: Code,
    /// Its elements are sure to have one type.
    is_uniform: bool,
}

pub fn write(
    fix: &mut FixBuilder,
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
    let (entries, unread) = if wanted.keeps_value { (None, entries) } else { (entries, None) };
    let gate = adds_gate.then(|| own_variable(module, wanted.input));
    let added: Vec<List> = entries.into_iter().chain(gate).collect();
    let mut value = match passed {
        Some(passed) if added.is_empty() => Some(Code::of_argument(passed)),
        _ => {
            let lists =
                passed.map(|passed| existing(passed, wanted.input)).into_iter().chain(added);
            fitted(lists.collect(), wanted.input, references(listed, is_ephemeral))
        }
    };
    if let Some(unread) = unread {
        let nothing = code!("slice(_list, 0, 0)", list = unread.code).around_lines();
        value = concatenated(value.into_iter().chain([nothing]).collect());
        passed.or(listed).into_iter().for_each(|it| fix.comment_above(it, WHY_SLICE));
    }
    let Some(value) = value else { return };
    match passed.or(listed) {
        Some(argument) => {
            fix.rename_argument(argument, ORDERING_INPUT);
            fix.replace_span(argument, argument.value().span, &value);
        }
        None => fix.add_argument(call, ORDERING_INPUT, &value, &[]),
    }
    match listed.filter(|_| passed.is_some()) {
        Some(it) if lists_others => fix.changes().remove_item(it.file, it.attribute.span),
        Some(listed) => remove_but_comments(fix, listed),
        None => {}
    }
}

/// The calling module's own variable, to pass on.
fn own_variable(module: &Module, input: Input) -> List {
    let variable = ordering_variable(module);
    let is_uniform = variable.and_then(Input::of).is_some_and(|own| own != Input::Anything);
    let default = variable.and_then(|variable| variable.argument("default"));
    let may_be_null = default.is_some_and(|default| matches!(default.value().kind, ExprKind::Null));
    let needs_list = may_be_null && input != Input::Anything;
    List { code: if needs_list { code!("_it[*]", it = gate()) } else { gate() }, is_uniform }
}

fn has_quoted_entry(list: Argument<'_>) -> bool {
    Code::of_argument(list).parts().iter().any(|entry| entry.as_str().is_some())
}

/// A `depends_on` list, comments and all, with each entry made a value that orders alike.
fn as_values(module: &Module, list: Argument<'_>) -> List {
    let (mut code, mut types) = (Code::of_argument(list), Vec::new());
    let entries = match &list.value().unwrapped().kind {
        ExprKind::Tuple(entries) => &entries[..],
        _ => &[],
    };
    for (place, written) in entries.iter().enumerate() {
        let (entry, inside) = (unquoted(written, &code.parts()[place]), inside_quotes(written));
        let reference = Reference::parse(module, inside.as_ref().unwrap_or(written).unwrapped());
        let value = reference.and_then(|it| as_value(&it, &entry)).unwrap_or(entry);
        code = code.with_part(&code.parts()[place], &value);
        types.push(reference.and_then(|it| fixed_type(&it)).map(str::to_owned));
    }
    let is_uniform = types.len() == 1 || types.iter().all(|ty| ty.is_some() && *ty == types[0]);
    List { code, is_uniform }
}

/// `depends_on` may name an instance that does not exist, where a value may not.
fn as_value(reference: &Reference<'_>, entry: &Code) -> Option<Code> {
    let Referent::Block(block) = reference.referent else { return None };
    match reference.rest {
        [_, _, ..] if block.kind() == "module" && is_repeated(block) => {
            Some(code!("try(_entry, null)", entry))
        }
        [_, ..] if block.enabled().is_some() => Some(make::reference(block)),
        [_] if block.kind() == "module" && !is_repeated(block) => None,
        [] => None,
        _ => Some(make::reference(block)),
    }
}

/// The type of a single resource, where that decides the type of its value.
fn fixed_type<'a>(reference: &Reference<'a>) -> Option<&'a str> {
    let Referent::Block(block) = reference.referent else { return None };
    let is_fixed = block.kind() == "resource"
        && is_single(block)
        && FIXED_SCHEMAS.contains(&block.implied_provider()?);
    block.type_name().filter(|_| is_fixed)
}

/// What the call passes already, as a list to add to.
fn existing(passed: Argument<'_>, input: Input) -> List {
    let value = Code::of_argument(passed).unwrapped();
    let is_list = |code: &Code| *code.kind() == Kind::Tuple || *code == gate();
    // An earlier run may have written `[for _ in LIST : true]`.
    let flags = value.as_for().filter(|each| {
        *each.value == make::bool(true) && each.condition.is_none() && is_list(each.collection)
    });
    let list = flags.map_or(&value, |each| each.collection).clone();
    let code = if input != Input::Anything || is_list(&list) { list } else { make::tuple([list]) };
    List { code, is_uniform: false }
}

/// `lists` as one value that `input` takes. The variable stays a list of its own length wherever
/// the type is one, so that a caller who passes nothing changes nothing.
fn fitted(mut lists: Vec<List>, input: Input, hides_values: bool) -> Option<Code> {
    lists.retain(|list| list.code != make::tuple([]));
    let fits = match (input, &lists[..]) {
        (Input::Anything, _) => true,
        (Input::AnyList, [only]) => only.is_uniform,
        _ => false,
    };
    let mut joined: Vec<Code> = Vec::new();
    for List { code, .. } in lists {
        let is_nested = code == gate() && input == Input::Anything;
        let elements = if is_nested { make::tuple([gate()]) } else { code.clone() };
        match joined.last().and_then(|last| last.joined_with(&elements)) {
            Some(both) => *joined.last_mut()? = both,
            None => joined.push(code),
        }
    }
    let list = concatenated(joined)?;
    let flags = code!("[for _ in _list : true]", list).around_lines();
    Some(if fits && !hides_values { list } else { flags })
}

fn concatenated(mut lists: Vec<Code>) -> Option<Code> {
    if lists.len() > 1 { Some(make::call("concat", lists).around_lines()) } else { lists.pop() }
}
