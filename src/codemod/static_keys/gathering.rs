//! Takes apart a set that a module gathers from its inputs, into what the call writes.
//!
//! Unlike [`crate::semantic::Flow`], which gives all that an element may come from, this is exact
//! for every input, and gives up at a condition that would make it less.

use std::cell::RefCell;

use super::filter::Filter;
use super::shapes::has_unknown_filter;
use crate::eval::{BoundExpr, Scope};
use crate::semantic::{Fuel, Functions, Upstream, is_sequence, passed_or_default};
use crate::syntax::{Expr, ExprKind, For, Step};

/// An element of the set, or a list of them.
#[derive(Clone)]
pub struct Part<'p> {
    pub node: BoundExpr<'p>,
    pub is_list: bool,
    pub filter: Option<Filter>,
    /// The caller's `for` that gives it in each iteration.
    pub in_loop: Option<BoundExpr<'p>>,
    /// For each of the module's `for`s around `node`: its collection, and the element it is at.
    iterations: Vec<(&'p Expr, Part<'p>)>,
}

/// Each is a constant, or code of the module that calls that of `set`.
pub fn parts_at_the_call<'p>(set: &BoundExpr<'p>, fuel: &Fuel) -> Option<Vec<Part<'p>>> {
    let search = Search { module: set.scope, fuel, with_defaults: RefCell::default() };
    let whole =
        Part { node: set.clone(), is_list: false, filter: None, in_loop: None, iterations: vec![] };
    let mut parts = Vec::new();
    for element in search.elements(&whole)? {
        parts.extend(search.followed(&element, Until::Caller)?);
    }
    parts.iter().all(|it| it.node.scope != set.scope || it.node.expr.is_constant()).then_some(parts)
}

impl<'p> Part<'p> {
    fn at(&self, node: BoundExpr<'p>) -> Self {
        Self { node: node.unwrapped(), ..self.clone() }
    }

    fn child(&self, expr: &'p Expr) -> Self {
        self.at(self.node.child(expr))
    }

    fn filtered(&self, filter: Option<Filter>) -> Self {
        Self { filter: self.filter.max(filter), ..self.clone() }
    }
}

struct Search<'a, 'p> {
    module: Scope<'p>,
    fuel: &'a Fuel,
    /// The attributes that the type of an input fills in.
    with_defaults: RefCell<Vec<&'p str>>,
}

/// How far references are followed.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    Caller,
    Written,
}

