//! Static keys through a module's inputs. An input is never retyped: it gets an optional companion,
//! and callers that do not pass that keep their keys.

use std::collections::BTreeSet;

use super::elements::is_set;
use super::keyer::{Code, Keyer, Mode, Refusal, Strategy};
use super::map_code::{map_for, merge};
use crate::codemod::code::{free_binding, free_local};
use crate::codemod::wrap::wrapped;
use crate::edit::{LocalPlace, NewVariable, free_name};
use crate::eval::value::{Type, Value};
use crate::eval::{BoundExpr, Fault, Reference, Referent};
use crate::semantic::{Usage, usages_of_variable};
use crate::syntax::{Expr, ExprKind, Span};
use crate::workspace::{Declaration, ModuleId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Companion {
    /// Further elements of a list or set, by key.
    MoreMembers,
    /// All of its elements again, by key.
    SameMembers,
    /// A key for each element of a list.
    ListedKeys,
    /// For each new key of a map, the old one.
    MappedKeys,
    /// The key for one string.
    Key,
    /// Keys by name or position.
    OptIn,
}

/// `var.name`, or an attribute of it.
struct Input<'p> {
    node: BoundExpr<'p>,
    variable: &'p Declaration,
    /// `name`, or `name.attribute`.
    path: String,
}

impl<'p> Input<'p> {
    fn at(node: &BoundExpr<'p>) -> Option<Self> {
        let Reference { referent: Referent::Variable(name), rest, .. } = node.reference()? else {
            return None;
        };
        let attributes = rest.iter().map(|step| step.attribute().map(|name| name.as_str()));
        let path = std::iter::once(Some(name.as_str()))
            .chain(attributes)
            .collect::<Option<Vec<_>>>()?
            .join(".");
        Some(Self {
            node: node.unwrapped(),
            variable: node.module().declaration("variable", &[name])?,
            path,
        })
    }

    /// The whole variable that `node` reads from.
    fn around(node: &BoundExpr<'p>) -> Option<Self> {
        let Referent::Variable(name) = node.reference()?.referent else { return None };
        Some(Self {
            node: node.unwrapped(),
            variable: node.module().declaration("variable", &[name])?,
            path: name.to_string(),
        })
    }

    fn is_whole(&self) -> bool {
        self.path == self.variable.name()
    }

    /// The name of a companion, which the module may have already.
    fn name_for(&self, companion: Companion) -> String {
        let (suffix, type_code, _) = companion.form();
        let is_other = |name: &str| {
            self.node.module().declaration("variable", &[name]).is_some_and(|existing| {
                let written = |name| {
                    existing
                        .argument(name)
                        .map(|argument| argument.file.slice(argument.value().span))
                };
                written("type") != Some(type_code)
                    || !written("description")
                        .is_some_and(|text| text.contains(self.variable.name()))
            })
        };
        free_name(&format!("{}{suffix}", self.path.replace('.', "_")), is_other)
    }
}

impl Companion {
    /// The end of its name, its type and its default.
    fn form(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::MoreMembers | Self::SameMembers => ("_by_key", "map(string)", "null"),
            Self::ListedKeys => ("_keys", "list(string)", "null"),
            Self::MappedKeys => ("_keys", "map(string)", "null"),
            Self::Key => ("_key", "string", "null"),
            Self::OptIn => ("_static_keys", "bool", "false"),
        }
    }

    fn description(self, path: &str) -> String {
        match self {
            Self::MoreMembers => format!(
                "Like `{path}`, for values that are known only after apply: a map from a static key to each."
            ),
            Self::SameMembers => format!(
                "All of `{path}` again, as a map with static keys. Set it when a value is known only after apply."
            ),
            Self::ListedKeys => format!(
                "A static key for each of `{path}`, in order. Set it when a value is known only after apply."
            ),
            Self::MappedKeys => format!(
                "A map from static keys to the keys of `{path}`. Set it when one is known only after apply."
            ),
            Self::Key => {
                format!("A static key for `{path}`. Set it when that is known only after apply.")
            }
            Self::OptIn => format!(
                "Whether to key instances by name or position. Set it when `{path}` holds values that are known only after apply."
            ),
        }
    }
}

