//! Downloading a pet by its address or its name in a gallery. `workshop` validates the bytes.

use std::fs;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use anyhow::{Context, anyhow, bail};
use deskimp_core::model::text::one_line;
use deskimp_os::text_file;
use percent_encoding::percent_decode_str;
use tempfile::SpooledTempFile;
use url::Url;

use super::address::{self, shown};
use super::codexpet::Checksums;
use super::http::{FetchLimit, Fetched, HttpClient, ProgressCallback, none_if_missing};
use super::listing::ListingFiles;
use super::query::SearchQuery;
use super::{CachePolicy, Galleries, Gallery, GalleryListing, GalleryReport, codex_pets, petdex};
use crate::pet::folder::{SHEET_NAMES, relative_inside};
use crate::pet::{ManifestFile, manifest, sheet};

const MANIFEST: FetchLimit = FetchLimit::file(manifest::MAX_BYTES);
const SHEET: FetchLimit = FetchLimit::file(sheet::MAX_BYTES);
const ZIP: FetchLimit = FetchLimit::file(2 * sheet::MAX_BYTES);
/// An address that the user gives may be of a whole repository.
const ANY_FILE: FetchLimit = FetchLimit::file(1 << 30);
const THUMBNAIL: FetchLimit = FetchLimit::file(1 << 20);
/// A download that grows past this many bytes moves from memory to a temporary file.
const MAX_IN_MEMORY: usize = 8 << 20;

/// A downloaded pet that has not been validated yet.
pub struct Download {
    /// The pet's install name or address, for messages.
    pub origin: String,
    /// The decoded parts of the address's path, if it was given by address.
    pub path: Vec<String>,
    pub listing: Option<GalleryListing>,
    pub content: DownloadContent,
    /// Problems that did not stop the download.
    pub warnings: Vec<String>,
}

/// The bytes of a downloaded pet.
pub enum DownloadContent {
    /// A zip or a bare sheet.
    File(SpooledTempFile),
    Pair {
        manifest: Vec<u8>,
        sheet: Vec<u8>,
    },
}

/// Whether `source` is an address or could be a gallery's name for a pet, rather than a path.
pub fn is_remote(source: &str) -> bool {
    // A name with a dot counts as a file, unless a gallery's name comes before it.
    let is_name = source.contains(':') || !source.contains('.');
    source.contains("://")
        || (is_name && !source.trim().is_empty() && !source.contains(['/', '\\', '~']))
}

