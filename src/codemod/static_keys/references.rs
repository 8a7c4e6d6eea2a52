//! Elements that come from a local or from another module's output.

use super::keyer::{Code, Keyer, Mode, Refusal, is_shaped_list};
use super::map_code::labelled;
use crate::codemod::wrap::wrapped;
use crate::edit::free_name;
use crate::eval::{BoundExpr, Reference, Referent, is_repeated};
use crate::semantic::usages_of_local;
use crate::syntax::{ExprKind, quote};

impl<'p> Keyer<'_, 'p> {
    pub fn keyed_reference(
        &mut self,
        node: &BoundExpr<'p>,
        reference: &Reference<'p>,
        mode: Mode,
    ) -> Code {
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

    fn keyed_local(&mut self, node: &BoundExpr<'p>, name: &str, mode: Mode) -> Code {
        let definition = node.definition().ok_or(Refusal::NoRule)?;
        if mode.in_place && self.is_sole_user(&usages_of_local(node.module(), name)) {
            let keyed = self.keyed(&definition, mode)?;
            self.rewrite(&definition, &keyed);
            return Ok(node.text().to_owned());
        }
        if let Ok(zipped) = self.attempt(|keyer| keyer.zipped(node, mode)) {
            return Ok(zipped);
        }
        let keyed = self.keyed(&definition, mode.copied())?;
        let local = self.local_beside(&definition, "_by_key", &keyed);
        // A set can be had back from the map, so that its elements are listed only once.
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
    fn keyed_literal_part(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
        let definition = node.definition().ok_or(Refusal::NoRule)?;
        self.attempt(|keyer| keyer.zipped(node, mode))
            .or_else(|_| self.keyed(&definition, mode.copied()))
    }

    /// Keys beside a list that is written out and has other uses. Unlike a second list of the
    /// elements, this fails if the two drift apart.
    fn zipped(&mut self, node: &BoundExpr<'p>, mode: Mode) -> Code {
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
        node: &BoundExpr<'p>,
        suffix: &str,
        rule: impl FnOnce(&mut Self, &BoundExpr<'p>) -> Code,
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
}
