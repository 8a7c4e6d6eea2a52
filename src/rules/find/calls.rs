//! The rules on the calls of a module: its inputs and its outputs.

use std::path::Path;

use super::reads::{Ruled, of_reads};
use super::site::{Site, Subject, word_in};
use super::{Edit, Match, Sources, arguments, mocks};
use crate::edit::ChangeSet;
use crate::rules::language::{CallRename, Operation, Rule};
use crate::rules::versions::Fit;
use crate::semantic::{Followed, Name, Reads, mentions_in};
use crate::syntax::{Block, Expr, Location};
use crate::workspace::{Constraint, Module, SourceAddress, resolve};

pub fn matches(sources: Sources<'_>, rules: &[&'static Rule], calls: &[Subject<'_>]) -> Vec<Match> {
    let mut found = Vec::new();
    for &rule in rules {
        let (Operation::RenameInput(call) | Operation::RenameOutput(call)) = &rule.operation else {
            continue;
        };
        let fits = calls.iter().filter_map(|&it| Some((it, fit(rule, call, it)?)));
        // A read of two calls is edited only if the rule is for both in the same way.
        let mut fits = Vec::from_iter(fits);
        fits.sort_by(|a, b| a.1.cmp(&b.1));
        for alike in fits.chunk_by(|a, b| a.1 == b.1) {
            let subjects = Vec::from_iter(alike.iter().map(|it| it.0));
            let own = match rule.operation {
                Operation::RenameInput(_) => subjects
                    .iter()
                    .filter_map(|it| input(rule, call, it.site(&call.rename.from[0])))
                    .collect(),
                _ => outputs(sources, rule, call, &subjects),
            };
            found.extend(own.into_iter().map(|it| Match { fit: alike[0].1.clone(), ..it }));
        }
        found.extend(in_runs(sources, rule, call));
    }
    found
}

fn input(rule: &'static Rule, call: &CallRename, site: Site<'_>) -> Option<Match> {
    let (location, new) = (site.argument().and(site.location())?, &call.rename.to[0]);
    let message =
        format!("the input `{}` of `{}` becomes `{new}`", site.name, site.subject.address());
    Some(Match::new(
        (rule, site.subject.module),
        location,
        message,
        arguments::rename(site, &call.rename),
    ))
}

fn outputs(
    sources: Sources<'_>,
    rule: &'static Rule,
    call: &CallRename,
    subjects: &[Subject<'_>],
) -> Vec<Match> {
    let followed = Vec::from_iter(subjects.iter().map(|it| Followed {
        module: it.module.id,
        address: it.address(),
        paths: vec![&call.rename.from],
    }));
    let ruled: Vec<Ruled<'_>> = subjects.iter().map(|&it| (it, vec![rule])).collect();
    let mut found =
        of_reads(&Reads::of(sources.tree, &followed, sources.tests), &Vec::from_iter(&ruled));
    for (subject, name) in subjects.iter().filter_map(|&it| Some((it, Name::parse(&it.address())?)))
    {
        found.extend(
            mocks::values_for(sources, subject, &name)
                .flat_map(|it| it.matches(rule, &call.rename)),
        );
    }
    found
}

/// A `run` block of a test may name the module itself.
fn in_runs(sources: Sources<'_>, rule: &'static Rule, call: &CallRename) -> Vec<Match> {
    let (mut found, old) = (Vec::new(), &call.rename.from[0]);
    for (module, test) in sources.tests_with_homes() {
        for run in test.file.body.blocks_of("run") {
            let text = |name: &str| run.body.blocks_of("module").find_map(|it| text_of(it, name));
            let Some(source) = text("source").filter(|it| call.is_for(test.home, it)) else {
                continue;
            };
            let subject = Subject { tree: sources.tree, module, file: &test.file, block: run };
            let own: Vec<_> = match rule.operation {
                Operation::RenameInput(_) => {
                    let sites = run.body.blocks_of("variables").map(|parent| Site {
                        subject,
                        parent,
                        name: old,
                    });
                    sites.filter_map(|site| input(rule, call, site)).collect()
                }
                _ => mentions_in(&test.file, run)
                    .iter()
                    .filter_map(|it| own_output(rule, call, subject, it.expr))
                    .collect(),
            };
            let fit = call.version_fit(source, text("version"));
            found.extend(own.into_iter().map(|it| Match { fit: fit.clone(), ..it }));
        }
    }
    found
}

/// `output.NAME`, as a `run` block reads the module that it tests.
fn own_output(
    rule: &'static Rule,
    call: &CallRename,
    run: Subject<'_>,
    reference: &Expr,
) -> Option<Match> {
    let (old, new) = (&call.rename.from[0], &call.rename.to[0]);
    let span = Name::parse(&format!("output.{old}"))?.span_in(reference)?;
    let mut changes = ChangeSet::default();
    changes.replace(run.file, word_in(run.file, span, old), new.as_str());
    let edit = match call.rename.read {
        None => Ok(Edit::from(changes)),
        Some(_) => Err(format!("`{new}` has other values, so the assertion must change too.")),
    };
    Some(Match::new(
        (rule, run.module),
        Location::new(run.file, span),
        format!("the output `{old}` becomes `{new}`"),
        edit,
    ))
}

fn text_of<'a>(block: &'a Block, name: &str) -> Option<&'a str> {
    block.body.attribute(name)?.value.as_str()
}

