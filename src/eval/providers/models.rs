//! Results that follow from a block's arguments.

use super::facts::{self, Size};
use super::{Subject, kubectl};
use crate::eval::expression::{call, sample};
use crate::eval::value::{Cause, Type, Value};

/// Nothing where the result is as unknown as any other.
type Model = fn(&Subject<'_, '_>) -> Option<Value>;

pub fn of(schema: &str) -> &'static [(&'static str, Model)] {
    match schema {
        "terraform_data" => &[("id", stored_id), ("output", stored_output)],
        "aws_acm_certificate" => &[("domain_validation_options", validation_options)],
        "data.local_file" => &[("content", file_content)],
        "data.kubectl_path_documents" | "data.kubectl_file_documents" => {
            &[("documents", kubectl::documents), ("manifests", kubectl::manifests)]
        }
        _ => &[],
    }
}

/// Longer lists than this are left to one placeholder.
const LONGEST_SIMULATED: f64 = 1000.0;

/// A computed list with the length that it will have. A shuffle starts over when it runs out.
pub fn simulated_list(subject: &Subject<'_, '_>, name: &str) -> Option<Value> {
    let length = match facts::size(subject.block, name)? {
        Size::Fixed(length) => length,
        Size::LengthOf(list) => subject.argument(list)?.element_count()?,
        Size::Argument(number) => {
            let number =
                subject.argument(number)?.convert(&Type::Number, &subject.scope.plan.context);
            number.ok()?.as_number().filter(|it| *it <= LONGEST_SIMULATED)? as usize
        }
    };
    let elements = match subject.others.schema.name.as_str() {
        "random_shuffle" => {
            subject.argument("input")?.items()?.iter().cycle().take(length).cloned().collect()
        }
        _ => (0..length)
            .map(|place| {
                subject.others.unknown(&format!("{name}[{place}]"), Type::Any, Cause::Unread)
            })
            .collect(),
    };
    Some(Value::list(elements))
}

fn stored_id(subject: &Subject<'_, '_>) -> Option<Value> {
    Some(super::result(subject.others, "id").not_null())
}

fn stored_output(subject: &Subject<'_, '_>) -> Option<Value> {
    let Some(input) = subject.argument("input") else { return Some(Value::null()) };
    let pending = subject.others.cause == Cause::Computed;
    Some(if pending {
        subject.others.unknown("output", input.ty(), Cause::Computed)
    } else {
        input
    })
}

fn file_content(subject: &Subject<'_, '_>) -> Option<Value> {
    let name = subject.argument("filename").filter(|_| !subject.others.cause.is_apply_time())?;
    call("file", vec![name], &subject.scope.plan.context).ok().filter(Value::is_wholly_known)
}

/// For validation by DNS, the provider plans one element for each domain, with only its name known.
fn validation_options(subject: &Subject<'_, '_>) -> Option<Value> {
    let method = subject.argument("validation_method")?;
    let domain = subject.argument("domain_name").filter(|name| !name.holds_apply_time())?;
    let is_read = method.as_str().is_some() && !method.holds_placeholder();
    if method.holds_apply_time() || is_read && method.as_str() != Some("DNS") {
        return None;
    }
    // It plans none of the other names if one of them is unknown.
    let more = subject.argument("subject_alternative_names").filter(|it| !it.holds_apply_time());
    let more = more.unwrap_or_else(|| Value::tuple(Vec::new())).unmasked();
    // `["${var.names}"]`, left over from 0.11, is an error of another kind.
    if more.parts().any(|name| name.element_count().is_some()) {
        return Some(subject.others.unknown("domain_validation_options", Type::Any, Cause::Unread));
    }
    let mut domains = vec![domain];
    domains.extend(sample(&more).parts().map(|name| name.retyped(Type::String)));
    let option = |(at, domain): (usize, &Value)| {
        let record = |name: &str| {
            let path = format!("domain_validation_options[{at}].{name}");
            (name.into(), subject.others.unknown(&path, Type::String, subject.others.cause))
        };
        let records = ["resource_record_name", "resource_record_type", "resource_record_value"];
        let entries = records.map(record).into_iter();
        Value::object(entries.chain([("domain_name".into(), domain.clone())]).collect())
    };
    let options: Vec<_> =
        Value::set_of(Type::String, domains).parts().enumerate().map(option).collect();
    let options = Value::set_of(Type::shared_by(&options), options);
    Some(match more.sampling() {
        Some(assumption) => options.assuming(&assumption),
        None => options,
    })
}
