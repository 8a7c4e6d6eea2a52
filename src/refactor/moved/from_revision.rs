//! The instances of an earlier version of the code, as if it had been applied.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::arguments::{Arguments, Leaf, of_contents};
use super::pass::Pass;
use super::search::{Old, Past};
use crate::engine::has_secret_key;
use crate::eval::value::placeholders_in;
use crate::eval::{Plan, Reference, Referent, schema_name};
use crate::refactor::instances::{Planned, instances};
use crate::refactor::versions::{OldAddresses, Version};
use crate::semantic::all_arguments;
use crate::syntax::{Span, TokenKind, tokens};
use crate::workspace::{Address, Argument, Module, SourceAddress};

pub struct Revision<'a> {
    before: &'a Version,
    plan: &'a Plan,
    planned: Vec<Planned<'a>>,
    olds: Vec<Old>,
}

impl<'a> Revision<'a> {
    pub fn new(before: &'a Version, plan: &'a Plan) -> Self {
        let planned = instances(plan);
        let old = |it: &Planned<'_>| Old {
            address: it.address.clone(),
            certainty: it.certainty,
            has_contents: it.has_contents(),
            is_secret: has_secret_key(it.scope, &it.instance),
        };
        Self { before, plan, olds: planned.iter().map(old).collect(), planned }
    }
}

impl Past for Revision<'_> {
    const IS_STATE: bool = false;

    fn instances(&self) -> &[Old] {
        &self.olds
    }

    fn plan(&self, after: &Version, old_addresses: OldAddresses) -> Plan {
        after.simulated(old_addresses)
    }

    fn describe(&self, pass: &Pass<'_>) -> [Vec<(String, BTreeSet<Leaf>)>; 2] {
        let gone = Vec::from_iter(pass.gone.iter().map(|&it| &self.planned[it]));
        let came = Vec::from_iter(pass.came.iter().map(|&it| &pass.news[it]));
        [(self.before, self.plan, gone), (pass.after, pass.plan, came)].map(
            |(version, plan, unpaired)| {
                let mut labels = (*plan.world.deployed_at).clone();
                let own = unpaired.iter().filter(|it| !it.has_contents());
                labels.extend(own.map(|it| (it.address.to_string(), schema_name(it.block))));
                let plan = version.simulated(labels);
                let all = instances(&plan);
                let all = all.iter().filter(|it| it.is_on() && !it.has_contents());
                let all = BTreeMap::from_iter(all.map(|it| (&it.address, it)));
                // One whose key is made from what has no pair yet is not among them.
                let describe = |it: &&Planned<'_>| match it
                    .has_contents()
                    .then(|| of_contents(&it.address, &all, |inner| leaves(inner)))
                {
                    Some(inner) if !inner.is_empty() => ("module".to_owned(), inner),
                    _ => (kind(it), leaves(all.get(&it.address).unwrap_or(it))),
                };
                unpaired.iter().map(describe).collect()
            },
        )
    }

    fn read_alike(&self, pass: &Pass<'_>) -> Vec<(usize, Address)> {
        let stayed = self
            .planned
            .iter()
            .zip(&pass.ends)
            .filter_map(|(old, (_, new))| Some((old, &pass.news[(*new)?])));
        let stayed = stayed.filter(|(old, new)| old.is_on() && new.is_on() && !old.has_contents());
        let mut readers = Vec::from_iter(stayed.map(|(old, new)| [values(old), values(new)]));
        readers.push([self.plan, pass.plan].map(|plan| {
            let (top, mut outputs) = (plan.top(), Arguments::default());
            for output in top.module().declarations_of("output") {
                top.output(output).iter().for_each(|value| outputs.add(output.name(), value));
            }
            outputs
        }));
        let (olds, news) = (owners(&self.planned, &pass.gone), owners(&pass.news, &pass.came));
        let mut found = Vec::new();
        for [was, is] in &readers {
            for (old, new) in was
                .known
                .difference(&is.known)
                .filter_map(|old| Some((old, is.beside(old).next()?)))
            {
                let [old, new] = [old, new].map(|leaf| Vec::from_iter(placeholders_in(&leaf.text)));
                let alike = old.iter().zip(&new).filter(|_| old.len() == new.len());
                found.extend(alike.filter_map(|(old, new)| {
                    Some((*olds.get(*old)?, pass.news[*news.get(*new)?].address.clone()))
                }));
            }
        }
        found
    }

    fn difference(&self, old: usize, new: &Planned<'_>) -> Option<(String, Option<&'static str>)> {
        let (was, is) = (leaves(&self.planned[old]), leaves(new));
        Some((format!("its `{}` differs", was.symmetric_difference(&is).next()?.argument), None))
    }
}

