use std::path::Path;
use std::sync::Arc;

use super::*;

const EMPTY: &str = "locals {}\n";

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

impl Fixture {
    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.dir).unwrap().to_str().unwrap().to_owned()
    }

    fn load_path(&self, path: &str) -> Workspace {
        Workspace::load(
            &Request { paths: vec![self.dir.join(path)], ..self.request() },
            crate::eval::read_unit,
        )
    }

    /// The folders of the roots of each group.
    fn roots(&self, workspace: &Workspace) -> Vec<Vec<String>> {
        let roots = |group: &Group| group.roots().map(|root| self.name(&root.dir)).collect();
        workspace.groups.iter().map(roots).collect()
    }

    fn problems(&self, workspace: &Workspace) -> Vec<String> {
        workspace.problems.iter().map(|problem| self.name(&problem.path)).collect()
    }

    /// Where a path of calls leads from the first root.
    fn follow(&self, group: &Group, path: &[&str]) -> Result<String, Target> {
        let (roots, tree) = (Vec::from_iter(group.roots()), &group.tree);
        let module = (1..=path.len()).try_fold(roots[0].module, |caller, depth| {
            match tree.target(roots[0], caller, &path[..depth]) {
                Target::Module(called) => Ok(called),
                other => Err(other),
            }
        });
        Ok(self.name(&tree.module(module?).dir))
    }

    fn refusal(&self, group: &Group, path: &str) -> String {
        group.tree.why_not_editable(&self.dir.join(path)).unwrap_or_default()
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.dir.join(name)).unwrap();
    }
}

fn module_named<'a>(tree: &'a Tree, name: &str) -> &'a Module {
    tree.modules().find(|module| module.dir.ends_with(name)).unwrap()
}

#[test]
fn roots_that_share_a_module_are_one_group() {
    let net = call("net", "../net/");
    let fixture = Fixture::new(&[
        ("a/main.tf", &(call("one", "./../net") + &call("two", "../net"))),
        ("alone/main.tf", EMPTY),
        ("b/main.tf", &(net.clone() + &call("planned", "../planned"))),
        ("net/main.tf", EMPTY),
        ("planned/main.tf", "terraform {\n  backend \"s3\" {}\n}\n"),
    ]);
    let workspace = fixture.load();
    assert_eq!(fixture.roots(&workspace), [vec!["a", "b", "planned"], vec!["alone"]]);
    let tree = &workspace.groups[0].tree;
    let net = module_named(tree, "net").id;

    let calls: Vec<_> = tree.callers(net).iter().map(|(_, call)| call.name()).collect();
    assert_eq!(calls, ["one", "two", "net"]);
}

