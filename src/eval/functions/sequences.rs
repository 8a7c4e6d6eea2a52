//! Functions that measure, join, cut and reorder lists.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::Ty::{Any, List, Number, Ordered, Sequence, Texts};
use super::arguments::{element_type, first_type, integer, items, list_of_texts, text};
use super::sampling::{doubt_on_elements, sample_of};
use super::{Arguments, Function};
use crate::eval::expression::{Context, SAMPLE_LENGTH};
use crate::eval::value::{
    Assumption, Kind, Marks, Range, Result, SequenceKind, Type, Value, if_valid, invalid,
    unknown_from,
};

pub const FUNCTIONS: &[Function] = &[
    Function::handling("length", &[Any], Number, length),
    Function::passing("concat", &[Ordered], concat_type, concat).then_any(Ordered).joining(),
    Function::handling("flatten", &[Any], Any, flatten),
    Function::handling("element", &[Ordered, Number], Any, element)
        .giving(picked_type)
        .maybe_null(),
    Function::passing("one", &[Sequence], one_type, one).maybe_null(),
    Function::passing("slice", &[Ordered, Number, Number], slice_type, slice),
    Function::passing("reverse", &[Sequence], reverse_type, reverse),
    Function::passing("chunklist", &[List, Number], |it| Type::list(it[0].ty()), chunklist),
    Function::handling("sort", &[Texts], Texts, sort),
    Function::spreading("compact", &[Texts], Texts, compact),
    Function::spreading("distinct", &[List], List, distinct).giving(first_type),
    Function::passing("list", &[], |_| List.ty(), legacy_list).then_any(Any).taking_null(),
];

fn length(arguments: &Arguments) -> Result<Value> {
    let (value, context) = (arguments[0].clone().unmasked().closed(), arguments.context);
    let characters = |text: &str| text.graphemes(true).count() as f64;
    let range = match (value.as_str(), value.as_unknown().map(|unknown| &unknown.ty)) {
        (Some(text), _) => {
            context.spend(text.len() / 8)?;
            Range::exactly(characters(text))
        }
        (_, Some(Type::Any)) => return Ok(value.retyped(Type::Number)),
        (_, Some(Type::String)) => {
            let low = value
                .refinements(context)
                .map_or(0.0, |refinements| characters(&refinements.prefix));
            Range { low, ..Range::ANY }
        }
        (_, Some(Type::Bool | Type::Number)) => return Err(invalid("this has no length")),
        (_, None) if value.element_count().is_none() => return Err(invalid("this has no length")),
        _ => value.length_range(context),
    };
    if range.low == range.high {
        return Ok(Value::number(range.low).marked(&value.marks));
    }
    let length = arguments.unknown_by([&value]).ok_or_else(|| invalid("this has no length"))?;
    Ok(length.within(range, context))
}

fn concat(arguments: &Arguments) -> Result<Value> {
    let mut joined = Vec::new();
    for sequence in arguments.values {
        let elements = items(sequence)?;
        arguments.context.spend(elements.len())?;
        joined.extend_from_slice(elements);
    }
    let joined = Value::tuple(joined);
    let list = shared_list_type(arguments.values).map(|ty| joined.convert(&ty, arguments.context));
    Ok(list.map(if_valid).transpose()?.flatten().unwrap_or(joined))
}

fn shared_list_type(values: &[Value]) -> Option<Type> {
    // The type of a tuple is as large as its value.
    if values
        .iter()
        .any(|it| matches!(&it.kind, Kind::Sequence(it) if it.kind == SequenceKind::Tuple))
    {
        return None;
    }

    let lists =
        values.iter().map(|value| Some(value.ty()).filter(|ty| matches!(ty, Type::List(_))));
    Type::unify(&lists.collect::<Option<Vec<_>>>()?)
}

