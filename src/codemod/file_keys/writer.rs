//! The locals that hold a data source's documents in a shape that the plan knows.

use std::sync::Arc;

use super::by_file;
use super::outline::{self, Outline};
use super::reading::Reading;
use crate::edit::{ChangeSet, LocalPlace, free_name};
use crate::semantic::{Usage, usages_of_block};
use crate::syntax::quote;
use crate::workspace::Declaration;

/// What tells the plan which documents there are.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Files,
    Outline,
}

impl Basis {
    /// Best first.
    pub const ALL: [Self; 2] = [Self::Files, Self::Outline];
}

pub struct Writer {
    pub basis: Basis,
    pub changes: ChangeSet,
}

/// References to two locals.
pub struct Documents {
    /// A list, in the order of the documents.
    pub keys: String,
    pub by_key: String,
}

impl Writer {
    pub fn new(basis: Basis) -> Self {
        Self { basis, changes: ChangeSet::default() }
    }

    /// Nothing if the basis does not tell.
    pub fn documents(&mut self, reading: &Reading<'_>) -> Result<Option<Documents>, String> {
        let (keys, comment) = match self.basis {
            Basis::Files => (
                by_file::keys(reading),
                "A key for each document, from the files alone, so that a plan knows them.",
            ),
            Basis::Outline => {
                let documents = in_outline(reading, &outline::add(reading, self)?);
                let code = format!(
                    "[\nfor object in [for text in {documents} : yamldecode(text)] :\n\
                     join(\"/\", compact([object.kind, try(object.metadata.namespace, \"\"), try(object.metadata.name, \"\")]))\n]"
                );
                (
                    Some(code),
                    "The kind and name of each document, which a plan knows from the outline.",
                )
            }
        };
        let Some(keys) = keys else { return Ok(None) };
        let stem = stem(reading.block);
        let names = match self.basis {
            Basis::Files => ["keys", "documents"],
            Basis::Outline => ["names", "documents_by_name"],
        };
        let keys = self.local(reading, &format!("{stem}_{}", names[0]), &keys, Some(comment));
        let code =
            format!("{{\nfor key in {keys} :\nkey => zipmap({keys}, {})[key]\n}}", reading.code());
        let comment =
            "zipmap fails, rather than drop a document, if there is not one key for each.";
        let by_key = self.local(reading, &format!("{stem}_{}", names[1]), &code, Some(comment));
        Ok(Some(Documents { keys, by_key }))
    }

    /// A local with the real manifests under the keys of the outline.
    pub fn manifests(&mut self, reading: &Reading<'_>, outline: &Outline) -> String {
        let code = checked_copy(
            reading,
            &reading.code(),
            &in_outline(reading, outline),
            &real_key(outline),
        );
        self.local(reading, &format!("{}_manifests", stem(reading.block)), &code, Some(CHECKED))
    }

    /// A local that stands for a data source with several instances.
    pub fn instances(&mut self, reading: &Reading<'_>, outline: &Outline) -> String {
        let (address, attribute) = (reading.block.address(), reading.attribute);
        let copy = checked_copy(
            reading,
            &format!("{address}[name].{attribute}"),
            &format!("outline.{attribute}"),
            "key",
        );
        let (iteration, instance) = (
            format!("for name, outline in {} :", outline.address),
            format!("{{\n{attribute} = {copy}\n}}"),
        );
        let code = match reading.meta() {
            Some(crate::eval::Meta::Count) => format!("[\n{iteration} {instance}\n]"),
            _ => format!("{{\n{iteration} name => {instance}\n}}"),
        };
        self.local(reading, &format!("{}_{attribute}", stem(reading.block)), &code, Some(CHECKED))
    }

    /// A reference to a local with this code, which is added unless an earlier fix has.
    pub fn local(
        &mut self,
        reading: &Reading<'_>,
        base: &str,
        code: &str,
        comment: Option<&str>,
    ) -> String {
        let module = reading.node.module();
        let differs = |name: &str| {
            module.local(name).is_some_and(|local| {
                !local.location().text().split_whitespace().eq(code.split_whitespace())
            })
        };
        let name = free_name(base, differs);
        if module.local(&name).is_none() {
            self.changes.add_local(module, place(reading), &name, code, comment);
        }
        format!("local.{name}")
    }
}

/// Whether `reading` is in one of these locals already, so that its shape is not what is missing.
pub fn has_written(reading: &Reading<'_>) -> bool {
    let local = &reading.node.argument;
    let code = local.location();
    reading.node.declaration().is_some_and(|block| block.kind() == "locals")
        && !reading.node.scope.node(*local).value().is_ok_and(|value| value.is_apply_time())
        && (code.text().contains("=> zipmap(local.") || code.text().contains(MISMATCH))
}

/// Just before the first use that follows the data source, whichever use is being fixed.
fn place<'p>(reading: &Reading<'p>) -> LocalPlace<'p> {
    let follows = |user: &Usage<'_>| {
        user.block.index > reading.block.index && Arc::ptr_eq(&user.block.file, &reading.block.file)
    };
    match usages_of_block(reading.node.module(), reading.block).into_iter().find(follows) {
        Some(user) if user.block.kind() == "locals" => LocalPlace::Before(user.argument),
        Some(user) => LocalPlace::Above(user.block),
        None => LocalPlace::Above(reading.block),
    }
}

const MISMATCH: &str = "and its outline have different documents";
const CHECKED: &str =
    "The real documents as the outline lists them. tobool fails, rather than drop one it lacks.";

/// The elements of `real` that `listed` has, in a collection whose keys the plan knows.
fn checked_copy(reading: &Reading<'_>, real: &str, listed: &str, key: &str) -> String {
    let message = quote(&format!("{} {MISMATCH}", reading.block.name()));
    let element =
        format!("(\nlength({real}) == length({listed})\n? {real}[{key}]\n: tobool({message})\n)");
    match reading.attribute {
        "manifests" => format!("{{\nfor key in keys({listed}) : key => {element}\n}}"),
        _ => format!("[\nfor key, _ in {listed} : {element}\n]"),
    }
}

/// The key in the real `manifests` for the outline's `key`.
pub fn real_key(outline: &Outline) -> String {
    outline.in_keys.iter().fold("key".to_owned(), |key, placeholder| {
        format!("replace({key}, {}, {})", quote(&placeholder.text), placeholder.stands_for)
    })
}

/// The code of the outline's `documents` or `manifests`, which are empty if it is switched off.
pub fn in_outline(reading: &Reading<'_>, outline: &Outline) -> String {
    match (reading.meta(), reading.attribute) {
        (None, attribute) => format!("{}.{attribute}", outline.address),
        (Some(_), "manifests") => format!("merge({}[*].manifests...)", outline.address),
        (Some(_), _) => format!("flatten({}[*].documents)", outline.address),
    }
}

/// What the locals for a block are named after.
pub fn stem(block: &Declaration) -> String {
    block.name().replace('-', "_")
}
