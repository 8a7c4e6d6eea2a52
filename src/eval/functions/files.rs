//! Functions of paths, files and templates. A file that cannot be read here may well be there when
//! the plan runs, so that is no error.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use smol_str::SmolStr;

use super::Ty::{Any, Bool, Mapping, Text, TextSet};
use super::encoding::{in_base64, in_hex};
use super::strings::of_text;
use super::{Arguments, Function, unread};
use crate::eval::expression::evaluate_with;
use crate::eval::reuse;
use crate::eval::value::{Marks, Result, Type, Value, invalid};
use crate::syntax::{Expr, parse_template};
use crate::workspace::Contents;

/// The work of one request to the file system.
const WORK_PER_VISIT: usize = 40;
const WORK_PER_ENTRY: usize = 4;

pub const FUNCTIONS: &[Function] = &[
    of_text("basename", |it| Ok(Value::string(base_name(it.text(0)?)))),
    of_text("dirname", dirname),
    of_text("abspath", |it| Ok(path_value(&cleaned(&located(it)?)))),
    of_text("pathexpand", pathexpand),
    of_text("file", file),
    of_text("filebase64", |it| of_file(it, |bytes| in_base64(bytes))),
    of_text("filemd5", |it| of_file(it, |bytes| in_hex(Md5::digest(bytes)))),
    of_text("filesha1", |it| of_file(it, |bytes| in_hex(Sha1::digest(bytes)))),
    of_text("filesha256", |it| of_file(it, |bytes| in_hex(Sha256::digest(bytes)))),
    of_text("filesha512", |it| of_file(it, |bytes| in_hex(Sha512::digest(bytes)))),
    of_text("filebase64sha256", |it| of_file(it, |bytes| in_base64(Sha256::digest(bytes)))),
    of_text("filebase64sha512", |it| of_file(it, |bytes| in_base64(Sha512::digest(bytes)))),
    Function::spreading("fileexists", &[Text], Bool, fileexists),
    Function::spreading("fileset", &[Text, Text], TextSet, fileset),
    Function::handling("templatefile", &[Text, Mapping], Any, |it| rendered(it, file)).maybe_null(),
    Function::handling("templatestring", &[Text, Mapping], Text, |it| {
        rendered(it, |it| Ok(it[0].clone()))
    }),
];

fn base_name(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next().unwrap_or_default() {
        "" if path.is_empty() => ".",
        "" => "/",
        name => name,
    }
}

fn dirname(arguments: &Arguments) -> Result<Value> {
    let path = arguments.text(0)?;
    Ok(path_value(&cleaned(Path::new(&path[..path.rfind('/').map_or(0, |at| at + 1)]))))
}

/// Whose home `~` is depends on who runs the plan.
fn pathexpand(arguments: &Arguments) -> Result<Value> {
    if arguments.text(0)?.starts_with('~') { unread(arguments) } else { Ok(arguments[0].clone()) }
}

pub fn cleaned(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components().filter(|it| *it != Component::CurDir) {
        match (component, clean.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_) | Component::RootDir)) => {
                _ = clean.pop()
            }
            _ => clean.push(component),
        }
    }
    if clean.as_os_str().is_empty() { ".".into() } else { clean }
}

