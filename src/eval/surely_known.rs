//! What a plan surely knows, told with little or no evaluation.
//!
//! Most `count` and `for_each` arguments are far from any apply-time value, and need not be evaluated.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::expression::Environment;
use super::plan::Memo;
use super::reference::{Reference, Referent, references_of};
use super::{BoundExpr, Inputs, Scope};
use crate::syntax::{Call, Expr, ExprKind, For, StepKind};
use crate::workspace::{Declaration, Module, ModuleId};

/// Their results may be apply-time though their arguments are not. A template can call any of them.
const IMPURE: [&str; 5] = ["bcrypt", "templatefile", "templatestring", "timestamp", "uuid"];

/// How much of a value is surely known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Known {
    Nothing,
    /// It is a map or an object.
    Keys,
    All,
}

/// A module as one path of calls reaches it, in all of its instances.
pub(super) struct CallPath {
    module: ModuleId,
    /// With the index of the call.
    caller: Option<(Rc<CallPath>, usize)>,
    /// A call on the way may defer its data sources.
    is_ordered: bool,
    /// By `var.x`, `local.x`, or the index of a block.
    known: Memo<(&'static str, SmolStr, usize), Known>,
    /// That of each block's `count` or `for_each`.
    repetitions: Memo<usize, Known>,
}

/// All that a plan has been asked about, by their callers and the indexes of the calls.
#[derive(Default)]
pub(super) struct CallPaths(RefCell<FxHashMap<(*const CallPath, usize), Rc<CallPath>>>);

impl<'p> Scope<'p> {
    /// Whether no apply-time value can decide the instances of `block`.
    pub(super) fn has_surely_known_instances(self, block: &'p Declaration) -> bool {
        let for_each = block.meta_argument().filter(|it| it.name() == "for_each");
        let keys = for_each.filter(|_| block.kind() != "import");
        let least = if keys.is_some() { Known::Keys } else { Known::All };
        Reader { top: self.plan.top(), path: self.call_path_node() }.repetition(block) >= least
            || keys.is_some_and(|it| self.has_known_keys(&self.node(it)))
    }

    /// Whether `for_each` is a `for` whose keys come from known values, so that its own values,
    /// which may be costly, need not be evaluated.
    fn has_known_keys(self, for_each: &BoundExpr<'p>) -> bool {
        let node = for_each.resolved();
        let ExprKind::For(each) = &node.expr.kind else { return false };
        let (Some(key), clause) = (&each.key, &each.clause) else { return false };
        let mut is_known = node.bindings.is_empty();
        for part in [&clause.collection, key].into_iter().chain(&each.condition) {
            part.walk(&mut |expr, _| {
                is_known &= !matches!(&expr.kind, ExprKind::Call(call) if is_impure(call));
                is_known
            });
            part.free_references(&mut |_, root, steps| {
                let is_bound = clause.binds(root) && !std::ptr::eq(part, &clause.collection);
                let value = || node.scope.resolve(root, steps);
                is_known = is_known
                    && (is_bound
                        || !clause.binds(root)
                            && matches!(root, "local" | "var")
                            && value().is_ok_and(|(it, _)| !it.holds_apply_time()));
            });
        }
        is_known
    }

    fn call_path_node(self) -> Rc<CallPath> {
        let caller = self.caller().map(|it| (it.scope.call_path_node(), it.call));
        self.plan.top().reach(caller, self.module().id)
    }

    fn reach(self, caller: Option<(Rc<CallPath>, &Declaration)>, module: ModuleId) -> Rc<CallPath> {
        let key = caller.as_ref().map(|(path, call)| (Rc::as_ptr(path), call.index));
        let new = || {
            let world = &self.plan.world;
            let is_ordered = match &caller {
                None => world.defers_all || world.inputs == Inputs::Hypothetical,
                Some((above, call)) => above.is_ordered || self.may_order(above, call),
            };
            let caller = caller.as_ref().map(|(path, call)| (Rc::clone(path), call.index));
            let (known, repetitions) = Default::default();
            Rc::new(CallPath { module, caller, is_ordered, known, repetitions })
        };
        let mut all = self.plan.call_paths.0.borrow_mut();
        Rc::clone(all.entry(key.unwrap_or((std::ptr::null(), 0))).or_insert_with(new))
    }

