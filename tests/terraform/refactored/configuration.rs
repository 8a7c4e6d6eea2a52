//! A random root that plans, whose blocks read and wait for each other in many ways.

use fastrand::Rng;

use crate::support::Files;

pub struct Configuration {
    pub files: Files,
    /// Of the root: resources, data sources, calls and locals.
    pub movable: Vec<String>,
    /// Each is a folder, and something else that is declared there.
    pub others: Vec<(&'static str, String)>,
}

const VARIABLES: &str = r#"variable "env" {
  description = "The environment."
  type        = string
}

variable "size" {
  type    = number
  default = 1
}

variable "zones" {
  type = set(string)
}

variable "token" {
  type      = string
  sensitive = true
  default   = "hunter2"
}
"#;

const CHILD: &str = r#"variable "tag" {
  type = string
}

variable "seed" {
  default = null
}

resource "terraform_data" "inner" {
  input            = var.seed
  triggers_replace = var.tag
}

output "id" {
  value = terraform_data.inner.id
}
"#;

#[derive(Clone, Copy, PartialEq)]
enum Instances {
    One,
    Counted,
    Keyed,
}

struct Block {
    address: String,
    instances: Instances,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    blocks: Vec<Block>,
    /// Each is a reference, and whether its value is a string.
    locals: Vec<(String, bool)>,
}

pub fn random(rng: &mut Rng) -> Configuration {
    let mut generator = Generator { rng: rng.fork(), ..Generator::default() };
    let mut texts = [Vec::new(), Vec::new()];
    for place in 0..rng.usize(5..11) {
        let block = generator.block(place);
        texts[rng.usize(..2)].push(block);
    }
    let outputs = (0..2).map(|at| {
        format!("output \"out_{at}\" {{\nvalue = {}\nsensitive = true\n}}\n", generator.value())
    });
    let files = [
        ("outputs.tf", Vec::from_iter(outputs).join("\n")),
        ("main.tf", texts[0].join("\n")),
        ("more.tf", texts[1].join("\n")),
        ("variables.tf", VARIABLES.to_owned()),
        ("terraform.tfvars", "env = \"prod\"\nsize = 2\nzones = [\"a\", \"b\"]\n".to_owned()),
        ("child/main.tf", CHILD.to_owned()),
        ("notes.txt", "Some notes.\n".to_owned()),
    ];
    let in_root = ["var.env", "var.size", "var.zones", "var.token"].map(|it| (".", it.to_owned()));
    let in_child = ["var.tag", "var.seed", "output.id", "terraform_data.inner"]
        .map(|it| ("child", it.to_owned()));
    let locals = generator.locals.into_iter().map(|(reference, _)| reference);
    Configuration {
        files: files.into_iter().map(|(name, text)| (name.to_owned(), text.into_bytes())).collect(),
        movable: generator.blocks.into_iter().map(|it| it.address).chain(locals).collect(),
        others: in_root.into_iter().chain(in_child).collect(),
    }
}

impl Generator {
    fn pick<'a, T>(&mut self, all: &'a [T]) -> &'a T {
        &all[self.rng.usize(..all.len())]
    }

    fn block(&mut self, place: usize) -> String {
        let kind = self.rng.u8(..12);
        if kind < 2 {
            let (first, second) = (self.text(), self.value());
            self.locals.extend([
                (format!("local.text_{place}"), true),
                (format!("local.any_{place}"), false),
            ]);
            return format!(
                "locals {{\n# Local {place}.\ntext_{place} = {first}\nany_{place} = {second}\n}}\n"
            );
        }
        let instances =
            *self.pick(&[Instances::One, Instances::One, Instances::Counted, Instances::Keyed]);
        let (meta, key) = match instances {
            Instances::One => ("", ""),
            Instances::Counted => (
                *self.pick(&["count = var.size\n\n", "count = 2\n\n"]),
                *self.pick(&["", "-${count.index}"]),
            ),
            Instances::Keyed => ("for_each = var.zones\n\n", *self.pick(&["", "-${each.key}"])),
        };
        let tag = format!("\"tag{place}{key}\"");
        let (header, address, body) = match kind {
            2 => (
                "data \"local_file\"",
                "data.local_file",
                "filename = \"${path.module}/notes.txt\"\n".to_owned(),
            ),
            3 | 4 => (
                "module",
                "module",
                format!("source = \"./child\"\ntag = {tag}\nseed = {}\n", self.value()),
            ),
            5 | 6 => (
                "resource \"random_pet\"",
                "random_pet",
                format!("prefix = {tag}\nkeepers = {{ from = {} }}\n", self.text()),
            ),
            _ => (
                "resource \"terraform_data\"",
                "terraform_data",
                format!("input = {}\ntriggers_replace = {tag}\n", self.value()),
            ),
        };
        let awaited = Vec::from_iter(
            self.blocks
                .iter()
                .filter(|_| self.rng.u8(..6) == 0 && kind != 2)
                .map(|it| &*it.address),
        );
        let depends_on = if awaited.is_empty() {
            String::new()
        } else {
            format!("\ndepends_on = [{}]\n", awaited.join(", "))
        };
        self.blocks.push(Block { address: format!("{address}.b{place}"), instances });
        format!("# Block {place}.\n{header} \"b{place}\" {{\n{meta}{body}{depends_on}}}\n")
    }

    /// An earlier block's address and its instances.
    fn earlier(&mut self) -> Option<(String, Instances)> {
        let block = self.rng.choice(&self.blocks)?;
        Some((block.address.clone(), block.instances))
    }

    fn text(&mut self) -> String {
        let locals = Vec::from_iter(self.locals.iter().filter(|it| it.1).map(|it| it.0.clone()));
        match (self.rng.u8(..10), self.earlier()) {
            (0, _) if !locals.is_empty() => self.pick(&locals).clone(),
            (1, _) => format!("\"${{var.env}}-${{{}}}\"", self.text()),
            (2, _) => "\"${path.module}/x\"".to_owned(),
            (3, _) | (_, None) => {
                (*self.pick(&["var.env", "var.token", "upper(var.env)"])).to_owned()
            }
            (_, Some((block, instances))) => match instances {
                Instances::One => self.pick(&["_.id", "try(_.id, \"\")"]).replace('_', &block),
                Instances::Counted => self
                    .pick(&["_[0].id", "_.1.id", "join(\",\", _[*].id)", "element(_.*.id, 1)"])
                    .replace('_', &block),
                Instances::Keyed => {
                    let forms = [
                        "_[\"a\"].id",
                        "_[\"b\"].id",
                        "join(\",\", [for it in _ : it.id])",
                        "values(_)[0].id",
                    ];
                    self.pick(&forms).replace('_', &block)
                }
            },
        }
    }

    fn value(&mut self) -> String {
        match (self.rng.u8(..9), self.earlier()) {
            (0, _) if !self.locals.is_empty() => {
                self.locals[self.rng.usize(..self.locals.len())].0.clone()
            }
            (1, _) => format!("[{}, {}]", self.text(), self.text()),
            (2, _) => format!("{{ one = {}, size = var.size }}", self.text()),
            (3, _) => format!("{{ one = {}, other = {} }}", self.text(), self.text()),
            (4, _) => format!("<<-EOT\n    var.env is ${{{}}}\n  EOT", self.text()),
            (5 | 6, Some((block, Instances::Counted))) => format!("{block}[*].id"),
            (5 | 6, Some((block, Instances::Keyed))) => {
                format!("{{ for key, it in {block} : key => it.id }}")
            }
            _ => self.text(),
        }
    }
}
