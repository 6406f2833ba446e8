//! When a roaming pet sets off, and what stops it.
//!
//! A stroll is a short walk for its own sake. An errand is a walk to the window of a thread that
//! waits. Neither changes the place that the user chose, and every few strolls lead back there.

use std::ops::Range;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::room::Room;
use super::route::{Route, Spot};
use super::wayfinding::Surroundings;
use crate::model::geometry::{Point, Rect};
use crate::pet::row::Row;

/// The first stroll comes soon, so that the user sees the setting work.
const FIRST_REST: Duration = Duration::from_secs(6);
const REST_SECONDS: Range<u64> = 45..150;
const STROLLS_BEFORE_HOME: u32 = 3;
/// Many waits are answered sooner, or turn out to be in the window that has the focus.
const FIRST_LOOK_AFTER: Duration = Duration::from_secs(2);
/// A window may have moved, or come into view.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(30);
/// A pointer that has moved this lately and this near, in logical pixels, may be coming to click.
const POINTER_LINGERS: Duration = Duration::from_millis(1500);
const POINTER_REACH: f64 = 120.0;

/// What a pet's roaming depends on.
#[derive(Debug, Clone, Copy)]
pub struct Situation {
    pub here: Spot,
    /// Around the pet, its badge and its cards.
    pub extent: Rect,
    /// The place that the user chose.
    pub home: Spot,
    /// The user is away or is handling the pet, or its cards or its menu are open.
    pub must_hold_still: bool,
    /// No agent needs anything, and no card shows.
    pub may_stroll: bool,
    /// The serial of the wait whose window it should go to.
    pub wait: Option<u64>,
}

/// One frame of a walk.
#[derive(Debug, Clone, Copy)]
pub struct Stride {
    pub feet: Point,
    /// The speed with which a hop has just landed.
    pub landing: Option<f64>,
}

/// One pet's strolls and errands.
#[derive(Debug, Default)]
pub struct Roaming {
    pub other_pets: Vec<Rect>,
    /// Where the pointer was last seen, and when.
    pointer: Option<(Point, Instant)>,
    walk: Option<Walk>,
    next_stroll: Option<Instant>,
    has_rested: bool,
    strolls_since_home: u32,
    errand: Option<Errand>,
    /// The wait during which the user put the pet somewhere. It then stays there.
    called_off: Option<u64>,
    home: Option<Point>,
}

#[derive(Debug)]
struct Walk {
    route: Route,
    started: Instant,
    /// The seconds until its last frame.
    reached: f64,
    /// The serial of the wait, if it is an errand.
    wait: Option<u64>,
}

#[derive(Debug)]
struct Errand {
    wait: u64,
    /// `None` while the window is being looked for.
    next_look: Option<Instant>,
}

impl Roaming {
    /// `None` says that the pointer has gone out of sight.
    pub fn note_pointer(&mut self, now: Instant, point: Option<Point>) {
        if point != self.pointer.map(|(point, _)| point) {
            self.pointer = point.map(|point| (point, now));
        }
    }

    /// The row of a pet that is on its way.
    pub fn row(&self) -> Option<Row> {
        self.walk.as_ref().and_then(|walk| Some(walk.route.at(walk.reached)?.1))
    }

    pub fn destination(&self) -> Option<Spot> {
        self.walk.as_ref().map(|walk| walk.route.end)
    }

