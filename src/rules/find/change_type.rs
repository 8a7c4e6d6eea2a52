//! Gives a resource or a data source another type, with all that names it.

use super::site::{Subject, word_in};
use super::traversal::follow;
use super::{Check, Edit, Match, Sources, arguments, mocks};
use crate::edit::moved_block;
use crate::rewrite::address_change::{doubt_about_version, why_pinned};
use crate::rewrite::{Risk, add_new};
use crate::rules::language::{ChangeType, Operation, Rule};
use crate::rules::versions::TERRAFORM;
use crate::semantic::{Mention, Name, Reads, addresses_of, mentions_in, mentions_in_module};
use crate::syntax::{Location, Span};
use crate::workspace::{Address, Declaration, address_of};

/// `place` is that of `subject` among the blocks that `reads` has followed.
pub fn at(
    sources: Sources<'_>,
    rule: &'static Rule,
    subject: Subject<'_>,
    (reads, place): (&Reads<'_>, usize),
) -> Option<Match> {
    let Operation::ChangeType(change) = &rule.operation else { return None };
    let message = format!("`{}` becomes a `{}`", subject.address(), change.to);
    let edit = retype(sources, subject, change).and_then(|mut edit| {
        // A rule that names versions of Terraform has its own say on `moved` blocks.
        let is_checked = rule.versions.iter().any(|it| it.of == TERRAFORM);
        edit.risks.extend(
            doubt_about_version(subject.module).filter(|_| edit.moved.is_some() && !is_checked),
        );
        follow_reads(change, (reads, place), &mut edit)?;
        Ok(edit)
    });
    Some(Match::new((rule, subject.module), subject.header(), message, edit))
}

/// Its declaration and its name, unless something else has a part in it.
pub fn sole_declaration<'a>(subject: Subject<'a>) -> Result<(&'a Declaration, Name), String> {
    let found =
        subject.declaration().filter(|_| subject.module.twin_of(&subject.file.path).is_none());
    let Some((declaration, name)) = found.zip(Name::parse(&subject.address())) else {
        return Err("It is in a `check` block, or in a file that has a `.tofu` twin.".to_owned());
    };
    why_pinned(subject.tree, subject.module, declaration).map_or(Ok((declaration, name)), Err)
}

/// In its module, and in the tests of that.
pub fn mentions_of<'a>(
    sources: Sources<'a>,
    subject: Subject<'a>,
    name: &Name,
) -> Vec<Mention<'a>> {
    let runs = sources.tests.iter().flat_map(|test| test.runs().map(move |run| (test, run)));
    let runs = runs.filter(|(_, (dir, _))| *dir == subject.module.dir);
    let in_tests = runs.flat_map(|(test, (_, run))| mentions_in(&test.file, run));
    let all = mentions_in_module(subject.module).into_iter().chain(in_tests);
    all.filter(|it| name.span_in(it.expr).is_some()).collect()
}

fn retype(sources: Sources<'_>, subject: Subject<'_>, change: &ChangeType) -> Result<Edit, String> {
    let (declaration, name) = sole_declaration(subject)?;
    let (module, old) = (subject.module, subject.type_name().unwrap_or_default());
    let (from, to) = (
        subject.address(),
        subject.address().replacen(&format!("{old}."), &format!("{}.", change.to), 1),
    );
    let is_left = |block: &Declaration| {
        block.argument("from").is_some_and(|it| it.location().text().split('[').next() == Some(&to))
    };
    if module.all_files().flat_map(|it| &it.body.blocks).any(|it| address_of(it) == to) {
        return Err(format!("`{to}` is taken; rename one of the two with `tffix rename`."));
    } else if module.declarations_of("moved").chain(module.declarations_of("removed")).any(is_left)
    {
        return Err(format!("A `moved` or `removed` block has `{to}` as its `from`."));
    } else if declaration.argument("provider").is_some()
        && old.split('_').next() != change.to.split('_').next()
    {
        return Err(format!("Its `provider` is not that of `{}`.", change.to));
    }
    let mut edit = Edit {
        check: Check::Plan,
        claims: vec![format!("{}:{to}", module.dir.display())],
        ..Edit::default()
    };
    let header = Span::new(
        subject.block.span.start + subject.block.kind.len() as u32,
        subject.block.open_brace,
    );
    let mentions = mentions_of(sources, subject, &name).into_iter().map(|it| it.location());
    let addresses = addresses_of(sources.tree, (module, &name), sources.tests).into_iter();
    let addresses = addresses.map(|it| Location::new(it.file, Span::new(it.start, it.last.end)));
    for Location { file, span } in
        mentions.chain(addresses).chain([Location::new(subject.file, header)])
    {
        edit.changes.replace(&file, word_in(&file, span, old), change.to.as_str());
    }
    for rename in &change.renames {
        let set = subject.sites(&rename.from).into_iter().filter(|it| it.location().is_some());
        let mocked = mocks::values_for(sources, subject, &name);
        for part in set
            .map(|site| arguments::rename(site, rename))
            .chain(mocked.flat_map(|it| it.renamed(rename)).map(|it| it.1))
        {
            edit.changes.merge(&part?.changes).map_err(|_| "Its edits would overlap.")?;
        }
    }
    match (declaration.kind(), change.is_moved) {
        ("resource", true) => {
            edit.changes.add_moved_blocks(module, &[moved_block(&from, &to)]);
            edit.moved = Address::parse(&from).zip(Address::parse(&to));
            edit.expect_nothing_sensitive(subject, declaration, Check::Moved(to.clone()));
        }
        ("resource", false) => edit.risks.push(Risk::new(format!(
            "The provider takes no `moved` block, so a plan destroys `{from}` unless you take it out of each state and import it as `{to}`."
        ))),
        _ => {}
    }
    Ok(edit)
}

fn follow_reads(
    change: &ChangeType,
    (reads, place): (&Reads<'_>, usize),
    edit: &mut Edit,
) -> Result<(), String> {
    let at = |location: &Location| {
        format!(
            "{}:{}",
            location.file.path.file_name().unwrap_or_default().display(),
            location.position().0
        )
    };
    let mut doubt = |location: &Location, why: &str| {
        add_new(&mut edit.risks, &[Risk::new(format!("{} {why}.", at(location)))]);
    };
    for read in reads.found.iter().filter(|it| it.blocks.contains(&place)) {
        if let Some(rename) = change.renames.iter().find(|it| read.is_of(&it.from)) {
            follow(read, rename, &mut edit.changes)
                .map_err(|why| format!("{}: {why}", at(&read.location)))?;
            if read.blocks.len() > 1 {
                doubt(&read.location, "reads other blocks too, which must change with it");
            }
        } else if read.is_computed() {
            doubt(&read.location, "reads an attribute whose name is computed");
        }
    }
    for whole in reads.whole.iter().filter(|it| it.blocks.contains(&place)) {
        doubt(&whole.location, "uses it as a whole, and its attributes change");
    }
    Ok(())
}
