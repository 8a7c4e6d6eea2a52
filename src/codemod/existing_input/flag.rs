//! A flag that says whether the value is set, such as `create_policy`.

use super::Carrier;
use crate::rewrite::Code;
use crate::rewrite::plan_time::Property;

/// The condition and its negation, as a flag may ask for either.
pub fn values(carrier: &Carrier<'_, '_>) -> Vec<Code> {
    let ty = carrier.passed.ty();
    let is_collection = ty.is_sequence() || ty.is_mapping();
    let is_set = if is_collection { Property::NotEmpty } else { Property::NotNullOrEmpty };
    carrier.derived(&is_set).map_or_else(Vec::new, |is_set| vec![is_set.not(), is_set])
}
