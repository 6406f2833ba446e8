//! The client for codex-pets.net. The site does the searching, and answers in pages.

use serde_json::Value;
use url::Url;

use super::http::{Fetched, HttpClient, none_if_missing};
use super::listing::{
    GalleryListing, GalleryReply, ListingFiles, PreviewLink, is_slug, rows, text,
};
use super::{Gallery, address};
use crate::pet::manifest::whole;

pub const ADDRESS: &str = "https://codex-pets.net";
const MAX_PAGES: i32 = 10;

/// Asks the site for the pets that match one word.
pub fn ask(client: &HttpClient, site: &Url, word: &str) -> anyhow::Result<GalleryReply> {
    let pets = address::below(site, ["api", "pets"]);
    let mut reply = GalleryReply::default();
    for page in 1..=MAX_PAGES {
        let mut url = pets.clone();
        let query = [("q", word), ("sort", "popular"), ("pageSize", "50")];
        url.query_pairs_mut().extend_pairs(query).append_pair("page", &page.to_string());
        let Fetched { url, content } = client.json(&url)?;
        let rows = rows(&content, &url)?;
        reply.take(rows, |row| listing(row, &url));
        if rows.is_empty() || whole(&content["totalPages"]).is_some_and(|last| page >= last) {
            return Ok(reply);
        }
    }
    reply.is_partial = true;
    // A pet named with a common word may be beyond the pages that we read, so ask for it by name.
    if is_slug(word) && reply.listings.iter().all(|listing| listing.slug != word) {
        reply.listings.extend(ask_for(client, site, word)?);
    }
    Ok(reply)
}

/// Asks the site for one pet. Unlike the pet's own address, this one does not count as a view.
pub fn ask_for(
    client: &HttpClient,
    site: &Url,
    slug: &str,
) -> anyhow::Result<Option<GalleryListing>> {
    let url = address::below(site, ["api", "pets", slug, "share-data"]);
    let answer = none_if_missing(client.json(&url))?;
    Ok(answer.and_then(|Fetched { url, content }| listing(&content["pet"], &url)))
}

fn listing(row: &Value, source: &Url) -> Option<GalleryListing> {
    let link = |key| address::follow(source, text(row, &[key])?).ok();
    let files = ListingFiles::Zip(link("downloadUrl")?);
    let listing = GalleryListing::read(Gallery::CodexPets, text(row, &["id"])?, row, files)?;
    let preview = [("posterUrl", false), ("spritesheetUrl", true)]
        .into_iter()
        .find_map(|(key, is_sheet)| Some(PreviewLink { url: link(key)?, is_sheet }));
    Some(GalleryListing { preview, ..listing })
}