fn concat_type(values: &[Value]) -> Type {
    let element_types = |value: &Value| match (value.ty(), value.element_count()) {
        _ if value.marks.assumed.is_some() => None,
        (Type::Tuple(types), _) => Some(types.to_vec()),
        (Type::List(element), Some(count)) => Some(vec![(*element).clone(); count]),
        _ => None,
    };
    let tuple = || values.iter().map(element_types).collect::<Option<Vec<_>>>();
    let tuple = || tuple().map(|types| Type::Tuple(types.concat().into()));
    shared_list_type(values).or_else(tuple).unwrap_or(Type::Any)
}

fn flatten(arguments: &Arguments) -> Result<Value> {
    if let Some(unknown) = arguments.unknown_argument() {
        return Ok(unknown);
    }
    arguments.items(0)?;
    let mut flat = Flat::default();
    flat.add(&arguments[0], arguments.context)?;
    if flat.apply_time.is_empty() && flat.doubts.len() == flat.elements.len() {
        flat.doubts.iter().for_each(|doubt| flat.marks.assume(doubt));
    }
    Ok(match unknown_from(&flat.apply_time, Type::Any) {
        Some(unknown) => unknown.marked(&flat.marks.without_assumption()),
        None => Value::tuple(flat.elements).marked(&flat.marks),
    })
}

#[derive(Default)]
struct Flat {
    elements: Vec<Value>,
    /// Sequences whose length the plan does not know, and what may be such.
    apply_time: Vec<Value>,
    /// One for each element that is a sample of what may be empty.
    doubts: Vec<Rc<Assumption>>,
    marks: Marks,
}

impl Flat {
    fn add(&mut self, value: &Value, context: &Context) -> Result<()> {
        context.spend(1)?;
        let may_nest =
            value.as_unknown().is_some_and(|it| it.ty == Type::Any || it.ty.is_sequence());
        if may_nest && value.is_apply_time() || value.is_partial_set() && value.holds_apply_time() {
            self.apply_time.push(value.clone());
        } else if may_nest || value.is_partial_set() {
            self.add_opaque(value);
        } else if let Some(elements) = value.items() {
            self.marks.add(&value.marks);
            let earlier = self.apply_time.len();
            for element in doubt_on_elements(elements.to_vec()) {
                self.add(&element, context)?;
            }
            self.apply_time[earlier..].iter_mut().for_each(|it| it.marks.add(&value.marks));
        } else {
            self.elements.push(value.clone());
        }
        Ok(())
    }

    /// However many elements it has, it takes none of the others away.
    fn add_opaque(&mut self, value: &Value) {
        if let Some(sampling) = value.unknown_part().and_then(|opaque| opaque.sampling()) {
            self.marks.add(&value.marks);
            self.marks.assume(&Assumption::new(&sampling.origin, false));
            let sample = sample_of(value, Sequence, SAMPLE_LENGTH);
            self.elements.extend(sample.parts().cloned());
            self.doubts
                .extend(sample.parts().filter(|_| sampling.doubtful).map(|_| Rc::clone(&sampling)));
        }
    }
}

fn element(arguments: &Arguments) -> Result<Value> {
    let (sequence, index) = (&arguments[0], &arguments[1]);
    match arguments.unknown_argument() {
        Some(unknown) if unknown.is_apply_time() || sequence.items().is_none() => Ok(unknown),
        Some(_) => sequence.index(index, arguments.context),
        None => {
            let elements = items(sequence)?;
            let at = integer(index)?.checked_rem_euclid(elements.len() as i64);
            let at = at.ok_or_else(|| invalid("an empty list has no elements"))?;
            Ok(elements[at as usize].clone().marked(&sequence.marks).marked(&index.marks))
        }
    }
}

fn picked_type(values: &[Value]) -> Type {
    match (values[0].ty(), integer(&values[1])) {
        (Type::Tuple(types), Ok(at)) if !types.is_empty() => {
            types[at.rem_euclid(types.len() as i64) as usize].clone()
        }
        _ => element_type(values),
    }
}

