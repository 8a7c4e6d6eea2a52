//! Results that follow from a block's arguments.

use super::{Subject, kubectl};
use crate::eval::expression::call;
use crate::eval::value::{Cause, Value};

/// Nothing where the result is as unknown as any other.
type Model = fn(&Subject<'_, '_>) -> Option<Value>;

pub fn of(schema: &str) -> &'static [(&'static str, Model)] {
    match schema {
        "terraform_data" => &[("id", stored_id), ("output", stored_output)],
        "data.local_file" => &[("content", file_content)],
        "data.kubectl_path_documents" | "data.kubectl_file_documents" => {
            &[("documents", kubectl::documents), ("manifests", kubectl::manifests)]
        }
        _ => &[],
    }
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
