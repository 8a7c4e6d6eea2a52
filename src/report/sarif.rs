//! `--format sarif`: SARIF 2.1.0, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::json::pretty;
use super::line_hash::line_hashes;
use super::names::{annotated, block_address, level_name};
use super::{Report, relative};
use crate::codemod::{Catalog, RESERVED_NAMES};
use crate::engine::{Finding, Level};
use crate::problem::Problem;
use crate::syntax::Location;
use crate::workspace::is_download;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NO_CODEMOD: &str = RESERVED_NAMES[0];
const UNUSED_IGNORE: &str = RESERVED_NAMES[1];
/// In characters, as GitHub allows.
const LONGEST_DESCRIPTION: usize = 1000;
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(report: &Report) -> String {
    let base = report.base;
    let unused = report.unused_ignores.iter().map(|unused| {
        json!({
            "ruleId": UNUSED_IGNORE,
            "level": "warning",
            "message": message(&unused.message),
            "locations": [{"physicalLocation": physical(&unused.location, base)}],
        })
    });
    let mut results: Vec<_> =
        report.findings().map(|it| result(it, report)).chain(unused).collect();
    let places = report.findings().map(annotated);
    let places = places.chain(report.unused_ignores.iter().map(|it| &it.location));
    let mut by_file = FxHashMap::default();
    for (result, place) in results.iter_mut().zip(places) {
        let file = &place.file;
        let hashes = by_file.entry(&file.path).or_insert_with(|| line_hashes(&file.text));
        let hash = hashes.get(place.position().0 as usize - 1);
        result["partialFingerprints"]["primaryLocationLineHash"] = json!(hash);
    }
    let problems = &report.outcome.problems;
    let notifications: Vec<_> = problems.iter().map(|it| notification(it, base)).collect();
    pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {"name": "tffix", "version": env!("CARGO_PKG_VERSION"), "rules": rules(report.catalog)},
            },
            "invocations": [{
                "executionSuccessful": problems.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

fn rules(catalog: &Catalog) -> Vec<Value> {
    let rule = |id, summary, manual| {
        json!({
            "id": id,
            "shortDescription": {"text": summary},
            "fullDescription": {"text": opening(manual)},
            "help": {"text": summary, "markdown": manual},
        })
    };
    let others = [
        (NO_CODEMOD, "A count or for_each cannot be determined until apply"),
        (UNUSED_IGNORE, "A tffix:ignore comment covers no finding"),
    ];
    let codemods = catalog.all().map(|it| rule(it.name, it.summary, it.manual));
    codemods.chain(others.map(|(id, summary)| rule(id, summary, summary))).collect()
}

/// What a manual says before its first section, on one line.
fn opening(manual: &str) -> String {
    let lines = manual.lines().take_while(|line| !line.starts_with("## "));
    let words = lines.filter(|line| !line.starts_with("# ")).flat_map(str::split_whitespace);
    Vec::from_iter(words).join(" ").chars().take(LONGEST_DESCRIPTION).collect()
}

fn result(finding: &Finding, report: &Report) -> Value {
    let base = report.base;
    let path = relative(&finding.location.file.path, base);
    let mut result = json!({
        "ruleId": finding.codemod.unwrap_or(NO_CODEMOD),
        "level": match finding.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Latent | Level::Note => "note",
        },
        "message": message(&report.describe(finding)),
        "locations": [{
            "physicalLocation": physical(annotated(finding), base),
            "logicalLocations": [{"fullyQualifiedName": finding.address}],
        }],
        "partialFingerprints": {"tffixBlock/v1": format!("{path}:{}", block_address(finding))},
        "properties": {"level": level_name(finding.level)},
    });
    let own = finding.trace.iter().filter(|step| !is_download(&step.location.file.path));
    if own.clone().next().is_some() {
        let steps = own.map(|step| {
            let place = physical(&step.location, base);
            json!({"location": {"physicalLocation": place, "message": message(&step.message)}})
        });
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Vec<_>>()}]}]);
    }
    result
}

fn notification(problem: &Problem, base: &Path) -> Value {
    let mut place = artifact(&problem.path, base);
    if let Some((line, column)) = problem.position {
        place["region"] = json!({"startLine": line, "startColumn": column});
    }
    json!({
        "level": "error",
        "message": message(&problem.cause),
        "locations": [{"physicalLocation": place}],
    })
}

/// Brackets are escaped, as `[text](target)` in a message is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn physical(location: &Location, base: &Path) -> Value {
    let (line, column) = location.position();
    let (end_line, end_column) = location.file.position(location.span.end);
    let mut place = artifact(&location.file.path, base);
    place["region"] = json!({
        "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column,
    });
    place
}

fn artifact(path: &Path, base: &Path) -> Value {
    let uri = utf8_percent_encode(&relative(path, base), ESCAPED_IN_URI).to_string();
    json!({"artifactLocation": {"uri": uri}})
}
