//! Takes a list apart, to tell which of its elements are equal, nested or joined.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::derive::{Derived, Deriver, is_constant, reached, unknowable};
use super::length::{LENGTH, is_set};
use super::question::Question;
use super::term::{Term, Tightness};
use crate::eval::expression::call;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::semantic::{PathStep, Producer, is_sequence, step_of};
use crate::syntax::{Expr, ExprKind, For, StepKind, TemplatePart};

/// A stretch of a list.
pub enum Run<'p> {
    Member(BoundExpr<'p>),
    List(BoundExpr<'p>),
}

impl<'p> Run<'p> {
    pub fn node(&self) -> &BoundExpr<'p> {
        let (Self::Member(node) | Self::List(node)) = self;
        node
    }
}

impl<'p> Deriver<'_, 'p> {
    /// The number of different elements in `lists`, where the apply-time ones are identifiers.
    pub(super) fn distinct(&self, node: &BoundExpr<'p>, lists: &[BoundExpr<'p>]) -> Derived {
        let unknown = || unknowable(node, LENGTH);
        if let [list] = lists {
            let resolved = self.flow.resolved(list);
            match (&resolved.expr.kind, resolved.expr.as_plain_call()) {
                _ if is_set(list) => return self.answer(list, LENGTH),
                _ if self.has_no_repeats(list) => return self.answer(list, LENGTH),
                (_, Some(("distinct", _))) => return self.answer(list, LENGTH),
                (_, Some(("sort" | "tolist" | "reverse", [inner]))) => {
                    return self.distinct(node, &[resolved.child(inner)]);
                }
                _ if self.is_drawn_without_repeats(&resolved) => return self.answer(list, LENGTH),
                (ExprKind::Conditional(parts), _) => {
                    let condition = self.answer(&resolved.child(&parts[0]), &Question::Itself)?;
                    let of = |place: usize| self.distinct(node, &[resolved.child(&parts[place])]);
                    return self.choice(&condition, || of(1), || of(2));
                }
                _ => {}
            }
        }
        let compacted = match lists {
            [list] => self
                .flow
                .resolved(list)
                .expr
                .arguments_of("compact")
                .and_then(|inner| Some(self.flow.resolved(list).child(inner.first()?))),
            _ => None,
        };
        let lists = compacted.as_ref().map_or(lists, std::slice::from_ref);
        let runs: Option<Vec<Vec<Run<'p>>>> =
            lists.iter().map(|list| self.runs(list, false)).collect();
        let runs = runs.ok_or_else(unknown)?.into_iter().flatten();
        let (computed, known): (Vec<_>, Vec<_>) =
            runs.partition(|run| run.node().holds_apply_time());
        if !self.are_identifiers(&computed) {
            return Err(unknown());
        }
        let count = |run: &Run<'p>| match (run, &compacted) {
            (Run::Member(_), None) => Ok(Term::new(1)),
            (Run::Member(element), Some(_)) => Ok(self
                .answer(element, &Question::NotNullOrEmpty)?
                .choose(&Term::new(1), &Term::new(0))),
            (Run::List(list), None) => self.answer(list, LENGTH),
            (Run::List(list), Some(_)) => self.kept(list, &Question::NotNullOrEmpty),
        };
        let mut terms = computed.iter().map(count).collect::<Result<Vec<_>, _>>()?;
        terms.insert(
            0,
            match &known[..] {
                [] => Term::new(0),
                [only @ Run::Member(_)] => count(only)?,
                _ => {
                    let list = self.list_of(&known)?;
                    self.folded(Term::new(if compacted.is_some() {
                        format!("length(distinct(compact({list})))")
                    } else {
                        format!("length(distinct({list}))")
                    }))
                }
            },
        );
        Ok(Term::sum(&terms))
    }

    /// Code for the list that `runs` make up.
    pub(super) fn list_of(&self, runs: &[Run<'p>]) -> Result<String, String> {
        let mut lists = Vec::new();
        for stretch in runs
            .chunk_by(|first, second| matches!((first, second), (Run::Member(_), Run::Member(_))))
        {
            let codes = stretch
                .iter()
                .map(|run| Ok(self.copied(run.node())?.code))
                .collect::<Result<Vec<_>, String>>()?
                .join(", ");
            lists.push(if matches!(stretch[0], Run::Member(_)) {
                format!("[{codes}]")
            } else {
                codes
            });
        }
        Ok(if let [only] = &lists[..] {
            only.clone()
        } else {
            format!("concat({})", lists.join(", "))
        })
    }

    pub(super) fn has_no_repeats(&self, list: &BoundExpr<'p>) -> bool {
        let all_computed = |sources: Vec<Producer<'p>>| {
            sources.iter().all(|source| match source {
                Producer::Written(element) => {
                    element.holds_apply_time()
                        && !matches!(element.expr.kind, ExprKind::Conditional(_))
                }
                _ => true,
            })
        };
        self.flow.within(list, &[PathStep::AnyElement]).is_some_and(all_computed)
            && self.are_identifiers(&[Run::List(list.clone())])
    }

    /// A computed list of known size has no repeats, unless it is a shuffle that runs out of elements.
    fn is_drawn_without_repeats(&self, list: &BoundExpr<'p>) -> bool {
        let sources = self.flow.behind(list, &[]);
        let Some([Producer::Computed(outcome)]) = sources.as_deref() else { return false };
        let argument = |name| outcome.reader.scope.node(outcome.block.argument(name)?).value().ok();
        let is_fixed = |name| {
            let written = outcome.block.argument(name).map(|it| outcome.reader.scope.node(it));
            written.is_none_or(|it| {
                reached(&it).iter().all(|it| matches!(it.referent, Referent::Local(_)))
            })
        };
        let is_enough = || {
            (is_fixed("input") && is_fixed("result_count")).then_some(())?;
            let input = argument("input")?;
            let different = call("distinct", vec![input.clone()], &list.scope.plan.context)
                .ok()?
                .element_count()?;
            let drawn = argument("result_count")
                .map_or(Some(different as f64), |count| count.as_number())?;
            Some(Some(different) == input.element_count() && drawn <= different as f64)
        };
        outcome.size().is_some()
            && (outcome.block.argument("input").is_none() || is_enough() == Some(true))
    }

    /// Whether each apply-time element of `runs` identifies an object of its own.
    fn are_identifiers(&self, runs: &[Run<'p>]) -> bool {
        if may_pick_twice(runs.iter().map(|run| self.flow.resolved(run.node()))) {
            return false;
        }
        let mut origins = Vec::new();
        for run in runs {
            let (sources, elements) = match run {
                Run::Member(element) => (
                    Some(vec![Producer::Written(element.clone())]),
                    element.value().ok().map(|value| vec![value]),
                ),
                Run::List(list) => (
                    self.flow.within(list, &[PathStep::AnyElement]),
                    list.value().ok().and_then(|value| Some(value.items()?.to_vec())),
                ),
            };
            let (Some(sources), Some(elements)) = (sources, elements) else { return false };
            if !self.takes_each_once(run.node())
                || !sources
                    .iter()
                    .all(|source| self.identifies(source, matches!(run, Run::Member(_))))
            {
                return false;
            }
            origins.extend(
                elements
                    .iter()
                    .filter_map(|element| Some(Rc::clone(&element.as_unknown()?.origin))),
            );
        }
        let owners: BTreeSet<_> =
            origins.iter().map(|origin| (&origin.owner, &origin.name)).collect();
        owners.len() == origins.len()
    }

    /// Whether `list` picks no object twice, for any inputs. Today's values do not show that.
    fn takes_each_once(&self, list: &BoundExpr<'p>) -> bool {
        let list = self.flow.resolved(list);
        let all =
            |parts: &'p [Expr]| parts.iter().all(|part| self.takes_each_once(&list.child(part)));
        let check = || match &list.expr.kind {
            _ if !list.holds_apply_time() => true,
            ExprKind::Tuple(parts) => all(parts),
            ExprKind::Conditional(parts) => all(&parts[1..]),
            ExprKind::Call(call) => all(&call.arguments),
            ExprKind::For(each) => {
                let collection = list.child(&each.clause.collection);
                self.takes_each_once(&collection) && self.picks_by_key(&collection, each)
            }
            _ => true,
        };
        self.flow.fuel.step(check) == Some(true)
    }

    /// Whether each element of `collection` gives another element: by being one, or by its key.
    fn picks_by_key(&self, collection: &BoundExpr<'p>, each: &'p For) -> bool {
        let resolved = self.flow.resolved(collection);
        let elements_differ = is_set(collection)
            || is_constant(&resolved) && self.is_home(&resolved)
            || matches!(resolved.expr.as_plain_call(), Some(("distinct" | "keys" | "range", _)));
        let (key, element) = (each.clause.key_name.as_deref(), &*each.clause.value_name);
        let mut picks = false;
        each.value.walk(&mut |expr, _| {
            let Some((first, steps)) = expr.as_reference() else { return true };
            picks |= first == element && collection.holds_apply_time()
                || steps.iter().any(|step| match &step.kind {
                    StepKind::Index(index) => match index.unwrapped().as_reference() {
                        Some((name, [])) => Some(name) == key || name == element && elements_differ,
                        _ => false,
                    },
                    _ => false,
                });
            false
        });
        picks
    }

    /// A lone element may also be null or empty, for want of an instance.
    fn identifies(&self, source: &Producer<'p>, is_alone: bool) -> bool {
        let node = match source {
            Producer::Computed(outcome) => return outcome.is_unique(),
            Producer::Written(node) => node,
            Producer::Input(_) | Producer::Absent => return false,
        };
        let written = |expr| Producer::Written(node.child(expr).unwrapped());
        let sources = match (&node.expr.kind, node.expr.as_plain_call()) {
            _ if is_constant(node) => return is_alone,
            (ExprKind::Template(parts), _) => {
                let interpolated = parts.iter().filter_map(|part| match part {
                    TemplatePart::Interpolation(expr) if node.child(expr).holds_apply_time() => {
                        Some(written(expr))
                    }
                    _ => None,
                });
                Some(interpolated.take(1).collect())
            }
            (ExprKind::Conditional(parts), _) => Some(parts[1..].iter().map(written).collect()),
            (_, Some(("try", alternatives))) => Some(alternatives.iter().map(written).collect()),
            (_, Some(("join", [_, list]))) => {
                self.flow.within(&node.child(list), &[PathStep::AnyElement])
            }
            _ => self.flow.behind(node, &[]),
        };
        let all_identify = |sources: Vec<Producer<'p>>| {
            !sources.is_empty() && sources.iter().all(|source| self.identifies(source, is_alone))
        };
        self.flow.fuel.step(|| sources.is_some_and(all_identify)) == Some(true)
    }

    /// `list` taken apart as far as it is written out. With `flatten`, an element may be a list too.
    pub(super) fn runs(&self, list: &BoundExpr<'p>, flatten: bool) -> Option<Vec<Run<'p>>> {
        let resolved = if list.holds_apply_time() || !self.is_home(list) {
            self.flow.resolved(list)
        } else {
            list.unwrapped()
        };
        let of_all = |parts: &'p [_], runs: &dyn Fn(BoundExpr<'p>) -> Option<Vec<Run<'p>>>| {
            let runs: Option<Vec<_>> =
                parts.iter().map(|part| runs(resolved.child(part))).collect();
            Some(runs?.into_iter().flatten().collect())
        };
        self.flow.fuel.step(|| match (&resolved.expr.kind, resolved.expr.as_plain_call()) {
            _ if is_set(list) => Some(vec![Run::List(list.clone())]),
            (ExprKind::Tuple(items), _) => of_all(items, &|item| match item.ty() {
                _ if flatten && is_sequence(&item) => self.runs(&item, true),
                Type::Any if flatten && item.holds_apply_time() => {
                    self.is_text(&item).then(|| vec![Run::Member(item)])
                }
                _ => Some(vec![Run::Member(item)]),
            }),
            (_, Some(("concat", lists))) => of_all(lists, &|part| self.runs(&part, flatten)),
            (_, Some(("flatten", [inner]))) => self.runs(&resolved.child(inner), true),
            _ if flatten && !self.is_flat(list) => None,
            _ => Some(vec![Run::List(list.clone())]),
        })?
    }

    fn is_text(&self, node: &BoundExpr<'p>) -> bool {
        let resolved = self.flow.resolved(node);
        resolved.ty() == Type::String
            || matches!(self.flow.behind(&resolved, &[]).as_deref(), Some([Producer::Computed(outcome)]) if outcome.is_always_set())
    }

    fn is_flat(&self, list: &BoundExpr<'p>) -> bool {
        let is_scalar = |source: &Producer<'p>| match source {
            Producer::Written(element) => {
                self.is_text(element) || matches!(element.expr.kind, ExprKind::Object(_))
            }
            Producer::Computed(outcome) => outcome.is_always_set(),
            Producer::Input(_) | Producer::Absent => false,
        };
        let ty = list.ty();
        (ty.is_sequence() && ty.parts().all(|part| part.is_primitive() || part.is_mapping()))
            || self
                .flow
                .within(list, &[PathStep::AnyElement])
                .is_some_and(|sources| sources.iter().all(is_scalar))
    }

    pub(super) fn flattened(&self, list: &BoundExpr<'p>) -> Derived {
        if let Some(runs) = self.runs(list, true) {
            let count = |run: &Run<'p>| match run {
                Run::Member(_) => Ok(Term::new(1)),
                Run::List(part) => self.answer(part, LENGTH),
            };
            return Ok(Term::sum(&runs.iter().map(count).collect::<Result<Vec<_>, _>>()?));
        }
        // A list of lists that are all as long as each other.
        let each = self.of_elements(list, LENGTH)?;
        let lists = self.answer(list, LENGTH)?;
        let elements = self.flow.within(list, &[PathStep::AnyElement]).unwrap_or_default();
        if elements
            .iter()
            .any(|element| matches!(element, Producer::Written(inner) if !self.is_flat(inner)))
        {
            return Err(unknowable(list, LENGTH));
        }
        let code = format!(
            "{} * {}",
            lists.at_least(Tightness::Product),
            each.at_least(Tightness::Product)
        );
        Ok(self.folded(Term::from_parts(code, [&lists, &each])))
    }

    /// The list that a `split` gives back, where no element can hold the separator.
    pub(super) fn unsplit(&self, split: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        let list = self.flow.joined_list(split)?;
        let is_one_word = |source: &Producer<'p>| match source {
            Producer::Written(element) if is_constant(element) => {
                element.expr.as_str().is_some_and(|text| !text.contains([',', ';', '|', ' ', '\n']))
            }
            Producer::Written(_) => self.identifies(source, false),
            Producer::Computed(outcome) => outcome.is_always_set(),
            Producer::Input(_) | Producer::Absent => false,
        };
        self.flow.within(&list, &[PathStep::AnyElement])?.iter().all(is_one_word).then_some(list)
    }

    /// How many pieces a `split` makes of a template that puts commas between identifiers.
    pub(super) fn pieces(&self, split: &BoundExpr<'p>) -> Option<usize> {
        let [separator, text] = split.expr.arguments_of("split")? else { return None };
        let text = self.flow.resolved(&split.child(text));
        let (Some(","), ExprKind::Template(parts)) = (separator.as_str(), &text.expr.kind) else {
            return None;
        };
        let commas = parts.iter().map(|part| match part {
            TemplatePart::Literal(literal) => Some(literal.matches(',').count()),
            TemplatePart::Interpolation(expr) => {
                let sources = self.flow.behind(&self.flow.resolved(&text.child(expr)), &[])?;
                matches!(&sources[..], [Producer::Computed(outcome)] if outcome.is_unique())
                    .then_some(0)
            }
            _ => None,
        });
        Some(commas.sum::<Option<usize>>()? + 1)
    }
}

/// Whether `parts` name one block twice, once by a computed key that could be that of the other.
fn may_pick_twice<'p>(parts: impl Iterator<Item = BoundExpr<'p>>) -> bool {
    let (mut named, mut computed) = (Vec::new(), Vec::new());
    for part in parts {
        for reference in Reference::all_in(part.module(), part.expr) {
            let Referent::Block(block) = reference.referent else { continue };
            let Some(step) = reference.rest.first() else { continue };
            named.push(std::ptr::from_ref(block));
            if matches!(&step.kind, StepKind::Index(key) if step_of(key) == PathStep::AnyElement) {
                computed.push(std::ptr::from_ref(block));
            }
        }
    }
    computed.iter().any(|block| named.iter().filter(|other| *other == block).count() > 1)
}
