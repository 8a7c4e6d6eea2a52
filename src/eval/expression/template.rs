//! Strings with interpolations and directives.

use super::{Bindings, Context, Evaluator};
use crate::eval::value::{Marks, OPAQUE_PART, Result, Type, Value, invalid, unknown_from};
use crate::syntax::{TemplateFor, TemplatePart};

const USUAL_LENGTH: usize = 128;

impl Evaluator<'_> {
    pub(super) fn template(&self, parts: &[TemplatePart], bindings: &Bindings) -> Result<Value> {
        let mut text = Text::default();
        for part in parts {
            let value = match part {
                TemplatePart::Literal(literal) => {
                    text.push_known(literal, self.context)?;
                    continue;
                }
                TemplatePart::Interpolation(expr) => self.value(expr, bindings)?,
                TemplatePart::If(directive) => {
                    self.choose(self.value(&directive.condition, bindings)?, |truth| {
                        let parts = if truth { &directive.then } else { &directive.otherwise };
                        self.context.nested(|| self.template(parts, bindings))
                    })?
                }
                TemplatePart::For(directive) => self.repeated(directive, bindings)?,
            };
            text.push(&value, self.context)?;
        }
        Ok(text.finish())
    }

    fn repeated(&self, directive: &TemplateFor, bindings: &Bindings) -> Result<Value> {
        let mut text = Text::default();
        let collection = self.value(&directive.clause.collection, bindings)?;
        let shape =
            self.iterate(&directive.clause, collection, None, bindings, |_, bindings| {
                text.push(
                    &self.context.nested(|| self.template(&directive.body, bindings))?,
                    self.context,
                )
            })?;
        Ok(shape.finish(text.finish()).retyped(Type::String))
    }
}

/// A string that is being put together.
#[derive(Default)]
struct Text {
    /// Up to the first unknown part.
    start: String,
    /// From there on, if it starts like JSON.
    rest: String,
    unknown: Vec<Value>,
    marks: Marks,
}

impl Text {
    fn push(&mut self, part: &Value, context: &Context) -> Result<()> {
        let part = part.convert(&Type::String, context)?;
        self.marks.add(&part.marks.without_assumption());
        if part.as_unknown().is_some() {
            if self.start.trim_start().starts_with(['{', '[']) {
                self.rest.push(OPAQUE_PART);
            }
            self.unknown.push(part);
            return Ok(());
        }
        let text = part.as_str().ok_or_else(|| invalid("only a string can be interpolated"))?;
        self.push_known(text, context)
    }

    fn push_known(&mut self, text: &str, context: &Context) -> Result<()> {
        let length = self.start.len() + self.rest.len();
        let end = if self.unknown.is_empty() { &mut self.start } else { &mut self.rest };
        if self.unknown.is_empty() || !end.is_empty() {
            context.allow_string(length + text.len())?;
            context.spend(Value::size_of_text(text))?;
            end.reserve(text.len().max(USUAL_LENGTH.saturating_sub(end.len())));
            end.push_str(text);
        }
        Ok(())
    }

    fn finish(self) -> Value {
        let Some(unknown) = unknown_from(&self.unknown, Type::String) else {
            return Value::string(self.start).marked(&self.marks);
        };
        // The plan sees past a first unknown part that is only opaque.
        let first = self.unknown.first().filter(|_| unknown.is_apply_time());
        let opaque_prefix = first.and_then(Value::opaque_origin).cloned();
        let unknown = unknown.starting_with(&self.start).not_null().marked(&self.marks);
        let is_json = !self.rest.is_empty() && !unknown.is_apply_time();
        let json_text = is_json.then(|| (self.start + &self.rest).into());
        unknown.with_facts(|it| (it.opaque_prefix, it.json_text) = (opaque_prefix, json_text))
    }
}
