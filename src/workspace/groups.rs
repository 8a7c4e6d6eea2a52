//! Splits the folders into groups that no fix can reach between.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{DownloadEdge, FolderGraph};
use super::package::Packages;
use super::reader::Reader;
use super::roots::FoundRoot;
use super::selection::Selection;
use super::shared_downloads::SharedDownloads;
use super::tree::{Links, Tree};
use super::{Deployments, Group, ModuleId, Request, Root, Target, Version};
use crate::problem::Problem;

/// The groups that touch the `requested` folders, in the order of their first root. Adds their
/// problems, and those of the requested folders. Each of `unreadable` is a folder that is not
/// read, and one that it seems to call.
pub(super) fn split(
    mut graph: FolderGraph,
    found_roots: Vec<FoundRoot>,
    (request, reader): (&Request, &Reader),
    mut unreadable: Vec<(PathBuf, usize)>,
    requested: &FxHashSet<PathBuf>,
    (selection, packages): (&Arc<Selection>, &Arc<Packages>),
    problems: &mut Vec<Problem>,
) -> Vec<Group> {
    let count = graph.folders.len();
    let downloads = downloads_by_root(&graph, &found_roots, packages);
    let mut sets = joined_by_calls_and_files(&graph);
    for edge in downloads.iter().flatten().filter(|edge| graph.has_module(edge.called)) {
        sets.join(edge.caller, edge.called);
    }
    let leaders: Vec<_> = (0..count).map(|folder| sets.leader(folder)).collect();
    let wanted = wanted_leaders(&graph, &found_roots, &leaders, requested, selection);

    let mut sizes = vec![0; count];
    let mut next_id = |leader: usize| {
        sizes[leader] += 1;
        ModuleId(sizes[leader] - 1)
    };
    let targets: Vec<_> = (0..count)
        .map(|folder| match graph.has_module(folder) {
            true => Target::Module(next_id(leaders[folder])),
            false => Target::Unreadable,
        })
        .collect();
    let mut links = local_links(&graph, &targets);

    let mut is_relevant: Vec<_> = leaders.iter().map(|leader| wanted.contains(leader)).collect();
    let mut roots = FxHashMap::<usize, Vec<_>>::default();
    let mut listed_by_root = FxHashMap::<&Path, Vec<_>>::default();
    request
        .deployments
        .iter()
        .for_each(|it| listed_by_root.entry(&it.id.root).or_default().push(it));
    for (found, downloads) in found_roots.into_iter().zip(downloads) {
        let FoundRoot { dir, folder, root } = found;
        let Target::Module(module) = targets[folder] else { continue };
        if !wanted.contains(&leaders[folder]) {
            continue;
        }
        let Some(code) = &graph.folders[folder].module else { continue };
        let own = listed_by_root.get(dir.as_path()).map_or(&[][..], Vec::as_slice);
        let known =
            root.and_then(|root| Deployments::new(Root { module, ..root }, code, own, reader));
        let known = match known {
            Ok(known) => known,
            Err(problem) => {
                problems.push(problem);
                unreadable.push((dir, folder));
                continue;
            }
        };
        let siblings = roots.entry(leaders[folder]).or_default();
        for reached in graph.reach(downloads.iter().map(|edge| edge.called).chain([folder])) {
            is_relevant[reached] = true;
            links[reached].has_legacy_root |= known.root.version < Version::FIRST_REWRITTEN;
        }
        for edge in downloads {
            if let Target::Module(caller) = targets[edge.caller] {
                links[edge.called].callers.push(caller);
            }
            links[edge.caller].downloads.add(&dir, edge.download, targets[edge.called]);
        }
        siblings.push(known);
    }
    unreadable.sort();
    for calls in unreadable.chunk_by(|left, right| left.0 == right.0) {
        for reached in graph.reach(calls.iter().map(|&(_, called)| called)) {
            links[reached].unreadable_callers.push(calls[0].0.clone());
        }
    }

    let mut members = BTreeMap::<usize, Vec<_>>::new();
    for (index, (folder, links)) in graph.folders.iter_mut().zip(links).enumerate() {
        if is_relevant[index] {
            problems.append(&mut folder.problems);
        }
        if let (Some(mut module), Target::Module(id)) = (folder.module.take(), targets[index]) {
            module.id = id;
            members.entry(leaders[index]).or_default().push((module, links));
        }
    }
    let mut groups: Vec<_> = members
        .into_iter()
        .filter_map(|(leader, modules)| {
            let mut deployments = roots.remove(&leader)?;
            let mut users = FxHashMap::<ModuleId, usize>::default();
            deployments.iter().for_each(|it| *users.entry(it.root.module).or_default() += 1);
            deployments.iter_mut().for_each(|it| it.shares_module = users[&it.root.module] > 1);
            Some(Group {
                deployments,
                tree: Tree::new(modules, (selection, packages), request.host.clone()),
            })
        })
        .collect();
    groups.sort_by(|left, right| left.deployments[0].root.dir.cmp(&right.deployments[0].root.dir));
    groups
}

