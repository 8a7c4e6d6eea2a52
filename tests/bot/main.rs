//! `tffix pr` against fake forges for GitHub and GitLab on loopback, over real bare repositories.

#[path = "../support/mod.rs"]
mod support;

mod boxes;
mod checkout;
mod commits;
mod fake_forge;
mod faults;
mod history;
mod life_cycle;
mod many;
mod preview;
mod project;
mod secrets;

life_cycle::scenarios!(github, crate::fake_forge::FakeForge::github);
life_cycle::scenarios!(gitlab, crate::fake_forge::FakeForge::gitlab);
