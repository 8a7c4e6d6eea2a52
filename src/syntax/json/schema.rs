//! What JSON leaves to the schema: which names are blocks, and what a string means.

/// Stands for the kind of the block around the top level of a `.tf.json` file.
pub const FILE: &str = "<file>";
/// The same for a `.tfvars.json` file.
pub const VALUES: &str = "<values>";
/// The same for a `terragrunt.hcl.json`.
pub const TERRAGRUNT: &str = "<terragrunt>";

#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Literal,
    Templates,
    /// Each string holds an expression, such as a type or a reference.
    Code,
}

/// How many labels `name` takes, if it is a block within `parent`. A provider's own nested blocks
/// cannot be told from arguments, and are read as those.
pub fn block_labels(parent: &str, name: &str) -> Option<usize> {
    let is_resource = matches!(parent, "resource" | "data" | "ephemeral");
    match (parent, name) {
        (FILE, "resource" | "data" | "ephemeral" | "action") | ("check", "data") => Some(2),
        (FILE, "module" | "variable" | "output" | "provider" | "check")
        | (TERRAGRUNT, "include" | "generate" | "dependency")
        | ("terraform", "backend" | "provider_meta" | "extra_arguments")
        | ("provider" | "content", "dynamic")
        | ("removed", "provisioner") => Some(1),
        (FILE, "locals" | "terraform" | "moved" | "import" | "removed")
        | ("terraform", "required_providers" | "cloud")
        | ("cloud", "workspaces")
        | ("variable", "validation")
        | ("lifecycle" | "output", "precondition" | "postcondition")
        | ("check", "assert")
        | (TERRAGRUNT, "locals" | "terraform" | "remote_state")
        | ("removed" | "module", "lifecycle")
        | ("provisioner", "connection")
        | ("dynamic", "content") => Some(0),
        (_, "dynamic" | "provisioner") if is_resource => Some(1),
        (_, "lifecycle" | "connection") if is_resource => Some(0),
        _ => None,
    }
}

pub fn strings(parent: &str, name: &str) -> Strings {
    match (parent, name) {
        ("variable", "type")
        | ("resource" | "data" | "ephemeral" | "module" | "output", "depends_on")
        | ("resource" | "data" | "ephemeral" | "import", "provider")
        | ("module", "providers")
        | ("moved" | "removed", "from")
        | ("moved" | "import", "to")
        | ("lifecycle", "ignore_changes" | "replace_triggered_by")
        | ("provisioner", "when" | "on_failure")
        | ("dynamic", "iterator") => Strings::Code,
        ("terraform", "source") => Strings::Templates,
        (VALUES | "variable" | "terraform" | "backend" | "cloud" | "required_providers", _)
        | ("output", "description") => Strings::Literal,
        _ => Strings::Templates,
    }
}
