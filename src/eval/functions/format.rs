//! `format` and `formatlist`.

use super::Ty::{Any, Text, Texts};
use super::arguments::{if_typed, integer, number, text};
use super::encoding::to_json;
use super::{Arguments, Function};
use crate::eval::expression::Context;
use crate::eval::value::{Assumption, Marks, Result, Type, Value, invalid, unknown_from};

pub const FUNCTIONS: &[Function] = &[
    Function::handling("format", &[Text], Text, format).then_any(Any).taking_null(),
    Function::handling("formatlist", &[Text], Texts, formatlist)
        .then_any(Any)
        .taking_null()
        .sampling(),
];

fn format(arguments: &Arguments) -> Result<Value> {
    arguments.context.spend_on(arguments.values)?;
    let result = match arguments.unknown_by(arguments.values) {
        Some(unknown) if !arguments.context.has_refinements() => {
            unknown.retyped(if_typed(arguments.values, Type::String))
        }
        Some(unknown) => {
            let literal = arguments[0].as_str().and_then(|spec| spec.split_once('%'));
            let opaque_prefix = arguments[0].opaque_origin().cloned();
            let unknown = unknown.starting_with(literal.map_or("", |(literal, _)| literal));
            unknown.with_facts(|refinements| refinements.opaque_prefix = opaque_prefix)
        }
        None => formatted(arguments.text(0)?, &arguments.values[1..], arguments.context)?,
    };
    Ok(result.marked(&Marks::within(arguments.values)))
}

fn formatlist(arguments: &Arguments) -> Result<Value> {
    let (spec, operands, context) = (&arguments[0], &arguments.values[1..], arguments.context);
    let mut marks = Marks::within(arguments.values);
    let may_be_list =
        |it: &Value| it.as_unknown().is_some_and(|it| it.ty == Type::Any || it.ty.is_sequence());
    let unmeasured = operands.iter().filter(|it| may_be_list(it) || it.is_partial_set());
    if let Some(unknown) =
        arguments.unknown_by(unmeasured.chain(spec.is_apply_time().then_some(spec)))
    {
        match unknown.opaque_origin().filter(|_| !operands.iter().any(may_be_list)) {
            Some(origin) => marks.assume(&Assumption::new(origin, false)),
            None => return Ok(unknown.marked(&marks)),
        }
    }
    let lists = operands.iter().filter(|operand| operand.items().is_some());
    lists.clone().for_each(|list| marks.add(&list.marks));
    let mut lengths = lists.filter_map(Value::element_count);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err(invalid("the lists must be equally long"));
    }
    let line = |at: usize| {
        let row = operands.iter().map(|it| it.items().map_or(it, |items| &items[at]).clone());
        let row: Vec<_> = row.collect();
        context.spend(1 + row.len())?;
        match unknown_from(row.iter().chain([spec]), Type::String) {
            Some(unknown) => Ok(unknown.not_null()),
            None => formatted(text(spec)?, &row, context),
        }
    };
    Ok(Value::list_of(Type::String, (0..length).map(line).collect::<Result<_>>()?).marked(&marks))
}

fn formatted(mut spec: &str, operands: &[Value], context: &Context) -> Result<Value> {
    let mut output = String::new();
    let (mut next, mut used) = (0, 0);
    while let Some((literal, rest)) = spec.split_once('%') {
        output.push_str(literal);
        if let Some(rest) = rest.strip_prefix('%') {
            output.push('%');
            spec = rest;
            continue;
        }
        let verb;
        (verb, spec) = Verb::parse(rest).ok_or_else(|| invalid("the format is not valid"))?;
        let at = verb.position.unwrap_or(next);
        let operand = operands.get(at).ok_or_else(|| invalid("the format needs more arguments"))?;
        context.allow_string(
            output.len().saturating_add(verb.width.max(verb.precision.unwrap_or(0))),
        )?;
        output.push_str(&verb.padded(verb.written(operand, context)?));
        next = at + 1;
        used = used.max(next);
    }
    if used < operands.len() {
        return Err(invalid("the format does not use all its arguments"));
    }
    let output = Value::string(output + spec);
    context.spend(output.size())?;
    Ok(output)
}

