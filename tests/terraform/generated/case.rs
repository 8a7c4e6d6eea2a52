//! One random configuration: a folder of modules, in which no name is used twice.

use fastrand::Rng;

use super::expression::{Terms, Ty, fill, pick};
use super::graph::Graph;
use crate::support::Files;

/// The shapes that the codemods repair. Each is a near miss where its holes get known values.
const COUNTS: [&str; 8] = [
    "<I>",
    "<B> ? 1 : 0",
    "<N> != null ? 1 : 0",
    r#"<S> == "" ? 0 : 1"#,
    "length(<L>)",
    "length(<T>)",
    "length(compact(<L>))",
    "length(try(<L>, []))",
];
/// With the type of `each.value`.
const FOR_EACHES: [(&str, Ty); 7] = [
    ("<T>", Ty::Text),
    ("toset(<L>)", Ty::Text),
    ("<M>", Ty::Text),
    ("try(<M>, {})", Ty::Text),
    ("{ for k, v in <M> : k => v if v != null }", Ty::Text),
    ("{ for k, v in <M> : \"${k}-${v}\" => v }", Ty::Text),
    ("<P>", Ty::Object),
];

pub struct Case {
    pub files: Files,
    pub graph: Graph,
    rng: Rng,
    names: usize,
}

/// A module as it is being written.
#[derive(Default)]
struct Module {
    name: String,
    dir: String,
    text: String,
    terms: Terms,
    /// What a `depends_on` can name.
    dependencies: Vec<String>,
    /// Each with whether it has a default.
    variables: Vec<(String, Ty, bool)>,
    outputs: Vec<(String, Ty)>,
}

/// A block's `count` or `for_each`, and the references in reach of its other arguments.
struct Repetition {
    argument: String,
    terms: Terms,
}

impl Case {
    /// The same seed always gives the same case, in the folder `case-SEED`.
    pub fn new(seed: u64) -> Self {
        let (files, graph) = Default::default();
        let mut case = Self { files, graph, rng: Rng::with_seed(seed), names: 0 };
        case.module("top".into(), format!("case-{seed}"), 0);
        case
    }

    fn module(&mut self, name: String, dir: String, level: usize) -> Module {
        let mut module = Module { name, dir, ..Module::default() };
        for _ in 0..self.rng.usize(if level == 0 { 0..2 } else { 1..4 }) {
            self.variable(&mut module, level == 0);
        }
        if level == 0 {
            self.resource(&mut module, 10);
        }
        for _ in 0..self.rng.usize(1..5) {
            match self.rng.u8(..10) {
                0..3 => self.resource(&mut module, 40),
                3..6 => self.data(&mut module),
                6..9 => self.local(&mut module),
                _ if level < 2 => self.calls(&mut module, level),
                _ => {}
            }
        }
        if level == 0 {
            self.calls(&mut module, level);
            if self.chance(40) {
                self.data(&mut module);
            }
        }
        for _ in 0..self.rng.usize(1..3) {
            self.probe(&mut module);
        }
        for _ in 0..self.rng.usize(1..3) {
            self.output(&mut module);
        }
        self.files.insert(format!("{}/main.tf", module.dir), module.text.trim_start().into());
        self.files.insert(format!("{}/names.txt", module.dir), "a,b".into());
        module
    }

    fn variable(&mut self, module: &mut Module, needs_default: bool) {
        let (name, ty) = (self.name('v'), Ty::any(&mut self.rng));
        let has_default = needs_default || self.chance(30);
        let mut lines = Vec::new();
        if self.chance(85) {
            lines.push(format!("type = {}", ty.constraint(&mut self.rng)));
        }
        if has_default {
            lines.push(format!("default = {}", ty.constant(&mut self.rng).replace("toset", "")));
        }
        // A default cannot call `toset`, so only its type makes it a set.
        if ty == Ty::Set && has_default && !lines[0].starts_with("type") {
            lines.insert(0, "type = set(string)".into());
        }
        if ty != Ty::Nullable && self.chance(15) {
            lines.push("nullable = false".into());
        }
        self.add(module, &name, &format!("variable \"{name}\""), &lines);
        module.declare(format!("var.{name}"), ty);
        module.variables.push((name, ty, has_default));
    }

