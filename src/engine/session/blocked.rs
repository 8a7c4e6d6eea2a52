//! Fixes that need a file which the run may not write. They are worked out only to be shown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::edit::FileChange;
use crate::engine::edited_tree::EditedTree;
use crate::engine::verify::ScenarioStatus;
use crate::engine::{BlockedFix, Options, Unattended, Upstream, vendor};
use crate::workspace::{Reach, Tree};

impl Session<'_> {
    /// `tree` and `statuses` are as the accepted fixes leave them.
    pub(super) fn find_blocked_fixes(&mut self, tree: &Tree, statuses: &[ScenarioStatus]) {
        let has_other_paths = tree.modules().any(|module| is_unnamed(tree, &module.dir));
        if has_other_paths {
            self.fix_in_fork(
                &tree.with_reach(Reach { other_paths: true, downloads: false }),
                statuses,
            );
        }
        if tree.modules().any(|module| module.downloaded)
            && (has_other_paths || !self.options.vendors)
        {
            self.fix_in_fork(
                &tree.with_reach(Reach { other_paths: true, downloads: true }),
                statuses,
            );
        }
    }

    fn fix_in_fork(&mut self, tree: &Tree, statuses: &[ScenarioStatus]) {
        let unfixed = self.tracker.unfixed();
        if unfixed.is_empty() {
            return;
        }
        tracing::debug!("looking for fixes that need files which this run may not write");
        let mut fork = Session {
            options: &Options { unsafe_fixes: false, ..self.options.clone() },
            observer: &Unattended,
            tracker: self.tracker.fork(),
            edited_tree: EditedTree::on(&Arc::new(tree.clone())),
            statuses: statuses.to_vec(),
            holding_back: false,
            unsafe_findings: BTreeSet::new(),
            blames: Default::default(),
            answers: Default::default(),
            ..*self
        };
        fork.fix_all();
        fork.hold_back();
        fork.fix_all();

        let mut changes = fork.edited_tree.changes();
        let packages = vendor::by_package(tree, &mut changes).into_iter();
        let patches = Vec::from_iter(
            packages.map(|(package, changes)| Arc::new(Upstream { package, changes })),
        );
        let paths = paths_to_name(tree, &changes);
        for key in unfixed {
            let Some(fix) = fork.tracker.finding(&key).and_then(|it| it.fix.clone()) else {
                continue;
            };
            let holding =
                |path: &Path| patches.iter().find(|it| path.starts_with(&it.package.dir)).cloned();
            let upstream = holding(&tree.module(key.module).dir)
                .or_else(|| fix.changes.iter().find_map(|change| holding(&change.path)));
            if upstream.is_some() || !paths.is_empty() {
                self.tracker.block(&key, BlockedFix { fix, paths: paths.clone(), upstream });
            }
        }
    }
}

/// A new file can be written only where its folder is named.
fn paths_to_name(tree: &Tree, changes: &[FileChange]) -> Vec<PathBuf> {
    let unnamed = changes.iter().filter(|change| is_unnamed(tree, &change.path));
    let paths = unnamed
        .filter_map(|it| if it.before.is_some() { Some(&*it.path) } else { it.path.parent() });
    BTreeSet::from_iter(paths).into_iter().map(Path::to_owned).collect()
}

fn is_unnamed(tree: &Tree, path: &Path) -> bool {
    tree.package_of(path).is_none() && !tree.is_under_named_path(path)
}