fn one(arguments: &Arguments) -> Result<Value> {
    let sequence = &arguments[0];
    match (arguments.items(0)?, &sequence.marks.assumed) {
        ([], _) => Value::null().convert(&element_type(arguments.values), arguments.context),
        ([only], _) => Ok(only.clone()),
        (elements, Some(assumption)) => {
            let element = Value::one_of(elements, &assumption.origin, arguments.context)?;
            Ok(element.unwrap_or_else(Value::null))
        }
        _ => {
            let unknown = arguments.unknown_by([sequence]).filter(|_| sequence.is_set());
            unknown.ok_or_else(|| invalid("there is more than one element"))
        }
    }
}

fn one_type(values: &[Value]) -> Type {
    values[0].ty().parts().next().cloned().unwrap_or(Type::Any)
}

fn slice(arguments: &Arguments) -> Result<Value> {
    let elements = items(&arguments[0])?;
    let mut end = arguments.count(2)?;
    if arguments[0].marks.assumed.is_some() {
        end = end.min(elements.len());
    }
    let elements = elements.get(arguments.count(1)?..end);
    Ok(arguments[0]
        .with_items(elements.ok_or_else(|| invalid("an index is out of range"))?.to_vec()))
}

fn slice_type(values: &[Value]) -> Type {
    match (values[0].ty(), integer(&values[1]), integer(&values[2])) {
        (Type::Tuple(types), Ok(start), Ok(end)) => {
            types.get(start as usize..end as usize).map_or(Type::Any, |it| Type::Tuple(it.into()))
        }
        (list @ Type::List(_), ..) => list,
        _ => Type::Any,
    }
}

fn reverse(arguments: &Arguments) -> Result<Value> {
    Ok(arguments[0].with_items(arguments.items(0)?.iter().rev().cloned().collect()))
}

fn reverse_type(values: &[Value]) -> Type {
    match values[0].ty() {
        Type::Tuple(types) => Type::Tuple(types.iter().rev().cloned().collect()),
        Type::List(element) | Type::Set(element) => Type::List(element),
        _ => Type::Any,
    }
}

fn chunklist(arguments: &Arguments) -> Result<Value> {
    let size = Some(arguments.count(1)?).filter(|size| *size > 0).unwrap_or(usize::MAX);
    let elements = arguments.items(0)?;
    arguments.context.spend(elements.len())?;
    let chunks = elements.chunks(size).map(|chunk| arguments[0].with_items(chunk.to_vec()));
    Ok(Value::list_of(arguments[0].ty(), chunks.collect()))
}

/// Of a partial list, only the length is left.
fn sort(arguments: &Arguments) -> Result<Value> {
    let (list, context) = (&arguments[0], arguments.context);
    context.spend(list.size())?;
    let sorted = match arguments.unknown_by([list]) {
        Some(unknown) => unknown.within(list.length_range(context), context),
        None => {
            let mut texts: Vec<_> = items(list)?.iter().map(text).collect::<Result<_>>()?;
            texts.sort_unstable();
            list_of_texts(texts)
        }
    };
    Ok(sorted.marked(&Marks::within([list])))
}

fn compact(arguments: &Arguments) -> Result<Value> {
    let texts = arguments.items(0)?.iter().filter_map(Value::as_str);
    Ok(list_of_texts(texts.filter(|text| !text.is_empty())))
}

fn distinct(arguments: &Arguments) -> Result<Value> {
    let mut seen = FxHashSet::default();
    let elements = arguments.items(0)?.iter().filter(|element| seen.insert(element.fingerprint()));
    Ok(arguments[0].with_items(elements.cloned().collect()))
}

/// `list("a", "b")`, which Terraform had until 0.15.
fn legacy_list(arguments: &Arguments) -> Result<Value> {
    Value::tuple(arguments.values.to_vec()).convert(&List.ty(), arguments.context)
}
