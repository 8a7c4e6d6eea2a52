//! Random configurations, judged by tffix and by a real plan, before and after the fixes.
//!
//! `TFFIX_GENERATED_COUNT` and `TFFIX_GENERATED_SEED` say how many to try and which comes first.
//! `TFFIX_GENERATED_KEEP` names a folder to copy those that disagree into.

mod case;
mod expression;
mod graph;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use case::Case;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::project::Project;
use crate::support::{Files, Sandbox};
use crate::tool::{Tool, number_setting, with_each};

/// The cases that one plan judges, as sibling module calls.
const BATCH: u64 = 40;

/// By seed, the names of blocks.
type Blocks = BTreeMap<u64, BTreeSet<String>>;

pub fn trials() -> Vec<Trial> {
    let first = number_setting("TFFIX_GENERATED_SEED", 0);
    let end = first + number_setting("TFFIX_GENERATED_COUNT", BATCH);
    let batch = |start: u64| {
        let seeds = start..end.min(start + BATCH);
        let name = format!("generated::from_{start}");
        with_each(&Tool::ALL, &name, move |tool| compare(tool, seeds.clone()))
    };
    (first..end).step_by(BATCH as usize).flat_map(batch).collect()
}

fn compare(tool: Tool, seeds: Range<u64>) {
    let cases: BTreeMap<u64, Case> = seeds.map(|seed| (seed, Case::new(seed))).collect();
    let files: Files = cases.values().flat_map(|case| case.files.clone()).collect();
    // tffix takes each case as a root of its own.
    let tree = Sandbox::with_files(&files);
    let report = Report::of(&tree, tool);
    let project = Project::new(tool, Sandbox::with_files(&under_one_root(files, &cases)));
    let mut complaints = Vec::new();
    let failed = failing_blocks(&project, "as generated", &mut complaints);
    project.reset(&under_one_root(tree.files(), &cases));
    let still_failed = failing_blocks(&project, "once fixed", &mut complaints);

    let (none, mut hidden) = (BTreeSet::new(), 0);
    for (&seed, case) in &cases {
        let [failed, still_failed, errors, alarms, unfixed] =
            [&failed, &still_failed, &report.errors, &report.alarms, &report.unfixed]
                .map(|blocks| blocks.get(&seed).unwrap_or(&none));
        let mut complain = |name, what| complaints.push((seed, format!("`{name}` {what}")));
        failed.difference(errors).for_each(|name| complain(name, "fails, and is not an error"));
        for name in alarms.difference(failed) {
            match case.graph.is_downstream(name, failed) {
                true => hidden += 1,
                false => complain(name, "is a false alarm"),
            }
        }
        let untraced = report.untraced.get(&seed).unwrap_or(&none);
        untraced.iter().for_each(|name| complain(name, "is not traced to its cause"));
        still_failed.difference(unfixed).for_each(|name| complain(name, "fails once fixed"));
    }
    let total = |blocks: &Blocks| blocks.values().map(BTreeSet::len).sum::<usize>();
    println!(
        "{}: {} cases, {} fail, at {} blocks, which hide {hidden}; {} fixed, {} cases still fail",
        tool.name(),
        cases.len(),
        failed.len(),
        total(&failed),
        total(&report.alarms) - total(&report.unfixed),
        still_failed.len(),
    );
    complaints.iter().for_each(|(seed, _)| keep(&cases[seed]));
    let lines: Vec<_> = complaints.iter().map(|(seed, it)| format!("case-{seed}: {it}")).collect();
    assert!(lines.is_empty(), "tffix and {} disagree:\n{}", tool.name(), lines.join("\n"));
}

#[derive(Default)]
struct Report {
    errors: Blocks,
    /// Errors and warnings.
    alarms: Blocks,
    unfixed: Blocks,
    /// Those whose trace stops short of a resource.
    untraced: Blocks,
}

impl Report {
    /// Writes every fix.
    fn of(tree: &Sandbox, tool: Tool) -> Self {
        let mut args = vec!["--unsafe-fixes", "--format=json"];
        args.extend((tool == Tool::OldTerraform).then_some("--terraform-version=1.5.7"));
        let mut report = Self::default();
        for finding in tree.tffix(&args).exits(0).json()["findings"].as_array().unwrap() {
            let seed = seed_of(&finding["path"]).unwrap();
            let name = finding["address"].as_str().unwrap().rsplit('.').next().unwrap();
            let is_alarm = finding["message"].as_str().unwrap().contains("until apply");
            let cause = finding["trace"].as_array().unwrap().last().map(Value::to_string);
            let ends_well = |it: String| it.contains("after apply") || it.contains("to be created");
            let lists = [
                (&mut report.untraced, !cause.is_some_and(ends_well)),
                (&mut report.errors, finding["level"] == "error"),
                (&mut report.alarms, true),
                (&mut report.unfixed, finding["fix"].is_null()),
            ];
            for (list, _) in lists.into_iter().filter(|(_, belongs)| is_alarm && *belongs) {
                list.entry(seed).or_default().insert(name.to_owned());
            }
        }
        report
    }
}

fn under_one_root(mut files: Files, cases: &BTreeMap<u64, Case>) -> Files {
    let call = |seed| format!("module \"case_{seed}\" {{\n  source = \"./case-{seed}\"\n}}\n");
    files.insert("main.tf".into(), cases.keys().map(call).collect::<String>().into());
    files
}

/// The blocks whose `count` or `for_each` is unknown. Any other error is a complaint.
fn failing_blocks(project: &Project, stage: &str, complaints: &mut Vec<(u64, String)>) -> Blocks {
    let mut blocks = Blocks::new();
    for error in project.plan_errors() {
        let seed = seed_of(&error["range"]["filename"]);
        let seed = seed.unwrap_or_else(|| panic!("the plan fails {stage}: {error}"));
        let (detail, snippet) = (error["detail"].as_str().unwrap_or_default(), &error["snippet"]);
        match snippet["context"].as_str().and_then(|block| block.rsplit('"').nth(1)) {
            Some(name) if detail.contains("cannot be determined until apply") => {
                blocks.entry(seed).or_default().insert(name.to_owned());
            }
            _ => complaints.push((seed, format!("invalid {stage}: {detail} {}", snippet["code"]))),
        }
    }
    blocks
}

fn seed_of(path: &Value) -> Option<u64> {
    path.as_str()?.strip_prefix("case-")?.split('/').next()?.parse().ok()
}

fn keep(case: &Case) {
    let Some(folder) = std::env::var_os("TFFIX_GENERATED_KEEP") else { return };
    for (name, bytes) in &case.files {
        let path = Path::new(&folder).join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
}
