//! Keeping the menu up to date, and the life of our own pop-up.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Core, Effect};
use crate::behavior::menu::{self, Contents};
use crate::behavior::popup::{Measure, Outcome, Popup};
use crate::model::geometry::Point;
use crate::model::input::Input;
use crate::model::menu::{Action, Item, Menu, Panel};
use crate::model::monitor::Monitor;
use crate::model::scene::PetId;
use crate::model::sprite::Sprite;
use crate::pet::index::{PetIndex, PetSummary};

/// Threads that come and go change the tray's menu at most this often, since each change is sent whole.
const THREADS_PAUSE: Duration = Duration::from_millis(500);

/// The menu, and what it was built from.
#[derive(Default)]
pub struct MenuModel {
    index: Option<PetIndex>,
    thumbnails: HashMap<String, Arc<Sprite>>,
    /// The pets whose thumbnails we have, or have asked for.
    pictured: Vec<Arc<PetSummary>>,
    starts_at_login: bool,
    /// The rows for threads as the tray has them, and the rows that follow those.
    threads: Vec<Item>,
    rest: Menu,
    have_threads_changed: bool,
    /// The rows for threads stay as they are until then.
    pause_ends: Option<Instant>,
    /// The pet, width, visibility and mini mode that it shows. `None` if it must be rebuilt anyway.
    built_for: Option<(String, (i32, bool, bool))>,
}

impl MenuModel {
    pub fn set_index(&mut self, index: PetIndex) {
        self.index = Some(index);
        self.invalidate();
    }

    pub fn set_thumbnail(&mut self, name: String, sprite: Arc<Sprite>) {
        self.thumbnails.insert(name, sprite);
        self.invalidate();
    }

    pub fn set_autostart(&mut self, is_on: bool) {
        self.starts_at_login = is_on;
        self.invalidate();
    }

    pub fn invalidate(&mut self) {
        self.built_for = None;
    }

    /// When a change to the threads that is being held back is due.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.pause_ends.filter(|_| self.have_threads_changed)
    }

    fn below(&self, threads: &[Item]) -> Menu {
        threads.iter().chain(self.rest.iter()).cloned().collect()
    }
}

impl Core {
    /// Gives the tray a new menu if anything in it may have changed.
    pub(super) fn update_menu(&mut self, now: Instant, has_news: bool) {
        let is_rebuilt = self.rebuild_rest(now);
        self.menu.pause_ends.take_if(|end| *end <= now);
        if !(has_news || is_rebuilt || self.menu.have_threads_changed) {
            return;
        }
        let threads = self.thread_items();
        let model = &mut self.menu;
        model.have_threads_changed = threads != model.threads;
        let is_due = model.have_threads_changed && model.pause_ends.is_none();
        if (is_due || is_rebuilt) && !model.rest.is_empty() {
            if std::mem::take(&mut model.have_threads_changed) {
                model.pause_ends = Some(now + THREADS_PAUSE);
            }
            self.effects.push_back(Effect::SetTrayMenu(model.below(&threads)));
            model.threads = threads;
        }
    }

    fn thread_items(&self) -> Vec<Item> {
        menu::thread_items(self.pets.activities(), self.pets.preferences().privacy)
    }

    /// Rebuilds the pets and the commands if they may have changed, but not while the wheel is
    /// turning. Returns whether it did.
    fn rebuild_rest(&mut self, now: Instant) -> bool {
        let Some(contents) = self.menu_contents() else { return false };
        let (current, looks) =
            (contents.current, (contents.width, contents.visible, contents.mini));
        let is_fresh =
            self.menu.built_for.as_ref().is_some_and(|it| it.0 == current && it.1 == looks);
        if is_fresh || self.pets.main().is_being_sized() {
            return false;
        }
        let featured: Vec<_> = contents.featured().into_iter().cloned().collect();
        (self.menu.rest, self.menu.built_for) = (contents.menu(), Some((current.into(), looks)));
        let model = &mut self.menu;

        // A pet whose files have changed has a new summary, even if it reads the same.
        let is_new =
            |pet: &&Arc<PetSummary>| !model.pictured.iter().any(|old| Arc::ptr_eq(old, pet));
        let wanted =
            featured.iter().filter(is_new).map(|pet| Effect::LoadThumbnail(pet.name.to_string()));
        self.effects.extend(wanted);
        model.thumbnails.retain(|name, _| featured.iter().any(|pet| *pet.name == **name));
        model.pictured = featured;
        self.trim.note_work(now);
        true
    }

    /// `None` until the first pet and the list of pets have come.
    fn menu_contents(&self) -> Option<Contents<'_>> {
        Some(Contents {
            index: self.menu.index.as_ref()?,
            current: self.pet.as_ref()?,
            recent: &self.state.recent_pets,
            thumbnails: &self.menu.thumbnails,
            width: self.pets.main().placement().width(),
            visible: self.pets.is_visible(),
            mini: self.pets.preferences().mini,
            is_quiet: self.state.quiet_until.is_some(),
            autostart: self.menu.starts_at_login,
            spare_hotkey: self.desktop.spare_hotkey,
        })
    }

    /// The menu for a click at this point, on one pet or its cards.
    fn menu_at(&self, id: PetId, at: Point) -> Menu {
        let (threads, contents) = (self.thread_items(), self.menu_contents());
        match self.pets.project_pets().find(|pet| pet.id == id).zip(contents) {
            Some((pet, contents)) => {
                [threads, self.project_pet_rows(pet, &contents)].concat().into()
            }
            None => {
                let for_card = contents.and_then(|contents| self.card_rows(at, &contents));
                self.menu.below(&Vec::from_iter(for_card.into_iter().flatten().chain(threads)))
            }
        }
    }

    pub(super) fn open_menu(&mut self, pet: PetId, at: Point) {
        if let Some(monitor) = self.pets.main().placement().monitor_near(at) {
            let menu = self.menu_at(pet, at);
            self.popup = PopupState::Opening(menu.clone(), at, monitor.clone());
            self.effects.push_back(Effect::OpenMenu(menu, at));
        }
    }
}

/// Where the pop-up menu is in its life.
pub enum PopupState {
    Closed,
    /// It waits to hear whether the system shows it, or for the fonts.
    Opening(Menu, Point, Monitor),
    Open(Popup, Box<dyn Measure>),
}

impl PopupState {
    pub fn finish_opening(&mut self, measure: Option<Box<dyn Measure>>) {
        let Self::Opening(menu, at, monitor) = self else { return };
        *self = match measure {
            Some(mut measure) => {
                Self::Open(Popup::open(menu.clone(), *at, monitor.clone(), &mut *measure), measure)
            }
            None => Self::Closed,
        };
    }

    /// Returns what the user chose, if this input ended the menu that way.
    pub fn handle(&mut self, now: Instant, input: &Input) -> Option<Action> {
        let action = match self {
            Self::Open(popup, measure) => match popup.handle(now, input, &mut **measure) {
                Outcome::StillOpen => return None,
                Outcome::Closed => None,
                Outcome::Chose(action) => Some(action),
            },
            // The user has gone on to something else.
            Self::Opening(..) if matches!(input, Input::Pressed(..)) => None,
            _ => return None,
        };
        *self = Self::Closed;
        action
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if let Self::Open(popup, measure) = self {
            popup.handle_timeout(now, &mut **measure);
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let Self::Open(popup, _) = self else { return None };
        popup.poll_timeout()
    }

    pub fn panels(&self) -> &[Panel] {
        let Self::Open(popup, _) = self else { return &[] };
        popup.panels()
    }
}
