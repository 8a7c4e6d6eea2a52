//! What is deployed, from `terraform state pull` or `terraform show -json`.

mod pending;
pub(super) mod secrets;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::PathBuf;

use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value};

use super::{Address, BlockAddress, InstanceKey, MovedBlock};
use crate::problem::Problem;

#[derive(Default)]
pub struct State {
    /// Where it was read from, for messages. Empty for a deployment that is new.
    pub path: PathBuf,
    /// By their addresses, as those display.
    pub instances: BTreeMap<String, StateInstance>,
    /// Every string in it that is marked sensitive, or held by an attribute that always is. Sorted.
    pub secrets: Vec<String>,
    /// It is what `show -json` prints in any folder without a state, so it says nothing.
    pub is_blank: bool,
    /// The `moved` blocks that have taken an instance to the address that it has here.
    pub pending_moves: BTreeSet<MovedBlock>,
}

pub struct StateInstance {
    pub address: Address,
    /// Plain values in either form: the `{"value": ..., "type": ...}` of dynamic ones is unwrapped.
    pub attributes: Map<String, Value>,
}

const SHORTEST_SECRET: usize = 4;

const EXPECTED: &str = "expected the output of `terraform state pull` or `terraform show -json`";

impl State {
    pub const ENCRYPTED: &str = "the state is encrypted: pass the output of `tofu state pull`";

    pub fn from_bytes(path: PathBuf, bytes: &[u8]) -> Result<State, Problem> {
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] = bytes {
            let cause =
                "the state is in UTF-16, as Windows PowerShell's `>` writes it: save it as UTF-8";
            return Err(Problem::new(path, cause));
        }
        let text = str::from_utf8(bytes).map_err(|error| Problem::new(&path, error))?;
        Self::parse(path, text)
    }

    /// No problem quotes the text, which may hold secrets.
    pub fn parse(path: PathBuf, text: &str) -> Result<State, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        // A failed pull and a move to a remote backend both leave an empty file behind.
        if text.trim().is_empty() {
            return Err(Problem::new(path, format!("the state file is empty: {EXPECTED}")));
        }
        let document: Value = serde_json::from_str(text).map_err(|error| Problem {
            path: path.clone(),
            position: Some((error.line() as u32, error.column().max(1) as u32)),
            cause: match error.is_eof() {
                true => "the state is truncated".to_owned(),
                false => format!("the state is not valid JSON: {EXPECTED}"),
            },
        })?;
        let mut state = State { path, ..State::default() };
        let read = match form_of(&document) {
            Ok(Form::Pulled) => state.read_pulled(document),
            Ok(Form::Shown) => state.read_shown(document),
            Err(cause) => return Err(Problem::new(state.path, cause)),
        };
        if read.is_none() {
            return Err(Problem::new(state.path, "the state has a malformed resource"));
        }
        state.secrets.sort_unstable();
        state.secrets.dedup();
        Ok(state)
    }

    /// Whether it has the instance at `address`, or anything inside that.
    pub fn has_any_at(&self, address: &str) -> bool {
        let inside = format!("{address}.");
        let next = self.instances.range(inside.clone()..).next();
        self.instances.contains_key(address) || next.is_some_and(|(it, _)| it.starts_with(&inside))
    }

    /// The secrets that are too long to turn up by chance.
    pub fn telling_secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(String::as_str).filter(|secret| secret.len() >= SHORTEST_SECRET)
    }

    pub fn has_secret_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => {
                text.len() >= SHORTEST_SECRET && self.secrets.binary_search(text).is_ok()
            }
            Value::Array(items) => items.iter().any(|item| self.has_secret_in(item)),
            Value::Object(fields) => fields.values().any(|field| self.has_secret_in(field)),
            _ => false,
        }
    }

    /// Equal for two copies of one state.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher
            .hash_one(Vec::from_iter(self.instances.iter().map(|(at, it)| (at, &it.attributes))))
    }

    fn read_pulled(&mut self, mut document: Value) -> Option<()> {
        secrets::in_outputs(&document["outputs"], &mut self.secrets);
        for mut resource in take_list(&mut document, "resources")? {
            for mut instance in take_list(&mut resource, "instances")? {
                let mut attributes = take(&mut instance, "attributes")?;
                if attributes.is_null() {
                    attributes = take(&mut instance, "attributes_flat")?;
                }
                unwrap_dynamic(&mut attributes);
                secrets::at_paths(
                    &attributes,
                    &instance["sensitive_attributes"],
                    &mut self.secrets,
                );
                let key = instance["deposed"].is_null().then_some(&instance["index_key"]);
                self.add(&resource["module"], &resource, key, attributes)?;
            }
        }
        Some(())
    }

    fn read_shown(&mut self, mut document: Value) -> Option<()> {
        secrets::in_outputs(&document["values"]["outputs"], &mut self.secrets);
        self.is_blank = document["values"].is_null();
        let root = document.pointer_mut("/values/root_module").map(Value::take);
        let mut modules = Vec::from_iter(root);
        while let Some(mut module) = modules.pop() {
            modules.extend(take_list(&mut module, "child_modules")?);
            for mut resource in take_list(&mut module, "resources")? {
                let attributes = take(&mut resource, "values")?;
                secrets::under_mask(&attributes, &resource["sensitive_values"], &mut self.secrets);
                let key = resource["deposed_key"].is_null().then_some(&resource["index"]);
                self.add(&module["address"], &resource, key, attributes)?;
            }
        }
        Some(())
    }

    /// A deposed object has no `key`: it is on its way out, but its secrets still count.
    fn add(
        &mut self,
        module: &Value,
        resource: &Value,
        key: Option<&Value>,
        attributes: Value,
    ) -> Option<()> {
        let (kind, name) = (resource["type"].as_str()?, resource["name"].as_str()?);
        secrets::by_name(kind, &attributes, &mut self.secrets);
        let key = match key {
            None => return Some(()),
            Some(Value::Null) => InstanceKey::None,
            Some(Value::String(name)) => InstanceKey::Name(name.into()),
            Some(index) => InstanceKey::Index(index.as_u64()?.try_into().ok()?),
        };
        let mut address = match module.as_str() {
            None | Some("") => Address(Vec::new()),
            Some(address) => Address::parse(address)?,
        };
        let block = match resource["mode"].as_str()? {
            "managed" => BlockAddress::Resource(kind.into(), name.into()),
            _ => BlockAddress::Data(kind.into(), name.into()),
        };
        address.0.push((block, key));
        let attributes = if let Value::Object(map) = attributes { map } else { Map::new() };
        self.instances.insert(address.to_string(), StateInstance { address, attributes });
        Some(())
    }
}

