//! What a future caller of a module might pass, by which latent faults are found.
//!
//! Names are all there is to go by. An input is taken as apply-time only where a caller would
//! commonly take it from another resource, so that `--preventive` is not mostly noise.

use std::rc::Rc;

use super::value::{Cause, Origin, Type, Value};
use super::{HelperKind, Inputs, Scope};
use crate::syntax::ExprKind;
use crate::workspace::{Argument, Declaration, Module, Target};

/// The last word of the name of something that a provider assigns.
const ASSIGNED: &[&str] = &["id", "ids", "arn", "arns", "link", "links"];
/// Whose identifiers exist before any plan does.
const LONG_LIVED: &[&str] = &[
    "account",
    "ami",
    "billing",
    "channel",
    "client",
    "customer",
    "image",
    "org",
    "organization",
    "owner",
    "subscription",
    "team",
    "tenant",
    "workspace",
];
/// Words for what people write out by hand.
const WRITTEN_OUT: &[&str] = &[
    "azs", "cidr", "cidrs", "domains", "labels", "names", "ports", "ranges", "regions", "rules",
    "self", "tags", "zones",
];
/// How many wrappers deep an input is followed.
const DEEPEST_WRAPPER: usize = 4;

impl Scope<'_> {
    /// Whether its inputs are those of a future caller.
    pub fn has_hypothetical_caller(self) -> bool {
        self.is_ahead_of_need() && self.caller().is_none()
    }

    /// Whether it is planned only for a future caller, of this module or of one above.
    pub fn is_ahead_of_need(self) -> bool {
        self.plan.world.inputs == Inputs::Hypothetical
    }
}

pub(super) fn input(scope: Scope<'_>, variable: &Declaration, ty: &Type) -> Value {
    let by = |cause| Origin::at(cause, variable.address(), variable.location());
    let ty = &shown_type(variable, ty);
    if let Some(passed) = helper_value(scope.module(), variable, ty, || by(Cause::Hypothetical)) {
        return passed;
    }
    match ty {
        Type::Object(fields) if fields.iter().any(|(name, ty)| is_assigned(name, ty)) => {
            let field = |name: &str, ty: &Type| {
                let cause = if is_assigned(name, ty) { Cause::Hypothetical } else { Cause::Input };
                let name = format!("{}.{name}", variable.address());
                Value::unknown(ty.clone(), &Origin::at(cause, name, variable.location()))
            };
            Value::object(fields.iter().map(|(name, ty)| (name.clone(), field(name, ty))).collect())
        }
        _ if may_be_apply_time(scope, scope.module(), variable, ty, DEEPEST_WRAPPER) => {
            Value::unknown(ty.clone(), &by(Cause::Hypothetical))
        }
        _ => Value::unknown(ty.clone(), &by(Cause::Input)),
    }
}

/// A helper input is there to be passed by whoever needs it.
fn helper_value(
    module: &Module,
    variable: &Declaration,
    ty: &Type,
    origin: impl Fn() -> Rc<Origin>,
) -> Option<Value> {
    let is_named_as = |kind: HelperKind| kind.stem_of(variable.name()).is_some();
    match variable.argument("default")?.value().unwrapped().kind {
        ExprKind::Null => {}
        ExprKind::Bool(false) if is_named_as(HelperKind::StaticKeys) => {
            return Some(Value::bool(true));
        }
        _ => return None,
    }
    let accompanies = |kind: HelperKind| {
        kind.stem_of(variable.name()).is_some_and(|stem| {
            let mut others = module.declarations_of("variable").map(Declaration::name);
            others.any(|other| other != variable.name() && other.starts_with(stem))
        })
    };
    let keys = ["first", "second"];
    match ty {
        Type::Number if is_named_as(HelperKind::Count) => Some(Value::number(keys.len() as f64)),
        Type::Bool if is_named_as(HelperKind::Flag) => Some(Value::bool(true)),
        Type::String if accompanies(HelperKind::Key) => Some(Value::string(variable.name())),
        Type::List(_) if accompanies(HelperKind::ListedKeys) => {
            Some(Value::list(keys.map(Value::string).into()))
        }
        Type::Map(_)
            if is_named_as(HelperKind::ElementsByKey) || accompanies(HelperKind::MappedKeys) =>
        {
            let element = ty.element().cloned().unwrap_or(Type::Any);
            let entry = |key: &str| (key.into(), Value::unknown(element.clone(), &origin()));
            Some(Value::map_of(element.clone(), keys.into_iter().map(entry).collect()))
        }
        _ => None,
    }
}

