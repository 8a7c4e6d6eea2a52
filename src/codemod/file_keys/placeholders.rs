//! The user's code with a placeholder for each apply-time value.

use crate::edit::free_name;
use crate::eval::value::{Type, Value};
use crate::eval::{BoundExpr, HelperKind, one_line};
use crate::rewrite::{Code, FixBuilder, HelperInput, code, make};
use crate::semantic::{Fuel, Upstream};
use crate::syntax::{ExprKind, TemplatePart};

pub struct Placeholder {
    pub string: String,
    pub stands_for: Code,
}

/// An error is a sentence for the user.
pub struct Blanker<'a> {
    pub fix: &'a mut FixBuilder,
    pub placeholders: Vec<Placeholder>,
    pub fuel: &'a Fuel,
}

impl Blanker<'_> {
    /// For a string that holds whole documents.
    pub fn documents(&mut self, node: &BoundExpr<'_>) -> Result<Code, String> {
        if node.holds_apply_time() && !is_rendered(node, self.fuel) {
            return Err(format!(
                "All of `{}` is unknown until apply, and so is the number of its documents.",
                one_line(node.text())
            ));
        }
        self.blanked(node, "value")
    }

    /// `node` with nothing apply-time in it. `name` is for its placeholder.
    pub fn blanked(&mut self, node: &BoundExpr<'_>, name: &str) -> Result<Code, String> {
        let Some(value) = node.value().ok().filter(Value::holds_apply_time) else {
            return Ok(Code::of(node));
        };
        let (is_rendered, node) = (is_rendered(node, self.fuel), &node.unwrapped());
        let is_built_here = matches!(node.expr.kind, ExprKind::Object(_) | ExprKind::Tuple(_))
            || node.expr.as_call().is_some_and(|call| call.name == "merge");
        match &node.expr.kind {
            ExprKind::Name(_) | ExprKind::Traversal(..) if is_rendered => {
                self.fuel.step(|| self.definition(node)).flatten().unwrap_or_else(|| {
                    Err(format!(
                        "tffix cannot render `{}` a second time, with placeholders.",
                        one_line(node.text())
                    ))
                })
            }
            _ if is_rendered || (is_built_here && !value.is_apply_time()) => self.parts(node, name),
            _ => Ok(self.by_value(&Code::of(node), &value, name)),
        }
    }

    fn parts(&mut self, node: &BoundExpr<'_>, name: &str) -> Result<Code, String> {
        let mut inner = Vec::new();
        node.expr.walk(&mut |expr, enclosing| {
            let is_top = std::ptr::eq(expr, node.expr);
            let mut is_bound = false;
            expr.free_references(&mut |_, root, _| {
                is_bound |= enclosing.iter().any(|clause| clause.binds(root))
            });
            // What uses a `for` variable has no one value, but the rest of it does.
            if !is_top && !is_bound {
                inner.push(node.child(expr));
            }
            is_top || is_bound
        });
        let mut holes = Vec::new();
        for part in inner.iter().filter(|part| part.holds_apply_time()) {
            holes.push((part.expr.span, self.blanked(part, label(part).unwrap_or(name))?));
        }
        let is_placeholder = |string: &str| self.placeholders.iter().any(|it| it.string == string);
        Ok(Code::edited(node, &holes).with_words_inlined(&is_placeholder))
    }

    /// In place of a reference to documents that are rendered elsewhere, if that is within reach.
    fn definition(&mut self, node: &BoundExpr<'_>) -> Option<Result<Code, String>> {
        let definition = node.definition()?;
        match Upstream::of(node)? {
            (Upstream::Variable(name), []) => Some(self.input(node, name, &definition)),
            _ => (definition.scope == node.scope).then(|| self.blanked(&definition, "value")),
        }
    }

    /// In place of the variable `name`, whose caller now passes an outline beside `passed`.
    fn input(
        &mut self,
        node: &BoundExpr<'_>,
        name: &str,
        passed: &BoundExpr<'_>,
    ) -> Result<Code, String> {
        let own = self.placeholders.len();
        let blanked = self.blanked(passed, name)?;
        // What they stand for is the caller's code.
        self.placeholders.truncate(own);
        let description = format!(
            "The same documents as {name}, with placeholders for values that are not known until apply. Set it when there are any."
        );
        let input = HelperInput::about(name, HelperKind::Outline, description);
        let input = self.fix.ensure_input(node.module(), &input);
        if let Some(caller) = node.scope.caller().filter(|it| it.call.argument(&input).is_none()) {
            self.fix.pass_input(caller.call, &input, &blanked, &[name]);
        }
        let (outline, real) = (make::var(&input), Code::of(node));
        if Code::of_argument(node.argument).any(&|part| *part == outline) {
            return Ok(real);
        }
        // `coalesce` would fail on an empty string.
        Ok(code!("_outline != null ? _outline : _real", outline, real))
    }

    /// In place of `code`, going by what its value is.
    fn by_value(&mut self, code: &Code, value: &Value, name: &str) -> Code {
        if let Some(entries) = value.entries() {
            let unknown = entries.iter().filter(|(_, element)| element.holds_apply_time());
            let blanks = unknown.map(|(key, element)| {
                (make::string(key), self.by_value(&code.attribute(key), element, key))
            });
            return make::call("merge", [code.clone(), make::object(blanks)]);
        }
        match value.ty() {
            Type::Number => make::count(1),
            Type::Bool => make::bool(true),
            ty if ty.is_mapping() => code!("{}"),
            ty if ty.is_sequence() || (ty == Type::Any && name.ends_with('s')) => code!("[]"),
            _ => self.placeholder(code, name),
        }
    }

    fn placeholder(&mut self, code: &Code, name: &str) -> Code {
        let word = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "");
        let find =
            |word: &str| self.placeholders.iter().find(|it| it.string == format!("__{word}__"));
        let word = free_name(&word, |word| find(word).is_some_and(|it| it.stands_for != *code));
        let string = format!("__{word}__");
        if find(&word).is_none() {
            self.placeholders
                .push(Placeholder { string: string.clone(), stands_for: code.clone() });
        }
        make::string(&string)
    }
}

