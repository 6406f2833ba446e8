//! What the pet does besides acting out its agents: it fidgets, dozes, greets, enjoys being
//! stroked, cheers a long job, and nudges the user about an old wait.
//!
//! Each of these is an [`Act`], and one plays at a time. An act never shows a row that stands for
//! an agent's state, and it ends as soon as [`Situation::allows`] no longer holds.

mod act;
mod cast;
mod choreography;
mod eyes;
mod marks;
mod rhythm;
mod situation;
mod strokes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use self::act::{Act, ActKind, Beat};
use self::cast::Cast;
use self::choreography::Fidget;
use self::marks::MarkSprites;
pub use self::rhythm::Rhythm;
use self::situation::Situation;
use self::strokes::Strokes;
use crate::activity::State;
use crate::model::preferences::GazeMode;
use crate::model::scene::Quad;
use crate::model::transform::Transform;
use crate::pet::frames::Frames;

/// How long the user and the agents must both be away.
const DOZES_AFTER: Duration = Duration::from_secs(5);
/// How long a turn must have worked, without its waits, to be cheered.
const LONG_JOB: Duration = Duration::from_secs(120);
/// An older result is not cheered when it comes to lead.
const STILL_NEWS: Duration = Duration::from_secs(5);
const FIRST_NUDGE: Duration = Duration::from_secs(30);
/// The least time between the user's looking away from a wait and a nudge.
const BEFORE_ANY_NUDGE: Duration = Duration::from_secs(10);

/// How many times the pet hops about a wait of this age, and how long it then leaves the user alone.
fn insistence(age: Duration) -> (u8, Duration) {
    let (hops, seconds) = match age.as_secs() / 60 {
        0..2 => (1, 30),
        2..5 => (2, 25),
        5..10 => (3, 20),
        // By now the user has most likely chosen to let it wait.
        _ => (3, 120),
    };
    (hops, Duration::from_secs(seconds))
}

/// An act that the pet starts by itself, if nothing changes for a while.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Plan {
    Doze,
    Fidget,
    /// About the wait that began at this time.
    Nudge(Instant),
}

/// The act that is playing, the one that is planned, and what they look like now.
#[derive(Default)]
pub struct Mood {
    cast: Option<Cast>,
    act: Option<Act>,
    plan: Option<(Plan, Instant)>,
    /// The last fidget, and how many frames it took.
    last_fidget: Option<(Fidget, u32)>,
    strokes: Strokes,
    /// The serial of the last long job that was considered for a cheer.
    last_long_job: u64,
    /// The user was away for that cheer.
    owes_cheer: bool,
    rhythm_seed: Option<u64>,
    sprites: MarkSprites,
    cell: Option<usize>,
    marks: Vec<Quad>,
}

impl Mood {
    fn update(
        &mut self,
        now: Instant,
        situation: &Situation,
        frames: &Arc<Frames>,
        random: &mut Rng,
    ) {
        let cast = self.cast.take().filter(|cast| cast.is_of(frames)).unwrap_or_else(|| {
            // The beats name cells that the new frames may not have.
            let cast = Cast::of(frames);
            let asleep = self.is_dozing().then(|| vec![choreography::asleep(&cast)]);
            self.act = asleep.map(|beats| Act::new(now, ActKind::Doze, beats));
            cast
        });
        self.rhythm_seed = (situation.preferences.is_lively)
            .then(|| self.rhythm_seed.unwrap_or_else(|| random.u64(..)));

        self.act.iter_mut().for_each(|act| act.advance(now));
        let ended = self.act.take_if(|act| act.is_over() || !situation.allows(act.kind));
        let has_woken = ended.is_some_and(|act| act.kind == ActKind::Doze) && !situation.is_away;
        let is_stroked = self.strokes.follow(now, situation.hand);
        let wants_cheer = self.take_cheer(now, situation);
        let playing = self.act.as_ref().map(|act| act.kind);
        let may_start = |kind| {
            situation.allows(kind) && playing != Some(kind) && playing != Some(ActKind::Cheer)
        };
        if wants_cheer && may_start(ActKind::Cheer) {
            self.act = Some(Act::new(now, ActKind::Cheer, choreography::cheer(&cast, random)));
        } else if is_stroked && may_start(ActKind::Pleasure) {
            self.act = Some(Act::new(now, ActKind::Pleasure, choreography::pleasure(&cast)));
        } else if has_woken && may_start(ActKind::Greeting) {
            self.act = Some(Act::new(now, ActKind::Greeting, choreography::greeting(&cast)));
        }
        self.follow_plan(now, situation, &cast, random);
        self.cast = Some(cast);
        self.show(situation);
    }

