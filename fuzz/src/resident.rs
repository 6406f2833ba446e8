//! A whole core with its pet shown, for the targets whose input reaches one.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use deskimp_core::app::{Core, Event, LoadedPet};
use deskimp_core::model::geometry::{Rect, Size};
use deskimp_core::model::input::Input;
use deskimp_core::model::monitor::Monitor;
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::settings::Settings;
use deskimp_core::settings::state::PersistentState;
use deskimp_pets::pet::Pet;
use deskimp_pets::pet::frames::Frames;
use deskimp_pets::pet::manifest::Manifest;

use crate::samples;

pub const SCREEN: Rect = Rect::new(-3000, 0, 3000, 2000);

static FRAMES: LazyLock<Arc<Frames>> = LazyLock::new(|| {
    let pet = Pet::describe(&Manifest::default(), None, Size::new(64, 88)).unwrap();
    Arc::new(pet.cut_frames(&samples::sheet(64, 88), 48).unwrap())
});

pub fn start_core(now: Instant, settings: Settings) -> Core {
    start_core_with(now, settings, PersistentState::default())
}

pub fn start_core_with(now: Instant, settings: Settings, state: PersistentState) -> Core {
    let mut core = Core::new(now, settings, state, None);
    let (bounds, logical_origin) = (SCREEN, (-2000.0, 0.0));
    let monitor = Monitor {
        bounds,
        work_area: bounds,
        scale: 1.5,
        primary: true,
        logical_origin,
        refresh_rate: None,
    };
    core.handle(now, Event::Input(Input::Monitors(vec![monitor])));
    let (name, frames, reason) = ("pip".into(), Arc::clone(&FRAMES), LoadReason::Configured);
    core.handle(now, Event::PetLoaded(LoadedPet { name, frames, reason, request: None }));
    core
}

/// Resting on a card opens it, which lays out all of its text. Returns the time a second later.
pub fn rest_on_first_card(core: &mut Core, now: Instant) -> Instant {
    if let Some(point) = core.behavior().layout().cards.first().map(|(it, _)| it.center()) {
        core.handle(now, Event::Input(Input::PointerMoved(point)));
    }
    let later = now + Duration::from_secs(1);
    core.handle(later, Event::Tick);
    later
}