    /// By its own `depends_on`, or by that of a call which its `count` or `for_each` refers to.
    fn may_order(self, above: &CallPath, call: &Declaration) -> bool {
        let module = self.plan.tree.module(above.module);
        let mut references =
            call.meta_argument().into_iter().flat_map(|it| Reference::all_in(module, it.value()));
        call.argument("depends_on").is_some()
            || references.any(|it| matches!(it.referent, Referent::Block(_)))
    }
}

#[derive(Clone)]
struct Reader<'p> {
    top: Scope<'p>,
    path: Rc<CallPath>,
}

/// The names that are bound around an expression, innermost last.
type Bound<'p> = Vec<(&'p str, Known)>;

impl<'p> Reader<'p> {
    fn module(&self) -> &'p Module {
        self.top.plan.tree.module(self.path.module)
    }

    fn remembered(
        &self,
        key: (&'static str, SmolStr, usize),
        ask: impl FnOnce() -> Known,
    ) -> Known {
        let deeper = || self.top.plan.context.deeper(|| Ok(ask())).unwrap_or(Known::Nothing);
        self.path.known.get_or(key, deeper).unwrap_or(Known::Nothing)
    }

    fn repetition(&self, block: &'p Declaration) -> Known {
        let Some(argument) = block.meta_argument() else { return Known::All };
        let ask = || self.of(argument.value(), &mut Vec::new());
        self.path.repetitions.get_or(block.index, ask).unwrap_or(Known::Nothing)
    }

    /// What the arguments of `block` see of `each` and `count`.
    fn bound_in(&self, block: &'p Declaration) -> Bound<'p> {
        let known = all_or_nothing(self.repetition(block) == Known::All);
        vec![("each", known), ("count", known)]
    }

    fn of(&self, expr: &'p Expr, bound: &mut Bound<'p>) -> Known {
        let mut are_known = |all: &'p [Expr]| all.iter().all(|it| self.of(it, bound) == Known::All);
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => {
                Known::All
            }
            ExprKind::Tuple(items) => all_or_nothing(are_known(items)),
            ExprKind::Binary(_, operands) => all_or_nothing(are_known(&**operands)),
            ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => self.of(inner, bound),
            ExprKind::Conditional(parts) if are_known(&parts[..1]) => {
                match self.of(&parts[1], bound) {
                    Known::Nothing => Known::Nothing,
                    first => first.min(self.of(&parts[2], bound)),
                }
            }
            ExprKind::Conditional(_) => Known::Nothing,
            ExprKind::Object(items)
                if items.iter().all(|it| self.of(&it.key, bound) == Known::All) =>
            {
                let is_whole = items.iter().all(|it| self.of(&it.value, bound) == Known::All);
                all_or_nothing(is_whole).max(Known::Keys)
            }
            ExprKind::Object(_) => Known::Nothing,
            ExprKind::Call(call) => self.call(call, bound),
            ExprKind::For(each) => self.for_expression(each, bound),
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(expr, bound),
            ExprKind::Template(_) => self.template(expr, bound),
        }
    }

    fn template(&self, template: &'p Expr, bound: &mut Bound<'p>) -> Known {
        let mut is_known = true;
        template.walk(&mut |part, directives| {
            let is_part = !std::ptr::eq(part, template);
            is_known = is_known
                && (!is_part || directives.is_empty() && self.of(part, bound) == Known::All);
            !is_part
        });
        all_or_nothing(is_known)
    }

    fn call(&self, call: &'p Call, bound: &mut Bound<'p>) -> Known {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        let enough = match name {
            _ if is_impure(call) => return Known::Nothing,
            "can" | "try" if !self.top.plan.context.tries_by_value() => return Known::Nothing,
            "keys" | "length" | "merge" if !call.expands => Known::Keys,
            _ => Known::All,
        };
        let mut least = Known::All;
        for argument in &call.arguments {
            least = least.min(self.of(argument, bound));
            if least < enough {
                return Known::Nothing;
            }
        }
        if name == "merge" { least } else { Known::All }
    }

    fn for_expression(&self, each: &'p For, bound: &mut Bound<'p>) -> Known {
        let (clause, outer) = (&each.clause, bound.len());
        let collection = self.of(&clause.collection, bound);
        if collection == Known::Nothing {
            return Known::Nothing;
        }
        bound.push((&clause.value_name, all_or_nothing(collection == Known::All)));
        bound.extend(clause.key_name.iter().map(|name| (name.as_str(), Known::All)));
        let mut deciding = each.key.iter().chain(&each.condition);
        let known = match deciding.all(|it| self.of(it, bound) == Known::All) {
            true if self.of(&each.value, bound) == Known::All => Known::All,
            true if each.key.is_some() => Known::Keys,
            _ => Known::Nothing,
        };
        bound.truncate(outer);
        known
    }

    fn traversal(&self, expr: &'p Expr, bound: &mut Bound<'p>) -> Known {
        let binding = |root: &str| bound.iter().rfind(|(name, _)| *name == root).map(|it| it.1);
        let (start, steps) = match (expr.as_reference(), &expr.kind) {
            (Some((root, steps)), _) if let Some(known) = binding(root) => (known, steps),
            (_, _) if let Some(reference) = Reference::parse(self.module(), expr) => {
                (self.referent(&reference), reference.rest)
            }
            (_, ExprKind::Traversal(base, steps)) => (self.of(base, bound), &**steps),
            _ => return Known::Nothing,
        };
        let mut keys = steps.iter().filter_map(|step| match &step.kind {
            StepKind::Index(key) => Some(key),
            _ => None,
        });
        match steps {
            [] => start,
            _ => all_or_nothing(
                start == Known::All && keys.all(|it| self.of(it, bound) == Known::All),
            ),
        }
    }

    fn referent(&self, reference: &Reference<'p>) -> Known {
        match reference.referent {
            Referent::Local(name) => self.remembered(("local", name.clone(), 0), || {
                let local = self.module().local(name);
                local.map_or(Known::Nothing, |it| self.of(it.value(), &mut Vec::new()))
            }),
            Referent::Variable(name) => {
                self.remembered(("var", name.clone(), 0), || self.variable(name))
            }
            Referent::Block(block)
                if reference.rest.is_empty() && block.argument("for_each").is_some() =>
            {
                Known::Keys
            }
            Referent::Block(block) if block.kind() == "data" => self
                .remembered(("data", SmolStr::default(), block.index), || self.data_source(block)),
            Referent::Block(call) if call.kind() == "module" => {
                let output = reference.attribute().and_then(|name| self.output(call, name));
                all_or_nothing(output == Some(Known::All) && self.repetition(call) == Known::All)
            }
            Referent::Builtin("path" | "terraform" | "tofu", _) => Known::All,
            Referent::Block(_) | Referent::Builtin(..) | Referent::Undeclared => Known::Nothing,
        }
    }

    fn variable(&self, name: &str) -> Known {
        let Some((path, call)) = &self.path.caller else {
            let world = &self.top.plan.world;
            return all_or_nothing(
                world.inputs != Inputs::Hypothetical && world.overrides.is_empty(),
            );
        };
        let caller = Self { top: self.top, path: Rc::clone(path) };
        let call = &caller.module().declarations()[*call];
        call.argument(name)
            .map_or(Known::All, |it| caller.of(it.value(), &mut caller.bound_in(call)))
    }

    fn output(&self, call: &'p Declaration, name: &str) -> Option<Known> {
        let called = self.top.plan.tree.called_locally(self.path.module, call)?;
        let output = called.declaration("output", &[name])?;
        let path = self.top.reach(Some((Rc::clone(&self.path), call)), called.id);
        let (inner, value) = (Self { top: self.top, path }, output.argument("value")?.value());
        Some(inner.remembered(("output", SmolStr::default(), output.index), || {
            inner.of(value, &mut Vec::new())
        }))
    }

    /// Only one that is plainly read while planning.
    fn data_source(&self, block: &'p Declaration) -> Known {
        let may_wait = |reference: &Reference<'_>| matches!(reference.referent, Referent::Block(it) if it.kind() != "data");
        if self.path.is_ordered
            || block.argument("depends_on").is_some()
            || block.nested_blocks().iter().any(|(_, it)| it.kind == "lifecycle")
            || references_of(self.module(), block).iter().any(may_wait)
        {
            return Known::Nothing;
        }
        let (mut bound, mut is_known) = (self.bound_in(block), true);
        let mut check = |value| is_known = is_known && self.of(value, &mut bound) == Known::All;
        block
            .arguments()
            .iter()
            .filter(|it| it.name() != "provider")
            .for_each(|it| check(it.value()));
        block.nested_blocks().iter().for_each(|(_, nested)| nested.body.for_each_value(&mut check));
        all_or_nothing(is_known)
    }
}

