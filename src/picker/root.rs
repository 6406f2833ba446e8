//! The picker's top-level view: the tabs, the current page, the status line, dialogs and dropped
//! files.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use clap::ValueEnum;
use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use egui::{
    Align2, CentralPanel, Context, Frame, Id, Key, Label, LayerId, Margin, Modifiers, Order, Panel,
    RichText, StrokeKind, Ui, ViewportCommand,
};

use super::catalog_watcher::{self, CatalogSnapshot, DecodeError};
use super::collection_dialog::CollectionDialog;
use super::confirm::{ConfirmAction, ConfirmDialog};
use super::jobs::{self, IfTaken, JobOutcome, PickerJob};
use super::project_dialog::ProjectDialog;
use super::{PageAction, PageName, activity, create, galleries, layout, pets, settings};
use crate::desktop::app_window::{self, View};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

const TABS: [(PageName, &str); 5] = [
    (PageName::Pets, "Pets"),
    (PageName::Galleries, "Galleries"),
    (PageName::Create, "Create"),
    (PageName::Settings, "Settings"),
    (PageName::Activity, "Activity"),
];

/// A question that covers the window until it is answered.
enum Dialog {
    Confirm(ConfirmDialog),
    Project(ProjectDialog),
    Collection(Box<CollectionDialog>),
}

/// The picker window's state.
pub struct Picker {
    paths: Paths,
    page: PageName,
    pets: pets::PetsPage,
    galleries: galleries::GalleriesPage,
    create: Option<create::CreatePage>,
    settings: Option<settings::SettingsPage>,
    activity: Option<activity::ActivityPage>,
    /// The installed pets, or `None` until the folders have been read.
    snapshot: Option<CatalogSnapshot>,
    watcher: Worker<DecodeError, CatalogSnapshot>,
    jobs: Worker<PickerJob, JobOutcome>,
    dialogs: VecDeque<Dialog>,
    /// The status line's message about the user's last action. A failure is an `Err`.
    status: Option<Result<String, String>>,
}

impl Picker {
    pub fn new(paths: &Paths, ctx: &Context, page: PageName) -> Self {
        let watcher = catalog_watcher::start(paths, ctx);
        let mut picker = Self {
            paths: paths.clone(),
            page,
            pets: pets::PetsPage::new(paths, watcher.handle()),
            galleries: galleries::GalleriesPage::new(paths),
            create: None,
            settings: None,
            activity: None,
            snapshot: None,
            watcher,
            jobs: jobs::start(paths, ctx),
            dialogs: VecDeque::new(),
            status: None,
        };
        picker.focus_grid();
        picker
    }

    fn show(&mut self, page: PageName) {
        if let Some(settings) = self.settings.as_mut().filter(|_| page != PageName::Settings) {
            settings.leave();
        }
        // It follows the pet only while it shows.
        self.activity.take_if(|_| page != PageName::Activity);
        (self.page, self.status) = (page, None);
    }

    fn focus_grid(&mut self) {
        match self.page {
            PageName::Pets => self.pets.grid.focus(),
            PageName::Galleries => self.galleries.grid.focus(),
            PageName::Create | PageName::Settings | PageName::Activity => {}
        }
    }

    /// Takes in what the watcher, the downloads and the jobs have reported.
    fn handle_workers(&mut self) {
        if let Some(snapshot) = self.watcher.events().try_iter().last() {
            match snapshot.current.as_ref().filter(|_| self.snapshot.is_none() && !snapshot.is_mini)
            {
                Some(current) => self.pets.select(&current.name, &snapshot),
                None => self.pets.list(&snapshot),
            }
            self.snapshot = Some(snapshot);
        }
        for download in self.galleries.downloads.collect() {
            match download {
                Ok(pending) => self.jobs.send(PickerJob::Install(pending, IfTaken::Ask)),
                Err(error) => self.status = Some(Err(one_line(&format!("{error:#}"), 600))),
            }
        }
        while let Some(action) = self.create.as_mut().and_then(create::CreatePage::next_action) {
            self.perform(action);
        }
        while let Ok(outcome) = self.jobs.events().try_recv() {
            match outcome {
                JobOutcome::Done => {}
                JobOutcome::Message(text) => self.show_success(text),
                JobOutcome::Failed(text) => self.show_failure(text),
                JobOutcome::Taken(it) => self.confirm(ConfirmAction::Replace(it)),
                JobOutcome::Projects(pet, projects) => {
                    self.dialogs.push_back(Dialog::Project(ProjectDialog::new(pet, projects)))
                }
                JobOutcome::Several(collection) => {
                    let dialog = CollectionDialog::new(&self.paths, collection);
                    self.dialogs.push_back(Dialog::Collection(Box::new(dialog)));
                }
                JobOutcome::Installed { name, listed_as, notes } => {
                    let notes: Vec<_> = notes.iter().map(|note| layout::sentence(note)).collect();
                    self.show_success(format!("Installed {name}. {}", notes.join(" ")));
                    if let Some(snapshot) = &self.snapshot {
                        self.pets.select(&name, snapshot);
                    }
                    self.galleries.installed.retain(|_, folder| *folder != name);
                    self.galleries.installed.extend(listed_as.map(|listed_as| (listed_as, name)));
                }
            }
        }
    }