impl Galleries {
    /// Downloads a pet. `source` is the address of its page in a gallery, a zip, a sheet or a
    /// `pet.json`; or `boba`; or `petdex:boba`.
    pub fn download(
        &self,
        source: &str,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Download> {
        let (listing, warnings) = match self.page(source) {
            Some((gallery, slug)) => self.resolve_page(gallery, &slug)?,
            None if source.contains("://") => {
                return self.download_address(&address::parse(source)?, on_progress);
            }
            None => self.resolve(source.trim())?,
        };
        let mut download = self.download_listing(&listing, on_progress)?;
        download.warnings.extend(warnings);
        Ok(download)
    }

    /// Downloads a pet that a search found.
    pub fn download_listing(
        &self,
        listing: &GalleryListing,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Download> {
        let (origin, mut warnings) = (listing.install_name(), Vec::new());
        let content = self.content(listing, on_progress, &mut warnings).context(origin.clone())?;
        Ok(Download { origin, path: Vec::new(), listing: Some(listing.clone()), content, warnings })
    }

    /// Downloads the bytes of the picture that [`GalleryListing::preview`] names.
    pub fn download_preview(
        &self,
        listing: &GalleryListing,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Vec<u8>> {
        let preview = listing.preview.as_ref().context("it has no preview")?;
        let client = self.client_for(listing.gallery, &self.site(listing.gallery)?);
        Ok(client.get(&preview.url, SHEET, on_progress)?.content)
    }

    /// Downloads [`GalleryListing::thumbnail`]. `None` if the gallery has not made one.
    pub fn download_thumbnail(
        &self,
        listing: &GalleryListing,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(url) = &listing.thumbnail else { return Ok(None) };
        let client = self.client_for(listing.gallery, &self.site(listing.gallery)?);
        Ok(none_if_missing(client.get(url, THUMBNAIL, on_progress))?.map(|file| file.content))
    }

    /// An empty place for a download. It leaves nothing behind, even if the process is killed.
    fn spool(&self) -> SpooledTempFile {
        // If the folder can't be made, only a download that needs it fails.
        let _ = fs::create_dir_all(&self.cache);
        SpooledTempFile::new_in(MAX_IN_MEMORY, &self.cache)
    }

    fn download_address(
        &self,
        given: &Url,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Download> {
        let origin = shown(given);
        let petdex = self.site(Gallery::Petdex).ok().filter(|site| site.origin() == given.origin());
        let client = match &petdex {
            Some(site) => self.client_for(Gallery::Petdex, site),
            None => self.client().clone(),
        };
        let Fetched { url, content: mut file } =
            client.get_into(self.spool(), given, ANY_FILE, on_progress)?;
        let mut start = Vec::new();
        file.rewind()?;
        (&mut file).take(manifest::MAX_BYTES + 1).read_to_end(&mut start)?;
        let text = text_file::decode(&start[..start.len().min(1024)]).content;
        let content = match text.trim_start().chars().next() {
            Some('<') => bail!(
                "{origin}: it is a web page; give the address of one pet's page in a gallery, or of \
                 a zip, a sheet or a pet.json"
            ),
            // A manifest may start with a comment.
            Some('{' | '/') => {
                let manifest = Fetched { url, content: start };
                let is_petdexs = petdex.is_some() || petdex::referer_for(given).is_some();
                let other_names: &[_] = if is_petdexs { &petdex::SHEET_NAMES } else { &[] };
                let sheet = sheet_beside(&client, given, &manifest, other_names, on_progress);
                let sheet = sheet.context(origin.clone())?;
                DownloadContent::Pair { manifest: manifest.content, sheet }
            }
            _ => DownloadContent::File(file),
        };
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let path = given.path().split('/').map(decoded).collect();
        Ok(Download { origin, path, listing: None, content, warnings: Vec::new() })
    }

    fn content(
        &self,
        listing: &GalleryListing,
        on_progress: ProgressCallback,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<DownloadContent> {
        let site = self.site(listing.gallery)?;
        let client = self.client_for(listing.gallery, &site);
        let (manifest, sheet) = match &listing.files {
            ListingFiles::Zip(url) => {
                let zip = client.get_into(self.spool(), url, ZIP, on_progress)?;
                return Ok(DownloadContent::File(zip.content));
            }
            ListingFiles::Pair { manifest, sheet } => (manifest, sheet),
        };
        // The manifest is too small to be worth reporting progress for.
        let manifest = client.get(manifest, MANIFEST, &mut |_| ControlFlow::Continue(()))?.content;
        let sheet = client.get(sheet, SHEET, on_progress)?.content;
        if listing.gallery == Gallery::Codexpet {
            match Checksums::fetch(&client, &site, &listing.slug)? {
                Some(checksums) => checksums.verify(&manifest, &sheet)?,
                None => warnings.push("codexpet lists no checksum for this pet".into()),
            }
        }
        Ok(DownloadContent::Pair { manifest, sheet })
    }

    /// As [`Self::resolve`], for the pet of a page. codex-pets leaves some pets that have a page out
    /// of its search, so it is asked for that pet alone.
    fn resolve_page(
        &self,
        gallery: Gallery,
        slug: &str,
    ) -> anyhow::Result<(GalleryListing, Vec<String>)> {
        if gallery == Gallery::CodexPets
            && let Some(listing) = codex_pets::ask_for(self.client(), &self.site(gallery)?, slug)?
        {
            return Ok((listing, Vec::new()));
        }
        self.resolve(&format!("{}:{slug}", gallery.name()))
    }

    /// Finds the one pet with this name. Also returns the problems of the galleries that were
    /// asked.
    fn resolve(&self, typed: &str) -> anyhow::Result<(GalleryListing, Vec<String>)> {
        let (only, name) = match typed.split_once(':') {
            Some((gallery, name)) => (Some(gallery_named(gallery)?), name.trim()),
            None => (None, typed),
        };
        if name.is_empty() {
            bail!("a pet's name must follow the colon; `deskimp search` lists them");
        }
        let query = SearchQuery::new(name);
        let typed = one_line(typed, 100);
        let cannot_look = format!("cannot look for {typed:?} in the galleries");
        let (mut known, mut reports) =
            self.query_galleries(only, &query, CachePolicy::Recent).context(cannot_look.clone())?;
        // The pet may be newer than the cached index, so ask the galleries again.
        let is_unasked = |report: &GalleryReport| report.age.is_some() && report.problem.is_none();
        if named(&known, name, only).is_empty() && reports.iter().any(is_unasked) {
            (known, reports) = self.query_galleries(only, &query, CachePolicy::Latest)?;
        }
        let problems: Vec<_> = reports
            .iter()
            .filter_map(|report| {
                Some(format!("{}: {}", report.gallery.name(), report.problem.as_ref()?))
            })
            .collect();
        let complaint = match &named(&known, name, only)[..] {
            [listing] => return Ok(((*listing).clone(), problems)),
            [] if reports.iter().all(|report| !report.was_searched) => cannot_look,
            [] => match &query.near_misses(known.iter().flatten())[..] {
                [] => format!("found no pet named {typed:?}; try `deskimp search`"),
                near => format!("found no pet named {typed:?}; did you mean {}?", near.join(", ")),
            },
            several => {
                let choices: String = several.iter().map(|listing| choice(listing)).collect();
                format!("several pets are named {typed:?}; install one of these:{choices}")
            }
        };
        Err(anyhow!([complaint].into_iter().chain(problems).collect::<Vec<_>>().join("\n")))
    }
}

fn gallery_named(name: &str) -> anyhow::Result<Gallery> {
    Gallery::named(name).with_context(|| {
        let names = Gallery::ALL.map(Gallery::name).join(", ");
        format!("there is no gallery named {:?}; there are {names}", one_line(name, 40))
    })
}

/// The pets whose slug is `name`, with or without its author.
fn named<'a>(
    known: &'a [Vec<GalleryListing>],
    name: &str,
    only: Option<Gallery>,
) -> Vec<&'a GalleryListing> {
    let pets = known.iter().flatten();
    // An exact `gallery:slug` always selects that pet, even if others have similar names.
    if let Some(exact) = pets.clone().find(|pet| only.is_some() && pet.slug == name) {
        return vec![exact];
    }
    let name = name.to_lowercase();
    let has_name = |pet: &&GalleryListing| {
        [&pet.slug, pet.short_slug()].iter().any(|own| own.to_lowercase() == name)
    };
    pets.filter(has_name).collect()
}

/// One line of the message that asks which of several pets was meant.
fn choice(listing: &GalleryListing) -> String {
    let author = listing.author.as_ref().map(|author| format!(", by {author}")).unwrap_or_default();
    format!("\n  {}  {}{author}", listing.install_name(), listing.display_name)
}

/// Downloads a manifest's sheet. It looks beside the given address first, since a redirect often
/// leads to a file store where the sheet is somewhere else.
fn sheet_beside(
    client: &HttpClient,
    given: &Url,
    file: &Fetched<Vec<u8>>,
    other_names: &[&str],
    on_progress: ProgressCallback,
) -> anyhow::Result<Vec<u8>> {
    if file.content.len() as u64 > manifest::MAX_BYTES {
        bail!(text_file::too_large(manifest::MAX_BYTES));
    }
    let manifest = ManifestFile::decode(&file.content)
        .map_err(|cause| anyhow!("{cause}; check the address"))?
        .manifest;
    let declared = manifest.sheet_path().map(|written| {
        relative_inside(written).with_context(|| {
            format!(
                "its sheet {:?} is outside its folder; install the sheet itself",
                one_line(written, 100)
            )
        })
    });
    let usual = SHEET_NAMES.iter().chain(other_names).map(Into::into);
    let paths: Vec<_> = declared.transpose()?.into_iter().chain(usual).collect();
    let mut tried = Vec::new();
    for folder in [given.join(".")?, file.url.join(".")?] {
        for path in &paths {
            let url = address::below(&folder, path.iter().filter_map(|part| part.to_str()));
            if tried.contains(&url) {
                continue;
            }
            if let Some(sheet) = none_if_missing(client.get(&url, SHEET, on_progress))? {
                return Ok(sheet.content);
            }
            tried.push(url);
        }
    }
    bail!("its sheet is not at {}; install the pet's zip or sheet instead", shown(&tried[0]))
}
