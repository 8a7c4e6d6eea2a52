//! Where the attributes of some blocks are read, wherever their instances have been carried on the way.

mod found;
mod holding;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub use self::found::{Followed, Read, ReadForm, WholeUse};
use self::holding::{Holding, Part};
use crate::eval::{ORDERING_INPUT, Reference, Referent, is_repeated, step_name};
use crate::syntax::{
    Block, Call, Expr, ExprKind, ForClause, Location, SourceFile, Span, Step, StepKind, tokens,
};
use crate::workspace::{Argument, Declaration, Module, ModuleId, TestFile, Tree, address_of};

pub struct Reads<'t> {
    tree: &'t Tree,
    followed: &'t [Followed<'t>],
    /// The place of each in `followed`, by its module and its address.
    places: FxHashMap<ModuleId, FxHashMap<String, usize>>,
    /// The modules that have one, and all that call those.
    above: BTreeSet<ModuleId>,
    /// A local is looked at for each module that reaches it, so some come twice.
    pub found: Vec<Read>,
    /// Where instances are used whole.
    pub whole: Vec<WholeUse>,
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

impl<'t> Reads<'t> {
    pub fn of(tree: &'t Tree, followed: &'t [Followed<'t>], tests: &[TestFile<'_>]) -> Self {
        let mut places = FxHashMap::<_, FxHashMap<_, _>>::default();
        for (place, block) in followed.iter().enumerate() {
            places.entry(block.module).or_default().insert(block.address.clone(), place);
        }
        let homes = BTreeSet::from_iter(places.keys().copied());
        let (above, reached) = (tree.modules_above(homes.clone()), Vec::from_iter(homes));
        let (found, whole, known) = Default::default();
        let mut reads = Self { tree, followed, places, above, found, whole, known, reached };
        let mut next = 0;
        while let Some(module) = reads.reached.get(next).map(|&id| tree.module(id)) {
            for file in module.all_files() {
                file.body.blocks.iter().for_each(|block| reads.top_block(module, file, block));
            }
            next += 1;
        }
        for (test, (dir, run)) in tests.iter().flat_map(|it| it.runs().map(move |run| (it, run))) {
            let asserts = run.body.blocks_of("assert");
            for (block, module) in asserts.filter_map(|it| Some((it, tree.module_at(dir)?))) {
                reads.top_block(module, &test.file, block);
            }
        }
        reads
    }

    fn top_block(&mut self, module: &Module, file: &Arc<SourceFile>, block: &Block) {
        let is_resource = matches!(&*block.kind, "resource" | "data");
        let own = is_resource.then(|| self.instance_at(module, || address_of(block))).flatten();
        let place = Place { module, file, bound: Vec::from_iter(own.map(|it| ("self", it))) };
        self.body(&place, block, block);
    }

    /// Nothing unless the block at `address` is followed.
    fn instance_at(&self, module: &Module, address: impl FnOnce() -> String) -> Option<Holding> {
        let blocks = [*self.places.get(&module.id)?.get(&address())?].into();
        Some(Holding::Instance(Rc::new(Part { blocks, ..Part::default() })))
    }

    fn reach(&mut self, module: ModuleId) {
        self.reached.extend((!self.reached.contains(&module)).then_some(module));
    }

