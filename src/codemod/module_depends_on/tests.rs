use super::CODEMOD;
use crate::engine::{self, Finding, Level, Options, Unattended};
use crate::workspace::Fixture;

const WAITED_FOR: &str = r#"
resource "aws_vpc" "a" {}
resource "aws_vpc" "b" {}
resource "aws_eip" "none" { count = 0 }
"#;

/// A `depends_on` that names this defers nothing, so the call plans.
const NOTHING_TO_CREATE: &str = "data \"aws_region\" \"here\" {}\n";

const COUNTED: &str = r#"
data "aws_availability_zones" "all" {}
resource "aws_subnet" "each" {
  count = length(data.aws_availability_zones.all.names)
}
"#;

struct Run {
    findings: Vec<Finding>,
    /// The changed files, one after another, with each run of blanks as one space.
    written: String,
}

fn run_with(preventive: bool, files: &[(&str, &str)]) -> Run {
    let fixture = Fixture::new(files);
    let options = Options {
        settings: Default::default(),
        codemods: vec![&CODEMOD],
        unsafe_fixes: true,
        preventive,
        ..Options::default()
    };
    let mut outcome = engine::run(&fixture.load(), &options, &Unattended);
    assert_eq!(outcome.problems, []);
    outcome.findings.retain(|finding| preventive || finding.level > Level::Latent);
    let text: String = outcome.changes.iter().map(|change| change.after()).collect();
    let words: Vec<_> = text.split_whitespace().collect();
    Run { written: words.join(" "), findings: outcome.findings }
}

/// A root with `calls`, and the module `./m`.
fn run(calls: &str, module: &str) -> Run {
    run_with(false, &[("main.tf", &format!("{WAITED_FOR}{calls}")), ("m/main.tf", module)])
}

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"{source}\"\n{arguments}\n}}\n")
}

fn offering(ty: &str, default: &str) -> String {
    format!("variable \"module_depends_on\" {{\ntype = {ty}\ndefault = {default}\n}}\n")
}

impl Run {
    #[track_caller]
    fn writes(&self, code: &str) -> &Self {
        assert!(
            self.written.contains(code),
            "{code} is not in: {}\n{}",
            self.written,
            self.notes()
        );
        self
    }

    fn risks(&self) -> String {
        let fixes = self.findings.iter().filter_map(|finding| finding.fix.as_ref());
        fixes.flat_map(|fix| &fix.risks).map(|risk| risk.reason.as_str()).collect()
    }

    fn notes(&self) -> String {
        self.findings.iter().flat_map(|finding| &finding.notes).map(String::as_str).collect()
    }
}

#[test]
fn the_list_fits_the_variable() {
    for (ty, arguments, passed) in [
        ("any", "depends_on = [aws_vpc.a, aws_eip.none[0]]", "[aws_vpc.a, aws_eip.none]"),
        ("any", "depends_on = [\"aws_vpc.a\"]", "[aws_vpc.a]"),
        ("list(any)", "depends_on = [aws_vpc.a, aws_vpc.b]", "[aws_vpc.a, aws_vpc.b]"),
        (
            "list(any)",
            "depends_on = [aws_vpc.a, aws_eip.none]",
            "[for _ in [aws_vpc.a, aws_eip.none] : true]",
        ),
        ("list(string)", "depends_on = [aws_vpc.a]", "[for _ in [aws_vpc.a] : true]"),
        (
            "any",
            "module_depends_on = [aws_vpc.a]\ndepends_on = [aws_vpc.b]",
            "[aws_vpc.a, aws_vpc.b]",
        ),
        (
            "any",
            "module_depends_on = aws_vpc.a.id\ndepends_on = [aws_vpc.b]",
            "[aws_vpc.a.id, aws_vpc.b]",
        ),
        (
            "any",
            "module_depends_on = [aws_vpc.a]\ndepends_on = [\naws_vpc.b # last\n]",
            "[ aws_vpc.a, aws_vpc.b, # last ]",
        ),
        (
            "list(any)",
            "module_depends_on = [for _ in [aws_vpc.a] : true]\ndepends_on = [aws_vpc.b]",
            "[for _ in [aws_vpc.a, aws_vpc.b] : true]",
        ),
    ] {
        let run = run(&call("m", "./m", arguments), &(offering(ty, "[]") + COUNTED));
        run.writes(&format!("source = \"./m\" module_depends_on = {passed} }}"));
    }
}

