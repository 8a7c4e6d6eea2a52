//! Keys for the documents of a `kubectl_path_documents`, from its files as they are on disk.
//!
//! The provider accepts only documents that have a `kind`, so the lines that start with `kind:`
//! count a file's documents, whatever separators and comments lie between them.

use super::reading::Reading;
use crate::eval::BoundExpr;
use crate::eval::expression::call;
use crate::eval::value::Value;
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, Kind, code, make};
use crate::syntax::{ExprKind, TemplatePart, parse_template};

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The code of a list with a key for each document, in the provider's order. Nothing if the files
/// do not tell how many documents they hold.
pub fn keys(reading: &Reading<'_>) -> Option<Code> {
    let pattern = reading.argument("pattern")?.unwrapped();
    let (folder, names) = split(&pattern)?;
    let [name, index] = ["name", "index"].map(|it| free_binding(it, &[&folder]));
    let path = match folder.as_str() {
        Some(".") => name.clone(),
        _ => code!(r#""${_folder}/${_name}""#, folder, name),
    };
    let mut files = code!("fileset(_folder, _names)", folder, names);
    if !can_count(&pattern, &folder, &files) {
        return None;
    }
    if reading.meta().is_some() {
        files = code!(
            "length(_block) > 0 ? _files : []",
            block = make::reference(reading.block),
            files
        );
    }
    Some(code!(
        "flatten([\nfor _name in _files : [\nfor _index, _ in regexall(\"(?m)^kind:\", file(_path)) :\n\
         _index == 0 ? _name : \"${_name}#${_index + 1}\"\n]\n])",
        name,
        files,
        index,
        path,
    ))
}

/// A pattern for Go's `filepath.Glob` as the two arguments of `fileset`.
fn split(pattern: &BoundExpr<'_>) -> Option<(Code, Code)> {
    let whole = pattern.known_text();
    // Braces and `**` mean more to `fileset` than they do to the provider.
    if pattern.holds_apply_time()
        || whole.as_ref().is_some_and(|text| text.contains(['{', '\\']) || text.contains("**"))
    {
        return None;
    }
    let code = Code::of(pattern);
    let by_functions = (code!("dirname(_code)", code), code!("basename(_code)", code));
    let (earlier, last) = match code.kind() {
        Kind::String(only) => (&[][..], only),
        Kind::Template(literals) if let [earlier @ .., last] = &literals[..] => (earlier, last),
        _ => return Some(by_functions),
    };
    let wildcard = last.find(WILDCARDS).unwrap_or(last.len());
    Some(match last[..wildcard].rfind('/') {
        None if earlier.is_empty() => (make::string("."), code),
        Some(slash) if slash > 0 || !earlier.is_empty() => {
            let start = earlier.iter().zip(code.parts());
            let start = start.flat_map(|(literal, part)| [make::string(literal), part.clone()]);
            let folder = make::template(start.chain([make::string(&last[..slash])]));
            (folder, make::string(&last[slash + 1..]))
        }
        _ => by_functions,
    })
}

fn can_count(pattern: &BoundExpr<'_>, folder: &Code, files: &Code) -> bool {
    let folder = folder.value_at(pattern);
    let Some(folder) =
        folder.as_ref().and_then(Value::as_str).filter(|folder| !folder.contains(WILDCARDS))
    else {
        return false;
    };
    let is_countable = |name: &Value| {
        let path = Value::string(format!("{folder}/{}", name.as_str().unwrap_or_default()));
        let text = call("file", vec![path], &pattern.scope.plan.context);
        text.is_ok_and(|text| text.as_str().is_some_and(has_fixed_documents))
    };
    let files = files.value_at(pattern);
    files
        .as_ref()
        .and_then(Value::items)
        .is_some_and(|names| !names.is_empty() && names.iter().all(is_countable))
}

/// Whether no directive repeats or leaves out a document of this template.
fn has_fixed_documents(template: &str) -> bool {
    let Ok(ExprKind::Template(parts)) = parse_template(template).map(|expr| expr.kind) else {
        return true;
    };
    !parts.iter().any(|part| !matches!(part, TemplatePart::Literal(_)) && starts_document(part))
}

fn starts_document(part: &TemplatePart) -> bool {
    match part {
        TemplatePart::Literal(text) => {
            text.lines().any(|line| line.starts_with("kind:") || line.starts_with("---"))
        }
        TemplatePart::Interpolation(_) => false,
        TemplatePart::If(directive) => {
            directive.then.iter().chain(&directive.otherwise).any(starts_document)
        }
        TemplatePart::For(directive) => directive.body.iter().any(starts_document),
    }
}
