//! Holds each pack to the real providers, before the upgrade and after it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hcl_edit::structure::Body;
use libtest_mimic::Trial;
use serde_json::Value;

use crate::examples::stays_formatted;
use crate::moto::Moto;
use crate::project::Project;
use crate::runner::trial;
use crate::support::example::{Example, Expect, packs};
use crate::support::{Files, Sandbox};
use crate::tool::{Tool, plugin_dir, setting, with_each};

/// It has the constraints as they are after the upgrade.
const VERSIONS: &str = "versions.tf";

pub fn trials() -> Vec<Trial> {
    let examples = Example::all().into_iter().filter(|it| it.is_upgrade).flat_map(|example| {
        let named = example.tools.as_ref().map(|it| it.iter().map(|it| Tool::named(it)).collect());
        let name = format!("packs::{}::{}", example.codemod, example.name);
        with_each(&named.unwrap_or(vec![Tool::Terraform]), &name, move |tool| check(&example, tool))
    });
    let schemas = ["aws", "azurerm", "helm"].map(|provider| {
        trial(format!("packs::schemas::{provider}"), move || covers_what_is_gone(provider))
    });
    examples.chain(schemas).collect()
}

fn old_plugin_dir() -> PathBuf {
    setting("TFFIX_OLD_PLUGIN_DIR")
}

fn check(example: &Example, tool: Tool) {
    let mut before = example.files.clone();
    let versions = before.remove(VERSIONS);
    let mut project = Project::with_plugins(tool, Sandbox::with_files(&before), &old_plugin_dir());
    assert_eq!(diagnostics(&project, "error"), [""; 0], "with the old provider");
    if example.expect != Expect::Fixed {
        return;
    }
    let is_deployed = example.moto || example.deploy;
    project.moto = example.moto.then(Moto::start);
    if is_deployed {
        project.apply(&[]).succeeds("the apply with the old provider");
    }

    // As a bot leaves it: the constraint is raised, and the lock file is not.
    versions.iter().for_each(|text| project.write(VERSIONS, text));
    example.tffix(&project, if is_deployed { &[] } else { &["--unsafe-fixes"] }).exits(0);
    let mut fixed: Files = project.snapshot();
    fixed.retain(|name, _| !name.contains(".tfstate"));
    assert!(fixed == example.after(&["--unsafe-fixes"]), "the lock file has changed the result");
    stays_formatted(tool, &example.files, &fixed);
    project.init(&plugin_dir(), &["-upgrade"]);
    for severity in ["error", "warning"] {
        assert_eq!(diagnostics(&project, severity), [""; 0], "with the new provider");
    }
    if is_deployed {
        project.plan(&[]).changes_nothing("the plan after the upgrade");
        project.run(&["test"]).exits(0);
    }
}

fn diagnostics(project: &Project, severity: &str) -> Vec<String> {
    let report = project.run(&["validate", "-json"]).json();
    let all = report["diagnostics"].as_array().unwrap().iter();
    let describe =
        |it: &Value| format!("{} {} {}", it["summary"], it["detail"], it["snippet"]["code"]);
    all.filter(|it| it["severity"] == severity).map(describe).collect()
}

