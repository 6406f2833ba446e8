//! The page of the user's own pets.

use std::sync::Arc;

use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_os::worker::WorkerHandle;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::check::{self, Fault, FaultCode, Validator};
use egui::{Align, Layout, Response, Ui};

use super::catalog_watcher::{CatalogSnapshot, DecodeError};
use super::grid::{TileGesture, TileGrid};
use super::jobs::{self, PickerJob};
use super::loader::{self, Loader};
use super::pictures::{PictureCache, PictureSource};
use super::preview::LivePreview;
use super::tile::{self, Tile, TileImage};
use super::{PageAction, layout};
use crate::ui::theme::Palette;
use crate::ui::widgets;

const MINI: &str = "Mini";
const MAX_FAULTS: usize = 3;

/// What a tile on the Pets page stands for: a pet, or mini mode.
#[derive(Clone)]
enum PetTile {
    Mini,
    Pet(Arc<Entry>),
}

impl PetTile {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Mini => None,
            Self::Pet(entry) => Some(&entry.name),
        }
    }

    fn tile(&self, snapshot: &CatalogSnapshot) -> Tile {
        let (title, is_current) = match self {
            Self::Mini => (MINI.into(), snapshot.is_mini),
            Self::Pet(entry) => (entry.display_name(), snapshot.is_showing(&entry.name)),
        };
        let (image, caption) = match self {
            Self::Mini => (TileImage::Mini, "Only the cards".into()),
            Self::Pet(entry) if entry.pet.is_err() => (TileImage::Broken, "Can't be played".into()),
            Self::Pet(entry) => {
                let caption = match entry.folder {
                    Some(_) => one_line(&entry.name, 60),
                    None => "Built in".into(),
                };
                (TileImage::Picture(PictureSource::Pet(Arc::clone(entry))), caption)
            }
        };
        let caption = if is_current && !matches!(image, TileImage::Broken) {
            "In use".into()
        } else {
            caption
        };
        Tile { key: loader::key(self.name()), title, caption, image, is_current, button: None }
    }

    fn choose(&self) -> Option<PageAction> {
        match self {
            Self::Mini => Some(PageAction::Do(PickerJob::Mini)),
            Self::Pet(entry) => {
                entry.pet.is_ok().then(|| PageAction::Do(PickerJob::Use(Arc::clone(entry))))
            }
        }
    }

    fn choose_for_project(&self) -> Option<PageAction> {
        let Self::Pet(entry) = self else { return None };
        entry.pet.is_ok().then(|| PageAction::Do(PickerJob::ListProjects(Arc::clone(entry))))
    }

    fn open(&self) -> Option<PageAction> {
        let Self::Pet(entry) = self else { return None };
        Some(PageAction::Do(PickerJob::Open(Some(entry.folder.clone()?))))
    }

    fn remove(&self) -> Option<PageAction> {
        let Self::Pet(entry) = self else { return None };
        entry.folder.is_some().then(|| PageAction::Remove(Arc::clone(entry)))
    }
}

/// The result of checking a pet's files.
struct Diagnosis {
    /// The pet. Holding it stops its address, which is this result's cache key, from being reused.
    entry: Arc<Entry>,
    /// The faults that keep Codex from showing a pet that deskimp can play.
    faults: Vec<Fault>,
    can_fix: bool,
}

impl Diagnosis {
    fn of(entry: Arc<Entry>) -> Self {
        let plays = entry.pet.is_ok();
        let mut faults = if plays { check::examine(&entry, None).faults } else { Vec::new() };
        let stops = |fault: &Fault, validator| fault.stops.contains(&validator);
        let stops_codex = |it: &Fault| {
            stops(it, Validator::CodexApp) || (it.fixable && stops(it, Validator::CodexCli))
        };
        let mends_files = faults.iter().any(|it| it.fixable && stops_codex(it));
        // Fix would also remove a rim, which changes the art, so that is listed too.
        faults.retain(|it| stops_codex(it) || (mends_files && it.code == FaultCode::KeyFringe));
        let can_fix = mends_files || jobs::zip_of(&entry).is_some();
        Self { entry, faults, can_fix }
    }
}

/// The Pets page's state.
pub struct PetsPage {
    pub grid: TileGrid,
    /// The choices that match the search.
    items: Vec<PetTile>,
    /// A pet to select as soon as it is listed.
    awaited: Option<String>,
    preview: LivePreview,
    pictures: PictureCache,
    diagnoses: Loader<Diagnosis>,
}