fn path_value(path: &Path) -> Value {
    Value::string(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn located(arguments: &Arguments) -> Result<PathBuf> {
    Ok(arguments.context.working_dir().join(arguments.text(0)?))
}

fn read(arguments: &Arguments) -> Result<Option<Contents>> {
    arguments.context.spend(WORK_PER_VISIT)?;
    let contents = arguments.context.host.read(&located(arguments)?);
    arguments.context.spend(contents.as_ref().map_or(0, |it| it.bytes().len() / 64))?;
    Ok(contents)
}

fn file(arguments: &Arguments) -> Result<Value> {
    match read(arguments)? {
        Some(Contents::Text(text)) => Ok(Value::string(text)),
        _ => unread(arguments),
    }
}

fn of_file(arguments: &Arguments, encode: fn(&[u8]) -> Value) -> Result<Value> {
    read(arguments)?.map_or_else(|| unread(arguments), |contents| Ok(encode(contents.bytes())))
}

/// Whether a path is one in the tree, and not of whichever machine runs the plan.
fn is_portable(arguments: &Arguments) -> Result<bool> {
    let path = Path::new(arguments.text(0)?);
    let in_tree = path.is_relative() || path.starts_with(arguments.context.working_dir());
    Ok(in_tree && !path.starts_with("~") && !arguments[0].holds_placeholder())
}

fn fileexists(arguments: &Arguments) -> Result<Value> {
    arguments.context.spend(WORK_PER_VISIT)?;
    let exists = arguments.context.host.has_file(&located(arguments)?);
    if exists || is_portable(arguments)? { Ok(Value::bool(exists)) } else { unread(arguments) }
}

fn fileset(arguments: &Arguments) -> Result<Value> {
    let pattern = arguments.text(1)?.trim_start_matches("./").trim_start_matches('/');
    // Only the folder that the pattern starts with is searched.
    let literal = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
    let (prefix, pattern) = pattern.split_at(literal.rfind('/').map_or(0, |at| at + 1));
    let (host, folder) = (&arguments.context.host, located(arguments)?.join(prefix));
    let is_exact = !arguments[1].holds_placeholder();
    let Some(found) = host.matching(&folder, pattern).filter(|_| is_exact) else {
        // A plan finds nothing in a folder that is missing. Another machine may have it, so no
        // comparison of the old code with the new rests on that.
        let is_empty =
            arguments.context.is_first_plan && is_portable(arguments)? && !host.has_folder(&folder);
        return if is_empty {
            Ok(Value::set_of(Type::String, Vec::new()))
        } else {
            unread(arguments)
        };
    };
    arguments.context.spend(10 * WORK_PER_VISIT + found.visited * WORK_PER_ENTRY)?;
    let name = |name: &SmolStr| match prefix {
        "" => Value::string(name.clone()),
        _ => path_value(&cleaned(&Path::new(prefix).join(name))),
    };
    Ok(Value::set_of(Type::String, found.names.iter().map(name).collect()))
}

/// Only the unknowns that a template uses reach its result.
fn rendered(arguments: &Arguments, source: fn(&Arguments) -> Result<Value>) -> Result<Value> {
    let (variables, context) = (&arguments[1], arguments.context);
    let marks = Marks::within(arguments.values);
    let template = match arguments.unknown_argument() {
        Some(unknown) if unknown.is_apply_time() => return Ok(unknown.marked(&marks)),
        Some(opaque) => opaque,
        None => source(&Arguments { values: &arguments.values[..1], ..*arguments })?,
    };
    let Some(text) = template.as_str().filter(|_| !template.is_chameleon()) else {
        // A template that a future caller may name need use none of the values that it is offered.
        let is_unseen = context.is_latent && template.opaque_origin().is_some();
        let result = if is_unseen { template.retyped(Type::Any) } else { unread(arguments)? };
        return Ok(result.marked(&marks));
    };
    let has_sequence = |at: usize| text.as_bytes().get(at + 1) == Some(&b'{');
    if !memchr::memchr2_iter(b'$', b'%', text.as_bytes()).any(has_sequence) {
        return Ok(Value::from(template.kind).marked(&marks));
    }
    let parse = || {
        context.spend(text.len() / 16)?;
        parse_template(text).map(Rc::new).map_err(|_| invalid("the template is not valid"))
    };
    thread_local!(static TEMPLATES: reuse::ByText<Rc<Expr>> = Default::default());
    let template = reuse::by_text(&TEMPLATES, text, context, parse)?;
    Ok(context.deeper(|| evaluate_with(&template, variables, context))?.marked(&marks))
}
