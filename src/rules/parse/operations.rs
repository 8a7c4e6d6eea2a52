//! How each operation is spelt.

use std::path::Path;

use super::fields::{Fields, Result};
use crate::rewrite::{Code, Kind};
use crate::rules::language::{
    AttributeToBlocks, CallRename, ChangeType, DataForm, Operation, Rename, TypeChange, dotted,
};
use crate::rules::pattern::{Pattern, VALUE, is_hole};
use crate::rules::values::is_literal;
use crate::syntax::UnaryOperator;
use crate::workspace::{SourceAddress, is_reserved_variable, resolve_folder};

pub struct Spelling {
    pub name: &'static str,
    pub subject: Subject,
    pub arguments: &'static [&'static str],
    pub blocks: &'static [&'static str],
    pub read: fn(Fields<'_>, &Path) -> Result<Vec<Operation>>,
}

/// The kinds of block whose types it names.
#[derive(Clone, Copy)]
pub enum Subject {
    Any,
    Only(&'static [&'static str]),
    /// It applies to expressions, or to module calls.
    Other,
}

const READABLE: Subject = Subject::Only(&["resource", "data"]);
const RENAME: &[&str] = &["from", "to", "value", "values", "read"];

const fn spelt(
    name: &'static str,
    subject: Subject,
    arguments: &'static [&'static str],
    read: fn(Fields<'_>, &Path) -> Result<Vec<Operation>>,
) -> Spelling {
    Spelling { name, subject, arguments, blocks: &[], read }
}

pub const OPERATIONS: [Spelling; 14] = [
    spelt("rewrite", Subject::Other, &["from", "to"], |fields, _| {
        let (from, to) = patterns(fields)?;
        Ok(vec![Operation::Rewrite { from, to }])
    }),
    spelt(
        "rename_input",
        Subject::Other,
        &["source", "version", "from", "to", "value", "values"],
        |fields, home| Ok(vec![Operation::RenameInput(call_rename(fields, home)?)]),
    ),
    spelt(
        "rename_output",
        Subject::Other,
        &["source", "version", "from", "to", "read"],
        |fields, home| Ok(vec![Operation::RenameOutput(call_rename(fields, home)?)]),
    ),
    spelt("rename_argument", Subject::Any, RENAME, |fields, _| {
        Ok(vec![Operation::RenameArgument(rename(fields)?)])
    }),
    spelt("rename_attribute", READABLE, &["from", "to", "read"], |fields, _| {
        Ok(vec![Operation::RenameAttribute(rename(fields)?)])
    }),
    spelt("remove_argument", Subject::Any, &["name", "readable"], |fields, _| {
        let is_readable = fields.flag("readable")?.unwrap_or(false);
        let names = fields.required("name", Fields::paths)?.into_iter();
        Ok(names.map(|name| Operation::RemoveArgument { name, is_readable }).collect())
    }),
    spelt("add_argument", Subject::Any, &["name", "value"], |fields, _| {
        let value = || fields.required("value", Fields::pattern);
        let names = fields.required("name", Fields::paths)?.into_iter();
        names.map(|name| Ok(Operation::AddArgument { name, value: value()? })).collect()
    }),
    spelt("map_value", Subject::Any, &["name", "value", "values"], |fields, _| {
        let names = fields.required("name", Fields::paths)?.into_iter();
        names.map(|name| Ok(Operation::MapValue { name, value: value_in_place(fields)? })).collect()
    }),
    spelt("blocks_to_attribute", Subject::Any, &["from", "to", "single"], |fields, _| {
        let from = fields.required("from", Fields::path)?;
        let to = fields.name("to")?.unwrap_or_else(|| from[from.len() - 1].clone());
        let is_single = fields.flag("single")?.unwrap_or(false);
        Ok(vec![Operation::BlocksToAttribute { from, to, is_single }])
    }),
    spelt(
        "attribute_to_blocks",
        Subject::Any,
        &["from", "to", "for_each", "content"],
        attribute_to_blocks,
    ),
    spelt("change_attribute_type", READABLE, &["name", "from", "to"], change_attribute_type),
    Spelling {
        blocks: &["rename_argument"],
        ..spelt("change_type", READABLE, &["to", "moved"], change_type)
    },
    Spelling {
        blocks: &["rewrite"],
        ..spelt("data_to_local", Subject::Only(&["data"]), &["attribute"], data_to_local)
    },
    spelt("report", Subject::Any, &["name", "message", "readable"], |fields, _| {
        let message = fields.required("message", Fields::text)?;
        let is_readable = fields.flag("readable")?.unwrap_or(false);
        let names = fields.paths("name")?.unwrap_or_else(|| vec![Vec::new()]).into_iter();
        Ok(names
            .map(|name| Operation::Report { name, message: message.clone(), is_readable })
            .collect())
    }),
];

/// The `from` and the `to` of a `rewrite`.
fn patterns(fields: Fields<'_>) -> Result<(Pattern, Pattern)> {
    let from = fields.required("from", Fields::pattern)?;
    let to = fields.required("to", Fields::pattern)?;
    let is_bound = |hole: &str| from.holes().contains(&hole) || from.variables().contains(hole);
    if matches!(from.code().kind(), Kind::Name(name) if is_hole(name)) {
        fields.refuse("from", "`from` is only a hole, which would match everything")
    } else if let Some(hole) = to.holes().into_iter().find(|hole| !is_bound(hole)) {
        fields.refuse("to", format!("`from` has no hole `{hole}`"))
    } else {
        Ok((from, to))
    }
}

