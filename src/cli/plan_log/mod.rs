//! `--plan-log`: from the errors of a plan to the blocks that they are about.

mod errors;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::errors::{LoggedError, parse};
use crate::engine::{Finding, Level, Reported};
use crate::problem::Problem;
use crate::report::{enclosing_block, relative};
use crate::syntax::Location;
use crate::workspace::{Declaration, Module, Root, Target, Tree, Workspace, data_dirs};

pub struct PlanLog {
    path: PathBuf,
    errors: Vec<LoggedError>,
}

/// One error, and each block that it may be about: the log does not name its root.
pub struct Located {
    pub blocks: Vec<Reported>,
    /// The block is the call of a module that is not downloaded.
    is_call: bool,
}

impl PlanLog {
    /// `-` is standard input.
    pub fn read(name: &Path, base: &Path) -> Result<Self> {
        let (path, text) = match name == "-" {
            true => (base.join("<stdin>"), std::io::read_to_string(std::io::stdin())),
            false => (base.join(name), std::fs::read_to_string(base.join(name))),
        };
        Ok(Self { errors: parse(&text.with_context(|| relative(&path, base))?), path })
    }

    /// An error that fits the root in `base` is taken to be that root's alone.
    pub fn locate(
        &self,
        workspace: &Workspace,
        base: &Path,
        problems: &mut Vec<Problem>,
    ) -> Vec<Located> {
        let mut all = Vec::new();
        for error in &self.errors {
            let roots =
                workspace.groups.iter().flat_map(|it| it.roots().map(|root| (&it.tree, root)));
            let mut found =
                Vec::from_iter(roots.flat_map(|(tree, root)| error.blocks_in(tree, root)));
            if found.iter().any(|(block, _)| block.root == base) {
                found.retain(|(block, _)| block.root == base);
            }
            let is_call = found.iter().all(|(_, is_call)| *is_call);
            if found.is_empty() {
                let LoggedError { file, line, .. } = error;
                let cause = format!("no root under the given paths has the block at {file}:{line}");
                problems.push(Problem::new(&self.path, cause));
            } else {
                all.push(Located { blocks: found.into_iter().map(|it| it.0).collect(), is_call });
            }
        }
        all
    }
}

impl LoggedError {
    /// Each with whether it is only the call that leads there.
    fn blocks_in(&self, tree: &Tree, root: &Root) -> Vec<(Reported, bool)> {
        let (folder, name) = self.file.rsplit_once('/').unwrap_or((".", &self.file));
        // A download is known by the names of its calls, as another root's may stand in for it.
        let modules = |dir: &Path| Some(format!("{}/modules/", dir.file_name()?.to_str()?));
        let download = data_dirs().find_map(|dir| folder.split_once(&modules(dir)?));
        let download = download.map(|(_, it)| it.split_once('/').unwrap_or((it, ".")));
        let calls = Vec::from_iter(download.iter().flat_map(|(key, _)| key.split('.')));
        let top = &tree.module(root.module).dir;
        let mut found = Vec::new();
        tree.for_each_call_path(root, &mut |path, module| {
            let is_here = match (download, tree.package_of(&module.dir)) {
                (Some((_, within)), Some(package)) => {
                    path.starts_with(&calls) && relative(&module.dir, &package.dir) == within
                }
                (Some(_), None) => module.downloaded && module.dir.ends_with(folder),
                (None, _) => {
                    relative(&module.dir, top) == folder || module.dir == Path::new(folder)
                }
            };
            let unseen = calls.strip_prefix(path).and_then(<[&str]>::first).and_then(|call| {
                let is_unseen =
                    tree.target(root, module.id, &calls[..=path.len()]) == Target::Remote;
                module.declaration("module", &[call]).filter(|_| is_unseen)
            });
            let own = self.block_in(module, name).filter(|_| is_here);
            for (block, is_call) in
                own.map(|it| (it, false)).into_iter().chain(unseen.map(|it| (it, true)))
            {
                let repetition = block.meta_argument();
                let reported = Reported {
                    root: root.dir.clone(),
                    module: module.dir.clone(),
                    address: block.address(),
                    address_in_root: path
                        .iter()
                        .map(|call| format!("module.{call}."))
                        .collect::<String>()
                        + &block.address(),
                    location: repetition
                        .filter(|_| !is_call)
                        .map_or(block.location(), |it| it.location()),
                };
                found.push((reported, is_call));
            }
        });
        found
    }

    /// By its header, which outlasts edits, or else by its line.
    fn block_in<'a>(&self, module: &'a Module, file_name: &str) -> Option<&'a Declaration> {
        if let [kind, labels @ ..] = &self.header[..]
            && !labels.is_empty()
        {
            return module.declaration(kind, &Vec::from_iter(labels.iter().map(String::as_str)));
        }
        module.declarations().iter().find(|block| {
            let [first, last] = [block.block().span.start, block.block().span.end]
                .map(|it| block.file.position(it).0);
            block.file.path.ends_with(file_name) && (first..=last).contains(&self.line)
        })
    }
}

impl Located {
    pub fn is_about(&self, finding: &Finding) -> bool {
        let place = |location: &Location| (location.file.path.clone(), enclosing_block(location));
        self.blocks.iter().any(|block| {
            finding.level >= Level::Warning
                && finding.roots.contains(&block.root)
                && place(&block.location) == place(&finding.location)
        })
    }

    /// For an error that tffix has no finding for.
    pub fn unexplained(&self) -> Finding {
        let Reported { address_in_root: address, location, root, .. } = self.blocks[0].clone();
        let (message, note) = match self.is_call {
            true => (
                format!(
                    "by the plan log, a `count` or `for_each` in `{address}` cannot be determined until apply"
                ),
                "The module is not downloaded, so tffix cannot see why. Run `terraform get`, and then tffix again.",
            ),
            false => (
                format!(
                    "by the plan log, the instances of `{address}` cannot be determined until apply"
                ),
                "tffix sees no apply-time value behind this. The code may have changed since the plan, the \
                 plan may have had other inputs (`--var-file`), or a provider may compute what tffix takes as known.",
            ),
        };
        Finding {
            notes: vec![note.to_owned()],
            ..Finding::new(Level::Error, location, address, root, message)
        }
    }
}
