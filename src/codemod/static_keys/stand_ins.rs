//! Static stand-ins for apply-time strings. A known string stands for itself, so a key that is
//! built from stand-ins is the old key wherever that was known.

use std::collections::BTreeSet;

use super::keyer::{Code, Keyer, Refusal, origin_of};
use super::map_code::prefixed;
use super::names;
use crate::codemod::code::{operand, spliced};
use crate::eval::{BoundExpr, Reference, Referent};
use crate::syntax::{
    Call, ExprKind, Step, StepKind, TemplatePart, object_key, parse_expression, quote,
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Text(String),
    Code(String),
}

impl Key {
    pub fn code(&self) -> String {
        match self {
            Self::Text(text) => quote(text),
            Self::Code(code) => code.clone(),
        }
    }

    pub fn object_key(&self) -> String {
        match self {
            Self::Text(text) => object_key(text),
            Self::Code(code) if code.starts_with('"') && operand(code) == *code => code.clone(),
            Self::Code(code) => format!("({code})"),
        }
    }
}

/// Functions that build text out of text, and can be given stand-ins instead.
const TEXT_FUNCTIONS: [&str; 8] =
    ["format", "join", "lower", "upper", "trimspace", "replace", "tostring", "trimprefix"];

impl<'p> Keyer<'_, 'p> {
    /// Stand-ins for the elements of one list, told apart where they would collide.
    pub fn keys_for(&mut self, elements: &[BoundExpr<'p>]) -> Result<Vec<Key>, Refusal> {
        let mut keys =
            elements.iter().map(|element| self.stand_in(element)).collect::<Result<Vec<_>, _>>()?;
        let plain = keys.clone();
        for (place, element) in elements.iter().enumerate() {
            let is_rival = |(other, key): (&BoundExpr<'_>, &Key)| {
                *key == plain[place] && other.unwrapped().text() != element.unwrapped().text()
            };
            if let (Key::Text(text), true) = (
                &plain[place],
                element.holds_apply_time() && elements.iter().zip(&plain).any(is_rival),
            ) {
                let words = element
                    .text()
                    .split(|character: char| !character.is_alphanumeric() && character != '_');
                let full = words
                    .filter(|word| !["", "module", "data", "local"].contains(word))
                    .collect::<Vec<_>>()
                    .join("_");
                keys[place] = Key::Text(if element.reference().is_some() {
                    full
                } else {
                    format!("{text}_{place}")
                });
            }
        }
        // One expression may pick the same key from two blocks.
        let picked_from =
            |(element, key): (&BoundExpr<'p>, &Key)| match (element.reference()?.referent, key) {
                (Referent::Block(block), Key::Code(code))
                    if element.holds_apply_time() && !code.starts_with('"') =>
                {
                    Some(block)
                }
                _ => None,
            };
        let blocks: Vec<_> = elements.iter().zip(&keys).map(picked_from).collect();
        if BTreeSet::from_iter(blocks.iter().flatten().map(|block| block.index)).len() > 1 {
            for (key, block) in keys.iter_mut().zip(blocks).filter_map(|(key, it)| Some((key, it?)))
            {
                *key = Key::Code(prefixed(&names::label(block), &key.code()));
            }
        }
        Ok(keys)
    }

    /// A stand-in for one string.
    pub fn stand_in(&mut self, node: &BoundExpr<'p>) -> Result<Key, Refusal> {
        self.step()?;
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            return Ok(node.expr.as_str().map_or_else(
                || Key::Code(node.text().to_owned()),
                |text| Key::Text(text.to_owned()),
            ));
        }
        match (&node.expr.kind, node.reference(), node.expr.as_reference()) {
            (ExprKind::Template(parts), ..) => self.template(&node, parts),
            (ExprKind::Conditional(parts), ..) => self
                .each_branch(&node, parts, |keyer, result| Ok(keyer.stand_in(result)?.code()))
                .map(Key::Code),
            (ExprKind::Call(call), ..) => self.stand_in_for_call(&node, call),
            (_, Some(reference), _) => self.stand_in_for_reference(&node, &reference),
            (_, None, Some((name, steps))) => {
                self.stand_in_for_bound(&node, node.binder(name).ok_or(Refusal::NoRule)?, steps)
            }
            _ => self.stand_in_for_cause(&node),
        }
    }

    fn template(
        &mut self,
        node: &BoundExpr<'p>,
        parts: &'p [TemplatePart],
    ) -> Result<Key, Refusal> {
        let mut pieces: Vec<Key> = Vec::new();
        for part in parts {
            let piece = match part {
                TemplatePart::Literal(text) => Key::Text(text.to_string()),
                TemplatePart::Interpolation(expr) => self.stand_in(&node.child(expr))?,
                TemplatePart::If(_) | TemplatePart::For(_) => return self.stand_in_for_cause(node),
            };
            match (pieces.last_mut(), piece) {
                (Some(Key::Text(before)), Key::Text(text)) => before.push_str(&text),
                (_, piece) => pieces.push(piece),
            }
        }
        let written = |piece: &Key| match piece {
            // A dollar sign before an interpolation would escape it.
            Key::Text(text) if text.ends_with('$') => format!("${{{}}}", quote(text)),
            Key::Text(text) => unquoted(&quote(text)).to_owned(),
            Key::Code(code) if is_template(code) => unquoted(code).to_owned(),
            Key::Code(code) => format!("${{{code}}}"),
        };
        match &pieces[..] {
            [only @ Key::Text(_)] => Ok(only.clone()),
            _ => Ok(Key::Code(format!("\"{}\"", pieces.iter().map(written).collect::<String>()))),
        }
    }

    fn stand_in_for_call(&mut self, node: &BoundExpr<'p>, call: &'p Call) -> Result<Key, Refusal> {
        let from_input = self.input_behind(node).is_some();
        match (call.name.as_str(), &*call.arguments) {
            ("element" | "lookup", [_, key, ..])
                if !from_input && key.as_str().is_none() && !node.child(key).holds_apply_time() =>
            {
                Ok(Key::Code(node.child(key).text().to_owned()))
            }
            ("join", [separator, _]) if !from_input && separator.as_str() == Some("") => {
                self.stand_in_for_cause(node)
            }
            (name, arguments) if from_input || TEXT_FUNCTIONS.contains(&name) => {
                let late = arguments
                    .iter()
                    .map(|argument| node.child(argument))
                    .filter(BoundExpr::holds_apply_time);
                let parts = late.map(|argument| {
                    Ok((argument.expr.span, self.stand_in_of_any_shape(&argument)?))
                });
                let parts = parts.collect::<Result<_, Refusal>>()?;
                Ok(Key::Code(spliced(node, parts)))
            }
            _ => self.stand_in_for_cause(node),
        }
    }

    pub fn stand_in_of_any_shape(&mut self, node: &BoundExpr<'p>) -> Code {
        let is_list = node.value().is_ok_and(|value| value.ty().is_sequence());
        if is_list && node.expr.as_reference().is_none_or(|(name, _)| node.binder(name).is_none()) {
            self.stand_ins(node)
        } else {
            Ok(self.stand_in(node)?.code())
        }
    }

    /// Names an expression after the reference that makes it apply-time.
    fn stand_in_for_cause(&mut self, node: &BoundExpr<'p>) -> Result<Key, Refusal> {
        let origin =
            origin_of(node).filter(|_| self.input_behind(node).is_none()).ok_or(Refusal::NoRule)?;
        let cause =
            node.provenance(&origin).references.into_iter().next().ok_or(Refusal::NoRule)?;
        match cause.reference() {
            Some(reference) => self.stand_in_for_reference(&cause, &reference),
            None if std::ptr::eq(cause.expr, node.expr) => Err(Refusal::NoRule),
            None => self.stand_in(&cause),
        }
    }

    fn stand_in_for_reference(
        &mut self,
        node: &BoundExpr<'p>,
        reference: &Reference<'p>,
    ) -> Result<Key, Refusal> {
        if let Some(input) = self.optional_key(node)? {
            return Ok(Key::Code(format!("{input} != null ? {input} : {}", node.text())));
        }
        if self.input_behind(node).is_some() {
            let is_local = |definition: &BoundExpr<'p>| {
                matches!(reference.referent, Referent::Local(_)) && definition.scope == node.scope
            };
            return self.stand_in(&node.definition().filter(is_local).ok_or(Refusal::NoRule)?);
        }
        let name = match (reference.referent, reference.rest.iter().rev().find_map(Step::attribute))
        {
            (Referent::Block(block), _) => names::label(block),
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                name.to_string()
            }
            _ => "this".to_owned(),
        };
        let index = reference.rest.iter().find_map(|step| match &step.kind {
            StepKind::Index(index) => Some(node.child(index).unwrapped()),
            _ => None,
        });
        Ok(match index.as_ref().map(|index| (index, &index.expr.kind)) {
            Some((index, _)) if index.holds_apply_time() => return self.stand_in(index),
            None | Some((_, ExprKind::Number(0.0))) => Key::Text(name),
            Some((_, ExprKind::Number(place))) => Key::Text(format!("{name}_{place}")),
            Some((_, ExprKind::String(key))) => Key::Text(key.to_string()),
            Some((index, _)) if index.value().is_ok_and(|key| key.as_str().is_some()) => {
                Key::Code(index.text().to_owned())
            }
            Some((index, _)) => Key::Code(prefixed(&name, index.text())),
        })
    }
}

fn unquoted(code: &str) -> &str {
    &code[1..code.len() - 1]
}

fn is_template(code: &str) -> bool {
    code.starts_with('"')
        && parse_expression(code).is_ok_and(|expr| matches!(expr.kind, ExprKind::Template(_)))
}