#[test]
fn an_ephemeral_entry_is_not_passed_as_a_value() {
    let calls = "ephemeral \"random_password\" \"p\" {}\n".to_owned()
        + &call("m", "./m", "depends_on = [aws_vpc.a, ephemeral.random_password.p]");
    run(&calls, COUNTED).writes("[for _ in [aws_vpc.a, ephemeral.random_password.p] : true]");
}

#[test]
fn a_variable_that_holds_no_list_is_declined() {
    let run =
        run(&call("m", "./m", "depends_on = [aws_vpc.a]"), &(offering("number", "0") + COUNTED));
    assert_eq!(run.written, "");
    assert!(run.notes().contains("cannot hold a list"));
}

#[test]
fn a_gate_on_a_needed_data_source_moves_to_its_users() {
    let gated = COUNTED.replace("\"all\" {}", "\"all\" {\ndepends_on = [var.module_depends_on]\n}");
    for argument in ["depends_on", "module_depends_on"] {
        run(
            &call("m", "./m", &format!("{argument} = [aws_vpc.a]")),
            &(offering("any", "[]") + &gated),
        )
        .writes("\"all\" { }")
        .writes("names) depends_on = [var.module_depends_on] }");
    }
}

#[test]
fn callers_that_need_different_data_sources_get_both() {
    let module = r#"
variable "zonal" {}
data "aws_availability_zones" "all" {}
data "aws_ip_ranges" "all" {}
resource "aws_subnet" "zonal" { count = var.zonal ? length(data.aws_availability_zones.all.names) : 0 }
resource "aws_route" "other" { count = var.zonal ? 0 : length(data.aws_ip_ranges.all.cidr_blocks) }
"#;
    let calls = call("one", "./m", "zonal = true\ndepends_on = [aws_vpc.a]")
        + &call("two", "./m", "zonal = false\ndepends_on = [aws_vpc.a]");
    let run = run(&calls, module);
    assert!(run.findings.iter().all(|finding| finding.fix.is_some()), "{}", run.notes());
    assert_eq!(
        run.written.matches(" depends_on = [var.module_depends_on]").count(),
        2,
        "{}",
        run.written
    );
    assert_eq!(run.risks(), "");
}

#[test]
fn a_gate_that_reaches_another_caller_is_a_risk() {
    let module = format!("{COUNTED}data \"aws_ami\" \"base\" {{}}\n");
    let waiting = call("one", "./m", "depends_on = [aws_vpc.a]");
    assert_eq!(run(&(waiting.clone() + &call("two", "./m", "count = 2")), &module).risks(), "");
    let repeated = call("two", "./m", "for_each = { a = aws_vpc.a.id }");
    assert!(run(&(waiting + &repeated), &module).risks().contains("`module.two`"));
}

#[test]
fn a_callers_data_source_that_is_freed_too_is_a_risk() {
    let module =
        format!("{COUNTED}output \"zones\" {{ value = data.aws_availability_zones.all.names }}\n");
    let calls = call("m", "./m", "depends_on = [aws_vpc.a]")
        + "data \"aws_subnets\" \"found\" { zones = module.m.zones }\n";
    assert!(run(&calls, &module).risks().contains("`data.aws_subnets.found`"));
}

#[test]
fn an_own_dependency_of_a_lookup_is_explained() {
    let root = "data \"aws_subnets\" \"s\" { depends_on = [aws_vpc.a] }\n\
                resource \"aws_route\" \"r\" { count = length(data.aws_subnets.s.ids) }\n";
    let run = run(root, "");
    assert_eq!(run.written, "");
    assert!(run.notes().contains("has a `depends_on` of its own"));
}

