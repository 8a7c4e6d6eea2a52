//! A second data source that reads the same templates with placeholders for apply-time values.
//!
//! The plan can read it, and so learns from the provider itself which documents there will be.

use super::reading::{Reading, SOURCES};
use super::writer::{Writer, stem};
use crate::codemod::code::{operand, spliced, value_of};
use crate::edit::NewVariable;
use crate::eval::value::{Type, Value};
use crate::eval::{
    Attributes, BoundExpr, Reference, Referent, manifest_keys, matching_files, one_line,
};
use crate::syntax::{
    ExprKind, Span, TemplatePart, is_identifier, object_key, parse_expression, quote,
};

const ENDING: &str = "_outline";
/// How many definitions are followed to find the template.
const MOST_DEFINITIONS: usize = 30;

pub struct Outline {
    pub address: String,
    /// The placeholders that are part of a key of `manifests`.
    pub in_keys: Vec<Placeholder>,
}

pub struct Placeholder {
    pub text: String,
    /// The code of the value that it stands for.
    pub stands_for: String,
}

pub fn is_outline(reading: &Reading<'_>) -> bool {
    let labels = &reading.block.block().labels;
    let original = reading.block.name().strip_suffix(ENDING);
    original.is_some_and(|name| {
        reading.node.module().declaration("data", &[&labels[0], name]).is_some()
    })
}

/// Adds the outline of the data source of `reading`. If that is an outline itself, another caller
/// passes it an apply-time value, which gets a placeholder too.
pub fn add(reading: &Reading<'_>, writer: &mut Writer) -> Result<Outline, String> {
    let (block, module) = (reading.block, reading.node.module());
    let (ty, name) = (&block.block().labels[0], format!("{}{ENDING}", block.name()));
    let is_new = !is_outline(reading) && module.declaration("data", &[ty, &name]).is_none();
    reading.argument("pattern").map_or(Ok(()), |pattern| check_files(&pattern))?;
    let mut blanker = Blanker { writer, placeholders: Vec::new(), definitions: 0 };
    let (mut lines, mut values) = (Vec::new(), Attributes::new());
    for argument in block.arguments().into_iter().filter(|argument| argument.name() != "depends_on")
    {
        let Some(node) = reading.argument(argument.name()) else { continue };
        let mut code = match argument.name() {
            "content" => blanker.documents(&node)?,
            "vars" | "sensitive_vars" => blanker.blanked(&node, "value")?,
            _ => node.text().to_owned(),
        };
        if SOURCES.contains(&argument.name()) {
            values.extend(value_of(&node, &code).map(|value| (argument.name().into(), value)));
        }
        if is_new && argument.name() != "provider" && defers_a_read(&node, &code) {
            code = blanker.writer.local(
                reading,
                &format!("{}{ENDING}_{}", stem(block), argument.name()),
                &code,
                None,
            );
        }
        if is_outline(reading) && code != node.text() {
            blanker.writer.changes.replace(node.file(), node.expr.span, &code);
        }
        let is_meta = !SOURCES.contains(&argument.name());
        lines.push(format!("{} = {code}\n{}", argument.name(), if is_meta { "\n" } else { "" }));
    }
    let Blanker { writer, mut placeholders, .. } = blanker;
    if is_new {
        let comment = "# The same documents with placeholders for apply-time values, so that a plan can list them.";
        let code = format!(
            "{comment}\ndata {} {} {{\n{}\n}}",
            quote(ty),
            quote(&name),
            lines.concat().trim_end()
        );
        writer.changes.add_block_after(block, &code);
    }
    let keys = manifest_keys(&values, &reading.node.scope.plan.context).unwrap_or_default();
    placeholders.retain(|placeholder| keys.iter().any(|key| key.contains(&placeholder.text)));
    Ok(Outline { address: format!("data.{ty}.{name}"), in_keys: placeholders })
}

/// Files that only an apply creates would be missing from the outline.
fn check_files(pattern: &BoundExpr<'_>) -> Result<(), String> {
    let quoted = one_line(pattern.text());
    if pattern.holds_apply_time() {
        return Err(format!("Which files `{quoted}` matches is not known until apply."));
    }
    let Some(text) = pattern.known_text() else {
        return Err(format!(
            "tffix cannot tell which files `{quoted}` matches; `--var-file` may tell it."
        ));
    };
    match matching_files(&text, &pattern.scope.plan.context) {
        Some(files) if !files.is_empty() => Ok(()),
        _ => Err(format!("`{quoted}` matches no file yet, so a plan cannot list the documents.")),
    }
}

