//! How one pet behaves on screen: its animation, gaze, place and cards.
//!
//! `handle_*` and `set_*` take news, with the time as an argument. `poll_*` and [`Behavior::scene`] hand
//! out the results.

mod animator;
mod answering;
mod card_arming;
mod card_key_hints;
mod card_keys;
mod card_lanes;
mod card_layout;
mod card_opening;
mod card_stack;
mod card_text;
mod dialogs;
mod figure;
mod full_screen;
pub mod gaze;
mod hosts;
mod input;
pub mod menu;
mod mood;
mod motion;
mod placement;
mod pointer_state;
pub mod popup;
mod refresh;
mod sharing;
mod threads;
mod timers;
pub mod tips;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use animator::{AnimationRequest, Animator};
pub use answering::{ReplyHeading, ReplyTarget};
pub use card_arming::HOLDS_STILL_FOR;
pub use card_keys::KeyOpener;
pub(crate) use card_lanes::Neighbours;
pub use card_layout::with_room_for_cards;
use card_stack::{CardStack, CardTarget};
use dialogs::Dialogs;
use fastrand::Rng;
use full_screen::FullScreens;
use gaze::Gaze;
use mood::Mood;
use motion::Movement;
pub use motion::RoamingLimit;
pub use placement::Placement;
use pointer_state::PointerState;
use timers::{Timer, Timers};

use crate::activity::card::{CardContent, CardLayout, MeasureText};
use crate::activity::dialog::InstructionKind;
use crate::activity::window::{Namesakes, SoughtThread};
use crate::activity::{ActivityList, Host};
use crate::model::geometry::{Point, Rect};
use crate::model::menu::Resize;
use crate::model::monitor::{Monitor, USUAL_FRAME_INTERVAL};
use crate::model::preferences::{Preferences, SavedPosition};
use crate::model::scene::{Quad, Scene};
use crate::model::wall_clock::WallClock;
use crate::pet::frames::Frames;
use crate::pet::row::Row;

/// What a pet asks of the rest of the core.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BehaviorEffect {
    SaveSize(i32),
    SavePlaces(Vec<SavedPosition>),
    /// The pet is now drawn this many device pixels wide.
    CutFrames(i32),
    OpenMenu(Point),
    Instruct(ReplyTarget, InstructionKind),
    OpenReply(ReplyTarget, ReplyHeading),
    /// Go to where this thread lives.
    Visit(Box<SoughtThread>),
    /// Find where this thread's window is, for [`Behavior::handle_window_found`].
    FindWindow(Box<SoughtThread>),
}

/// One pet on screen, with the activities that it acts out.
pub struct Behavior {
    preferences: Preferences,
    frames: Option<Arc<Frames>>,
    /// Whether the user wants it shown. It may still have stepped aside for a full-screen app.
    visible: bool,
    full_screens: FullScreens,
    is_aside: bool,
    /// The user has left the machine.
    is_away: bool,
    clock: WallClock,
    activities: ActivityList,
    /// When an activity next expires or yields.
    activities_change_at: Option<Instant>,
    namesakes: Namesakes,
    dialogs: Dialogs,
    /// The remotes that can't be reached.
    lost_hosts: HashSet<Host>,
    /// The name of the project that this pet is for.
    name_tag: Option<String>,
    placement: Placement,
    movement: Movement,
    cards: CardStack,
    pressed_card: Option<CardTarget>,
    /// When a finished activity was last clicked, which may clear it.
    last_cleared: Option<Instant>,
    /// When a key that a card has no use for last gave the keyboard back.
    last_stray_key: Option<Instant>,
    key_opener: KeyOpener,
    pointer: PointerState,
    gaze: Gaze,
    gesture: Option<Row>,
    animator: Animator,
    mood: Mood,
    timers: Timers,
    effects: VecDeque<BehaviorEffect>,
    width_asked_for: Option<i32>,
    random: Rng,
}

