//! Values that the plan knows and tffix does not, alone and beside apply-time ones.

use std::rc::Rc;

use super::{OLD, context, evaluated};
use crate::eval::value::{Cause, Origin, OtherAttributes, Type, Value};
use crate::workspace::Version;

#[derive(Debug)]
struct Computed(Value);

impl OtherAttributes for Computed {
    fn get(&self, _name: &str) -> Value {
        self.0.clone()
    }

    fn whole(&self) -> Value {
        self.0.clone()
    }
}

/// `opaque`, `name` or `name?` for what is unknown as a whole, and otherwise the value.
fn outcome(text: &str, version: Version) -> String {
    let unknown = |name, ty, cause| (name, Value::unknown(ty, &Origin::unplaced(cause, name)));
    let id = unknown("id", Type::String, Cause::Computed);
    let configured = [("name".into(), Value::string("web"))].into_iter().collect();
    let names = [
        ("resource", Value::open_object(configured, Rc::new(Computed(id.1.clone())))),
        id,
        unknown("guess", Type::String, Cause::Guessed),
        unknown("any", Type::Any, Cause::Input),
        unknown("flag", Type::Bool, Cause::Input),
        unknown("text", Type::String, Cause::Input),
        unknown("inputs", Type::list(Type::String), Cause::Input),
        unknown("read", Type::list(Type::String), Cause::Unread),
    ];
    let value = evaluated(text, &names, &context(version, None));
    let value = value.unwrap_or_else(|error| panic!("{text}: {error:?}"));
    match value.as_unknown() {
        Some(_) if !value.is_apply_time() => "opaque".into(),
        Some(it) => {
            format!("{}{}", it.origin.name, if value.marks.is_doubtful() { "?" } else { "" })
        }
        None => value.to_string(),
    }
}

