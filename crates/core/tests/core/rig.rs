//! A whole core with its pet shown, whose effects are kept for the test to answer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::activity::window::Sighting;
use deskimp_core::activity::{AgentEvent, Host, Report, State};
use deskimp_core::app::{Core, Effect, Event, LoadedPet, RequestId};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::location::{ProcessAncestry, SessionLocation};
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::protocol::Request;
use deskimp_core::settings::Settings;
use deskimp_core::settings::state::PersistentState;

use crate::stage::{V2, monitor};

pub struct Rig {
    pub core: Core,
    pub now: Instant,
    effects: Vec<Effect>,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        let now = Instant::now();
        let core = Core::new(now, settings, PersistentState::default(), None);
        let mut rig = Self { core, now, effects: Vec::new() };
        rig.handle(Event::Input(Input::Monitors(vec![monitor(Rect::new(0, 0, 2000, 1000), 1.0)])));
        let (name, frames, reason) = ("pip".into(), Arc::clone(&V2), LoadReason::Configured);
        rig.handle(Event::PetLoaded(LoadedPet { name, frames, reason, request: None }));
        rig
    }

    pub fn handle(&mut self, event: Event) {
        self.core.handle(self.now, event);
        self.effects.extend(std::iter::from_fn(|| self.core.poll_effect()));
    }

    pub fn request(&mut self, request: Request) {
        self.handle(Event::Request(RequestId(0), request));
    }

    pub fn report(&mut self, report: Report) {
        self.handle(Event::Agent(Host::Local, AgentEvent::Report(report)));
    }

    /// Removes the effects that `pick` takes, and returns what it makes of them.
    pub fn take<T>(&mut self, pick: impl Fn(&Effect) -> Option<T>) -> Vec<T> {
        let picked = self.effects.iter().filter_map(&pick).collect();
        self.effects.retain(|effect| pick(effect).is_none());
        picked
    }

    /// Answers every check of the focus, with only this thread in front.
    pub fn answer_focus(&mut self, in_front: &str) {
        let pick = |effect: &Effect| match effect {
            Effect::CheckFocus(threads) => Some(threads.clone()),
            _ => None,
        };
        while let Some(threads) = self.take(pick).pop() {
            let found = threads.iter().filter(|it| it.activity.id.key == in_front);
            let sight = |serial| Sighting { serial, is_in_front: true, can_switch: false };
            self.handle(Event::FocusChecked(found.map(|it| sight(it.activity.serial)).collect()));
        }
    }

    /// Lets time pass, waking the core only when it asked to be woken.
    pub fn wait(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while let Some(due) = self.core.poll_timeout().filter(|&due| due <= end) {
            self.now = self.now.max(due);
            self.handle(Event::Tick);
            self.handle(Event::TurnEnded);
            assert!(self.core.poll_timeout().is_none_or(|next| next > due), "the core would spin");
        }
        self.now = end;
    }
}

/// A report of a thread that has no window.
pub fn windowless(id: &str, state: State) -> Report {
    Report { id: id.into(), state, ..Report::default() }
}

pub fn in_terminal(id: &str, state: State) -> Report {
    let location = SessionLocation::Process(ProcessAncestry::default());
    Report { location, ..windowless(id, state) }
}
