//! Writes an attribute as the argument that it repeats, or as the parts that it is made from.

use super::data_sources::provider_value;
use super::read::{Read, Replacement, traversals_in};
use crate::eval::{BoundExpr, Part, Referent, is_repeated, is_single, step_name};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::{free_binding, identifier};
use crate::rewrite::plan_time::{Deriver, Property};
use crate::rewrite::{Code, FixBuilder, Settings, code, make, place_near};
use crate::semantic::Fuel;
use crate::syntax::{ExprKind, Step, StepKind};

pub fn assemble<'p>(read: &Read<'p>, settings: Settings) -> Result<Replacement<'p>, Decline> {
    let Read { node, format, .. } = read;
    if !format.is_complete() {
        return Err(NotApplicable);
    }
    let code = match (steps_from_attribute(read), format.twin()) {
        (Some(_), Some(twin)) => swapped(read, twin).ok_or(NotApplicable)?,
        (Some(steps), None) => from_instance(read, steps)?,
        (None, Some(twin)) => output_with(read, twin).ok_or(NotApplicable)?,
        (None, None) => {
            let (fuel, made) = (Fuel::default(), template(read, &|it| output_with(read, it))?);
            let deriver = Deriver::new(node, &fuel, settings);
            let is_set = deriver.derive_without_input(node, &Property::NotNullOrEmpty);
            is_set.or(Err(NotApplicable))?.choose(&in_local(read, &made), &Code::of(node))
        }
    };
    check_arguments(read)?;
    Ok(read.replaced_by(code, format.twin().is_some()))
}

/// The arguments that it is made from must be known, or have a form that is.
fn check_arguments(read: &Read<'_>) -> Result<(), Decline> {
    let (source, address) = (&read.source, read.source.block.address());
    for part in &read.format.0 {
        let Part::Attribute(name) = *part else { continue };
        let value = source.attribute(name);
        let written = source.block.argument(name);
        let written =
            written.map(|it| BoundExpr::new(source.scope, it, source.instance.bindings.clone()));
        let has_form =
            || written.as_ref().and_then(Read::at).is_some_and(|it| it.format.is_complete());
        let why = match written {
            // A `for_each` cannot have a sensitive key.
            _ if value.holds_secret() => "is sensitive",
            _ if !value.holds_apply_time() || has_form() => continue,
            Some(_) => "is known only after apply too",
            None => "is generated",
        };
        let attribute = &read.attribute.name;
        return Err(format!("`{address}.{attribute}` follows from `{name}`, which {why}.").into());
    }
    Ok(())
}

/// Where `read` takes the attribute from instances: that step, and those after it.
fn steps_from_attribute<'p>(read: &Read<'p>) -> Option<&'p [Step]> {
    let ExprKind::Traversal(_, steps) = &read.node.expr.kind else { return None };
    let steps = match read.node.reference().map(|it| (it.referent, it.rest)) {
        Some((Referent::Block(call), rest)) if call.kind() == "module" => {
            rest.get(1 + usize::from(is_repeated(call))..)?
        }
        Some((Referent::Block(_) | Referent::Local(_) | Referent::Variable(_), rest)) => rest,
        _ => steps,
    };
    let place = steps.iter().position(|step| step_name(step) == Some(&read.attribute.name))?;
    Some(&steps[place..])
}

/// The traversal of `read`, with `attribute` in the place of its own.
fn swapped(read: &Read<'_>, attribute: &str) -> Option<Code> {
    let (own, later) = steps_from_attribute(read)?.split_first()?;
    let code = Code::before_step(&read.node, own).then_attribute(attribute);
    Some(code.then_steps(&read.node, later)).filter(|code| code.value_at(&read.node).is_some())
}

fn from_instance<'p>(read: &Read<'p>, steps: &'p [Step]) -> Result<Code, Decline> {
    let (node, [own, later @ ..]) = (&read.node, steps) else { return Err(NotApplicable) };
    let ExprKind::Traversal(_, all) = &node.expr.kind else { return Err(NotApplicable) };
    match &all[..all.len() - steps.len()] {
        before if later.is_empty() && !before.iter().any(Step::is_splat) => {
            Ok(in_local(read, &template(read, &|it| swapped(read, it))?))
        }
        [before @ .., splat]
            if splat.is_splat()
                && (later.is_empty() || matches!(splat.kind, StepKind::LegacySplat))
                && !before.iter().any(Step::is_splat) =>
        {
            let instances = Code::before_step(node, splat);
            let each = free_binding(noun(read), &[&Code::before_step(node, own)]);
            let made = template(read, &|it| Some(each.attribute(it)))?;
            Ok(code!("[for _each in _instances : _made]", each, instances, made)
                .then_steps(node, later))
        }
        _ => Err(NotApplicable),
    }
}

/// Where `read` is an output of a module: the one that is written alike, and gives `attribute`.
fn output_with(read: &Read<'_>, attribute: &str) -> Option<Code> {
    let (node, reference) = (&read.node, read.node.reference()?);
    let step = reference.rest.last().filter(|it| step_name(it) == reference.attribute())?;
    let output =
        node.definition().filter(|it| it.declaration().is_some_and(|it| it.kind() == "output"))?;
    let inner = traversals_in(&output).iter().find_map(Read::at)?;
    let wanted = Code::edited(&output, &[(inner.node.expr.span, swapped(&inner, attribute)?)]);
    let alike = output.module().declarations_of("output").find(|other| {
        other.argument("sensitive").is_none()
            && other.argument("value").is_some_and(|it| Code::of_argument(it) == wanted)
    })?;
    Some(Code::before_step(node, step).attribute(alike.name()))
}

fn template(read: &Read<'_>, attribute: &dyn Fn(&str) -> Option<Code>) -> Result<Code, Decline> {
    let piece = |part: &Part| match part {
        Part::Text(text) => Ok(make::string(text)),
        Part::Attribute(name) => attribute(name).ok_or(NotApplicable),
        Part::Provider(value) => provider_value(read, value),
        Part::Rest => Err(NotApplicable),
    };
    Ok(make::template(read.format.0.iter().map(piece).collect::<Result<Vec<_>, _>>()?))
}

/// A local is always evaluated, so an instance that may not exist is read where it was.
fn in_local(read: &Read<'_>, value: &Code) -> Code {
    let (node, attribute) = (&read.node, &read.attribute.name);
    let Some(Referent::Block(block)) = node.reference().map(|it| it.referent) else {
        return value.clone();
    };
    let is_local = node.declaration().is_some_and(|it| it.kind() == "locals")
        && node.argument.value().unwrapped().span == node.expr.span;
    if !is_single(block) || is_local {
        return value.clone();
    }
    let (label, noun) = (identifier(block.name()), noun(read));
    let name = match label.ends_with(noun) {
        true => format!("{label}_{attribute}"),
        false => format!("{label}_{noun}_{attribute}"),
    };
    let comment = format!("The same as {}, but known while planning.", Code::of(node));
    let mut fix = FixBuilder::default();
    let local = fix.ensure_local(node.module(), place_near(node), &name, value, Some(&comment));
    fix.attached_to(&local)
}

/// `policy`, for an `aws_iam_policy`.
fn noun<'a>(read: &'a Read<'_>) -> &'a str {
    read.attribute.schema.rsplit('_').next().unwrap_or_default()
}
