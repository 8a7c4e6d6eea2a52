//! Functions of objects and maps.

use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

use super::Ty::{Any, Mapping, Sequence, Text, Texts};
use super::arguments::{element_type, items, list_of_texts, text};
use super::{Arguments, Function};
use crate::eval::expression::Shape;
use crate::eval::value::{
    Entries, Kind, Result, Type, Value, if_valid, invalid, is_made_up, unknown_from,
};

pub const FUNCTIONS: &[Function] = &[
    Function::handling("keys", &[Mapping], Any, keys),
    Function::passing("values", &[Mapping], values_type, values),
    Function::handling("lookup", &[Mapping, Text], Any, lookup)
        .then_up_to(1, Any)
        .giving(lookup_type)
        .taking_null()
        .maybe_null(),
    Function::passing("merge", &[], merge_type, merge).then_any(Mapping).taking_null().joining(),
    Function::passing("zipmap", &[Texts, Sequence], zipmap_type, zipmap),
    Function::spreading("transpose", &[Mapping], Any, transpose).giving(|_| lists_by_text()),
    Function::passing("map", &[], |_| Type::map(Type::Any), legacy_map).then_any(Any).taking_null(),
];

fn keys(arguments: &Arguments) -> Result<Value> {
    let mapping = arguments[0].closed();
    let keys = match &mapping.kind {
        Kind::Mapping(known) => known.keys().clone(),
        _ => match mapping.ty() {
            Type::Object(types) if !mapping.is_null() => {
                Value::tuple(types.keys().cloned().map(Value::string).collect())
            }
            Type::Map(_) => return Ok(mapping.retyped(Type::list(Type::String))),
            Type::Any if !mapping.is_chameleon() => return Ok(mapping),
            _ => return Err(invalid("a map is required")),
        },
    };
    arguments.context.spend(keys.size())?;
    Ok(keys.marked(&mapping.marks))
}

fn values(arguments: &Arguments) -> Result<Value> {
    arguments.entries(0)?;
    let mapping = arguments[0].closed();
    let elements = mapping.parts().cloned().collect();
    let values = match mapping.is_map().then(|| mapping.ty()) {
        Some(Type::Map(element)) => Value::list_of((*element).clone(), elements),
        _ => Value::tuple(elements),
    };
    Ok(values.marked(&mapping.marks))
}

fn values_type(values: &[Value]) -> Type {
    match values[0].ty() {
        Type::Map(element) => Type::List(element),
        Type::Object(types) => Type::Tuple(types.values().cloned().collect()),
        _ => Type::Any,
    }
}

fn lookup(arguments: &Arguments) -> Result<Value> {
    let (mapping, key, context) = (&arguments[0], &arguments[1], arguments.context);
    let default = || {
        let default = arguments.values.get(2).map(|default| {
            let converted = if_valid(default.convert(&element_type(arguments.values), context))?;
            Ok(converted.unwrap_or_else(|| default.clone()))
        });
        default.transpose()
    };
    let unknown = [mapping, key].into_iter().filter(|it| it.as_unknown().is_some());
    let (found, uncertainty) = match arguments.unknown_by(unknown) {
        Some(unknown) if unknown.is_apply_time() => return Ok(unknown),
        Some(opaque) => {
            let origin = opaque.opaque_origin().cloned();
            let element =
                if mapping.entries().is_some() { mapping.index(key, context) } else { Ok(opaque) };
            (if_valid(element)?, origin)
        }
        None => {
            let name = text(key)?;
            let is_in_sight = arguments.entries(0)?.contains_key(name);
            let assumed = mapping.marks.assumed.as_ref().filter(|_| !is_in_sight);
            (mapping.entry(name, context)?, assumed.map(|assumption| Rc::clone(&assumption.origin)))
        }
    };
    let result = match (found, uncertainty) {
        (Some(found), None) => found,
        (Some(found), Some(origin)) => {
            default()?.map_or(found.clone(), |it| found.or_else(&it, &origin))
        }
        (None, _) => default()?.ok_or_else(|| invalid("the map has no such key"))?,
    };
    Ok(result.marked(&mapping.marks).marked(&key.marks))
}

fn lookup_type(values: &[Value]) -> Type {
    match (values[0].ty(), values[1].as_str()) {
        (Type::Object(types), Some(name)) => {
            types.get(name).cloned().or_else(|| values.get(2).map(Value::ty)).unwrap_or(Type::Any)
        }
        _ => element_type(values),
    }
}