/// `%-08.2[1]f`
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    /// The verb at the start of `text`, which follows a `%`, and the text after it.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let end = text.find(|it: char| it.is_ascii_alphabetic())?;
        let (options, letter) = (&text[..end], text[end..].chars().next()?);
        let (options, position) = match options.split_once('[') {
            Some((options, position)) => {
                (options, Some(position.strip_suffix(']')?.parse::<usize>().ok()?.checked_sub(1)?))
            }
            None => (options, None),
        };
        let sizes = options.trim_start_matches(['0', '#', '-', '+', ' ']);
        let size = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse().ok() };
        let (width, precision) = match sizes.split_once('.') {
            Some((width, precision)) => (size(width)?, Some(size(precision)?)),
            None => (size(sizes)?, None),
        };
        let flags = &options[..options.len() - sizes.len()];
        Some((Self { flags, width, precision, position, letter }, &text[end + 1..]))
    }

    fn written(&self, operand: &Value, context: &Context) -> Result<String> {
        let as_text = |ty| {
            Ok(text(&operand.convert(&ty, context)?.convert(&Type::String, context)?)?.to_owned())
        };
        let as_number = || operand.convert(&Type::Number, context);
        let shortened = || {
            let whole: String = as_text(Type::String)?;
            Ok(String::from_iter(whole.chars().take(self.precision.unwrap_or(usize::MAX))))
        };
        match self.letter {
            'v' if self.flags.contains('#') || operand.as_str().is_none() => {
                to_json(operand, context)
            }
            'v' => as_text(Type::String),
            's' => shortened(),
            'q' => to_json(&Value::string(shortened()?), context),
            't' => as_text(Type::Bool),
            'd' | 'b' | 'o' | 'x' | 'X' => Ok(self.whole(integer(&as_number()?)?)),
            'f' | 'e' | 'E' | 'g' | 'G' => Ok(self.fractional(number(&as_number()?)?)),
            _ => Err(invalid("the format is not valid")),
        }
    }

    fn whole(&self, number: i64) -> String {
        let size = number.unsigned_abs();
        let digits = match self.letter {
            'b' => format!("{size:b}"),
            'o' => format!("{size:o}"),
            'x' => format!("{size:x}"),
            'X' => format!("{size:X}"),
            _ => size.to_string(),
        };
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        self.signed(number < 0, &(zeros + &digits))
    }

    fn fractional(&self, number: f64) -> String {
        let (size, places) = (number.abs(), self.precision.unwrap_or(6).min(u8::MAX.into()));
        let digits = match self.letter {
            'f' => format!("{size:.places$}"),
            'e' | 'E' => {
                let scientific = format!("{size:.places$e}");
                let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
                format!("{digits}{}{:+03}", self.letter, exponent.parse().unwrap_or(0))
            }
            _ => size.to_string(),
        };
        self.signed(number < 0.0, &digits)
    }

    /// Zeros that pad a number go after its sign.
    fn signed(&self, is_negative: bool, digits: &str) -> String {
        let flagged = ["+", " "].into_iter().find(|sign| self.flags.contains(sign));
        let sign = if is_negative { "-" } else { flagged.unwrap_or("") };
        let has_zeros = self.flags.contains('0') && !self.flags.contains('-');
        let zeros =
            if has_zeros { self.width.saturating_sub(sign.len() + digits.len()) } else { 0 };
        [sign, &"0".repeat(zeros), digits].concat()
    }

    fn padded(&self, text: String) -> String {
        let filler = if self.flags.contains('0') { "0" } else { " " };
        let padding = filler.repeat(self.width.saturating_sub(text.chars().count()));
        if self.flags.contains('-') { text + &padding } else { padding + &text }
    }
}
