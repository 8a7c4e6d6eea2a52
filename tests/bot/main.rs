//! `tffix pr` against stand-ins for GitHub and GitLab on loopback, over real bare repositories.

#[path = "../support/mod.rs"]
mod support;

mod checkout;
mod faults;
mod life_cycle;
mod preview;
mod project;
mod secrets;
mod stand_in;

life_cycle::scenarios!(github, crate::stand_in::StandIn::github);
life_cycle::scenarios!(gitlab, crate::stand_in::StandIn::gitlab);
