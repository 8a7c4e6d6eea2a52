//! Where an output is read, wherever the instances of its module have been carried on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::holding::Holding;
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_repeated, step_name};
use crate::syntax::{
    Block, Call, Expr, ExprKind, ForClause, Location, SourceFile, Step, StepKind, tokens,
};
use crate::workspace::{Argument, Declaration, Module, ModuleId, Target, Tree};

pub struct OutputReads<'t> {
    tree: &'t Tree,
    /// Those that have the output.
    modules: BTreeSet<ModuleId>,
    above: BTreeSet<ModuleId>,
    name: &'t str,
    /// Each is a step, or the key of a `lookup`.
    pub found: Vec<Location>,
    /// Where instances are used whole, or mixed with other objects.
    pub unfollowed: Vec<Location>,
    /// By module, and by the address of a local, a variable or an output.
    known: FxHashMap<(ModuleId, String), Holding>,
    reached: Vec<ModuleId>,
}

/// Where an expression is written, and what the names that are bound there hold.
#[derive(Clone)]
struct Place<'a> {
    module: &'a Module,
    file: &'a Arc<SourceFile>,
    bound: Vec<(&'a str, Holding)>,
}

impl<'t> OutputReads<'t> {
    pub fn of(tree: &'t Tree, modules: BTreeSet<ModuleId>, name: &'t str) -> Self {
        let above = tree.modules_above(modules.iter().copied());
        let (found, unfollowed, known, reached) = Default::default();
        let mut reads = Self { tree, modules, above, name, found, unfollowed, known, reached };
        reads.modules.clone().into_iter().for_each(|module| reads.reach_callers(module));
        let mut next = 0;
        while let Some(module) = reads.reached.get(next).map(|&id| tree.module(id)) {
            for file in module.files.iter().chain(module.twins.iter().map(|(_, file)| file)) {
                file.body.blocks.iter().for_each(|block| reads.read_block(module, file, block));
            }
            next += 1;
        }
        reads
    }

    /// For a block that sees what `module` declares, such as an assertion of its tests.
    pub fn read_block(&mut self, module: &Module, file: &Arc<SourceFile>, block: &Block) {
        self.body(&Place { module, file, bound: Vec::new() }, block, block);
    }

    fn reach(&mut self, module: ModuleId) {
        self.reached.extend((!self.reached.contains(&module)).then_some(module));
    }

    fn reach_callers(&mut self, module: ModuleId) {
        self.tree.callers(module).into_iter().for_each(|(caller, _)| self.reach(caller.id));
    }