#[test]
fn a_subfolder_brings_its_callers_and_no_more() {
    let fixture = Fixture::new(&[
        ("app/main.tf", &call("wrap", "../wrap")),
        ("wrap/main.tf.json", r#"{"module": {"net": {"source": "../net"}}}"#),
        ("net/main.tf", EMPTY),
        ("net/other.tf", EMPTY),
        ("broken/main.tf", &(call("wrap", "../wrap") + "{")),
        ("unrelated/main.tf", "{"),
    ]);
    let workspace = fixture.load_path("net/main.tf");
    assert_eq!(fixture.roots(&workspace), [["app"]]);
    assert_eq!(workspace.problems, []);
    let group = &workspace.groups[0];
    let net = module_named(&group.tree, "net").id;
    assert_eq!(group.tree.unreadable_callers(net), [fixture.dir.join("broken")]);
    assert_eq!(fixture.refusal(group, "net/main.tf"), "");
    for path in ["net/other.tf", "net/new.tf", "app/main.tf"] {
        assert_eq!(fixture.refusal(group, path), "is outside the given paths");
    }
}

#[test]
fn what_is_ignored_is_read_when_called_but_never_edited() {
    let fixture = Fixture::new(&[
        (".gitignore", "vendor/\nlocal.tf\n"),
        ("main.tf", &(call("a", "./vendor/a") + &call("old", "./old"))),
        ("local.tf", "locals {\n  x = 1\n}\n"),
        (".#main.tf", "{"),
        ("main.tf~", "{"),
        ("vendor/a/main.tf", EMPTY),
        ("vendor/uncalled/main.tf", EMPTY),
        ("old/main.tf", EMPTY),
    ]);
    let workspace = Workspace::load(
        &Request { excludes: vec!["./old".into()], ..fixture.request() },
        crate::eval::read_unit,
    );
    assert_eq!((fixture.roots(&workspace), &workspace.problems), (vec![vec!["".into()]], &vec![]));
    let group = &workspace.groups[0];
    assert!(group.tree.module(group.deployments[0].root.module).local("x").is_some());
    for path in ["local.tf", "vendor/a/main.tf", "vendor/a/new.tf", "old/main.tf"] {
        assert!(!group.tree.is_requested(&fixture.dir.join(path)));
        assert_eq!(fixture.refusal(group, path), "is excluded or ignored");
    }
    assert_eq!(fixture.roots(&fixture.load_path("vendor/uncalled")), [["vendor/uncalled"]]);
}

#[test]
fn overrides_and_tofu_files_win() {
    let workspace = Workspace::from_files(&[
        ("a_override.tf", "locals {\n a = 2\n}\nresource \"r\" \"x\" {\n count = 2\n rule {}\n}\n"),
        ("main.tf", "{"),
        ("main.tofu", "locals {\n a = 1\n}\nlocals {\n b = 1\n}\n"),
        ("z.tf", "resource \"r\" \"x\" {\n count = 1\n n = 1\n dynamic \"rule\" {}\n tag {}\n}\n"),
    ]);
    let module = workspace.groups[0].tree.modules().next().unwrap();
    let addresses: Vec<_> = module.declarations().iter().map(Declaration::address).collect();
    assert_eq!(addresses, ["locals.0", "locals.1", "r.x"]);
    assert_eq!(module.local("a").unwrap().location().text(), "2");
    assert!(module.declarations()[1].argument("a").is_none());
    let resource = module.declaration("resource", &["r", "x"]).unwrap();
    let values = resource.arguments().into_iter().map(|it| it.location().text().to_owned());
    assert_eq!(values.collect::<Vec<_>>(), ["2", "1"]);
    let nested: Vec<_> = resource.nested_blocks().iter().map(|(_, it)| it.kind.as_str()).collect();
    assert_eq!(nested, ["tag", "rule"]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_one_file_in_one_group() {
    let fixture = Fixture::new(&[
        ("a/own.tf", EMPTY),
        ("b/own.tf", &call("m", "./linked")),
        ("m/main.tf", EMPTY),
        ("shared/main.tf", "locals {\n  x = var.of_each_root\n}\n"),
    ]);
    fixture.link("a/common.tf", "../shared/main.tf");
    fixture.link("b/main.tf", "../shared/main.tf");
    fixture.link("b/linked", "../m");
    let workspace = fixture.load_path("shared");
    assert_eq!(fixture.roots(&workspace), [["a", "b"]]);
    let shared = fixture.dir.join("shared/main.tf");
    let edit = (shared.clone(), "locals {\n  y = 1\n}\n".into());
    let tree = workspace.groups[0].tree.with_files(&[edit]).unwrap();
    let [a, b] = ["a", "b"].map(|name| module_named(&tree, name).local("y").unwrap().file);
    assert!(Arc::ptr_eq(a, b));

    let group = &fixture.load_path("b").groups[0];
    assert_eq!(fixture.follow(group, &["m"]), Ok("m".into()));
    assert!(group.tree.is_requested(&shared));
    assert_eq!(fixture.refusal(group, "shared/main.tf"), "is outside the given paths");
    assert_ne!(fixture.refusal(group, "b/main.tf"), "");
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_costs_only_its_own_module() {
    let calls = call("bad", "../bytes") + &call("gone", "../gone") + &call("far", "a/b/c");
    let fixture = Fixture::new(&[
        ("app/main.tf", &calls),
        ("bytes/fine.tf", EMPTY),
        ("device/fine.tf", EMPTY),
        ("link/fine.tf", EMPTY),
        ("values/main.tf", EMPTY),
        ("values/terraform.tfvars", "="),
    ]);
    std::fs::write(fixture.dir.join("bytes/main.tf"), b"# caf\xe9\n").unwrap();
    fixture.link("device/main.tf", "../link");
    fixture.link("link/main.tf", "nowhere");
    fixture.link("app/terraform.tfvars", "yet-to-be-written");
    let workspace = fixture.load();
    assert_eq!(fixture.roots(&workspace), [["app"]]);
    let problems = ["bytes/main.tf", "link", "link/main.tf", "values/terraform.tfvars"];
    assert_eq!(fixture.problems(&workspace), problems);
    let targets = ["bad", "gone", "far"].map(|name| fixture.follow(&workspace.groups[0], &[name]));
    assert_eq!(targets, [Target::Unreadable, Target::Unreadable, Target::Remote].map(Err));
}

#[test]
fn a_cycle_of_modules_is_cut() {
    let fixture = Fixture::new(&[
        ("a/main.tf", &call("b", "../b")),
        ("b/main.tf", &call("a", "../a")),
        ("itself/main.tf", &call("again", "./")),
    ]);
    let workspace = fixture.load();
    assert_eq!(fixture.problems(&workspace), ["b/main.tf", "itself/main.tf"]);
    assert_eq!(fixture.follow(&workspace.groups[0], &["b", "a"]), Err(Target::Unreadable));
}

#[test]
fn inputs_and_versions_come_in_terraforms_order() {
    let required = "terraform {\n  required_version = \"~> 1.5.0\"\n}\n";
    let fixture = Fixture::new(&[
        (".gitignore", "*.tfvars\n"),
        ("a/main.tf", required),
        ("a/b.auto.tfvars", ""),
        ("a/a.auto.tfvars.json", "{}"),
        ("a/terraform.tfvars.json", "{}"),
        ("a/terraform.tfvars", ""),
        ("a/prod.tfvars", ""),
        ("b/.terraform-version", "1.3.6\r\n"),
        ("b/c/main.tf", required),
        ("d/.opentofu-version", "1.11.5"),
        ("d/main.tf", EMPTY),
    ]);
    let var_files = vec![fixture.dir.join("a/prod.tfvars")];
    let groups =
        Workspace::load(&Request { var_files, ..fixture.request() }, crate::eval::read_unit).groups;
    let versions: Vec<_> =
        groups.iter().map(|it| it.deployments[0].root.version.to_string()).collect();
    assert_eq!(versions, ["1.5.7", "1.3.6", "1.15.5"]);
    let files =
        groups[0].deployments[0].root.value_files.iter().map(|file| fixture.name(&file.path));
    assert_eq!(
        files.collect::<Vec<_>>().join(" "),
        "a/terraform.tfvars a/terraform.tfvars.json a/a.auto.tfvars.json a/b.auto.tfvars a/prod.tfvars"
    );
}

#[test]
fn terragrunt_units_are_the_roots_of_their_source() {
    let source = |source: &str| format!("terraform {{\n  source = \"{source}\"\n}}\n");
    let fixture = Fixture::new(&[
        (".git/HEAD", ""),
        ("modules/net/main.tf", "terraform {\n  backend \"s3\" {}\n}\n"),
        ("live/terragrunt.hcl", &source("${get_parent_terragrunt_dir()}/../modules//net")),
        ("live/a/terragrunt.hcl", "include {\n  path = find_in_parent_folders()\n}\n"),
        ("live/b/terragrunt.hcl", &source("${get_repo_root()}/modules//net")),
        (
            "live/c/terragrunt.hcl",
            &(source("${local.m}//net") + "locals {\n m = \"../../modules\"\n}"),
        ),
        ("live/loop/terragrunt.hcl", &(source("${local.m}") + "locals {\n m = local.m\n}")),
        ("live/own/terragrunt.hcl", "inputs = {}\n"),
        ("live/own/main.tf", EMPTY),
    ]);
    let workspace = fixture.load();
    assert_eq!(fixture.roots(&workspace), [vec!["live/a", "live/b", "live/c"], vec!["live/own"]]);
    assert!(workspace.groups.iter().flat_map(Group::roots).all(|it| it.terragrunt.is_some()));
    assert_eq!(workspace.groups[0].deployments[0].root.terragrunt.as_ref().unwrap().files.len(), 2);
    assert_eq!(fixture.roots(&fixture.load_path("modules")), [["live/a", "live/b", "live/c"]]);
    assert_eq!(fixture.roots(&fixture.load_path("live/b")), [["live/b"]]);
}

#[test]
fn remote_calls_lead_to_mapped_folders_and_fresh_downloads() {
    let entry = |key, source, dir| serde_json::json!({"Key": key, "Source": source, "Dir": dir});
    let manifest = serde_json::json!({"Modules": [
        entry("", "", "."),
        entry("eks.sub.kms", "registry.terraform.io/acme/kms/aws", ".terraform/modules/eks.sub.kms"),
        entry("eks.sub", "./sub", ".terraform/modules/eks/sub"),
        entry("eks", "registry.terraform.io/acme/eks/aws", ".terraform/modules/eks"),
        entry("stale", "registry.terraform.io/acme/old/aws", ".terraform/modules/stale"),
    ]});
    let mapped = call("net", "git@github.com:acme/infra.git//modules/net?ref=v1");
    let fixture = Fixture::new(&[
        ("main.tf", &(call("eks", "acme/eks/aws") + &call("stale", "acme/new/aws") + &mapped)),
        ("lib/net/main.tf", EMPTY),
        (".terraform/modules/modules.json", &manifest.to_string()),
        (".terraform/modules/eks/main.tf", &call("sub", "./sub")),
        (".terraform/modules/eks/sub/main.tf", &call("kms", "acme/kms/aws")),
        (".terraform/modules/eks.sub.kms/main.tf", EMPTY),
        (".terraform/modules/stale/main.tf", "{"),
    ]);
    let sources = vec![("github.com/acme/infra//modules".into(), fixture.dir.join("lib"))];
    let workspace =
        Workspace::load(&Request { sources, ..fixture.request() }, crate::eval::read_unit);
    assert_eq!((fixture.roots(&workspace), &workspace.problems), (vec![vec!["".into()]], &vec![]));
    let group = &workspace.groups[0];
    let kms = ".terraform/modules/eks.sub.kms";
    assert_eq!(fixture.follow(group, &["eks", "sub", "kms"]), Ok(kms.into()));
    assert_eq!(fixture.follow(group, &["stale"]), Err(Target::Remote));
    assert_eq!(fixture.follow(group, &["net"]), Ok("lib/net".into()));
    assert_eq!(fixture.refusal(group, &format!("{kms}/main.tf")), "is part of a downloaded module");
    let renamed = (fixture.dir.join("main.tf"), call("renamed", "acme/eks/aws").into());
    let renamed = Group {
        deployments: group.deployments.clone(),
        tree: group.tree.with_files(&[renamed]).unwrap(),
    };
    assert_eq!(fixture.follow(&renamed, &["renamed", "sub", "kms"]), Ok(kms.into()));
    let kms = module_named(&group.tree, kms).id;
    assert_eq!(group.tree.callers(kms).len(), 1);
}

#[test]
fn some_files_are_not_for_editing() {
    let fixture = Fixture::new(&[
        ("main.tf", &(call("old", "./old") + "# Do not edit this by hand.\n")),
        ("made.tf", "/*\n * DO NOT EDIT\n */\nlocals {}\n"),
        ("prose.tf", "# Firstly, a generated password.\nlocals {}\n"),
        ("data.tf.json", "{}"),
        ("old/main.tf", "terraform {\n  required_version = \"~> 0.11.7\"\n}\n"),
    ]);
    let group = &fixture.load().groups[0];
    for path in ["main.tf", "prose.tf", "new.tf"] {
        assert_eq!(fixture.refusal(group, path), "");
    }
    for (path, word) in [("made.tf", "generated"), ("data.tf.json", "JSON"), ("old/new.tf", "0.12")]
    {
        assert!(fixture.refusal(group, path).contains(word), "{path}");
    }
}

#[test]
fn a_new_version_leaves_the_old_one_as_it_was() {
    let fixture = Fixture::new(&[("main.tf", &call("old", "./m")), ("m/main.tf", EMPTY)]);
    let before = &fixture.load().groups[0].tree;
    let file = |name: &str, text: &str| (fixture.dir.join(name), text.into());
    let files = [file("main.tf", EMPTY), file("calls.tf", &call("new", "./m"))];
    let after = before.with_files(&files).unwrap();
    let m = module_named(before, "m").id;
    assert_eq!([before, &after].map(|tree| tree.callers(m)[0].1.name()), ["old", "new"]);
    assert!(std::ptr::eq(before.module(m), after.module(m)));
    assert!(before.with_files(&[file("main.tf", "{")]).is_err());
}
