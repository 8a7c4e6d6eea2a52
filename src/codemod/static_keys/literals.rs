//! Elements that are written out one by one, and that `compact` may drop.

use super::keyer::{Code, Keyer, Mode, Refusal};
use super::map_code::{braces_for_brackets, map_for, merge, steps_text};
use super::names;
use super::names::instance_name;
use super::stand_ins::Key;
use crate::codemod::code::{branch, free_binding, operand};
use crate::rewrite::plan_time::Property as Question;
use crate::codemod::wrap::wrapped;
use crate::eval::{BoundExpr, LONGEST_CHAIN, Reference, Referent, one_line};
use crate::syntax::{Expr, ExprKind, TemplatePart, quote};

impl<'p> Keyer<'_, 'p> {
    /// A list literal becomes an object literal, comments and all.
    pub fn written_out(&mut self, node: &BoundExpr<'p>, items: &'p [Expr], mode: Mode) -> Code {
        let elements: Vec<BoundExpr<'p>> = items.iter().map(|item| node.child(item)).collect();
        if mode.compacted && !elements.iter().all(is_never_empty) {
            let (optional, sure): (Vec<_>, Vec<_>) =
                elements.into_iter().partition(|element| !is_never_empty(element));
            let (late, known): (Vec<_>, Vec<_>) =
                optional.into_iter().partition(BoundExpr::holds_apply_time);
            let entries: Vec<String> = self
                .keys_for(&sure)?
                .iter()
                .zip(&sure)
                .map(|(key, element)| entry(key, element))
                .collect();
            let mut parts: Vec<String> = (!entries.is_empty())
                .then(|| wrapped(&format!("{{ {} }}", entries.join(", "))))
                .into_iter()
                .collect();
            parts.extend(
                Some(&known).filter(|known| !known.is_empty()).map(|known| compacted(known)),
            );
            parts.extend(
                late.iter()
                    .map(|element| self.if_present(element))
                    .collect::<Result<Vec<_>, _>>()?,
            );
            return Ok(merge(parts));
        }
        let keys = self.keys_for(&elements)?;
        let mut parts = braces_for_brackets(node);
        for (key, element) in keys.iter().zip(&elements) {
            parts.push((element.expr.span, entry(key, element)));
            if node.scope == self.family.scope && node.bindings.get("each").is_none() {
                self.written_elements.push((element.unwrapped().text().to_owned(), key.code()));
            }
        }
        Ok(self.splice(node, parts))
    }

    /// The map for one string, which `compact` may drop.
    pub fn single(&mut self, element: &BoundExpr<'p>, mode: Mode) -> Code {
        match (mode.compacted && !is_never_empty(element), element.holds_apply_time()) {
            (true, true) => self.if_present(element),
            (true, false) => Ok(compacted(std::slice::from_ref(element))),
            (false, _) => Ok(format!("{{ {} }}", entry(&self.stand_in(element)?, element))),
        }
    }

    /// The map for an apply-time string that is empty or null in other circumstances.
    fn if_present(&mut self, element: &BoundExpr<'p>) -> Code {
        self.step()?;
        if let Some(input) = self.optional_key(element)? {
            return Ok(format!(
                "{input} != null ? {{ ({input}) = {} }} : {}",
                element.text(),
                compacted(std::slice::from_ref(element))
            ));
        }
        let element = element.unwrapped();
        let optional = match &element.expr.kind {
            ExprKind::Conditional(parts) => {
                let compacted = Mode { compacted: true, ..Mode::COPY };
                return self.each_branch(&element, parts, |keyer, result| {
                    match is_empty(result.expr) {
                        true => Ok("{}".to_owned()),
                        false => keyer.single(result, compacted),
                    }
                });
            }
            ExprKind::Call(call) => match (call.name.as_str(), &*call.arguments) {
                ("one", [all]) | ("join", [_, all]) => Some(all),
                ("try", [first, fallback]) if is_empty(fallback) => Some(first),
                _ => None,
            },
            _ => {
                match element.definition().filter(|definition| definition.scope == element.scope) {
                    Some(definition) => return self.if_present(&definition),
                    None => None,
                }
            }
        };
        match optional.and_then(|expr| element.child(expr).reference()) {
            Some(Reference { referent: Referent::Block(block), rest: [_, read @ ..], .. })
                if block.argument("count").is_some() =>
            {
                let (each, read) = (instance_name(block), steps_text(&element, read));
                Ok(map_for(
                    &each,
                    &block.address(),
                    &format!("{} => {each}{read}", quote(&names::label(block))),
                ))
            }
            _ => {
                let why = format!(
                    "`compact` may drop `{}`, and tffix cannot tell when.",
                    one_line(element.text())
                );
                let is_kept = self
                    .foresee(&element, Question::NotNullOrEmpty)
                    .map_err(|_| Refusal::Because(why))?;
                let map = format!("{{ {} }}", entry(&self.stand_in(&element)?, &element));
                Ok(if is_kept == "true" {
                    map
                } else {
                    format!("{} ? {map} : {{}}", branch(&is_kept))
                })
            }
        }
    }
}

fn is_empty(expr: &Expr) -> bool {
    expr.as_str() == Some("") || matches!(expr.unwrapped().kind, ExprKind::Null)
}

/// Whether `compact` keeps this element whatever the inputs are.
pub fn is_never_empty(element: &BoundExpr<'_>) -> bool {
    let mut node = element.unwrapped();
    for _ in 0..LONGEST_CHAIN {
        let is_input = node.scope == element.scope
            && node
                .reference()
                .is_some_and(|found| matches!(found.referent, Referent::Variable(_)));
        match (&node.expr.kind, node.definition()) {
            _ if is_input => return false,
            (ExprKind::String(text), _) => return !text.is_empty(),
            (ExprKind::Template(parts), _) => {
                return parts.iter().any(|part| matches!(part, TemplatePart::Literal(_)));
            }
            (_, Some(definition)) => node = definition.unwrapped(),
            (_, None) => {
                return node.expr.as_reference().is_some_and(|(_, steps)| !steps.is_empty())
                    && node.holds_apply_time();
            }
        }
    }
    false
}

fn entry(key: &Key, element: &BoundExpr<'_>) -> String {
    let text = element.text();
    let value = if text.contains('\n') { operand(text) } else { text.to_owned() };
    format!("{} = {value}", key.object_key())
}

fn compacted(elements: &[BoundExpr<'_>]) -> String {
    let list = elements.iter().map(BoundExpr::text).collect::<Vec<_>>().join(", ");
    let element =
        free_binding(&elements.first().map_or_else(|| "id".to_owned(), names::noun), &[&list]);
    map_for(&element, &format!("toset(compact([{list}]))"), &format!("{element} => {element}"))
}
