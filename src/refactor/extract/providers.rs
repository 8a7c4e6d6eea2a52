//! The providers that the moving code needs: the module's `required_providers`, and the call's `providers`.

use std::collections::{BTreeMap, BTreeSet};

use super::Extraction;
use crate::rewrite::{Code, make};
use crate::semantic::all_arguments;
use crate::syntax::ExprKind;
use crate::workspace::{Argument, Module, ProviderName, passed_provider, providers_of};

/// By local name, the aliases that are used. Nothing stands for the default configuration.
pub struct Providers<'a>(BTreeMap<&'a str, BTreeSet<Option<&'a str>>>);

impl<'a> Extraction<'a> {
    pub(super) fn providers(&self) -> Result<Providers<'a>, String> {
        let mut used = BTreeMap::<_, BTreeSet<_>>::new();
        for block in &self.moving.blocks {
            let named = block.argument("provider").or(block.argument("providers"));
            if named.is_some_and(|it| it.file.slice(it.value().span).contains('[')) {
                return Err(format!(
                    "`{}` picks an instance of a provider, which a module cannot be given",
                    block.address()
                ));
            }
            for (name, alias) in providers_of(block).into_iter().filter(|it| it.0 != "terraform") {
                self.check_provider((name, alias))?;
                used.entry(name).or_default().insert(alias);
            }
        }
        let arguments = self
            .moving
            .blocks
            .iter()
            .flat_map(|it| all_arguments(it))
            .chain(self.moving.locals.iter().copied());
        for argument in arguments {
            argument.value().walk(&mut |expr, _| {
                let function = expr
                    .as_call()
                    .and_then(|it| it.name.strip_prefix("provider::")?.split_once("::"));
                function.into_iter().for_each(|(name, _)| _ = used.entry(name).or_default());
                true
            });
        }
        Ok(Providers(used))
    }

    /// In a module that exists, the name must stand for the same provider.
    fn check_provider(&self, provider: ProviderName<'_>) -> Result<(), String> {
        let Some((call, called)) = self.destination.existing else { return Ok(()) };
        let source =
            |module: &Module| Some(source_of(module.required_provider(provider.0)?, provider.0));
        let is_other = passed_provider(call, provider).is_some_and(|it| it != provider)
            || called
                .configured_providers()
                .any(|it| crate::workspace::name_of_provider(it) == provider)
            || source(called).is_some_and(|it| {
                it != source(self.module).unwrap_or_else(|| implied_source(provider.0))
            });
        match is_other {
            true => Err(format!(
                "`module.{}` has another provider under the name `{}`",
                self.destination.name, provider.0
            )),
            false => Ok(()),
        }
    }
}

impl<'a> Providers<'a> {
    /// Each with the references to the aliases that it needs.
    pub fn all(&self) -> impl Iterator<Item = (&'a str, Vec<Code>)> {
        self.0.iter().map(|(&name, aliases)| {
            (name, aliases.iter().flatten().map(|it| make::name(name).attribute(it)).collect())
        })
    }

    /// What a call must pass. Nothing where it is enough to inherit.
    pub fn passed(&self, caller: &Module) -> Vec<ProviderName<'a>> {
        let all = self
            .0
            .iter()
            .flat_map(|(&name, aliases)| aliases.iter().map(move |&alias| (name, alias)));
        // To name one that the caller has never heard of draws a warning.
        let is_known = |name: &str| {
            caller.required_provider(name).is_some()
                || caller.declaration("provider", &[name]).is_some()
        };
        let all = Vec::from_iter(all.filter(|(name, alias)| alias.is_some() || is_known(name)));
        if all.iter().any(|(_, alias)| alias.is_some()) { all } else { Vec::new() }
    }
}

pub fn reference((name, alias): ProviderName<'_>) -> Code {
    alias.into_iter().fold(make::name(name), |name, alias| name.attribute(alias))
}

/// The lines of its entry in `required_providers`, after the one that `caller` has.
pub fn requirement(caller: &Module, name: &str, aliases: Vec<Code>) -> String {
    let required = caller.required_provider(name);
    let source = required.map_or_else(|| implied_source(name), |it| source_of(it, name));
    let version = required.and_then(|it| setting(it, "version").or(it.value().as_str()));
    let settings = [
        Some(("source", make::string(&source))),
        version.map(|it| ("version", make::string(it))),
        (!aliases.is_empty()).then(|| ("configuration_aliases", make::tuple(aliases))),
    ];
    let lines = settings.into_iter().flatten().map(|(name, value)| format!("{name} = {value}\n"));
    format!("{{\n{}}}", String::from_iter(lines))
}

fn source_of(required: Argument<'_>, name: &str) -> String {
    setting(required, "source").map_or_else(|| implied_source(name), str::to_owned)
}

fn implied_source(name: &str) -> String {
    match name {
        "terraform" => "terraform.io/builtin/terraform".to_owned(),
        _ => format!("hashicorp/{name}"),
    }
}

fn setting<'a>(required: Argument<'a>, name: &str) -> Option<&'a str> {
    let ExprKind::Object(items) = &required.value().kind else { return None };
    items.iter().find(|it| it.key.as_str() == Some(name))?.value.as_str()
}
