//! How many elements a collection has, from the way that it is written.

use super::deriver::{Derived, Deriver, input_path, is_planned, unknowable, unknowable_named};
use super::elements::Segment;
use super::property::{Property, PropertyTest};
use crate::eval::facts::Size;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Meta, Referent, is_repeated, is_single};
use crate::rewrite::code::{Code, code, make};
use crate::semantic::{Computed, Functions, is_sequence};
use crate::syntax::{BinaryOperator, Expr, ExprKind, For, StepKind};
use crate::workspace::Declaration;

pub const LENGTH: &Property = &Property::Length;

impl<'p> Deriver<'_, 'p> {
    pub(super) fn length(&self, node: &BoundExpr<'p>) -> Derived {
        let of = |expr| self.derive(&node.child(expr), LENGTH);
        let number = |expr| self.derive(&node.child(expr), &Property::Itself);
        let all = |lists: &'p [_]| lists.iter().map(of).collect::<Result<Vec<_>, _>>();
        let is_reordered = matches!(node.expr.as_plain_call(), Some(("sort" | "tolist", _)));
        if self.is_home(node) && input_path(node).is_some() && !is_reordered {
            return Err(unknowable(node, LENGTH));
        }
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Tuple(items), _) => Ok(make::count(items.len())),
            (ExprKind::For(each), _) => self.length_of_for(node, each),
            (_, Some((function, [inner]))) if Functions::KeepLength.include(function) => of(inner),
            (_, Some(("formatlist", [_, list]))) => of(list),
            (_, Some(("concat", lists))) => Ok(make::sum(&all(lists)?)),
            (_, Some(("setproduct", lists))) => {
                let times = |left, right| make::binary(&left, BinaryOperator::Multiply, &right);
                let product = all(lists)?.into_iter().reduce(times);
                Ok(self.folded(product.ok_or_else(|| unknowable(node, LENGTH))?))
            }
            (_, Some(("coalescelist", [first, second]))) => {
                let length = of(first)?;
                self.choice(&length.is_positive(), || Ok(length.clone()), || of(second))
            }
            (_, Some(("cidrsubnets", [_, sizes @ ..]))) => Ok(make::count(sizes.len())),
            (_, Some(("range", [end]))) => number(end),
            (_, Some(("slice", [_, start, end]))) => match (number(start)?, number(end)?) {
                (start, end) if start.as_count() == Some(0) => Ok(end),
                (start, end) => Ok(self.folded(code!("_end - _start", end, start))),
            },
            (_, Some(("compact", [list]))) => {
                self.kept(&node.child(list), &Property::NotNullOrEmpty)
            }
            (_, Some(("distinct" | "toset", [list]))) => self.distinct(node, &[node.child(list)]),
            (_, Some(("setunion", lists))) => {
                self.distinct(node, &Vec::from_iter(lists.iter().map(|list| node.child(list))))
            }
            (_, Some(("flatten", [list]))) => self.flattened(&node.child(list)),
            (_, Some(("split", _))) if let Some(pieces) = self.pieces(node) => {
                Ok(make::count(pieces))
            }
            (_, Some(("split", _))) => {
                let length = self
                    .derive(&self.unsplit(node).ok_or_else(|| unknowable(node, LENGTH))?, LENGTH)?;
                // Splitting an empty text gives one empty element.
                Ok(self.folded(code!("max(_length, 1)", length)))
            }
            _ if let Some(block) = self.splatted_block(node) => self.instances(node, block),
            _ => match self.flow.definition(node) {
                Some(list) if is_set(node) && !is_set(&list) => self.distinct(node, &[list]),
                None if let Some(list) = self.before_splat(node) => self.derive(&list, LENGTH),
                _ => self.by_producers(node, LENGTH),
            },
        }
    }

    fn length_of_for(&self, node: &BoundExpr<'p>, each: &'p For) -> Derived {
        let collection = node.child(&each.clause.collection);
        let is_name = |expr: &Expr, name: Option<&str>| name.is_some_and(|it| expr.is_name(it));
        if each.groups
            || each.key.as_ref().is_some_and(|key| !is_name(key, each.clause.key_name.as_deref()))
        {
            return Err(unknowable(node, LENGTH));
        }
        let Some(filter) = &each.condition else { return self.derive(&collection, LENGTH) };
        match PropertyTest::presence(&node.child(filter)) {
            Some(test)
                if !test.negated
                    && !is_set(&collection)
                    && is_name(test.subject.expr, Some(&each.clause.value_name)) =>
            {
                self.kept(&collection, &test.property)
            }
            _ => {
                let condition = self
                    .derive_without_input(&node.child(filter), &Property::Itself)
                    .map_err(|_| unknowable(node, LENGTH))?;
                self.choice(&condition, || self.derive(&collection, LENGTH), || Ok(make::count(0)))
            }
        }
    }

    /// How many elements of `list` pass the test.
    pub(super) fn kept(&self, list: &BoundExpr<'p>, test: &Property) -> Derived {
        let list = &list.unwrapped();
        let count = || {
            if let Some(joined) = self.unsplit(list).filter(|_| *test != Property::NotNull) {
                return self.kept(&joined, test);
            }
            let filtered = |list: Code| match test {
                Property::NotNullOrEmpty => code!("length(compact(_list))", list),
                _ => {
                    let passes = test.about(&make::name("item"));
                    code!("length([for item in _list : item if _passes])", list, passes)
                }
            };
            if !list.holds_apply_time()
                && self.is_home(list)
                && self.splatted_block(list).is_none()
                && !is_literal_list(list)
            {
                return Ok(self.folded(filtered(self.copied(list)?)));
            }
            match (&list.expr.kind, list.expr.as_plain_call()) {
                (ExprKind::Tuple(items), _) => {
                    let (mut codes, mut plain) = (Vec::new(), Vec::new());
                    for item in items.iter().map(|item| list.child(item)) {
                        let passes = self.derive(&item, test)?;
                        match self.copied(&self.flow.resolved(&item)) {
                            // `compact` says it in fewer words than two comparisons.
                            Ok(copy)
                                if *test == Property::NotNullOrEmpty
                                    && test.about(&copy) == passes =>
                            {
                                plain.push(copy)
                            }
                            _ => codes.push(passes.choose(&make::count(1), &make::count(0))),
                        }
                    }
                    if !plain.is_empty() {
                        codes.insert(0, filtered(make::tuple(plain)));
                    }
                    Ok(make::sum(&codes))
                }
                (_, Some(("concat", lists))) => {
                    let kept = lists.iter().map(|part| self.kept(&list.child(part), test));
                    Ok(make::sum(&kept.collect::<Result<Vec<_>, _>>()?))
                }
                _ if let Some(passes) = self.all_pass(list, test) => {
                    Ok(self.derive(list, LENGTH)?.resting_on(&passes))
                }
                (ExprKind::Conditional(parts), _) => {
                    let condition = self.derive(&list.child(&parts[0]), &Property::Itself)?;
                    self.choice(
                        &condition,
                        || self.kept(&list.child(&parts[1]), test),
                        || self.kept(&list.child(&parts[2]), test),
                    )
                }
                (_, Some(("flatten" | "tolist", [inner])))
                    if let Some(segments) = self
                        .segments(&list.child(inner), true)
                        .filter(|segments| segments.len() > 1) =>
                {
                    let count = |segment: &Segment<'p>| match segment {
                        Segment::Element(element) => {
                            Ok(self.derive(element, test)?.choose(&make::count(1), &make::count(0)))
                        }
                        Segment::List(part) => self.kept(part, test),
                    };
                    Ok(make::sum(&segments.iter().map(count).collect::<Result<Vec<_>, _>>()?))
                }
                _ => match self.flow.definition(list) {
                    Some(definition) if is_set(list) == is_set(&definition) => {
                        self.kept(&definition, test)
                    }
                    _ => Err(unknowable(list, LENGTH)),
                },
            }
        };
        self.flow.fuel.step(count).unwrap_or_else(|| Err(unknowable(list, LENGTH)))
    }

    /// A `true`, where every element of `list` is certain to pass the test.
    pub fn all_pass(&self, list: &BoundExpr<'p>, test: &Property) -> Option<Code> {
        self.of_elements(list, test).ok().filter(|passes| passes.as_bool() == Some(true))
    }

    /// The block in `aws_subnet.a[*].id`, or in `aws_subnet.a`.
    pub(super) fn splatted_block(&self, node: &BoundExpr<'p>) -> Option<&'p Declaration> {
        let reference = node.reference()?;
        let Referent::Block(block) = reference.referent else { return None };
        let is_all = match reference.rest.split_first() {
            None => is_repeated(block),
            Some((first, rest)) => {
                let ends_splat = matches!(first.kind, StepKind::LegacySplat)
                    && rest.iter().any(|step| matches!(step.kind, StepKind::Index(_)));
                first.is_splat() && !ends_splat && block.argument("count").is_some()
            }
        };
        is_all.then_some(block)
    }

    /// The list in `local.nodes[*].id` or `values(aws_subnet.a)[*].id`.
    fn before_splat(&self, node: &BoundExpr<'p>) -> Option<BoundExpr<'p>> {
        let ExprKind::Traversal(base, steps) = &node.expr.kind else { return None };
        let (list, steps) = match node.reference() {
            Some(reference) if !matches!(reference.referent, Referent::Block(_)) => {
                (node.scope.definition(&reference, None).filter(|_| !is_set(node))?, reference.rest)
            }
            Some(_) => return None,
            None => (node.child(base), &steps[..]),
        };
        (matches!(steps.first()?.kind, StepKind::Splat) && is_sequence(&list)).then_some(list)
    }

    /// How many instances a block of `node`'s module has.
    pub(super) fn instances(&self, node: &BoundExpr<'p>, block: &'p Declaration) -> Derived {
        match node.scope.repetition(block) {
            _ if self.is_home(node) => Ok(make::call("length", [make::reference(block)])),
            Some((Meta::Count, count)) => self.derive(&count, &Property::Itself),
            Some((Meta::ForEach, elements)) => self.derive(&elements, LENGTH),
            Some((Meta::Enabled, _)) | None => Err(unknowable(node, LENGTH)),
        }
    }

    pub(super) fn length_of_computed(&self, computed: &Computed<'p>) -> Derived {
        let unknown = || unknowable_named(&computed.name(), LENGTH);
        let Computed { reader, block, .. } = computed;
        let argument = |name| {
            let bindings = reader
                .scope
                .expansion(block)
                .instances
                .first()
                .map(|instance| instance.bindings.clone());
            Ok::<_, String>(BoundExpr::new(
                reader.scope,
                block.argument(name).ok_or_else(unknown)?,
                bindings.unwrap_or_default(),
            ))
        };
        match computed.size().ok_or_else(unknown)? {
            Size::Fixed(size) => Ok(make::count(size)),
            Size::Argument(name)
                if self.is_home(reader)
                    && is_single(block)
                    && is_planned(&argument(name)?, &Property::Itself) =>
            {
                Ok(make::reference(block).attribute(name))
            }
            Size::Argument(name) => self.derive(&argument(name)?, &Property::Itself),
            Size::LengthOf(name)
                if self.is_home(reader)
                    && is_single(block)
                    && is_planned(&argument(name)?, LENGTH) =>
            {
                Ok(make::call("length", [make::reference(block).attribute(name)]))
            }
            Size::LengthOf(name) => self.derive(&argument(name)?, LENGTH),
        }
    }
}

pub fn is_set(node: &BoundExpr<'_>) -> bool {
    matches!(node.ty(), Type::Set(_))
}

fn is_literal_list(node: &BoundExpr<'_>) -> bool {
    matches!(node.expr.kind, ExprKind::Tuple(_))
        || node.expr.as_plain_call().is_some_and(|(function, _)| function == "concat")
}