impl Behavior {
    pub fn new(now: Instant, width: i32, places: Vec<SavedPosition>) -> Self {
        Self {
            preferences: Preferences::default(),
            frames: None,
            visible: true,
            full_screens: FullScreens::default(),
            is_aside: false,
            is_away: false,
            clock: WallClock { read_at: now, time: SystemTime::UNIX_EPOCH },
            activities: ActivityList::default(),
            activities_change_at: None,
            namesakes: Namesakes::default(),
            dialogs: Dialogs::default(),
            lost_hosts: HashSet::new(),
            name_tag: None,
            placement: Placement::new(width, places),
            movement: Movement::default(),
            cards: CardStack::default(),
            pressed_card: None,
            last_cleared: None,
            last_stray_key: None,
            key_opener: KeyOpener::Hotkey,
            pointer: PointerState::default(),
            gaze: Gaze::default(),
            gesture: None,
            animator: Animator::new(now, AnimationRequest::Idle),
            mood: Mood::default(),
            timers: Timers::default(),
            effects: VecDeque::new(),
            width_asked_for: None,
            random: Rng::with_seed(0),
        }
    }

    /// `greet` makes it wave. That is for a different pet, and not for the same one updated or resized.
    pub fn set_frames(&mut self, now: Instant, frames: Arc<Frames>, greet: bool) {
        if greet || self.frames.as_ref().is_none_or(|old| old.animations != frames.animations) {
            self.animator = Animator::new(now, AnimationRequest::Idle);
        }
        self.placement.set_cell(frames.grid.cell);
        self.frames = Some(frames);
        if greet {
            self.gesture = Some(Row::Waving);
        }
        self.refresh(now);
    }

    pub fn set_preferences(&mut self, now: Instant, preferences: Preferences) {
        if std::mem::replace(&mut self.preferences, preferences) != preferences {
            self.cards.rearrange();
        }
        self.refresh(now);
    }

    pub fn set_monitors(&mut self, now: Instant, monitors: Vec<Monitor>) {
        // A drag ends when its monitor changes, since the button's release may never arrive.
        if self.placement.set_monitors(monitors) {
            self.come_to_rest();
        }
        self.refresh(now);
    }

    /// Takes the bounds of each monitor that a full-screen app covers.
    pub fn set_full_screens(&mut self, now: Instant, covered: Vec<Rect>) {
        self.full_screens.set(covered);
        self.refresh(now);
    }

    pub fn set_visible(&mut self, now: Instant, visible: bool) {
        if visible {
            self.stay_despite_full_screen();
        } else {
            self.come_to_rest();
        }
        self.visible = visible;
        self.gesture = visible.then_some(Row::Waving);
        self.animator = Animator::new(now, AnimationRequest::Idle);
        self.refresh(now);
    }

    /// Saving the new width is left to the caller, who may have just read it from the settings.
    pub fn resize(&mut self, now: Instant, resize: Resize) {
        if self.placement.resize(resize) {
            self.save_places();
        }
        self.refresh(now);
    }

    /// Puts the cell's top left at a point in logical pixels, or the pet back in its corner.
    pub fn move_to(&mut self, now: Instant, corner: Option<Point>) {
        self.placement.move_to(corner);
        self.save_places();
        self.refresh(now);
    }

    /// The window manager has moved the pet's top left to this point on the desktop.
    pub fn handle_moved(&mut self, now: Instant, corner: Point) {
        self.placement.carry(corner, (0.0, 0.0));
        self.drop_pet();
        self.refresh(now);
    }

    /// Takes the fonts that cards' text is measured in, or gives them up.
    pub fn set_measure(&mut self, now: Instant, measure: Option<Box<dyn MeasureText>>) {
        self.cards.set_measure(measure);
        self.refresh(now);
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    pub fn set_clock(&mut self, clock: WallClock) {
        self.clock = clock;
    }

    pub fn set_away(&mut self, now: Instant, is_away: bool) {
        self.is_away = is_away;
        if is_away {
            // A pointer that was left on a card would keep new ones waiting.
            self.cards.contract();
        }
        self.activities.set_away(now, is_away);
        self.refresh(now);
    }

    /// Shows a card of our own for a while.
    pub fn show_tip(&mut self, now: Instant, tip: CardContent) {
        self.cards.add_tip(tip);
        self.refresh(now);
    }

    /// Shows a card of our own before all others, until it is clicked or set to `None`.
    pub fn set_alert(&mut self, now: Instant, alert: Option<CardContent>) {
        self.cards.alert = alert;
        self.cards.rearrange();
        self.refresh(now);
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        if self.timers.is_only_due(Timer::Frame, now) && !self.timers.is_set(Timer::Leave) {
            return self.refresh_for_frame(now);
        }
        if self.timers.expire(Timer::Wheel, now) {
            self.save_size();
        }
        if self.timers.expire(Timer::Keys, now) {
            self.cards.finish_with_keys();
        }
        self.cards.arming.handle_timeout(now);
        self.give_up_on_pointer(now);
        self.refresh(now);
    }

    /// Saves what was still waiting for a timer.
    pub fn handle_quit(&mut self, now: Instant) {
        self.set_visible(now, false);
    }

    pub fn poll_effect(&mut self) -> Option<BehaviorEffect> {
        self.effects.pop_front()
    }

    /// When to call [`Self::handle_timeout`] next.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.timers.earliest()
    }