fn rename(fields: Fields<'_>) -> Result<Rename> {
    let (from, to) = (fields.required("from", Fields::path)?, fields.required("to", Fields::path)?);
    let parent = &from[..from.len() - 1];
    if to == from {
        return fields.refuse("to", "`to` is the same as `from`");
    } else if to.len() < from.len() || !to.starts_with(parent) {
        return fields
            .refuse("to", format!("`to` must start with `{}.`, as `from` does", dotted(parent)));
    }
    let value = value(fields)?;
    let negation = value.as_ref().filter(|it| is_negation(&it.code()));
    let read = fields.pattern("read")?.or_else(|| Pattern::parse(&negation?.to_string()));
    if read.as_ref().is_some_and(|read| read.holes() != [VALUE]) {
        return fields.refuse("read", "`read` must have `_value` once, and no other hole");
    }
    Ok(Rename { from, to, value, read })
}

fn is_negation(code: &Code) -> bool {
    *code.kind() == Kind::Unary(UnaryOperator::Not) && code.parts()[0].is_name(VALUE)
}

/// A table of `values` is short for an expression.
fn value(fields: Fields<'_>) -> Result<Option<Pattern>> {
    let value = fields.pattern("value")?;
    let holes = value.as_ref().map(Pattern::holes).unwrap_or_default();
    if let Some(other) = holes.first().filter(|_| !holes.contains(&VALUE)) {
        return fields.refuse("value", format!("`value` has `{other}`, and lacks `{VALUE}`"));
    }
    let Some(table) = fields.pattern("values")? else { return Ok(value) };
    let table = table.code();
    if value.is_some() {
        return fields.refuse("values", "give `value` or `values`, and not both");
    } else if *table.kind() != Kind::Object || !is_literal(&table) {
        return fields.refuse("values", "`values` must be an object of old and new literals");
    }
    let result =
        |truth| Some(&table.parts().chunks(2).find(|it| it[0].as_bool() == Some(truth))?[1]);
    Ok(Pattern::parse(&match result(true).zip(result(false)) {
        Some((then, otherwise)) => format!("{VALUE} ? {then} : {otherwise}"),
        None => format!("lookup({table}, {VALUE}, {VALUE})"),
    }))
}

/// Nothing would tell a negated value from one that is yet to be.
fn value_in_place(fields: Fields<'_>) -> Result<Pattern> {
    match value(fields)? {
        Some(value) if is_negation(&value.code()) => fields.refuse(
            "value",
            "each run would negate the value again; negate it in a `rename_argument`",
        ),
        Some(value) => Ok(value),
        None => fields.refuse("", "`map_value` needs `value` or `values`"),
    }
}

fn call_rename(fields: Fields<'_>, home: &Path) -> Result<CallRename> {
    let source = fields.required("source", Fields::text)?;
    for end in ["from", "to"] {
        let name = fields.required(end, Fields::name)?;
        if fields.block.kind == "rename_input" && is_reserved_variable(&name) {
            return fields.refuse(end, format!("`{name}` is no input, as Terraform reserves it"));
        }
    }
    let starts = fields.file.path.parent().into_iter().chain([home]);
    let starts = starts.filter(|_| SourceAddress::parse(&source).is_none());
    let dirs = starts.filter_map(|dir| resolve_folder(dir, &source)).collect();
    Ok(CallRename { dirs, source, version: fields.version("version")?, rename: rename(fields)? })
}

fn attribute_to_blocks(fields: Fields<'_>, _: &Path) -> Result<Vec<Operation>> {
    let from = fields.required("from", Fields::path)?;
    let to = fields.name("to")?.unwrap_or_else(|| from[from.len() - 1].clone());
    let (for_each, content) = (fields.pattern("for_each")?, fields.pattern("content")?);
    if content.as_ref().is_some_and(|it| *it.code().kind() != Kind::Object) {
        return fields
            .refuse("content", "`content` must be an object with the arguments of a block");
    }
    Ok(vec![Operation::AttributeToBlocks(AttributeToBlocks { from, to, for_each, content })])
}

fn change_attribute_type(fields: Fields<'_>, _: &Path) -> Result<Vec<Operation>> {
    let types = [fields.required("from", Fields::text)?, fields.required("to", Fields::text)?];
    let changes = [TypeChange::ObjectToList, TypeChange::ListToObject, TypeChange::ListToSet];
    let Some(change) = changes.into_iter().find(|it| it.names() == types) else {
        let cause = "an `object` can become a `list`, and a `list` an `object` or a `set`";
        return fields.refuse("to", cause);
    };
    let names = fields.required("name", Fields::paths)?.into_iter();
    Ok(names.map(|name| Operation::ChangeAttributeType { name, change }).collect())
}

fn change_type(fields: Fields<'_>, _: &Path) -> Result<Vec<Operation>> {
    let renames =
        fields.nested().map(|inner| inner.allow(RENAME, &[]).and_then(|()| rename(inner)));
    Ok(vec![Operation::ChangeType(ChangeType {
        to: fields.required("to", Fields::name)?,
        is_moved: fields.flag("moved")?.unwrap_or(false),
        renames: renames.collect::<Result<_>>()?,
    })])
}

fn data_to_local(fields: Fields<'_>, _: &Path) -> Result<Vec<Operation>> {
    let form = |inner: Fields<'_>| {
        inner.allow(&["from", "to"], &[])?;
        match patterns(inner)? {
            (from, to) if *from.code().kind() == Kind::Object => Ok(DataForm { from, to }),
            _ => inner.refuse("from", "`from` must be an object with the data source's arguments"),
        }
    };
    let forms: Vec<_> = fields.nested().map(form).collect::<Result<_>>()?;
    if forms.is_empty() {
        return fields.refuse("", "`data_to_local` needs a `rewrite` block");
    }
    Ok(vec![Operation::DataToLocal {
        attribute: fields.required("attribute", Fields::name)?,
        forms,
    }])
}
