//! Takes a list apart, to tell which of its elements are equal, nested or joined.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::deriver::{Derived, Deriver, references_behind, unknowable};
use super::length::{LENGTH, is_set};
use super::property::Property;
use crate::eval::expression::call;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::code::{code, make};
use crate::semantic::{PathStep, Producer, is_sequence, step_of};
use crate::syntax::{Expr, ExprKind, For, StepKind, TemplatePart};

/// A stretch of a list.
pub enum Segment<'p> {
    Element(BoundExpr<'p>),
    List(BoundExpr<'p>),
}

impl<'p> Segment<'p> {
    pub fn node(&self) -> &BoundExpr<'p> {
        let (Self::Element(node) | Self::List(node)) = self;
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
                _ if is_set(list) => return self.derive(list, LENGTH),
                _ if self.has_no_repeats(list) => return self.derive(list, LENGTH),
                (_, Some(("distinct", _))) => return self.derive(list, LENGTH),
                (_, Some(("sort" | "tolist" | "reverse", [inner]))) => {
                    return self.distinct(node, &[resolved.child(inner)]);
                }
                _ if self.is_drawn_without_repeats(&resolved) => return self.derive(list, LENGTH),
                (ExprKind::Conditional(parts), _) => {
                    let condition = self.derive(&resolved.child(&parts[0]), &Property::Itself)?;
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
        let segments: Option<Vec<Vec<Segment<'p>>>> =
            lists.iter().map(|list| self.segments(list, false)).collect();
        let segments = segments.ok_or_else(unknown)?.into_iter().flatten();
        let (unknown_segments, known): (Vec<_>, Vec<_>) =
            segments.partition(|segment| segment.node().holds_apply_time());
        if !self.are_identifiers(&unknown_segments) {
            return Err(unknown());
        }
        let count = |segment: &Segment<'p>| match (segment, &compacted) {
            (Segment::Element(_), None) => Ok(make::count(1)),
            (Segment::Element(element), Some(_)) => Ok(self
                .derive(element, &Property::NotNullOrEmpty)?
                .choose(&make::count(1), &make::count(0))),
            (Segment::List(list), None) => self.derive(list, LENGTH),
            (Segment::List(list), Some(_)) => self.kept(list, &Property::NotNullOrEmpty),
        };
        let mut codes = unknown_segments.iter().map(count).collect::<Result<Vec<_>, _>>()?;
        codes.insert(
            0,
            match &known[..] {
                [] => make::count(0),
                [only @ Segment::Element(_)] => count(only)?,
                _ => {
                    let list = self.list_of(&known)?;
                    self.folded(match compacted {
                        Some(_) => code!("length(distinct(compact(_list)))", list),
                        None => code!("length(distinct(_list))", list),
                    })
                }
            },
        );
        Ok(make::sum(&codes))
    }

    /// Code for the list that `segments` make up.
    pub fn list_of(&self, segments: &[Segment<'p>]) -> Derived {
        let is_element = |segment: &Segment<'p>| matches!(segment, Segment::Element(_));
        let mut lists = Vec::new();
        for stretch in segments.chunk_by(|first, second| is_element(first) && is_element(second)) {
            let copies = stretch.iter().map(|segment| self.copied(segment.node()));
            let copies = copies.collect::<Result<Vec<_>, _>>()?;
            match is_element(&stretch[0]) {
                true => lists.push(make::tuple(copies)),
                false => lists.extend(copies),
            }
        }
        Ok(if let [only] = &lists[..] { only.clone() } else { make::call("concat", lists) })
    }

    pub fn has_no_repeats(&self, list: &BoundExpr<'p>) -> bool {
        let all_computed = |producers: Vec<Producer<'p>>| {
            producers.iter().all(|producer| match producer {
                Producer::Written(element) => {
                    element.holds_apply_time()
                        && !matches!(element.expr.kind, ExprKind::Conditional(_))
                }
                _ => true,
            })
        };
        self.flow.within(list, &[PathStep::AnyElement]).is_some_and(all_computed)
            && self.are_identifiers(&[Segment::List(list.clone())])
    }

    /// A computed list of known size has no repeats, unless it is a shuffle that runs out of elements.
    fn is_drawn_without_repeats(&self, list: &BoundExpr<'p>) -> bool {
        let producers = self.flow.behind(list, &[]);
        let Some([Producer::Computed(computed)]) = producers.as_deref() else { return false };
        let argument =
            |name| computed.reader.scope.node(computed.block.argument(name)?).value().ok();
        let is_fixed = |name| {
            let written = computed.block.argument(name).map(|it| computed.reader.scope.node(it));
            written.is_none_or(|it| {
                references_behind(&it).iter().all(|it| matches!(it.referent, Referent::Local(_)))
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
        computed.size().is_some()
            && (computed.block.argument("input").is_none() || is_enough() == Some(true))
    }

    /// Whether each apply-time element of `segments` identifies an object of its own.
    fn are_identifiers(&self, segments: &[Segment<'p>]) -> bool {
        if may_pick_twice(segments.iter().map(|segment| self.flow.resolved(segment.node()))) {
            return false;
        }
        let mut origins = Vec::new();
        for segment in segments {
            let (producers, elements) = match segment {
                Segment::Element(element) => (
                    Some(vec![Producer::Written(element.clone())]),
                    element.value().ok().map(|value| vec![value]),
                ),
                Segment::List(list) => (
                    self.flow.within(list, &[PathStep::AnyElement]),
                    list.value().ok().and_then(|value| Some(value.items()?.to_vec())),
                ),
            };
            let (Some(producers), Some(elements)) = (producers, elements) else { return false };
            if !self.takes_each_once(segment.node())
                || !producers.iter().all(|producer| {
                    self.identifies(producer, matches!(segment, Segment::Element(_)))
                })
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
            || resolved.expr.is_constant() && self.is_home(&resolved)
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
    fn identifies(&self, producer: &Producer<'p>, is_alone: bool) -> bool {
        let node = match producer {
            Producer::Computed(computed) => return computed.is_unique(),
            Producer::Written(node) => node,
            Producer::Input(_) | Producer::Absent => return false,
        };
        let written = |expr| Producer::Written(node.child(expr).unwrapped());
        let producers = match (&node.expr.kind, node.expr.as_plain_call()) {
            _ if node.expr.is_constant() => return is_alone,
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
        let all_identify = |producers: Vec<Producer<'p>>| {
            !producers.is_empty()
                && producers.iter().all(|producer| self.identifies(producer, is_alone))
        };
        self.flow.fuel.step(|| producers.is_some_and(all_identify)) == Some(true)
    }

    /// `list` taken apart as far as it is written out. With `flatten`, an element may be a list too.
    pub fn segments(&self, list: &BoundExpr<'p>, flatten: bool) -> Option<Vec<Segment<'p>>> {
        let resolved = if list.holds_apply_time() || !self.is_home(list) {
            self.flow.resolved(list)
        } else {
            list.unwrapped()
        };
        let of_all =
            |parts: &'p [_], segments: &dyn Fn(BoundExpr<'p>) -> Option<Vec<Segment<'p>>>| {
                let segments: Option<Vec<_>> =
                    parts.iter().map(|part| segments(resolved.child(part))).collect();
                Some(segments?.into_iter().flatten().collect())
            };
        self.flow.fuel.step(|| match (&resolved.expr.kind, resolved.expr.as_plain_call()) {
            _ if is_set(list) => Some(vec![Segment::List(list.clone())]),
            (ExprKind::Tuple(items), _) => of_all(items, &|item| match item.ty() {
                _ if flatten && is_sequence(&item) => self.segments(&item, true),
                Type::Any if flatten && item.holds_apply_time() => {
                    self.is_string(&item).then(|| vec![Segment::Element(item)])
                }
                _ => Some(vec![Segment::Element(item)]),
            }),
            (_, Some(("concat", lists))) => of_all(lists, &|part| self.segments(&part, flatten)),
            (_, Some(("flatten", [inner]))) => self.segments(&resolved.child(inner), true),
            _ if flatten && !self.is_flat(list) => None,
            _ => Some(vec![Segment::List(list.clone())]),
        })?
    }

    fn is_string(&self, node: &BoundExpr<'p>) -> bool {
        let resolved = self.flow.resolved(node);
        resolved.ty() == Type::String
            || matches!(self.flow.behind(&resolved, &[]).as_deref(), Some([Producer::Computed(computed)]) if computed.is_always_set())
    }

    fn is_flat(&self, list: &BoundExpr<'p>) -> bool {
        let is_scalar = |producer: &Producer<'p>| match producer {
            Producer::Written(element) => {
                self.is_string(element) || matches!(element.expr.kind, ExprKind::Object(_))
            }
            Producer::Computed(computed) => computed.is_always_set(),
            Producer::Input(_) | Producer::Absent => false,
        };
        let ty = list.ty();
        (ty.is_sequence() && ty.parts().all(|part| part.is_primitive() || part.is_mapping()))
            || self
                .flow
                .within(list, &[PathStep::AnyElement])
                .is_some_and(|producers| producers.iter().all(is_scalar))
    }

    pub(super) fn flattened(&self, list: &BoundExpr<'p>) -> Derived {
        if let Some(segments) = self.segments(list, true) {
            let count = |segment: &Segment<'p>| match segment {
                Segment::Element(_) => Ok(make::count(1)),
                Segment::List(part) => self.derive(part, LENGTH),
            };
            return Ok(make::sum(&segments.iter().map(count).collect::<Result<Vec<_>, _>>()?));
        }
        // A list of lists that are all as long as each other.
        let each = self.of_elements(list, LENGTH)?;
        let lists = self.derive(list, LENGTH)?;
        let elements = self.flow.within(list, &[PathStep::AnyElement]).unwrap_or_default();
        if elements
            .iter()
            .any(|element| matches!(element, Producer::Written(inner) if !self.is_flat(inner)))
        {
            return Err(unknowable(list, LENGTH));
        }
        Ok(self.folded(code!("_lists * _each", lists, each)))
    }

    /// The list that a `split` gives back, where no element can hold the separator.
    pub(super) fn unsplit(&self, split: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        let list = self.flow.joined_list(split)?;
        let is_one_word = |producer: &Producer<'p>| match producer {
            Producer::Written(element) if element.expr.is_constant() => {
                element.expr.as_str().is_some_and(|text| !text.contains([',', ';', '|', ' ', '\n']))
            }
            Producer::Written(_) => self.identifies(producer, false),
            Producer::Computed(computed) => computed.is_always_set(),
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
                let producers = self.flow.behind(&self.flow.resolved(&text.child(expr)), &[])?;
                matches!(&producers[..], [Producer::Computed(computed)] if computed.is_unique())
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