    fn body<'a>(&mut self, outer: &Place<'a>, top: &Block, block: &'a Block) {
        let mut place = outer.clone();
        if let Some(each) = block.body.attribute("for_each").filter(|_| block.kind != "locals") {
            let collection = self.expr(outer, &each.value);
            let element = self.element(outer, &each.value, collection);
            let current = Holding::object([("value".into(), element)].into());
            place.bound.push((block.dynamic_iterator().unwrap_or("each"), current));
        }
        for attribute in &block.body.attributes {
            if (&*block.kind, &*attribute.name) == ("lifecycle", "ignore_changes") {
                self.ignored(&place, &attribute.value);
                continue;
            }
            let holding = self.expr(&place, &attribute.value);
            let (at, mut is_published) = (attribute.value.span, false);
            let is_followed = match (top.kind.as_str(), attribute.name.as_str()) {
                _ if !holding.has_instance() => true,
                ("locals" | "moved" | "removed", _) | ("import", "to") => true,
                (_, "for_each" | "depends_on" | "replace_triggered_by" | "target") => true,
                (_, ORDERING_INPUT) => true,
                ("output", _) => {
                    let callers = self.tree.callers(place.module.id);
                    callers.iter().for_each(|(caller, _)| self.reach(caller.id));
                    is_published = self.tree.is_library(place.module);
                    !callers.is_empty()
                }
                ("module", name) => self.passes(&place, top, (name, at), &holding),
                _ => false,
            };
            if !is_followed {
                self.whole.push(WholeUse { is_published, ..WholeUse::new(&place, at, &holding) });
            }
        }
        block.body.blocks.iter().for_each(|inner| self.body(&place, top, inner));
    }

    /// Each entry of `ignore_changes` is a path in the block's own instances.
    fn ignored<'a>(&mut self, place: &Place<'a>, list: &'a Expr) {
        let own = place.bound.iter().find(|it| it.0 == "self");
        let (Some((_, own)), ExprKind::Tuple(entries)) = (own, &list.kind) else { return };
        let first = self.found.len();
        for entry in entries {
            let quoted = entry.as_str().map(|name| (name, &[][..]));
            let Some((name, steps)) = entry.as_reference().or(quoted) else { continue };
            let start =
                self.read(place, entry.span_before_step(0), ReadForm::Step, own, Some(name));
            self.follow(place, start, steps);
        }
        self.found[first..].iter_mut().for_each(|read| read.form = ReadForm::Ignored);
    }

    /// Whether `call` leads to a module in sight, into which its input `name` can be followed.
    fn passes(
        &mut self,
        place: &Place<'_>,
        call: &Block,
        (name, at): (&str, Span),
        holding: &Holding,
    ) -> bool {
        let call = call.labels.first().and_then(|it| place.module.declaration("module", &[it]));
        let called = call.and_then(|call| self.tree.called_locally(place.module.id, call));
        let Some(called) = called else { return false };
        self.reach(called.id);
        let paths = holding.blocks().into_iter().flat_map(|it| &self.followed[it].paths);
        let mut names = paths.filter_map(|path| path.last());
        if let Some(typed) = names.find(|it| type_has_word(called, name, it) == Some(true)) {
            let in_type = Some(typed.clone());
            self.whole.push(WholeUse { in_type, ..WholeUse::new(place, at, holding) });
        }
        true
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

    /// To go through the attributes of an instance is to depend on their names.
    fn element(&mut self, place: &Place<'_>, expr: &Expr, collection: Holding) -> Holding {
        if collection.may_be_instance() {
            self.whole.push(WholeUse::new(place, expr.span, &collection));
        }
        self.note(place, expr.span, ReadForm::Elements, &collection, None);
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
                let found = self.read(place, key.span, ReadForm::Lookup, first, key.as_str());
                Holding::any_of(default.iter().cloned().chain([found]))
            }
            _ => {
                self.whole.extend(all.iter().map(|it| WholeUse::new(place, expr.span, it)));
                Holding::Other
            }
        }
    }

    fn traversal<'a>(&mut self, place: &Place<'a>, expr: &'a Expr) -> Holding {
        let bound = |root: &str| place.bound.iter().rfind(|it| it.0 == root).map(|it| it.1.clone());
        let (start, steps) = match (expr.as_reference(), &expr.kind) {
            (Some((root, steps)), _) if let Some(holding) = bound(root) => (holding, steps),
            _ if let Some(reference) = Reference::parse(place.module, expr) => {
                (self.referent(place, &reference), reference.rest)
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
            let next = self.read(place, step.span, ReadForm::Step, &start, key);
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

    /// `key` is nothing where it is computed, or a number.
    fn read(
        &mut self,
        place: &Place<'_>,
        span: Span,
        form: ReadForm,
        from: &Holding,
        key: Option<&str>,
    ) -> Holding {
        self.note(place, span, form, from, key);
        let Some(((part, is_certain), key)) = from.part().zip(key) else {
            return key.map_or_else(|| from.element(), |key| from.entry(key));
        };
        let path = [&part.path[..], &[key.into()]].concat();
        let mut paths = part.blocks.iter().flat_map(|&it| &self.followed[it].paths);
        if !paths.any(|it| it.len() > path.len() && it.starts_with(&path)) {
            return Holding::Other;
        }
        let blocks = part.blocks.clone();
        let nested = Holding::Instance(Rc::new(Part { blocks, path, is_element: false }));
        if is_certain { nested } else { nested.perhaps() }
    }

    fn note(
        &mut self,
        place: &Place<'_>,
        span: Span,
        form: ReadForm,
        from: &Holding,
        key: Option<&str>,
    ) {
        self.found.extend(from.part().map(|(part, is_certain)| Read {
            location: Location::new(place.file, span),
            form,
            blocks: part.blocks.clone(),
            parent: part.path.clone(),
            is_of_element: part.is_element,
            key: key.map(SmolStr::new),
            is_certain,
        }));
    }

    fn referent(&mut self, place: &Place<'_>, reference: &Reference<'_>) -> Holding {
        let module = place.module;
        match reference.referent {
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
            Referent::Block(block) => {
                let instance = match self.instance_at(module, || block.address()) {
                    Some(instance) => instance,
                    None if block.kind() != "module" => return Holding::Other,
                    None => {
                        self.remembered(module, block.address(), |it| it.outputs(module, block))
                    }
                };
                if is_repeated(block) { Holding::collection(instance) } else { instance }
            }
            // The data source of a `check` block is no declaration of the module.
            Referent::Undeclared => {
                let address = || place.file.slice(reference.head()).to_owned();
                self.instance_at(module, address).unwrap_or(Holding::Other)
            }
            Referent::Builtin(..) => Holding::Other,
        }
    }

    fn outputs(&mut self, caller: &Module, call: &Declaration) -> Holding {
        let Some(called) = self.tree.called_locally(caller.id, call) else { return Holding::Other };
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
