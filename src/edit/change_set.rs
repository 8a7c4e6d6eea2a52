//! A set of edits, kept disjoint and free of repeats.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::FileChange;
use crate::syntax::{SourceFile, Span};

/// Edits that land whole or not at all. Making the same edit twice is making it once.
#[derive(Clone, Default)]
pub struct ChangeSet {
    files: BTreeMap<PathBuf, FileEdits>,
    /// The code that defines each new name.
    names: FxHashMap<Name, Arc<str>>,
    /// Two of its own edits clash, which `merge` and `apply` report.
    pub(super) conflicted: bool,
}

/// Edits that overlap, or that declare one name in two ways.
#[derive(Debug)]
pub struct Conflict;

#[derive(Clone)]
pub(super) struct FileEdits {
    pub target: Target,
    /// No two overlap, so their order is that of the text.
    pub sites: BTreeMap<Site, Additions>,
}

#[derive(Clone)]
pub(super) enum Target {
    Existing(Arc<SourceFile>),
    /// It is written in the style of `like`, another file of its module.
    New {
        path: PathBuf,
        like: Option<Arc<SourceFile>>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub span: Span,
    pub form: Form,
}

/// How the code at a site is set. At one offset, the forms come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Inline,
    /// After the last item of a collection: each piece brings its own comma.
    InlineTail,
    /// In a collection that was empty, with commas between.
    InlineItems {
        padded: bool,
    },
    Lines,
    /// A line each, with commas between but none after the last.
    SeparatedLines,
    /// A paragraph each.
    BlocksAfter,

    /// Together as one paragraph.
    Arguments,
    /// A paragraph each.
    BlocksBefore,
    /// Together in a new `lifecycle` block.
    Lifecycle,
    /// Together in a new `locals` block.
    Locals,
    Replacement,
    Removal,
}

/// The distinct pieces of code at a site, each with its position and the name that it declares.
#[derive(Clone, Default)]
pub(super) struct Additions(FxHashMap<Arc<str>, (usize, Option<Name>)>);

/// A name that may be declared only once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name {
    /// In the block of this file that opens at this offset.
    Argument(PathBuf, u32, SmolStr),
    /// In the module of this folder.
    Local(PathBuf, SmolStr),
    Variable(PathBuf, SmolStr),
    /// By its header.
    Block(PathBuf, SmolStr),
}

impl ChangeSet {
    /// Adds the edits of `other`, or on a conflict changes nothing.
    pub fn merge(&mut self, other: &ChangeSet) -> Result<(), Conflict> {
        let clashes = |(target, site, code, name)| self.clashes(target, site, code, name);
        if other.conflicted || other.edits().any(clashes) {
            return Err(Conflict);
        }
        for (target, site, code, name) in other.edits() {
            self.record(target, site, Arc::clone(code), name.cloned());
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && !self.conflicted
    }

    /// Sorted.
    pub fn paths(&self) -> Vec<&Path> {
        self.files.keys().map(PathBuf::as_path).collect()
    }

    /// The outcome for each file, in the order of their paths.
    pub fn apply(&self) -> Result<Vec<FileChange>, Conflict> {
        if self.conflicted {
            return Err(Conflict);
        }
        Ok(self.files.values().map(FileEdits::apply).collect())
    }

    pub(super) fn add(&mut self, target: &Target, site: Site, code: &str, name: Option<Name>) {
        let code = Arc::from(code);
        let is_in_file = target.text().get(site.span.range()).is_some();
        if is_in_file && !self.clashes(target, site, &code, name.as_ref()) {
            self.record(target, site, code, name);
        } else {
            self.conflicted = true;
        }
    }

    fn edits(&self) -> impl Iterator<Item = (&Target, Site, &Arc<str>, Option<&Name>)> {
        self.files.values().flat_map(|file| {
            file.sites.iter().flat_map(move |(&site, additions)| {
                let in_order = additions.in_order().into_iter();
                in_order.map(move |(code, name)| (&file.target, site, code, name))
            })
        })
    }

    fn clashes(&self, target: &Target, site: Site, code: &Arc<str>, name: Option<&Name>) -> bool {
        if let Some(declared) = name.and_then(|name| self.names.get(name)) {
            return declared != code;
        }
        let Some(file) = self.files.get(target.path()) else { return false };
        let (ours, theirs) = (file.target.text(), target.text());
        if !std::ptr::eq(ours, theirs) && ours != theirs {
            return true;
        }
        if let Some(additions) = file.sites.get(&site) {
            return site.form == Form::Replacement && !additions.0.contains_key(code);
        }
        let before = file.sites.range(..site).next_back();
        let after = file.sites.range((Excluded(site), Unbounded)).next();
        before.is_some_and(|(before, _)| before.span.end > site.span.start)
            || after.is_some_and(|(after, _)| site.span.end > after.span.start)
    }

    fn record(&mut self, target: &Target, site: Site, code: Arc<str>, name: Option<Name>) {
        if name.clone().is_some_and(|name| self.names.insert(name, Arc::clone(&code)).is_some()) {
            return;
        }
        let no_edits = || FileEdits { target: target.clone(), sites: BTreeMap::new() };
        let file = self.files.entry(target.path().to_owned()).or_insert_with(no_edits);
        let Additions(additions) = file.sites.entry(site).or_default();
        let position = additions.len();
        additions.entry(code).or_insert((position, name));
    }
}

impl Target {
    pub fn path(&self) -> &Path {
        match self {
            Self::Existing(file) => &file.path,
            Self::New { path, .. } => path,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Existing(file) => &file.text,
            Self::New { .. } => "",
        }
    }
}

impl From<&Arc<SourceFile>> for Target {
    fn from(file: &Arc<SourceFile>) -> Self {
        Self::Existing(Arc::clone(file))
    }
}

impl Site {
    pub fn at(offset: u32, form: Form) -> Self {
        Self { span: Span::at(offset), form }
    }
}

impl Additions {
    pub fn in_order(&self) -> Vec<(&Arc<str>, Option<&Name>)> {
        let mut additions: Vec<_> = self.0.iter().collect();
        additions.sort_unstable_by_key(|(_, (position, _))| position);
        additions.into_iter().map(|(code, (_, name))| (code, name.as_ref())).collect()
    }
}
