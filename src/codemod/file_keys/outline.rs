//! A second data source that reads the same templates with placeholders for apply-time values.
//!
//! The plan can read it, and so learns from the provider itself which documents there will be.

use super::placeholders::{Blanker, Placeholder};
use super::reading::{Reading, SOURCES};
use crate::eval::{
    Attributes, BoundExpr, HelperKind, Reference, Referent, manifest_keys, matching_files, one_line,
};
use crate::rewrite::{Code, Decline, FixBuilder, NewBlock, code, make};
use crate::semantic::Fuel;

pub struct Outline {
    /// A reference to the data source.
    pub block: Code,
    /// The placeholders that are part of a key of `manifests`.
    pub in_keys: Vec<Placeholder>,
}

impl Outline {
    /// Adds the outline of the data source of `reading`. If that is an outline itself, another
    /// caller passes it an apply-time value, which gets a placeholder too.
    pub fn ensure(reading: &Reading<'_>, fix: &mut FixBuilder) -> Result<Self, Decline> {
        let (block, module) = (reading.block, reading.node.module());
        let (ty, name) = (&block.block().labels[0], HelperKind::Outline.name_for(block.name()));
        let is_new = !is_outline(reading) && module.declaration("data", &[ty, &name]).is_none();
        reading.argument("pattern").map_or(Ok(()), |pattern| check_files(&pattern))?;
        let mut blanker = Blanker { fix, placeholders: Vec::new(), fuel: &Fuel::default() };
        let mut values = Attributes::new();
        let mut outline = NewBlock::new("data", &[ty, &name]).with_comment(
            "The same documents with placeholders for apply-time values, so that a plan can list them.",
        );
        for name in block.arguments().iter().map(|it| it.name()).filter(|it| *it != "depends_on") {
            let Some(node) = reading.argument(name) else { continue };
            let mut code = match name {
                "content" => blanker.documents(&node)?,
                "vars" | "sensitive_vars" => blanker.blanked(&node, "value")?,
                _ => Code::of(&node),
            };
            let is_source = SOURCES.contains(&name);
            if is_source {
                values.extend(code.value_at(&node).map(|value| (name.into(), value)));
            }
            if is_new && name != "provider" && defers_a_read(&node, &code) {
                code = reading.ensure_local(blanker.fix, &format!("outline_{name}"), &code, None);
            }
            if is_outline(reading) && code != Code::of(&node) {
                blanker.fix.replace(&node, &code);
            }
            outline = outline.argument(name, &code);
            if !is_source {
                outline = outline.blank_line();
            }
        }
        let mut in_keys = blanker.placeholders;
        if is_new {
            fix.add_block_after(block, &outline);
        }
        let keys = manifest_keys(&values, &reading.node.scope.plan.context).unwrap_or_default();
        in_keys.retain(|placeholder| keys.iter().any(|key| key.contains(&placeholder.string)));
        Ok(Self { block: make::name("data").attribute(ty).attribute(&name), in_keys })
    }

    /// Its `documents` or `manifests`, which are empty if it is switched off.
    pub fn read(&self, reading: &Reading<'_>) -> Code {
        let block = &self.block;
        match (reading.meta(), reading.attribute) {
            (None, attribute) => block.attribute(attribute),
            (Some(_), "manifests") => code!("merge(_block[*].manifests...)", block),
            (Some(_), _) => code!("flatten(_block[*].documents)", block),
        }
    }

    /// The key in the real `manifests` for `key` in its own.
    pub fn real_key(&self, key: &Code) -> Code {
        self.in_keys.iter().fold(key.clone(), |key, it| {
            make::call("replace", [key, make::string(&it.string), it.stands_for.clone()])
        })
    }
}

pub fn is_outline(reading: &Reading<'_>) -> bool {
    let (module, ty) = (reading.node.module(), &reading.block.block().labels[0]);
    module.declarations_of("data").any(|original| {
        original.block().labels.first() == Some(ty)
            && HelperKind::Outline.name_for(original.name()) == reading.block.name()
    })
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

/// A data source that names a resource waits for it, even for a known attribute. Through a local it
/// does not.
fn defers_a_read(place: &BoundExpr<'_>, code: &Code) -> bool {
    code.to_expr().is_some_and(|expr| {
        let references = Reference::all_in(place.module(), &expr);
        let referents = || references.iter().map(|reference| reference.referent);
        referents().any(|it| matches!(it, Referent::Block(block) if block.kind() == "resource"))
            && !referents().any(|it| matches!(it, Referent::Builtin("each" | "count", _)))
    })
}