#[test]
fn public_modules_are_known_by_release() {
    let gcloud = "terraform-google-modules/gcloud/google";
    let asm = "terraform-google-modules/kubernetes-engine/google//modules/asm";
    let identity = "terraform-google-modules/kubernetes-engine/google//modules/workload-identity";
    let git = "git@github.com:terraform-google-modules/terraform-google-gcloud.git";
    for (source, arguments, is_found, is_fixed) in [
        (gcloud, "", true, true),
        (gcloud, "version = \"~> 1.0\"", true, true),
        (gcloud, "version = \"1.2.0\"", false, false),
        (gcloud, "version = \"1.4.1\"\nenabled = false", true, true),
        (gcloud, "enabled = false", false, false),
        (gcloud, "count = 0", false, false),
        (&format!("{git}?ref=v3.0.0"), "", true, true),
        (&format!("{git}?ref=1234567"), "", false, false),
        (asm, "version = \"~> 22.0\"", true, true),
        (asm, "version = \"~> 22.0.0\"", true, false),
        (asm, "version = \"~> 36.0\"", false, false),
        (identity, "", false, false),
        (identity, "use_existing_k8s_sa = true", true, true),
        (identity, "version = \"22.1.0\"\nuse_existing_k8s_sa = true", true, false),
    ] {
        let run = run(&call("m", source, &format!("{arguments}\ndepends_on = [aws_vpc.a]")), "");
        let outcome =
            (!run.findings.is_empty(), run.written.contains("module_depends_on = [aws_vpc.a]"));
        assert_eq!(outcome, (is_found, is_fixed), "{source} {arguments}");
    }
}

fn downloaded(module: &str) -> Run {
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "registry.terraform.io/acme/m/aws", "Version": "1.0.0", "Dir": ".terraform/modules/m"}]}"#;
    let root = WAITED_FOR.to_owned() + &call("m", "acme/m/aws", "depends_on = [aws_vpc.a]");
    run_with(
        false,
        &[
            ("main.tf", &root),
            (".terraform/modules/modules.json", manifest),
            (".terraform/modules/m/main.tf", module),
        ],
    )
}

#[test]
fn a_downloaded_module_is_taken_as_it_is() {
    let without = downloaded(COUNTED);
    assert!(!without.written.contains("depends_on"), "{}", without.written);
    assert!(without.risks().contains("would no longer wait for `aws_vpc.a`"));

    let marker = "resource \"null_resource\" \"module_depends_on\" { count = length(var.module_depends_on) > 0 ? 1 : 0 }\n";
    let module = offering("list(any)", "[]") + marker + COUNTED;
    let gated = module.replace("names)", "names)\ndepends_on = [null_resource.module_depends_on]");
    assert_eq!(downloaded(&gated).writes("module_depends_on = [aws_vpc.a]").risks(), "");
    assert!(downloaded(&module).risks().contains("`aws_subnet.each` in `module.m` does not wait"));
}

#[test]
fn a_wrapper_passes_the_variable_on_once_a_caller_orders_it() {
    let wrapper = "variable \"on\" {}\n".to_owned()
        + &call("run", "terraform-google-modules/gcloud/google", "");
    let run_after = |preventive, arguments: &str| {
        let root = format!("{NOTHING_TO_CREATE}{}", call("m", "./m", arguments));
        run_with(preventive, &[("main.tf", &root), ("m/main.tf", &wrapper)])
    };
    let ordered = "on = true\ndepends_on = [data.aws_region.here]";
    assert_eq!(run_after(false, ordered).written, "");
    assert!(run_after(true, "on = true").findings.is_empty());
    let run = run_after(true, ordered);
    run.writes("module_depends_on = [for _ in var.module_depends_on : true]");
    assert_eq!(run.risks(), "");
}

#[test]
fn a_library_that_no_caller_orders_is_left_alone() {
    let library = format!("variable \"name\" {{}}\n{COUNTED}");
    assert!(run_with(true, &[("main.tf", &library)]).findings.is_empty());
    let example = call("m", "../..", "name = \"a\"");
    let run = run_with(true, &[("main.tf", &library), ("examples/basic/main.tf", &example)]);
    assert!(run.findings.is_empty());
}

#[test]
fn a_call_without_instances_is_converted_with_its_module() {
    let root = WAITED_FOR.to_owned() + &call("m", "./m", "count = 0\ndepends_on = [aws_vpc.a]");
    run_with(true, &[("main.tf", &root), ("m/main.tf", COUNTED)])
        .writes("count = 0 module_depends_on = [aws_vpc.a]")
        .writes("names) depends_on = [var.module_depends_on] }");
}

