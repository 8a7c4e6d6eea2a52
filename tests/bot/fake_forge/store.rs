//! What a fake forge holds, in neither forge's words.

use std::path::PathBuf;

use serde_json::Value;

use super::{Reply, Request, Trigger};
use crate::project::{Item, State};
use crate::support::Sandbox;

/// Small, so that every scenario pages.
const PAGE_SIZE: usize = 2;

pub struct Store {
    /// Pull requests and issues, oldest first.
    pub entries: Vec<Entry>,
    pub log: Vec<(Request, Reply)>,
    /// The server as its own links name it.
    pub public_url: String,
    pub(super) triggers: Vec<Trigger>,
    pub(super) disk: Sandbox,
    url: String,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub item: Item,
    pub author: &'static str,
    pub is_from_fork: bool,
    pub commit: String,
}

impl Entry {
    pub fn is_pull(&self) -> bool {
        !self.item.branch.is_empty()
    }
}

impl Store {
    pub(super) fn new(url: &str) -> Self {
        let disk = Sandbox::new(&[]);
        disk.git(&["init", "--quiet", "--bare", "--initial-branch=main", "acme/infra.git"]);
        let (entries, log, triggers) = Default::default();
        Self { entries, log, public_url: url.into(), triggers, disk, url: url.into() }
    }

    pub fn bare(&self) -> PathBuf {
        self.disk.path("acme/infra.git")
    }

    pub(super) fn clone_url(&self) -> String {
        format!("{}/acme/infra.git", self.url)
    }

    pub(super) fn find(&mut self, number: u64, is_pull: bool) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|it| it.item.number == number && it.is_pull() == is_pull)
    }

    pub fn add(&mut self, mut entry: Entry) -> Entry {
        entry.item.number = self.entries.len() as u64 + 1;
        self.entries.push(entry);
        self.follow_branches();
        self.entries.last().unwrap().clone()
    }

    /// The bot's new issue or pull request. Nothing if the branch is missing or has one open.
    pub(super) fn create(&mut self, item: Item) -> Option<Entry> {
        let is_twin = |it: &Entry| {
            it.item.branch == item.branch && it.item.state == State::Open && !it.is_from_fork
        };
        let is_refused = !item.branch.is_empty()
            && (self.entries.iter().any(is_twin) || self.commit_of(&item.branch).is_none());
        (!is_refused).then(|| self.add(Entry { item, author: "bot", ..Entry::default() }))
    }

    /// An open pull request moves with its branch, and closes when that is deleted.
    pub(super) fn follow_branches(&mut self) {
        let commits: Vec<_> =
            self.entries.iter().map(|it| self.commit_of(&it.item.branch)).collect();
        for (entry, commit) in self.entries.iter_mut().zip(commits) {
            match commit {
                _ if entry.item.state != State::Open => {}
                Some(commit) => entry.commit = commit,
                None if entry.commit.is_empty() => {}
                None => entry.item.state = State::Closed,
            }
        }
    }

    fn commit_of(&self, branch: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.bare().join("refs/heads").join(branch)).ok()?;
        Some(text.trim().to_owned())
    }

    /// The page that `request` asks for, and the number of the next.
    pub(super) fn page(request: &Request, items: Vec<Value>) -> (Reply, Option<usize>) {
        let page: usize = request.parameter("page").map_or(1, |page| page.parse().unwrap());
        let next = (items.len() > page * PAGE_SIZE).then_some(page + 1);
        let shown = items.into_iter().skip((page - 1) * PAGE_SIZE).take(PAGE_SIZE);
        (Reply::json(200, shown.collect()), next)
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
