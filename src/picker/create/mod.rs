//! The Create page: a tile for each of a new pet's pictures on the left, and the selected one on the
//! right. Codex draws them from a description, or the user drops them on the window.

mod board;
mod command;
mod draft;
mod egg;
mod folders;
mod in_progress;
mod pane;
mod reel;
mod toolbar;
mod words;
mod worker;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use board::Board;
use command::{Command, DropTarget, Report};
use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use deskimp_pets::workshop::draw::{Status, Subject, Waker};
use draft::Draft;
use egui::{Context, Ui};
use image::ImageFormat;

use super::pictures::PictureCache;
use super::preview::LivePreview;
use super::{PageAction, layout};
use crate::desktop::app_window;
use crate::ui::theme::Palette;
use crate::ui::widgets;

/// The Create page's state. Drawing goes on while another page shows.
pub struct CreatePage {
    worker: Worker<Command, Report>,
    /// Ends the worker's wait for Codex, so that it reads its commands.
    waker: Waker,
    /// The pet that is being made, or `None` until its folder has been read.
    draft: Option<Draft>,
    board: Board,
    form: Form,
    preview: LivePreview,
    pictures: PictureCache,
    actions: VecDeque<PageAction>,
}

/// What the user has typed.
#[derive(Default)]
struct Form {
    description: String,
    change: String,
    name: String,
    /// How many ideas the user has asked for.
    ideas: usize,
    wants_focus: bool,
}

impl Form {
    /// The name that was typed, or else one from the description.
    fn name(&self) -> String {
        match self.name.trim() {
            "" => words::name_for(&self.description),
            name => name.into(),
        }
    }
}

/// What a control on the page asks for.
enum Gesture {
    Send(Command),
    CopyPrompt(Subject),
    OpenFolder,
}

impl CreatePage {
    pub fn new(paths: &Paths, ctx: &Context) -> Self {
        let (worker, waker) = worker::start(paths, ctx);
        Self {
            worker,
            waker,
            draft: None,
            board: Board::default(),
            form: Form { wants_focus: true, ..Form::default() },
            preview: LivePreview::default(),
            pictures: PictureCache::new(paths.cache.join("tiles"), 1, |_, _| {}),
            actions: VecDeque::new(),
        }
    }

    /// Takes in what the worker has reported, and returns the next thing for the window to do.
    pub fn next_action(&mut self) -> Option<PageAction> {
        while let Ok(report) = self.worker.events().try_recv() {
            match report {
                Report::Draft(draft) => self.update(*draft),
                Report::Action(action) => self.actions.push_back(action),
            }
        }
        self.actions.pop_front()
    }

    fn update(&mut self, draft: Draft) {
        let before = self.draft.take().filter(|before| before.folder == draft.folder);
        let Some(before) = before else {
            let description = draft.description.clone();
            self.form = Form { description, wants_focus: true, ..Form::default() };
            self.board.selected = Subject::Character;
            self.draft = Some(draft);
            return;
        };
        for subject in Subject::all().filter(|&it| draft.slot(it).is_newer_than(before.slot(it))) {
            self.board.play(subject);
            // Someone who drops the pictures one by one will bring the next missing one next.
            let is_dropped = before.slot(subject).status == Status::Missing && before.is_loaded;
            if is_dropped && self.board.selected == subject {
                let is_missing = |it: &Subject| draft.slot(*it).status == Status::Missing;
                self.board.selected = Subject::all().find(is_missing).unwrap_or(subject);
            }
        }
        let is_ready = |draft: &Draft| draft.can_hatch && !draft.is_drawing;
        let has_news = |test: fn(&Draft) -> bool| test(&draft) && !test(&before);
        if has_news(is_ready) || has_news(Draft::awaits_approval) {
            self.board.selected = Subject::Character;
            self.form.change.clear();
        }
        if has_news(|draft| draft.pet.is_some()) {
            self.preview.play_all();
        }
        self.draft = Some(draft);
    }

    pub fn ui(&mut self, ui: &mut Ui) -> Option<PageAction> {
        let draft = self.draft.clone()?;
        let (mut left, mut right) = layout::halves(ui, "create");
        let from_toolbar =
            layout::toolbar(&mut left, |ui| toolbar::show(ui, &draft, &mut self.form));
        if let Some(trouble) = draft.trouble(app_window::takes_drops(ui.ctx())) {
            let warn = Palette::of(ui.ctx()).warn;
            layout::inset(&mut left, |ui| widgets::notice(ui, warn, &trouble));
        }
        if self.board.show(&mut left, &draft) && self.board.selected == Subject::Character {
            self.preview.play_all();
        }
        let from_pane = layout::pane(&mut right, |ui| self.pane(ui, &draft));
        Some(match from_toolbar.or(from_pane)? {
            Gesture::Send(command) => {
                self.send(command);
                PageAction::ClearStatus
            }
            Gesture::CopyPrompt(subject) => {
                ui.ctx().copy_text(words::prompt(subject, &self.form.description));
                PageAction::Say(Ok(words::after_copying(subject).into()))
            }
            Gesture::OpenFolder => PageAction::Do(super::jobs::PickerJob::Open(Some(draft.folder))),
        })
    }

    pub fn end_frame(&mut self, ctx: &Context) {
        self.pictures.end_frame(ctx);
    }

    /// Whether a dropped file is for this page. A zip or a finished pet is not.
    pub fn takes(path: &Path) -> bool {
        match path.is_dir() {
            true => !path.join("pet.json").exists(),
            false => ImageFormat::from_path(path).is_ok(),
        }
    }

    /// Takes dropped pictures, and folders of them.
    pub fn add(&mut self, files: Vec<PathBuf>) {
        let target = match self.drop_target() {
            DropTarget::Subject(_) if files.len() > 1 => DropTarget::None,
            target => target,
        };
        files.into_iter().for_each(|file| self.send(Command::Add(file, target)));
    }

    /// What the window says while files are dragged over it.
    pub fn drop_hint(&self) -> String {
        match self.drop_target() {
            DropTarget::Like => "Drop strips, or a picture for it to look like".into(),
            DropTarget::Subject(it) => {
                format!("Drop strips, or the picture for {}", words::title(it))
            }
            DropTarget::None => "Drop strips that are named after their rows".into(),
        }
    }

    /// Where a dropped picture goes if its name doesn't say.
    fn drop_target(&self) -> DropTarget {
        let (Some(draft), Subject::Character) = (&self.draft, self.board.selected) else {
            return DropTarget::Subject(self.board.selected);
        };
        match draft.slot(Subject::Character).status {
            Status::Missing if draft.is_blank() && draft.can_draw() => DropTarget::Like,
            Status::Missing => DropTarget::Subject(Subject::Character),
            Status::Unapproved => DropTarget::Like,
            _ => DropTarget::None,
        }
    }

    fn send(&self, command: Command) {
        self.worker.send(command);
        self.waker.wake();
    }
}

impl Drop for CreatePage {
    fn drop(&mut self) {
        self.worker.close();
        self.waker.wake();
    }
}