/// For each kind and type of block: the path of each argument, attribute and nested block, and how
/// it is written. Nothing for one that cannot be set.
type Schemas = BTreeMap<(&'static str, String), BTreeMap<Vec<String>, Option<&'static str>>>;

/// Each name that the new schema lacks is used once. It must be reported, or become one that is there.
fn covers_what_is_gone(provider: &str) {
    let [old, new] = [old_plugin_dir(), plugin_dir()].map(|plugins| schemas(provider, &plugins));
    let (tree, mut cases) = (Sandbox::new(&[]), Vec::new());
    for (block, paths) in &old {
        let Some(kept) = new.get(block) else {
            cases.push((block, Vec::new(), Some("")));
            continue;
        };
        let is_first_gone = |path: &Vec<String>| {
            !kept.contains_key(path)
                && (path.len() == 1 || kept.contains_key(&path[..path.len() - 1]))
        };
        let gone = paths.iter().filter(|(path, _)| is_first_gone(path) && path[0] != "timeouts");
        cases.extend(gone.map(|(path, form)| (block, path.clone(), *form)));
    }
    assert!(!cases.is_empty());
    for (number, ((kind, name), path, form)) in cases.iter().enumerate() {
        tree.write(&format!("{number}/main.tf"), use_of((kind, name), path, *form));
    }
    let only = format!("--only={}", packs().join(","));
    tree.tffix(&[&only, "--unsafe-fixes"]).exits(0);
    let report = tree.tffix(&[&only, "--check", "--format=json"]).json();
    let mut missed = Vec::new();
    for (number, (block, path, _)) in cases.iter().enumerate() {
        let file = format!("{number}/main.tf");
        let word = format!("{}`", path.last().map_or(".it", |it| it));
        let is_about =
            |it: &Value| it["path"] == *file && it["message"].as_str().unwrap().contains(&word);
        let names = names_in(&tree.read(&file), block.1.as_str());
        let type_now = tree.read(&file).split('"').nth(1).unwrap().to_owned();
        let is_valid = new
            .get(&(block.0, type_now))
            .is_some_and(|kept| names.iter().all(|it| kept.contains_key(it)));
        let is_covered = is_valid || report["findings"].as_array().unwrap().iter().any(is_about);
        missed.extend((!is_covered).then(|| format!("{block:?} {}", path.join("."))));
    }
    eprintln!("{provider}: {} names are gone", cases.len());
    assert!(missed.is_empty(), "neither fixed nor reported: {missed:#?}");
}

fn use_of((kind, name): (&str, &str), path: &[String], form: Option<&str>) -> String {
    let label = if kind == "provider" { "" } else { " \"it\"" };
    let (inside, read) = match (form, path.split_last()) {
        (Some(form), Some((last, parents))) => {
            let nest = |inner, parent| format!("{parent} {{\n{inner}\n}}");
            (parents.iter().rev().fold(format!("{last} {form}"), nest), String::new())
        }
        (None, _) => {
            let prefix = if kind == "data" { "data." } else { "" };
            (
                String::new(),
                format!(
                    "output \"read\" {{\nvalue = {prefix}{name}.it.{}\n}}\n",
                    path.join("[0].")
                ),
            )
        }
        (Some(_), None) => Default::default(),
    };
    format!("{kind} \"{name}\"{label} {{\n{inside}\n}}\n{read}")
}

/// The paths that the first block of `text` sets, and that its output reads.
fn names_in(text: &str, type_name: &str) -> BTreeSet<Vec<String>> {
    fn add(body: &Body, parent: &[String], found: &mut BTreeSet<Vec<String>>) {
        let below = |name: &str| [parent, &[name.to_owned()]].concat();
        found.extend(body.attributes().map(|it| below(&it.key)));
        for block in body.blocks() {
            match block.body.get_blocks("content").next() {
                Some(content) => add(&content.body, &below(&block.labels[0]), found),
                None => {
                    found.insert(below(&block.ident));
                    add(&block.body, &below(&block.ident), found);
                }
            }
        }
    }
    let (body, mut found) = (hcl_edit::parser::parse_body(text).unwrap(), BTreeSet::new());
    add(&body.blocks().next().unwrap().body, &[], &mut found);
    if let Some((_, read)) = text.split_once(&format!("{type_name}.it.")) {
        let steps = read.split([' ', ')', '\n']).next().unwrap().replace("[0]", "");
        found.insert(steps.split('.').map(str::to_owned).collect());
    }
    found
}

fn schemas(provider: &str, plugins: &Path) -> Schemas {
    let tree = Sandbox::new(&[("main.tf", &format!("provider \"{provider}\" {{}}\n"))]);
    let project = Project::with_plugins(Tool::Terraform, tree, plugins);
    let all = project.run(&["providers", "schema", "-json"]).exits(0).json();
    let own = &all["provider_schemas"][format!("registry.terraform.io/hashicorp/{provider}")];
    let mut blocks = vec![(("provider", provider.to_owned()), &own["provider"])];
    for (kind, key) in [("resource", "resource_schemas"), ("data", "data_source_schemas")] {
        blocks.extend(entries(&own[key]).map(|(name, schema)| ((kind, name.clone()), schema)));
    }
    let flattened = |(key, schema): (_, &Value)| {
        let mut paths = BTreeMap::new();
        add_block(&schema["block"], &[], &mut paths);
        (key, paths)
    };
    blocks.into_iter().map(flattened).collect()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn add_block(
    block: &Value,
    parent: &[String],
    paths: &mut BTreeMap<Vec<String>, Option<&'static str>>,
) {
    // The statements of a web ACL nest until there are millions of paths.
    const DEEPEST: usize = 6;
    let below = |name: &String| [parent, std::slice::from_ref(name)].concat();
    for (name, attribute) in entries(&block["attributes"]) {
        let is_set = attribute["required"] == true || attribute["optional"] == true;
        add_type(&attribute["type"], below(name), is_set, paths);
        add_block(&attribute["nested_type"], &below(name), paths);
    }
    for (name, nested) in entries(&block["block_types"]).filter(|_| parent.len() < DEEPEST) {
        paths.insert(below(name), Some("{}"));
        add_block(&nested["block"], &below(name), paths);
    }
}

/// An argument that is a list of objects may be written as blocks.
fn add_type(
    ty: &Value,
    path: Vec<String>,
    is_set: bool,
    paths: &mut BTreeMap<Vec<String>, Option<&'static str>>,
) {
    let attributes = Vec::from_iter(entries(&ty[1][1]));
    for (name, inner) in &attributes {
        add_type(inner, [&path[..], std::slice::from_ref(name)].concat(), is_set, paths);
    }
    paths.insert(path, is_set.then_some(if attributes.is_empty() { "= var.it" } else { "{}" }));
}
