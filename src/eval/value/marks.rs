//! Refinements that follow a value into whatever is computed from it.

use std::rc::Rc;

use super::{Error, Origin, Result, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub sensitive: bool,
    /// Was sensitive once: `nonsensitive` does not clear it.
    pub secret: bool,
    pub assumed: Option<Rc<Assumption>>,
}

/// The value is one of several that it may be, chosen to show its apply-time parts.
///
/// A value that holds nothing apply-time is never assumed: it becomes unknown, by the same origin.
#[derive(Debug)]
pub struct Assumption {
    /// What decides which it is.
    pub origin: Rc<Origin>,
    /// Another choice might hold nothing apply-time, so a failure is only probable.
    pub doubtful: bool,
}

impl Assumption {
    pub fn new(origin: &Rc<Origin>, doubtful: bool) -> Rc<Self> {
        Rc::new(Self { origin: Rc::clone(origin), doubtful })
    }
}

impl Marks {
    /// The sensitivity of `values`, at any depth.
    pub fn within<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut marks = Self::default();
        for summary in values.into_iter().map(Value::summary) {
            marks.sensitive |= summary.sensitive;
            marks.secret |= summary.secret;
        }
        marks
    }

    pub fn is_empty(&self) -> bool {
        !self.sensitive && !self.secret && self.assumed.is_none()
    }

    pub fn is_doubtful(&self) -> bool {
        self.assumed.as_ref().is_some_and(|assumption| assumption.doubtful)
    }

    pub fn without_assumption(&self) -> Self {
        Self { assumed: None, ..*self }
    }

    pub fn add(&mut self, other: &Marks) {
        self.sensitive |= other.sensitive;
        self.secret |= other.secret;
        if let Some(assumption) = &other.assumed {
            self.assume(assumption);
        }
    }

    /// Keeps the first assumption, or the first doubtful one.
    pub fn assume(&mut self, assumption: &Rc<Assumption>) {
        if self.assumed.is_none() || assumption.doubtful && !self.is_doubtful() {
            self.assumed = Some(Rc::clone(assumption));
        }
    }

    /// Marks what was computed from a value with these marks. An error that came of an assumption
    /// may not happen, so it gives an opaque value.
    pub fn carry(&self, result: Result<Value>) -> Result<Value> {
        match (result, &self.assumed) {
            (Err(Error::Invalid(_)), Some(assumption)) => {
                Ok(Value::unknown(Type::Any, &assumption.origin).marked(self))
            }
            (result, _) => Ok(result?.marked(self)),
        }
    }
}

impl Value {
    pub fn sensitive(mut self) -> Self {
        self.marks.sensitive = true;
        self.marks.secret = true;
        self
    }

    /// Adds `marks` to its own, applying the rule on [`Assumption`].
    pub fn marked(mut self, marks: &Marks) -> Self {
        self.marks.sensitive |= marks.sensitive;
        self.marks.secret |= marks.secret;
        match &marks.assumed {
            Some(assumption) => self.assuming(assumption),
            None => self,
        }
    }

    /// Applies the rule on [`Assumption`].
    pub fn assuming(mut self, assumption: &Rc<Assumption>) -> Self {
        if self.holds_apply_time() {
            self.marks.assume(assumption);
            return self;
        }
        let may_be_empty = assumption.doubtful || self.may_be_empty();
        let marks = Marks { secret: self.holds_secret(), ..self.marks.without_assumption() };
        let opaque = Self::unknown(self.ty().loosened(), &assumption.origin);
        opaque
            .with_facts(|refinements| refinements.may_be_empty = Some(may_be_empty))
            .marked(&marks)
    }

    /// The result if `origin` turns out one way; the other way holds nothing apply-time.
    pub fn perhaps(self, origin: &Rc<Origin>) -> Self {
        self.assuming(&Assumption::new(origin, true))
    }
}
