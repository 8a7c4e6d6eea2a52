//! The shape of `src/`: which module may use which, and which may do I/O. Test code is exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::read_tree;

/// Each may use those before it.
const STAGES: [&str; 15] = [
    "problem",
    "spelling",
    "syntax",
    "workspace",
    "eval",
    "semantic",
    "edit",
    "rewrite",
    "rules",
    "codemod",
    "engine",
    "refactor",
    "report",
    "bot",
    "cli",
];
const STAGES_WITH_IO: [&str; 3] = ["workspace", "bot", "cli"];

/// The names from the crate's root to a module or an item.
type ItemPath = Vec<String>;

/// The code of each module, without comments, literals and tests.
static MODULES: LazyLock<BTreeMap<ItemPath, String>> = LazyLock::new(|| {
    let mut modules = BTreeMap::new();
    for (name, bytes) in read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let Some(name) = name.strip_suffix(".rs") else { continue };
        let path = name.trim_end_matches("/mod").split('/').map(str::to_owned);
        modules.insert(ItemPath::from_iter(path), bare(&String::from_utf8(bytes).unwrap()));
    }
    let test_file = Regex::new(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod (\w+);").unwrap();
    for (parent, code) in modules.clone() {
        for found in test_file.captures_iter(&code) {
            let child = [&parent[..], &[found[1].to_owned()]].concat();
            modules.retain(|path, _| !path.starts_with(&child));
        }
    }
    modules.retain(|path, _| !["lib", "main"].contains(&&*path[0]));
    modules
});

fn bare(text: &str) -> String {
    static SKIPPED: LazyLock<Regex> = LazyLock::new(|| {
        let literals = r##"\br#"(?s:.*?)"#|\br"[^"]*"|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"##;
        Regex::new(&format!("//.*|{literals}")).unwrap()
    });
    let code = SKIPPED.replace_all(text, "");
    code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
}

/// Each path that `code` spells, with `a::{b, c}` as `a::b` and `a::c`.
fn spelled_paths(code: &str) -> Vec<ItemPath> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|::\{|::|\S").unwrap());
    let (mut found, mut prefixes) = (Vec::new(), Vec::<ItemPath>::new());
    let (mut path, mut continues) = (ItemPath::new(), false);
    for token in TOKEN.find_iter(code).map(|it| it.as_str()) {
        let is_name = token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '*');
        match token {
            "::" => {}
            "::{" => prefixes.push(std::mem::take(&mut path)),
            _ if is_name && continues => path.push(token.to_owned()),
            _ => {
                found.extend((path.len() > 1).then_some(std::mem::take(&mut path)));
                path.clear();
                if is_name {
                    path.extend(prefixes.last().into_iter().flatten().cloned());
                    path.push(token.to_owned());
                } else if token == "}" {
                    prefixes.pop();
                }
            }
        }
        continues = token == "::";
    }
    found
}

/// Each module, with each module of this crate that it takes something from.
fn imports() -> BTreeSet<(&'static ItemPath, &'static ItemPath)> {
    let mut found = BTreeSet::new();
    for (module, code) in MODULES.iter() {
        for path in spelled_paths(code) {
            let supers = path.iter().take_while(|name| *name == "super").count();
            let item = match &*path[0] {
                "crate" => path[1..].to_vec(),
                "super" => [&module[..module.len() - supers], &path[supers..]].concat(),
                _ => continue,
            };
            let mut owners = (1..=item.len()).rev().map(|end| MODULES.get_key_value(&item[..end]));
            found.extend(owners.find_map(|owner| Some((module, owner?.0))));
        }
    }
    found
}

fn assert_no_import(otherwise: &str, is_wrong: impl Fn(&[String], &[String]) -> bool) {
    let wrong = imports().into_iter().filter(|(from, to)| is_wrong(from, to));
    let wrong = wrong.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::")));
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{otherwise}:\n{}", wrong.join("\n"));
}

