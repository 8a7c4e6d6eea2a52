//! Which `provider` block a name stands for in a module instance.

use super::Scope;
use crate::workspace::{ProviderName, name_of_provider, passed_provider};

impl<'p> Scope<'p> {
    /// The same for all the names, in any module, that lead to one `provider` block.
    pub fn provider_address(self, name: ProviderName<'p>) -> String {
        let is_own = self.module().configured_providers().any(|it| name_of_provider(it) == name);
        match self.caller().filter(|_| !is_own) {
            Some(caller) => {
                caller.scope.provider_address(passed_provider(caller.call, name).unwrap_or(name))
            }
            None => format!("{}provider.{}.{}", self.static_prefix(), name.0, name.1.unwrap_or("")),
        }
    }
}
