//! Stepping through an animation.
//!
//! A state never looks idle while it lasts: working and waiting loop, and review and failed play
//! three times and then go on slowly in their own row. Reduced motion holds the first frame.

use std::time::{Duration, Instant};

use super::mood::Rhythm;
use crate::model::preferences::Preferences;
use crate::pet::Animations;
use crate::pet::row::Row;

const RESTING_SLOWDOWN: f64 = 6.0;
const ANNOUNCING_PASSES: u32 = 3;
/// After a longer gap, such as a suspend, we carry on from now and don't race to catch up.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);
const SHORTEST_FRAME: Duration = Duration::from_millis(16);

/// What to play. The animation restarts when this changes, except from one finish to another of
/// the same kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnimationRequest {
    Idle,
    Loop(Row),
    Once(Row),
    /// Plays three times and then slows down. The number is the activity's serial.
    Announce(Row, u64),
    Still(usize),
}

/// The animation that is playing, and how far it has got.
#[derive(Debug)]
pub struct Animator {
    request: AnimationRequest,
    /// The request's own row, unless the manifest sent us on to another.
    row: Row,
    frame: usize,
    frame_started: Instant,
    passes: u32,
    holding: bool,
    /// The announcement that has had its three passes. After an interruption it goes on slowly.
    announced: Option<AnimationRequest>,
    /// Makes the idle row uneven, unless the manifest has timed it.
    pub rhythm: Option<Rhythm>,
    /// Counts passes of any row, finished or not, so that each has a rhythm of its own.
    all_passes: u32,
}

impl Animator {
    pub fn new(now: Instant, request: AnimationRequest) -> Self {
        let row = match request {
            AnimationRequest::Idle | AnimationRequest::Still(_) => Row::Idle,
            AnimationRequest::Loop(row)
            | AnimationRequest::Once(row)
            | AnimationRequest::Announce(row, _) => row,
        };
        Self {
            request,
            row,
            frame: 0,
            frame_started: now,
            passes: 0,
            holding: false,
            announced: None,
            rhythm: None,
            all_passes: 0,
        }
    }

    pub fn play(
        &mut self,
        now: Instant,
        request: AnimationRequest,
        animations: &Animations,
        preferences: Preferences,
    ) {
        // Restarting for each of a stream of finishes would freeze the pet on its first frame.
        if matches!((self.request, request), (AnimationRequest::Announce(old, _), AnimationRequest::Announce(new, _)) if old == new)
            && request != self.request
            && self.announced != Some(self.request)
            && !self.holding
        {
            (self.request, self.passes) = (request, 0);
        }
        if request != self.request || preferences.reduced_motion {
            let Self { announced, rhythm, .. } = *self;
            let all_passes = self.all_passes.wrapping_add(1);
            *self = Self { announced, rhythm, all_passes, ..Self::new(now, request) };
        }
        while let Some(due) = self.next_frame(animations, preferences).filter(|&due| due <= now) {
            self.frame_started = if now - due > LONGEST_CATCH_UP { now } else { due };
            self.step(animations);
        }
    }

    pub fn cell(&self, animations: &Animations) -> usize {
        match self.request {
            AnimationRequest::Still(cell) => cell,
            _ => {
                let frames = &animations[self.row].frames;
                frames[self.frame.min(frames.len() - 1)].cell
            }
        }
    }

    pub fn has_finished(&self) -> bool {
        matches!(self.request, AnimationRequest::Once(_)) && self.holding
    }

    pub fn next_frame(&self, animations: &Animations, preferences: Preferences) -> Option<Instant> {
        let clip = &animations[self.row];
        let never_changes = clip.frames.len() == 1
            && clip.then.is_none()
            && !matches!(self.request, AnimationRequest::Once(_));
        if self.holding || never_changes || preferences.reduced_motion {
            return None;
        }
        let frame = clip.frames.get(self.frame)?;
        let stretch = match self.request {
            AnimationRequest::Still(_) => return None,
            AnimationRequest::Idle if clip.own_timing => 1.0 / preferences.pace,
            AnimationRequest::Idle => {
                let uneven =
                    |rhythm: Rhythm| rhythm.stretch(self.all_passes, self.frame, frame.cell);
                self.rhythm.map_or(1.0, uneven) * RESTING_SLOWDOWN / preferences.pace
            }
            AnimationRequest::Announce(..) if self.announced == Some(self.request) => {
                RESTING_SLOWDOWN / preferences.pace
            }
            _ => 1.0,
        };
        Some(self.frame_started + frame.duration.mul_f64(stretch).max(SHORTEST_FRAME))
    }

    fn step(&mut self, animations: &Animations) {
        let clip = &animations[self.row];
        if self.frame + 1 < clip.frames.len() {
            self.frame += 1;
            return;
        }
        self.passes = self.passes.saturating_add(1);
        self.all_passes = self.all_passes.wrapping_add(1);
        if matches!(self.request, AnimationRequest::Announce(..))
            && self.passes >= ANNOUNCING_PASSES
        {
            self.announced = Some(self.request);
        }
        let would_look_idle =
            clip.then == Some(Row::Idle) && self.request != AnimationRequest::Idle;
        if would_look_idle || matches!(self.request, AnimationRequest::Once(_)) {
            self.holding = true;
        } else {
            self.row = clip.then.unwrap_or(self.row);
            self.frame = 0;
        }
    }
}
