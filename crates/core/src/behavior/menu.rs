//! What the menu holds: the threads, a few recent pets, the rest in alphabetical submenus, then the
//! commands.

use std::collections::HashMap;
use std::sync::Arc;

use crate::activity::{Activity, ActivityList, State};
use crate::model::hotkey::Hotkey;
use crate::model::menu::{Action, AppWindowKind, Item, Kind, Menu, Resize};
use crate::model::preferences::DEFAULT_WIDTH;
use crate::model::sprite::Sprite;
use crate::model::text::one_line;
use crate::pet::index::{PetIndex, PetSummary};

const MAX_THREADS: usize = 6;
const LONGEST_TITLE: usize = 40;
const LONGEST_PROJECT: usize = 24;
const FEATURED: usize = 5;
/// As many rows as a small laptop's screen can show.
const LONGEST_LIST: usize = 20;
const SIZE_STEP: i32 = 16;
const SIZES: [(&str, i32); 5] =
    [("Tiny", 64), ("Small", 88), ("Medium", DEFAULT_WIDTH), ("Large", 192), ("Huge", 288)];

/// The rows that come before all others: the most important threads, and what to do with the rest.
/// They hold nothing that changes while a thread works.
pub fn thread_items(activities: &ActivityList, is_private: bool) -> Vec<Item> {
    let unseen = || activities.ranked().iter().filter(|activity| !activity.is_seen());
    let item = |it: &Activity| {
        Item::action(thread_label(it, is_private), Action::Visit(it.id.to_string()))
    };
    let mut items: Vec<_> = unseen().take(MAX_THREADS).map(item).collect();
    if unseen().nth(MAX_THREADS).is_some() {
        items.push(Item::action("More threads…", Action::Open(AppWindowKind::Activity)));
    }
    let clearable = [State::Failed, State::Review, State::Unreachable];
    if clearable.into_iter().flat_map(|state| activities.in_state(state)).any(|it| !it.is_seen()) {
        items.push(Item::action("Dismiss all", Action::DismissAll));
    }
    if !items.is_empty() {
        items.push(Item::separator());
    }
    items
}

fn thread_label(activity: &Activity, is_private: bool) -> String {
    let state = activity.words().label;
    let title = activity.title.as_deref().filter(|_| !is_private);
    let title = one_line(title.unwrap_or(crate::agents::label(&activity.agent)), LONGEST_TITLE);
    let project = activity.project.as_deref().map(|it| one_line(it, LONGEST_PROJECT));
    match activity.id.host.place(project.as_deref()) {
        Some(place) => format!("{state}: {title} · {place}"),
        None => format!("{state}: {title}"),
    }
}

/// Everything that the rest of the menu is built from.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub index: &'a PetIndex,
    pub current: &'a str,
    pub recent: &'a [String],
    pub thumbnails: &'a HashMap<String, Arc<Sprite>>,
    pub width: i32,
    pub visible: bool,
    pub mini: bool,
    pub is_quiet: bool,
    pub autostart: bool,
    /// The key that stands in for a refused default. The menu names it, since the settings don't.
    pub spare_hotkey: Option<Hotkey>,
}