    /// Shows a message of success, unless a failure is showing. That stays until the user acts
    /// again.
    fn show_success(&mut self, text: String) {
        if !matches!(self.status, Some(Err(_))) {
            self.status = Some(Ok(one_line(&text, 600)));
        }
    }

    /// Shows a failure before any that is showing, since several files may be dropped at once.
    fn show_failure(&mut self, text: String) {
        let earlier = self.status.take().and_then(Result::err).unwrap_or_default();
        let others = earlier.lines().filter(|line| *line != text).take(2);
        let lines: Vec<_> = [text.as_str()].into_iter().chain(others).collect();
        self.status = Some(Err(lines.join("\n")));
    }

    fn shortcuts(&mut self, ctx: &Context) {
        let is_recording = self.settings.as_ref().is_some_and(settings::SettingsPage::is_recording);
        if is_recording || !self.dialogs.is_empty() {
            return;
        }
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
        let keys = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];
        for (key, (page, _)) in keys.into_iter().zip(TABS) {
            if pressed(key) {
                self.show(page);
                self.focus_grid();
            }
        }
        if pressed(Key::W) {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    /// Installs files that are dropped on the window, or gives pictures to the Create page while it
    /// shows. It shows a hint while they are dragged over the window.
    fn take_drops(&mut self, ctx: &Context) {
        let mut files = ctx.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        let mut hint = "Drop to install".to_owned();
        if let Some(page) = self.create.as_mut().filter(|_| self.page == PageName::Create) {
            self.status.take_if(|_| !files.is_empty());
            let pictures = files.extract_if(.., |file| create::CreatePage::takes(file.path()));
            page.add(pictures.map(|file| file.path().to_owned()).collect());
            hint = page.drop_hint();
        }
        for file in files {
            self.show(PageName::Pets);
            self.jobs.send(PickerJob::InstallFile(file.path().to_owned()));
        }
        if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
            let (palette, area) = (Palette::of(ctx), ctx.content_rect().shrink(12.0));
            let painter = ctx.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
            let veil = palette.window.gamma_multiply(0.92);
            painter.rect(area, 16, veil, (2.0, palette.accent), StrokeKind::Inside);
            let (text, font) = (hint, theme::bold(22.0));
            painter.text(area.center(), Align2::CENTER_CENTER, text, font, palette.accent_text);
        }
    }

    fn status_line(&self, ui: &mut Ui) {
        let palette = Palette::of(ui.ctx());
        let (text, colour) = match (&self.status, self.page) {
            (Some(Ok(text)), _) => (text.as_str(), palette.text),
            (Some(Err(text)), _) => (text.as_str(), palette.bad),
            (None, PageName::Galleries) => {
                ("These pets are their authors' work. Each has its own licence.", palette.faint)
            }
            (None, PageName::Create) => {
                ("Your own Codex does the drawing. deskimp holds no key.", palette.faint)
            }
            (None, PageName::Activity) => {
                ("Results stay here for a day, whether or not you have seen them.", palette.faint)
            }
            (None, _) if app_window::takes_drops(ui.ctx()) => {
                ("Drop a pet's zip or folder on this window to install it.", palette.faint)
            }
            (None, _) => ("Put a pet's zip or folder in the pets folder to add it.", palette.faint),
        };
        let line = ui.add(Label::new(RichText::new(text).size(12.5).color(colour)).wrap());
        let announced = egui::accesskit::Live::Polite;
        ui.ctx().accesskit_node_builder(line.id, |node| node.set_live(announced));
    }

