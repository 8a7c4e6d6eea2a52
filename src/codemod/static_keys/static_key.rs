//! A static key for an apply-time string. A known string is its own key, so a key that is built
//! from others is the old key wherever that was known.

use std::collections::BTreeSet;

use super::map_code::{if_passed, is_quoted, prefixed};
use super::rewriter::{Rewritten, StaticKeyRewriter};
use super::shapes::may_be_apply_time;
use crate::eval::{BoundExpr, Reference, Referent};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::{identifier, label};
use crate::rewrite::{Code, Kind, make};
use crate::semantic::Functions;
use crate::syntax::{Call, ExprKind, Step, StepKind, TemplatePart};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// For the elements of one list, told apart where they would collide.
    pub fn static_keys(&mut self, elements: &[BoundExpr<'p>]) -> Result<Vec<Code>, Decline> {
        let plain = elements.iter().map(|it| self.static_key(it)).collect::<Result<Vec<_>, _>>()?;
        let written: Vec<Code> = elements.iter().map(Code::of).collect();
        // One expression may pick the same key from two blocks.
        let picked_from = |place: usize| match elements[place].reference()?.referent {
            Referent::Block(block)
                if elements[place].holds_apply_time() && !is_quoted(&plain[place]) =>
            {
                Some(block)
            }
            _ => None,
        };
        let blocks =
            BTreeSet::from_iter((0..plain.len()).filter_map(picked_from).map(|it| it.index));
        let told_apart = |(place, key): (usize, &Code)| {
            let is_rival = |(other, code): (&Code, &Code)| other == key && *code != written[place];
            let collides =
                elements[place].holds_apply_time() && plain.iter().zip(&written).any(is_rival);
            match (key.as_str().filter(|_| collides), picked_from(place)) {
                (Some(_), _) if elements[place].reference().is_some() => {
                    make::string(&words(&written[place]).join("_"))
                }
                (Some(name), _) => make::string(&format!("{name}_{place}")),
                (None, Some(block)) if blocks.len() > 1 => prefixed(&label(block), key),
                (None, _) => key.clone(),
            }
        };
        Ok(plain.iter().enumerate().map(told_apart).collect())
    }

    pub fn static_key(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let node = node.unwrapped();
        if !may_be_apply_time(&node, self.fuel) {
            return Ok(node.expr.as_str().map_or_else(|| Code::of(&node), make::string));
        }
        self.deeper(|this| match (&node.expr.kind, node.reference(), node.expr.as_reference()) {
            (ExprKind::Template(parts), ..) => this.key_for_template(&node, parts),
            (ExprKind::Conditional(parts), ..) => this.each_branch(&node, parts, Self::static_key),
            (ExprKind::Call(call), ..) => this.key_for_call(&node, call),
            (_, Some(reference), _) => this.key_for_reference(&node, &reference),
            (_, None, Some((name, steps))) => {
                let clause = node.binder(name).filter(|clause| clause.value_name == name);
                this.key_for_loop_variable(&node, clause.ok_or(NotApplicable)?, steps)
            }
            _ => this.key_for_cause(&node),
        })
    }

    /// A key for a string, or a list of keys for a list.
    pub fn key_or_keys(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let is_bound =
            node.expr.as_reference().is_some_and(|(name, _)| node.binder(name).is_some());
        if node.ty().is_sequence() && !is_bound {
            self.key_list(node)
        } else {
            self.static_key(node)
        }
    }

    /// The call at `node`, with keys for its apply-time arguments.
    pub fn call_on_keys(&mut self, node: &BoundExpr<'p>, call: &'p Call) -> Rewritten {
        let mut holes = Vec::new();
        for argument in
            call.arguments.iter().map(|it| node.child(it)).filter(BoundExpr::holds_apply_time)
        {
            holes.push((argument.expr.span, self.key_or_keys(&argument)?));
        }
        Ok(Code::edited(node, &holes))
    }

    fn key_for_template(&mut self, node: &BoundExpr<'p>, parts: &'p [TemplatePart]) -> Rewritten {
        let mut pieces = Vec::new();
        for part in parts {
            pieces.push(match part {
                TemplatePart::Literal(string) => make::string(string),
                TemplatePart::Interpolation(expr) => self.static_key(&node.child(expr))?,
                TemplatePart::If(_) | TemplatePart::For(_) => return self.key_for_cause(node),
            });
        }
        Ok(make::template(pieces))
    }

    fn key_for_call(&mut self, node: &BoundExpr<'p>, call: &'p Call) -> Rewritten {
        match (call.name.as_str(), &*call.arguments) {
            _ if self.input_behind(node).is_some() => self.call_on_keys(node, call),
            ("element" | "lookup", [_, key, ..])
                if key.as_str().is_none() && !node.child(key).holds_apply_time() =>
            {
                Ok(Code::of(&node.child(key)))
            }
            ("join", [separator, _]) if separator.as_str() == Some("") => self.key_for_cause(node),
            (name, _) if Functions::BuildStrings.include(name) => self.call_on_keys(node, call),
            _ => self.key_for_cause(node),
        }
    }

    /// Names an expression after the reference that makes it apply-time.
    fn key_for_cause(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let cause = node.apply_time_provenance().references.into_iter().next();
        let cause = cause.filter(|_| self.input_behind(node).is_none()).ok_or(NotApplicable)?;
        match cause.reference() {
            Some(reference) => self.key_for_reference(&cause, &reference),
            None if std::ptr::eq(cause.expr, node.expr) => Err(NotApplicable),
            None => self.static_key(&cause),
        }
    }

    fn key_for_reference(&mut self, node: &BoundExpr<'p>, reference: &Reference<'p>) -> Rewritten {
        if let Some(helper) = self.key_input(node)? {
            return Ok(if_passed(&helper, &Code::of(node)));
        }
        if self.input_behind(node).is_some() {
            let is_local = matches!(reference.referent, Referent::Local(_));
            let definition = node.definition().filter(|it| is_local && it.scope == node.scope);
            return self.static_key(&definition.ok_or(NotApplicable)?);
        }
        let name = match (reference.referent, reference.rest.iter().rev().find_map(Step::attribute))
        {
            (Referent::Block(block), _) => label(block),
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                name.to_string()
            }
            _ => "this".to_owned(),
        };
        let index = reference.rest.iter().find_map(|step| match &step.kind {
            StepKind::Index(index) => Some(node.child(index).unwrapped()),
            _ => None,
        });
        let Some(index) = index else { return Ok(make::string(&name)) };
        match &index.expr.kind {
            ExprKind::Number(0.0) => Ok(make::string(&name)),
            ExprKind::Number(place) => Ok(make::string(&format!("{name}_{place}"))),
            _ if index.holds_apply_time()
                || index.value().is_ok_and(|it| it.as_str().is_some()) =>
            {
                self.static_key(&index)
            }
            _ => Ok(prefixed(&name, &Code::of(&index))),
        }
    }
}

/// The names and literals in a reference, less those that only say what kind it is.
fn words(reference: &Code) -> Vec<String> {
    let own = match reference.kind() {
        Kind::Name(name) if matches!(&**name, "module" | "data" | "local") => None,
        Kind::Name(word) | Kind::Attribute(word) | Kind::String(word) => Some(identifier(word)),
        Kind::Number(place) => Some(place.to_string()),
        Kind::LegacyIndex(place) => Some(place.to_string()),
        _ => None,
    };
    reference.parts().iter().flat_map(words).chain(own).collect()
}
