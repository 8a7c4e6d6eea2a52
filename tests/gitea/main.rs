//! `tffix pr` against what is real: Gitea, Terraform, and GitHub's description of its API.
//!
//! It needs `gitea` on `PATH`, and what `.ci/tools` exports.

#[path = "../bot/boxes.rs"]
mod boxes;
#[path = "../bot/fake_forge/mod.rs"]
mod fake_forge;
#[path = "../bot/history.rs"]
mod history;
#[path = "../bot/life_cycle.rs"]
mod life_cycle;
#[path = "../bot/project.rs"]
mod project;
#[path = "../support/mod.rs"]
mod support;

mod many;
mod openapi;
mod permissions;
mod plans;
mod repository;
mod server;

life_cycle::scenarios!(gitea, crate::repository::Repository::new);

fn required(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}: eval \"$(.ci/tools)\""))
}
