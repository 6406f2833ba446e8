//! The part of the pet loader that keeps the frames of projects' pets.

use std::path::Path;
use std::sync::Arc;

use deskimp_core::app::Event;
use deskimp_core::group::WantedPet;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frame_cache;
use deskimp_pets::pet::frames::Frames;
use deskimp_pets::pet::roster::Roster;

use super::message::MessageSender;

/// One version of a pet, and its frames.
pub type Loaded = (Arc<Entry>, Arc<Frames>);

/// The pets that are wanted, each with the last answer that was sent for it.
#[derive(Default)]
pub struct ProjectLoader(Vec<(WantedPet, Option<Result<Loaded, String>>)>);

impl ProjectLoader {
    pub fn set_wanted(&mut self, wanted: Vec<WantedPet>) {
        let before = std::mem::take(&mut self.0);
        for pet in wanted {
            let old = before.iter().find(|(old, _)| old.ticket == pet.ticket);
            self.0.push((pet, old.and_then(|(_, answer)| answer.clone())));
        }
    }

    /// The exact names of the pets that are loaded.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.loaded().map(|(entry, _)| entry.name.as_str())
    }

    /// Loads whatever is new or has changed, and tells the core. Equal pets share their frames, with
    /// each other and with `main`.
    pub fn update(
        &mut self,
        roster: &mut Roster,
        cache: &Path,
        main: Option<&Loaded>,
        sender: &MessageSender,
    ) {
        for index in 0..self.0.len() {
            let (wanted, last) = &self.0[index];
            let answer =
                roster.find(&wanted.name).map(|listing| listing.entry()).and_then(|entry| {
                    let mut known = self.loaded().chain(main);
                    let shared =
                        known.find(|it| it.0.plays_like(&entry) && it.1.suits(wanted.width));
                    let frames = match shared {
                        Some((_, frames)) => Ok(Arc::clone(frames)),
                        None => load(roster, cache, &entry, wanted.width),
                    };
                    match (frames, last) {
                        (Ok(frames), _) => Ok((entry, frames)),
                        // A broken update leaves the last good version on screen.
                        (Err(_), Some(Ok(good))) => Ok(good.clone()),
                        (Err(cause), _) => Err(cause),
                    }
                });
            let is_known = match (&answer, last) {
                (Ok(new), Some(Ok(old))) => Arc::ptr_eq(&new.1, &old.1) && new.0.name == old.0.name,
                (Err(_), Some(Err(_))) => true,
                _ => false,
            };
            if !is_known {
                let named = answer.clone().map(|(entry, frames)| (entry.name.clone(), frames));
                let named = named.inspect_err(|cause| tracing::warn!("a project's pet: {cause}"));
                sender.event(Event::ProjectPetLoaded(wanted.ticket, named));
            }
            self.0[index].1 = Some(answer);
        }
    }

    fn loaded(&self) -> impl Iterator<Item = &Loaded> {
        self.0.iter().filter_map(|(_, answer)| answer.as_ref()?.as_ref().ok())
    }
}

/// Frames from the cache take memory only while they are shown, so fresh ones go through it.
fn load(
    roster: &mut Roster,
    cache: &Path,
    entry: &Entry,
    width: i32,
) -> Result<Arc<Frames>, String> {
    let unplayable =
        |problem: &dyn std::fmt::Display| format!("{} can't be played: {problem}", entry.name);
    let pet = entry.pet.as_ref().map_err(|problem| unplayable(problem))?;
    if let Some(frames) = frame_cache::load(cache, entry, width) {
        return Ok(Arc::new(frames));
    }
    let cut = pet.decode().and_then(|sheet| pet.cut_frames(&sheet, width));
    let cut = cut.inspect_err(|problem| roster.mark_broken(entry, problem.clone()));
    let cut = cut.map_err(|problem| unplayable(&problem))?;
    let stored = entry.is_up_to_date().then(|| frame_cache::store(cache, entry, &cut)).flatten();
    Ok(Arc::new(stored.unwrap_or(cut)))
}