impl<'p> Keyer<'_, 'p> {
    /// The elements of a list or set that is an input, by key.
    pub fn keyed_input(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let input = Input::at(node).ok_or(Refusal::NoRule)?;
        if self.strategy != Strategy::SecondInput {
            if let Ok(added) = self.attempt(|keyer| keyer.with_more_elements(&input, mode)) {
                return Ok(added);
            }
            if !mode.compacted
                && let Ok(keys) = self.attempt(|keyer| keyer.listed_keys(node))
            {
                return Ok(format!("zipmap({keys}, {})", node.text()));
            }
        }
        let again = self.companion(&input, Companion::SameMembers, mode)?;
        Ok(format!("{again} != null ? {again} : {}", self.self_keyed(node, mode)))
    }

    /// Where the `for_each` is all that reads an input, a caller can pass its elements in the
    /// companion instead.
    fn with_more_elements(&mut self, input: &Input<'p>, mode: Mode) -> Code {
        let node = &input.node;
        let is_a_set = node.value().is_ok_and(|value| is_set(&value));
        let only_counts = |found: &Usage<'_>| {
            let length = found
                .parent()
                .filter(|parent| parent.as_call().is_some_and(|call| call.name == "length"));
            length.is_some_and(|length| {
                found.block.kind() != "variable" && (is_a_set || is_tested_for_zero(found, length))
            })
        };
        let (lengths, others): (Vec<_>, Vec<_>) =
            usages_of_variable(node.module(), input.variable.name())
                .into_iter()
                .partition(only_counts);
        let default = input.variable.argument("default").map(|default| default.value());
        let is_optional = default.is_some_and(
            |default| matches!(&default.kind, ExprKind::Tuple(items) if items.is_empty()),
        );
        if !(mode.in_place
            && input.is_whole()
            && self.is_sole_user(&others)
            && (is_optional || is_a_set))
            || (mode.compacted && !lengths.is_empty())
        {
            return Err(Refusal::NoRule);
        }
        let all = merge([
            self.self_keyed(node, mode),
            self.companion(input, Companion::MoreMembers, mode)?,
        ]);
        if lengths.is_empty() {
            return Ok(all);
        }
        let name = free_local(node.module(), &format!("all_{}", input.path));
        self.add_local_for(node, &name, &all)?;
        lengths.iter().for_each(|found| {
            self.substitute(found.argument.file, found.expr().span, format!("local.{name}"))
        });
        Ok(format!("local.{name}"))
    }

    /// Stand-ins for the elements of a list that is an input.
    pub fn listed_keys(&mut self, node: &BoundExpr<'p>) -> Code {
        let input = Input::at(node)
            .filter(|_| node.value().is_ok_and(|value| is_list_of_text(&value)))
            .ok_or(Refusal::NoRule)?;
        let keys = self.companion(&input, Companion::ListedKeys, Mode::COPY)?;
        let code = format!("{keys} != null ? {keys} : {}", node.text());
        // An attribute of a null object must not be read outside the condition that guards it.
        if !input.is_whole() {
            return Ok(code);
        }
        let is_other = |name: &str| {
            node.module()
                .local(name)
                .is_some_and(|local| local.file.slice(local.value().span) != code)
        };
        let name = free_name(keys.trim_start_matches("var."), is_other);
        if node.module().local(&name).is_none() {
            self.add_local_for(node, &name, &code)?;
        }
        Ok(format!("local.{name}"))
    }

    /// The keys of a map that is an input, by static key.
    pub fn mapped_keys(&mut self, node: &BoundExpr<'p>) -> Code {
        let keys = self.companion(
            &Input::at(node).ok_or(Refusal::NoRule)?,
            Companion::MappedKeys,
            Mode::COPY,
        )?;
        let key = free_binding("key", &[node.text()]);
        Ok(format!(
            "{keys} != null ? {keys} : {}",
            map_for(&key, &format!("keys({})", node.text()), &format!("{key} => {key}"))
        ))
    }

    /// For a string that is an input: the variable by which a caller gives it a key.
    pub fn optional_key(&mut self, node: &BoundExpr<'p>) -> Result<Option<String>, Refusal> {
        let input = Input::at(node).filter(|_| self.input_behind(node).is_some());
        input.map(|input| self.companion(&input, Companion::Key, Mode::COPY)).transpose()
    }

    /// Where `node` is apply-time by an input: the flag by which a caller accepts other keys.
    pub fn opt_in(&mut self, node: &BoundExpr<'p>) -> Result<Option<String>, Refusal> {
        let Some(behind) = self.input_behind(node) else { return Ok(None) };
        let input = Input::around(&behind)
            .filter(|_| node.scope.caller().is_some())
            .ok_or(Refusal::NoRule)?;
        self.companion(&input, Companion::OptIn, Mode::COPY).map(Some)
    }

    /// Passes a companion that the module reads already.
    pub fn pass_existing(&mut self, fault: &Fault<'p>) -> Result<(), Refusal> {
        use Companion::*;
        let steps = fault.node.provenance(&fault.origin).references;
        for input in steps.iter().flat_map(|step| [Input::at(step), Input::around(step)]).flatten()
        {
            for companion in [SameMembers, ListedKeys, MappedKeys, Key, OptIn] {
                let name = input.name_for(companion);
                let uses = usages_of_variable(input.node.module(), &name);
                if !uses.is_empty()
                    && input.node.scope.caller().is_some()
                    && input.node.scope.passed(&name).is_none()
                {
                    let is_merged = uses.iter().any(|found| {
                        found
                            .parent()
                            .and_then(Expr::as_call)
                            .is_some_and(|call| call.name == "merge")
                    });
                    let companion =
                        if companion == SameMembers && is_merged { MoreMembers } else { companion };
                    return self.pass(&input, companion, &name, Mode::IN_PLACE);
                }
            }
        }
        Err(Refusal::NoRule)
    }

    /// Declares a companion and has the caller pass it. Gives the code that reads it.
    fn companion(&mut self, input: &Input<'p>, companion: Companion, mode: Mode) -> Code {
        let (module, name) = (input.node.module(), input.name_for(companion));
        if module.declaration("variable", &[&name]).is_none() {
            let (_, type_code, default_code) = companion.form();
            let variable = NewVariable {
                name: name.clone(),
                description: companion.description(&input.path),
                type_code: type_code.to_owned(),
                default_code: default_code.to_owned(),
                blocks: Vec::new(),
                beside: Some(input.variable.name().to_owned()),
            };
            self.changes.add_variable(module, variable);
        }
        self.pass(input, companion, &name, mode)?;
        Ok(format!("var.{name}"))
    }

    fn pass(
        &mut self,
        input: &Input<'p>,
        companion: Companion,
        name: &str,
        mode: Mode,
    ) -> Result<(), Refusal> {
        let is_needed = companion == Companion::OptIn || input.node.holds_apply_time();
        let Some(caller) = input.node.scope.caller().filter(|_| is_needed) else {
            return Ok(());
        };
        let written = caller
            .call
            .argument(input.variable.name())
            .filter(|_| caller.call.argument(name).is_none())
            .ok_or(Refusal::NoRule)?;
        let passed = if input.is_whole() {
            input.node.scope.passed(&input.path)
        } else {
            input.node.definition()
        };
        let passed = passed.ok_or(Refusal::NoRule)?;
        let mode = Mode { merged: false, in_place: companion == Companion::MoreMembers, ..mode };
        let code = match companion {
            Companion::MoreMembers | Companion::SameMembers => self.keyed(&passed, mode)?,
            Companion::ListedKeys => self.stand_ins(&passed)?,
            Companion::MappedKeys => self.old_keys(&passed)?,
            Companion::Key => self.stand_in(&passed)?.code(),
            Companion::OptIn => self.opt_in(&passed)?.unwrap_or_else(|| "true".to_owned()),
        };
        let (file, attribute) = (written.file, written.attribute);
        let has_empty_default = input
            .variable
            .argument("default")
            .is_some_and(|default| default.file.slice(default.value().span) == "[]");
        if companion == Companion::MoreMembers && has_empty_default {
            self.changes.replace(
                file,
                Span::new(attribute.span.start, attribute.span.start + attribute.name.len() as u32),
                name,
            );
            self.rewrite(&passed, &code);
            return Ok(());
        }
        if companion == Companion::MoreMembers {
            self.changes.replace(file, attribute.value.span, "[]");
        }
        self.changes.add_argument(
            file,
            caller.call.block(),
            name,
            &wrapped(&code),
            Some(attribute),
        );
        Ok(())
    }

    /// Adds a local for the expression at `user`, whose names are all the module's own.
    pub fn add_local_for(
        &mut self,
        user: &BoundExpr<'p>,
        name: &str,
        code: &str,
    ) -> Result<(), Refusal> {
        let block = user.declaration().ok_or(Refusal::NoRule)?;
        let place = if block.kind() == "locals" {
            LocalPlace::Before(user.argument)
        } else {
            LocalPlace::Above(block)
        };
        let is_known = self
            .added_locals
            .iter()
            .any(|(module, added)| *module == user.module().id && added == name);
        if !is_known {
            self.added_locals.push((user.module().id, name.to_owned()));
            self.changes.add_local(user.module(), place, name, &wrapped(code), None);
        }
        Ok(())
    }
}

