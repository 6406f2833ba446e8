//! Searching the galleries as the user types. Each is asked separately, so a slow one delays no
//! other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::model::text::one_line;
use deskimp_pets::gallery::{
    CachePolicy, Galleries, Gallery, GalleryListing, GalleryReport, split_gallery,
};

use super::loader::{self, LoadKey, Loader};

/// How long typing must pause before a search starts.
const PAUSE: Duration = Duration::from_millis(250);

/// A gallery that could not be reached, and why.
#[derive(Clone)]
pub struct Outage {
    pub gallery: Gallery,
    pub cause: String,
    /// Whether its pets are listed from the cache instead.
    pub is_cached: bool,
}

/// One gallery's results for a search.
struct GalleryResults {
    listings: Vec<Arc<GalleryListing>>,
    outage: Option<Outage>,
    is_partial: bool,
}

/// The results of all the galleries that have answered so far.
#[derive(Default)]
pub struct MergedResults {
    pub listings: Vec<Arc<GalleryListing>>,
    pub outages: Vec<Outage>,
    pub is_partial: bool,
    /// How many galleries were asked.
    pub asked: usize,
}

/// The state of the search on the Galleries page.
pub struct GallerySearch {
    pub galleries: Arc<Galleries>,
    pub results: MergedResults,
    pub is_searching: bool,
    words: String,
    typed_at: Option<Instant>,
    attempt: u32,
    answers: Loader<Arc<GalleryResults>>,
    /// The keys of the galleries' results that were merged into `results`.
    merged: Vec<LoadKey>,
}

impl GallerySearch {
    pub fn new(galleries: Galleries) -> Self {
        Self {
            galleries: Arc::new(galleries),
            results: MergedResults::default(),
            is_searching: true,
            words: String::new(),
            typed_at: None,
            attempt: 0,
            answers: Loader::new(2 * Gallery::ALL.len(), 2 * Gallery::ALL.len()),
            merged: Vec::new(),
        }
    }

    /// Makes the next update search again.
    pub fn retry(&mut self) {
        self.attempt += 1;
    }

    /// Searches for `typed`, and returns whether the results have changed. The old results stay
    /// until there are new ones.
    pub fn update(&mut self, ctx: &egui::Context, typed: &str) -> bool {
        if typed.trim() != self.words {
            (self.words, self.typed_at) = (typed.trim().to_owned(), Some(Instant::now()));
        }
        if let Some(rest) = self.typed_at.and_then(|at| PAUSE.checked_sub(at.elapsed())) {
            ctx.request_repaint_after(rest);
            self.is_searching = true;
            return false;
        }
        let words = self.galleries.search_words(&self.words);
        let (only, words) = split_gallery(&words);
        let is_asked = |&gallery: &Gallery| only.is_none_or(|only| only == gallery);
        let asked: Vec<_> = self.galleries.enabled().filter(is_asked).collect();
        let (mut keys, mut answers) = (Vec::new(), Vec::new());
        for &gallery in &asked {
            let key = loader::key((gallery, words, self.attempt));
            let (galleries, words) = (Arc::clone(&self.galleries), words.to_owned());
            let job =
                move |_: loader::IsWanted| Some(Arc::new(search_one(&galleries, gallery, &words)));
            if let Some(answer) = self.answers.get(key, job) {
                keys.push(key);
                answers.push(Arc::clone(answer));
            }
        }
        self.answers.end_frame(ctx);
        self.is_searching = answers.len() < asked.len();
        if keys == self.merged || (answers.is_empty() && self.is_searching) {
            return false;
        }
        // Interleave the galleries' results, each with its best first.
        let longest = answers.iter().map(|answer| answer.listings.len()).max().unwrap_or(0);
        let turn = |index| answers.iter().filter_map(move |answer| answer.listings.get(index));
        self.results = MergedResults {
            listings: (0..longest).flat_map(turn).cloned().collect(),
            outages: answers.iter().filter_map(|answer| answer.outage.clone()).collect(),
            is_partial: answers.iter().any(|answer| answer.is_partial),
            asked: asked.len(),
        };
        self.merged = keys;
        true
    }
}

fn search_one(galleries: &Galleries, gallery: Gallery, words: &str) -> GalleryResults {
    let outage =
        |cause: &str, is_cached| Outage { gallery, cause: one_line(cause, 300), is_cached };
    match galleries.search(&format!("{}:{words}", gallery.name()), CachePolicy::Recent) {
        Ok(found) => {
            let has_failed = |report: &&GalleryReport| !report.was_searched || report.age.is_some();
            let mut failures = found.reports.iter().filter(has_failed);
            GalleryResults {
                outage: failures.find_map(|it| Some(outage(it.problem.as_ref()?, it.was_searched))),
                is_partial: found.reports.iter().any(|report| report.is_partial),
                listings: found.listings.into_iter().map(Arc::new).collect(),
            }
        }
        Err(error) => {
            let outage = Some(outage(&format!("{error:#}"), false));
            GalleryResults { listings: Vec::new(), outage, is_partial: false }
        }
    }
}