    /// Whether a long job has just finished, or the user has just come back to one.
    fn take_cheer(&mut self, now: Instant, situation: &Situation) -> bool {
        let job = situation.leading.filter(|it| it.state == State::Review && it.worked >= LONG_JOB);
        if let Some(job) = job.filter(|job| job.serial > self.last_long_job) {
            (self.last_long_job, self.owes_cheer) = (job.serial, situation.is_away);
            return now < job.news_at + STILL_NEWS;
        }
        !situation.is_away && std::mem::take(&mut self.owes_cheer) && job.is_some()
    }

    fn follow_plan(&mut self, now: Instant, situation: &Situation, cast: &Cast, random: &mut Rng) {
        let wanted = match situation.unattended_wait {
            _ if self.act.is_some() => None,
            Some(since) => situation.allows(ActKind::Nudge).then_some(Plan::Nudge(since)),
            None if situation.allows(ActKind::Doze) => Some(Plan::Doze),
            None => situation.allows(ActKind::Fidget).then_some(Plan::Fidget),
        };
        if self.plan.map(|(plan, _)| plan) != wanted {
            self.plan = wanted.map(|plan| (plan, self.due(now, plan, situation, random)));
        }
        let Some((plan, _)) = self.plan.take_if(|(_, due)| *due <= now) else { return };
        self.act = Some(match plan {
            Plan::Doze => Act::new(now, ActKind::Doze, choreography::doze(cast)),
            Plan::Nudge(since) => {
                let (hops, _) = insistence(now - since);
                Act::new(now, ActKind::Nudge, choreography::nudge(cast, hops))
            }
            Plan::Fidget => {
                let may_glance = situation.preferences.gaze != GazeMode::Off;
                let last = self.last_fidget.map(|(fidget, _)| fidget);
                let fidget = Fidget::choose(cast, may_glance, last, random);
                let beats = fidget.beats(cast, random);
                self.last_fidget = Some((fidget, beats.len() as u32));
                Act::new(now, ActKind::Fidget, beats)
            }
        });
    }

    fn due(&self, now: Instant, plan: Plan, situation: &Situation, random: &mut Rng) -> Instant {
        match plan {
            Plan::Doze => now + DOZES_AFTER,
            Plan::Nudge(since) if now < since + FIRST_NUDGE => {
                (since + FIRST_NUDGE).max(now + BEFORE_ANY_NUDGE)
            }
            Plan::Nudge(since) => now + insistence(now - since).1,
            Plan::Fidget => {
                // A fidget with more frames earns a longer rest. That keeps any minute to 60 frames,
                // each of which is two wake-ups on Wayland.
                let frames = self.last_fidget.map_or(0, |(_, frames)| frames);
                let seconds = 10.0 + 2.5 * f64::from(frames) + 20.0 * random.f64();
                now + Duration::from_secs_f64(seconds / situation.preferences.pace.min(2.0))
            }
        }
    }

    fn show(&mut self, situation: &Situation) {
        let Some(act) = &self.act else {
            (self.cell, self.marks, self.sprites) = Default::default();
            return;
        };
        // Only a cheer, which is about the result itself, may stand in for an agent's row.
        let has_row = situation.state() == State::Idle || act.kind == ActKind::Cheer;
        let Beat { cell, marks, .. } = act.beat();
        self.cell = cell.filter(|_| has_row);
        let quad = |mark| self.sprites.quad(mark, situation.size, situation.has_room_on_right);
        self.marks = marks.iter().map(quad).collect();
    }

    /// The cell to show in place of the gaze, the leading activity or idle.
    pub fn cell(&self) -> Option<usize> {
        self.cell
    }

    pub fn transform(&self) -> Transform {
        self.act.as_ref().map_or(Transform::NONE, |act| act.beat().transform)
    }

    /// What is drawn beside the pet, placed from the top left of its cell.
    pub fn marks(&self) -> Vec<Quad> {
        self.marks.clone()
    }

    /// `None` while the idle row should play evenly.
    pub fn rhythm(&self) -> Option<Rhythm> {
        Some(Rhythm { seed: self.rhythm_seed?, blink: self.cast.as_ref()?.blink })
    }

    /// When the next beat or the planned act is due.
    pub fn next_change(&self) -> Option<Instant> {
        self.act.as_ref().and_then(Act::next_beat).or(self.plan.map(|(_, due)| due))
    }

    fn is_dozing(&self) -> bool {
        self.act.as_ref().is_some_and(|act| act.kind == ActKind::Doze)
    }
}