/// Nothing for a call of another module.
fn fit(rule: &Rule, call: &CallRename, subject: Subject<'_>) -> Option<Fit> {
    let (tree, caller) = (subject.tree, subject.module);
    let merged = caller.declaration("module", &[subject.type_name()?]);
    let text = |name: &str| {
        merged.and_then(|it| it.argument(name)?.value().as_str()).or(text_of(subject.block, name))
    };
    let source = text("source").filter(|it| call.is_for(&caller.dir, it))?;
    let (kind, noun) = match rule.operation {
        Operation::RenameInput(_) => ("variable", "input"),
        _ => ("output", "output"),
    };
    // A folder that a remote address is mapped to may hold another version.
    let called = merged.map_or_else(Vec::new, |it| match it.is_remote() {
        true => tree.downloads_of(caller, it),
        false => Vec::from_iter(tree.called_locally(caller.id, it)),
    });
    let has = |module: &Module, name: &str| module.declaration(kind, &[name]).is_some();
    let (old, new) = (&call.rename.from[0], &call.rename.to[0]);
    let lacking = called.into_iter().find(|it| !has(it, new)).map(|module| {
        let why = format!("`{source}` has no {noun} `{new}`");
        if has(module, old) { Fit::None(why + " yet") } else { Fit::Some(why) }
    });
    Some(call.version_fit(source, text("version")).max(lacking.unwrap_or(Fit::All)))
}

impl CallRename {
    /// `source` is that of a call in `dir`.
    fn is_for(&self, dir: &Path, source: &str) -> bool {
        match (SourceAddress::parse(&self.source), SourceAddress::parse(source)) {
            (Some(own), Some(other)) => (own.package, own.subdir) == (other.package, other.subdir),
            (None, None) if self.dirs.is_empty() => Path::new(&self.source) == Path::new(source),
            (None, None) => self.dirs.contains(&resolve(dir, source)),
            _ => false,
        }
    }

    fn version_fit(&self, source: &str, version: Option<&str>) -> Fit {
        let Some(wanted) = &self.version else { return Fit::All };
        match (version, SourceAddress::parse(source).and_then(|it| it.reference)) {
            (Some(text), _) => wanted.fit(Constraint::parse(text).unwrap_or_default()),
            (None, Some(tag)) => match tag
                .rsplit('/')
                .next()
                .and_then(|it| it.parse().ok())
                .filter(|_| tag.contains(['.', 'v']))
            {
                Some(version) => wanted.fit(Constraint::exactly(version)),
                None => Fit::Some(format!(
                    "it is for version `{}`, and `ref={tag}` names none",
                    wanted.text
                )),
            },
            (None, None) => wanted.fit(Constraint::default()),
        }
    }
}