fn downloads_by_root(
    graph: &FolderGraph,
    roots: &[FoundRoot],
    packages: &Packages,
) -> Vec<Vec<DownloadEdge>> {
    let own = |root: &FoundRoot| {
        let unit = graph.find(&root.dir).filter(|&it| !graph.folders[it].installed.is_empty());
        graph.downloads(root.folder, unit.unwrap_or(root.folder), packages)
    };
    let mut by_root: Vec<_> = roots.iter().map(own).collect();
    let planned: FxHashSet<_> = roots.iter().map(|root| &root.dir).collect();
    let others = (0..graph.folders.len()).filter(|&it| !planned.contains(&graph.folders[it].dir));
    let others: Vec<_> = others.map(|it| graph.downloads(it, it, packages)).collect();
    let mut shared = SharedDownloads::default();
    by_root.iter().chain(&others).flatten().for_each(|edge| shared.add(graph, edge));
    for (root, edges) in roots.iter().zip(&mut by_root) {
        shared.complete(edges, root.folder, graph, packages);
    }
    by_root
}

fn wanted_leaders(
    graph: &FolderGraph,
    roots: &[FoundRoot],
    leaders: &[usize],
    requested: &FxHashSet<PathBuf>,
    selection: &Selection,
) -> FxHashSet<usize> {
    let folders = graph.folders.iter().enumerate().filter(|(_, folder)| {
        let mut files = folder.module.iter().flat_map(|module| &module.files);
        requested.contains(&folder.dir) || files.any(|file| selection.may_write(&file.path))
    });
    let units = roots.iter().filter(|it| requested.contains(&it.dir)).map(|it| it.folder);
    folders.map(|(index, _)| index).chain(units).map(|folder| leaders[folder]).collect()
}

fn local_links(graph: &FolderGraph, targets: &[Target]) -> Vec<Links> {
    let mut links: Vec<_> = targets.iter().map(|_| Links::default()).collect();
    for (caller, calls) in graph.calls.iter().enumerate() {
        let Target::Module(id) = targets[caller] else { continue };
        for (source, called) in calls {
            let target = called.map_or(Target::Unreadable, |called| targets[called]);
            links[caller].sources.insert(source.clone(), target);
            if let Some(called) = *called {
                links[called].callers.push(id);
            }
        }
    }
    links
}

fn joined_by_calls_and_files(graph: &FolderGraph) -> DisjointSets {
    let mut sets = DisjointSets((0..graph.folders.len()).collect());
    let mut owners = FxHashMap::<&OsStr, usize>::default();
    for (index, folder) in graph.folders.iter().enumerate() {
        let Some(module) = &folder.module else { continue };
        for called in graph.called_by(index).filter(|&called| graph.has_module(called)) {
            sets.join(index, called);
        }
        for file in &module.files {
            sets.join(index, *owners.entry(file.path.as_os_str()).or_insert(index));
        }
    }
    sets
}

/// Each number points to another of its set, and the set's leader to itself.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, left: usize, right: usize) {
        let (left, right) = (self.leader(left), self.leader(right));
        self.0[left.max(right)] = left.min(right);
    }
}
