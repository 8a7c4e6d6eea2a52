//! How many elements a collection has, from the way that it is written.

use super::derive::{Derived, Deriver, input_path, is_planned, unknowable, unknowable_named};
use super::elements::Run;
use super::question::{Query, Question};
use super::term::{Term, Tightness};
use crate::eval::facts::Size;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Meta, Referent, is_repeated};
use crate::semantic::{Computed, is_sequence};
use crate::syntax::{ExprKind, For, StepKind};
use crate::workspace::Declaration;

pub const LENGTH: &Question = &Question::Length;

impl<'p> Deriver<'_, 'p> {
    pub(super) fn length(&self, node: &BoundExpr<'p>) -> Derived {
        let of = |expr| self.answer(&node.child(expr), LENGTH);
        let number = |expr| self.answer(&node.child(expr), &Question::Itself);
        let all = |lists: &'p [_]| lists.iter().map(of).collect::<Result<Vec<_>, _>>();
        let is_reordered = matches!(node.expr.as_plain_call(), Some(("sort" | "tolist", _)));
        if self.is_home(node) && input_path(node).is_some() && !is_reordered {
            return Err(unknowable(node, LENGTH));
        }
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Tuple(items), _) => Ok(Term::new(items.len())),
            (ExprKind::For(each), _) => self.length_of_for(node, each),
            (_, Some(("tolist" | "tomap" | "sort" | "reverse" | "keys" | "values", [inner]))) => {
                of(inner)
            }
            (_, Some(("formatlist", [_, list]))) => of(list),
            (_, Some(("concat", lists))) => Ok(Term::sum(&all(lists)?)),
            (_, Some(("setproduct", lists))) => {
                let factors = all(lists)?;
                let codes: Vec<_> =
                    factors.iter().map(|factor| factor.at_least(Tightness::Product)).collect();
                Ok(self.folded(Term::from_parts(codes.join(" * "), &factors)))
            }
            (_, Some(("coalescelist", [first, second]))) => {
                let length = of(first)?;
                self.choice(&length.is_positive(), || Ok(length.clone()), || of(second))
            }
            (_, Some(("cidrsubnets", [_, sizes @ ..]))) => Ok(Term::new(sizes.len())),
            (_, Some(("range", [end]))) => number(end),
            (_, Some(("slice", [_, start, end]))) => match (number(start)?, number(end)?) {
                (start, end) if start.as_count() == Some(0) => Ok(end),
                (start, end) => {
                    let code = format!(
                        "{} - {}",
                        end.at_least(Tightness::Sum),
                        start.at_least(Tightness::Product)
                    );
                    Ok(self.folded(Term::from_parts(code, [&start, &end])))
                }
            },
            (_, Some(("compact", [list]))) => {
                self.kept(&node.child(list), &Question::NotNullOrEmpty)
            }
            (_, Some(("distinct" | "toset", [list]))) => self.distinct(node, &[node.child(list)]),
            (_, Some(("setunion", lists))) => {
                self.distinct(node, &Vec::from_iter(lists.iter().map(|list| node.child(list))))
            }
            (_, Some(("flatten", [list]))) => self.flattened(&node.child(list)),
            (_, Some(("split", _))) if let Some(pieces) = self.pieces(node) => {
                Ok(Term::new(pieces))
            }
            (_, Some(("split", _))) => {
                let length = self
                    .answer(&self.unsplit(node).ok_or_else(|| unknowable(node, LENGTH))?, LENGTH)?;
                // Splitting an empty text gives one empty element.
                Ok(self.folded(Term::from_parts(format!("max({}, 1)", length.code), [&length])))
            }
            _ if let Some(block) = self.splatted_block(node) => self.instances(node, block),
            _ => match self.flow.definition(node) {
                Some(list) if is_set(node) && !is_set(&list) => self.distinct(node, &[list]),
                None if let Some(list) = self.before_splat(node) => self.answer(&list, LENGTH),
                _ => self.by_sources(node, LENGTH),
            },
        }
    }

    fn length_of_for(&self, node: &BoundExpr<'p>, each: &'p For) -> Derived {
        let collection = node.child(&each.clause.collection);
        let is_name = |expr: &crate::syntax::Expr, name: Option<&str>| matches!(expr.unwrapped().as_reference(), Some((root, [])) if Some(root) == name);
        if each.groups
            || each.key.as_ref().is_some_and(|key| !is_name(key, each.clause.key_name.as_deref()))
        {
            return Err(unknowable(node, LENGTH));
        }
        let Some(filter) = &each.condition else { return self.answer(&collection, LENGTH) };
        match Query::presence(&node.child(filter)) {
            Some(test)
                if !test.negated
                    && !is_set(&collection)
                    && is_name(test.subject.expr, Some(&each.clause.value_name)) =>
            {
                self.kept(&collection, &test.question)
            }
            _ => {
                let condition = self
                    .derived(&node.child(filter), &Question::Itself)
                    .map_err(|_| unknowable(node, LENGTH))?;
                self.choice(&condition, || self.answer(&collection, LENGTH), || Ok(Term::new(0)))
            }
        }
    }

    /// How many elements of `list` pass the test.
    pub(super) fn kept(&self, list: &BoundExpr<'p>, test: &Question) -> Derived {
        let list = &list.unwrapped();
        let count = || {
            if let Some(joined) = self.unsplit(list).filter(|_| *test != Question::NotNull) {
                return self.kept(&joined, test);
            }
            let filtered = |code: &str| match test {
                Question::NotNullOrEmpty => format!("length(compact({code}))"),
                _ => format!(
                    "length([for member in {code} : member if {}])",
                    test.about(&Term::new("member")).code
                ),
            };
            if !list.holds_apply_time()
                && self.is_home(list)
                && self.splatted_block(list).is_none()
                && !is_literal_list(list)
            {
                return Ok(self.folded(Term::new(filtered(&self.copied(list)?.code))));
            }
            match (&list.expr.kind, list.expr.as_plain_call()) {
                (ExprKind::Tuple(items), _) => {
                    let (mut terms, mut plain) = (Vec::new(), Vec::new());
                    for item in items.iter().map(|item| list.child(item)) {
                        let passes = self.answer(&item, test)?;
                        match self.copied(&self.flow.resolved(&item)) {
                            // `compact` says it in fewer words than two comparisons.
                            Ok(copy)
                                if *test == Question::NotNullOrEmpty
                                    && test.about(&copy).code == passes.code =>
                            {
                                plain.push(copy.code)
                            }
                            _ => terms.push(passes.choose(&Term::new(1), &Term::new(0))),
                        }
                    }
                    if !plain.is_empty() {
                        terms.insert(0, Term::new(filtered(&format!("[{}]", plain.join(", ")))));
                    }
                    Ok(Term::sum(&terms))
                }
                (_, Some(("concat", lists))) => Ok(Term::sum(
                    &lists.iter().map(|part| self.kept(&list.child(part), test)).collect::<Result<
                        Vec<_>,
                        _,
                    >>(
                    )?,
                )),
                _ if let Some(passes) = self.all_pass(list, test) => {
                    let length = self.answer(list, LENGTH)?;
                    Ok(Term::from_parts(length.code.clone(), [&passes, &length]))
                }
                (ExprKind::Conditional(parts), _) => {
                    let condition = self.answer(&list.child(&parts[0]), &Question::Itself)?;
                    self.choice(
                        &condition,
                        || self.kept(&list.child(&parts[1]), test),
                        || self.kept(&list.child(&parts[2]), test),
                    )
                }
                (_, Some(("flatten" | "tolist", [inner])))
                    if let Some(runs) =
                        self.runs(&list.child(inner), true).filter(|runs| runs.len() > 1) =>
                {
                    let count = |run: &Run<'p>| match run {
                        Run::Member(element) => {
                            Ok(self.answer(element, test)?.choose(&Term::new(1), &Term::new(0)))
                        }
                        Run::List(part) => self.kept(part, test),
                    };
                    Ok(Term::sum(&runs.iter().map(count).collect::<Result<Vec<_>, _>>()?))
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

    /// A true term, where every element of `list` is certain to pass the test.
    pub(super) fn all_pass(&self, list: &BoundExpr<'p>, test: &Question) -> Option<Term> {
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
                matches!(first.kind, StepKind::Splat | StepKind::LegacySplat)
                    && !ends_splat
                    && block.argument("count").is_some()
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
            _ if self.is_home(node) => Ok(Term::new(format!("length({})", block.address()))),
            Some((Meta::Count, count)) => self.answer(&count, &Question::Itself),
            Some((Meta::ForEach, elements)) => self.answer(&elements, LENGTH),
            None => Err(unknowable(node, LENGTH)),
        }
    }

    pub(super) fn length_of_result(&self, outcome: &Computed<'p>) -> Derived {
        let unknown = || unknowable_named(&outcome.name(), LENGTH);
        let Computed { reader, block, .. } = outcome;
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
        match outcome.size().ok_or_else(unknown)? {
            Size::Fixed(size) => Ok(Term::new(size)),
            Size::Argument(name)
                if self.is_home(reader)
                    && !is_repeated(block)
                    && is_planned(&argument(name)?, &Question::Itself) =>
            {
                Ok(Term::new(format!("{}.{name}", block.address())))
            }
            Size::Argument(name) => self.answer(&argument(name)?, &Question::Itself),
            Size::LengthOf(name)
                if self.is_home(reader)
                    && !is_repeated(block)
                    && is_planned(&argument(name)?, LENGTH) =>
            {
                Ok(Term::new(format!("length({}.{name})", block.address())))
            }
            Size::LengthOf(name) => self.answer(&argument(name)?, LENGTH),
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
