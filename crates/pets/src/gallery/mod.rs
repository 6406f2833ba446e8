//! Finding pets in the public galleries, and downloading them. Nothing else uses the network.
//!
//! If one gallery fails, the others are still used, and an unreadable row is skipped. Everything
//! that a gallery sends is untrusted.

mod address;
mod codex_pets;
mod codexpet;
mod download;
mod http;
mod index;
mod listing;
mod page;
mod petdex;
mod query;
mod search;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Context;
pub use deskimp_core::settings::galleries::{Gallery, Location};
pub use download::{Download, DownloadContent, is_remote};
use http::HttpClient;
pub use http::{Cancelled, DownloadProgress, ProgressCallback};
pub use listing::{GalleryListing, PreviewLink};
pub use search::{CachePolicy, GalleryReport, SearchResults, split_gallery};
use url::Url;

/// If this environment variable is set, only galleries with an address in the settings are used.
const NO_DEFAULTS: &str = "DESKIMP_NO_DEFAULT_GALLERIES";

/// The client for all the galleries that are turned on.
pub struct Galleries {
    /// How long a server may be silent. A slow server that keeps sending may take much longer.
    pub timeout: Duration,
    cache: PathBuf,
    /// The address of each gallery that is turned on.
    addresses: Vec<(Gallery, String)>,
    client: OnceLock<HttpClient>,
}

impl Galleries {
    /// `locations` are in the order of [`Gallery::ALL`].
    pub fn new(cache: &Path, locations: &[Location; 3]) -> Self {
        let has_defaults = std::env::var_os(NO_DEFAULTS).is_none_or(|value| value.is_empty());
        let address = |(gallery, location): (Gallery, &Location)| match location {
            Location::At(address) => Some((gallery, address.clone())),
            Location::Standard if has_defaults => Some((gallery, standard_address(gallery).into())),
            Location::Standard | Location::Off => None,
        };
        Self {
            timeout: Duration::from_secs(20),
            cache: cache.join("galleries"),
            addresses: Gallery::ALL.into_iter().zip(locations).filter_map(address).collect(),
            client: OnceLock::new(),
        }
    }

    /// The galleries that are turned on.
    pub fn enabled(&self) -> impl Iterator<Item = Gallery> {
        self.addresses.iter().map(|(gallery, _)| *gallery)
    }

    /// A gallery's address. It fails if the gallery is off or its address is not allowed.
    fn site(&self, gallery: Gallery) -> anyhow::Result<Url> {
        let (name, setting) = (gallery.name(), gallery.setting());
        let (_, address) = self
            .addresses
            .iter()
            .find(|(own, _)| *own == gallery)
            .with_context(|| format!("{name} is turned off; see {setting} in config.toml"))?;
        address::parse(address).with_context(|| format!("{setting} in config.toml"))
    }

    fn client(&self) -> &HttpClient {
        self.client.get_or_init(|| HttpClient::new(self.timeout))
    }

    fn client_for(&self, gallery: Gallery, site: &Url) -> HttpClient {
        match gallery {
            // A mirror of petdex may want a referrer, as petdex does.
            Gallery::Petdex => self.client().referred_by(site),
            _ => self.client().clone(),
        }
    }
}

fn standard_address(gallery: Gallery) -> &'static str {
    match gallery {
        Gallery::Petdex => petdex::ADDRESS,
        Gallery::CodexPets => codex_pets::ADDRESS,
        Gallery::Codexpet => codexpet::ADDRESS,
    }
}