/// The key that `part` is the value of, or else the last name in it.
fn label<'p>(part: &BoundExpr<'p>) -> Option<&'p str> {
    let parent = part.argument.value().parent_of(part.expr);
    if let Some(ExprKind::Object(items)) = parent.map(|parent| &parent.kind) {
        return items.iter().find(|item| item.value.span == part.expr.span)?.key.as_str();
    }
    Some(part.expr.as_reference()?.1.iter().rev().find_map(|step| step.attribute())?)
}

/// Whether `node` is made from a template of documents, as opposed to a value that goes into one.
fn is_rendered(node: &BoundExpr<'_>, fuel: &Fuel) -> bool {
    let names_a_kind = |yaml: &str| yaml.lines().any(|line| line.starts_with("kind:"));
    let mut found = false;
    node.expr.walk(&mut |expr, _| {
        found = found
            || match &expr.kind {
                ExprKind::Call(call) => {
                    matches!(&*call.name, "templatefile" | "templatestring" | "file")
                }
                ExprKind::Template(parts) => parts
                    .iter()
                    .any(|part| matches!(part, TemplatePart::Literal(yaml) if names_a_kind(yaml))),
                ExprKind::String(yaml) => names_a_kind(yaml),
                ExprKind::Object(items) => {
                    items.iter().any(|it| it.key.as_str() == Some("apiVersion"))
                }
                ExprKind::Name(_) | ExprKind::Traversal(..) => {
                    fuel.step(|| Some(is_rendered(&node.child(expr).definition()?, fuel)))
                        == Some(Some(true))
                }
                _ => false,
            };
        !found && !matches!(expr.kind, ExprKind::Object(_))
    });
    found
}
