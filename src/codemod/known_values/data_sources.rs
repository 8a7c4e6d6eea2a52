//! The data source that tells an account, a partition or a region: the module's own, or a new one.

use super::read::Read;
use crate::edit::free_name;
use crate::eval::{ProviderValue, Reference};
use crate::rewrite::Decline::{self, NotApplicable};
use crate::rewrite::{Code, FixBuilder, NewBlock, make};
use crate::semantic::{lowest_provider_version, usages_of_block};
use crate::workspace::{Declaration, ProviderName, Version, providers_of};

/// From here on `aws_region` has `region`, and warns about `name`.
const RENAMES_REGION: Version = Version::new(6, 0, 0);

/// Code for `value`, as the provider of the resource behind `read` has it.
pub fn provider_value(read: &Read<'_>, value: &ProviderValue) -> Result<Code, Decline> {
    let (scope, module) = (read.node.scope, read.node.module());
    let mut calls = scope.plan.tree.calls_reaching(module.id).into_iter();
    if let Some((_, call)) = calls.find(|(_, call)| call.argument("depends_on").is_some()) {
        let (data, call) = (value.data_source, call.address());
        return Err(format!("The `depends_on` of `{call}` would defer a read of `{data}`.").into());
    }
    let own = *providers_of(read.source.block).first().ok_or(NotApplicable)?;
    let wanted = read.source.scope.provider_address(own);
    let is_same = |name: &ProviderName<'_>| scope.provider_address(*name) == wanted;
    let provider = value.data_source.split('_').next().unwrap_or_default();
    let is_recent = lowest_provider_version(module, provider) >= Some(RENAMES_REGION);
    let current = value.attributes.iter().copied().find(|it| is_recent && *it == "region");
    let attribute = current.unwrap_or(value.attributes[0]);

    let tells =
        |data: &&Declaration| value.is_read_by(data) && providers_of(data).iter().any(is_same);
    if let Some(data) = module.declarations_of("data").find(tells) {
        let usages = usages_of_block(module, data);
        let mut used = usages.iter().filter_map(|it| Reference::attribute(&it.reference));
        let used = used.find(|it| value.attributes.contains(&it.as_str()));
        return Ok(make::reference(data).attribute(used.map_or(attribute, |it| it)));
    }
    let in_use = module.declarations().iter().flat_map(providers_of);
    let (name, alias) =
        [(provider, None)].into_iter().chain(in_use).find(is_same).ok_or(NotApplicable)?;
    let is_taken = |label: &str| module.declaration("data", &[value.data_source, label]).is_some();
    let label = free_name(alias.unwrap_or("current"), is_taken);
    let mut block = NewBlock::new("data", &[value.data_source, &label]);
    if (name, alias) != (provider, None) {
        let named = make::name(name);
        block = block.argument("provider", &alias.map_or(named.clone(), |it| named.attribute(it)));
    }
    let mut fix = FixBuilder::default();
    fix.add_block_before(module, read.node.declaration().ok_or(NotApplicable)?, &block);
    let data = make::name("data").attribute(value.data_source).attribute(&label);
    Ok(fix.attached_to(&data.attribute(attribute)))
}