/// The declared type or, without one, what the default shows it to be.
fn shown_type(variable: &Declaration, ty: &Type) -> Type {
    match (ty, variable.argument("default").map(|default| &default.value().unwrapped().kind)) {
        (Type::Any, Some(ExprKind::Tuple(_))) => Type::list(Type::Any),
        (Type::Any, Some(ExprKind::Object(_))) => Type::map(Type::Any),
        _ => ty.clone(),
    }
}

fn may_be_apply_time(
    scope: Scope<'_>,
    module: &Module,
    variable: &Declaration,
    ty: &Type,
    depth: usize,
) -> bool {
    let name = variable.name();
    // What is apply-time has an input of its own.
    let twins = [HelperKind::ElementsByKey.name_for(name), format!("computed_{name}")];
    if twins.iter().any(|twin| module.declaration("variable", &[twin]).is_some()) {
        return false;
    }
    if is_assigned(name, ty) {
        return true;
    }
    let is_list = matches!(ty, Type::List(_) | Type::Set(_) | Type::Any);
    if !is_list || is_long_lived(name) || name.split('_').any(|word| WRITTEN_OUT.contains(&word)) {
        return false;
    }
    let may_hold_ids = match ty.element() {
        Some(Type::String) => is_described_as_ids(variable),
        Some(Type::Object(fields)) => fields.iter().any(|(name, ty)| is_assigned(name, ty)),
        _ => true,
    };
    if may_hold_ids && !ty.element().is_some_and(is_plain) && is_counted(module, name) {
        return true;
    }
    let is_handed_on = |call: &Declaration| {
        let target = scope.plan.tree.target(&scope.plan.deployment.root, module.id, &[call.name()]);
        let Target::Module(called) = target else { return false };
        let called = scope.plan.tree.module(called);
        call.arguments().iter().filter(|argument| is_just(argument, name)).any(|argument| {
            called.declaration("variable", &[argument.name()]).is_some_and(|inner| {
                let ty = shown_type(inner, &scope.variable_type(inner));
                may_be_apply_time(scope, called, inner, &ty, depth - 1)
            })
        })
    };
    depth > 0 && module.declarations_of("module").any(is_handed_on)
}

/// A map's keys are the caller's own choice, so only text and lists count.
fn is_assigned(name: &str, ty: &Type) -> bool {
    let fits = !is_plain(ty) && !ty.is_mapping() && !ty.element().is_some_and(is_plain);
    let last_word = name.rsplit('_').next().unwrap_or(name);
    fits && ASSIGNED.contains(&last_word) && !is_long_lived(name)
}

fn is_long_lived(name: &str) -> bool {
    name.rsplit('_').nth(1).is_some_and(|word| LONG_LIVED.contains(&word))
        && !name.contains("service_account")
}

fn is_plain(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Number)
}

fn is_described_as_ids(variable: &Declaration) -> bool {
    let description = variable.argument("description").and_then(|text| text.value().as_str());
    let mut words = description.unwrap_or_default().split(|next: char| !next.is_alphanumeric());
    words.any(|word| ["ids", "arns"].iter().any(|plural| word.eq_ignore_ascii_case(plural)))
}

/// Whether the input's length is a number of instances, rather than only compared with one.
fn is_counted(module: &Module, name: &str) -> bool {
    let length = format!("length(var.{name})");
    let counts = |count: Argument<'_>| {
        let mut after = count.file.slice(count.value().span).split(&length).skip(1);
        after.any(|rest| !rest.trim_start().starts_with(['<', '>', '=', '!']))
    };
    module.declaration("variable", &[&format!("{name}_count")]).is_some()
        || module.declarations().iter().filter_map(|block| block.argument("count")).any(counts)
}

fn is_just(argument: &Argument<'_>, variable: &str) -> bool {
    match argument.value().unwrapped().as_reference() {
        Some(("var", [name])) => name.attribute().is_some_and(|name| name == variable),
        _ => false,
    }
}