/// The inputs that some call in a plan passes an apply-time value.
struct LateInputs(BTreeSet<(ModuleId, String)>);

pub fn is_late_for_another_caller(node: &BoundExpr<'_>) -> bool {
    let Some(input) = Input::at(node).filter(Input::is_whole) else { return false };
    let top = node.scope.plan.top();
    let late = top.studied(|| {
        let mut late = BTreeSet::new();
        top.for_each_scope(&mut |scope| {
            let is_late =
                |name: &&str| scope.passed(name).is_some_and(|passed| passed.holds_apply_time());
            let names = scope.module().declarations_of("variable").map(Declaration::name);
            late.extend(names.filter(is_late).map(|name| (scope.module().id, name.to_owned())));
        });
        LateInputs(late)
    });
    late.0.contains(&(node.module().id, input.path))
}

fn is_list_of_text(value: &Value) -> bool {
    let is_text = |ty: &Type| !ty.is_mapping() && !ty.is_sequence();
    !is_set(value) && value.ty().is_sequence() && value.ty().parts().all(is_text)
}

/// Whether `length` is compared with zero, which duplicates make no difference to.
fn is_tested_for_zero(found: &Usage<'_>, length: &Expr) -> bool {
    let test = found.argument.value().parent_of(length);
    test.is_some_and(|test| matches!(&test.kind, ExprKind::Binary(_, operands) if matches!(operands[1].kind, ExprKind::Number(0.0))))
}
