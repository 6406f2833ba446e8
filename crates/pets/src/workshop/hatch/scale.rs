//! How large the character is in each strip, and where it stands in each pose.
//!
//! A crouch changes a pose's height and a prop its area, so neither can be trusted. Instead each
//! pose is slid and stretched over a reference until the most colours agree, which is when the
//! head lies on the head.
//!
//! An image model also changes the proportions from strip to strip, and the eye notices a change of
//! height most. So a strip that has the standing pose is scaled to make that pose equally tall.

use deskimp_core::model::geometry::Size;
use deskimp_core::model::sprite::Pixel;

use super::pose::{SOFT, StripPose};
use super::strip::Strip;
use crate::pet::row::Row;

const SIDE: usize = 144;
/// A normalized pose's body has the area of a square of this side.
const BODY: f64 = 64.0;
/// The range of agreement over which trust grows. Below it a match is chance, and above it the two
/// are the same drawing.
const TRUST: [f64; 2] = [0.2, 0.38];
/// The most that the standing pose's height may differ between strips whose heads match.
const LARGEST_REDRAW: f64 = 0.15;
/// A difference this small is evened out in an upright row, however unlike the poses are.
const SMALL_REDRAW: f64 = 0.05;
/// The agreement at which a pose counts as the standing one: in a row that is drawn upright, and in
/// a row where the character may crouch, slump or sit.
const STANDS_IF_UPRIGHT: f32 = 0.36;
const STANDS_OTHERWISE: f32 = 0.45;

/// A small copy of a pose, scaled to a standard area and centred, for comparing with others.
pub struct NormalizedPose {
    pixels: Vec<Pixel>,
    /// Every other solid pixel, with its position from the middle.
    samples: Vec<([f32; 2], Pixel)>,
    /// How many pixels of the strip one of these pixels covers.
    unit: f64,
    /// The body's height, in strip pixels.
    height: f64,
    /// The share of its height that only ears, a hand or the like reach into.
    crown: f64,
    /// How far below the middle its feet are.
    feet: f32,
    /// How far right of the middle its legs are, in strip pixels.
    footing: f64,
    /// The difference in colour, over all channels, at which two pixels have nothing in common.
    /// It is small for a character of few shades, whose details would otherwise count for nothing.
    unlike: f32,
}

/// A way to lay the reference over a pose, by `zoom` and then `shift`, and how well the two agree.
#[derive(Clone, Copy)]
struct Alignment {
    zoom: [f32; 2],
    shift: [f32; 2],
    agreement: f32,
}

impl NormalizedPose {
    pub fn of(pose: &StripPose) -> Self {
        let (unit, middle) = (pose.area.sqrt() / BODY, SIDE as f64 / 2.0);
        let size = Size::new(SIDE as i32, SIDE as i32);
        let pixels = pose.draw(size, 1.0 / unit, pose.centre, [middle; 2], SOFT);
        let grid = (0..SIDE).step_by(2).flat_map(|y| (0..SIDE).step_by(2).map(move |x| [x, y]));
        let sample = |[x, y]: [usize; 2]| {
            ([x, y].map(|at| at as f32 + 0.5 - middle as f32), pixels[y * SIDE + x])
        };
        let samples: Vec<_> = grid.map(sample).filter(|(_, pixel)| pixel[3] > 128).collect();
        let far_apart = samples.iter().zip(samples.iter().cycle().skip(samples.len() / 3));
        let contrast =
            far_apart.flat_map(|((_, a), (_, b))| (0..3).map(|i| f32::from(a[i].abs_diff(b[i]))));
        let unlike = (0.6 * contrast.sum::<f32>() / samples.len().max(1) as f32).clamp(40.0, 160.0);
        Self {
            pixels,
            samples,
            unit,
            height: pose.body.height.into(),
            feet: ((f64::from(pose.body.bottom()) - pose.centre[1]) / unit) as f32,
            crown: crown(pose),
            footing: footing(pose),
            unlike,
        }
    }

    /// Scores how well this pose matches `other` at one zoom and shift.
    fn try_on(&self, other: &Self, zoom: [f32; 2], shift: [f32; 2]) -> Alignment {
        let origin = SIDE as f32 / 2.0 - 0.5;
        let mut total = 0.0;
        for &([x, y], own) in &self.samples {
            let (x, y) = (x * zoom[0] + shift[0] + origin, y * zoom[1] + shift[1] + origin);
            if x.min(y) < 0.0 || x.max(y) >= (SIDE - 1) as f32 {
                continue;
            }
            let (at, right, down) =
                (y as usize * SIDE + x as usize, x - (x as usize) as f32, y - (y as usize) as f32);
            let [a, b, c, d] = [
                other.pixels[at],
                other.pixels[at + 1],
                other.pixels[at + SIDE],
                other.pixels[at + SIDE + 1],
            ];
            let mut difference = 0.0;
            for i in 0..4 {
                let upper = f32::from(a[i]) * (1.0 - right) + f32::from(b[i]) * right;
                let lower = f32::from(c[i]) * (1.0 - right) + f32::from(d[i]) * right;
                difference += (upper * (1.0 - down) + lower * down - f32::from(own[i])).abs();
            }
            total += (1.0 - difference / self.unlike).max(0.0);
        }
        // Multiply by the zoom. Otherwise shrinking the reference into a patch of its main colour
        // wins.
        let size = (zoom[0] * zoom[1]).sqrt();
        Alignment { zoom, shift, agreement: total * size / self.samples.len().max(1) as f32 }
    }

