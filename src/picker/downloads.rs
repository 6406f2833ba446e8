//! Downloading pets from the galleries, each on its own thread.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use deskimp_os::worker::Worker;
use deskimp_pets::gallery::{DownloadProgress, Galleries, GalleryListing};
use deskimp_pets::workshop::collection::Collection;

use super::jobs::PendingInstall;

/// The delay before progress is redrawn. Data arrives far more often than the bar needs drawing.
const REDRAW_AFTER: Duration = Duration::from_millis(50);

/// What a download's thread reports.
enum DownloadEvent {
    Progress(DownloadProgress),
    Ended(anyhow::Result<Box<PendingInstall>>),
}

/// The running downloads and their progress, by install name. Removing one cancels it.
#[derive(Default)]
pub struct Downloads(HashMap<String, (Worker<(), DownloadEvent>, DownloadProgress)>);

impl Downloads {
    pub fn start(
        &mut self,
        ctx: &egui::Context,
        galleries: Arc<Galleries>,
        listing: Arc<GalleryListing>,
    ) {
        let (name, ctx, waker) = (listing.install_name(), ctx.clone(), ctx.clone());
        let wake = move || waker.request_repaint_after(REDRAW_AFTER);
        let worker = Worker::start("download", wake, move |inbox, outbox| {
            let download = galleries.download_listing(&listing, &mut |progress| {
                outbox.send(DownloadEvent::Progress(progress));
                if inbox.is_closing() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let pending = download.and_then(|mut download| {
                let warnings = std::mem::take(&mut download.warnings);
                let collection = Collection::from_download(download)?;
                let pet = collection.main().with_context(|| {
                    let name = listing.install_name();
                    format!("{name} holds several pets; choose with `deskimp install {name}`")
                })?;
                let mut package = collection.package(pet)?;
                package.notes.extend(warnings);
                Ok(Box::new(PendingInstall { package, listed_as: Some(listing.install_name()) }))
            });
            outbox.send(DownloadEvent::Ended(pending));
            ctx.request_repaint();
        });
        self.0.insert(name, (worker.detached(), DownloadProgress { done: 0, total: None }));
    }

    pub fn cancel(&mut self, listing: &GalleryListing) {
        self.0.remove(&listing.install_name());
    }

    pub fn progress(&self, listing: &GalleryListing) -> Option<DownloadProgress> {
        self.0.get(&listing.install_name()).map(|(_, progress)| *progress)
    }

    /// Updates each download's progress, and returns the results of those that have ended.
    pub fn collect(&mut self) -> Vec<anyhow::Result<Box<PendingInstall>>> {
        let mut ended = Vec::new();
        self.0.retain(|_, (worker, progress)| {
            let before = ended.len();
            for event in worker.events().try_iter() {
                match event {
                    DownloadEvent::Progress(now) => *progress = now,
                    DownloadEvent::Ended(result) => ended.push(result),
                }
            }
            ended.len() == before
        });
        ended
    }
}
