//! What a run found in the base branch, and how far it looked.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::digest::digest;
use super::git::Checkout;
use super::marker::Marker;
use crate::engine::{Finding, Level, Outcome};
use crate::problem::Problem;
use crate::report::relative;
use crate::workspace::{Declaration, Group, Module, Target, Workspace};

pub struct Analysis {
    /// The top of the checkout.
    pub root: PathBuf,
    /// The top of the user's clone, which has the downloads and the states.
    pub clone_root: PathBuf,
    pub config: Config,
    pub flags: RunFlags,
    pub outcome: Outcome,
    /// The roots for which every file could be read.
    pub sound_roots: Vec<PathBuf>,
}

/// What the command line asked for.
#[derive(Default)]
pub struct RunFlags {
    /// The `tffix.toml` in use, or where a new one would be found.
    pub config_file: PathBuf,
    /// Absolute, in the checkout.
    pub paths: Vec<PathBuf>,
    pub codemods: Vec<&'static str>,
    pub unsafe_fixes: bool,
    pub preventive: bool,
    /// The other flags that decide what is found, in a form that is the same on every machine.
    pub inputs: Vec<String>,
}

impl Analysis {
    pub fn new(
        checkout: &Checkout,
        config: Config,
        flags: RunFlags,
        outcome: Outcome,
        workspace: &Workspace,
    ) -> Self {
        let groups = workspace.groups.iter().filter(|group| is_sound(group, &outcome.problems));
        let sound_roots = groups.flat_map(Group::roots).map(|it| it.dir.clone()).collect();
        let (root, clone_root) = (checkout.root.clone(), checkout.clone_root.clone());
        Self { root, clone_root, config, flags, outcome, sound_roots }
    }

    /// `path` as the repository knows it. No temporary folder may reach the forge.
    pub fn name(&self, path: &Path) -> String {
        match [&self.root, &self.clone_root].into_iter().find(|top| path.starts_with(top)) {
            Some(top) => relative(path, top),
            None => format!(".../{}", path.file_name().unwrap_or_default().display()),
        }
    }

    /// `text` with the paths in it as the repository knows them.
    pub fn relative(&self, text: &str) -> String {
        let inside = |top: &Path| format!("{}{}", top.display(), std::path::MAIN_SEPARATOR);
        let text = text.replace(&inside(&self.root), "");
        let text = text.replace(&self.root.display().to_string(), ".");
        // A clone at `/app` is no part of `modules/app/main.tf`.
        [" ", "`", "("].iter().fold(text, |text, before| {
            text.replace(&format!("{before}{}", inside(&self.clone_root)), before)
        })
    }

    pub fn inputs_digest(&self) -> String {
        let inputs = &self.flags.inputs;
        if inputs.is_empty() { String::new() } else { digest(inputs) }
    }

    /// Why the fixes of `marker` may still be needed, although this run has none of them.
    pub fn reason_to_keep(&self, marker: &Marker) -> Option<&'static str> {
        let other_inputs = (marker.inputs != self.inputs_digest())
            .then_some("it was made with other state, variables or exclusions");
        self.blind_spot(marker).or(other_inputs)
    }

    /// Why this run may have missed some of the fixes that `marker` stands for.
    pub fn blind_spot(&self, marker: &Marker) -> Option<&'static str> {
        if self.is_in_doubt(marker) {
            return Some("a file that it may depend on could not be read");
        }
        let RunFlags { paths, codemods, unsafe_fixes, preventive, .. } = &self.flags;
        let is_requested =
            |file: &str| paths.iter().any(|path| self.root.join(file).starts_with(path));
        let is_held_back = || self.unfixed(marker).any(|finding| finding.fix.is_some());
        if !marker.files.iter().all(|file| is_requested(file))
            || (marker.partial && !is_requested("."))
        {
            Some("it is outside the paths of this run")
        } else if !marker.codemods.iter().all(|name| codemods.contains(&name.as_str())) {
            Some("it needs a codemod that this run left out")
        } else if marker.preventive && !preventive {
            Some("it needs `--preventive`")
        } else if marker.is_unsafe && !unsafe_fixes && is_held_back() {
            Some("it needs `--unsafe-fixes`")
        } else {
            None
        }
    }

    /// The findings that `marker` may stand for, and that this run does not fix.
    pub fn unfixed(&self, marker: &Marker) -> impl Iterator<Item = &Finding> {
        self.outcome.findings.iter().filter(|finding| {
            let is_listed =
                |root: &PathBuf| marker.partial || marker.roots.contains(&self.name(root));
            finding.fix.as_ref().is_none_or(|fix| !fix.accepted)
                && (finding.level != Level::Latent || marker.preventive)
                && finding.roots.iter().any(is_listed)
        })
    }

    /// A file that cannot be read hides the findings of the roots that use it, and stops fixes in
    /// the modules that it may call.
    fn is_in_doubt(&self, marker: &Marker) -> bool {
        let mut roots = marker.roots.iter().map(|root| self.root.join(root));
        !self.outcome.problems.is_empty()
            && (marker.partial
                || roots.any(|root| root.exists() && !self.sound_roots.contains(&root))
                || self.unfixed(marker).any(|finding| finding.fix.is_none()))
    }
}

fn is_sound(group: &Group, problems: &[Problem]) -> bool {
    let has_problem = |folder: &Path| {
        problems
            .iter()
            .any(|problem| problem.path == folder || problem.path.parent() == Some(folder))
    };
    let Some(root) = group.roots().next() else { return false };
    let touches_unreadable = |module: &Module| {
        let target = |call: &Declaration| group.tree.target(root, module.id, &[call.name()]);
        !group.tree.unreadable_callers(module.id).is_empty()
            || module
                .declarations_of("module")
                .any(|call| matches!(target(call), Target::Unreadable))
    };
    !group.roots().any(|root| has_problem(&root.dir))
        && !group
            .tree
            .modules()
            .any(|module| has_problem(&module.dir) || touches_unreadable(module))
}
