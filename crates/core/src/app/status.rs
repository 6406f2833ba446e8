//! What `status` and `doctor` are told.

use std::time::Instant;

use super::Core;
use crate::activity::card::Card;
use crate::activity::{Activity, State};
use crate::behavior::Behavior;
use crate::group::ProjectPet;
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::model::geometry::{Rect, Size, scaled};
use crate::model::monitor::Monitor;
use crate::model::preferences::Preferences;
use crate::protocol::{ActivityStatus, ButtonStatus, CardStatus, ProjectPetStatus, Status};

impl Core {
    pub fn status(&self, now: Instant) -> Status {
        let (activities, placement) = (self.pets.activities(), self.pets.main().placement());
        let Preferences { mini, privacy, .. } = self.pets.preferences();
        let Rect { x, y, width, height } = logical_cell(self.pets.main());
        Status {
            state: self.pets.leading_state(now),
            visible: self.shows(self.pets.main()),
            stepped_aside: self.pets.main().has_stepped_aside(),
            pet: self.pet.clone().unwrap_or_default(),
            renderer: self.desktop.renderer.into(),
            size: width,
            x,
            y,
            height,
            work_area: placement.monitor().map(Monitor::logical_work_area),
            activities: activities
                .ranked()
                .iter()
                .map(|it| activity_status(it.clone(), privacy))
                .collect(),
            cards: self.pets.iter().flat_map(|(_, pet)| self.card_statuses(pet)).collect(),
            project_pets: self
                .pets
                .project_pets()
                .map(|it| self.project_pet_status(now, it))
                .collect(),
            mini,
            quiet_until: self.state.quiet_until,
            display: self.display.clone(),
            sources: self.sources(),
        }
    }

    /// The cell of the pet that was last used, and its monitor's work area, in logical pixels.
    pub fn place_of_current_pet(&self) -> (Rect, Option<Rect>) {
        let pet = self.pets.current();
        (logical_cell(pet), pet.placement().monitor().map(Monitor::logical_work_area))
    }

    fn shows(&self, pet: &Behavior) -> bool {
        pet.is_visible() && !self.is_minimized
    }

    fn project_pet_status(&self, now: Instant, pet: &ProjectPet) -> ProjectPetStatus {
        let activities = pet.behavior.activities();
        ProjectPetStatus {
            project: pet.project.name.clone(),
            pet: pet.name().into(),
            state: activities.leading(now).map_or(State::Idle, |activity| activity.state),
            visible: pet.behavior.is_visible(),
            bounds: logical_cell(&pet.behavior),
            activities: activities.ranked().iter().map(|it| it.id.to_string()).collect(),
        }
    }

    fn card_statuses(&self, pet: &Behavior) -> Vec<CardStatus> {
        let monitor = pet.placement().monitor().filter(|_| self.shows(pet));
        let status = |&(bounds, ref card): &(Rect, Card)| {
            let (Card::Thread(content), monitor) = (card, monitor?) else { return None };
            let buttons = content.buttons.iter().map(|button| ButtonStatus {
                name: button.action.name(),
                bounds: monitor.logical_bounds(button.bounds(bounds, monitor.scale)),
                ready: content.is_armed,
            });
            let id = content.id.as_ref()?.to_string();
            Some(CardStatus {
                id,
                bounds: monitor.logical_bounds(bounds),
                buttons: buttons.collect(),
            })
        };
        pet.layout().cards.iter().filter_map(status).collect()
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        let hot_reload = match &self.watch_failure {
            Some(cause) => Diagnostic::missing(Topic::HotReload, cause),
            None => Diagnostic::ok(Topic::HotReload, "the pets folders are watched"),
        };
        [vec![hot_reload], self.pets.diagnostics().collect(), self.sources()].concat()
    }

    fn sources(&self) -> Vec<Diagnostic> {
        self.sources
            .iter()
            .cloned()
            .chain(self.remotes.sources())
            .chain(self.pets.activities().overflow())
            .collect()
    }
}

fn logical_cell(pet: &Behavior) -> Rect {
    let placement = pet.placement();
    let height = placement.rect().map_or(0, |cell| scaled(cell.height, 1.0 / placement.scale()));
    Rect::at(placement.logical_corner().unwrap_or_default(), Size::new(placement.width(), height))
}

pub(super) fn activity_status(activity: Activity, is_private: bool) -> ActivityStatus {
    let Activity { id, agent, state, title, project, message, details, .. } = activity;
    let [title, message] = [title, message].map(|text| text.filter(|_| !is_private));
    let details = (!is_private).then_some(details);
    ActivityStatus {
        id: id.to_string(),
        host: id.host.name().map(String::from),
        agent,
        state,
        title,
        project,
        message,
        details,
    }
}
