//! A `for` over a `setproduct` goes over the keys of the apply-time factors instead.

use super::names::collection_label;
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::{is_flat, is_set};
use crate::eval::{BoundExpr, HelperKind};
use crate::rewrite::names::{identifier, plural};
use crate::rewrite::{Code, Decline, make};
use crate::semantic::Upstream;
use crate::syntax::{Expr, ExprKind, For, StepKind};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// The `for` at `node`, in which `key` reads the keys of the factors, and `value` is the value.
    pub fn over_product(
        &mut self,
        node: &BoundExpr<'p>,
        each: &'p For,
        key: &'p Expr,
        value: &'p Expr,
    ) -> Result<Option<Code>, Decline> {
        let (clause, product) = (&each.clause, node.child(&each.clause.collection).resolved());
        let Some(factors) = product.expr.arguments_of("setproduct") else { return Ok(None) };
        let factors: Vec<BoundExpr<'p>> = factors.iter().map(|it| product.child(it)).collect();
        let mut has_other_cause = false;
        key.free_references(&mut |expr, root, _| {
            has_other_cause |= root != clause.value_name && node.child(expr).holds_apply_time()
        });
        let is_plain = product.scope == node.scope
            && clause.key_name.is_none()
            && each.condition.is_none()
            && !has_other_cause
            && factors.iter().filter(|factor| factor.holds_apply_time()).all(is_flat);
        if !is_plain || self.strategy == Strategy::Positional {
            return Ok(None);
        }
        let maps =
            factors.iter().map(|it| it.holds_apply_time().then(|| self.named_map(it)).transpose());
        let maps = maps.collect::<Result<Vec<_>, _>>()?;
        let keys = factors.iter().zip(&maps).filter_map(|(factor, map)| {
            Some((factor.expr.span, make::call("keys", [map.clone()?])))
        });
        let holes = vec![
            (clause.collection.span, Code::edited(&product, &Vec::from_iter(keys))),
            (each.value.span, looked_up(&node.child(value), &clause.value_name, &maps)),
        ];
        Ok(Some(self.edited(node, holes)))
    }

    pub fn given_map(&self, collection: &BoundExpr<'p>) -> Option<&Code> {
        self.named_maps
            .iter()
            .find(|(it, _)| std::ptr::eq(*it, collection.expr))
            .map(|(_, map)| map)
    }

    /// The elements of a collection by key, as something short enough to repeat.
    pub fn named_map(&mut self, collection: &BoundExpr<'p>) -> Rewritten {
        if let Some(map) = self.given_map(collection) {
            return Ok(map.clone());
        }
        // Only a set is in the same order afterwards for callers that plan today.
        let in_place = self.edits_in_place && is_set(collection);
        let mut map = self.keyed(collection, Mode { in_place, ..Mode::COPY })?;
        if !map.is_reference() && stands_alone(collection) {
            let stem = match Upstream::of(collection) {
                Some((Upstream::Variable(name), [])) => name.to_owned(),
                _ => plural(&identifier(&collection_label(collection))),
            };
            map = self.local_for(collection, &HelperKind::ElementsByKey.name_for(&stem), &map);
        }
        self.named_maps.push((collection.expr, map.clone()));
        Ok(map)
    }
}

/// Whether `node` means the same as a local: it uses no `for` variable, and no condition guards it.
pub fn stands_alone(node: &BoundExpr<'_>) -> bool {
    let mut is_tied = false;
    node.expr.free_references(&mut |_, root, _| is_tied |= node.bindings.get(root).is_some());
    let is_input = matches!(Upstream::of(node), Some((Upstream::Variable(_), _)));
    node.argument.value().walk(&mut |expr, _| {
        is_tied |= !is_input
            && matches!(expr.kind, ExprKind::Conditional(_))
            && expr.span.contains(node.expr.span)
            && expr.span != node.expr.span;
        true
    });
    !is_tied
}

/// `node`, reading the elements of the pair `name` from the maps of the factors that have one.
fn looked_up<'p>(node: &BoundExpr<'p>, name: &str, maps: &[Option<Code>]) -> Code {
    let element = |place: usize| {
        let part = make::name(name).index(&make::count(place));
        maps.get(place)
            .and_then(Option::as_ref)
            .map_or_else(|| part.clone(), |map| map.index(&part))
    };
    let mut holes = Vec::new();
    node.expr.free_references(&mut |expr, root, steps| {
        let place = match steps.first().map(|step| &step.kind) {
            _ if root != name => return,
            Some(StepKind::Index(index)) => Code::of(&node.child(index)).as_count(),
            Some(StepKind::LegacyIndex(place)) => Some(*place as usize),
            _ => None,
        };
        holes.push(match place {
            Some(place) => (expr.span_before_step(1), element(place)),
            None => (expr.span_before_step(0), make::tuple((0..maps.len()).map(element))),
        });
    });
    Code::edited(node, &holes)
}
