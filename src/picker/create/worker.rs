//! The Create page's thread. It drives the drawing, reads the pictures, and hatches the pet.
//!
//! Each draft is a numbered folder in the state folder, and the page shows the highest.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use deskimp_core::activity::State;
use deskimp_core::model::geometry::Size;
use deskimp_core::model::text::one_line;
use deskimp_os::atomic;
use deskimp_os::file_version::FileVersion;
use deskimp_os::paths::Paths;
use deskimp_os::worker::{Inbox, Outbox, Task, Worker};
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::draw::{
    self, Codex, Drawing, Event, Failure, Pause, Status, Subject, Waker,
};
use deskimp_pets::workshop::hatch::{self, GeneratedPet, Strip, portrait};
use deskimp_pets::workshop::install::{Package, safe_name};
use egui::Context;

use super::draft::{Draft, Slot};
use super::reel::Reel;
use crate::drawing_activity::DrawingActivity;
use crate::picker::PageAction;
use crate::picker::jobs::PendingInstall;
use crate::ui::repainter;

/// The size at which the character is kept for showing.
const PORTRAIT: Size = Size { width: 192, height: 208 };
const LIKE: Size = Size { width: 120, height: 130 };

/// What the page asks of the worker. `name` is the pet's name so far.
pub enum Command {
    /// Draws every missing picture. An empty description leaves it as it is.
    Draw {
        description: String,
        name: String,
    },
    /// Accepts the character, and draws every missing strip.
    Approve {
        name: String,
    },
    RedrawCharacter(String),
    Redraw {
        strip: Strip,
        name: String,
    },
    Stop,
    /// Takes a dropped picture, or the pictures in a dropped folder.
    Add(PathBuf, DropTarget),
    RemoveLike(usize),
    StartOver,
    Install {
        name: String,
    },
}

/// What a dropped picture is for, if its name doesn't say.
#[derive(Clone, Copy)]
pub enum DropTarget {
    /// It is one that the character should look like.
    Like,
    Subject(Subject),
    None,
}

/// What the worker tells the page.
pub enum Report {
    Draft(Box<Draft>),
    Action(PageAction),
}

pub fn start(paths: &Paths, ctx: &Context) -> (Worker<Command, Report>, Waker) {
    let (paths, own_ctx, codex) = (paths.clone(), ctx.clone(), Codex::new(paths));
    let waker = codex.waker();
    let work = move |mut inbox: Inbox<Command>, outbox: Outbox<Report>| {
        let opened = Drawing::open(&draft_folder(&paths, 0)).or_else(|error| {
            outbox.send(complaint(&error));
            Drawing::open(&draft_folder(&paths, 1))
        });
        match opened {
            Ok(drawing) => {
                let work = DraftInProgress::new(drawing);
                DraftWorker { paths, ctx: own_ctx, outbox, codex, work }.run(&mut inbox)
            }
            Err(error) => outbox.send(complaint(&error)),
        }
    };
    (Worker::start("create", repainter(ctx), work).detached(), waker)
}

/// The newest draft's folder, or one with a number that much higher.
fn draft_folder(paths: &Paths, later_by: u32) -> PathBuf {
    let drafts = paths.state.join("drafts");
    let entries = fs::read_dir(&drafts).into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    drafts.join(numbers.max().unwrap_or(1).saturating_add(later_by).to_string())
}

fn complaint(error: &anyhow::Error) -> Report {
    Report::Action(PageAction::Say(Err(one_line(&format!("{error:#}"), 600))))
}

/// A picture as it was last read.
#[derive(Default)]
struct LoadedPicture {
    version: Option<FileVersion>,
    reel: Option<Arc<Reel>>,
    faults: Vec<String>,
}

/// A drawing, and what the worker has learnt of it.
struct DraftInProgress {
    drawing: Drawing,
    pictures: [LoadedPicture; Subject::COUNT],
    likes: Vec<(PathBuf, Option<Arc<Reel>>)>,
    setbacks: [Vec<String>; Subject::COUNT],
    is_loaded: bool,
    is_drawing: bool,
    failure: Option<Failure>,
    retrying: Option<String>,
    activity: Option<DrawingActivity>,
    /// The pet that the strips make, as it is and as it is shown.
    hatched: Option<(GeneratedPet, Arc<Entry>)>,
}

impl DraftInProgress {
    fn new(drawing: Drawing) -> Self {
        Self {
            drawing,
            pictures: Default::default(),
            likes: Vec::new(),
            setbacks: Default::default(),
            is_loaded: false,
            is_drawing: false,
            failure: None,
            retrying: None,
            activity: None,
            hatched: None,
        }
    }

    fn take_events(&mut self) {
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
    }