/// A data source that names a resource waits for it, even for a known attribute. Through a local it does not.
fn defers_a_read(place: &BoundExpr<'_>, code: &str) -> bool {
    parse_expression(code).is_ok_and(|expr| {
        let references = Reference::all_in(place.module(), &expr);
        let is_resource = |it: &Reference<'_>| matches!(it.referent, Referent::Block(block) if block.kind() == "resource");
        let is_of_instance = |it: &Reference<'_>| matches!(it.referent, Referent::Builtin("each" | "count", _));
        references.iter().any(is_resource) && !references.iter().any(is_of_instance)
    })
}

struct Blanker<'w> {
    writer: &'w mut Writer,
    placeholders: Vec<Placeholder>,
    definitions: usize,
}

impl Blanker<'_> {
    /// The code of a text that holds whole documents.
    fn documents(&mut self, node: &BoundExpr<'_>) -> Result<String, String> {
        if node.holds_apply_time() && !is_rendered(node, MOST_DEFINITIONS) {
            return Err(format!(
                "All of `{}` is unknown until apply, and so is the number of its documents.",
                one_line(node.text())
            ));
        }
        self.blanked(node, "value")
    }

    /// The code of `node` with nothing apply-time in it. `name` is for its placeholder.
    fn blanked(&mut self, node: &BoundExpr<'_>, name: &str) -> Result<String, String> {
        let Some(value) = node.value().ok().filter(Value::holds_apply_time) else {
            return Ok(node.text().to_owned());
        };
        let rendered = is_rendered(node, MOST_DEFINITIONS);
        let node = &node.unwrapped();
        match &node.expr.kind {
            ExprKind::Name(_) | ExprKind::Traversal(..) if rendered => self.definition(node),
            ExprKind::Object(_) | ExprKind::Tuple(_) if !value.is_apply_time() => {
                self.parts(node, name)
            }
            ExprKind::Call(call) if call.name == "merge" && !value.is_apply_time() => {
                self.parts(node, name)
            }
            _ if rendered => self.parts(node, name),
            _ => Ok(self.by_value(node.text(), &value, name)),
        }
    }

    fn parts(&mut self, node: &BoundExpr<'_>, name: &str) -> Result<String, String> {
        let mut inner = Vec::new();
        node.expr.walk(&mut |expr, enclosing| {
            let is_top = std::ptr::eq(expr, node.expr);
            let mut is_bound = false;
            expr.free_references(&mut |_, root, _| {
                is_bound |= enclosing.iter().any(|iteration| iteration.binds(root))
            });
            // What uses a `for` variable has no one value, but the rest of it does.
            if !is_top && !is_bound {
                inner.push(expr);
            }
            is_top || is_bound
        });
        let mut parts = Vec::new();
        for part in
            inner.into_iter().map(|expr| node.child(expr)).filter(BoundExpr::holds_apply_time)
        {
            let code = self.blanked(&part, label(&part).unwrap_or(name))?;
            let around = Span::new(part.expr.span.start.saturating_sub(2), part.expr.span.end + 1);
            let is_interpolated = node
                .file()
                .text
                .get(around.range())
                .is_some_and(|text| text.starts_with("${") && text.ends_with('}'));
            match code
                .strip_prefix('"')
                .and_then(|code| code.strip_suffix('"'))
                .filter(|text| is_interpolated && is_identifier(text))
            {
                Some(text) => parts.push((around, text.to_owned())),
                None => parts.push((part.expr.span, code)),
            }
        }
        Ok(spliced(node, parts))
    }

    /// In place of a reference to documents that are rendered elsewhere.
    fn definition(&mut self, node: &BoundExpr<'_>) -> Result<String, String> {
        self.definitions += 1;
        let elsewhere = || {
            format!(
                "tffix cannot render `{}` a second time, with placeholders.",
                one_line(node.text())
            )
        };
        let (reference, definition) =
            node.reference().zip(node.definition()).ok_or_else(elsewhere)?;
        match (reference.referent, node.scope.caller()) {
            _ if self.definitions > MOST_DEFINITIONS => Err(elsewhere()),
            (Referent::Variable(name), Some(caller)) if reference.rest.is_empty() => {
                let (module, outline) = (node.module(), format!("{name}{ENDING}"));
                let known = self.placeholders.len();
                let passed = self.blanked(&definition, name)?;
                // What they stand for is the caller's code.
                self.placeholders.truncate(known);
                let changes = &mut self.writer.changes;
                if caller.call.argument(&outline).is_none() {
                    changes.add_argument(
                        definition.file(),
                        caller.call.block(),
                        &outline,
                        &passed,
                        Some(definition.argument.attribute),
                    );
                }
                if module.declaration("variable", &[&outline]).is_none() {
                    changes.add_variable(module, outline_variable(name, outline.clone()));
                }
                // `coalesce` would fail on an empty text.
                let code = format!("var.{outline} != null ? var.{outline} : var.{name}");
                let code = if std::ptr::eq(node.expr, node.argument.value()) {
                    code
                } else {
                    operand(&code)
                };
                let is_outline = |it: &Reference<'_>| matches!(it.referent, Referent::Variable(read) if *read == outline);
                Ok(if Reference::all_in(module, node.argument.value()).iter().any(is_outline) {
                    node.text().to_owned()
                } else {
                    code
                })
            }
            _ if definition.scope == node.scope => self.blanked(&definition, "value"),
            _ => Err(elsewhere()),
        }
    }

    /// In place of `code`, going by what its value is.
    fn by_value(&mut self, code: &str, value: &Value, name: &str) -> String {
        if let Some(entries) = value.entries() {
            let entry = |(key, element): (&smol_str::SmolStr, &Value)| {
                let step = if is_identifier(key) {
                    format!(".{key}")
                } else {
                    format!("[{}]", quote(key))
                };
                format!(
                    "{} = {}",
                    object_key(key),
                    self.by_value(&(operand(code) + &step), element, key)
                )
            };
            let blanks: Vec<String> = entries
                .iter()
                .filter(|(_, element)| element.holds_apply_time())
                .map(entry)
                .collect();
            return format!("merge({code}, {{ {} }})", blanks.join(", "));
        }
        match value.ty() {
            Type::Number => "1".to_owned(),
            Type::Bool => "true".to_owned(),
            ty if ty.is_mapping() => "{}".to_owned(),
            ty if ty.is_sequence() || (ty == Type::Any && name.ends_with('s')) => "[]".to_owned(),
            _ => {
                let word: String = name
                    .chars()
                    .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
                    .collect();
                let taken = |text: &str| {
                    self.placeholders
                        .iter()
                        .any(|it| it.text == format!("__{text}__") && it.stands_for != code)
                };
                let text = format!("__{}__", crate::edit::free_name(&word, taken));
                if !self.placeholders.iter().any(|it| it.text == text) {
                    self.placeholders
                        .push(Placeholder { text: text.clone(), stands_for: code.to_owned() });
                }
                quote(&text)
            }
        }
    }
}

