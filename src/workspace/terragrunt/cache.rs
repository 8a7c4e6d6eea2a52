//! Terragrunt's copy of a unit's source: `.terragrunt-cache/HASH OF UNIT/HASH OF SOURCE/`.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use sha1::{Digest, Sha1};

use crate::workspace::data_dir::TERRAGRUNT_CACHE;
use crate::workspace::reader::read_text;

/// For a remote source, it holds the hash of the query.
const VERSION_FILE: &str = ".terragrunt-source-version";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// What tffix can tell of the copy that it is looking for.
pub(super) struct Wanted {
    /// The source, up to its `//` or `?`.
    pub package: Option<String>,
    pub query: Option<String>,
    pub subdir: PathBuf,
}

impl Wanted {
    pub fn of(source: &str, is_remote: bool) -> Self {
        let (address, query) = source.split_once('?').unwrap_or((source, ""));
        let start = address.find("://").map_or(0, |at| at + "://".len());
        let end = address[start..].find("//").map_or(address.len(), |at| start + at);
        Self {
            package: is_remote.then(|| address[..end].to_owned()),
            query: is_remote.then(|| query.to_owned()),
            subdir: address[end..].trim_start_matches('/').into(),
        }
    }
}

/// The folder that Terraform runs in. Terragrunt respells some sources before it hashes them, so
/// where no hash matches it is the unit's latest copy of that version.
pub(super) fn working_dir(
    unit: &Path,
    download_dir: Option<&Path>,
    wanted: &Wanted,
) -> Option<PathBuf> {
    let by_variable = ["TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD"].iter().find_map(std::env::var_os);
    let elsewhere = by_variable.as_deref().map(Path::new).or(download_dir);
    let elsewhere = elsewhere.map(|dir| unit.join(dir).join(hash(&unit.to_string_lossy())));
    let folders = |dir: PathBuf| dir.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let copies = folders(unit.join(TERRAGRUNT_CACHE)).chain(elsewhere).flat_map(folders);
    let version = wanted.query.as_deref().map(|query| hash(&encoded(query)));
    let is_current = |copy: &PathBuf| {
        let stored = read_text(&copy.join(VERSION_FILE)).ok();
        stored.zip(version.as_ref()).is_none_or(|(stored, wanted)| stored.trim() == wanted)
            && copy.join(&wanted.subdir).is_dir()
    };
    let name = wanted.package.as_deref().map(hash);
    let rank = |copy: &PathBuf| {
        let written = copy.join(VERSION_FILE).metadata().and_then(|it| it.modified()).ok();
        (name.as_ref().is_some_and(|name| copy.ends_with(name)), written, copy.clone())
    };
    copies.filter(is_current).max_by_key(rank)?.join(&wanted.subdir).canonicalize().ok()
}

fn hash(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

/// As Go writes a query: sorted by name, and escaped.
fn encoded(query: &str) -> String {
    let mut pairs = Vec::from_iter(query.split('&').filter_map(|pair| pair.split_once('=')));
    pairs.sort_by_key(|(name, _)| *name);
    let pair = |(name, value): (&str, &str)| {
        format!("{name}={}", percent_encode(&Vec::from_iter(percent_decode_str(value)), ESCAPED))
    };
    Vec::from_iter(pairs.into_iter().map(pair)).join("&")
}
