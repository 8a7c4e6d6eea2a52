//! Names for the merged call, its map and its keys, from the names that the calls had.

use std::collections::BTreeSet;
use std::path::Path;

use crate::edit::free_name;
use crate::eval::step_name;
use crate::rewrite::names::plural;
use crate::rewrite::{Code, make};
use crate::semantic::all_arguments;
use crate::syntax::is_identifier;
use crate::workspace::{Declaration, Module, SourceAddress, SourceKind};

const SEPARATORS: [char; 2] = ['_', '-'];

pub struct Names {
    pub call: String,
    pub local: String,
    /// One for each call.
    pub keys: Vec<String>,
}

impl Names {
    pub fn of(module: &Module, calls: &[&Declaration]) -> Self {
        let (stem, keys) = split(&calls.iter().map(|call| call.name()).collect::<Vec<_>>());
        let kind = kind(calls[0].source().unwrap_or_default());
        let file = calls[0].file.path.file_stem().unwrap_or_default().to_string_lossy();
        // `iam_user1` and `iam_user2` share only `iam`, which the module's own name completes.
        let stem = if kind.starts_with(&stem) { kind.clone() } else { stem };
        let mut choices = vec![stem.clone(), many(&stem), kind.clone(), many(&kind)];
        choices.extend(
            (file != "main" && !file.replace('-', "_").contains(&kind))
                .then(|| format!("{file}_{kind}").replace('-', "_")),
        );
        let last_resort = format!("{stem}_instances");
        let is_taken = |name: &str| {
            module.declaration("module", &[name]).is_some() || is_history(module, name)
        };
        let call = choices.into_iter().find(|name| is_identifier(name) && !is_taken(name));
        let call = call.unwrap_or_else(|| {
            free_name(
                last_resort.trim_start_matches(|it: char| !it.is_ascii_alphabetic()),
                is_taken,
            )
        });
        let word = call.replace('-', "_");
        let local = Some(many(&word)).filter(|name| module.local(name).is_none());
        let is_local = |name: &str| module.local(name).is_some();
        let local = local.unwrap_or_else(|| free_name(&format!("{word}_settings"), is_local));
        Self { call, local, keys }
    }

    /// The new address of the call at `place`.
    pub fn instance(&self, place: usize) -> Code {
        make::name("module").attribute(&self.call).index(&make::string(&self.keys[place]))
    }
}

fn many(name: &str) -> String {
    let is_word = name.ends_with(|last: char| last.is_ascii_lowercase() && last != 's');
    if is_word { plural(name) } else { name.to_owned() }
}

/// The words that all `names` start or end with, and what is left of each.
fn split(names: &[&str]) -> (String, Vec<String>) {
    let words: Vec<Vec<&str>> = names.iter().map(|name| name.split(SEPARATORS).collect()).collect();
    let (first, fewest) = (&words[0], words.iter().map(Vec::len).min().unwrap_or(0));
    let leading = (0..fewest).take_while(|&at| words.iter().all(|it| it[at] == first[at])).count();
    let is_shared =
        |back: &usize| words.iter().all(|it| it[it.len() - back] == first[first.len() - back]);
    let trailing = (1..=fewest - leading).take_while(is_shared).count();
    let (head, tail) = (&first[..leading], &first[first.len() - trailing..]);
    let width = |words: &[&str]| words.iter().map(|word| word.len() + 1).sum::<usize>();
    // The call that is named by the shared words alone is the main one.
    let key = |name: &&str| {
        let key = name.get(width(head)..name.len().saturating_sub(width(tail)));
        let key = key.filter(|key| !key.is_empty()).unwrap_or("main");
        is_identifier(key).then(|| key.to_owned())
    };
    let keys: Option<Vec<_>> = names.iter().map(key).collect();
    let keys = keys.filter(|keys| keys.iter().collect::<BTreeSet<_>>().len() == keys.len());
    let separator = if names[0].contains('_') { "_" } else { "-" };
    let whole = || names.iter().map(|&name| name.to_owned()).collect();
    ([head, tail].concat().join(separator), keys.unwrap_or_else(whole))
}

/// What a module makes, as its source says: `s3_bucket`.
fn kind(source: &str) -> String {
    let last = |path: &str| Some(Path::new(path).file_name()?.to_str()?.to_owned());
    let name = match SourceAddress::parse(source) {
        None => last(source),
        Some(address) if !address.subdir.is_empty() => last(&address.subdir),
        Some(address) if address.kind == SourceKind::Registry => {
            address.package.rsplit('/').nth(1).map(str::to_owned)
        }
        Some(address) => last(&address.package),
    };
    let name = name.unwrap_or_default();
    let name = name.split_once("terraform-").map_or(&*name, |(_, rest)| rest);
    let name =
        ["aws-", "google-", "azurerm-"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    Some(name.trim_start_matches('_').replace('-', "_"))
        .filter(|name| is_identifier(name))
        .unwrap_or_default()
}

/// Whether a `moved` or `removed` block says that a call of this name is gone.
fn is_history(module: &Module, name: &str) -> bool {
    let records =
        module.declarations().iter().filter(|it| matches!(it.kind(), "moved" | "removed"));
    records.flat_map(all_arguments).filter_map(|end| end.value().as_reference()).any(
        |(root, steps)| {
            root == "module" && steps.first().and_then(step_name).is_some_and(|old| old == name)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_words_name_the_call_and_the_rest_its_keys() {
        let split = |names: &[&str]| {
            let (stem, keys) = split(names);
            format!("{stem}: {}", keys.join(" "))
        };
        assert_eq!(split(&["bucket_logs", "bucket_web_assets"]), "bucket: logs web_assets");
        assert_eq!(split(&["app-eu-queue", "app-us-queue"]), "app-queue: eu us");
        assert_eq!(split(&["orders", "billing"]), ": orders billing");
        assert_eq!(split(&["web_1", "web_2"]), "web: web_1 web_2");
        assert_eq!(split(&["db", "db_replica"]), "db: main replica");
        assert_eq!(split(&["db", "db_main"]), "db: db db_main");
        assert_eq!(split(&["a_b", "a-b"]), "a_b: a_b a-b");
    }

    #[test]
    fn a_source_names_what_its_module_makes() {
        assert_eq!(kind("./modules/dead-letter-queue/"), "dead_letter_queue");
        assert_eq!(kind("terraform-aws-modules/s3-bucket/aws"), "s3_bucket");
        assert_eq!(kind("terraform-aws-modules/iam/aws//modules/iam-role"), "iam_role");
        assert_eq!(kind("github.com/acme/terraform-google-network?ref=v1"), "network");
        assert_eq!(kind("../.."), "");
    }
}
