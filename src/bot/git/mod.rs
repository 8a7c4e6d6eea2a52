//! Git, run as a program. The user's clone is only read; all else happens in a scratch repository.

mod branch;
mod checkout;
mod command;
mod remote;

pub use branch::Branch;
pub use checkout::Checkout;
pub use remote::UserClone;
