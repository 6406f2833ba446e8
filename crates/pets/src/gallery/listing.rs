//! A pet in a gallery, and the helpers that read a row of any gallery's index.

use anyhow::bail;
use deskimp_core::model::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Gallery, address};
use crate::pet::manifest::{field, whole};

const MAX_SLUG_LENGTH: usize = 120;
const MAX_ROWS: usize = 50_000;

/// One pet as a gallery lists it. Its text is safe to print, and its addresses are safe to fetch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GalleryListing {
    pub gallery: Gallery,
    pub slug: String,
    pub display_name: String,
    pub description: Option<String>,
    pub author: Option<String>,
    pub license: Option<String>,
    pub version: Option<i32>,
    pub preview: Option<PreviewLink>,
    /// A small picture of its first frame, where the preview is the whole sheet. It may be missing.
    pub thumbnail: Option<Url>,
    /// Tags, kinds and names in other languages.
    pub(super) keywords: String,
    pub(super) files: ListingFiles,
}

/// The address of a picture of a gallery's pet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviewLink {
    pub url: Url,
    /// Whether it is the whole sheet, because the gallery offers no small picture.
    pub is_sheet: bool,
}

/// The addresses from which a gallery's pet is downloaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum ListingFiles {
    Zip(Url),
    Pair { manifest: Url, sheet: Url },
}

/// The pets that a gallery returned for one search.
#[derive(Default)]
pub(super) struct GalleryReply {
    pub listings: Vec<GalleryListing>,
    pub unreadable_rows: usize,
    /// Whether the gallery has more pages than we read.
    pub is_partial: bool,
}

impl GalleryListing {
    /// Reads a row of any gallery's index. The galleries' fields differ only in their names.
    pub(super) fn read(
        gallery: Gallery,
        slug: &str,
        row: &Value,
        files: ListingFiles,
    ) -> Option<Self> {
        let line = |keys: &[&str], limit| {
            Some(one_line(text(row, keys)?, limit)).filter(|line| !line.is_empty())
        };
        let mut keywords = Vec::new();
        let tags = ["kind", "tags", "primary_category", "collections", "localized_names"];
        for key in tags.into_iter().chain(["ownerHandle", "author_handle"]) {
            match row.get(key) {
                Some(Value::Array(list)) => keywords.extend(list.iter().filter_map(Value::as_str)),
                Some(Value::Object(map)) => keywords.extend(map.values().filter_map(Value::as_str)),
                single => keywords.extend(single.and_then(Value::as_str)),
            }
        }
        is_slug(slug).then(|| Self {
            gallery,
            slug: slug.to_owned(),
            display_name: line(&["displayName", "name"], 60).unwrap_or_else(|| slug.to_owned()),
            description: line(&["description"], 1000),
            author: line(&["submittedBy", "ownerName", "author"], 60),
            license: line(&["license"], 500),
            version: field(row, "spriteVersionNumber").and_then(whole),
            preview: None,
            thumbnail: None,
            keywords: one_line(&keywords.join(" "), 500),
            files,
        })
    }

    /// The name that `deskimp install` takes, such as `petdex:boba`.
    pub fn install_name(&self) -> String {
        format!("{}:{}", self.gallery.name(), self.slug)
    }

    /// The slug without its author. codexpet's slugs are `pet--author`.
    pub(super) fn short_slug(&self) -> &str {
        self.slug.split("--").next().unwrap_or_default()
    }
}

impl GalleryReply {
    /// Adds the pets in these rows. A row that can't be read is counted and left out.
    pub fn take(&mut self, rows: &[Value], read: impl Fn(&Value) -> Option<GalleryListing>) {
        for row in rows {
            match read(row) {
                Some(listing) => self.listings.push(listing),
                None => self.unreadable_rows += 1,
            }
        }
    }
}

/// Whether a name is safe in an address, as a folder's name, and when pasted into a shell.
pub(super) fn is_slug(name: &str) -> bool {
    name.len() <= MAX_SLUG_LENGTH
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// The first of these fields that holds text that is not blank.
pub(super) fn text<'a>(row: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter()
        .filter_map(|key| row.get(key)?.as_str())
        .map(str::trim)
        .find(|text| !text.is_empty())
}

/// The rows of an index, which is either a list of pets or an object with a `pets` list.
pub(super) fn rows<'a>(index: &'a Value, url: &Url) -> anyhow::Result<&'a [Value]> {
    match index.get("pets").unwrap_or(index) {
        Value::Array(rows) if rows.len() <= MAX_ROWS => Ok(rows),
        Value::Array(_) => {
            bail!("{}: it lists over {MAX_ROWS} pets; update deskimp", address::shown(url))
        }
        _ => bail!(
            "{}: it holds no list of pets; check the address, or update deskimp",
            address::shown(url)
        ),
    }
}
