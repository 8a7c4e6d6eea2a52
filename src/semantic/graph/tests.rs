use super::{Graph, ModuleGraph};
use crate::workspace::Workspace;

fn mistakes(code: &str) -> Vec<String> {
    let group = Workspace::from_files(&[("main.tf", code)]).groups.remove(0);
    Graph::of(&group.tree, group.roots().next().unwrap()).mistakes.into_iter().collect()
}

#[test]
fn a_dangling_reference_is_seen_in_any_block() {
    for block in [
        "provider \"aws\" {\nassume_role { role_arn = local.x }\n}",
        "check \"c\" {\nassert { condition = local.x }\n}",
        "check \"c\" {\ndata \"http\" \"h\" { url = local.x }\nassert { condition = data.http.h.ok }\n}",
        "resource \"a\" \"b\" {}\nimport {\nto = a.b\nid = local.x\nprovider = aws.west\n}",
        "variable \"v\" {\ntype = list(string)\nvalidation { condition = var.v != local.x }\n}",
    ] {
        assert_eq!(mistakes(block), ["`x` would not be declared"], "{block}");
        assert_eq!(mistakes(&format!("{block}\nlocals {{ x = 1 }}")), [""; 0], "{block}");
    }
}

#[test]
fn only_a_modules_own_graph_follows_providers() {
    let code = r#"
module "cluster" { source = "acme/cluster/aws" }
module "app" {
  source    = "acme/app/aws"
  providers = { helm = helm.inner }
}
module "other" {
  source = "acme/app/aws"
  name   = helm_release.outer.name
}
provider "helm" {}
provider "helm" {
  alias = "inner"
  host  = module.cluster.host
}
resource "helm_release" "outer" {}
"#;
    let group = Workspace::from_files(&[("main.tf", code)]).groups.remove(0);
    let root = group.roots().next().unwrap();
    let module = group.tree.module(root.module);
    let awaited =
        |index: usize| ModuleGraph::of(module).calls_awaited_by(&module.declarations()[index]);
    assert_eq!(Vec::from_iter(awaited(1)), [0]);
    assert!(awaited(0).is_empty() && awaited(2).is_empty());
    let graph = Graph::of(&group.tree, root);
    assert!(!graph.awaited_by(["module.app"].into_iter()).contains("module.cluster"));
}
