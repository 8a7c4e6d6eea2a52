//! Whether a data source looks up anything that a dependency could create.

use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;
use rustc_hash::FxHashSet;

use crate::eval::expression::call;
use crate::eval::value::Value;
use crate::eval::{Instance, Node, Plan, Scope, Source};
use crate::syntax::Location;
use crate::workspace::Declaration;

const TABLE: &str = include_str!("../../../codemods/module-depends-on/data-sources.tsv");

/// The resource types that write a file, each with the argument that names it.
const WRITERS: [(&str, &str); 3] = [
    ("local_file", "filename"),
    ("local_sensitive_file", "filename"),
    ("archive_file", "output_path"),
];

/// Why reading `source` while planning may be too early in `plan`, if it may. An error says why it is.
pub fn doubt(plan: &Plan, source: &Source<'_>) -> Result<Option<String>, String> {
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
    let writers = plan.top().studied(|| Writers::of(plan));
    if let Some((_, writer)) = writers.files.iter().find(|(file, _)| is_read(file)) {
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
    match writers.provisioners.iter().find(|(code, _)| code.text().contains(landmark)) {
        Some((_, writer)) => {
            unsure(&format!("a provisioner of `{writer}` may write what it reads"))
        }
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

/// The resources of a plan that write files, or may, each with its address.
#[derive(Default)]
struct Writers {
    files: Vec<(PathBuf, String)>,
    provisioners: Vec<(Location, String)>,
}

impl Writers {
    fn of(plan: &Plan) -> Self {
        let (mut writers, mut seen) = (Self::default(), FxHashSet::default());
        plan.top().for_each_scope(&mut |scope| {
            let is_first_instance = seen.insert(scope.module().id);
            for block in scope.module().declarations_of("resource") {
                for (_, argument) in WRITERS.iter().filter(|(ty, _)| *ty == type_of(block)) {
                    let expansion = scope.expansion(block);
                    let names = expansion
                        .instances
                        .iter()
                        .filter_map(|it| text_of(scope, block, it, argument));
                    writers.files.extend(
                        names.map(|name| (resolved(scope, &name), scope.static_address(block))),
                    );
                }
                for provisioner in
                    block.block().body.blocks_of("provisioner").filter(|_| is_first_instance)
                {
                    writers.provisioners.push((
                        Location::new(&block.file, provisioner.span),
                        scope.static_address(block),
                    ));
                }
            }
        });
        writers
    }
}
