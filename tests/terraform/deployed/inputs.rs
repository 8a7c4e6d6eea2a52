//! Random values for the variables that every case has.

use fastrand::Rng;
use serde_json::{Value, json};

pub const VARIABLES: &str = r#"variable "names" { type = set(string) }
variable "picked" { type = list(string) }
variable "tiers" { type = map(string) }
variable "routes" { type = list(object({ name = string, target = string, port = optional(number) })) }
variable "first" { type = string }
variable "second" { type = string }
variable "others" { type = set(string) }
variable "apps" { type = set(string) }
variable "size" { type = number }
variable "on" { type = bool }
variable "extra" { type = list(string) }
variable "label" { type = string }
"#;

/// `picked`, `tiers`, `routes`, `first` and `second` name members of `names`.
/// With `tame`, nothing repeats or is empty,
/// which is how a wrong fix comes to look right.
pub fn random(rng: &mut Rng, tame: bool) -> Value {
    let some = |rng: &mut Rng, all: &[&'static str], repeats: bool| -> Vec<&'static str> {
        let mut all = all.to_vec();
        rng.shuffle(&mut all);
        match repeats && !tame && !all.is_empty() {
            true => (0..rng.usize(..4)).map(|_| all[rng.usize(..all.len())]).collect(),
            false => all[..rng.usize(usize::from(tame)..=all.len())].to_vec(),
        }
    };
    let names = some(rng, &["a", "b", "c", "d"], false);
    let tiers = ["api", "job", "web", "www"].into_iter().zip(some(rng, &names, true));
    let routes = some(rng, &names, true).into_iter().enumerate().map(|(place, target)| {
        let name = ["shop", "blog", "docs", "mail"][if tame { place } else { rng.usize(..4) }];
        json!({"name": name, "target": target, "port": rng.bool().then_some(80)})
    });
    let routes: Vec<_> = routes.collect();
    json!({
        "routes": routes,
        "tiers": tiers.map(|(key, name)| (key.to_owned(), json!(name))).collect::<serde_json::Map<_, _>>(),
        "picked": some(rng, &names, true),
        "first": names.first(),
        "second": if tame { names.last() } else { rng.choice(&names) },
        "others": some(rng, &["e", "f", "a", "b"][..if tame { 2 } else { 4 }], false),
        "names": names,
        "apps": some(rng, &["web", "worker", "cron"][..if tame { 1 } else { 3 }], false),
        "size": rng.usize(usize::from(tame)..4),
        "on": rng.bool(),
        "extra": some(rng, &["x", "y", ""][..if tame { 2 } else { 3 }], true),
        "label": rng.choice([Some("x"), Some(""), None]).unwrap(),
    })
}

/// `old` with about half of its values drawn again.
pub fn changed(rng: &mut Rng, old: &Value) -> Value {
    let (mut new, other) = (old.clone(), random(rng, false));
    let groups: [&[&str]; 6] = [
        &["names", "picked", "tiers", "routes", "first", "second", "others"],
        &["apps"],
        &["size"],
        &["on"],
        &["extra"],
        &["label"],
    ];
    for group in groups.into_iter().filter(|_| rng.u8(..3) > 0) {
        group.iter().for_each(|name| new[name] = other[name].clone());
    }
    new
}
