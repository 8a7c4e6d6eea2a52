//! A candidate may change only what it declares.

use super::*;
use crate::rewrite::{DroppedEdge, Rename};
use crate::workspace::{BlockAddress, BlockId, InstanceKey};

const ROOT: &str = r#"
resource "a" "db" {}
resource "a" "app" { depends_on = [a.db] }
resource "a" "each" { for_each = { x = 1 } }
module "m" {
  source = "./m"
  depends_on = [a.db]
}
module "n" {
  source = "./m"
  depends_on = [a.app]
}
"#;
const FILES: [(&str, &str); 2] = [
    ("main.tf", ROOT),
    ("m/main.tf", "variable \"after\" { default = [] }\nresource \"a\" \"inner\" {}"),
];

fn call(tree: &Tree, name: &str) -> BlockId {
    BlockId {
        module: tree.modules().next().unwrap().id,
        address: BlockAddress::Module(name.into()),
    }
}

#[test]
fn what_is_not_declared_is_rejected() {
    for (old, new, why) in [
        (
            "{ depends_on = [a.db] }",
            "{}",
            "`a.app`, `module.n.a.inner` would no longer wait for `a.db`",
        ),
        ("{ x = 1 }", "{ y = 1 }", "`a.each`, which plans today, would get other keys"),
        ("{ x = 1 }", "{ x = 1, y = 2 }", "`a.each` would have other instances"),
        ("\"db\" {}", "\"db\" { size = 1 }", "`a.db` would get another `size`"),
        (
            "\"db\" {}",
            "\"db\" { depends_on = [a.app] }",
            "it would make a dependency cycle through `a.db`, `a.app`",
        ),
        ("{ x = 1 }", "local.gone", "`gone` would not be declared"),
    ] {
        assert_eq!(verify(&FILES, &[("main.tf", old, new, NO_EFFECTS)]), Err(why.to_owned()));
    }
}

#[test]
fn a_dropped_edge_excuses_nothing_else() {
    let declared = |tree: &Tree| Effects {
        dropped_edges: vec![DroppedEdge { call: call(tree, "m"), input: "after" }],
        ..Effects::default()
    };
    let waiver: Replacement<'_> =
        ("main.tf", "  depends_on = [a.db]\n", "after = [a.db]\n", &declared);
    assert_eq!(verify(&FILES, &[waiver]), Ok(vec![String::new()]));
    for (old, new, loser) in [
        ("{ depends_on = [a.db] }", "{}", "`a.app`, `module.n.a.inner`"),
        ("depends_on = [a.app]", "after = [a.app]", "`module.n.a.inner`"),
    ] {
        let why = verify(&FILES, &[waiver, ("main.tf", old, new, NO_EFFECTS)]).unwrap_err();
        assert!(why.starts_with(&format!("{loser} would no longer wait")), "{why}");
    }
}

#[test]
fn a_renamed_call_keeps_its_ordering() {
    let declared = |tree: &Tree| {
        let (from, to) = (call(tree, "n"), BlockAddress::Module("all".into()));
        Effects {
            renames: vec![Rename { from, to, key: InstanceKey::Name("n".into()) }],
            ..Effects::default()
        }
    };
    let old = "\"n\" {\n  source = \"./m\"\n  depends_on = [a.app]";
    let renamed = "\"all\" {\nsource = \"./m\"\nfor_each = { n = 1 }\n";
    let with = |new: &str| verify(&FILES, &[("main.tf", old, new, &declared)]);
    assert_eq!(with(&format!("{renamed}depends_on = [a.app]")), Ok(vec![String::new()]));
    assert!(with(renamed).unwrap_err().starts_with("`module.n.a.inner` would no longer wait"));
}

#[test]
fn a_fix_that_findings_share_has_the_risks_of_all() {
    let twice =
        format!("{REKEYED}resource \"a\" \"other\" {{\n  for_each = toset([a.source.id])\n}}\n");
    let run = run_with(&[("main.tf", &twice)], |_, options| options.unsafe_fixes = true);
    let fixes: Vec<_> = run.outcome.findings.iter().map(|it| it.fix.as_ref().unwrap()).collect();
    assert_eq!((fixes.len(), fixes[0].id), (2, fixes[1].id));
    assert!(fixes.iter().all(|fix| fix.risks[0].reason.contains("`moved`")));
}