fn merge(arguments: &Arguments) -> Result<Value> {
    let (mut merged, mut made_up) = (Vec::new(), BTreeMap::<&SmolStr, &Value>::new());
    for (at, _) in arguments.values.iter().enumerate().filter(|(_, it)| !it.is_null()) {
        let entries = arguments.entries(at)?;
        arguments.context.spend(entries.len())?;
        for (key, value) in entries {
            // Made-up keys that are alike stand for keys that are not.
            if !is_made_up(key) {
                merged.push((key, value));
            } else if made_up.get(key).is_none_or(|old| value.is_worse_than(old)) {
                made_up.insert(key, value);
            }
        }
    }
    let merged =
        merged.into_iter().chain(made_up).map(|(key, it)| (key.clone(), it.clone())).collect();
    let rest = arguments.values.iter().rev().find_map(Value::rest);
    let are_maps = arguments.values.iter().all(Value::is_map);
    Ok(match (rest, are_maps.then(|| Type::shared_by(arguments.values))) {
        (Some(rest), _) => Value::open_object(merged, Rc::clone(rest)),
        (_, Some(Type::Map(element))) => Value::map_of((*element).clone(), merged),
        _ => Value::object(merged),
    })
}

fn merge_type(values: &[Value]) -> Type {
    let has_no_type = |value: &Value| value.as_unknown().is_some_and(|it| it.ty == Type::Any);
    if values.iter().any(|value| value.marks.assumed.is_some() || has_no_type(value)) {
        return Type::Any;
    } else if let shared @ Type::Map(_) = Type::shared_by(values) {
        return shared;
    }
    let mut attributes = BTreeMap::new();
    for value in values {
        match (value.ty(), value.entries()) {
            (Type::Object(_) | Type::Map(_), _) if value.is_null() => {}
            (Type::Object(types), _) => attributes.extend((*types).clone()),
            (Type::Map(element), Some(entries)) => {
                attributes.extend(entries.keys().map(|key| (key.clone(), (*element).clone())));
            }
            _ => return Type::Any,
        }
    }
    Type::Object(Rc::new(attributes.into_iter().collect()))
}

fn zipmap(arguments: &Arguments) -> Result<Value> {
    let (keys, elements) = (arguments.items(0)?, arguments.items(1)?);
    if keys.len() != elements.len() || arguments[1].is_set() {
        // An assumed length need not be the true one.
        let unknown = unknown_from(keys, Type::Any).filter(Value::is_apply_time);
        return unknown.ok_or_else(|| invalid("there must be a list of as many values as keys"));
    }
    zipped(keys.iter().zip(elements), arguments.result_type(), arguments)
}

fn zipmap_type(values: &[Value]) -> Type {
    let is_exact = values[0].is_wholly_known() && values[1].marks.assumed.is_none();
    match (values[1].ty(), values[0].items()) {
        (Type::List(element), _) => Type::Map(element),
        (Type::Tuple(types), Some(keys)) if is_exact => {
            let names = keys.iter().filter_map(Value::as_str).map(SmolStr::new);
            Type::Object(Rc::new(names.zip(types.iter().cloned()).collect()))
        }
        _ => Type::Any,
    }
}

fn zipped<'a>(
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
    ty: Type,
    arguments: &Arguments,
) -> Result<Value> {
    let mut shape = Shape::default();
    let mut entries = Vec::new();
    for (key, value) in pairs {
        entries.extend(shape.key(key, arguments.context)?.map(|key| (key, value.clone())));
    }
    let entries = Entries::from_iter(entries);
    let Type::Map(element) = &ty else { return Ok(shape.finish(Value::object(entries))) };
    let map = shape.finish(Value::map_of((**element).clone(), entries));
    Ok(if map.is_apply_time() { map.retyped(ty) } else { map })
}

/// `map("a", 1, "b", 2)`, which Terraform had until 0.15.
fn legacy_map(arguments: &Arguments) -> Result<Value> {
    let (pairs, []) = arguments.values.as_chunks() else {
        return Err(invalid("a key has no value"));
    };
    let object = zipped(pairs.iter().map(|[key, value]| (key, value)), Type::Any, arguments)?;
    object.convert(&Type::map(Type::Any), arguments.context)
}

fn transpose(arguments: &Arguments) -> Result<Value> {
    arguments.entries(0)?;
    let lists = arguments[0].convert(&lists_by_text(), arguments.context)?;
    let mut keys_by_element = BTreeMap::<&str, Vec<SmolStr>>::new();
    for (key, list) in lists.entries().into_iter().flatten() {
        for element in items(list)? {
            keys_by_element.entry(text(element)?).or_default().push(key.clone());
        }
    }
    let entries = keys_by_element.into_iter().map(|(it, keys)| (it.into(), list_of_texts(keys)));
    Ok(Value::map_of(Type::list(Type::String), entries.collect()))
}

fn lists_by_text() -> Type {
    Type::map(Type::list(Type::String))
}