    fn local(&mut self, module: &mut Module) {
        let (name, ty) = (self.name('l'), Ty::any(&mut self.rng));
        let value = ty.expression(2, &module.terms, &mut self.rng);
        self.add(module, &name, "locals", &[format!("{name} = {value}")]);
        module.declare(format!("local.{name}"), ty);
    }

    fn output(&mut self, module: &mut Module) {
        let ty = if self.chance(40) { Ty::Text } else { Ty::any(&mut self.rng) };
        let name = self.name('o');
        let value = format!("value = {}", ty.expression(1, &module.terms, &mut self.rng));
        let lines = [value, self.depends_on(module, 10)];
        self.add(module, &name, &format!("output \"{name}\""), &lines);
        module.outputs.push((name, ty));
    }

    fn resource(&mut self, module: &mut Module, repeated: u8) {
        let (name, repetition) = (self.name('r'), self.repetition(module, repeated));
        let (kind, argument, attributes) = if self.chance(75) {
            let value = self.fill("triggers = { k = <S> }", 1, &repetition.terms);
            let attributes = [("id", Ty::Text), ("id", Ty::Text), ("triggers.k", Ty::Text)];
            ("null_resource", value, attributes)
        } else {
            let ty = pick(&[Ty::Text, Ty::List, Ty::Map, Ty::Object], &mut self.rng);
            let value = format!("input = {}", ty.expression(1, &repetition.terms, &mut self.rng));
            ("terraform_data", value, [("id", Ty::Text), ("input", ty), ("output", ty)])
        };
        let lines = [repetition.argument.clone(), argument, self.depends_on(module, 15)];
        self.add(module, &name, &format!("resource \"{kind}\" \"{name}\""), &lines);
        self.expose(module, &format!("{kind}.{name}"), &repetition, &attributes);
    }

