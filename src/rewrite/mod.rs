//! Building changes: typed code, and a builder that gathers the edits of one proposal.

pub mod address_change;
mod builder;
mod code;
mod interface;
mod key_group;
pub mod names;
mod new_block;
pub mod plan_time;
mod proposal;
mod settings;
mod trial;

pub use builder::FixBuilder;
pub use code::CommentedItem;
pub(crate) use code::code;
pub use code::{Code, ForParts, Kind, make};
pub use interface::{HelperInput, place_near};
pub use key_group::{KeyGroup, OldKeyCode};
pub use new_block::NewBlock;
pub use proposal::*;
pub use settings::Settings;
pub use trial::{Progress, Trial};
