//! Whether a data source looks up anything that a dependency could create.

use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use crate::eval::expression::call;
use crate::eval::value::Value;
use crate::eval::{Instance, Node, Scope, Source};
use crate::workspace::Declaration;

const TABLE: &str = include_str!("../../../codemods/module-depends-on/data-sources.tsv");

/// The resource types that write a file, each with the argument that names it.
const WRITERS: [(&str, &str); 3] = [
    ("local_file", "filename"),
    ("local_sensitive_file", "filename"),
    ("archive_file", "output_path"),
];

/// Why reading `source` while planning may be too early, if it may. An error says why it is.
pub fn doubt(source: &Source<'_>) -> Result<Option<String>, String> {
    let address = source.block.address();
    let unsure =
        |why: &str| Ok(Some(format!("`{address}` would be read while planning, and {why}.")));
    let rows = TABLE.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let Some(row) = rows.skip(1).find(|row| row[0] == type_of(source.block)) else {
        return unsure("may look up something that its dependencies create");
    };
    let (reads, argument) = (row[1], row[2]);
    if !matches!(reads, "file" | "pattern") {
        return Ok(None);
    }
    let Some(name) = text_of(source.scope, source.block, &source.instance, argument) else {
        return unsure("tffix cannot tell which files it reads");
    };
    let too_early =
        |why: &str| Err(format!("`{address}` cannot be read while planning, because {why}."));
    let path = resolved(source.scope, &name);
    let glob = GlobBuilder::new(&path.to_string_lossy()).literal_separator(true).build();
    let pattern = glob.ok().filter(|_| reads == "pattern").map(|glob| glob.compile_matcher());
    let is_read =
        |other: &Path| other == path || pattern.as_ref().is_some_and(|it| it.is_match(other));
    if let Some(writer) = find_resource(source.scope, |scope, block| writes(scope, block, is_read))
    {
        return too_early(&format!("`{writer}` writes what it reads"));
    }
    if reads == "file" {
        match call("fileexists", vec![Value::string(&name)], &source.scope.plan.context)
            .ok()
            .and_then(|it| it.as_bool())
        {
            Some(true) => {}
            Some(false) => return too_early("the file that it reads does not exist yet"),
            None => return unsure("tffix cannot tell that its file exists"),
        }
    }
    let mut parts = path.iter().rev().filter_map(|part| part.to_str());
    let landmark = parts.find(|part| !part.contains(['*', '?', '['])).unwrap_or_default();
    match find_resource(source.scope, |_, block| has_command_naming(block, landmark)) {
        Some(writer) => unsure(&format!("a provisioner of `{writer}` may write what it reads")),
        None => Ok(None),
    }
}

fn type_of(block: &Declaration) -> &str {
    block.block().labels.first().map_or("", |label| label.as_str())
}

fn text_of<'p>(
    scope: Scope<'p>,
    block: &'p Declaration,
    instance: &Instance,
    name: &str,
) -> Option<String> {
    Node::new(scope, block.argument(name)?, instance.bindings.clone()).known_text()
}

/// Providers take a path from the root's folder.
fn resolved(scope: Scope<'_>, name: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in scope.plan.context.working_dir.join(name).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

/// The address of a resource anywhere in the plan of `scope` that is `wanted`.
fn find_resource<'p>(
    scope: Scope<'p>,
    wanted: impl Fn(Scope<'p>, &'p Declaration) -> bool,
) -> Option<String> {
    let mut found = None;
    scope.plan.top().for_each_scope(&mut |scope| {
        if found.is_none() {
            let block =
                scope.module().declarations_of("resource").find(|block| wanted(scope, block));
            found = block.map(|block| scope.static_address(block));
        }
    });
    found
}

fn writes<'p>(scope: Scope<'p>, block: &'p Declaration, is_read: impl Fn(&Path) -> bool) -> bool {
    WRITERS.iter().filter(|(ty, _)| *ty == type_of(block)).any(|(_, argument)| {
        let expansion = scope.expansion(block);
        let mut names = expansion
            .instances
            .iter()
            .filter_map(|instance| text_of(scope, block, instance, argument));
        names.any(|name| is_read(&resolved(scope, &name)))
    })
}

fn has_command_naming(block: &Declaration, name: &str) -> bool {
    let mut provisioners = block.block().body.blocks_of("provisioner");
    provisioners.any(|provisioner| block.file.slice(provisioner.span).contains(name))
}
