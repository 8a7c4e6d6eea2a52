//! A root's backend as a configuration of its own, which `init` needs no module or provider for.

use crate::syntax::{Block, SourceFile, quote};
use crate::workspace::{Backend, Declaration, Module};

pub struct BackendOnly {
    pub code: String,
    /// OpenTofu lets a backend and its encryption read variables and locals.
    pub reads_inputs: bool,
}

impl BackendOnly {
    pub fn of(module: &Module, backend: &Backend<'_>) -> Self {
        let nested = module.declarations_of("terraform").flat_map(Declaration::nested_blocks);
        let settings: Vec<_> =
            nested.filter(|(_, it)| it.kind == "encryption").chain(backend.block).collect();
        let mut code: String = settings.iter().map(|(file, block)| native(file, block)).collect();
        if backend.block.is_none() {
            code += "backend \"local\" {}\n";
        }
        code = format!("terraform {{\n{code}}}\n");

        let mut reads_inputs = false;
        for (_, block) in settings {
            block.body.for_each_value(&mut |value| {
                value.free_references(&mut |_, first, _| {
                    reads_inputs |= matches!(first, "var" | "local")
                });
            });
        }
        let inputs = module.declarations_of("variable").chain(module.declarations_of("locals"));
        code.extend(inputs.filter(|_| reads_inputs).map(|it| native(&it.file, it.block())));
        Self { code, reads_inputs }
    }
}

/// `block` in the native syntax, in which a JSON value means the same.
fn native(file: &SourceFile, block: &Block) -> String {
    let labels: String = block.labels.iter().map(|label| format!(" {}", quote(label))).collect();
    let arguments = block.body.attributes.iter();
    let arguments = arguments.map(|it| format!("{} = {}\n", it.name, file.slice(it.value.span)));
    let body: String =
        arguments.chain(block.body.blocks.iter().map(|it| native(file, it))).collect();
    format!("{}{labels} {{\n{body}}}\n", block.kind)
}