    /// Improves `best` by hill climbing, with each step size in turn. `stretch` is the change of
    /// zoom for a step of one.
    fn improve(
        &self,
        other: &Self,
        mut best: Alignment,
        steps: &[f32],
        stretch: [f32; 2],
    ) -> Alignment {
        for &step in steps {
            for _move in 0..8 {
                let Alignment { zoom, shift: [x, y], agreement } = best;
                for by in [step, -step] {
                    let zoomed = [0, 1].map(|axis| zoom[axis] + by * stretch[axis]);
                    let moves = [(zoom, [x + by, y]), (zoom, [x, y + by]), (zoomed, [x, y])];
                    for &(zoom, shift) in &moves[..if zoomed != zoom { 3 } else { 2 }] {
                        best = best.or_better(self.try_on(other, zoom, shift));
                    }
                }
                if best.agreement <= agreement {
                    break;
                }
            }
        }
        best
    }

    /// Finds the best shift at one zoom.
    fn slide(&self, other: &Self, zoom: f32) -> Alignment {
        let starts = [-6.0, 0.0, 6.0].into_iter().flat_map(|y| [-6.0, 0.0, 6.0].map(|x| [x, y]));
        let start =
            starts.map(|shift| self.try_on(other, [zoom; 2], shift)).reduce(Alignment::or_better);
        self.improve(other, start.expect("there are nine"), &[3.0, 1.0], [0.0; 2])
    }

    /// Finds the best zoom and shift.
    fn stretch(&self, other: &Self) -> Alignment {
        let fits =
            [0.82, 0.88, 0.94, 1.0, 1.06, 1.13].into_iter().map(|zoom| self.slide(other, zoom));
        let best = fits.reduce(Alignment::or_better).expect("there are six");
        self.improve(other, best, &[1.0, 0.5, 0.25], [0.025; 2])
    }

    /// Finds the best alignment that makes the two equally tall. Their widths may differ.
    fn stand_beside(&self, other: &Self, near: Alignment) -> Alignment {
        let zoom = ((other.height / other.unit) / (self.height / self.unit)) as f32;
        let shift = [near.shift[0], other.feet - self.feet * zoom];
        let starts = [zoom, near.zoom[0]].map(|across| self.try_on(other, [across, zoom], shift));
        self.improve(other, starts[0].or_better(starts[1]), &[1.0, 0.5], [0.025, 0.0])
    }
}

impl Alignment {
    fn or_better(self, other: Self) -> Self {
        if other.agreement > self.agreement { other } else { self }
    }

    /// How far this alignment can be relied on, from 0 to 1.
    fn trust(self) -> f64 {
        ((f64::from(self.agreement) - TRUST[0]) / (TRUST[1] - TRUST[0])).clamp(0.0, 1.0)
    }
}

/// How well two poses agree when one is laid on the other, from 0 to about 1.
pub fn agreement(one: &NormalizedPose, other: &NormalizedPose) -> f64 {
    one.slide(other, 1.0).agreement.into()
}

/// A strip's scale compared with the reference pose, and where each of its poses stands.
pub struct StripScale {
    /// How many times larger than in the reference the character is drawn.
    pub size: f64,
    /// For each pose, the x in the strip that matches the middle of the reference.
    pub anchors: Vec<f64>,
}