    /// Whether every animation has a strip, and every strip can be used.
    fn can_hatch(&self) -> bool {
        let is_usable = |it: &LoadedPicture| it.version.is_none() || it.reel.is_some();
        Strip::all().all(|strip| strip.is_gaze() || self.drawing.covers(strip))
            && self.pictures[1..].iter().all(is_usable)
    }
}

struct DraftWorker {
    paths: Paths,
    ctx: Context,
    outbox: Outbox<Report>,
    codex: Codex,
    work: DraftInProgress,
}

impl DraftWorker {
    fn run(mut self, inbox: &mut Inbox<Command>) {
        while !inbox.is_closing() {
            let pause = self.work.drawing.start(&mut self.codex);
            self.work.is_drawing = pause.is_none();
            if let Some(Pause::Halted(failure)) = &pause {
                self.work.failure = Some(failure.clone());
            }
            self.work.take_events();
            self.work.retrying.take_if(|_| pause.is_some());
            self.read_pictures();
            if pause.is_some()
                && let Err(error) = self.hatch()
            {
                self.outbox.send(complaint(&error));
            }
            self.tell_pet(pause.as_ref());

            let mut commands = Vec::new();
            if self.work.is_drawing {
                if let Err(error) = self.work.drawing.wait(&mut self.codex) {
                    self.outbox.send(complaint(&error));
                    commands.push(Command::Stop);
                }
            } else {
                let (drawing, folder) = (&self.work.drawing, self.work.drawing.folder());
                let files = Subject::all().filter_map(|subject| drawing.picture(subject));
                inbox.follow(files.chain([folder.to_owned()]));
                if let Some(Task::Command(command)) = inbox.next_task() {
                    commands.push(command);
                }
            }
            commands.extend(std::iter::from_fn(|| inbox.queued_command()));
            for command in commands {
                if let Err(error) = self.obey(command) {
                    self.outbox.send(complaint(&error));
                }
            }
        }
    }

    fn obey(&mut self, command: Command) -> anyhow::Result<()> {
        let drawing = &mut self.work.drawing;
        match command {
            Command::Draw { description, name } => {
                drawing.describe(&description)?;
                let missing = drawing.missing(Strip::all());
                self.want(&missing, &name)
            }
            Command::Approve { name } => {
                drawing.approve()?;
                let missing = drawing.missing(Strip::all());
                self.want(&missing, &name)
            }
            Command::RedrawCharacter(change) => {
                drawing.redraw_character(&change)?;
                self.want(&[], &super::words::name_for(self.work.drawing.description()))
            }
            Command::Redraw { strip, name } => self.want(&[strip], &name),
            Command::Stop => {
                self.end_activity();
                self.work.drawing.stop(&mut self.codex)
            }
            Command::Add(path, target) => self.add(&path, target),
            Command::RemoveLike(index) => {
                let likes = drawing.likes().into_iter().enumerate().filter(|(at, _)| *at != index);
                drawing.set_likes(&likes.map(|(_, file)| file).collect::<Vec<_>>())
            }
            Command::StartOver => self.start_over(),
            Command::Install { name } => self.install(&name),
        }
    }

    fn want(&mut self, strips: &[Strip], name: &str) -> anyhow::Result<()> {
        let work = &mut self.work;
        work.drawing.want(strips)?;
        strips.iter().for_each(|&strip| work.setbacks[Subject::Strip(strip).index()].clear());
        work.failure = None;
        let folder = work.drawing.folder();
        work.activity.get_or_insert_with(|| DrawingActivity::new(&self.paths, folder, name));
        Ok(())
    }

