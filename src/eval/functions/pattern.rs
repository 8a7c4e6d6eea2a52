//! Functions with regular expressions.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Ty::{Any, Text};
use super::{Arguments, Function, unread};
use crate::eval::value::{Kind, Result, Type, Value, invalid};

const MOST_CACHED: usize = 256;
const LARGEST_COMPILED: usize = 1 << 20;
const WORK_TO_COMPILE: usize = 2_000;

pub const FUNCTIONS: &[Function] = &[
    Function::spreading("regex", &[Text, Text], Any, regex).giving(match_type_of),
    Function::spreading("regexall", &[Text, Text], Any, regexall)
        .giving(|it| Type::list(match_type_of(it))),
    Function::spreading("replace", &[Text, Text, Text], Text, replace),
];

fn regex(arguments: &Arguments) -> Result<Value> {
    let Some(regex) = paid_for(arguments.text(0)?, arguments)? else { return unread(arguments) };
    let captures = regex.captures(arguments.text(1)?);
    Ok(matched(&regex, &captures.ok_or_else(|| invalid("the pattern does not match"))?))
}

fn regexall(arguments: &Arguments) -> Result<Value> {
    let Some(regex) = paid_for(arguments.text(0)?, arguments)? else { return unread(arguments) };
    let matches = regex.captures_iter(arguments.text(1)?).map(|captures| {
        let matched = matched(&regex, &captures);
        arguments.context.spend(matched.size()).map(|()| matched)
    });
    Ok(Value::list_of(match_type(&regex), matches.collect::<Result<_>>()?))
}

fn replace(arguments: &Arguments) -> Result<Value> {
    let (text, wanted, replacement) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
    let context = arguments.context;
    let Some(pattern) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        context.allow_string(text.matches(wanted).count().saturating_mul(replacement.len()))?;
        return Ok(Value::string(text.replace(wanted, replacement)));
    };
    let Some(regex) = paid_for(pattern, arguments)? else { return unread(arguments) };
    let groups_used = replacement.matches('$').count();
    let (mut replaced, mut done) = (String::new(), 0);
    for captures in regex.captures_iter(text) {
        let whole = captures.get_match();
        context.spend(1 + groups_used)?;
        context.allow_string(replaced.len() + groups_used.saturating_mul(whole.len()))?;
        replaced.push_str(&text[done..whole.start()]);
        captures.expand(replacement, &mut replaced);
        done = whole.end();
    }
    Ok(Value::string(replaced + &text[done..]))
}

/// The whole match, a tuple of its groups, or an object of its named groups.
fn matched(regex: &Regex, captures: &Captures) -> Value {
    let group = |found: Option<regex::Match>| {
        found.map_or(Kind::Null(Type::String).into(), |found| Value::string(found.as_str()))
    };
    match match_type(regex) {
        Type::Object(names) => {
            Value::object(names.keys().map(|it| (it.clone(), group(captures.name(it)))).collect())
        }
        Type::Tuple(_) => Value::tuple(captures.iter().skip(1).map(group).collect()),
        _ => group(captures.get(0)),
    }
}

fn match_type(regex: &Regex) -> Type {
    let mut names = regex.capture_names().flatten().peekable();
    match regex.captures_len() - 1 {
        0 => Type::String,
        groups if names.peek().is_none() => Type::Tuple(vec![Type::String; groups].into()),
        _ => Type::Object(Rc::new(names.map(|name| (name.into(), Type::String)).collect())),
    }
}

fn match_type_of(values: &[Value]) -> Type {
    values[0].as_str().and_then(compiled).map_or(Type::Any, |regex| match_type(&regex))
}

fn paid_for(pattern: &str, arguments: &Arguments) -> Result<Option<Rc<Regex>>> {
    arguments.context.spend_once(pattern, WORK_TO_COMPILE)?;
    Ok(compiled(pattern))
}

/// Nothing for a pattern that does not compile here, which Go may yet accept.
fn compiled(pattern: &str) -> Option<Rc<Regex>> {
    thread_local!(static CACHE: RefCell<FxHashMap<SmolStr, Option<Rc<Regex>>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return regex.clone();
        } else if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        let built = RegexBuilder::new(&from_go(pattern)).size_limit(LARGEST_COMPILED).build();
        cache.entry(pattern.into()).or_insert(built.ok().map(Rc::new)).clone()
    })
}

/// In Go the shorthand classes are ASCII, and more punctuation stands for itself.
fn from_go(mut pattern: &str) -> String {
    let mut translated = String::new();
    let mut in_class = false;
    while !pattern.is_empty() {
        let token;
        (token, pattern) = pattern.split_at(token_length(pattern, in_class));
        translated.push_str(match token {
            r"\d" => "[0-9]",
            r"\D" => "[^0-9]",
            r"\w" => "[0-9A-Za-z_]",
            r"\W" => "[^0-9A-Za-z_]",
            r"\<" | r"\>" => &token[1..],
            "[" if in_class => r"\[",
            "&" => r"\&",
            "~" => r"\~",
            "{" if !pattern.starts_with(|next: char| next.is_ascii_digit()) => r"\{",
            _ => token,
        });
        in_class = if in_class { token != "]" } else { token.starts_with('[') };
    }
    translated
}

/// Of the first character, or of the escape, named class or start of a class that it begins.
fn token_length(pattern: &str, in_class: bool) -> usize {
    let through = |closer: &str| pattern.find(closer).map_or(pattern.len(), |at| at + closer.len());
    match pattern.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => through("}"),
        [b'\\', ..] => pattern.ceil_char_boundary(2),
        [b'[', b':', ..] if in_class => through(":]"),
        [b'[', b']', ..] | [b'[', b'^', b']', ..] if !in_class => through("]"),
        _ => pattern.ceil_char_boundary(1),
    }
}