    fn data(&mut self, module: &mut Module) {
        let (name, repetition) = (self.name('d'), self.repetition(module, 25));
        let path = r#""${path.module}/names.txt""#;
        let filename = match self.chance(35) {
            true => self.fill(&format!(r#"<S> == "?" ? "?" : {path}"#), 0, &repetition.terms),
            false => path.to_owned(),
        };
        let mut lines = vec![repetition.argument.clone(), format!("filename = {filename}")];
        lines.push(self.depends_on(module, 35));
        if self.chance(15) {
            let check = "condition = self.content != \"\"\n      error_message = \"Empty.\"";
            lines.push(format!("lifecycle {{\n    postcondition {{\n      {check}\n    }}\n  }}"));
        }
        self.add(module, &name, &format!("data \"local_file\" \"{name}\""), &lines);
        let attributes = [("content", Ty::Text), ("content", Ty::Text), ("filename", Ty::Text)];
        self.expose(module, &format!("data.local_file.{name}"), &repetition, &attributes);
        if repetition.argument.is_empty() {
            module.terms.push((Ty::List, format!(r#"split(",", data.local_file.{name}.content)"#)));
        }
    }

    /// A new module, and one or two calls of it.
    fn calls(&mut self, module: &mut Module, level: usize) {
        let folder = self.name('f');
        let child = self.module(folder.clone(), format!("{}/{folder}", module.dir), level + 1);
        for _ in 0..if self.chance(15) { 2 } else { 1 } {
            let (name, repetition) = (self.name('m'), self.repetition(module, 35));
            let mut lines = vec![format!("source = \"./{folder}\""), repetition.argument.clone()];
            let depends_on = self.depends_on(module, 30);
            let own = format!("{} {depends_on}", repetition.argument);
            self.graph.add_call(&module.name, &name, &child.name, &own);
            for (variable, ty, has_default) in &child.variables {
                if !has_default || self.chance(70) {
                    let value = ty.expression(1, &repetition.terms, &mut self.rng);
                    self.graph.add(&child.name, variable, &value);
                    lines.push(format!("{variable} = {value}"));
                }
            }
            lines.push(depends_on);
            module.write(&format!("module \"{name}\""), &lines);
            let outputs: Vec<_> = child.outputs.iter().map(|(it, ty)| (it.as_str(), *ty)).collect();
            self.expose(module, &format!("module.{name}"), &repetition, &outputs);
            if repetition.argument.is_empty() {
                module.dependencies.push(format!("module.{name}.{}", outputs[0].0));
            }
        }
    }

    /// A block that may well fail. Few are referred to, so that few hide another's verdict.
    fn probe(&mut self, module: &mut Module) {
        let (name, depth) = (self.name('p'), self.rng.usize(..3));
        let repetition = self.repeated(&module.terms, depth);
        let own: Terms = repetition.terms[module.terms.len()..].to_vec();
        let lines = [repetition.argument.clone(), self.fill("triggers = { k = <S> }", 1, &own)];
        self.add(module, &name, &format!("resource \"null_resource\" \"{name}\""), &lines);
        if self.chance(20) {
            self.expose(module, &format!("null_resource.{name}"), &repetition, &[("id", Ty::Text)]);
        }
    }

    fn repetition(&mut self, module: &Module, percent: u8) -> Repetition {
        if !self.chance(percent) {
            return Repetition { argument: String::new(), terms: module.terms.clone() };
        }
        if self.chance(40) {
            return self.repeated(&module.terms, 0);
        }
        let mut constant = self.repeated(&Terms::new(), 0);
        constant.terms.extend(module.terms.iter().cloned());
        constant
    }

    fn repeated(&mut self, outer: &Terms, depth: usize) -> Repetition {
        let mut terms = outer.clone();
        let template = if self.rng.bool() {
            terms.push((Ty::Text, "tostring(count.index)".into()));
            format!("count = {}", pick(&COUNTS, &mut self.rng))
        } else {
            let (template, value) = pick(&FOR_EACHES, &mut self.rng);
            terms.extend([(Ty::Text, "each.key".into()), (value, "each.value".into())]);
            format!("for_each = {template}")
        };
        Repetition { argument: self.fill(&template, depth, outer), terms }
    }

    /// Brings the attributes of the block at `address` in reach.
    fn expose(
        &mut self,
        module: &mut Module,
        address: &str,
        repetition: &Repetition,
        attributes: &[(&str, Ty)],
    ) {
        module.dependencies.push(address.to_owned());
        if !repetition.argument.is_empty() {
            module.terms.push((Ty::Integer, format!("length({address})")));
        }
        for &(name, ty) in attributes {
            let other = ty.constant(&mut self.rng);
            module.terms.extend(match (repetition.argument.split(' ').next(), ty) {
                (Some("count"), Ty::Text) => vec![
                    (Ty::List, format!("({address}[*].{name})")),
                    (Ty::Nullable, format!("try({address}[0].{name}, null)")),
                ],
                (Some("count"), _) => vec![(ty, format!("try({address}[0].{name}, {other})"))],
                (Some("for_each"), Ty::Text) => vec![
                    (Ty::List, format!("[for it in {address} : it.{name}]")),
                    (Ty::Map, format!("{{ for k, it in {address} : k => it.{name} }}")),
                ],
                (Some("for_each"), _) => vec![(Ty::List, format!("keys({address})"))],
                _ => vec![(ty, format!("{address}.{name}"))],
            });
        }
    }

    fn depends_on(&mut self, module: &Module, percent: u8) -> String {
        if module.dependencies.is_empty() || !self.chance(percent) {
            return String::new();
        }
        let entries = (0..self.rng.usize(1..3)).map(|_| pick(&module.dependencies, &mut self.rng));
        format!("depends_on = [{}]", entries.collect::<Vec<_>>().join(", "))
    }

    fn add(&mut self, module: &mut Module, name: &str, header: &str, lines: &[String]) {
        self.graph.add(&module.name, name, &lines.join(" "));
        module.write(header, lines);
    }

    fn fill(&mut self, template: &str, depth: usize, terms: &Terms) -> String {
        fill(template, depth, terms, &mut self.rng)
    }

    fn name(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}", self.names)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}

impl Module {
    fn declare(&mut self, reference: String, ty: Ty) {
        self.dependencies.push(reference.clone());
        self.terms.push((ty, reference));
    }

    fn write(&mut self, header: &str, lines: &[String]) {
        let lines = lines.iter().filter(|line| !line.is_empty());
        let body: String = lines.flat_map(|line| ["  ", line, "\n"]).collect();
        self.text += &format!("\n{header} {{\n{body}}}\n");
    }
}