impl PetsPage {
    pub fn new(paths: &Paths, watcher: WorkerHandle<DecodeError>) -> Self {
        let on_decode_error = move |entry, problem| watcher.send(DecodeError { entry, problem });
        Self {
            grid: TileGrid::default(),
            items: Vec::new(),
            awaited: None,
            preview: LivePreview::default(),
            pictures: PictureCache::new(paths.cache.join("tiles"), 2, on_decode_error),
            diagnoses: Loader::new(1, 16),
        }
    }

    /// Clears the search, and selects this pet as soon as it is listed.
    pub fn select(&mut self, name: &str, snapshot: &CatalogSnapshot) {
        self.awaited = Some(name.to_owned());
        self.grid.query.clear();
        self.list(snapshot);
    }

    /// Lists what matches the search. The selection stays on its pet.
    pub fn list(&mut self, snapshot: &CatalogSnapshot) {
        let selected = self.items.get(self.grid.selected).cloned();
        let query = self.grid.query.to_lowercase();
        let matches = |text: String| {
            let text = text.to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let pets = snapshot.catalog.entries.iter();
        let pets = pets.filter(|entry| matches(format!("{} {}", entry.name, entry.display_name())));
        let mini = matches(MINI.into()).then_some(PetTile::Mini);
        self.items = mini.into_iter().chain(pets.cloned().map(PetTile::Pet)).collect();

        let find = |name: Option<&str>| self.items.iter().position(|item| item.name() == name);
        if let Some(index) = self.awaited.as_deref().and_then(|name| find(Some(name))) {
            self.awaited = None;
            self.grid.reveal(index);
        } else if let Some(index) = selected.and_then(|item| find(item.name())) {
            self.grid.selected = index;
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, snapshot: &CatalogSnapshot) -> Option<PageAction> {
        let (mut left, mut right) = layout::halves(ui, "pets");
        let from_toolbar = layout::toolbar(&mut left, |ui| self.toolbar(ui, snapshot));
        for warning in &snapshot.warnings {
            let (warn, text) = (Palette::of(ui.ctx()).warn, one_line(warning, 300));
            layout::inset(&mut left, |ui| widgets::notice(ui, warn, &text));
        }
        if self.items.is_empty() {
            return from_toolbar.or(self.explain_emptiness(ui));
        }
        let from_grid = self.tiles(&mut left, snapshot);
        let from_pane = layout::pane(&mut right, |ui| self.details(ui, snapshot));
        from_toolbar.or(from_grid).or(from_pane)
    }

    pub fn end_frame(&mut self, ctx: &egui::Context) {
        self.pictures.end_frame(ctx);
        self.diagnoses.end_frame(ctx);
    }

    fn toolbar(&mut self, ui: &mut Ui, snapshot: &CatalogSnapshot) -> Option<PageAction> {
        let searched = self.grid.search_field(ui, "Search pets");
        if searched.has_changed {
            self.list(snapshot);
            // Enter should choose the pet that was named, not one that contains its name.
            let typed = self.grid.query.trim();
            let named = snapshot.catalog.find(typed).ok().map(|entry| entry.name.as_str());
            let best = match typed {
                "" => Some(self.grid.selected),
                _ => self.items.iter().position(|item| item.name() == named),
            };
            self.grid.reveal(best.unwrap_or(0));
        }
        let pets = self.items.iter().filter(|item| item.name().is_some()).count();
        widgets::faint(ui, &layout::count_of_pets(pets));
        let from_the_right = Layout::right_to_left(Align::Center);
        if ui.with_layout(from_the_right, |ui| widgets::button(ui, "Pets folder")).inner.clicked() {
            return Some(PageAction::Do(PickerJob::Open(None)));
        }
        self.items.get(self.grid.selected).filter(|_| searched.was_entered)?.choose()
    }

    fn explain_emptiness(&self, ui: &mut Ui) -> Option<PageAction> {
        let advice = "None of your pets has that name, but a gallery may have one.";
        let button = |ui: &mut Ui| widgets::primary_button(ui, "Search the galleries");
        let response = layout::empty(ui, "No pet matches", advice, button);
        response.clicked().then(|| PageAction::Search(self.grid.query.clone()))
    }

    fn tiles(&mut self, ui: &mut Ui, snapshot: &CatalogSnapshot) -> Option<PageAction> {
        let tile_at = |index: usize| self.items[index].tile(snapshot);
        let tiles = (self.items.len(), tile::HEIGHT);
        let gesture = self.grid.show(ui, &mut self.pictures, tiles, tile_at)?;
        let item = &self.items[self.grid.selected];
        if gesture == TileGesture::Deleted {
            return item.remove();
        }
        self.preview.play_all();
        item.choose().filter(|_| gesture != TileGesture::Selected)
    }

    /// Draws the pane about the selected pet.
    fn details(&mut self, ui: &mut Ui, snapshot: &CatalogSnapshot) -> Option<PageAction> {
        let item = self.items.get(self.grid.selected)?.clone();
        let tile = item.tile(snapshot);
        self.preview.picture(ui, &mut self.pictures, tile.key, &tile.image);
        layout::title(ui, &tile.title, &summary(&item));
        let diagnosis = match &item {
            PetTile::Pet(entry) if entry.folder.is_some() => {
                let (key, own) = (PictureSource::Pet(Arc::clone(entry)).key(), Arc::clone(entry));
                explain_breakage(ui, entry);
                self.diagnoses.get(key, move |_| Some(Diagnosis::of(own))).map(|it| &*it)
            }
            _ => None,
        };
        let fixable = diagnosis.filter(|it| it.can_fix).map(|it| Arc::clone(&it.entry));
        let mut action = None;
        let mut offer = |ui: &mut Ui, button: fn(&mut Ui, &str) -> Response, label, what| {
            if let Some(what) = what
                && button(ui, label).clicked()
            {
                action = Some(what);
            }
        };
        if matches!(tile.image, TileImage::Picture(_)) {
            self.preview.states(ui);
        }
        let has_none = snapshot.catalog.entries.iter().all(|entry| entry.folder.is_none());
        ui.horizontal_wrapped(|ui| {
            offer(ui, widgets::primary_button, "Use", item.choose().filter(|_| !tile.is_current));
            offer(ui, widgets::button, "Use for a project…", item.choose_for_project());
            offer(ui, widgets::button, "Open folder", item.open());
            offer(ui, widgets::button, "Remove", item.remove());
            let browse = has_none.then(|| PageAction::Search(String::new()));
            offer(ui, widgets::button, "Find more pets", browse);
            offer(
                ui,
                widgets::primary_button,
                "Fix",
                fixable.map(|it| PageAction::Do(PickerJob::Fix(it))),
            );
        });
        // The diagnosis arrives late, so draw it last, where it moves no button under the pointer.
        if let Some(diagnosis) = diagnosis {
            explain_faults(ui, &diagnosis.faults);
        }
        // These buttons disappear after use, so move the focus back to the grid.
        if matches!(
            action,
            Some(PageAction::Do(PickerJob::Use(_) | PickerJob::Mini | PickerJob::Fix(_)))
        ) {
            self.grid.focus();
        }
        action
    }
}

fn explain_breakage(ui: &mut Ui, entry: &Entry) {
    if let Err(problem) = &entry.pet {
        let (cause, remedy) = (one_line(&problem.brief(), 400), layout::sentence(problem.remedy));
        widgets::notice(ui, Palette::of(ui.ctx()).bad, &format!("{cause}.\n{remedy}"));
    }
}

fn explain_faults(ui: &mut Ui, faults: &[Fault]) {
    let line = |Fault { message, fix, fixable, .. }: &Fault| {
        layout::sentence(&if *fixable { message.clone() } else { format!("{message}; {fix}") })
    };
    let lines: Vec<_> = faults.iter().take(MAX_FAULTS).map(line).collect();
    if !lines.is_empty() {
        let text = format!("It plays here, but not in Codex. {}", lines.join(" "));
        widgets::notice(ui, Palette::of(ui.ctx()).warn, &text);
    }
}

fn summary(item: &PetTile) -> String {
    let PetTile::Pet(entry) = item else {
        return "No pet: only the badge and the cards that say what your agents are doing.".into();
    };
    let place = if entry.folder.is_some() { one_line(&entry.name, 60) } else { "Built in".into() };
    match entry.pet.as_ref().map(|pet| pet.grid.version()) {
        Ok(2) => format!("{place} · v2 · follows the pointer"),
        Ok(version) => format!("{place} · v{version}"),
        Err(_) => format!("{place} · can't be played"),
    }
}