const FLAGGED: &str = "variable \"id\" { default = \"\" }\n\nresource \"a\" \"r\" {\n  count = var.id != \"\" ? 1 : 0\n}\n";

fn caller(source: &str) -> String {
    format!(
        "resource \"a\" \"z\" {{}}\nmodule \"m\" {{\n  source = \"{source}\"\n  id = a.z.id\n}}\n"
    )
}

#[test]
fn a_twin_gets_the_edit_where_it_has_the_same_lines() {
    let with_twin = |twin: &str| {
        run(&[("main.tf", &caller("./m")), ("m/main.tofu", FLAGGED), ("m/main.tf", twin)])
    };
    let longer =
        with_twin(&format!("# Only for Terraform.\n{FLAGGED}\noutput \"o\" {{ value = 1 }}\n"));
    let twin =
        longer.outcome.changes.iter().find(|it| it.path.ends_with("m/main.tf")).unwrap().after();
    assert!(
        twin.starts_with("# Only for")
            && twin.contains("count = coalesce(var.has_id, var.id != \"\") ? 1 : 0")
            && twin.ends_with("= 1 }\n")
    );
    assert!(
        with_twin(&FLAGGED.replace("? 1", "? 2")).notes().contains("differs from its `.tofu` twin")
    );
}

#[test]
fn what_only_terraform_reads_is_checked_too() {
    let keys = "output \"keys\" { value = keys(a.user) }\n";
    let files = [("main.tf", REKEYED), ("outputs.tofu", "\n"), ("outputs.tf", keys)];
    assert!(run(&files).notes().contains("without the `.tofu` files, `output.keys` would change"));
}

#[test]
fn a_remote_call_gets_no_input_that_its_version_lacks() {
    let with_source = |query: &str| {
        let files = [
            ("live/main.tf", &*caller(&format!("git::https://example.com/r.git//m{query}"))),
            ("m/main.tf", FLAGGED),
        ];
        run_with(&files, |request, _| {
            request.sources.push(("git::https://example.com/r.git".into(), request.base.clone()))
        })
    };
    assert!(with_source("?ref=v1").notes().contains("pinned to a version that has no `has_id`"));
    with_source("").is_held_back("until its source is published");
}

#[test]
fn tests_that_use_old_keys_are_named() {
    let with_test = |name: &str, condition: &str| {
        let test = format!("run \"r\" {{\nassert {{\ncondition = {condition}\n}}\n}}\n");
        run(&[("main.tf", REKEYED), ("terraform.tfstate", &rekeyed_state("", "1")), (name, &test)])
    };
    with_test("tests/unit/a.tftest.hcl", "a.user[a.source.id].value != null")
        .is_held_back("`tests/unit/a.tftest.hcl`");
    with_test("b.tofutest.hcl", "keys(a.user) == []").is_held_back("`b.tofutest.hcl`");
    assert!(with_test("a.tftest.hcl", "length(a.user) == length(a.user_2)").fix().is_safe());
}

#[test]
fn a_read_that_a_known_value_brings_forward_is_a_risk() {
    let with_source = |kind: &str| {
        let code = format!(
            "resource \"a\" \"db\" {{}}\nlocals {{\n  all = {{ env = {{ name = \"db\", id = a.db.id }} }}\n  env = try(local.all.env, {{}})\n}}\n\
             resource \"a\" \"each\" {{ for_each = local.env }}\ndata \"{kind}\" \"found\" {{ name = local.env.name }}\n"
        );
        run(&[("main.tf", &code)])
    };
    with_source("aws_db_instance")
        .is_held_back("`data.aws_db_instance.found` would be read while planning");
    assert!(with_source("aws_region").fix().is_safe());
}

#[test]
fn a_read_that_comes_sooner_is_a_risk_though_no_edge_is_lost() {
    let root = "module \"m\" { source = \"./m\" }\ndata \"a\" \"lookup\" {\nsize = length([module.m])\ndepends_on = [module.m]\n}\n";
    let files = [("main.tf", root), ("m/main.tf", "resource \"a\" \"inner\" {}")];
    let risks = verify(&files, &[("main.tf", "depends_on = [module.m]", "", NO_EFFECTS)]).unwrap();
    assert!(risks[0].contains("`data.a.lookup` would be read while planning"), "{risks:?}");
}
