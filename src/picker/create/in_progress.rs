//! The worker's side of a draft: its drawing, its pictures as last read, and the pet that they make.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use deskimp_core::model::geometry::Size;
use deskimp_core::model::text::one_line;
use deskimp_os::atomic;
use deskimp_os::file_version::FileVersion;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::draw::{self, Drawing, Event, Failure, Pause, Subject};
use deskimp_pets::workshop::hatch::{self, GeneratedPet, Strip, portrait};
use deskimp_pets::workshop::install::{Package, safe_name};
use egui::Context;

use super::command::DropTarget;
use super::draft::{Draft, Slot};
use super::reel::Reel;

/// The size at which the character is kept for showing.
const PORTRAIT: Size = Size { width: 192, height: 208 };
const LIKE: Size = Size { width: 120, height: 130 };

/// A picture as it was last read.
#[derive(Default)]
struct LoadedPicture {
    version: Option<FileVersion>,
    reel: Option<Arc<Reel>>,
    faults: Vec<String>,
}

/// A drawing, and what the worker has learnt of it.
pub struct DraftInProgress {
    pub drawing: Drawing,
    pictures: [LoadedPicture; Subject::COUNT],
    likes: Vec<(PathBuf, Option<Arc<Reel>>)>,
    setbacks: [Vec<String>; Subject::COUNT],
    is_loaded: bool,
    is_drawing: bool,
    failure: Option<Failure>,
    retrying: Option<String>,
    /// The pet that the strips make, as it is and as it is shown.
    hatched: Option<(GeneratedPet, Arc<Entry>)>,
}

impl DraftInProgress {
    pub fn new(drawing: Drawing) -> Self {
        Self {
            drawing,
            pictures: Default::default(),
            likes: Vec::new(),
            setbacks: Default::default(),
            is_loaded: false,
            is_drawing: false,
            failure: None,
            retrying: None,
            hatched: None,
        }
    }

    /// Takes what the drawing has done, and why it has paused, if it has.
    pub fn note_turn(&mut self, pause: Option<&Pause>) {
        self.is_drawing = pause.is_none();
        if let Some(Pause::Halted(failure)) = pause {
            self.failure = Some(failure.clone());
        }
        for event in self.drawing.take_events() {
            self.retrying = None;
            match event {
                Event::Kept(subject, _) => self.setbacks[subject.index()].clear(),
                Event::Rejected(subject, reasons) | Event::GaveUp(subject, reasons) => {
                    self.setbacks[subject.index()] = reasons
                }
                Event::Retrying(trouble) => self.retrying = Some(trouble),
            }
        }
        self.retrying.take_if(|_| pause.is_some());
    }

    /// Whether every animation has a strip, and every strip can be used.
    fn can_hatch(&self) -> bool {
        let is_usable = |it: &LoadedPicture| it.version.is_none() || it.reel.is_some();
        Strip::all().all(|strip| strip.is_gaze() || self.drawing.covers(strip))
            && self.pictures[1..].iter().all(is_usable)
    }

    pub fn want(&mut self, strips: &[Strip]) -> anyhow::Result<()> {
        self.drawing.want(strips)?;
        strips.iter().for_each(|&strip| self.setbacks[Subject::Strip(strip).index()].clear());
        self.failure = None;
        Ok(())
    }

    pub fn add(&mut self, path: &Path, target: DropTarget) -> anyhow::Result<()> {
        let drawing = &mut self.drawing;
        if path.is_dir() {
            let pictures = draw::pictures_below(path)?;
            ensure!(!pictures.is_empty(), "{} holds no strips, such as idle.png", path.display());
            let added: Vec<_> = pictures.iter().map(|(it, file)| drawing.add(*it, file)).collect();
            return added.into_iter().collect();
        }
        match (draw::subject_of(path), target) {
            (Some(subject), _) | (None, DropTarget::Subject(subject)) => drawing.add(subject, path),
            (None, DropTarget::Like) => {
                drawing.set_likes(&[drawing.likes(), vec![path.to_owned()]].concat())
            }
            (None, DropTarget::None) => bail!(
                "{} is not named after a row; pick its tile, and drop it again by itself",
                path.display()
            ),
        }
    }

