//! Pull requests and issues on GitHub, GitLab and Gitea, through their REST APIs.

mod api;
mod assign;
mod http;
mod lookup;
mod owner;
mod reply;
mod retry;
mod site;
mod user;

pub use api::{BODY_LIMIT, Description, Forge};
pub use reply::{Issue, Pull, Repository};
pub use retry::with_backoff;
pub use site::{Kind, Site, SiteArguments, TOKEN_VARIABLES, Token};