impl Contents<'_> {
    /// The pets shown with thumbnails. Until five have been used, the newest fill the list.
    pub fn featured(&self) -> Vec<&Arc<PetSummary>> {
        let used = std::iter::once(self.current).chain(self.recent.iter().map(String::as_str));
        let used = used.filter_map(|name| self.index.get(name));
        let mut featured: Vec<&Arc<PetSummary>> = Vec::new();
        let ours = self.index.built_in.iter().filter_map(|name| self.index.get(name));
        for pet in used.chain(self.index.newest_first()).chain(ours) {
            let belongs = pet.fault.is_none() || *pet.name == *self.current;
            if featured.len() < FEATURED
                && belongs
                && featured.iter().all(|other| other.name != pet.name)
            {
                featured.push(pet);
            }
        }
        featured
    }

    pub fn menu(&self) -> Menu {
        let choose = Item::action("Choose a pet…", Action::Open(AppWindowKind::Pets));
        [self.pet_items(), vec![choose], self.command_items("Back to the corner")].concat().into()
    }

    /// The rows that choose a pet.
    pub fn pet_items(&self) -> Vec<Item> {
        let featured = self.featured();
        let mut items: Vec<_> = featured
            .iter()
            .map(|pet| Item {
                icon: self.thumbnails.get(&*pet.name).cloned(),
                ..self.pet_item(pet)
            })
            .collect();
        let is_featured =
            |pet: &Arc<PetSummary>| featured.iter().any(|other| other.name == pet.name);
        let rest: Vec<_> = self.index.pets.iter().filter(|pet| !is_featured(pet)).collect();
        if !rest.is_empty() {
            items.push(Item::new("More pets", Kind::Submenu(self.alphabetical(&rest))));
        }
        items
    }

    /// The rows that follow the pets. `reset_place` is the label of the one that moves the pet back.
    pub fn command_items(&self, reset_place: &str) -> Vec<Item> {
        vec![
            Item::separator(),
            Item::action("Ask…", Action::Open(AppWindowKind::Ask)),
            Item::new("Size", Kind::Submenu(self.sizes())),
            Item {
                checked: self.mini,
                ..Item::action("Only the badge and cards", Action::SetMini(!self.mini))
            },
            crate::alerts::quiet_menu(self.is_quiet),
            Item::action(reset_place, Action::ResetPlace),
            Item::action(self.toggle_label(), Action::Toggle),
            Item::separator(),
            Item::action("Activity…", Action::Open(AppWindowKind::Activity)),
            Item::action("Settings…", Action::Open(AppWindowKind::Settings)),
            Item {
                checked: self.autostart,
                ..Item::action("Start at login", Action::SetAutostart(!self.autostart))
            },
            Item::action("Open the pets folder", Action::OpenPetsFolder),
            Item::action("Quit", Action::Quit),
        ]
    }

    fn toggle_label(&self) -> String {
        let verb = if self.visible { "Hide" } else { "Show" };
        self.spare_hotkey.map_or(verb.into(), |hotkey| format!("{verb} ({hotkey})"))
    }

    fn pet_item(&self, pet: &PetSummary) -> Item {
        let name = &*pet.display_name;
        let item = match &pet.fault {
            None => Item::action(name, Action::Use(pet.name.to_string())),
            Some(fault) => Item::new(one_line(&format!("{name} — {fault}"), 110), Kind::Disabled),
        };
        Item { checked: *pet.name == *self.current, ..item }
    }

    /// Nests as deep as it must to keep every list short: 2,000 pets take three levels.
    fn alphabetical(&self, pets: &[&Arc<PetSummary>]) -> Menu {
        if pets.len() <= LONGEST_LIST {
            return pets.iter().map(|pet| self.pet_item(pet)).collect();
        }
        let levels = (pets.len() - 1).ilog(LONGEST_LIST) + 1;
        let fewest_groups = pets.len().div_ceil(LONGEST_LIST.pow(levels - 1));
        let even_groups =
            if levels > 2 { (pets.len() as f64).powf(1.0 / f64::from(levels)) as usize } else { 0 };
        let groups = pets.chunks(pets.len().div_ceil(fewest_groups.max(even_groups)));
        let group_item = |group: &[&Arc<PetSummary>]| {
            let [first, last] =
                [0, group.len() - 1].map(|index| one_line(&group[index].display_name, 16));
            Item::new(format!("{first} – {last}"), Kind::Submenu(self.alphabetical(group)))
        };
        groups.map(group_item).collect()
    }

    fn sizes(&self) -> Menu {
        let presets = SIZES.map(|(name, width)| Item {
            checked: width == self.width,
            ..Item::action(format!("{name} ({width} px)"), Action::Resize(Resize::To(width)))
        });
        let steps = [
            Item::separator(),
            Item::action("Larger", Action::Resize(Resize::By(SIZE_STEP))),
            Item::action("Smaller", Action::Resize(Resize::By(-SIZE_STEP))),
            Item::action("Reset", Action::Resize(Resize::Reset)),
        ];
        presets.into_iter().chain(steps).collect()
    }
}
