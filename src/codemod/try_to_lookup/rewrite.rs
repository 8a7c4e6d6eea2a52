//! Writes a `try` or `can` as code that has the same result and keeps what is known of it.
//!
//! A plain conditional will seldom do: it converts both results to one type, or fails to.

use super::form::{Defaults, Form, Shape};
use crate::codemod::code::{branch, free_binding, operand};
use crate::eval::value::Type;
use crate::eval::{BoundExpr, one_line, step_name};
use crate::syntax::{ExprKind, Span, Step, StepKind, is_identifier, object_key, quote};
use crate::workspace::Version;

/// Functions whose result is known in full or not at all, so that a `try` around them loses nothing.
const DECODERS: [&str; 3] = ["jsondecode", "yamldecode", "csvdecode"];
const CONVERTERS: [&str; 5] = ["tostring", "tonumber", "tobool", "split", "regex"];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Idiomatic,
    /// Leaves it to `can` whether an attempt succeeds, where the source does not tell.
    General,
}

#[derive(PartialEq)]
pub struct Rewrite {
    pub code: String,
    pub risks: Vec<String>,
}

pub struct Rewriter<'a, 'p> {
    call: &'a BoundExpr<'p>,
    style: Style,
    /// Some root runs a version in which `try` and `can` are unknown if they refer to any unknown.
    legacy: bool,
    risks: Vec<String>,
}

impl<'a, 'p> Rewriter<'a, 'p> {
    pub fn rewrite(call: &'a BoundExpr<'p>, style: Style) -> Option<Rewrite> {
        let legacy = call.scope.plan.deployment.root.version < Version::new(1, 6, 0);
        let mut rewriter = Self { call, style, legacy, risks: Vec::new() };
        let written = call.expr.as_call()?;
        let attempts: Vec<_> =
            written.arguments.iter().map(|expr| call.child(expr).unwrapped()).collect();
        let code = match (&*written.name, &attempts[..]) {
            ("can", [attempt]) => rewriter.test(attempt)?,
            _ => rewriter.first_of(&attempts)?,
        };
        Some(Rewrite { code, risks: rewriter.risks })
    }