    fn add(&mut self, path: &Path, target: DropTarget) -> anyhow::Result<()> {
        let drawing = &mut self.work.drawing;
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

    fn start_over(&mut self) -> anyhow::Result<()> {
        self.end_activity();
        self.work.drawing.stop(&mut self.codex)?;
        let kept =
            format!("The last pet's pictures stay in {}.", self.work.drawing.folder().display());
        self.work = DraftInProgress::new(Drawing::open(&draft_folder(&self.paths, 1))?);
        self.outbox.send(Report::Action(PageAction::Say(Ok(kept))));
        Ok(())
    }

    fn install(&mut self, name: &str) -> anyhow::Result<()> {
        let (pet, _) = self.work.hatched.as_ref().context("the pet has not hatched yet")?;
        let id = safe_name(&name.to_lowercase().replace(' ', "-")).unwrap_or("pet".into());
        let mut manifest = pet.manifest.clone();
        manifest.set("id", id.as_str());
        manifest.set("displayName", one_line(name, 100).as_str());
        if !self.work.drawing.description().is_empty() {
            manifest.set("description", self.work.drawing.description());
        }
        let manifest = Some(manifest.text().as_bytes());
        let mut package = Package::new(self.work.drawing.folder(), manifest, pet.sheet.clone())?;
        package.name = Some(id);
        self.end_activity();
        let pending = PendingInstall { package, listed_as: None };
        self.outbox.send(Report::Action(PageAction::Install(Box::new(pending))));
        Ok(())
    }

    /// Reads the pictures that have changed, and shows each as soon as it is read.
    fn read_pictures(&mut self) {
        let (ctx, work) = (&self.ctx, &mut self.work);
        let reel = |subject, frames: &[_]| Reel::new(ctx, subject, frames).map(Arc::new);
        let likes = work.drawing.likes();
        if !likes.iter().eq(work.likes.iter().map(|(file, _)| file)) {
            let read = |file: PathBuf| {
                let picture = portrait::of_picture(&file, LIKE);
                (file, reel(Subject::Character, picture.as_slice()))
            };
            work.likes = likes.into_iter().map(read).collect();
        }
        for subject in Subject::all() {
            let file = self.work.drawing.picture(subject);
            let version = file.as_deref().and_then(FileVersion::of);
            if self.work.pictures[subject.index()].version == version {
                continue;
            }
            let (frames, faults) = match (file, subject) {
                (None, _) => Default::default(),
                (Some(file), Subject::Character) => {
                    (portrait::of_picture(&file, PORTRAIT).into_iter().collect(), Vec::new())
                }
                (Some(file), Subject::Strip(strip)) => {
                    let judgement = self.work.drawing.judge(strip, &file);
                    (judgement.frames, judgement.faults)
                }
            };
            let picture = LoadedPicture { version, reel: reel(subject, &frames), faults };
            self.work.pictures[subject.index()] = picture;
            self.work.hatched.take_if(|_| subject != Subject::Character);
            self.publish();
        }
        self.work.is_loaded = true;
        self.publish();
    }

    /// Hatches the pet if it can be, and writes it to the cache to be shown.
    fn hatch(&mut self) -> anyhow::Result<()> {
        if self.work.hatched.is_some() || !self.work.can_hatch() {
            return Ok(());
        }
        let pet = hatch::hatch(self.work.drawing.folder(), "pet", None)?;
        let folder = self.paths.cache.join("hatched");
        for (name, content) in
            hatch::FILE_NAMES.iter().zip([&pet.sheet, pet.manifest.text().as_bytes()])
        {
            atomic::write(&folder.join(name), content)
                .with_context(|| format!("can't write in {}", folder.display()))?;
        }
        self.work.hatched = Some((pet, Arc::new(Entry::open(&folder))));
        self.publish();
        Ok(())
    }

    fn publish(&self) {
        let (work, drawing) = (&self.work, &self.work.drawing);
        let slot = |subject: Subject| Slot {
            status: drawing.status(subject),
            reel: work.pictures[subject.index()].reel.clone(),
            faults: work.pictures[subject.index()].faults.clone(),
            setback: work.setbacks[subject.index()].clone(),
        };
        self.outbox.send(Report::Draft(Box::new(Draft {
            folder: drawing.folder().to_owned(),
            description: drawing.description().into(),
            likes: work.likes.iter().map(|(_, reel)| reel.clone()).collect(),
            slots: Subject::all().map(slot).collect(),
            is_loaded: work.is_loaded,
            cost: drawing.cost(&drawing.missing(Strip::all())),
            is_drawing: work.is_drawing,
            has_codex: Codex::program(&self.paths).is_some(),
            failure: work.failure.clone(),
            retrying: work.retrying.clone(),
            can_hatch: work.can_hatch(),
            pet: work.hatched.as_ref().map(|(_, entry)| Arc::clone(entry)),
        })));
    }

    /// Keeps the running pet's card for this drawing up to date.
    fn tell_pet(&mut self, pause: Option<&Pause>) {
        let DraftInProgress { drawing, activity: Some(activity), hatched, .. } = &mut self.work
        else {
            return;
        };
        match pause {
            None => {
                let done = Subject::all().filter(|&it| drawing.status(it) == Status::Done).count();
                activity.show_progress(drawing, done, Subject::COUNT);
            }
            Some(Pause::Approval(_)) => activity.ask_for_approval(),
            Some(Pause::Halted(failure)) => activity.end(State::Failed, &failure.to_string()),
            Some(Pause::Done) if hatched.is_some() => activity.end(State::Review, "It has hatched"),
            Some(Pause::Done) => activity.end(State::Review, "Some pictures are still missing"),
        }
    }

    fn end_activity(&mut self) {
        if let Some(mut activity) = self.work.activity.take() {
            activity.end(State::Idle, "");
        }
    }
}
