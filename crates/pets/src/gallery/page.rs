//! Recognising the address of a pet's page in a gallery. The page itself is never fetched.

use percent_encoding::percent_decode_str;
use url::Url;

use super::listing::is_slug;
use super::{Galleries, Gallery};
use crate::workshop::install::name::has_file_ending;

/// The places under which the galleries have their pages.
const SITES: [(Gallery, &str); 5] = [
    (Gallery::Petdex, "petdex.dev"),
    (Gallery::Petdex, "petdex.crafter.run"),
    (Gallery::CodexPets, "codex-pets.net"),
    (Gallery::Codexpet, "codexpet.top"),
    (Gallery::Codexpet, "github.com/legeling/awesome-codex-pet/tree/main"),
];

impl Galleries {
    /// The gallery and the slug of the pet whose page has this address. A mirror in the settings
    /// counts as its gallery's site.
    pub fn page(&self, address: &str) -> Option<(Gallery, String)> {
        let url = Url::parse(address.trim()).ok()?;
        let mirrors = self.enabled().filter_map(|it| Some((it, place(&self.site(it).ok()?)?)));
        let mut sites = SITES.into_iter().map(|(it, site)| (it, site.to_owned())).chain(mirrors);
        sites.find_map(|(gallery, site)| Some((gallery, slug_on(&site, &url)?)))
    }
}

/// An address's host, port and path.
fn place(url: &Url) -> Option<String> {
    let host = url.host_str()?.trim_start_matches("www.");
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("{host}{port}{}", url.path().trim_end_matches('/')))
}

/// The slug in the address of a pet's page on this site. codex-pets has its route after the `#`.
fn slug_on(site: &str, url: &Url) -> Option<String> {
    let place = place(url)?;
    let path = place.strip_prefix(site).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    let in_fragment = || slug_in(url.fragment()?.split('?').next()?);
    in_fragment().or_else(|| slug_in(path))
}

/// The slug in a route such as `/pets/boba` or `/zh/pets/boba`.
fn slug_in(route: &str) -> Option<String> {
    let is_language = |part: &str| part.split('-').next().is_some_and(|code| code.len() == 2);
    let (kind, slug) = match route.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
        [kind, slug] => (kind, slug),
        [language, kind, slug] if is_language(language) => (kind, slug),
        _ => return None,
    };
    let slug = percent_decode_str(slug).decode_utf8().ok()?;
    let is_page = ["pets", "share", "install"].contains(&kind) && !has_file_ending(&slug);
    (is_page && is_slug(&slug)).then(|| slug.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gallery::Location;

    #[test]
    fn a_pets_page_is_told_from_files_and_other_pages() {
        let locations =
            [Location::At("https://mirror.test/p/".into()), Location::Off, Location::Off];
        let galleries = Galleries::new("cache".as_ref(), &locations);
        let name = |address: &str| {
            let page = galleries.page(&format!("https://{address}"));
            page.map(|(gallery, slug)| format!("{}:{slug}", gallery.name()))
        };
        for (address, pet) in [
            ("petdex.dev/pets/boba", "petdex:boba"),
            ("www.petdex.dev/zh/pets/boba/?ref=x#install", "petdex:boba"),
            ("petdex.crafter.run/install/boba", "petdex:boba"),
            ("mirror.test/p/pets/%E7%8E%B2", "petdex:玲"),
            ("codex-pets.net/#/pets/cat?comment=1", "codex-pets:cat"),
            ("codex-pets.net/share/dog#/pets/cat", "codex-pets:cat"),
            ("codex-pets.net/share/cat", "codex-pets:cat"),
            ("codexpet.top/pets/rei--cy", "codexpet:rei--cy"),
            ("github.com/legeling/awesome-codex-pet/tree/main/pets/rei--cy", "codexpet:rei--cy"),
        ] {
            assert_eq!(name(address).as_deref(), Some(pet), "{address}");
        }
        for address in [
            "petdex.dev/",
            "petdex.dev/collections/cats",
            "petdex.dev/pets/boba.zip",
            "petdex.dev.test/pets/boba",
            "petdex.dev@other.test/pets/boba",
            "assets.petdex.dev/pets/boba/sprite.webp",
            "codex-pets.net/api/pets/cat",
            "codex-pets.net/#/pets/a%2Fb",
            "mirror.test/pets/boba",
        ] {
            assert_eq!(name(address), None, "{address}");
        }
    }
}
