//! The names, descriptions and messages of a [`Companion`].

use super::companion::Companion;
use super::derive::input_path;
use super::question::Question;
use crate::edit::free_name;
use crate::eval::{BoundExpr, Reference, Referent, one_line, step_name};
use crate::syntax::ExprKind;
use crate::workspace::Declaration;

impl Companion<'_, '_> {
    /// Its subject in a sentence.
    fn label(&self) -> String {
        let named = |node: &BoundExpr<'_>| {
            input_path(node).map_or_else(|| one_line(node.text()), |path| path.join("."))
        };
        match self.elements {
            Some(_) => format!(
                "{} of each item of {}",
                self.attribute().unwrap_or("the value".to_owned()),
                named(&self.whole())
            ),
            None => named(&self.subject),
        }
    }

    /// The attribute that it asks about in each element.
    fn attribute(&self) -> Option<String> {
        let mut last = None;
        self.subject.expr.walk(&mut |expr, _| {
            let step = expr.as_reference().and_then(|(_, steps)| step_name(steps.last()?));
            last = last.take().or(step.map(ToString::to_string));
            true
        });
        let looked_up = self
            .subject
            .expr
            .arguments_of("lookup")
            .and_then(|arguments| arguments.get(1)?.as_str());
        looked_up.map(str::to_owned).or(last)
    }

    fn answer_in_words(&self) -> String {
        let label = self.label();
        match &self.question {
            Question::NotNull => format!("whether {label} is set"),
            Question::IsNot(none) if !none.is_empty() => {
                format!("whether {label} is other than {none}")
            }
            Question::IsNot(_) => format!("whether {label} is non-empty"),
            Question::NotNullOrEmpty => format!("whether {label} is set and non-empty"),
            Question::NotEmpty => format!("whether {label} is not empty"),
            Question::Length => format!("the number of items in {label}"),
            Question::Itself => format!("the value of {label}"),
        }
    }

    pub fn description(&self) -> String {
        let words = self.answer_in_words();
        let by_key = if self.elements.is_some() { ", by key or index" } else { "" };
        format!(
            "{}{}{by_key}. Needed only where that is not known until apply.",
            words[..1].to_uppercase(),
            &words[1..]
        )
    }

    pub fn complaint(&self, blamed: &str) -> String {
        format!(
            "{blamed} must {} {}.",
            if self.question == Question::Length { "equal" } else { "say" },
            self.answer_in_words()
        )
    }

    pub fn free_name(&self) -> String {
        let (module, stem) = (self.module(), self.stem());
        let taken = |name: &str| {
            module.declaration("variable", &[name]).is_some() || module.local(name).is_some()
        };
        let names = match (self.elements, &self.question) {
            (Some(_), _) => {
                vec![format!("{stem}_with_{}", self.attribute().unwrap_or("value".to_owned()))]
            }
            (None, Question::Length) => vec![format!("{stem}_count"), format!("{stem}_item_count")],
            (None, Question::NotNull) => vec![format!("has_{stem}"), format!("has_{stem}_set")],
            (None, _) => vec![format!("has_{stem}"), format!("has_non_empty_{stem}")],
        };
        names
            .iter()
            .find(|name| !taken(name))
            .cloned()
            .unwrap_or_else(|| free_name(&names[0], taken))
    }

    /// The name of its subject, or of what the subject is made from.
    fn stem(&self) -> String {
        let whole = self.whole();
        let mut names: Vec<String> = Vec::new();
        for reference in Reference::all_in(self.module(), whole.expr) {
            let name = match reference.referent {
                Referent::Variable(name) | Referent::Local(name) => name.to_string(),
                Referent::Block(block) => {
                    [Some(block.name()), reference.attribute().map(|name| name.as_str())]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join("_")
                }
                _ => continue,
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let joiner = if self.question == Question::Length { "_and_" } else { "_or_" };
        let sieve = match (&whole.expr.kind, whole.expr.as_plain_call()) {
            (ExprKind::For(_), _) => "filtered_",
            (_, Some(("compact", _))) => "non_empty_",
            (_, Some(("distinct" | "toset", _))) => "distinct_",
            _ => "",
        };
        let stem = match input_path(&whole) {
            Some(path) => path.join("_"),
            None if names.len() == 1 => format!("{sieve}{}", names[0]),
            None if names.len() == 2 => names.join(joiner),
            None => whole
                .declaration()
                .filter(|block| block.kind() != "locals")
                .map_or(whole.argument.name(), Declaration::name)
                .to_owned(),
        };
        stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
    }
}