    /// Reads a picture if its file has changed, and returns whether it has.
    pub fn read_picture(&mut self, ctx: &Context, subject: Subject) -> bool {
        let file = self.drawing.picture(subject);
        let version = file.as_deref().and_then(FileVersion::of);
        if self.pictures[subject.index()].version == version {
            return false;
        }
        let (frames, faults) = match (file, subject) {
            (None, _) => Default::default(),
            (Some(file), Subject::Character) => {
                (portrait::of_picture(&file, PORTRAIT).into_iter().collect(), Vec::new())
            }
            (Some(file), Subject::Strip(strip)) => {
                let judgement = self.drawing.judge(strip, &file);
                (judgement.frames, judgement.faults)
            }
        };
        let reel = Reel::new(ctx, subject, &frames).map(Arc::new);
        self.pictures[subject.index()] = LoadedPicture { version, reel, faults };
        self.hatched.take_if(|_| subject != Subject::Character);
        true
    }

    /// Reads the pictures that the character should look like. Call it after the others.
    pub fn finish_reading(&mut self, ctx: &Context) {
        let likes = self.drawing.likes();
        if !likes.iter().eq(self.likes.iter().map(|(file, _)| file)) {
            let read = |file: PathBuf| {
                let picture = portrait::of_picture(&file, LIKE);
                (file, Reel::new(ctx, Subject::Character, picture.as_slice()).map(Arc::new))
            };
            self.likes = likes.into_iter().map(read).collect();
        }
        self.is_loaded = true;
    }

    pub fn has_hatched(&self) -> bool {
        self.hatched.is_some()
    }

    pub fn is_ready_to_hatch(&self) -> bool {
        !self.has_hatched() && self.can_hatch()
    }

    /// Hatches the pet, and writes it to `folder` to be shown.
    pub fn hatch(&mut self, folder: &Path) -> anyhow::Result<()> {
        let pet = hatch::hatch(self.drawing.folder(), "pet", None)?;
        for (name, content) in
            hatch::FILE_NAMES.iter().zip([&pet.sheet, pet.manifest.text().as_bytes()])
        {
            atomic::write(&folder.join(name), content)
                .with_context(|| format!("can't write in {}", folder.display()))?;
        }
        self.hatched = Some((pet, Arc::new(Entry::open(folder))));
        Ok(())
    }

    /// The hatched pet under this name, ready to be installed.
    pub fn package(&self, name: &str) -> anyhow::Result<Package> {
        let (pet, _) = self.hatched.as_ref().context("the pet has not hatched yet")?;
        let id = safe_name(&name.to_lowercase().replace(' ', "-")).unwrap_or("pet".into());
        let mut manifest = pet.manifest.clone();
        manifest.set("id", id.as_str());
        manifest.set("displayName", one_line(name, 100).as_str());
        if !self.drawing.description().is_empty() {
            manifest.set("description", self.drawing.description());
        }
        let manifest = Some(manifest.text().as_bytes());
        let mut package = Package::new(self.drawing.folder(), manifest, pet.sheet.clone())?;
        package.name = Some(id);
        Ok(package)
    }

    /// What the page is to show.
    pub fn draft(&self, has_codex: bool) -> Draft {
        let drawing = &self.drawing;
        let slot = |subject: Subject| Slot {
            status: drawing.status(subject),
            reel: self.pictures[subject.index()].reel.clone(),
            faults: self.pictures[subject.index()].faults.clone(),
            setback: self.setbacks[subject.index()].clone(),
        };
        Draft {
            folder: drawing.folder().to_owned(),
            description: drawing.description().into(),
            likes: self.likes.iter().map(|(_, reel)| reel.clone()).collect(),
            slots: Subject::all().map(slot).collect(),
            is_loaded: self.is_loaded,
            cost: drawing.cost(&drawing.missing(Strip::all())),
            is_drawing: self.is_drawing,
            has_codex,
            failure: self.failure.clone(),
            retrying: self.retrying.clone(),
            can_hatch: self.can_hatch(),
            pet: self.hatched.as_ref().map(|(_, entry)| Arc::clone(entry)),
        }
    }
}