    fn page(&mut self, ui: &mut Ui) -> Option<PageAction> {
        match self.page {
            PageName::Pets => self.pets.ui(ui, self.snapshot.as_ref()?),
            PageName::Galleries => self.galleries.ui(ui, self.snapshot.as_ref()?),
            PageName::Create => {
                let start = || create::CreatePage::new(&self.paths, ui.ctx());
                self.create.get_or_insert_with(start).ui(ui)
            }
            PageName::Settings => {
                let start = || settings::SettingsPage::new(&self.paths, ui.ctx());
                self.settings.get_or_insert_with(start).ui(ui);
                None
            }
            PageName::Activity => {
                let start = || activity::ActivityPage::new(&self.paths, ui.ctx());
                self.activity.get_or_insert_with(start).ui(ui);
                None
            }
        }
    }

    fn perform(&mut self, action: PageAction) {
        self.status = None;
        match action {
            PageAction::Do(job) => self.jobs.send(job),
            PageAction::Remove(entry) => self.confirm(ConfirmAction::Remove(entry)),
            PageAction::ClearStatus => {}
            PageAction::Say(message) => self.status = Some(message),
            PageAction::Install(pending) => {
                self.jobs.send(PickerJob::Install(pending, IfTaken::Ask));
                self.show(PageName::Pets);
                self.focus_grid();
            }
            PageAction::Search(words) => {
                self.galleries.grid.query = words;
                self.show(PageName::Galleries);
                self.focus_grid();
            }
        }
    }

    fn confirm(&mut self, action: ConfirmAction) {
        self.dialogs.push_back(Dialog::Confirm(ConfirmDialog::new(action)));
    }

    fn show_dialog(&mut self, ctx: &Context) {
        let show = |dialog| match dialog {
            Dialog::Confirm(it) => it.show(ctx).map_continue(Dialog::Confirm),
            Dialog::Project(it) => it.show(ctx, &self.paths.home).map_continue(Dialog::Project),
            Dialog::Collection(it) => it.show(ctx).map_continue(Dialog::Collection),
        };
        match self.dialogs.pop_front().map(show) {
            Some(ControlFlow::Continue(dialog)) => self.dialogs.push_front(dialog),
            Some(ControlFlow::Break(job)) => {
                job.into_iter().for_each(|job| self.jobs.send(job));
                self.focus_grid();
                ctx.request_repaint();
            }
            None => {}
        }
    }
}

impl View for Picker {
    fn ui(&mut self, ui: &mut Ui) {
        let ctx = &ui.ctx().clone();
        self.handle_workers();
        self.shortcuts(ctx);
        self.take_drops(ctx);
        let padded = |left, top, bottom| {
            let margin = Margin { left, right: 20, top, bottom };
            Frame::new().fill(Palette::of(ctx).window).inner_margin(margin)
        };
        let bar =
            |panel: Panel, frame| panel.frame(frame).resizable(false).show_separator_line(false);
        bar(Panel::top("tabs"), padded(20, 16, 14)).show(ui, |ui| {
            let mut page = self.page;
            if widgets::choice(ui, "Page", &mut page, &TABS).changed() {
                self.show(page);
                // A click moves the focus to the grid, but the keyboard leaves it on the tabs.
                if ui.input(|input| input.pointer.any_click()) {
                    self.focus_grid();
                }
            }
        });
        if self.page != PageName::Settings || self.status.is_some() {
            bar(Panel::bottom("news"), padded(20, 10, 12)).show(ui, |ui| self.status_line(ui));
        }
        let action = CentralPanel::default().frame(padded(16, 0, 0)).show(ui, |ui| self.page(ui));
        if let Some(action) = action.inner {
            self.perform(action);
            ctx.request_repaint();
        }
        self.show_dialog(ctx);
        self.pets.end_frame(ctx);
        self.galleries.end_frame(ctx);
        self.create.iter_mut().for_each(|page| page.end_frame(ctx));
    }

    fn raised(&mut self, note: &str) {
        if let Ok(page) = PageName::from_str(note, true) {
            self.show(page);
        }
    }
}