    fn first_of(&mut self, attempts: &[BoundExpr<'p>]) -> Option<String> {
        let reached = attempts.iter().position(|attempt| Path::of(attempt).is_settled());
        let attempts = &attempts[..reached.map_or(attempts.len(), |last| last + 1)];
        let (last, earlier) = attempts.split_last()?;
        let is_sure = Form::of(last).sure;
        let merged =
            if is_sure { merged(earlier, Some(last.text())) } else { merged(attempts, None) };
        if let Some(code) = merged.or_else(|| self.as_list(attempts)) {
            return Some(code);
        }
        if !is_sure {
            // The last attempt may not be evaluated early, and must still fail when all do. A tuple
            // among the arguments keeps `concat` from converting the others.
            let options =
                attempts.iter().map(|attempt| self.option(attempt)).collect::<Option<Vec<_>>>()?;
            return Some(format!("concat({}, [])[0]", options.join(", ")));
        }
        earlier
            .iter()
            .rev()
            .try_fold(last.text().to_owned(), |fallback, attempt| self.or_else(attempt, &fallback))
    }

    /// `try(tolist(x), [x])`, which a splat does too, for any `x` but null.
    fn as_list(&self, attempts: &[BoundExpr<'p>]) -> Option<String> {
        let [converted, wrapped] = attempts else { return None };
        let [value] = &converted.expr.as_call().filter(|call| call.name == "tolist")?.arguments[..]
        else {
            return None;
        };
        let value = converted.child(value);
        let is_present = !Form::of(&value).nullable || value.scope.caller().is_none();
        let applies = self.style == Style::Idiomatic
            && is_present
            && wrapped.text() == format!("[{}]", value.text());
        applies.then(|| format!("tolist({}[*])", operand(value.text())))
    }

    fn or_else(&mut self, attempt: &BoundExpr<'p>, fallback: &str) -> Option<String> {
        if let Some(code) = self.read(&Path::of(attempt), fallback) {
            return Some(code);
        }
        let is_single = matches!(&attempt.expr.kind, ExprKind::Tuple(items) if items.len() == 1);
        if !is_all_or_nothing(attempt) && (fallback == "null" || (is_single && fallback == "[]")) {
            return Some(format!(
                "{} ? {} : {fallback}",
                self.test(attempt)?,
                branch(attempt.text())
            ));
        }
        // A fallback that was written here in the same form needs no `concat` of its own.
        let later =
            fallback.strip_prefix("concat(").filter(|_| !self.call.text().contains(fallback));
        let later = later.map_or_else(|| format!("[{fallback}])[0]"), str::to_owned);
        Some(format!("concat({}, {later}", self.option(attempt)?))
    }

    /// A list of the attempt's result, which is empty if it fails.
    fn option(&mut self, attempt: &BoundExpr<'p>) -> Option<String> {
        let code = attempt.text();
        if !is_all_or_nothing(attempt) {
            return Some(format!("{} ? [{code}] : []", self.test(attempt)?));
        }
        if !self.legacy {
            return Some(format!("try([{code}], [])"));
        }
        let call = attempt.expr.as_call().filter(|call| DECODERS.contains(&&*call.name))?;
        let text = attempt.child(call.arguments.first()?);
        let text = Form::of(&text).sure.then(|| operand(text.text()))?;
        self.risks.push(format!(
            "The test of whether `{}` is a string is sensitive if any part of it is.",
            one_line(&text)
        ));
        Some(format!("{text} == format(\"%v\", {text}) ? try([{code}], []) : []"))
    }

    /// What `path` leads to, or else `fallback`.
    fn read(&mut self, path: &Path<'p>, fallback: &str) -> Option<String> {
        let (first, later) = path.steps.split_first().filter(|_| !path.has_splat())?;
        if path.open_steps() == 1 && !later.is_empty() && path.form.sure && !path.form.nullable {
            let tail = path.node.file().slice(Span::new(first.span.end, path.node.expr.span.end));
            return Some(self.element_of_each(path.start, &path.form, first, tail, fallback));
        }
        let by_types =
            (path.steps.len() <= 2 || self.legacy).then(|| self.chain(path, path.steps, fallback));
        by_types.flatten().or_else(|| {
            let last = path.steps.last().filter(|last| self.may_list_keys(path, last))?;
            let (container, key) = (text_before(&path.node, last), self.binding("key"));
            let entries = format!(
                "{{ for {key} in try(keys({container}), []) : {key} => {container}[{key}] }}"
            );
            Some(format!("lookup({entries}, {}, {fallback})", self.key(last)))
        })
    }

    fn may_list_keys(&self, path: &Path<'p>, last: &'p Step) -> bool {
        let is_name = step_name(last).is_some() || !self.is_position(last);
        is_name && !self.legacy && self.style == Style::Idiomatic && !path.has_splat()
    }

    /// Takes `steps` one at a time, where each container is known to be a mapping or a list.
    fn chain(&mut self, path: &Path<'p>, steps: &'p [Step], fallback: &str) -> Option<String> {
        let (mut code, mut form) =
            (path.start.to_owned(), Some(path.form.clone()).filter(|form| form.sure)?);
        for (place, step) in steps.iter().enumerate() {
            let element = form.after(step);
            let default = match steps.get(place + 1) {
                None => fallback,
                Some(next) if self.is_position(next) => "[]",
                Some(_) if element.nullable => "null",
                Some(_) => "{}",
            };
            code = match form.shape {
                Shape::Listed(_) if !form.nullable => {
                    self.element_of_each(&code, &form, step, "", default)
                }
                Shape::Any if self.legacy && !self.is_position(step) => {
                    self.risk_of_other_type(path, step);
                    self.entry(&code, &Form { nullable: true, ..form }, step, default)
                }
                Shape::Nothing if !self.is_position(step) => {
                    self.entry(&code, &form, step, default)
                }
                _ if form.is_mapping() => self.entry(&code, &form, step, default),
                _ => return None,
            };
            form = element;
        }
        Some(code)
    }

    fn risk_of_other_type(&mut self, path: &Path<'p>, step: &Step) {
        let container = one_line(text_before(&path.node, step));
        self.risks.push(format!("If `{container}` is ever not a map, an object or null, the plan fails where it used to fall back."));
    }

    fn entry(&self, mapping: &str, form: &Form, step: &'p Step, default: &str) -> String {
        let takes_default = match &form.shape {
            Shape::Keyed(_, Defaults::Of(element)) => match (element, default) {
                (_, "null") | (Type::List(_), "[]") | (Type::Map(_), "{}") => true,
                (element, _) => *element == Type::String && default == "\"\"",
            },
            _ => true,
        };
        // `merge` skips a null, and with an object among its arguments gives an object.
        match step_name(step).filter(|name| is_identifier(name)) {
            _ if takes_default && !form.nullable => {
                format!("lookup({mapping}, {}, {default})", self.key(step))
            }
            Some(name) => {
                format!("merge({{ {} = {default} }}, {mapping}).{name}", object_key(name))
            }
            None => format!("lookup(merge({{}}, {mapping}), {}, {default})", self.key(step)),
        }
    }

    /// `collection[step]tail`, where every element has `tail`.
    fn element_of_each(
        &self,
        collection: &str,
        form: &Form,
        step: &'p Step,
        tail: &str,
        default: &str,
    ) -> String {
        if matches!(form.shape, Shape::Listed(_)) && self.key(step) == "0" {
            let splat = if tail.is_empty() { "" } else { "[*]" };
            return format!("concat({collection}{splat}{tail}, [{default}])[0]");
        }
        let (key, item) = (self.binding("key"), self.binding("item"));
        format!(
            "lookup({{ for {key}, {item} in {collection} : {key} => {item}{tail} }}, {}, {default})",
            self.key(step)
        )
    }

    /// Whether `attempt` succeeds.
    fn test(&mut self, attempt: &BoundExpr<'p>) -> Option<String> {
        if let ExprKind::Tuple(items) = &attempt.expr.kind
            && let [only] = &items[..]
        {
            return self.test(&attempt.child(only).unwrapped());
        }
        let path = Path::of(attempt);
        if path.is_settled() {
            return Some("true".to_owned());
        }
        // The length of a tuple is known whatever it holds.
        let general = (!self.legacy).then(|| format!("can(length([{}]))", attempt.text()));
        self.key_test(&path).or(general)
    }

    fn key_test(&mut self, path: &Path<'p>) -> Option<String> {
        let (last, earlier) =
            path.steps[..path.open_steps()].split_last().filter(|_| !path.has_splat())?;
        let (container, form) = (text_before(&path.node, last), &path.form);
        let key = match &last.kind {
            StepKind::Index(key)
                if !matches!(Form::of(&self.call.child(key)).shape, Shape::Text)
                    && !self.key(last).contains("== null ?") =>
            {
                format!("tostring({})", self.key(last))
            }
            _ => self.key(last),
        };
        if earlier.is_empty() && form.sure {
            match form.shape {
                Shape::Listed(_) if !form.nullable && self.key(last).parse::<u32>().is_ok() => {
                    return Some(format!("length({container}) > {}", self.key(last)));
                }
                _ if !form.is_mapping() => {}
                _ if form.nullable => {
                    return Some(format!("contains(keys(merge({{}}, {container})), {key})"));
                }
                _ => return Some(format!("contains(keys({container}), {key})")),
            }
        }
        if self.legacy && !self.is_position(last) {
            let container = self.chain(path, earlier, "null")?;
            if !earlier.iter().fold(form.clone(), |form, step| form.after(step)).is_mapping() {
                self.risk_of_other_type(path, last);
            }
            return Some(format!("contains(keys(merge({{}}, {container})), {key})"));
        }
        self.may_list_keys(path, last)
            .then(|| format!("contains(try(keys({container}), []), {key})"))
    }

    /// The key of `step`. One that is null or fails found nothing, and must not raise an error now.
    fn key(&self, step: &'p Step) -> String {
        match &step.kind {
            StepKind::Index(key) => {
                let key = self.call.child(key);
                let is_given =
                    key.scope.caller().is_none() && key.value().is_ok_and(|value| !value.is_null());
                let is_root_input = is_given && key.text().starts_with("var.");
                match Form::of(&key) {
                    Form { sure: false, nullable: true, .. } => {
                        format!("try(coalesce({}), \"\")", key.text())
                    }
                    Form { sure: false, .. } => format!("try({}, \"\")", key.text()),
                    Form { nullable: true, .. } if !is_root_input => {
                        format!("{0} == null ? \"\" : {0}", operand(key.text()))
                    }
                    _ => key.text().to_owned(),
                }
            }
            StepKind::LegacyIndex(index) => index.to_string(),
            _ => quote(step.attribute().map_or("", |name| name)),
        }
    }

    fn is_position(&self, step: &'p Step) -> bool {
        match &step.kind {
            StepKind::Index(key) => matches!(Form::of(&self.call.child(key)).shape, Shape::Scalar),
            kind => matches!(kind, StepKind::LegacyIndex(_)),
        }
    }

    fn binding(&self, name: &str) -> String {
        free_binding(name, &[self.call.text()])
    }
}

/// `try(a.x, b.x, default)` as one `merge`, in which the later argument wins.
fn merged(attempts: &[BoundExpr<'_>], default: Option<&str>) -> Option<String> {
    let paths: Vec<Path<'_>> = attempts.iter().rev().map(Path::of).collect();
    let name = paths.get(1)?.steps.first()?.attribute()?;
    let fits = |path: &Path<'_>| {
        path.form.sure
            && path.form.is_mapping()
            && matches!(path.steps, [only] if only.attribute() == Some(name))
    };
    let defaults = default.map(|default| format!("{{ {} = {default} }}", object_key(name)));
    let arguments: Vec<&str> =
        defaults.as_deref().into_iter().chain(paths.iter().map(|path| path.start)).collect();
    paths.iter().all(fits).then(|| format!("merge({}).{name}", arguments.join(", ")))
}

fn is_all_or_nothing(attempt: &BoundExpr<'_>) -> bool {
    attempt
        .expr
        .as_call()
        .is_some_and(|call| DECODERS.contains(&&*call.name) || CONVERTERS.contains(&&*call.name))
}

/// An attempt, split where it may first fail.
struct Path<'p> {
    node: BoundExpr<'p>,
    /// The code before `steps`, and its form.
    start: &'p str,
    form: Form,
    steps: &'p [Step],
}

impl<'p> Path<'p> {
    fn of(attempt: &BoundExpr<'p>) -> Self {
        let (mut form, mut steps) = Form::of_start(attempt);
        while let [step, later @ ..] = steps
            && is_certain(&form, step)
        {
            (form, steps) = (form.after(step), later);
        }
        let start = steps.first().map_or(attempt.text(), |step| text_before(attempt, step));
        Self { node: attempt.clone(), start, form, steps }
    }

    /// Whether it cannot fail, even if a literal that it reads is edited.
    fn is_settled(&self) -> bool {
        (self.steps.is_empty() || self.has_splat()) && Form::of(&self.node).sure
    }

    fn has_splat(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.kind, StepKind::Splat | StepKind::LegacySplat))
    }

    /// How many steps it takes to pass the last one that may fail.
    fn open_steps(&self) -> usize {
        let (mut form, mut open) = (self.form.clone(), 0);
        for (place, step) in self.steps.iter().enumerate() {
            form.sure = true;
            if !is_certain(&form, step) {
                open = place + 1;
            }
            form = form.after(step);
        }
        open
    }
}

fn is_certain(form: &Form, step: &Step) -> bool {
    form.after(step).sure && !matches!(form.shape, Shape::Written(_))
}

/// The code of a traversal up to one of its steps.
pub fn text_before<'p>(traversal: &BoundExpr<'p>, step: &Step) -> &'p str {
    traversal.file().slice(Span::new(traversal.expr.span.start, step.span.start)).trim_end()
}