/// Measures a strip against the reference pose. A strip is drawn at one scale, so the poses most
/// like the reference decide it. If colours match poorly, area is used instead, or height if the
/// poses are gazing. If the strip has the standing pose, that pose's height decides.
pub fn measure(strip: Strip, poses: &[StripPose], reference: &NormalizedPose) -> StripScale {
    let upright = strip.is_gaze();
    let normalized_poses: Vec<NormalizedPose> = poses.iter().map(NormalizedPose::of).collect();
    let fits: Vec<Alignment> =
        normalized_poses.iter().map(|normalized| reference.stretch(normalized)).collect();
    let votes = normalized_poses.iter().zip(&fits).map(|(normalized, fit)| {
        let by_area = normalized.unit / reference.unit;
        let guess = if upright { normalized.height / reference.height } else { by_area };
        let size = guess + (by_area * f64::from(fit.zoom[0]) - guess) * fit.trust();
        (size, f64::from(fit.agreement).powi(6))
    });
    let size = weighted_median(votes.collect());
    let size = standing_size(strip, &normalized_poses, &fits, reference, size).unwrap_or(size);

    if upright {
        // Anchor gaze poses by their legs, so that the feet stay still while the head turns.
        let anchor = |(pose, normalized): (&StripPose, &NormalizedPose)| {
            pose.centre[0] + normalized.footing - reference.footing * size
        };
        return StripScale {
            size,
            anchors: poses.iter().zip(&normalized_poses).map(anchor).collect(),
        };
    }

    // A strip's poses resemble each other more than the reference, so align them on one of their
    // own.
    let best = (0..poses.len()).max_by(|&a, &b| fits[a].agreement.total_cmp(&fits[b].agreement));
    let best = best.expect("a strip has poses");
    let (pivot, pivot_x) =
        (&normalized_poses[best], f64::from(fits[best].shift[0]) * fits[best].trust());
    let anchor = |(pose, normalized): (&StripPose, &NormalizedPose)| {
        let rough = pivot.slide(normalized, (pivot.unit / normalized.unit) as f32);
        let fit = pivot.improve(normalized, rough, &[0.5, 0.25, 0.125], [0.0; 2]);
        pose.centre[0]
            + f64::from(fit.shift[0]) * fit.trust() * normalized.unit
            + pivot_x * pivot.unit
    };
    StripScale { size, anchors: poses.iter().zip(&normalized_poses).map(anchor).collect() }
}

/// The size at which the strip's standing pose is as tall as the reference, if it has that pose.
/// `by_colour` is its size as measured by colour.
fn standing_size(
    strip: Strip,
    poses: &[NormalizedPose],
    fits: &[Alignment],
    reference: &NormalizedPose,
    by_colour: f64,
) -> Option<f64> {
    if strip.is_run() {
        return None;
    }
    let is_upright = !matches!(strip, Strip::Row(Row::Jumping | Row::Failed | Row::Working));
    let vote = |(pose, &fit): (&NormalizedPose, &Alignment)| {
        let size = pose.height / reference.height;
        let (taller, beside) = (size / by_colour - 1.0, reference.stand_beside(pose, fit));
        let likeness = beside.agreement.max(fit.agreement);
        // If a raised hand or a prop adds the height, the heads part when the heights are matched.
        let heads_meet =
            beside.agreement > 0.9 * fit.agreement && pose.crown - reference.crown < SMALL_REDRAW;
        let is_standing = if is_upright {
            taller.abs() < SMALL_REDRAW
                || likeness > STANDS_IF_UPRIGHT && (heads_meet || taller < 0.0)
        } else {
            let is_squashed = (beside.zoom[0] / beside.zoom[1] - 1.0).abs() > 0.12;
            likeness > STANDS_OTHERWISE && heads_meet && !is_squashed
        };
        (is_standing && taller.abs() < LARGEST_REDRAW).then(|| (size, f64::from(likeness).powi(6)))
    };
    let votes: Vec<_> = poses.iter().zip(fits).filter_map(vote).collect();
    match is_upright {
        true => {
            let total: f64 = votes.iter().map(|(_, weight)| weight).sum();
            (total > 0.0).then(|| votes.iter().map(|(size, weight)| size * weight / total).sum())
        }
        false => votes.into_iter().map(|(size, _)| size).reduce(f64::max),
    }
}

/// The share of the body's height that holds the top twenty-fifth of its area.
fn crown(pose: &StripPose) -> f64 {
    let (body, mut left) = (pose.body, pose.area / 25.0);
    let lines = (body.y..body.bottom()).take_while(|&y| {
        left -= (body.x..body.right()).filter(|&x| pose.pixel(x, y)[3] > 0).count() as f64;
        left > 0.0
    });
    lines.count() as f64 / f64::from(body.height)
}

/// How far right of the body's centre its legs are, in strip pixels.
pub fn footing(pose: &StripPose) -> f64 {
    let legs = pose.body.height / 4 + 1;
    let lines = pose.pixels.chunks(pose.bounds.width as usize);
    let lines =
        lines.skip((pose.body.bottom() - legs - pose.bounds.y) as usize).take(legs as usize);
    let (mut moment, mut weight) = (0.0, f64::MIN_POSITIVE);
    for (x, pixel) in lines.flat_map(|line| (pose.bounds.x..).zip(line)) {
        moment += (f64::from(x) + 0.5 - pose.centre[0]) * f64::from(pixel[3]);
        weight += f64::from(pixel[3]);
    }
    moment / weight
}

/// The median of pairs of a value and a weight, or 1 if there are none.
pub fn weighted_median(mut votes: Vec<(f64, f64)>) -> f64 {
    votes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = votes.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let middle = votes.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    middle.map_or(1.0, |(value, _)| *value)
}
