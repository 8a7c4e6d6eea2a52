//! The results of `kubectl_path_documents` and `kubectl_file_documents`.

use smol_str::SmolStr;

use super::Subject;
use crate::eval::Attributes;
use crate::eval::expression::{Context, call};
use crate::eval::value::{Entries, Marks, Type, Value};

const SEPARATOR: &str = "\n---";

pub(super) fn documents(subject: &Subject<'_, '_>) -> Option<Value> {
    Some(Value::list_of(
        Type::String,
        read(subject)?.into_iter().map(|document| document.text).collect(),
    ))
}

/// The keys are exact. Each value decodes as the provider's does, but is not laid out the same.
pub(super) fn manifests(subject: &Subject<'_, '_>) -> Option<Value> {
    let entry = |document: Document| {
        let key = self_link(&document.object)?;
        let text = call("yamlencode", vec![document.object], &subject.scope.plan.context).ok()?;
        Some((key, text.marked(&document.text.marks)))
    };
    let entries: Entries = read(subject)?.into_iter().map(entry).collect::<Option<_>>()?;
    Some(Value::map_of(Type::String, entries))
}

/// The keys of `manifests` for a data source with these arguments.
pub fn manifest_keys(arguments: &Attributes, context: &Context) -> Option<Vec<SmolStr>> {
    documents_of(arguments, context)?.iter().map(|document| self_link(&document.object)).collect()
}

/// The paths that Go's `filepath.Glob` matches, sorted.
pub fn matching_files(pattern: &str, context: &Context) -> Option<Vec<String>> {
    let wildcard = pattern.find(['*', '?', '[']).unwrap_or(pattern.len());
    let (folder, names) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |at| at + 1));
    // To Glob, braces are plain characters and a run of stars is one.
    let mut names = names.replace('{', "[{]").replace('}', "[}]");
    while names.contains("**") {
        names = names.replace("**", "*");
    }
    let found = call("fileset", vec![Value::string(folder), Value::string(names)], context).ok()?;
    found.items()?.iter().map(|name| Some(format!("{folder}{}", name.as_str()?))).collect()
}

struct Document {
    text: Value,
    object: Value,
}

fn read(subject: &Subject<'_, '_>) -> Option<Vec<Document>> {
    if subject.others.cause.is_apply_time() {
        return None;
    }
    documents_of(
        &subject.scope.arguments(subject.block, subject.instance, None),
        &subject.scope.plan.context,
    )
}

fn documents_of(arguments: &Attributes, context: &Context) -> Option<Vec<Document>> {
    let texts = match arguments.get("content") {
        Some(content) => vec![content.clone()],
        None => rendered_files(arguments, context)?,
    };
    let mut documents = Vec::new();
    for text in texts {
        // The provider's results are never marked sensitive, whatever they were made from.
        let marks = Marks { secret: text.holds_secret(), ..Marks::default() };
        for piece in pieces(text.as_str().filter(|_| !text.is_chameleon())?)
            .into_iter()
            .filter(|piece| has_content(piece))
        {
            let object = call("yamldecode", vec![Value::string(piece)], context).ok()?;
            if !object.is_null() && !object.entries()?.is_empty() {
                documents.push(Document { text: Value::string(piece).marked(&marks), object });
            }
        }
    }
    Some(documents)
}

fn rendered_files(arguments: &Attributes, context: &Context) -> Option<Vec<Value>> {
    let argument = |name: &str| arguments.get(name).filter(|value| !value.is_null());
    let is_plain = argument("disable_template")
        .map_or(Some(false), |flag| flag.convert(&Type::Bool, context).ok()?.as_bool())?;
    let mut variables = Entries::new();
    for (name, given) in
        ["vars", "sensitive_vars"].into_iter().filter_map(|name| Some((name, argument(name)?)))
    {
        let marks = Marks { secret: name == "sensitive_vars", ..Marks::default() };
        for (key, value) in given.elements()?.into_iter().filter(|(_, value)| !value.is_null()) {
            variables.insert(
                SmolStr::from(key.as_str()?),
                value.convert(&Type::String, context).ok()?.marked(&marks),
            );
        }
    }
    let render = |path: String| match Value::string(path) {
        path if is_plain => call("file", vec![path], context).ok(),
        path => call("templatefile", vec![path, Value::object(variables.clone())], context).ok(),
    };
    matching_files(argument("pattern")?.as_str()?, context)?.into_iter().map(render).collect()
}

/// What lies between the lines that start with `---`, trimmed.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some((piece, after)) = text.split_once(SEPARATOR) {
        text = match after.split_once('\n') {
            Some((_, next)) => next,
            None if after.is_empty() => after,
            // The provider loses the piece before a last line such as `--- # end` that has no line end.
            None => return pieces,
        };
        pieces.push(piece.trim());
    }
    pieces.push(text.trim());
    pieces
}

fn has_content(piece: &str) -> bool {
    let lines = piece.strip_prefix("---").unwrap_or(piece).lines().map(str::trim_start);
    lines.into_iter().any(|line| !line.is_empty() && !line.starts_with('#'))
}

/// `/apis/apps/v1/namespaces/shop/deployments/web`
fn self_link(object: &Value) -> Option<SmolStr> {
    let text = |object: Option<&Value>, name: &str| {
        Some(object?.entries()?.get(name)?.as_str()?.to_owned()).filter(|text| !text.is_empty())
    };
    let metadata = object.entries()?.get("metadata");
    if let Some(link) = text(metadata, "selfLink") {
        return Some(link.into());
    }
    let (version, kind) = (text(Some(object), "apiVersion"), text(Some(object), "kind")?);
    let parts = [
        Some(if version.as_deref() == Some("v1") { "/api" } else { "/apis" }.to_owned()),
        version,
        text(metadata, "namespace").map(|namespace| format!("namespaces/{namespace}")),
        Some(kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" }),
        text(metadata, "name"),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("/").into())
}

/// The expected values are those of the provider, version 2.1.3.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Version;

    fn keys_of(content: &str) -> Vec<SmolStr> {
        let arguments = Attributes::from_iter([("content".into(), Value::string(content))]);
        manifest_keys(
            &arguments,
            &Context::new(Version::CURRENT, "/".into(), Default::default(), None),
        )
        .unwrap()
    }

    #[test]
    fn keys_are_paths_with_naive_plurals() {
        let content = "---\r\napiVersion: networking.k8s.io/v1\r\nkind: NetworkPolicy\r\nmetadata:\r\n  name: a\r\n  namespace: nn\r\n\
                       --- # x\r\n---\r\napiVersion: x/v1\r\nkind: Ingress\r\nmetadata: {name: b}\r\n---\r\n# c\r\n";
        assert_eq!(
            keys_of(content),
            ["/apis/networking.k8s.io/v1/namespaces/nn/networkpolicys/a", "/apis/x/v1/ingresses/b"]
        );
    }

    #[test]
    fn only_a_separator_at_the_start_of_a_later_line_splits() {
        assert_eq!(
            pieces("---\na: |\n  ---\n--- # next\nb: 1\n---"),
            ["---\na: |\n  ---", "b: 1", ""]
        );
    }

    #[test]
    fn an_unfinished_last_separator_loses_a_document() {
        assert_eq!(pieces("a: 1\n---\nb: 2\n--- # end"), ["a: 1"]);
    }
}
