//! A random root whose blocks are repeated over apply-time values, which its inputs select.

use fastrand::Rng;

use super::inputs::VARIABLES;
use crate::support::Files;

/// What must be applied first.
pub const SOURCES: [&str; 7] = [
    "terraform_data.one",
    "terraform_data.two",
    "terraform_data.keyed",
    "terraform_data.other",
    "terraform_data.counted",
    "terraform_data.maybe",
    "module.app",
];

const ROOT: &str = r#"
resource "terraform_data" "one" {}
resource "terraform_data" "two" {}

resource "terraform_data" "keyed" {
  for_each = var.names
  input    = each.key == "a" ? "north" : "south"
}

resource "terraform_data" "other" {
  for_each = var.others
}

resource "terraform_data" "counted" {
  count = var.size
}

resource "terraform_data" "maybe" {
  count = var.on ? 1 : 0
}

module "app" {
  for_each = var.apps
  source   = "./app"
  size     = var.size
}
"#;

const APP: &str = r#"variable "size" { type = number }
resource "terraform_data" "main" {}
resource "terraform_data" "node" { count = var.size }
output "id" { value = terraform_data.main.id }
output "ids" { value = terraform_data.node[*].id }
"#;

/// `<L>` is a list of strings, `<S>` a string that may be null or empty, and `@` `terraform_data.`.
const LISTS: [&str; 26] = [
    "[for item in @other : \"sa:${item.id}\"]",
    "[for item in @keyed : \"sa:${item.id}\"]",
    "concat(values(@keyed)[*].id, values(@other)[*].id)",
    "[@keyed[var.first].id, @keyed[var.second].id]",
    "[for name in [var.first, var.second] : @keyed[name].id]",
    "@counted[*].id",
    "@maybe[*].id",
    "values(@keyed)[*].id",
    "[for item in @keyed : item.id]",
    "[for item in values(@keyed) : item.id]",
    "[for item in @keyed : item.output]",
    "[for name in var.picked : @keyed[name].id]",
    "[for name in var.names : @keyed[name].id if name != \"b\"]",
    "[for tier, name in var.tiers : @keyed[name].id]",
    "[for route in var.routes : @keyed[route.target].id]",
    "[for route in var.routes : \"${route.name}:${@keyed[route.target].id}\" if route.port != null]",
    "[for index in range(var.size) : @counted[index].id]",
    "[for app in module.app : app.id]",
    "flatten([for app in module.app : app.ids])",
    "flatten([for app in module.app : [for id in app.ids : \"node:${id}\"]])",
    "flatten([for name in var.picked : [@keyed[name].id, @one.id]])",
    "[@one.id, @two.id]",
    "[@one.id, \"fixed\"]",
    "compact([@two.id, <S>])",
    "compact([var.label, @one.id])",
    "concat(var.extra, [@two.id])",
];
const BUILT_LISTS: [&str; 8] = [
    "concat(<L>, <L>)",
    "concat(<L>, var.extra)",
    "distinct(<L>)",
    "compact(<L>)",
    "flatten([<L>, @two.id])",
    "(var.on ? <L> : [])",
    "formatlist(\"role:%s\", <L>)",
    "[for value in <L> : \"id-${value}\"]",
];
const STRINGS: [&str; 7] = [
    "@one.id",
    "one(@maybe[*].id)",
    "(var.on ? @one.id : null)",
    "try(@maybe[0].id, \"\")",
    "join(\"\", @maybe[*].id)",
    "(var.label != null ? var.label : @one.id)",
    "(var.size > 1 ? @counted[1].id : \"\")",
];

/// A repetition and what each instance holds. `<X>` is the list, or `<Y>` the string.
const USES: [(&str, &str); 10] = [
    ("for_each = toset(<X>)", "each.key"),
    ("for_each = toset(<X>)", "each.value"),
    ("for_each = toset(compact(<X>))", "each.key"),
    ("for_each = { for id in <X> : id => \"at-${id}\" }", "each.value"),
    (
        "for_each = { for pair in setproduct([\"r\", \"w\"], <X>) : \"${pair[0]}-${pair[1]}\" => pair }",
        "each.value[1]",
    ),
    ("count = length(distinct(<X>))", "distinct(<X>)[count.index]"),
    ("count = length(compact(<X>))", "compact(<X>)[count.index]"),
    ("count = length(<X>)", "tolist(<X>)[count.index]"),
    ("count = <Y> != null ? 1 : 0", "<Y>"),
    ("count = <Y> != null && <Y> != \"\" ? 1 : 0", "<Y>"),
];
/// Those that need the root's own variables.
const ROOT_USES: [(&str, &str); 5] = [
    (
        "for_each = merge({ for it in @keyed : it.id => it.id }, { for it in @other : it.id => it.id })",
        "each.key",
    ),
    (
        "for_each = { for route in var.routes : \"${route.name}-${@keyed[route.target].id}\" => route }",
        "each.key",
    ),
    (
        "for_each = { for tier, name in var.tiers : \"${tier}/${@keyed[name].id}\" => name }",
        "each.key",
    ),
    (
        "for_each = merge([for app in module.app : { for id in app.ids : id => app.id }]...)",
        "each.value",
    ),
    ("for_each = try({ for name, item in @keyed : name => item.id }, {})", "each.value"),
];

