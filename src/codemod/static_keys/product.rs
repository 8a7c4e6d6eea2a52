//! A `for` over a `setproduct` goes over the keys of the apply-time factors instead.

use super::elements::is_set;
use super::keyer::{Keyer, Mode, Refusal, Strategy};
use super::names;
use super::names::collection_label;
use crate::codemod::code::{free_local, operand, spliced};
use crate::eval::{BoundExpr, Reference, Referent};
use crate::syntax::{Expr, ExprKind, For, Span, StepKind, parse_expression};

impl<'p> Keyer<'_, 'p> {
    /// For a `for` that makes a list of strings: the map of them.
    pub fn over_product(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        element: &'p Expr,
    ) -> Result<Option<String>, Refusal> {
        let Some(factors) = self.keyed_factors(node, each, element)? else { return Ok(None) };
        let entry = format!(
            "{} => {}",
            operand(node.child(element).text()),
            looked_up(&node.child(element), each, &factors)
        );
        Ok(Some(self.as_map_for(node, each, &entry)))
    }

    /// For a `for` that makes a map: the one from `key` to `value`.
    pub fn over_product_as(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        key: &'p Expr,
        value: &'p Expr,
    ) -> Result<Option<String>, Refusal> {
        let Some(factors) = self.keyed_factors(node, each, key)? else { return Ok(None) };
        let value = looked_up(&node.child(value), each, &factors);
        Ok(Some(self.splice(node, vec![(each.value.span, value)])))
    }

    /// Changes the collection, and gives the map that stands for each factor which has one.
    fn keyed_factors(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        key: &'p Expr,
    ) -> Result<Option<Vec<Option<String>>>, Refusal> {
        let collection = node.child(&each.clause.collection);
        let product = collection.resolved();
        let Some(call) =
            product.expr.as_call().filter(|call| call.name == "setproduct" && !call.expands)
        else {
            return Ok(None);
        };
        let mut has_other_cause = false;
        key.free_references(&mut |expr, root, _| {
            has_other_cause |= root != each.clause.value_name && node.child(expr).holds_apply_time()
        });
        let is_text = |factor: &BoundExpr<'_>| {
            factor
                .value()
                .is_ok_and(|value| value.parts().all(|element| element.element_count().is_none()))
        };
        let factors: Vec<BoundExpr<'p>> =
            call.arguments.iter().map(|factor| product.child(factor)).collect();
        let is_plain = product.scope == node.scope
            && each.clause.key_name.is_none()
            && each.condition.is_none()
            && !has_other_cause;
        if !is_plain
            || self.strategy == Strategy::Positional
            || !factors.iter().filter(|factor| factor.holds_apply_time()).all(is_text)
        {
            return Ok(None);
        }
        let maps = factors
            .iter()
            .map(|factor| factor.holds_apply_time().then(|| self.named_map(factor)).transpose());
        let maps = maps.collect::<Result<Vec<_>, _>>()?;
        let parts = factors.iter().zip(&maps).filter_map(|(factor, map)| {
            Some((factor.expr.span, format!("keys({})", map.as_ref()?)))
        });
        self.substitute(node.file(), collection.expr.span, spliced(&product, parts.collect()));
        Ok(Some(maps))
    }

    /// The elements of a collection by key, as something short enough to repeat.
    pub fn named_map(&mut self, collection: &BoundExpr<'p>) -> Result<String, Refusal> {
        if let Some((_, named)) =
            self.named_maps.iter().find(|(expr, _)| std::ptr::eq(*expr, collection.expr))
        {
            return Ok(named.clone());
        }
        // Only a set is in the same order afterwards for callers that plan today.
        let is_a_set = collection.value().is_ok_and(|value| is_set(&value));
        let mut named = self
            .keyed(collection, Mode { in_place: self.edits_in_place && is_a_set, ..Mode::COPY })?;
        if parse_expression(&named).is_ok_and(|expr| expr.as_reference().is_none())
            && stands_alone(collection)
        {
            let label = match collection.reference() {
                Some(Reference { referent: Referent::Variable(name), rest: [], .. }) => {
                    name.to_string()
                }
                _ => names::plural(&collection_label(collection).replace('-', "_")),
            };
            let name = free_local(collection.module(), &format!("{label}_by_key"));
            self.add_local_for(collection, &name, &named)?;
            named = format!("local.{name}");
        }
        self.named_maps.push((collection.expr, named.clone()));
        Ok(named)
    }
}

/// Whether `node` means the same as a local: it uses no `for` variable, and no condition guards it.
fn stands_alone(node: &BoundExpr<'_>) -> bool {
    let mut is_tied = false;
    node.expr.free_references(&mut |_, root, _| is_tied |= node.bindings.get(root).is_some());
    let is_input =
        node.reference().is_some_and(|found| matches!(found.referent, Referent::Variable(_)));
    node.argument.value().walk(&mut |expr, _| {
        is_tied |= !is_input
            && matches!(expr.kind, ExprKind::Conditional(_))
            && expr.span.contains(node.expr.span)
            && expr.span != node.expr.span;
        true
    });
    !is_tied
}

/// The text of `node`, reading the elements of keyed factors from their maps.
fn looked_up(node: &BoundExpr<'_>, each: &For, maps: &[Option<String>]) -> String {
    let name = &each.clause.value_name;
    let element = |place: usize| match maps.get(place) {
        Some(Some(map)) => format!("{}[{name}[{place}]]", operand(map)),
        _ => format!("{name}[{place}]"),
    };
    let mut parts = Vec::new();
    node.expr.free_references(&mut |expr, root, steps| {
        if root != name {
            return;
        }
        let start = expr.span.start;
        parts.push(match steps.first().map(|step| (step.span.end, &step.kind)) {
            Some((end, StepKind::Index(index))) if let ExprKind::Number(place) = index.kind => {
                ((start, end), element(place as usize))
            }
            Some((end, StepKind::LegacyIndex(place))) => ((start, end), element(*place as usize)),
            _ => (
                (start, start + name.len() as u32),
                format!("[{}]", (0..maps.len()).map(element).collect::<Vec<_>>().join(", ")),
            ),
        });
    });
    spliced(
        node,
        parts.into_iter().map(|((start, end), code)| (Span::new(start, end), code)).collect(),
    )
}
