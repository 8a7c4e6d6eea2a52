//! The `count` and `for_each` errors in the output of a plan, and the blocks that they are about.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::Value;

use crate::engine::{Finding, Level, Reported};
use crate::problem::Problem;
use crate::report::{enclosing_block, relative};
use crate::syntax::Location;
use crate::workspace::{Declaration, Module, Root, Target, Tree, Workspace};

const DOWNLOADS: &str = ".terraform/modules/";

pub struct PlanLog {
    path: PathBuf,
    errors: Vec<LoggedError>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LoggedError {
    /// From the root's folder.
    file: String,
    /// The kind of the block, and its labels. Empty where Terraform had no source to quote.
    header: Vec<String>,
    line: u32,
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
        let (path, bytes) = if name == "-" {
            let mut bytes = Vec::new();
            let read = std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes);
            (base.join("<stdin>"), read.map(|_| bytes))
        } else {
            (base.join(name), std::fs::read(base.join(name)))
        };
        let bytes = bytes.with_context(|| relative(&path, base))?;
        Ok(Self { path, errors: parse(&String::from_utf8_lossy(&bytes)) })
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

fn parse(log: &str) -> Vec<LoggedError> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"\x1b?\[[0-9;]*m",
            r"\b(?:Error|Warning): ",
            // A line may break anywhere in it, and CI puts its own words before each line.
            r"(?s)^Invalid (?:count|for_each) argument.*\bdetermined\b.*\buntil\b.*\bapply\b",
            r#"(?m)^.*\bon (.+?) line (\d+)(?:, in (\w+(?: "[^"]*")*))?:"#,
            r#"[^\s"]+"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [color, start, is_unknown, place, word] = &*PATTERNS;
    let lines = log.lines().map(|line| as_text(line).unwrap_or_else(|| line.to_owned()));
    let text = Vec::from_iter(lines).join("\n");
    let text = color.replace_all(&text, "");
    let error = |diagnostic: &str| {
        let found = place.captures(diagnostic)?;
        let header = word.find_iter(found.get(3).map_or("", |it| it.as_str()));
        Some(LoggedError {
            file: found[1].replace('\\', "/"),
            header: header.map(|it| it.as_str().to_owned()).collect(),
            line: found[2].parse().ok()?,
        })
    };
    let mut errors =
        Vec::from_iter(start.split(&text).filter(|it| is_unknown.is_match(it)).filter_map(error));
    errors.sort();
    errors.dedup();
    errors
}

/// A line of `plan -json` that has a diagnostic, as a plain plan prints that.
fn as_text(line: &str) -> Option<String> {
    let event: Value = line[line.find("{\"")?..].parse().ok()?;
    let text = |pointer: &str| event.pointer(&format!("/diagnostic/{pointer}"))?.as_str();
    let line = event.pointer("/diagnostic/range/start/line")?;
    let block = text("snippet/context").map(|block| format!(", in {block}")).unwrap_or_default();
    let (summary, file, detail) = (text("summary")?, text("range/filename")?, text("detail")?);
    Some(format!("Error: {summary}\non {file} line {line}{block}:\n{detail}"))
}

impl LoggedError {
    /// Each with whether it is only the call that leads there.
    fn blocks_in(&self, tree: &Tree, root: &Root) -> Vec<(Reported, bool)> {
        let (folder, name) = self.file.rsplit_once('/').unwrap_or((".", &self.file));
        // A download is known by the names of its calls, as another root's may stand in for it.
        let download =
            folder.split_once(DOWNLOADS).map(|(_, it)| it.split_once('/').unwrap_or((it, ".")));
        let calls = Vec::from_iter(download.iter().flat_map(|(key, _)| key.split('.')));
        let top = &tree.module(root.module).dir;
        let mut found = Vec::new();
        tree.for_each_call_path(root, &mut |path, module| {
            let is_here = match (download, tree.package_of(&module.dir)) {
                (Some((_, within)), Some(package)) => {
                    path.starts_with(&calls) && relative(&module.dir, &package.dir) == within
                }
                (Some(_), None) => false,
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
                let repetition = ["count", "for_each"].iter().find_map(|name| block.argument(name));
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

#[cfg(test)]
mod tests {
    use super::*;

    const BOXED: &str = "\x1b[31m╷\x1b[0m\x1b[0m
\x1b[31m│\x1b[0m \x1b[0m\x1b[1m\x1b[31mError: \x1b[0m\x1b[0m\x1b[1mInvalid count argument\x1b[0m
\x1b[31m│\x1b[0m \x1b[0m
\x1b[31m│\x1b[0m \x1b[0m\x1b[0m  on host/main.tf line 7, in resource \"terraform_data\" \"record\":
\x1b[31m│\x1b[0m \x1b[0m   7:   count = \x1b[4mvar.zone_id != \"\" ? 1 : 0\x1b[0m\x1b[0m
\x1b[31m│\x1b[0m \x1b[0mThe \"count\" value depends on resource attributes that cannot be determined
\x1b[31m│\x1b[0m \x1b[0muntil apply, so Terraform cannot predict how many instances will be created.
\x1b[31m╵\x1b[0m\x1b[0m
";

    fn record() -> Vec<LoggedError> {
        let header = ["resource", "terraform_data", "record"].map(str::to_owned).into();
        vec![LoggedError { file: "host/main.tf".to_owned(), header, line: 7 }]
    }

    #[test]
    fn a_log_is_read_however_it_was_kept() {
        let prefixed =
            |prefix: &str| BOXED.lines().map(|line| format!("{prefix}{line}\r\n")).collect();
        let logs: [String; 6] = [
            BOXED.to_owned(),
            BOXED.replace('\x1b', ""),
            BOXED.replace("host/main", "host\\main"),
            BOXED.repeat(2),
            prefixed("plan on linux\t2026-01-05T10:00:00.1234567Z "),
            prefixed("10:00:00.123 STDERR [net] tofu: "),
        ];
        logs.iter().for_each(|log| assert_eq!(parse(log), record(), "{log}"));
    }

    #[test]
    fn a_json_line_may_follow_a_timestamp() {
        let diagnostic = serde_json::json!({"diagnostic": {
            "summary": "Invalid count argument",
            "detail": "The value cannot be determined until apply.",
            "range": {"filename": "host/main.tf", "start": {"line": 7}},
            "snippet": {"context": "resource \"terraform_data\" \"record\""},
        }});
        assert_eq!(parse(&format!("{{\"type\":\"version\"}}\n10:00 {diagnostic}\n")), record());
    }

    #[test]
    fn other_errors_are_passed_over() {
        let sensitive =
            "Error: Invalid for_each argument\n on a.tf line 2, in module \"a\":\nSensitive values";
        assert_eq!(parse(&format!("{sensitive}\n{BOXED}")), record());
    }
}
