//! The beats of each act.
//!
//! What the pet starts while it rests has few beats, as drawn animation does, because each is a
//! wake-up. What answers the user or an agent is smooth.

use std::f32::consts::{PI, TAU};
use std::time::Duration;

use fastrand::Rng;

use super::act::Beat;
use super::cast::Cast;
use super::marks::{Mark, Shape};
use crate::model::transform::Transform;
use crate::pet::Frame;

const SMOOTH_BEAT: Duration = Duration::from_millis(33);
/// Gaze directions.
const RIGHT: usize = 4;
const LEFT: usize = 12;

/// Something small that a resting pet does now and then.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fidget {
    Glance,
    /// Leans to one side and then the other. It stands in for a glance.
    Peer,
    BlinkTwice,
    Hop,
    Stretch,
    Shake,
}

impl Fidget {
    /// Looking about is the most likely, and no other fidget comes twice running.
    pub fn choose(cast: &Cast, may_glance: bool, last: Option<Self>, random: &mut Rng) -> Self {
        let look = if may_glance && cast.gaze.is_some() { Self::Glance } else { Self::Peer };
        let mut choices = vec![look, look, look, Self::Hop, Self::Stretch, Self::Shake];
        choices.extend(cast.blink.map(|_| Self::BlinkTwice));
        choices.retain(|&fidget| Some(fidget) != last);
        choices.push(look);
        choices[random.usize(..choices.len())]
    }

    pub fn beats(self, cast: &Cast, random: &mut Rng) -> Vec<Beat> {
        let (awake, shut) = (cast.awake, cast.blink.unwrap_or(cast.awake));
        let way: f32 = if random.bool() { 1.0 } else { -1.0 };
        let leaning =
            |cell| move |(degrees, millis): (f32, u64)| beat(cell, leaned(degrees * way), millis);
        match self {
            Self::Glance => glance(cast, random),
            Self::Peer => [(2.5, 70), (5.0, 1000), (1.5, 70), (-2.5, 70), (-5.0, 1100), (-2.0, 70)]
                .map(leaning(awake))
                .into(),
            Self::BlinkTwice => vec![still(shut, 130), still(awake, 150), still(shut, 130)],
            Self::Hop => played(&cast.jump).collect(),
            Self::Stretch => {
                [(-0.05, 140), (0.03, 60), (0.08, 70), (0.1, 750), (0.03, 60), (-0.04, 90)]
                    .map(|(taller, millis)| beat(shut, stretched(taller), millis))
                    .into()
            }
            Self::Shake => {
                [(4.0, 70), (-6.0, 80), (6.0, 80), (-4.5, 80), (2.0, 80)].map(leaning(shut)).into()
            }
        }
    }
}

/// Looks to one side and a little up or down, and often to the other side after.
fn glance(cast: &Cast, random: &mut Rng) -> Vec<Beat> {
    let (first, second) = if random.bool() { (RIGHT, LEFT) } else { (LEFT, RIGHT) };
    let mut directions = vec![first, if random.bool() { first - 1 } else { first + 1 }];
    if random.u8(..3) > 0 {
        directions.push(second - 1 + random.usize(..3));
    }
    let cell = |direction: usize| cast.gaze.as_ref().map_or(cast.awake, |cells| cells[direction]);
    directions.into_iter().map(|to| still(cell(to), random.u64(600..1300))).collect()
}

/// Its lids grow heavy, and it takes three slow breaths. The last beat is [`asleep`].
pub fn doze(cast: &Cast) -> Vec<Beat> {
    let (awake, shut) = (cast.awake, cast.asleep);
    let mut beats = vec![still(shut, 400), still(awake, 700), still(shut, 800), still(awake, 300)];
    for _breath in 0..3 {
        let out = [-0.045, -0.03, -0.015].into_iter().enumerate();
        beats.extend(out.map(|(count, taller)| Beat {
            marks: zs(cast).take(count).collect(),
            ..beat(shut, stretched(taller), 600)
        }));
        beats.push(asleep(cast));
    }
    beats
}

/// It has no transform, so that pixel art stays crisp for as long as it sleeps.
pub fn asleep(cast: &Cast) -> Beat {
    Beat { marks: zs(cast).collect(), ..still(cast.asleep, 1100) }
}

/// Three of them, which grow as they rise from beside the head.
fn zs(cast: &Cast) -> impl Iterator<Item = Mark> {
    let (side, top) = (0.5 + cast.half_width, cast.top);
    [(0.13, -0.04, 0.25), (0.17, 0.08, 0.15), (0.22, 0.25, 0.05)].into_iter().map(
        move |(size, across, down)| Mark {
            shape: Shape::Z,
            size,
            centre: (side + across, top + down),
            scale: 1.0,
            degrees: 0.0,
        },
    )
}

/// It starts awake, and waves twice.
pub fn greeting(cast: &Cast) -> Vec<Beat> {
    let mut beats =
        smooth(0.4, |time| (Some(cast.awake), hop(0.1 + 0.9 * time / 0.4, 0.06), Vec::new()));
    beats.extend(played(&cast.wave).chain(played(&cast.wave)));
    beats
}

/// It closes its eyes and sways under the hand, while hearts rise on both sides.
pub fn pleasure(cast: &Cast) -> Vec<Beat> {
    const LENGTH: f32 = 1.6;
    const HEART_LASTS: f32 = 1.0;
    smooth(LENGTH, |time| {
        let strength = (arch(time / LENGTH) * 2.0).min(1.0);
        let degrees = 4.5 * strength * (TAU * 2.0 * time / LENGTH).sin();
        let heart = |(start, side, size): (f32, f32, f32)| {
            let age = progress(time, start, HEART_LASTS)?;
            let across = side * (cast.half_width - 0.07 + 0.06 * age) + 0.02 * (TAU * age).sin();
            Some(Mark {
                shape: Shape::Heart,
                size,
                centre: (0.5 + across, cast.top + 0.32 - 0.3 * age),
                scale: popped(age),
                degrees: side * 14.0,
            })
        };
        let hearts = [(0.0, 1.0, 0.22), (0.3, -1.0, 0.19), (0.6, 1.0, 0.15)];
        let hearts = hearts.into_iter().filter_map(heart).collect();
        (Some(cast.asleep), Transform { degrees, ..stretched(-0.05 * strength) }, hearts)
    })
}

