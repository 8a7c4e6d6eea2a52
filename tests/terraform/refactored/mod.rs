//! `rename`, `move` and `moved`, on random configurations.
//!
//! Each is deployed, and then refactored a few times. The plan must stay empty, and no ordering may be
//! lost. With the `moved` blocks deleted, `tffix moved --from` must make it empty again.
//!
//! `TFFIX_REFACTORED_COUNT` and `TFFIX_REFACTORED_SEED` say how many to try and which comes first.

mod configuration;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;
use libtest_mimic::Trial;
use serde_json::Value;

use self::configuration::Configuration;
use crate::project::{Outcome, Project, STATE};
use crate::runner::trial;
use crate::support::Sandbox;
use crate::tool::{Tool, number_setting};

const BATCH: u64 = 12;
const REFUSALS: [&str; 3] = ["move that first", "inside itself", "a dependency cycle"];

pub fn trials() -> Vec<Trial> {
    let first = number_setting("TFFIX_REFACTORED_SEED", 0);
    let end = first + number_setting("TFFIX_REFACTORED_COUNT", BATCH);
    let batch = |start: u64| {
        trial(format!("refactored::from_{start}"), move || check(start..end.min(start + BATCH)))
    };
    (first..end).step_by(BATCH as usize).map(batch).collect()
}

#[derive(Debug, Default)]
struct Tally {
    renames: usize,
    moves: usize,
    /// For what the module that blocks move to has, or waits for, already.
    refused: usize,
    recovered_blocks: usize,
}

fn check(seeds: Range<u64>) {
    let (mut tally, mut harm) = (Tally::default(), Vec::new());
    for seed in seeds {
        let mut case = Case::deploy(Rng::with_seed(seed));
        harm.extend(
            case.judge(&mut tally).err().map(|why| format!("seed {seed}: {why}\n{}", case.story)),
        );
    }
    println!("{tally:?}");
    assert!(harm.is_empty(), "{}", harm.join("\n\n"));
    assert!(tally.recovered_blocks > 0, "nothing moved, so nothing was tested");
}

struct Case {
    rng: Rng,
    project: Project,
    configuration: Configuration,
    /// For a failure: each command and what it wrote.
    story: String,
}

impl Case {
    fn deploy(mut rng: Rng) -> Self {
        let configuration = configuration::random(&mut rng);
        let project = Project::new(Tool::Terraform, Sandbox::with_files(&configuration.files));
        project.run(&["fmt", "-recursive"]).exits(0);
        project.write(".gitignore", ".terraform*\n*.tfstate*\n");
        project.init_git();
        project.apply(&[]).succeeds("the first apply");
        Self { rng, project, configuration, story: String::new() }
    }

    fn judge(&mut self, tally: &mut Tally) -> Result<(), String> {
        let (ordering, state) = (self.ordering(), self.project.read(STATE));
        for step in 0..self.rng.usize(2..5) {
            self.refactor(step, tally)?;
        }
        self.check_plan("after refactoring")?;
        if self.project.run(&["fmt", "-check", "-recursive"]).status != Some(0) {
            return Err("`terraform fmt` would change the result".to_owned());
        }

        let written = Vec::from_iter(
            self.project.snapshot().into_keys().filter(|it| it.ends_with("moved.tf")),
        );
        written
            .iter()
            .map(String::as_str)
            .chain([STATE])
            .for_each(|it| std::fs::remove_file(self.project.path(it)).unwrap());
        self.project.apply(&[]).succeeds("an apply from empty state");
        let now = self.ordering();
        if let Some(lost) = ordering.iter().find(|(tag, awaited)| !awaited.is_subset(&now[*tag])) {
            return Err(format!("ordering is lost: {lost:?}, and now {:?}", now[lost.0]));
        }

        std::fs::remove_file(self.project.path(STATE)).unwrap();
        let found = self.tffix(&["moved", "--from", "HEAD"])?;
        tally.recovered_blocks += found["moves"].as_array().map_or(0, Vec::len);
        self.project.tffix(&["moved", "--from", "HEAD", "--check"]).exits(0);
        self.project.write(STATE, state);
        self.check_plan("with the recovered `moved` blocks")
    }

