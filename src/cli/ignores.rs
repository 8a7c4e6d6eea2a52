//! `# tffix:ignore [codemod] reason` comments.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use crate::codemod::{Catalog, Codemod};
use crate::engine::Finding;
use crate::problem::Problem;
use crate::report::{UnusedIgnore, enclosing_block};
use crate::syntax::{self, Block, Dialect, Location, SourceFile, Span};
use crate::workspace::Workspace;

const MARKER: &str = "tffix:ignore";

pub struct Ignores {
    /// Each file's comments, by what they cover.
    files: FxHashMap<PathBuf, FxHashMap<Extent, Vec<Ignore>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    File,
    /// By its place among the file's blocks.
    Block(usize),
}

struct Ignore {
    comment: Location,
    /// As written. None means every codemod, and findings that have none.
    codemods: Vec<String>,
    /// The folders of its group; nothing if it is not this run's to judge.
    neighbours: Option<Arc<[PathBuf]>>,
    used: AtomicBool,
}

impl Ignores {
    pub fn find(workspace: &Workspace, catalog: &Catalog, running: &[&Codemod]) -> Self {
        let reads_tests = running.iter().any(|codemod| codemod.rules.is_some());
        let marker = memchr::memmem::Finder::new(MARKER);
        let mut files = FxHashMap::default();
        for group in &workspace.groups {
            let mut folders = None;
            for module in group.tree.modules() {
                let tests = reads_tests.then(|| module.parsed_test_files()).into_iter().flatten();
                for file in module.files.iter().chain(&Vec::from_iter(tests)) {
                    if file.dialect != Dialect::Native
                        || marker.find(file.text.as_bytes()).is_none()
                        || files.contains_key(&file.path)
                    {
                        continue;
                    }
                    let all = || group.tree.modules().map(|module| module.dir.clone()).collect();
                    let is_judged = !module.downloaded && group.tree.is_requested(&file.path);
                    let folders = is_judged.then(|| Arc::clone(folders.get_or_insert_with(all)));
                    files.insert(file.path.clone(), ignores_in(file, folders, catalog));
                }
            }
        }
        Self { files }
    }

    /// Whether a comment covers the finding's block or file, or a module call that leads to it.
    pub fn covers(&self, finding: &Finding) -> bool {
        if self.files.is_empty() {
            return false;
        }
        // The trace is that of one root, and a comment there cannot speak for the others.
        let steps = finding.trace.iter().map(|step| &step.location);
        let calls = steps.filter(|_| finding.roots.len() == 1).filter(|step| {
            enclosing_block(step).is_some_and(|index| step.file.body.blocks[index].kind == "module")
        });
        let own = finding.own_location.iter().filter(|_| finding.roots.len() == 1);
        let mut covered = false;
        for place in std::iter::once(&finding.location).chain(calls).chain(own) {
            let Some(extents) = self.files.get(&place.file.path) else { continue };
            let around = [Some(Extent::File), enclosing_block(place).map(Extent::Block)];
            for ignore in around.iter().flatten().filter_map(|it| extents.get(it)).flatten() {
                let names = |name: &String| finding.codemods.contains(&name.as_str());
                if ignore.codemods.is_empty() || ignore.codemods.iter().any(names) {
                    ignore.used.store(true, Ordering::Relaxed);
                    covered = true;
                }
            }
        }
        covered
    }

    /// The comments that covered nothing, though their codemods ran and their modules were read.
    pub fn unused(
        &self,
        catalog: &Catalog,
        running: &[&Codemod],
        problems: &[Problem],
    ) -> Vec<UnusedIgnore> {
        let ignores = self.files.values().flat_map(|extents| extents.values()).flatten();
        let mut unused: Vec<_> = ignores
            .filter_map(|ignore| {
                let message = ignore.complaint(catalog, running, problems)?;
                Some(UnusedIgnore { location: ignore.comment.clone(), message })
            })
            .collect();
        unused.sort_by_cached_key(|it| (it.location.file.path.clone(), it.location.span));
        unused
    }
}

impl Ignore {
    fn complaint(
        &self,
        catalog: &Catalog,
        running: &[&Codemod],
        problems: &[Problem],
    ) -> Option<String> {
        let folders = self.neighbours.as_ref()?;
        if let Some(unknown) = self.codemods.iter().find_map(|name| catalog.find(name).err()) {
            return Some(format!("this `{MARKER}` names an {unknown}"));
        }
        let is_near = |path: &Path| folders.iter().any(|folder| path.parent() == Some(folder));
        let is_unused = !self.used.load(Ordering::Relaxed)
            && self.codemods.iter().all(|name| running.iter().any(|it| it.name == name))
            && !problems.iter().any(|problem| is_near(&problem.path));
        is_unused.then(|| format!("unused `{MARKER}`: it covers no finding"))
    }
}

fn ignores_in(
    file: &Arc<SourceFile>,
    neighbours: Option<Arc<[PathBuf]>>,
    catalog: &Catalog,
) -> FxHashMap<Extent, Vec<Ignore>> {
    let mut extents = FxHashMap::<_, Vec<_>>::default();
    for span in syntax::comments(&file.text) {
        let Some((whole_file, codemods)) = directive(file.slice(span), catalog) else { continue };
        let extent =
            if whole_file { Extent::File } else { extent(&file.text, &file.body.blocks, span) };
        let comment = Location::new(file, span);
        let ignore =
            Ignore { comment, codemods, neighbours: neighbours.clone(), used: false.into() };
        extents.entry(extent).or_default().push(ignore);
    }
    extents
}

/// Whether the comment is `tffix:ignore-file`, and the codemods that it names.
fn directive(comment: &str, catalog: &Catalog) -> Option<(bool, Vec<String>)> {
    let text = comment.trim_end_matches("*/").trim_start_matches(['#', '/', '*']).trim();
    let rest = text.strip_prefix(MARKER)?;
    let (whole_file, rest) = rest.strip_prefix("-file").map_or((false, rest), |rest| (true, rest));
    if rest.starts_with(|c: char| c.is_alphanumeric() || c == '-') {
        return None;
    }
    let rest = rest.trim_start();
    let words = |list: &'_ str| -> Vec<String> {
        let words = list.split([',', ':', ' ', '\t']).filter(|word| !word.is_empty());
        words.map(str::to_owned).collect()
    };
    if let Some((list, _)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return Some((whole_file, words(list)));
    }
    // A misspelt name must not pass for the reason, which would widen the comment to everything.
    let is_name = |word: &String| catalog.is_like_a_name(word);
    Some((whole_file, words(rest).into_iter().take_while(is_name).collect()))
}

/// The block that the comment is in or on the last line of, or else the next one. A comment at the
/// top of the file that a blank line parts from the first block is about the file.
fn extent(text: &str, blocks: &[Block], comment: Span) -> Extent {
    let next = blocks.partition_point(|block| block.span.start < comment.start);
    let Some(previous) = next.checked_sub(1) else {
        let first = blocks.first().map_or(text.len(), |block| block.span.start as usize);
        let mut between = text[comment.end as usize..first].split_inclusive('\n').skip(1);
        let is_apart = between.any(|line| line.ends_with('\n') && line.trim().is_empty());
        return if is_apart { Extent::File } else { Extent::Block(0) };
    };
    let gap = text.get(blocks[previous].span.end as usize..comment.start as usize);
    Extent::Block(if gap.is_some_and(|gap| gap.contains('\n')) { next } else { previous })
}
