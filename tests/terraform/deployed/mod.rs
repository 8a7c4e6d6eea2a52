//! The promise of "safe", on random configurations.
//!
//! Each is deployed in two workspaces with different inputs, and gets its safe fixes. Both plans must
//! then be empty. With other inputs, the fixed code must give what the unfixed code gives.
//!
//! `TFFIX_DEPLOYED_COUNT` and `TFFIX_DEPLOYED_SEED` say how many to try and which comes first.

mod configuration;
mod inputs;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::project::{Outcome, Project};
use crate::runner::trial;
use crate::support::{Files, Run, Sandbox};
use crate::tool::{Tool, environment, number_setting, search_path};

const BATCH: u64 = 12;
const WORKSPACES: [&str; 2] = ["dev", "prod"];
/// Inputs are drawn this often, until the unfixed code works with them.
const MOST_DRAWS: usize = 30;

pub fn trials() -> Vec<Trial> {
    let first = number_setting("TFFIX_DEPLOYED_SEED", 0);
    let end = first + number_setting("TFFIX_DEPLOYED_COUNT", BATCH);
    let batch = |start: u64| {
        trial(format!("deployed::from_{start}"), move || check(start..end.min(start + BATCH)))
    };
    (first..end).step_by(BATCH as usize).map(batch).collect()
}

#[derive(Debug, Default)]
struct Tally {
    /// Configurations that no inputs could be found for, and that were drawn again.
    redrawn: usize,
    cases_fixed: usize,
    findings: usize,
    applied: usize,
    held_back: usize,
    moves: usize,
    changes_of_inputs: usize,
}

fn check(seeds: Range<u64>) {
    let (mut tally, mut harm) = (Tally::default(), Vec::new());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let mut case = std::iter::repeat_with(|| Case::deploy(rng.fork())).find_map(|case| {
            tally.redrawn += usize::from(case.is_none());
            case
        });
        let case = case.as_mut().unwrap();
        harm.extend(
            case.judge(&mut tally).err().map(|why| format!("seed {seed}: {why}\n{}", case.story)),
        );
    }
    println!("{tally:?}");
    assert!(harm.is_empty(), "{}", harm.join("\n\n"));
    assert!(tally.changes_of_inputs > 0, "no case was fixed, so nothing was tested");
}

struct Case {
    rng: Rng,
    project: Project,
    unfixed: Files,
    /// For a failure: what tffix wrote, and the inputs.
    story: String,
}

/// What a workspace holds, whatever its instances' keys.
#[derive(Debug, PartialEq)]
struct Contents {
    instances: Vec<String>,
    outputs: Value,
    ids: BTreeSet<String>,
}

impl Case {
    fn deploy(mut rng: Rng) -> Option<Self> {
        let unfixed = configuration::random(&mut rng);
        let project = Project::new(Tool::Terraform, Sandbox::with_files(&unfixed));
        let mut case = Self { rng, project, unfixed, story: String::new() };
        for workspace in WORKSPACES {
            let tame = case.rng.u8(..3) > 0;
            let applies = |case: &mut Self| {
                case.project.write(
                    &format!("{workspace}.tfvars.json"),
                    inputs::random(&mut case.rng, tame).to_string(),
                );
                case.project.write(&state_file(workspace), "");
                case.apply_sources(workspace).errors.is_empty()
                    && case.apply(workspace).errors.is_empty()
            };
            (0..3).find(|_| applies(&mut case))?;
        }
        Some(case)
    }

    fn judge(&mut self, tally: &mut Tally) -> Result<(), String> {
        let deployed = self.project.snapshot();
        self.fix(tally);
        let mut fixed = self.project.snapshot();
        fixed.retain(|name, _| name.ends_with(".tf"));
        if fixed == self.unfixed {
            return Ok(());
        }
        tally.cases_fixed += 1;
        for workspace in WORKSPACES {
            let inputs = self.select(workspace);
            let Outcome { errors, changes } = self.project.plan(&[&inputs]);
            if !errors.is_empty() || !changes.is_empty() {
                return Err(format!(
                    "the plan of {workspace} is not empty: {errors:?} {changes:?}"
                ));
            }
        }
        for workspace in WORKSPACES {
            self.compare_with_other_inputs(workspace, &deployed, &fixed)?;
            tally.changes_of_inputs += 1;
        }
        Ok(())
    }

