//! From the requested paths to groups of modules.

use std::path::PathBuf;
use std::sync::Arc;

use super::file_name::is_unit_file;
use super::folder::Folder;
use super::graph::FolderGraph;
use super::locator::Locator;
use super::package::Packages;
use super::reader::Reader;
use super::selection::Selection;
use super::terragrunt::{FoundUnit, ReadUnit};
use super::{
    Request, Workspace, downloader_of, folder, groups, mentions, roots, shared_downloads,
    terragrunt,
};

impl Workspace {
    pub fn load(request: &Request, read_unit: ReadUnit) -> Self {
        // Files may have changed since an earlier load.
        let host = request.host.with_overlay(Arc::clone(&request.host.overlay));
        let (request, mut problems) = (&Request { host, ..request.clone() }, Vec::new());
        let (reader, locator) = (Reader::new(&request.host), Locator::new(&request.sources));
        let (mut selection, found) = Selection::walk(request, &mut problems);
        problems.extend(request.var_files.iter().filter_map(|it| reader.parse_values(it).err()));

        let mut candidates = mentions::requested_and_callers(&selection, &found, &locator);
        // A file of a download stands for what it does in the root that has downloaded it.
        candidates
            .extend(found.requested.iter().filter_map(|it| Some(downloader_of(it)?.to_owned())));
        let mut units =
            terragrunt::units(&found.terragrunt, (&reader, &locator), (read_unit, &request.host));
        let unresolved =
            units.iter().filter_map(|it| Some((it.dir.clone(), it.unresolved.clone()?)));
        let unresolved: Vec<_> = unresolved.collect();
        units.retain(|unit| {
            found.requested.contains(&unit.dir)
                || unit.module_dir.as_ref().is_some_and(|dir| candidates.contains(dir))
        });
        let requested_units = units.iter().filter(|unit| found.requested.contains(&unit.dir));
        problems.extend(requested_units.clone().filter_map(|it| it.unit.clone().err()));

        let unit_dirs = units.iter().flat_map(|unit| unit.module_dir.iter().chain([&unit.dir]));
        let dirs: Vec<_> = candidates.iter().chain(unit_dirs).cloned().collect();
        let working_dirs =
            units.iter().filter_map(|it| Some((&*it.dir, it.working_dir.as_deref()?))).collect();
        let mut packages = Packages::new(request);
        let mut read =
            |dirs| folder::read_all(dirs, &working_dirs, &reader, &locator, &mut packages);
        let mut folders = read(dirs.clone());
        let lenders = shared_downloads::lenders(&folders, &found.elsewhere);
        if !lenders.is_empty() {
            folders = read([dirs, lenders].concat());
        }
        let graph = FolderGraph::new(folders);
        for folder in &graph.folders {
            folder
                .entries
                .iter()
                .chain([&folder.dir])
                .for_each(|path| selection.note_existing(path));
        }
        let read = |it: &Folder| it.module.as_ref().map_or(it.entries.len(), |it| it.files.len());
        let is_unfollowed = |it: &&FoundUnit| {
            let folder = it.module_dir.as_ref().and_then(|dir| graph.find(dir));
            let has_code = folder.is_some_and(|it| !graph.folders[it].entries.is_empty());
            !has_code && it.unit.as_ref().is_ok_and(|unit| unit.source_argument().is_some())
        };
        let unfollowed_units = requested_units.filter(is_unfollowed).count();
        let file_count = graph.folders.iter().map(read).sum::<usize>() + unfollowed_units;

        let mut unreadable = unreadable_calls(&graph, &units);
        for file in &found.unread {
            let dir = file.parent().unwrap_or(file);
            let called = mentions::mentioned_folders(file, dir, &locator);
            let own = is_unit_file(file).then(|| dir.to_owned());
            let called = called.into_iter().chain(own).filter_map(|it| graph.find(&it));
            unreadable.extend(called.map(|called| (dir.to_owned(), called)));
        }
        for (dir, ending) in unresolved {
            let called =
                (0..graph.folders.len()).filter(|&it| graph.folders[it].dir.ends_with(&ending));
            unreadable.extend(called.map(|called| (dir.clone(), called)));
        }
        units.retain(|found| found.unit.is_ok());
        let roots = roots::find(request, &graph, &candidates, &units, &reader);
        let selection = Arc::new(selection);
        let groups = groups::split(
            graph,
            roots,
            (request, &reader),
            unreadable,
            &found.requested,
            (&selection, &Arc::new(packages)),
            &mut problems,
        );
        problems.sort();
        problems.dedup();
        Workspace { groups, problems, file_count, unfollowed_units }
    }
}

/// Each is a folder that could not be read, and one that it seems to call.
fn unreadable_calls(graph: &FolderGraph, units: &[FoundUnit]) -> Vec<(PathBuf, usize)> {
    let folders = (0..graph.folders.len()).filter(|&folder| !graph.has_module(folder));
    let by_modules = folders.flat_map(|folder| {
        graph.called_by(folder).map(move |called| (graph.folders[folder].dir.clone(), called))
    });
    let units = units.iter().filter(|found| found.unit.is_err());
    let by_units =
        units.filter_map(|unit| Some((unit.dir.clone(), graph.find(unit.module_dir.as_ref()?)?)));
    by_modules.chain(by_units).collect()
}