fn is_impure(call: &Call) -> bool {
    IMPURE.contains(&call.name.trim_start_matches("core::"))
}

fn all_or_nothing(is_known: bool) -> Known {
    if is_known { Known::All } else { Known::Nothing }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::eval::{Inputs, Plan, World};
    use crate::workspace::{Declaration, Deployment, Version, Workspace};

    const AROUND: &str = r#"
variable "names" {}
resource "a" "one" { name = "one" }
resource "a" "each" { for_each = var.names }
data "a" "plain" { name = var.names }
data "a" "waiting" { depends_on = [a.one] }
module "given" {
  source = "./m"
  input  = var.names
}
module "computed" {
  source = "./m"
  input  = a.one.id
}
module "ordered" {
  source     = "./m"
  depends_on = [a.one]
}
locals {
  partial = { key = a.one.id }
  names   = [a.one.name]
}
"#;
    const CALLED: &str = r#"
variable "input" { default = null }
data "a" "inner" {}
output "input" { value = var.input }
output "read" { value = data.a.inner.ids }
"#;

    fn plan(for_each: &str, inputs: Inputs, version: Version) -> Plan {
        let root = format!("{AROUND}resource \"a\" \"it\" {{ for_each = {for_each} }}\n");
        let mut workspace = Workspace::from_files(&[("main.tf", &root), ("m/main.tf", CALLED)]);
        let tree = Arc::new(workspace.groups.remove(0).tree);
        let deployment = Deployment::of_module(tree.modules().next().unwrap(), version);
        Plan::new(&tree, &deployment, World::with_inputs(inputs))
    }

    fn block(plan: &Plan) -> &Declaration {
        plan.top().module().declaration("resource", &["a", "it"]).unwrap()
    }

    fn is_surely_known(for_each: &str, inputs: Inputs, version: Version) -> bool {
        let plan = plan(for_each, inputs, version);
        plan.top().has_surely_known_instances(block(&plan))
    }

    #[test]
    fn only_what_no_apply_time_value_can_decide_is_skipped() {
        for (for_each, expected) in [
            ("toset(var.names)", true),
            ("merge(local.partial, a.each)", true),
            ("{ for key, it in a.each : key => it.id }", true),
            ("{ for key, it in a.each : it.id => key }", false),
            ("{ for key, it in a.each : key => it if it.id != null }", false),
            ("toset(values(local.partial))", false),
            ("data.a.plain.ids", true),
            ("data.a.waiting.ids", false),
            ("module.given.input", true),
            ("module.computed.input", false),
            ("module.given.read", true),
            ("module.ordered.read", false),
            ("toset([uuid()])", false),
            ("jsondecode(templatefile(\"keys.json\", {}))", false),
        ] {
            let found = is_surely_known(for_each, Inputs::Given, Version::CURRENT);
            assert_eq!(found, expected, "{for_each}");
        }
    }

    #[test]
    fn a_for_is_judged_by_its_keys() {
        for (for_each, expected) in [
            ("{ for it in local.names : it => a.one.id }", true),
            ("{ for it in local.names : \"${it}${local.partial.key}\" => it }", false),
            ("{ for it in local.names : it => it if local.partial.key != it }", false),
            ("{ for it in local.names : uuid() => it }", false),
            ("{ for key, it in local.partial : it => key }", false),
        ] {
            let plan = plan(for_each, Inputs::Given, Version::CURRENT);
            let (_, node) = plan.top().meta_argument(block(&plan)).unwrap();
            assert_eq!(plan.top().has_known_keys(&node), expected, "{for_each}");
        }
    }

    #[test]
    fn a_future_caller_or_an_old_try_can_decide_more() {
        assert!(!is_surely_known("var.names", Inputs::Hypothetical, Version::CURRENT));
        let tried = "try(toset(keys(local.partial)), [])";
        assert!(is_surely_known(tried, Inputs::Given, Version::CURRENT));
        assert!(!is_surely_known(tried, Inputs::Given, Version::new(1, 5, 7)));
    }
}