    /// Now and then the deployments are not listed, and tffix is shown only one.
    fn fix(&mut self, tally: &mut Tally) {
        let way = self.rng.u8(..10);
        let table = |name| {
            format!(
                "[[deployment]]\nroot = '.'\nworkspace = '{name}'\nvar-files = ['{name}.tfvars.json']\n"
            )
        };
        if way > 0 {
            self.project.write("tffix.toml", WORKSPACES.map(table).concat());
        }
        let mut tffix = self.project.tffix_command();
        tffix.arg("--format=json").envs(environment()).env("PATH", search_path());
        tffix.args((way == 0).then_some("--var-file=dev.tfvars.json"));
        let report = Run::of(&mut tffix, "").exits(0).json();
        let mut seen = BTreeSet::new();
        for fix in report["findings"].as_array().unwrap().iter().map(|finding| &finding["fix"]) {
            tally.findings += 1;
            tally.held_back += usize::from(fix["status"] == "held-back");
            tally.applied += usize::from(fix["status"] == "applied");
            if fix["status"] == "applied" && seen.insert(fix["id"].as_u64()) {
                tally.moves += fix["moves"].as_array().unwrap().len();
                self.story += fix["diff"].as_str().unwrap();
            }
        }
    }

    /// The sources are applied once for both, so that both see the same identifiers.
    fn compare_with_other_inputs(
        &mut self,
        workspace: &str,
        deployed: &Files,
        fixed: &Files,
    ) -> Result<(), String> {
        let file = format!("{workspace}.tfvars.json");
        let old: Value = serde_json::from_slice(&deployed[&file]).unwrap();
        for _ in 0..MOST_DRAWS {
            self.project.reset(deployed);
            let (new, before) = (inputs::changed(&mut self.rng, &old), self.contents(workspace));
            self.project.write(&file, new.to_string());
            let sources = self.apply_sources(workspace);
            let mut prepared = self.project.snapshot();
            if !sources.errors.is_empty() || !self.apply(workspace).errors.is_empty() {
                continue;
            }
            let expected = self.contents(workspace);
            self.story += &format!("{workspace}: from {old}\nto {new}\n");
            prepared.extend(fixed.clone());
            self.project.reset(&prepared);
            let errors = self.apply(workspace).errors;
            let actual = self.contents(workspace);
            let replaced =
                expected.ids.intersection(&before.ids).any(|id| !actual.ids.contains(id));
            return match () {
                () if !errors.is_empty() => Err(format!("the fixed code fails: {errors:?}")),
                () if (&expected.instances, &expected.outputs)
                    != (&actual.instances, &actual.outputs) =>
                {
                    Err(format!(
                        "the unfixed code gives {expected:?}\nand the fixed code {actual:?}"
                    ))
                }
                () if replaced => {
                    Err("the fixed code replaces an instance that the unfixed code keeps".into())
                }
                () => Ok(()),
            };
        }
        Err("the unfixed code works with no other inputs".into())
    }

    /// Gives the flag for its inputs.
    fn select(&self, workspace: &str) -> String {
        self.project.write(".terraform/environment", workspace);
        format!("-var-file={workspace}.tfvars.json")
    }

    fn apply(&self, workspace: &str) -> Outcome {
        self.project.apply(&[&self.select(workspace)])
    }

    fn apply_sources(&self, workspace: &str) -> Outcome {
        let mut args = configuration::SOURCES.map(|source| format!("-target={source}")).to_vec();
        args.push(self.select(workspace));
        self.project.apply(&Vec::from_iter(args.iter().map(String::as_str)))
    }

    fn contents(&self, workspace: &str) -> Contents {
        let state: Value =
            serde_json::from_str(&self.project.read(&state_file(workspace))).unwrap();
        let (mut instances, mut ids) = (Vec::new(), BTreeSet::new());
        for resource in state["resources"].as_array().unwrap() {
            for instance in resource["instances"].as_array().unwrap() {
                let held = &instance["attributes"]["triggers_replace"]["value"];
                instances.push(format!("{} {} {held}", resource["module"], resource["name"]));
                ids.insert(instance["attributes"]["id"].to_string());
            }
        }
        instances.sort();
        let outputs = state["outputs"].as_object().unwrap().iter();
        Contents {
            instances,
            ids,
            outputs: outputs.map(|(name, it)| (name, it["value"].clone())).collect(),
        }
    }
}

fn state_file(workspace: &str) -> String {
    format!("terraform.tfstate.d/{workspace}/terraform.tfstate")
}
