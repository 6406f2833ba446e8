//! Searching all the galleries at once, using the cache where it is recent enough.

use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use url::Url;

use super::index::CachedIndex;
use super::listing::GalleryReply;
use super::query::SearchQuery;
use super::{Galleries, Gallery, GalleryListing, codex_pets, codexpet, petdex};

const FRESH_FOR: Duration = Duration::from_secs(60 * 60);

/// When a search uses the cache instead of the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CachePolicy {
    /// Use only the cache, however old.
    Offline,
    /// Use the cache if it is under an hour old.
    Recent,
    /// Ask the galleries, and use the cache only for one that fails.
    Latest,
}

/// The results of searching the galleries.
#[derive(Debug)]
pub struct SearchResults {
    /// The pets that match, the best first.
    pub listings: Vec<GalleryListing>,
    pub reports: Vec<GalleryReport>,
    /// Install names that resemble the search words. It is filled only if nothing matched.
    pub near_misses: Vec<String>,
}

/// How the search of one gallery went.
#[derive(Debug)]
pub struct GalleryReport {
    pub gallery: Gallery,
    /// Whether its pets were searched, online or in the cache.
    pub was_searched: bool,
    /// The age of the cached index, if that was used.
    pub age: Option<Duration>,
    /// Whether it may have more pets that match.
    pub is_partial: bool,
    pub problem: Option<String>,
}

/// Splits text such as `petdex:cat` into the gallery, if it names one, and the search words.
pub fn split_gallery(typed: &str) -> (Option<Gallery>, &str) {
    let named = typed.split_once(':').and_then(|(name, rest)| Some((Gallery::named(name)?, rest)));
    named.map_or((None, typed), |(gallery, rest)| (Some(gallery), rest))
}

impl Galleries {
    /// The words to search for, given what was typed. A page's address becomes its pet's name.
    pub fn search_words(&self, typed: &str) -> String {
        self.page(typed)
            .map_or(typed.into(), |(gallery, slug)| format!("{}:{slug}", gallery.name()))
    }

    /// Finds every pet that has all the words. A prefix such as `petdex:` searches one gallery. It
    /// fails only if every gallery to search is off.
    pub fn search(&self, words: &str, policy: CachePolicy) -> anyhow::Result<SearchResults> {
        let (only, words) = split_gallery(words);
        let query = SearchQuery::new(words);
        let (known, reports) = self.query_galleries(only, &query, policy)?;
        // Pets of equal rank alternate between galleries, and keep each gallery's own order.
        let mut ranked = Vec::new();
        let mut turns = HashMap::new();
        for (rank, pet) in known.iter().flatten().filter_map(|pet| Some((query.rank(pet)?, pet))) {
            let turn = turns.entry((rank, pet.gallery)).or_insert(0);
            *turn += 1;
            ranked.push(((rank, *turn), pet));
        }
        ranked.sort_by_key(|(order, _)| *order);
        let listings: Vec<_> = ranked.into_iter().map(|(_, pet)| pet.clone()).collect();
        let near_misses = if listings.is_empty() {
            query.near_misses(known.iter().flatten())
        } else {
            Vec::new()
        };
        Ok(SearchResults { listings, reports, near_misses })
    }

    /// Asks each gallery, or `only` one, in parallel. Returns each one's known pets and its report.
    pub(super) fn query_galleries(
        &self,
        only: Option<Gallery>,
        query: &SearchQuery,
        policy: CachePolicy,
    ) -> anyhow::Result<(Vec<Vec<GalleryListing>>, Vec<GalleryReport>)> {
        let galleries: Vec<_> = match only {
            Some(gallery) => self.site(gallery).map(|_| vec![gallery])?,
            None => self.enabled().collect(),
        };
        ensure!(!galleries.is_empty(), "every gallery is turned off; see gallery_* in config.toml");
        let query_one = |gallery| {
            let mut report = GalleryReport {
                gallery,
                was_searched: false,
                age: None,
                is_partial: false,
                problem: None,
            };
            let listings = self.listings(query, policy, &mut report).unwrap_or_else(|error| {
                report.problem = Some(format!("{error:#}"));
                Vec::new()
            });
            (listings, report)
        };
        thread::scope(|scope| {
            let workers: Vec<_> =
                galleries.into_iter().map(|one| scope.spawn(move || query_one(one))).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined.collect::<Result<_, _>>().map_err(|_| anyhow!("the search crashed"))
        })
    }

    /// One gallery's pets, from the network or the cache. It fills in `report`.
    fn listings(
        &self,
        query: &SearchQuery,
        policy: CachePolicy,
        report: &mut GalleryReport,
    ) -> anyhow::Result<Vec<GalleryListing>> {
        let gallery = report.gallery;
        let site = self.site(gallery)?;
        let path = self.cache.join(gallery.name()).with_extension("json");
        let mut index = CachedIndex::read(&path, &site);
        let word = if gallery == Gallery::CodexPets { query.longest_word() } else { "" };
        let known = index.coverage(word);
        let is_fresh = known.as_ref().is_some_and(|known| known.was_asked && known.age < FRESH_FOR);
        if policy == CachePolicy::Latest || (policy == CachePolicy::Recent && !is_fresh) {
            match self.ask(gallery, &site, word) {
                Ok(reply) => {
                    (report.was_searched, report.is_partial) = (true, reply.is_partial);
                    let unreadable = reply.unreadable_rows;
                    index.merge(word, reply);
                    report.problem = match index.write(&path) {
                        Err(error) => Some(format!("cannot write {}: {error}", path.display())),
                        Ok(()) => (unreadable > 0)
                            .then(|| format!("left out {unreadable} of its pets as unreadable")),
                    };
                    return Ok(index.listings);
                }
                Err(error) if known.is_none() => return Err(error),
                Err(error) => report.problem = Some(format!("{error:#}")),
            }
        }
        let Some(known) = known else { bail!("nothing of it is cached; search once while online") };
        (report.was_searched, report.is_partial) = (true, known.is_partial);
        report.age = Some(known.age);
        Ok(index.listings)
    }

    fn ask(&self, gallery: Gallery, site: &Url, word: &str) -> anyhow::Result<GalleryReply> {
        let client = &self.client_for(gallery, site);
        let reply = match gallery {
            Gallery::Petdex => petdex::ask(client, site)?,
            Gallery::CodexPets => codex_pets::ask(client, site, word)?,
            Gallery::Codexpet => codexpet::ask(client, site)?,
        };
        // If a gallery changes its format, its unreadable reply must not replace the cache.
        ensure!(
            reply.unreadable_rows == 0 || !reply.listings.is_empty(),
            "none of its pets can be read; check the address, or update deskimp"
        );
        Ok(reply)
    }
}
