//! How many members a collection has, from the way that it is written.

use std::rc::Rc;

use super::derive::{
    Derived, Deriver, input_path, is_constant, is_planned, unknowable, unknowable_named,
};
use super::facts::Size;
use super::question::{Query, Question, called};
use super::sources::{Key, Outcome, Source, is_sequence, type_of};
use super::term::{Term, Tightness};
use crate::eval::value::Type;
use crate::eval::{Meta, Node, Referent, is_repeated};
use crate::syntax::{ExprKind, For, StepKind, TemplatePart};
use crate::workspace::Declaration;

const LENGTH: &Question = &Question::Length;

/// A stretch of a list.
pub enum Run<'p> {
    Member(Node<'p>),
    List(Node<'p>),
}

impl<'p> Run<'p> {
    pub fn node(&self) -> &Node<'p> {
        let (Self::Member(node) | Self::List(node)) = self;
        node
    }
}

impl<'p> Deriver<'_, 'p> {
    pub(super) fn length(&self, node: &Node<'p>) -> Derived {
        let of = |expr| self.answer(&node.child(expr), LENGTH);
        let number = |expr| self.answer(&node.child(expr), &Question::Itself);
        let all = |lists: &'p [_]| lists.iter().map(of).collect::<Result<Vec<_>, _>>();
        if self.is_home(node) && input_path(node).is_some() {
            return Err(unknowable(node, LENGTH));
        }
        match (&node.expr.kind, called(node.expr)) {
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
            (_, Some(("compact", [list]))) => self.kept(&node.child(list), &Question::Filled),
            (_, Some(("distinct" | "toset", [list]))) => self.distinct(node, &[node.child(list)]),
            (_, Some(("setunion", lists))) => {
                self.distinct(node, &Vec::from_iter(lists.iter().map(|list| node.child(list))))
            }
            (_, Some(("flatten", [list]))) => self.flattened(&node.child(list)),
            (_, Some(("split", _))) => {
                let length = self
                    .answer(&self.unsplit(node).ok_or_else(|| unknowable(node, LENGTH))?, LENGTH)?;
                // Splitting an empty text gives one empty member.
                Ok(self.folded(Term::from_parts(format!("max({}, 1)", length.code), [&length])))
            }
            _ if let Some(block) = self.splatted_block(node) => self.instances(node, block),
            _ => match self.search.definition(node) {
                Some(list) if is_set(node) && !is_set(&list) => self.distinct(node, &[list]),
                None if let Some(list) = self.before_splat(node) => self.answer(&list, LENGTH),
                _ => self.by_sources(node, LENGTH),
            },
        }
    }

    fn length_of_for(&self, node: &Node<'p>, each: &'p For) -> Derived {
        let collection = node.child(&each.iteration.collection);
        let is_name = |expr: &crate::syntax::Expr, name: Option<&str>| matches!(expr.unwrapped().as_reference(), Some((root, [])) if Some(root) == name);
        if each.groups
            || each
                .key
                .as_ref()
                .is_some_and(|key| !is_name(key, each.iteration.key_name.as_deref()))
        {
            return Err(unknowable(node, LENGTH));
        }
        let Some(filter) = &each.condition else { return self.answer(&collection, LENGTH) };
        match Query::presence(&node.child(filter)) {
            Some(test)
                if !test.negated
                    && !is_set(&collection)
                    && is_name(test.subject.expr, Some(&each.iteration.value_name)) =>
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

    /// How many members of `list` pass the test.
    fn kept(&self, list: &Node<'p>, test: &Question) -> Derived {
        let list = &list.unwrapped();
        let count = || {
            if let Some(joined) = self.unsplit(list).filter(|_| *test != Question::NotNull) {
                return self.kept(&joined, test);
            }
            let filtered = |code: &str| match test {
                Question::Filled => format!("length(compact({code}))"),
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
            match (&list.expr.kind, called(list.expr)) {
                (ExprKind::Tuple(items), _) => {
                    let (mut terms, mut plain) = (Vec::new(), Vec::new());
                    for item in items.iter().map(|item| list.child(item)) {
                        let passes = self.answer(&item, test)?;
                        match self.copied(&self.search.resolved(&item)) {
                            // `compact` says it in fewer words than two comparisons.
                            Ok(copy)
                                if *test == Question::Filled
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
                        Run::Member(member) => {
                            Ok(self.answer(member, test)?.choose(&Term::new(1), &Term::new(0)))
                        }
                        Run::List(part) => self.kept(part, test),
                    };
                    Ok(Term::sum(&runs.iter().map(count).collect::<Result<Vec<_>, _>>()?))
                }
                _ => match self.search.definition(list) {
                    Some(definition) if is_set(list) == is_set(&definition) => {
                        self.kept(&definition, test)
                    }
                    _ => Err(unknowable(list, LENGTH)),
                },
            }
        };
        self.search.budget.step(count).unwrap_or_else(|| Err(unknowable(list, LENGTH)))
    }

    /// A true term, where every member of `list` is certain to pass the test.
    pub(super) fn all_pass(&self, list: &Node<'p>, test: &Question) -> Option<Term> {
        self.of_members(list, test).ok().filter(|passes| passes.as_bool() == Some(true))
    }

    /// The number of different members in `lists`, where the apply-time ones are identifiers.
    fn distinct(&self, node: &Node<'p>, lists: &[Node<'p>]) -> Derived {
        let unknown = || unknowable(node, LENGTH);
        if let [list] = lists {
            let resolved = self.search.resolved(list);
            match (&resolved.expr.kind, called(resolved.expr)) {
                _ if is_set(list) => return self.answer(list, LENGTH),
                _ if self.has_no_repeats(list) => return self.answer(list, LENGTH),
                (_, Some(("distinct", _))) => return self.answer(list, LENGTH),
                (ExprKind::Conditional(parts), _) => {
                    let condition = self.answer(&resolved.child(&parts[0]), &Question::Itself)?;
                    let of = |place: usize| self.distinct(node, &[resolved.child(&parts[place])]);
                    return self.choice(&condition, || of(1), || of(2));
                }
                _ => {}
            }
        }
        let compacted = match lists {
            [list] => super::question::arguments_of(self.search.resolved(list).expr, "compact")
                .and_then(|inner| Some(self.search.resolved(list).child(inner.first()?))),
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
            (Run::Member(member), Some(_)) => {
                Ok(self.answer(member, &Question::Filled)?.choose(&Term::new(1), &Term::new(0)))
            }
            (Run::List(list), None) => self.answer(list, LENGTH),
            (Run::List(list), Some(_)) => self.kept(list, &Question::Filled),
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

    pub(super) fn has_no_repeats(&self, list: &Node<'p>) -> bool {
        let all_computed = |sources: Vec<Source<'p>>| {
            sources.iter().all(|source| match source {
                Source::Written(member) => {
                    member.holds_apply_time()
                        && !matches!(member.expr.kind, ExprKind::Conditional(_))
                }
                _ => true,
            })
        };
        self.search.within(list, &[Key::Any]).is_some_and(all_computed)
            && self.are_identifiers(&[Run::List(list.clone())])
    }

    /// Whether each apply-time member of `runs` identifies an object of its own.
    fn are_identifiers(&self, runs: &[Run<'p>]) -> bool {
        let mut origins = Vec::new();
        for run in runs {
            let (sources, members) = match run {
                Run::Member(member) => (
                    Some(vec![Source::Written(member.clone())]),
                    member.value().ok().map(|value| vec![value]),
                ),
                Run::List(list) => (
                    self.search.within(list, &[Key::Any]),
                    list.value().ok().and_then(|value| Some(value.items()?.to_vec())),
                ),
            };
            let (Some(sources), Some(members)) = (sources, members) else { return false };
            if !sources.iter().all(|source| self.identifies(source, matches!(run, Run::Member(_))))
            {
                return false;
            }
            origins.extend(
                members.iter().filter_map(|member| Some(Rc::clone(&member.as_unknown()?.origin))),
            );
        }
        let owners: std::collections::BTreeSet<_> =
            origins.iter().map(|origin| (&origin.owner, &origin.name)).collect();
        owners.len() == origins.len()
    }

    /// A lone member may also be null or empty, for want of an instance.
    fn identifies(&self, source: &Source<'p>, is_alone: bool) -> bool {
        let node = match source {
            Source::Result(outcome) => return outcome.is_unique(),
            Source::Written(node) => node,
            Source::Input(_) | Source::Absent => return false,
        };
        let written = |expr| Source::Written(node.child(expr).unwrapped());
        let sources = match (&node.expr.kind, called(node.expr)) {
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
            (_, Some(("join", [_, list]))) => self.search.within(&node.child(list), &[Key::Any]),
            _ => self.search.behind(node, &[]),
        };
        let all_identify = |sources: Vec<Source<'p>>| {
            !sources.is_empty() && sources.iter().all(|source| self.identifies(source, is_alone))
        };
        self.search.budget.step(|| sources.is_some_and(all_identify)) == Some(true)
    }

    /// `list` taken apart as far as it is written out. With `flatten`, a member may be a list too.
    pub(super) fn runs(&self, list: &Node<'p>, flatten: bool) -> Option<Vec<Run<'p>>> {
        let resolved = if list.holds_apply_time() || !self.is_home(list) {
            self.search.resolved(list)
        } else {
            list.unwrapped()
        };
        let of_all = |parts: &'p [_], runs: &dyn Fn(Node<'p>) -> Option<Vec<Run<'p>>>| {
            let runs: Option<Vec<_>> =
                parts.iter().map(|part| runs(resolved.child(part))).collect();
            Some(runs?.into_iter().flatten().collect())
        };
        self.search.budget.step(|| match (&resolved.expr.kind, called(resolved.expr)) {
            _ if is_set(list) => Some(vec![Run::List(list.clone())]),
            (ExprKind::Tuple(items), _) => of_all(items, &|item| match type_of(&item) {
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

    fn is_text(&self, node: &Node<'p>) -> bool {
        let resolved = self.search.resolved(node);
        type_of(&resolved) == Type::String
            || matches!(self.search.behind(&resolved, &[]).as_deref(), Some([Source::Result(outcome)]) if outcome.is_set())
    }

    fn is_flat(&self, list: &Node<'p>) -> bool {
        let is_scalar = |source: &Source<'p>| match source {
            Source::Written(member) => {
                self.is_text(member) || matches!(member.expr.kind, ExprKind::Object(_))
            }
            Source::Result(outcome) => outcome.is_set(),
            Source::Input(_) | Source::Absent => false,
        };
        let ty = type_of(list);
        (ty.is_sequence() && ty.parts().all(|part| part.is_primitive() || part.is_mapping()))
            || self
                .search
                .within(list, &[Key::Any])
                .is_some_and(|sources| sources.iter().all(is_scalar))
    }

    fn flattened(&self, list: &Node<'p>) -> Derived {
        if let Some(runs) = self.runs(list, true) {
            let count = |run: &Run<'p>| match run {
                Run::Member(_) => Ok(Term::new(1)),
                Run::List(part) => self.answer(part, LENGTH),
            };
            return Ok(Term::sum(&runs.iter().map(count).collect::<Result<Vec<_>, _>>()?));
        }
        // A list of lists that are all as long as each other.
        let each = self.of_members(list, LENGTH)?;
        let lists = self.answer(list, LENGTH)?;
        let members = self.search.within(list, &[Key::Any]).unwrap_or_default();
        if members
            .iter()
            .any(|member| matches!(member, Source::Written(inner) if !self.is_flat(inner)))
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

    /// The list that a `split` gives back, where no member can hold the separator.
    fn unsplit(&self, split: &Node<'p>) -> Option<Node<'p>> {
        let list = self.search.joined_list(split)?;
        let is_one_word = |source: &Source<'p>| match source {
            Source::Written(member) if is_constant(member) => {
                member.expr.as_str().is_some_and(|text| !text.contains([',', ';', '|', ' ', '\n']))
            }
            Source::Written(_) => self.identifies(source, false),
            Source::Result(outcome) => outcome.is_set(),
            Source::Input(_) | Source::Absent => false,
        };
        self.search.within(&list, &[Key::Any])?.iter().all(is_one_word).then_some(list)
    }

    /// The block in `aws_subnet.a[*].id`, or in `aws_subnet.a`.
    pub(super) fn splatted_block(&self, node: &Node<'p>) -> Option<&'p Declaration> {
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
    fn before_splat(&self, node: &Node<'p>) -> Option<Node<'p>> {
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
    pub(super) fn instances(&self, node: &Node<'p>, block: &'p Declaration) -> Derived {
        match node.scope.repetition(block) {
            _ if self.is_home(node) => Ok(Term::new(format!("length({})", block.address()))),
            Some((Meta::Count, count)) => self.answer(&count, &Question::Itself),
            Some((Meta::ForEach, members)) => self.answer(&members, LENGTH),
            None => Err(unknowable(node, LENGTH)),
        }
    }

    pub(super) fn length_of_result(&self, outcome: &Outcome<'p>) -> Derived {
        let unknown = || unknowable_named(&outcome.name(), LENGTH);
        let Outcome { reader, block, .. } = outcome;
        let argument = |name| {
            let bindings = reader
                .scope
                .expansion(block)
                .instances
                .first()
                .map(|instance| instance.bindings.clone());
            Ok::<_, String>(Node::new(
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
            Size::LengthOf(name) => self.answer(&argument(name)?, LENGTH),
        }
    }
}

fn is_set(node: &Node<'_>) -> bool {
    matches!(type_of(node), Type::Set(_))
}

fn is_literal_list(node: &Node<'_>) -> bool {
    matches!(node.expr.kind, ExprKind::Tuple(_))
        || called(node.expr).is_some_and(|(function, _)| function == "concat")
}
