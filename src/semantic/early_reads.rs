//! Whether a data source looks up anything that a dependency could create or change.

use std::path::Path;

use globset::GlobBuilder;

use super::file_writers::{Read, Writers, known_string, resolved};
use crate::eval::expression::call;
use crate::eval::value::Value;
use crate::eval::{Plan, Source};
use crate::workspace::Declaration;

const TABLE: &str = include_str!("data-sources.tsv");

/// What the table says that a type reads, and the argument that names its files.
fn row(block: &Declaration) -> Option<(&'static str, &'static str)> {
    let mut rows = TABLE.lines().skip(1).filter_map(|line| line.split_once('\t'));
    rows.find(|(ty, _)| Some(*ty) == block.type_name())?.1.split_once('\t')
}

/// Whether its results are the same whenever it is read.
pub fn looks_nothing_up(block: &Declaration) -> bool {
    row(block).is_some_and(|(reads, _)| !matches!(reads, "file" | "pattern"))
}

/// Why reading `source` while planning may be too early in `plan`, if it may. An error says why it is.
pub fn doubt_about_early_read(plan: &Plan, source: &Source<'_>) -> Result<Option<String>, String> {
    let address = source.block.address();
    let unsure =
        |why: &str| Ok(Some(format!("`{address}` would be read while planning, and {why}.")));
    let (reads, argument) = match row(source.block) {
        _ if looks_nothing_up(source.block) => return Ok(None),
        Some(row) => row,
        None => return unsure("may look up something that its dependencies create"),
    };
    let Some(name) = known_string(source.scope, source.block, &source.instance, argument) else {
        return unsure("tffix cannot tell which files it reads");
    };
    let too_early =
        |why: &str| Err(format!("`{address}` cannot be read while planning, because {why}."));
    let path = resolved(source.scope, &name);
    let matcher = |wanted: &Path| {
        let glob = GlobBuilder::new(&wanted.to_string_lossy()).literal_separator(true).build();
        let (wanted, pattern) = (wanted.to_owned(), glob.ok().filter(|_| reads == "pattern"));
        let pattern = pattern.map(|glob| glob.compile_matcher());
        move |other: &Path| other == wanted || pattern.as_ref().is_some_and(|it| it.is_match(other))
    };
    let (is_path, is_name) =
        (matcher(&path), matcher(path.file_name().unwrap_or_default().as_ref()));
    let read = Read { is_path: &is_path, is_file_name: &|name| is_name(name.as_ref()) };
    let writers = plan.top().studied(|| Writers::of(plan));
    if let Some(writer) = writers.certain(&read) {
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
    match writers.possible(source, &read) {
        Some(writer) => {
            unsure(&format!("`{writer}`, which it waits for today, may write what it reads"))
        }
        None => Ok(None),
    }
}
