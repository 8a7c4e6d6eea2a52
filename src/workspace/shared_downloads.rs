//! A module that one root has downloaded serves every call of the same source and version.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::downloads::{Installed, read_manifest};
use super::folder::Folder;
use super::graph::{DownloadEdge, FolderGraph};
use super::package::Packages;
use super::{Declaration, SourceAddress, Version};

/// A `source`, and a `version` without its spaces and its leading `=`.
type Asked = (SourceAddress, String);

fn asked(source: &str, version: Option<&str>) -> Option<Asked> {
    let version = version.unwrap_or_default().replace(' ', "");
    Some((SourceAddress::parse(source)?, version.trim_start_matches(['=', 'v']).to_owned()))
}

fn asked_by(call: &Declaration) -> Option<Asked> {
    asked(call.source()?, call.text("version"))
}

/// The folder of each download. Where one constraint has led to several, that of the newest.
#[derive(Default)]
pub(super) struct SharedDownloads(FxHashMap<Asked, (Option<Version>, usize)>);

impl SharedDownloads {
    pub fn add(&mut self, graph: &FolderGraph, edge: &DownloadEdge) {
        let Some(call) = edge.call(graph).filter(|_| graph.has_module(edge.called)) else { return };
        let exact = edge.release.and_then(|it| asked(call.source()?, Some(&it.to_string())));
        for asked in asked_by(call).into_iter().chain(exact) {
            let newest = self.0.entry(asked).or_insert((edge.release, edge.called));
            if newest.0 < edge.release {
                *newest = (edge.release, edge.called);
            }
        }
    }

    /// Adds an edge for each call under `root` that has none in `edges`, and that a download serves.
    pub fn complete(
        &self,
        edges: &mut Vec<DownloadEdge>,
        root: usize,
        graph: &FolderGraph,
        packages: &Packages,
    ) {
        if self.0.is_empty() {
            return;
        }
        let own = edges.iter().filter_map(|it| Some((it.caller, it.call(graph)?.index)));
        let own: FxHashSet<_> = own.collect();
        let mut waiting = Vec::from_iter(edges.iter().map(|edge| edge.called).chain([root]));
        let mut seen = FxHashSet::default();
        while let Some(caller) = waiting.pop() {
            if !graph.has_module(caller) || !seen.insert(caller) {
                continue;
            }
            waiting.extend(graph.called_by(caller));
            for call in graph.folders[caller].remote_calls() {
                let found = asked_by(call).and_then(|it| self.0.get(&it));
                if let Some(&(release, called)) = found
                    && !own.contains(&(caller, call.index))
                {
                    edges.push(graph.edge(call.name(), call, [caller, called], release, packages));
                    waiting.push(called);
                }
            }
        }
    }
}

/// The folders of `other_files` that have downloaded what `folders` call and lack.
pub(super) fn lenders(folders: &[Folder], other_files: &[PathBuf]) -> Vec<PathBuf> {
    if other_files.is_empty() {
        return Vec::new();
    }
    let mut lacking = FxHashMap::<_, Vec<&Declaration>>::default();
    for call in folders.iter().flat_map(Folder::remote_calls) {
        lacking.entry(call.source().and_then(SourceAddress::parse)).or_default().push(call);
    }
    folders.iter().flat_map(|it| &it.installed).for_each(|installed| {
        let calls = lacking.get_mut(&SourceAddress::parse(&installed.source));
        calls.into_iter().for_each(|calls| calls.retain(|call| !installed.satisfies(call)));
    });
    lacking.retain(|_, calls| !calls.is_empty());
    let others = other_files.iter().filter(|_| !lacking.is_empty()).filter_map(|it| it.parent());
    let others: BTreeSet<&Path> = others.collect();
    let manifests: Vec<_> = others.into_par_iter().map(|dir| (dir, read_manifest(dir))).collect();
    let mut seen = FxHashSet::default();
    let mut is_news = |installed: &&Installed| {
        let calls = lacking.get(&SourceAddress::parse(&installed.source));
        calls.is_some_and(|calls| calls.iter().any(|call| installed.satisfies(call)))
            && seen.insert(asked(&installed.source, installed.version.as_deref()))
    };
    let useful = manifests.iter().filter(|(_, all)| all.iter().filter(&mut is_news).count() > 0);
    useful.map(|(dir, _)| dir.to_path_buf()).collect()
}