/// It jumps twice and throws confetti, the last of which falls on the row of the result.
pub fn cheer(cast: &Cast, random: &mut Rng) -> Vec<Beat> {
    const JUMP: f32 = 0.7;
    const PIECE_LASTS: f32 = 1.4;
    let pieces: Vec<[f32; 3]> = (0..18).map(|_| std::array::from_fn(|_| random.f32())).collect();
    smooth(JUMP + 0.2 + PIECE_LASTS, |time| {
        let piece = |(index, &[reach, height, spin]): (usize, &[f32; 3])| {
            let thrown = if index < 10 { 0.15 } else { JUMP + 0.15 };
            let age = progress(time, thrown, PIECE_LASTS)?;
            let (side, burst) =
                (if index % 2 == 0 { 1.0 } else { -1.0 }, 1.0 - (1.0 - age).powi(6));
            let across = side * (0.24 + (0.03 + 0.19 * reach) * burst);
            let down = 0.55 - (0.15 + 0.45 * height) * burst + (0.3 + 0.3 * spin) * age * age;
            Some(Mark {
                shape: Shape::Confetti(index / 2 % 4),
                size: 0.09,
                centre: (0.5 + across + 0.02 * (TAU * (2.0 * age + spin)).sin(), down),
                scale: popped(age),
                degrees: 180.0 * height + side * (200.0 + 400.0 * spin) * age,
            })
        };
        let marks = pieces.iter().enumerate().filter_map(piece).collect();
        let phase = (time < 2.0 * JUMP).then(|| (time / JUMP).fract());
        let cell = phase.map(|phase| cast.jump[(phase * cast.jump.len() as f32) as usize].cell);
        (cell, phase.map_or(Transform::NONE, |phase| hop(phase, 0.09)), marks)
    })
}

/// It hops in its waiting row. With more hops they are higher, and have exclamation marks.
pub fn nudge(cast: &Cast, hops: u8) -> Vec<Beat> {
    const HOP: f32 = 0.45;
    let (length, extra) = (HOP * f32::from(hops), f32::from(hops - 1));
    smooth(length, |time| {
        let phase = (time / HOP).fract();
        let degrees = 2.5 * extra * (PI * time / HOP).sin();
        let mark = |index: u8| Mark {
            shape: Shape::Exclamation,
            size: 0.28,
            centre: (0.5 + cast.clear_side * (0.49 - 0.12 * f32::from(index)), cast.top + 0.08),
            scale: popped(time / length),
            degrees: cast.clear_side * (26.0 - 11.0 * f32::from(index)),
        };
        let pose = Transform { degrees, ..hop(phase, 0.05 + 0.02 * extra) };
        (None, pose, (1..hops).map(mark).collect())
    })
}

fn beat(cell: usize, transform: Transform, millis: u64) -> Beat {
    Beat { cell: Some(cell), transform, marks: Vec::new(), duration: Duration::from_millis(millis) }
}

fn still(cell: usize, millis: u64) -> Beat {
    beat(cell, Transform::NONE, millis)
}

fn played(frames: &[Frame]) -> impl Iterator<Item = Beat> {
    frames.iter().map(|frame| Beat { duration: frame.duration, ..still(frame.cell, 0) })
}

/// Samples a movement of this many seconds, in the middle of each beat.
fn smooth(seconds: f32, at: impl Fn(f32) -> (Option<usize>, Transform, Vec<Mark>)) -> Vec<Beat> {
    let step = SMOOTH_BEAT.as_secs_f32();
    let sample = |index: u32| {
        let (cell, transform, marks) = at((index as f32 + 0.5) * step);
        Beat { cell, transform, marks, duration: SMOOTH_BEAT }
    };
    (0..(seconds / step) as u32).map(sample).collect()
}

/// Taller by this fraction, and thinner to match.
fn stretched(taller: f32) -> Transform {
    Transform { stretch: (1.0 - 0.6 * taller, 1.0 + taller), ..Transform::NONE }
}

fn leaned(degrees: f32) -> Transform {
    Transform { degrees, ..Transform::NONE }
}

/// A crouch, a leap of this share of the pet's height, and a landing, as `phase` goes from 0 to 1.
fn hop(phase: f32, height: f32) -> Transform {
    const CROUCH: f32 = 0.2;
    match progress(phase, CROUCH, 1.0 - 2.0 * CROUCH) {
        Some(flight) => {
            Transform { shift: (0.0, -height * arch(flight)), ..stretched(0.04 * arch(flight)) }
        }
        None => stretched(-0.07 * arch(phase.min(1.0 - phase) / CROUCH)),
    }
}

/// How far `time` is through a span, from 0 to 1, if it is within it.
fn progress(time: f32, start: f32, length: f32) -> Option<f32> {
    Some((time - start) / length).filter(|share| (0.0..1.0).contains(share))
}

/// Rises from 0 to 1 and falls back, as `share` goes from 0 to 1.
fn arch(share: f32) -> f32 {
    (PI * share).sin()
}

/// The scale of a mark that grows quickly, stays, and shrinks away.
fn popped(age: f32) -> f32 {
    (age / 0.12).min((1.0 - age) / 0.2).min(1.0)
}
