//! Static keys through a module's inputs. An input is never retyped: it gets a helper input, and
//! callers that do not pass that keep their keys.

use super::helpers::{Helper, Input};
use super::map_code::{if_passed, own_keys};
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter, Strategy};
use super::shapes::is_set;
use crate::eval::value::Type;
use crate::eval::{BoundExpr, Fault};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::{Code, Proposal, code, make};
use crate::semantic::{Usage, usages_of_variable};
use crate::syntax::{Expr, ExprKind};

impl<'p> StaticKeyRewriter<'_, 'p> {
    /// The elements of a list or set that is an input, by key.
    pub fn keyed_input(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let input = Input::at(node).ok_or(NotApplicable)?;
        if self.strategy != Strategy::SecondInput {
            if let Ok(all) = self.attempt(|this| this.with_more_elements(&input, mode)) {
                return Ok(all);
            }
            if !mode.is_filtered()
                && let Ok(keys) = self.attempt(|this| this.listed_keys(node))
            {
                return Ok(code!("zipmap(_keys, _list)", keys, list = Code::of(node)));
            }
        }
        let again = self.helper(&input, Helper::SameElements, mode)?;
        Ok(if_passed(&again, &self.self_keyed(node, mode)))
    }

    /// Where the `for_each` is all that reads an input, a caller can pass its elements in the
    /// helper input instead.
    fn with_more_elements(&mut self, input: &Input<'p>, mode: Mode) -> Rewritten {
        let node = &input.node;
        let only_counts = |usage: &Usage<'_>| {
            usage.parent().filter(|it| it.arguments_of("length").is_some()).is_some_and(|length| {
                usage.block.kind() != "variable"
                    && (is_set(node) || is_tested_for_zero(usage, length))
            })
        };
        let (lengths, others): (Vec<_>, Vec<_>) =
            usages_of_variable(node.module(), input.variable.name())
                .into_iter()
                .partition(only_counts);
        let is_free = mode.in_place
            && input.is_whole()
            && self.group.is_sole_user(&others)
            && (input.defaults_to_empty() || is_set(node))
            && (!mode.is_filtered() || lengths.is_empty());
        if !is_free {
            return Err(NotApplicable);
        }
        let all = make::merge([
            self.self_keyed(node, mode),
            self.helper(input, Helper::MoreElements, mode)?,
        ]);
        if lengths.is_empty() {
            return Ok(all);
        }
        let all = self.local_for(node, &format!("all_{}", input.path), &all);
        for usage in lengths {
            self.substitute(&node.scope.node(usage.argument), usage.expr().span, all.clone());
        }
        Ok(all)
    }

    /// Static keys for the elements of a list that is an input.
    pub fn listed_keys(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let is_string = |ty: &Type| !ty.is_mapping() && !ty.is_sequence();
        let is_list = !is_set(node) && node.ty().is_sequence() && node.ty().parts().all(is_string);
        let input = Input::at(node).filter(|_| is_list).ok_or(NotApplicable)?;
        let helper = self.helper(&input, Helper::ListedKeys, Mode::COPY)?;
        let keys = if_passed(&helper, &Code::of(node));
        // An attribute of a null object must not be read outside the condition that guards it.
        Ok(match helper.as_named("var").filter(|_| input.is_whole()) {
            Some(name) => self.local_for(node, name, &keys),
            None => keys,
        })
    }

    /// The keys of a map that is an input, by static key.
    pub fn mapped_keys(&mut self, node: &BoundExpr<'p>) -> Rewritten {
        let input = Input::at(node).ok_or(NotApplicable)?;
        let helper = self.helper(&input, Helper::MappedKeys, Mode::COPY)?;
        Ok(if_passed(&helper, &own_keys("key", &make::call("keys", [Code::of(node)]))))
    }

    /// For a string that is an input: the variable by which a caller gives it a key.
    pub fn key_input(&mut self, node: &BoundExpr<'p>) -> Result<Option<Code>, Decline> {
        let input = Input::at(node).filter(|_| self.input_behind(node).is_some());
        let around = node.argument.value().parent_of(node.expr).map(|parent| &parent.kind);
        let is_alone = matches!(around, Some(ExprKind::Tuple(items)) if items.len() == 1);
        if is_alone && input.is_some() && node.scope.has_hypothetical_caller() {
            let why = "A key for a single instance is worth adding only once a caller fails.";
            return Err(why.to_owned().into());
        }
        input.map(|input| self.helper(&input, Helper::Key, Mode::COPY)).transpose()
    }

    /// Where `node` is apply-time by an input: the flag by which a caller accepts other keys.
    pub fn opt_in(&mut self, node: &BoundExpr<'p>) -> Result<Option<Code>, Decline> {
        let Some(behind) = self.input_behind(node) else { return Ok(None) };
        let input = Input::around(&behind).filter(|_| node.scope.caller().is_some());
        self.helper(&input.ok_or(NotApplicable)?, Helper::OptIn, Mode::COPY).map(Some)
    }

    /// The module already takes static keys, and this call does not pass them.
    pub fn pass_existing_helper(&mut self, fault: &Fault<'p>) -> Result<Proposal, Decline> {
        use Helper::*;
        let summary = format!("pass static keys for `{}`", fault.block.address());
        let steps = fault.node.provenance(&fault.origin).references;
        for input in steps.iter().flat_map(|step| [Input::at(step), Input::around(step)]).flatten()
        {
            let (module, scope) = (input.node.module(), input.node.scope);
            for helper in [SameElements, ListedKeys, MappedKeys, Key, OptIn] {
                let name = input.helper(helper).name_in(module);
                let usages = usages_of_variable(module, &name);
                if usages.is_empty() || scope.caller().is_none() || scope.passed(&name).is_some() {
                    continue;
                }
                let is_merged = usages
                    .iter()
                    .any(|it| it.parent().and_then(|it| it.arguments_of("merge")).is_some());
                let helper =
                    if helper == SameElements && is_merged { MoreElements } else { helper };
                self.pass(&input, helper, &name, Mode::IN_PLACE)?;
                return self.finish(summary);
            }
        }
        if self.pass_existing_set(fault)? { self.finish(summary) } else { Err(NotApplicable) }
    }

    /// Declares a helper input and has the caller pass it. Gives the code that reads it.
    fn helper(&mut self, input: &Input<'p>, helper: Helper, mode: Mode) -> Rewritten {
        let name = self.fix.ensure_input(input.node.module(), &input.helper(helper));
        self.pass(input, helper, &name, mode)?;
        Ok(make::var(&name))
    }

    fn pass(
        &mut self,
        input: &Input<'p>,
        helper: Helper,
        name: &str,
        mode: Mode,
    ) -> Result<(), Decline> {
        let is_needed = helper == Helper::OptIn || input.node.holds_apply_time();
        let Some(caller) = input.node.scope.caller().filter(|_| is_needed) else { return Ok(()) };
        let passed = match input.is_whole() {
            true => input.node.scope.passed(&input.path),
            false => input.node.definition(),
        };
        let passed =
            passed.filter(|_| caller.call.argument(name).is_none()).ok_or(NotApplicable)?;
        let mode = Mode { merged: false, in_place: helper == Helper::MoreElements, ..mode };
        let value = match helper {
            Helper::MoreElements | Helper::SameElements => self.keyed(&passed, mode)?,
            Helper::ListedKeys => self.key_list(&passed)?,
            Helper::MappedKeys => self.old_keys(&passed)?,
            Helper::Key => self.static_key(&passed)?,
            Helper::OptIn => {
                self.deeper(|this| this.opt_in(&passed))?.unwrap_or_else(|| make::bool(true))
            }
        };
        if helper == Helper::MoreElements {
            if input.defaults_to_empty() {
                self.fix.rename_argument(passed.argument, name);
                self.replace(&passed, &value);
                return Ok(());
            }
            self.replace(&passed, &make::tuple([]));
        }
        self.fix.pass_input(caller.call, name, &value, &[input.variable.name()]);
        Ok(())
    }
}

/// Whether `length` is compared with zero, which repeats make no difference to.
fn is_tested_for_zero(usage: &Usage<'_>, length: &Expr) -> bool {
    let test = usage.argument.value().parent_of(length).map(|test| &test.kind);
    matches!(test, Some(ExprKind::Binary(_, operands)) if matches!(operands[1].kind, ExprKind::Number(0.0)))
}