#[test]
fn a_library_is_ordered_through_the_modules_between() {
    let root =
        NOTHING_TO_CREATE.to_owned() + &call("m", "./m", "depends_on = [data.aws_region.here]");
    let between = call("inner", "../inner", "");
    run_with(true, &[("main.tf", &root), ("m/main.tf", &between), ("inner/main.tf", COUNTED)])
        .writes("names) depends_on = [var.module_depends_on] }")
        .writes("\"../inner\" module_depends_on = var.module_depends_on }");
}

#[test]
fn a_latent_fault_under_an_inner_call_adds_nothing_to_the_library() {
    let library = format!("{WAITED_FOR}variable \"on\" {{ default = false }}\n")
        + &call("m", "./m", "count = var.on ? 1 : 0\ndepends_on = [aws_vpc.a]");
    let run = run_with(true, &[("main.tf", &library), ("m/main.tf", COUNTED)]);
    run.writes("module_depends_on = [aws_vpc.a]");
    assert_eq!(run.written.matches("variable \"module_depends_on\"").count(), 1);
}

#[test]
fn a_null_default_is_passed_on_as_an_empty_list() {
    let wrapper =
        offering("any", "null") + &call("run", "terraform-google-modules/gcloud/google", "");
    run(&call("m", "./m", "depends_on = [aws_vpc.a]"), &wrapper)
        .writes("[for _ in var.module_depends_on[*] : true]");
}

#[test]
fn gating_a_lookup_that_a_caller_orders_is_unsafe() {
    let module = COUNTED.replace("aws_availability_zones", "aws_subnets");
    let root =
        NOTHING_TO_CREATE.to_owned() + &call("m", "./m", "depends_on = [data.aws_region.here]");
    let run = run_with(true, &[("main.tf", &root), ("m/main.tf", &module)]);
    assert!(
        run.writes("variable \"module_depends_on\"").risks().contains("`data.aws_subnets.all`")
    );
}

#[test]
fn a_working_call_of_a_module_that_waits_in_part_is_converted_unsafely() {
    let identity = "terraform-google-modules/kubernetes-engine/google//modules/workload-identity";
    let root = WAITED_FOR.to_owned() + &call("m", identity, "depends_on = [aws_vpc.a]");
    let run = run_with(true, &[("main.tf", &root)]);
    assert!(run.writes("module_depends_on = [aws_vpc.a]").risks().contains("only the commands"));
}

#[test]
fn a_file_is_read_early_only_if_it_is_there() {
    let module = "data \"local_file\" \"f\" { filename = \"${path.module}/hosts.txt\" }\n\
                  resource \"aws_eip\" \"e\" { count = length(data.local_file.f.content) }\n";
    let waiting = call("m", "./m", "depends_on = [aws_vpc.a]");
    assert!(run(&waiting, module).notes().contains("does not exist yet"));

    let risks_after = |awaited: &str, block: &str| {
        let root = format!(
            "{WAITED_FOR}{block}\n{}",
            call("m", "./m", &format!("depends_on = [{awaited}]"))
        );
        run_with(false, &[("main.tf", &root), ("m/main.tf", module), ("m/hosts.txt", "ab")]).risks()
    };
    let script =
        "resource \"null_resource\" \"n\" {\nprovisioner \"local-exec\" { command = \"make\" }\n}";
    let after_script =
        format!("{script}\nresource \"aws_vpc\" \"c\" {{ id = null_resource.n.id }}");
    let writer = |path: &str| {
        format!(
            "variable \"to\" {{ default = \"out\" }}\nresource \"local_file\" \"w\" {{ filename = \"{path}\" }}"
        )
    };
    for (awaited, block, writer) in [
        ("null_resource.n", script, "null_resource.n"),
        ("aws_vpc.c", &after_script, "null_resource.n"),
        ("shell_script.s", "resource \"shell_script\" \"s\" {}", "shell_script.s"),
        ("module.far", &call("far", "acme/far/aws", ""), "module.far"),
        ("local_file.w", &writer("${var.to}/hosts.txt"), "local_file.w"),
        ("local_file.w", &writer("m/${var.to}"), "local_file.w"),
    ] {
        assert!(
            risks_after(awaited, block).contains(&format!("`{writer}`, which it waits for")),
            "{block}"
        );
    }
    assert_eq!(risks_after("aws_vpc.a", script), "");
    assert_eq!(risks_after("local_file.w", &writer("${var.to}/kubeconfig")), "");
}
