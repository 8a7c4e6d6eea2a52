//! Runs every check of an edit, over all the subjects that it reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::{Draft, add_new};
use super::proof::{self, Compared, Consequences, DeployedAt, Edit, Trial};
use super::settle::Bench;
use super::work::Work;
use super::{Move, Risk};
use crate::rewrite::{Effects, Rekey};
use crate::workspace::Tree;

pub struct Verified {
    /// For each draft.
    pub consequences: Vec<Consequences>,
    /// The drafts that other inputs tell apart from the old code.
    pub differing: Vec<usize>,
    /// By subject.
    pub deployed_at: BTreeMap<usize, DeployedAt>,
}

impl Bench<'_> {
    /// `work` is the tree with `drafts` applied. An error is a clause that says what would go wrong.
    pub fn verify(&self, work: &Work, drafts: &[Draft]) -> Result<Verified, String> {
        let mut verified = self.verify_between(self.tree, &work.tree, work, drafts)?;
        let Some((before, after)) =
            self.tree.without_tofu_files().zip(work.tree.without_tofu_files())
        else {
            return Ok(verified);
        };
        let by_terraform = self.verify_between(&Arc::new(before), &Arc::new(after), work, drafts);
        let by_terraform =
            by_terraform.map_err(|why| format!("without the `.tofu` files, {why}"))?;
        for (found, other) in verified.consequences.iter_mut().zip(by_terraform.consequences) {
            if (&found.moves, &found.secret_moves) != (&other.moves, &other.secret_moves) {
                return Err("Terraform and OpenTofu would need different `moved` blocks".to_owned());
            }
            add_new(&mut found.risks, &other.risks);
        }
        add_new(&mut verified.differing, &by_terraform.differing);
        Ok(verified)
    }

    fn verify_between(
        &self,
        before: &Arc<Tree>,
        after: &Arc<Tree>,
        work: &Work,
        drafts: &[Draft],
    ) -> Result<Verified, String> {
        let mut effects = Effects::default();
        drafts.iter().for_each(|draft| effects.add(&draft.proposal.effects));
        let edit = &Edit { before, after, drafts, effects: &effects };
        let edited: BTreeSet<_> =
            work.paths().flat_map(|it| self.tree.modules_with_file(it)).collect();
        let trial = |index: usize| {
            let (subject, deployed_at) =
                (&self.subjects.all[index], &self.standings[index].deployed_at);
            Trial { edit, subject, original: self.original, deployed_at }
        };
        let reached = self.subjects.reaching_modules(before, edited.iter().copied());
        let compared: Vec<_> =
            reached.into_par_iter().map(|it| Ok((it, trial(it).compare()?))).collect();
        // In order, so that the same error is always the first.
        let compared: Vec<_> = compared.into_iter().collect::<Result<_, String>>()?;
        let variation = &proof::vary(edit, &edited, self.subjects);
        let conclude = |(index, compared): &(usize, Compared)| {
            Ok((*index, trial(*index).conclude(compared, variation)?))
        };
        let proofs: Vec<Result<_, String>> = compared.par_iter().map(conclude).collect();

        let mut all = vec![Consequences::default(); drafts.len()];
        let mut covered = vec![Vec::new(); drafts.len()];
        let (mut declared, mut deployed_at) = (Vec::new(), BTreeMap::new());
        for proof in proofs {
            let (index, mut proof) = proof?;
            for (place, found) in proof.consequences.into_iter().enumerate() {
                covered[place]
                    .extend((!found.deployments.is_empty()).then_some(&self.subjects.all[index]));
                all[place].append(found);
            }
            declared.append(&mut proof.declared);
            deployed_at.insert(index, proof.deployed_at);
        }
        let ends = |entry: &'_ Move| self.subjects.module_of(&entry.invocation.deployment.root);
        let moves = all.iter().flat_map(|found| &found.moves);
        proof::check_chains(moves.filter_map(|it| Some((ends(it)?, &it.from, &it.to))), &declared)?;

        let mut differing = Vec::new();
        for (place, (found, covered)) in all.iter_mut().zip(covered).enumerate() {
            found.risks.extend(proof::same_states(covered.into_iter(), self.original));
            add_new(&mut found.risks, &proof::unseen_users(edit, place, variation, self.subjects));
            let (draft, rekeys) = (&drafts[place], &drafts[place].proposal.effects.rekeys);
            let was_followed = |Rekey { block, .. }: &Rekey| {
                variation.has_move_of(block) || compared.iter().any(|(_, it)| it.has_move_of(block))
            };
            if draft.rekeys_real_plan(self.subjects) && !rekeys.iter().any(was_followed) {
                let reason = "tffix cannot evaluate the instances, so it has not compared the new ones with the old.";
                found.risks.push(Risk::new(reason));
            }
            if let Some(difference) = variation.difference(draft, before) {
                found.risks.push(Risk::new(difference));
                differing.push(place);
            }
        }
        Ok(Verified { consequences: all, differing, deployed_at })
    }
}