enum Form {
    Pulled,
    Shown,
}

fn form_of(document: &Value) -> Result<Form, String> {
    let has = |name: &str| document.get(name).is_some();
    let only = |names: &[&str]| {
        document.as_object().is_some_and(|it| it.keys().all(|key| names.contains(&key.as_str())))
    };
    let shown_major = document["format_version"].as_str().and_then(|it| it.split('.').next());
    match (document["version"].as_u64(), shown_major) {
        _ if has("encrypted_data") => Err(State::ENCRYPTED.to_owned()),
        _ if has("planned_values") || has("resource_changes") => {
            Err(format!("this is a plan, not a state: {EXPECTED}"))
        }
        _ if has("backend") => Err(format!("this only says where the state is kept: {EXPECTED}")),
        (Some(4), _) if has("resources") || has("lineage") => Ok(Form::Pulled),
        (Some(version), _) if version != 4 && (has("serial") || has("terraform_version")) => {
            Err(format!("the state has format version {version}, and tffix reads version 4"))
        }
        (_, Some("0" | "1")) if has("values") || only(&["format_version", "terraform_version"]) => {
            Ok(Form::Shown)
        }
        (_, Some(major)) if major.parse::<u32>().is_ok_and(|major| major > 1) => {
            Err(format!("the state has JSON format version {major}, and tffix reads version 1"))
        }
        _ => Err(format!("this is not a state: {EXPECTED}")),
    }
}

/// Null where the field is missing. Nothing if `object` is not one.
fn take(object: &mut Value, field: &str) -> Option<Value> {
    Some(object.as_object_mut()?.remove(field).unwrap_or_default())
}

fn take_list(object: &mut Value, field: &str) -> Option<Vec<Value>> {
    match take(object, field)? {
        Value::Array(items) => Some(items),
        Value::Null => Some(Vec::new()),
        _ => None,
    }
}

/// Replaces each `{"value": ..., "type": ...}` among the attributes by its value.
fn unwrap_dynamic(value: &mut Value) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => return,
    };
    for child in children {
        let is_pair = child.as_object().is_some_and(|it| it.len() == 2 && it.contains_key("value"));
        let is_wrapper = is_pair
            && match (&child["type"], &child["value"]) {
                (Value::Array(kind), _) => kind.len() >= 2 && kind[0].is_string(),
                (Value::String(kind), value) => matches!(
                    (kind.as_str(), value),
                    ("string", Value::String(_))
                        | ("number", Value::Number(_))
                        | ("bool", Value::Bool(_))
                        | ("string" | "number" | "bool" | "dynamic", Value::Null)
                ),
                _ => false,
            };
        match child {
            // The blocks in a list, such as Helm's `set`, may have these two fields by chance.
            Value::Array(items) => items.iter_mut().for_each(unwrap_dynamic),
            _ if is_wrapper => *child = child["value"].take(),
            _ => unwrap_dynamic(child),
        }
    }
}
