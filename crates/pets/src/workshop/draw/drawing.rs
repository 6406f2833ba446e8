//! One pet being drawn: what is wanted of it, and ordering its pictures.

mod arrivals;

use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use deskimp_core::model::geometry::Size;
use deskimp_core::model::text::one_line;

use super::artist::{Artist, Failure, News, Order};
use super::folder::{BasePet, DrawingFolder, Picture};
use super::plan::{BadAttempt, Plan, Subject, TRIES};
use super::progress::{Cost, Event, Pause, Status};
use crate::workshop::hatch::{self, Judgement, Strip, portrait, prompts};
use crate::workshop::{PetSource, sheet};

/// In characters.
pub const LONGEST_DESCRIPTION: usize = 2000;
/// Codex draws from five pictures at most, and a redraw of the character adds its last picture.
pub const MAX_LIKES: usize = 4;
/// The size of a character that is taken from a pet or a strip.
const PORTRAIT: Size = Size { width: 768, height: 832 };

/// A pet's pictures in their folder, and those that are still to be drawn.
pub struct Drawing {
    folder: DrawingFolder,
    plan: Plan,
    /// What the user wants changed in the next picture of the character.
    change: String,
    /// The failure after which nothing more is ordered.
    halt: Option<Failure>,
    events: Vec<Event>,
}

impl Drawing {
    /// Opens or begins the drawing in a folder, and takes in the pictures that Codex finished
    /// for a process that was killed. Nothing is wanted yet.
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let mut drawing = Self {
            folder: DrawingFolder::open(folder)?,
            plan: Plan::default(),
            change: String::new(),
            halt: None,
            events: Vec::new(),
        };
        drawing.recover()?;
        Ok(drawing)
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    pub fn description(&self) -> &str {
        &self.folder.record.description
    }

    pub fn likes(&self) -> Vec<PathBuf> {
        self.folder.likes()
    }

    pub fn picture(&self, subject: Subject) -> Option<PathBuf> {
        self.folder.picture(subject)
    }

    pub fn status(&self, subject: Subject) -> Status {
        match self.picture(subject) {
            _ if self.plan.is_queued(subject) => Status::Queued,
            _ if self.plan.is_drawing(subject) => match self.attempts(subject) {
                [] => Status::Drawing,
                _ => Status::Redrawing,
            },
            None => Status::Missing,
            Some(_) if subject == Subject::Character && !self.is_approved() => Status::Unapproved,
            Some(_) => Status::Done,
        }
    }

    /// Whether the strip has a picture, or its opposite has one to mirror.
    pub fn covers(&self, strip: Strip) -> bool {
        let has = |strip| self.picture(Subject::Strip(strip)).is_some();
        has(strip) || strip.opposite().is_some_and(has)
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        take(&mut self.events)
    }

    /// Sets the description, unless it is empty. Another one than before starts with a new
    /// character, and is refused once there are strips.
    pub fn describe(&mut self, description: &str) -> anyhow::Result<()> {
        let (new, old) = (bounded(description)?, self.description());
        if new.is_empty() || new == old {
            return Ok(());
        }
        if !old.is_empty() {
            ensure!(
                self.strips().next().is_none(),
                "the strips in {} were drawn for \"{}\"; use another folder for a new pet",
                self.folder().display(),
                one_line(old, 200)
            );
            self.folder.set_aside(Subject::Character)?;
            self.folder.record.ordered.clear();
        }
        self.folder.record.description = new;
        self.folder.save_record()
    }

