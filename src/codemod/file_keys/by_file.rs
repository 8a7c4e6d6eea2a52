//! Keys for the documents of a `kubectl_path_documents`, from its files as they are on disk.
//!
//! The provider accepts only documents that have a `kind`, so the lines that start with `kind:`
//! count a file's documents, whatever separators and comments lie between them.

use super::reading::Reading;
use crate::codemod::code::{branch, free_binding, value_of};
use crate::eval::BoundExpr;
use crate::eval::expression::call;
use crate::eval::value::Value;
use crate::syntax::{ExprKind, TemplatePart, parse_template};

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The code of a list with a key for each document, in the provider's order. Nothing if the files
/// do not tell how many documents they hold.
pub fn keys(reading: &Reading<'_>) -> Option<String> {
    let pattern = reading.argument("pattern")?.unwrapped();
    let (folder, names) = split(&pattern)?;
    let (name, index) = (free_binding("name", &[&folder]), free_binding("index", &[&folder]));
    let path = match folder.strip_suffix('"').filter(|_| folder.starts_with('"')) {
        Some("\".") => name.clone(),
        Some(open) => format!("{open}/${{{name}}}\""),
        None => format!("\"${{{folder}}}/${{{name}}}\""),
    };
    let mut files = format!("fileset({folder}, {names})");
    if !can_count(&pattern, &folder, &files) {
        return None;
    }
    if reading.meta().is_some() {
        files = branch(&format!("length({}) > 0 ? {files} : []", reading.block.address()));
    }
    Some(format!(
        "flatten([\nfor {name} in {files} : [\nfor {index}, _ in regexall(\"(?m)^kind:\", file({path})) :\n\
         {index} == 0 ? {name} : \"${{{name}}}#${{{index} + 1}}\"\n]\n])"
    ))
}

/// A pattern for Go's `filepath.Glob` as the two arguments of `fileset`.
fn split(pattern: &BoundExpr<'_>) -> Option<(String, String)> {
    let whole = pattern.known_text();
    // Braces and `**` mean more to `fileset` than they do to the provider.
    if pattern.holds_apply_time()
        || whole.as_ref().is_some_and(|text| text.contains(['{', '\\']) || text.contains("**"))
    {
        return None;
    }
    let code = pattern.text();
    if let Some(inner) = code.strip_prefix('"').and_then(|code| code.strip_suffix('"')) {
        let literal_start = inner.rfind('}').map_or(0, |at| at + 1);
        let wildcard =
            inner[literal_start..].find(WILDCARDS).map_or(inner.len(), |at| literal_start + at);
        match inner[literal_start..wildcard].rfind('/').map(|at| inner.split_at(literal_start + at))
        {
            Some(("", _)) => {}
            Some((folder, names)) => {
                return Some((unquoted(pattern, folder), format!("\"{}\"", &names[1..])));
            }
            None if literal_start == 0 => return Some(("\".\"".to_owned(), code.to_owned())),
            None => {}
        }
    }
    Some((format!("dirname({code})"), format!("basename({code})")))
}

/// The start of a template as an expression: `path.module`, and not `"${path.module}"`.
fn unquoted(pattern: &BoundExpr<'_>, start: &str) -> String {
    if let ExprKind::Template(parts) = &pattern.expr.kind
        && let Some(TemplatePart::Interpolation(first)) = parts.first()
        && start == format!("${{{}}}", pattern.child(first).text())
    {
        return pattern.child(first).text().to_owned();
    }
    format!("\"{start}\"")
}

fn can_count(pattern: &BoundExpr<'_>, folder: &str, files: &str) -> bool {
    let folder = value_of(pattern, folder);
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
    let files = value_of(pattern, files);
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
