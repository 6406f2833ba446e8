//! `search`, and the downloading that `install` does.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::ensure;
use deskimp_core::model::text::one_line;
use deskimp_core::settings::Settings;
use deskimp_os::paths::Paths;
use deskimp_os::terminal::say;
use deskimp_pets::gallery::{
    CachePolicy, Download, DownloadProgress, Galleries, GalleryListing, GalleryReport,
    SearchResults,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use crate::storage::settings_file;

/// The arguments of `deskimp search`.
#[derive(clap::Args)]
pub struct SearchArguments {
    /// Each must be in the pet's name, author, tags or description; none lists every pet.
    /// A gallery in front, as in petdex:cat, searches that one alone
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The most pets to print
    #[arg(long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// Use only what earlier searches cached, however old
    #[arg(long, conflicts_with = "refresh")]
    offline: bool,
    /// Ask the galleries even if the cache is under an hour old
    #[arg(long)]
    refresh: bool,
}

pub fn run(out: &mut impl Write, paths: &Paths, search: &SearchArguments) -> anyhow::Result<()> {
    let policy = match (search.offline, search.refresh) {
        (true, _) => CachePolicy::Offline,
        (_, true) => CachePolicy::Latest,
        _ => CachePolicy::Recent,
    };
    let galleries = galleries(paths)?;
    let spinner = spinner("Searching");
    let SearchResults { listings, reports, near_misses } =
        galleries.search(&galleries.search_words(&search.words.join(" ")), policy)?;
    drop(spinner);

    let shown = &listings[..listings.len().min(search.limit.get())];
    if search.json {
        let found = json!({
            "pets": shown.iter().map(listing_json).collect::<Vec<_>>(),
            "total": listings.len(),
            "galleries": reports.iter().map(report_json).collect::<Vec<_>>(),
        });
        writeln!(out, "{found:#}")?;
    } else {
        print_table(out, shown)?;
    }
    reports.iter().filter_map(remark).for_each(say);
    ensure!(reports.iter().any(|report| report.was_searched), "no gallery could be searched");
    match shown {
        _ if search.json => {}
        [] if near_misses.is_empty() => say("No pet matches."),
        [] => say(format!("No pet matches. Did you mean {}?", near_misses.join(", "))),
        [first, ..] => {
            if shown.len() < listings.len() {
                say(format!(
                    "These are {} of {}; --limit shows more.",
                    shown.len(),
                    listings.len()
                ));
            }
            say(format!("To get one: deskimp install {}", first.install_name()));
        }
    }
    Ok(())
}

/// Downloads a pet, with a progress bar if standard error is a terminal.
pub fn download(paths: &Paths, source: &str) -> anyhow::Result<Download> {
    let galleries = galleries(paths)?;
    let bar = spinner("Looking for the pet");
    let with_total =
        ProgressStyle::with_template("{bytes:>10} of {total_bytes} {wide_bar} {eta:>3}")?;
    let without_total = ProgressStyle::with_template("{bytes:>10} {spinner}")?;
    let download = galleries.download(source, &mut |DownloadProgress { done, total }| {
        bar.set_position(done);
        if done == 0 {
            bar.set_length(total.unwrap_or_default());
            bar.set_style(if total.is_some() { &with_total } else { &without_total }.clone());
        }
        ControlFlow::Continue(())
    })?;
    drop(bar);
    download.warnings.iter().for_each(say);
    Ok(download)
}

/// The galleries in the settings. It fails if they can't be read, since they may turn a gallery
/// off.
fn galleries(paths: &Paths) -> anyhow::Result<Galleries> {
    let parsed = settings_file::read(&paths.config_file(), &Settings::default());
    ensure!(!parsed.is_unreadable, "{}", parsed.problems.concat());
    super::pets::warn_of_settings(&parsed.problems);
    Ok(Galleries::new(&paths.cache, &parsed.settings.galleries))
}

fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn print_table(out: &mut impl Write, listings: &[GalleryListing]) -> io::Result<()> {
    let names: Vec<_> = listings.iter().map(GalleryListing::install_name).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
    for (name, GalleryListing { display_name, author, license, .. }) in names.iter().zip(listings) {
        let author = author.as_ref().map(|author| format!(", by {author}"));
        let license = license.as_ref().map(|license| format!(" ({})", one_line(license, 60)));
        let [author, license] = [author, license].map(Option::unwrap_or_default);
        writeln!(out, "{name:width$}  {display_name}{author}{license}")?;
    }
    Ok(())
}

/// A line about a gallery that failed, was cached or has more results.
fn remark(report: &GalleryReport) -> Option<String> {
    let age = report.age.map(|age| format!("using what was cached {}", ago(age)));
    let partial = report.is_partial.then(|| "it may have more that match".to_owned());
    let parts: Vec<_> = [report.problem.clone(), age, partial].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("{}: {}", report.gallery.name(), parts.join("; ")))
}

fn ago(age: Duration) -> String {
    let counts = [("day", 86400), ("hour", 3600), ("minute", 60)]
        .map(|(unit, seconds)| (unit, age.as_secs() / seconds));
    match counts.into_iter().find(|(_, count)| *count > 0) {
        Some((unit, 1)) => format!("1 {unit} ago"),
        Some((unit, count)) => format!("{count} {unit}s ago"),
        None => "a moment ago".into(),
    }
}

fn listing_json(listing: &GalleryListing) -> Value {
    json!({
        "name": listing.install_name(),
        "gallery": listing.gallery,
        "display_name": listing.display_name,
        "description": listing.description,
        "author": listing.author,
        "license": listing.license,
        "version": listing.version,
        "preview": listing.preview,
        "thumbnail": listing.thumbnail,
    })
}

fn report_json(report: &GalleryReport) -> Value {
    json!({
        "name": report.gallery,
        "searched": report.was_searched,
        "cache_age_seconds": report.age.map(|age| age.as_secs()),
        "partial": report.is_partial,
        "problem": report.problem,
    })
}
