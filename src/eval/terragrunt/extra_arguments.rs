//! The input values that an `extra_arguments` block passes to a plan.

use crate::eval::Attributes;
use crate::eval::value::Value;
use crate::workspace::{CommandLineValue, Unit, UnitInput};

#[derive(Default)]
struct Passed {
    command_line: Vec<CommandLineValue>,
    /// From `TF_VAR_*`. They beat the unit's `inputs`, and nothing else.
    variables: Vec<(String, UnitInput)>,
}

pub(super) fn add(block: &Attributes, unit: &mut Unit) {
    let passed = passed(block);
    if passed.as_ref().is_some_and(|it| it.command_line.is_empty() && it.variables.is_empty()) {
        return;
    }
    let commands = block.get("commands").and_then(|list| texts(Some(list)));
    let is_for = |command| commands.as_ref().map(|all| all.contains(&command));
    match (passed, is_for("plan"), is_for("apply")) {
        (_, Some(false), Some(false)) => {}
        (Some(mut passed), Some(true), _) => {
            unit.command_line.append(&mut passed.command_line);
            unit.inputs.extend(passed.variables.into_iter().map(|(name, it)| (name.into(), it)));
        }
        _ => unit.has_unread_values = true,
    }
}

/// Nothing if it may pass a value that tffix cannot work out.
fn passed(block: &Attributes) -> Option<Passed> {
    let mut passed = Passed::default();
    let mut arguments = items(block.get("arguments"))?.iter();
    while let Some(argument) = arguments.next() {
        let Some(text) = argument.as_str() else {
            let start = argument.as_unknown()?.prefix().trim_start_matches('-');
            (!start.starts_with("var") && !"var".starts_with(start)).then_some(())?;
            continue;
        };
        let (flag, attached) =
            text.split_once(['=', ' ']).map_or((text, None), |it| (it.0, Some(it.1)));
        let mut value = || attached.or_else(|| arguments.next()?.as_str());
        passed.command_line.push(
            match flag.strip_prefix('-').map(|it| it.trim_start_matches('-')) {
                Some("var") => CommandLineValue::Var(value()?.to_owned()),
                Some("var-file") => {
                    CommandLineValue::VarFile { path: value()?.into(), is_required: true }
                }
                _ => continue,
            },
        );
    }
    for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
        let file = |path: &str| CommandLineValue::VarFile { path: path.into(), is_required };
        passed.command_line.extend(texts(block.get(name))?.into_iter().map(file));
    }
    let Some(environment) = block.get("env_vars") else { return Some(passed) };
    for (name, value) in environment.entries()? {
        if let Some(variable) = name.strip_prefix("TF_VAR_") {
            // Terraform parses such a text, if the variable's type asks for it.
            let is_code = value.as_str().is_some_and(|it| it.starts_with(['[', '{']));
            let input = if is_code { UnitInput::Opaque(name.clone()) } else { value.into() };
            passed.variables.push((variable.to_owned(), input));
        } else if name.starts_with("TF_CLI_ARGS") || name == "TF_WORKSPACE" {
            return None;
        }
    }
    Some(passed)
}

fn items(list: Option<&Value>) -> Option<&[Value]> {
    list.map_or(Some(&[]), Value::items)
}

fn texts(list: Option<&Value>) -> Option<Vec<&str>> {
    items(list)?.iter().map(Value::as_str).collect()
}