    /// `None` while there is nothing to show.
    pub fn scene(&self) -> Option<Scene> {
        let frames = self.frames.as_ref().filter(|_| self.shows_character())?;
        let sprite = frames.cell(self.cell()?)?;
        let cell = self.placement.rect()?;
        let target = Rect::at(Point::default(), cell.size());
        let body = Quad::new(Arc::clone(sprite), target, frames.filter);
        // A pet that is never posed needs no margin around its cell.
        if self.preferences.reduced_motion {
            return Some(Scene::new(cell, vec![body]));
        }
        let transform = self.movement.transform().unwrap_or_else(|| self.mood.transform());
        let body = Quad { transform, ..body };
        Some(figure::on_screen(figure::scene(cell, body, self.mood.marks()), &self.placement))
    }

    pub fn layout(&self) -> &CardLayout {
        &self.cards.layout
    }

    /// The sheet cell that the pet shows.
    pub fn cell(&self) -> Option<usize> {
        Some(self.animator.cell(&self.frames.as_ref()?.animations))
    }

    /// Whether the desktop should report pointer motion outside the pet's window.
    pub fn wants_pointer(&self, now: Instant) -> bool {
        self.context().is_some()
            && !self.is_dozing()
            && (self.may_gaze(now) || self.is_being_handled() || self.may_roam())
    }

    pub fn is_visible(&self) -> bool {
        self.visible && !self.is_aside
    }

    /// Whether only a full-screen app keeps it from showing.
    pub fn has_stepped_aside(&self) -> bool {
        self.visible && self.is_aside
    }

    /// Whether the wheel is still turning, so that the width is about to change again.
    pub fn is_being_sized(&self) -> bool {
        self.timers.is_set(Timer::Wheel)
    }

    /// Whether the pointer is on the pet or its cards.
    pub fn is_being_handled(&self) -> bool {
        self.pointer.is_hovering() || self.cards.is_expanded()
    }

    /// Whether cards slide and fade now. They go at once when the pet hides or is picked up.
    pub fn animates_cards(&self) -> bool {
        !self.preferences.reduced_motion
            && !self.movement.is_travelling()
            && self.context().is_some_and(|it| !it.is_dragged)
    }

    pub fn is_away(&self) -> bool {
        self.is_away
    }

    pub fn clock(&self) -> WallClock {
        self.clock
    }

    pub fn preferences(&self) -> Preferences {
        self.preferences
    }

    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// The time between two frames of the pet's monitor.
    pub fn frame_interval(&self) -> Duration {
        self.placement.monitor().map_or(USUAL_FRAME_INTERVAL, Monitor::frame_interval)
    }

    fn shows_character(&self) -> bool {
        self.is_visible() && !self.preferences.mini
    }

    /// Ends all movement, and whatever the pointer was doing.
    fn come_to_rest(&mut self) {
        self.stop_moving();
        self.let_go();
    }

    /// Ends whatever the pointer was doing, and keeps what it had done.
    fn let_go(&mut self) {
        self.drop_pet();
        (self.pointer, self.gaze, self.pressed_card) =
            (PointerState::default(), Gaze::default(), None);
        self.cards.contract();
        self.gesture.take_if(|gesture| *gesture == Row::Jumping);
        if self.timers.stop(Timer::Wheel) {
            self.save_size();
        }
    }

    fn drop_pet(&mut self) {
        self.pointer.release();
        if self.placement.put_down() {
            self.save_places();
        }
    }

    fn save_size(&mut self) {
        self.effects.push_back(BehaviorEffect::SaveSize(self.placement.width()));
        self.save_places();
    }

    fn save_places(&mut self) {
        self.effects.push_back(BehaviorEffect::SavePlaces(self.placement.places().to_vec()));
    }
}
