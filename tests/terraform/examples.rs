//! Holds every example under `codemods/` to the promises that only a real plan can check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use libtest_mimic::Trial;
use regex::Regex;
use serde_json::Value;

use crate::moto::Moto;
use crate::project::{Project, STATE};
use crate::support::downloads::MANIFEST;
use crate::support::example::{Example, Expect, codemods, configuration, has_error};
use crate::support::{Files, Run, Sandbox};
use crate::tool::{Tool, environment, with_each};

/// As in "cannot be determined until apply" and "won't be known until the apply phase".
pub const UNKNOWN: &str = " until ";

/// The prefixes of the resource types that `.ci/tools` installs a provider for.
const OFFLINE: [&str; 7] = ["terraform", "null", "random", "local", "external", "time", "tls"];
const OFFLINE_KUBECTL: [&str; 3] = ["kubectl", "kubectl_path_documents", "kubectl_file_documents"];

pub fn trials() -> Vec<Trial> {
    let (applied, cloud): (Vec<_>, Vec<_>) =
        Example::all().into_iter().filter(|it| !it.is_upgrade).partition(can_be_applied);
    eprintln!(
        "{} examples can be applied; {} need a cloud or a registry, and are only loaded and formatted",
        applied.len(),
        cloud.len()
    );
    let name = |example: &Example| format!("{}::{}", example.codemod, example.name);
    let applied = applied.into_iter().flat_map(|example| {
        let named = example.tools.as_ref().map(|it| it.iter().map(|it| Tool::named(it)).collect());
        let tools = named.unwrap_or(Tool::CURRENT.to_vec());
        with_each(&tools, &name(&example), move |tool| check(&example, tool))
    });
    let cloud = cloud.into_iter().flat_map(|example| {
        let name = name(&example) + "::not-applied";
        with_each(&Tool::CURRENT, &name, move |tool| check_without_providers(&example, tool))
    });
    applied.chain(cloud).collect()
}

fn can_be_applied(example: &Example) -> bool {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^(?:resource|data|ephemeral|provider) +"?([\w-]+)"#).unwrap()
    });
    let mut types = configuration(&example.files).flat_map(|(_, text)| TYPE.captures_iter(text));
    let is_offline = |kind: &str| {
        OFFLINE.contains(&kind.split('_').next().unwrap()) || OFFLINE_KUBECTL.contains(&kind)
    };
    (example.moto || types.all(|found| is_offline(&found[1])))
        && (!calls_remote_module(&example.files) || example.files.contains_key(MANIFEST))
        && example.tools.as_ref().is_none_or(|tools| !tools.is_empty())
}

fn calls_remote_module(files: &Files) -> bool {
    static SOURCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?ms)^module .*?\bsource\s*=\s*"(.)"#).unwrap());
    configuration(files).flat_map(|(_, text)| SOURCE.captures_iter(text)).any(|it| &it[1] != ".")
}

fn check_without_providers(example: &Example, tool: Tool) {
    let fixed = example.after(&["--unsafe-fixes"]);
    stays_formatted(tool, &example.files, &fixed);
    // Loading checks each block's structure and that no name is declared twice.
    let loads =
        |files| Run::of(tool.command(&Sandbox::with_files(files)).args(["get", "-no-color"]), "");
    if !calls_remote_module(&fixed) && loads(&example.files).status == Some(0) {
        loads(&fixed).exits(0);
    }
}

pub fn stays_formatted(tool: Tool, before: &Files, after: &Files) {
    let formatted = |text: &str| {
        Run::of(tool.command(&Sandbox::new(&[])).args(["fmt", "-"]), text).exits(0).stdout
    };
    let before: BTreeMap<_, _> = configuration(before).collect();
    for (name, text) in configuration(after).filter(|(name, text)| before.get(name) != Some(text)) {
        if formatted(text) != text {
            let was_formatted = before.get(name).is_none_or(|old| formatted(old) == *old);
            assert!(!was_formatted, "{name} no longer passes `fmt -check`:\n{text}");
        }
    }
}

fn check(example: &Example, tool: Tool) {
    let case = Case::new(example, tool);
    let findings = case.example.findings(&case.project);
    let fails = has_error(&findings)
        || findings.iter().any(|it| it["level"] == "warning") && !example.targets.is_empty();
    let plan = case.project.plan(&case.inputs());
    if fails {
        plan.fails_with(UNKNOWN)
    } else {
        plan.succeeds("the example's own plan")
    }
    match example.expect {
        Expect::Fixed => case.is_repaired(fails),
        Expect::Explained if fails => case.deploy(&advised_targets(&findings)),
        Expect::Explained | Expect::Untouched => {}
    }
}

/// An example, and the project that is used for all of its plans.
struct Case {
    /// Without any state of its own, as here the tool makes a real one.
    example: Example,
    project: Project,
    var_files: Vec<String>,
}

impl Case {
    fn new(example: &Example, tool: Tool) -> Self {
        let mut example = example.clone();
        example.files.remove(STATE);
        let mut var_files = Vec::new();
        let mut args = std::mem::take(&mut example.args).into_iter();
        while let Some(mut arg) = args.next() {
            if arg == "--state" || arg == "--var-file" {
                arg = format!("{arg}={}", args.next().unwrap());
            }
            var_files
                .extend(arg.strip_prefix("--var-file=").map(|file| format!("-var-file={file}")));
            example.args.extend((!arg.starts_with("--state=")).then_some(arg));
        }
        let mut project = Project::new(tool, example.sandbox());
        project.moto = example.moto.then(Moto::start);
        Self { project, example, var_files }
    }

