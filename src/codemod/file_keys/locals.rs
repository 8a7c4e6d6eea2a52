//! The locals that hold a data source's documents in a shape that the plan knows.

use super::by_file;
use super::outline::Outline;
use super::reading::Reading;
use crate::eval::Meta;
use crate::rewrite::{Code, Decline, FixBuilder, Kind, code, make};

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

/// References to two locals.
pub struct Keyed {
    /// A list, in the order of the documents.
    pub keys: Code,
    pub by_key: Code,
}

/// It does not apply if `basis` does not tell the keys.
pub fn documents(
    fix: &mut FixBuilder,
    reading: &Reading<'_>,
    basis: Basis,
) -> Result<Keyed, Decline> {
    let (keys, ending) = match basis {
        Basis::Files => {
            let keys = by_file::keys(reading).ok_or(Decline::NotApplicable)?;
            let comment =
                "A key for each document, from the files alone, so that a plan knows them.";
            (reading.ensure_local(fix, "keys", &keys, Some(comment)), "documents")
        }
        Basis::Outline => {
            let names = code!(
                "[\nfor object in [for text in _documents : yamldecode(text)] :\n\
                 join(\"/\", compact([object.kind, try(object.metadata.namespace, \"\"), try(object.metadata.name, \"\")]))\n]",
                documents = Outline::ensure(reading, fix)?.read(reading),
            );
            let comment =
                "The kind and name of each document, which a plan knows from the outline.";
            (reading.ensure_local(fix, "names", &names, Some(comment)), "documents_by_name")
        }
    };
    let by_key = code!(
        "{\nfor key in _keys :\nkey => zipmap(_keys, _real)[key]\n}",
        keys,
        real = reading.code()
    );
    let comment = "zipmap fails, rather than drop a document, if there is not one key for each.";
    Ok(Keyed { keys, by_key: reading.ensure_local(fix, ending, &by_key, Some(comment)) })
}

/// A local with the real manifests under the keys of the outline.
pub fn manifests(fix: &mut FixBuilder, reading: &Reading<'_>, outline: &Outline) -> Code {
    let key = outline.real_key(&code!("key"));
    let copy = checked_copy(reading, &reading.code(), &outline.read(reading), &key);
    reading.ensure_local(fix, "manifests", &copy, Some(CHECKED))
}

/// A local that stands for a data source with several instances.
pub fn instances(fix: &mut FixBuilder, reading: &Reading<'_>, outline: &Outline) -> Code {
    let (attribute, outlines) = (reading.attribute, &outline.block);
    let real = make::reference(reading.block).index(&code!("name")).attribute(attribute);
    let copy = checked_copy(reading, &real, &code!("outline").attribute(attribute), &code!("key"));
    let instance = make::object([(make::string(attribute), copy)]).broken();
    let all = match reading.meta() {
        Some(Meta::Count) => {
            code!("[\nfor name, outline in _outlines : _instance\n]", outlines, instance)
        }
        _ => code!("{\nfor name, outline in _outlines : name => _instance\n}", outlines, instance),
    };
    reading.ensure_local(fix, attribute, &all, Some(CHECKED))
}

const CHECKED: &str =
    "The real documents as the outline lists them. tobool fails, rather than drop one it lacks.";

/// The elements of `real` that `listed` has, in a collection whose keys the plan knows.
fn checked_copy(reading: &Reading<'_>, real: &Code, listed: &Code, key: &Code) -> Code {
    let message = format!("{} and its outline have different documents", reading.block.name());
    let element = code!(
        "(\nlength(_real) == length(_listed)\n? _real[_key]\n: tobool(_message)\n)",
        message = make::string(&message),
        real,
        listed,
        key,
    );
    match reading.attribute {
        "manifests" => code!("{\nfor key in keys(_listed) : key => _element\n}", listed, element),
        _ => code!("[\nfor key, _ in _listed : _element\n]", listed, element),
    }
}

/// Whether `reading` is in one of these locals already, so that its shape is not what is missing.
pub fn is_in_own_local(reading: &Reading<'_>) -> bool {
    let (node, real) = (&reading.node, Code::of(&reading.node));
    let checks = |code: &Code| match (code.kind(), code.parts()) {
        (Kind::Conditional, [_, _, failure]) => {
            failure.arguments_of("tobool").is_some() && code.any(&|part| *part == real)
        }
        _ => matches!(code.arguments_of("zipmap"), Some([_, values]) if *values == real),
    };
    node.declaration().is_some_and(|block| block.kind() == "locals")
        && !node.scope.node(node.argument).is_apply_time()
        && Code::of_argument(node.argument).any(&checks)
}
