//! Which way the poses of a gaze strip turn.
//!
//! Nothing here knows what a face is. When a head turns, the details inside its outline all slide
//! the way that it turns, and so do its pupils. Small patches are followed from each pose to the
//! next, and vote on the direction. The outline is left out, since hair swings the other way.
//! A head in profile changes too much to follow, so it also counts which side has more detail.

use deskimp_core::model::geometry::Size;
use deskimp_core::model::sprite::Pixel;

use super::pose::{SOFT, StripPose};
use super::scale::{footing, weighted_median};
use super::strip::Strip;

const SIDE: usize = 160;
/// Poses are compared at a size where a body has the area of a square of this side.
const BODY: f64 = 64.0;
/// How far a patch reaches from its middle, and how far it may move between two poses.
const PATCH: usize = 3;
const REACH: usize = 4;
/// The share of the body's height, from the top, that is searched for the face.
const HEAD: f64 = 0.6;
/// The evidence that settles which way a strip turns. A unanimous vote gives 1.
const CLEAR_TURN: f64 = 0.5;
/// The lead that settles whether it goes up or down.
const CLEAR_TILT: f64 = 0.2;
/// The evidence given by detail that moves by the head's whole width.
const DETAIL_WEIGHT: f64 = 10.0;
/// The least total weight of a vote. Less comes from noise in poses that do not turn.
const QUORUM: f64 = 5e7;

/// How a gaze strip is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WrongWay {
    /// It looks up and down when it should, but to the other side.
    Mirrored,
    /// It is the other half of the ring.
    OtherHalf,
}

/// Whether a gaze strip clearly turns the wrong way. A doubtful one counts as right.
pub fn wrong_way(strip: Strip, poses: &[StripPose]) -> Option<WrongWay> {
    let area = weighted_median(poses.iter().map(|pose| (pose.area, 1.0)).collect());
    let pictures: Vec<_> = poses.iter().map(|pose| SmallPose::of(pose, area)).collect();
    let steps: Vec<_> = pictures.windows(2).map(|pair| pair[0].motion_to(&pair[1])).collect();
    // The right half turns right for three steps and back for the last two, and goes down in all.
    let sign = if strip == Strip::GazeRight { 1.0 } else { -1.0 };
    let against = |axis: usize, expected: [f64; 7]| {
        let (mut lead, mut total) = (0.0, 0.0);
        for (step, expected) in steps.iter().zip(expected) {
            let [forward, backward] = step[axis];
            lead += (backward - forward) * expected * sign;
            total += (backward + forward) * expected.abs();
        }
        (total > QUORUM).then(|| lead / total)
    };
    let in_profile = pictures[3..=5].iter().map(SmallPose::detail_offset).sum::<f64>() / 3.0;
    let detail = (pictures[0].detail_offset() - in_profile) * sign;
    let turn = against(0, [1.0, 1.0, 1.0, 0.0, 0.0, -1.0, -1.0])? + DETAIL_WEIGHT * detail;
    (turn > CLEAR_TURN).then(|| match against(1, [1.0; 7]) {
        Some(lead) if lead > CLEAR_TILT => WrongWay::OtherHalf,
        _ => WrongWay::Mirrored,
    })
}

/// A small copy of a pose, with its feet at the bottom middle.
struct SmallPose {
    pixels: Vec<Pixel>,
    /// The last line of the head.
    chin: usize,
}

impl SmallPose {
    /// `area` is that of a typical body in the strip.
    fn of(pose: &StripPose, area: f64) -> Self {
        let (scale, side) = (BODY / area.sqrt(), SIDE as f64);
        let feet = [pose.centre[0] + footing(pose), pose.body.bottom().into()];
        let size = Size::new(SIDE as i32, SIDE as i32);
        let chin = side - (1.0 - HEAD) * f64::from(pose.body.height) * scale;
        Self { pixels: pose.draw(size, scale, feet, [side / 2.0, side], SOFT), chin: chin as usize }
    }

    /// The weight of the votes for right and left, and for down and up.
    fn motion_to(&self, next: &Self) -> [[f64; 2]; 2] {
        let margin = PATCH + REACH;
        let mut votes = [[0.0; 2]; 2];
        for y in (margin..self.chin.min(SIDE - margin)).step_by(2) {
            for x in (margin..SIDE - margin).step_by(2) {
                if !self.is_inside(x, y, PATCH + 1) {
                    continue;
                }
                // For each axis, the best match backward, in place and forward.
                let mut best = [[u32::MAX; 3]; 2];
                for to_y in y - REACH..=y + REACH {
                    for to_x in x - REACH..=x + REACH {
                        let cost = self.difference(x, y, next, to_x, to_y);
                        for (best, way) in best.iter_mut().zip([to_x.cmp(&x), to_y.cmp(&y)]) {
                            let best = &mut best[(way as isize + 1) as usize];
                            *best = cost.min(*best);
                        }
                    }
                }
                for (votes, [backward, still, forward]) in votes.iter_mut().zip(best) {
                    votes[0] += f64::from(backward.min(still).saturating_sub(forward)).powi(2);
                    votes[1] += f64::from(forward.min(still).saturating_sub(backward)).powi(2);
                }
            }
        }
        votes
    }

    /// How far right of its middle the head's detail lies, as a share of its width.
    fn detail_offset(&self) -> f64 {
        let (mut moment, mut total) = (0.0, f64::MIN_POSITIVE);
        for y in PATCH..self.chin.min(SIDE - PATCH) {
            let solid = Vec::from_iter((0..SIDE).filter(|x| self.pixels[y * SIDE + x][3] > 128));
            let width = solid.len() as f64;
            let middle = solid.iter().sum::<usize>() as f64 / width;
            for x in (PATCH..SIDE - PATCH).filter(|&x| self.is_inside(x, y, PATCH)) {
                let contrast = |i: usize| {
                    let around = patch(&self.pixels, x, y, 2).flatten().map(|p| f64::from(p[i]));
                    (f64::from(self.pixels[y * SIDE + x][i]) - around.sum::<f64>() / 25.0).abs()
                };
                let weight = (0..3).map(contrast).sum::<f64>().powi(2);
                moment += weight * (x as f64 - middle) / width;
                total += weight;
            }
        }
        moment / total
    }

    fn is_inside(&self, x: usize, y: usize, by: usize) -> bool {
        patch(&self.pixels, x, y, by).flatten().all(|pixel| pixel[3] > 250)
    }

    fn difference(&self, x: usize, y: usize, other: &Self, other_x: usize, other_y: usize) -> u32 {
        let mut sum = 0;
        let theirs = patch(&other.pixels, other_x, other_y, PATCH);
        for (own, theirs) in patch(&self.pixels, x, y, PATCH).zip(theirs) {
            for (a, b) in own.as_flattened().iter().zip(theirs.as_flattened()) {
                sum += u32::from(a.abs_diff(*b));
            }
        }
        sum
    }
}

/// The lines of the square that reaches this far from a pixel.
fn patch(pixels: &[Pixel], x: usize, y: usize, reach: usize) -> impl Iterator<Item = &[Pixel]> {
    (y - reach..=y + reach).map(move |y| &pixels[y * SIDE + x - reach..][..2 * reach + 1])
}
