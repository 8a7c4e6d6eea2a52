//! What `tffix explain` prints for a codemod that is written in HCL.

use super::language::{Operation, Rename, Rule, RuleSet, Safety, dotted};

impl RuleSet {
    /// Markdown.
    pub fn manual(&self) -> String {
        let description = self.description.iter().map(|text| format!("{text}\n\n"));
        let rules = self.rules.iter().map(|rule| {
            let types = rule.types.iter().map(|(kind, name)| match *kind {
                "resource" => format!("`{name}`"),
                _ => format!("{kind} `{name}`"),
            });
            let types = Vec::from_iter(types).join(", ");
            let on = if types.is_empty() { types } else { format!(", in {types}") };
            let vouched = if rule.safety == Safety::Vouched { ", vouched for" } else { "" };
            format!("- {}{on} ({}{vouched})\n", rule.summary(), rule.place)
        });
        let (description, rules) = (String::from_iter(description), String::from_iter(rules));
        format!("# {}\n\n{}\n\n{description}## Rules\n\n{rules}", self.name, self.summary)
    }
}

impl Rule {
    /// In the imperative.
    pub fn summary(&self) -> String {
        match &self.operation {
            Operation::Rewrite { from, to } => format!("rewrite `{from}` as `{to}`"),
            Operation::RenameInput(call) => call.rename.summary("the input "),
            Operation::RenameOutput(call) => call.rename.summary("the output "),
            Operation::RenameArgument(rename) => rename.summary(""),
            Operation::RenameAttribute(Rename { from, to, .. }) => {
                format!("read `{}` in place of `{}`", dotted(to), dotted(from))
            }
            Operation::RemoveArgument { name, .. } => format!("remove `{}`", dotted(name)),
            Operation::AddArgument { name, .. } => format!("set `{}`", dotted(name)),
            Operation::MapValue { name, .. } => format!("change the value of `{}`", dotted(name)),
            Operation::BlocksToAttribute { from, to, .. } => {
                format!("turn the `{}` blocks into the argument `{to}`", dotted(from))
            }
            Operation::AttributeToBlocks(it) => {
                format!("turn the argument `{}` into `{}` blocks", dotted(&it.from), it.to)
            }
            Operation::ChangeAttributeType { name, change } => {
                let [_, new] = change.names();
                format!("read `{}` as {} {new}", dotted(name), article(new))
            }
            Operation::ChangeType(change) => format!("change the type to `{}`", change.to),
            Operation::DataToLocal { .. } => "turn the data source into a local".to_owned(),
            Operation::Report { name, .. } if name.is_empty() => "report the block".to_owned(),
            Operation::Report { name, .. } => format!("report `{}`", dotted(name)),
        }
    }
}

impl Rename {
    fn summary(&self, noun: &str) -> String {
        let verb = if self.new_names().len() > 1 { "move" } else { "rename" };
        format!("{verb} {noun}`{}` to `{}`", dotted(&self.from), dotted(&self.to))
    }
}

pub(super) fn article(noun: &str) -> &'static str {
    if noun == "object" { "an" } else { "a" }
}