/// For each placeholder that has been read of one of the instances at `places`: that place.
fn owners(all: &[Planned<'_>], places: &[usize]) -> FxHashMap<String, usize> {
    let of = |&place: &usize| {
        let Planned { scope, block, instance, .. } = &all[place];
        scope
            .placeholders(block, instance)
            .into_iter()
            .filter_map(move |it| Some((it.as_str()?.to_owned(), place)))
    };
    places.iter().filter(|&&it| all[it].is_on()).flat_map(of).collect()
}

fn kind(it: &Planned<'_>) -> String {
    let source = it.block.source().filter(|_| it.block.kind() == "module");
    let remote =
        source.and_then(SourceAddress::parse).map(|it| format!("{}//{}", it.package, it.subdir));
    let state = if it.is_on() { "" } else { " switched off" };
    format!("{} {}{state}", schema_name(it.block), remote.as_deref().or(source).unwrap_or_default())
}

fn values(it: &Planned<'_>) -> Arguments {
    let mut arguments = Arguments::default();
    let configured = it.scope.arguments(it.block, &it.instance, None).into_iter();
    let is_input =
        |name: &str| it.block.kind() != "module" || !matches!(name, "source" | "version");
    configured
        .filter(|(name, _)| is_input(name))
        .for_each(|(name, value)| arguments.add(&name, &value));
    arguments
}

/// An argument that tffix cannot evaluate counts as it is written.
fn leaves(it: &Planned<'_>) -> BTreeSet<Leaf> {
    it.scope.plan.context.renew_allowance();
    let Arguments { mut known, unknown, .. } =
        if it.is_on() { values(it) } else { Arguments::default() };
    let unknown = BTreeSet::from_iter(unknown.iter().map(|(leaf, _)| leaf.argument.as_str()));
    let nested = it.block.nested_blocks();
    for argument in all_arguments(it.block) {
        let around = nested.iter().find(|(_, block)| block.span.contains(argument.attribute.span));
        let name = around.map_or(argument.name(), |(_, block)| {
            block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
        });
        let is_meta = matches!(
            name,
            "count"
                | "for_each"
                | "depends_on"
                | "lifecycle"
                | "provider"
                | "providers"
                | "version"
        );
        if unknown.contains(name) || !it.is_on() && !is_meta {
            let path =
                if around.is_some() { format!(".{}", argument.name()) } else { String::new() };
            known.insert(Leaf { path, ..Leaf::new(name, written(it.scope.module(), argument)) });
        }
    }
    known.extend((it.block.kind() != "module").then(|| Leaf::new("provider", it.providers())));
    known
}

/// Its tokens. Of a block that it refers to, which may have been renamed too, only the type counts.
fn written(module: &Module, argument: Argument<'_>) -> String {
    let (span, file) = (argument.value().span, argument.file);
    let blocks = Reference::all_in(module, argument.value())
        .into_iter()
        .filter(|it| matches!(it.referent, Referent::Block(_)));
    let name_ends = BTreeSet::from_iter(blocks.map(|it| it.head().end));
    let tokens = tokens(file.slice(span)).unwrap_or_default().into_iter();
    let tokens = tokens.filter(|it| {
        !matches!(it.kind, TokenKind::Comment | TokenKind::Newline | TokenKind::Comma)
    });
    let spans = tokens.map(|it| Span::new(span.start + it.span.start, span.start + it.span.end));
    Vec::from_iter(spans.filter(|it| !name_ends.contains(&it.end)).map(|it| file.slice(it)))
        .join(" ")
}
