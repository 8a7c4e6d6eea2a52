//! A run on the repositories that `--repo` and `--org` name, with no clone of any.

use std::collections::BTreeSet;

use anyhow::Result;

use super::arguments::Arguments;
use super::forge::Forge;
use super::git::{NoBranches, UserClone};
use super::log::log;
use super::one_repository::{self, Analyse, Connection, Report};
use super::tally::{Tally, table};

/// One that fails does not stop the rest.
pub fn run(arguments: &Arguments, server: &Forge, analyse: Analyse<'_>) -> Result<Report> {
    let (mut all, mut rows) = (Report::default(), Vec::new());
    let mut names = Vec::from_iter(arguments.site.repositories().map(|name| (name.into(), None)));
    for owner in &arguments.site.org {
        match server.repositories_of(owner) {
            Ok(found) => names.extend(found.into_iter().map(|it| (it.name, it.why_skipped))),
            Err(error) => {
                log(format_args!("error: {owner}: {error:#}"));
                rows.push((owner.clone(), Tally::default(), format!("failed: {error}")));
                all.has_failures = true;
            }
        }
    }
    let mut seen = BTreeSet::new();
    names.retain(|(name, _): &(String, _)| seen.insert(name.to_lowercase()));

    for (name, why_skipped) in names {
        let mut report = Report::default();
        let result = match why_skipped {
            Some(reason) => format!("skipped: {reason}"),
            None => visit(arguments, server.for_repository(&name), analyse, &mut report),
        };
        if !report.preview.is_empty() {
            all.preview += &format!("Repository: {name}\n\n{}", report.preview);
        }
        all.has_failures |= report.has_failures;
        rows.push((name, report.tally, result));
    }
    log(format_args!("\n{}", table(&rows)));
    Ok(all)
}

/// How it went, for the table.
fn visit(arguments: &Arguments, forge: Forge, analyse: Analyse<'_>, report: &mut Report) -> String {
    let name = forge.site().repository.clone();
    log(format_args!("== {name}"));
    let result = forge.repository().and_then(|repository| {
        let clone = UserClone::temporary(&repository)?;
        if repository.seems_empty {
            // Only git knows for sure, and fails if it is.
            one_repository::check_out(arguments, &clone, Some(&forge), &repository)?;
        }
        let connection = Connection::new(forge, repository)?;
        one_repository::run(arguments, &clone, Some(connection), analyse, report)
    });
    match result {
        Ok(()) if report.has_failures => "failed in part".to_owned(),
        Ok(()) => "ok".to_owned(),
        Err(error) if error.is::<NoBranches>() => "skipped: empty".to_owned(),
        Err(error) => {
            log(format_args!("error: {name}: {error:#}"));
            report.has_failures = true;
            format!("failed: {error}")
        }
    }
}
