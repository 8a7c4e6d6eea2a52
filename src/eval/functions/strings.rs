//! Functions of strings.

use unicode_segmentation::UnicodeSegmentation;

use super::Ty::{Bool, Number, Text, Texts};
use super::arguments::{items, list_of_texts, text};
use super::{Arguments, Function};
use crate::eval::value::{Marks, Result, Value};

pub const FUNCTIONS: &[Function] = &[
    of_text("lower", |it| Ok(Value::string(it.text(0)?.to_lowercase()))),
    of_text("upper", |it| Ok(Value::string(it.text(0)?.to_uppercase()))),
    of_text("title", title),
    of_text("chomp", |it| Ok(Value::string(it.text(0)?.trim_end_matches(['\r', '\n'])))),
    of_text("trimspace", |it| Ok(Value::string(it.text(0)?.trim()))),
    of_text("strrev", |it| Ok(Value::string(String::from_iter(it.text(0)?.graphemes(true).rev())))),
    Function::spreading("trim", &[Text, Text], Text, trim),
    Function::spreading("trimprefix", &[Text, Text], Text, |it| {
        stripped(it, |a, b| a.strip_prefix(b))
    }),
    Function::spreading("trimsuffix", &[Text, Text], Text, |it| {
        stripped(it, |a, b| a.strip_suffix(b))
    }),
    Function::handling("startswith", &[Text, Text], Bool, startswith),
    Function::spreading("endswith", &[Text, Text], Bool, |it| {
        Ok(Value::bool(it.text(0)?.ends_with(it.text(1)?)))
    }),
    Function::spreading("strcontains", &[Text, Text], Bool, |it| {
        Ok(Value::bool(it.text(0)?.contains(it.text(1)?)))
    })
    .maybe_null(),
    Function::spreading("substr", &[Text, Number, Number], Text, substr),
    Function::spreading("indent", &[Number, Text], Text, indent),
    Function::spreading("split", &[Text, Text], Texts, split),
    Function::spreading("join", &[Text, Texts], Text, join).then_any(Texts),
];

/// A function from one string to another.
pub const fn of_text(name: &'static str, body: fn(&Arguments) -> Result<Value>) -> Function {
    Function::spreading(name, &[Text], Text, body)
}

fn title(arguments: &Arguments) -> Result<Value> {
    let mut titled = String::new();
    let mut in_word = false;
    for character in arguments.text(0)?.chars() {
        if in_word {
            titled.push(character)
        } else {
            titled.extend(character.to_uppercase())
        }
        in_word = character.is_alphanumeric() || character == '_';
    }
    Ok(Value::string(titled))
}

fn trim(arguments: &Arguments) -> Result<Value> {
    let unwanted: rustc_hash::FxHashSet<_> = arguments.text(1)?.chars().collect();
    Ok(Value::string(arguments.text(0)?.trim_matches(|it| unwanted.contains(&it))))
}

fn stripped(
    arguments: &Arguments,
    strip: for<'a> fn(&'a str, &str) -> Option<&'a str>,
) -> Result<Value> {
    let text = arguments.text(0)?;
    Ok(Value::string(strip(text, arguments.text(1)?).unwrap_or(text)))
}

fn startswith(arguments: &Arguments) -> Result<Value> {
    let (subject, wanted) = (&arguments[0], &arguments[1]);
    let by_prefix = subject.refinements(arguments.context).zip(wanted.as_str()).and_then(
        |(refinements, wanted)| {
            if refinements.prefix.starts_with(wanted) {
                return Some(Value::bool(true));
            } else if refinements.prefix.len() >= wanted.len() {
                return Some(Value::bool(false));
            }
            Some(Value::unknown(Bool.ty(), refinements.opaque_prefix.as_ref()?))
        },
    );
    let verdict = match (by_prefix, arguments.unknown_argument()) {
        (Some(verdict), _) => verdict.marked(&subject.marks),
        (None, Some(unknown)) => unknown,
        (None, None) => Value::bool(text(subject)?.starts_with(text(wanted)?)),
    };
    Ok(verdict.marked(&Marks::within(arguments.values)))
}

fn substr(arguments: &Arguments) -> Result<Value> {
    let characters = arguments.text(0)?.graphemes(true);
    let offset = match arguments.integer(1)? {
        from_end @ ..0 => {
            characters.clone().count().saturating_sub(from_end.unsigned_abs() as usize)
        }
        from_start => from_start as usize,
    };
    let length = arguments.integer(2)?.try_into().unwrap_or(usize::MAX);
    Ok(Value::string(String::from_iter(characters.skip(offset).take(length))))
}

fn indent(arguments: &Arguments) -> Result<Value> {
    let (spaces, text) = (arguments.count(0)?, arguments.text(1)?);
    arguments.context.allow_string(spaces.saturating_mul(text.split('\n').count()))?;
    Ok(Value::string(text.replace('\n', &format!("\n{}", " ".repeat(spaces)))))
}

fn split(arguments: &Arguments) -> Result<Value> {
    let (separator, text) = (arguments.text(0)?, arguments.text(1)?);
    let pieces = text.split(separator).filter(|piece| !piece.is_empty() || !separator.is_empty());
    arguments.context.spend(pieces.clone().count())?;
    Ok(list_of_texts(pieces))
}

fn join(arguments: &Arguments) -> Result<Value> {
    let separator = arguments.text(0)?;
    let lists: Vec<_> = arguments.values[1..].iter().map(items).collect::<Result<_>>()?;
    let texts: Vec<_> = lists.into_iter().flatten().map(text).collect::<Result<_>>()?;
    arguments.context.allow_string(texts.iter().map(|it| it.len() + separator.len()).sum())?;
    Ok(Value::string(texts.join(separator)))
}
