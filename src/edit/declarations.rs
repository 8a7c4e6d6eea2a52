//! Edits that add to a module: top-level blocks, variables and locals.

use std::path::Path;
use std::sync::Arc;

use super::change_set::{Form, Name, Site, Target};
use super::position::{after_item, before_item, enclosing_block};
use super::{ChangeSet, free_name};
use crate::syntax::{Block, Dialect, SourceFile, quote};
use crate::workspace::{Argument, Declaration, Module};

/// An optional input to add to a module.
pub struct NewVariable {
    pub name: String,
    /// Plain text.
    pub description: String,
    pub type_code: String,
    pub default_code: String,
    /// Nested blocks, such as a `validation`.
    pub blocks: Vec<String>,
    /// The variable that it accompanies and is written after.
    pub beside: Option<String>,
}

#[derive(Clone, Copy)]
pub enum LocalPlace<'a> {
    /// In a `locals` block just above this block.
    Above(&'a Declaration),
    /// Next to this local, before it.
    Before(Argument<'a>),
    /// Next to this local, after it.
    After(Argument<'a>),
}

const COMMENT_WIDTH: usize = 96;

impl ChangeSet {
    pub fn add_block_after(&mut self, anchor: &Declaration, code: &str) {
        let (target, site) = after(&anchor.file, anchor.block());
        self.add(&target, site, code.trim(), None);
    }

    pub fn add_block_before(&mut self, module: &Module, anchor: &Declaration, code: &str) {
        let header = code.split('{').next().unwrap_or(code);
        let name = Name::Block(module.dir.clone(), header.into());
        let site = before(&anchor.file, anchor.block(), Form::BlocksBefore);
        self.add(&Target::from(&anchor.file), site, code.trim(), Some(name));
    }

    /// Adds `moved` blocks to the file where `module` keeps them.
    pub fn add_moved_blocks(&mut self, module: &Module, blocks: &[String]) {
        let (target, site) = end_of(file_named(module, module.moved_blocks_path()));
        self.add(&target, site, &blocks.join("\n\n"), None);
    }

    /// Adds top-level blocks at the end of `existing`, or else to a new file in the style of `like`.
    pub fn append_to_path(
        &mut self,
        path: &Path,
        existing: Option<&Arc<SourceFile>>,
        like: &Arc<SourceFile>,
        code: &str,
    ) {
        let new = || Target::New { path: path.to_owned(), like: Some(Arc::clone(like)) };
        let (target, site) = end_of(existing.map_or_else(new, Target::from));
        self.add(&target, site, code.trim(), None);
    }

    pub fn add_variable(&mut self, module: &Module, variable: NewVariable) {
        let NewVariable { name, description, type_code, default_code, blocks, beside } = variable;
        let blocks: String = blocks.iter().map(|block| format!("\n{}\n", block.trim())).collect();
        let code = format!(
            "variable {} {{\ndescription = {}\ntype = {type_code}\ndefault = {default_code}\n{blocks}}}",
            quote(&name),
            quote(&description),
        );
        let (target, site) = variable_place(module, beside.as_deref());
        self.add(&target, site, &code, Some(Name::Variable(module.dir.clone(), name.into())));
    }

    /// Locals added above one block share a `locals` block. `comment` is plain text.
    pub fn add_local(
        &mut self,
        module: &Module,
        place: LocalPlace<'_>,
        name: &str,
        code: &str,
        comment: Option<&str>,
    ) {
        let comment = comment_lines(comment.unwrap_or_default());
        let code = format!("{comment}{name} = {}", code.trim());
        let name = Some(Name::Local(module.dir.clone(), name.into()));
        let Argument { file, attribute } = match place {
            LocalPlace::Above(anchor) => {
                let site = before(&anchor.file, anchor.block(), Form::Locals);
                return self.add(&Target::from(&anchor.file), site, &code, name);
            }
            LocalPlace::Before(neighbour) | LocalPlace::After(neighbour) => neighbour,
        };
        let Some(block) = enclosing_block(&file.body, attribute.span) else {
            return self.conflicted = true;
        };
        let offset = match place {
            LocalPlace::Before(_) => before_item(file, Some(block), attribute.span.start),
            _ => after_item(&file.text, attribute.span.end),
        };
        let stands_apart = code.contains('\n') || file.slice(attribute.span).contains('\n');
        let form = if stands_apart { Form::Arguments } else { Form::Lines };
        self.add_in_block(file, block, Site::at(offset, form), &code, name);
    }
}

pub fn moved_block(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}")
}

fn variable_place(module: &Module, beside: Option<&str>) -> (Target, Site) {
    let open_files = || (0..module.files.len()).filter(|&index| module.takes_new_code(index));
    if let Some(beside) = beside.and_then(|name| module.declaration("variable", &[name]))
        && open_files().any(|index| Arc::ptr_eq(&module.files[index], &beside.file))
    {
        return after(&beside.file, beside.block());
    }
    // A linked file is part of other modules too.
    let own: Vec<_> = open_files()
        .filter(|&index| module.entries[index] == module.files[index].path)
        .map(|index| &module.files[index])
        .collect();
    let with_stem = |stem: &str| own.iter().copied().find(|file| has_stem(&file.path, stem));
    let variable_count = |file: &&Arc<SourceFile>| file.body.blocks_of("variable").count();
    let with_most = own.iter().copied().max_by_key(variable_count);
    if let Some(file) = with_stem("variables").or(with_most.filter(|it| variable_count(it) > 0)) {
        let last = file.body.blocks_of("variable").last();
        return last.map_or_else(|| end_of(file.into()), |last| after(file, last));
    }
    let is_setup = |block: &&Block| matches!(&*block.kind, "terraform" | "provider");
    let has_work = |file: &&Arc<SourceFile>| {
        file.body.blocks.iter().any(|block| matches!(&*block.kind, "resource" | "data" | "module"))
    };
    let Some(main) = with_stem("main").or_else(|| own.iter().copied().find(has_work)) else {
        let taken = |stem: &str| module.entries.iter().any(|entry| has_stem(entry, stem));
        return end_of(file_named(module, format!("{}.tf", free_name("variables", taken))));
    };
    match (main.body.blocks.iter().take_while(is_setup).last(), main.body.blocks.first()) {
        (Some(setup), _) => after(main, setup),
        (None, Some(first)) => (main.into(), before(main, first, Form::BlocksAfter)),
        (None, None) => end_of(main.into()),
    }
}

/// The module's file `name`, or the `.tofu` file that stands for it, or else a new file.
fn file_named(module: &Module, name: impl AsRef<Path>) -> Target {
    let path = module.dir.join(name);
    let tofu = path.with_extension("tofu");
    let existing = |path: &Path| module.entries.iter().position(|entry| entry == path);
    if let Some(index) = existing(&tofu).or_else(|| existing(&path)) {
        return Target::from(&module.files[index]);
    }
    let mut native = module.files.iter().filter(|file| file.dialect == Dialect::Native);
    let like = native.find(|file| !file.body.blocks.is_empty()).cloned();
    let is_tofu = module.entries.iter().all(|entry| entry.extension() == tofu.extension());
    Target::New { path: if is_tofu && like.is_some() { tofu } else { path }, like }
}

fn has_stem(path: &Path, stem: &str) -> bool {
    path.file_stem().is_some_and(|found| found == stem)
}

fn before(file: &SourceFile, block: &Block, form: Form) -> Site {
    Site::at(before_item(file, None, block.span.start), form)
}

fn after(file: &Arc<SourceFile>, block: &Block) -> (Target, Site) {
    (file.into(), Site::at(after_item(&file.text, block.span.end), Form::BlocksAfter))
}

fn end_of(target: Target) -> (Target, Site) {
    let site = Site::at(target.text().len() as u32, Form::BlocksBefore);
    (target, site)
}

/// `text` as `#` lines, each with its line end.
fn comment_lines(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        lines.push("#".to_owned());
        for word in paragraph.split_whitespace() {
            match lines.last_mut() {
                Some(line) if line.len() == 1 || line.len() + word.len() < COMMENT_WIDTH => {
                    line.extend([" ", word]);
                }
                _ => lines.push(format!("# {word}")),
            }
        }
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}