    fn body<'a>(&mut self, outer: &Place<'a>, top: &Block, block: &'a Block) {
        let mut place = outer.clone();
        if let Some(each) = block.body.attribute("for_each").filter(|_| block.kind != "locals") {
            let element = self.expr(outer, &each.value).element();
            let current = Holding::object([("value".into(), element)].into());
            place.bound.push((block.dynamic_iterator().unwrap_or("each"), current));
        }
        for attribute in &block.body.attributes {
            let holding = self.expr(&place, &attribute.value);
            let is_followed = match (top.kind.as_str(), attribute.name.as_str()) {
                _ if !holding.has_instance() => true,
                ("locals" | "moved" | "removed", _) => true,
                (_, "for_each" | "depends_on" | "target" | ORDERING_INPUT) => true,
                ("output", _) => {
                    self.reach_callers(place.module.id);
                    self.tree.is_library(place.module)
                        || !self.tree.callers(place.module.id).is_empty()
                }
                ("module", name) => self.passes(place.module, top, name),
                _ => false,
            };
            self.unfollowed
                .extend((!is_followed).then(|| Location::new(place.file, attribute.value.span)));
        }
        block.body.blocks.iter().for_each(|inner| self.body(&place, top, inner));
    }

    /// Whether what the input `name` of `call` is given can be followed into its module.
    fn passes(&mut self, caller: &Module, call: &Block, name: &str) -> bool {
        let call = call.labels.first().and_then(|it| caller.declaration("module", &[it]));
        let Some(called) = call.and_then(|call| self.called(caller, call)) else { return false };
        self.reach(called.id);
        !type_has_word(called, name, self.name).unwrap_or(false)
    }

    fn called(&self, caller: &Module, call: &Declaration) -> Option<&'t Module> {
        match self.tree.local_target(caller.id, call)? {
            Target::Module(called) => Some(self.tree.module(called)),
            Target::Remote | Target::Unreadable => None,
        }
    }

    fn expr<'a>(&mut self, place: &Place<'a>, expr: &'a Expr) -> Holding {
        match &expr.kind {
            ExprKind::Null => Holding::Nothing,
            ExprKind::Wrapped(inner) => self.expr(place, inner),
            ExprKind::Tuple(items) => {
                let item =
                    |(at, item): (usize, &'a Expr)| (at.to_string().into(), self.expr(place, item));
                Holding::object(items.iter().enumerate().map(item).collect())
            }
            ExprKind::Object(items) => {
                let mut entries = BTreeMap::new();
                for (at, item) in items.iter().enumerate() {
                    self.expr(place, &item.key);
                    let key = item.key.as_str().map_or_else(|| at.to_string().into(), SmolStr::new);
                    entries.insert(key, self.expr(place, &item.value));
                }
                let is_keyed = items.iter().all(|item| item.key.as_str().is_some());
                let object = Holding::object(entries);
                if is_keyed { object } else { Holding::collection(object.element()) }
            }
            ExprKind::Conditional(parts) => {
                let [_, then, otherwise] = parts.each_ref().map(|part| self.expr(place, part));
                then.or(otherwise)
            }
            ExprKind::For(each) => {
                let inner = self.iteration(place, &each.clause);
                each.key
                    .iter()
                    .chain(&each.condition)
                    .for_each(|part| drop(self.expr(&inner, part)));
                let value = self.expr(&inner, &each.value);
                Holding::collection(if each.groups { Holding::collection(value) } else { value })
            }
            ExprKind::Call(call) => self.call(place, expr, call),
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(place, expr),
            _ => {
                expr.walk(&mut |part, directives| {
                    let is_part = !std::ptr::eq(part, expr);
                    if is_part {
                        let inner = directives
                            .iter()
                            .fold(place.clone(), |outer, it| self.iteration(&outer, it));
                        self.expr(&inner, part);
                    }
                    !is_part
                });
                Holding::Other
            }
        }
    }

    fn iteration<'a>(&mut self, outer: &Place<'a>, clause: &'a ForClause) -> Place<'a> {
        let collection = self.expr(outer, &clause.collection);
        let mut inner = outer.clone();
        inner.bound.extend(clause.key_name.iter().map(|name| (name.as_str(), Holding::Other)));
        inner.bound.push((&clause.value_name, self.element(outer, &clause.collection, collection)));
        inner
    }

    /// To go through the outputs of an instance is to depend on their names.
    fn element(&mut self, place: &Place<'_>, expr: &Expr, collection: Holding) -> Holding {
        self.unfollowed
            .extend(collection.may_be_instance().then(|| Location::new(place.file, expr.span)));
        collection.element()
    }

    fn call<'a>(&mut self, place: &Place<'a>, expr: &Expr, call: &'a Call) -> Holding {
        let mut all = Vec::from_iter(call.arguments.iter().map(|it| self.expr(place, it)));
        if let Some(last) = all.pop_if(|_| call.expands) {
            all.push(last.element());
        }
        if !all.iter().any(Holding::has_instance) {
            return Holding::Other;
        }
        let mut elements = |all: &[Holding]| {
            Holding::any_of(all.iter().map(|it| self.element(place, expr, it.clone())))
        };
        match (call.name.as_str(), &all[..]) {
            ("try" | "coalesce" | "coalescelist" | "sensitive" | "nonsensitive", _) => {
                Holding::any_of(all)
            }
            ("merge", _) if all.iter().any(Holding::may_be_instance) => Holding::any_of(all),
            ("merge" | "concat" | "setunion", _) => Holding::collection(elements(&all)),
            (
                "values" | "tolist" | "toset" | "tomap" | "distinct" | "reverse" | "slice",
                [first, ..],
            )
            | ("zipmap", [_, first]) => Holding::collection(elements(std::slice::from_ref(first))),
            ("element" | "one", [first, ..]) => elements(std::slice::from_ref(first)),
            ("flatten", [only]) => Holding::collection(only.innermost()),
            ("keys", _) => {
                elements(&all);
                Holding::Other
            }
            ("length" | "can", _) => Holding::Other,
            ("lookup", [first, _, default @ ..]) => {
                let key = &call.arguments[1];
                let found = self.read(Location::new(place.file, key.span), first, key.as_str());
                Holding::any_of(default.iter().cloned().chain([found]))
            }
            _ => {
                self.unfollowed.push(Location::new(place.file, expr.span));
                Holding::Other
            }
        }
    }

    fn traversal<'a>(&mut self, place: &Place<'a>, expr: &'a Expr) -> Holding {
        let bound = |root: &str| place.bound.iter().rfind(|it| it.0 == root).map(|it| it.1.clone());
        let (start, steps) = match (expr.as_reference(), &expr.kind) {
            (Some((root, steps)), _) if let Some(holding) = bound(root) => (holding, steps),
            _ if let Some(reference) = Reference::parse(place.module, expr) => {
                (self.referent(place.module, reference.referent), reference.rest)
            }
            (_, ExprKind::Traversal(base, steps)) => (self.expr(place, base), &**steps),
            _ => return Holding::Other,
        };
        self.follow(place, start, steps)
    }

    fn follow<'a>(&mut self, place: &Place<'a>, start: Holding, steps: &'a [Step]) -> Holding {
        let Some((step, later)) = steps.split_first() else { return start };
        if let StepKind::Index(key) = &step.kind {
            self.expr(place, key);
        }
        if !step.is_splat() {
            let key = step_name(step).map(SmolStr::as_str);
            let next = self.read(Location::new(place.file, step.span), &start, key);
            return self.follow(place, next, later);
        }
        let is_covered = |it: &&Step| {
            matches!(step.kind, StepKind::Splat) || !matches!(it.kind, StepKind::Index(_))
        };
        let (covered, rest) = later.split_at(later.iter().take_while(is_covered).count());
        let element = if start.may_be_instance() { start } else { start.element() };
        let each = self.follow(place, element, covered);
        self.follow(place, Holding::collection(each), rest)
    }

    /// `key` is nothing where it is computed.
    fn read(&mut self, at: Location, from: &Holding, key: Option<&str>) -> Holding {
        match (from, key) {
            (Holding::Instance, Some(key)) if key == self.name => self.found.push(at),
            (_, key) if from.may_be_instance() && key.is_none_or(|it| it == self.name) => {
                self.unfollowed.push(at)
            }
            _ => {}
        }
        key.map_or_else(|| from.element(), |key| from.entry(key))
    }

    fn referent(&mut self, module: &Module, referent: Referent<'_>) -> Holding {
        match referent {
            Referent::Local(name) => self.remembered(module, format!("local.{name}"), |reads| {
                module.local(name).map_or(Holding::Other, |it| reads.argument(module, None, it))
            }),
            // A type that has no place for the output drops it.
            Referent::Variable(name) if type_has_word(module, name, "any") == Some(false) => {
                Holding::Other
            }
            Referent::Variable(name) => self.remembered(module, format!("var.{name}"), |reads| {
                let passed =
                    reads.tree.callers(module.id).into_iter().filter_map(|(caller, call)| {
                        Some(reads.argument(caller, Some(call), call.argument(name)?))
                    });
                Holding::any_of(Vec::from_iter(passed))
            }),
            Referent::Block(call) if call.kind() == "module" => {
                let instance =
                    self.remembered(module, call.address(), |reads| reads.instance(module, call));
                if is_repeated(call) { Holding::collection(instance) } else { instance }
            }
            _ => Holding::Other,
        }
    }

    fn instance(&mut self, caller: &Module, call: &Declaration) -> Holding {
        let Some(called) = self.called(caller, call) else { return Holding::Other };
        if self.modules.contains(&called.id) {
            return Holding::Instance;
        }
        let mut inputs = call.inputs();
        if !self.above.contains(&called.id)
            && !inputs.any(|it| self.argument(caller, Some(call), it).has_instance())
        {
            return Holding::Other;
        }
        let output = |it: &Declaration| {
            Some((it.name().into(), self.argument(called, None, it.argument("value")?)))
        };
        Holding::object(called.declarations_of("output").filter_map(output).collect())
    }

    /// That of a local or an output, or of `call`.
    fn argument(
        &mut self,
        module: &Module,
        call: Option<&Declaration>,
        argument: Argument<'_>,
    ) -> Holding {
        let each =
            call.and_then(|it| it.argument("for_each")).map(|it| self.argument(module, None, it));
        let each =
            each.map(|it| ("each", Holding::object([("value".into(), it.element())].into())));
        self.expr(
            &Place { module, file: argument.file, bound: Vec::from_iter(each) },
            argument.value(),
        )
    }

    fn remembered(
        &mut self,
        module: &Module,
        address: String,
        find: impl FnOnce(&mut Self) -> Holding,
    ) -> Holding {
        let key = (module.id, address);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key.clone(), Holding::Other);
        let found = find(self);
        self.known.insert(key, found.clone());
        found
    }
}

/// Nothing where the variable has no type.
fn type_has_word(module: &Module, variable: &str, word: &str) -> Option<bool> {
    let ty = module.declaration("variable", &[variable])?.argument("type")?;
    let code = ty.file.slice(ty.value().span);
    Some(tokens(code).ok()?.iter().any(|token| code[token.span.range()] == *word))
}