    /// Sets the pictures that the character should look like.
    pub fn set_likes(&mut self, files: &[PathBuf]) -> anyhow::Result<()> {
        ensure!(files.len() <= MAX_LIKES, "Codex can draw from {MAX_LIKES} pictures at most");
        let mut names = Vec::new();
        for file in files {
            let name = self.folder.copy_like(&Picture::read(file)?)?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        ensure!(
            !self.is_approved() || names.iter().all(|name| self.folder.record.likes.contains(name)),
            "the character in {} is settled; use another folder for one like these pictures",
            self.folder().display()
        );
        self.folder.record.likes = names;
        self.folder.save_record()
    }

    /// Takes the character from a pet, unless the folder has one. Another pet's folder is refused.
    pub fn take_character_from(&mut self, pet: &PetSource) -> anyhow::Result<()> {
        let character = portrait::of_pet(pet, PORTRAIT)?;
        if let Some(other) = self.folder.record.base.as_ref().filter(|it| it.name != pet.name) {
            bail!(
                "the pictures in {} are for \"{}\"; use another folder for this pet",
                self.folder().display(),
                one_line(&other.name, 200)
            );
        }
        let has_gaze = pet.pet.grid.version() > 1;
        self.folder.record.base = Some(BasePet { name: pet.name.clone(), has_gaze });
        if self.picture(Subject::Character).is_some() {
            return self.folder.save_record();
        }
        self.keep_as_given(Subject::Character, &Picture::png(sheet::encode_png(&character)))
    }

    /// Takes a picture that the user supplies. A strip that `hatch` would refuse is an error.
    pub fn add(&mut self, subject: Subject, file: &Path) -> anyhow::Result<()> {
        ensure!(!self.plan.is_drawing(subject), "Codex is drawing {} now", subject.name());
        let picture = Picture::read(file)?;
        let mut faults = Vec::new();
        if let Subject::Strip(strip) = subject {
            let judgement = self.judge(strip, file);
            let (file, name) = (file.display(), strip.name());
            let reasons = judgement.faults.join(" ");
            ensure!(judgement.is_usable(), "{file} can't be the {name} strip. {reasons}");
            faults = judgement.faults;
        }
        self.keep_as_given(subject, &picture)?;
        self.events.push(Event::Kept(subject, faults));
        Ok(())
    }

    /// Judges a picture as one of this pet's strips.
    pub fn judge(&self, strip: Strip, file: &Path) -> Judgement {
        let character = self.picture(Subject::Character).unwrap_or_default();
        let opposite = strip.opposite().and_then(|it| self.picture(Subject::Strip(it)));
        hatch::judge(strip, file, &character, opposite.as_deref())
    }

    /// Those of these strips that have no picture.
    pub fn missing(&self, strips: impl Iterator<Item = Strip>) -> Vec<Strip> {
        strips.filter(|&strip| self.picture(Subject::Strip(strip)).is_none()).collect()
    }

    /// What [`Self::want`] would spend on these strips.
    pub fn cost(&self, strips: &[Strip]) -> Cost {
        let has_character =
            self.picture(Subject::Character).is_some() || self.strips().next().is_some();
        let character = usize::from(!has_character && !strips.is_empty());
        let tries = |&strip: &Strip| {
            TRIES.saturating_sub(self.attempts(Subject::Strip(strip)).len()).max(1)
        };
        Cost {
            least: character + strips.len(),
            most: character + strips.iter().map(tries).sum::<usize>(),
        }
    }

    /// Has these strips drawn, or drawn again. If there is no character, it is taken from a strip,
    /// or else drawn first.
    pub fn want(&mut self, strips: &[Strip]) -> anyhow::Result<()> {
        if !strips.is_empty() && self.picture(Subject::Character).is_none() {
            self.want_character()?;
        }
        strips.iter().for_each(|&strip| self.plan.queue(Subject::Strip(strip)));
        Ok(())
    }

    /// Accepts the character.
    pub fn approve(&mut self) -> anyhow::Result<()> {
        self.folder.record.is_unapproved = false;
        self.folder.save_record()
    }

    /// Has the character drawn again: afresh, or from its last picture with this change.
    pub fn redraw_character(&mut self, change: &str) -> anyhow::Result<()> {
        self.change = bounded(change)?;
        self.plan.queue(Subject::Character);
        Ok(())
    }

    /// Orders the pictures that may start. If none is being drawn after that, it says why.
    pub fn start(&mut self, artist: &mut impl Artist) -> Option<Pause> {
        while self.halt.is_none()
            && let Some(subject) = self.plan.start_next(self.is_approved())
        {
            artist.order(self.order(subject));
        }
        if self.plan.is_busy() {
            return None;
        }
        artist.rest();
        if let Some(failure) = self.halt.take() {
            self.plan = Plan::default();
            return Some(Pause::Halted(failure));
        }
        let character = self.picture(Subject::Character).filter(|_| !self.is_approved());
        if character.is_none() {
            self.plan = Plan::default();
        }
        Some(character.map_or(Pause::Done, Pause::Approval))
    }

    /// Waits for the artist's next news, and acts on it. Call it after [`Self::start`] gave `None`.
    pub fn wait(&mut self, artist: &mut impl Artist) -> anyhow::Result<()> {
        match artist.wait() {
            News::Began(subject, folder) => {
                self.folder.record.ordered.insert(subject.name().into(), folder);
                return self.folder.save_record();
            }
            News::Finished(subject, outcome) => {
                self.plan.settle(subject);
                let read = |file: PathBuf| match Picture::read(&file) {
                    Ok(picture) => Ok((file, picture)),
                    Err(problem) => Err(Failure::Broken(problem.brief())),
                };
                match outcome.and_then(read) {
                    Ok((file, picture)) => return self.receive(subject, &file, &picture),
                    Err(failure) if failure.stops_everything() || subject == Subject::Character => {
                        self.halt.get_or_insert(failure);
                    }
                    Err(refusal) => {
                        self.events.push(Event::GaveUp(subject, vec![format!("{refusal}.")]))
                    }
                }
            }
            News::Retrying(trouble) => self.events.push(Event::Retrying(trouble)),
            News::Woken => {}
        }
        Ok(())
    }

    /// Stops drawing, and keeps the pictures that the artist has finished.
    pub fn stop(&mut self, artist: &mut impl Artist) -> anyhow::Result<()> {
        artist.rest();
        self.halt = None;
        self.recover()
    }

    /// Keeps a picture that needs no judging and no approval.
    fn keep_as_given(&mut self, subject: Subject, picture: &Picture) -> anyhow::Result<()> {
        self.folder.put(subject, picture)?;
        self.folder.record.is_unapproved &= subject != Subject::Character;
        self.settle(subject)
    }

    fn settle(&mut self, subject: Subject) -> anyhow::Result<()> {
        self.plan.settle(subject);
        self.folder.record.ordered.remove(subject.name());
        self.folder.record.attempts.remove(subject.name());
        self.folder.save_record()
    }

    fn want_character(&mut self) -> anyhow::Result<()> {
        let first_pose =
            self.strips().find_map(|(strip, file)| portrait::of_strip(strip, &file, PORTRAIT));
        if let Some(pose) = first_pose {
            return self.keep_as_given(Subject::Character, &Picture::png(sheet::encode_png(&pose)));
        }
        let is_known = !self.description().is_empty() || !self.likes().is_empty();
        ensure!(is_known, "there is no character to draw from yet; describe the pet");
        self.redraw_character("")
    }

    fn order(&self, subject: Subject) -> Order {
        let (description, character) = (self.description(), self.picture(Subject::Character));
        let Subject::Strip(strip) = subject else { return self.character_order(character) };
        let prompt = match self.attempts(subject).last() {
            Some(attempt) => prompts::redraw(description, strip, &attempt.faults),
            None => prompts::strip(description, strip),
        };
        Order { subject, prompt, references: character.into_iter().collect() }
    }

    fn character_order(&self, last: Option<PathBuf>) -> Order {
        let mut references = self.likes();
        let mut prompt = prompts::character(match self.description() {
            "" => "the one in the attached pictures",
            description => description,
        });
        if !references.is_empty() {
            prompt += "\nBase its look on the attached pictures.\n";
        }
        if let Some(last) = last.filter(|_| !self.change.is_empty()) {
            references.push(last);
            prompt +=
                "\nThe last attached picture is the design so far. Keep it, with this change: ";
            prompt += &self.change;
        }
        Order { subject: Subject::Character, prompt, references }
    }

    fn is_approved(&self) -> bool {
        !self.folder.record.is_unapproved && self.picture(Subject::Character).is_some()
    }

    fn attempts(&self, subject: Subject) -> &[BadAttempt] {
        self.folder.record.attempts.get(subject.name()).map_or(&[], Vec::as_slice)
    }

    fn strips(&self) -> impl Iterator<Item = (Strip, PathBuf)> {
        Strip::all().filter_map(|strip| Some((strip, self.picture(Subject::Strip(strip))?)))
    }
}

/// The user's words on one line.
fn bounded(text: &str) -> anyhow::Result<String> {
    let is_short = text.chars().count() <= LONGEST_DESCRIPTION;
    ensure!(is_short, "the description is over {LONGEST_DESCRIPTION} characters; shorten it");
    Ok(one_line(text, LONGEST_DESCRIPTION))
}
