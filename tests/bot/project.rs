//! A repository on a forge, a person who works on it, and the clone that the bot runs in.
#![allow(dead_code, reason = "the suite for the real Gitea uses a part")]

use std::process::Command;

use crate::support::{Run, Sandbox};

/// Its fix is unsafe without state.
pub const UNSAFE: &str = r#"resource "terraform_data" "server" {}

resource "terraform_data" "alarm" {
  for_each = toset([terraform_data.server.id])

  input = each.value
}
"#;

pub const SOUND: &str = "resource \"terraform_data\" \"server\" {}\n";

/// With [`APP`] in `modules/app`, its fix is safe.
pub const CALLER: &str = r#"resource "terraform_data" "cluster" {}

module "app" {
  source = "../modules/app"

  depends_on = [terraform_data.cluster]
}
"#;

pub const APP: &str = r#"data "local_file" "names" {
  filename = "${path.module}/names.txt"
}

resource "terraform_data" "name" {
  count = length(split(",", data.local_file.names.content))
}
"#;

/// A forge with one empty repository, as a person sees and uses it.
pub trait Host {
    /// For `--forge`.
    fn kind(&self) -> &'static str;
    fn token(&self) -> &str;
    fn clone_url(&self) -> String;
    /// Oldest first.
    fn pulls(&self) -> Vec<Item>;
    fn issues(&self) -> Vec<Item>;
    /// As the user `bot` or `stranger`.
    fn open_as(&self, user: &'static str, item: &Item) -> Item;
    fn close(&self, item: &Item);
    fn merge(&self, pull: &Item);
    fn set_body(&self, item: &Item, body: &str);
    /// Something that changes whenever the API is written to.
    fn activity(&self) -> String;
    /// For what a forge does in the background.
    fn wait_until(&self, condition: &dyn Fn() -> bool) {
        assert!(condition());
    }
}

/// A pull request or an issue.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub state: State,
    /// Empty for an issue.
    pub branch: String,
    pub base: String,
    pub is_draft: bool,
    pub labels: Vec<String>,
    pub reviewers: Vec<String>,
    pub comments: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Open,
    Closed,
    Merged,
}

pub struct Project<H> {
    pub host: H,
    pub person: Sandbox,
    /// Shallow and detached, as CI makes them. It is never updated.
    pub clone: Sandbox,
}

impl<H: Host> Project<H> {
    pub fn new(host: H, files: &[(&str, &str)]) -> Self {
        let person = Sandbox::new(files);
        person.init_git();
        Self::of(host, person)
    }

    /// `person` is a repository with the branch `main`.
    pub fn of(host: H, person: Sandbox) -> Self {
        let login = format!("://person:{}@", host.token());
        let url = host.clone_url().replacen("://", &login, 1);
        person.git(&["remote", "add", "origin", &url]);
        person.git(&["push", "--quiet", "origin", "main"]);
        let clone = Sandbox::new(&[]);
        clone.git(&[
            "clone",
            "--quiet",
            "--depth=1",
            &format!("file://{}", person.dir.display()),
            ".",
        ]);
        clone.git(&["checkout", "--quiet", "--detach"]);
        clone.git(&["remote", "set-url", "origin", &host.clone_url()]);
        Self { host, person, clone }
    }

    /// `alpha` and `beta`, each with an unsafe fix.
    pub fn two_roots(host: H) -> Self {
        Self::new(host, &[("alpha/main.tf", UNSAFE), ("beta/main.tf", UNSAFE)])
    }

    /// `tffix pr`, with the token.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.clone.tffix_command();
        command.args(["pr", "--forge", self.host.kind()]).args(args);
        command.env("TFFIX_TOKEN", self.host.token()).envs([("NO_PROXY", "*"), ("no_proxy", "*")]);
        command
    }

    /// Whatever else happens, the token must not be printed.
    #[track_caller]
    pub fn run(&self, command: &mut Command) -> Run {
        let run = Run::of(command, "");
        assert!(!format!("{run:?}").contains(self.host.token()), "{run:?}");
        run
    }

    #[track_caller]
    pub fn pr(&self, args: &[&str]) -> Run {
        self.run(&mut self.command(args))
    }

    #[track_caller]
    pub fn sync(&self) -> Run {
        self.pr(&["--unsafe-fixes"]).exits(0)
    }

    #[track_caller]
    pub fn writes_nothing(&self, args: &[&str]) -> Run {
        let state = || (self.host.activity(), self.person.git(&["ls-remote", "--heads", "origin"]));
        let before = state();
        let run = self.pr(args);
        assert_eq!(state(), before, "{}", run.stderr);
        run
    }

    #[track_caller]
    pub fn is_settled(&self) -> Run {
        self.writes_nothing(&["--unsafe-fixes"]).exits(0)
    }

    /// The person commits `files` to a branch.
    pub fn push(&self, branch: &str, files: &[(&str, &str)]) {
        self.visit(branch);
        files.iter().for_each(|(name, text)| self.person.write(name, text));
        self.person.commit("Edit by hand");
        self.person.git(&["push", "--quiet", "origin", &format!("HEAD:refs/heads/{branch}")]);
    }

    /// The person ticks the box whose line has `words`.
    #[track_caller]
    pub fn tick(&self, item: &Item, words: &str) {
        let mut lines = item.body.lines();
        let line = lines.find(|it| it.starts_with("- [ ] ") && it.contains(words)).expect(words);
        self.host.set_body(item, &item.body.replace(line, &line.replacen("[ ]", "[x]", 1)));
    }

    /// The person checks out a branch as the forge has it.
    pub fn visit(&self, branch: &str) -> &Sandbox {
        self.person.git(&["fetch", "--quiet", "origin", branch]);
        self.person.git(&["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
        &self.person
    }

    /// The commit of a branch, or nothing.
    pub fn head(&self, branch: &str) -> Option<String> {
        let listing = self.person.git(&["ls-remote", "origin", &format!("refs/heads/{branch}")]);
        listing.split_whitespace().next().map(str::to_owned)
    }

    /// The latest one from `branch`.
    #[track_caller]
    pub fn pull(&self, branch: &str) -> Item {
        self.host.pulls().into_iter().rfind(|pull| pull.branch == branch).expect(branch)
    }

    /// Each pull request's branch and state, oldest first.
    pub fn overview(&self) -> Vec<String> {
        self.host.pulls().iter().map(|pull| format!("{} {:?}", pull.branch, pull.state)).collect()
    }

    /// The dashboard's text under a heading.
    #[track_caller]
    pub fn dashboard(&self, heading: &str) -> String {
        let [issue] = &self.host.issues()[..] else { panic!("{:?}", self.host.issues()) };
        let section = issue.body.split("\n## ").find(|section| section.starts_with(heading));
        section.unwrap_or_default().to_owned()
    }
}
