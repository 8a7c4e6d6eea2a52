//! Finds the closed pull requests that bear on a run. The requests follow the fixes that have no
//! open one, and never the length of the repository's history.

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
    let unopened = desired_pulls.iter().filter(|it| !existing.has_open_pull(&it.branch));
    let mut unopened = Vec::from_iter(unopened);
    unopened.sort_by_cached_key(|desired| existing.place_in_queue(desired));
    if unopened.is_empty() && existing.branches.keys().all(|name| existing.has_open_pull(name)) {
        return Ok(());
    }

    // A search can lag, and the last run may have died between closing one and deleting its branch.
    existing.add(forge.lately_closed_pulls()?);
    let (mut room, mut asked) = (MOST_LOOKED_UP.max(config.max_new), BTreeSet::new());
    for desired in unopened {
        if room == 0 {
            existing.not_looked_up.insert(desired.branch.clone());
            continue;
        }
        let branch = existing.branches.get(&desired.branch).cloned();
        if forge.lists_by_branch() {
            for name in earlier_branches(desired, existing) {
                if asked.insert(name.clone()) {
                    existing.add(forge.pulls_from(&name)?);
                }
            }
        } else {
            let numbers = branch.iter().flat_map(|branch| checkout.pulls_at(&branch.commit));
            existing.add(forge.numbered_pulls(numbers)?);
            existing.add(forge.pulls_that_mention(&desired.marker.fingerprint)?);
        }
        let may_open =
            existing.declined(desired).is_none() && branch.is_none_or(|it| it.sealed.is_some());
        room -= usize::from(may_open);
    }
    Ok(())
}

/// Where the fix may have been offered. The branches of merged ones pile up, so not all are asked.
fn earlier_branches(desired: &DesiredPull, existing: &Existing) -> Vec<String> {
    let with_its_files = existing.branches.iter().filter_map(|(name, branch)| {
        let files = &branch.sealed.as_ref()?.files;
        desired.files.iter().all(|file| files.contains(file)).then_some(name)
    });
    let named = [&desired.branch].into_iter().chain(&desired.other_branches);
    named.chain(with_its_files).cloned().collect()
}
