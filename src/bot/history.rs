//! Finds the closed pull requests that bear on a run. The requests follow the fixes and the bot's
//! branches, and never the length of the repository's history.

use std::collections::BTreeSet;

use anyhow::Result;

use super::config::Config;
use super::desired_pull::DesiredPull;
use super::forge::Forge;
use super::git::Checkout;
use super::plan::Existing;

/// Of the fixes that wait. A monorepo may have thousands, and a run opens few.
const MOST_LOOKED_UP: usize = 50;

pub fn read(
    forge: &Forge,
    checkout: &Checkout,
    desired_pulls: &[DesiredPull],
    config: &Config,
    existing: &mut Existing,
) -> Result<()> {
    let idle = existing.branches.iter().filter(|(name, _)| !existing.has_open_pull(name));
    let idle = Vec::from_iter(idle.map(|(name, it)| (name.clone(), it.commit.clone())));
    let unopened = desired_pulls.iter().filter(|it| !existing.has_open_pull(&it.branch));
    let mut unopened = Vec::from_iter(unopened);
    unopened.sort_by_key(|desired| existing.place_in_queue(desired));
    if idle.is_empty() && unopened.is_empty() {
        return Ok(());
    }

    let mut asked = BTreeSet::new();
    let mut ask = |branch: &String| match asked.insert(branch.clone()) {
        true => forge.pulls_from(branch),
        false => Ok(Vec::new()),
    };
    if !forge.lists_by_branch() {
        // Its search can lag.
        existing.add(forge.lately_closed_pulls()?);
    }
    for (name, commit) in &idle {
        existing.add(match forge.lists_by_branch() {
            true => ask(name)?,
            false => forge.numbered_pulls(checkout.pulls_at(commit))?,
        });
    }
    let mut room = MOST_LOOKED_UP.max(config.max_new);
    for desired in unopened {
        if room == 0 {
            existing.not_looked_up.insert(desired.branch.clone());
            continue;
        }
        if forge.lists_by_branch() {
            for branch in [&desired.branch].into_iter().chain(&desired.other_branches) {
                existing.add(ask(branch)?);
            }
        } else {
            existing.add(forge.pulls_that_mention(&desired.marker.fingerprint)?);
        }
        let may_open = existing.declined(desired).is_none()
            && existing.branches.get(&desired.branch).is_none_or(|it| it.sealed.is_some());
        room -= usize::from(may_open);
    }
    Ok(())
}
