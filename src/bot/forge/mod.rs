//! Pull requests and issues on GitHub, GitLab and Gitea, through their REST APIs.

mod api;
mod assign;
mod http;
mod reply;
mod retry;
mod site;

pub use api::{BODY_LIMIT, Description, Forge};
#[cfg(test)]
pub use reply::Issue;
pub use reply::{Pull, Repository};
pub use retry::with_backoff;
pub use site::{Kind, Site, SiteArguments};
