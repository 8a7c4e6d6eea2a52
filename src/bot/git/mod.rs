//! Git, run as a program. The user's clone is only read; all else happens in a scratch repository.

mod branch;
mod checkout;
mod command;
mod commit;
mod remote;
mod signing;
mod untracked;

pub use branch::Branch;
#[cfg(test)]
pub use branch::Sealed;
pub use checkout::{Checkout, NoBranches};
pub use command::LOCATION_VARIABLES;
pub use remote::UserClone;
