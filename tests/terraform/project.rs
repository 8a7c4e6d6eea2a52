//! A root module in a temporary folder, and the tool that plans it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::moto::Moto;
use crate::support::{Files, Run, Sandbox};
use crate::tool::{Tool, plugin_dir};

pub const STATE: &str = "terraform.tfstate";

/// Reads and writes as its [`Sandbox`] does, and runs tffix.
pub struct Project {
    sandbox: Sandbox,
    pub tool: Tool,
    /// What the AWS provider talks to, if it is used.
    pub moto: Option<Moto>,
}

impl std::ops::Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Project {
    /// Runs `init`.
    pub fn new(tool: Tool, sandbox: Sandbox) -> Self {
        Self::with_plugins(tool, sandbox, &plugin_dir())
    }

    pub fn with_plugins(tool: Tool, sandbox: Sandbox, plugins: &Path) -> Self {
        let project = Self { sandbox, tool, moto: None };
        project.init(plugins, &[]);
        project
    }

    pub fn init(&self, plugins: &Path, flags: &[&str]) {
        let plugins = format!("-plugin-dir={}", plugins.display());
        self.run(&[&["init", &plugins], flags].concat()).exits(0);
    }

    pub fn run(&self, args: &[&str]) -> Run {
        let mut command = self.tool.command(self);
        command.envs(self.moto.iter().flat_map(Moto::environment));
        Run::of(command.args(args).env("TF_CLI_ARGS", "-no-color"), "")
    }

    pub fn plan(&self, args: &[&str]) -> Outcome {
        self.operate(&["plan"], args)
    }

    /// The errors of a plan, as its JSON has them.
    pub fn plan_errors(&self) -> Vec<Value> {
        let run = self.run(&["plan", "-json"]);
        let events = run.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let diagnostics = events.map(|mut event| event["diagnostic"].take());
        let errors: Vec<_> = diagnostics.filter(|it| it["severity"] == "error").collect();
        assert_eq!(errors.is_empty(), run.status == Some(0), "{}", run.stderr);
        errors
    }

    pub fn apply(&self, args: &[&str]) -> Outcome {
        self.operate(&["apply", "-auto-approve"], args)
    }

    /// A fix or a test may have added a module call, which `get` is a cheap way to install.
    fn operate(&self, command: &[&str], args: &[&str]) -> Outcome {
        let operate = || Outcome::of(self.run(&[command, &["-json"], args].concat()));
        let outcome = operate();
        let needs_get = |error: &String| {
            error.starts_with("Module not installed")
                || error.starts_with("Module source has changed")
        };
        if !outcome.errors.iter().any(needs_get) {
            return outcome;
        }
        self.run(&["get"]).exits(0);
        operate()
    }

    /// Its files, the state among them, but not what `init` made.
    pub fn snapshot(&self) -> Files {
        let mut files = self.files();
        files.retain(|name, _| !name.starts_with(".terraform/") && name != ".terraform.lock.hcl");
        files
    }

    /// Makes `files` all that it holds, which saves another `init`.
    pub fn reset(&self, files: &Files) {
        self.snapshot().keys().for_each(|name| std::fs::remove_file(self.path(name)).unwrap());
        files.iter().for_each(|(name, bytes)| self.write(name, bytes));
    }

    /// What each managed resource waits for, as the state records it. No address has keys.
    pub fn ordering(&self) -> BTreeMap<String, BTreeSet<String>> {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\[(\d+|"([^"\\]|\\.)*")\]"#).unwrap());
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let state: Value = serde_json::from_str(&self.read(STATE)).unwrap();
        let mut ordering = BTreeMap::<_, BTreeSet<_>>::new();
        for resource in list(&state["resources"]).iter().filter(|it| it["mode"] == "managed") {
            let address = ["module", "type", "name"].map(|part| text(&resource[part])).join(".");
            let needs = ordering.entry(KEY.replace_all(address.trim_start_matches('.'), "").into());
            let instances = list(&resource["instances"]).into_iter();
            needs
                .or_default()
                .extend(instances.flat_map(|it| list(&it["dependencies"])).map(|it| text(&it)));
        }
        ordering
    }
}

/// What a plan or an apply said.
#[must_use]
pub struct Outcome {
    /// Each is a summary and its detail.
    pub errors: Vec<String>,
    /// What it changes, moves and reads aside: `create a.b`, `update output c`.
    pub changes: Vec<String>,
}

impl Outcome {
    fn of(run: Run) -> Self {
        let (mut errors, mut changes) = (Vec::new(), Vec::new());
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for event in run.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok())
        {
            let (diagnostic, action) = (&event["diagnostic"], text(&event["change"]["action"]));
            if diagnostic["severity"] == "error" {
                errors.push(["summary", "detail"].map(|part| text(&diagnostic[part])).join(": "));
            } else if event["type"] == "planned_change" && action != "move" && action != "read" {
                changes.push(format!("{action} {}", text(&event["change"]["resource"]["addr"])));
            }
            for (name, output) in event["outputs"].as_object().into_iter().flatten() {
                let action = output["action"].as_str().filter(|&action| action != "noop");
                changes.extend(action.map(|action| format!("{action} output {name}")));
            }
        }
        if errors.is_empty() && run.status != Some(0) {
            errors.push(run.stderr + &run.stdout);
        }
        Self { errors, changes }
    }

    #[track_caller]
    pub fn succeeds(&self, what: &str) {
        assert!(self.errors.is_empty(), "{what} fails: {:#?}", self.errors);
    }

    #[track_caller]
    pub fn changes_nothing(&self, what: &str) {
        self.succeeds(what);
        assert!(self.changes.is_empty(), "{what} is not empty: {:#?}", self.changes);
    }

    /// It fails, and every error has `text` in it.
    #[track_caller]
    pub fn fails_with(&self, text: &str) {
        assert!(!self.errors.is_empty(), "it succeeds, and should fail with `{text}`");
        self.fails_at_most_with(text);
    }

    #[track_caller]
    pub fn fails_at_most_with(&self, text: &str) {
        let others: Vec<_> = self.errors.iter().filter(|error| !error.contains(text)).collect();
        assert!(others.is_empty(), "it fails, and not with `{text}`: {others:#?}");
    }
}
