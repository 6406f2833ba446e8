//! Tells which windows are moving by themselves, as a pet that flies or walks does.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::scene::{Layer, Scene, WindowId};

/// A window that has not moved for this long is at rest.
const RESTS_AFTER: Duration = Duration::from_millis(250);

/// Each window's recent movements.
#[derive(Default)]
pub struct Travel(BTreeMap<WindowId, Track>);

#[derive(Clone, Copy)]
struct Track {
    bounds: Rect,
    room: Rect,
    /// When it will count as at rest, if it has just moved or a pose has changed its size.
    rests_at: Option<Instant>,
    /// How often its room has moved since it was last at rest.
    steps: u32,
}

impl Travel {
    /// Takes the Scenes that now show. What moves while a button is pressed is being dragged.
    pub fn note(&mut self, now: Instant, scenes: &[(WindowId, Scene)], is_pressed: bool) {
        self.0.retain(|id, _| scenes.iter().any(|(shown, _)| shown == id));
        for &(id, Scene { bounds, room, .. }) in scenes {
            let track =
                self.0.entry(id).or_insert(Track { bounds, room, rests_at: None, steps: 0 });
            let has_stepped = room != track.room && room.size() == track.room.size();
            if is_pressed {
                (track.rests_at, track.steps) = (None, 0);
            } else if has_stepped || (id.layer == Layer::Pet && bounds != track.bounds) {
                track.rests_at = Some(now + RESTS_AFTER);
                track.steps = track.steps.saturating_add(has_stepped.into());
            } else if track.rests_at.take_if(|due| *due <= now).is_some() {
                track.steps = 0;
            }
            (track.bounds, track.room) = (bounds, room);
        }
    }

    /// One step may be a jump to a new place, so it takes two.
    pub fn is_travelling(&self, id: WindowId) -> bool {
        self.0.get(&id).is_some_and(|track| track.steps >= 2)
    }

    /// Whether any window is not at rest.
    pub fn has_stirred(&self) -> bool {
        self.next_rest().is_some()
    }

    /// When to call [`Self::note`] again.
    pub fn next_rest(&self) -> Option<Instant> {
        self.0.values().filter_map(|track| track.rests_at).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desktop::window_set::MAIN_WINDOW;

    #[test]
    fn a_window_travels_from_its_second_step_until_it_rests_and_never_while_dragged() {
        let (start, mut travel) = (Instant::now(), Travel::default());
        let mut at = |milliseconds, x, is_pressed| {
            let scenes = [(MAIN_WINDOW, Scene::new(Rect::new(x, 0, 9, 9), Vec::new()))];
            travel.note(start + Duration::from_millis(milliseconds), &scenes, is_pressed);
            (travel.is_travelling(MAIN_WINDOW), travel.next_rest().is_some())
        };
        assert_eq!([at(0, 0, false), at(10, 1, true), at(20, 2, true)], [(false, false); 3]);
        assert_eq!(at(30, 3, false), (false, true));
        assert_eq!([at(40, 4, false), at(289, 4, false)], [(true, true); 2]);
        assert_eq!(at(290, 4, false), (false, false));
        assert_eq!(at(300, 5, false), (false, true));
    }
}
