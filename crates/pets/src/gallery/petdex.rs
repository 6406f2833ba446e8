//! The client for petdex, which has one index of every pet, in a compact format or an older one.

use serde_json::Value;
use url::Url;

use super::http::{Fetched, HttpClient, ServerTimeout, none_if_missing};
use super::listing::{GalleryListing, GalleryReply, ListingFiles, PreviewLink, rows, text};
use super::{Gallery, address};

pub const ADDRESS: &str = "https://petdex.dev";
/// The names that petdex gives its pets' sheets, whatever their manifests say.
pub const SHEET_NAMES: [&str; 2] = ["sprite.webp", "sprite.png"];
const MAX_FIELD_LENGTH: usize = 40;

/// The referrer that an address needs if it is one of petdex's, which answers 403 without it.
pub fn referer_for(url: &Url) -> Option<String> {
    let host = url.domain()?;
    (host == "petdex.dev" || host.ends_with(".petdex.dev")).then(|| format!("{ADDRESS}/"))
}

/// Fetches the list of every pet.
pub fn ask(client: &HttpClient, site: &Url) -> anyhow::Result<GalleryReply> {
    let older = address::below(site, ["api", "manifest"]);
    // Try the older index after any failure except a timeout, which is not worth a second wait.
    match client.json(&address::below(&older, ["v2"])).and_then(|index| read(&index)) {
        Ok(reply) if !reply.listings.is_empty() => Ok(reply),
        Err(error) if error.is::<ServerTimeout>() => Err(error),
        compact => match none_if_missing(client.json(&older))? {
            Some(index) => read(&index),
            None => compact,
        },
    }
}

/// Reads an index in either format. In the compact one, a row is a list ordered as in `fields`.
fn read(Fetched { url, content: index }: &Fetched<Value>) -> anyhow::Result<GalleryReply> {
    let base = text(index, &["assetBase"]).map(|base| address::follow(url, base)).transpose()?;
    let base = base.map(|base| address::below(&base, [""]));
    let fields = index["fields"].as_array().map_or(&[][..], Vec::as_slice);
    let mut reply = GalleryReply::default();
    reply.take(rows(index, url)?, |row| match row {
        Value::Array(values) => {
            // Each row gets a copy of the field names, so long names are dropped to save memory.
            let names = fields.iter().map(|name| name.as_str().unwrap_or_default());
            let names = names.map(|name| if name.len() <= MAX_FIELD_LENGTH { name } else { "" });
            listing(&names.zip(values.iter().cloned()).collect(), url, base.as_ref())
        }
        object => listing(object, url, base.as_ref()),
    });
    Ok(reply)
}

fn listing(row: &Value, source: &Url, assets: Option<&Url>) -> Option<GalleryListing> {
    let base = assets.unwrap_or(source);
    let link = |keys: [&str; 2]| address::follow_from(source, base, text(row, &keys)?).ok();
    let sheet = link(["spritesheet", "spritesheetUrl"]);
    let files = match (link(["petJson", "petJsonUrl"]), sheet.clone()) {
        (Some(manifest), Some(sheet)) => ListingFiles::Pair { manifest, sheet },
        _ => ListingFiles::Zip(link(["zip", "zipUrl"])?),
    };
    let listing = GalleryListing::read(Gallery::Petdex, text(row, &["slug"])?, row, files)?;
    // The older index does not say where the files are, but its sheets are on the same host.
    let assets = assets.cloned().or_else(|| sheet.as_ref()?.join("/").ok());
    let path = format!("pets/{}/thumb.webp", listing.slug);
    Some(GalleryListing {
        thumbnail: assets.and_then(|assets| address::follow_from(source, &assets, &path).ok()),
        preview: sheet.map(|url| PreviewLink { url, is_sheet: true }),
        ..listing
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_petdexs_own_hosts_get_its_referrer() {
        let referer = |host| referer_for(&Url::parse(&format!("https://{host}/a")).unwrap());
        assert_eq!(referer("assets.petdex.dev").as_deref(), Some("https://petdex.dev/"));
        assert_eq!([referer("notpetdex.dev"), referer("petdex.dev.test")], [None, None]);
    }

    #[test]
    fn the_older_index_has_thumbnails_too() {
        let file = |name| format!("https://files.test/pets/boba-c8b8801eb785/{name}");
        let row = json!({"slug": "boba", "spritesheetUrl": file("sprite.webp"), "zipUrl": file("zip.zip")});
        let url = Url::parse("https://pets.test/api/manifest").unwrap();
        let reply = read(&Fetched { url, content: json!({"pets": [row]}) }).unwrap();
        let thumbnail = reply.listings[0].thumbnail.as_ref().unwrap();
        assert_eq!(thumbnail.as_str(), "https://files.test/pets/boba/thumb.webp");
    }
}
