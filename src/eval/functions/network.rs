//! Functions of IP address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::Ty::{Bool, Number, Text, Texts};
use super::arguments::list_of_texts;
use super::{Arguments, Function};
use crate::eval::value::{Error, Result, Value, invalid};

pub const FUNCTIONS: &[Function] = &[
    Function::spreading("cidrhost", &[Text, Number], Text, cidrhost),
    Function::spreading("cidrnetmask", &[Text], Text, cidrnetmask),
    Function::spreading("cidrsubnet", &[Text, Number, Number], Text, cidrsubnet),
    Function::spreading("cidrsubnets", &[Text], Texts, cidrsubnets).then_any(Number),
    Function::spreading("cidrcontains", &[Text, Text], Bool, cidrcontains),
];

fn cidrhost(arguments: &Arguments) -> Result<Value> {
    let network = network(arguments.text(0)?)?;
    let number = i128::from(arguments.integer(1)?);
    let last = bits(network.hostmask());
    let offset =
        if number < 0 { last.checked_add_signed(number + 1) } else { Some(number as u128) };
    let offset = offset.filter(|offset| *offset <= last).ok_or_else(no_room)?;
    Ok(Value::string(address_in(network, offset).to_string()))
}

fn cidrnetmask(arguments: &Arguments) -> Result<Value> {
    match network(arguments.text(0)?)? {
        IpNet::V4(network) => Ok(Value::string(network.netmask().to_string())),
        IpNet::V6(_) => Err(invalid("only an IPv4 range has a netmask")),
    }
}

fn cidrsubnet(arguments: &Arguments) -> Result<Value> {
    let network = network(arguments.text(0)?)?;
    let (length, size) = subnet_size(network, arguments.count(1)?)?;
    let offset = size.checked_mul(arguments.count(2)? as u128).ok_or_else(no_room)?;
    Ok(Value::string(subnet(network, offset, length)?))
}

fn cidrsubnets(arguments: &Arguments) -> Result<Value> {
    let network = network(arguments.text(0)?)?;
    let mut free = 0_u128;
    let subnets = (1..arguments.values.len()).map(|at| {
        let (length, size) = subnet_size(network, arguments.count(at)?)?;
        let offset = free.checked_next_multiple_of(size).ok_or_else(no_room)?;
        free = offset.saturating_add(size);
        subnet(network, offset, length)
    });
    subnets.collect::<Result<Vec<_>>>().map(list_of_texts)
}

fn cidrcontains(arguments: &Arguments) -> Result<Value> {
    let inner = arguments.text(1)?;
    let inner = inner.parse::<IpAddr>().map(IpNet::from).or_else(|_| network(inner))?;
    Ok(Value::bool(network(arguments.text(0)?)?.contains(&inner)))
}

fn network(text: &str) -> Result<IpNet> {
    text.parse().map_err(|_| invalid("this is not an address range"))
}

/// The prefix length, and the number of addresses, of a subnet that has `added` more bits.
fn subnet_size(network: IpNet, added: usize) -> Result<(u8, u128)> {
    let length = u8::try_from(added).ok().and_then(|added| network.prefix_len().checked_add(added));
    let length = length.filter(|length| *length <= network.max_prefix_len()).ok_or_else(no_room)?;
    let size = 1_u128.checked_shl((network.max_prefix_len() - length).into());
    Ok((length, size.unwrap_or(u128::MAX)))
}

fn subnet(network: IpNet, offset: u128, length: u8) -> Result<String> {
    if offset > bits(network.hostmask()) {
        return Err(no_room());
    }
    Ok(format!("{}/{length}", address_in(network, offset)))
}

fn address_in(network: IpNet, offset: u128) -> IpAddr {
    let address = bits(network.network()) | offset;
    match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(address as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(address).into(),
    }
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn no_room() -> Error {
    invalid("the address range has no room for that")
}