fn outline_variable(content: &str, name: String) -> NewVariable {
    NewVariable {
        name,
        description: format!(
            "The same documents as {content}, with placeholders for values that are not known until apply. Set it when there are any."
        ),
        type_code: "string".to_owned(),
        default_code: "null".to_owned(),
        blocks: Vec::new(),
        beside: Some(content.to_owned()),
    }
}

/// The key that `part` is the value of, or else the last name in it.
fn label<'p>(part: &BoundExpr<'p>) -> Option<&'p str> {
    let parent = part.argument.value().parent_of(part.expr);
    if let Some(ExprKind::Object(items)) = parent.map(|parent| &parent.kind) {
        return items.iter().find(|item| item.value.span == part.expr.span)?.key.as_str();
    }
    Some(part.expr.as_reference()?.1.iter().rev().find_map(|step| step.attribute())?)
}

/// Whether `node` is made from a template of documents, as opposed to a value that goes into one.
fn is_rendered(node: &BoundExpr<'_>, mut allowance: usize) -> bool {
    let mut pending = vec![node.clone()];
    while let Some(node) = pending.pop() {
        let mut found = false;
        node.expr.walk(&mut |expr, _| {
            let names_a_kind = |text: &str| text.lines().any(|line| line.starts_with("kind:"));
            match &expr.kind {
                ExprKind::Call(call) => {
                    found |= matches!(&*call.name, "templatefile" | "templatestring" | "file")
                }
                ExprKind::Template(parts) => {
                    found |= parts.iter().any(
                        |part| matches!(part, TemplatePart::Literal(text) if names_a_kind(text)),
                    );
                }
                ExprKind::String(text) => found |= names_a_kind(text),
                ExprKind::Object(items) => {
                    found |= items.iter().any(|item| item.key.as_str() == Some("apiVersion"));
                    return false;
                }
                ExprKind::Name(_) | ExprKind::Traversal(..) if allowance > 0 => {
                    allowance -= 1;
                    pending.extend(node.child(expr).definition());
                }
                _ => {}
            }
            !found
        });
        if found {
            return true;
        }
    }
    false
}