pub fn random(rng: &mut Rng) -> Files {
    let mut files = Files::from([("app/main.tf".into(), APP.into())]);
    let mut root = format!("{VARIABLES}{ROOT}");
    for number in 0..3 {
        let name = format!("use{number}");
        let (mut list, string) = (list(rng, 2), pick(rng, &STRINGS).to_owned());
        if rng.u8(..4) == 0 {
            root += &format!("\nlocals {{\n  {name}_ids = {list}\n}}\n");
            list = format!("local.{name}_ids");
        }
        root += &match rng.u8(..10) {
            0 | 1 => {
                let usage = pick(rng, &ROOT_USES);
                blocks(rng, &name, usage)
            }
            2..6 => {
                let usage = pick(rng, &USES);
                blocks(rng, &name, usage).replace("<X>", &list).replace("<Y>", &string)
            }
            _ => call(rng, &name, [&list, &string], &mut files),
        };
    }
    files.insert("main.tf".into(), root.replace('@', "terraform_data.").into());
    files
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn list(rng: &mut Rng, depth: usize) -> String {
    let mut code =
        if depth > 0 && rng.u8(..5) < 2 { pick(rng, &BUILT_LISTS) } else { pick(rng, &LISTS) }
            .to_owned();
    while code.contains("<L>") {
        code = code.replacen("<L>", &list(rng, depth - 1), 1);
    }
    code.replace("<S>", pick(rng, &STRINGS))
}

/// A repeated resource, perhaps another that follows it, and an output that shows its old keys.
fn blocks(rng: &mut Rng, name: &str, (repetition, held): (&str, &str)) -> String {
    let resource = |name: &str, repetition: &str, held: &str| {
        format!(
            "\nresource \"terraform_data\" \"{name}\" {{\n  {repetition}\n\n  triggers_replace = {held}\n}}\n"
        )
    };
    let mut code = resource(name, repetition, held);
    if repetition.starts_with("for_each") && rng.u8(..4) == 0 {
        code += &resource(&format!("{name}_next"), &format!("for_each = @{name}"), "each.key");
    }
    let shown = format!("{{ for key, item in @{name} : key => item.triggers_replace }}");
    let shown = if rng.bool() { shown } else { format!("length(@{name})") };
    code + &format!("\noutput \"{name}\" {{\n  value = {shown}\n}}\n")
}

/// The same in a module, whose call may be repeated or switched off, beside one with known values.
fn call(rng: &mut Rng, name: &str, [list, string]: [&str; 2], files: &mut Files) -> String {
    let usage = pick(rng, &USES);
    let (variable, ty, passed, known) = match usage.0.contains("<X>") {
        true => (
            "ids",
            pick(rng, &["list(string)", "list(string)", "set(string)", "any"]),
            list,
            "var.extra",
        ),
        false => ("id", "string", string, "var.label"),
    };
    let body = blocks(rng, "item", usage).replace("<X>", "var.ids").replace("<Y>", "var.id");
    let body = if ty == "set(string)" {
        body.replace("distinct(var.ids)", "tolist(var.ids)")
    } else {
        body
    };
    let module = format!("variable \"{variable}\" {{\n  type = {ty}\n}}\n{body}");
    files.insert(format!("{name}/main.tf"), module.replace('@', "terraform_data.").into());
    let call = |label: &str, repetition: &str, passed: &str| {
        format!(
            "\nmodule \"{label}\" {{\n  source = \"./{name}\"\n  {repetition}\n\n  {variable} = {passed}\n}}\n\n\
             output \"{label}\" {{\n  value = {}\n}}\n",
            if repetition.is_empty() {
                format!("module.{label}.item")
            } else {
                format!("[for it in module.{label} : it.item]")
            }
        )
    };
    let repetition = pick(rng, &["", "", "count = var.on ? 1 : 0", "for_each = var.apps"]);
    let second = rng.u8(..3) == 0;
    call(name, repetition, passed)
        + &if second { call(&format!("{name}_known"), "", known) } else { String::new() }
}
