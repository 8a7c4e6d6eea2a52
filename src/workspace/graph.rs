//! Which folder calls which. A folder is known by its place in the sorted list of them.

use std::path::Path;

use smol_str::SmolStr;

use super::downloads::Download;
use super::folder::Folder;
use super::package::Packages;
use super::{Declaration, Version};
use crate::problem::Problem;

pub(super) struct FolderGraph {
    pub folders: Vec<Folder>,
    /// For each folder, where each of its sources leads: nowhere, if that would close a cycle.
    pub calls: Vec<Vec<(SmolStr, Option<usize>)>>,
}

/// A call from one folder to another, downloaded one.
pub(super) struct DownloadEdge {
    pub caller: usize,
    pub download: Download,
    pub called: usize,
    /// That of a module from a registry.
    pub release: Option<Version>,
}

impl DownloadEdge {
    pub fn call<'a>(&self, graph: &'a FolderGraph) -> Option<&'a Declaration> {
        let caller = graph.folders[self.caller].module.as_ref()?;
        caller.declaration("module", &[self.download.path().last()?])
    }
}

impl FolderGraph {
    /// `folders` is sorted by path. Each that closes a cycle gains a problem, but keeps its module.
    pub fn new(folders: Vec<Folder>) -> Self {
        let mut graph = FolderGraph { folders, calls: Vec::new() };
        let resolve = |folder: &Folder| {
            folder.calls.iter().map(|(source, dir)| (source.clone(), graph.find(dir))).collect()
        };
        graph.calls = graph.folders.iter().map(resolve).collect();
        graph.cut_cycles();
        graph
    }

    pub fn find(&self, dir: &Path) -> Option<usize> {
        self.folders.binary_search_by(|folder| folder.dir.as_path().cmp(dir)).ok()
    }

    pub fn has_module(&self, folder: usize) -> bool {
        self.folders[folder].module.is_some()
    }

    pub fn called_by(&self, folder: usize) -> impl Iterator<Item = usize> {
        self.calls[folder].iter().filter_map(|&(_, called)| called)
    }

    /// Searches depth first, without recursion, as a chain of modules may be of any length.
    fn cut_cycles(&mut self) {
        let mut seen: Vec<_> = (0..self.folders.len()).map(|it| !self.has_module(it)).collect();
        let mut open = vec![false; seen.len()];
        for start in 0..seen.len() {
            let mut stack = Vec::from_iter((!seen[start]).then_some((start, 0)));
            while let Some((folder, call)) = stack.pop() {
                seen[folder] = true;
                open[folder] = call < self.calls[folder].len();
                if !open[folder] {
                    continue;
                }
                stack.push((folder, call + 1));
                match self.calls[folder][call].1 {
                    Some(called) if open[called] => self.cut(folder, call),
                    Some(called) if !seen[called] => stack.push((called, 0)),
                    _ => {}
                }
            }
        }
    }

    fn cut(&mut self, folder: usize, call: usize) {
        let (source, called) = &mut self.calls[folder][call];
        *called = None;
        let Folder { module, problems, .. } = &mut self.folders[folder];
        let calls = module.iter().flat_map(|module| module.declarations_of("module"));
        problems.extend(calls.filter(|call| call.source() == Some(source)).map(|call| Problem {
            path: call.file.path.clone(),
            position: Some(call.location().position()),
            cause: format!("`{}` makes this module call itself", call.address()),
        }));
    }

    /// The calls under `root` that the manifest of the folder `owner` has an up-to-date download for.
    pub fn downloads(&self, root: usize, owner: usize, packages: &Packages) -> Vec<DownloadEdge> {
        let mut edges: Vec<DownloadEdge> = Vec::new();
        for installed in &self.folders[owner].installed {
            let path: Vec<_> = installed.key.split('.').collect();
            let call_in = |folder: usize, name: &str| {
                self.folders[folder].module.as_ref()?.declaration("module", &[name])
            };
            let local = |folder: usize, name: &str| {
                let source = call_in(folder, name)?.source()?;
                self.calls[folder].iter().find(|(known, _)| known == source).map(|call| call.1)
            };
            let caller = (1..path.len()).try_fold(root, |folder, depth| {
                local(folder, path[depth - 1]).unwrap_or_else(|| {
                    let is_here = |edge: &&DownloadEdge| {
                        edge.download.path().eq(path[..depth].iter().copied())
                    };
                    edges.iter().rfind(is_here).map(|edge| edge.called)
                })
            });
            let name = path[path.len() - 1];
            if let Some(caller) = caller.filter(|&caller| local(caller, name).is_none())
                && let Some(call) = call_in(caller, name).filter(|call| installed.satisfies(call))
                && let Some(called) = self.find(&installed.dir)
                && !self.folders[called].entries.is_empty()
            {
                let release = installed.release();
                edges.push(self.edge(&installed.key, call, [caller, called], release, packages));
            }
        }
        edges
    }

    pub fn edge(
        &self,
        key: &str,
        call: &Declaration,
        [caller, called]: [usize; 2],
        release: Option<Version>,
        packages: &Packages,
    ) -> DownloadEdge {
        let copy = packages.source_of_copy(&self.folders[caller].dir, &self.folders[called].dir);
        DownloadEdge { caller, download: Download::new(key, call, copy), called, release }
    }

    /// The folders that `starts` are or call, through any number of readable modules.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut reached: Vec<_> = starts.into_iter().filter(|&start| seen.insert(start)).collect();
        let mut next = 0;
        while let Some(&folder) = reached.get(next) {
            if self.has_module(folder) {
                reached.extend(self.called_by(folder).filter(|&called| seen.insert(called)));
            }
            next += 1;
        }
        reached
    }
}
