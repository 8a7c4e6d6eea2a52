//! What could write a file that a data source reads, in this apply or a later one.

use std::path::{Component, Path, PathBuf};

use super::graph::Graph;
use crate::eval::{BoundExpr, Inputs, Instance, Plan, Scope, Source, World};
use crate::syntax::{ExprKind, TemplatePart};
use crate::workspace::{Declaration, Target};

/// The types that write one file, each with the argument that names it.
const WRITERS: [(&str, &str); 3] = [
    ("local_file", "filename"),
    ("local_sensitive_file", "filename"),
    ("archive_file", "output_path"),
];

/// Providers that call an API or compute, and write no file on the machine that runs Terraform.
const WRITE_NO_FILES: [&str; 27] = [
    "aws",
    "awscc",
    "azapi",
    "azuread",
    "azurerm",
    "cloudflare",
    "cloudinit",
    "datadog",
    "digitalocean",
    "dns",
    "github",
    "gitlab",
    "google",
    "hcloud",
    "helm",
    "http",
    "kubectl",
    "kubernetes",
    "local",
    "null",
    "oci",
    "okta",
    "random",
    "terraform",
    "time",
    "tls",
    "vault",
];

/// The files that a data source reads.
pub struct Read<'a> {
    pub is_path: &'a dyn Fn(&Path) -> bool,
    pub is_file_name: &'a dyn Fn(&str) -> bool,
}

pub struct Writers {
    /// With today's inputs, each with the address of its resource.
    files: Vec<(PathBuf, String)>,
    /// By address, for any inputs.
    possible: Vec<(String, Written)>,
    graph: Graph,
}

enum Written {
    Anything,
    File(PathBuf),
    /// In a folder that depends on an input.
    FileNamed(String),
}

impl Writers {
    pub fn of(plan: &Plan) -> Self {
        let (mut files, mut possible) = (Vec::new(), Vec::new());
        for_each_block(plan, &mut |scope, block| {
            let Some(argument) = path_argument(block).filter(|_| block.kind() == "resource") else {
                return;
            };
            let expansion = scope.expansion(block);
            let names = expansion
                .instances
                .iter()
                .filter_map(|it| known_string(scope, block, it, argument));
            files.extend(names.map(|name| (resolved(scope, &name), scope.static_address(block))));
        });
        let open = Plan::new(
            &plan.tree,
            &plan.deployment.without_inputs(),
            World::with_inputs(Inputs::Overridable),
        );
        for_each_block(&open, &mut |scope, block| {
            possible.extend(
                written_by(scope, block).into_iter().map(|it| (scope.static_address(block), it)),
            );
        });
        Self { files, possible, graph: Graph::of(&plan.tree, &plan.deployment.root) }
    }

    /// A resource that writes what is read.
    pub fn certain(&self, read: &Read<'_>) -> Option<&str> {
        self.files.iter().find(|(file, _)| (read.is_path)(file)).map(|(_, writer)| &**writer)
    }

    /// Something that `source` waits for, and that tffix cannot rule out.
    pub fn possible(&self, source: &Source<'_>, read: &Read<'_>) -> Option<&str> {
        let own = source.scope.static_address(source.block);
        let awaited = self.graph.awaited_by([&own].into_iter());
        let may_write = |written: &Written| match written {
            Written::Anything => true,
            Written::File(path) => (read.is_path)(path),
            Written::FileNamed(name) => (read.is_file_name)(name),
        };
        let mut writers = self.possible.iter().filter(|(it, _)| *it != own && awaited.contains(it));
        writers.find(|(_, written)| may_write(written)).map(|(writer, _)| &**writer)
    }
}

fn for_each_block<'p>(plan: &'p Plan, visit: &mut impl FnMut(Scope<'p>, &'p Declaration)) {
    plan.top().for_each_scope(&mut |scope| {
        scope.module().declarations().iter().for_each(|block| visit(scope, block));
    });
}

fn written_by<'p>(scope: Scope<'p>, block: &'p Declaration) -> Vec<Written> {
    let runs_script = || {
        let mut nested = block.nested_blocks().into_iter();
        nested.any(|(_, it)| it.kind == "provisioner" && it.labels.iter().eq(["local-exec"]))
    };
    let provider = block.implied_provider().unwrap_or_default();
    let may_write_anything = match (block.kind(), path_argument(block)) {
        ("module", _) => !matches!(scope.target(block), Target::Module(_)),
        ("resource", _) if runs_script() => true,
        ("data", _) if provider == "local" => false,
        ("resource" | "data", Some(argument)) => {
            let expansion = scope.expansion(block);
            let written = |instance| match known_string(scope, block, instance, argument) {
                Some(name) => Written::File(resolved(scope, &name)),
                None => {
                    file_name(scope, block, argument).map_or(Written::Anything, Written::FileNamed)
                }
            };
            return expansion.instances.iter().map(written).collect();
        }
        ("resource", None) => !WRITE_NO_FILES.contains(&provider),
        ("data", None) => matches!(provider, "external" | "shell"),
        _ => false,
    };
    Vec::from_iter(may_write_anything.then_some(Written::Anything))
}

/// What follows the last slash of a path, where that is written out.
fn file_name<'p>(scope: Scope<'p>, block: &'p Declaration, argument: &str) -> Option<String> {
    let ExprKind::Template(parts) = &scope.node(block.argument(argument)?).resolved().expr.kind
    else {
        return None;
    };
    let TemplatePart::Literal(ending) = parts.last()? else { return None };
    Some(ending.rsplit_once('/')?.1.to_owned())
}

fn path_argument(block: &Declaration) -> Option<&'static str> {
    WRITERS.iter().find(|(ty, _)| Some(*ty) == block.type_name()).map(|(_, argument)| *argument)
}

pub fn known_string<'p>(
    scope: Scope<'p>,
    block: &'p Declaration,
    instance: &Instance,
    name: &str,
) -> Option<String> {
    BoundExpr::new(scope, block.argument(name)?, instance.bindings.clone()).known_text()
}

/// Providers take a path from the root's folder.
pub fn resolved(scope: Scope<'_>, name: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in scope.plan.context.working_dir().join(name).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}
