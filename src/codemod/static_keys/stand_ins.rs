//! Static stand-ins for apply-time strings. A known string stands for itself, so a key that is
//! built from stand-ins is the old key wherever that was known.

use std::collections::BTreeSet;

use super::keyer::{Code, Keyer, Mode, Refusal, Strategy, is_shaped_list, origin_of, telling_turn};
use super::members::{collection_label, is_splat, prefixed, steps_text};
use super::names;
use crate::codemod::code::{branch, free_binding, operand};
use crate::codemod::uses::all_arguments;
use crate::edit::free_name;
use crate::eval::value::Value;
use crate::eval::{Node, Reference, Referent};
use crate::syntax::{
    Call, Expr, ExprKind, Iteration, ObjectItem, Step, StepKind, TemplatePart, object_key, quote,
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
/// A key that takes more code than this is harder to read than a position.
const LONGEST_KEY: usize = 70;
/// Attributes that tell the members of a list of objects apart, best first.
const IDENTIFYING: [&str; 2] = ["name", "key"];

impl<'p> Keyer<'_, 'p> {
    /// Stand-ins for the members of one list, told apart where they would collide.
    pub fn keys_for(&mut self, members: &[Node<'p>]) -> Result<Vec<Key>, Refusal> {
        let mut keys =
            members.iter().map(|member| self.stand_in(member)).collect::<Result<Vec<_>, _>>()?;
        let plain = keys.clone();
        for (place, member) in members.iter().enumerate() {
            let is_rival = |(other, key): (&Node<'_>, &Key)| {
                *key == plain[place] && other.unwrapped().text() != member.unwrapped().text()
            };
            if let (Key::Text(text), true) = (
                &plain[place],
                member.holds_apply_time() && members.iter().zip(&plain).any(is_rival),
            ) {
                let words = member
                    .text()
                    .split(|character: char| !character.is_alphanumeric() && character != '_');
                let full = words
                    .filter(|word| !["", "module", "data", "local"].contains(word))
                    .collect::<Vec<_>>()
                    .join("_");
                keys[place] = Key::Text(if member.reference().is_some() {
                    full
                } else {
                    format!("{text}_{place}")
                });
            }
        }
        Ok(keys)
    }

    /// A stand-in for one string.
    pub fn stand_in(&mut self, node: &Node<'p>) -> Result<Key, Refusal> {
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

    fn template(&mut self, node: &Node<'p>, parts: &'p [TemplatePart]) -> Result<Key, Refusal> {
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

    fn stand_in_for_call(&mut self, node: &Node<'p>, call: &'p Call) -> Result<Key, Refusal> {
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
                    .filter(Node::holds_apply_time);
                let parts = late.map(|argument| {
                    Ok((argument.expr.span, self.stand_in_of_any_shape(&argument)?))
                });
                let parts = parts.collect::<Result<_, Refusal>>()?;
                Ok(Key::Code(crate::codemod::code::spliced(node, parts)))
            }
            _ => self.stand_in_for_cause(node),
        }
    }

    fn stand_in_of_any_shape(&mut self, node: &Node<'p>) -> Code {
        let is_list = node.value().is_ok_and(|value| value.ty().is_sequence());
        if is_list && node.expr.as_reference().is_none_or(|(name, _)| node.binder(name).is_none()) {
            self.stand_ins(node)
        } else {
            Ok(self.stand_in(node)?.code())
        }
    }

    /// Names an expression after the reference that makes it apply-time.
    fn stand_in_for_cause(&mut self, node: &Node<'p>) -> Result<Key, Refusal> {
        let origin =
            origin_of(node).filter(|_| self.input_behind(node).is_none()).ok_or(Refusal::NoRule)?;
        let cause = node.trail(&origin).references.into_iter().next().ok_or(Refusal::NoRule)?;
        match cause.reference() {
            Some(reference) => self.stand_in_for_reference(&cause, &reference),
            None if std::ptr::eq(cause.expr, node.expr) => Err(Refusal::NoRule),
            None => self.stand_in(&cause),
        }
    }

    fn stand_in_for_reference(
        &mut self,
        node: &Node<'p>,
        reference: &Reference<'p>,
    ) -> Result<Key, Refusal> {
        if let Some(input) = self.optional_key(node)? {
            return Ok(Key::Code(format!("{input} != null ? {input} : {}", node.text())));
        }
        if self.input_behind(node).is_some() {
            let is_local = |definition: &Node<'p>| {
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

    /// For a `for` variable, or something read from one by `steps`.
    fn stand_in_for_bound(
        &mut self,
        node: &Node<'p>,
        iteration: &'p Iteration,
        steps: &'p [Step],
    ) -> Result<Key, Refusal> {
        let collection = node.child(&iteration.collection);
        let value = collection.value().map_err(|_| Refusal::NoRule)?;
        if node.expr.as_reference().is_some_and(|(name, _)| name != iteration.value_name) {
            return Err(Refusal::NoRule);
        }
        let by_rule = match steps {
            _ if self.strategy == Strategy::Positional || value.entries().is_some() => {
                Err(Refusal::NoRule)
            }
            [step]
                if self.strategy == Strategy::SecondInput
                    && let Some(name) = step.attribute() =>
            {
                self.attempt(|keyer| {
                    let keys = keyer.stand_ins_of_attribute(&collection, name)?;
                    Ok(format!(
                        "{}[{}]",
                        operand(&keys),
                        keyer.key_variable(node, iteration, "index")
                    ))
                })
            }
            [step] if step.attribute().is_some() => {
                self.attempt(|keyer| keyer.static_attribute(node, &collection, step))
            }
            _ if is_shaped_list(&collection) => self.attempt(|keyer| {
                let keys = keyer.stand_ins(&collection)?;
                let index = keyer.key_variable(node, iteration, "index");
                if keys.starts_with("[for index in range(") {
                    return Ok(prefixed(&collection_label(&collection), &index));
                }
                let key = format!("{}[{index}]{}", operand(&keys), steps_text(node, steps));
                if key.len() <= LONGEST_KEY { Ok(key) } else { Err(Refusal::NoRule) }
            }),
            [] if iteration.key_name.is_none() => self.attempt(|keyer| {
                let keyed = keyer.named_map(&collection)?;
                keyer.substitute(node.file(), iteration.collection.span, keyed);
                Ok(keyer.key_variable(node, iteration, "key"))
            }),
            _ => Err(Refusal::NoRule),
        };
        by_rule.or_else(|_| self.identity(node, iteration, &value)).map(Key::Code)
    }

    /// What tells one turn of a `for` from the others.
    pub fn identity(
        &mut self,
        node: &Node<'p>,
        iteration: &'p Iteration,
        collection: &Value,
    ) -> Code {
        let context = &node.scope.plan.context;
        let is_identifying = |name: &&str| {
            let texts = collection.parts().filter_map(|member| {
                Some(member.attribute(name, context).ok()?.as_str()?.to_owned())
            });
            Some(texts.collect::<BTreeSet<_>>().len()) == collection.member_count()
        };
        let named = IDENTIFYING
            .into_iter()
            .find(is_identifying)
            .filter(|_| self.strategy != Strategy::Positional);
        let identity = match named {
            _ if collection.entries().is_some() => self.key_variable(node, iteration, "key"),
            Some(name) => format!("{}.{name}", iteration.value_name),
            None if collection.items().is_some() && !collection.is_set() => {
                self.key_variable(node, iteration, "index")
            }
            None => return Err(Refusal::NoRule),
        };
        Ok(match self.opt_in(node)? {
            Some(flag) => format!("{flag} ? {identity} : {}", branch(node.text())),
            None => identity,
        })
    }

    /// For an attribute of objects that this module writes: they get a static one as well, or
    /// instead where nothing else reads it.
    fn static_attribute(&mut self, node: &Node<'p>, collection: &Node<'p>, step: &'p Step) -> Code {
        let (name, mut objects) = (step.attribute().ok_or(Refusal::NoRule)?, Vec::new());
        self.member_objects(collection, &mut objects)?;
        let has = |object: &Node<'_>, name: &str| object.member(name).is_some();
        let replaces =
            name.ends_with("key") && !self.family.has_uses_of_keys() && reads_of(node, name) == 1;
        let new_name = free_name(&format!("{name}_key"), |name| {
            objects.iter().any(|object| has(object, name))
        });
        self.edits_in_place = true;
        for object in &objects {
            let written = object.member(name).ok_or(Refusal::NoRule)?;
            let key = self.stand_in(&written)?.code();
            match replaces {
                true => self.substitute(object.file(), written.expr.span, key),
                false => self.changes.append_item(
                    object.file(),
                    object.expr,
                    &format!("{new_name} = {key}"),
                ),
            }
        }
        let read = if replaces { format!(".{name}") } else { format!(".{new_name}") };
        Ok(crate::codemod::code::spliced(node, vec![(step.span, read)]))
    }

    /// A list with a stand-in for the attribute `name` of each object, which leaves them as they are.
    fn stand_ins_of_attribute(&mut self, node: &Node<'p>, name: &str) -> Code {
        self.step()?;
        let node = node.unwrapped();
        let parts: Vec<Node<'p>> = match (&node.expr.kind, node.reference()) {
            (ExprKind::Object(_), _) => {
                return Ok(self.stand_in(&node.member(name).ok_or(Refusal::NoRule)?)?.code());
            }
            _ if !is_shaped_list(&node) => return Err(Refusal::NoRule),
            (ExprKind::Tuple(items), _) => items.iter().map(|item| node.child(item)).collect(),
            (ExprKind::Conditional(parts), _) => {
                parts[1..].iter().map(|result| node.child(result)).collect()
            }
            (ExprKind::Call(call), _) if joins_lists(call) => {
                call.arguments.iter().map(|list| node.child(list)).collect()
            }
            (ExprKind::For(each), _)
                if !is_partial_set(&node.child(&each.iteration.collection)) =>
            {
                vec![telling_turn(&node, &each.value)?]
            }
            (_, Some(Reference { referent: Referent::Local(_), rest: [], .. })) => {
                let definition = node.definition().ok_or(Refusal::NoRule)?;
                let keys = self.stand_ins_of_attribute(&definition, name)?;
                return Ok(self.local_beside(&definition, &format!("_{name}_keys"), &keys));
            }
            _ => return Err(Refusal::NoRule),
        };
        let parts =
            parts.iter().map(|part| Ok((part.expr.span, self.stand_ins_of_attribute(part, name)?)));
        let parts = parts.collect::<Result<_, Refusal>>()?;
        Ok(self.splice(&node, parts))
    }

    /// The object literals that the members of a list are made by.
    fn member_objects(
        &mut self,
        node: &Node<'p>,
        found: &mut Vec<Node<'p>>,
    ) -> Result<(), Refusal> {
        self.step()?;
        let node = node.unwrapped();
        let mut within = |parts: &'p [Expr]| {
            parts.iter().try_for_each(|part| self.member_objects(&node.child(part), found))
        };
        match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => within(items),
            (ExprKind::Conditional(parts), _) => within(&parts[1..]),
            (ExprKind::Call(call), _) if joins_lists(call) => within(&call.arguments),
            (ExprKind::For(each), _) if each.key.is_none() => {
                self.member_objects(&telling_turn(&node, &each.value)?, found)
            }
            (ExprKind::Object(_), _) => Ok(found.push(node.clone())),
            (_, Some(Reference { referent: Referent::Local(_), .. })) => {
                self.member_objects(&node.definition().ok_or(Refusal::NoRule)?, found)
            }
            _ => Err(Refusal::NoRule),
        }
    }

    /// Code for a list with a stand-in in the place of each member of `node`.
    pub fn stand_ins(&mut self, node: &Node<'p>) -> Code {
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
                    .filter(Node::holds_apply_time);
                let parts = late.map(|argument| {
                    Ok((argument.expr.span, keyer.stand_in_of_any_shape(&argument)?))
                });
                Ok(crate::codemod::code::spliced(&node, parts.collect::<Result<_, Refusal>>()?))
            }
            (ExprKind::For(each), _)
                if !is_partial_set(&node.child(&each.iteration.collection)) =>
            {
                let (collection, member) =
                    (node.child(&each.iteration.collection), telling_turn(&node, &each.value)?);
                let is_only_cause =
                    Reference::all_in(node.module(), member.expr).iter().all(|found| {
                        found
                            .expr
                            .as_reference()
                            .is_some_and(|(name, _)| each.iteration.binds(name))
                            || !member.child(found.expr).holds_apply_time()
                    });
                let holds_text = collection.value().is_ok_and(|value| is_text_throughout(&value));
                match is_only_cause && holds_text && is_shaped_list(&collection) {
                    true => Ok((collection.expr.span, keyer.stand_ins(&collection)?)),
                    false => Ok((each.value.span, keyer.stand_in_of_any_shape(&member)?)),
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
                .is_ok_and(|value| value.parts().all(|member| member.member_count().is_none()));
            if self.input_behind(&node).is_some() || !is_flat {
                return Err(refusal);
            }
            let index = free_binding("index", &[node.text()]);
            Ok(format!(
                "[for {index} in range(length({})) : {}]",
                node.text(),
                prefixed(&collection_label(&node), &index)
            ))
        })
    }

    fn written_stand_ins(&mut self, node: &Node<'p>, items: &'p [Expr]) -> Code {
        let members: Vec<Node<'p>> = items.iter().map(|item| node.child(item)).collect();
        let keys: Vec<String> = match node.value() {
            Ok(value) if !is_text_throughout(&value) => return Err(Refusal::NoRule),
            Ok(value) if value.parts().any(|member| member.ty().is_sequence()) => members
                .iter()
                .map(|member| self.stand_in_of_any_shape(member))
                .collect::<Result<_, _>>()?,
            _ => self.keys_for(&members)?.iter().map(Key::code).collect(),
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

/// Functions whose result has each member where it would have had its stand-in.
fn keeps_places(call: &Call) -> bool {
    matches!(
        call.name.as_str(),
        "concat" | "setproduct" | "flatten" | "tolist" | "slice" | "reverse" | "formatlist"
    )
}

fn joins_lists(call: &Call) -> bool {
    matches!(call.name.as_str(), "flatten" | "concat" | "tolist")
}

/// Its members are in another order once they are known.
fn is_partial_set(node: &Node<'_>) -> bool {
    node.value().is_ok_and(|value| value.is_set() && value.holds_apply_time())
}

fn is_text_throughout(value: &Value) -> bool {
    !value.ty().is_mapping() && value.parts().all(is_text_throughout)
}

fn unquoted(code: &str) -> &str {
    &code[1..code.len() - 1]
}

fn is_template(code: &str) -> bool {
    code.starts_with('"')
        && crate::syntax::parse_expression(code)
            .is_ok_and(|expr| matches!(expr.kind, ExprKind::Template(_)))
}

/// How often the module of `node` reads an attribute called `name` of anything.
fn reads_of(node: &Node<'_>, name: &str) -> usize {
    let mut reads = 0;
    for argument in node.module().declarations().iter().flat_map(all_arguments) {
        argument.value().walk(&mut |expr, _| {
            if let ExprKind::Traversal(base, steps) = &expr.kind {
                let skipped =
                    usize::from(matches!(&base.kind, ExprKind::Name(root) if root == "each"));
                reads += steps
                    .iter()
                    .skip(skipped)
                    .filter(|step| crate::eval::step_name(step).is_some_and(|read| read == name))
                    .count();
            }
            true
        });
    }
    reads
}