    fn inputs(&self) -> Vec<&str> {
        self.var_files.iter().map(String::as_str).collect()
    }

    fn is_repaired(&self, fails: bool) {
        let Self { example, project, .. } = self;
        let fixed = example.after(&["--unsafe-fixes"]);
        assert!(fixed != example.files, "nothing was fixed");
        stays_formatted(project.tool, &example.files, &fixed);
        self.old_caller_still_fits(&fixed);

        project.reset(&fixed);
        project.apply(&self.inputs()).succeeds("one apply from empty state");
        let ordering = project.ordering();

        project.reset(&example.files);
        project.moto.iter().for_each(Moto::empty);
        self.deploy(&if fails { self.first_steps() } else { Vec::new() });
        keeps_ordering(&project.ordering(), &ordering);
        let deployed = project.snapshot();
        self.changes_nothing_deployed(&deployed, false);
        self.changes_nothing_deployed(&deployed, true);
        example.tffix(project, &["--check"]).exits(0);
    }

    /// The untouched root over the rewritten modules may fail only in the way that it did.
    fn old_caller_still_fits(&self, fixed: &Files) {
        let in_root = |name: &str| !name.contains('/');
        let root = self.example.files.clone().into_iter().filter(|(name, _)| in_root(name));
        let mixed =
            fixed.clone().into_iter().filter(|(name, _)| !in_root(name)).chain(root).collect();
        if mixed != *fixed && mixed != self.example.files {
            self.project.reset(&mixed);
            self.project.plan(&self.inputs()).fails_at_most_with(UNKNOWN);
        }
    }

    /// The example's own targets, or else those that tffix advises when it may not fix.
    fn first_steps(&self) -> Vec<Vec<String>> {
        if !self.example.targets.is_empty() {
            return vec![self.example.targets.clone()];
        }
        let mut args: Vec<_> = self.var_files.iter().map(|flag| format!("-{flag}")).collect();
        args.push(format!("--skip={}", codemods().join(",")));
        advised_targets(&Example { args, ..Example::default() }.findings(&self.project))
    }

    fn deploy(&self, first_steps: &[Vec<String>]) {
        for targets in first_steps {
            let flags: Vec<_> = targets.iter().map(|target| format!("-target={target}")).collect();
            let args: Vec<_> = flags.iter().map(String::as_str).chain(self.inputs()).collect();
            self.project.apply(&args).succeeds(&format!("the apply of {targets:?}"));
        }
        self.project.apply(&self.inputs()).succeeds(&format!("the apply after {first_steps:?}"));
    }

    /// Fixes a deployed copy whose state is remote. Without that state only safe fixes are asked for.
    fn changes_nothing_deployed(&self, deployed: &Files, with_state: bool) {
        let Self { example, project, .. } = self;
        let mut configuration = deployed.clone();
        // `--state` cannot say which of several deployments it is, so there the state stays local.
        let is_local = with_state && deployed.contains_key("tffix.toml");
        configuration.retain(|name, _| is_local || !name.starts_with(STATE));
        project.reset(&configuration);
        let elsewhere =
            Sandbox::with_files(&Files::from([(STATE.into(), deployed[STATE].clone())]));
        let state = format!("--state={}", elsewhere.path(STATE).display());
        let flags: &[&str] = match (with_state, is_local) {
            (false, _) => &[],
            (true, true) => &["--unsafe-fixes"],
            (true, false) => &["--unsafe-fixes", &state],
        };
        let report = example.tffix(project, &[&["--format=json"], flags].concat()).exits(0).json();
        if project.snapshot() == configuration {
            return assert!(!with_state, "nothing was fixed, given the state: {report:#}");
        }
        project.write(STATE, &deployed[STATE]);
        for script in report["summary"]["move_scripts"].as_array().unwrap() {
            self.run_move_script(script.as_str().unwrap());
        }
        project.plan(&self.inputs()).changes_nothing(&format!("the plan after `tffix {flags:?}`"));
    }

    /// The private file of `terraform state mv` commands for keys that are secret.
    fn run_move_script(&self, script: &str) {
        let mut shell = self.project.command("sh");
        shell.args(["-c", r#"tool=$1; terraform() { "$tool" "$@"; }; . "$0""#]);
        shell.arg(self.project.path(script)).arg(self.project.tool.program()).envs(environment());
        Run::of(&mut shell, "").exits(0);
        std::fs::remove_file(self.project.path(script)).unwrap();
    }
}

/// What the findings say to `-target`, merged into one list for each apply.
fn advised_targets(findings: &[Value]) -> Vec<Vec<String>> {
    let mut steps = BTreeMap::<usize, Vec<String>>::new();
    for finding in findings {
        let advised: Vec<Vec<String>> = serde_json::from_value(finding["targets"].clone()).unwrap();
        advised
            .into_iter()
            .enumerate()
            .for_each(|(at, it)| steps.entry(at).or_default().extend(it));
    }
    steps.into_values().collect()
}

/// Resources that a refactor renamed are not compared.
fn keeps_ordering(
    before: &BTreeMap<String, BTreeSet<String>>,
    after: &BTreeMap<String, BTreeSet<String>>,
) {
    for (resource, needs) in before {
        let Some(still_needs) = after.get(resource) else { continue };
        let lost: Vec<_> =
            needs.difference(still_needs).filter(|it| after.contains_key(*it)).collect();
        assert!(lost.is_empty(), "{resource} no longer waits for {lost:?}");
    }
}
