//! Code that tells whether an attempt succeeds.

use super::lookups::risk_of_other_type;
use super::rewriter::Rewriter;
use super::traversal::Traversal;
use crate::eval::BoundExpr;
use crate::rewrite::{Code, Kind, code, make};
use crate::semantic::TypeKind;
use crate::syntax::{ExprKind, Step, StepKind};

impl<'p> Rewriter<'_, 'p> {
    pub fn succeeds(&self, attempt: &BoundExpr<'p>) -> Option<Code> {
        if let ExprKind::Tuple(items) = &attempt.expr.kind
            && let [only] = &items[..]
        {
            return self.succeeds(&attempt.child(only).unwrapped());
        }
        let traversal = self.traversal(attempt);
        if traversal.is_infallible {
            return Some(make::bool(true));
        }
        // The length of a tuple is known whatever it holds.
        let general = || code!("can(length([_it]))", it = Code::of(attempt));
        self.has_key(&traversal).or_else(|| (!self.is_before_1_6).then(general))
    }

    fn has_key(&self, traversal: &Traversal<'p>) -> Option<Code> {
        let (last, earlier) =
            traversal.fallible_steps().split_last().filter(|_| !traversal.has_splat())?;
        let (it, ty, key) = (traversal.before(last), &last.container, self.string_key(last.step));
        let unless_null = |it| code!("contains(keys(merge({}, _it)), _key)", it, key);
        if earlier.is_empty() && ty.is_infallible {
            let index = self.key(last.step);
            let is_index = matches!(index.kind(), Kind::Number(_)) && index.as_count().is_some();
            match ty.kind {
                TypeKind::List(_) if !ty.is_nullable && is_index => {
                    return Some(code!("length(_it) > _index", it, index));
                }
                _ if !ty.is_mapping() => {}
                _ if ty.is_nullable => return Some(unless_null(it)),
                _ => return Some(code!("contains(keys(_it), _key)", it, key)),
            }
        }
        if self.is_before_1_6 && !self.is_position(last.step) {
            let test = unless_null(self.chain(traversal, earlier, &make::null())?);
            return Some(if ty.is_mapping() {
                test
            } else {
                test.at_risk(risk_of_other_type(&it))
            });
        }
        self.may_list_keys(last.step).then(|| code!("contains(try(keys(_it), []), _key)", it, key))
    }

    /// An index converts its key to a string, and `contains` does not.
    fn string_key(&self, step: &'p Step) -> Code {
        let key = self.key(step);
        let StepKind::Index(written) = &step.kind else { return key };
        let written = self.call.child(written);
        // The conditional that stands `""` in for null has converted it.
        let is_converted = *key.kind() == Kind::Conditional && key != Code::of(&written);
        match self.type_of(&written).kind {
            TypeKind::String => key,
            _ if is_converted => key,
            _ => code!("tostring(_key)", key),
        }
    }
}
