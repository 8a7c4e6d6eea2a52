//! A set that a module gathers from several places in its inputs. Only the caller can tell which of
//! those are null or equal, so it passes the whole set, by key.

use std::collections::BTreeSet;

use super::gathering::{Part, parts_at_the_call};
use super::helpers::Input;
use super::map_code::{if_passed, is_quoted, prefixed};
use super::names::{collection_label, noun};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter};
use super::shapes::is_set;
use crate::eval::{BoundExpr, Fault, HelperKind, Referent, one_line};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::names::collection_name;
use crate::rewrite::{Code, HelperInput, Kind, NewBlock, Risk, code, make};
use crate::semantic::{Upstream, may_have_precondition, references_through_locals};
use crate::syntax::{Expr, ExprKind};

impl<'p> StaticKeyRewriter<'_, 'p> {
    pub fn keyed_by_caller(&mut self, set: &BoundExpr<'p>) -> Rewritten {
        let inputs = inputs_behind(set);
        if Input::at(set).is_some() || inputs.is_empty() {
            return Err(NotApplicable);
        }
        let (first, _) = self.first_for_each()?;
        let stem = match Upstream::of(set) {
            Some((Upstream::Local(name, _), [])) => name.to_owned(),
            _ => collection_name(first, &noun(set)),
        };
        let input = HelperInput {
            kind: HelperKind::ElementsByKey,
            name: HelperKind::ElementsByKey.name_for(&stem),
            beside: inputs.first().map(|name| (*name).to_owned()),
            description: format!(
                "Each value that `{}` takes from `{}`, once, under a static key. Set it when one is known only after apply.",
                first.address(),
                inputs.join("` and `"),
            ),
        };
        let name = self.fix.ensure_input(set.module(), &input);
        self.pass_whole_set(set, &name)?;
        self.guard(set, &name, &inputs);
        Ok(if_passed(&make::var(&name), &self.self_keyed(set, Mode::COPY)))
    }

    /// Where the module takes its set by key already: passes that, and says whether it is so.
    pub fn pass_existing_set(&mut self, fault: &Fault<'p>) -> Result<bool, Decline> {
        let references = fault.node.provenance(&fault.origin).references;
        let Some((name, set)) = references.iter().find_map(helper_around) else { return Ok(false) };
        self.pass_whole_set(&set, name).map(|()| true)
    }

    fn pass_whole_set(&mut self, set: &BoundExpr<'p>, name: &str) -> Result<(), Decline> {
        let caller = set.scope.caller().filter(|it| it.call.argument(name).is_none());
        let (caller, mut parts) =
            caller.zip(parts_at_the_call(set, self.fuel)).ok_or(NotApplicable)?;
        parts.retain(|it| !it.filter.is_some_and(|filter| filter.drops(it.node.expr)));
        let mut groups: Vec<Vec<Part<'p>>> = Vec::new();
        for part in parts {
            match groups.iter_mut().find(|group| go_together(&group[0], &part)) {
                Some(group)
                    if group.iter().any(|it| Code::of(&it.node) == Code::of(&part.node)) => {}
                Some(group) => group.push(part),
                None => groups.push(vec![part]),
            }
        }
        if may_share_an_instance(&groups) {
            self.fix.risk(Risk::new(format!(
                "With other inputs, `{name}` may list a value twice where `{}` has it once.",
                one_line(set.text())
            )));
        }
        let merged = groups.len() > 1;
        let maps = groups.iter().map(|group| self.keyed_group(group, merged));
        let map = make::merge(maps.collect::<Result<Vec<_>, _>>()?);
        self.fix.pass_input(caller.call, name, &map, &inputs_behind(set));
        Ok(())
    }

    fn keyed_group(&mut self, group: &[Part<'p>], merged: bool) -> Rewritten {
        let Part { node, is_list, filter, in_loop, .. } = &group[0];
        let elements = Vec::from_iter(group.iter().map(|part| part.node.clone()));
        let mut map = match filter {
            _ if *is_list => self.keyed(node, Mode { filter: *filter, merged, in_place: false })?,
            Some(filter) => self.keyed_survivors(elements, *filter)?,
            None => self.keyed_elements(&elements)?,
        };
        let Some(each) = in_loop else { return Ok(map) };
        if let (Kind::Object, [key, value], true) = (map.kind(), map.parts(), merged)
            && key != value
            && !is_quoted(key)
        {
            map = make::object([(prefixed(&collection_label(node), key), value.clone())]);
        }
        in_every_iteration(&self.edited(each, Vec::new()), &map).ok_or(NotApplicable)
    }

    /// An element that the caller later adds to one input alone would otherwise be left out.
    fn guard(&mut self, set: &BoundExpr<'p>, name: &str, inputs: &[&str]) {
        let mut siblings = self.group.siblings.iter();
        let carrier = siblings.find(|block| may_have_precondition(set.scope, block));
        let Some(carrier) = carrier.filter(|_| self.settings.guards) else { return };
        let actual = if is_set(set) { Code::of(set) } else { make::call("toset", [Code::of(set)]) };
        let agrees = code!(
            "_stated == null ? true : toset(values(_stated)) == _actual",
            stated = make::var(name),
            actual
        );
        let complaint = format!("{name} must hold the values of {}.", inputs.join(" and "));
        let rule = NewBlock::new("precondition", &[])
            .argument("condition", &agrees.on_one_line())
            .argument("error_message", &make::string(&complaint));
        self.fix.add_to_lifecycle(carrier, &rule);
    }
}

