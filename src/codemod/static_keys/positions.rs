//! Positions for keys: the last resort, as they shift when a list shrinks.

use super::map_code::{labelled, prefixed};
use super::names::{collection_label, noun};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::is_shaped_list;
use crate::eval::value::{Type, Value};
use crate::eval::{BoundExpr, is_repeated, one_line};
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::names::free_binding;
use crate::rewrite::plan_time::Property;
use crate::rewrite::{Code, Risk, code, make};
use crate::semantic::{Functions, Upstream};
use crate::syntax::{ExprKind, Step};
use crate::workspace::InstanceKey;

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// Callers that plan today keep their keys unless they opt in.
    pub fn by_position(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let is_splat =
            node.resolved().reference().is_some_and(|it| it.rest.iter().any(Step::is_splat));
        if !is_shaped_list(node) || mode.is_filtered() && !(is_splat && self.are_all_set(node)) {
            return Err(NotApplicable);
        }
        if let Ok(named) = self.attempt(|this| this.by_names(node, mode)) {
            return Ok(named);
        }
        self.note_positions(node);
        let around = Code::of_argument(node.argument);
        let [index, each] = ["index", &noun(node)].map(|name| free_binding(name, &[&around]));
        let (list, key) =
            (self.edited(node, Vec::new()), prefixed(&collection_label(node), &index));
        let map = code!("{ for _index, _each in _list : _key => _each }", index, each, list, key);
        self.where_opted_in(node, map, mode)
    }

    /// Where positions would shift, and the same code gives a name for each element.
    fn by_names(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let is_own = self.strategy != Strategy::Positional && self.input_behind(node).is_none();
        if !is_own || !self.would_shift(node) {
            return Err(NotApplicable);
        }
        let risks = self.fix.needs().risks.len();
        let map = code!("zipmap(_keys, _list)", keys = self.key_list(node)?, list = Code::of(node));
        (self.fix.needs().risks.len() == risks)
            .then(|| labelled(node, map, mode))
            .ok_or(NotApplicable)
    }

    /// For a computed list whose length follows from the source.
    pub fn by_length(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Option<Code> {
        let call = node.resolved().expr.as_call();
        let is_lossy =
            mode.is_filtered() || call.is_some_and(|it| Functions::KeepElements.include(&it.name));
        if !node.is_apply_time() || !matches!(node.ty(), Type::List(_)) || is_lossy {
            return None;
        }
        let (list, length) = (Code::of(node), self.at_plan_time(node, Property::Length)?);
        self.note_positions(node);
        let index = free_binding("index", &[&list, &length]);
        let key = prefixed(&collection_label(node), &index);
        Some(code!(
            "{ for _index in range(_length) : _key => _list[_index] }",
            index,
            length,
            key,
            list
        ))
    }

    /// Notes that the elements of `list` are keyed by their positions in it.
    pub fn note_positions(&mut self, list: &BoundExpr<'p>) {
        self.positional_lists += 1;
        if self.would_shift(list) {
            self.fix.risk(Risk::new(format!(
                "The new keys are positions in `{}`, so removing one element replaces the instances after it.",
                one_line(list.text())
            )));
        }
    }

    /// Whether keys that are positions in `list` could replace an instance that the old keys kept.
    fn would_shift(&self, list: &BoundExpr<'p>) -> bool {
        !self.group.only_reads() && (!is_counted(list) || is_rearranged(list))
    }
}

/// A list with a key for each position in `list`.
pub fn position_keys(list: &BoundExpr<'_>) -> Code {
    let label = collection_label(list);
    let list = match Upstream::of(list) {
        Some((Upstream::Block(block), [splat, ..])) if splat.is_splat() && is_repeated(block) => {
            make::reference(block)
        }
        _ => Code::of(list),
    };
    let index = free_binding("index", &[&list]);
    code!(
        "[for _index in range(length(_list)) : _key]",
        index,
        list,
        key = prefixed(&label, &index)
    )
}

/// Whether the element at each position comes from the instance with that index, or the list is one
/// result. A position then means what a `count` means, and shifts only when the old key changes too.
fn is_counted(list: &BoundExpr<'_>) -> bool {
    let own = list.scope.caller().map(|it| it.scope.instance_address(it.call, &it.instance.key));
    let own = own.map(|address| address.0).unwrap_or_default();
    let has_index = |(place, element): (usize, &Value)| {
        let part = element.apply_time_part();
        let origin = &part.as_ref()?.as_unknown()?.origin;
        let owner = &origin.owner.as_ref()?.0;
        let shared = owner.iter().zip(&own).take_while(|(left, right)| left == right).count();
        let keys =
            owner[shared..].iter().map(|(_, key)| key).filter(|key| **key != InstanceKey::None);
        Some(match Vec::from_iter(keys)[..] {
            [] => origin.name.ends_with(&format!("[{place}]")),
            [only] => *only == InstanceKey::Index(place),
            _ => false,
        })
    };
    let all =
        |elements: &[Value]| elements.iter().enumerate().all(|it| has_index(it) == Some(true));
    list.value().is_ok_and(|value| value.items().is_none_or(all))
}

/// Whether the elements pass a filter or join others on their way, even if that changes nothing today.
fn is_rearranged(list: &BoundExpr<'_>) -> bool {
    list.apply_time_provenance().references.iter().any(|reference| {
        let is_own = std::ptr::eq(reference.argument.attribute, list.argument.attribute);
        let mut found = false;
        (if is_own { list.expr } else { reference.argument.value() }).walk(&mut |expr, _| {
            let is_around = expr.span.contains(reference.expr.span);
            found |= is_around
                && match &expr.kind {
                    ExprKind::Call(call) => Functions::ShiftPositions.include(&call.name),
                    ExprKind::For(each) => each.condition.is_some(),
                    _ => false,
                };
            is_around
        });
        found
    })
}
