//! `moved --prune`: removes the `moved` blocks of a root that all its deployments have applied.

use std::collections::BTreeMap;

use super::with_states;
use crate::engine::{Basis, Consequences, Covered, unknown_deployments};
use crate::refactor::edits::Edits;
use crate::refactor::versions::Version;
use crate::refactor::{Outcome, Refactoring, Repository};
use crate::workspace::{Declaration, MovedBlock};

pub fn prune(repository: &Repository<'_>) -> Result<Outcome, String> {
    let (versions, mut by_module) = (with_states(repository)?, BTreeMap::<_, Vec<&Version>>::new());
    versions.iter().for_each(|it| by_module.entry(&it.module().dir).or_default().push(it));
    let (mut outcome, mut sides) = (Outcome::default(), <[(Edits, Refactoring); 2]>::default());
    for (dir, deployments) in by_module {
        let (tree, module) = (&deployments[0].tree, deployments[0].module());
        let is_ours = |it: &&Declaration| {
            tree.why_not_editable(&it.file.path).is_none()
                && tree.modules_with_file(&it.file.path).len() == 1
        };
        let blocks = module
            .declarations_of("moved")
            .filter(is_ours)
            .filter_map(|it| Some((it, it.moved_ends()?)));
        let mut blocks = Vec::from_iter(
            blocks.map(|(it, (from, to))| (it, MovedBlock { dir: dir.clone(), from, to })),
        );
        let states = deployments.iter().map(|it| it.scenario.state(tree).ok().flatten());
        let (Some(states), folder) = (states.collect::<Option<Vec<_>>>(), repository.folder(dir))
        else {
            let note = format!(
                "The blocks in {} stay, as one of its deployments has no state.",
                repository.folder(dir)
            );
            outcome.notes.extend((!blocks.is_empty()).then_some(note));
            continue;
        };
        let pending = blocks
            .extract_if(.., |(_, it)| states.iter().any(|state| state.pending_moves.contains(it)))
            .count();
        if pending > 0 {
            outcome.notes.push(format!(
                "In {folder}, a deployment has yet to apply {pending} of the blocks, which stay."
            ));
        }
        let mut consequences = Consequences::default();
        for (version, state) in deployments.iter().zip(&states).filter(|_| !blocks.is_empty()) {
            let basis = if state.path.as_os_str().is_empty() {
                Basis::New
            } else {
                Basis::State(state.path.clone())
            };
            consequences
                .deployments
                .push(Covered { id: version.scenario.deployment.id.clone(), basis });
            consequences.append(unknown_deployments(&version.scenario, tree));
        }
        if !blocks.is_empty()
            && (!tree.callers(module.id).is_empty()
                || !tree.unreadable_callers(module.id).is_empty())
        {
            consequences.risk(
                format!("Others call {folder} as a module, and may still need its blocks."),
                None,
            );
        }
        let (edits, refactoring) =
            &mut sides[usize::from(!consequences.risks.is_empty() && !repository.unsafe_fixes)];
        refactoring.consequences.append(consequences);
        for (declaration, block) in blocks {
            edits.remove(&declaration.file, None, declaration.block().span);
            refactoring.moved.push(block);
        }
    }
    let [accepted, held_back] = sides.map(|(edits, refactoring)| {
        let summary = match refactoring.moved.len() {
            0 => return Ok(None),
            1 => "remove 1 `moved` block".to_owned(),
            count => format!("remove {count} `moved` blocks"),
        };
        edits.finish().map(|changes| Some(Refactoring { summary, changes, ..refactoring }))
    });
    Ok(Outcome { accepted: accepted?, held_back: held_back?, ..outcome })
}
