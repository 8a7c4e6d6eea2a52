//! The address in a module's `source`, with its spellings made one.

/// The `source` of a module that is not a local path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceAddress {
    pub kind: SourceKind,
    /// What is downloaded, in lower case. In the public registries, `namespace/name/provider`; in
    /// another, the same after its host. Otherwise `host/path`, without scheme, user, port or `.git`.
    pub package: String,
    /// What follows `//`, without slashes at its ends. Empty for the top of the package.
    pub subdir: String,
    /// The `?ref=` of a repository.
    pub reference: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    Registry,
    /// A repository, an archive or a bucket.
    Url,
}

const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

impl SourceAddress {
    /// Nothing for a path on this machine.
    pub fn parse(source: &str) -> Option<Self> {
        if is_local(source) || source.starts_with('/') {
            return None;
        }
        let (address, query) = source.split_once('?').unwrap_or((source, ""));
        // Terraform also takes the subdirectory after the query.
        let (query, late_subdir) = query.split_once("//").unwrap_or((query, ""));
        let reference = query.split('&').find_map(|pair| pair.strip_prefix("ref=")).map(|text| {
            percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
        });
        let (getter, address) = address.split_once("::").unwrap_or(("", address));
        let (scheme, address) = address.split_once("://").unwrap_or(("", address));
        let (package, subdir) = address.split_once("//").unwrap_or((address, late_subdir));
        let package = package.trim_matches('/').to_lowercase();
        let subdir: Vec<_> = subdir.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let mut subdir = subdir.join("/");

        let is_bare = getter.is_empty() && scheme.is_empty();
        let parts: Vec<_> = package.split('/').collect();
        let (kind, package) = match parts[..] {
            ["github.com" | "bitbucket.org", _, _, ..] if is_bare => {
                if parts.len() > 3 && subdir.is_empty() {
                    subdir = address.trim_matches('/').splitn(4, '/').last()?.to_owned();
                }
                (SourceKind::Url, host_and_path(&parts[..3].join("/")))
            }
            [first, _, _] | [first, _, _, _]
                if (is_bare || scheme == "tfr")
                    && !first.contains('@')
                    && !package.ends_with(".git")
                    && first.contains('.') == (parts.len() == 4) =>
            {
                let public = PUBLIC_REGISTRIES.iter().find_map(|host| package.strip_prefix(host));
                (SourceKind::Registry, public.unwrap_or(&package).to_owned())
            }
            _ => (SourceKind::Url, host_and_path(&package)),
        };
        Some(Self { kind, package, subdir, reference })
    }

    /// Where this lies below `outer`, if it does. An `outer` without a `ref` covers every one.
    pub(super) fn below(&self, outer: &SourceAddress) -> Option<&std::path::Path> {
        let covers = self.package == outer.package
            && (outer.reference.is_none() || outer.reference == self.reference);
        std::path::Path::new(&self.subdir).strip_prefix(&outer.subdir).ok().filter(|_| covers)
    }
}

/// Whether Terraform takes `source` as a path from the calling module.
pub(super) fn is_local(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
        || matches!(source, "." | "..")
}

/// From `user@host:22/path.git` or `user@host:path.git`.
fn host_and_path(address: &str) -> String {
    let address = address.strip_suffix(".git").unwrap_or(address);
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let (host, after) = host.split_once(':').unwrap_or((host, ""));
    let start = if after.parse::<u16>().is_ok() { "" } else { after };
    let parts: Vec<_> = [host, start, path].into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_has_many_spellings() {
        let expected = SourceAddress {
            kind: SourceKind::Url,
            package: "github.com/acme/infra".into(),
            subdir: "modules/Net".into(),
            reference: Some("release/v1".into()),
        };
        for source in [
            "github.com/acme/infra//modules/Net?ref=release/v1",
            "github.com/Acme/infra/modules/Net?ref=release%2Fv1",
            "git@github.com:acme/infra.git//modules/Net/?ref=release/v1",
            "git::git@github.com:acme/infra//modules/Net?ref=release/v1",
            "git::https://user:word@github.com/acme/infra.git//modules/Net?depth=1&ref=release/v1",
            "git::ssh://git@github.com:22/acme/infra.git?ref=release/v1//modules/Net",
        ] {
            assert_eq!(SourceAddress::parse(source).as_ref(), Some(&expected), "{source}");
        }
    }

    #[test]
    fn the_public_registries_are_one() {
        for (source, package) in [
            ("Acme/net/aws//sub", "acme/net/aws"),
            ("registry.terraform.io/acme/net/aws//sub", "acme/net/aws"),
            ("registry.opentofu.org/acme/net/aws//sub", "acme/net/aws"),
            ("tfr:///acme/net/aws//sub?version=1.0.0", "acme/net/aws"),
            ("app.terraform.io/acme/net/aws//sub", "app.terraform.io/acme/net/aws"),
        ] {
            let address = SourceAddress::parse(source).unwrap();
            assert_eq!(address.kind, SourceKind::Registry, "{source}");
            assert_eq!((address.package.as_str(), address.subdir.as_str()), (package, "sub"));
        }
        assert_eq!(SourceAddress::parse("../net"), None);
    }
}