fn assert_outcomes(cases: &[(&str, &str)]) {
    let found =
        cases.iter().map(|(text, expected)| (text, outcome(text, Version::CURRENT), expected));
    let wrong: Vec<_> = found.filter(|(_, found, expected)| found != **expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_opaque_is_never_apply_time() {
    assert_outcomes(&[
        ("length(try({ a = text }, {}))", "1"),
        ("length(try([any.x], []))", "opaque"),
        ("can(any.x)", "opaque"),
        ("compact([text, \"a\"])", "opaque"),
        ("length(toset([text, \"a\"]))", "opaque"),
        ("[for s in toset([text, \"a\"]) : s]", "opaque"),
        ("length({ (text) = id })", "opaque"),
        ("length(flatten([any, id]))", "opaque"),
        ("flag ? 1 : 1", "1"),
        ("flag ? 1 : 0", "opaque"),
        ("\"${text}-${id}\" != \"\"", "opaque"),
        ("try(text, id)", "opaque"),
        ("provider::aws::arn_parse(\"a\")", "opaque"),
        ("file(\"no/such/file\")", "opaque"),
        ("file(\"src\")", "opaque"),
    ]);
}

#[test]
fn the_most_certain_cause_is_blamed() {
    assert_outcomes(&[
        ("join(\",\", [text, guess, id])", "id"),
        ("format(\"%s%s\", flag ? id : \"\", id)", "id"),
        ("length(toset([text, id]))", "id"),
        ("provider::aws::arn_parse(id)", "id"),
        ("templatefile(\"no/such/file\", { a = id })", "id"),
        ("any[id]", "id"),
        ("uuid()", "uuid()"),
    ]);
}

#[test]
fn logic_follows_the_version() {
    for (text, current, old) in [
        ("flag && false", "false", "false"),
        ("flag && id != null", "id?", "id"),
        ("id == null || flag", "id?", "id"),
    ] {
        assert_eq!([outcome(text, Version::CURRENT), outcome(text, OLD)], [current, old], "{text}");
    }
}

#[test]
fn an_opaque_choice_gives_the_worse_result() {
    assert_outcomes(&[
        ("flag ? id : \"a\"", "id?"),
        ("flag ? id : lower(id)", "id"),
        ("length(flag ? [id] : [])", "opaque"),
        ("compact(flag ? [id] : [])", "id?"),
        ("(flag ? { a = id, b = \"\" } : { a = \"\", b = id }).a", "id?"),
        ("flag ? [][0] : 1", "opaque"),
        ("coalesce(text, id)", "id?"),
        ("coalesce(id, text)", "id"),
        ("compact(coalescelist(inputs, [id]))", "id?"),
        ("try(any.x, id)", "id?"),
        ("lookup(any, \"a\", id)", "id?"),
        ("{ a = id, b = id }[text]", "id"),
        ("{ a = id, b = \"\" }[text]", "id?"),
        ("lookup({ a = id }, text, \"\")", "id?"),
        ("element([id, id], any)", "id"),
        ("alltrue([flag, id == \"\"])", "id?"),
        ("contains([text, id], \"a\")", "id?"),
    ]);
}

#[test]
fn an_opaque_collection_is_sampled() {
    assert_outcomes(&[
        ("compact([for s in inputs : id])", "id?"),
        ("compact([for s in read : id])", "id"),
        ("compact([for s in [for s in toset([text, \"a\"]) : s] : id])", "id"),
        ("compact([for s in [1] : id if flag])", "id?"),
        ("{ for s in read : id => s }", "id"),
        ("{ for s in [1] : id => s if flag }", "id?"),
        ("{ for s in read : s => id }[\"a\"]", "id"),
        ("[for s in read : id][7]", "id"),
        ("keys({ for s in read : s => id })", "opaque"),
        ("[for s in read : { a = 1, b = id }][0].a", "opaque"),
        ("[for s in read : [][0]]", "opaque"),
        ("compact(concat(inputs, [id]))", "id"),
        ("compact(concat(flag ? [guess] : [], [id]))", "id"),
        ("compact(flatten([flag ? [id] : [], any]))", "id?"),
        ("length(concat(any, [id]))", "opaque"),
        ("merge(any, { a = id }).a", "id"),
        ("merge(any, { a = id }).b", "opaque"),
        ("merge([for s in read : { (s) = id }]...)[text]", "id"),
        ("zipmap(read, [id, id, id])[\"a\"]", "id"),
        ("jsonencode(setproduct(inputs, [id]))", "id?"),
        ("compact(slice([id], 0, any))", "id?"),
        ("compact(formatlist(\"%s%s\", read, id))", "id"),
    ]);
}

#[test]
fn doubt_about_elements_outlasts_a_function() {
    let list = "[for s in read : s if s != \"\"]";
    let map = "{ for s in read : s => [s] if s != \"\" }";
    for (collection, expected) in [
        (format!("keys(transpose({map}))"), "id?"),
        (format!("values({map})"), "id?"),
        (format!("merge({map}, {{}})"), "id?"),
        (format!("zipmap({list}, {list})"), "id?"),
        (format!("distinct(compact(sort({list})))"), "id?"),
        (format!("flatten({list})"), "id?"),
        (format!("flatten([{list}, []])"), "id?"),
        (format!("toset(reverse(concat({list}, {list})))"), "id?"),
        (format!("setsubtract({list}, [])"), "id?"),
        (format!("flatten([{list}, \"a\"])"), "id"),
        (format!("concat({list}, [\"a\"])"), "id"),
        (format!("concat({list}, read)"), "id"),
        ("distinct(read)".to_owned(), "id"),
    ] {
        assert_outcomes(&[(&format!("compact([for s in {collection} : id])"), expected)]);
    }
}

#[test]
fn an_open_object_has_attributes_out_of_sight() {
    assert_outcomes(&[
        ("resource.name", "\"web\""),
        ("lookup(resource, \"arn\", null)", "id"),
        ("merge(resource, { a = 1 }).arn", "id"),
        ("try(resource, null)", "id"),
        ("convert(resource, object({ name = string, arn = string })).arn", "id"),
        ("length(resource)", "opaque"),
        ("keys(resource)", "opaque"),
        ("length([for value in resource : value])", "opaque"),
    ]);
}

#[test]
fn a_constraint_fills_in_defaults() {
    let ty = "list(object({ a = optional(string, \"d\"), b = optional(object({ c = optional(number, 1) }), {}) }))";
    assert_outcomes(&[
        (&format!("convert([{{ a = null }}], {ty})"), "[{ a = \"d\", b = { c = 1 } }]"),
        (&format!("convert([{{ a = id }}], {ty})[0].a != null"), "true"),
        (&format!("convert(toset([{{ a = id }}, {{ a = 1 }}]), {ty})"), "id"),
        ("convert([1, \"a\"], \"list\")", "[\"1\", \"a\"]"),
    ]);
}

#[test]
fn a_secret_stays_one() {
    assert_outcomes(&[
        ("issensitive(toset([sensitive(\"a\")]))", "true"),
        ("issensitive({ a = sensitive(\"a\") })", "false"),
        ("issensitive({ for k, v in sensitive({ a = 1 }) : k => v })", "true"),
        ("[upper(nonsensitive(sensitive(\"a\")))]", "[(sensitive)]"),
    ]);
}

#[test]
fn json_keeps_its_shape_around_an_opaque_string() {
    assert_outcomes(&[
        (r#"jsondecode("{\"a\": [\"x-${text}\", 1], \"b\": 2}").b"#, "2"),
        (r#"length(jsondecode(" [\"x-${text}\", \"${text}\"]"))"#, "2"),
        (r#"jsondecode("[\"x-${text}\"]")[0]"#, "opaque"),
        (r#"jsondecode("[\"x-${text}\"]")[0] == "y""#, "false"),
        (r#"jsondecode("[{\"${text}\": 1}, 2]")[1]"#, "2"),
        (r#"length(jsondecode("{\"${text}\": 1, \"b\": 2}"))"#, "opaque"),
        (r#"length(jsondecode("[${text}]"))"#, "opaque"),
        (r#"length(jsondecode(flag ? "[\"${text}\"]" : "[]"))"#, "opaque"),
        (r#"length(jsondecode(flag ? "[\"${text}\"]" : "[\"${text}\", 1]"))"#, "opaque"),
        (r#"length(jsondecode(trimspace("[\"${text}\"]")))"#, "opaque"),
        (r#"length(jsondecode("[\"${text}\", \"${id}\"]"))"#, "id"),
    ]);
}
