//! The edits of a refactoring, which reach further than those of a fix: into JSON, and whole blocks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::edit::{ChangeSet, FileChange, line_end_at, with_comments};
use crate::problem::Problem;
use crate::syntax::{Block, Dialect, Location, SourceFile, Span};

#[derive(Default)]
pub struct Edits {
    pub changes: ChangeSet,
    /// JSON is not laid out.
    in_json: BTreeMap<PathBuf, (Arc<str>, BTreeMap<Span, String>)>,
    /// With the text that the file has, if it exists.
    appended: BTreeMap<PathBuf, (Option<Arc<str>>, Vec<Location>)>,
    /// Where a name is not spelt out.
    pub missed: Vec<Location>,
}

impl Edits {
    pub fn replace(&mut self, file: &Arc<SourceFile>, span: Span, code: &str) {
        if file.dialect == Dialect::Native {
            return self.changes.replace(file, span, code);
        }
        let edits = self.in_json.entry(file.path.clone());
        edits
            .or_insert_with(|| (Arc::clone(&file.text), BTreeMap::new()))
            .1
            .insert(span, code.to_owned());
    }

    /// Replaces the last `old` within `span`.
    pub fn respell(&mut self, file: &Arc<SourceFile>, span: Span, [old, new]: [&str; 2]) {
        match file.slice(span).rfind(old).map(|at| span.start + at as u32) {
            Some(start) => self.replace(file, Span::new(start, start + old.len() as u32), new),
            None => self.missed.push(Location::new(file, span)),
        }
    }

    /// Removes an item, with its comments. `parent` is the block that has it, if one does.
    pub fn remove(&mut self, file: &Arc<SourceFile>, parent: Option<&Block>, item: Span) {
        self.changes.remove_item(file, with_comments(file, parent, item));
    }

    /// Adds `text` byte for byte, as the last paragraph of the file, after all other edits.
    pub fn append(&mut self, path: &Path, existing: Option<&Arc<SourceFile>>, text: Location) {
        let before = || (existing.map(|file| Arc::clone(&file.text)), Vec::new());
        self.appended.entry(path.to_owned()).or_insert_with(before).1.push(text);
    }

    /// The native files that it edits, as they then are.
    pub fn into_files(self) -> Result<Vec<Arc<SourceFile>>, String> {
        let parse = |it: FileChange| {
            SourceFile::parse(it.path.clone(), it.after().into(), Dialect::Native).map(Arc::new)
        };
        let files: Result<_, Problem> = self.finish()?.into_iter().map(parse).collect();
        files.map_err(|it| format!("the result would not parse: {}", it.cause))
    }

    /// By path. A file that is left with nothing goes.
    pub fn finish(self) -> Result<Vec<FileChange>, String> {
        let native = self.changes.apply().map_err(|_| "the edits would overlap")?.into_iter();
        let mut files = BTreeMap::from_iter(
            native.map(|it| (it.path.clone(), (it.before.clone(), it.after()))),
        );
        for (path, (before, edits)) in self.in_json {
            let mut after = before.to_string();
            edits.iter().rev().for_each(|(span, code)| after.replace_range(span.range(), code));
            files.insert(path, (Some(before), after));
        }
        for (path, (before, paragraphs)) in self.appended {
            let unedited = before.as_deref().unwrap_or_default().to_owned();
            append(&mut files.entry(path).or_insert((before, unedited)).1, &paragraphs);
        }
        let change = |(path, (before, after)): (PathBuf, (Option<Arc<str>>, String))| match before {
            Some(before) if is_blank(&after) => FileChange::removal(path, before),
            before => FileChange::new(path, before, &after),
        };
        Ok(files.into_iter().map(change).collect())
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

fn append(text: &mut String, paragraphs: &[Location]) {
    let model = if text.contains('\n') { text.as_str() } else { &paragraphs[0].file.text };
    let line_end = line_end_at(model, model.len());
    let ends_line = is_blank(text) || text.ends_with('\n');
    for paragraph in paragraphs {
        let line_ends = text[text.trim_end().len()..].matches('\n').count();
        text.push_str(&line_end.repeat(if is_blank(text) {
            0
        } else {
            2_usize.saturating_sub(line_ends)
        }));
        text.push_str(paragraph.text());
    }
    text.push_str(if ends_line { line_end } else { "" });
}