fn inputs_behind<'p>(set: &BoundExpr<'p>) -> Vec<&'p str> {
    let references = references_through_locals(set.module(), set.expr);
    let names = references.iter().filter_map(|reference| match reference.referent {
        Referent::Variable(name) => Some(name.as_str()),
        _ => None,
    });
    Vec::from_iter(BTreeSet::from_iter(names))
}

/// The `x` and the `set` of the `var.x != null ? var.x : { for id in set : id => id }` around `node`.
fn helper_around<'p>(node: &BoundExpr<'p>) -> Option<(&'p str, BoundExpr<'p>)> {
    let parent = |inner: &&'p Expr| node.argument.value().parent_of(inner);
    std::iter::successors(Some(node.expr), parent).find_map(|expr| {
        let ExprKind::Conditional(parts) = &expr.kind else { return None };
        let ExprKind::For(each) = &parts[2].unwrapped().kind else { return None };
        let [helper, fallback] = [&parts[1], &parts[2]].map(|it| node.child(it));
        let variable = Input::at(&helper)?.variable;
        let is_helper = HelperKind::ElementsByKey.stem_of(variable.name()).is_some()
            && HelperKind::ElementsByKey.is_declared_as(variable)
            && Code::of(&node.child(expr)) == if_passed(&Code::of(&helper), &Code::of(&fallback))
            && each.condition.is_none();
        is_helper.then(|| (variable.name(), node.child(&each.clause.collection)))
    })
}

/// Whether one map can hold both.
fn go_together(first: &Part<'_>, second: &Part<'_>) -> bool {
    let in_loop = |part: &Part<'_>| part.in_loop.as_ref().map(|it| std::ptr::from_ref(it.expr));
    !first.is_list
        && !second.is_list
        && first.filter == second.filter
        && in_loop(first) == in_loop(second)
}

/// Whether two groups read one block, and could give one of its instances two keys.
fn may_share_an_instance(groups: &[Vec<Part<'_>>]) -> bool {
    let blocks = |group: &Vec<Part<'_>>| {
        let written = group.iter().map(|part| part.in_loop.as_ref().unwrap_or(&part.node));
        let references = written.flat_map(|it| references_through_locals(it.module(), it.expr));
        BTreeSet::from_iter(references.filter_map(|reference| match reference.referent {
            Referent::Block(block) if block.kind() != "data" => Some(block.index),
            _ => None,
        }))
    };
    let all = Vec::from_iter(groups.iter().flat_map(blocks));
    BTreeSet::from_iter(&all).len() < all.len()
}

/// What `map` holds in all the iterations of the `for` `each`.
fn in_every_iteration(each: &Code, map: &Code) -> Option<Code> {
    let each = each.as_for()?;
    let list = match each.condition {
        Some(test) => code!("[for it in _all : _map if _test]", all = each.collection, map, test),
        None => code!("[for it in _all : _map]", all = each.collection, map),
    };
    let list = list.with_part(list.as_for()?.names, each.names);
    let is_iteration_key = |key: &Code| {
        let name =
            if let (Kind::Template(_), [only]) = (key.kind(), key.parts()) { only } else { key };
        matches!(each.names.kind(), Kind::ForNames(Some(own), _) if name.is_name(own))
    };
    Some(match (map.kind(), map.parts()) {
        (Kind::Object, [key, value]) if is_iteration_key(key) => {
            list.with_part(list.as_for()?.value, value).with_key(key)
        }
        // Two iterations may give one key, which a `for` would stop at.
        _ => code!("merge(_list...)", list),
    })
}
