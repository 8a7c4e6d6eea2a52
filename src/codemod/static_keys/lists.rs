//! A list with a stand-in in the place of each element of another.

use super::elements::is_splat;
use super::keyer::{Code, Keyer, Refusal, is_shaped_list, telling_turn};
use super::map_code::prefixed;
use super::names::collection_label;
use super::stand_ins::Key;
use crate::codemod::code::{free_binding, spliced};
use crate::eval::value::Value;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::syntax::{Call, Expr, ExprKind};

impl<'p> Keyer<'_, 'p> {
    /// Code for a list with a stand-in in the place of each element of `node`.
    pub fn stand_ins(&mut self, node: &BoundExpr<'p>) -> Code {
        self.step()?;
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            return Ok(node.text().to_owned());
        }
        if !is_shaped_list(&node) {
            return Err(Refusal::NoRule);
        }
        let by_rule = self.attempt(|keyer| match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => keyer.written_stand_ins(&node, items),
            (ExprKind::Conditional(parts), _) => keyer.each_branch(&node, parts, Self::stand_ins),
            (ExprKind::Call(call), _) if keeps_places(call) => {
                let late = call
                    .arguments
                    .iter()
                    .map(|argument| node.child(argument))
                    .filter(BoundExpr::holds_apply_time);
                let parts = late.map(|argument| {
                    Ok((argument.expr.span, keyer.stand_in_of_any_shape(&argument)?))
                });
                Ok(spliced(&node, parts.collect::<Result<_, Refusal>>()?))
            }
            (ExprKind::Call(call), _)
                if call.name == "values" && keyer.input_behind(&node).is_none() =>
            {
                Ok(format!(
                    "keys({})",
                    node.child(call.arguments.first().ok_or(Refusal::NoRule)?).text()
                ))
            }
            (ExprKind::For(each), _) if !is_partial_set(&node.child(&each.clause.collection)) => {
                let (collection, element) =
                    (node.child(&each.clause.collection), telling_turn(&node, &each.value)?);
                let is_only_cause =
                    Reference::all_in(node.module(), element.expr).iter().all(|found| {
                        found.expr.as_reference().is_some_and(|(name, _)| each.clause.binds(name))
                            || !element.child(found.expr).holds_apply_time()
                    });
                let holds_text = collection.value().is_ok_and(|value| is_text_throughout(&value));
                match is_only_cause && holds_text && is_shaped_list(&collection) {
                    true => Ok((collection.expr.span, keyer.stand_ins(&collection)?)),
                    false => Ok((each.value.span, keyer.stand_in_of_any_shape(&element)?)),
                }
                .map(|part| keyer.splice(&node, vec![part]))
            }
            (ExprKind::Traversal(base, steps), None)
                if steps.first().is_some_and(is_splat) && keyer.input_behind(&node).is_none() =>
            {
                let map = base
                    .as_call()
                    .filter(|call| call.name == "values")
                    .and_then(|call| call.arguments.first());
                Ok(format!("keys({})", node.child(map.ok_or(Refusal::NoRule)?).text()))
            }
            (_, Some(Reference { referent: Referent::Variable(_), .. }))
                if keyer.input_behind(&node).is_some() =>
            {
                keyer.listed_keys(&node)
            }
            (_, Some(Reference { referent: Referent::Local(_), rest, .. })) => {
                let definition = node.definition().ok_or(Refusal::NoRule)?;
                let keys = keyer.stand_ins(&definition)?;
                let is_short = !rest.is_empty()
                    || (keys.len() < 40 && !matches!(definition.expr.kind, ExprKind::Tuple(_)));
                Ok(if is_short { keys } else { keyer.local_beside(&definition, "_keys", &keys) })
            }
            _ => Err(Refusal::NoRule),
        });
        by_rule.or_else(|refusal| {
            let is_flat = node
                .value()
                .is_ok_and(|value| value.parts().all(|element| element.element_count().is_none()));
            if self.input_behind(&node).is_some() || !is_flat {
                return Err(refusal);
            }
            self.uses_positions(&node);
            let index = free_binding("index", &[node.text()]);
            Ok(format!(
                "[for {index} in range(length({})) : {}]",
                node.text(),
                prefixed(&collection_label(&node), &index)
            ))
        })
    }

    fn written_stand_ins(&mut self, node: &BoundExpr<'p>, items: &'p [Expr]) -> Code {
        let elements: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(item)).collect();
        let keys: Vec<String> = match node.value() {
            Ok(value) if !is_text_throughout(&value) => return Err(Refusal::NoRule),
            Ok(value) if value.parts().any(|element| element.ty().is_sequence()) => elements
                .iter()
                .map(|element| self.stand_in_of_any_shape(element))
                .collect::<Result<_, _>>()?,
            _ => self.keys_for(&elements)?.iter().map(Key::code).collect(),
        };
        let is_long =
            node.text().contains('\n') || keys.iter().map(String::len).sum::<usize>() > 70;
        Ok(if is_long {
            format!("[\n{},\n]", keys.join(",\n"))
        } else {
            format!("[{}]", keys.join(", "))
        })
    }
}

/// Functions whose result has each element where it would have had its stand-in.
fn keeps_places(call: &Call) -> bool {
    matches!(
        call.name.as_str(),
        "concat" | "setproduct" | "flatten" | "tolist" | "slice" | "reverse" | "formatlist"
    )
}

/// Its elements are in another order once they are known.
pub fn is_partial_set(node: &BoundExpr<'_>) -> bool {
    node.value().is_ok_and(|value| value.is_set() && value.holds_apply_time())
}

fn is_text_throughout(value: &Value) -> bool {
    !value.ty().is_mapping() && value.parts().all(is_text_throughout)
}
