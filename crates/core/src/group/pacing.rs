//! Lets pets share a wake-up. A frame may come a little late if another pet's is due just after it.

use std::time::{Duration, Instant};

use crate::model::scene::PetId;

/// A pet whose frames come faster than this is moving, and waits for nobody.
const SHORTEST_WAIT: Duration = Duration::from_millis(60);
const LONGEST_DELAY: Duration = Duration::from_millis(300);
/// A frame may be late by this part of its length.
const PARTS: u32 = 3;

/// When each pet is due, and the latest that it may be woken.
#[derive(Default)]
pub struct Pacing(Vec<(PetId, Instant, Instant)>);

impl Pacing {
    /// Takes each pet's deadline, and whether the user is handling it.
    pub fn update(&mut self, now: Instant, pets: &[(PetId, Option<Instant>, bool)]) {
        let entry = |&(id, due, is_handled): &(PetId, Option<Instant>, bool)| {
            let due = due?;
            let wait = due.saturating_duration_since(now);
            let delay = if wait < SHORTEST_WAIT { Duration::ZERO } else { wait / PARTS };
            let known = self.0.iter().find(|it| (it.0, it.1) == (id, due));
            let latest = known.map_or(due + delay.min(LONGEST_DELAY), |it| it.2);
            Some((id, due, if is_handled { due } else { latest }))
        };
        self.0 = pets.iter().filter_map(entry).collect();
    }

    pub fn wake_at(&self) -> Option<Instant> {
        let latest = self.0.iter().map(|it| it.2).min()?;
        self.0.iter().map(|it| it.1).filter(|&due| due <= latest).max()
    }
}