/// Among the children of `folder`, and between them and its `mod.rs`.
fn assert_no_circle(folder: &[String]) {
    let child = |path: &[String]| path.strip_prefix(folder)?.first().cloned();
    assert_no_import("a child uses its parent", |from, to| child(from).is_some() && to == folder);
    let edges = imports().into_iter().filter_map(|(from, to)| child(from).zip(child(to)));
    let mut edges = BTreeSet::from_iter(edges.filter(|(from, to)| from != to));
    // An edge of a circle has one before it and one after it.
    while let Some(loose) = edges.iter().find(|(from, to)| {
        !edges.iter().any(|it| it.1 == *from) || !edges.iter().any(|it| it.0 == *to)
    }) {
        edges.remove(&loose.clone());
    }
    assert!(edges.is_empty(), "a circle in {}: {edges:?}", folder.join("::"));
}

fn is_folder(module: &[String]) -> bool {
    MODULES.keys().any(|other| other.len() > module.len() && other.starts_with(module))
}

#[test]
fn paths_are_read_from_nested_uses_and_from_code() {
    let code =
        "use crate::{a::{B, self}, c::D as E}; // x::y\nfn f() { super::g('\"', \"x::y\"); }";
    let paths = Vec::from_iter(spelled_paths(&bare(code)).iter().map(|path| path.join("::")));
    assert_eq!(paths[..3], ["crate::a::B", "crate::a::self", "crate::c::D"]);
    assert_eq!(paths.last().unwrap(), "super::g");
    assert!(imports().iter().any(|(from, to)| from[0] == "cli" && to[..] == ["engine"]));
}

#[test]
fn a_stage_uses_only_those_before_it() {
    let rank = |path: &[String]| STAGES.iter().position(|it| *it == path[0]).expect(&path[0]);
    assert_no_import("against the order of the stages", |from, to| {
        rank(from) < rank(to) || from[0] == "edit" && ["eval", "semantic"].contains(&&*to[0])
    });
}

#[test]
fn the_bot_has_no_import_circle() {
    MODULES.keys().filter(|it| it[0] == "bot" && is_folder(it)).for_each(|it| assert_no_circle(it));
}

#[test]
fn the_codemods_have_no_import_circle() {
    assert_no_circle(&["codemod".to_owned()]);
}

#[test]
fn no_codemod_uses_another() {
    let folder = |path: &[String]| {
        path.get(..2).filter(|it| it[0] == "codemod" && is_folder(it)).map(<[_]>::to_vec)
    };
    assert_no_import("move what they share to `semantic` or `rewrite`", |from, to| {
        folder(from).zip(folder(to)).is_some_and(|(from, to)| from != to)
    });
}

#[test]
fn only_the_outer_stages_do_io() {
    let is_io = |path: &ItemPath| match &Vec::from_iter(path.iter().map(String::as_str))[..] {
        ["std", "fs" | "io" | "env" | "process" | "os", ..] | [.., "now"] => true,
        ["std", "net", name, ..] => !name.starts_with("Ip"),
        ["ignore" | "ureq" | "tempfile", ..] => true,
        _ => false,
    };
    let methods = "exists|try_exists|is_file|is_dir|is_symlink|metadata|symlink_metadata|canonicalize|read_dir|read_link";
    let call = Regex::new(&format!(r"(\.|Path::)({methods})\b|\b(e?print(ln)?|dbg)!")).unwrap();
    let mut found = Vec::new();
    for (module, code) in MODULES.iter().filter(|(it, _)| !STAGES_WITH_IO.contains(&&*it[0])) {
        let paths = spelled_paths(code).into_iter().filter(is_io).map(|path| path.join("::"));
        let uses = paths.chain(call.find_iter(code).map(|it| it.as_str().to_owned()));
        found.extend(uses.map(|it| format!("{} uses {it}", module.join("::"))));
    }
    assert!(found.is_empty(), "go through `workspace` instead:\n{}", found.join("\n"));
}