    /// When it may next set off. A walk has the display's frames instead.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let next_look = self.errand.as_ref().and_then(|errand| errand.next_look);
        self.next_stroll.into_iter().chain(next_look).min().filter(|_| self.walk.is_none())
    }

    /// Stops where it is. An errand is taken up again a moment after the next [`Self::update`].
    pub fn halt(&mut self) {
        (self.walk, self.next_stroll, self.errand) = (None, None, None);
    }

    /// Forgets all but the other pets.
    pub fn reset(&mut self) {
        *self = Self { other_pets: std::mem::take(&mut self.other_pets), ..Self::default() };
    }

    /// Stops or starts walks. Returns whether to look for the waiting thread's window now.
    pub fn update(&mut self, now: Instant, situation: Situation, random: &mut Rng) -> bool {
        let home = situation.home.feet;
        if self.home.replace(home).is_some_and(|before| before != home) {
            self.halt();
            (self.called_off, self.has_rested, self.strolls_since_home) = (situation.wait, true, 0);
        }
        // A pointer that moves nearby starts the rest anew, again and again.
        if situation.must_hold_still || self.is_pointer_coming(now, situation) {
            self.halt();
        }
        if situation.must_hold_still {
            return false;
        }
        let wait = situation.wait.filter(|&wait| Some(wait) != self.called_off);
        self.errand.take_if(|errand| Some(errand.wait) != wait);
        self.walk.take_if(|walk| walk.wait != wait || (wait.is_none() && !situation.may_stroll));
        if self.walk.is_some() {
            return false;
        }
        self.stroll_if_due(now, situation, random);
        let Some(wait) = wait else { return false };
        let first = Errand { wait, next_look: Some(now + FIRST_LOOK_AFTER) };
        self.errand.get_or_insert(first).next_look.take_if(|due| *due <= now).is_some()
    }

    /// Takes where the window of this wait is, if it is in view, and the room on its monitor.
    pub fn go_to_window(
        &mut self,
        now: Instant,
        situation: Situation,
        wait: u64,
        window: Option<(Rect, Room)>,
    ) {
        let is_answered = |errand: &&mut Errand| errand.wait == wait && errand.next_look.is_none();
        let Some(errand) = self.errand.as_mut().filter(is_answered) else { return };
        errand.next_look = Some(now + LOOK_AGAIN_AFTER);
        let around = self.surroundings(situation);
        if let Some(route) = window.and_then(|(window, room)| around.way_to_window(window, room)) {
            self.walk = Some(Walk { route, started: now, reached: 0.0, wait: Some(wait) });
            (self.has_rested, self.strolls_since_home) = (true, STROLLS_BEFORE_HOME);
        }
    }

    /// Takes the walk on to this time. It ends early if the pointer is in its way.
    pub fn stride(&mut self, now: Instant, situation: Situation) -> Option<Stride> {
        let mut walk = self.walk.take()?;
        let time = (now - walk.started).as_secs_f64();
        let on_the_way = walk.route.at(time).map(|(feet, _)| feet);
        let feet = on_the_way.unwrap_or(walk.route.end.feet);
        if self.surroundings(situation).would_crowd_pointer(feet) {
            return None;
        }
        let landing = walk.route.landing(std::mem::replace(&mut walk.reached, time), time);
        self.walk = on_the_way.map(|_| walk);
        Some(Stride { feet, landing })
    }

    fn stroll_if_due(&mut self, now: Instant, situation: Situation, random: &mut Rng) {
        if !situation.may_stroll {
            self.next_stroll = None;
            return;
        }
        if self.next_stroll.take_if(|due| *due <= now).is_some() {
            let around = self.surroundings(situation);
            let is_time_for_home = self.strolls_since_home >= STROLLS_BEFORE_HOME;
            let way_home = around.way_home(situation.home).filter(|_| is_time_for_home);
            let strolls = if way_home.is_some() { 0 } else { self.strolls_since_home + 1 };
            let route = way_home.or_else(|| around.stroll(random));
            self.walk = route.map(|route| Walk { route, started: now, reached: 0.0, wait: None });
            (self.has_rested, self.strolls_since_home) = (true, strolls);
        }
        if self.walk.is_none() && self.next_stroll.is_none() {
            let rest = Duration::from_secs(random.u64(REST_SECONDS));
            self.next_stroll = Some(now + if self.has_rested { rest } else { FIRST_REST });
        }
    }

    fn is_pointer_coming(&self, now: Instant, Situation { extent, here, .. }: Situation) -> bool {
        self.pointer.is_some_and(|(point, moved)| {
            now < moved + POINTER_LINGERS
                && extent.distance_to(point) < POINTER_REACH * here.room.scale
        })
    }

    fn surroundings(&self, Situation { here, extent, .. }: Situation) -> Surroundings<'_> {
        let pointer = self.pointer.map(|(point, _)| point);
        Surroundings { here, extent, pointer, other_pets: &self.other_pets }
    }
}
