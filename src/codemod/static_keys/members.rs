//! From a set or a list of strings to a map from static keys to its members.

use super::keyer::{Code, Keyer, Mode, Refusal, Strategy, is_shaped_list, map_for, telling_turn};
use super::names;
use super::stand_ins::Key;
use crate::codemod::code::{branch, free_binding, operand};
use crate::codemod::uses::uses_of_local;
use crate::codemod::wrap::wrapped;
use crate::edit::free_name;
use crate::eval::{Node, Reference, Referent, is_repeated, one_line};
use crate::syntax::{Call, Expr, ExprKind, For, Span, StepKind, TemplatePart, quote};
use crate::workspace::Declaration;

impl<'p> Keyer<'_, 'p> {
    /// Code for a map from static keys to the members of `node`. A known member is its own key.
    pub fn keyed(&mut self, node: &Node<'p>, mode: Mode) -> Code {
        self.step()?;
        let node = node.unwrapped();
        if !node.holds_apply_time() {
            return Ok(self.self_keyed(&node, mode));
        }
        let is_wrapper = matches!(node.expr.kind, ExprKind::Conditional(_))
            || node.expr.as_call().is_some_and(|call| is_transparent(call));
        if self.strategy == Strategy::Positional && !is_wrapper && is_shaped_list(&node) {
            return self.by_position(&node, mode);
        }
        let by_rule = self.attempt(|keyer| match (&node.expr.kind, node.reference()) {
            (ExprKind::Tuple(items), _) => keyer.written_out(&node, items, mode),
            (ExprKind::Conditional(parts), _) => {
                keyer.each_branch(&node, parts, |keyer, result| keyer.keyed(result, mode))
            }
            (ExprKind::Call(call), _) => keyer.keyed_call(&node, call, mode),
            (ExprKind::For(each), _) if each.key.is_none() => keyer.keyed_for(&node, each, mode),
            (ExprKind::Traversal(base, steps), None) => {
                keyer.keyed_values(&node, base, steps, mode)
            }
            (_, Some(reference)) => keyer.keyed_reference(&node, &reference, mode),
            _ => Err(Refusal::NoRule),
        });
        by_rule.or_else(|refusal| self.by_position(&node, mode).map_err(|_| refusal))
    }

    /// Members that a plan knows, each under itself.
    pub fn self_keyed(&mut self, node: &Node<'p>, mode: Mode) -> String {
        let inner = match node.expr.as_call() {
            Some(call) if call.name == "toset" && call.arguments.len() == 1 => {
                node.child(&call.arguments[0]).unwrapped()
            }
            _ => node.unwrapped(),
        };
        let text = self.splice(&inner, Vec::new());
        let members = match &inner.expr.kind {
            ExprKind::Tuple(items) if items.is_empty() => return "{}".to_owned(),
            ExprKind::Tuple(items) if are_distinct_literals(items) => text,
            _ if mode.compacted => format!("toset(compact({text}))"),
            _ if inner.reference().is_some() && inner.value().is_ok_and(|value| is_set(&value)) => {
                text
            }
            _ => format!("toset({text})"),
        };
        let member = free_binding(&names::noun(node), &[&members]);
        map_for(&member, &members, &format!("{member} => {member}"))
    }

    /// A conditional that a plan can decide, with `rule` applied to both results.
    pub fn each_branch(
        &mut self,
        node: &Node<'p>,
        parts: &'p [Expr; 3],
        rule: impl Fn(&mut Self, &Node<'p>) -> Code,
    ) -> Code {
        let results = parts[1..]
            .iter()
            .map(|result| Ok((result.span, branch(&rule(self, &node.child(result))?))));
        let results = results.collect::<Result<_, Refusal>>()?;
        // The rule may have replaced what made the condition unknown.
        let condition = node.child(&parts[0]);
        let written = self.splice(&condition, Vec::new());
        if condition.holds_apply_time() && written == condition.text() {
            return Err(Refusal::NoRule);
        }
        Ok(self.splice(node, [vec![(parts[0].span, written)], results].concat()))
    }

    fn keyed_call(&mut self, node: &Node<'p>, call: &'p Call, mode: Mode) -> Code {
        let merged = Mode { merged: true, ..mode };
        match (call.name.as_str(), &*call.arguments) {
            _ if call.expands => Err(Refusal::NoRule),
            (name, [list]) if is_transparent(call) => self.keyed(
                &node.child(list),
                Mode { compacted: mode.compacted || name == "compact", ..mode },
            ),
            ("concat" | "setunion", lists) => {
                let parts = lists
                    .iter()
                    .map(|list| Ok((list.span, self.keyed(&node.child(list), merged)?)));
                Ok(merge(
                    parts.collect::<Result<Vec<_>, Refusal>>()?.into_iter().map(|(_, code)| code),
                ))
            }
            ("flatten", [nested]) => self.flattened(&node.child(nested), mode),
            ("coalescelist", [first, second])
                if !node.child(first).value().is_ok_and(|value| value.is_apply_time()) =>
            {
                let [if_any, otherwise] =
                    [first, second].map(|list| self.keyed(&node.child(list), mode.copied()));
                Ok(format!(
                    "length({}) > 0 ? {} : {}",
                    node.child(first).text(),
                    branch(&if_any?),
                    branch(&otherwise?)
                ))
            }
            ("keys", [map]) => self.old_keys(&node.child(map)),
            ("values", [map])
                if !mode.compacted
                    && node.child(map).value().is_ok_and(|value| value.entries().is_some()) =>
            {
                let keyed = labelled(node, node.child(map).text().to_owned(), mode);
                self.where_opted_in(node, keyed, mode)
            }
            _ => Err(Refusal::NoRule),
        }
    }

    /// The members of lists within lists, and of strings among them.
    fn flattened(&mut self, node: &Node<'p>, mode: Mode) -> Code {
        let node = node.unwrapped();
        let is_list = |value: &crate::eval::value::Value| value.ty().is_sequence();
        let value = node.value().map_err(|_| Refusal::NoRule)?;
        if value.items().is_some_and(|items| !items.iter().any(is_list))
            || value.ty().element().is_some_and(|ty| ty.is_primitive())
        {
            return self.keyed(&node, mode);
        }
        let merged = Mode { merged: true, ..mode };
        match &node.expr.kind {
            ExprKind::Tuple(items) => {
                let part = |item: &'p Expr| match node.child(item) {
                    item if item.value().is_ok_and(|value| is_list(&value)) => {
                        self.flattened(&item, merged)
                    }
                    item => self.single(&item, merged),
                };
                Ok(merge(items.iter().map(part).collect::<Result<Vec<_>, _>>()?))
            }
            ExprKind::For(each) if each.key.is_none() => {
                let inner = self.flattened(&telling_turn(&node, &each.value)?, merged.copied())?;
                Ok(format!("merge({}...)", self.splice(&node, vec![(each.value.span, inner)])))
            }
            _ => Err(Refusal::NoRule),
        }
    }

    /// A list literal becomes an object literal, comments and all.
    fn written_out(&mut self, node: &Node<'p>, items: &'p [Expr], mode: Mode) -> Code {
        let members: Vec<Node<'p>> = items.iter().map(|item| node.child(item)).collect();
        if mode.compacted && !members.iter().all(is_never_empty) {
            let (optional, sure): (Vec<_>, Vec<_>) =
                members.into_iter().partition(|member| !is_never_empty(member));
            let (late, known): (Vec<_>, Vec<_>) =
                optional.into_iter().partition(Node::holds_apply_time);
            let entries: Vec<String> = self
                .keys_for(&sure)?
                .iter()
                .zip(&sure)
                .map(|(key, member)| entry(key, member))
                .collect();
            let mut parts: Vec<String> = (!entries.is_empty())
                .then(|| wrapped(&format!("{{ {} }}", entries.join(", "))))
                .into_iter()
                .collect();
            parts.extend(
                Some(&known).filter(|known| !known.is_empty()).map(|known| compacted(known)),
            );
            parts.extend(
                late.iter().map(|member| self.if_present(member)).collect::<Result<Vec<_>, _>>()?,
            );
            return Ok(merge(parts));
        }
        let keys = self.keys_for(&members)?;
        let span = node.expr.span;
        let pad = |at: u32| {
            if node.file().text[at as usize..].starts_with(char::is_whitespace) { "" } else { " " }
        };
        let mut parts = vec![
            (Span::new(span.start, span.start + 1), format!("{{{}", pad(span.start + 1))),
            (Span::new(span.end - 1, span.end), format!("{}}}", pad(span.end.saturating_sub(2)))),
        ];
        for (key, member) in keys.iter().zip(&members) {
            parts.push((member.expr.span, entry(key, member)));
            if node.scope == self.family.scope && node.bindings.get("each").is_none() {
                self.written_members.push((member.unwrapped().text().to_owned(), key.code()));
            }
        }
        Ok(self.splice(node, parts))
    }

    /// The map for one string, which `compact` may drop.
    fn single(&mut self, member: &Node<'p>, mode: Mode) -> Code {
        match (mode.compacted && !is_never_empty(member), member.holds_apply_time()) {
            (true, true) => self.if_present(member),
            (true, false) => Ok(compacted(std::slice::from_ref(member))),
            (false, _) => Ok(format!("{{ {} }}", entry(&self.stand_in(member)?, member))),
        }
    }

    /// The map for an apply-time string that is empty or null in other circumstances.
    fn if_present(&mut self, member: &Node<'p>) -> Code {
        self.step()?;
        if let Some(input) = self.optional_key(member)? {
            return Ok(format!(
                "{input} != null ? {{ ({input}) = {} }} : {}",
                member.text(),
                compacted(std::slice::from_ref(member))
            ));
        }
        let member = member.unwrapped();
        let optional = match &member.expr.kind {
            ExprKind::Conditional(parts) => {
                let compacted = Mode { compacted: true, ..Mode::COPY };
                return self.each_branch(&member, parts, |keyer, result| {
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
            _ => match member.definition().filter(|definition| definition.scope == member.scope) {
                Some(definition) => return self.if_present(&definition),
                None => None,
            },
        };
        match optional.and_then(|expr| member.child(expr).reference()) {
            Some(Reference { referent: Referent::Block(block), rest: [_, read @ ..], .. })
                if block.argument("count").is_some() =>
            {
                let (each, read) = (instance_name(block), steps_text(&member, read));
                Ok(map_for(
                    &each,
                    &block.address(),
                    &format!("{} => {each}{read}", quote(&names::label(block))),
                ))
            }
            _ => Err(Refusal::Because(format!(
                "`compact` may drop `{}`, and tffix cannot tell when.",
                one_line(member.text())
            ))),
        }
    }

    fn keyed_for(&mut self, node: &Node<'p>, each: &'p For, mode: Mode) -> Code {
        let member = telling_turn(node, &each.value)?;
        let is_filter_late = each
            .condition
            .iter()
            .any(|condition| node.descend(condition).iter().any(Node::holds_apply_time));
        if is_filter_late || (mode.compacted && !is_never_empty(&member)) {
            return Err(Refusal::NoRule);
        }
        self.edits_in_place = mode.in_place;
        if let Some(over_keys) = self.over_product(node, each, &each.value)? {
            return Ok(over_keys);
        }
        let mut key = self.stand_in(&member)?.code();
        if mode.merged && !key.starts_with('"') && self.input_behind(&member).is_none() {
            key = prefixed(&collection_label(&node.child(&each.iteration.collection)), &key);
        }
        Ok(self.as_map_for(node, each, &format!("{} => {}", branch(&key), member.text())))
    }

    /// A `for` that makes a list, turned into one that makes a map of `entry`.
    pub fn as_map_for(&mut self, node: &Node<'p>, each: &'p For, entry: &str) -> String {
        let (span, pad) =
            (node.expr.span, if node.text().ends_with([' ', '\n']) { "" } else { " " });
        let spaced = |at: u32| {
            if node.file().text[at as usize..].starts_with(char::is_whitespace) { "" } else { pad }
        };
        let parts = vec![
            (Span::new(span.start, span.start + 1), format!("{{{}", spaced(span.start + 1))),
            (each.value.span, entry.to_owned()),
            (
                Span::new(span.end - 1, span.end),
                format!("{}}}", spaced(span.end.saturating_sub(2))),
            ),
        ];
        self.splice(node, parts)
    }

    /// `values(x)[*].id`
    fn keyed_values(
        &mut self,
        node: &Node<'p>,
        base: &'p Expr,
        steps: &'p [crate::syntax::Step],
        mode: Mode,
    ) -> Code {
        let (Some(call), [splat, read @ ..]) = (base.as_call(), steps) else {
            return Err(Refusal::NoRule);
        };
        let map = node.child(
            call.arguments
                .first()
                .filter(|_| call.name == "values" && is_splat(splat))
                .ok_or(Refusal::NoRule)?,
        );
        if self.input_behind(node).is_some()
            || !map.value().is_ok_and(|value| value.entries().is_some())
        {
            return Err(Refusal::NoRule);
        }
        let label = collection_label(&map);
        let [key, each] = ["key", &names::singular(&label).replace('-', "_")]
            .map(|name| free_binding(name, &[map.text()]));
        let entry_key = if mode.merged { prefixed(&label, &key) } else { key.clone() };
        Ok(map_for(
            &format!("{key}, {each}"),
            map.text(),
            &format!("{entry_key} => {each}{}", steps_text(node, read)),
        ))
    }

    fn keyed_reference(&mut self, node: &Node<'p>, reference: &Reference<'p>, mode: Mode) -> Code {
        match (reference.referent, reference.rest) {
            (Referent::Variable(_), _)
                if self.input_behind(node).is_none() && !mode.compacted && is_shaped_list(node) =>
            {
                Err(Refusal::NoRule)
            }
            (Referent::Variable(_), _) => self.keyed_input(node, mode),
            (Referent::Local(name), []) => self.keyed_local(node, name, mode),
            (Referent::Local(_), _) => self.keyed_literal_part(node, mode),
            (Referent::Block(call), _) if call.kind() == "module" && !is_repeated(call) => {
                let keyed = self.through_output(node, "_by_key", |keyer, value| {
                    let keyed =
                        keyer.keyed(value, Mode { compacted: mode.compacted, ..Mode::COPY })?;
                    // Positions can be had without a new output.
                    if is_shaped_list(node) && keyed.contains("index") {
                        Err(Refusal::NoRule)
                    } else {
                        Ok(keyed)
                    }
                })?;
                Ok(if self.input_behind(node).is_none() {
                    labelled(node, keyed, mode)
                } else {
                    keyed
                })
            }
            _ => Err(Refusal::NoRule),
        }
    }

    fn keyed_local(&mut self, node: &Node<'p>, name: &str, mode: Mode) -> Code {
        let definition = node.definition().ok_or(Refusal::NoRule)?;
        if mode.in_place && self.is_sole_user(&uses_of_local(node.module(), name)) {
            let keyed = self.keyed(&definition, mode)?;
            self.rewrite(&definition, &keyed);
            return Ok(node.text().to_owned());
        }
        if let Ok(zipped) = self.attempt(|keyer| keyer.zipped(node, mode)) {
            return Ok(zipped);
        }
        let keyed = self.keyed(&definition, mode.copied())?;
        let local = self.local_beside(&definition, "_by_key", &keyed);
        // A set can be had back from the map, so that its members are listed only once.
        if !mode.compacted
            && definition.expr.as_call().is_some_and(|call| call.name == "toset")
            && !keyed.contains("var.")
        {
            self.changes.replace(
                definition.file(),
                definition.expr.span,
                format!("toset(values({local}))"),
            );
        }
        Ok(local)
    }

    /// A list that is written out inside a local's object.
    fn keyed_literal_part(&mut self, node: &Node<'p>, mode: Mode) -> Code {
        let definition = node.definition().ok_or(Refusal::NoRule)?;
        self.attempt(|keyer| keyer.zipped(node, mode))
            .or_else(|_| self.keyed(&definition, mode.copied()))
    }

    /// Keys beside a list that is written out and has other uses. Unlike a second list of the
    /// members, this fails if the two drift apart.
    fn zipped(&mut self, node: &Node<'p>, mode: Mode) -> Code {
        let definition = node
            .definition()
            .filter(|_| is_shaped_list(node) && !mode.compacted)
            .ok_or(Refusal::NoRule)?;
        let mut is_written_out = false;
        definition.expr.walk(&mut |expr, enclosing| {
            is_written_out |= enclosing.is_empty()
                && matches!(&expr.kind, ExprKind::Tuple(items) if !items.is_empty());
            true
        });
        if !is_written_out {
            return Err(Refusal::NoRule);
        }
        Ok(format!("zipmap({}, {})", self.stand_ins(node)?, node.text()))
    }

    /// Has the module that `node` reads an output of offer what `rule` makes of it as another.
    pub fn through_output(
        &mut self,
        node: &Node<'p>,
        suffix: &str,
        rule: impl FnOnce(&mut Self, &Node<'p>) -> Code,
    ) -> Code {
        let reference = node.reference().ok_or(Refusal::NoRule)?;
        let (value, step) = node.definition().zip(reference.rest.last()).ok_or(Refusal::NoRule)?;
        let output = value
            .declaration()
            .filter(|output| step.attribute().is_some_and(|name| name == output.name()))
            .ok_or(Refusal::NoRule)?;
        if node.scope.plan.tree.why_not_editable(&output.file.path).is_some()
            || output.argument("sensitive").is_some()
        {
            return Err(Refusal::NoRule);
        }
        let is_new = self.input_behind(node).is_none();
        let was_new = std::mem::replace(&mut self.is_new_interface, is_new);
        let code = rule(self, &value);
        self.is_new_interface = was_new;
        let code = wrapped(&code?);
        let is_other = |name: &str| {
            let existing = value
                .module()
                .declaration("output", &[name])
                .and_then(|output| output.argument("value"));
            existing.is_some_and(|existing| {
                !existing
                    .file
                    .slice(existing.value().span)
                    .split_whitespace()
                    .eq(code.split_whitespace())
            })
        };
        let name = free_name(&format!("{}{suffix}", output.name()), is_other);
        if value.module().declaration("output", &[&name]).is_none() {
            let what = if suffix == "_by_key" { "members" } else { "keys" };
            let description = quote(&format!(
                "The {what} of `{}` under keys that are known at plan time.",
                output.name()
            ));
            let order = output
                .argument("depends_on")
                .map(|order| format!("\n\n{}", order.file.slice(order.attribute.span)));
            let order = order.unwrap_or_default();
            self.changes.add_block_after(
                output,
                &format!(
                    "output \"{name}\" {{\ndescription = {description}\nvalue = {code}{order}\n}}"
                ),
            );
        }
        Ok(self.splice(node, vec![(step.span, format!(".{name}"))]))
    }

    /// The last resort. Callers that plan today keep their keys unless they opt in.
    fn by_position(&mut self, node: &Node<'p>, mode: Mode) -> Code {
        let is_sure = |value: crate::eval::value::Value| {
            value.parts().all(|member| {
                member.is_apply_time() || member.as_str().is_some_and(|text| !text.is_empty())
            })
        };
        let is_splat =
            node.resolved().reference().is_some_and(|found| found.rest.iter().any(is_splat));
        if !is_shaped_list(node)
            || (mode.compacted && !(is_splat && node.value().is_ok_and(is_sure)))
        {
            return Err(Refusal::NoRule);
        }
        let list = self.splice(node, Vec::new());
        let [index, member] = ["index", &names::noun(node)]
            .map(|name| free_binding(name, &[node.file().slice(node.argument.value().span)]));
        let key = prefixed(&collection_label(node), &index);
        let positional =
            map_for(&format!("{index}, {member}"), &list, &format!("{key} => {member}"));
        self.where_opted_in(node, positional, mode)
    }

    fn where_opted_in(&mut self, node: &Node<'p>, keyed: String, mode: Mode) -> Code {
        Ok(match self.opt_in(node)? {
            Some(flag) => format!("{flag} ? {keyed} : {}", self.self_keyed(node, mode)),
            None => keyed,
        })
    }
}

/// Functions that change only the order or the type of a list, or drop what a set would.
fn is_transparent(call: &Call) -> bool {
    matches!(call.name.as_str(), "toset" | "tolist" | "distinct" | "sort" | "reverse" | "compact")
}

pub fn is_set(value: &crate::eval::value::Value) -> bool {
    matches!(value.ty(), crate::eval::value::Type::Set(_))
}

pub fn is_splat(step: &crate::syntax::Step) -> bool {
    matches!(step.kind, StepKind::Splat | StepKind::LegacySplat)
}

fn are_distinct_literals(items: &[Expr]) -> bool {
    let texts: std::collections::BTreeSet<_> =
        items.iter().filter_map(Expr::as_str).filter(|text| !text.is_empty()).collect();
    texts.len() == items.len()
}

fn is_empty(expr: &Expr) -> bool {
    expr.as_str() == Some("") || matches!(expr.unwrapped().kind, ExprKind::Null)
}

/// Whether `compact` keeps this member whatever the inputs are.
fn is_never_empty(member: &Node<'_>) -> bool {
    let mut node = member.unwrapped();
    for _ in 0..crate::eval::LONGEST_CHAIN {
        let is_input = node.scope == member.scope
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

fn entry(key: &Key, member: &Node<'_>) -> String {
    let text = member.text();
    let value = if text.contains('\n') { operand(text) } else { text.to_owned() };
    format!("{} = {value}", key.object_key())
}

fn compacted(members: &[Node<'_>]) -> String {
    let list = members.iter().map(Node::text).collect::<Vec<_>>().join(", ");
    let member =
        free_binding(&members.first().map_or_else(|| "id".to_owned(), names::noun), &[&list]);
    map_for(&member, &format!("toset(compact([{list}]))"), &format!("{member} => {member}"))
}

/// One map out of several, on a line each if they are long.
pub fn merge(maps: impl IntoIterator<Item = String>) -> String {
    let spread = |map: String| match crate::syntax::parse_expression(&map)
        .as_ref()
        .ok()
        .and_then(Expr::as_call)
    {
        Some(call)
            if call.name == "merge"
                && !call.expands
                && !map.contains('#')
                && !map.contains("//") =>
        {
            call.arguments.iter().map(|argument| map[argument.span.range()].to_owned()).collect()
        }
        _ => vec![map],
    };
    let maps: Vec<String> = maps.into_iter().flat_map(spread).filter(|map| map != "{}").collect();
    match &maps[..] {
        [] => "{}".to_owned(),
        [only] => only.clone(),
        _ if maps.iter().map(String::len).sum::<usize>() > 70 => {
            format!(
                "merge(\n{},\n)",
                maps.iter().map(|map| wrapped(map)).collect::<Vec<_>>().join(",\n")
            )
        }
        _ => format!("merge({})", maps.join(", ")),
    }
}

/// The map `keyed`, with keys that say whose they are if it is to be merged with others.
fn labelled(node: &Node<'_>, keyed: String, mode: Mode) -> String {
    let [key, member] = ["key", &names::noun(node)].map(|name| free_binding(name, &[&keyed]));
    let entry = format!("{} => {member}", prefixed(&collection_label(node), &key));
    if mode.merged { map_for(&format!("{key}, {member}"), &keyed, &entry) } else { keyed }
}

/// `"label-${code}"`
pub fn prefixed(label: &str, code: &str) -> String {
    format!("{}-${{{code}}}\"", quote(label).trim_end_matches('"'))
}

/// What the members of a collection are called, for the start of their keys.
pub fn collection_label(node: &Node<'_>) -> String {
    let mut references = Reference::all_in(node.module(), node.expr).into_iter();
    let label = references.find_map(|reference| {
        match (reference.referent, reference.rest.iter().rev().find_map(|step| step.attribute())) {
            (Referent::Block(block), _) if block.kind() != "module" || is_repeated(block) => {
                Some(names::label(block))
            }
            (_, Some(name)) | (Referent::Variable(name) | Referent::Local(name), None) => {
                Some(names::singular(name.trim_end_matches("_ids").trim_end_matches("_arns")))
            }
            _ => None,
        }
    });
    label.unwrap_or_else(|| "member".to_owned())
}

fn instance_name(block: &Declaration) -> String {
    free_binding(&names::singular(&names::label(block)).replace('-', "_"), &[&block.address()])
}

pub fn steps_text<'p>(node: &Node<'p>, steps: &[crate::syntax::Step]) -> &'p str {
    steps
        .first()
        .zip(steps.last())
        .map_or("", |(first, last)| node.file().slice(Span::new(first.span.start, last.span.end)))
}