impl<'p> Search<'_, 'p> {
    fn elements(&self, collection: &Part<'p>) -> Option<Vec<Part<'p>>> {
        let at_call = self.followed(collection, Until::Caller)??;
        let written = self.followed(&at_call, Until::Written).flatten().unwrap_or(at_call.clone());
        let found = self.fuel.step(|| self.written_elements(&written))?;
        let is_list = at_call.node.scope != self.module && at_call.node.ty().is_sequence();
        found.or_else(|| is_list.then(|| vec![Part { is_list, ..at_call }]))
    }

    fn written_elements(&self, collection: &Part<'p>) -> Option<Vec<Part<'p>>> {
        let of = |expr| self.elements(&collection.child(expr));
        let node = &collection.node;
        match (&node.expr.kind, node.expr.as_plain_call()) {
            (ExprKind::Tuple(items), _) => {
                Some(items.iter().map(|it| collection.child(it)).collect())
            }
            (ExprKind::Object(items), _) if items.iter().all(|it| it.key.as_str().is_some()) => {
                Some(items.iter().map(|item| collection.child(&item.value)).collect())
            }
            (ExprKind::For(each), _) if each.groups => None,
            (ExprKind::For(each), _) if node.scope == self.module => self.results(collection, each),
            (ExprKind::For(each), _) => {
                let value = node.first_unknown_iteration(&each.value)?;
                (collection.in_loop.is_none() && !has_unknown_filter(node, each))
                    .then(|| vec![Part { in_loop: Some(node.clone()), ..collection.at(value) }])
            }
            (_, Some((name, [list])))
                if Functions::KeepElements.include(name) || name == "values" =>
            {
                Some(of(list)?.iter().map(|it| it.filtered(Filter::of_function(name))).collect())
            }
            (_, Some(("concat" | "setunion", lists))) => joined(lists.iter().map(of)),
            (_, Some(("flatten", [nested]))) => self.flattened(&collection.child(nested)),
            _ => self.splatted(collection),
        }
    }

    /// What one of the module's `for`s gives.
    fn results(&self, at: &Part<'p>, each: &'p For) -> Option<Vec<Part<'p>>> {
        let (clause, filter) = (&each.clause, Filter::of_loop(&at.node, each));
        if each.key.is_some() || each.condition.is_some() && filter.is_none() {
            return None;
        }
        let result = |element: Part<'p>| {
            if each.value.is_name(&clause.value_name) {
                return Some(element.filtered(filter));
            }
            let mut result = at.child(&each.value).filtered(filter);
            result.in_loop.clone_from(&element.in_loop);
            let is_plain = !element.is_list && element.filter.is_none();
            result.iterations.push((&clause.collection, element));
            is_plain.then_some(result)
        };
        self.elements(&at.child(&clause.collection))?.into_iter().map(result).collect()
    }

    fn flattened(&self, nested: &Part<'p>) -> Option<Vec<Part<'p>>> {
        let inner = |element: Part<'p>| match self.followed(&element, Until::Caller)? {
            Some(it) if !it.is_list && self.is_list(&it.node) => {
                // A filter around a list does not look inside it.
                self.fuel.step(|| self.flattened(&Part { filter: None, ..it }))?
            }
            found => Some(Vec::from_iter(found)),
        };
        joined(self.elements(nested)?.into_iter().map(inner))
    }

    /// A string that the module computes cannot be followed, so there it may as well be a list.
    fn is_list(&self, node: &BoundExpr<'p>) -> bool {
        is_sequence(node) || node.scope == self.module && !node.expr.is_constant()
    }

    /// `var.pools[*].network`
    fn splatted(&self, list: &Part<'p>) -> Option<Vec<Part<'p>>> {
        let (upstream, steps) =
            Upstream::of(&list.node).filter(|_| list.node.scope == self.module)?;
        let (before, from_splat) = steps.split_at(steps.iter().position(Step::is_splat)?);
        let objects = self.read(self.start(list, upstream)?, before)??;
        let read = |it: Part<'p>| {
            Some(Vec::from_iter(self.read(Some(it).filter(|it| !it.is_list)?, &from_splat[1..])?))
        };
        joined(self.elements(&objects)?.into_iter().map(read))
    }

    /// What a reference leads to. The inner nothing is an attribute that the caller leaves out.
    fn followed(&self, part: &Part<'p>, until: Until) -> Option<Option<Part<'p>>> {
        let goes_on = until == Until::Written || part.node.scope == self.module;
        let upstream = Upstream::of(&part.node)
            .filter(|(_, steps)| goes_on && !steps.iter().any(Step::is_splat));
        match upstream.and_then(|(upstream, steps)| Some((self.start(part, upstream)?, steps))) {
            Some((start, steps)) => self.fuel.step(|| match self.read(start, steps)? {
                Some(next) => self.followed(&next, until),
                None => Some(None),
            })?,
            None => Some(Some(part.clone())),
        }
    }

    fn start(&self, reader: &Part<'p>, upstream: Upstream<'p>) -> Option<Part<'p>> {
        match upstream {
            Upstream::Base(written) | Upstream::Local(_, written) => Some(reader.at(written)),
            Upstream::Variable(name) if reader.node.scope == self.module => {
                self.note_defaults(name);
                Some(reader.at(passed_or_default(self.module, name)?))
            }
            Upstream::Element(collection) => {
                let mut iterations = reader.iterations.iter();
                let (_, element) =
                    iterations.rfind(|(it, _)| std::ptr::eq(*it, collection.expr))?;
                Some(Part { in_loop: reader.in_loop.clone(), ..element.filtered(reader.filter) })
            }
            _ => None,
        }
    }

    fn read(&self, object: Part<'p>, steps: &'p [Step]) -> Option<Option<Part<'p>>> {
        let Some((step, rest)) = steps.split_first() else { return Some(Some(object)) };
        let (name, object) = (step.attribute()?, self.followed(&object, Until::Written)??);
        let ExprKind::Object(items) = &object.node.expr.kind else { return None };
        if self.with_defaults.borrow().contains(&name.as_str())
            || items.iter().any(|item| item.key.as_str().is_none())
        {
            return None;
        }
        object.node.element(name).map_or(Some(None), |it| self.read(object.at(it), rest))
    }

    fn note_defaults(&self, variable: &str) {
        let declared = self.module.module().declaration("variable", &[variable]);
        let Some(ty) = declared.and_then(|it| it.argument("type")) else { return };
        ty.value().walk(&mut |expr, _| {
            if let ExprKind::Object(items) = &expr.kind {
                let filled = items
                    .iter()
                    .filter(|it| matches!(it.value.arguments_of("optional"), Some([_, _])));
                self.with_defaults.borrow_mut().extend(filled.filter_map(|it| it.key.as_str()));
            }
            true
        });
    }
}

fn joined<'p>(lists: impl Iterator<Item = Option<Vec<Part<'p>>>>) -> Option<Vec<Part<'p>>> {
    Some(lists.collect::<Option<Vec<_>>>()?.concat())
}
