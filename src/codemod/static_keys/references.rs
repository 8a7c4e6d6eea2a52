//! Elements that come from a local or from another module's output.

use super::map_code::labelled;
use super::rewriter::{Mode, Rewritten, StaticKeyRewriter};
use super::shapes::is_shaped_list;
use crate::eval::{BoundExpr, HelperKind, Reference, Referent, is_single};
use crate::rewrite::Decline::NotApplicable;
use crate::rewrite::{Code, code};
use crate::semantic::usages_of_local;
use crate::syntax::ExprKind;

impl<'p> StaticKeyRewriter<'_, 'p> {
    pub fn keyed_reference(
        &mut self,
        node: &BoundExpr<'p>,
        reference: &Reference<'p>,
        mode: Mode,
    ) -> Rewritten {
        let is_own = self.input_behind(node).is_none();
        match (reference.referent, reference.rest) {
            (Referent::Variable(_), _) if is_own && !mode.is_filtered() && is_shaped_list(node) => {
                Err(NotApplicable)
            }
            (Referent::Variable(_), _) => self.keyed_input(node, mode),
            (Referent::Local(name), []) => self.keyed_local(node, name, mode),
            (Referent::Local(_), _) => {
                let definition = node.definition().ok_or(NotApplicable)?;
                self.attempt(|this| this.zipped(node, mode))
                    .or_else(|_| self.keyed(&definition, mode.copied()))
            }
            (Referent::Block(call), _) if call.kind() == "module" && is_single(call) => {
                let keyed =
                    self.through_output(node, HelperKind::ElementsByKey, |this, value| {
                        let before = this.positional_lists;
                        let keyed = this.keyed(value, Mode::COPY.filtered(mode.filter))?;
                        // Positions can be had without a new output.
                        let is_needless = is_shaped_list(node) && this.positional_lists > before;
                        if is_needless { Err(NotApplicable) } else { Ok(keyed) }
                    })?;
                Ok(if is_own { labelled(node, keyed, mode) } else { keyed })
            }
            _ => Err(NotApplicable),
        }
    }

    fn keyed_local(&mut self, node: &BoundExpr<'p>, name: &str, mode: Mode) -> Rewritten {
        let definition = node.definition().ok_or(NotApplicable)?;
        if mode.in_place && self.group.is_sole_user(&usages_of_local(node.module(), name)) {
            let keyed = self.keyed(&definition, mode)?;
            self.replace(&definition, &keyed);
            return Ok(Code::of(node));
        }
        if let Ok(zipped) = self.attempt(|this| this.zipped(node, mode)) {
            return Ok(zipped);
        }
        let keyed = self.keyed(&definition, mode.copied())?;
        let map = self.local_beside(&definition, "_by_key", &keyed);
        // A set can be had back from the map, so that its elements are listed only once.
        if !mode.is_filtered()
            && definition.expr.arguments_of("toset").is_some()
            && !keyed.uses_name("var")
        {
            self.replace(&definition, &code!("toset(values(_map))", map));
        }
        Ok(map)
    }

    /// Keys beside a list that is written out and has other uses. Unlike a second list of the
    /// elements, this fails if the two drift apart.
    fn zipped(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Rewritten {
        let mut is_written_out = false;
        node.definition().ok_or(NotApplicable)?.expr.walk(&mut |expr, enclosing| {
            is_written_out |= enclosing.is_empty()
                && matches!(&expr.kind, ExprKind::Tuple(items) if !items.is_empty());
            true
        });
        if !is_written_out || !is_shaped_list(node) || mode.is_filtered() {
            return Err(NotApplicable);
        }
        Ok(code!("zipmap(_keys, _list)", keys = self.key_list(node)?, list = Code::of(node)))
    }

    /// Has the module that `node` reads an output of offer what `rule` makes of it as another.
    pub fn through_output(
        &mut self,
        node: &BoundExpr<'p>,
        kind: HelperKind,
        rule: impl FnOnce(&mut Self, &BoundExpr<'p>) -> Rewritten,
    ) -> Rewritten {
        let reference = node.reference().ok_or(NotApplicable)?;
        let (value, step) = node.definition().zip(reference.rest.last()).ok_or(NotApplicable)?;
        let output = value
            .declaration()
            .filter(|output| step.attribute().is_some_and(|name| name == output.name()))
            .ok_or(NotApplicable)?;
        let is_new = self.input_behind(node).is_none();
        let was_new = std::mem::replace(&mut self.is_new_interface, is_new);
        let code = rule(self, &value);
        self.is_new_interface = was_new;
        let what = if kind == HelperKind::ElementsByKey { "elements" } else { "keys" };
        let name = self.fix.ensure_output(
            &node.scope.plan.tree,
            (value.module(), output),
            &kind.name_for(output.name()),
            &format!("The {what} of `{}` under keys that are known at plan time.", output.name()),
            &code?,
        )?;
        Ok(Code::before_step(node, step).attribute(&name))
    }
}