    fn refactor(&mut self, step: usize, tally: &mut Tally) -> Result<(), String> {
        let Configuration { movable, others, .. } = &mut self.configuration;
        self.rng.shuffle(movable);
        let (kind, other) = (self.rng.u8(..8), self.rng.usize(..others.len()));
        if kind < 4 || movable.is_empty() {
            let (dir, name) = match movable.first_mut().filter(|_| kind < 2) {
                Some(name) => (".", name),
                None => (others[other].0, &mut others[other].1),
            };
            let new = format!("{name}_renamed");
            let old = std::mem::replace(name, new.clone());
            if dir == "."
                || self
                    .project
                    .snapshot()
                    .values()
                    .any(|it| String::from_utf8_lossy(it).contains("/child\""))
            {
                tally.renames += 1;
                self.tffix(&["rename", &old, &new, "--in", dir])?;
            }
            return Ok(());
        }
        let count = self.rng.usize(1..=movable.len().min(3));
        let (names, to) = (
            movable[..count].to_vec(),
            if kind == 4 {
                format!("part{step}.tf")
            } else {
                format!("module.part{}", self.rng.u8(..2))
            },
        );
        let args = Vec::from_iter(
            ["move"].into_iter().chain(names.iter().map(String::as_str)).chain(["--to", &to]),
        );
        let is_existing = self.project.path(&to.replace("module.", "modules/")).is_dir();
        match self.tffix(&args) {
            Err(why) if is_existing && REFUSALS.iter().any(|it| why.contains(it)) => {
                tally.refused += 1
            }
            result => tally.moves += result.map(|_| 1)?,
        }
        // Locals go along unasked.
        let root = self
            .project
            .snapshot()
            .into_iter()
            .filter(|(name, _)| !name.contains('/') && name.ends_with(".tf"));
        let root = String::from_iter(root.map(|(_, text)| String::from_utf8(text).unwrap()));
        self.configuration.movable.retain(|it| {
            let name = it.rsplit('.').next().unwrap();
            root.contains(&format!("\"{name}\" {{"))
                || it.starts_with("local.")
                    && root.contains(&format!("local.{name}"))
                    && root.contains(&format!("\n  {name} "))
        });
        Ok(())
    }

    /// Gives what it wrote, which must be all.
    fn tffix(&mut self, args: &[&str]) -> Result<Value, String> {
        let run = self.project.tffix(&[args, &["--format=json"]].concat());
        self.story += &format!("tffix {}\n", args.join(" "));
        if run.status != Some(0) || run.stderr.contains("held back") {
            return Err(run.stderr);
        }
        let written = run.json()["refactorings"][0].clone();
        self.story += written["diff"].as_str().unwrap_or_default();
        Ok(written)
    }

    fn check_plan(&self, when: &str) -> Result<(), String> {
        let Outcome { errors, changes } = self.project.plan(&[]);
        match errors.is_empty() && changes.is_empty() {
            true => Ok(()),
            false => Err(format!("the plan {when} is not empty: {errors:?} {changes:?}")),
        }
    }

    /// What each resource waits for, all by the tags in their arguments.
    fn ordering(&self) -> BTreeMap<String, BTreeSet<String>> {
        let state: Value = serde_json::from_str(&self.project.read(STATE)).unwrap();
        let mut tags = BTreeMap::new();
        for resource in state["resources"].as_array().unwrap() {
            let attributes = &resource["instances"][0]["attributes"];
            let tag =
                attributes["prefix"].as_str().or(attributes["triggers_replace"]["value"].as_str());
            let module = resource["module"]
                .as_str()
                .unwrap_or_default()
                .split('.')
                .map(|it| it.split('[').next().unwrap());
            let address = Vec::from_iter(
                module.chain(["type", "name"].map(|it| resource[it].as_str().unwrap())),
            )
            .join(".");
            tags.extend(tag.map(|tag| {
                (
                    address.trim_start_matches('.').to_owned(),
                    tag.split('-').next().unwrap().to_owned(),
                )
            }));
        }
        let tagged = |(address, awaited): (String, BTreeSet<String>)| {
            (
                tags[&address].clone(),
                awaited.iter().filter_map(|it| tags.get(it).cloned()).collect(),
            )
        };
        self.project.ordering().into_iter().map(tagged).collect()
    }
}
